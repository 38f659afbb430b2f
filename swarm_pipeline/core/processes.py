"""A pool of worker processes that ends cleanly on Ctrl-C, and does not outlive the process that started it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from swarm_pipeline.core.garbage import collect_rarely

Submit = Callable[[Callable[[], Any]], Future[Any]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(size: int, method: str, tasks_each: int | None = None) -> Iterator[Submit]:
    """Gives the function that submits a task. `method` is one of multiprocessing's ways to start a process."""
    pool = ProcessPoolExecutor(size, multiprocessing.get_context(method), _begin_work, max_tasks_per_child=tasks_each)
    others = set(multiprocessing.active_children())

    def submit(task: Callable[[], Any]) -> Future[Any]:
        with _interrupts_held():  # a worker that is half started could not be ended
            return pool.submit(task)

    try:
        yield submit
    except KeyboardInterrupt:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Puts Ctrl-C off until the block ends. A process that is started in it never hears one, and is ended from here."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[bool] = []
    before = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        with _blocked():
            yield
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        raise KeyboardInterrupt


@contextmanager
def _blocked() -> Iterator[None]:
    """Children inherit a blocked signal, but not a handler. Windows cannot block one."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin_work() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
