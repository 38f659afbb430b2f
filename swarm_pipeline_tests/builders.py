"""Small markets and accounts, written out by hand."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd
from msgspec.structs import replace

from swarm_pipeline.brokers.simulated.ledger import Ledger
from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account, Position
from swarm_pipeline.core.quote import Quote
from swarm_pipeline.market.tape import Tape
from swarm_pipeline.pipeline.replay import replay
from swarm_pipeline.store.tables.prices import ACTIONS, BARS
from swarm_pipeline.strategies.stocks.decide import Planning
from swarm_pipeline.strategies.stocks.strategy import DailySimulation, Stocks

TODAY, YESTERDAY = date(2024, 3, 14), date(2024, 3, 13)


def quote(ticker, price=100.0, **changes):
    sound = Quote(ticker, price, YESTERDAY, True, 5.0, 1e7, (price or 0) * 0.02, sector=ticker)
    return replace(sound, **changes)


@dataclass
class QuotedMarket:
    quotes: dict
    problem: str | None = None
    date: date = TODAY
    moves: dict = field(default_factory=dict)  # four daily returns
    earnings: dict = field(default_factory=dict)
    volatilities: dict = field(default_factory=dict)

    def quote(self, ticker):
        return self.quotes.get(ticker, Quote(ticker))

    def volatility(self, ticker):
        return self.volatilities.get(ticker, 0.2)

    def returns(self, tickers):
        return np.array([self.moves.get(ticker, [0.0] * 4) for ticker in tickers]).T

    def days_to_earnings(self, ticker):
        return self.earnings.get(ticker)


def market(*quotes, **others):
    return QuotedMarket({each.ticker: each for each in quotes}, **others)


def held(ticker, quantity, price=100.0, **changes):
    side = np.sign(quantity).item()
    exits = {"stop": price * (1 - side * 0.07), "target": price * (1 + side * 0.21)}
    return Position(ticker, quantity, price, price, **(exits | changes))


def account(*positions, equity=100_000.0, **others):
    cash = equity - sum(position.value for position in positions)
    return Account(cash, equity, {position.ticker: position for position in positions}, **others)


def days_from(first, count):
    return calendar.trading_days(first, calendar.shift(first, count - 1))


def tape(bars, first=date(2024, 3, 4), **actions):
    """One ticker, A. A bar is a flat price, (open, high, low, close) or None; `split={row: ratio}` and the like."""
    ohlc = np.array([bar if isinstance(bar, tuple) else (bar,) * 4 for bar in bars], float)
    grids = {"split": np.ones((len(bars), 1)), "dividend": np.zeros((len(bars), 1)), "spinoff": np.ones((len(bars), 1))}
    for name, values in actions.items():
        grids[name][list(values), 0] = list(values.values())
    volume, as_traded = np.full((len(bars), 1), 1e7), np.ones((len(bars), 1), bool)
    return Tape(days_from(first, len(bars)), ("A",), *ohlc.T[:, :, None], volume, as_traded, **grids)


def store_closes(store, first=date(2024, 1, 2), **closes):
    """Flat bars, one a trading day; NaN leaves a day out. Returns the days of the longest series, and the one after."""
    frames = [
        pd.DataFrame({"date": days_from(first, len(prices)), "ticker": ticker, "close": prices}).dropna()
        for ticker, prices in closes.items()
    ]
    bars = pd.concat(frames)
    store.upsert(BARS, bars.assign(open=bars.close, high=bars.close, low=bars.close, volume=1e7, as_traded=True))
    return days_from(first, max(map(len, closes.values())) + 1).tolist()


def store_action(store, day, ticker, split=1.0, dividend=0.0, spinoff=1.0):
    row = {"date": day, "ticker": ticker, "split": split, "dividend": dividend, "spinoff": spinoff}
    store.upsert(ACTIONS, pd.DataFrame([row]))


def replay_advice(view, adviser, settings):
    ledger = Ledger(settings.starting_cash, settings.costs)
    return replay(
        DailySimulation(Stocks(), view, ledger, adviser, settings, Planning(replacement_gap=settings.replacement_gap)),
        view,
    )
