"""Each analyst's weight on each day, learned from the calls that had been realised by then."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from swarm_pipeline.analysts.backdrop import Backdrop
from swarm_pipeline.analysts.scorecard import MONTH, TAKES_A_SIDE, WEEK, Scorecard
from swarm_pipeline.consensus.calls import FULL_SCORE, Calls, outcomes
from swarm_pipeline.consensus.voices import declared_voices, score_products, voices
from swarm_pipeline.core import calendar
from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import divide, rolling_sum
from swarm_pipeline.market.view import SHORT_LIST, MarketView

LARGEST_WEEKLY_MOVE = 1000  # basis points: one takeover must not make a reputation
IDLE_HORIZONS = 5  # every record starts with these, in which it earned nothing
FULL_RECORD = 100  # bullish or bearish calls; with fewer, skill counts in proportion
MOST_SKILL = 20
LEAST_RANKED = 3
DECIMALS = 4

Outcomes = dict[int, tuple[Grid, Grid, Grid]]  # by horizon: the rows whose calls are judged, and their `outcomes`


class Totals(NamedTuple):
    """All that is learned from, with a row for each day of the calls. Those of separate tickers add up exactly."""

    products: Grid  # from `score_products`
    earned: Grid  # by analyst: its scores times their returns, on the day that those became known
    judged: Grid  # by analyst: how many tickers that was
    sided: Grid  # by analyst: how many of those calls were bullish or bearish

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*map(np.add, self, other))


class Learned(NamedTuple):
    """Days of the window by analysts."""

    weight: Grid
    voice: Grid
    skill: Grid  # how many standard errors above nothing its scores have earned


class _Judged(NamedTuple):
    """One analyst's realised calls. The grids have a row for each day whose calls are judged."""

    horizon: int
    known_on: Grid  # the row of the calls from which each outcome is known
    scores: Grid
    returns: Grid
    counted: Grid  # where it spoke and the return is known

    @property
    def takes_a_side(self) -> Grid:
        sided: Grid = self.counted & (np.abs(self.scores) >= TAKES_A_SIDE * FULL_SCORE)
        return sided


def realised(view: MarketView, roster: Sequence[Scorecard], rows: slice, settings: ConsensusSettings) -> Outcomes:
    """What came of the calls on those rows of the view, over each of the roster's horizons."""
    on_calendar, found = calendar.all_days().searchsorted(view.days[rows]), {}
    for horizon in {analyst.horizon or settings.horizon for analyst in roster}:
        made = np.flatnonzero(on_calendar[:-horizon] % _spacing(horizon) == 0)
        found[horizon] = made, *outcomes(view, horizon, rows.start + made + horizon)
    return found


def totals_of(roster: Sequence[Scorecard], calls: Calls, found: Outcomes, settings: ConsensusSettings) -> Totals:
    earned, tickers, sided = np.zeros((3, *calls.score.shape[:2]))
    for place, judged in enumerate(_judge(roster, calls, found, settings)):
        largest = round(LARGEST_WEEKLY_MOVE * max(judged.horizon / WEEK, 1) ** 0.5)
        returns = np.nan_to_num(judged.returns).clip(-largest, largest)
        earned[judged.known_on, place] = (judged.scores * returns).sum(axis=1, dtype=float)
        tickers[judged.known_on, place] = judged.counted.sum(axis=1)
        sided[judged.known_on, place] = judged.takes_a_side.sum(axis=1)
    return Totals(score_products(calls), earned, tickers, sided)


def learn(view: MarketView, roster: Sequence[Scorecard], totals: Totals, settings: ConsensusSettings) -> Learned:
    """The totals' last rows are the view's window. On a short list of tickers the weights do not follow the record."""
    window = slice(view.window.start - view.window.stop, None)
    start = np.array([settings.weights.get(analyst.name, 1.0) for analyst in roster])
    voice = voices(totals.products, window, start > 0, settings).round(DECIMALS)
    skill = _skill(totals, [analyst.horizon or settings.horizon for analyst in roster], settings.lookback)[window]
    if len(view.tickers) > SHORT_LIST:
        record = np.minimum(rolling_sum(totals.sided.astype(np.int64), settings.lookback)[window] / FULL_RECORD, 1)
        factor = np.exp(settings.learning_rate * skill * record) * voice
    else:
        factor = np.broadcast_to(declared_voices(roster, start > 0, settings), voice.shape)
    return Learned(start * factor.round(DECIMALS), voice, skill)


