"""One ticker's history: a frame by date with its bars and actions side by side. A row may hold an action alone."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# What has been applied to prices, volume and dividends: nothing, splits, or splits and dividends.
Basis = Literal["traded", "split-adjusted", "adjusted"]
Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

PRICES = ["open", "high", "low", "close"]
NO_ACTION = {"split": 1.0, "dividend": 0.0, "spinoff": 1.0}


def price_factor(history: pd.DataFrame) -> pd.Series:
    """Multiplies traded prices onto the first day's basis, on which they run without a break."""
    return (history["split"] * history.spinoff).cumprod()


def has_action(history: pd.DataFrame) -> pd.Series:
    return (history["split"] != 1) | (history.dividend != 0) | (history.spinoff != 1)


def rescaled(history: pd.DataFrame, scale: pd.Series | Values) -> pd.DataFrame:
    """The same days, for a share that is `scale` times as large."""
    money = {name: history[name] * scale for name in (*PRICES, "dividend")}
    return history.assign(**money, volume=(history.volume / scale).round().where(scale != 1, history.volume))
