"""How backtests are judged."""

from swarm_pipeline.core.settings.section import Section


class ResearchSettings(Section):
    pass
