"""One day of a book, summed up."""

from datetime import date

import numpy as np
import pandas as pd

from swarm_pipeline.store.books import Book
from swarm_pipeline.store.tables.book import CONSENSUS, ORDERS, SIGNALS, STANCES


def votes_of(book: Book, day: date) -> pd.DataFrame:
    """The consensus on each ticker with its count of each stance, strongest first."""
    signals = book.store.read(SIGNALS, day, day, ["ticker", "stance"])
    counts = pd.crosstab(signals.ticker, signals.stance).reindex(columns=STANCES[::-1], fill_value=0)
    votes = book.store.read(CONSENSUS, day, day).sort_values("ticker")
    votes["view"] = np.select(
        [votes.score.isna(), votes.lean > 0, votes.lean < 0], ["no quorum", "bullish", "bearish"], "neutral"
    )
    votes = votes.sort_values("score", key=abs, ascending=False, kind="stable").round({"score": 2, "agreement": 2})
    return votes[["ticker", "view", "score", "agreement"]].join(counts, on="ticker")


def orders_of(book: Book, day: date) -> pd.DataFrame:
    return book.store.read(ORDERS, day, day).sort_values("sequence")


def silences(book: Book, day: date) -> list[str]:
    """Which analysts failed, and which had nothing to read."""
    signals = book.store.read(SIGNALS, day, day, ["analyst", "stance"])
    failed = sorted(signals.analyst[signals.stance == "failed"].unique())
    idle = sorted(set(signals.analyst) - set(signals.analyst[signals.stance != "abstain"]))
    findings = {"Failed on some tickers, for want of a source or a model": failed, "Abstained for lack of data": idle}
    return [f"{what}: {', '.join(names)}." for what, names in findings.items() if names]
