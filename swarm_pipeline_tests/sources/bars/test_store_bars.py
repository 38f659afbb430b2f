from datetime import date

import pandas as pd

from swarm_pipeline.sources.bars import missing_days, store_bars
from swarm_pipeline.store.tables.prices import ACTIONS
from swarm_pipeline.store.tables.quality import REJECTS
from swarm_pipeline_tests.sources.bars.quotes import scaled, split_adjusted, stored, traded


def test_a_new_split_leaves_stored_prices_as_they_traded(store):
    truth = traded(40, splits={33: 10}, dividends={28: 0.4})
    store_bars(store, split_adjusted(truth[:30]), "split-adjusted", "yahoo")
    bars, actions = store_bars(store, split_adjusted(truth)[25:], "split-adjusted", "yahoo")
    assert (bars.changed, actions.changed) == (10, 1)
    assert list(stored(store).close) == list(truth.close)


def test_todays_bar_is_left_out_and_its_split_kept(store, set_clock):
    truth = traded(11, splits={10: 4})
    set_clock(f"{truth.date[10]:%Y-%m-%d} 10:00")
    bars, _ = store_bars(store, split_adjusted(truth), "split-adjusted", "yahoo")
    assert list(stored(store).close) == list(truth.close[:10])
    assert list(store.read(ACTIONS)["split"]) == [4]
    assert bars.rejected.empty


def test_an_unlisted_split_waits_until_it_is_listed(store):
    truth = traded(33, splits={30: 2})
    store_bars(store, truth[:30], "traded", "alpaca")
    bars, _ = store_bars(store, truth[30:].assign(split=0), "traded", "alpaca")
    assert (bars.accepted, len(bars.rejected)) == (0, 3)
    store_bars(store, truth[30:], "traded", "alpaca")
    assert list(stored(store).close) == list(truth.close)
    assert store.read(REJECTS).empty


def test_an_unknown_basis_is_not_joined_on_without_an_overlap(store):
    rows = traded().drop(columns=["split", "dividend"])
    store_bars(store, rows[:30], "split-adjusted", "file")
    bars, _ = store_bars(store, scaled(rows, slice(None), 0.8)[30:], "split-adjusted", "file")
    assert bars.accepted == 0
    assert bars.rejected.reason.str.contains("another price basis").all()


def test_a_withdrawn_action_is_removed(store):
    store_bars(store, traded(20, dividends={5: 1.0}), "traded", "yahoo")
    store_bars(store, traded(20, dividends={6: 1.0}), "traded", "yahoo")
    assert list(store.read(ACTIONS).date) == [traded(20).date[6]]


def test_each_bad_row_is_kept_out_with_its_reason(store, set_clock):
    set_clock("2024-02-01 18:00")
    rows = traded(20, splits={2: 2})
    rows.loc[2, "high"] = 1
    rows.loc[3, "volume"] = -5
    rows.loc[4, "high"] *= 100
    rows.loc[5, "close"] = None
    rows.loc[6, "high"] = rows.loc[6, ["open", "close"]].max() * (1 - 1e-7)
    extra = rows.loc[[7, 8, 9, 9]].assign(volume=[rows.volume[7], 1, 1, 1])
    extra["date"] = [rows.date[7], rows.date[8], pd.Timestamp("2024-01-15"), pd.Timestamp("2024-02-02")]
    bars, actions = store_bars(store, pd.concat([rows, extra]), "traded", "test")
    assert dict(zip(bars.rejected.date.dt.strftime("%m-%d"), bars.rejected.reason, strict=True)) == {
        "01-04": "high is below open; high is below close",
        "01-05": "volume is not 0 or more",
        "01-08": "high is over 50 times low: a unit error",
        "01-09": "close is missing",
        "01-12": "another row has the same date and ticker, with other values",
        "01-15": "the market was shut that day",
        "02-02": "date is in the future",
    }
    assert (bars.accepted, actions.accepted) == (15, 1)


def test_missing_days_are_trading_days_only():
    rows = traded(12).drop([3, 9])
    assert list(missing_days(rows).date.dt.day) == [5, 16]
    assert list(missing_days(rows, through=date(2024, 1, 21)).date.dt.day) == [5, 16, 19]
    assert missing_days(rows[:0]).empty
