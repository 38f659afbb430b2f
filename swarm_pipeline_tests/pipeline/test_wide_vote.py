"""A market that is worked through in parts gives what the plain view gives."""

import shutil
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from swarm_pipeline.analysts import tally
from swarm_pipeline.consensus.calls import outcomes
from swarm_pipeline.core import calendar
from swarm_pipeline.core.home import Home
from swarm_pipeline.market import indicators, regime, wide_view
from swarm_pipeline.market.accounts import Accounts, filing_feature
from swarm_pipeline.market.catalogue import built_in_features, is_by_ticker, is_unknown
from swarm_pipeline.market.datasets import dataset
from swarm_pipeline.market.day import MarketDays
from swarm_pipeline.market.feature import Feature
from swarm_pipeline.market.recent_view import RecentView
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.market.wide_view import WideView
from swarm_pipeline.pipeline import stages, wide_vote
from swarm_pipeline.pipeline.run import Run
from swarm_pipeline.pipeline.staged_run import StagedRun
from swarm_pipeline.pipeline.variants import simulate
from swarm_pipeline.research.evaluation.evaluate import evaluate
from swarm_pipeline.sources import generator
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.book import CONSENSUS, EQUITY, FILLS, ORDERS, SIGNALS
from swarm_pipeline.store.tables.deliberation import TRACK_RECORD
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.prices import BARS

