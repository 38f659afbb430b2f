"""Arithmetic down the days of a grid. Every function looks backwards only."""

import numpy as np
import pandas as pd

from swarm_pipeline.market.feature import Grid


def lag(values: Grid, days: int = 1) -> Grid:
    lagged = np.full(values.shape, np.nan, np.result_type(values, np.float32))
    lagged[days:] = values[: max(len(values) - days, 0)]
    return lagged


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


def change(values: Grid, days: int) -> Grid:
    return divide(values, lag(values, days)) - 1


def rolling_sum(values: Grid, days: int) -> Grid:
    """The sum over the last `days` rows, of values that are all known."""
    exact = {"b": np.int32, "i": np.int64}.get(values.dtype.kind, np.float64)
    totals: Grid = np.cumsum(values, axis=0, dtype=exact)
    totals[days:] -= totals[: max(len(totals) - days, 0)].copy()
    return totals


def rolling_mean(values: Grid, days: int) -> Grid:
    """Unknown until the window is four fifths full."""
    known = ~np.isnan(values)
    count = rolling_sum(known, days)
    mean: Grid = rolling_sum(np.where(known, values, 0), days) / np.where(count >= 0.8 * days, count, np.nan)
    return mean


def rolling_deviation(values: Grid, days: int) -> Grid:
    wide = values.astype(np.float64)
    deviation: Grid = np.sqrt(np.maximum(rolling_mean(wide**2, days) - rolling_mean(wide, days) ** 2, 0))
    return deviation


def rolling_max(values: Grid, days: int) -> Grid:
    """The highest known value in the last `days` rows, by doubling the window."""
    highest, covered = values.copy(), 1
    while covered < days:
        step = min(covered, days - covered)
        highest[step:] = np.fmax(highest[step:], highest[: max(len(highest) - step, 0)])
        covered += step
    return highest


def smooth(values: Grid, span: int) -> Grid:
    """An exponential moving average that skips gaps, and is unknown until it has seen `span` values."""
    average: Grid = (
        pd.DataFrame(values).ewm(span=span, min_periods=span, adjust=False, ignore_na=True).mean().to_numpy()
    )
    return np.ascontiguousarray(average)
