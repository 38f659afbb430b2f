"""One day's slice of the view, in the form that the daily step reads."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from swarm_pipeline.core import calendar
from swarm_pipeline.core.quote import Quote
from swarm_pipeline.core.sectors import UNKNOWN_SECTOR
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.market import earnings, health, prices
from swarm_pipeline.market.feature import WHOLE, Feature, Grid, feature
from swarm_pipeline.market.grids import accumulate, row_of
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.store.membership import beside_index, binding
from swarm_pipeline.store.tables.companies import MEMBERSHIP
from swarm_pipeline.store.tables.prices import BARS

RECENT_DAYS = 63


@feature("trading days since the last bar", WHOLE, BARS)
def _bar_age(view: MarketView) -> Grid:
    rows = np.arange(len(view.days), dtype=np.float32)[:, None]
    age: Grid = rows - accumulate(np.maximum, np.where(np.isnan(view.last_bar("close")), -1, rows - 1))
    return age


def features_read(limits: Limits) -> list[Feature]:
    """Those that a day's market may be asked for under these limits."""
    optional = {prices.true_range: limits.exits == "atr", earnings.trading_days_to_earnings: limits.earnings_days}
    return [_bar_age, prices.average_volume, prices.volatility, prices.return_1d, *filter(optional.get, optional)]


class MarketDays:
    """Gives a `MarketDay` for each row of a view. Daily bars have no bid and ask, so quotes get `spread_bp`."""

    def __init__(self, view: MarketView, spread_bp: float, *, with_atr: bool = True) -> None:
        self.view = view
        self.spread_bp = spread_bp
        self.dates: list[date] = view.days.tolist()
        self.columns = view.columns
        self.bar_age, self.price, self.average_volume = view[_bar_age], view.price, view[prices.average_volume]
        self.as_traded = hindsight(view).as_traded  # read only on the rows of past bars
        self.true_range = view[prices.true_range] if with_atr else None
        self.members = view.shared(members_of)
        companies = view.companies
        ciks = [f"CIK {cik:.0f}" if cik > 0 else None for cik in companies.cik.astype(float)]
        leveraged = (companies.kind == "leveraged_fund").tolist()
        self.profiles: list[tuple[str, bool, str | None]] = list(zip(companies.sector, leveraged, ciks, strict=True))
        self.ticker_problems = health.TickerProblems(view)
        self.day_problems = health.day_problems(view)

    def __getitem__(self, row: int) -> "MarketDay":
        return MarketDay(self, row)


class MarketDay:
    def __init__(self, days: MarketDays, row: int) -> None:
        self._days, self._row = days, row
        self._quotes: dict[str, Quote] = {}
        self._figures: dict[Feature, Any] = {}
        self.date = days.dates[row]
        self._day_before = days.dates[row - 1]
        self.problem = days.day_problems.get(row)
        self._price, self._age = row_of(days.price, row), row_of(days.bar_age, row)
        self._volume, self._member = row_of(days.average_volume, row), row_of(days.members, row)
        self._as_traded = row_of(days.as_traded, row - 1)
        self._true_range = None if days.true_range is None else row_of(days.true_range, row)

    def quote(self, ticker: str) -> Quote:
        if ticker not in self._quotes:
            self._quotes[ticker] = self._look_up(ticker)
        return self._quotes[ticker]

    def volatility(self, ticker: str) -> float | None:
        return self._figure(prices.volatility, ticker)

    def days_to_earnings(self, ticker: str) -> float | None:
        return self._figure(earnings.trading_days_to_earnings, ticker)

    def returns(self, tickers: Sequence[str]) -> Grid:
        view, rows = self._days.view, slice(max(self._row + 1 - RECENT_DAYS, 0), self._row + 1)
        columns = np.array([view.columns.get(ticker, -1) for ticker in tickers], int)
        recent = view[prices.return_1d][rows, columns]
        return np.where((recent == recent) & (columns >= 0), recent, 0)

    def _figure(self, feature: Feature, ticker: str) -> float | None:
        if feature not in self._figures:
            self._figures[feature] = self._days.view[feature][self._row].data
        column = self._days.columns.get(ticker)
        value = np.nan if column is None else self._figures[feature][column]
        return value if value == value else None

    def _look_up(self, ticker: str) -> Quote:
        days, row = self._days, self._row
        column = days.columns.get(ticker)
        if column is None:
            return Quote(ticker, sector=days.view.sector_of.get(ticker, UNKNOWN_SECTOR))
        price, age, volume = self._price[column], self._age[column], self._volume[column]
        sector, leveraged, company = days.profiles[column]
        is_priced = price > 0.0
        fresh = is_priced and age == 1.0
        return Quote(
            ticker,
            price if is_priced else None,
            self._day_before if fresh else calendar.shift(self.date, -int(age)) if is_priced else None,
            fresh,
            days.spread_bp,
            volume if volume == volume else None,
            atr if self._true_range and (atr := price * self._true_range[column]) > 0 else None,
            sector,
            leveraged,
            self._member[column],
            days.ticker_problems.on(row, ticker),
            not fresh or self._as_traded[column],
            company,
        )


def members_of(view: MarketView) -> Grid:
    """Whether each ticker is in the index on each day.

    Funds and tickers that are listed beside the index always count, as do all before any membership is known.
    """
    first_known = min(binding(view.known(MEMBERSHIP, whole=True), view.listed).row, default=len(view.days))
    is_exempt = view.is_fund | view.companies.index.isin(beside_index(view.listed))
    members: Grid = (np.arange(len(view.days)) < first_known)[:, None] | is_exempt
    for spell in view.known(MEMBERSHIP).itertuples():
        members[
            max(spell.row, 0) : view.days.searchsorted(spell.end.to_datetime64().astype(view.days.dtype)), spell.column
        ] = True
    return members
