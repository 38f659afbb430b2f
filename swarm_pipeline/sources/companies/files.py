"""Names, sectors and SEC numbers, and spells of index membership, from files."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.sectors import canonical_sector
from swarm_pipeline.sources.companies.holdings import stocks_only, with_share_classes
from swarm_pipeline.sources.companies.intake import store_companies
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.formats import NOT_DELIMITED
from swarm_pipeline.sources.files.headings import TICKER_HEADINGS
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.reading import read_each
from swarm_pipeline.sources.files.sheet import Sheet
from swarm_pipeline.sources.files.tabular import read_any_sheet
from swarm_pipeline.sources.files.ticker_names import as_ticker
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested, ingest
from swarm_pipeline.store.tables.companies import MEMBERSHIP

_COLUMNS = {
    "ticker": (*TICKER_HEADINGS, "holding ticker", "issuer ticker"),
    "name": ("company name", "company", "security", "security name", "long name", "short name", "holding", "title"),
    "sector": ("gics sector", "sector name"),
    "industry": ("gics sub-industry", "sub-industry", "gics industry", "industry name"),
    "cik": ("cik str", "cik number", "central index key"),
    "kind": ("quote type", "asset type", "security type", "type"),
    "asset_class": ("holding type", "instrument type", "asset category", "asset group"),
    "start": ("start date", "from", "from date", "date added", "added", "joined"),
    "end": ("end date", "to", "to date", "thru", "until", "date removed", "removed", "left"),
    "date": ("effective date",),
    "add": ("additions", "added tickers"),
    "remove": ("removals", "deletions", "removed tickers"),
}
_LAYOUTS = (("ticker",), ("date", "add", "remove"))
_HEADINGS_IN_CAPITALS = {"TICKER", "SYMBOL", "STOCK", "INSTRUMENT", "CODE", "NAME", "DATE", "SECTOR", "CIK"}
_CIK = r"""^(?:="|'|CIK ?)?\+?([0-9]+|[0-9]{1,3}(?:[,.'’ ][0-9]{3})+)(?:[.,]00?)?"?$"""
_EXPONENT = r"[1-9]\.?[0-9]*[eE]\+[0-9][0-9]"
_FACTS = ("name", "sector", "industry", "cik", "kind")
_KINDS = {"etf": "fund", "etn": "fund", "fund": "fund", "mutualfund": "fund", "leveraged_fund": "leveraged_fund"}


def import_universe(store: Store, files: Sequence[File], options: ImportOptions) -> list[Ingested]:
    tables = list(read_each(files, lambda file: _tables(_read(file, options)), options))
    companies, spells, changes = (
        [each[name] for each in tables if name in each] for name in ("companies", "spells", "changes")
    )
    membership = pd.concat(spells, ignore_index=True) if spells else None
    if changes:
        membership = _after_changes(store.read(MEMBERSHIP) if membership is None else membership, pd.concat(changes))
    results = [store_companies(store, pd.concat(companies))] if companies else []
    return results if membership is None else [*results, ingest(store, MEMBERSHIP, membership)]


def read_companies(file: File) -> pd.DataFrame:
    """The tickers of a fetched list, with whatever it says of each."""
    return _companies(_read(file, ImportOptions()))


def _tables(sheet: Sheet) -> dict[str, pd.DataFrame]:
    """Whichever it holds of `companies`, `spells` of membership and `changes` to those."""
    if "ticker" not in sheet:
        return {"changes": _changes(sheet)}
    if "close" in sheet and "date" in sheet:
        raise SwarmError(f"{sheet.file} holds prices. Import it with `swarm import bars`.")
    sheet = stocks_only(sheet)
    # Without leaving dates it lists today's members only, and as a history it would hide all who left.
    dated = "start" in sheet and "end" in sheet
    tables = {"spells": _spells(sheet)} if dated else {}
    if not dated or any(fact in sheet for fact in _FACTS):
        tables["companies"] = _companies(sheet)
    return tables


def _read(file: File, options: ImportOptions) -> Sheet:
    """The file's table, or its words if they are nothing but tickers in capitals."""
    if file.suffix not in NOT_DELIMITED:
        words = re.findall(r"[^\s,;]+", file.text(options.encoding))
        if words and all(word.isupper() and word not in _HEADINGS_IN_CAPITALS and as_ticker(word) for word in words):
            return Sheet(file, pd.DataFrame({"ticker": words}, dtype="str"), options)
    return read_any_sheet(file, _COLUMNS, _LAYOUTS, options)


def _companies(sheet: Sheet) -> pd.DataFrame:
    rows = pd.DataFrame({"ticker": with_share_classes(sheet.tickers(), sheet.text("name")), "cik": _ciks(sheet)})
    for name in ("name", "sector", "industry"):
        rows[name] = sheet.words(name).str.replace("[\\s\u00a0]+", " ", regex=True)
    rows["kind"] = sheet.text("kind").str.lower().map(_KINDS).astype("str")
    if "start" not in sheet or "end" not in sheet:
        disputed = rows.sector.map(canonical_sector, na_action="ignore").groupby(rows.ticker).transform("nunique") > 1
        sheet.complain(disputed, "another row gives this ticker another sector")
    return rows.assign(complaint=sheet.complaints)


def _ciks(sheet: Sheet) -> pd.Series:
    """A CIK is a whole number, so any mark between its digits groups them. One like `1.07E+06` has lost some."""
    cells = sheet.words("cik").str.normalize("NFKC")
    parts = cells.str.extract(_CIK)
    in_full = cells.where(cells.str.fullmatch(_EXPONENT)).astype(float)
    in_full = in_full.where(cells.str.count(r"\d") - 2 > np.log10(in_full))
    ciks = parts[0].str.replace(r"\D", "", regex=True).astype(float).fillna(in_full)
    ciks = ciks.where(ciks.between(1, 1e10) & (ciks % 1 == 0))
    sheet.complain(cells.notna() & ciks.isna(), "cik '" + cells.str[:40] + "' is not an SEC number")
    return ciks


def _spells(sheet: Sheet) -> pd.DataFrame:
    rows = pd.DataFrame({"ticker": sheet.tickers(), "start": sheet.days("start"), "end": sheet.days("end")})
    return rows.assign(complaint=sheet.complaints)


def _changes(sheet: Sheet) -> pd.DataFrame:
    days = sheet.days("date")
    if days.isna().any():
        raise SwarmError(f"{sheet.file} has a change with no readable date. Correct or remove that row.")
    lists = (
        pd.DataFrame({"date": days, "joins": column == "add", "ticker": sheet.text(column).str.split(r"[,; ]+")})
        for column in ("remove", "add")
    )
    changes = pd.concat(lists).explode("ticker")
    return changes.assign(ticker=changes.ticker.map(as_ticker, na_action="ignore")).dropna()


def _after_changes(spells: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """The spells of membership, with the listed changes applied. One that they already show alters nothing."""
    if spells.empty:
        raise SwarmError("A list of changes does not say who was a member before. Import the spells with it, or first.")
    spells = spells.reset_index(drop=True)
    for day, joins, ticker in changes.sort_values(["date", "joins"])[["date", "joins", "ticker"]].to_numpy():
        own = spells.ticker == ticker
        if joins and not (own & ~(spells.end <= day)).any():
            spells = pd.concat([spells, pd.DataFrame({"ticker": [ticker], "start": [day]})], ignore_index=True)
        elif not joins:
            spells.loc[own & spells.end.isna() & (spells.start < day), "end"] = day
    return spells
