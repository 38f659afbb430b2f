"""Whether a day's data could be trusted, in the words of the Today page."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.market.health import QUARANTINE_DAYS, day_problems
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.report.numbers import plural
from swarm_pipeline.store.books import Book
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline.store.tables.quality import OUTAGES, REJECTS, VERDICTS

FAULTS_SHOWN, TICKERS_NAMED = 6, 5


class Health(NamedTuple):
    checked: int  # tables
    blocked: bool
    faults: list[str]


def health(store: Store, book: Book, index: MarketView, versions: dict[str, int]) -> Health:
    """`index` and `versions` are what the day's decision saw. Checks are read as they stand, as execution does."""
    day, verdicts = index.end, store.read(VERDICTS, index.end, index.end)
    failed = verdicts[~verdicts.passed.astype(bool)]
    blocks = [f"The {each.table} table failed its checks: {each.reason}." for each in failed.itertuples()]
    if not blocks and (problem := day_problems(index).get(index.window.start)):
        blocks = [f"No entry is allowed, as {problem}."]
    faults = [*blocks, *_stale_prices(Store(store.folder, versions), book, day), *_local_faults(store, book, day)]
    more = [f"And {len(faults) - FAULTS_SHOWN} more: see `swarm show outages` and `swarm show rejects`."]
    return Health(len(verdicts), bool(blocks), faults[:FAULTS_SHOWN] + more * (len(faults) > FAULTS_SHOWN))


def _stale_prices(pinned: Store, book: Book, day: date) -> Iterator[str]:
    before = calendar.shift(day, -1)
    priced = pinned.read(BARS, before, before, ["ticker"]).ticker
    if stale := pd.Index(book.tickers).difference(priced).tolist():
        who = ", ".join(stale) if len(stale) <= TICKERS_NAMED else plural(len(stale), "ticker")
        yield f"No bar of {before} for {who}. Fetch with `swarm run`, or use `swarm import bars`."


def _local_faults(store: Store, book: Book, day: date) -> Iterator[str]:
    for (table, provider), outages in store.read(OUTAGES, day, day).groupby(["table", "provider"]):
        who = plural(len(outages), "ticker") if len(outages) > 1 else outages.ticker.iloc[0].replace("*", "any ticker")
        yield f"No {table} from {provider} for {who}: {outages.reason.iloc[0]}"
    blocking = calendar.trading_days(calendar.shift(day, 1 - QUARANTINE_DAYS), day).tolist()
    for reject in store.read(REJECTS, ticker=book.tickers, blocks_from=blocking).itertuples():
        yield f"{reject.ticker} takes no entry, for a bad row of {reject.table}: {reject.reason}."
