"""Criteria on things whose absence says nothing either way, such as a warning or an insider's purchase."""

from swarm_pipeline.analysts.scorecard import Criterion
from swarm_pipeline.market.feature import Feature


def bonus(feature: Feature, full_at: float, weight: float = 1.0) -> Criterion:
    """Scores 0 at nothing and +1 from `full_at`."""
    return Criterion(feature, bad=-full_at, good=full_at, weight=weight)


def penalty(feature: Feature, full_at: float, weight: float = 1.0) -> Criterion:
    """Scores 0 at nothing and -1 from `full_at`."""
    return Criterion(feature, bad=full_at, good=-full_at, weight=weight)
