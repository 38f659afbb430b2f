"""What the journal holds about a day's orders."""

from datetime import date

import pandas as pd

from swarm_pipeline.core.home import Home
from swarm_pipeline.store.journal import Journal

COLUMNS = ["at", "account", "kind", "ticker", "correlation", "summary"]


def events_of(home: Home, day: date, ticker: str | None = None) -> pd.DataFrame:
    """Oldest first, less the decision's own refusals, which its book already lists."""
    kinds = ("order", "refusal", "cancel", "fill", "stop")
    journal = Journal(home)
    found = [
        each for each in journal.search(day=day, ticker=ticker, kinds=kinds, limit=None) if "book" not in each["detail"]
    ]
    for order in {each["correlation"] for each in found if each["kind"] == "order"} - {None}:
        found += journal.search(correlation=order, kinds=("fill",))  # which may have been seen on a later day
    in_order = sorted({each["sequence"]: each for each in found}.items())
    return pd.DataFrame([each for _, each in in_order], columns=COLUMNS)
