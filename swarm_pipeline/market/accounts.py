"""Filed accounts as arrays with one entry per filing, so that a ratio is worked out once and then spread over days."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarm_pipeline.core.sectors import FINANCIALS, UNKNOWN_SECTOR
from swarm_pipeline.market.feature import Feature, Grid
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.fundamentals import BALANCES, FLOWS, FUNDAMENTALS, YEAR_AGO

PerFiling = NDArray[Any]

SHELF_LIFE_DAYS = 500  # from the period's end: a year, and the four months that an annual filer has to report
HISTORY_YEARS = 5
_SAME_SEASON_DAYS = 45
_MEANINGLESS_FOR_LENDERS = ("gross_profit_ttm", "operating_income_ttm", "operating_cash_flow_ttm", "capex_ttm", "debt")


class Accounts:
    """Get it with `view.shared(Accounts)`. Filings are in order of ticker, then date."""

    def __init__(self, view: MarketView) -> None:
        self.rows = view.known(FUNDAMENTALS).sort_values(["column", "filed"], ignore_index=True)
        self._days = view.days
        self._latest = view.latest(self.rows).astype(np.intp)
        self.current = self.unexpired("period_end", SHELF_LIFE_DAYS)

        figures = self.rows[[*FLOWS, *BALANCES, *YEAR_AGO]].copy()
        # A company without debt has no line for it. With few long-term liabilities, that is the likely reason.
        debt_free = figures.total_liabilities - figures.current_liabilities < 0.2 * figures.total_assets
        figures.loc[debt_free & figures.debt.isna(), "debt"] = 0.0
        # Banks and insurers, unlike payment networks and exchanges, do not set current assets apart.
        financial = view.companies.sector.isin([FINANCIALS, UNKNOWN_SECTOR]).to_numpy()[self.rows.column]
        figures.loc[financial & figures.current_assets.isna(), list(_MEANINGLESS_FOR_LENDERS)] = np.nan
        self._figures = {name: values.to_numpy() for name, values in figures.items()}

    def __getitem__(self, column: str) -> PerFiling:
        figure: PerFiling = self._figures[column]
        return figure

    def unexpired(self, dated_by: str, days: int) -> Grid:
        """For each cell, the position of the latest filing, or -1 once its `dated_by` is more than `days` old."""
        expiry = self._days.searchsorted(self.rows[dated_by].to_numpy("datetime64[D]") + days, side="right")
        return np.where(np.arange(len(self._days))[:, None] < np.append(expiry, 0)[self._latest], self._latest, -1)

    def spread(self, values: PerFiling) -> Grid:
        """Each cell's value from its current filing."""
        grid: Grid = np.append(values, np.nan).astype(np.float32)[self.current]
        return grid

    def history(self, values: PerFiling) -> PerFiling:
        """Row N holds the value of N years before each filing, from row 0 to `HISTORY_YEARS`."""
        past: PerFiling = np.append(values, np.nan)[self._anniversaries]
        return past

    @cached_property
    def _anniversaries(self) -> PerFiling:
        ends = self.rows.period_end.to_numpy("datetime64[D]").astype(np.int64)
        # One rising key for all tickers, so that a single search finds only earlier filings of the same one.
        keys = np.maximum.accumulate(self.rows.column.to_numpy() * 1_000_000 + ends)
        wanted = keys - 365 * np.arange(1, HISTORY_YEARS + 1)[:, None]
        found = keys.searchsorted(wanted + _SAME_SEASON_DAYS, side="right") - 1
        currency = self.rows.currency.factorize()[0]
        comparable = (abs(keys[found] - wanted) <= _SAME_SEASON_DAYS) & (currency[found] == currency)
        return np.vstack([np.arange(len(keys)), np.where(comparable, found, -1)])


def filing_feature(label: str, format: str) -> Callable[[Callable[[Accounts], PerFiling]], Feature]:
    """Declare a feature that changes only when a company files."""

    def declare(compute: Callable[[Accounts], PerFiling]) -> Feature:
        def spread(view: MarketView) -> Grid:
            accounts = view.shared(Accounts)
            return accounts.spread(compute(accounts))

        return Feature(label, format, (FUNDAMENTALS,), spread)

    return declare


def yearly_mean(history: PerFiling) -> PerFiling:
    """The mean over the known years of a history, if there are at least three."""
    years = (~np.isnan(history)).sum(axis=0)
    mean: PerFiling = np.nansum(history, axis=0) / np.where(years >= 3, years, np.nan)
    return mean


def yearly_growth(history: PerFiling) -> PerFiling:
    """Compound growth since the earliest positive value that is at least two years old. A fall below zero is -100%."""
    growth = np.full(history.shape[1], np.nan)
    for years in range(2, len(history)):
        since = np.maximum(history[0] / history[years], 0) ** (1 / years) - 1
        growth = np.where(history[years] > 0, since, growth)
    return growth
