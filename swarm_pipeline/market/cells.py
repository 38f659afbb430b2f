"""Between grids and tables that have one row per day and ticker."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from swarm_pipeline.core.calendar import Days
from swarm_pipeline.market.feature import Grid


def cell_rows(days: Days, tickers: Sequence[str], /, **grids: Grid) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "date": np.repeat(days, len(tickers)),
            "ticker": pd.Categorical.from_codes(np.tile(np.arange(len(tickers)), len(days)), tickers),
            **{name: grid.ravel() for name, grid in grids.items()},
        }
    )


def to_grid(rows: pd.DataFrame, days: Days, tickers: Sequence[str], blanks: Mapping[str, Any]) -> dict[str, Grid]:
    """A grid for each column in `blanks`, which gives its type and its value where there is no row."""
    row = pd.DatetimeIndex(days).get_indexer(rows.date)
    column = pd.Index(tickers).get_indexer(rows.ticker)
    inside = (row >= 0) & (column >= 0)
    grids = {name: np.full((len(days), len(tickers)), blank) for name, blank in blanks.items()}
    for name, grid in grids.items():
        grid[row[inside], column[inside]] = rows[name].to_numpy()[inside]
    return grids
