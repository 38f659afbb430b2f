"""Checks the figures in a model's reason against the evidence that it was shown."""

import re
from typing import NamedTuple

_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9, "trillion": 1e12}
_FIGURE = re.compile(
    rf"""(?:(?<![\w%])(?P<sign>[-+−]))? (?P<dollars>\$)? (?<![\w.])
    (?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)? | \d*\.?\d+)
    (?:\ ?(?P<scale>{"|".join(_SCALES)})\b)? (?P<percent>\ ?(?:%|per\ ?cent))?""",
    re.VERBOSE | re.IGNORECASE,
)
# Names and small counts hold digits, but claim nothing about the company.
_NOT_A_CLAIM = re.compile(
    r"\b(?:10-?[KQ]|8-?K|Form 4|S&P 500|10b5-1)s?\b"
    r"|(?<![\w.,$])(?:1[0-2]|\d)(?: (?:out )?of (?:the )?\d)?"
    r"[- ](?:day|week|month|quarter|year|headline|signal|indicator|measure|metric|factor)s?\b",
    re.IGNORECASE,
)


class _Figure(NamedTuple):
    text: str
    size: float
    step: float  # the worth of its last digit
    is_negative: bool | None  # None where it has no sign, as in "fell 12%"
    unit: str


def unsupported_figures(reason: str, evidence: str) -> list[str]:
    """The figures in `reason` that no figure in `evidence` gives, even when rounded."""
    given = _figures(evidence)
    cited = _figures(_NOT_A_CLAIM.sub(" ", reason))
    return [figure.text for figure in cited if not any(_supports(each, figure) for each in given)]


def _figures(text: str) -> list[_Figure]:
    figures = []
    for match in _FIGURE.finditer(text):
        digits, scale = match["digits"].replace(",", ""), _SCALES.get((match["scale"] or "").lower(), 1)
        step = 10.0 ** -min(len(digits.partition(".")[2]), 12) * scale
        is_negative = match["sign"] != "+" if match["sign"] else None
        unit = "%" if match["percent"] else match["dollars"] or ""
        figures.append(_Figure(match[0], float(digits) * scale, step, is_negative, unit))
    return figures


def _supports(given: _Figure, cited: _Figure) -> bool:
    if cited.is_negative is not None and cited.is_negative != bool(given.is_negative) and given.size:
        return False
    sizes = [given.size] if cited.unit in (given.unit, "") else []
    if (given.unit, cited.unit) == ("%", "") and cited.step < 1:
        sizes.append(given.size / 100)
    if (given.unit, cited.unit) == ("", "%") and given.step < 1:
        sizes.append(given.size * 100)
    return any(-0.501 <= (size - cited.size) / cited.step < 0.999 for size in sizes)  # rounded, or cut short
