"""How signals become one view."""

from pydantic import NonNegativeFloat

from swarm_pipeline.core.settings.section import Fraction, Section


class ConsensusSettings(Section):
    threshold: Fraction = 0.15  # the score from which the swarm leans
    min_agreement: Fraction = 0.6  # of the weight that takes a side
    weights: dict[str, NonNegativeFloat] = {}  # noqa: RUF012 (pydantic copies defaults)
