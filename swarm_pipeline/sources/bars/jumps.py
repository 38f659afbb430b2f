"""Finds breaks in a ticker's prices that are errors of scale, not moves: missed splits and 100x unit errors.

A real crash trades many times its usual volume and lands anywhere. An error opens at a round multiple of the last
close on an otherwise ordinary day. The bars on one side of a break are kept out, so that it never becomes a return.
"""

import numpy as np
import pandas as pd

from swarm_pipeline.sources.bars.history import Mask, price_factor

_SPLITS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 1000])
_LOOKALIKES = np.log(np.concatenate([_SPLITS, 1 / _SPLITS, [2 / 3]]))
_SMALLEST = 0.35  # in logs, like every gap and step here
_NEAR_A_SPLIT = pd.Timedelta(days=45)
_LONGEST_PAUSE = pd.Timedelta(days=14)  # over a longer one, a price can really halve
_BUSY = 2.5  # times the volume that the split itself would explain
_TICK_BOUND = 0.05  # dollars; below this, one tick can double a price
_UNIT_ERROR = "a 100x unit error"


def misscaled(history: pd.DataFrame, trusted: pd.Series, joins: pd.Series | None = None) -> pd.Series:
    """A complaint, by date, for each bar that is on another scale than the rest.

    The scale of the `trusted` bars is taken to be right. With `joins`, only the steps between trusted bars and others
    are examined, and where it is true their bases may differ by any amount.
    """
    bars = _gaps(history)
    trust = trusted.reindex(bars.index, fill_value=False).to_numpy()
    examined = np.ones(len(bars), bool) if joins is None else np.diff(trust, prepend=trust[:1])
    listed = np.log(history["split"][history["split"] != 1])
    breaks: dict[int, tuple[float, str]] = {}
    for at in np.flatnonzero(examined & (abs(bars.gap) > (_SMALLEST if joins is None else 0.1))):
        found = _diagnose(bars, at, listed)
        if not found and joins is not None and joins[bars.index[at - 1 : at + 1]].any():
            found = _unexplained(bars, at)
        if found:
            breaks[at] = found
    if not breaks:
        return pd.Series(index=bars.index[:0], dtype="str")

    steps = np.zeros(len(bars))
    for at, (step, _) in breaks.items():
        steps[at] = step
    _add_returns(steps, bars.gap.where(examined).to_numpy())
    level = steps.cumsum()
    unit_error = any(cause == _UNIT_ERROR for _, cause in breaks.values())
    wrong = np.flatnonzero(abs(level - _right_level(level, trust, unit_error)) > 0.1)
    reasons = [
        f"{cause}: the price moves {np.exp(bars.gap.iloc[at]):.3g}x on {bars.index[at]:%Y-%m-%d}"
        for at, (_, cause) in breaks.items()
    ]
    nearest = (np.searchsorted(list(breaks), wrong, side="right") - 1).clip(0)
    return pd.Series(np.array(reasons)[nearest], bars.index[wrong], dtype="str")


def _gaps(history: pd.DataFrame) -> pd.DataFrame:
    """Each bar with its `gap` from the last close, net of listed actions, and its volume on one basis."""
    factor = price_factor(history)
    bars = history.assign(factor=factor, volume=history.volume / factor).dropna(subset="close")
    before = (bars.close * bars.factor).shift() / bars.factor
    bare, with_dividend = np.log(bars.open / before), np.log((bars.open + bars.dividend.clip(0)) / before)
    return bars.assign(gap=bare.where(abs(bare) < abs(with_dividend), with_dividend))


def _diagnose(bars: pd.DataFrame, at: int, listed: pd.Series) -> tuple[float, str] | None:
    """The step that would explain the gap before bar `at`, and its cause."""
    day, gap = bars.index[at], float(bars.gap.iloc[at])
    near = abs(listed[abs(listed.index - day) <= _NEAR_A_SPLIT])
    for size in near[near > _SMALLEST]:
        if abs(abs(gap) - size) < min(size / 2, 0.15 * size**2 + 0.03):
            return np.copysign(size, gap), "a split applied to the wrong days"
    if abs(abs(gap) - np.log(100)) < 0.3:
        return np.copysign(np.log(100), gap), _UNIT_ERROR
    step = _LOOKALIKES[abs(_LOOKALIKES - gap).argmin()]
    if abs(gap - step) > 0.055 * abs(step) or (len(near) and abs(step) < 1):
        return None
    usual = bars.volume.iloc[max(at - 20, 0) : at].median()
    busy = bars.volume.iloc[at] > _BUSY * max(np.exp(-step), 1) * usual > 0
    if busy or day - bars.index[at - 1] > _LONGEST_PAUSE or bars.close.iloc[at - 1 : at + 1].max() < _TICK_BOUND:
        return None
    return step, "a missed split"


def _unexplained(bars: pd.DataFrame, at: int) -> tuple[float, str] | None:
    gap, days = float(bars.gap.iloc[at]), (bars.index[at] - bars.index[at - 1]).days
    return (gap, "another price basis than the stored bars") if abs(gap) > 0.08 + 0.03 * days**0.5 else None


def _add_returns(steps: np.ndarray, gaps: np.ndarray) -> None:
    """Once one end of a misscaled stretch is known, the other needs less proof."""
    for step in np.unique(steps[abs(steps) > _SMALLEST]):
        steps[(steps == 0) & (abs(gaps + step) < abs(step) / 5)] = -step


def _right_level(level: np.ndarray, trusted: Mask, unit_error: bool) -> float:
    """That of the trusted bars; else the latest, which is what trades now, unless it looks like a slip itself."""
    levels, counts = np.unique(level[trusted] if trusted.any() else level, return_counts=True)
    latest_is_sound = abs(level[-1]) < 0.1 or not (unit_error or (level == level[-1]).sum() < 3)
    return float(level[-1] if latest_is_sound and not trusted.any() else levels[counts.argmax()])


def implausible_dividends(history: pd.DataFrame) -> pd.Series:
    """True where a dividend is over a quarter of the price, and the price did not fall by even half of it."""
    factor = price_factor(history)
    before = (history.close * factor).ffill().shift() / factor
    return (history.dividend > before / 4) & (before - history.close.bfill().fillna(before) < history.dividend / 2)
