"""Price against the accounts. Most ratios are yields, so that a loss reads as bad rather than as unknown."""

from collections.abc import Callable

import numpy as np

from swarm_pipeline.market.accounts import Accounts, PerFiling
from swarm_pipeline.market.feature import PERCENT, RATIO, Feature, Grid, feature
from swarm_pipeline.market.fundamentals import free_cash_flow, lasting_growth, net_debt
from swarm_pipeline.market.grids import divide, rolling_sum
from swarm_pipeline.market.market_value import market_cap
from swarm_pipeline.market.prices import DAYS_A_YEAR
from swarm_pipeline.market.view import MarketView

MOST_PEG_GROWTH = 0.5


def over_market_value(view: MarketView, amount: Callable[[Accounts], PerFiling]) -> Grid:
    accounts = view.shared(Accounts)
    ratio: Grid = accounts.spread(amount(accounts)) / view[market_cap]
    return ratio


def _yield(label: str, amount: Callable[[Accounts], PerFiling], format: str = PERCENT) -> Feature:
    return Feature(label, format, market_cap.sources, lambda view: over_market_value(view, amount))


def _multiple(label: str, column: str) -> Feature:
    def compute(view: MarketView) -> Grid:
        accounts = view.shared(Accounts)
        return divide(view[market_cap], accounts.spread(accounts[column]))

    return Feature(label, RATIO, market_cap.sources, compute)


def _enterprise_yield(label: str, *columns: str) -> Feature:
    def compute(view: MarketView) -> Grid:
        earned = over_market_value(view, lambda accounts: np.sum([accounts[column] for column in columns], axis=0))
        # The floor keeps a company that is priced below its cash cheap, instead of flipping the sign.
        ratio: Grid = earned / np.maximum(1 + over_market_value(view, net_debt), 0.1)
        return ratio

    return Feature(label, PERCENT, market_cap.sources, compute)


def _earnings_times_growth(accounts: Accounts) -> PerFiling:
    growth = np.clip(lasting_growth(accounts, "net_income_ttm"), 0, MOST_PEG_GROWTH)
    return np.where(accounts["net_income_ttm"] <= 0, 0, accounts["net_income_ttm"] * 100 * growth)


earnings_yield = _yield("earnings yield", lambda accounts: accounts["net_income_ttm"])
free_cash_flow_yield = _yield("free cash flow yield", free_cash_flow)
buyback_yield = _yield("buyback yield", lambda accounts: accounts["buybacks_ttm"])
payout_yield = _yield(
    "dividend and buyback yield", lambda accounts: accounts["dividends_ttm"] + accounts["buybacks_ttm"]
)
net_current_assets = _yield(
    "net current assets to market value", lambda accounts: accounts["current_assets"] - accounts["total_liabilities"]
)
inverse_peg = _yield("earnings growth per point of P/E (1/PEG)", _earnings_times_growth, RATIO)
price_to_book = _multiple("price to book", "stockholders_equity")
price_to_sales = _multiple("price to sales", "revenue_ttm")
ebit_yield = _enterprise_yield("EBIT to enterprise value", "operating_income_ttm")
ebitda_yield = _enterprise_yield("EBITDA to enterprise value", "operating_income_ttm", "depreciation_ttm")


@feature("earnings yield against its own five-year mean", "{:+.0%}", *market_cap.sources)
def earnings_yield_against_past(view: MarketView) -> Grid:
    """Above zero, the P/E is lower than it has been. It needs a year of history."""
    yields = view[earnings_yield]
    days = rolling_sum(~np.isnan(yields), 5 * DAYS_A_YEAR)
    usual = rolling_sum(np.nan_to_num(yields), 5 * DAYS_A_YEAR) / np.where(days >= DAYS_A_YEAR, days, np.nan)
    return divide(yields, usual) - 1
