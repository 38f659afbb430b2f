"""Compares our lots with the broker's positions. What is not ours of each position is the user's."""

from datetime import date, timedelta

from swarm_pipeline.brokers.alpaca.history import clipped
from swarm_pipeline.brokers.alpaca.order_list import OrderList
from swarm_pipeline.brokers.alpaca.positions import Holding, Positions
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.store.account_state import State

POSITION_LAG = timedelta(seconds=60)  # for this long after a fill, the orders are believed over the positions
IN_EXCHANGE = 0.25  # of their value; shares that left for less than this have not been paid for


def believed(state: State) -> dict[str, Holding]:
    """What the broker should show of the tickers and contracts that we manage."""
    shares = {
        ticker: Holding(ticker, lot.quantity + state.users_shares.get(ticker, 0), lot.price, 0, False, None)
        for ticker, lot in state.lots.items()
    }
    options = state.snapshot.options if state.snapshot else []
    contracts = {each.ticker: Holding(each.ticker, each.quantity, each.price, 0, True, None) for each in options}
    return shares | {name: each for name, each in contracts.items() if name in state.managed_options}


def under_stops(orders: OrderList, state: State, listed: Positions) -> dict[str, Holding]:
    """What our stops say is held, where our records lack the ticker and the list of positions shows less."""
    found: dict[str, Holding] = {}
    for stop in orders.all:
        is_ours = stop.ours or stop.ticker in orders.overlooked
        if is_ours and stop.role == "stop" and stop.working and stop.armed and stop.ticker not in state.lots:
            shares = (found[stop.ticker].quantity if stop.ticker in found else 0) - stop.sign * stop.left
            found[stop.ticker] = Holding(stop.ticker, shares, stop.price or 0, 0, False, None)
    return {name: each for name, each in found.items() if listed.quantity(name) / (each.quantity or 1) < 1}


def lagging(records: Records, listed: Positions) -> set[str]:
    """The tickers whose latest fill the positions may not show yet."""
    state, expected = records.state, believed(records.state)
    return {
        ticker
        for ticker, lot in state.lots.items()
        if lot.unconfirmed and records.now() - lot.unconfirmed < POSITION_LAG
        if (shown := listed.quantity(ticker)) != (now := expected[ticker].quantity)
        if min([now, *lot.passed_through]) <= shown <= max([now, *lot.passed_through])
    }


def vanished(state: State, listed: Positions, cash: float | None, today: date) -> set[str]:
    """Our tickers that have left the list with no fill, and with neither cash nor other shares in their place.

    An outage looks like that, and so does a merger half done. It is believed after the next trading day.
    """
    if not (trail := state.cash_trail):
        return set()
    had = trail.holdings
    gone = {name: lot for name, lot in state.lots.items() if lot.quantity and had.get(name) and name not in listed.rows}
    worth = sum(abs(had[name]) * lot.price for name, lot in gone.items())
    new_rows = (each._replace(quantity=each.quantity - had.get(name, 0)) for name, each in listed.rows.items())
    in_exchange = (0 if cash is None else abs(cash - trail.cash)) + sum(abs(each.value) for each in new_rows)
    for name, lot in state.lots.items():
        lot.missing_on = (lot.missing_on or today) if name in gone and in_exchange < IN_EXCHANGE * worth else None
    return {name for name, lot in gone.items() if lot.missing_on and today <= calendar.shift(lot.missing_on, 1)}


def divide(records: Records, ticker: str, holding: Holding | None, *, has_stop: bool) -> None:
    """Divides a position that has been confirmed between us and the user."""
    state, held = records.state, holding.quantity if holding else 0
    if lot := state.lots.get(ticker):
        lot.unconfirmed, lot.passed_through = None, []
        is_all_users = held == state.users_shares.get(ticker) and not (has_stop or ticker in state.unclaimed)
        if (own := 0 if is_all_users else clipped(lot.quantity, held)) != lot.quantity:
            summary = f"The broker shows {held:g} {ticker}, and {lot.quantity} were ours. Going by the broker."
            records.note("warning", summary, ticker)
            lot.quantity = own
        if lot.quantity and holding:
            lot.price, lot.asset_id = holding.price or lot.price, holding.asset_id
            lot.broker_entry = holding.entry_price or lot.broker_entry
        else:
            del state.lots[ticker]
    if (users := round(held - (lot.quantity if lot else 0), 9)) != state.users_shares.get(ticker, 0):
        records.note("state", f"The user's own position in {ticker} is now {users:g}.", ticker)
    state.users_shares[ticker] = users
