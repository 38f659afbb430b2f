"""Replays weights that were worked out elsewhere, through the same gate and simulator."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from swarm_pipeline.consensus.result import Opinion
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.orders import ProposedOrder
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.core.symbols import canonical
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.pipeline.replay import Replay, opening_ledger, replay
from swarm_pipeline.portfolio.targets import follow_weights
from swarm_pipeline.store.delta import Store
from swarm_pipeline.strategies.decision import Decision
from swarm_pipeline.strategies.stocks.decide import Planning, Today, decide
from swarm_pipeline.strategies.stocks.strategy import DailySimulation, Stocks


class _GivenWeights(Stocks):
    def decide(self, today: Today, account: Account, limits: Limits) -> Decision:
        return decide(today, account, limits, _every_order)


def _every_order(today: Today, account: Account, limits: Limits) -> Iterable[ProposedOrder]:
    """All that the weights call for, room or not, so that the gate names each limit that is in the way."""
    return follow_weights(today.market, today.opinions, account, limits) if today.opinions else ()


def replay_weights(home: Home, weights: pd.DataFrame, view: MarketView | None = None) -> Replay:
    """Replays a table of portfolio weights through the gate and the simulated broker.

    `weights` has a row per day and a column per ticker: the signed share of equity to hold from that day's open. A
    missing value or day leaves the holding as it is. Replays over the same days and tickers can share a `view`.
    """
    view, weights = view or view_for(home, weights), labelled(weights)
    days = pd.DatetimeIndex(view.days[view.window]).get_indexer(weights.index)
    if (days < 0).any():
        raise SwarmError(
            f"The weights have a row for {weights.index[days < 0][0]:%Y-%m-%d}, which is not a trading day."
        )
    by_day = _opinions(days, list(weights.columns), weights.to_numpy(float))

    def adviser(day: int, _: Account) -> dict[str, Opinion]:
        return by_day.get(day, {})

    return replay(
        DailySimulation(_GivenWeights(), view, opening_ledger(home), adviser, home.settings, Planning()), view
    )


def view_for(home: Home, weights: pd.DataFrame) -> MarketView:
    weights = labelled(weights)
    days, tickers = weights.index, list(weights.columns)
    if weights.empty or days.has_duplicates or len(set(tickers)) < len(tickers):
        raise SwarmError("The weights need one row for each day and one column for each ticker.")
    first, last, settings = days.min().date(), days.max().date(), home.settings
    return MarketView(Store(home.data), tickers, first, last, settings.benchmark, listed=settings.tickers)


def _opinions(days: Grid, tickers: list[str], weights: Grid) -> dict[int, dict[str, Opinion]]:
    """Each day's weights as opinions, largest first."""
    rows, columns = np.divmod(np.flatnonzero(weights == weights), len(tickers))
    if np.isinf(given := weights[rows, columns]).any():
        raise SwarmError("The weights hold an infinite value. Give shares of equity, such as 0.05.")
    order = np.lexsort((-np.abs(given), rows))
    opinion = cache(lambda weight: Opinion(weight, 1.0, (weight > 0) - (weight < 0), weight, "given weight"))
    by_day: dict[int, dict[str, Opinion]] = defaultdict(dict)
    for day, column, weight in zip(*(each[order].tolist() for each in (days[rows], columns, given)), strict=True):
        by_day[day][tickers[column]] = opinion(weight)
    return by_day


def labelled(weights: pd.DataFrame) -> pd.DataFrame:
    """The weights, with days and tickers spelled as the replay's tables have them."""
    days = pd.DatetimeIndex(weights.index).tz_localize(None).normalize()
    return weights.set_axis(days).set_axis([canonical(str(name)) for name in weights.columns], axis="columns")
