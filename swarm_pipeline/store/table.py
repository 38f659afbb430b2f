"""How a table is declared: its columns, its key, when its rows become knowable, and what they must satisfy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from swarm_pipeline.core import calendar

DATE = pa.date32()
MOMENT = pa.timestamp("us", tz="UTC")
TEXT = pa.string()
NUMBER = pa.float64()
SCORE = pa.float32()
COUNT = pa.int64()
FLAG = pa.bool_()


@dataclass(frozen=True)
class Expectation:
    """A Great Expectations expectation as plain data, so that reading a table never imports that library."""

    kind: str
    arguments: Mapping[str, Any]
    complaint: str  # what is wrong with a row that fails


def present(column: str) -> Expectation:
    return Expectation("ExpectColumnValuesToNotBeNull", {"column": column}, f"{column} is missing")


def positive(column: str) -> Expectation:
    arguments = {"column": column, "min_value": 0, "strict_min": True, "max_value": 1e18}
    return Expectation("ExpectColumnValuesToBeBetween", arguments, f"{column} is not a positive number")


def between(column: str, low: float, high: float = 1e18) -> Expectation:
    complaint = f"{column} is not between {low:g} and {high:g}" if high < 1e18 else f"{column} is not {low:g} or more"
    return Expectation(
        "ExpectColumnValuesToBeBetween", {"column": column, "min_value": low, "max_value": high}, complaint
    )


def at_least(column: str, other: str) -> Expectation:
    arguments = {"column_A": column, "column_B": other, "or_equal": True, "ignore_row_if": "either_value_is_missing"}
    return Expectation("ExpectColumnPairValuesAToBeGreaterThanB", arguments, f"{column} is below {other}")


def one_of(column: str, *values: str) -> Expectation:
    complaint = f"{column} is not one of {', '.join(values)}"
    return Expectation("ExpectColumnValuesToBeInSet", {"column": column, "value_set": list(values)}, complaint)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    columns: Mapping[str, pa.DataType]
    key: tuple[str, ...]  # unique, and never null
    dated_by: str | None = None  # the column that windows and knowability go by
    known_same_day: bool = False  # a date otherwise counts from the next trading day
    known_from: str | None = None  # a column that states the first day to see each row, in place of that rule
    filled_later: tuple[str, ...] = ()  # date columns that are still empty until their own day comes
    replayed: bool = False  # it records the simulated account of a replay, which runs on through days decided live
    read_by_ticker: bool = False  # one ticker's years are read as often as all tickers' days
    expectations: tuple[Expectation, ...] = field(default=(), repr=False)

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema(self.columns.items())

    def knowable_from(self, rows: pd.DataFrame) -> calendar.Days:
        """The first trading day whose decision may see each row, or NaT for never. This is the no-time-travel rule."""
        assert self.dated_by, f"{self.name} is not dated"
        stamps = rows[self.known_from or self.dated_by]
        if self.known_from:
            earliest = stamps.to_numpy("datetime64[D]")
        elif self.columns[self.dated_by] == MOMENT:
            local = calendar.local_times(stamps)
            earliest = (local - pd.Timedelta(calendar.CUT_OFF.isoformat())).dt.ceil("D").to_numpy("datetime64[D]")
        else:
            earliest = stamps.to_numpy("datetime64[D]") + (0 if self.known_same_day else 1)
        days = calendar.all_days()
        knowable: calendar.Days = np.append(days, np.datetime64("NaT"))[days.searchsorted(earliest)]
        return knowable

    def known_by(self, rows: pd.DataFrame, moment: datetime) -> pd.Series:
        """Whether a decision at `moment`, on a trading day and from its cut-off on, may see each row."""
        if self.dated_by and self.columns[self.dated_by] == MOMENT and not self.known_from:
            return rows[self.dated_by] <= moment
        known = self.knowable_from(rows) <= np.datetime64(moment.date()) if self.dated_by else True
        return pd.Series(known, rows.index, bool)

    def to_arrow(self, rows: pd.DataFrame) -> pa.Table:
        """Rows in the declared types. A column that they lack is null."""
        return pa.table(
            [
                pa.array(rows[name], from_pandas=True).cast(kind, safe=False)
                if name in rows and rows[name].notna().any()
                else pa.nulls(len(rows), kind)
                for name, kind in self.columns.items()
            ],
            schema=self.schema,
        )

    def frame_of(self, rows: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
        """A frame in the declared types, from tuples in the order of the columns."""
        assert all(len(row) == len(self.columns) for row in rows), f"a row does not fit the columns of {self.name}"
        return self.frame_of_cells(list(chain.from_iterable(rows)))

    def frame_of_cells(self, cells: list[Any]) -> pd.DataFrame:
        """The same from one flat list, row after row, which spares a long loop an object for each row."""
        arrays = []
        for place, kind in enumerate(self.columns.values()):
            column = cells[place :: len(self.columns)]
            arrays.append(pa.array(column, kind) if kind in (DATE, TEXT, NUMBER) else pa.array(column))  # then cast
        return to_frame(pa.table(arrays, list(self.columns)).cast(self.schema, safe=False))

    def conform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows as reading them back from the store would give them."""
        return to_frame(self.to_arrow(rows))


def to_frame(rows: pa.Table) -> pd.DataFrame:
    return rows.to_pandas(date_as_object=False, use_threads=len(rows) > 10_000)
