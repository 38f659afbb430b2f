"""The companyfacts files of one import, and the accounts that they give once predecessors are joined to successors."""

import re
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from swarm_pipeline.sources.edgar.companyfacts import accounts_of
from swarm_pipeline.sources.edgar.facts import CompanyFacts, decode_facts
from swarm_pipeline.sources.edgar.successions import History, bare_name, find_predecessors, history_of, joined
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.store.table import to_frame

_CIK_IN_NAME = re.compile(r"CIK(\d{10})(?!\d)", re.I)


class Company(NamedTuple):
    """What is kept of a companyfacts file."""

    cik: int
    name: str | None
    rows: pa.Table
    history: History


def read_company(text: str) -> Company:
    facts = decode_facts(text)
    if not len(rows := accounts_of(facts)):
        raise ValueError("it holds no company accounts")
    return Company(facts.cik, facts.name, rows, history_of(facts))


class FactFiles:
    """Keeps each file's rows but not its facts, which are far larger. The few that are joined are read again."""

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._rows: list[pa.Table] = []
        self._files: dict[int, File] = {}
        self._names: dict[int, str] = {}
        self._histories: dict[int, History] = {}
        self.predecessors: dict[int, int] = {}  # by their successors' CIKs

    def add(self, file: File, company: Company) -> None:
        self._rows.append(company.rows)
        self._files[company.cik], self._histories[company.cik] = file, company.history
        self._names[company.cik] = company.name or ""
        # The SEC may answer for a successor's number with its predecessor's document.
        if (named := _CIK_IN_NAME.search(file.stem)) and int(named[1]) != company.cik:
            self.predecessors[int(named[1])] = company.cik

    def accounts(self, listed: pd.DataFrame) -> list[pd.DataFrame]:
        """Rows of FUNDAMENTALS. `listed` has the `cik`, `name` and `has_accounts` of every known ticker."""
        self.predecessors |= self._namesakes(listed) | find_predecessors(self._histories)
        for successor, predecessor in self.predecessors.items():
            self._options.note(f"CIK {successor} continues the accounts of its predecessor, CIK {predecessor}.")
        own = [rows for rows in self._rows if rows["cik"][0].as_py() not in self.predecessors]
        whole = [accounts_of(self._with_predecessors(cik)) for cik in self.predecessors]
        return [to_frame(pa.concat_tables([*own, *whole]))] if self._rows else []

    def _namesakes(self, listed: pd.DataFrame) -> dict[int, int]:
        """A ticker without accounts takes those of a company of the same name that has no ticker."""
        ciks = set(listed.cik)
        unlisted = {bare_name(name): cik for cik, name in self._names.items() if cik not in ciks and bare_name(name)}
        waiting = listed[~listed.has_accounts & ~listed.cik.isin(self._files)].dropna() if unlisted else listed[:0]
        return {
            int(cik): unlisted[name]
            for cik, name in zip(waiting.cik, map(bare_name, waiting["name"]), strict=True)
            if name in unlisted
        }

    def _with_predecessors(self, cik: int, *later: int) -> CompanyFacts:
        file, predecessor = self._files.get(cik), self.predecessors.get(cik)
        company = decode_facts(file.text(self._options.encoding)) if file else CompanyFacts(cik, None, [])
        if predecessor is None or predecessor in later:
            return company
        return joined(self._with_predecessors(predecessor, cik, *later), company)
