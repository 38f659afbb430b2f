"""Orders, refusals and fills, for whole shares.

A replay makes tens of thousands of them, so they are msgspec structs, which take a tenth of a frozen dataclass's time
to make. They hold no cycles, so the garbage collector need not follow them.
"""

import math
from datetime import date
from enum import StrEnum
from typing import Literal, NamedTuple, final

from msgspec import Struct


class Action(StrEnum):
    __slots__ = ("is_entry", "sign")  # quicker to read than an enum's own attributes

    BUY = "buy"
    SELL = "sell"
    SHORT = "short"
    COVER = "cover"

    def __init__(self, name: str) -> None:
        self.sign = 1 if name in ("buy", "cover") else -1  # what it does to a signed holding
        self.is_entry = name in ("buy", "short")

    @staticmethod
    def entering(side: float) -> "Action":
        return _BUY if side > 0 else _SHORT

    @staticmethod
    def reducing(side: float) -> "Action":
        return _SELL if side > 0 else _COVER


_BUY, _SELL, _SHORT, _COVER = Action  # an enum is slow to look into


class ProposedOrder(NamedTuple):
    """A trade that a strategy or the user asks for. The gate approves it, trims it or refuses it."""

    ticker: str
    action: Action
    quantity: int
    reason: str


class Entry(Struct, frozen=True, gc=False):
    """Opens or adds to a position. It cannot exist without a dated price and exits on either side of it."""

    ticker: str
    action: Action
    quantity: int
    price: float
    priced_on: date
    stop: float
    target: float
    reason: str
    limit: float | None = None  # the worst price that it accepts; set when it is sent

    def __post_init__(self) -> None:
        if not self.action.is_entry or self.quantity < 1:
            raise ValueError(f"an entry buys or shorts at least one share, not {self.action} {self.quantity}")
        if not (0 < self.price < math.inf and isinstance(self.priced_on, date)):
            raise ValueError(f"an entry in {self.ticker} needs a positive, dated price")
        below, above = (self.stop, self.target) if self.action.sign > 0 else (self.target, self.stop)
        if not 0 < below < self.price < above < math.inf:
            raise ValueError(f"the stop and target of {self.ticker} must lie on either side of {self.price}")


class Reduction(Struct, frozen=True, gc=False):
    """Shrinks or closes a position. Its price is only the last one seen, if any."""

    ticker: str
    action: Action
    quantity: int
    price: float | None
    reason: str

    def __post_init__(self) -> None:
        if self.action.is_entry or self.quantity < 1:
            raise ValueError(f"a reduction sells or covers at least one share, not {self.action} {self.quantity}")


Order = Entry | Reduction


@final
class Refusal(Struct, frozen=True, gc=False):
    ticker: str
    action: Action
    quantity: int
    price: float | None
    reasons: dict[str, str]  # every rule that objected, and what it said

    @property
    def reason(self) -> str:
        return "; ".join(self.reasons.values())


class Fill(Struct, frozen=True, gc=False):
    date: date
    ticker: str
    action: Action
    quantity: int
    price: float
    fees: float
    stop: float | None
    reason: str
    spread: float = 0.0  # dollars lost to the spread; already inside the price


class Outcome(NamedTuple):
    """What came of trying to send an order."""

    ticker: str
    action: Action
    quantity: int
    status: Literal["sent", "already sent", "approved", "refused"]  # approved is a dry run's
    reason: str
    rules: tuple[str, ...] = ()  # those that refused it
