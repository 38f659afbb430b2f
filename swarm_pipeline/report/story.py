"""Why a ticker was or was not traded on a day: from its orders back to votes, evidence and source records."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.news import recent_headlines
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.report.reasons import view_as_it_was, with_reasons
from swarm_pipeline.store.books import Book
from swarm_pipeline.store.tables.book import CONSENSUS, FILLS, ORDERS, SIGNALS
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.prices import BARS

RECORD_COLUMNS = ["kind", "dated", "record", "source", "url"]


@dataclass(frozen=True)
class Story:
    ticker: str
    day: date
    orders: pd.DataFrame
    fills: pd.DataFrame
    consensus: pd.DataFrame
    signals: pd.DataFrame
    records: pd.DataFrame


def story(home: Home, book: Book, ticker: str, day: date | None = None) -> Story:
    """By default for the ticker's latest approved order, else its latest day."""
    day = day or _latest_day(book, ticker)
    orders, fills, consensus, signals = (
        book.store.read(table, day, day, ticker=[ticker]).sort_values(list(table.key), ignore_index=True)
        for table in (ORDERS, FILLS, CONSENSUS, SIGNALS)
    )
    if signals.empty:
        raise SwarmError(f"The book {book.name} did not analyse {ticker} on {day}. Try `swarm run --date {day}`.")
    records = _source_records(view_as_it_was(home, book, signals), ticker)
    return Story(ticker, day, orders, fills, consensus, with_reasons(home, book, signals), records)


def _latest_day(book: Book, ticker: str) -> date:
    for table, among in ((ORDERS, {"status": ["approved"]}), (CONSENSUS, {})):
        days = book.store.read(table, None, None, ["date"], ticker=[ticker], **among).date
        if len(days):
            latest: date = days.max().date()
            return latest
    raise SwarmError(f"The book {book.name} has not analysed {ticker}. Try `swarm run --tickers {ticker}`.")


def _source_records(view: MarketView, ticker: str) -> pd.DataFrame:
    column = view.columns[ticker]
    records: list[tuple[str | None, ...]] = []
    bars, filings = view.known(BARS), view.known(FUNDAMENTALS)
    for bar in bars[bars.column == column].tail(1).itertuples():
        records.append(("bar", f"{bar.date:%Y-%m-%d}", f"close {bar.close:,.2f}", bar.source, None))
    for filing in filings[filings.column == column].tail(1).itertuples():
        url = f"https://www.sec.gov/Archives/edgar/data/{filing.cik}/{filing.accession}-index.htm"
        records.append(
            (
                "filing",
                f"{filing.filed:%Y-%m-%d}",
                f"{filing.form} {filing.accession}",
                filing.source,
                None if filing.source == "synthetic" else url,
            )
        )
    links = view.known(NEWS, ["url"])[[*NEWS.key, "url"]]
    for item in recent_headlines(view, view.window.start, column).merge(links).itertuples():
        records.append(("headline", f"{item.published:%Y-%m-%d %H:%M} UTC", item.title, item.source, item.url))
    return pd.DataFrame(records, columns=RECORD_COLUMNS)
