"""The one reader for tables in files: it finds the header, and names the columns as the caller does."""

import re
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.bars.wide_files import long_table
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.formats import OVERFLOW, Cells, candidates
from swarm_pipeline.sources.files.headings import Synonyms, names_of
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.sheet import Sheet
from swarm_pipeline.sources.files.ticker_names import ticker_in_name

_SAMPLE = 20  # rows that show which column holds dates
_LIKE_A_DATE = re.compile(
    r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d|(19|20)\d\d[01]\d[0-3]\d$"
    r"|\d\d?[- ]?[A-Za-z]{3,9}[- ]?\d\d|[A-Za-z]{3,9}\.? \d\d?,? \d{4})"
)


class Found(NamedTuple):
    rows: pd.DataFrame
    header: int  # its row in the file
    names: list[str]  # of the header's cells


class MissingColumns(SwarmError):
    """The file can be read, but it is not the table that was asked for."""


def read_sheet(file: File, wanted: Synonyms, required: Collection[str], options: ImportOptions) -> Sheet:
    """The table in `file` whose header has every `required` column.

    `wanted` gives other headings for each name, best first; case, spaces and punctuation do not count. Any other
    column keeps its heading in lower case without those, and a repeated heading is numbered: `bid`, `bid.1`.
    """
    return read_any_sheet(file, wanted, [required], options)


def read_any_sheet(file: File, wanted: Synonyms, layouts: Sequence[Collection[str]], options: ImportOptions) -> Sheet:
    """As `read_sheet`, for a header that has every column of any one of `layouts`. The first is the usual one."""
    tables: list[tuple[Cells, Found]] = []
    tried: list[Cells] = []
    for cells in candidates(file, options.encoding):
        if cells.top == [[]] and cells.separator is None:  # an empty list of records
            return Sheet(file, pd.DataFrame(columns=list(layouts[0]), dtype="str"), options)
        tried.append(cells)
        if found := _table_in(cells, wanted, layouts):
            tables.append((cells, found))
            if cells.name is None:
                break
    if not tables:
        tables = [(cells, found) for cells in tried if (found := _table_with_odd_date(cells, wanted, layouts[0]))]
        tables = [table for table in tables if table[0].name is not None] or tables[:1]
    if not tables:
        seen = [[], *(row for cells in tried for row in cells.top if any(cell.strip(",;\t| ") for cell in row))]
        closest = max(seen, key=lambda row: (len(wanted.keys() & names_of(row, wanted)), sum(map(bool, row))))
        missing = [name for name in layouts[0] if name not in names_of(closest, wanted)]
        raise MissingColumns(_what_is_missing(file, missing, closest))
    cells, (rows, at, _) = tables[0]
    if len(tables) > 1:
        rows = _joined(file, {str(each.name): found.rows for each, found in tables}, "ticker" in wanted)
    elif "ticker" in wanted and "ticker" not in rows and not options.ticker:
        _require_one_owner(file, cells.name or "")
    title = [(cells.separator or ",").join(row) for row in cells.top[:at] if any(row)]
    headings: dict[str, str] = {}
    for each, found in tables:
        headings |= dict(zip(found.names, each.top[found.header], strict=True)) | headings
    return Sheet(file, rows.reset_index(drop=True), options, title, cells.separator, headings)


def _table_in(cells: Cells, wanted: Synonyms, layouts: Sequence[Collection[str]]) -> Found | None:
    """The rows under the first header that fits. Where one heading is enough, the row that names the most wins."""
    weak: dict[int, list[str]] = {}
    for at, headings in enumerate(cells.top):
        names = names_of(headings, wanted)
        fits = [required for required in layouts if set(required) <= set(names)]
        if (rows := long_table(cells, at, wanted, layouts[0])) is not None:
            return Found(rows, at, names)
        if fits and not _is_title(cells, at):
            if max(map(len, fits)) > 1:
                return _found(cells, at, names)
            weak[at] = names

    def merit(at: int) -> tuple[int, int]:
        """Known headings, then width. A preamble's line such as `Stock,-` has fewer of both."""
        return len(wanted.keys() & weak[at]), len(cells.top[at])

    return _found(cells, best := max(weak, key=merit), weak[best]) if weak else None


