"""A table from a file, whose columns are read as text, numbers, days, moments or tickers."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files.dates import PLAUSIBLE_DAYS, parse_days, parse_moments
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.numerals import decimal_mark, parse_numbers
from swarm_pipeline.sources.files.ticker_names import as_ticker, ticker_in_name
from swarm_pipeline.store.table import DATE, NUMBER

_NO_VALUE = (
    "null",
    "NULL",
    "None",
    "nan",
    "NaN",
    "NaT",
    "NA",
    "N/A",
    "n/a",
    "n.a.",
    "NM",
    "#N/A",
    "#N/A N/A",
    "-",
    "--",
    ".",
    "—",
    "–",
)
_EMPTY = pa.scalar("", pa.large_string())
_TEXT = pd.api.types.pandas_dtype("str")  # looking it up by name costs more than a short column does
_FOOTER = re.compile(r"(grand )?totals?:?|```|(source:|downloaded from|file creation time:) .*", re.I)
_UNIT = re.compile(r"[-–—]+|[(\[]?(USD|\$|shares|%)[)\]]?")


class Sheet:
    """A file's table. A missing column reads as missing values, as does a bad cell, which adds a complaint."""

    def __init__(
        self,
        file: File,
        rows: pd.DataFrame,
        options: ImportOptions,
        title: Sequence[str] = (),
        separator: str | None = None,
        headings: Mapping[str, str] | None = None,
    ) -> None:
        self.headings = headings or {}  # each column's heading as the file spells it
        self.file, self.options, self.title, self._separator = file, options, title, separator
        columns = {name: _trimmed(cells.array) for name, cells in rows.items()}
        rows = pd.DataFrame(columns, rows.index, copy=False)
        blank = np.ones(len(rows), bool)
        for cells in columns.values():
            blank &= pd.isna(cells)
        for last in (~blank).nonzero()[0][-2:]:
            blank[last] = bool(_FOOTER.fullmatch(str(rows.iat[last, 0])))
        if len(rows) and rows.shape[1] > 1:  # a row of units under the header
            blank[0] |= all(pd.isna(cells[0]) is True or _UNIT.fullmatch(str(cells[0])) for cells in columns.values())
        self.rows = rows[~blank] if blank.any() else rows  # cells are text, but for Parquet's and JSON's own types
        # What is wrong with each row, of the columns read so far. It suits the `complaint` column of `ingest`.
        self.complaints = self._missing()
        if "_overflow" in self:
            self.complain(self.text("_overflow").notna(), "the row has more cells than the header")

    def __contains__(self, column: str) -> bool:
        return column in self.rows

    def only(self, wanted: pd.Series) -> "Sheet":
        """The same table with just these rows."""
        sheet = copy(self)
        sheet.rows, sheet.complaints = self.rows[wanted], self.complaints[wanted]
        return sheet

    def complain(self, wrong: pd.Series, complaint: str | pd.Series) -> None:
        self.complaints = self.complaints.mask(wrong & self.complaints.isna(), complaint)

    def text(self, column: str) -> pd.Series:
        if column not in self:
            return self._missing()
        cells = self.rows[column]
        return cells if isinstance(cells.dtype, pd.StringDtype) else cells.astype("str")

    def words(self, column: str) -> pd.Series:
        """Text, with placeholders such as `N/A` as missing."""
        cells = self.text(column)
        return cells.mask(cells.isin(_NO_VALUE))

    def numbers(self, column: str) -> pd.Series:
        if column not in self:
            return pd.Series(index=self.rows.index, dtype=float)
        if (cells := self.rows[column]).dtype.kind in "fiu":
            return cells.astype(float)
        has_point = (self.options.decimal or self._evident_mark) == "point"
        if has_point and (plain := self._cast(column, NUMBER)) is not None:
            return pd.Series(plain, self.rows.index)
        return self._read(column, "a number", lambda cells: parse_numbers(cells, self._decimal_mark(cells)))

    def days(self, column: str) -> pd.Series:
        first, last = np.array(PLAUSIBLE_DAYS, "datetime64[D]")
        if (plain := self._cast(column, DATE)) is not None and ((first <= plain) & (plain <= last)).all():
            return pd.Series(plain.astype("datetime64[us]"), self.rows.index)
        return self._read(column, "a date", lambda cells: parse_days(cells, self.options.day_first))

    def moments(self, column: str, zone: str = "UTC", *, exact: bool = False) -> pd.Series:
        """As `parse_moments` gives them. Times with no zone are in the user's `--timezone`, else in `zone`."""
        zone = self.options.timezone or zone
        return self._read(
            column, "a time", lambda cells: parse_moments(cells, zone, self.options.day_first, exact=exact)
        )

    def tickers(self, column: str = "ticker") -> pd.Series:
        """Each row's ticker: from the column if there is one, else from `--ticker`, else from the file's name."""
        if column not in self:
            return pd.Series(pa.repeat(self.own_ticker(), len(self.rows)), self.rows.index, _TEXT)
        cells = self.text(column)
        tickers = cells.map({cell: as_ticker(cell) for cell in cells.dropna().unique()}).astype("str")
        self.complain(cells.notna() & tickers.isna(), "'" + cells.str[:40] + "' is not a ticker")
        return tickers

    def own_ticker(self) -> str:
        """The ticker from `--ticker` or the file's name. Raises SwarmError if neither gives one."""
        if ticker := as_ticker(self.options.ticker) if self.options.ticker else ticker_in_name(self.file.stem):
            return ticker
        raise unnamed(self.file)

    def _missing(self) -> pd.Series:
        return pd.Series(pa.nulls(len(self.rows), pa.large_string()), self.rows.index, _TEXT)

    def _cast(self, column: str, kind: pa.DataType) -> Any:
        """The column as an array of `kind`, quickly, if every cell is spelled the standard way; else None."""
        try:
            return pa.array(self.text(column).array).cast(kind).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            return None

    def _read(self, column: str, kind: str, parse: Callable[[pd.Series], pd.Series]) -> pd.Series:
        cells = self.words(column)
        try:
            values = parse(cells)
        except SwarmError as error:
            raise SwarmError(f"{self.file}, column {column}: {error}") from None
        if (unread := cells.notna() & values.isna()).any():
            self.complain(unread, f"{column} '" + cells.str[:40] + f"' is not {kind}")
        return values

    def _decimal_mark(self, cells: pd.Series) -> str:
        if (
            mark := self.options.decimal
            or self._evident_mark
            or decimal_mark(cells[cells.str.contains("[.,]")].head(1000))
        ):
            return mark
        unclear = cells[cells.str.contains(r"\d[.,]\d{3}$")]
        if len(unclear) and (self._separator == ";" or (self._separator != "," and "," in unclear.iloc[0])):
            raise SwarmError(f"{unclear.iloc[0]!r} can be read two ways. Say --decimal point or --decimal comma.")
        return "point"

    @cached_property
    def _evident_mark(self) -> str | None:
        """The decimal mark that a sample of the rows shows, if it shows one."""
        samples = (self.rows.take(range(0, len(self.rows), len(self.rows) // count + 1)) for count in (8, 50))
        return next(filter(None, (decimal_mark(rows.to_numpy(object).ravel()) for rows in samples)), None)


def unnamed(file: File) -> SwarmError:
    return SwarmError(f"{file} has no ticker column, and its name is not a ticker, or may not be. Give --ticker.")


def _trimmed(cells: Any) -> Any:
    """A column's array, with no space around its text and with empty text as missing."""
    if not isinstance(cells.dtype, pd.StringDtype):
        return cells
    text = pc.utf8_trim_whitespace(pa.array(cells))
    blank = pc.equal(text, _EMPTY)
    return pd.array(pc.if_else(blank, None, text) if pc.any(blank).as_py() else text, _TEXT)
