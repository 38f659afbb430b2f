"""Finds our lots again in the broker's record of orders, after a lost database, a restored backup or another home."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

from swarm_pipeline.brokers.alpaca import history
from swarm_pipeline.brokers.alpaca.api import Api, readable
from swarm_pipeline.brokers.alpaca.corporate_actions import (
    has_cost,
    listed_splits,
    note_new_shares,
    succeed,
)
from swarm_pipeline.brokers.alpaca.fills import opener_of
from swarm_pipeline.brokers.alpaca.history import Past, clipped
from swarm_pipeline.brokers.alpaca.jumps import TELLING, is_nearer
from swarm_pipeline.brokers.alpaca.market_prices import last_trades
from swarm_pipeline.brokers.alpaca.missed_splits import our_position
from swarm_pipeline.brokers.alpaca.order_list import LONGEST_HISTORY, OrderList
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding, Positions, quantity_by_name
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.store.account_state import Lot
from swarm_pipeline.store.delta import Store

FEW = 10  # tickers, whose orders are quicker to ask for one by one than all together


class Recovery:
    """For one look at the account, before its lots have followed any corporate action."""

    def __init__(self, api: Api, records: Records, orders: OrderList, data: Store, settings: Settings) -> None:
        self._data = data
        self._api, self._records, self._orders, self._settings = api, records, orders, settings
        for stop in orders.all:
            if stop.ours and stop.role == "stop" and (lot := records.state.lots.get(stop.ticker)):
                lot.outdated |= stop.sent.date() > (lot.known_on or lot.marked)
        self.outdated = {ticker for ticker, lot in records.state.lots.items() if lot.outdated}
        self.rebuilt: dict[str, Lot] = {}
        self.doubted: set[str] = set()

    def claim(self, holdings: Sequence[Holding], positions: Positions) -> None:
        """Asks whose the shares are that the records do not explain."""
        state = self._records.state
        unclaimed = set(state.unclaimed) if state.unclaimed and self._is_listing else set()
        for ticker, lot in state.lots.items():
            if ticker not in positions.rows and (lot.outdated or not lot.quantity):
                self._revalue(ticker, 0.0)
        asked = [o for o in holdings if o.ticker in unclaimed | self.outdated or self._is_unexplained(o)]
        for holding in asked:
            ticker = holding.ticker
            is_new = ticker in unclaimed or not state.snapshot  # records that were kept have followed any new name
            is_answered = self._ask(holding, self._history(ticker, len(asked)), positions, is_new=is_new)
            state.unclaimed = [each for each in state.unclaimed if each != ticker] + [ticker] * (not is_answered)
        if not state.snapshot:  # new records do not know whether a row that cannot be read is ours
            unknown = sorted(positions.unreadable - {*state.lots, *state.unclaimed})
            state.unclaimed += [ticker for ticker in unknown if history.unclosed(self._orders.all_time(ticker)[0])]
        if self.rebuilt and not state.snapshot:
            summary = (
                "These records are new, and the account holds positions of the swarm's, which keep their stops. Any "
                "earlier halt is unknown, so run `swarm halt` if you want one. Drawdowns are measured from today."
            )
            self._records.note_once("new records", "warning", summary)

    def drop_strange_levels(self) -> None:
        """A level that the price is still far past is from before a change that nothing shows, and is set anew."""
        trades = last_trades(self._api, self.rebuilt, self._records.now().date())  # either price alone may be wrong
        for ticker, lot in self.rebuilt.items():
            side, prices = math.copysign(1, lot.quantity), (lot.price, trades.get(ticker, lot.price))
            if all(prices) and not lot.awaits_split_price:
                if lot.stop and all(side * math.log(lot.stop / each) > TELLING for each in prices):
                    lot.stop = None
                if lot.target and all(side * math.log(each / lot.target) > TELLING for each in prices):
                    lot.target = None

    @cached_property
    def _all_orders(self) -> list[BrokerOrder] | None:
        """In every ticker, by the fuller of two readings. None if the broker lists none."""
        orders, self._unreadable = max((self._orders.all_time() for _ in range(2)), key=lambda each: len(each[0]))
        return orders if orders or (not self._unreadable and self._orders.lists_any()) else None

    def _history(self, ticker: str, tickers_asked: int) -> list[BrokerOrder] | None:
        """Among many tickers, one list shows which have had no order of ours, and need no request of their own."""
        if tickers_asked > FEW:
            if self._all_orders is None:
                return self._orders.history(ticker) if self._is_listing else None
            orders = [each for each in self._all_orders if each.ticker == ticker]
            if len(self._all_orders) < LONGEST_HISTORY and not (
                ticker in self._unreadable or any(o.ours for o in orders)
            ):
                return orders
        return self._orders.history(ticker)

    @cached_property
    def _is_listing(self) -> bool:
        return self._orders.lists_any()

    def _ask(self, holding: Holding, listed: list[BrokerOrder] | None, positions: Positions, *, is_new: bool) -> bool:
        """False if the broker's replies do not tell, so that it has to be asked again."""
        ticker = holding.ticker
        orders = self._orders
        if listed is None or orders.is_withheld or ticker in orders.unreadable | orders.overlooked:
            is_stranded = ticker in orders.overlooked or (orders.working(ticker) and not self._ours(holding))
            self.doubted |= {ticker} if ticker in self.outdated or is_stranded else set()
            return False
        self._claim(holding, list({each.id: each for each in (*listed, *self._orders.working(ticker))}.values()))
        if ticker in self.doubted:
            return False
        if not is_new or any(each.ours for each in listed):
            return True
        arrived = history.before_fills(holding, listed)
        return not arrived.quantity or self._claim_under_old_name(arrived, positions)

    def _is_unexplained(self, holding: Holding) -> bool:
        state, ticker, held = self._records.state, holding.ticker, holding.quantity
        lot = state.lots.get(ticker)
        known = (lot.quantity if lot else 0) + state.users_shares.get(ticker, 0)
        is_covered_further = self._covered(holding, self._orders.working(ticker)) > abs(self._ours(holding))
        has_changed = abs(held - known) > 1e-6 if lot else abs(held) > abs(known) or held * known < 0
        return ticker in self._orders.overlooked or is_covered_further or has_changed

    def _claim(self, holding: Holding, orders: list[BrokerOrder]) -> None:
        """Takes as ours the shares that our fills add up to, or that our stops cover, if we had fewer on record."""
        state, ticker, held = self._records.state, holding.ticker, holding.quantity
        listed = partial(listed_splits, self._data, ticker, self._records.now().date())
        past, ratio = our_position(orders, holding, listed)
        is_borne_out = bool(past.opening) and abs(past.total - held) < 1
        if past.shares and not is_borne_out:
            with readable():
                if not holding.price or quantity_by_name(self._api, ticker) != held:
                    self.doubted.add(ticker)
                    return
        # The records give way if they have missed another home's work, a split, or the end of our position.
        is_miscounted = past.is_noted and abs(past.shares - self._ours(holding)) >= 1
        has_missed = is_borne_out and (is_miscounted or ratio != 1 or not past.shares)
        if ticker in state.lots and (ticker in self.outdated or has_missed):
            self._revalue(ticker, holding.value)
            del state.lots[ticker]
            state.users_shares.pop(ticker, None)
        if ticker in state.unclaimed:
            state.users_shares.pop(ticker, None)
        # Fills that add up to more than is held have been overtaken by shares moved out.
        fits = past.shares * held > 0 and abs(past.shares) < abs(held) + 1 and not self._is_closed(ticker, orders)
        shares = int(round(abs(past.shares), 6)) if fits else 0
        if not (past.is_noted and is_borne_out):  # or else stops for more than that are too many
            since_split = [o for o in orders if ratio == 1 or (past.known_at and o.submitted > past.known_at)]
            shares = max(shares, self._covered(holding, since_split))
        if shares <= abs(ours := self._ours(holding)):
            return
        if not ours or ratio != 1:
            price, cost, today = holding.price, holding.entry_price, self._records.now().date()
            lot = Lot(marked=today, known_on=today, price=price, session_price=price)
            lot.entry_price = lot.broker_entry = cost
            state.lots[ticker] = self.rebuilt[ticker] = lot
        ours = state.lots[ticker].quantity = int(math.copysign(shares, held))
        state.users_shares[ticker] = round(held - ours, 9)
        self._records.note("state", f"The broker's record of orders shows that {ours} {ticker} are ours.", ticker)
        if past.opening and ticker in self.rebuilt:
            state.note_opened(ticker, opener_of(past.opening, self._settings), past.opening.sent.date())
            self._restore_exits(holding, orders, past, ratio)

    def _claim_under_old_name(self, heir: Holding, positions: Positions) -> bool:
        """For shares that no order brought, and that cost what a position of ours did that left with no order.

        False if the list of orders has failed since it was last read.
        """
        records, state = self._records, self._records.state
        if (orders := self._all_orders) is None:
            return False
        for ticker, past in history.unclosed(orders).items():
            is_gone = ticker not in positions.rows and ticker not in state.lots and heir.ticker not in state.lots
            exits = history.last_exits([each for each in orders if each.ticker == ticker], past)
            if is_gone and exits and past.opening and has_cost(heir, past.total * past.average):
                lot = state.lots[ticker] = Lot(marked=records.now().date(), stop=exits.stop, target=exits.target)
                lot.quantity, lot.price, lot.entry_price = int(past.shares), exits.middle, past.average
                state.note_opened(ticker, opener_of(past.opening, self._settings), past.opening.sent.date())
                succeed(records, ticker, heir, heir.quantity / past.total, heir.quantity / past.total)
                state.users_shares[heir.ticker] = round(positions.quantity(heir.ticker) - lot.quantity, 9)
                self.rebuilt[heir.ticker] = lot
        return True

    def _revalue(self, ticker: str, value: float) -> None:
        """Across a listed action that the records missed, none of a position's change in value is taken for a loss."""
        state = self._records.state
        if state.snapshot and state.lots[ticker].awaits_split_price:
            had = sum(each.quantity * each.price for each in state.snapshot.positions if each.ticker == ticker)
            fills = (each for each in self._orders.all if each.ticker == ticker and each.updated > state.snapshot.taken)
            state.revalued += value - had - sum(each.sign * each.filled * each.fill_price for each in fills)

    def _is_closed(self, ticker: str, orders: Sequence[BrokerOrder]) -> bool:
        """Whether the records, at a look after our last order, had all of the position as the user's."""
        state = self._records.state
        if not (state.snapshot and ticker in state.users_shares) or ticker in (*state.lots, *state.unclaimed):
            return False
        return all(each.sent < state.snapshot.taken for each in orders if each.ours)

    def _restore_exits(self, holding: Holding, orders: Sequence[BrokerOrder], past: Past, ratio: float) -> None:
        """As they last were, and with that date, so that what has happened since is followed as usual."""
        lot, price = self.rebuilt[holding.ticker], holding.price
        if not (exits := history.last_exits(orders, past)):
            return
        lot.stop, lot.target = exits.stop, exits.target
        lot.session_price = price if exits.enclose(price) else exits.middle
        is_as_old_as_cost = past.known_at and exits.placed <= past.known_at
        if ratio != 1 and (is_as_old_as_cost or is_nearer(exits.middle, price * ratio, price)):
            note_new_shares(self._records, lot, holding, ratio)
        else:
            lot.marked = exits.moved.date()

    def _ours(self, holding: Holding) -> int:
        lot = self._records.state.lots.get(holding.ticker)
        return clipped(lot.quantity, holding.quantity) if lot else 0

    def _covered(self, holding: Holding, orders: Sequence[BrokerOrder]) -> int:
        lot, held = self._records.state.lots.get(holding.ticker), holding.quantity
        stops = [each for each in orders if each.ours and each.working and each.armed and each.role == "stop"]
        current = [each for each in stops if not (lot and lot.split and each.submitted < lot.split.seen)]
        return min(int(sum(each.left for each in current if each.sign * held < 0)), int(abs(held)))
