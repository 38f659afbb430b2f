"""Writes out the reasons of stored signals, from the inputs as they were when each signal was computed."""

import pandas as pd

from swarm_pipeline.analysts.roster import available
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.books import Book
from swarm_pipeline.store.tables.book import STANCES

UNINSTALLED = "This analyst is no longer installed."


def _view_as_it_was(home: Home, book: Book, signals: pd.DataFrame) -> MarketView:
    """For signals that share one provenance."""
    store = book.inputs_as_they_were(home, signals.provenance.iloc[0])
    return MarketView(store, book.tickers, signals.date.min().date(), signals.date.max().date(), book.spec["benchmark"])


def with_reasons(home: Home, book: Book, signals: pd.DataFrame) -> pd.DataFrame:
    signals = signals.copy()
    for _, unwritten in signals[signals.reason.isna()].groupby("provenance"):
        signals.loc[unwritten.index, "reason"] = render(home, _view_as_it_was(home, book, unwritten), unwritten)
    return signals


def render(home: Home, view: MarketView, signals: pd.DataFrame) -> list[str]:
    analysts = available(home)
    rows = view.days.searchsorted(signals.date.to_numpy("datetime64[D]")).tolist()
    return [
        analysts[name].reason(view, row, view.columns[ticker], STANCES.index(stance))
        if name in analysts
        else UNINSTALLED
        for row, name, ticker, stance in zip(rows, signals.analyst, signals.ticker, signals.stance, strict=True)
    ]
