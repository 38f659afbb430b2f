"""Counts the fills of orders into our lots, which are the shares of each ticker that are ours."""

from collections.abc import Iterable, Sequence

from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.portfolio.exits import first_exits
from swarm_pipeline.store.account_state import Lot, State

SAME_LEVEL = 0.001  # of the price; a stop that is this near to where it belongs is not worth replacing


def counts_of(state: State, order: BrokerOrder) -> dict[str, tuple[float, float]]:
    return state.counted_fills if order.ours else state.users_fills


def take_as_counted(state: State, order: BrokerOrder) -> None:
    """For an order that is new to the records, but whose fills the lots have already."""
    counts_of(state, order).setdefault(order.id, (order.filled, order.filled * order.fill_price))


def book_fills(records: Records, orders: Sequence[BrokerOrder], settings: Settings) -> None:
    state = records.state
    for order in sorted(orders, key=lambda order: (order.updated, order.role != "entry")):
        if order.ours and order.role in ("entry", "reduction") and order.status in ("canceled", "expired", "rejected"):
            summary = f"The order in {order.ticker} has ended: the broker lists it as {order.status}."
            records.note_once(f"ended {order.id}", "cancel", summary, order.ticker, order.correlation)
        counted, paid = counts_of(state, order).setdefault(order.id, (0, 0.0))
        if (shares := order.filled - counted) <= 0:
            continue
        dollars = order.filled * order.fill_price
        counts_of(state, order)[order.id] = order.filled, dollars
        if state.cash_trail:
            state.cash_trail.trade(order.ticker, order.sign * shares, order.sign * (dollars - paid))
        if order.ours:
            legs = [each for each in orders if each.group == order.group]
            _book(records, order, int(shares), round((dollars - paid) / shares, 4), legs, settings)
        elif order.ticker in state.lots:
            state.users_shares[order.ticker] = state.users_shares.get(order.ticker, 0) + order.sign * shares


def _book(
    records: Records, order: BrokerOrder, shares: int, price: float, legs: list[BrokerOrder], settings: Settings
) -> None:
    state = records.state
    lot = state.lots.setdefault(order.ticker, Lot(marked=order.updated.date()))
    earlier = [*lot.passed_through, lot.quantity + state.users_shares.get(order.ticker, 0)]
    if order.role == "entry":
        if lot.quantity * order.sign <= 0:
            lot = state.lots[order.ticker] = Lot(marked=order.updated.date())
            if state.opened_on.get(order.ticker) != order.sent.date():  # another home sent it, or the record is lost
                state.note_opened(order.ticker, opener_of(order, settings), order.sent.date())
        lot.entry_price = (abs(lot.quantity) * lot.entry_price + shares * price) / (abs(lot.quantity) + shares)
        lot.quantity += order.sign * shares
        lot.session_price = price
        _set_exits(lot, order, legs, state, settings)
    else:
        _reduce(state, lot, order, shares, settings)
    lot.price = price
    lot.unconfirmed, lot.passed_through = order.updated, earlier
    summary = f"{'Bought' if order.sign > 0 else 'Sold'} {shares} {order.ticker} at {price:g} ({order.role})."
    figures = {"quantity": order.sign * shares, "price": price, "role": order.role, "order_id": order.id}
    records.note(
        "fill", summary, order.ticker, order.correlation, filled_at=order.updated, left=lot.quantity, **figures
    )


def opener_of(entry: BrokerOrder, settings: Settings) -> str:
    """The preset whose name begins the label in the entry's client id. One sent by hand counts as the default's."""
    label = entry.client_id.split("_", 4)[-1]
    return max((name for name in settings.presets if label.startswith(name)), key=len, default=Settings().preset)


def _set_exits(lot: Lot, entry: BrokerOrder, legs: Iterable[BrokerOrder], state: State, settings: Settings) -> None:
    """From the fill. The entry went out with exits that were set from a quote, which stay if they are near enough."""
    sent = {leg.role: leg.price for leg in legs if leg.price and not leg.replaces}
    stop, target = sent.get("stop"), sent.get("target")
    limits = settings.limits_of(state.opened_by.get(entry.ticker))
    untouched = not any(leg.replaces for leg in legs)
    exits = first_exits(entry.sign, entry.fill_price, state.true_ranges.get(entry.ticker), limits)
    far = settings.execution.max_price_drift  # further apart, they were set under other limits than these
    if untouched and exits and (not stop or SAME_LEVEL < abs(exits[0] - stop) / entry.fill_price < far):
        stop, target = exits
    if stop:
        tighten(lot, stop)
    lot.target, lot.resetting = target or lot.target, untouched


def _reduce(state: State, lot: Lot, order: BrokerOrder, shares: int, settings: Settings) -> None:
    """Ours go first. More than that are the user's, which they named in an order."""
    own = min(shares, max(-order.sign * lot.quantity, 0))
    lot.quantity += order.sign * own
    if order.ticker in state.users_shares:
        state.users_shares[order.ticker] += order.sign * (shares - own)
    rests = order.role in settings.preset_of(state.opened_by.get(order.ticker)).rests_after
    if rests and not (lot.split and lot.split.seen > order.submitted):
        state.stopped_out[order.ticker] = order.updated.date()


def tighten(lot: Lot, stop: float) -> None:
    if lot.stop is None or (stop - lot.stop) * lot.quantity > 0:
        lot.stop = stop
