"""The analysts, with their record in a book."""

from datetime import date

import pandas as pd

from swarm_pipeline.analysts.backdrop import Backdrop
from swarm_pipeline.analysts.roster import available, revisions, roster
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.store.books import Book, edited_analysts
from swarm_pipeline.store.tables.deliberation import TRACK_RECORD


def leaderboard(home: Home, book: Book | None, day: date | None = None) -> pd.DataFrame:
    """Every analyst there is, heaviest first, with the book's latest record up to `day`."""
    analysts, chosen = available(home), {analyst.name for analyst in roster(home)}
    rows = pd.DataFrame(
        [(name, _reads(analyst), name in chosen, analyst.style) for name, analyst in analysts.items()],
        columns=["analyst", "reads", "in_roster", "style"],
    )
    record = TRACK_RECORD.conform(pd.DataFrame())
    if book:
        record = book.store.read(TRACK_RECORD, end=day)
        if day and record.empty:
            raise SwarmError(f"The book {book.name} has no day as early as {day}. Choose a later one.")
        edited = edited_analysts(book.spec, revisions(home, analysts))
        record = record[(record.date == record.date.max()) & ~record.analyst.isin(edited)]
    rows = rows.merge(record.astype({"calls": "Int64"}), how="left")
    return rows.assign(silent=~(rows.coverage > 0)).sort_values(
        ["silent", "weight", "analyst"], ascending=[True, False, True], ignore_index=True
    )[rows.columns]


def _reads(analyst: Scorecard) -> str:
    return "the backdrop" if isinstance(analyst, Backdrop) else "companies" if analyst.companies_only else "any ticker"