START, END = date(2024, 8, 1), date(2024, 12, 31)
OWN_ANALYST = """
from swarm_pipeline.analysts import Criterion, Scorecard, feature
from swarm_pipeline.store.tables.prices import BARS

@feature("price over the first ticker", "{:.2f}", BARS)
def dearness(view):
    return view.price / view.price[:, :1]

analyst = Scorecard("dear", "Likes dear shares.", (Criterion(dearness, bad=0, good=2),))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """36 tickers that list on different days, of which the first stops trading early."""
    folder, frames = tmp_path_factory.mktemp("ragged"), generator.simulate(tickers=36, days=560, seed=4).frames
    bars, days = frames[BARS], np.sort(frames[BARS].date.unique())
    tickers = sorted(set(bars.ticker) - {"SPY"})
    listed = pd.Series(days[np.random.default_rng(0).integers(500, size=36)], tickers)
    listed[tickers[0]] = days[0]
    is_cut = bars.date < listed.reindex(bars.ticker).to_numpy()
    is_cut |= (bars.ticker == tickers[0]) & (bars.date > days[50])
    for table, rows in (frames | {BARS: bars[~is_cut]}).items():
        Store(folder / "data").replace(table, rows)
    return folder


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(wide_vote, "FEWEST_TICKERS", 2)
    monkeypatch.setattr(wide_view, "PART", 9)
    monkeypatch.setattr(wide_view, "PARTS_READ_TOGETHER", 2)
    monkeypatch.setattr(wide_view, "MOST_CELLS_IN_MEMORY", 0)


def test_the_signals_votes_orders_and_verdict_are_the_same(folder):
    home = Home.open(folder, consensus={"lookback": 40})
    plain, wide = Run(home, START, END), Run(home, START, END)
    assert type(plain.view) is MarketView
    expected, found = simulate(plain), simulate(wide)

    assert isinstance(wide.view, WideView) and len(wide.view.parts) == 4 and wide.view.days[0] > plain.view.days[0]
    for ours, theirs in zip(found.signals, expected.signals, strict=True):
        pd.testing.assert_frame_equal(*(s.to_rows(plain.days, plain.tickers) for s in (ours, theirs)), check_exact=True)
    pd.testing.assert_frame_equal(found.consensus.to_rows(), expected.consensus.to_rows(), check_exact=True)
    assert len(expected.replay.tables[FILLS]) > 10
    for table, rows in expected.replay.tables.items():
        pd.testing.assert_frame_equal(found.replay.tables[table], rows, check_exact=True)
    ours, theirs = (
        evaluate(run, each.replay.tables, each.signals, lambda _: 1) for run, each in [(wide, found), (plain, expected)]
    )
    pd.testing.assert_frame_equal(ours.daily, theirs.daily)
    assert (ours.summary.analysts, ours.summary.caveats) == (theirs.summary.analysts, theirs.summary.caveats)
    assert {each.name for each in home.data.iterdir() if each.is_file() and each.name[0] != "."} == {"format.json"}


def test_any_feature_and_quote_has_its_plain_value(folder):
    plain = Run(Home.open(folder), START, END).view
    wide = WideView(Store(folder / "data"), plain.tickers, START, END, "SPY", earlier_days=5)
    own = Feature("share of all prices", "{}", (BARS,), lambda view: view.price / np.nansum(view.price, 1)[:, None])

    for feature in (indicators.long_trend, regime.breadth, own):
        np.testing.assert_array_equal(wide[feature][wide.window], plain[feature][plain.window])
    ours, theirs = (MarketDays(view, 5)[view.window.start] for view in (wide, plain))
    assert list(map(ours.quote, plain.tickers)) == list(map(theirs.quote, plain.tickers))
    assert ours.quote(plain.tickers[0]).priced_on < wide.days[0].item()


@pytest.mark.parametrize("seed", range(3))
def test_a_view_of_recent_rows_has_every_feature_and_outcome_of_the_plain_one(folder, seed):
    draw, store, features = np.random.default_rng(seed), Store(folder / "data"), built_in_features()
    tickers = list(draw.permutation(Run(Home.open(folder), END, END).tickers)[:20])
    day, earlier_days = calendar.shift(END, -int(draw.integers(200))), int(draw.integers(6, 300))
    plain = MarketView(store, tickers, day, day, "SPY")
    recent = RecentView(store, tickers, day, day, "SPY", earlier_days)
    recent.prepare(features.values())

    rows = slice(-len(recent.days), None)
    assert len(recent.days) <= earlier_days + 1
    for name, feature in features.items():
        np.testing.assert_array_equal(recent[feature], plain[feature][rows], name)
    np.testing.assert_array_equal(np.array(outcomes(recent, 5))[:, 5:], np.array(outcomes(plain, 5))[:, rows][:, 5:])


def test_single_days_of_a_wide_market_are_stored_as_a_plain_backfill_stores_them(folder, home):
    shutil.copytree(folder / "data", home.data, dirs_exist_ok=True)
    home, days = Home.open(home.path, consensus={"lookback": 40}), calendar.trading_days(END - timedelta(25), END)
    whole = Run(home, days[0].item(), END, "whole")
    pieces = [StagedRun(home, a.item(), b.item(), "pieces") for a, b in [days[[0, -3]], days[[-2, -2]], days[[-1, -1]]]]
    for run in (whole, *pieces):
        stages.write_consensus(run)
        stages.write_orders(run)

    assert all(isinstance(run.view, RecentView) and run.view.days[0] > whole.view.days[0] for run in pieces)
    for table in (SIGNALS, TRACK_RECORD, CONSENSUS, ORDERS, FILLS, EQUITY):
        expected, found = (
            run.book.store.read(table).sort_values(list(table.key), ignore_index=True) for run in (whole, pieces[0])
        )
        assert len(expected)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_a_users_own_feature_sees_every_ticker(folder, home):
    home.data.symlink_to(folder / "data")
    assert wide_vote.can_vote_in_parts(Run(home, START, END))
    (home.path / "analysts").mkdir()
    (home.path / "analysts" / "dear.py").write_text(OWN_ANALYST)
    assert not wide_vote.can_vote_in_parts(Run(home, START, END))
    assert is_by_ticker(dataset("mine", "x")) and not is_by_ticker(filing_feature("mine", "{}")(lambda each: each))


def test_tickers_without_accounts_have_parts_of_their_own_and_the_same_signals(folder, home, monkeypatch):
    shutil.copytree(folder / "data", home.data, dirs_exist_ok=True)
    store = Store(home.data)
    filed = store.read(FUNDAMENTALS)
    store.replace(FUNDAMENTALS, filed[filed.cik.isin(np.unique(filed.cik)[::2])])
    wide, plain = Run(home, START, END), Run(home, START, END)
    found = list(wide_vote.WideVote(wide))
    has_accounts = np.isin(np.arange(len(plain.tickers)), plain.view.shared(Accounts).rows.column)
    assert {tuple(set(has_accounts[part])) for part in wide.view.parts} == {(True,), (False,)}

    monkeypatch.setattr(tally, "is_unknown", lambda *_: False)  # so that no criterion and no analyst is skipped
    for ours, analyst in zip(found, plain.roster, strict=True):
        both = ours, analyst.signals(plain.view, plain.view.window)
        pd.testing.assert_frame_equal(*(s.to_rows(plain.days, plain.tickers) for s in both), check_exact=True)


def test_every_feature_that_is_skipped_for_lack_of_data_is_indeed_unknown(folder):
    only_bars = Store(folder / "data", Store(folder / "data").versions([BARS]))
    view = MarketView(only_bars, Run(Home.open(folder), START, END).tickers, START, END, "SPY")
    skipped = [each for each in built_in_features().values() if is_unknown(each, view)]
    assert len(skipped) > 80 and indicators.rsi not in skipped
    assert [each.label for each in skipped if not np.isnan(view[each]).all()] == []
