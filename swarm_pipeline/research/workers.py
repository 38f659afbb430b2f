"""Work on all cores."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.processes import cores, process_pool

Result = TypeVar("Result")


def in_processes(tasks: Sequence[Callable[[], Result]], workers: int | None = None) -> list[Result]:
    """Runs each task in a fresh process of its own, and returns the results in the tasks' order."""
    # Delta's threads do not survive a plain fork. A fork server has never used them, and imports only once.
    multiprocessing.set_forkserver_preload(["swarm_pipeline.research.preload"])
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    try:
        with process_pool(min(workers or cores(), len(tasks)), method, tasks_each=1) as submit:
            futures = [submit(task) for task in tasks]
            return [each.result() for each in futures]
    except BrokenProcessPool:
        raise SwarmError("A worker process died, perhaps for lack of memory. Try again with --workers 1.") from None
