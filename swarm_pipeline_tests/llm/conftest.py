import pytest

from swarm_pipeline.core.home import Home
from swarm_pipeline.llm.models import Models
from swarm_pipeline_tests.stand_ins.openai import model_server  # noqa: F401


@pytest.fixture
def reports():
    return []


@pytest.fixture
def models(home, reports):
    """Starts a run with these `llm` settings."""
    return lambda run=None, **llm: Models(Home.open(llm=llm), run=run, report=reports.append)
