"""What an account's risk alone would have earned, and the excess return that is left for the verdict to judge.

The price of risk comes from the universe itself: a holding is charged what stocks of its beta and volatility really
earned there, and not what a theory says they should have.
"""

import numpy as np
import pandas as pd

from swarm_pipeline.core.threads import in_threads
from swarm_pipeline.market import prices
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import divide, lag, rolling_sum, row_blocks
from swarm_pipeline.market.regime import LEAST_BREADTH
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.research.evaluation.significance import FEWEST_DAYS

PREMIUMS = ["basket_premium", "universe_premium"]  # columns of an account's days: the market's return over the bill
CLIPPED_AT = 3  # standard deviations, so that one wild stock does not set the price of a risk
_TICKERS_AT_ONCE = 250  # to bound the memory


def excess_returns(daily: pd.DataFrame) -> Grid:
    """Each day's return over the basket and the tilts, less any market beta that is left in it on these days."""
    excess: Grid = (daily.net_return - daily.basket_return - daily.tilt_return).to_numpy()
    if len(daily) < FEWEST_DAYS:
        return excess
    premiums = daily[PREMIUMS].to_numpy()
    loadings = np.linalg.lstsq(premiums - premiums.mean(axis=0), excess - excess.mean())[0]
    beyond_risk: Grid = excess - premiums @ loadings
    return beyond_risk


def tilt_returns(view: MarketView, held: Grid, universe_return: Grid) -> Grid:
    """For each day and ticker, what stocks of its beta and volatility earned that day over the average stock.

    That is the day's least-squares fit across the tickers that the basket `held`, on figures known before the open.
    """
    tape, volatility, betas = hindsight(view), view[prices.volatility], _betas(view, universe_return)
    price, fitted = view.price, np.empty(view.shape, np.float32)

    @np.errstate(all="ignore")
    def fit(rows: slice) -> None:
        returns = ((tape.close[rows] + tape.dividend[rows]) / price[rows] - 1).astype(np.float32)
        known = held[rows] & ~np.isnan(returns + betas[rows] + volatility[rows])
        known &= known.sum(axis=1, keepdims=True) >= LEAST_BREADTH
        returns, beta, swing = np.where(known, returns, 0), *(_deviations(t[rows], known) for t in (betas, volatility))
        fitted[rows] = _fit(returns, beta) + _fit(returns, swing - _fit(swing, beta))

    list(in_threads(fit, row_blocks(0, *view.shape)))
    return fitted


def _betas(view: MarketView, universe_return: Grid) -> Grid:
    """Against the universe, over the year before each day."""
    universe, year = np.nan_to_num(lag(universe_return[:, None])).astype(np.float32), prices.DAYS_A_YEAR
    returns, betas = view[prices.return_1d], np.empty(view.shape, np.float32)

    def measure(first: int) -> None:
        columns = slice(first, first + _TICKERS_AT_ONCE)
        gaps = np.isnan(returns[:, columns])
        market, own = np.where(gaps, 0, universe), np.where(gaps, 0, returns[:, columns])
        betas[:, columns] = divide(rolling_sum(own * market, year), rolling_sum(market**2, year))

    list(in_threads(measure, range(0, len(view.tickers), _TICKERS_AT_ONCE)))
    return betas


def _deviations(trait: Grid, known: Grid) -> Grid:
    """Each known cell's distance from the day's mean, with outliers clipped. The other cells are zero."""
    count = np.maximum(known.sum(axis=1, keepdims=True, dtype=np.float32), 1)

    def centred(values: Grid) -> Grid:
        return np.where(known, values - np.sum(values, axis=1, where=known, keepdims=True) / count, 0)

    deviations = centred(trait)
    limit = CLIPPED_AT * np.sqrt(np.vecdot(deviations, deviations)[:, None] / count)
    return centred(deviations.clip(-limit, limit))


def _fit(values: Grid, on: Grid) -> Grid:
    """Each row's least-squares fit of `values` to a line through zero."""
    fitted: Grid = on * np.nan_to_num(divide(np.vecdot(values, on), np.vecdot(on, on)))[:, None]
    return fitted
