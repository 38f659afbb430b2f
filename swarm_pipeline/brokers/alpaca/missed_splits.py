"""Counts our shares from a ticker's orders, where the stock may have split since the last of them."""

from collections.abc import Callable, Sequence
from datetime import date

from swarm_pipeline.brokers.alpaca.history import Levels, Past, last_exits, replay
from swarm_pipeline.brokers.alpaca.jumps import TELLING, UNMISTAKABLE, apart, is_nearer
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding
from swarm_pipeline.sources.bars.ratios import exact_split

_PLAIN_SPLITS = [each**power for each in (1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 50) for power in (1, -1)]
_MOST_ENTRIES = 50  # that one position is taken to have been built from


def our_position(
    orders: Sequence[BrokerOrder], holding: Holding, listed_since: Callable[[date], float]
) -> tuple[Past, float]:
    """Returns our position in today's shares, and the ratio of any split that no order of ours has followed.

    A split needs two signs that agree, out of the broker's cost for each share, the count, the price and the stored
    corporate actions. `listed_since` gives the ratio of the stored splits after a day.
    """
    past, held = replay(orders), holding.quantity
    last_sent = max((each.sent for each in orders if each.ours), default=None)
    bought_since = sum(o.sign * o.filled for o in orders if last_sent and not o.ours and o.updated > last_sent)
    if bought_since == held:  # whatever was there before has left without an order
        return past._replace(shares=0, total=held), 1.0
    ratio, counts = _likely_splits(orders, past, holding, listed_since)
    for each in counts:
        if abs((counted := _after_split(orders, past, each)).total - held) < 1:
            return counted, each
    # Shares that were moved in or out have no orders, so then no count fits.
    counted = _after_split(orders, past, ratio)
    if abs(counted.total - counted.shares - held) < 1:
        return counted._replace(shares=0), ratio
    entries = [each.submitted for each in orders if each.ours and each.role == "entry" and each.filled]
    for since in reversed(entries[-_MOST_ENTRIES:] if abs(counted.shares) > abs(held) else []):
        if (later := replay([each for each in orders if each.submitted >= since])).total == held:
            return later, 1.0  # the earlier shares had left by then
    moved_in = held - counted.total if (held - counted.total) * held > 0 else 0.0
    return counted._replace(shares=_after_split(orders, past, ratio, moved_in).shares), ratio


def _likely_splits(
    orders: Sequence[BrokerOrder], past: Past, holding: Holding, listed_since: Callable[[date], float]
) -> tuple[float, list[float]]:
    """The ratio to take if no count bears one out, and those to try against the count, in order."""
    if not (past.known_at and past.known_cost):
        return 1.0, [1.0]
    by_cost, exits = past.known_cost / (holding.entry_price or past.known_cost), _known_exits(orders, past)
    by_count = (exact_split(holding.quantity / past.total) if holding.quantity * past.total > 0 else None) or 1.0
    exact, listed = exact_split(by_cost) or by_cost, listed_since(past.known_at.date())
    users_buys = (each for each in orders if not each.ours and each.filled * each.sign * past.total > 0)
    is_cost_unclear = not holding.entry_price or any(each.updated > past.known_at for each in users_buys)

    old_price = exits.middle if exits else past.known_cost

    def fits_price(ratio: float) -> bool:
        return not (exits and exits.enclose(holding.price)) and is_nearer(
            old_price, holding.price * ratio, holding.price
        )

    def fits_cost(ratio: float) -> bool:
        return apart(by_cost) > TELLING and apart(ratio, by_cost) < TELLING / 2

    plain = sorted({*_PLAIN_SPLITS, exact_split(by_cost) or 1.0}, key=lambda each: apart(each, by_cost))
    priced = [each for each in (*plain, by_count) if fits_price(each) and (fits_cost(each) or is_cost_unclear)]
    if apart(by_cost) > TELLING and is_nearer(by_cost, listed, 1):
        likeliest = listed
    else:
        sure = (each for each in priced if each == exact or apart(each) > UNMISTAKABLE)
        likeliest = next((each for each in sure if fits_cost(each) and not is_cost_unclear), 1.0)
    to_count = [likeliest, 1.0, *priced]
    # Without a note, cost and count would also agree on a split of the user's shares from before we bought any.
    if past.is_noted or past.total == past.shares:
        is_plain, has_moved = exact_split(exact), is_nearer(old_price, holding.price * exact, holding.price)
        if is_plain and has_moved:
            to_count.insert(0, exact)  # a few shares may be as many as before
        elif is_plain or past.is_noted or (has_moved and apart(exact) < TELLING):
            to_count.append(exact)
    if apart(by_cost) <= TELLING and apart(by_count) > UNMISTAKABLE and fits_price(by_count):
        to_count.append(by_count)
    return likeliest, to_count


def _after_split(orders: Sequence[BrokerOrder], past: Past, ratio: float, moved_in: float = 0.0) -> Past:
    """`past` in today's shares, if it has split by `ratio`. Each later fill's price says which side of that it was."""
    if ratio == 1 or not (known_at := past.known_at):
        return replay(orders, moved_in=moved_in) if moved_in else past
    old_price = exits.middle if (exits := _known_exits(orders, past)) else past.known_cost

    def scaled(order: BrokerOrder) -> BrokerOrder:
        is_same_day = order.updated.date() <= known_at.date()  # a split comes overnight
        is_before = is_same_day or is_nearer(order.fill_price, old_price, old_price / ratio)
        return order._replace(filled=order.filled * ratio) if order.filled and is_before else order

    return replay([scaled(each) for each in orders], ratio, moved_in)


def _known_exits(orders: Sequence[BrokerOrder], past: Past) -> Levels | None:
    """Those from before any missed split."""
    return last_exits([each for each in orders if past.known_at and each.submitted <= past.known_at], past)
