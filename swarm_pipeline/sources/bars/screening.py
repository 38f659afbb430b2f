"""Checks that need no more than a row and the calendar."""

from datetime import date

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.sources.bars.history import PRICES

_FLOAT_NOISE = 1e-5
_WIDEST_RANGE = 50  # high over low


def unfinished(days: pd.Series) -> pd.Series:
    """Today's bars, until the close."""
    today = calendar.now().date()
    return (days == pd.Timestamp(today)) & (calendar.current_day() == today)


def screen(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One ticker's sound bars, and the rows that are not. Those get a `complaint` unless the table's suite has one."""
    rows = _without_noise(rows)
    priced = rows[PRICES].notna().any(axis="columns")
    trading = rows.date.isin(calendar.all_days())
    acts = rows.filter(["split", "dividend"]).fillna(0).any(axis="columns")
    rows = rows[priced | rows.complaint.notna() | (trading & ~acts)]  # else an action alone, or a holiday's blank
    if rows.date.duplicated().any():
        rows = rows.drop_duplicates(["date", *PRICES, "volume", "complaint"])
    consistent = (rows.low > 0) & (rows.high < np.inf)
    for price in (rows.open, rows.close):
        consistent &= price.between(rows.low, rows.high)
    past = rows.date <= pd.Timestamp(calendar.now().date())
    checks = {
        "date is missing": rows.date.isna(),
        "date is in the future": ~past,
        "the market was shut that day": ~trading[rows.index],
        "the day's trading has not finished": unfinished(rows.date),
        "another row has the same date and ticker, with other values": rows.date.duplicated(keep=False),
        f"high is over {_WIDEST_RANGE} times low: a unit error": consistent & (rows.high > _WIDEST_RANGE * rows.low),
    }
    for complaint, failed in checks.items():
        if failed.any():
            rows = rows.assign(complaint=rows.complaint.mask(failed & rows.complaint.isna(), complaint))
    sound = consistent & rows.complaint.isna()
    return rows[sound], rows[~sound]


def _without_noise(rows: pd.DataFrame) -> pd.DataFrame:
    """Adjusted prices are rounded one by one, which can leave a close a hair outside its range."""
    top, bottom = np.maximum(rows.open, rows.close), np.minimum(rows.open, rows.close)
    return rows.assign(
        high=rows.high.mask((top / rows.high).between(1, 1 + _FLOAT_NOISE), top),
        low=rows.low.mask((rows.low / bottom).between(1, 1 + _FLOAT_NOISE), bottom),
    )


def missing_days(bars: pd.DataFrame, through: date | None = None) -> pd.DataFrame:
    """`ticker` and `date` of each trading day with no bar, from a ticker's first bar to its last, or to `through`."""
    gaps = [pd.DataFrame({"ticker": pd.Series(dtype="str"), "date": pd.Series(dtype="datetime64[s]")})]
    for ticker, dates in bars.groupby("ticker").date:
        expected = calendar.trading_days(dates.min().date(), through or dates.max().date())
        gaps.append(pd.DataFrame({"ticker": ticker, "date": np.setdiff1d(expected, dates.to_numpy("datetime64[D]"))}))
    return pd.concat(gaps, ignore_index=True)
