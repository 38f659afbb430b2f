"""Keeps the store up to date from EDGAR: one request for each company's index, and more only for what is new in it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.text import NotText, to_text
from swarm_pipeline.sources.edgar.client import NotOnEdgar, Sec
from swarm_pipeline.sources.edgar.documents import Downloads, downloading
from swarm_pipeline.sources.edgar.fetch_accounts import fetch_accounts
from swarm_pipeline.sources.edgar.records import MALFORMED, Records, save_listings
from swarm_pipeline.sources.edgar.submissions import base_form, parse_page
from swarm_pipeline.sources.edgar.tickers import parse_ticker_map
from swarm_pipeline.sources.edgar.wanted import Gap
from swarm_pipeline.sources.fetch_log import FetchLog
from swarm_pipeline.sources.fetching import Failure, Need, Report, Source, batches, fetch_each
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.filings import FILING_SECTIONS, FILINGS, INSIDER_TRADES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.passages import FILING_PASSAGES

TICKERS_URL = "https://www.sec.gov/files/company_tickers_exchange.json"
SUBMISSIONS_URL = "https://data.sec.gov/submissions/{}"
COMPANIES_PER_SAVE = 25  # so that an interrupted first fetch keeps most of its work

_progress = logging.getLogger(__name__)
_PROVIDER = "edgar"
_FUNDS = ("fund", "leveraged_fund")
_NEWER = {"intangibles": "total_assets", "split_factor": "comparable_shares"}  # each is known wherever the other is
_TABLES = (FUNDAMENTALS, FILINGS, INSIDER_TRADES, FILING_SECTIONS, FILING_PASSAGES)
_TABLE_OF_FORM = {"4": INSIDER_TRADES, "8-K": FILING_PASSAGES, "10-Q": FILING_SECTIONS, "10-K": FILING_SECTIONS}


def fetch_edgar(need: Need) -> Report:
    sec, report = Sec(need.home), Report()
    tickers_by_cik = _company_numbers(sec, need, report)
    log = FetchLog(need.store, FILING_PASSAGES)  # the newest table, so that a home that lacks it catches up
    gaps = {cik: gap for cik in tickers_by_cik if (gap := _gap(log, cik, need))}
    for number, some in enumerate(batches(list(gaps.items()), COMPANIES_PER_SAVE)):
        if len(gaps) > COMPANIES_PER_SAVE:
            _progress.info(f"filings from the SEC: {number * COMPANIES_PER_SAVE:,} of {len(gaps):,} companies")
        with downloading(sec) as downloads:
            batch = _Batch(sec, downloads, need, dict(some))
            fetch_each(batch.fetch_company, batch.gaps)
        report.ingested += batch.records.save(need.store)
        report.notes += batch.notes
        for (cik, table), reason in batch.failed.items():
            since = None if batch.still_usable(cik, table) else gaps[cik].start
            report.failures += [Failure(table, _PROVIDER, reason, ticker, since) for ticker in tickers_by_cik[cik]]
        whole = batch.gaps.keys() - {cik for cik, _ in batch.failed}
        log.record({str(cik): (gaps[cik].documents_from, gaps[cik].end) for cik in whole})
    if reached := [gap.documents_from for gap in gaps.values() if gap.documents_from > gap.start]:
        report.notes.append(
            f"Form 4s and report text were fetched from {max(reached)} on. Each run goes a year further back."
        )
    return report


def probe_edgar(home: Home) -> str:
    with _expecting("list of tickers"):
        return f"the SEC lists {len(parse_ticker_map(Sec(home).json(TICKERS_URL))):,} tickers"


EDGAR = Source(_PROVIDER, _TABLES, fetch_edgar, probe_edgar)


def _company_numbers(sec: Sec, need: Need, report: Report) -> dict[int, list[str]]:
    """The tickers of each company. A ticker that the SEC does not list is looked up once a day."""
    stored = need.store.read(COMPANIES, ticker=need.tickers)
    settled = stored.ticker[stored.cik.notna() | stored.kind.isin(_FUNDS)]
    log, today = FetchLog(need.store, COMPANIES, "looked_up_at_sec"), calendar.now().date()
    unknown = [ticker for ticker in sorted(set(need.tickers) - set(settled)) if log.missing(ticker, today, today)]
    if unknown:
        try:
            with _expecting("list of tickers"):
                listed = parse_ticker_map(sec.json(TICKERS_URL))
        except SwarmError as error:
            report.failures += [Failure(table, _PROVIDER, str(error), each) for table in _TABLES for each in unknown]
        else:
            report.ingested.append(save_listings(need.store, listed[listed.ticker.isin(unknown)]))
            log.record(dict.fromkeys(unknown, (today, today)))
            if unlisted := sorted(set(unknown) - set(listed.ticker)):
                report.notes.append(f"The SEC lists no company for {', '.join(unlisted)}, so there are no filings.")
            stored = need.store.read(COMPANIES, ticker=need.tickers)
    companies = stored[stored.cik.notna() & ~stored.kind.isin(_FUNDS)]
    return {int(cik): list(rows.ticker) for cik, rows in companies.groupby("cik")}


def _gap(log: FetchLog, cik: int, need: Need) -> Gap | None:
    today = calendar.now().date()
    if not (missing := log.missing(str(cik), min(need.start, today), min(need.end, today))):
        return None
    return Gap(*missing, max((last for _, last in log.spans(str(cik)) if last < missing[0]), default=date.min))


class _Batch:
    """Fetches some companies into `records`. `failed` has the reason for each company and table that got nothing."""

    def __init__(self, sec: Sec, downloads: Downloads, need: Need, gaps: dict[int, Gap]) -> None:
        self._sec, self._downloads, self.gaps = sec, downloads, gaps
        self.records = Records()
        self.failed: dict[tuple[int, Table], str] = {}
        self.notes: list[str] = []
        self._stored = {
            table: need.store.read(table, columns=["cik", "filed", "accession"], cik=gaps).drop_duplicates()
            for table in (FUNDAMENTALS, INSIDER_TRADES, FILING_SECTIONS, FILING_PASSAGES)
        }
        # Rows that an earlier release stored lack the newer columns, so they are fetched again.
        accounts = need.store.read(FUNDAMENTALS, columns=["cik", "filed", *_NEWER, *_NEWER.values()], cik=gaps)
        whole = accounts[
            (accounts[list(_NEWER)].notna().to_numpy() | accounts[list(_NEWER.values())].isna()).all(axis=1)
        ]
        self._accounts_up_to = whole.groupby("cik").filed.max()

    def still_usable(self, cik: int, table: Table) -> bool:
        """Whether stored rows can stand in for a failed fetch. The last report can; the last insider trades cannot."""
        return table in (FUNDAMENTALS, FILING_SECTIONS, FILING_PASSAGES) and not self._stored_for(cik, table).empty

    def fetch_company(self, cik: int) -> None:
        with self._noting_failure(cik, *_TABLES):
            index = self._fetch_index(cik)
            self.records.index.append(index)
            with self._noting_failure(cik, FUNDAMENTALS):
                self._fetch_accounts(cik, index)
            for form, table in _TABLE_OF_FORM.items():
                with self._noting_failure(cik, table):
                    self._fetch_documents(cik, form, index[index.form.map(base_form) == form])

    def _fetch_index(self, cik: int) -> pd.DataFrame:
        with _expecting("index of filings"):
            filings = self._sec.json(SUBMISSIONS_URL.format(f"CIK{cik:010d}.json"))["filings"]
            pages = [filings["recent"]]
            for older in filings["files"]:
                # A page's `filingTo` can be a day early.
                if date.fromisoformat(older["filingTo"]) + timedelta(days=1) >= self.gaps[cik].index_from:
                    pages.append(self._sec.json(SUBMISSIONS_URL.format(older["name"])))
            return pd.concat([parse_page(page, cik) for page in pages], ignore_index=True)

    def _fetch_accounts(self, cik: int, index: pd.DataFrame) -> None:
        if self.gaps[cik].has_new_accounts(index, self._accounts_up_to.get(cik, pd.Timestamp.min)):
            with suppress(NotOnEdgar), _expecting("company facts"):
                self.records.accounts.append(fetch_accounts(self._sec, cik))

    def _fetch_documents(self, cik: int, form: str, listed: pd.DataFrame) -> None:
        wanted = self.gaps[cik].documents(form, listed)
        stored = self._stored_for(cik, INSIDER_TRADES if form == "4" else FILING_PASSAGES).accession
        # The newest first, as they matter most if one fails.
        for filing in wanted[~wanted.accession.isin(stored)].iloc[::-1].itertuples():
            content = self._downloads.submission(cik, filing.form, filing.accession, filing.filed.date())
            try:
                if content:
                    self.records.add_submission(to_text(content, "it", remedy=""))
            except (NotText, *MALFORMED) as error:
                self.notes.append(f"Skipped a form {form} of CIK {cik} that cannot be read: {error}")

    def _stored_for(self, cik: int, table: Table) -> pd.DataFrame:
        return self._stored[table][self._stored[table].cik == cik]

    @contextmanager
    def _noting_failure(self, cik: int, *tables: Table) -> Iterator[None]:
        try:
            yield
        except SwarmError as error:
            self.failed |= {(cik, table): str(error) for table in tables}


@contextmanager
def _expecting(what: str) -> Iterator[None]:
    try:
        yield
    except MALFORMED:
        raise SwarmError(f"The SEC's {what} is not in its usual layout; try again later") from None
