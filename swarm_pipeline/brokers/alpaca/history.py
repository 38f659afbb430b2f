"""Works out from a ticker's orders which shares are ours, and where their exits were, with no records to go by."""

import math
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding


class Past(NamedTuple):
    """Our last position in a ticker. It may have been closed since."""

    shares: float = 0.0
    total: float = 0.0  # with the user's, as far as orders show those
    average: float = 0.0  # the cost of each of those, as the broker works it out; 0 if unknown
    opening: BrokerOrder | None = None  # its first entry, or its first exit if it was adopted or renamed
    # The average at its opening or its last note, and that moment. Any split that we have missed came later.
    known_cost: float = 0.0
    known_at: datetime | None = None
    is_noted: bool = False  # whether they are from a note, which also has the user's shares that no order shows


class Levels(NamedTuple):
    stop: float
    target: float | None
    placed: datetime
    moved: datetime

    @property
    def middle(self) -> float:
        """A guess at the price, which was between the two for as long as they worked."""
        return math.sqrt(self.stop * (self.target or self.stop))

    def enclose(self, price: float) -> bool:
        return (price - self.stop) * (price - (self.target or self.stop)) <= 0


def replay(orders: Sequence[BrokerOrder], ratio: float = 1.0, moved_in: float = 0.0) -> Past:
    """Adds up the fills. Each position note, times `ratio`, puts the sum right for whatever changed it without one.

    `moved_in` are shares that the user had before the first order.
    """
    fills = [(each.updated, True, each) for each in orders if each.filled]
    own = [each for each in orders if each.ours and each.role in ("entry", "stop")]
    first = min(own, key=lambda each: (each.submitted, each.role != "entry"), default=None)
    counts = [(o.sent, False, o) for o in orders if o.position_note or (o is first and o.role == "stop")]
    past = Past(total=moved_in)
    for _, is_fill, order in sorted(fills + counts, key=lambda event: event[:2]):
        past = _after_fill(past, order) if is_fill else _after_exit(past, order, ratio)
    return past


def unclosed(orders: Sequence[BrokerOrder]) -> dict[str, Past]:
    """By ticker, our positions that these orders, which may be in any ticker, have left open."""
    by_ticker = groupby(sorted(orders, key=lambda each: each.ticker), lambda each: each.ticker)
    return {ticker: past for ticker, own in by_ticker if (past := replay(list(own))).shares}


def before_fills(holding: Holding, orders: Sequence[BrokerOrder]) -> Holding:
    """What was held, and at what cost, before any of these orders."""
    shares, cost = holding.quantity, holding.entry_price
    for order in sorted(orders, key=lambda each: each.updated, reverse=True):
        earlier = shares - order.sign * order.filled
        if earlier * order.sign > 0:
            cost = (shares * cost - order.sign * order.filled * order.fill_price) / earlier
        shares = earlier
    return holding._replace(quantity=shares, entry_price=cost)


def last_exits(orders: Sequence[BrokerOrder], past: Past) -> Levels | None:
    """Our latest stop and target on that position, working or not."""
    if not past.opening:
        return None
    opened = min(past.opening.submitted, past.opening.sent)
    own = sorted((each for each in orders if each.ours and each.sent >= opened and each.price), key=lambda o: o.sent)
    latest = {each.role: each for each in own}
    stop, target = latest.get("stop"), latest.get("target")
    if not (stop and stop.price):
        return None
    return Levels(stop.price, target.price if target else None, stop.submitted, stop.sent)


def clipped(own: int, held: float) -> int:
    """The whole shares of `own` that a position of `held` can contain."""
    return int(_within(own, held))


def _within(own: float, held: float) -> float:
    return min(own, held, key=abs) if own * held > 0 else 0.0


def _after_exit(past: Past, exit_order: BrokerOrder, ratio: float) -> Past:
    """An exit says how many shares were ours when it was sent."""
    side = -exit_order.sign
    if note := exit_order.position_note:
        opening = past.opening if past.shares * side > 0 else exit_order
        return Past(
            side * note.ours * ratio, side * note.held * ratio, note.cost, opening, note.cost, exit_order.sent, True
        )
    shares = side * (exit_order.left + exit_order.filled)  # a first stop with no entry before it, and no note
    return past if past.opening else Past(shares, max(shares, past.total, key=abs), past.average, exit_order)


def _after_fill(past: Past, order: BrokerOrder) -> Past:
    change, average = order.sign * order.filled, past.average
    total = past.total + change
    if past.total * change >= 0:  # a sale leaves the average as it was
        average = (past.total * (average or order.fill_price) + change * order.fill_price) / total
    if not order.ours:  # the user sells their own shares first
        shares = _within(past.shares, total)
    elif order.role != "entry":
        shares = _within(past.shares + change, past.shares)
    elif past.shares * change > 0:
        shares = past.shares + change
    else:
        return Past(change, total, average, order, average, order.updated)
    return past._replace(shares=shares, total=total, average=average)
