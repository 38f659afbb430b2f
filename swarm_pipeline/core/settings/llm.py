"""The language model, its limits and its budgets."""

from swarm_pipeline.core.settings.section import Section


class LlmSettings(Section):
    model: str | None = None  # none means rules only
