"""A store for many readers of a few tickers each, who would otherwise all search the same files."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from threading import Lock
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.table import Table


class PrefetchedStore(Store):
    """Asked for the rows of some of its `owners`, such as `{"ticker": {...}}`, it reads and keeps those of them all."""

    def __init__(self, store: Store, owners: Mapping[str, frozenset[Any]]) -> None:
        vars(self).update(vars(store))
        self._owners = owners
        self._kept: dict[tuple[object, ...], pa.Table] = {}
        self._reading = Lock()

    def read_arrow(
        self,
        table: Table,
        start: date | None = None,
        end: date | None = None,
        columns: Sequence[str] | None = None,
        **among: Collection[Any] | None,
    ) -> pa.Table:
        asked = {name: frozenset(values) for name, values in among.items() if values is not None}
        narrower = {name: values for name, values in asked.items() if values < self._owners.get(name, frozenset())}
        wider = asked | {name: self._owners[name] for name in narrower}
        needed = tuple(dict.fromkeys([*(columns or table.columns), *narrower]))
        key = table, start, end, needed, *wider.items()
        with self._reading:
            if key not in self._kept:
                self._kept[key] = super().read_arrow(table, start, end, needed, **wider)
        rows = self._kept[key]
        for name, values in narrower.items():
            rows = rows.filter(pc.is_in(rows[name], pa.array(list(values), table.columns[name])))
        return rows.select(columns or list(table.columns))
