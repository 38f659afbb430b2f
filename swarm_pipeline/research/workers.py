"""Work on all cores."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from swarm_pipeline.core.errors import SwarmError

Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_processes(tasks: Sequence[Callable[[], Result]], workers: int | None = None) -> list[Result]:
    """Each task gets a process of its own, which remembers nothing of this one. Results keep the tasks' order."""
    # Delta's threads do not survive a plain fork. A fork server has never used them, and imports only once.
    multiprocessing.set_forkserver_preload(["swarm_pipeline.research.warm_up"])
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    size = min(workers or cores(), len(tasks))
    pool = ProcessPoolExecutor(size, multiprocessing.get_context(method), max_tasks_per_child=1)
    try:
        return [each.result() for each in [pool.submit(task) for task in tasks]]
    except BrokenProcessPool:
        raise SwarmError("A worker process died, perhaps for lack of memory. Try again with --workers 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)
