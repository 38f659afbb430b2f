"""What every live source is given, and what it hands back."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.quality import EVERY_TICKER

K = TypeVar("K")
T = TypeVar("T")

_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Need:
    """The data that the decisions from `start` to `end` need. A source adds whatever look-back it calls for."""

    home: Home
    store: Store
    tickers: tuple[str, ...]
    start: date
    end: date

    @property
    def is_current(self) -> bool:
        """Whether the range reaches today. A source without history has nothing to say about earlier days."""
        return self.end >= calendar.now().date()


@dataclass(frozen=True)
class Failure:
    table: Table
    provider: str
    reason: str
    ticker: str = EVERY_TICKER
    since: date | None = date.min  # the first decision day left without data; None if stored data covers them all


@dataclass
class Report:
    ingested: list[Ingested] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # such as a source that is not configured

    def add(self, other: "Report") -> None:
        self.ingested += other.ingested
        self.failures += other.failures
        self.notes += other.notes

    def summary(self) -> list[str]:
        lines = []
        for name in dict.fromkeys(each.table.name for each in self.ingested):
            stored = sum(each.changed for each in self.ingested if each.table.name == name)
            rejected = sum(len(each.rejected) for each in self.ingested if each.table.name == name)
            if stored or rejected:
                kept_out = f", {rejected:,} kept out (see `swarm show rejects`)" if rejected else ""
                lines.append(f"{name}: {stored:,} rows fetched{kept_out}")
        alike: dict[tuple[str, str, bool], list[str]] = {}
        for failure in self.failures:
            alike.setdefault((failure.table.name, failure.reason, failure.since is None), []).append(failure.ticker)
        for (name, reason, covered), tickers in alike.items():
            lines.append(f"{name}: {'not updated' if covered else 'MISSING'}{_for_whom(tickers)}: {reason}")
        return lines + self.notes


class NotConfigured(SwarmError):
    """Raised by a fetch or a probe that lacks a setting. It is a note, not a failure."""


@dataclass(frozen=True)
class Source:
    name: str  # the provider, as its failures name it
    tables: tuple[Table, ...]  # a fetch clears these tables' earlier outages, unless it reports them again
    fetch: Callable[[Need], Report]  # asks only for what is missing; a SwarmError fails all of its tables
    probe: Callable[[Home], str] | None = None  # one small request: says what it found, or raises a SwarmError
    has_history: bool = True  # without, it is archived as it arrives and never asked about past days


def fetch_each(
    fetch: Callable[[K], T], subjects: Iterable[K], workers: int = 4
) -> tuple[dict[K, T], dict[K, SwarmError]]:
    """Fetch several at once. Returns what arrived and what failed, so that one dead symbol stops no other."""
    arrived, failed = {}, {}
    pool = ThreadPoolExecutor(workers)
    try:
        for subject, future in [(subject, pool.submit(fetch, subject)) for subject in subjects]:
            try:
                arrived[subject] = future.result()
            except SwarmError as error:
                failed[subject] = error
    finally:
        pool.shutdown(cancel_futures=True)
    return arrived, failed


def _for_whom(tickers: list[str]) -> str:
    named = sorted(set(tickers) - {EVERY_TICKER})
    others = f" and {len(named) - _NAMES_SHOWN} more" if len(named) > _NAMES_SHOWN else ""
    return f" for {', '.join(named[:_NAMES_SHOWN])}{others}" if named else ""
