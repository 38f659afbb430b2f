"""Numbers as people write them: `$1,234.50`, `1.234,50`, `1 234,5`, `(12)`, `1.2M`."""

import pandas as pd

_GRAMMAR = r"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
_WRITTEN_WITH = {"point": _GRAMMAR.format(group=",", mark="."), "comma": _GRAMMAR.format(group=".", mark=",")}
_DECORATION = "USD|US\\$|[$%'’\\s\u00a0\u202f\u2009]"
_MULTIPLES = {"K": 1e3, "M": 1e6, "B": 1e9}


def decimal_mark(cells: pd.Series) -> str | None:
    """Whether the mark is a point or a comma, by the cells that can be read only one way; else None."""
    digits = _undecorated(cells.dropna()).str.rstrip("KMB")
    point, comma = (digits.str.fullmatch(grammar).sum() for grammar in _WRITTEN_WITH.values())
    return None if point == comma else "point" if point > comma else "comma"


def parse_numbers(cells: pd.Series, mark: str) -> pd.Series:
    """Floats, with NaN for what is not a number. A percent sign is dropped: `4.5%` is 4.5."""
    if mark == "point" and cells.dropna().str.fullmatch(r"-?\d+(?:\.\d+)?").all():
        return _floats(cells)
    text = _undecorated(cells)
    multiple = text.str[-1:].map(_MULTIPLES)
    text = text.mask(multiple.notna(), text.str[:-1])
    text = text.where(text.str.fullmatch(_WRITTEN_WITH[mark]))
    text = text.str.replace("," if mark == "point" else ".", "").str.replace(",", ".")
    return _floats(text) * multiple.astype(float).fillna(1)


def _undecorated(cells: pd.Series) -> pd.Series:
    text = cells.str.replace(_DECORATION, "", regex=True).str.replace("−", "-")
    return text.str.replace(r"^\((.+)\)$", r"-\1", regex=True)


def _floats(text: pd.Series) -> pd.Series:
    return text.astype("float64[pyarrow]").astype(float)
