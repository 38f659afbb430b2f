"""Filed accounts as arrays with one entry per filing, so that a ratio is worked out once and then spread over days."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarm_pipeline.core.sectors import FINANCIALS, UNKNOWN_SECTOR
from swarm_pipeline.market.feature import Feature, Grid, finite
from swarm_pipeline.market.share_counts import coming_splits, counts_from_dividends, reported_counts
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.fundamentals import FEWEST_LISTED_SHARES, FIGURES, FOREIGN_FORMS, FUNDAMENTALS
from swarm_pipeline.store.tables.prices import ACTIONS

PerFiling = NDArray[Any]

SHELF_LIFE_DAYS = 500  # from the period's end: a year, and the four months that an annual filer has to report
HISTORY_YEARS = 5
HISTORY_QUARTERS = 12
_SAME_SEASON_DAYS = 45
_MEANINGLESS_FOR_LENDERS = ("gross_profit_ttm", "operating_income_ttm", "operating_cash_flow_ttm", "capex_ttm", "debt")


class Accounts:
    """Every known filing of the view's tickers, in order of ticker and then date. Get it with `view.shared(Accounts)`.

    `accounts[column]` gives a column of the fundamentals table. `is_bank`, `is_insurer` and `is_property_trust` tell
    from each filing's own figures what kind of company made it.
    """

    def __init__(self, view: MarketView) -> None:
        rows = view.known(FUNDAMENTALS)
        # A company formed for a merger files as an empty shell, whose figures are not those of what then trades.
        is_shell = (rows.listed_shares < FEWEST_LISTED_SHARES) & ~(rows.revenue_ttm > 0)
        rows = self.rows = rows[~is_shell].sort_values(["column", "filed"], ignore_index=True)
        self._actions = view.known(ACTIONS, ["split", "spinoff", "dividend"])
        self._actions["factor"] = self._actions.groupby("column").split.cumprod()
        self.splits = self._actions[self._actions.split != 1]
        self._days, self._price = view.days, view.price
        self._latest = view.latest(rows).astype(np.intp)
        self.current = self.unexpired("period_end", SHELF_LIFE_DAYS)

        self.is_foreign: PerFiling = rows.form.str.startswith(FOREIGN_FORMS, na=False).to_numpy()
        # Banks, insurers and property trusts, unlike payment networks and health plans, have no current assets.
        unclassified = rows.current_assets.isna().to_numpy()
        companies = view.companies.iloc[rows.column]
        self.is_bank: PerFiling = unclassified & (rows.deposits > 0.2 * rows.total_liabilities).to_numpy()
        self.is_insurer: PerFiling = unclassified & (rows.premiums_ttm > 0.5 * rows.revenue_ttm).to_numpy()
        self.is_property_trust: PerFiling = (rows.real_estate > 0.5 * rows.total_assets).to_numpy() | (
            companies.industry.str.contains(r"^(?!.*Mortgage).*REIT", na=False).to_numpy()
        )
        sector, sells_goods = companies.sector.to_numpy(), rows.gross_profit_ttm.notna().to_numpy()
        financial = ((sector == FINANCIALS) | ((sector == UNKNOWN_SECTOR) & ~sells_goods)) & ~self.is_property_trust
        figures = rows[list(FIGURES)].copy()
        self.is_lender: PerFiling = self.is_bank | self.is_insurer | (financial & unclassified)
        figures.loc[self.is_lender, list(_MEANINGLESS_FOR_LENDERS)] = np.nan
        self._figures = {name: values.to_numpy() for name, values in figures.items()}

    def __getitem__(self, column: str) -> PerFiling:
        figure: PerFiling = self._figures[column]
        return figure

    def unexpired(self, dated_by: str, days: int) -> Grid:
        """For each cell, the position of the latest filing, or -1 once its `dated_by` is more than `days` old."""
        expiry = self._days.searchsorted(self.rows[dated_by].to_numpy("datetime64[D]") + days, side="right")
        return np.where(np.arange(len(self._days))[:, None] < np.append(expiry, 0)[self._latest], self._latest, -1)

    def spread(self, values: PerFiling) -> Grid:
        """A grid in which each cell has the value of its current filing."""
        grid: Grid = np.append(values, np.nan).astype(np.float32)[self.current]
        return grid

    def history(self, values: PerFiling) -> PerFiling:
        """Row N holds the value of N years before each filing, from row 0 to `HISTORY_YEARS`."""
        return _taken(values, self._years)

    @cached_property
    def share_history(self) -> PerFiling:
        """A `history` of the share count that splits do not move. Only the ratios of its rows have a meaning."""
        return self._shares(self._years)

    def per_share_history(self, values: PerFiling) -> PerFiling:
        """A `history` of the values per share, for working out growth."""
        per_share: PerFiling = self.history(values) / self.share_history
        return per_share

    def per_share_quarters(self, values: PerFiling) -> PerFiling:
        """Row N holds the value per share of N quarters before each filing, from row 0 to `HISTORY_QUARTERS`."""
        quarters = self._earlier(365.25 / 4, HISTORY_QUARTERS)
        per_share: PerFiling = _taken(values, quarters) / self._shares(quarters)
        return per_share

    @cached_property
    def unsplit_shares(self) -> PerFiling:
        """Each filing's count of the ticker's shares, on the basis that they had before any stored split."""
        uncounted = self.rows[self.rows.listed_shares.isna() & ~self.is_foreign]
        estimated = counts_from_dividends(uncounted, self._actions).reindex(self.rows.index)
        priced = (self.rows.row >= 0) & ~np.isnan(self._price[self.rows.row.clip(lower=0), self.rows.column])
        reported = reported_counts(self.rows, self.splits, coming_splits(self.rows, self._actions, priced))
        return np.where(estimated.isna(), reported, estimated)

    def _shares(self, positions: PerFiling) -> PerFiling:
        """The filer's own average counts, which need no list of splits. The listed counts bridge any gap in them."""
        average = _taken(self.rows.comparable_shares.to_numpy(), positions)
        listed = _taken(self.unsplit_shares, positions)
        bridged = np.where(np.isnan(average), listed / listed[0] * average[0], average)
        return np.where(np.isnan(average[0]), listed, bridged)

    @cached_property
    def _years(self) -> PerFiling:
        return self._earlier(365, HISTORY_YEARS)

    def _earlier(self, days: float, steps: int) -> PerFiling:
        """Row N holds the position of the filing whose period ended N times `days` before each one's, or -1."""
        ends = self.rows.period_end.to_numpy("datetime64[D]").astype(np.int64)
        # One rising key for all tickers, so that a single search finds only earlier filings of the same one.
        keys = np.maximum.accumulate(self.rows.column.to_numpy() * 1_000_000 + ends)
        wanted = keys - (days * np.arange(1, steps + 1)).astype(np.int64)[:, None]
        found = keys.searchsorted(wanted + _SAME_SEASON_DAYS, side="right") - 1
        currency = self.rows.currency.factorize()[0]
        comparable = (abs(keys[found] - wanted) <= _SAME_SEASON_DAYS) & (currency[found] == currency)
        return np.vstack([np.arange(len(keys)), np.where(comparable, found, -1)])


def _taken(values: PerFiling, positions: PerFiling) -> PerFiling:
    taken: PerFiling = np.append(values, np.nan)[positions]
    return taken


@dataclass(frozen=True, eq=False)
class FilingFeature(Feature):
    """A feature that changes only when a company files, so a scorecard can judge it once for each filing."""

    per_filing: Callable[[Accounts], PerFiling]

    def by_filing(self, view: MarketView) -> PerFiling:
        """Its value for each filing, and then NaN for the cells that have none. Get it with `view.shared`."""
        return finite(np.append(self.per_filing(view.shared(Accounts)), np.nan))

    def on(self, view: MarketView, rows: slice) -> Grid:
        return view.shared(self.by_filing).take(view.shared(Accounts).current[rows], mode="wrap")


def filing_feature(label: str, format: str) -> Callable[[Callable[[Accounts], PerFiling]], FilingFeature]:
    """Declare a feature that changes only when a company files."""

    def declare(per_filing: Callable[[Accounts], PerFiling]) -> FilingFeature:
        declared: FilingFeature = FilingFeature(
            label, format, (FUNDAMENTALS,), lambda view: declared.on(view, slice(None)), per_filing
        )
        return declared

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
