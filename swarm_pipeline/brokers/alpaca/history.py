"""Works out from a ticker's orders which shares are ours, and where their exits were, with no records to go by."""

import math
from collections.abc import Callable, Sequence
from datetime import date, datetime
from itertools import groupby
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca.corporate_actions import TELLING, UNMISTAKABLE
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding
from swarm_pipeline.sources.bars.ratios import exact_split

_PLAIN_SPLITS = [each**power for each in (1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 50) for power in (1, -1)]


class Past(NamedTuple):
    """Our last position in a ticker. It may have been closed since."""

    shares: float = 0.0
    total: float = 0.0  # with the user's, as far as orders show those
    average: float = 0.0  # the cost of each of those, as the broker works it out; 0 if unknown
    opening: BrokerOrder | None = None  # its first entry, or its first exit if it was adopted or renamed
    cost: float = 0.0  # the average at its opening or its last note, which no split can have mixed up
    costed: datetime | None = None  # when that was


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


def our_position(
    orders: Sequence[BrokerOrder], holding: Holding, listed_since: Callable[[date], float]
) -> tuple[Past, float]:
    """In today's shares, with the ratio of any split that no order of ours has followed.

    A split needs two signs that agree, out of the broker's cost for each share, the count, the price and the stored
    corporate actions, whose splits after a day `listed_since` multiplies.
    """
    past, held = _replay(orders), holding.quantity
    last_sent = max((each.sent for each in orders if each.ours), default=None)
    bought_since = sum(o.sign * o.filled for o in orders if last_sent and not o.ours and o.updated > last_sent)
    if bought_since == held:  # whatever was there before has left without an order
        return Past(total=held), 1.0
    ratio, counts = _likely_splits(orders, past, holding, listed_since)
    for each in counts:
        if abs((counted := _after_split(orders, past, each)).total - held) < 1:
            return counted, each
    # Shares that were moved in or out have no orders, so then no count fits.
    counted = _after_split(orders, past, ratio)
    return counted._replace(shares=0) if abs(counted.total - counted.shares - held) < 1 else counted, ratio


def unclosed(orders: Sequence[BrokerOrder]) -> dict[str, Past]:
    """By ticker, our positions that these orders, which may be in any ticker, have left open."""
    by_ticker = groupby(sorted(orders, key=lambda each: each.ticker), lambda each: each.ticker)
    return {ticker: past for ticker, own in by_ticker if (past := _replay(list(own))).shares}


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
    return (
        Levels(stop.price, target.price if target else None, stop.submitted, stop.sent) if stop and stop.price else None
    )


def clipped(own: int, held: float) -> int:
    """As many of `own` as a position of `held` can contain."""
    return int(_within(own, held))


def is_nearer(price: float, to: float, than: float) -> bool:
    return min(price, to, than) > 0 and _apart(price, to) < _apart(price, than)


def _likely_splits(
    orders: Sequence[BrokerOrder], past: Past, holding: Holding, listed_since: Callable[[date], float]
) -> tuple[float, list[float]]:
    """The ratio to take if no count bears one out, and those to try against the count, in order."""
    if not (past.costed and past.cost and holding.entry_price):
        return 1.0, [1.0]
    by_cost, old_price = past.cost / holding.entry_price, _old_price(orders, past)
    is_cost_mixed = any(not o.ours and o.filled * o.sign * past.total > 0 and o.updated > past.costed for o in orders)
    by_count = exact_split(holding.quantity / past.total) if holding.quantity * past.total > 0 else None
    if _apart(by_cost, 1) <= TELLING and not is_cost_mixed:
        is_priced = by_count and holding.price > 0 and _apart(old_price, holding.price * by_count) < TELLING
        return 1.0, [1.0, by_count] if by_count and is_priced and _apart(by_count, 1) > UNMISTAKABLE else [1.0]
    listed, exact = listed_since(past.costed.date()), exact_split(by_cost) or 1.0
    near = [each for each in (exact, by_count) if each and _apart(each, by_cost) < TELLING / 2]
    near += [each for each in _PLAIN_SPLITS if is_cost_mixed or _apart(each, by_cost) < TELLING / 2]
    priced = [each for each in near if is_nearer(old_price, holding.price * each, holding.price)]
    ratio = listed if is_nearer(by_cost, listed, 1) else exact if exact in priced and not is_cost_mixed else 1.0
    # Cost and count alone would also agree on a split of the user's shares from before we bought any.
    return ratio, [ratio, 1.0, *priced, *[exact] * (past.total == past.shares)]


def _after_split(orders: Sequence[BrokerOrder], past: Past, ratio: float) -> Past:
    """`past` in today's shares, if it has split by `ratio`. Each later fill's price says which side of that it was."""
    if ratio == 1 or not (costed := past.costed):
        return past
    old_price = _old_price(orders, past)

    def scaled(order: BrokerOrder) -> BrokerOrder:
        is_before = order.updated <= costed or is_nearer(order.fill_price, old_price, old_price / ratio)
        return order._replace(filled=order.filled * ratio) if order.filled and is_before else order

    return _replay([scaled(each) for each in orders], ratio)


def _old_price(orders: Sequence[BrokerOrder], past: Past) -> float:
    exits = last_exits([each for each in orders if past.costed and each.submitted <= past.costed], past)
    return exits.middle if exits else past.cost


def _replay(orders: Sequence[BrokerOrder], ratio: float = 1.0) -> Past:
    """Adds up the fills. Each position note, times `ratio`, puts the sum right for whatever changed it without one."""
    fills = [(each.updated, True, each) for each in orders if each.filled]
    own = [each for each in orders if each.ours and each.role in ("entry", "stop")]
    first = min(own, key=lambda each: (each.submitted, each.role != "entry"), default=None)
    counts = [(o.sent, False, o) for o in orders if o.position_note or (o is first and o.role == "stop")]
    past = Past()
    for _, is_fill, order in sorted(fills + counts, key=lambda event: event[:2]):
        past = _filled(past, order) if is_fill else _counted(past, order, ratio)
    return past


def _apart(first: float, second: float) -> float:
    return abs(math.log(first / second))


def _within(own: float, held: float) -> float:
    return min(own, held, key=abs) if own * held > 0 else 0.0


def _counted(past: Past, exit_order: BrokerOrder, ratio: float) -> Past:
    side = -exit_order.sign
    if note := exit_order.position_note:
        opening = past.opening if past.shares * side > 0 else exit_order
        return Past(side * note.ours * ratio, side * note.held * ratio, note.cost, opening, note.cost, exit_order.sent)
    shares = side * (exit_order.left + exit_order.filled)  # a first stop with no entry before it, and no note
    return past if past.opening else Past(shares, max(shares, past.total, key=abs), past.average, exit_order)


def _filled(past: Past, order: BrokerOrder) -> Past:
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
