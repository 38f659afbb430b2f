"""`swarm import edgar`: the SEC's files in any mix, told apart by what they hold."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

import orjson
import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.edgar.envelope import is_submission
from swarm_pipeline.sources.edgar.fact_files import Company, FactFiles, read_company
from swarm_pipeline.sources.edgar.form4 import parse_form4
from swarm_pipeline.sources.edgar.records import MALFORMED, Records
from swarm_pipeline.sources.edgar.submissions import parse_listings, parse_page
from swarm_pipeline.sources.edgar.tickers import is_ticker_map, listings, parse_ticker_map
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.workers import read_on_all_cores
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.filings import INSIDER_TRADES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS

_TICKER_IN_NAME = re.compile(r"(?!(?:facts|data|sec|edgar|cik)(?![a-z]))[a-z]{1,5}(?:[.-][a-z])?(?![a-z0-9])", re.I)
_ACCESSION = re.compile(r"(?<!\d)(\d{10})-?(\d\d)-?(\d{6})(?!\d)")
_FACTS = re.compile(r'"facts"\s*:')
_KINDS = "companyfacts, submissions or company_tickers JSON, a Form 4, or a full-submission 8-K, 10-K or 10-Q"


class _Found(NamedTuple):
    """What one file holds."""

    path: PurePath
    records: Records
    company: Company | None


def import_edgar(store: Store, files: Sequence[File], options: ImportOptions) -> list[Ingested]:
    # A download from EDGAR holds many forms that are not used, so these are noted rather than refused.
    records, facts, hints, skipped = Records(), FactFiles(options), [], list[SwarmError]()
    by_path = {file.path: file for file in files}
    for path, own, company in read_on_all_cores(files, _read, replace(options, refuse=skipped.append)):
        records.extend(own)
        hints += [listings([trade["ticker"]], trade["cik"], None) for trade in own.trades[:1]]
        if company:
            facts.add(by_path[path], company)
            hints += _name_ticker(by_path[path], company, records, options)
    if len(skipped) == len(files):
        raise SwarmError("\n".join([f"Nothing could be imported. Give {_KINDS}.", *map(str, skipped[:10])]))
    for remark in skipped:
        options.note(f"Skipped {remark}")

    # A name or a symbol on an old form is weaker evidence than the SEC's own lists, or what is stored.
    mapped = store.read(COMPANIES, columns=["ticker", "cik"]).dropna().ticker
    records.listings += [hint for each in hints if len(hint := each[~each.ticker.isin(mapped)])]
    records.accounts += facts.accounts(_listed(store, records))
    options.progress("Checking and storing")
    saved = records.save(store)
    _note_what_is_unusable(store, records, set(facts.predecessors.values()), options)
    return saved


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it has no {error}"
    return str(error) if isinstance(error, SwarmError | ValueError) else "it is not laid out as the SEC's files are"


def _read(file: File, options: ImportOptions) -> _Found:
    try:
        text = file.text(options.encoding).lstrip()
        if text.startswith("{") and _FACTS.search(text, 0, 2000):
            return _Found(file.path, Records(), read_company(text))
        return _Found(file.path, _records_in(file, text), None)
    except (SwarmError, *MALFORMED) as error:
        raise SwarmError(f"{file}: {_cause(error).replace(str(file), 'it')}") from None


def _records_in(file: File, text: str) -> Records:
    records = Records()
    if text.startswith("{"):
        try:
            _read_json(file, orjson.loads(text), records)
        except orjson.JSONDecodeError:
            raise ValueError("its JSON is cut off or broken; download it again") from None
    elif is_submission(text):
        records.add_submission(text)
    elif "<ownershipDocument" in text[:1000]:
        form4 = parse_form4(text)
        records.trades += [trade | {"accession": _accession(file, text)} for trade in form4.trades]
    elif re.search(r"Undeclared Automated Tool|Request Rate Threshold Exceeded", text[:5000]):
        raise ValueError("it is the SEC's refusal page, saved in place of a filing; download it again")
    else:
        raise ValueError("it is not an SEC filing")
    return records


def _name_ticker(file: File, company: Company, records: Records, options: ImportOptions) -> list[pd.DataFrame]:
    if options.ticker:
        records.listings.insert(0, listings([options.ticker], company.cik, company.name))
    elif named := _TICKER_IN_NAME.match(file.stem):
        return [listings([named[0]], company.cik, company.name)]
    return []


def _listed(store: Store, records: Records) -> pd.DataFrame:
    listed = pd.concat([store.read(COMPANIES), *records.listings])[["cik", "name"]].dropna(subset="cik")
    return listed.assign(has_accounts=listed.cik.isin(store.read(FUNDAMENTALS, columns=["cik"]).cik))


def _read_json(file: File, document: dict[str, Any], records: Records) -> None:
    if "filings" in document:
        records.index.append(parse_page(document["filings"]["recent"], int(document["cik"])))
        records.listings.append(parse_listings(document))
    elif "accessionNumber" in document:
        if not (cik := re.search(r"CIK(\d{10})", file.stem, re.I)):
            raise ValueError("only its name tells whose page this is; name it like CIK0000320193-submissions-001.json")
        records.index.append(parse_page(document, int(cik[1])))
    elif is_ticker_map(document):
        records.listings.append(parse_ticker_map(document))
    else:
        raise ValueError("it is not an SEC filing")


def _accession(file: File, xml: str) -> str:
    """A filing's accession number, from its file's or folder's name; else a digest, so a second import adds nothing."""
    found = _ACCESSION.search(file.stem) or _ACCESSION.search(file.path.parent.name)
    return "-".join(found.groups()) if found else "unknown-" + hashlib.sha256(xml.encode()).hexdigest()[:12]


def _note_what_is_unusable(store: Store, records: Records, predecessors: set[int], options: ImportOptions) -> None:
    ciks = {int(cik) for rows in (*records.accounts, *records.index) for cik in rows.cik.unique()}
    ciks |= {header["cik"] for header in records.headers}
    if unmapped := sorted(ciks - predecessors - set(store.read(COMPANIES, cik=ciks).cik)):
        options.note(
            f"Stored, but no ticker is known yet for CIK {', '.join(map(str, unmapped[:10]))}"
            f"{' and more' * (len(unmapped) > 10)}. Import the SEC's company_tickers.json or a universe file with a "
            "CIK column, or import one companyfacts file with --ticker."
        )
    trades = store.read(INSIDER_TRADES, accession={trade["accession"] for trade in records.trades})
    if undated := trades.accession[trades.filed.isna()].nunique():
        options.note(
            f"No decision will see {undated} of the Form 4s, because bare XML has no filing date. Import their full "
            "submissions (.txt), or put the accession number in each file's name and import the company's submissions."
        )
