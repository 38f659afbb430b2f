"""Holds an import's daily rows on disk between reading its files and storing its tickers.

A ticker's rows can be in any file, so all are read before any is stored. Memory holds one part or one batch at a time,
and an import that is interrupted carries on from the last that it finished.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet
from filelock import FileLock
from pydantic import BaseModel

from swarm_pipeline.core.files import write_atomically
from swarm_pipeline.sources.bars.history import PRICES
from swarm_pipeline.store.table import to_frame

ROWS_AT_ONCE = 1_000_000
OPTIONAL = ("adj_close", "dividend", "split", "split_factor")

_NUMBERS = (*PRICES, "volume", *OPTIONAL)
_TEXTS = ("ticker", "complaint")
_SCHEMA = pa.schema(
    {
        "ticker": pa.large_string(),
        "date": pa.timestamp("us"),
        **dict.fromkeys(_NUMBERS, pa.float64()),
        "complaint": pa.large_string(),
        "file": pa.int64(),
    }
)


class DailyRows(NamedTuple):
    file: str  # its stamp
    columns: dict[str, pa.Array]  # `ticker`, `date`, `complaint` and the numbers that it has


def daily_rows(file: str, columns: dict[str, pd.Series]) -> DailyRows:
    """A file's columns with their text as runs, since a worker process has to send them."""
    arrays = {name: pa.array(values.values, from_pandas=True) for name, values in columns.items()}
    arrays["ticker"] = arrays["ticker"].fill_null("")
    return DailyRows(file, arrays | {name: pc.run_end_encode(arrays[name]) for name in _TEXTS})


class Progress(BaseModel):
    job: str  # a hash of the files and the options
    read: dict[str, int] = {}  # the number that each file's rows carry
    columns: list[tuple[str, ...]] = []  # of each file, by that number
    parts: int = 0
    rows: dict[str, int] = {}  # of each ticker that is still to be stored; "" for rows that name none
    refusals: list[str] = []  # of tickers, to be repeated if the import is resumed


class Spool:
    def __init__(self, folder: Path, job: str) -> None:
        self._folder, self._record = folder, folder / "progress.json"
        self._waiting: list[pa.Table] = []
        self._waiting_rows = 0
        saved = Progress.model_validate_json(self._record.read_bytes()) if self._record.exists() else None
        self.progress = saved if saved and saved.job == job else Progress(job=job)
        if self.progress is not saved:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def add(self, daily: DailyRows) -> None:
        number, count = len(self.progress.columns), len(daily.columns["date"])
        arrays = daily.columns | {name: pc.run_end_decode(daily.columns[name]) for name in _TEXTS}
        arrays["file"] = pa.repeat(number, count)
        rows = pa.table([arrays.get(each.name) or pa.nulls(count, each.type) for each in _SCHEMA], schema=_SCHEMA)
        self.progress.read[daily.file] = number
        self.progress.columns.append(tuple(name for name in _NUMBERS if name in arrays))
        self._waiting.append(rows)
        self._waiting_rows += count
        if self._waiting_rows >= ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        """Writes the waiting rows as a part, in order of ticker so that a batch can skip most of it."""
        if not self._waiting:
            return
        rows, self._waiting, self._waiting_rows = pa.concat_tables(self._waiting), [], 0
        names = pc.unique(rows["ticker"]).sort()
        rows = rows.take(pc.sort_indices(pc.index_in(rows["ticker"], names)))
        part = self._part(self.progress.parts)
        pyarrow.parquet.write_table(
            rows, part, 2**15, compression="none", use_dictionary=["ticker"], write_statistics=["ticker"]
        )
        for each in pc.value_counts(rows["ticker"]).to_pylist():
            self.progress.rows[each["values"]] = self.progress.rows.get(each["values"], 0) + each["counts"]
        self.progress.parts += 1
        self._save()

    def batches(self) -> Iterator[pd.DataFrame]:
        """All the rows of some tickers at a time, in the order read. Asking for the next marks the last as stored."""
        parts = pyarrow.dataset.dataset([self._part(number) for number in range(self.progress.parts)], _SCHEMA)
        while self.progress.rows:
            counts = pd.Series(self.progress.rows).sort_index()
            tickers = counts.index[counts.cumsum() - counts < ROWS_AT_ONCE]
            wanted = (pc.field("ticker") >= tickers[0]) & (pc.field("ticker") <= tickers[-1])
            yield to_frame(parts.to_table(filter=wanted).combine_chunks())
            for ticker in tickers:
                del self.progress.rows[ticker]
            self._save()

    def _part(self, number: int) -> Path:
        return self._folder / f"{number}.parquet"

    def _save(self) -> None:
        write_atomically(self._record, self.progress.model_dump_json())


@contextmanager
def spooling(data: Path, job: str) -> Iterator[Spool]:
    """The home's one spool, for which a second import waits. It is deleted on success, or by a different job."""
    data.mkdir(parents=True, exist_ok=True)
    with FileLock(data / ".import.lock"):
        yield Spool(data / ".import", job)
        shutil.rmtree(data / ".import")
