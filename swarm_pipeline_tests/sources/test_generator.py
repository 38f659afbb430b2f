import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.generator import generate, simulate
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.filings import INSIDER_TRADES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.macro import MACRO
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.prices import ACTIONS, BARS
from swarm_pipeline.store.validation import complaints


@pytest.fixture(scope="module")
def fair():
    return simulate(300, 2000, seed=1)


@pytest.fixture(scope="module")
def planted():
    return simulate(200, 756, seed=2, edge=0.5)


def grid(market, table, column):
    rows = market.frames[table].pivot(index="date", columns="ticker", values=column)
    return rows.reindex_like(market.quality.set_axis(market.quality.index.as_unit("ms")))


def total_returns(market):
    close = grid(market, BARS, "close")
    factor = (grid(market, ACTIONS, "split") * grid(market, ACTIONS, "spinoff")).fillna(1)
    return (close + grid(market, ACTIONS, "dividend").fillna(0)) * factor / close.shift() - 1


def known(market, rows, when, values):
    """A grid of each ticker's recent values, from the day after they came out."""
    days = market.quality.index
    rows = rows.assign(value=values, row=days.searchsorted(rows[when].to_numpy("datetime64[D]"), side="right"))
    means = rows.groupby(["row", "ticker"]).value.mean().unstack().reindex(range(len(days)))
    return means.ewm(span=10, ignore_na=True).mean().set_axis(days)


def clues(market):
    frames = market.frames
    trades = frames[INSIDER_TRADES].query("code != 'A' and not planned")
    accounts = frames[FUNDAMENTALS].merge(frames[COMPANIES][["cik", "ticker"]])
    news = frames[NEWS].assign(day=frames[NEWS].published.dt.tz_convert(calendar.NEW_YORK).dt.tz_localize(None))
    return {
        "headlines": known(market, news, "day", news.tone),
        "insiders": known(market, trades, "filed", np.sign(trades.shares)),
        "growth": known(market, accounts, "filed", accounts.revenue_ttm / accounts.revenue_year_ago),
        "quality": market.quality,
    }


def t_statistic(signal, returns):
    """Of the daily profit from holding each ticker in proportion to its rank on the signal."""
    ranks = signal.rank(axis=1, pct=True)
    profit = (ranks.sub(ranks.mean(axis=1), axis=0) * returns).sum(axis=1)
    return profit.mean() / profit.sem()


def test_at_no_edge_nothing_predicts_returns(fair):
    returns = total_returns(fair)
    past = returns.shift()
    signals = clues(fair) | {
        "yesterday": past,
        "momentum": past.rolling(250).sum(),
        "volatility": past.rolling(60).std(),
        "price": grid(fair, BARS, "close").shift(),
        "dividend": grid(fair, ACTIONS, "dividend").fillna(0),
        "after a split": grid(fair, ACTIONS, "split").fillna(1).rolling(60).max(),
    }
    found = {name: t_statistic(signal, returns) for name, signal in signals.items()}
    assert max(map(abs, found.values())) < 3, found


def test_an_edge_can_be_found_in_every_kind_of_evidence(planted):
    returns = total_returns(planted)
    found = {name: t_statistic(signal, returns) for name, signal in clues(planted).items()}
    assert min(found.values()) > 5, found


def test_the_edge_is_the_yearly_return_for_a_unit_of_quality(planted):
    cells = pd.DataFrame({"quality": planted.quality.stack(), "gain": total_returns(planted).stack()}).dropna()
    assert np.polyfit(cells.quality, cells.gain, 1)[0] * 252 == pytest.approx(0.5, abs=0.05)


def test_a_large_market_has_every_awkward_event(fair):
    actions, spans = fair.frames[ACTIONS], fair.frames[BARS].groupby("ticker").date.agg(["min", "max"])
    assert actions.split.min() < 1 < actions.split.max()
    assert actions.spinoff.max() > 1
    assert actions.dividend.max() > 0
    assert spans["min"].nunique() > 1
    assert spans["max"].nunique() > 1
    returns = total_returns(fair)
    assert returns.kurt().median() > 2
    assert 0.15 < returns.iloc[:, :30].corr().stack().median() < 0.6


