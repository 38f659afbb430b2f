"""One analyst's opinions over a range of days, as grids and as table rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from swarm_pipeline.core.calendar import Days
from swarm_pipeline.market.cells import cell_rows, places_in, to_grid
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.store.tables.book import STANCES

ABSTAIN, FAILED, BEARISH, NEUTRAL, BULLISH = range(len(STANCES))


@dataclass(frozen=True)
class Signals:
    analyst: str
    stance: Grid  # int8, indexing STANCES
    score: Grid  # from -1 to 1; NaN where the analyst abstained or failed
    confidence: Grid  # from 0 to 1
    reasons: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by cell, where no scorecard can render it

    @classmethod
    def silent(cls, analyst: str, shape: tuple[int, int]) -> "Signals":
        """Those of an analyst who abstains everywhere."""
        stance, score = np.full(shape, ABSTAIN, np.int8), np.full(shape, np.nan, np.float32)
        return cls(analyst, stance, score, np.zeros(shape, np.float32))

    def to_rows(self, days: Days, tickers: Sequence[str]) -> pd.DataFrame:
        rows = cell_rows(days, tickers, score=self.score, confidence=self.confidence)
        rows["analyst"] = self.analyst
        rows["stance"] = pd.Categorical.from_codes(self.stance.ravel(), STANCES)
        reasons = {row * len(tickers) + column: reason for (row, column), reason in self.reasons.items()}
        rows["reason"] = pd.Series(reasons, dtype="str")
        return rows

    @classmethod
    def from_rows(cls, analyst: str, rows: pd.DataFrame, days: Days, tickers: Sequence[str]) -> "Signals":
        """Read stored rows. A cell without one counts as failed, so that a half-run swarm cannot make a quorum."""
        rows = rows.assign(stance=places_in(STANCES, rows.stance))
        blanks = {"stance": np.int8(FAILED), "score": np.float32("nan"), "confidence": np.float32(0)}
        stance, score, confidence = to_grid(rows, days, tickers, blanks).values()
        return cls(analyst, stance, score, confidence)
