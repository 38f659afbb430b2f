"""Dagster's SQLite event log on one lasting engine. The stock one spends most of a backfill opening engines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from dagster import AssetKey, EventLogEntry
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlEventLogStorageTable
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster_shared.record import copy


class EventLog(ConsolidatedSqliteEventLogStorage):
    @cached_property
    def _engine(self) -> sa.Engine:
        engine = sa.create_engine(self._conn_string, connect_args={"timeout": 60}, max_overflow=-1)
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=NORMAL"))
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    @cached_property
    def _tables(self) -> list[str]:
        return sa.inspect(self._engine).get_table_names()

    def store_event_batch(self, events: Sequence[EventLogEntry]) -> None:
        """Of one asset's events over a range of days, only the last need update the asset's own row."""
        for asset, group in groupby(events, _asset_of):
            if asset is None:
                super().store_event_batch(list(group))
                continue
            alike, table = list(group), SqlEventLogStorageTable
            with self._connect() as connection:
                rows = [self._event_to_row(event) for event in alike]
                ids = sorted(connection.scalars(table.insert().returning(table.c.id), rows))
                self._store_asset_event_tags(connection, alike, ids)
                self._store_asset_event(connection, alike[-1], ids[-1])

    def _store_asset_check_evaluation_planned(self, event: EventLogEntry, event_id: int | None) -> None:
        """Dagster plans a check for each day of a range but evaluates it once, leaving the others planned for ever."""
        happened: Any = event.dagster_event
        once = copy(happened.event_specific_data, partitions_subset=None)
        planned = event._replace(dagster_event=happened._replace(event_specific_data=once))
        super()._store_asset_check_evaluation_planned(planned, event_id)

    # The stock watcher waits for the database file to change, which lasting connections put off until a checkpoint.
    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        return SqlPollingEventWatcher(self)

    def watch(self, run_id: str, cursor: str | None, callback: Callable[..., Any]) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Callable[..., Any]) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()


def _asset_of(event: EventLogEntry) -> tuple[AssetKey | None, str] | None:
    """The asset and the kind of an event that plans or reports a materialisation."""
    happened = event.dagster_event
    if happened and (happened.is_step_materialization or happened.is_asset_materialization_planned):
        return happened.asset_key, happened.event_type_value
    return None
