"""A made-up stock as it traded, and as providers would quote it."""

from datetime import date

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.sources.bars.basis import as_quoted, infer_basis
from swarm_pipeline.sources.bars.restating import as_traded
from swarm_pipeline.sources.bars.screening import screen
from swarm_pipeline.store.tables.prices import ACTIONS, BARS

PRICES = ["open", "high", "low", "close"]


def traded(days=60, splits=None, dividends=None, seed=0):
    """Bars from 2024-01-02, with actions by row number."""
    random = np.random.default_rng(seed)
    split, dividend = np.zeros(days), np.zeros(days)
    split[list(splits or {})] = list((splits or {}).values())
    dividend[list(dividends or {})] = list((dividends or {}).values())
    shares = np.where(split > 0, split, 1).cumprod()
    close = (400 * np.exp(random.normal(0, 0.01, days).cumsum()) / shares).round(2)
    opening = (close * random.uniform(0.995, 1.005, days)).round(2)
    return pd.DataFrame(
        {
            "date": calendar.trading_days(date(2024, 1, 2), date(2025, 1, 2))[:days].astype("datetime64[us]"),
            "ticker": "ACME",
            "open": opening,
            "high": (np.maximum(opening, close) + 0.25).round(2),
            "low": (np.minimum(opening, close) - 0.25).round(2),
            "close": close,
            "volume": (random.integers(900, 1100, days) * 1000 * shares).round(),
            "dividend": dividend,
            "split": split,
        }
    )


def split_adjusted(rows):
    """As Yahoo gives them, in 32-bit floats and with an adjusted close."""
    ratios = rows["split"].replace(0, 1)
    later = ratios.prod() / ratios.cumprod()
    rows = rows.assign(**{name: (rows[name] / later).astype("float32").astype(float) for name in PRICES})
    rows = rows.assign(volume=(rows.volume * later).round(), dividend=(rows.dividend / later).round(6))
    kept = (1 - rows.dividend / rows.close.shift()).fillna(1)
    return rows.assign(adj_close=rows.close * kept.prod() / kept.cumprod())


def adjusted(rows):
    """As yfinance gives them by default."""
    rows = split_adjusted(rows)
    return rows.assign(**{name: rows[name] * rows.adj_close / rows.close for name in PRICES}).drop(columns="adj_close")


def scaled(rows, where, by):
    rows = rows.copy()
    rows.loc[where, PRICES] *= by
    return rows


def stored(store):
    """Bars beside their actions, in order."""
    actions = store.read(ACTIONS).drop(columns="source")
    rows = (
        store.read(BARS).merge(actions, "left", ["date", "ticker"]).sort_values(["ticker", "date"], ignore_index=True)
    )
    return rows.fillna({"split": 1, "dividend": 0, "spinoff": 1})


def total_returns(rows):
    """Of rows or of a history, from one bar to the next."""
    split = np.where(rows.split > 0, rows.split, 1) * getattr(rows, "spinoff", 1)
    close, dividend = np.asarray(rows.close), np.asarray(rows.dividend)
    return ((close + dividend) * np.asarray(split))[1:] / close[:-1]


def restated(rows, basis=None):
    """The history that rows become before they meet the store."""
    quoted, adjusted_close = as_quoted(rows, screen(rows)[0], "test")
    return as_traded(quoted, basis or infer_basis("ACME", quoted, adjusted_close))
