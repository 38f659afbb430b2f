"""The `day` preset."""

from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.core.settings.presets import Preset
from swarm_pipeline.strategies.intraday.settings import DaySettings

presets = (
    Preset(
        "day",
        "swarm_pipeline.strategies.intraday.strategy:strategy",
        Limits(
            allow_leveraged_funds=True,
            max_position=0.15,
            max_sector=0.50,
            cash_reserve=0.10,
            max_positions=8,
            max_entries_per_day=20,
            earnings_days=0,
            rank_buffer=None,
            stop_loss=0.012,
            trail=0.03,
            max_daily_loss=0.03,
            max_weekly_loss=0.08,
        ),
        may_short=True,
        rests_after=("stop",),  # every trade ends within its day, so entering again tomorrow is no churn
        analysts=("intraday", "regime"),
        own_analysts={"intraday": "swarm_pipeline.strategies.intraday.analyst:analyst"},
        section=DaySettings,
        tables="swarm_pipeline.strategies.intraday.tables:TABLES",
        search_steps={"consensus.threshold": (0.75, 1.25), "limits.hold_score": (2,), "limits.stop_loss": (0.8,)},
    ),
)
