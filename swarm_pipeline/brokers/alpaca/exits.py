"""Our exit orders at the broker, and the ways to change them. Each change is journalled before it is asked for."""

from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from alpaca.trading.requests import OrderRequest

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.mirror import Mirror
from swarm_pipeline.brokers.alpaca.orders import (
    PROBE,
    BrokerOrder,
    PositionNote,
    pair_request,
    sale_request,
    stop_request,
)
from swarm_pipeline.brokers.protocol import Rejected, client_id
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.portfolio.exits import to_tick

CANCEL_SECONDS = 15.0
RESERVED = "insufficient qty"  # in Alpaca's refusal of an order whose shares another order holds


class Cover(NamedTuple):
    """A stop, and the target or the reduction that is paired with it. Either can be missing."""

    stop: BrokerOrder | None
    limit: BrokerOrder | None

    @property
    def orders(self) -> list[BrokerOrder]:
        return [each for each in self if each]

    @property
    def shares(self) -> int:
        return int(max(each.left for each in self.orders))

    @property
    def is_leaving(self) -> bool:
        return bool(self.limit and self.limit.role == "reduction")

    @property
    def expires(self) -> datetime | None:
        """The first to expire takes the other with it. None for a stop that lasts only the day."""
        return min((each.expires for each in self.orders if each.expires), default=None)


