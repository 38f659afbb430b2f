"""An analyst is weighted criteria over the market view. Its score, its reason and its evidence all come from them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swarm_pipeline.analysts.criterion import Criterion, Finding
from swarm_pipeline.analysts.signals import ABSTAIN, FAILED, NEUTRAL, Signals
from swarm_pipeline.analysts.silence import why_silent
from swarm_pipeline.analysts.tally import Sums, Tally
from swarm_pipeline.market.business import ANY, Business, businesses
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import at_least, row_blocks
from swarm_pipeline.market.health import cut_off_cells, outages_of
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.quality import EVERY_TICKER

__all__ = ["LONGEST_HORIZON", "MONTH", "QUARTER", "TAKES_A_SIDE", "WEEK", "YEAR", "Criterion", "Finding", "Scorecard"]

TAKES_A_SIDE = 0.2  # the score from which a stance is bullish or bearish
WEEK, MONTH, QUARTER, YEAR = 5, 21, 63, 252  # horizons, in trading days
LONGEST_HORIZON = YEAR
_ROUNDING = 1e-6  # of a sum of weights in single precision


@dataclass(frozen=True)
class Scorecard:
    name: str
    style: str  # what it looks for, in a sentence or two
    criteria: tuple[Criterion, ...]
    companies_only: bool = False
    min_coverage: float = 0.5  # it abstains with less than this share of its criteria's weight known
    horizon: int | None = None  # trading days over which its calls are judged; None takes `consensus.horizon`
    only: Business = ANY  # the kinds of business that it judges

    def __post_init__(self) -> None:
        if self.only != ANY:
            narrowed = tuple(replace(each, only=each.only & self.only) for each in self.criteria)
            object.__setattr__(self, "criteria", narrowed)
        if self.horizon is not None and not (isinstance(self.horizon, int) and 1 <= self.horizon <= LONGEST_HORIZON):
            raise ValueError(f"the horizon of {self.name} must be a whole number of days from 1 to {LONGEST_HORIZON}")

    @property
    def sources(self) -> tuple[Table, ...]:
        return tuple(dict.fromkeys(table for criterion in self.criteria for table in criterion.feature.sources))

    def signals(self, view: MarketView, rows: slice) -> Signals:
        """The stance, score and confidence for every ticker on those rows of the view.

        Missing data lowers the confidence, not the score. Where a condition fails, the score is at most 0. Where
        it cannot be told whether the conditions hold, the analyst abstains.
        """
        first, end, _ = rows.indices(len(view.days))
        shape = (end - first, len(view.tickers))
        tally = Tally(self.criteria, view)
        cut_off = cut_off_cells(view, self.sources) if len(outages_of(view, self.sources)) else None
        if cut_off is None and tally.most_coverage < self._least_coverage * (1 - _ROUNDING):
            return Signals.silent(self.name, shape)
        stance, score, confidence = (np.empty(shape, kind) for kind in (np.int8, np.float32, np.float32))
        for block in row_blocks(first, end, len(view.tickers)):
            part = slice(block.start - first, block.stop - first)
            stance[part], score[part], confidence[part] = self._judge(view, block, tally.over(block), cut_off)
        return Signals(self.name, stance, score, confidence)

    def conditions_hold(self, view: MarketView, rows: slice) -> Grid:
        """For every ticker on those rows, whether the analyst may be bullish."""
        return Tally([each for each in self.criteria if each.required is not None], view).over(rows).conditions_hold

    def applies(self, criterion: Criterion, view: MarketView) -> Grid:
        """For each day and ticker, whether the criterion means anything."""
        return np.broadcast_to(self._applies(criterion, view, slice(None)), view.shape)

    def evidence(self, view: MarketView, row: int, column: int) -> list[Finding]:
        """The known criteria of one cell, the most telling first."""
        return _most_telling(self._findings(view, row, column))

    def coverage(self, view: MarketView, row: int, column: int) -> float:
        """The known share of the weight that applies to one cell."""
        findings = self._findings(view, row, column)
        known = sum(each.criterion.weight for each in findings if not np.isnan(each.value))
        return known and known / sum(each.criterion.weight for each in findings)

    def unmet_conditions(self, view: MarketView, row: int, column: int) -> list[str]:
        """What keeps the analyst from being bullish on one cell, each in words."""
        return [unmet for each in self._findings(view, row, column) if (unmet := each.unmet_condition)]

    def reason(self, view: MarketView, row: int, column: int, stance: int) -> str:
        """The written reason for one cell's stance."""
        if stance == FAILED:
            outages = outages_of(view, self.sources)
            causes = outages[(outages.row == row) & outages.ticker.isin([view.tickers[column], EVERY_TICKER])]
            return "; ".join(f"No {cause.table} from {cause.provider}: {cause.reason}" for cause in causes.itertuples())
        if stance == ABSTAIN:
            if self.companies_only and view.is_fund[column]:
                return "A fund, not a company."
            return why_silent(self._findings(view, row, column), view, row, column)
        findings = self._findings(view, row, column)
        unmet = [each.unmet_condition for each in findings if each.unmet_condition]
        parts = {"Conditions not met": unmet, "For": [], "Against": [], "Neither": []}
        for finding in _most_telling(findings):
            side = "Neither" if abs(finding.score) < TAKES_A_SIDE else "For" if finding.score > 0 else "Against"
            if not finding.unmet_condition:
                parts[side].append(finding.with_marks)
        return " ".join(f"{heading}: {'; '.join(points)}." for heading, points in parts.items() if points)

    @property
    def _least_coverage(self) -> float:
        return max(self.min_coverage - _ROUNDING, 1e-9)

    def _judge(self, view: MarketView, rows: slice, sums: Sums, cut_off: Grid | None) -> tuple[Grid, Grid, Grid]:
        """The stance, score and confidence on some rows."""
        score, coverage, conditions_hold, conditions_fail = sums
        skipped = view.is_fund & self.companies_only
        speaks = (coverage >= self._least_coverage) & ~np.isnan(view.price[rows]) & ~skipped
        speaks &= conditions_hold | conditions_fail
        score = np.where(speaks, np.minimum(score, conditions_hold), np.nan)
        confidence = at_least(coverage.clip(0, 1) * (0.5 + 0.5 * np.abs(score)), 0)
        stance = speaks * (np.int8(NEUTRAL) + (score >= TAKES_A_SIDE) - (score <= -TAKES_A_SIDE))  # ABSTAIN is 0
        if cut_off is not None:
            stance[~speaks & cut_off[rows] & ~np.isnan(coverage) & ~skipped] = FAILED
        return stance, score, confidence

    def _applies(self, criterion: Criterion, view: MarketView, rows: slice) -> Grid:
        judged: Grid = ~(view.is_fund & self.companies_only)[None]
        return judged if criterion.only == ANY else judged & criterion.only.includes(view.shared(businesses)[rows])

    def _findings(self, view: MarketView, row: int, column: int) -> list[Finding]:
        """A finding for every criterion that applies to the cell. An unknown one has NaN for its value and score."""
        last_days = view.shared(_last_days)  # reasons are mostly asked for a day at a time
        if not ((day := last_days.get(self.name)) and day.analyst is self and day.row == row):
            applies = [self._applies(each, view, slice(row, row + 1))[0] for each in self.criteria]
            day = last_days[self.name] = _Day(self, row, applies, {})
        findings = []
        for place, each in enumerate(self.criteria):
            if day.applies[place][column]:
                if place not in day.figures:
                    values = each.feature.on(view, slice(row, row + 1))[0]
                    day.figures[place] = values, each.score(values)
                values, scores = day.figures[place]
                findings.append(Finding(each, values.item(column), scores.item(column)))
        return findings


class _Day(NamedTuple):
    """One analyst's criteria on one row of a view, for every ticker."""

    analyst: Scorecard
    row: int
    applies: list[Grid]
    figures: dict[int, tuple[Grid, Grid]]  # by the criterion's place: its values and scores, once one is asked for


def _last_days(_: MarketView) -> dict[str, _Day]:
    return {}


def _most_telling(findings: list[Finding]) -> list[Finding]:
    known = [each for each in findings if each.value == each.value]
    return sorted(known, key=lambda finding: -abs(finding.score) * finding.criterion.weight)