def _table_with_odd_date(cells: Cells, wanted: Synonyms, required: Collection[str]) -> Found | None:
    """A table that lacks only a heading known for its dates, if just one of its other columns holds dates."""
    for at, headings in enumerate(cells.top if "date" in required else ()):
        names = names_of(headings, wanted)
        if set(required) - set(names) != {"date"} or sum(map(bool, headings)) < 2:
            continue
        sample = cells.top[at + 1 :][:_SAMPLE] or cells.below(at).head(_SAMPLE).to_numpy(str).tolist()
        columns = zip(names, headings, zip_longest(*sample, fillvalue=""), strict=False)
        dated = [name for name, heading, below in columns if name not in wanted and _holds_dates(heading, below)]
        if len(dated) == 1:
            return _found(cells, at, ["date" if name == dated[0] else name for name in names])
        return None
    return None


def _holds_dates(heading: str, cells: Sequence[str]) -> bool:
    dates = sum(bool(_LIKE_A_DATE.match(cell)) for cell in cells)
    return not _LIKE_A_DATE.match(heading) and dates > sum(map(bool, cells)) / 2


def _joined(file: File, worksheets: dict[str, pd.DataFrame], by_ticker: bool) -> pd.DataFrame:
    """Worksheets as one table. They have ticker columns, or are named for tickers, or are parts of one history."""
    owners = {name: ticker_in_name(name) for name, rows in worksheets.items() if by_ticker and "ticker" not in rows}
    if not any(owners.values()) and len(owners) in (0, len(worksheets)):
        return pd.concat(worksheets.values())
    if unclear := [name for name, ticker in owners.items() if not ticker]:
        raise SwarmError(f"{file} has a worksheet, {unclear[0]!r}, whose name may not be a ticker. Rename it.")
    return pd.concat(rows.assign(ticker=owners[name]) if name in owners else rows for name, rows in worksheets.items())


def _require_one_owner(file: File, worksheet: str) -> None:
    named = ticker_in_name(worksheet) if len(worksheet) > 1 and worksheet.isupper() else None
    if named and ticker_in_name(file.stem) not in (named, None):
        raise SwarmError(f"{file} and its worksheet {worksheet!r} are named for different tickers. Give --ticker.")


def _is_title(cells: Cells, at: int) -> bool:
    """Whether the row is a lone cell above wider rows, and so a title whatever it says."""
    row, last = cells.top[at], next(filter(any, reversed(cells.top)), [])
    return sum(map(bool, row)) == 1 and sum(map(bool, last)) > 1 and len(row) < len(last)


def _found(cells: Cells, at: int, names: list[str]) -> Found:
    """The rows below `at` under `names`, without the header's repeats that joined files have."""
    rows, headings = cells.below(at), cells.top[at]
    if len(rows) and (alike := rows[0].astype("str") == headings[0]).any():
        repeats = rows[alike]
        rows = rows.drop(repeats.index[(repeats[list(range(len(headings)))].astype("str") == headings).all(axis=1)])
    labels = {**dict(enumerate(names)), OVERFLOW: "_overflow"}
    return Found(rows.set_axis([labels.get(column, column) for column in rows.columns], axis="columns"), at, names)


def _what_is_missing(file: File, missing: Sequence[str], headings: Sequence[str]) -> str:
    if not any(headings):
        return f"{file} is empty. Export it again, or leave it out."
    return (
        f"{file} has no column for {', '.join(missing)}. Its header seems to be: {', '.join(headings)[:200]}. "
        "Add or rename those columns, or check that it is the kind of file that you named."
    )
