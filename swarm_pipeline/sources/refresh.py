"""Brings the store up to date for a range of decision days, and records the days that a failure left without data."""

from dataclasses import replace
from datetime import date
from typing import Literal

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.sources.fetching import Failure, Need, NotConfigured, Report, Source
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.quality import EVERY_TICKER, OUTAGES

Kind = Literal["bars", "filings", "news", "macro", "options"]


def sources() -> dict[Kind, tuple[Source, ...]]:
    """Every live source. They are imported here so that an offline run never loads them."""
    return {"bars": (), "filings": (), "news": (), "macro": (), "options": ()}


def refresh(home: Home, kind: Kind, tickers: tuple[str, ...] | list[str], start: date, end: date) -> Report:
    """Fetch what the decisions from `start` to `end` need of one kind of data, and the store lacks."""
    report = Report()
    if home.env.swarm_offline:
        return report
    store = Store(home.data)
    companies = store.read(COMPANIES, columns=("ticker", "synthetic"))
    fictional = set(companies.ticker[companies.synthetic.eq(True)])
    real = tuple(ticker for ticker in tickers if ticker not in fictional)
    if fictional and not real:
        return report
    for source in sources()[kind]:
        need = Need(home, store, real, start, end)
        if not source.has_history:
            need = replace(need, start=max(start, calendar.now().date()))
        if need.start <= end:
            report.add(_fetch(source, need))
    return report


def _fetch(source: Source, need: Need) -> Report:
    try:
        report = source.fetch(need)
    except NotConfigured as note:
        report = Report(notes=[str(note)])
    except SwarmError as error:
        report = Report(failures=[Failure(table, source.name, str(error)) for table in source.tables])
    _record_outages(source, need, report.failures)
    return report


def _record_outages(source: Source, need: Need, failures: list[Failure]) -> None:
    rows = [
        (day, failure.table.name, failure.ticker, source.name, failure.reason)
        for failure in failures
        if failure.since
        for day in calendar.trading_days(max(failure.since, need.start), need.end)
    ]
    outages = OUTAGES.conform(pd.DataFrame(rows, columns=["date", "table", "ticker", "provider", "reason"]))
    need.store.upsert(OUTAGES, outages)
    stored = need.store.read(
        OUTAGES,
        need.start,
        need.end,
        ticker=[*need.tickers, need.home.settings.benchmark, EVERY_TICKER],
        provider=[source.name],
    )
    stored = stored[stored.table.isin([table.name for table in source.tables])]
    still_out = pd.concat([outages, stored]).duplicated(list(OUTAGES.key)).to_numpy()[len(outages) :]
    need.store.delete(OUTAGES, stored[~still_out])
