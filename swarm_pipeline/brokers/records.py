"""An account's state while a session works on it, with the events that are to be journalled along with it."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, Literal

from swarm_pipeline.brokers.protocol import Rejected
from swarm_pipeline.core import calendar
from swarm_pipeline.risk.losses import why_paused
from swarm_pipeline.store.account_state import Halt, Snapshot
from swarm_pipeline.store.accounts import AccountStore, DayEquity
from swarm_pipeline.store.journal import Event, Kind
from swarm_pipeline.store.trading_store import TradingStore

ALERTED = ("fill", "refusal", "halt", "resume", "warning", "review")
DOUBT = "doubt: "  # begins the topic of a concern that entries wait for


class Records:
    def __init__(self, store: AccountStore) -> None:
        self.store = store
        self.state = store.state()
        self.committed: list[Event] = []
        self.days: list[DayEquity] = []
        self._events: list[Event] = []

    def now(self) -> datetime:
        """By the broker's clock, as last read."""
        return calendar.now() + timedelta(seconds=self.state.clock_offset)

    def note(
        self, kind: Kind, summary: str, ticker: str | None = None, correlation: str | None = None, **detail: Any
    ) -> None:
        self._events.append(Event(self.now(), kind, summary, ticker, correlation, detail))

    def note_once(
        self,
        topic: str,
        kind: Kind,
        summary: str,
        ticker: str | None = None,
        correlation: str | None = None,
        **detail: Any,
    ) -> None:
        """Once a day for each topic, since the monitor would otherwise repeat it on every pass."""
        today = self.now().date()
        if self.state.warned.get(topic) != today:
            self.state.warned = {each: day for each, day in self.state.warned.items() if day == today} | {topic: today}
            self.note(kind, summary, ticker, correlation, **detail)

    def note_order(self, summary: str, order: Any, name: str, detail: Mapping[str, Any]) -> None:
        """Journals an order before it is sent. Without that an entry is refused, but a way out still goes."""
        self.note("order", summary, order.ticker.partition(" ")[0], name, order=detail)
        self.commit()
        if self.store.failure and order.action.is_entry:
            raise Rejected(self.store.failure)

    def keep_concerns(self, prefix: str, concerns: Mapping[str, str]) -> None:
        """These are now all the concerns whose topics begin with `prefix`. The user is told of each once."""
        standing = self.state.concerns
        for topic, sentence in concerns.items():
            if prefix + topic not in standing:
                self.note("warning", f"{sentence}.", topic if topic in self.state.lots else None)
        others = {topic: sentence for topic, sentence in standing.items() if not topic.startswith(prefix)}
        self.state.concerns = others | {prefix + topic: f"{sentence}." for topic, sentence in concerns.items()}

    def doubt(self, topic: str, sentence: str) -> None:
        """Entries wait until the topic is `settled`."""
        self.keep_concerns(DOUBT + topic, {"": f"{sentence}. Entries wait meanwhile"})

    def settled(self, topic: str) -> None:
        if self.state.concerns.pop(DOUBT + topic, None):
            self.note("state", f"The doubt about the account's {topic} is settled.")

    def is_unsure(self) -> bool:
        """Whether there may be shares of ours that the lots lack."""
        return bool(self.state.unclaimed) or any(
            DOUBT + each in self.state.concerns for each in ("positions", "equity")
        )

    def bind(self, broker_id: str) -> None:
        """Makes these the records of that account at the broker. Those of another are kept as they are."""
        if self.state.broker_id not in (None, broker_id):
            assert isinstance(self.store, TradingStore)
            offset = self.state.clock_offset
            self.store.switch_to(broker_id)
            self.state = self.store.state()
            self.state.clock_offset = offset
            self.note(
                "state", f"These keys lead to another account than the last did. Its records are {self.store.name}."
            )
        self.state.broker_id, self.state.key_id = broker_id, self.store.key_id

    def has_other_keys(self) -> bool:
        """Whether the key in use has yet to be seen to lead to this account."""
        return self.state.key_id not in (None, self.store.key_id)

    def keep(self, snapshot: Snapshot) -> None:
        self.state.snapshot, balance = snapshot, snapshot.balance
        if calendar.is_trading_day(day := snapshot.taken.date()):
            self.days.append(DayEquity(day, float(balance.equity), float(balance.cash), float(balance.paid_in)))

    def commit(self) -> None:
        self.store.save(self.state, self._events, self.days)
        self.committed += self._events
        self._events, self.days = [], []

    def halt(
        self, reason: str, flatten: Literal["unprotected", "everything"] | None = None, *, drawdown: bool = False
    ) -> None:
        """Needs no lock on the account. An earlier halt keeps its reason, and whatever it has still to close."""
        earlier = self.store.halt()
        if earlier and (not flatten or earlier.flatten in (flatten, "everything")) and earlier.drawdown >= drawdown:
            return
        said = earlier.reason.split("; ") if earlier else []
        reasons = "; ".join(dict.fromkeys([*said, reason]))
        closing = {None: "", "everything": " Closing our positions.", "unprotected": " Closing what has no stop."}
        event = Event(self.now(), "halt", f"Entries are halted: {reason}.{closing[flatten]}")
        since, drawdown = (earlier.since, earlier.drawdown or drawdown) if earlier else (event.at, drawdown)
        self.set_halt(Halt(reason=reasons, since=since, flatten=flatten, drawdown=drawdown), event)

    def halted(self) -> str | None:
        """Why entries are not allowed now."""
        if halt := self.store.halt():
            return halt.reason
        doubts = (sentence.rstrip(".") for topic, sentence in self.state.concerns.items() if topic.startswith(DOUBT))
        return self.store.failure or next(doubts, None) or why_paused(self.state.no_entries, self.now().date())

    def set_halt(self, halt: Halt | None, event: Event) -> None:
        self.store.set_halt(halt, [event])
        self.committed.append(event)

    def alerts(self) -> list[str]:
        lines = [f"{event.kind}: {event.summary}" for event in self.committed if event.kind in ALERTED]
        return [*lines, *([f"warning: {self.store.failure}"] if self.store.failure and self.committed else [])]
