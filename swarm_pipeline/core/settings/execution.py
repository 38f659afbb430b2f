"""Sending orders, watching them, and alerts."""

from swarm_pipeline.core.settings.section import Section


class ExecutionSettings(Section):
    pass
