"""A store cut down to its last days, for a page that cannot wait for ten years of every ticker."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa

from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.prices import BARS


class RecentStore(Store):
    """Its bars and headlines begin on `since`. The other tables are small, and stay whole."""

    def __init__(self, folder: Path, versions: Mapping[str, int] | None, since: date) -> None:
        super().__init__(folder, versions)
        self._since = since

    def read_arrow(
        self,
        table: Table,
        start: date | None = None,
        end: date | None = None,
        columns: Sequence[str] | None = None,
        **among: Collection[Any] | None,
    ) -> pa.Table:
        if table in (BARS, NEWS):
            start = max(start or self._since, self._since)
        return super().read_arrow(table, start, end, columns, **among)
