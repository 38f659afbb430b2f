"""A pinned store cut down to what one page needs, since it cannot wait for ten years of every ticker."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa

from swarm_pipeline.store.delta import Store, matching
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.filings import FILING_SECTIONS
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.prices import BARS


class RecentStore(Store):
    """Its bars and headlines begin on `since`, and its bars are those of `tickers`. It reads nothing twice."""

    def __init__(self, folder: Path, versions: Mapping[str, int], since: date, tickers: Collection[str]) -> None:
        super().__init__(folder, versions)
        self._since, self._tickers = since, tickers
        self._kept: dict[tuple[object, ...], pa.Table] = {}

    def read_arrow(
        self,
        table: Table,
        start: date | None = None,
        end: date | None = None,
        columns: Sequence[str] | None = None,
        **among: Collection[Any] | None,
    ) -> pa.Table:
        if table is FILING_SECTIONS:  # whole rows of it are long texts
            return super().read_arrow(table, start, end, columns, **among)
        owners = {"ticker": self._tickers} if table is BARS else among
        key = (
            table,
            end,
            *((name, values if values is None else frozenset(values)) for name, values in owners.items()),
        )
        if key not in self._kept:
            since = self._since if table in (BARS, NEWS) else None
            self._kept[key] = super().read_arrow(table, since, end, None, **owners).combine_chunks()
        rows = self._kept[key]
        if start or table is BARS:
            rows = rows.filter(matching(table, start, None, among))
        return rows.select(columns or rows.column_names)
