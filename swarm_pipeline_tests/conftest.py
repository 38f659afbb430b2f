import json
import os
import shutil
import sys
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from swarm_pipeline.cli import main
from swarm_pipeline.core import calendar
from swarm_pipeline.core.garbage import collect_rarely
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.processes import cores
from swarm_pipeline.core.settings.environment import Environment
from swarm_pipeline.sources.generator import generate
from swarm_pipeline.store.delta import Store

collect_rarely()  # as the command does
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
pytest_plugins = ["swarm_pipeline_tests.browser"]

# The developer's own keys must never reach a test, nor a test's subprocess a real service.
for name in [*Environment.model_fields, "swarm_home", "dagster_home"]:
    os.environ.pop(name.upper(), None)
os.environ["SWARM_OFFLINE"] = "1"

# These take the longest, and would otherwise leave one worker busy after the others had finished.
RUN_FIRST = ("defs/test_ui.py", "test_docs.py", "defs/test_trading.py", "defs/test_graph.py", "live/", "report/")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since some tests spend their time waiting for Dagster's daemon."""
    return min(cores() + 1, 8)


def pytest_collection_modifyitems(items):
    def place(item):
        path = item.nodeid.removeprefix("swarm_pipeline_tests/")
        return next((number for number, start in enumerate(RUN_FIRST) if path.startswith(start)), len(RUN_FIRST))

    items.sort(key=place)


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


@pytest.fixture(scope="session")
def generated_folder(tmp_path_factory):
    """A home with 8 synthetic tickers over the 200 days to 2024-12-31. Copy it before writing to it."""
    folder = tmp_path_factory.mktemp("generated")
    generate(Store(folder / "data"), tickers=8, days=200, seed=3)
    return folder


@pytest.fixture
def generated_home(home, generated_folder):
    """A copy of that home, as SWARM_HOME, with a roster of three to keep runs short."""
    shutil.copytree(generated_folder, home.path, dirs_exist_ok=True)
    (home.path / "swarm.toml").write_text('analysts = ["technical", "fundamentals", "news"]\n')
    return Home.open()


@pytest.fixture
def swarm(capsys, monkeypatch):
    """Run a command in this process. Returns what it printed; it has to exit with `status`."""

    def run(*arguments, status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["swarm", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert (stopped.value.code or 0) == status, printed.out + printed.err
        return json.loads(printed.out) if "--json" in arguments and not status else printed.out + printed.err

    return run
