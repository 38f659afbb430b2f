"""Delta tables in a folder. Every write is one commit, so a killed writer leaves the last version whole."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, Schema, write_deltalake
from deltalake.exceptions import DeltaError
from filelock import FileLock

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.store import delta_maintenance as maintenance
from swarm_pipeline.store.delta_log import files_between, latest_version
from swarm_pipeline.store.migrations.format import mark_format, require_known_format
from swarm_pipeline.store.parquet import dataset_of, laid_out
from swarm_pipeline.store.table import MOMENT, Table, to_frame

log = logging.getLogger(__name__)

# Delta drops log entries after 30 days by default, and with them the versions that old decisions cite.
KEEP_HISTORY = {"delta.enableExpiredLogCleanup": "false"}
TIDY_EVERY = 16  # commits
MOST_SMALL_FILES = 40  # more than one run writes, so that a backfill's files are not shared by analysts
# Bytes. Delta puts the new rows in one file with those that it keeps, so where analysts' rows share a file, each
# analyst of a backfill would rewrite all that the ones before had written.
LARGEST_BOOK_FILE = 2**21
_FAILURES = (OSError, DeltaError, pa.ArrowInvalid)


class Store:
    """With `versions`, it reads each table as it was then; a table that is not listed did not exist yet.

    Where nothing cites its old versions, `cited=False` lets the writers drop them from the log.
    """

    def __init__(self, folder: Path, versions: Mapping[str, int] | None = None, *, cited: bool = True) -> None:
        self.folder = folder
        self._cited = cited
        self._pinned = versions
        require_known_format(folder)

    def read(
        self,
        table: Table,
        start: date | None = None,
        end: date | None = None,
        columns: Sequence[str] | None = None,
        **among: Collection[Any] | None,
    ) -> pd.DataFrame:
        """Rows dated from `start` to `end`, in no fixed order. `ticker=[...]` and the like narrow them."""
        return to_frame(self.read_arrow(table, start, end, columns, **among))

    def read_arrow(
        self,
        table: Table,
        start: date | None = None,
        end: date | None = None,
        columns: Sequence[str] | None = None,
        **among: Collection[Any] | None,
    ) -> pa.Table:
        with self._naming_failures(table.name, "read"):
            dataset = dataset_of(self.files(table, start, end), table, start, end, among.get("ticker"))
            return dataset.to_table(columns=columns and list(columns), filter=matching(table, start, end, among))

    def files(self, table: Table, start: date | None = None, end: date | None = None) -> list[str]:
        """The paths of the table's Parquet files, less those that hold no row from `start` to `end`."""
        with self._naming_failures(table.name, "read"):
            version = self.version(table)
            return [] if version is None else files_between(self.folder / table.name, version, table, start, end)

    def read_files(
        self, table: Table, files: Sequence[str], columns: list[str] | None, wanted: pc.Expression | None = None
    ) -> pa.Table:
        """The rows of some of the table's files."""
        with self._naming_failures(table.name, "read"):
            return dataset_of(files, table, None, None).to_table(columns=columns, filter=wanted)

    def version(self, table: Table) -> int | None:
        return latest_version(self.folder / table.name) if self._pinned is None else self._pinned.get(table.name)

    def versions(self, tables: Collection[Table]) -> dict[str, int]:
        return {table.name: version for table in tables if (version := self.version(table)) is not None}

    def replace(
        self,
        table: Table,
        rows: pd.DataFrame,
        start: date | None = None,
        end: date | None = None,
        keep: Collection[date] = (),
        **among: Collection[str],
    ) -> None:
        """Make `rows` the whole content of a window of a table dated by day, leaving the days in `keep` alone."""
        dated = f'"{table.dated_by}"'
        conditions = [f'"{column}" IN ({_sql_list(values)})' for column, values in among.items()]
        conditions += [f"{dated} >= '{start}'"] if start else []
        conditions += [f"{dated} <= '{end}'"] if end else []
        if keep:
            conditions.append(f"{dated} NOT IN ({_sql_list(keep)})")
            rows = rows[~pd.to_datetime(rows[table.dated_by]).isin(pd.to_datetime(list(keep)))]
        with self._writing(table):
            if set(among) - set(table.key) and self.version(table) is not None:
                self._widened(table)
            window, size = " AND ".join(conditions) or None, None if self._cited else LARGEST_BOOK_FILE
            self._commit(table, table.to_arrow(rows), mode="overwrite", predicate=window, target_file_size=size)

    def upsert(self, table: Table, rows: pd.DataFrame) -> int:
        """Add rows, replacing any with the same key. Returns how many were new or different."""
        key = list(table.key)
        rows = table.conform(rows).drop_duplicates(key, keep="last")
        if rows.empty:
            return 0
        with self._writing(table):
            window = (None, None)
            if table.dated_by in key:
                margin = timedelta(days=1)  # moments are in UTC, windows in New York days
                window = (rows[table.dated_by].min().date() - margin, rows[table.dated_by].max().date() + margin)
            narrowing = ("ticker", "cik", "accession", "document", "key")
            owners = {name: rows[name].unique() for name in narrowing if name in key}
            stored = self.read(table, *window, None, **owners)
            if len(stored):
                rows = rows[~pd.concat([stored, rows]).duplicated().to_numpy()[len(stored) :]]
            if len(stored) and pd.concat([stored[key], rows[key]]).duplicated().any():
                self._merge(
                    table, table.to_arrow(rows)
                ).when_matched_update_all().when_not_matched_insert_all().execute()
            elif len(rows):
                self._commit(table, table.to_arrow(rows), mode="append")
        return len(rows)

    def delete(self, table: Table, rows: pd.DataFrame) -> None:
        """Remove the rows that have these rows' keys."""
        if len(rows) and self.version(table) is not None:
            with self._writing(table):
                keys = table.to_arrow(rows.drop_duplicates(list(table.key))).select(table.key)
                self._merge(table, keys).when_matched_delete().execute()

    def _commit(self, table: Table, rows: pa.Table, **options: Any) -> None:
        write_deltalake(
            self.folder / table.name,
            laid_out(rows, table),
            schema_mode="merge",
            configuration=KEEP_HISTORY,
            writer_properties=maintenance.LAYOUT,
            **options,
        )

    def _merge(self, table: Table, rows: pa.Table) -> Any:
        same_key = " AND ".join(f'old."{column}" = new."{column}"' for column in table.key)
        return self._widened(table).merge(
            rows, same_key, source_alias="new", target_alias="old", writer_properties=maintenance.LAYOUT
        )

    def _widened(self, table: Table) -> DeltaTable:
        """The stored table, with any columns that its declaration has gained, so that a predicate may name them."""
        delta = DeltaTable(self.folder / table.name)
        stored = {field.name for field in delta.schema().fields}
        if gained := [field for field in Schema.from_arrow(table.schema).fields if field.name not in stored]:
            delta.alter.add_columns(gained)
        return delta

    @contextmanager
    def _writing(self, table: Table) -> Iterator[None]:
        with self.locked(table.name) as path:
            before = latest_version(path) or 0
            yield
            if (latest := latest_version(path) or 0) // TIDY_EVERY > before // TIDY_EVERY:
                self._tidy(path, latest)

    def _tidy(self, path: Path, latest: int) -> None:
        """So that a home stays quick even if its maintenance never runs. Only that frees the disk."""
        try:
            maintenance.merge_small_files(path, MOST_SMALL_FILES)
            maintenance.checkpoint(path)
            if not self._cited:
                maintenance.shorten_log(path, latest)
        except _FAILURES as error:
            log.warning(f"The rows were stored, but {path} could not be tidied: {error}")

    @contextmanager
    def locked(self, name: str) -> Iterator[Path]:
        """The folder of the named table, with every other writer waiting."""
        assert self._pinned is None, "a past version cannot be written to"
        with self._naming_failures(name, "write"):
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / f".{name}.lock"):
                mark_format(self.folder)
                yield self.folder / name

    @contextmanager
    def _naming_failures(self, name: str, verb: str) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            remedy = {
                "read": "Restore that folder from a backup, or delete it and import or run again.",
                "write": "Check the disk's free space and permissions; what was stored before is intact.",
            }[verb]
            if self._pinned and self._pinned.get(name) != latest_version(self.folder / name):
                remedy = f"If a run has lasted so long that its version was freed, start it again. Otherwise: {remedy}"
            raise SwarmError(f"Cannot {verb} the table in {self.folder / name}: {error}\n{remedy}") from error


def matching(
    table: Table, start: date | None, end: date | None, among: Mapping[str, Collection[Any] | None]
) -> pc.Expression:
    wanted = pc.scalar(True)
    if start:
        wanted &= pc.field(table.dated_by) >= _midnight(table, start)
    if end:
        wanted &= pc.field(table.dated_by) < _midnight(table, end + timedelta(days=1))
    for column, values in among.items():
        if values is not None:
            wanted &= pc.field(column).isin(pa.array(list(values), table.columns[column]))
    return wanted


def _midnight(table: Table, day: date) -> Any:
    if table.columns[str(table.dated_by)] == MOMENT:
        return pa.scalar(datetime.combine(day, time(), calendar.NEW_YORK), MOMENT)
    return day


def _sql_list(values: Collection[Any]) -> str:
    return ", ".join("'" + str(value).replace("'", "''") + "'" for value in values)
