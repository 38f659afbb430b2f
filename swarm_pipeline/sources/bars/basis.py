"""Reads a ticker's rows as its source quotes them, and works out what has been applied to its prices."""

import numpy as np
import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.bars.history import NO_ACTION, PRICES, History, Mask, Values, distinct, locate
from swarm_pipeline.sources.bars.ratios import exact_split, in_cents, rounding_step
from swarm_pipeline.sources.protocol import Basis

TELLING_SPLIT = 0.18  # in logs; a smaller one could hide in an ordinary day's move
_LARGEST_SPLIT = 1e6  # either way; anything beyond is no ratio
_ADJUSTMENT_NOISE = 2e-5  # relative; the smallest real dividends are about 5e-5 of the price


def as_quoted(rows: pd.DataFrame, sound: Mask, source: str) -> tuple[History, Values]:
    """A history of the `sound` rows, and their adjusted closes. A bad row still gives its split or dividend."""
    days = rows.date.to_numpy("datetime64[D]")
    listed = {name: rows[name].to_numpy(float) for name in ("split", "dividend") if name in rows}
    acts = {
        name: np.isfinite(values) & (values != 0) & (values != NO_ACTION[name]) & ~np.isnat(days)
        for name, values in listed.items()
    }
    if "split" in acts:
        acts["split"] &= (listed["split"] > 1 / _LARGEST_SPLIT) & (listed["split"] < _LARGEST_SPLIT)
    history = History.blank(distinct(days[np.logical_or.reduce([sound, *acts.values()])]))
    history.source[:] = source
    at = locate(history.date, days)[0]
    for name in (*PRICES, "volume"):
        getattr(history, name)[at[sound]] = rows[name].to_numpy(float)[sound]
    for name, on_days in acts.items():
        getattr(history, name)[at[on_days]] = listed[name][on_days]
    adjusted = np.full(len(history.date), np.nan)
    if "adj_close" in rows:
        adjusted[at[sound]] = rows.adj_close.to_numpy(float)[sound]
    history = history.changed(lists_splits="split" in rows, lists_dividends="dividend" in rows)
    return _with_implied_actions(history, adjusted), adjusted


def _with_implied_actions(history: History, adjusted: Values) -> History:
    """The history with any unlisted actions added, from the steps in the ratio of adjusted close to close."""
    at = np.flatnonzero((adjusted > 0) & (adjusted < np.inf))
    if len(at) < 2 or (history.lists_splits and history.lists_dividends):
        return history
    close, adjusted, days = history.close[at], adjusted[at], at[1:]
    share = adjusted / close
    step = share[1:] / share[:-1]
    # An action moves the close and not the adjusted close. A large step the other way round is an error in the latter.
    is_glitch = abs(np.diff(np.log(adjusted))) > np.maximum(abs(np.diff(np.log(close))), TELLING_SPLIT)
    step[is_glitch & (abs(np.log(step)) > TELLING_SPLIT)] = 1
    if history.lists_splits:  # they make a step only if the close is as traded
        listed = history.factor[days] / history.factor[at[:-1]]
        splits = np.where(abs(step / listed - 1) < abs(step - 1), listed, 1)
    else:
        splits = np.ones(len(step))
        for large in np.flatnonzero(abs(np.log(step)) > TELLING_SPLIT):
            # Rounded, or blurred by a dividend on its day, a reverse split is still nothing else.
            splits[large] = exact_split(step[large]) or min(step[large], 1)
        history = history.changed(split=_placed(splits, days, history.split), lists_splits=bool((splits != 1).any()))
    if history.lists_dividends:
        return history
    paid = 1 - splits / step
    noise = _ADJUSTMENT_NOISE + (rounding_step(close) / close + rounding_step(adjusted) / adjusted)[1:]
    dividends = np.where(paid > noise, paid * close[:-1] / splits, 0)
    return history.changed(dividend=_placed(dividends, days, history.dividend), lists_dividends=True)


def _placed(values: Values, at: np.ndarray, among: Values) -> Values:
    placed = among.copy()
    placed[at] = values
    return placed


def infer_basis(ticker: str, history: History, adjusted: Values) -> Basis:
    """What the vendor applied to the prices. Raises SwarmError if nothing shows it."""
    if _falls_at_splits(history):
        return "traded"
    # Only prices before a dividend show whether it was taken out of them.
    affected = history.priced & (history.dividend[::-1].cumsum()[::-1] > history.dividend)
    if not affected.any() or (abs(adjusted / history.close - 1)[affected] > 1e-6).any():
        return "split-adjusted"
    unsplit = (history.close * history.factor[-1] / history.factor)[affected][-250:]
    whole_cents, rounded = in_cents(unsplit).mean() > 0.8, rounding_step(history.close)
    if whole_cents and rounded < 0.01:
        return "split-adjusted"
    if not whole_cents and rounded < 1e-4 and history.lists_splits:
        return "adjusted"  # as yfinance gives them by default
    raise SwarmError(
        f"{ticker} comes with dividends, and nothing shows whether its prices already allow for them. "
        "Say --prices adjusted if they do, and otherwise --prices split-adjusted or --prices traded."
    )


def _falls_at_splits(history: History) -> bool:
    bars = history.priced
    split = np.diff(np.log(history.factor[bars]))
    gap = np.log(history.open[bars][1:] / history.close[bars][:-1])
    falls = (abs(gap + split) < abs(split) / 3)[abs(split) > TELLING_SPLIT]
    return bool(falls.sum() > len(falls) / 2)
