from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from swarm_pipeline.core.orders import Action
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.market import grids, indicators, prices
from swarm_pipeline.market.day import MarketDays
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.risk.rules import ticker_objections
from swarm_pipeline.store.ingest import ingest
from swarm_pipeline.store.tables.companies import MEMBERSHIP
from swarm_pipeline.store.tables.filings import FILINGS
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.prices import ACTIONS, BARS
from swarm_pipeline_tests.builders import store_action, store_closes

NAN = np.nan


def view_over(store, days, tickers=("A",)):
    return MarketView(store, tickers, days[0], days[-1], "SPY")


@pytest.mark.parametrize(
    ("table", "stamp", "first_seen"),
    [
        (NEWS, "2024-03-08T14:25:00Z", "2024-03-08"),
        (NEWS, "2024-03-08T14:25:01Z", "2024-03-11"),
        (NEWS, "2024-03-11T13:25:00Z", "2024-03-11"),  # the clocks have changed
        (NEWS, "2024-03-11T14:00:00Z", "2024-03-12"),
        (NEWS, None, "NaT"),
        (FILINGS, "2024-07-03", "2024-07-05"),
        (BARS, "2024-03-08", "2024-03-11"),
        (ACTIONS, "2024-03-08", "2024-03-08"),
    ],
)
def test_when_a_row_becomes_knowable(table, stamp, first_seen):
    rows = table.conform(pd.DataFrame({table.dated_by: pd.to_datetime([stamp])}))
    assert str(table.knowable_from(rows)[0]) == first_seen


def test_the_price_is_the_last_close_rebased_on_the_day_of_a_split(store):
    days = store_closes(store, A=[400, 404, NAN, 102])
    store_action(store, days[2], "A", split=4)
    view = view_over(store, days)
    np.testing.assert_array_equal(view.price[:, 0], [NAN, 400, 101, 101, 102])
    markets = MarketDays(view, 5)
    assert [markets[row].quote("A").fresh for row in range(5)] == [False, True, True, False, True]
    assert markets[3].quote("A").priced_on == days[1]


@pytest.mark.parametrize(("as_traded", "rules"), [(True, ["min_price"]), (False, [])])
def test_a_price_on_an_unknown_basis_is_not_read_as_cheap(store, as_traded, rules):
    days = store_closes(store, A=[2] * 20)
    store.upsert(BARS, store.read(BARS).assign(as_traded=as_traded))
    quote = MarketDays(view_over(store, days, ("A",)), 5)[20].quote("A")
    assert list(ticker_objections(quote, Action.BUY, Limits())) == rules


def test_momentum_is_the_year_before_the_last_month(store):
    closes = np.arange(100.0, 360)
    view = view_over(store, store_closes(store, A=closes, SPY=[10] * 238 + [11] * 22), ("A",))
    assert view[prices.momentum][-1, 0] == pytest.approx(closes[-22] / closes[-253] - 1)
    assert view[prices.relative_momentum][-1, 0] == pytest.approx(closes[-22] / closes[-253] - 1.1)
    assert np.isnan(view[prices.momentum][:253]).all()


def test_splits_dividends_and_spin_offs_are_no_move(store):
    days = store_closes(store, A=[100, 50, 49, 39.2, 313.6])
    store_action(store, days[1], "A", split=2)
    store_action(store, days[2], "A", dividend=1)
    store_action(store, days[3], "A", spinoff=1.25)
    store_action(store, days[4], "A", split=1 / 8)
    np.testing.assert_allclose(view_over(store, days)[prices.return_1d][2:, 0], 0, atol=1e-7)


def test_rsi_is_wilders(store):
    closes = 100 + np.random.default_rng(0).normal(size=300).cumsum()
    moves = np.diff(closes)
    gain, loss = moves[:14].clip(0).mean(), (-moves[:14]).clip(0).mean()
    for move in moves[14:]:
        gain, loss = (gain * 13 + max(move, 0)) / 14, (loss * 13 + max(-move, 0)) / 14
    view = view_over(store, store_closes(store, A=closes))
    assert view[indicators.rsi][-1, 0] == pytest.approx(100 - 100 / (1 + gain / loss), abs=1e-3)


@given(arrays(float, (12, 2), elements=st.floats(-9, 9) | st.just(NAN)), st.integers(1, 15), st.booleans())
def test_rolling_arithmetic_agrees_with_pandas(values, days, wide):
    values = np.tile(values, 100 if wide else 1)
    frame, enough = pd.DataFrame(values), int(np.ceil(0.8 * days))
    np.testing.assert_array_equal(grids.rolling_max(values, days), frame.rolling(days, min_periods=1).max())
    np.testing.assert_allclose(grids.rolling_mean(values, days), frame.rolling(days, enough).mean(), atol=1e-9)
    deviation = frame.rolling(days, enough).std(ddof=0)
    np.testing.assert_allclose(grids.rolling_deviation(values, days), deviation, atol=1e-5)
    np.testing.assert_array_equal(grids.forward_fill(values), frame.ffill())
    np.testing.assert_array_equal(grids.lag(values, days), frame.shift(days))


def test_a_bad_row_blocks_its_own_ticker_for_five_days_and_a_stale_benchmark_blocks_all(store):
    days = store_closes(store, A=[10, 10, NAN, *[10] * 8], B=[10] * 11, SPY=[10] * 10)
    ingest(store, BARS, pd.DataFrame([{"date": days[2], "ticker": "A", "open": 1, "high": 1, "low": 1, "close": -1}]))
    markets = MarketDays(view_over(store, days, ("A", "B")), 5)
    assert [row for row in range(12) if markets[row].quote("A").problem] == [3, 4, 5, 6, 7]
    assert not any(markets[row].quote("B").problem for row in range(12))
    assert [row for row in range(12) if markets[row].problem] == [11]


def test_membership_goes_by_date_and_leaves_funds_alone(store):
    days = store_closes(store, A=[10] * 4)
    spells = [("A", days[1], days[3]), ("B", days[2], None), ("OTHER", date(2000, 1, 3), None)]
    store.upsert(MEMBERSHIP, pd.DataFrame(spells, columns=["ticker", "start", "end"]))
    markets = MarketDays(view_over(store, days, ("A", "B", "C", "GLD")), 5)
    members = {
        ticker: [row for row in range(5) if markets[row].quote(ticker).member] for ticker in ("A", "B", "C", "GLD")
    }
    assert members == {"A": [1, 2], "B": [2, 3, 4], "C": [], "GLD": [0, 1, 2, 3, 4]}


def test_correlations_use_the_last_quarter(store):
    moves = np.random.default_rng(1).normal(0, 0.01, (100, 2)) @ [[1, 0.5], [0, 1]]
    a, b = (100 * np.cumprod(1 + moves, axis=0)).T
    today = MarketDays(view_over(store, store_closes(store, A=a, B=b), ("A", "B")), 5)[100]
    assert today.returns(["A", "B", "UNSEEN"]) == pytest.approx(np.pad(moves[-63:], ((0, 0), (0, 1))), abs=1e-6)


def test_volatility_is_yearly_and_unknown_without_a_quarter(store):
    moves = np.random.default_rng(2).normal(0, 0.01, 100)
    markets = MarketDays(view_over(store, store_closes(store, A=100 * np.cumprod(1 + moves))), 5)
    assert markets[100].volatility("A") == pytest.approx(moves[-63:].std() * 252**0.5, rel=1e-3)
    assert markets[20].volatility("A") is None and markets[100].volatility("UNSEEN") is None
