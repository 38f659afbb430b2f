import numpy as np
import pandas as pd
import pytest

from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.analysts.signals import ABSTAIN, BEARISH, BULLISH, FAILED, Signals
from swarm_pipeline.market.feature import RATIO, Feature
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.quality import OUTAGES
from swarm_pipeline_tests.builders import store_closes

TICKERS = ("A", "B", "BANK", "GLD", "NEW")
NAN = np.nan


def fixed(label, *values):
    return Feature(label, RATIO, (NEWS,), lambda view: np.array([values]))


CARD = Scorecard(
    "card",
    "",
    (
        Criterion(fixed("quality", 1, NAN, 1, 1, 1), bad=0, good=1, weight=3),
        Criterion(fixed("debt", 3, 3, 3, 0, 0), bad=2, good=0, for_financials=False),
    ),
    companies_only=True,
)


@pytest.fixture
def view(store):
    day = store_closes(store, **{ticker: [10] for ticker in TICKERS[:-1]})[-1]
    store.upsert(COMPANIES, pd.DataFrame([{"ticker": "BANK", "sector": "Financials"}]))
    return MarketView(store, TICKERS, day, day, "SPY")


def test_scores_stances_and_reasons_come_from_the_criteria(view):
    signals = CARD.signals(view, view.window)
    np.testing.assert_allclose(signals.score[0], [0.5, NAN, 1, NAN, NAN])
    assert signals.stance[0].tolist() == [BULLISH, ABSTAIN, BULLISH, ABSTAIN, ABSTAIN]
    assert [CARD.reason(view, 1, column, stance) for column, stance in enumerate(signals.stance[0])] == [
        "For: quality 1.00. Against: debt 3.00.",
        "Too little evidence: nothing on quality.",
        "For: quality 1.00.",
        "A fund, not a company.",
        "No price is known yet.",
    ]


def test_missing_data_lowers_confidence_and_not_the_score(view):
    card = Scorecard("card", "", (Criterion(fixed("x", *[0] * 5), 0, 1), Criterion(fixed("y", 0, NAN, 0, 0, 0), 0, 1)))
    signals = card.signals(view, view.window)
    assert signals.stance[0, :2].tolist() == [BEARISH] * 2
    assert (signals.score[0, :2].tolist(), signals.confidence[0, :2].tolist()) == ([-1, -1], [1, 0.5])


def test_a_band_scores_best_in_its_middle():
    band = Criterion(fixed("x"), bad=0, good=0.1, too_much=0.3)
    np.testing.assert_allclose(band.score(np.array([-1, 0.05, 0.1, 0.2, 1])), [-1, 0, 1, 0, -1], atol=1e-9)


def test_a_failed_source_shows_as_a_failure_where_it_left_no_evidence(view, store):
    outage = {"date": view.start, "table": "news", "ticker": "*", "provider": "Yahoo", "reason": "HTTP 429"}
    store.upsert(OUTAGES, pd.DataFrame([outage]))
    signals = CARD.signals(view, view.window)
    assert signals.stance[0, :4].tolist() == [BULLISH, FAILED, BULLISH, ABSTAIN]
    assert CARD.reason(view, 1, 1, FAILED) == "No news from Yahoo: HTTP 429"


def test_signals_survive_storage_and_a_missing_row_counts_as_failed(view):
    days, signals = view.days[view.window], CARD.signals(view, view.window)
    read = Signals.from_rows("card", signals.to_rows(days, TICKERS)[:-1], days, TICKERS)
    assert read.stance[0].tolist() == [*signals.stance[0, :-1], FAILED]
    np.testing.assert_array_equal(read.score, signals.score)
