"""The worksheets of an Excel workbook, as tables of text."""

import re
import zipfile
from datetime import datetime, time
from io import BytesIO
from typing import Any

import pandas as pd

from swarm_pipeline.sources.files.finding import File, check_size

_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]+)\d+:\1\d')
_BYTES_A_CELL = 50
_ERROR = re.compile(r"#(N/A|[A-Z/0_]+[!?])")


def worksheets(file: File) -> dict[str, pd.DataFrame]:
    """By name, each without its empty rows and columns, so that a stray cell far from the table costs nothing."""
    import openpyxl  # slow to load, and few imports need it

    archive = zipfile.ZipFile(content := BytesIO(file.read()))
    check_size(file.path, sum(part.file_size for part in archive.infolist()))
    # Only the slower way of loading knows of merged cells.
    merged = any(_MERGED_DOWN.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name)
    book = openpyxl.load_workbook(content, read_only=not merged, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if merged:
            check_size(file.path, sheet.max_row * sheet.max_column * _BYTES_A_CELL)
            _fill_merged(sheet)
        else:
            sheet.reset_dimensions()  # some programs state them wrongly
    return {sheet.title: _table(sheet) for sheet in book.worksheets}


def _fill_merged(sheet: Any) -> None:
    """A cell that is merged down a column, as pandas saves a repeated ticker, holds for each of its rows."""
    for area in [each for each in sheet.merged_cells.ranges if each.min_col == each.max_col]:
        sheet.unmerge_cells(area.coord)
        for row, column in area.cells:
            sheet.cell(row, column).value = sheet.cell(area.min_row, column).value


def _table(sheet: Any) -> pd.DataFrame:
    rows = (
        {at: text for at, cell in enumerate(row) if cell is not None and (text := _text(cell))} for row in sheet.values
    )
    table = pd.DataFrame(list(filter(None, rows)), dtype="str").sort_index(axis="columns").fillna("")
    return table.set_axis(range(table.shape[1]), axis="columns")


def _text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():  # a midnight would pass for a time of day
        return str(cell.date())
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if _ERROR.fullmatch(text := str(cell).strip()) else text
