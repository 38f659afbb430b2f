"""The usual figures of a series of daily returns."""

import numpy as np

from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.prices import DAYS_A_YEAR
from swarm_pipeline.research.evaluation.summary import Benchmark, Performance


def performance(returns: Grid) -> Performance:
    growth = np.prod(1 + returns)
    with np.errstate(over="ignore"):
        yearly = np.maximum(growth, 0) ** (DAYS_A_YEAR / len(returns))
    return Performance(
        total_return=growth - 1,
        annual_return=yearly - 1,
        volatility=deviation(returns) * DAYS_A_YEAR**0.5,
        sharpe=sharpe(returns),
        max_drawdown=drawdowns(returns).max(),
    )


def benchmark(name: str, its_returns: Grid, returns: Grid) -> Benchmark:
    """Its own performance, and the least-squares line of `returns` on it."""
    beta = np.cov(returns, its_returns)[0, 1] / spread**2 if (spread := deviation(its_returns)) > 0 else np.nan
    alpha = (returns.mean() - beta * its_returns.mean()) * DAYS_A_YEAR
    return Benchmark(name=name, alpha=alpha, beta=beta, **dict(performance(its_returns)))


def sharpe(returns: Grid) -> float:
    return float(returns.mean() / spread * DAYS_A_YEAR**0.5) if (spread := deviation(returns)) > 0 else np.nan


def deviation(returns: Grid) -> float:
    return float(returns.std(ddof=1)) if len(returns) > 1 else np.nan


def drawdowns(returns: Grid) -> Grid:
    wealth = np.cumprod(1 + returns)
    falls: Grid = 1 - wealth / np.maximum.accumulate(np.maximum(wealth, 1))
    return falls
