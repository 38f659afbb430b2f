"""The trial log: every configuration that this home has tried on past days, so that luck can be discounted."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import sqlalchemy as sa

from swarm_pipeline.core import calendar
from swarm_pipeline.core.home import Home
from swarm_pipeline.store.books import fingerprint
from swarm_pipeline.store.database import connect

_METADATA = sa.MetaData()
_TRIALS = sa.Table(
    "trials",
    _METADATA,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("configuration", sa.String, nullable=False, index=True),
    sa.Column("book", sa.String),  # set by a backfill
    sa.Column("tried", sa.DateTime(timezone=True), nullable=False),
)


def configuration(spec: Mapping[str, Any], start: date, end: date) -> str:
    """Other days make another trial, as a window can be picked for its luck just as a setting can."""
    return fingerprint([{**spec, "tickers": sorted(spec["tickers"])}, str(start), str(end)], 32)


def record_trials(home: Home, configurations: Iterable[str] = (), book: str | None = None) -> int:
    """Returns how many distinct trials there now are. A book is one, however many backfills it takes to build."""
    with connect(home, _METADATA).begin() as database:
        if book:
            database.execute(_TRIALS.delete().where(_TRIALS.c.book == book))
        known = set(database.scalars(sa.select(_TRIALS.c.configuration).where(_TRIALS.c.book == book)))
        if new := set(configurations) - known:
            rows = [{"configuration": each, "book": book, "tried": calendar.now()} for each in sorted(new)]
            database.execute(_TRIALS.insert(), rows)
        return database.execute(sa.select(sa.func.count(_TRIALS.c.configuration.distinct()))).scalar_one()
