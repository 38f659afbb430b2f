"""Checks that need no more than a row and the calendar."""

from datetime import date

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.sources.bars.history import PRICES, Mask, distinct, locate

_FLOAT_NOISE = 1 + 1e-5  # adjusted prices are rounded one by one, which can leave a close a hair outside its range
_WIDEST_RANGE = 50  # high over low


def unfinished(days: calendar.Days) -> Mask:
    """Marks the days that are today, while the market has not yet closed."""
    today = calendar.now().date()
    early: Mask = days == np.datetime64(today)
    return early & (early.any() and calendar.current_day() == today)


def lists_action(rows: pd.DataFrame) -> Mask:
    listed = [np.nan_to_num(rows[name].to_numpy(float)) != 0 for name in ("split", "dividend") if name in rows]
    acts: Mask = np.logical_or.reduce([np.zeros(len(rows), bool), *listed])
    return acts


def screen(rows: pd.DataFrame) -> tuple[Mask, pd.DataFrame | None]:
    """A mask of the sound bars, and any wrong rows. Those that the table's suite would pass carry a `complaint`."""
    days = rows.date.to_numpy("datetime64[D]")
    opening, high, low, close = prices = np.array([rows[name].to_numpy(float) for name in PRICES])
    consistent = (low > 0) & (high < np.inf)
    consistent &= (low <= np.minimum(opening, close) * _FLOAT_NOISE) & (
        np.maximum(opening, close) <= high * _FLOAT_NOISE
    )
    trading = locate(calendar.all_days(), days)[1]
    complained = rows.complaint.notna().to_numpy() if "complaint" in rows else np.zeros(len(rows), bool)
    # A row without prices is a missing bar, unless it is there for its action, for a holiday, or as a dateless remark.
    is_bar = ~np.isnan(prices).all(axis=0) | (complained & ~np.isnat(days)) | (trading & ~lists_action(rows))
    disputed = np.zeros(len(rows), bool)
    if len(once := distinct(days)) < len(days):
        place = locate(once, days)[0]
        repeats = np.flatnonzero(np.bincount(place)[place] > 1)
        is_bar[repeats] &= ~rows.take(repeats).filter(["date", *PRICES, "volume", "complaint"]).duplicated().to_numpy()
        disputed = np.bincount(place, is_bar)[place] > 1
    checks = {
        "date is missing": np.isnat(days),
        "date is in the future": days > np.datetime64(calendar.now().date()),
        f"the calendar begins in {calendar.FIRST_DAY.year}": days < np.datetime64(calendar.FIRST_DAY),
        "the market was shut that day": ~trading,
        "the day's trading has not finished": unfinished(days),
        "another row has the same date and ticker, with other values": disputed,
        f"high is over {_WIDEST_RANGE} times low: a unit error": consistent & (high > _WIDEST_RANGE * low),
    }
    failed = np.array(list(checks.values()))
    sound = is_bar & consistent & ~complained & ~failed.any(axis=0)
    if not (wrong := is_bar & ~sound).any():
        return sound, None
    bad, reasons = rows.take(np.flatnonzero(wrong)), np.select(list(failed[:, wrong]), list(checks), np.array(None))
    return sound, bad.assign(complaint=np.where(complained[wrong], bad.get("complaint"), reasons))


def missing_days(bars: pd.DataFrame, through: date | None = None) -> pd.DataFrame:
    """`ticker` and `date` of each trading day with no bar, from a ticker's first bar to its last, or to `through`."""
    gaps = [pd.DataFrame({"ticker": pd.Series(dtype="str"), "date": pd.Series(dtype="datetime64[s]")})]
    for ticker, dates in bars.groupby("ticker").date:
        expected = calendar.trading_days(dates.min().date(), through or dates.max().date())
        gaps.append(pd.DataFrame({"ticker": ticker, "date": np.setdiff1d(expected, dates.to_numpy("datetime64[D]"))}))
    return pd.concat(gaps, ignore_index=True)
