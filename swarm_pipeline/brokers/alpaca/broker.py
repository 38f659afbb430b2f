"""The connection to an account at Alpaca."""

from collections.abc import Collection, Mapping

from msgspec.structs import asdict, replace

from swarm_pipeline.brokers.alpaca import api, fills
from swarm_pipeline.brokers.alpaca.corporate_actions import is_far_past
from swarm_pipeline.brokers.alpaca.exits import CANCEL_SECONDS, Exits
from swarm_pipeline.brokers.alpaca.mirror import Mirror
from swarm_pipeline.brokers.alpaca.orders import entry_request
from swarm_pipeline.brokers.alpaca.preflight import Preflight
from swarm_pipeline.brokers.alpaca.protection import Protection
from swarm_pipeline.brokers.alpaca.reductions import Reductions
from swarm_pipeline.brokers.protocol import MANUAL, BrokerDown, Clock, Endpoint, Rejected, client_id
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.orders import Action, Entry
from swarm_pipeline.core.quote import Amended, Market
from swarm_pipeline.risk.approval import StockApproval, redeem
from swarm_pipeline.store.account_state import Lot
from swarm_pipeline.store.delta import Store


class AlpacaConnection:
    def __init__(self, home: Home, endpoint: Endpoint, records: Records) -> None:
        self._records, self._exits_only = records, endpoint.exits_only
        self.api = api.Api(endpoint, home.settings.execution)
        self.mirror = Mirror(self.api, records, Store(home.data), home.settings)
        self._exits = Exits(self.api, self.mirror, records)
        self._protection = Protection(self._exits, self.mirror, records, home.settings)
        self._reductions = Reductions(self.api, self._exits, self._protection, self.mirror, records)
        self._preflight = Preflight(self.api, records, home.settings)
        self._sent: set[str] = set()
        self._unread = False  # whether something has been sent since the account was last read

    def clock(self) -> Clock:
        return self.mirror.hours.read_clock()

    def look(self) -> Clock:
        self.mirror.look()
        self._unread = False
        return self.mirror.clock

    def account(self, named: Collection[str] = ()) -> Account:
        return self.mirror.account(named)

    def second_look(self) -> float | None:
        self.look()
        return self.mirror.equity_by_trades()

    def was_sent(self, client_id: str) -> bool:
        return client_id in self._sent or any(order.client_id == client_id for order in self.mirror.orders.all)

    def unfilled(self, client_id: str) -> int:
        """Shares that the stop or the target beside a reduction has sold count as filled."""
        orders, left = self.mirror.orders.all, 0.0
        for order in orders:
            if order.client_id.partition("+")[0] == client_id and not order.working and order.status != "replaced":
                others = (o.filled for o in orders if o.group == order.group and o.sign == order.sign and o != order)
                left += max(order.left - sum(others), 0)
        return int(left)

    def entry_problem(self) -> str | None:
        closing = "the market is about to close" if self.mirror.hours.closing() else None
        return self._exits_only or self.mirror.clock.closed or closing

    def preflight(self, entries: Mapping[str, Action], market: Market, decided_at: Mapping[str, float]) -> Market:
        problem = market.problem or self.entry_problem()
        try:
            quotes = {} if problem else self._preflight.quotes(entries, market, decided_at)
        except BrokerDown as error:
            return Amended(market.date, f"there are no live quotes: {error}", under=market)
        unknown = self.mirror.positions.unreadable | self.mirror.orders.unreadable  # so the caps cannot count them
        for ticker in unknown & quotes.keys():
            quotes[ticker] = replace(quotes[ticker], problem="the broker's rows on what is held in it cannot be read")
        return Amended(market.date, problem, quotes, market)

    def submit(self, approval: StockApproval, label: str = MANUAL) -> None:
        order, clock = redeem(approval), self.mirror.clock
        if clock.closed:
            raise Rejected(clock.closed)
        name = client_id(clock.day, order.ticker, order.action, label)
        self._records.state.sending.append(name)
        self._records.note_order(
            f"Sending {order.action} {order.quantity} {order.ticker}: {order.reason}", order, name, asdict(order)
        )
        self._unread = True
        if isinstance(order, Entry):
            self.api.submit(entry_request(order, name))
        else:
            self._reductions.send(order, name)
        self._sent.add(name)

    def tighten_stop(self, ticker: str, stop: float) -> None:
        """The broker's order follows at the next `settle`."""
        lot = self._records.state.lots.get(ticker)
        if lot and lot.is_on_stored_basis(self.mirror.clock.day) and not is_far_past(lot, stop):
            fills.tighten(lot, stop)

    def move_target(self, ticker: str, target: float) -> None:
        """The broker's order follows at the next `settle`."""
        lot = self._records.state.lots.get(ticker)
        is_further = lot and lot.target and (target - lot.target) * lot.quantity > 0
        if lot and is_further and lot.is_on_stored_basis(self.mirror.clock.day):
            lot.target, lot.resetting = target, True

    def settle(self) -> dict[str, str]:
        if self._unread:
            self.look()
        before = self.mirror.orders.all
        to_close = self._protection.settle()
        if self.mirror.orders.all is not before:
            self.look()
        return to_close

    def adopt(self, ticker: str) -> None:
        """The user's exits on it give way to ours, and their stop is kept as the level."""
        state, position = self._records.state, self.account([ticker]).positions[ticker]
        theirs = [each for each in self.mirror.orders.working(ticker, ours=False) if each.sign * position.quantity < 0]
        lot = state.lots.setdefault(ticker, Lot(marked=self.mirror.clock.day, session_price=position.price))
        lot.quantity, lot.price, lot.entry_price = int(position.quantity), position.price, position.entry_price
        state.users_shares[ticker] = round(position.quantity - lot.quantity, 9)
        for order in theirs:
            if order.role == "stop" and order.price:
                fills.tighten(lot, order.price)
        self._records.note("state", f"Adopted {lot.quantity} {ticker}.", ticker)
        for order in theirs:
            self._records.note(
                "cancel", f"Cancelling the user's exit in the adopted {ticker}.", ticker, order.correlation
            )
        self._records.commit()
        for order in theirs:
            self.api.cancel(order.id)

        def is_cancelling() -> bool:
            self.mirror.orders.read_open()
            return any(
                each.id == order.id for each in self.mirror.orders.working(ticker, ours=False) for order in theirs
            )

        self._exits.wait(is_cancelling, CANCEL_SECONDS)
