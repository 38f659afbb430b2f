"""Where live data comes from."""

from swarm_pipeline.core.settings.section import Section


class SourceSettings(Section):
    pass
