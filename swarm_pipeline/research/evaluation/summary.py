"""What an evaluation holds. Returns are fractions, rates are yearly, money is dollars, and None is undefined."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict

Verdict = Literal["edge", "no_edge", "inconclusive"]
Figure = Annotated[
    float | None, AfterValidator(lambda x: round(x, 6) + 0.0 if x is not None and math.isfinite(x) else None)
]
Dollars = Annotated[float, AfterValidator(lambda amount: round(amount, 2) + 0.0)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Performance(Record):
    total_return: Figure
    annual_return: Figure
    volatility: Figure
    sharpe: Figure  # cash earns nothing here, so nothing is taken off for it
    max_drawdown: Figure  # the deepest fall from a peak, as a positive fraction


class Statistics(Performance):
    exposure: Figure  # longs plus shorts over equity, on the average close
    turnover: Figure  # half of what was bought and sold in a year, over equity
    trades: int  # those that were closed
    win_rate: Figure
    profit_factor: Figure


class Benchmark(Performance):
    name: str
    alpha: Figure  # the strategy's, against this benchmark
    beta: Figure


class Profit(Record):
    """The first four add up to the last, so costs are negative."""

    signal: Dollars
    spread: Dollars
    fees: Dollars
    borrow: Dollars
    net: Dollars


class Evidence(Record):
    """On one series of daily returns less another. The intervals are 90% ones, from a block bootstrap."""

    days: int
    excess_return: Figure = None
    excess_low: Figure = None
    excess_high: Figure = None
    sharpe: Figure = None
    sharpe_low: Figure = None
    sharpe_high: Figure = None
    trials: int
    luck_sharpe: Figure = None  # what the best of that many worthless trials would be expected to show
    deflated_sharpe: Figure = None  # the confidence that the true ratio is above that


class Judgement(Record):
    verdict: Verdict
    reason: str
    evidence: Evidence


class Contribution(Record):
    """Each trade is shared among the analysts who backed it on the day that it opened."""

    analyst: str
    coverage: Figure  # the share of priced ticker-days on which it had an opinion
    trades: int
    profit: Dollars
    excess: Dollars  # over the basket


class Refusals(Record):
    rule: str
    orders: int
    example: str


class Caveat(Record):
    kind: str
    text: str


class ModelReport(Record):
    models: tuple[str, ...]
    training_cutoff: date | None
    suspect_days: int
    after_cutoff: Judgement | None
    twin: Performance  # the same swarm on rules alone
    over_twin: Evidence


class Summary(Record):
    verdict: Verdict
    reason: str
    synthetic: bool
    modelled: bool = False  # option prices came from a model
    book: str
    preset: str
    start: date
    end: date
    tickers: int
    starting_cash: Dollars
    final_equity: Dollars
    statistics: Statistics
    evidence: Evidence  # on net returns over the basket
    basket: Benchmark
    index: Benchmark | None  # None unless its bars cover the days
    profit: Profit
    analysts: tuple[Contribution, ...]
    orders_approved: int
    orders_refused: int
    refusals: tuple[Refusals, ...]  # an order counts under every rule that objected
    model: ModelReport | None
    caveats: tuple[Caveat, ...]


@dataclass(frozen=True)
class Evaluation:
    """`daily` has `date`; `equity`, `basket` and `index`, each in dollars from the starting cash; `drawdown`;
    `net_exposure` and `gross_exposure`; and the day's `net_return`, `basket_return` and `index_return`.

    `trades` has `ticker`, `side` (1 or -1), `opened`, `closed` (empty while it is open), `profit` and `excess`.
    """

    summary: Summary
    daily: pd.DataFrame
    trades: pd.DataFrame
