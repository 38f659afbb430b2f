"""Option chains and five-minute bars, written out without the package's own pricing."""

import math
from datetime import timedelta
from statistics import NormalDist

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.core.options import Contract
from swarm_pipeline.market.options.quoted import QuotedChain
from swarm_pipeline.store.tables.intraday import INTRADAY_BARS, TIMES
from swarm_pipeline.store.tables.options import OPTION_CHAINS


def black(right, forward, strike, deviation):
    """The value and the delta."""
    sign, normal = 1 if right == "call" else -1, NormalDist().cdf
    d1 = math.log(forward / strike) / deviation + deviation / 2
    return sign * (forward * normal(sign * d1) - strike * normal(sign * (d1 - deviation))), sign * normal(sign * d1)


def chain_rows(day, spot=500.0, volatility=0.16, expiries=None, strikes=range(420, 580), ticker="SPY"):
    """With a spread of four cents, and neither deltas nor a spot."""
    rows = []
    for expiry in expiries or [day + timedelta(days=37)]:
        deviation = volatility * math.sqrt(max((expiry - day).days, 0.1) / 365)
        for right, strike in ((right, strike) for right in ("put", "call") for strike in strikes):
            value = round(black(right, spot, strike, deviation)[0], 2)
            rows.append((day, ticker, expiry, right, strike, max(round(value - 0.02, 2), 0), round(value + 0.02, 2)))
    return OPTION_CHAINS.conform(pd.DataFrame(rows, columns=[*OPTION_CHAINS.key, "bid", "ask"]))


def chain(rows):
    return QuotedChain(rows.ticker.iloc[0], rows.date.iloc[0].date(), rows)


def by_symbol(rows):
    """As an Alpaca stand-in takes them."""
    return {
        Contract(row.ticker, row.expiry.date(), row.right, row.strike).symbol: {"bid": row.bid, "ask": row.ask}
        for row in rows.itertuples()
    }


def session_rows(day, ticker, closes, volume=100_000.0):
    """From the open. Each bar opens at the last close; NaN leaves one out."""
    closes = np.asarray(closes, float)
    opens = pd.Series(closes).ffill().shift().fillna(closes[0]).to_numpy()
    prices = {"open": opens, "high": np.maximum(opens, closes), "low": np.minimum(opens, closes), "close": closes}
    rows = pd.DataFrame({"date": day, "time": TIMES[: len(closes)], "ticker": ticker, **prices, "volume": volume})
    return INTRADAY_BARS.conform(rows.dropna().assign(source="file"))


def random_sessions(first, last, tickers, seed=0):
    random, frames = np.random.default_rng(seed), []
    for day in calendar.trading_days(first, last).tolist():
        length = TIMES.index(f"{calendar.market_hours(day)[1]:%H:%M}")
        for ticker in tickers:
            closes = (100 * np.exp(random.normal(0, 0.002, length).cumsum())).round(2)
            frames.append(session_rows(day, ticker, closes, random.uniform(5e4, 2e5, length).round()))
    return pd.concat(frames, ignore_index=True)
