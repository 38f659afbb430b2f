import os
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from swarm_pipeline.core import calendar
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.settings.environment import Environment
from swarm_pipeline.store.delta import Store

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# The developer's own keys must never reach a test, nor a test's subprocess a real service.
for name in [*Environment.model_fields, "swarm_home", "dagster_home"]:
    os.environ.pop(name.upper(), None)
os.environ["SWARM_OFFLINE"] = "1"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SWARM_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return Home.open()


@pytest.fixture
def store(home):
    return Store(home.data)


@pytest.fixture
def set_clock(monkeypatch):
    """Move the wall clock to a New York time, such as "2024-09-12 09:35"."""

    def move(moment):
        monkeypatch.setattr(calendar, "now", lambda: datetime.fromisoformat(moment).replace(tzinfo=calendar.NEW_YORK))

    return move


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("SWARM_REAL_DATA")
    if not folder:
        pytest.skip("SWARM_REAL_DATA does not name a folder of real data")
    return Path(folder).resolve()
