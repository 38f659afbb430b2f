"""Reads the files of a large import on several cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby
from typing import Any, TypeVar

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.processes import Submit, process_pool
from swarm_pipeline.sources.files.finding import File, stop
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.reading import read_each
from swarm_pipeline.store.validation import load_checks

T = TypeVar("T")
Read = Callable[[File, ImportOptions], T]
Outcome = tuple[Any, list[str]]  # what a file gave, or its refusal, and the notes that came up

LEAST_BYTES = 2**24  # less is read before a worker has started
LARGEST_FILE = 2**25  # bytes; each worker holds one whole, and several times over
BYTES_A_TASK = 2**20
BYTES_AHEAD = 2**26  # of the files that are read but not yet asked for, which bounds memory
MOST_WORKERS = 4


def read_on_all_cores(files: Sequence[File], read: Read[T], options: ImportOptions) -> Iterator[T]:
    """As `read_each`, with the same results in the same order. `read` is a function at the top of its module."""
    count, sizes = min(options.workers, MOST_WORKERS, len(files)), [file.size for file in files]
    if count < 2 or sum(sizes) < LEAST_BYTES or max(sizes) > LARGEST_FILE:
        yield from read_each(files, lambda file: read(file, options), options)
        return

    def take(_: File) -> T:
        found: T
        found, notes = next(outcomes)
        for note in notes:
            options.note(note)
        if isinstance(found, SwarmError):
            raise found
        return found

    choices = replace(options, progress=_ignore, note=_ignore, refuse=stop)  # the caller's cannot be sent to a process
    try:
        with process_pool(count, "spawn") as submit:
            outcomes = _outcomes(files, partial(_read_all, read, choices), submit)
            yield from read_each(files, take, options)
    except BrokenProcessPool:
        raise SwarmError("A worker process died, perhaps for lack of memory. Import fewer files.") from None


def _outcomes(
    files: Sequence[File], read_all: Callable[[list[File]], list[Outcome]], submit: Submit
) -> Iterator[Outcome]:
    """Great Expectations is loaded while the first files are read, when this process would only wait."""
    waiting: deque[tuple[Future[list[Outcome]], int]] = deque()
    for group in _groups(files):
        waiting.append((submit(partial(read_all, group)), sum(file.size for file in group)))
        while sum(size for _, size in waiting) > BYTES_AHEAD:
            load_checks()
            yield from waiting.popleft()[0].result()
    load_checks()
    while waiting:
        yield from waiting.popleft()[0].result()


def _groups(files: Sequence[File]) -> Iterator[list[File]]:
    starts = accumulate((file.size for file in files), initial=0)
    for _, group in groupby(zip(starts, files, strict=False), key=lambda pair: pair[0] // BYTES_A_TASK):
        yield [file for _, file in group]


def _read_all(read: Read[Any], options: ImportOptions, files: list[File]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for file in files:
        notes: list[str] = []
        try:
            outcomes.append((read(file, replace(options, note=notes.append)), notes))
        except SwarmError as refusal:
            outcomes.append((SwarmError(str(refusal)), notes))
    return outcomes


def _ignore(_: str) -> None:
    pass
