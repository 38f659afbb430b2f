"""The ways to trade: each is a consensus method and its limits."""

from dataclasses import dataclass

from swarm_pipeline.core.settings.limits import Limits


@dataclass(frozen=True)
class Preset:
    consensus: str
    limits: Limits
    may_short: bool = False


PRESETS = {"swing": Preset("vote", Limits(), may_short=True)}
