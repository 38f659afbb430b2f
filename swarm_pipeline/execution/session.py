"""One process's turn at an account: reconcile, then send orders through the gate, and leave everything protected."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from swarm_pipeline.core import calendar
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.orders import Action, Order, Refusal
from swarm_pipeline.core.quote import Amended, Market
from swarm_pipeline.execution.alerts import alert
from swarm_pipeline.execution.arming import Endpoint
from swarm_pipeline.execution.broker import BrokerDown, LastingBroker, Rejected, client_id
from swarm_pipeline.execution.lock import account_lock
from swarm_pipeline.execution.paper import PaperBroker
from swarm_pipeline.execution.records import Records
from swarm_pipeline.portfolio.targets import Wish
from swarm_pipeline.risk.gate import Gate
from swarm_pipeline.store.accounts import AccountStore
from swarm_pipeline.store.journal import Event

LOCK_SECONDS = 120.0
FRESH_SECONDS = 15.0  # after this long, the account and the quotes are read again before the next entry


class Outcome(NamedTuple):
    ticker: str
    action: Action
    quantity: int
    status: Literal["sent", "already sent", "approved", "refused"]  # approved is a dry run's
    reason: str
    rules: tuple[str, ...] = ()  # those that refused it


class Session:
    def __init__(self, home: Home, broker: LastingBroker, records: Records) -> None:
        self.home, self.broker, self.records = home, broker, records
        self._limits = home.settings.limits

    def look(self) -> None:
        """Read the account, and send nothing."""
        self.clock = self.broker.look()

    def reconcile(self) -> list[Outcome]:
        """Look, close what a halt has left to close, and protect the rest. Every action begins with this."""
        self.look()
        halt = self.records.store.halt()
        if not (halt and halt.flatten and not self.clock.closed):
            return self._end_day_trades() + self.settle() + self._tend_condors(None)

        def due() -> list[str]:
            positions = self.broker.account().positions.values()
            return [p.ticker for p in positions if p.managed and (halt.flatten == "everything" or p.stop is None)]

        outcomes = self.close(dict.fromkeys(due(), f"flatten: {halt.reason}"))
        everything = f"flatten: {halt.reason}" if halt.flatten == "everything" else None
        outcomes += self._end_day_trades() + self.settle() + self._tend_condors(everything)
        if (
            not due()
            and not (
                everything and any(min(lot.held.legs.values(), default=0) < 0 for lot in self.records.state.condors)
            )
            and self.records.store.halt() == halt
        ):
            done = Event(self.records.now(), "state", "Nothing is left to flatten.")
            self.records.set_halt(halt.model_copy(update={"flatten": None}), done)
        return outcomes

    def settle(self) -> list[Outcome]:
        """A position that cannot be given its stop is closed."""
        if not (unprotected := self.broker.settle()):
            return []
        for ticker, why in unprotected.items():
            self.records.note_once(f"bare {ticker}", "warning", f"Closing {ticker}: {why}.", ticker)
            self.records.state.stopped_out[ticker] = self.clock.day
        outcomes = self.close(unprotected)
        self.broker.settle()
        return outcomes

    def close(self, reasons: Mapping[str, str]) -> list[Outcome]:
        """Send market orders for all of our shares of these tickers. Follow it with `settle`."""
        account, wishes = self.broker.account(), []
        for ticker, why in reasons.items():
            if (position := account.positions.get(ticker)) and position.managed:
                leaving = sum(
                    p.quantity for p in account.pending if p.ticker == ticker and p.quantity * position.quantity < 0
                )
                if (shares := int(abs(position.quantity) - abs(leaving))) > 0:
                    wishes.append(Wish(ticker, Action.reducing(position.quantity), shares, why))
        return self._reduce(wishes, self.unused_label("close", wishes), (), {})

    def send(
        self,
        wishes: Sequence[Wish],
        market: Market,
        label: str,
        *,
        decided_at: Mapping[str, float] | None = None,
        named: Collection[str] = (),
        **basis: Any,
    ) -> list[Outcome]:
        """Reductions, and once they have filled, entries. With the same label on the same day, none is sent twice.

        `decided_at` holds the prices that entries must still be near, and `basis` goes into each refusal's record.
        """
        done = [wish for wish in wishes if self.broker.was_sent(self._id(wish, label))]
        outcomes = [Outcome(*wish[:3], "already sent", wish.reason) for wish in done]
        entries = [wish for wish in wishes if wish not in done and wish.action.is_entry]
        reductions = [wish for wish in wishes if wish not in done and not wish.action.is_entry]
        try:
            outcomes += self._reduce(reductions, label, named, basis)
            outcomes += self.settle() if reductions and entries else []
            while entries:
                outcomes += self._enter(entries, market, label, decided_at or {}, basis)
        except BrokerDown:
            with suppress(BrokerDown):
                self.settle()
            raise
        return outcomes + self.settle()

    def rehearse(self, wish: Wish, market: Market) -> Outcome:
        """What the gate says of an order now, without sending it."""
        if wish.action.is_entry:
            market = self.broker.preflight({wish.ticker: wish.action}, market, {})
        verdict = Gate(market, self.broker.account([wish.ticker]), self._limits).check(*wish)
        return _refused(verdict) if isinstance(verdict, Refusal) else _passed(verdict.order, "approved")

    def unused_label(self, stem: str, wishes: Sequence[Wish]) -> str:
        """For orders that may rightly be repeated on one day."""
        labels = (f"{stem}{number}" for number in range(1, 10_000))
        return next(each for each in labels if not any(self.broker.was_sent(self._id(wish, each)) for wish in wishes))

    def _end_day_trades(self) -> list[Outcome]:
        """Day mode's positions go before the close, or at the next open if that was missed."""
        state, now = self.records.state, self.clock.now
        if not state.day_trades or self.clock.closed:
            return []
        held, flat = self.broker.account().expected_quantities(), timedelta(minutes=self.home.settings.day.flat)
        state.day_trades = {t: day for t, day in state.day_trades.items() if day == now.date() or t in state.lots}
        late = now >= calendar.market_hours(self.clock.day)[1] - flat
        due = [t for t, day in state.day_trades.items() if t in held and (late or day < now.date())]
        return self.close(dict.fromkeys(due, "flat before the close" if late else "a day trade was left overnight"))

    def _tend_condors(self, flatten: str | None) -> list[Outcome]:
        if not self.records.state.condors:
            return []
        from swarm_pipeline.execution.condors import CondorDesk  # and with it the option pricing

        return CondorDesk(self).tend(flatten)

    def _reduce(
        self, wishes: Sequence[Wish], label: str, named: Collection[str], basis: Mapping[str, Any]
    ) -> list[Outcome]:
        if not wishes:
            return []
        if closed := self.clock.closed:
            return [self._refuse(Refusal(*wish[:3], None, {"clock": closed}), label, basis) for wish in wishes]
        before = self._reducible(wishes, named)
        self.broker.release([wish.ticker for wish in wishes if before[wish]])
        after = self._reducible(wishes, named)
        gate, outcomes = (
            Gate(Amended(self.clock.day, "no prices were read"), self.broker.account(named), self._limits),
            [],
        )
        for wish in wishes:
            # An exit may have filled before its cancel, and what is left then may be the user's.
            left = int(min(wish.quantity - (before[wish] - after[wish]), after[wish]))
            if left < 1:
                refusal = Refusal(*wish[:3], None, {"nothing_held": f"no position of ours is left to {wish.action}"})
                outcomes.append(self._refuse(refusal, label, basis))
            else:
                outcomes.append(self._submit(gate, wish._replace(quantity=left), label, basis))
        return outcomes

    def _reducible(self, wishes: Sequence[Wish], named: Collection[str]) -> dict[Wish, float]:
        positions = self.broker.account(named).positions
        held = {ticker: each.quantity for ticker, each in positions.items() if each.managed or ticker in named}
        return {wish: max(-wish.action.sign * held.get(wish.ticker, 0), 0) for wish in wishes}

    def _enter(
        self, waiting: list[Wish], market: Market, label: str, decided_at: Mapping[str, float], basis: Mapping[str, Any]
    ) -> list[Outcome]:
        """Take entries off `waiting` for as long as one look stays fresh, and the halt stays as it was."""
        self.look()
        halt, outcomes = self.records.store.halt(), []
        live = self.broker.preflight({wish.ticker: wish.action for wish in waiting}, market, decided_at)
        gate, quoted = Gate(live, self.broker.account(), self._limits), time.monotonic()
        while waiting:
            if atr := market.quote(waiting[0].ticker).atr:
                self.records.state.true_ranges[waiting[0].ticker] = atr
            outcomes.append(self._submit(gate, waiting.pop(0), label, basis))
            if time.monotonic() - quoted > FRESH_SECONDS or self.records.store.halt() != halt:
                break
        return outcomes

    def _submit(self, gate: Gate, wish: Wish, label: str, basis: Mapping[str, Any]) -> Outcome:
        verdict = gate.check(*wish)
        if isinstance(verdict, Refusal):
            return self._refuse(verdict, label, basis)
        try:
            self.broker.submit(verdict, label)
        except Rejected as error:
            return self._refuse(Refusal(*wish[:3], verdict.order.price, {"broker": str(error)}), label, basis)
        return _passed(verdict.order, "sent")

    def _refuse(self, refusal: Refusal, label: str, basis: Mapping[str, Any]) -> Outcome:
        name = self._id(refusal, label)
        summary = f"Refused to {refusal.action} {refusal.quantity} {refusal.ticker}: {refusal.reason}"
        topic = f"{name} {refusal.quantity} {','.join(refusal.reasons)}"
        self.records.note_once(topic, "refusal", summary, refusal.ticker, name, rules=list(refusal.reasons), **basis)
        return _refused(refusal)

    def _id(self, order: Wish | Refusal, label: str) -> str:
        return client_id(self.clock.day, order.ticker, order.action, label)


def _passed(order: Order, status: Literal["sent", "approved"]) -> Outcome:
    return Outcome(order.ticker, order.action, order.quantity, status, order.reason)


def _refused(refusal: Refusal) -> Outcome:
    return Outcome(refusal.ticker, refusal.action, refusal.quantity, "refused", refusal.reason, tuple(refusal.reasons))


def broker_for(home: Home, endpoint: Endpoint, records: Records) -> LastingBroker:
    if not endpoint.url:
        return PaperBroker(home, records)
    from swarm_pipeline.execution.alpaca.broker import AlpacaBroker

    return AlpacaBroker(home, endpoint, records)


@contextmanager
def open_session(home: Home, endpoint: Endpoint, wait: float = LOCK_SECONDS) -> Iterator[Session]:
    """Alerts go out at the end, when the lock is free, so that a slow one never holds up a stop."""
    store = AccountStore(home, endpoint.account)
    lines: list[str] = []
    try:
        with account_lock(home, endpoint, store.journal.engine, wait):
            records = Records(store)
            try:
                yield Session(home, broker_for(home, endpoint, records), records)
            finally:
                records.commit()
                store.journal.anchor()
                lines = records.alerts()
    finally:
        alert(home, endpoint.account, lines)
