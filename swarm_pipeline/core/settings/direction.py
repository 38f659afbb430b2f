"""Which way each risk limit is safer. One that is not listed here counts as loosened by any change."""

import math
from collections.abc import Callable
from typing import Any

from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.presets import PRESETS

NoLooser = Callable[[Any, Any], bool]  # given the old value and the new


def lower(old: Any, new: Any) -> bool:
    """Off is lower than on, and None stands for no limit."""
    return bool((math.inf if new is None else new) <= (math.inf if old is None else old))


def higher(old: Any, new: Any) -> bool:
    return bool(new >= old)


def longer(old: Any, new: Any) -> bool:
    return set(new) >= set(old)


def same(old: Any, new: Any) -> bool:
    return bool(new == old)


def either(_old: Any, _new: Any) -> bool:
    return True


SAFER: dict[str, dict[str, NoLooser]] = {
    "limits": {
        "allow_shorts": lower,
        "allow_leveraged_funds": lower,
        "blocklist": longer,
        "members_only": higher,
        "max_position": lower,
        "max_sector": lower,
        "cash_reserve": higher,
        "max_positions": lower,
        "max_entries_per_day": lower,
        "min_price": higher,
        "max_volume_share": lower,
        "max_spread_bp": lower,
        "max_daily_loss": lower,
        "max_weekly_loss": lower,
        "max_drawdown": lower,
        "drawdown_pause_days": higher,
        "rest_days": higher,
        "exits": same,  # which of the two stops is nearer depends on the stock
        "stop_loss": lower,
        "reward_to_risk": lower,
        "trail": lower,
        "stop_atr": lower,
        "target_atr": lower,
        "hold_score": higher,
        "full_size_score": higher,
        "full_size_volatility": lower,
        "correlation_cut": higher,
        "no_trade_band": lower,
    },
    "condor": {
        "underlying": same,
        "threshold": higher,
        "skip_vote": lower,
        "max_risk": lower,
        "max_open": lower,
        "min_delta": lower,
        "max_delta": lower,
        "min_days": higher,
        "max_days": lower,
        "wing": either,  # the contracts are sized to max_risk
        "max_spread": lower,
        "slippage": lower,
        "take_profit": lower,
        "stop_loss": lower,
        "exit_days": higher,
        "chains": same,
        "fee": same,
    },
    "day": {"every": either, "last_entry": higher, "flat": higher},
}
# They say which stocks to hold, and the limits then apply to those as to any.
OPINIONS = "consensus"


def loosened(old: Settings, new: Settings) -> list[str]:
    """Each change that is neither an opinion nor a limit moved the safe way, in words.

    What [limits] sets holds for every preset, so a value that tightens one preset must not loosen another.
    """
    found: dict[str, str] = {}
    for preset in (old.preset, *PRESETS):
        before, after = (_effective(each, preset) for each in (old, new))
        where = "" if preset == old.preset else f" for the {preset} preset"
        for name, value in before.items():
            section, _, key = name.partition(".")
            if section != OPINIONS and not SAFER.get(section, {}).get(key, same)(value, after[name]):
                found.setdefault(name, f"{name} from {value} to {after[name]}{where}")
    return list(found.values())


def _effective(settings: Settings, preset: str) -> dict[str, Any]:
    limits = settings.model_copy(update={"preset": preset}).limits
    values = settings.model_dump(exclude={"limit_overrides"}) | {"limits": limits.model_dump()}
    flat = {name: value for name, value in values.items() if name not in SAFER}
    return flat | {f"{section}.{key}": value for section in SAFER for key, value in values[section].items()}
