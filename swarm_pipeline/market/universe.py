"""Which tickers and days a run covers when the user does not say."""

from datetime import date

import pyarrow.compute as pc

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.prices import BARS

HOW_TO_GET_BARS = "Name some with --tickers to fetch them, or use `swarm import bars` or `swarm generate`."


def universe(home: Home, prices: Table = BARS) -> tuple[str, ...]:
    """The settings' tickers, else every one with stored bars but the benchmark."""
    tickers = home.settings.tickers or tuple(
        sorted(priced_tickers(Store(home.data), prices) - {home.settings.benchmark})
    )
    if not tickers:
        raise SwarmError(f"There are no tickers in {home.path}. {HOW_TO_GET_BARS}")
    return tickers


def priced_tickers(store: Store, prices: Table = BARS) -> set[str]:
    return set(pc.unique(store.read_arrow(prices, columns=["ticker"])["ticker"]).to_pylist())


def stored_span(store: Store, tickers: tuple[str, ...] | None = None, prices: Table = BARS) -> tuple[date, date] | None:
    """The first and last day with a price."""
    span = pc.min_max(store.read_arrow(prices, columns=["date"], ticker=tickers)["date"]).as_py()
    return (span["min"], span["max"]) if span["min"] else None


def is_synthetic(store: Store) -> bool:
    return bool(store.read(COMPANIES, columns=["synthetic"], synthetic=[True]).size)
