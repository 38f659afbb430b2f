"""Each filing's share count on one basis for its ticker, so that counts from either side of a split compare."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

PAYMENT_DELAY = pd.Timedelta(days=14)  # from a dividend's ex-date until it is paid, at the least
MOST_RAISE = 1.6  # within a year; a larger step is a special dividend or a cut


def reported_counts(filings: pd.DataFrame, splits: pd.DataFrame, coming: pd.Series) -> NDArray[Any]:
    """`listed_shares`, with the stored and the `coming` splits undone. `splits.factor` is a running product."""
    if splits.empty and (coming == 1).all():
        return np.asarray(filings.listed_shares)

    def rebased(counted_on: pd.Series) -> pd.Series:
        return filings.listed_shares / _latest(splits, filings.column, counted_on).factor.fillna(1.0)

    stated = rebased(filings.shares_as_of.fillna(filings.filed).clip(upper=filings.filed))
    # Filers differ on whether a split after the period's end is already in the count.
    # The reading that continues the previous filing's count is the right one.
    readings = np.array([stated, rebased(filings.period_end), rebased(filings.filed), stated / coming])
    previous = stated.where((readings[1] == readings[2]) & (coming == 1)).groupby(filings.column).ffill().to_numpy()
    closest = np.nan_to_num(abs(np.log(readings / previous))).argmin(axis=0)
    counts: NDArray[Any] = readings[closest, np.arange(len(filings))]
    return counts


def coming_splits(filings: pd.DataFrame, actions: pd.DataFrame, priced: pd.Series) -> pd.Series:
    """The ratio of a split that a filing has restated its counts for before it takes effect, or else 1.

    `priced` marks the filings made since the ticker's first bar. Before that, a split may just not be stored.
    """
    periods = filings[["column", "period_end", "split_factor"]].assign(date=filings.period_end, priced=priced).dropna()
    before = _latest(periods, filings.column, filings.period_end - pd.Timedelta(days=1))
    changes = actions[(actions.split != 1) | (actions.spinoff != 1)][["column", "date"]]
    changed = _latest(changes.assign(day=changes.date), filings.column, filings.filed).day > before.period_end
    return (filings.split_factor / before.split_factor).where(before.priced.eq(True) & ~changed).fillna(1.0)


def counts_from_dividends(filings: pd.DataFrame, actions: pd.DataFrame) -> pd.Series:
    """A year's dividends over those of one share, with splits undone. It needs four regular quarterly payments.

    The SEC's files lack the counts of a company with several classes of share. Each class is paid in proportion to its
    claim on the company, so this gives the count of them all, in units of the ticker's own class.
    """
    paid = actions[(actions.dividend > 0) & actions.column.isin(filings.column)]
    if paid.empty:
        return pd.Series(np.nan, filings.index)
    per_share = (paid.dividend * paid.factor).groupby(paid.column)
    year = pd.concat([per_share.shift(back) for back in range(4)], axis=1)
    span = (paid.date - paid.date.groupby(paid.column).shift(3)).dt.days
    regular = span.between(240, 310) & (year.max(axis=1) <= MOST_RAISE * year.min(axis=1))
    years = paid[["column", "date"]].assign(per_share=year.sum(axis=1).where(regular))
    last = _latest(years, filings.column, filings.period_end - PAYMENT_DELAY, within=pd.Timedelta(days=110))
    return filings.dividends_ttm.where(filings.dividends_ttm > 0) / last.per_share


def _latest(
    events: pd.DataFrame, column: pd.Series, day: pd.Series, within: pd.Timedelta | None = None
) -> pd.DataFrame:
    """For each column and day, that column's last event by then."""
    days = pd.DataFrame({"column": column, "date": day.astype(events.date.dtype)}).reset_index().sort_values("date")
    found = pd.merge_asof(days, events.sort_values("date"), on="date", by="column", tolerance=within)
    return found.set_index("index").sort_index()
