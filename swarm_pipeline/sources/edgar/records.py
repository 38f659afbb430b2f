"""Collects the rows read from SEC files, imported or fetched, and saves them to their tables."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from swarm_pipeline.sources.companies.intake import store_companies
from swarm_pipeline.sources.documents.intake import store_passages
from swarm_pipeline.sources.edgar.changes import with_changes
from swarm_pipeline.sources.edgar.contents import Contents, read_event, read_report
from swarm_pipeline.sources.edgar.envelope import parse_submission
from swarm_pipeline.sources.edgar.form4 import parse_form4
from swarm_pipeline.sources.edgar.submissions import KEPT_FORMS, base_form, filing_url
from swarm_pipeline.sources.news.tone import document_tone
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested, ingest
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.filings import FILING_SECTIONS, FILINGS, INSIDER_TRADES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.passages import FILING_PASSAGES

SOURCE = "edgar"
# What the parsers raise for a document that is not laid out as the SEC's are.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError)

_FILING_KEY = list(FILINGS.key)


@dataclass
class Records:
    listings: list[pd.DataFrame] = field(default_factory=list)
    accounts: list[pd.DataFrame] = field(default_factory=list)
    index: list[pd.DataFrame] = field(default_factory=list)
    headers: list[dict[str, Any]] = field(default_factory=list)
    trades: list[dict[str, Any]] = field(default_factory=list)
    sections: list[dict[str, Any]] = field(default_factory=list)
    passages: list[pd.DataFrame] = field(default_factory=list)

    def extend(self, others: "Records") -> None:
        for name, rows in vars(others).items():
            getattr(self, name).extend(rows)

    def add_submission(self, text: str) -> None:
        """Read a full submission. Raises one of MALFORMED if it is broken, or of a form that is not used."""
        submission = parse_submission(text)
        form, ciks = base_form(submission.form), submission.ciks
        if form not in KEPT_FORMS:
            raise ValueError(f"form {submission.form} is not one that is used")
        filing = {"accession": submission.accession, "form": submission.form, "filed": submission.filed}
        contents = Contents()
        if form == "4":
            form4 = parse_form4(submission.main)
            ciks = (form4.cik,)
            self.trades += [trade | filing for trade in form4.trades]
        elif form == "8-K":
            contents = read_event(submission)
        elif form in ("10-K", "10-Q"):
            contents = read_report(submission)
        for section, body in contents.sections.items():
            content = {"section": section, "text": body, "words": len(body.split()), "tone": document_tone(body)}
            self.sections += [filing | content | {"cik": cik} for cik in ciks]
        filing |= {"period": submission.period, "items": contents.items}
        if contents.passages:
            passages = pd.DataFrame(contents.passages).assign(**filing, position=range(len(contents.passages)))
            self.passages += [passages.assign(cik=cik) for cik in ciks]
        self.headers += [filing | {"cik": cik, "url": filing_url(cik, submission.accession)} for cik in ciks]

    def save(self, store: Store) -> list[Ingested]:
        saved = []
        if self.listings:
            saved.append(save_listings(store, pd.concat(self.listings)))
        if self.accounts:
            accounts = _rows(FUNDAMENTALS, *self.accounts).drop_duplicates(list(FUNDAMENTALS.key), keep="last")
            saved.append(ingest(store, FUNDAMENTALS, accounts))
        index = _rows(FILINGS, *self.index, pd.DataFrame(self.headers)).drop_duplicates(_FILING_KEY)
        if len(index):
            saved.append(ingest(store, FILINGS, _keeping_listed_items(store, index, self.headers)))
        trades = _dated(store, _rows(INSIDER_TRADES, pd.DataFrame(self.trades)), index)
        if len(trades):
            saved.append(ingest(store, INSIDER_TRADES, trades))
        if self.sections:
            sections = _rows(FILING_SECTIONS, pd.DataFrame(self.sections))
            earlier = store.read(FILING_SECTIONS, cik=sections.cik.unique())
            saved.append(ingest(store, FILING_SECTIONS, with_changes(sections, earlier)))
        if self.passages:
            saved.append(store_passages(store, FILING_PASSAGES, pd.concat(self.passages).assign(source=SOURCE)))
        return saved


def save_listings(store: Store, listings: pd.DataFrame) -> Ingested:
    """Store tickers with their CIKs. The SEC's names, such as "COSTCO WHOLESALE CORP /NEW", replace no stored one."""
    listings = listings.drop_duplicates("ticker")
    named = store.read(COMPANIES, columns=["ticker", "name"]).dropna().ticker
    return store_companies(store, listings.assign(name=listings["name"].mask(listings.ticker.isin(named))))


def _rows(table: Table, *frames: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(map(table.conform, frames), ignore_index=True).assign(source=SOURCE)


def _keeping_listed_items(store: Store, index: pd.DataFrame, headers: list[dict[str, Any]]) -> pd.DataFrame:
    """The index's rows, filled in from the store and the headers, so that no 8-K loses the items that are known."""
    if not headers:
        return index
    stored = store.read(FILINGS, cik=index.cik.unique(), accession=index.accession)
    known = pd.concat([index, stored, _rows(FILINGS, pd.DataFrame(headers))])
    return known.groupby(_FILING_KEY, as_index=False).first().merge(index[_FILING_KEY])


def _dated(store: Store, trades: pd.DataFrame, index: pd.DataFrame) -> pd.DataFrame:
    """The trades with filing dates from the index, which bare XML lacks.

    Stored trades that waited for one are included.
    """
    stored = store.read(INSIDER_TRADES, cik=index.cik.unique())
    waiting = stored[stored.filed.isna()].merge(index[_FILING_KEY])
    trades = pd.concat([waiting, trades]).drop_duplicates(list(INSIDER_TRADES.key), keep="last", ignore_index=True)
    listed = store.read(FILINGS, columns=[*_FILING_KEY, "filed"], accession=trades.accession[trades.filed.isna()])
    return trades.assign(filed=trades.filed.fillna(trades[_FILING_KEY].merge(listed, how="left").filed))
