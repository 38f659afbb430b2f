"""In a large universe, the scorecards choose which tickers are worth a model's time."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from swarm_pipeline.analysts.backdrop import Backdrop
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.view import MarketView


class Shortlist(NamedTuple):
    """Days of the window by tickers. A cell in neither keeps its scorecards, which can close a position there."""

    chosen: Grid
    waiting: Grid  # the scorecards might open a position, which they must not do without the model


def shortlist(roster: Sequence[Scorecard], view: MarketView, settings: Settings, held: Collection[str]) -> Shortlist:
    shape = (len(view.days[view.window]), len(view.tickers))
    if len(view.tickers) <= settings.llm.shortlist:
        return Shortlist(np.ones(shape, bool), np.zeros(shape, bool))
    total, weight = np.zeros((2, *shape), np.float32)
    for analyst in [each for each in roster if not isinstance(each, Backdrop)] or roster:
        signals = analyst.signals(view, view.window)
        total += np.nan_to_num(signals.score) * signals.confidence
        weight += signals.confidence
    with np.errstate(invalid="ignore"):
        appeal = (np.abs(total) if settings.limits.allow_shorts else total) / weight

    chosen = np.zeros(shape, bool)
    np.put_along_axis(chosen, np.argsort(-appeal, axis=1, kind="stable")[:, : settings.llm.shortlist], True, axis=1)
    chosen |= np.isin(view.tickers, list(held))
    return Shortlist(chosen, ~chosen & (appeal > 0))
