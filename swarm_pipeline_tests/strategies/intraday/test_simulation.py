from datetime import date

import numpy as np
import pandas as pd
import pytest

from swarm_pipeline.core.home import Home
from swarm_pipeline.pipeline.run import Run
from swarm_pipeline.pipeline.variants import simulate
from swarm_pipeline.research import backtest
from swarm_pipeline.research.audit import audit
from swarm_pipeline.research.audit.comparing import first_changes
from swarm_pipeline.research.audit.copies import copy_home, deleted
from swarm_pipeline.research.audit.steps import recompute
from swarm_pipeline.store.tables.book import EQUITY, FILLS, ORDERS, POSITIONS
from swarm_pipeline.store.tables.intraday import INTRADAY_BARS
from swarm_pipeline.strategies.intraday import features
from swarm_pipeline.strategies.intraday.results import DayResults
from swarm_pipeline.strategies.intraday.strategy import moments_of
from swarm_pipeline.strategies.intraday.tables import DAY_TRADES, INTRADAY_VOTES
from swarm_pipeline.strategies.intraday.view import IntradayView
from swarm_pipeline_tests.accounting import rebuilding_error
from swarm_pipeline_tests.chains import random_sessions, session_rows

EVE, DAY, EARLY_CLOSE = date(2024, 11, 26), date(2024, 11, 27), date(2024, 11, 29)
RISING = np.append(np.linspace(100, 102, 6), np.linspace(102.03, 104, 72))


def day_run(start, end, **overrides):
    return Run(Home.open(preset="day", **overrides), start, end)


def one_day(store, closes, day=DAY, **overrides):
    store.upsert(INTRADAY_BARS, pd.concat([session_rows(EVE, "A", [100.0] * 78), session_rows(day, "A", closes)]))
    overrides = {"limits": {"hold_score": 0}} | overrides
    return simulate(day_run(day, day, **overrides)).replay.tables


@pytest.mark.parametrize(("day", "bars", "flat"), [(DAY, 78, "15:45"), (EARLY_CLOSE, 42, "12:45")])
def test_it_enters_at_the_next_open_and_is_flat_before_the_close(store, day, bars, flat):
    tables = one_day(store, RISING[:bars], day)
    trade = tables[DAY_TRADES].iloc[0]
    assert (trade.opened, trade.closed, trade.reason) == ("09:45", flat, "close: flat before the close")
    assert trade.entry_price == pytest.approx(RISING[2] * 1.00025, abs=1e-4)
    assert trade.exit_price == pytest.approx(RISING[bars - 4] * 0.99975, abs=1e-4)
    assert tables[POSITIONS].empty and tables[EQUITY].cash[0] == pytest.approx(100_000 + trade.profit, abs=0.01)


def test_it_is_flat_even_if_the_bars_stop(store):
    assert one_day(store, RISING[:30])[DAY_TRADES].reason[0].startswith("no later bar")
    resumed = np.concatenate([RISING[:30], [np.nan] * 47, [103.0]])
    assert one_day(store, resumed)[DAY_TRADES].closed.tolist() == ["15:55"]


def test_a_stop_is_hit_between_decisions_and_the_ticker_is_not_entered_again(store):
    tables = one_day(store, np.concatenate([RISING[:4], [98.0], np.linspace(99, 110, 73)]))
    assert tables[FILLS].action.tolist() == ["buy", "sell"]
    assert tables[DAY_TRADES][["closed", "reason"]].values.tolist() == [["09:50", "stop"]]


@pytest.mark.parametrize(("jump", "exit", "entries"), [(98.0, "stop", 1), (106.0, "target", 2)])
def test_only_a_stop_makes_a_ticker_rest(store, jump, exit, entries):
    first = np.append(RISING[:4], [jump] * 74)
    closes = {EVE: [100.0] * 78, DAY: first, EARLY_CLOSE: RISING[:42] * jump / 100}
    store.upsert(INTRADAY_BARS, pd.concat([session_rows(day, "A", each) for day, each in closes.items()]))
    trades = simulate(day_run(DAY, EARLY_CLOSE, limits={"hold_score": 0})).replay.tables[DAY_TRADES]
    assert (trades.reason[0], len(trades)) == (exit, entries)


def test_nothing_is_entered_late(store):
    tables = one_day(store, np.append([100.0] * 69, np.linspace(101, 104, 9)))
    assert tables[INTRADAY_VOTES].lean.iloc[-1] == 1 and tables[ORDERS].empty


def test_a_stale_price_is_refused_once_a_day(store):
    store.upsert(INTRADAY_BARS, session_rows(DAY, "B", [50.0] * 78))
    orders = one_day(store, [100.0, 100.0, 100.0, 103.0])[ORDERS]
    assert orders[["status", "rules"]].values.tolist() == [["refused", "price"]]


def test_shorts_are_by_setting(store):
    assert one_day(store, 200 - RISING)[FILLS].empty
    assert one_day(store, 200 - RISING, limits={"allow_shorts": True})[FILLS].action.tolist() == ["short", "cover"]


def test_the_days_loss_halts_entries_within_the_day(store):
    late = np.append([100.0] * 12, np.linspace(101, 104, 66))
    store.upsert(INTRADAY_BARS, pd.concat([session_rows(EVE, "B", [100.0] * 78), session_rows(DAY, "B", late)]))
    orders = one_day(store, [*RISING[:4], *[95.0] * 74], limits={"max_daily_loss": 0.0005})[ORDERS]
    assert orders[orders.ticker == "B"].rules.tolist() == ["halted,daily_loss"]


