"""Works out what has been applied to a ticker's prices, and the actions that only its adjusted close shows."""

import numpy as np
import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.bars.history import Basis
from swarm_pipeline.sources.bars.ratios import exact_split, in_cents, rounding_step

_TELLING_SPLIT = 0.18  # in logs; a smaller one could hide in an ordinary day's move
_ADJUSTMENT_NOISE = 2e-5  # relative; the smallest real dividends are about 5e-5 of the price


def with_implied_actions(rows: pd.DataFrame) -> pd.DataFrame:
    """Fill in a missing `split` or `dividend` column from the steps in adjusted close over close."""
    if "adj_close" not in rows or {"split", "dividend"} <= set(rows):
        return rows
    bars = rows[(rows.adj_close > 0) & (rows.close > 0)]
    share, before = bars.adj_close / bars.close, bars.close.shift()
    step = share / share.shift()
    large = step[abs(np.log(step)) > _TELLING_SPLIT]
    splits = large.map(exact_split).dropna().astype(float)
    if "split" not in rows and len(splits):
        rows = rows.assign(split=splits).fillna({"split": 1.0})
    if "dividend" in rows or bars.empty:
        return rows
    if "split" in rows:  # listed, and still to be seen in the close
        listed = rows["split"].reindex(step.index)
        splits = listed[(listed != 1) & (abs(step / listed - 1) < abs(step - 1))]
    splits = splits.reindex(step.index, fill_value=1.0)
    paid = 1 - splits / step
    noise = _ADJUSTMENT_NOISE + sum(
        rounding_step(bars[name].to_numpy()) / bars[name] for name in ("close", "adj_close")
    )
    return rows.assign(dividend=(paid * before / splits).where(paid > noise)).fillna({"dividend": 0.0})


def infer_basis(ticker: str, rows: pd.DataFrame) -> Basis:
    if "split" in rows and _falls_at_splits(rows):
        return "traded"
    if "dividend" not in rows:
        return "split-adjusted"
    # Only prices before a dividend show whether it was taken out of them.
    affected = rows.close.notna() & (rows.index < rows.index[rows.dividend > 0].max())
    if not affected.any() or ("adj_close" in rows and (abs(rows.adj_close / rows.close - 1)[affected] > 1e-6).any()):
        return "split-adjusted"
    ratios = rows.get("split", pd.Series(1.0, rows.index))
    unsplit = (rows.close * ratios.prod() / ratios.cumprod())[affected].to_numpy()[-250:]
    rounded = rounding_step(rows.close.to_numpy())
    if in_cents(unsplit).mean() > 0.8 and rounded < 0.01:
        return "split-adjusted"
    if in_cents(unsplit).mean() < 0.8 and rounded < 1e-4 and "split" in rows:
        return "adjusted"  # as yfinance gives them by default
    raise SwarmError(
        f"{ticker} comes with dividends, and nothing shows whether its prices already allow for them. "
        "Say --prices adjusted if they do, and otherwise --prices split-adjusted or --prices traded."
    )


def _falls_at_splits(rows: pd.DataFrame) -> bool:
    bars = rows.assign(factor=rows["split"].cumprod()).dropna(subset="close")
    split, gap = np.log(bars.factor).diff(), np.log(bars.open / bars.close.shift())
    falls = (abs(gap + split) < abs(split) / 3)[abs(split) > _TELLING_SPLIT]
    return bool(falls.sum() > len(falls) / 2)
