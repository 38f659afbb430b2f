"""The loss limits, the same in a replay and at a broker: what a loss is measured from, and what reaching one does.

The day's loss runs from the last close, the week's from the last close of the week before, and the drawdown from the
highest close. The first two pause entries until their period ends, even if equity recovers. A drawdown closes
every managed position and halts.
"""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from swarm_pipeline.core.account import Account, share_lost
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.store.account_state import Baselines

DRAWDOWN = "drawdown"
_ROUNDING = 5e-13  # so that a loss of exactly a limit reaches it
Pauses = dict[str, tuple[date, str]]  # by period: its last day, and why entries wait


def first_baselines(day: date, equity: float) -> Baselines:
    return Baselines(day=day, day_start=equity, week_start=equity, peak=equity)


def start_day(baselines: Baselines, day: date, last_close: float) -> None:
    """Moves the baselines on to a later day, given the equity at the close before it."""
    if day > baselines.day:
        if (day - baselines.day).days > day.weekday():
            baselines.week_start = last_close
        baselines.day, baselines.day_start, baselines.peak = day, last_close, max(baselines.peak, last_close)


def shift_baselines(baselines: Baselines | None, dollars: float) -> None:
    """For money that is paid in or out, which is neither profit nor loss."""
    if baselines:
        baselines.day_start += dollars
        baselines.week_start += dollars
        baselines.peak += dollars


def reached_limits(account: Account, limits: Limits) -> dict[str, str]:
    """By the rule's name, each limit that the account's equity has reached, in words."""
    since = account.day_start_equity, account.week_start_equity, account.peak_equity
    return limits_reached_at(account.equity, since, limits)


def limits_reached_at(equity: float, since: Sequence[float | None], limits: Limits) -> dict[str, str]:
    """`since` is the equity at the start of the day, at the start of the week and at the peak."""
    reached, (day_start, week_start, peak) = {}, since
    if (loss := share_lost(day_start, equity)) >= limits.max_daily_loss - _ROUNDING:
        reached["daily_loss"] = _in_words(loss, "on the day", limits.max_daily_loss)
    if (loss := share_lost(week_start, equity)) >= limits.max_weekly_loss - _ROUNDING:
        reached["weekly_loss"] = _in_words(loss, "on the week", limits.max_weekly_loss)
    if (loss := share_lost(peak, equity)) >= limits.max_drawdown - _ROUNDING:
        reached[DRAWDOWN] = _in_words(loss, "from its peak", limits.max_drawdown)
    return reached


def _in_words(loss: float, period: str, limit: float) -> str:
    return f"equity is down {loss:.1%} {period}, and the limit is {limit * 100:g}%"


def pause_entries(pauses: Pauses, reached: Mapping[str, str], day: date) -> list[str]:
    """Adds a pause for each period whose limit is newly reached, and returns what to tell the user of those."""
    news = []
    for rule, period, days_left in (("daily_loss", "day", 0), ("weekly_loss", "week", 6 - day.weekday())):
        if rule in reached and not (period in pauses and pauses[period][0] >= day):
            pauses[period] = day + timedelta(days=days_left), f"the {period}'s loss limit was reached on {day}"
            news.append(f"No more entries this {period}: {reached[rule]}.")
    return news


def why_paused(pauses: Pauses, day: date) -> str | None:
    return next((why for last_day, why in pauses.values() if day <= last_day), None) if pauses else None
