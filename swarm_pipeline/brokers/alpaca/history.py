"""Works out from a ticker's orders which shares are ours, and where their exits were, with no records to go by."""

import math
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca.corporate_actions import TELLING
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding
from swarm_pipeline.sources.bars.ratios import exact_split


class Past(NamedTuple):
    """Our last position in a ticker. It may have been closed since."""

    shares: float = 0.0
    total: float = 0.0  # with the user's, as far as orders show those
    cost: float = 0.0  # of each share, before any split that no order of ours has followed; 0 if unknown
    opening: BrokerOrder | None = None  # its first entry, or its first exit if it was adopted or renamed
    costed: datetime | None = None  # when that cost held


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


def our_position(orders: Sequence[BrokerOrder], holding: Holding) -> tuple[Past, float]:
    """In today's shares, with the ratio of any split that no order of ours has followed."""
    past = _replay(orders)
    if (ratio := _split_since(past, holding, orders)) == 1:
        return past, ratio

    assert past.costed
    costed = past.costed
    exits = last_exits([each for each in orders if each.submitted <= costed], past)
    old_price = exits.middle if exits else past.cost

    def is_before_split(fill: BrokerOrder) -> bool:
        return fill.updated <= costed or is_nearer(fill.fill_price, old_price, old_price / ratio)

    scaled = [o._replace(filled=o.filled * ratio) if o.filled and is_before_split(o) else o for o in orders]
    return _replay(scaled, ratio), ratio


def unclosed(orders: Sequence[BrokerOrder]) -> dict[str, Past]:
    """By ticker, our positions that these orders, which may be in any ticker, have left open."""
    by_ticker = groupby(sorted(orders, key=lambda each: each.ticker), lambda each: each.ticker)
    return {ticker: past for ticker, own in by_ticker if (past := _replay(list(own))).shares}


def last_exits(orders: Sequence[BrokerOrder], past: Past) -> Levels | None:
    """Our latest stop and target on that position, working or not."""
    if not past.opening:
        return None
    opened = min(past.opening.submitted, past.opening.sent)
    own = sorted((each for each in orders if each.ours and each.sent >= opened and each.price), key=lambda o: o.sent)
    latest = {each.role: each for each in own}
    stop, target = latest.get("stop"), latest.get("target")
    return (
        Levels(stop.price, target.price if target else None, stop.submitted, stop.sent) if stop and stop.price else None
    )


def clipped(own: int, held: float) -> int:
    """As many of `own` as a position of `held` can contain."""
    return int(_within(own, held))


def is_nearer(price: float, to: float, than: float) -> bool:
    return min(price, to, than) > 0 and abs(math.log(price / to)) < abs(math.log(price / than))


def _replay(orders: Sequence[BrokerOrder], ratio: float = 1.0) -> Past:
    """Adds up the fills. Each position note, times `ratio`, puts the sum right for whatever changed it without one."""
    fills = [(each.updated, False, each) for each in orders if each.filled]
    own = [each for each in orders if each.ours and each.role in ("entry", "stop")]
    first = min(own, key=lambda each: (each.submitted, each.role != "entry"), default=None)
    counts = [(o.sent, True, o) for o in orders if o.position_note or (o is first and o.role == "stop")]
    past = Past()
    for _, is_count, order in sorted(fills + counts, key=lambda event: event[:2]):
        past = _counted(past, order, ratio) if is_count else _filled(past, order)
    return past


def _split_since(past: Past, holding: Holding, orders: Sequence[BrokerOrder]) -> float:
    """The shares that each has become since our last order. The broker's cost for each and a second sign must agree."""
    by_cost = past.cost / holding.entry_price if holding.entry_price else 0
    if by_cost <= 0 or abs(math.log(by_cost)) <= TELLING:
        return 1.0
    by_count = exact_split(holding.quantity / past.total) if holding.quantity * past.total > 0 else None
    if by_count and abs(math.log(by_count / by_cost)) < TELLING / 2:
        return by_count
    ratio = exact_split(by_cost) or 1.0
    is_counted = abs(past.total * ratio - holding.quantity) < 1
    prices = (past.cost, exits.middle if (exits := last_exits(orders, past)) else None)
    is_priced = any(each and is_nearer(each, holding.price * ratio, holding.price) for each in prices)
    return ratio if is_counted or is_priced else 1.0


def _within(own: float, held: float) -> float:
    return min(own, held, key=abs) if own * held > 0 else 0.0


def _counted(past: Past, exit_order: BrokerOrder, ratio: float) -> Past:
    side = -exit_order.sign
    if note := exit_order.position_note:
        opening = past.opening if past.shares * side > 0 else exit_order
        return Past(side * note.ours * ratio, side * note.held * ratio, note.cost, opening, exit_order.sent)
    shares = side * (exit_order.left + exit_order.filled)  # a first stop with no entry before it, and no note
    return past if past.opening else Past(shares, max(shares, past.total, key=abs), 0.0, exit_order)


def _filled(past: Past, order: BrokerOrder) -> Past:
    change = order.sign * order.filled
    total = past.total + change
    if not order.ours:  # the user sells their own shares first
        return past._replace(shares=_within(past.shares, total), total=total)
    if order.role != "entry":
        return past._replace(shares=_within(past.shares + change, past.shares), total=total)
    if past.shares * order.sign > 0:
        return past._replace(shares=past.shares + change, total=total)
    return Past(change, total, order.fill_price, order, order.updated)
