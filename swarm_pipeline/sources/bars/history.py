"""One ticker's bars and actions, as arrays by day. A day may hold an action and no bar."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from swarm_pipeline.core.calendar import Days

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

PRICES = ("open", "high", "low", "close")
NO_BAR: dict[str, Any] = {**dict.fromkeys((*PRICES, "volume"), np.nan), "as_traded": False}
NO_ACTION = {"split": 1.0, "dividend": 0.0, "spinoff": 1.0}
_BLANKS: dict[str, Any] = {**NO_BAR, **NO_ACTION, "source": None}


@dataclass(frozen=True)
class History:
    date: Days
    open: Values
    high: Values
    low: Values
    close: Values
    volume: Values
    as_traded: Mask
    split: Values
    dividend: Values
    spinoff: Values
    source: NDArray[np.object_]
    lists_splits: bool = True  # False where its source is silent on them, which is not the same as having none
    lists_dividends: bool = True

    @classmethod
    def blank(cls, days: Days) -> Self:
        columns: dict[str, Any] = {name: np.full(len(days), blank) for name, blank in _BLANKS.items()}
        return cls(days, **columns)

    @cached_property
    def priced(self) -> Mask:
        return ~np.isnan(self.close)

    @cached_property
    def acts(self) -> Mask:
        acts: Mask = (self.split != 1) | (self.dividend != 0) | (self.spinoff != 1)
        return acts

    @cached_property
    def factor(self) -> Values:
        """The factor that puts each day's traded prices on the first day's basis, where splits leave no jumps."""
        return np.cumprod(self.split * self.spinoff, dtype=np.float64)

    @cached_property
    def last_close(self) -> Values:
        """The latest close before each day, on that day's basis."""
        before: Values = np.append(np.nan, carried_forward(self.close * self.factor))[:-1] / self.factor
        return before

    def changed(self, **arrays: Any) -> Self:
        return replace(self, **arrays)

    def on(self, days: Days) -> Self:
        """The same history over `days`, which are sorted, and blank where it has nothing."""
        at, found = locate(self.date, days)
        at[~found] = len(self.date)
        return self.changed(
            date=days, **{name: np.append(getattr(self, name), blank)[at] for name, blank in _BLANKS.items()}
        )

    def taking(self, names: Iterable[str], other: "History", where: Mask) -> Self:
        """A copy that takes these columns from `other`, which covers the same days, on the days in `where`."""
        return self.changed(**{name: np.where(where, getattr(other, name), getattr(self, name)) for name in names})

    def rescaled(self, scale: Values) -> Self:
        """The same days, for a share that is `scale` times as large."""
        money = {name: getattr(self, name) * scale for name in (*PRICES, "dividend")}
        return self.changed(**money, volume=np.where(scale == 1, self.volume, (self.volume / scale).round()))


NOTHING = History.blank(np.array([], "datetime64[D]"))


def to_rows(parts: Iterable[tuple[str, History, Mask]], columns: Iterable[str]) -> pd.DataFrame:
    """The chosen days of several tickers' histories, as one table."""
    tickers, histories, chosen = zip(("", NOTHING, NOTHING.priced), *parts, strict=True)
    rows = {"ticker": pd.array(tickers, "str").repeat([days.sum() for days in chosen])}
    for name in (name for name in columns if name != "ticker"):
        rows[name] = np.concatenate([getattr(each, name)[days] for each, days in zip(histories, chosen, strict=True)])
    return pd.DataFrame(rows | {"source": pd.array(pa.array(rows["source"], pa.string()), "str")}, copy=False)


def distinct(*days: Days) -> Days:
    """The days in order, each once. On days that are nearly in order, this is ten times as fast as `np.unique`."""
    ordered = np.sort(np.concatenate(days).view(np.int64), kind="stable")
    once: Days = ordered[np.diff(ordered, prepend=ordered[:1] - 1) != 0].view("datetime64[D]")
    return once


def locate(known: Days, days: Days) -> tuple[NDArray[np.intp], Mask]:
    """Where each of `days` is among the sorted `known`, and whether it is there at all."""
    known, days = known.view(np.int64), days.view(np.int64)  # dates compare slowly, as each may be NaT
    at = known.searchsorted(days)
    return at, np.append(known, np.iinfo(np.int64).max)[at] == days


def carried_forward(values: Values) -> Values:
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]
