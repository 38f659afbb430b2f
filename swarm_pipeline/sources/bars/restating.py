"""From a provider's adjusted figures back to prices, volume and dividends as they traded."""

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.sources.bars.history import NO_ACTION, PRICES, Basis, Values, rescaled
from swarm_pipeline.sources.bars.ratios import FLOAT32_ERROR, in_cents, snap, split_and_spinoff

_DIVIDEND_ERROR = 3e-6  # relative to the price, in whatever went through a provider's dividend factors
_SIX_DECIMALS = 6e-7  # providers round adjusted figures to these
_RECENT = 20  # bars that show whether anything was applied after the last one


def as_traded(rows: pd.DataFrame, basis: Basis) -> pd.DataFrame:
    """A history from rows by date, whose `split` mixes splits with spin-offs and may, like `dividend`, be absent."""
    history = rows.reindex(columns=[*PRICES, "volume", *NO_ACTION]).fillna(NO_ACTION)
    for day, ratio in history["split"][history["split"] != 1].items():
        history.loc[day, ["split", "spinoff"]] = split_and_spinoff(ratio)
    if basis == "traded":
        return _snapped(history, 1, FLOAT32_ERROR).assign(as_traded=True)

    if basis == "adjusted":
        history[PRICES] = history[PRICES].div(_dividend_factor(history), axis="index")
    known = "split" in rows and not _adjusted_since(history.close.dropna().to_numpy()[-_RECENT:], basis)
    # A split that is only announced is not in the prices yet.
    ratios = (history["split"] * history.spinoff).where(history.index <= pd.Timestamp(calendar.now().date()), 1)
    later = (ratios[::-1].cumprod()[::-1] / ratios).to_numpy()
    error = _DIVIDEND_ERROR if basis == "adjusted" else FLOAT32_ERROR
    return _snapped(rescaled(history, later), later, error).assign(as_traded=known)


def _dividend_factor(history: pd.DataFrame) -> Values:
    """What each day was multiplied by: for every later dividend, one less its share of the close before it."""
    close, dividend = history.close.ffill().to_numpy(), history.dividend.to_numpy()
    steps, factor = np.ones(len(history)), 1.0
    for day in np.flatnonzero(dividend * (history.index <= pd.Timestamp(calendar.now().date())))[::-1]:
        if day and close[day - 1] > 0:
            steps[day - 1] = close[day - 1] / (close[day - 1] + dividend[day] * factor)
            factor *= steps[day - 1]
    return steps[::-1].cumprod()[::-1]


def _adjusted_since(closes: Values, basis: Basis) -> bool:
    """Whether the last closes bear the mark of an action that came after them, and so is not listed."""
    if len(closes) < _RECENT / 2 or closes.min() < 1 or in_cents(closes, _DIVIDEND_ERROR)[-5:].mean() > 0.5:
        return False
    if basis == "adjusted":
        return True
    from_yahoo = (closes.astype(np.float32) == closes).all()
    return bool(from_yahoo and any(in_cents(closes * split).all() for split in range(2, 51)))


def _snapped(history: pd.DataFrame, scale: Values | float, error: float) -> pd.DataFrame:
    rounding = np.where(scale == 1, 0, _SIX_DECIMALS * scale)
    prices = {name: snap(history[name].to_numpy(), history[name].to_numpy() * error + rounding) for name in PRICES}
    prices["high"], prices["low"] = np.max(list(prices.values()), axis=0), np.min(list(prices.values()), axis=0)
    dividend = history.dividend.to_numpy()
    slack = np.minimum(np.nan_to_num(prices["close"]) * FLOAT32_ERROR * 3 + rounding, dividend / 100)
    return history.assign(**prices, dividend=snap(dividend, slack))