class Exits:
    def __init__(self, client: api.Api, mirror: Mirror, records: Records) -> None:
        self._api, self._mirror, self._records = client, mirror, records
        self._used: set[str] = set()

    def covers(self, ticker: str) -> list[Cover]:
        """Those that are armed, and not being cancelled."""
        working = self._mirror.orders.working(ticker, "stop", "target", "reduction")
        exits = [o for o in working if o.armed and o.status != "pending_cancel" and (o.linked or o.role != "reduction")]
        covers = []
        for _, members in groupby(sorted(exits, key=lambda order: order.group), lambda order: order.group):
            by_kind = {order.role == "stop": order for order in members}
            covers.append(Cover(by_kind.get(True), by_kind.get(False)))
        return sorted(covers, key=lambda cover: cover.orders[0].submitted)

    def uncovered(self, ticker: str) -> int:
        """Our shares that no order holds, be it one of ours or one of the user's. 0 while that is unknown."""
        if not (lot := self._records.state.lots.get(ticker)) or ticker in self._mirror.orders.unreadable:
            return 0
        held = {
            order.group: order.left
            for order in self._mirror.orders.working(ticker, "stop", "target", "reduction")
            if order.armed
        }
        return max(int(abs(lot.quantity) - sum(held.values()) - self.reserved_by_user(ticker)), 0)

    def reserved_by_user(self, ticker: str) -> float:
        """The shares of ours that the user's own orders hold."""
        state, theirs = self._records.state, self._mirror.orders.working(ticker, ours=False)
        closing = {o.group: o.left for o in theirs if o.armed and o.sign * state.lots[ticker].quantity < 0}
        if ticker in self._mirror.unsettled and ticker not in state.users_shares:
            return 0  # how many they have is not known yet, and most likely their order is for their own
        return max(sum(closing.values()) - abs(state.users_shares.get(ticker, 0)), 0)

    def place(self, request: OrderRequest, ticker: str, summary: str, **detail: float | None) -> None:
        self._record(summary, ticker, str(request.client_order_id), **detail)
        self._api.submit(request)

    def replace(self, order: BrokerOrder, what: str, summary: str, **changes: float | str) -> None:
        name = self.next_id(order.ticker, what)
        self._record(
            summary, order.ticker, name, **{"stop" if key == "stop_price" else key: changes[key] for key in changes}
        )
        self._api.replace(order.id, name, **changes)

    def refusal_of_new_exits(self, ticker: str, *, selling_all: bool = False) -> str | None:
        """Why the broker would not take a new stop once the present one is gone, or with `selling_all`, even a sale.

        It is asked with an order for the whole position, which cannot be accepted while our stop holds some of the
        shares. If those shares are the broker's only objection, the order will do.
        """
        state, lot = self._records.state, self._records.state.lots[ticker]
        side, whole = (1 if lot.quantity > 0 else -1), int(lot.quantity + state.users_shares.get(ticker, 0))
        low, high = (to_tick(lot.price * factor) for factor in (0.6, 1.6))
        stop, far = (low, high)[::side]
        # Alpaca takes a plain stop that faces an order of the user's for a wash trade, which no probe would show.
        is_faced = any(each.sign == side for each in self._mirror.orders.working(ticker, ours=False))
        probes: list[Callable[[str], OrderRequest]] = [
            lambda name: pair_request(ticker, whole, stop, far, name),
            *[lambda name: stop_request(ticker, whole, stop, name, for_the_day=False)] * (not is_faced),
            *[lambda name: sale_request(ticker, whole, name, far)] * selling_all,
        ]
        refusals = []
        for probe in probes:
            try:
                summary = (
                    f"Asking whether the broker takes new exits in {ticker}, before the present ones are cancelled."
                )
                self.place(probe(self.next_id(ticker, PROBE)), ticker, summary)
                self._mirror.orders.read()
                self.cancel(self._mirror.orders.working(ticker, "probe"), "it was only a question")
            except Rejected as error:
                if RESERVED not in str(error):
                    refusals.append(str(error))
                    continue
            return None
        return refusals[0]

    def cancel(self, orders: Iterable[BrokerOrder], why: str) -> None:
        """Waits until they have finished, since a cancel can lose to a fill."""
        doomed = {order.id: order for order in orders}
        if not doomed:
            return
        for name, ticker in {order.correlation: order.ticker for order in doomed.values()}.items():
            self._records.note("cancel", f"Cancelling an order in {ticker}: {why}.", ticker, name)
        self._records.commit()

        def left() -> list[BrokerOrder]:
            return [each for each in self._mirror.orders.all if each.id in doomed and each.working]

        for _ in range(2):
            # Cancelling one member cancels its group; the second round is for where it does not.
            for order in {o.group: o for o in reversed(left()) if o.status != "pending_cancel"}.values():
                self._api.cancel(order.id)
            self._mirror.orders.read()
            self.wait(lambda: any(each.status == "pending_cancel" for each in left()), CANCEL_SECONDS)
            if not left():
                return

    def wait(self, unfinished: Callable[[], bool], seconds: float) -> None:
        step = 0.25
        while seconds > 0 and unfinished():
            api.pause(min(step, seconds))
            seconds, step = seconds - step, min(step * 1.5, 3)
            self._mirror.orders.read()

    def next_id(self, ticker: str, what: str) -> str:
        """Numbered by what the broker has, so a repeat after a crash has the same id."""
        stem = client_id(self._mirror.clock.day, ticker, what, "")
        names = {*self._used, *(order.client_id for order in self._mirror.orders.all)}
        used = [name.removeprefix(stem).split("-")[0] for name in names if name.startswith(stem)]
        self._used.add(name := f"{stem}{max((int(each) for each in used if each.isdigit()), default=0) + 1}")
        return name if what == PROBE else f"{name}{self._position_note(ticker) or ''}"

    def lacks_note(self, ticker: str) -> bool:
        """Whether the user has a share in the position, or has had, and none of our working exits says what it is."""
        if not (due := self._position_note(ticker)) or ticker in self._mirror.unsettled:
            return False
        orders, users = [each for each in self._mirror.orders.all if each.ticker == ticker], due.held - due.ours
        noted = {note.held - note.ours for each in orders if each.working and (note := each.position_note)}
        return users not in noted and bool(users or noted or any(each.filled and not each.ours for each in orders))

    def _position_note(self, ticker: str) -> PositionNote | None:
        """None while the count is in doubt, or about to change."""
        state, lot = self._records.state, self._records.state.lots[ticker]
        if ticker in state.unclaimed or self._mirror.orders.working(ticker, "entry", "reduction"):
            return None
        held = int(abs(lot.quantity + state.users_shares.get(ticker, 0)))
        return PositionNote(abs(lot.quantity), held, lot.broker_entry or lot.entry_price)

    def _record(self, summary: str, ticker: str, name: str, **detail: float | str | None) -> None:
        self._records.state.lots[ticker].known_on = self._mirror.clock.day
        self._records.state.sending.append(name)
        self._records.note("stop", summary, ticker, name, **detail)
        self._records.commit()
