"""Adds up a scorecard's criteria over days and tickers.

Criteria that change only when a company files are added up once for each filing, and the rest cell by cell.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from swarm_pipeline.analysts.criterion import Criterion
from swarm_pipeline.market.accounts import Accounts, FilingFeature
from swarm_pipeline.market.business import ANY, OPERATING, Business, business_by_filing, businesses
from swarm_pipeline.market.catalogue import is_unknown
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import at_least, narrowed
from swarm_pipeline.market.view import MarketView


class Sums(NamedTuple):
    score: Grid  # the weighted mean of the known criteria; NaN without any
    coverage: Grid  # the known share of the weight that applies; NaN where none applies
    conditions_hold: Grid  # all are known to be met
    conditions_fail: Grid  # at least one is known not to be


class Tally:
    def __init__(self, criteria: Sequence[Criterion], view: MarketView) -> None:
        self._view = view
        readable = [each for each in criteria if not is_unknown(each.feature, view)]
        self._daily = [each for each in readable if not isinstance(each.feature, FilingFeature)]
        self._by_filing = _by_filing(readable, view) if len(self._daily) < len(readable) else None
        self._kinds = view.shared(businesses) if any(each.only != ANY for each in criteria) else None
        # By the value of a kind of business: the weight that applies to it, and the number of conditions.
        self._weights, self._conditions = np.zeros((2, ANY.value), np.float32)
        self.most_coverage = 0.0  # that any cell can have
        for kind in Business:
            self._weights[kind.value] = weight = sum(each.weight for each in criteria if kind in each.only)
            known = sum(each.weight for each in readable if kind in each.only)
            self.most_coverage = max(self.most_coverage, known and known / weight)
            self._conditions[kind.value] = sum(each.required is not None for each in criteria if kind in each.only)

    def over(self, rows: slice) -> Sums:
        view = self._view
        kinds = np.array(OPERATING.value) if self._kinds is None else self._kinds[rows]
        if self._by_filing is None:
            sums = np.zeros((4, len(view.days[rows]), len(view.tickers)), np.float32)
        else:
            sums = self._by_filing.take(view.shared(Accounts).current[rows], axis=1, mode="wrap")
        _add(sums, ((each, narrowed(each.feature.on(view, rows))) for each in self._daily), kinds)
        total, known, met, failed = sums
        with np.errstate(invalid="ignore"):
            score, coverage = np.clip(total / known, -1, 1), known / self._weights.take(kinds)
        return Sums(score, coverage, met == self._conditions.take(kinds), failed > 0)


def _by_filing(criteria: Sequence[Criterion], view: MarketView) -> Grid:
    """The sums for each filing, and then zeros for the cells that have none."""
    kinds = business_by_filing(view.shared(Accounts))
    sums = np.zeros((4, len(kinds) + 1), np.float32)
    figures = [
        (each, view.shared(each.feature.by_filing)[:-1]) for each in criteria if isinstance(each.feature, FilingFeature)
    ]
    _add(sums[:, :-1], figures, kinds)
    return sums


def _add(sums: Grid, figures: Iterable[tuple[Criterion, Grid]], kinds: Grid) -> None:
    """Add each criterion to the weighted total of scores, the known weight, and the conditions met and failed."""
    total, known, met, failed = sums
    for criterion, values in figures:
        counts = values == values
        if criterion.only != ANY:
            counts = counts & criterion.only.includes(kinds)
        weights = counts * np.float32(criterion.weight)
        total += at_least(criterion.score(values), -1) * weights
        known += weights
        if criterion.required is not None:
            holds = criterion.holds(values)
            met += counts & holds
            failed += counts & ~holds
