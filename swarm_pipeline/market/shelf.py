"""Keeps the grids of a market that is worked through in parts, on disk if they are too many for memory."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock

import numpy as np

from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import row_blocks


class Shelf:
    """`parts` are the columns of each part. With a `folder`, the grids go into a nameless file there.

    That file is gone once the shelf is, even if the process is killed.
    """

    def __init__(self, parts: Sequence[Grid], folder: Path | None = None) -> None:
        self._parts, self._order = parts, np.argsort(np.concatenate(parts))
        self._getters: dict[tuple[Hashable, int], Callable[[], Grid]] = {}
        self._file, self._lock = folder and TemporaryFile(dir=folder), Lock()  # noqa: SIM115
        if self._file:
            weakref.finalize(self, self._file.close)

    def put(self, name: Hashable, part: int, grid: Grid) -> None:
        if _repeats(grid, first := grid[:, :1]):  # as for an analyst with nothing to read
            least = first[:1] if _repeats(first, first[:1]) else first
            self._getters[name, part] = np.broadcast_to(least.copy(), grid.shape).view
        else:
            self._getters[name, part] = self._stored(grid) if self._file else grid.view

    def get(self, name: Hashable, part: int) -> Grid:
        return self._getters[name, part]()

    def whole(self, name: Hashable) -> Grid:
        """The parts' grids as one, with each column in its place."""
        return self.joined([self.get(name, part) for part in range(len(self._parts))])

    def pop(self, name: Hashable) -> Grid:
        """As `whole`, and frees the parts' grids."""
        return self.joined([self._getters.pop((name, part))() for part in range(len(self._parts))])

    def joined(self, grids: Sequence[Grid]) -> Grid:
        whole = np.empty((len(grids[0]), len(self._order)), grids[0].dtype)
        for rows in row_blocks(0, *whole.shape):
            np.hstack([each[rows] for each in grids]).take(self._order, axis=1, out=whole[rows], mode="clip")
        return whole

    def __contains__(self, name: Hashable) -> bool:
        return (name, 0) in self._getters

    def _stored(self, grid: Grid) -> Callable[[], Grid]:
        file, lock, kind, shape = self._file, self._lock, grid.dtype, grid.shape
        assert file
        with lock:
            offset = file.seek(0, 2)
            file.write(np.ascontiguousarray(grid).data)
            file.flush()

        def read() -> Grid:
            with lock:
                return np.asarray(np.memmap(file, kind, "r", offset, shape))

        return read


def _repeats(grid: Grid, part: Grid) -> bool:
    bits, wanted = (each.view(f"u{grid.itemsize}") for each in (grid, part))  # so that NaN equals NaN
    return bool((bits[-1] == wanted[-1]).all() and (bits == wanted).all())
