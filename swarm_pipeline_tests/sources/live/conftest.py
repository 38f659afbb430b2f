from datetime import date

import pytest

from swarm_pipeline.core import calendar
from swarm_pipeline.core.home import Home
from swarm_pipeline.sources import refresh as refreshing
from swarm_pipeline_tests.stand_ins.alpaca_data import KEYS, AlpacaData
from swarm_pipeline_tests.stand_ins.yahoo import Yahoo


@pytest.fixture
def refresh(home, serve, set_clock):
    """Refreshes one kind, by default for the current day. The clock starts just after a Thursday's cut-off."""
    set_clock("2024-09-12 09:26")

    def run(kind, tickers, start=None, end=None, **settings):
        first = date.fromisoformat(start) if start else calendar.current_day()
        last = date.fromisoformat(end) if end else first
        return refreshing.refresh(Home.open(sources=settings), kind, tickers, first, last)

    return run


@pytest.fixture
def alpaca_keys(monkeypatch):
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=["yahoo", "alpaca"])
def provider(request, serve):
    """Starts each provider in turn, with the given tickers, as the only one that can be reached."""

    def start(*tickers):
        if request.param == "alpaca":
            request.getfixturevalue("alpaca_keys")
        stand_in = serve((Yahoo if request.param == "yahoo" else AlpacaData)(*tickers))
        stand_in.name = request.param
        return stand_in

    return start
