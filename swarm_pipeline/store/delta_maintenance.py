"""Keeps one Delta table quick and small. The caller holds the table's lock, so no write is half made.

Each step leaves the table whole if it is killed: a merge is one commit, and what is deleted is no longer needed.
"""

from collections.abc import Collection
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
from deltalake import ColumnProperties, DeltaTable, WriterProperties

from swarm_pipeline.store.delta_log import commit_file, latest_version

# Scores seldom repeat, so a dictionary of them would only make files larger and slower to write.
_PLAIN = dict.fromkeys(["score", "confidence"], ColumnProperties(dictionary_enabled=False))
# Small row groups let a reader of one day or ticker skip nearly all of a file that holds years.
LAYOUT = WriterProperties(max_row_group_size=16_384, compression="SNAPPY", column_properties=_PLAIN)
LARGEST_MERGE = 2**20  # bytes; replacing one day rewrites the whole file that holds it
FEWEST_COMMITS = 48  # left in the log, for a reader who has just looked up the latest version


def merge_small_files(path: Path, fewest: int) -> int:
    """Merges the small files if there are at least `fewest`, and returns by how many the table shrank.

    Cited versions keep the files that were merged, so a file is only rewritten when that at least doubles it.
    """
    delta = DeltaTable(path)
    sizes = sorted(pa.table(delta.get_add_actions())["size_bytes"].to_pylist())
    totals = list(accumulate(size for size in sizes if 2 * size <= LARGEST_MERGE))
    count = max((place + 1 for place, total in enumerate(totals) if 2 * sizes[place] <= total), default=0)
    if count < fewest:
        return 0
    done = delta.optimize.compact(target_size=min(totals[count - 1], LARGEST_MERGE), writer_properties=LAYOUT)
    return int(done["numFilesRemoved"] - done["numFilesAdded"])


def checkpoint(path: Path) -> None:
    """Writes a checkpoint, which spares every reader and writer from replaying the commits so far."""
    DeltaTable(path).create_checkpoint()


def shorten_log(path: Path, oldest_needed: int) -> None:
    """Deletes the commits that no needed version rests on, oldest first. Delta lists the whole log on every write."""
    limit = min(oldest_needed, (latest_version(path) or 0) - FEWEST_COMMITS)
    start = max((version for version in _checkpoints(path) if version <= limit), default=0)
    for file in sorted(path.glob("_delta_log/[0-9]*")):
        if int(file.name[:20]) < start:
            file.unlink()


def versions_to_keep(path: Path, cited: Collection[int], since: float) -> set[int]:
    """The versions in the log that are cited, or that were the latest at some time after `since`."""
    latest = latest_version(path) or 0
    first = 0 if commit_file(path, 0).exists() else min(_checkpoints(path), default=latest)
    return {latest} | {
        version
        for version in range(first, latest)
        if version in cited or commit_file(path, version + 1).stat().st_mtime > since
    }


def free_files(path: Path, kept: Collection[int]) -> int:
    """Delete the data files that are in none of the versions, a killed writer's too. Returns their size in bytes."""
    # A dry run only lists them. A real one would add two commits, and a new version makes every run look out of date.
    unneeded = DeltaTable(path).vacuum(
        0, dry_run=True, enforce_retention_duration=False, full=True, keep_versions=list(kept)
    )
    freed = 0
    for file in filter(Path.exists, (path / name for name in unneeded)):
        freed += file.stat().st_size
        file.unlink()
    return freed


def _checkpoints(path: Path) -> list[int]:
    return [int(file.name[:20]) for file in path.glob("_delta_log/*.checkpoint.parquet")]
