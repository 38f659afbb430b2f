"""An account at one moment, as the daily step and the gate see it.

A replay builds two accounts a day, so it and its positions are not frozen, which would make that ten times as slow.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date


@dataclass(slots=True)
class Position:
    ticker: str
    quantity: float  # negative when short; only the user's own positions hold fractions
    price: float  # the latest mark
    entry_price: float
    stop: float | None = None
    target: float | None = None
    managed: bool = True  # False for what the user opened: counted in the limits, otherwise left alone

    @property
    def value(self) -> float:
        return self.quantity * self.price


@dataclass(frozen=True, slots=True)
class Pending:
    """The unfilled part of a working order, other than a stop or target."""

    ticker: str
    quantity: float  # negative to sell or short
    price: float


@dataclass(slots=True)
class Account:
    cash: float
    equity: float
    positions: Mapping[str, Position] = field(default_factory=dict)
    pending: tuple[Pending, ...] = ()
    # What losses are measured from; None where the account has no such history yet.
    day_start_equity: float | None = None
    week_start_equity: float | None = None
    peak_equity: float | None = None
    entries_today: int = 0
    stopped_out: Mapping[str, date] = field(default_factory=dict)
    halted: str | None = None  # why entries are halted

    def expected_quantities(self) -> dict[str, float]:
        """What would be held if every working order filled."""
        quantities = {ticker: position.quantity for ticker, position in self.positions.items()}
        for order in self.pending:
            quantities[order.ticker] = quantities.get(order.ticker, 0) + order.quantity
        return quantities

    def loss_since(self, earlier_equity: float | None) -> float:
        return share_lost(earlier_equity, self.equity)


def share_lost(earlier_equity: float | None, equity: float) -> float:
    """It is 0 where the earlier equity is unknown."""
    return 1.0 - equity / earlier_equity if earlier_equity and earlier_equity > 0.0 else 0.0
