"""How backtests are judged."""

from datetime import date

from swarm_pipeline.core.settings.section import Section


class ResearchSettings(Section):
    training_cutoff: date | None = None  # the last day that any model in use may remember; unset, it may remember all
