"""What the analysts said in the past, and what came of it.

Scores and returns are rounded to whole numbers here. Sums of whole numbers are exact in any order, so nothing that is
learned from them depends on where a range starts.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import lag
from swarm_pipeline.market.prices import adjusted, adjusted_bars
from swarm_pipeline.market.view import MarketView

FULL_SCORE = 40  # its square, summed over 10,000 tickers, is still exact in float32
BASIS_POINTS = 10_000


@dataclass(frozen=True)
class Calls:
    """Days by analysts by tickers, over `rows` of the view: the lookback and then the window."""

    rows: slice
    score: Grid  # from -FULL_SCORE to FULL_SCORE, and 0 where nothing was said
    spoke: Grid

    @classmethod
    def collect(cls, rows: slice, shape: tuple[int, int], scores: Iterable[Grid]) -> "Calls":
        """From each analyst's scores in turn."""
        full_shape = (rows.stop - rows.start, *shape)
        calls = cls(rows, np.zeros(full_shape, np.int8), np.zeros(full_shape, bool))
        for place, score in enumerate(scores):
            calls.spoke[:, place] = spoke = ~np.isnan(score)
            calls.score[:, place] = np.where(spoke, np.rint(score * FULL_SCORE), 0)
        return calls


def lookback_rows(view: MarketView, settings: ConsensusSettings) -> slice:
    """The rows before the window whose calls bear on it."""
    return slice(max(view.window.start - reach(settings), 0), view.window.start)


def reach(settings: ConsensusSettings) -> int:
    """For how many trading days a call bears on the weights."""
    return settings.lookback + settings.horizon


def outcomes(view: MarketView, horizon: int) -> tuple[Grid, Grid]:
    """What came of a call made `horizon` days before each row: the return, and the return over the benchmark's.

    It runs from that day's open, the first price that the call could trade at, to the last close that the row knows.
    """
    own, index = _return_since(view, horizon), _return_since(view.index, horizon)[view.index.window]
    return np.rint(own * BASIS_POINTS), np.rint((own - np.nan_to_num(index)) * BASIS_POINTS)


def _return_since(view: MarketView, horizon: int) -> Grid:
    bars = view.shared(adjusted_bars)
    growth: Grid = bars.close.astype(np.float32) / lag(adjusted(view, "open"), horizon - 1)
    return growth - 1
