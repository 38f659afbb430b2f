"""The ways to trade: each is a consensus method and its limits."""

from dataclasses import dataclass
from typing import Literal

from swarm_pipeline.core.settings.limits import Limits


@dataclass(frozen=True)
class Preset:
    consensus: Literal["vote", "debate", "committee"]
    limits: Limits
    may_short: bool = False
    analysts: tuple[str, ...] = ()  # the built-in ones that it asks by default; none means all


PRESETS = {
    "swing": Preset("vote", Limits(), may_short=True),
    "debate": Preset(
        "debate",
        Limits(
            max_position=0.12,
            max_sector=0.50,
            cash_reserve=0.02,
            max_positions=15,
            max_entries_per_day=15,
            stop_loss=0.05,
            trail=None,
            max_daily_loss=0.03,
            max_weekly_loss=0.08,
        ),
    ),
    "committee": Preset(
        "committee",
        Limits(
            max_position=0.20,
            max_sector=0.50,
            cash_reserve=0.05,
            max_positions=20,
            max_entries_per_day=20,
            exits="atr",
            max_daily_loss=0.03,
            max_weekly_loss=0.08,
        ),
        analysts=("technical", "news", "insider", "fundamentals", "macro", "policy"),
    ),
}
