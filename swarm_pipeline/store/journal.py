"""The journal: what was decided, refused, sent and filled. Rows are only added, and each one's hash covers the last."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, timedelta
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.files import write_atomically
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.secrets import scrubber
from swarm_pipeline.core.symbols import canonical
from swarm_pipeline.store.database import connect, storable

Kind = Literal[
    "decision", "refusal", "order", "cancel", "fill", "stop", "halt", "resume", "transfer", "state", "warning",
    "review", "maintenance", "research", "proposal", "settings",
]  # fmt: skip

METADATA = sa.MetaData()
_ROWS = sa.Table(
    "journal",
    METADATA,
    sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("at", sa.String, nullable=False, index=True),  # text, so that every database returns what was hashed
    sa.Column("account", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("ticker", sa.String, index=True),
    sa.Column("correlation", sa.String, index=True),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Column("hash", sa.String, nullable=False),
)
_HEAD = sa.Table(
    "journal_head",
    METADATA,
    sa.Column("sequence", sa.Integer, nullable=False),
    sa.Column("hash", sa.String, nullable=False),
)
sa.event.listen(_HEAD, "after_create", lambda _, database, **__: database.execute(_HEAD.insert().values((0, ""))))


class Event(NamedTuple):
    at: datetime
    kind: Kind
    summary: str
    ticker: str | None = None
    correlation: str | None = None  # an order's client id, from its decision to its fills
    detail: Mapping[str, Any] = {}


class Chain(NamedTuple):
    rows: int
    head: str
    problem: str | None  # the first sign of an edited, deleted or reordered row


class Journal:
    def __init__(self, home: Home) -> None:
        self._anchor = home.data / "journal.head"
        self.scrub = scrubber(home)
        with _naming_failures():
            self.engine = connect(home, METADATA)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with _naming_failures(), self.engine.begin() as database:
            yield database

    def append(self, database: sa.Connection, account: str, events: Sequence[Event]) -> None:
        """Inside the caller's transaction, so that a change and its record are stored together or not at all."""
        if not events:
            return
        # Writing the head first makes other writers wait their turn.
        claim = _HEAD.update().values(sequence=_HEAD.c.sequence + len(events)).returning(*_HEAD.c)
        last, previous = database.execute(claim).one()
        rows = []
        for sequence, event in enumerate(events, last - len(events) + 1):
            at = event.at.astimezone(calendar.NEW_YORK).isoformat(timespec="milliseconds")
            texts = (
                storable(self.scrub(event.summary)),
                self.scrub(json.dumps(event.detail, sort_keys=True, default=str)),
            )
            values = (sequence, at, account, event.kind, event.ticker, event.correlation, *texts)
            previous = _hash(previous, values)
            rows.append(dict(zip(_ROWS.c.keys(), (*values, previous), strict=True)))
        database.execute(_ROWS.insert(), rows)
        database.execute(_HEAD.update().values(hash=previous))

    def anchor(self) -> None:
        """Copy the head to a file, which shows if the database is later cut short or swapped. A mismatch is kept."""
        with self.transaction() as database:
            if not self._lost_anchor(database):
                write_atomically(self._anchor, " ".join(map(str, database.execute(_HEAD.select()).one())))

    def search(
        self,
        text: str | None = None,
        *,
        account: str | None = None,
        kinds: Collection[str] = (),
        ticker: str | None = None,
        correlation: str | None = None,
        day: date | None = None,
        since: date | None = None,
        until: date | None = None,
        before: int | None = None,
        limit: int | None = 200,
    ) -> list[dict[str, Any]]:
        """The rows that hold every word of `text` and meet the other conditions, newest first.

        `since` and `until` are the first and last day of writing. For the next page, give the last row's sequence as
        `before`.
        """
        column = _ROWS.c
        equal = {column.account: account, column.ticker: ticker, column.correlation: correlation}
        conditions = [field == value for field, value in equal.items() if value]
        conditions += [column.kind.in_(kinds)] if kinds else []
        conditions += [column.at >= str(first)] if (first := day or since) else []
        conditions += [column.at < str(last + timedelta(days=1))] if (last := day or until) else []
        conditions += [column.sequence < before] if before else []
        conditions += map(_holds, (text or "").split())
        with self.transaction() as database:
            rows = database.execute(_ROWS.select().where(*conditions).order_by(column.sequence.desc()).limit(limit))
            return [row._asdict() | {"detail": _parsed(row.detail)} for row in rows]

    def verify(self, latest: int | None = None) -> Chain:
        """Checks every row's hash, or only those of the `latest` rows."""
        with self.transaction() as database:
            last, head = database.execute(_HEAD.select()).one_or_none() or (0, "")
            skipped = max(last - latest, 0) if latest else 0
            lost, count, previous = self._lost_anchor(database), skipped, self._hash_of(database, skipped)
            rows = database.execute(_ROWS.select().order_by("sequence").offset(skipped))
            for count, (*values, stored) in enumerate(rows, skipped + 1):
                if values[0] != count:
                    return Chain(last, head, f"row {count} is missing")
                if stored != (previous := _hash(previous, values)):
                    return Chain(last, head, f"row {count} has been edited or moved")
                if count == last and stored != head:
                    return Chain(last, head, f"row {count} is not the one that was written")
            # Another process may have appended meanwhile, but then it has moved the head as well.
            if not last <= count <= (database.scalar(sa.select(_HEAD.c.sequence)) or 0):
                return Chain(last, head, f"there are {count} rows, and {last} were written")
        return Chain(count, previous, lost)

    def _hash_of(self, database: sa.Connection, row: int) -> str:
        return database.scalar(sa.select(_ROWS.c.hash).where(_ROWS.c.sequence == row)) or ""

    def _lost_anchor(self, database: sa.Connection) -> str | None:
        number, _, anchored = (self._anchor.read_text() if self._anchor.exists() else "0").partition(" ")
        if not number.isdigit():
            return f"{self._anchor} is damaged"
        stored = self._hash_of(database, int(number))
        return None if stored == anchored else f"row {number} is not the one that {self._anchor} recorded"


def _hash(previous: str, values: Sequence[Any]) -> str:
    return hashlib.sha256(json.dumps([previous, *values], default=repr).encode()).hexdigest()


def _holds(word: str) -> sa.ColumnElement[bool]:
    """`#12` is a row's number. A word in capitals or of two letters must stand whole, so that V finds only Visa."""
    column = _ROWS.c
    if re.fullmatch(r"#[0-9]{1,9}", word):
        return column.sequence == int(word[1:])
    is_its_ticker = column.ticker == canonical(word)
    if re.fullmatch(r"\$?([A-Z][A-Z./-]{0,6}|[a-z]{1,2})", word):
        spellings = "|".join(map(re.escape, {word, canonical(word)}))
        return is_its_ticker | column.summary.regexp_match(f"(^|[^A-Za-z0-9'-])({spellings})($|[^A-Za-z0-9-])")
    searched = (column.summary, column.kind, column.account, column.correlation, column.detail)
    return sa.or_(is_its_ticker, *(field.icontains(word, autoescape=True) for field in searched))


def _parsed(detail: str) -> dict[str, Any]:
    """Always a mapping, so that a row that was tampered with can still be shown."""
    with suppress(TypeError, ValueError):
        if isinstance(parsed := json.loads(detail), dict):
            return parsed
    return {"unreadable": detail}


@contextmanager
def _naming_failures() -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        raise SwarmError(
            f"Cannot use the journal's database: {str(error.orig).strip()}. Check the disk and SWARM_DATABASE_URL, or "
            "restore data/swarm.db from a backup. No entry is sent without it."
        ) from None
