"""Company accounts, as each filing left them. Money is in `currency`; a figure that is unknown or stale is null."""

from swarm_pipeline.store.table import COUNT, DATE, NUMBER, TEXT, Table, positive, present

DOMESTIC_FORMS = ("10-K", "10-Q", "8-K")
FOREIGN_FORMS = ("20-F", "40-F", "6-K")
FEWEST_LISTED_SHARES = 50_000  # a company with fewer is a shell, formed for a merger

# Totals for the twelve months to `period_end`. Costs and payments are positive.
FLOWS = (
    "revenue_ttm",
    "gross_profit_ttm",
    "operating_income_ttm",
    "net_income_ttm",
    "operating_cash_flow_ttm",
    "research_ttm",
    "depreciation_ttm",
    "capex_ttm",
    "buybacks_ttm",
    "dividends_ttm",
    "interest_ttm",  # interest expense
    "stock_compensation_ttm",
    "net_interest_income_ttm",
    "noninterest_expense_ttm",
    "credit_losses_ttm",  # the provision for bad loans; a release is negative
    "premiums_ttm",  # earned, net of reinsurance
    "claims_ttm",
    "underwriting_costs_ttm",  # claims and the costs of selling and running the policies
    "funds_from_operations_ttm",  # common earnings before depreciation, impairments and gains on property sold
)
# Balances on `period_end`.
BALANCES = (
    "total_assets",
    "current_assets",
    "cash",  # with short-term investments
    "total_liabilities",
    "current_liabilities",
    "debt",
    "stockholders_equity",
    "preferred_equity",
    "intangibles",  # with goodwill
    "loans",
    "deposits",
    "real_estate",  # held as an investment, net of depreciation
)
# Totals for the three months to `period_end`.
QUARTERS = ("revenue_quarter", "net_income_quarter")
# The same figures one year earlier, as restated by now.
YEAR_AGO = {
    "revenue_year_ago": "revenue_ttm",
    "net_income_year_ago": "net_income_ttm",
    "equity_year_ago": "stockholders_equity",
    "assets_year_ago": "total_assets",
}
FIGURES = (*FLOWS, *BALANCES, *QUARTERS, *YEAR_AGO)

FUNDAMENTALS = Table(
    "fundamentals",
    "One row per company and filing date, holding what was known once that filing was out.",
    {
        "cik": COUNT,
        "filed": DATE,
        "period_end": DATE,
        "form": TEXT,
        "accession": TEXT,
        "currency": TEXT,
        **dict.fromkeys(FIGURES, NUMBER),
        "shares_outstanding": NUMBER,  # as reported
        "listed_shares": NUMBER,  # the count to multiply the ticker's price by; null where the units may differ
        "shares_as_of": DATE,  # `listed_shares` reflects every split up to this day, and none after it
        "comparable_shares": NUMBER,  # the weighted average count, with every split since the first filing undone
        "split_factor": NUMBER,  # the product of those splits, with any that is restated for but not yet in effect
        "source": TEXT,
    },
    key=("cik", "filed"),
    dated_by="filed",
    expectations=(present("period_end"), positive("shares_outstanding"), positive("listed_shares")),
)
