"""One book of one home, as Dagster sees it: how its assets and jobs are named, and how its steps open it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import dagster as dg

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.version import DECISIONS_VERSION
from swarm_pipeline.defs.partitions import first_day, trading_days
from swarm_pipeline.live.daily_routines import held_tickers
from swarm_pipeline.pipeline.run import Run
from swarm_pipeline.pipeline.staged_run import StagedRun
from swarm_pipeline.store.books import open_for_book
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.glossary import meaning

BOOK_TAG = "swarm/book"
LIVE_TAG = "swarm/live"  # on a run that decides its one day for the lasting account


@dataclass(frozen=True, eq=False)
class Graph:
    home: Home  # as it was when the definitions were loaded
    prefix: tuple[str, ...] = ()
    book: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # of a command, such as its tickers

    @classmethod
    def open(cls, folder: Path | str, prefix: Iterable[str], book: str | None, **options: Any) -> Self:
        if bad := [part for part in prefix if not re.fullmatch(r"[\w-]+", part, re.ASCII)]:
            raise SwarmError(f"{bad[0]!r} cannot be a key prefix. Use letters, digits, dashes and underscores.")
        return cls(open_for_book(book, folder, **options), tuple(prefix), book, options)

    def reopen(self) -> Home:
        """With the settings as they are now, so that an edit takes effect without a restart."""
        return open_for_book(self.book, self.home.path, **self.options)

    def key(self, *path: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, *path])

    def name(self, name: str) -> str:
        """Of a job, step, group, schedule, sensor or resource."""
        return "_".join([*self.prefix, name]).replace("-", "_")

    @property
    def io_manager_key(self) -> str:
        return self.name("swarm_tables")

    @cached_property
    def partitions(self) -> dg.TimeWindowPartitionsDefinition:
        return trading_days(first_day(self.home))

    def spec(self, key: dg.AssetKey, group: str, table: Table | None = None, **fields: Any) -> dg.AssetSpec:
        """A daily asset, which the IO manager can load if it has a table."""
        usual: dict[str, Any] = {"partitions_def": self.partitions, "code_version": DECISIONS_VERSION}
        if not table:
            return dg.AssetSpec(key, group_name=self.name(group), **usual | fields)
        columns = [dg.TableColumn(name, str(kind), meaning(table, name)) for name, kind in table.columns.items()]
        about = {"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name}
        usual |= {"description": table.description, "kinds": {"deltalake"}}
        spec = dg.AssetSpec(
            key, group_name=self.name(group), metadata=about | fields.pop("metadata", {}), **usual | fields
        )
        return spec.with_io_manager_key(self.io_manager_key)

    def run(self, context: dg.AssetExecutionContext) -> Run:
        """Over the step's partitions. A backfill is never live."""
        days, tags = context.partition_key_range, context.run.tags
        live = tags.get(LIVE_TAG) == "true" and not is_backfill(context)
        run = _shared_run(self, context.run.run_id, days.start, days.end, live)
        run.catch_up()
        return run


def is_backfill(context: dg.AssetExecutionContext) -> bool:
    days = context.partition_key_range
    return days.start != days.end or "dagster/backfill" in context.run.tags


def range_tags(start: date, end: date) -> dict[str, str]:
    """The tags that give a run its days."""
    if start == end:
        return {"dagster/partition": str(start)}
    return {"dagster/asset_partition_range_start": str(start), "dagster/asset_partition_range_end": str(end)}


@lru_cache(maxsize=1)
def _shared_run(graph: Graph, run_id: str, start: str, end: str, live: bool) -> Run:
    """The steps of one Dagster run share one view of the market, where they share a process."""
    home, days = graph.reopen(), map(date.fromisoformat, (start, end))
    return StagedRun(
        home, next(days), next(days), graph.book, live=live, held=held_tickers(home) if live else (), identity=run_id
    )
