"""What the analysts said in the past, and what came of it.

Scores and returns are rounded to whole numbers here. Sums of whole numbers are exact in any order, so nothing that is
learned from them depends on where a range starts.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from swarm_pipeline.analysts.scorecard import LONGEST_HORIZON
from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import at_least, is_blank, row_blocks
from swarm_pipeline.market.prices import adjusted_bars
from swarm_pipeline.market.view import MarketView, hindsight

FULL_SCORE = 40  # its square, summed over 10,000 tickers, is still exact in float32
BASIS_POINTS = 10_000


@dataclass(frozen=True)
class Calls:
    """Every analyst's scores as days by analysts by tickers, over `rows` of the view: the lookback and the window."""

    rows: slice
    score: Grid  # from -FULL_SCORE to FULL_SCORE, and 0 where nothing was said
    spoke: Grid

    @classmethod
    def collect(cls, rows: slice, shape: tuple[int, int], scores: Iterable[Grid]) -> "Calls":
        """Gather a grid of scores from each analyst. `shape` is the number of analysts and of tickers."""
        full_shape = (rows.stop - rows.start, *shape)
        calls = cls(rows, np.zeros(full_shape, np.int8), np.zeros(full_shape, bool))
        for place, score in enumerate(scores):
            for block in () if is_blank(score) else row_blocks(0, *score.shape):
                calls.spoke[block, place] = spoke = score[block] == score[block]
                calls.score[block, place] = np.rint(at_least(score[block], -1) * FULL_SCORE).astype(np.int8) * spoke
        return calls


def lookback_rows(view: MarketView, settings: ConsensusSettings) -> slice:
    """The rows before the window whose calls bear on it."""
    return slice(max(view.window.start - reach(settings), 0), view.window.start)


def reach(settings: ConsensusSettings) -> int:
    """The most trading days for which a call can affect the weights: until it is judged, and a lookback more."""
    return settings.lookback + LONGEST_HORIZON


def outcomes(view: MarketView, horizon: int, rows: Grid | None = None) -> tuple[Grid, Grid]:
    """The return of a call made `horizon` days before each row, and that return over the benchmark's, in basis points.

    It runs from that day's open, the first price that the call could trade at, to the last close that the row knows.
    `rows` asks for some of the view's rows only.
    """
    rows = np.arange(len(view.days)) if rows is None else rows
    own, index = _return_to(view, rows, horizon), _return_to(view.index, rows + view.index.window.start, horizon)
    return np.rint(own * BASIS_POINTS), np.rint((own - np.nan_to_num(index)) * BASIS_POINTS)


def _return_to(view: MarketView, rows: Grid, horizon: int) -> Grid:
    bars, made = view.shared(adjusted_bars), np.maximum(rows - horizon, 0)
    # A day's bar is on the next row of the adjusted bars.
    opens = hindsight(view).open[made] * bars.factor[np.minimum(made + 1, rows)]
    with np.errstate(all="ignore"):
        growth = bars.close[rows].astype(np.float32) / opens.astype(np.float32)
    return np.where((rows >= horizon)[:, None], growth - 1, np.nan)