def test_share_counts_follow_splits_and_valuations_stay_plausible(fair):
    accounts = fair.frames[FUNDAMENTALS].merge(fair.frames[COMPANIES][["cik", "ticker"]])
    counts = accounts.groupby("ticker").listed_shares.agg(["first", "last"])
    splits = fair.frames[ACTIONS].merge(accounts.groupby("ticker").shares_as_of.max().reset_index())
    ratio = splits.query("date <= shares_as_of").groupby("ticker").split.prod().reindex(counts.index, fill_value=1)
    assert np.allclose(counts["last"] / counts["first"], ratio, rtol=1e-4)

    latest = accounts[accounts.period_end == "2024-09-30"].set_index("ticker")
    earnings_yield = latest.net_income_ttm / (latest.listed_shares * grid(fair, BARS, "close").loc["2024-09-30"])
    assert 0.02 < earnings_yield.median() < 0.1


def test_a_stored_market_passes_every_suite(store):
    market = generate(store, 4, 300, seed=3, benchmark="VOO")
    for table, rows in market.frames.items():
        stored = store.read(table)
        assert len(stored) == len(rows) > 0, table.name
        assert complaints(table, stored).empty, table.name
    bars, companies = store.read(BARS), store.read(COMPANIES).set_index("ticker")
    assert (len(bars), bars.date.max().date()) == (5 * 300, date(2024, 12, 31))
    assert companies.synthetic.all()
    assert companies.kind["VOO"] == "fund"
    assert store.read(FUNDAMENTALS).filed.min() < bars.date.min() - pd.Timedelta(days=4 * 365)
    news = store.read(NEWS).merge(market.frames[NEWS], on=list(NEWS.key), suffixes=("", "_meant"))
    assert (np.sign(news.tone) == np.sign(news.tone_meant)).all()
    assert (news.relevance == 1).all()
    macro = store.read(MACRO)
    assert macro.series.nunique() == 9
    assert (macro.released >= macro.period).all()


@settings(max_examples=4)
@given(st.integers(1, 60), st.integers(1, 70), st.integers(0, 2**70), st.sampled_from([0, 5]))
def test_a_seed_always_gives_the_same_sound_market(tickers, days, seed, edge):
    first, second = simulate(tickers, days, seed, edge), simulate(tickers, days, seed, edge)
    for table, rows in first.frames.items():
        pd.testing.assert_frame_equal(rows, second.frames[table])
        assert not table.conform(rows).duplicated(list(table.key)).any()
    assert first.frames[BARS].eval("0 < low <= open <= high and low <= close <= high").all()


def test_another_seed_gives_another_market():
    assert not simulate(2, 5, seed=1).frames[BARS].equals(simulate(2, 5, seed=2).frames[BARS])


def test_an_interrupted_market_can_be_generated_again_but_not_a_finished_one(store):
    generate(store, 3, 60, seed=1)
    with pytest.raises(SwarmError, match="already holds"):
        generate(store, 2, 60, seed=2)
    shutil.rmtree(store.folder / BARS.name)
    generate(store, 2, 60, seed=2)
    assert set(store.read(NEWS).title) == set(simulate(2, 60, seed=2).frames[NEWS].title)


def test_a_home_with_data_is_left_alone(store):
    store.upsert(COMPANIES, pd.DataFrame({"ticker": ["AAPL"]}))
    with pytest.raises(SwarmError, match="already holds companies"):
        generate(store, 2, 10, seed=0)
    assert store.read(COMPANIES).ticker.tolist() == ["AAPL"]
    assert store.read(BARS).empty


@pytest.mark.parametrize(
    "arguments",
    [(0, 9, 0), (9, 0, 0), (10**9, 9, 0), (9, 10**9, 0), (9000, 9000, 0), (9, 9, -1), (9, 9, 0, float("nan"))],
)
def test_absurd_requests_are_refused(arguments):
    with pytest.raises(SwarmError, match="Choose"):
        simulate(*arguments)
