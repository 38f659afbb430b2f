"""Figures that speak for themselves: "profit was 5 million, compared with 3 million" is a rise."""

import re

_AGAINST = re.compile(r"\b(?:compared (?:to|with)|versus|vs\b\.?|against)", re.IGNORECASE)
_AMOUNT = re.compile(
    r"(?<![\d.,Qq])(?!(?:19|20)\d\d\b(?![.,]\d))(-?\d[\d,]*(?:\.\d+)?)(?!\d|st|nd|rd|th|-) ?(b(?:n|illion)?\b)?",
    re.IGNORECASE,
)
_LOSS = re.compile(r"\bloss", re.IGNORECASE)
_PROFIT = re.compile(r"\bprofit", re.IGNORECASE)


def spell_out(text: str) -> str:
    """The text, with a comparison of two amounts replaced by the word for it."""
    if not (joint := _AGAINST.search(text)):
        return text
    now, then = text[: joint.start()], text[joint.end() :]
    new, old = _AMOUNT.findall(now), _AMOUNT.search(then[:50])
    if not (new and old):
        return text
    now = now.rstrip(" ,")
    if _LOSS.search(then[: old.end() + 12]) and not _LOSS.search(now):
        return f"{now}; turnaround"
    if _PROFIT.search(then[: old.end() + 12]) and _LOSS.search(now):
        return now
    change = _size(*new[-1]) - _size(*old.groups())
    return f"{now} {'rose' if change > 0 else 'fell'}" if change else now


def _size(digits: str, billions: str | None) -> float:
    return float(digits.replace(",", "")) * (1000 if billions else 1)
