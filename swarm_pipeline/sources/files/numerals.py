"""Numbers as people write them: `$1,234.50`, `1.234,50`, `1 234,5`, `(12)`, `1.2M`, `25x`."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import pandas as pd

_WHOLE_PART = r"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)"
_GRAMMAR = r"[-+]?(?:" + _WHOLE_PART + r"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
_WRITTEN_WITH = {"point": _GRAMMAR.format(group=",", mark="."), "comma": _GRAMMAR.format(group=".", mark=",")}
_DECORATION = r"USD|US\$|[$%'’\s]"
_AROUND_DIGITS = "()−KkMBTx"
_MULTIPLES = {"K": 1e3, "k": 1e3, "M": 1e6, "B": 1e9, "T": 1e12, "x": 1}


def decimal_mark(cells: Iterable[object]) -> str | None:
    """Whether the mark is a point or a comma, by the cells that can be read only one way; else None."""
    digits = [
        re.sub(_DECORATION, "", normalize("NFKC", cell)).strip(_AROUND_DIGITS)
        for cell in cells
        if isinstance(cell, str)
    ]
    point, comma = (sum(map(bool, map(re.compile(grammar).fullmatch, digits))) for grammar in _WRITTEN_WITH.values())
    return None if point == comma else "point" if point > comma else "comma"


def parse_numbers(cells: pd.Series, mark: str) -> pd.Series:
    """Floats, with NaN for what is not a number. A percent sign is dropped: `4.5%` is 4.5."""
    text = cells.str.normalize("NFKC").str.replace(r"^\$ *-$", "0", regex=True)  # a spreadsheet's accounting format
    text = text.str.replace(_DECORATION, "", regex=True).str.replace("−", "-")
    text = text.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(r"^(.+)-$", r"-\1", regex=True)
    text = text.str.replace("[Bb]n$", "B", regex=True)
    multiple = text.str[-1:].map(_MULTIPLES)
    text = text.mask(multiple.notna(), text.str[:-1])
    text = text.where(text.str.fullmatch(_WRITTEN_WITH[mark]))
    text = text.str.replace("," if mark == "point" else ".", "").str.replace(",", ".")
    return text.astype("float64[pyarrow]").astype(float) * multiple.astype(float).fillna(1)
