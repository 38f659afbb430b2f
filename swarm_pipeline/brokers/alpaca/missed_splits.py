"""Counts our shares from a ticker's orders, where the stock may have split since the last of them."""

from collections.abc import Callable, Sequence
from datetime import date

from swarm_pipeline.brokers.alpaca.history import Past, last_exits, replay
from swarm_pipeline.brokers.alpaca.jumps import TELLING, UNMISTAKABLE, apart, is_nearer
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding
from swarm_pipeline.sources.bars.ratios import exact_split

_PLAIN_SPLITS = [each**power for each in (1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 50) for power in (1, -1)]


def our_position(
    orders: Sequence[BrokerOrder], holding: Holding, listed_since: Callable[[date], float]
) -> tuple[Past, float]:
    """In today's shares, with the ratio of any split that no order of ours has followed.

    A split needs two signs that agree, out of the broker's cost for each share, the count, the price and the stored
    corporate actions, whose splits after a day `listed_since` multiplies.
    """
    past, held = replay(orders), holding.quantity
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


def _likely_splits(
    orders: Sequence[BrokerOrder], past: Past, holding: Holding, listed_since: Callable[[date], float]
) -> tuple[float, list[float]]:
    """The ratio to take if no count bears one out, and those to try against the count, in order."""
    if not (past.costed and past.cost and holding.entry_price):
        return 1.0, [1.0]
    by_cost, old_price = past.cost / holding.entry_price, _old_price(orders, past)
    is_cost_mixed = any(not o.ours and o.filled * o.sign * past.total > 0 and o.updated > past.costed for o in orders)
    by_count = exact_split(holding.quantity / past.total) if holding.quantity * past.total > 0 else None
    if apart(by_cost) <= TELLING and not is_cost_mixed:
        is_priced = by_count and holding.price > 0 and apart(old_price, holding.price * by_count) < TELLING
        return 1.0, [1.0, by_count] if by_count and is_priced and apart(by_count) > UNMISTAKABLE else [1.0]
    listed, exact = listed_since(past.costed.date()), exact_split(by_cost) or 1.0
    near = [each for each in (exact, by_count) if each and apart(each, by_cost) < TELLING / 2]
    near += [each for each in _PLAIN_SPLITS if is_cost_mixed or apart(each, by_cost) < TELLING / 2]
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

    return replay([scaled(each) for each in orders], ratio)


def _old_price(orders: Sequence[BrokerOrder], past: Past) -> float:
    exits = last_exits([each for each in orders if past.costed and each.submitted <= past.costed], past)
    return exits.middle if exits else past.cost
