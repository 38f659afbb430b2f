"""Parquet files as one dataset, less the row groups that lie outside a window."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.fs

from swarm_pipeline.store.table import DATE, Table

# Buffering ahead pays on object stores. On a disk it only holds each file in memory a second time.
_FORMAT = pyarrow.dataset.ParquetFileFormat(pre_buffer=False)


def dataset_of(files: Sequence[str], table: Table, start: date | None, end: date | None) -> Any:
    """Arrow would skip those groups itself, but takes far longer to find them among thousands."""
    fragments = list(map(_fragment, files))
    if (start or end) and table.columns[str(table.dated_by)] == DATE:
        start, end = start or date.min, end or date.max
        wanted = (
            [at for at, span in enumerate(_spans(file, table)) if span[0] <= end and start <= span[1]] for file in files
        )
        fragments = [each.subset(row_group_ids=ids) for each, ids in zip(fragments, wanted, strict=True) if ids]
    return pyarrow.dataset.FileSystemDataset(fragments, table.schema, _FORMAT)


def laid_out(rows: Any, table: Table) -> Any:
    """By year and then ticker, so that a reader of either few days or few tickers skips most row groups."""
    if not table.read_by_ticker:
        return rows
    tickers = pc.unique(rows["ticker"]).sort()
    keys = pa.table({"year": pc.year(rows[table.dated_by]), "ticker": pc.index_in(rows["ticker"], tickers)})
    return rows.take(pc.sort_indices(keys, [("year", "ascending"), ("ticker", "ascending")]))


@lru_cache(maxsize=512)
def _fragment(file: str) -> Any:
    """Delta never rewrites a file, so its footer is parsed once."""
    fragment = _FORMAT.make_fragment(file, pyarrow.fs.LocalFileSystem())
    fragment.ensure_complete_metadata()
    return fragment


@lru_cache(maxsize=512)
def _spans(file: str, table: Table) -> list[tuple[date, date]]:
    footer = _fragment(file).metadata
    column = footer.schema.names.index(table.dated_by)
    found = (footer.row_group(at).column(column).statistics for at in range(footer.num_row_groups))
    return [(each.min, each.max) if each and each.has_min_max else (date.min, date.max) for each in found]
