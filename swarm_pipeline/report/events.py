"""What the journal holds about a day's orders."""

from datetime import date

import pandas as pd

from swarm_pipeline.core.home import Home
from swarm_pipeline.store.journal import Journal

COLUMNS = ["at", "account", "kind", "ticker", "correlation", "summary"]


def events_of(home: Home, day: date, ticker: str | None = None) -> pd.DataFrame:
    """Oldest first, less the decision's own refusals, which its book already lists."""
    kinds = ("order", "refusal", "cancel", "fill", "stop")
    found = Journal(home).search(day=day, ticker=ticker, kinds=kinds, limit=None)
    return pd.DataFrame([each for each in reversed(found) if "book" not in each["detail"]], columns=COLUMNS)
