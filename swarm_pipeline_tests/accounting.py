"""Rebuilds a backtest's cash and equity from its folder and the closes, sharing no code with the simulator."""

from collections import Counter
from fractions import Fraction

import pandas as pd


def rebuilding_error(folder, closes, starting_cash=100_000):
    """The largest gap, in dollars, on any day. `closes` is days by tickers."""
    equity, fills, cashflows, actions = (
        pd.read_csv(folder / f"{name}.csv", parse_dates=["date"])
        for name in ("equity", "fills", "cashflows", "actions")
    )
    cash, shares, worst, closes = starting_cash, Counter(), 0, closes.ffill()
    fills, actions = (dict(list(rows.groupby("date"))) for rows in (fills, actions))
    paid = cashflows.groupby("date").amount.sum()
    for day in equity.itertuples():
        for split in actions[day.date].itertuples() if day.date in actions else ():
            shares[split.ticker] = int(shares[split.ticker] * Fraction(split.share_ratio).limit_denominator(1000))
        for fill in fills[day.date].itertuples() if day.date in fills else ():
            signed = fill.quantity if fill.action in ("buy", "cover") else -fill.quantity
            shares[fill.ticker] += signed
            cash -= signed * fill.price + fill.fees
        cash += paid.get(day.date, 0)
        worth = cash + sum(count * closes.at[day.date, ticker] for ticker, count in shares.items() if count)
        worst = max(worst, abs(cash - day.cash), abs(worth - day.equity))
    return worst
