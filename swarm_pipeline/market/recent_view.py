"""A view of many tickers that keeps only its recent rows, so that a day's run does not hold decades of figures."""

from collections.abc import Callable, Iterable
from copy import copy
from datetime import date
from typing import Self, TypeVar, cast

import numpy as np

from swarm_pipeline.market.catalogue import is_by_ticker, is_unknown
from swarm_pipeline.market.feature import UNKNOWN, Feature, Grid
from swarm_pipeline.market.market_value import market_cap
from swarm_pipeline.market.priced import PricedFeature
from swarm_pipeline.market.prices import AdjustedBars, adjusted_bars, return_21d
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.market.wide_view import WideView
from swarm_pipeline.store.tables.prices import BARS

T = TypeVar("T")


class RecentView(WideView):
    """Call `prepare`, and it then serves wherever a plain view does, with the same values.

    An average of prices never quite forgets, so no look-back short of the first bar would give those values.
    """

    def prepare(self, features: Iterable[Feature]) -> None:
        """Goes through the tickers' whole histories once, for those of the features that need them."""
        read = (market_cap if isinstance(each, PricedFeature) else each for each in features)
        wanted = list(filter(_needs_history, dict.fromkeys([*read, return_21d])))  # breadth reads that return

        def shelve(number: int, part: MarketView) -> None:
            for each in wanted:
                grid = np.broadcast_to(UNKNOWN, part.shape) if is_unknown(each, part) else part[each]
                self._shelve(each, number, grid, part)
                part.forget([each])
            for name, grid in part.shared(adjusted_bars)._asdict().items():
                self._shelve((adjusted_bars, name), number, grid, part)

        self.sweep(shelve)
        self._adjusted_bars = AdjustedBars(*(self.shelf.pop((adjusted_bars, name)) for name in AdjustedBars._fields))

    def starting_on(self, start: date) -> Self:
        """The same rows and figures, with a window that begins on another of its days."""
        hindsight(self)  # the shelf gives up the bars only once
        other = copy(self)
        other.start, other.window = start, self.rows(start, self.end)
        return other

    def shared(self, compute: Callable[[MarketView], T]) -> T:
        return cast(T, self._adjusted_bars) if compute is adjusted_bars else super().shared(compute)

    def _compute(self, feature: Feature) -> Grid:
        if feature in self.shelf:
            return self.shelf.pop(feature)
        if is_by_ticker(feature) and not _needs_history(feature):
            return MarketView._compute(self, feature)
        return super()._compute(feature)


def _needs_history(feature: Feature) -> bool:
    may_read_bars = BARS in feature.sources or not feature.sources
    return may_read_bars and is_by_ticker(feature) and not isinstance(feature, PricedFeature)