def test_indicators_follow_their_definitions_and_ignore_a_split(store):
    rows = random_sessions(EVE, DAY, ["A"])
    halved = rows.assign(ticker="B")
    halved.loc[halved.date == halved.date.max(), ["open", "high", "low", "close", "volume"]] *= [0.5] * 4 + [2]
    store.upsert(INTRADAY_BARS, pd.concat([rows, halved]))
    run = day_run(DAY, DAY)
    view, today = moments_of(run.view, run.home.settings), rows[78:84]
    vwap = ((today.high + today.low + today.close) / 3 * today.volume).sum() / today.volume.sum()
    assert view[features.over_vwap][1, 0] == pytest.approx(today.close.iloc[-1] / vwap - 1, rel=1e-4)
    moves = np.log(rows.close / rows.open)[:84]
    gains, losses = (each.clip(lower=0).ewm(alpha=1 / 14, adjust=False).mean().iloc[-1] for each in (moves, -moves))
    assert view[features.rsi][1, 0] == pytest.approx(100 - 100 / (1 + gains / losses), rel=1e-4)
    for each in (features.over_vwap, features.rsi, features.macd, features.volume_thrust):
        assert view[each][:, 0] == pytest.approx(view[each][:, 1], abs=1e-5)


@pytest.fixture
def fortnight(store):
    store.upsert(INTRADAY_BARS, random_sessions(date(2024, 11, 18), EARLY_CLOSE, list("ABCDEFGHIJKL")))


@pytest.mark.usefixtures("fortnight")
def test_the_limits_hold_and_the_folder_adds_up(tmp_path):
    result = backtest.backtest(backtest.plan(Home.open(preset="day", limits={"allow_shorts": True, "max_sector": 1})))
    backtest.write_folder(result, tmp_path / "out")
    trades, equity = result.replay.tables[DAY_TRADES], result.replay.tables[EQUITY]
    assert len(trades) > 50 and (trades.quantity.abs() * trades.entry_price).max() <= 0.15 * equity.equity.max()
    assert (
        max(((day.opened <= at) & (day.closed > at)).sum() for _, day in trades.groupby("date") for at in day.opened)
        == 8
    )
    assert rebuilding_error(tmp_path / "out", pd.DataFrame()) < 0.01 and (equity.equity == equity.cash).all()
    assert result.evaluation.trades.excess.sum() == pytest.approx((trades.profit - trades.basket).sum(), abs=1)
    assert result.evaluation.summary.analysts[0].trades == len(trades)


@pytest.mark.usefixtures("fortnight")
def test_a_vote_does_not_depend_on_where_the_range_starts():
    whole, part = (simulate(day_run(start, DAY)).replay.tables[INTRADAY_VOTES] for start in (date(2024, 11, 19), DAY))
    assert whole[whole.date == part.date[0]].score.tolist() == part.score.tolist()


@pytest.mark.usefixtures("fortnight")
def test_the_audit_passes():
    found = audit(day_run(DAY, DAY), samples=1)
    assert found.passed and found.orders


@pytest.mark.usefixtures("fortnight")
def test_the_audits_step_sees_a_peek_at_the_unfinished_bar(home, store, tmp_path, monkeypatch):
    monkeypatch.setattr(IntradayView, "at_each_moment", lambda view, f: f(view._sessions)[view.finished, view.session])
    moment, whole = DayResults().audited_moment(DAY), Home.open(preset="day")
    cut = copy_home(whole, store, tmp_path / "cut", deleted, moment)
    stages = [list(recompute(Run(each, DAY, DAY), moment)) for each in (whole, cut)]
    assert list(first_changes(*stages)) == ["intraday"]


@pytest.mark.usefixtures("fortnight")
def test_a_backfill_in_two_parts_gives_the_backtests_orders(swarm):
    for start, end in ((DAY, EARLY_CLOSE), (date(2024, 11, 25), EVE)):
        swarm("backfill", "--preset", "day", "--tickers", "A,B", "--start", start, "--end", end)
    expected = simulate(day_run(date(2024, 11, 25), EARLY_CLOSE, tickers="A,B")).replay.tables[ORDERS]
    assert [row["reason"] for row in swarm("show", "orders", "--json")] == expected.reason.tolist() != []
    told = swarm("explain", "A")
    assert "VWAP" in told and "five-minute bars, starting from 09:30" in told


def test_real_minute_bars(real_data, swarm, tmp_path):
    assert "1,872 rows stored" in swarm("import", "bars", real_data / "bars/lean_minute_2013")
    swarm("backtest", "--preset", "day", "--out", tmp_path / "out")
    assert len(pd.read_csv(tmp_path / "out/day_trades.csv")) > 5
    assert rebuilding_error(tmp_path / "out", pd.DataFrame()) < 0.01
    assert swarm("audit", "--preset", "day", "--days", 2, "--json")["passed"]


@pytest.mark.parametrize(("now", "last"), [("12:00", EVE), ("16:00", DAY)])
def test_a_backtest_leaves_out_a_day_that_is_still_trading(store, set_clock, now, last):
    store.upsert(INTRADAY_BARS, pd.concat([session_rows(EVE, "A", RISING), session_rows(DAY, "A", RISING[:30])]))
    set_clock(f"{DAY} {now}")
    assert backtest.plan(Home.open(preset="day"), EVE).end == last
