"""The one place that tunes how memory is freed. Only processes that the product starts change a setting."""

import atexit
import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_RARELY = 200_000  # new objects from one collection to the next


def collect_rarely() -> None:
    """Loading a run's libraries takes 2.5 s instead of 4.4; see benchmarks/shortcuts.py.

    The large libraries make millions of lasting objects as they load, which the collector would search again and again,
    and once more on exit.
    """
    gc.set_threshold(_RARELY)
    atexit.register(gc.freeze)


def reuse_freed_memory() -> None:
    """For a command that makes and drops thousands of large arrays, and then ends. Call it before its imports.

    glibc would hand each one back to the system, which then has to clear the pages of the next. That is an eighth
    of a large backtest's time. Such a command can also go longer between collections than a server can.
    """
    if gc.get_threshold()[0] != _RARELY:  # the process is not ours
        return
    gc.set_threshold(5 * _RARELY)
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that numpy can use what Arrow frees
        for option, value in ((_M_MMAP_THRESHOLD, 2**25), (_M_TRIM_THRESHOLD, 2**30), (_M_ARENA_MAX, 1)):
            ctypes.CDLL(None).mallopt(option, value)


def return_freed_memory() -> None:
    """Between two stages, where the second one's arrays are too large for the gaps that the first has left."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
