"""Arithmetic down the days of a grid. Every function looks backwards only."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from swarm_pipeline.market.feature import Grid

_CELLS_AT_ONCE = 2**16
_WIDE = 128  # columns; from here on, numpy's own way down each column in turn misses the cache


def row_blocks(first: int, end: int, width: int) -> Iterator[slice]:
    """Those rows, a few at a time, so that what is worked out for each block stays in the cache."""
    step = max(_CELLS_AT_ONCE // width, 1)
    return (slice(start, min(start + step, end)) for start in range(first, end, step))


def narrowed(grid: Grid) -> Grid:
    """One column of a grid that is that column repeated, as a figure of the whole market is. Any other, as it is."""
    return grid if grid.strides[1] else grid[:, :1]


def is_blank(grid: Grid) -> bool:
    """Whether the grid is one NaN repeated, which is how a view and a shelf keep those that are all unknown."""
    return not any(grid.strides) and bool(np.isnan(grid[:1, :1]).all())


def lag(values: Grid, days: int = 1) -> Grid:
    lagged = np.empty(values.shape, np.result_type(values, np.float32))
    lagged[:days] = np.nan
    lagged[days:] = values[: max(len(values) - days, 0)]
    return lagged


def accumulate(operation: np.ufunc, values: Grid) -> Grid:
    """Overwrites `values` with their running sum, product or maximum."""
    if values[:1].size < _WIDE:
        operation.accumulate(values, axis=0, out=values)
    else:
        for before, row in pairwise(values):
            operation(before, row, out=row)
    return values


def forward_fill(values: Grid) -> Grid:
    filled = values.copy()
    gaps = np.isnan(filled)
    for row in np.flatnonzero(gaps[1:].any(axis=1)) + 1:
        np.copyto(filled[row], filled[row - 1], where=gaps[row])
    return filled


def divide(numerator: Grid, denominator: Grid) -> Grid:
    """A ratio that is unknown unless its denominator is positive."""
    ratio: Grid = numerator / np.where(denominator > 0, denominator, np.nan)
    return ratio


def at_least(values: Grid, least: float) -> Grid:
    """With `least` for each lower value and each NaN. numpy is far quicker at this with a row than with a number."""
    raised: Grid = np.fmax(values, np.full(values.shape[-1], least, values.dtype))
    return raised


def change(values: Grid, days: int) -> Grid:
    return divide(values, lag(values, days)) - 1


def rolling_sum(values: Grid, days: int) -> Grid:
    """The sum over the last `days` rows, of values that are all known."""
    exact = {"b": np.int32, "i": np.int64}.get(values.dtype.kind, np.float64)
    return _summed(values.astype(exact), days)


def _summed(values: Grid, days: int) -> Grid:
    totals = accumulate(np.add, values)
    # From the end backwards, each stretch still finds the totals before it, and the grid needs no copy.
    for end in range(len(totals), days, -days):
        start = max(end - days, days)
        totals[start:end] -= totals[start - days : end - days]
    return totals


def rolling_mean(values: Grid, days: int) -> Grid:
    """The mean of the known values in the last `days` rows; unknown until four fifths of them are known."""
    return _means(days, values.astype(float))[0]


def rolling_deviation(values: Grid, days: int) -> Grid:
    mean, variance = _means(days, values.astype(float), np.square(values, dtype=float))
    variance -= np.square(mean, out=mean)
    deviation: Grid = np.sqrt(variance.clip(0, out=variance), out=variance)
    return deviation


def _means(days: int, *grids: Grid) -> tuple[Grid, ...]:
    """Overwrites grids that have the same gaps with their rolling means."""
    gaps = np.isnan(grids[0])
    count = _summed((~gaps).astype(np.float32), days)
    np.copyto(count, np.nan, where=count < ceil(0.8 * days))
    for grid in grids:
        np.copyto(grid, 0, where=gaps)
        np.divide(_summed(grid, days), count, out=grid)
    return grids


def rolling_max(values: Grid, days: int) -> Grid:
    """The highest known value in the last `days` rows, by doubling the window."""
    highest, spare, covered = values.copy(), np.empty_like(values), 1
    while covered < days:
        step = min(covered, days - covered)
        spare[:step] = highest[:step]
        np.fmax(highest[step:], highest[:-step], out=spare[step:])
        highest, spare, covered = spare, highest, covered + step
    return highest


def smooth(values: Grid, span: int) -> Grid:
    """An exponential moving average that skips gaps, and is unknown until it has seen `span` values."""
    frame = pd.DataFrame(np.asfortranarray(values, float), copy=False)  # pandas goes down each column in turn
    return np.ascontiguousarray(frame.ewm(span=span, min_periods=span, adjust=False, ignore_na=True).mean())


def row_of(grid: Grid, row: int) -> Any:
    """One row as a memoryview, the quickest way to single numbers. The copy brings it into the cache in one sweep."""
    return grid[row].copy().data
