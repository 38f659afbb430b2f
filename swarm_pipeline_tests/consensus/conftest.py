import pytest

from swarm_pipeline.market.view import MarketView
from swarm_pipeline_tests.builders import store_closes
from swarm_pipeline_tests.stand_ins.openai import model_server  # noqa: F401


@pytest.fixture
def flat(store):
    """A view of the last `days` of a market in which nothing moves. Each letter is a ticker."""

    def view(tickers, days=1):
        dates = store_closes(store, **{ticker: [10] * (days + 1) for ticker in tickers})
        return MarketView(store, list(tickers), dates[-days], dates[-1], "SPY")

    return view
