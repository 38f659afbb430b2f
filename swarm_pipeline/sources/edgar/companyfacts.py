"""Turns the SEC's companyfacts document into rows of the fundamentals table.

Each row is worked out from the filings up to its own day, so none can see a later one.
"""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from swarm_pipeline.sources.edgar.debt import IDLE_INTEREST
from swarm_pipeline.sources.edgar.facts import CompanyFacts, decode_facts
from swarm_pipeline.sources.edgar.identities import figures
from swarm_pipeline.sources.edgar.ledger import Ledger
from swarm_pipeline.sources.edgar.periods import Periods
from swarm_pipeline.sources.edgar.share_counts import comparable_counts, newest_counts
from swarm_pipeline.sources.edgar.statements import SLACK, YEAR, Statements, Values, first_known, or_zero, unless
from swarm_pipeline.store.table import to_frame
from swarm_pipeline.store.tables.fundamentals import BALANCES, FLOWS, FUNDAMENTALS, QUARTERS, YEAR_AGO

CARRY_DAYS = 300  # a figure that only annual reports give lasts through the three quarters that follow
_EPOCH = date(1970, 1, 1).toordinal()
_NEVER_NEGATIVE = (
    "revenue_ttm",
    "revenue_year_ago",
    "revenue_quarter",
    "interest_ttm",
    "research_ttm",
    "depreciation_ttm",
    "capex_ttm",
    "buybacks_ttm",
    "dividends_ttm",
)


def parse_companyfacts(document: str | bytes | Mapping[str, Any]) -> pd.DataFrame:
    """The rows of one document, given as JSON text or as what it was parsed into."""
    return to_frame(accounts_of(decode_facts(document)))


def accounts_of(company: CompanyFacts) -> pa.Table:
    """One row per filing date, holding what was known once that day's filings were out."""
    statements = Statements(company)
    # An amendment of an older period changes neither the period that is reported on nor the currency.
    period_end = np.maximum.accumulate(statements.period_ends)
    leads = (statements.period_ends == period_end) & (period_end > 0)
    leading = np.maximum.accumulate(np.where(leads, np.arange(len(leads)), -1))
    last_of_day = np.flatnonzero((np.diff(statements.filed, append=0) != 0) & (leading >= 0))
    if not len(last_of_day):
        return FUNDAMENTALS.schema.empty_table()
    period_end, leading = period_end[last_of_day], leading[last_of_day]

    outstanding, listed, counted, split_basis = np.array(list(newest_counts(statements)))[last_of_day].T
    stale = counted < period_end - CARRY_DAYS
    comparable, split_factors = comparable_counts(statements)
    counting = np.maximum.accumulate(np.where(leads & ~np.isnan(comparable), np.arange(len(leads)), 0))[last_of_day]
    uncounted = statements.period_ends[counting] != period_end
    with np.errstate(all="ignore"):
        money = _money(statements, last_of_day, leading)
    columns = money | {
        "cik": [company.cik] * len(last_of_day),
        "filed": _dates(statements.filed[last_of_day]),
        "period_end": _dates(period_end),
        "form": [statements.filings[each].form for each in last_of_day],
        "accession": [statements.filings[each].accn for each in last_of_day],
        "currency": [statements.currencies[each] for each in leading],
        "shares_outstanding": unless(stale, outstanding),
        "listed_shares": unless(stale, listed),
        "shares_as_of": _dates(unless(stale, split_basis)),
        "comparable_shares": unless(uncounted, comparable[counting]),
        "split_factor": unless(uncounted, split_factors[counting]),
        "source": ["edgar"] * len(last_of_day),
    }
    arrays = [pa.array(columns[name], kind, from_pandas=True) for name, kind in FUNDAMENTALS.columns.items()]
    return pa.table(arrays, schema=FUNDAMENTALS.schema)


def _money(statements: Statements, positions: Values, leading: Values) -> dict[str, Values]:
    periods, period_end = Periods(statements), statements.period_ends[leading]
    ledger = Ledger(statements, periods, figures(statements), positions, leading)
    money: dict[str, Values] = {}
    for columns, sums, carry in (
        (FLOWS, periods.years(), CARRY_DAYS),
        ((*BALANCES, "no_debt"), periods.balances(), CARRY_DAYS),
        (QUARTERS, periods.quarters(), 0),
    ):
        names = [column.removesuffix("_ttm").removesuffix("_quarter") for column in columns]
        values, ends = ledger.newest(sums, names, period_end - carry, period_end)
        money |= dict(zip(columns, values.T, strict=True))
        for earlier, column in YEAR_AGO.items():
            if column in columns:
                then, name = ends[:, columns.index(column)] - YEAR, names[columns.index(column)]
                money[earlier] = ledger.newest(sums, [name], then - SLACK, then + SLACK, like_for_like=True)[0][:, 0]
    debt_free = (money.pop("no_debt") == 1) & ~(money["interest_ttm"] > IDLE_INTEREST * money["total_assets"])
    money["debt"] = first_known(money["debt"], np.where(debt_free, 0.0, np.nan))
    return _checked(money)


def _checked(money: dict[str, Values]) -> dict[str, Values]:
    """Totals that are made of several filings can be impossible even though each filing is sound."""
    for column in _NEVER_NEGATIVE:
        money[column] = unless(money[column] < 0, money[column])
    for column in ("preferred_equity", "intangibles"):  # a balance sheet has no line for what there is none of
        money[column] = unless(np.isnan(money["total_assets"]), or_zero(money[column]))
    return money


def _dates(ordinals: Values) -> Values:
    return (ordinals - _EPOCH).astype("datetime64[D]")
