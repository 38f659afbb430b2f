"""Each file format as tables of cells. Which of them is wanted, and where its header is, is decided elsewhere."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.symbols import TICKER_PATTERN
from swarm_pipeline.sources.bars.yahoo_chart import chart_table
from swarm_pipeline.sources.files.finding import File, check_size
from swarm_pipeline.sources.files.ticker_names import as_ticker
from swarm_pipeline.sources.files.workbooks import worksheets

TOP_ROWS = 60  # how far down a header may be
MOST_COLUMNS = 20_000  # six for each of over 3,000 tickers, side by side
OVERFLOW = -1  # labels the cells of rows that are wider than their header

_PARQUET, _EXCEL, _JSON = (".parquet", ".pq"), (".xlsx", ".xlsm"), (".json", ".jsonl", ".ndjson")
_OTHER_SPREADSHEETS = {".xls": "Excel's old", ".xlsb": "Excel's binary", ".ods": "OpenDocument", ".numbers": "Numbers"}
NOT_DELIMITED = (*_PARQUET, *_EXCEL, *_JSON, *_OTHER_SPREADSHEETS)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WRAPPED = re.compile(r'^(?:"(?P<quoted>(?:[^"\n]++|"")*+)";*|(?P<padded>[^";\n]*+);+)(?=\r?$)', re.M)
_MOST_NAMED_PARTS = 200  # a JSON object with more keys holds records, not parts to look inside
_SYMBOL_KEY = re.compile(r"(\d\. )?(symbol|ticker)", re.I)
_DAMAGE = (ValueError, LookupError, TypeError, OSError, SyntaxError, RecursionError, csv.Error, zipfile.BadZipFile)


@dataclass(frozen=True)
class Cells:
    top: list[list[str]]  # the first rows, as text
    below: Callable[[int], pd.DataFrame]  # all that lies under one of those rows, in columns numbered from 0
    separator: str | None = None
    name: str | None = None  # of a worksheet


def candidates(file: File, encoding: str) -> Iterator[Cells]:
    """Every way to see `file` as a table: by each separator, each worksheet or each list of records."""
    try:
        if file.suffix in _PARQUET:
            yield _from_frame(file, _parquet(file, file.read()))
        elif file.suffix in _EXCEL:
            yield from _worksheets(file)
        elif file.suffix in _OTHER_SPREADSHEETS:
            raise SwarmError(f"{file} is in {_OTHER_SPREADSHEETS[file.suffix]} format. Save it as .xlsx or CSV.")
        elif file.suffix in _JSON:
            yield from (_from_frame(file, table) for table in _json_tables(file, _json(file.text(encoding))))
        else:
            yield from _delimited(file, _unwrapped(file.text(encoding)))
    except json.JSONDecodeError as error:
        raise SwarmError(f"{file} is not valid JSON ({error}). Correct it there, or export it again.") from None
    except _DAMAGE as error:
        remedy = "Export it again" + ", without a password" * (file.suffix in _EXCEL)
        raise SwarmError(f"{file} is damaged or is not what its name says ({error}). {remedy}.") from None


def _unwrapped(text: str) -> str:
    """A CSV as it was before a spreadsheet took each line for one cell, and saved that in quotes or with padding."""
    lines = (line[0].strip() for line in islice(_LINE.finditer(text), TOP_ROWS))
    if not all(_WRAPPED.fullmatch(line) and "," in line for line in lines if line.strip(";")):
        return text
    return _WRAPPED.sub(lambda line: (line["padded"] or line["quoted"] or "").replace('""', '"'), text)


def _delimited(file: File, text: str) -> Iterator[Cells]:
    """The text as a table by each separator, beginning with the one that fits its first lines best."""
    lines, content = [line[0] for line in islice(_LINE.finditer(text), TOP_ROWS)], text.encode()
    counts = {separator: Counter(line.count(separator) for line in lines) for separator in ",;\t|"}
    largest = {each: max((n * rows for n, rows in counts[each].items()), default=0) for each in counts}
    for separator in sorted(counts, key=largest.__getitem__, reverse=True):
        _check_width(file, width := max(counts[separator], default=0))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        top = [(row, reader.line_num) for row in islice(reader, _rows_to_search(width))]
        starts = [0, *accumulate(len(line.encode()) for line in lines)]
        extents = [(starts[end], len(row)) for row, end in top]
        yield Cells([row for row, _ in top], partial(_rows_below, file, content, separator, extents), separator)


def _rows_to_search(columns: int) -> int:
    """How far down to look for the header: less far in a very wide table, so that refusing one is quick."""
    return TOP_ROWS if columns < 1000 else 6


def _check_width(file: File, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise SwarmError(f"{file} has over {MOST_COLUMNS:,} columns. Save it with a row for each record.")


def _rows_below(
    file: File, content: bytes, separator: str, extents: list[tuple[int, int]], header: int
) -> pd.DataFrame:
    start, width = extents[header][0], max(width for _, width in extents[max(header - 2, 0) : header + 1])
    uneven: list[str] = []

    def set_aside(row: Any) -> str:
        uneven.append(row.text)
        return "skip"

    names = list(map(str, range(width)))
    rows = pyarrow.csv.read_csv(
        pa.BufferReader(memoryview(content)[start:] or b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ).to_pandas(use_threads=False)
    rows.columns = range(width)
    if not uneven:
        return rows
    if runaway := next((text for text in uneven if text.count('"') % 2 and "\n" in text.strip()), None):
        start_of_row = runaway.splitlines()[0][:60]
        raise SwarmError(f"{file} has a quotation mark that is never closed, in the row {start_of_row!r}. Remove it.")
    parsed = (
        row
        for text in uneven
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    )
    mended = [{**dict(enumerate(row[:width])), OVERFLOW: "".join(row[width:])} for row in parsed]
    return pd.concat([rows, pd.DataFrame(mended, dtype="str")], ignore_index=True)


def _parquet(file: File, content: bytes) -> pd.DataFrame:
    parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    check_size(file.path, parquet.metadata.num_rows * parquet.metadata.num_columns * 8)
    frame = parquet.read().to_pandas()
    return frame if isinstance(frame.index, pd.RangeIndex) else frame.reset_index()


def _worksheets(file: File) -> Iterator[Cells]:
    for name, cells in worksheets(file).items():
        yield Cells(cells.head(_rows_to_search(cells.shape[1])).to_numpy().tolist(), partial(_after, cells), name=name)
        # Excel opens a CSV into one column if it expects another separator.
        if cells.shape[1] == 1 and cells[0].str.contains("[,;]").all():
            yield replace(next(_delimited(file, "\n".join(cells[0]))), name=name)


def _after(rows: pd.DataFrame, header: int) -> pd.DataFrame:
    return rows.iloc[header + 1 :]


def _from_frame(file: File, frame: pd.DataFrame) -> Cells:
    _check_width(file, frame.shape[1])
    header = [list(map(str, frame.columns.get_level_values(level))) for level in range(frame.columns.nlevels)]
    return Cells(header, lambda _: frame.set_axis(range(frame.shape[1]), axis="columns"))


def _json(text: str) -> Any:
    text = text if "\n" in text else text.replace("\r", "\n")
    one_a_line = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
    return [json.loads(line) for line in text.split("\n") if line.strip()] if one_a_line else json.loads(text)


def _json_tables(file: File, node: Any) -> Iterator[pd.DataFrame]:
    """Lists of records at any depth, records by ticker, and the layouts that pandas writes."""
    if _is_records(node) and node and {"meta", "timestamp", "indicators"} <= node[0].keys():
        yield pd.concat(map(chart_table, node), ignore_index=True)
    elif _is_records(node):
        yield _records(file, node)
    elif isinstance(node, list) and all(isinstance(row, list) for row in node):
        yield pd.DataFrame(node[1:], columns=list(map(str, node[0])))
    elif isinstance(node, list) and all(isinstance(cell, str) and as_ticker(cell) for cell in node):
        yield pd.DataFrame({"ticker": node})
    elif isinstance(node, dict) and _is_records(node.get("calls")) and _is_records(node.get("puts")):
        yield pd.json_normalize([{"right": side, **row} for side in ("calls", "puts") for row in node[side]])
    elif isinstance(node, dict) and {"columns", "data"} <= node.keys():
        yield pd.DataFrame(node["data"], node.get("index"), node["columns"]).reset_index()
    elif isinstance(node, dict) and node:
        if all(_is_records(rows) and re.match(TICKER_PATTERN, key.replace(".", "-")) for key, rows in node.items()):
            yield _records(file, [{"ticker": key, **row} for key, rows in node.items() for row in rows])
        elif all(isinstance(value, dict) for value in node.values()):
            if len(node) <= _MOST_NAMED_PARTS:
                yield pd.DataFrame(node).reset_index()
            if len(set().union(*node.values())) <= _MOST_NAMED_PARTS:
                yield pd.DataFrame(list(node.values()), list(node)).reset_index()
        if len(node) > _MOST_NAMED_PARTS:
            yield pd.DataFrame(columns=list(node)[:_MOST_NAMED_PARTS])  # for a refusal to quote
            return
        symbol = _symbol_of(node)
        columns = {key: value for key, value in node.items() if isinstance(value, list) and not _is_records(value)}
        if len(set(map(len, columns.values()))) == 1:
            yield pd.DataFrame(columns).assign(**symbol)
        for value in node.values():
            yield from (table.assign(**symbol) for table in _json_tables(file, value))
        yield _records(file, [node])


def _records(file: File, records: list[dict[str, Any]]) -> pd.DataFrame:
    _check_width(file, len(set().union(*records)))
    return pd.json_normalize(records)


def _symbol_of(node: dict[str, Any]) -> dict[str, str]:
    """The ticker that a reply names once, above its rows or in a block of notes beside them."""
    notes = [value for key, value in node.items() if key.lower().startswith("meta") and isinstance(value, dict)]
    named = (value for each in (node, *notes) for key, value in each.items() if _SYMBOL_KEY.fullmatch(key))
    return next(({"symbol": value} for value in named if isinstance(value, str)), {})


def _is_records(node: Any) -> bool:
    return isinstance(node, list) and all(isinstance(row, dict) for row in node)