class TrackRecord:
    """What is `Learned` from the calls, and the table that shows how each analyst has done."""

    def __init__(self, view: MarketView, roster: Sequence[Scorecard], calls: Calls, settings: ConsensusSettings):
        self._view, self._roster, self._calls, self._settings = view, roster, calls, settings
        self._window = slice(view.window.start - calls.rows.start, None)
        self._outcomes = realised(view, roster, calls.rows, settings)
        totals = totals_of(roster, calls, self._outcomes, settings)
        self.weight, self.voice, self.skill = learn(view, roster, totals, settings)

    def to_rows(self) -> pd.DataFrame:
        calls, lookback = self._calls, self._settings.lookback
        priced = (~np.isnan(self._view.price[calls.rows])).sum(axis=1, keepdims=True)
        spoken, possible = (rolling_sum(each, lookback)[self._window] for each in (calls.spoke.sum(axis=2), priced))
        judged = _judge(self._roster, calls, self._outcomes, self._settings)
        sided, hit_rate, correlation, bullish_share = np.stack(list(map(self._results, judged)), axis=2)
        columns = {
            "weight": self.weight,
            "voice": self.voice * (spoken > 0),
            "skill": self.skill,
            "calls": sided.astype(int),
            "hit_rate": hit_rate,
            "rank_correlation": correlation,
            "coverage": divide(spoken, possible),
            "bullish_share": bullish_share,
        }
        days, names = self._view.days[self._view.window], [analyst.name for analyst in self._roster]
        cells = {"date": days.repeat(len(names)), "analyst": names * len(days)}
        return pd.DataFrame(cells | {name: grid.ravel().round(DECIMALS) for name, grid in columns.items()})

    def _results(self, judged: _Judged) -> Grid:
        """For each day: the bullish or bearish calls, their hit rate, the rank correlation and the bullish share."""
        sides = np.sign(judged.scores) * judged.takes_a_side
        sided, hits, bullish = (
            self._so_far(judged, each.sum(axis=1)) for each in (sides != 0, sides * judged.returns > 0, sides > 0)
        )
        correlations = _rank_correlations(judged.scores, judged.returns, judged.counted)
        millionths = self._so_far(judged, np.rint(np.nan_to_num(correlations) * 1e6))
        correlation = divide(millionths, self._so_far(judged, ~np.isnan(correlations))) / 1e6
        return np.array([sided, divide(hits, sided), correlation, divide(bullish, sided)])

    def _so_far(self, judged: _Judged, by_judged_day: Grid) -> Grid:
        """For each day of the window, the total of what became known over its lookback."""
        daily = np.zeros(len(self._calls.score), np.int64)
        daily[judged.known_on] = by_judged_day
        return rolling_sum(daily, self._settings.lookback)[self._window]


def _judge(
    roster: Sequence[Scorecard], calls: Calls, found: Outcomes, settings: ConsensusSettings
) -> Iterator[_Judged]:
    """Each over its own horizon: a ticker's own analysts against the benchmark, the backdrop on the plain return."""
    for place, analyst in enumerate(roster):
        horizon = analyst.horizon or settings.horizon
        made, plain, relative = found[horizon]
        returns = plain if isinstance(analyst, Backdrop) else relative
        counted = calls.spoke[made, place] & ~np.isnan(plain)
        yield _Judged(horizon, made + horizon, calls.score[made, place], returns, counted)


def _skill(totals: Totals, horizons: Sequence[int], lookback: int) -> Grid:
    """Judged days whose returns overlap count together as one observation.

    A short or erratic record cannot get far from zero, which shrinks its weight towards the start.
    """
    overlap = np.array([horizon / _spacing(horizon) for horizon in horizons])
    payoffs = np.rint(totals.earned / np.maximum(totals.judged, 1)).astype(np.int64)
    total, squares, days = (rolling_sum(each, lookback) for each in (payoffs, payoffs**2, totals.judged > 0))
    error = np.sqrt((squares - total.astype(float) ** 2 / (days + IDLE_HORIZONS * overlap)) * overlap)
    return np.nan_to_num(divide(total, error)).clip(-MOST_SKILL, MOST_SKILL)


def _spacing(horizon: int) -> int:
    """The trading days from one judged day to the next."""
    return min(horizon, MONTH)


def _rank_correlations(scores: Grid, returns: Grid, counted: Grid) -> Grid:
    """Spearman's correlation of scores with returns, across each day's tickers."""
    count = counted.sum(axis=1, keepdims=True)
    first, second = (
        np.nan_to_num(pd.DataFrame(np.where(counted, each, np.nan)).rank(axis=1).to_numpy(float) - (count + 1) / 2)
        for each in (scores, returns)
    )
    spread = np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    return np.where(count[:, 0] >= LEAST_RANKED, divide((first * second).sum(axis=1), spread), np.nan)
