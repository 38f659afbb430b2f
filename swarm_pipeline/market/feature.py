"""A feature is one named number per day and ticker, computed from the market view."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from swarm_pipeline.store.table import Table

if TYPE_CHECKING:
    from swarm_pipeline.market.view import MarketView

Grid = NDArray[Any]  # days by tickers, or days by 1 for the whole market; NaN is unknown

PERCENT = "{:.1%}"
RATIO = "{:.2f}"
WHOLE = "{:,.0f}"


@dataclass(frozen=True, eq=False)
class Feature:
    label: str
    format: str
    sources: tuple[Table, ...]  # the main one first
    compute: Callable[[MarketView], Grid]

    def describe(self, value: float) -> str:
        return f"{self.label} {self.format.format(value)}"


def feature(label: str, format: str, *sources: Table) -> Callable[[Callable[[MarketView], Grid]], Feature]:
    """Declare a feature. Row D of its result may depend only on rows up to D of what it reads."""
    return lambda compute: Feature(label, format, sources, compute)
