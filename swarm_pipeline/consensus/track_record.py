"""Each analyst's weight on each day, learned from the calls that had been realised by then."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swarm_pipeline.analysts.backdrop import Backdrop
from swarm_pipeline.analysts.scorecard import TAKES_A_SIDE, Scorecard
from swarm_pipeline.consensus.calls import FULL_SCORE, Calls, outcomes
from swarm_pipeline.consensus.voices import voices
from swarm_pipeline.core import calendar
from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import divide, rolling_sum
from swarm_pipeline.market.view import MarketView

LARGEST_MOVE = 1000  # basis points: one takeover must not make a reputation
IDLE_DAYS = 5  # every record starts with these, on which it earned nothing
MOST_SKILL = 20
LEAST_RANKED = 3
DECIMALS = 4


class TrackRecord:
    """`weight`, `voice` and `skill` are days of the window by analysts.

    The calls of one day in every `horizon` are judged, so that no return counts twice. A ticker's own analysts are
    judged against the benchmark, and the backdrop on the plain return.
    """

    def __init__(self, view: MarketView, roster: Sequence[Scorecard], calls: Calls, settings: ConsensusSettings):
        self._view, self._calls, self._settings = view, calls, settings
        self._names = [analyst.name for analyst in roster]
        self._window = slice(view.window.start - calls.rows.start, None)

        on_calendar = calendar.all_days().searchsorted(view.days[calls.rows])
        made = np.flatnonzero(on_calendar[: -settings.horizon] % settings.horizon == 0)
        self._judged_on = made + settings.horizon
        plain, relative = (each[calls.rows][self._judged_on] for each in outcomes(view, settings.horizon))
        self._returns = [plain if isinstance(analyst, Backdrop) else relative for analyst in roster]
        self._scores = calls.score[made].transpose(1, 0, 2)
        self._judged = calls.spoke[made].transpose(1, 0, 2) & ~np.isnan(plain)

        start = np.array([settings.weights.get(name, 1.0) for name in self._names])
        self.skill = self._skill()
        self.voice = voices(calls, start > 0, settings)[self._window].round(DECIMALS)
        self.weight = start * (np.exp(settings.learning_rate * self.skill) * self.voice).round(DECIMALS)

    def to_rows(self) -> pd.DataFrame:
        calls, lookback = self._calls, self._settings.lookback
        sides = np.sign(self._scores) * (self._judged & (np.abs(self._scores) >= TAKES_A_SIDE * FULL_SCORE))
        sided = self._so_far((sides != 0).sum(axis=2))
        hits = np.array([(side * each > 0).sum(axis=1) for side, each in zip(sides, self._returns, strict=True)])
        correlations = np.array(list(map(_rank_correlations, self._scores, self._returns, self._judged)))
        ranked = self._so_far(~np.isnan(correlations))
        priced = (~np.isnan(self._view.price[calls.rows])).sum(axis=1, keepdims=True)
        spoken, possible = (rolling_sum(each, lookback)[self._window] for each in (calls.spoke.sum(axis=2), priced))
        columns = {
            "weight": self.weight,
            "voice": self.voice * (spoken > 0),
            "skill": self.skill,
            "calls": sided,
            "hit_rate": divide(self._so_far(hits), sided),
            "rank_correlation": divide(self._so_far(np.rint(np.nan_to_num(correlations) * 1e6)), ranked) / 1e6,
            "coverage": divide(spoken, possible),
            "bullish_share": divide(self._so_far((sides > 0).sum(axis=2)), sided),
        }
        days = self._view.days[self._view.window]
        cells = {"date": days.repeat(len(self._names)), "analyst": self._names * len(days)}
        return pd.DataFrame(cells | {name: grid.ravel().round(DECIMALS) for name, grid in columns.items()})

    def _skill(self) -> Grid:
        """How many standard errors above nothing its scores have earned, with each judged day as one observation.

        A short or erratic record cannot get far from zero, which shrinks its weight towards the start.
        """
        earned = [
            (score * np.nan_to_num(returns).clip(-LARGEST_MOVE, LARGEST_MOVE)).sum(axis=1, dtype=float)
            for score, returns in zip(self._scores, self._returns, strict=True)
        ]
        payoffs = np.rint(earned / np.maximum(self._judged.sum(axis=2), 1))
        total, squares = self._so_far(payoffs), self._so_far(payoffs**2)
        days = self._so_far(self._judged.sum(axis=2) > 0)
        error = np.sqrt(squares - total.astype(float) ** 2 / (days + IDLE_DAYS))
        return np.nan_to_num(divide(total, error)).clip(-MOST_SKILL, MOST_SKILL)

    def _so_far(self, by_judged_day: Grid) -> Grid:
        """From analysts by judged days, to each day's total over its lookback."""
        daily = np.zeros(self._calls.score.shape[:2], np.int64)
        daily[self._judged_on] = by_judged_day.T
        return rolling_sum(daily, self._settings.lookback)[self._window]


def _rank_correlations(scores: Grid, returns: Grid, judged: Grid) -> Grid:
    """Spearman's, across each day's tickers."""
    count = judged.sum(axis=1, keepdims=True)
    first, second = (
        np.nan_to_num(pd.DataFrame(np.where(judged, each, np.nan)).rank(axis=1).to_numpy() - (count + 1) / 2)
        for each in (scores, returns)
    )
    spread = np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    return np.where(count[:, 0] >= LEAST_RANKED, divide((first * second).sum(axis=1), spread), np.nan)
