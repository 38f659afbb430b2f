"""A made-up company, ACME, with round figures. It has 100 shares and trades at 20."""

from datetime import date

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.prices import ACTIONS, BARS

FIGURES = {
    "revenue_ttm": 1000,
    "gross_profit_ttm": 600,
    "operating_income_ttm": 250,
    "net_income_ttm": 200,
    "operating_cash_flow_ttm": 240,
    "research_ttm": 100,
    "depreciation_ttm": 50,
    "capex_ttm": 80,
    "buybacks_ttm": 40,
    "dividends_ttm": 20,
    "total_assets": 2000,
    "current_assets": 900,
    "cash": 100,
    "total_liabilities": 1000,
    "current_liabilities": 300,
    "debt": 600,
    "stockholders_equity": 1000,
    "revenue_year_ago": 800,
    "net_income_year_ago": 100,
    "equity_year_ago": 600,
    "shares_outstanding": 100,
    "listed_shares": 100,
}


def annual_report(year, **changes):
    """Filed on 1 February of the next year."""
    dates = {"period_end": f"{year}-12-31", "shares_as_of": f"{year + 1}-01-20", "filed": f"{year + 1}-02-01"}
    row = {"cik": 1, "form": "10-K", "currency": "USD", **FIGURES, **dates, **changes}
    return row | {name: pd.Timestamp(row[name]) for name in dates}


def company_view(store, reports, day="2024-03-01", *, since="2024-01-02", sector="Industrials", action=None, **bar):
    """ACME and, with cik 2, OTHER. An `action` divides ACME's price from its day on."""
    tickers, end = ["ACME", "OTHER"], date.fromisoformat(day)
    store.upsert(COMPANIES, pd.DataFrame({"ticker": tickers, "cik": [1, 2], "sector": sector}))
    store.upsert(FUNDAMENTALS, pd.DataFrame(reports))
    days = calendar.trading_days(date.fromisoformat(since), end)
    bars = pd.DataFrame({"date": days, "ticker": "ACME", "close": 20.0, "as_traded": True} | bar)
    if action:
        action = {"ticker": "ACME", "split": 1, "dividend": 0, "spinoff": 1, **action}
        store.upsert(ACTIONS, pd.DataFrame([action]).astype({"date": "datetime64[s]"}))
        bars.loc[bars.date >= action["date"], "close"] /= action["split"] * action["spinoff"]
    store.upsert(BARS, bars)
    return MarketView(store, tickers, end, end, "SPY")


def today(view, feature):
    return float(view[feature][-1, 0])
