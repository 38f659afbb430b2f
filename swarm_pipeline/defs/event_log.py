"""Dagster's SQLite event log on one lasting engine. The stock one spends most of a backfill opening engines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from dagster import EventLogEntry
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher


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
        """A batch is one asset's materialisations over a range, so only the last need update the asset's own row."""
        if not all(event.dagster_event and event.dagster_event.is_step_materialization for event in events):
            super().store_event_batch(events)
            return
        with self._connect() as connection:
            ids = [connection.execute(self.prepare_insert_event(event)).lastrowid for event in events]
            self._store_asset_event_tags(connection, events, ids)
            self._store_asset_event(connection, events[-1], ids[-1])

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
