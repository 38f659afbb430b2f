"""What a company costs: the traded price times its last share count, carried through the splits since."""

import numpy as np
import pandas as pd

from swarm_pipeline.market.accounts import Accounts, PerFiling
from swarm_pipeline.market.feature import Grid, feature
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.prices import ACTIONS, BARS

COUNT_SHELF_LIFE_DAYS = 400
# Outside these bounds the count is taken to be in another class's unit, or to be misscaled.
LEAST_MULTIPLE = 0.02  # of book value or earnings
MOST_MULTIPLE = 500  # of assets

_SHOWN = (
    "revenue_ttm",
    "net_income_ttm",
    "operating_cash_flow_ttm",
    "total_assets",
    "stockholders_equity",
    "shares_outstanding",
    "currency",
    "filed",
    "form",
    "accession",
)


@feature("market value", "${:,.0f}", FUNDAMENTALS, BARS)
def market_cap(view: MarketView) -> Grid:
    return view.shared(_exact_market_cap)


def fundamentals_table(view: MarketView) -> pd.DataFrame:
    """The headline figures as known on each day of the window, unrounded. Only `market_cap` needs bars."""
    accounts = view.shared(Accounts)
    days = view.days[view.window]
    table = accounts.rows[list(_SHOWN)].reindex(accounts.current[view.window].ravel()).reset_index(drop=True)
    table.insert(0, "date", days.repeat(len(view.tickers)))
    table.insert(1, "ticker", list(view.tickers) * len(days))
    table.insert(table.columns.get_loc("currency"), "market_cap", view.shared(_exact_market_cap)[view.window].ravel())
    return table


def _exact_market_cap(view: MarketView) -> Grid:
    accounts = view.shared(Accounts)
    splits = view.known(ACTIONS, ["split"]).query("split != 1")
    splits["factor"] = splits.groupby("column").split.cumprod()
    factor = np.append(splits.factor, 1.0)[view.latest(splits)]

    counts = np.where(accounts.rows.currency == "USD", _counts_before_splits(accounts.rows, splits), np.nan)
    filing = np.minimum(accounts.current, accounts.unexpired("shares_as_of", COUNT_SHELF_LIFE_DAYS))
    value = view.price * factor * np.append(counts, np.nan)[filing]
    least = LEAST_MULTIPLE * np.fmax(accounts["stockholders_equity"], accounts["net_income_ttm"])
    most = MOST_MULTIPLE * accounts["total_assets"]
    implausible = (value < accounts.spread(least)) | (value > accounts.spread(most))
    return np.where((view.last_bar("as_traded") == 1) & ~implausible, value, np.nan)


def _counts_before_splits(filings: pd.DataFrame, splits: pd.DataFrame) -> PerFiling:
    """Each filing's count, on the basis that its ticker had before any stored split."""
    if splits.empty:
        return np.asarray(filings.listed_shares)

    def rebased(counted_on: pd.Series) -> pd.Series:
        days = pd.DataFrame({"column": filings.column, "date": counted_on.astype(splits.date.dtype)})
        found = pd.merge_asof(
            days.reset_index().sort_values("date"), splits.sort_values("date"), on="date", by="column"
        )
        return filings.listed_shares / found.set_index("index").factor.fillna(1.0).sort_index()

    stated = rebased(filings.shares_as_of.fillna(filings.filed).clip(upper=filings.filed))
    # Filers differ on whether a split between the period's end and the filing is already in the count.
    # The reading that continues the previous filing's count is the right one.
    readings = np.array([stated, rebased(filings.period_end), rebased(filings.filed)])
    previous = stated.where(readings[1] == readings[2]).groupby(filings.column).ffill().to_numpy()
    closest = np.nan_to_num(abs(np.log(readings / previous))).argmin(axis=0)
    counts: PerFiling = readings[closest, np.arange(len(filings))]
    return counts
