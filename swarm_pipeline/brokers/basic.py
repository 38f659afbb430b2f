"""A whole `Connection` made from five calls to a broker. Subclass it to trade at one of your own."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from swarm_pipeline.brokers.protocol import MANUAL, BrokerDown, Clock, Rejected, client_id
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account, Position
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.money import BrokerBalance
from swarm_pipeline.core.orders import Action, Entry, Order
from swarm_pipeline.core.quote import Amended, Market
from swarm_pipeline.portfolio.exits import first_exits
from swarm_pipeline.risk import losses
from swarm_pipeline.risk.approval import StockApproval, redeem
from swarm_pipeline.risk.repricing import repriced
from swarm_pipeline.store.account_state import Lot, Snapshot

T = TypeVar("T")
MISSING_DAYS = 7  # a position that vanishes without a fill is still ours if it comes back within this many


class Execution(NamedTuple):
    """One fill of an order that this connection placed, or of a stop or target that it set."""

    id: str  # the broker's
    ticker: str
    quantity: int  # negative when sold
    price: float
    at: datetime
    cause: str  # the order's client id, or "stop" or "target"
    fees: float = 0.0


class Statement(NamedTuple):
    cash: float
    positions: Sequence[Position]  # each at its latest price, with the stop and target that are working
    executions: Sequence[Execution]  # at least those since the last statement, oldest first
    transfers: float  # all deposits less all withdrawals, counted from any fixed day


class BasicConnection(ABC):
    """Keeps the journal, the loss baselines and the stops. A ticker that it entered or adopted is wholly its own."""

    def __init__(self, home: Home, records: Records) -> None:
        self.home, self._records = home, records
        self._positions: dict[str, Position] = {}

    @abstractmethod
    def statement(self) -> Statement:
        """The account as the broker has it now."""

    @abstractmethod
    def price(self, ticker: str) -> float | None:
        """The latest price, or None if the ticker cannot be traded now."""

    @abstractmethod
    def place(self, order: Order, client_id: str) -> None:
        """Sends the order, and returns once it has filled or been cancelled. Raises `Rejected` if it is turned down."""

    @abstractmethod
    def set_exits(self, ticker: str, quantity: int, stop: float, target: float) -> None:
        """Makes these the only exits of a position of `quantity` shares, good until they are cancelled."""

    @abstractmethod
    def cancel_exits(self, ticker: str) -> None: ...

    def clock(self) -> Clock:
        now, day = calendar.now(), calendar.current_day()
        opens = calendar.market_hours(day)[0]
        return Clock(now, day, None if now >= opens else f"the market is closed until {opens:%Y-%m-%d %H:%M}")

    def look(self) -> Clock:
        clock, statement, lots = self.clock(), self._ask(self.statement), self._records.state.lots
        if not math.isfinite(equity := statement.cash + sum(each.value for each in statement.positions)):
            raise BrokerDown(
                f"The broker {self.home.settings.broker} gave a cash balance or a price that is no number."
            )
        self._book_executions(statement.executions)
        held = {each.ticker: each for each in statement.positions if each.quantity}
        for ticker, lot in list(lots.items()):
            if ticker in held:
                lot.marked = clock.day
            elif (clock.day - lot.marked).days > (MISSING_DAYS if lot.quantity else 0):  # an entry may yet fill today
                del lots[ticker]
        self._positions = {ticker: replace(each, managed=ticker in lots) for ticker, each in held.items()}
        balance = self._book_balance(statement, equity, clock)
        positions = list(self._positions.values())
        self._records.keep(
            Snapshot(taken=clock.now, market_open=not clock.closed, balance=balance, positions=positions)
        )
        self._records.commit()
        return clock

    def second_look(self) -> float | None:
        self.look()
        prices = {ticker: self._ask(self.price, ticker) for ticker in self._positions}
        values = [each.quantity * (prices[ticker] or math.nan) for ticker, each in self._positions.items()]
        return equity if math.isfinite(equity := self.account().cash + sum(values)) else None

    def account(self, named: Collection[str] = ()) -> Account:
        state = self._records.state
        assert state.snapshot and state.baselines
        baselines, sent = state.baselines, self._journalled("order", day=calendar.now().date())
        return Account(
            float(state.snapshot.balance.cash),
            float(state.snapshot.balance.equity),
            self._positions,
            day_start_equity=baselines.day_start,
            week_start_equity=baselines.week_start,
            peak_equity=baselines.peak,
            entries_today=sum(Action(each["order"]["action"]).is_entry for each in sent),
            stopped_out=dict(state.stopped_out),
            halted=self._records.halted(),
        )

    def preflight(self, entries: Mapping[str, Action], market: Market, decided_at: Mapping[str, float]) -> Market:
        clock, settings, quotes = self.clock(), self.home.settings.execution, {}
        for ticker, action in entries.items():
            quote, position = market.quote(ticker), self._positions.get(ticker)
            if position and not position.managed:
                problem = "you hold shares of it yourself; `swarm adopt` hands them over"
                quotes[ticker] = structs.replace(quote, problem=problem)
            elif price := self._ask(self.price, ticker):
                quotes[ticker] = repriced(quote, action, price, clock.day, decided_at.get(ticker), settings)
            else:
                quotes[ticker] = structs.replace(quote, price=None)
        return Amended(market.date, market.problem or clock.closed, quotes, market)

    def submit(self, approval: StockApproval, label: str = MANUAL) -> None:
        order, day = redeem(approval), self.clock().day
        name, lots = client_id(day, order.ticker, order.action, label), self._records.state.lots
        held = self._positions.get(order.ticker)
        try:
            if not isinstance(order, Entry):
                order = structs.replace(order, quantity=self._free_shares(order))
            elif not held:  # stored first, so that a fill is protected even if no reply comes
                lots[order.ticker] = Lot(marked=day, stop=order.stop, target=order.target)
            summary = f"Sending {order.action} {order.quantity} {order.ticker}: {order.reason}"
            self._records.note_order(summary, order, name, structs.asdict(order))
            self._ask(self.place, order, name)
        finally:
            self.look()
        if isinstance(order, Entry) and self.unfilled(name) < order.quantity:
            lot = lots[order.ticker]
            lot.stop, lot.target = _tighter(order.action.sign, lot.stop, order.stop), order.target
        self._protect(order.ticker)

    def was_sent(self, client_id: str) -> bool:
        return bool(self._journalled("order", correlation=client_id))

    def unfilled(self, client_id: str) -> int:
        asked = sum(each["order"]["quantity"] for each in self._journalled("order", correlation=client_id))
        return int(asked - sum(abs(each["quantity"]) for each in self._journalled("fill", correlation=client_id)))

    def tighten_stop(self, ticker: str, stop: float) -> None:
        """The broker's order follows at the next `settle`."""
        lot = self._records.state.lots[ticker]
        lot.stop = _tighter(self._positions[ticker].quantity, lot.stop, stop)

    def move_target(self, ticker: str, target: float) -> None:
        """The broker's order follows at the next `settle`."""
        self._records.state.lots[ticker].target = target

    def settle(self) -> dict[str, str]:
        problems = {ticker: self._protect(ticker) for ticker in list(self._positions)}
        return {ticker: why for ticker, why in problems.items() if why}

    def adopt(self, ticker: str) -> None:
        position = self._positions[ticker]
        lot = Lot(marked=self.clock().day, quantity=int(position.quantity), stop=position.stop, target=position.target)
        self._records.state.lots[ticker] = lot
        self._records.note("state", f"Adopted {lot.quantity} {ticker}.", ticker)
        self.look()

    def _protect(self, ticker: str) -> str | None:
        """Gives a position of ours the exits that it should have. Returns why it cannot have them, if so."""
        state, position = self._records.state, self._positions.get(ticker)
        if not (position and position.managed and (shares := int(position.quantity))):
            return None
        lot, side = state.lots[ticker], 1 if shares > 0 else -1
        if lot.quantity != shares:  # no fill explains the change, so a split may have made our levels stale
            lot.quantity, lot.stop, lot.target, lot.unconfirmed = shares, None, position.target, calendar.now()
        if position.stop:  # the user may have tightened it
            lot.stop = _tighter(side, lot.stop, position.stop)
        if not (lot.stop and lot.target):
            limits = self.home.settings.limits_of(state.opened_by.get(ticker))
            if not (exits := first_exits(side, position.price, state.true_ranges.get(ticker), limits)):
                return None if position.stop else "no sound stop can be set for it"
            lot.stop, lot.target = lot.stop or exits[0], lot.target or exits[1]
        is_covered = position.stop and not lot.unconfirmed  # exits that were set before a fill are for other shares
        if is_covered and (position.stop, position.target) == (lot.stop, lot.target):
            return None
        if side * position.price <= side * lot.stop:
            return f"its price is past its stop of {lot.stop:g}"
        try:
            self._ask(self.set_exits, ticker, shares, lot.stop, lot.target)
        except Rejected as error:
            return None if is_covered else f"the broker refused its stop: {error}"
        lot.unconfirmed = None
        self._records.note(
            "stop", f"{shares} {ticker} have a stop at {lot.stop:g}, and a target at {lot.target:g}.", ticker
        )
        self.look()
        return None

    def _free_shares(self, order: Order) -> int:
        """Cancels a position's exits, and returns the shares of a reduction that none of them filled meanwhile."""
        before = abs(self._positions[order.ticker].quantity)
        self._ask(self.cancel_exits, order.ticker)
        self.look()
        left = abs(self._positions[order.ticker].quantity) if order.ticker in self._positions else 0
        if (shares := int(order.quantity - max(before - left, 0))) < 1:
            raise Rejected("an exit filled first, so nothing is left to reduce")
        return shares

    def _book_executions(self, executions: Sequence[Execution]) -> None:
        state = self._records.state
        for each in executions:
            if each.id in state.counted_fills or not (lot := state.lots.get(each.ticker)):
                continue
            lot.quantity, lot.unconfirmed = lot.quantity + each.quantity, each.at
            is_exit = each.cause in ("stop", "target")
            if each.cause in self.home.settings.preset_of(state.opened_by.get(each.ticker)).rests_after:
                state.stopped_out[each.ticker] = each.at.date()
            summary = (
                f"{'Bought' if each.quantity > 0 else 'Sold'} {abs(each.quantity)} {each.ticker} at {each.price:g}."
            )
            figures = {"quantity": each.quantity, "price": each.price, "fees": each.fees, "left": lot.quantity}
            name, role = (None, each.cause) if is_exit else (each.cause, None)
            self._records.note("fill", summary, each.ticker, name, filled_at=each.at, role=role, **figures)
        state.counted_fills = {each.id: (each.quantity, each.price) for each in executions} or state.counted_fills

    def _book_balance(self, statement: Statement, equity: float, clock: Clock) -> BrokerBalance:
        """A day's loss is measured from the last look of an earlier day. A transfer is neither profit nor loss."""
        state, today = self._records.state, clock.now.date()
        cash, now_worth, transfers = (Decimal(f"{each:.2f}") for each in (statement.cash, equity, statement.transfers))
        moved = transfers - state.transfers.get("all", (today, transfers))[1]
        state.transfers["all"] = today, transfers
        if not (state.snapshot and state.baselines and isinstance(before := state.snapshot.balance, BrokerBalance)):
            state.baselines = losses.first_baselines(today, equity)
            return BrokerBalance(cash=cash, equity=now_worth, paid_in=now_worth, since=today)
        losses.start_day(state.baselines, today, float(before.equity))
        losses.shift_baselines(state.baselines, float(moved))
        return BrokerBalance(cash=cash, equity=now_worth, paid_in=before.paid_in + moved, since=before.since)

    def _journalled(self, kind: str, **conditions: Any) -> list[dict[str, Any]]:
        store = self._records.store
        return [row["detail"] for row in store.journal.search(account=store.name, kinds=[kind], **conditions)]

    def _ask(self, call: Callable[..., T], *arguments: Any) -> T:
        """Any failure but a rejection leaves it unknown what the broker did."""
        try:
            return call(*arguments)
        except SwarmError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise BrokerDown(f"The broker {self.home.settings.broker} failed in `{call.__name__}`: {cause}") from error


def _tighter(side: float, stop: float | None, other: float) -> float:
    return (max if side > 0 else min)(stop or other, other)
