"""An analyst is weighted criteria over the market view. Its score, its reason and its evidence all come from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swarm_pipeline.analysts.signals import ABSTAIN, FAILED, NEUTRAL, Signals
from swarm_pipeline.core.sectors import FINANCIALS
from swarm_pipeline.market.feature import Feature, Grid
from swarm_pipeline.market.health import cut_off_cells, outages_of
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.quality import EVERY_TICKER

TAKES_A_SIDE = 0.2  # the score from which a stance is bullish or bearish


@dataclass(frozen=True)
class Criterion:
    """Scores -1 at `bad`, rising in a line to +1 at `good`: a fixed scale, whatever other tickers are in the run."""

    feature: Feature
    bad: float
    good: float
    weight: float = 1.0
    too_much: float | None = None  # past `good`, the score falls again, to -1 here
    for_financials: bool = True  # False for a ratio that means nothing at a bank or an insurer

    def __post_init__(self) -> None:
        if self.bad == self.good or self.good == self.too_much or not self.weight > 0:
            raise ValueError(f"the criterion on {self.feature.label} needs distinct thresholds and a positive weight")

    def score(self, values: Grid) -> Grid:
        scores: Grid = (values - (self.bad + self.good) / 2) * (2 / (self.good - self.bad))
        if self.too_much is not None:
            scores = np.minimum(scores, 1 - (values - self.good) * (2 / (self.too_much - self.good)))
        return np.clip(scores, -1, 1, out=scores)


class Finding(NamedTuple):
    criterion: Criterion
    value: float
    score: float

    def __str__(self) -> str:
        return self.criterion.feature.describe(self.value)


@dataclass(frozen=True)
class Scorecard:
    name: str
    style: str  # what it looks for, in a sentence or two
    criteria: tuple[Criterion, ...]
    companies_only: bool = False
    min_coverage: float = 0.5  # it abstains with less than this share of its criteria's weight known

    @property
    def sources(self) -> tuple[Table, ...]:
        return tuple(dict.fromkeys(table for criterion in self.criteria for table in criterion.feature.sources))

    def signals(self, view: MarketView, rows: slice) -> Signals:
        """For every ticker on those rows of the view. Missing data lowers the confidence, never the score."""
        shape = (len(view.days[rows]), len(view.tickers))
        total, known_weight = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        possible_weight = np.zeros(len(view.tickers), np.float32)
        for criterion in self.criteria:
            weight = np.float32(criterion.weight) * self.applies(criterion, view)
            scores = criterion.score(view[criterion.feature][rows])
            unknown = np.isnan(scores)
            np.copyto(scores, 0, where=unknown)
            total += np.multiply(scores, weight, out=scores)
            known_weight += np.multiply(~unknown, weight, out=scores)
            possible_weight += weight

        with np.errstate(invalid="ignore"):
            coverage, score = known_weight / possible_weight, np.clip(total / known_weight, -1, 1)
        silent = ~((coverage >= self.min_coverage - 1e-6) & (coverage > 0)) | np.isnan(view.price[rows])
        confidence = np.minimum(coverage, 1) * (0.5 + 0.5 * np.abs(score))
        stance = np.int8(NEUTRAL) + (score >= TAKES_A_SIDE) - (score <= -TAKES_A_SIDE)
        for grid, blank in ((score, np.nan), (confidence, 0), (stance, ABSTAIN)):
            np.copyto(grid, blank, where=silent)
        if len(outages_of(view, self.sources)):
            stance[silent & cut_off_cells(view, self.sources)[rows] & (possible_weight > 0)] = FAILED
        return Signals(self.name, stance, score, confidence)

    def applies(self, criterion: Criterion, view: MarketView) -> Grid:
        """For each ticker, whether the criterion means anything."""
        applies: Grid = ~(view.is_fund & self.companies_only) & (criterion.for_financials | ~view.shared(_is_financial))
        return applies

    def evidence(self, view: MarketView, row: int, column: int) -> list[Finding]:
        """The known criteria of one cell, the most telling first."""
        findings = []
        for criterion in self.criteria:
            value = view[criterion.feature][row, column : column + 1]
            if not np.isnan(value[0]) and self.applies(criterion, view)[column]:
                findings.append(Finding(criterion, value.item(), criterion.score(value).item()))
        return sorted(findings, key=lambda finding: -abs(finding.score) * finding.criterion.weight)

    def reason(self, view: MarketView, row: int, column: int, stance: int) -> str:
        if stance == FAILED:
            outages = outages_of(view, self.sources)
            causes = outages[(outages.row == row) & outages.ticker.isin([view.tickers[column], EVERY_TICKER])]
            return "; ".join(f"No {cause.table} from {cause.provider}: {cause.reason}" for cause in causes.itertuples())
        if stance == ABSTAIN:
            return self._why_silent(view, row, column)
        sides: dict[str, list[str]] = {"For": [], "Against": [], "Neither": []}
        for finding in self.evidence(view, row, column):
            side = "Neither" if abs(finding.score) < TAKES_A_SIDE else "For" if finding.score > 0 else "Against"
            sides[side].append(str(finding))
        return " ".join(f"{side}: {'; '.join(findings)}." for side, findings in sides.items() if findings)

    def _why_silent(self, view: MarketView, row: int, column: int) -> str:
        if self.companies_only and view.is_fund[column]:
            return "A fund, not a company."
        if np.isnan(view.price[row, column]):
            return "No price is known yet."
        unknown = [each.feature.label for each in self.criteria if np.isnan(view[each.feature][row, column])]
        more = f" and {len(unknown) - 3} more" if len(unknown) > 3 else ""
        return f"Too little evidence: nothing on {', '.join(unknown[:3])}{more}." if unknown else "No ratio applies."


def _is_financial(view: MarketView) -> Grid:
    financial: Grid = (view.companies.sector == FINANCIALS).to_numpy()
    return financial
