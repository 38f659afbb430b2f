from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, valuation

analyst = Scorecard(
    "fundamentals",
    "Weighs profitability, growth, financial health and price ratios evenly.",
    (
        Criterion(fundamentals.return_on_equity, bad=0.05, good=0.38),
        Criterion(fundamentals.net_margin, bad=0.01, good=0.28),
        Criterion(fundamentals.revenue_growth, bad=-0.02, good=0.20),
        Criterion(fundamentals.earnings_growth, bad=-0.15, good=0.38),
        Criterion(fundamentals.current_ratio, bad=0.7, good=2.0, for_financials=False),
        Criterion(fundamentals.debt_to_equity, bad=1.5, good=0.2, for_financials=False),
        Criterion(valuation.earnings_yield, bad=0.01, good=0.065),
        Criterion(valuation.price_to_book, bad=13, good=1.5, weight=0.5),
        Criterion(valuation.price_to_sales, bad=9, good=1, weight=0.5, for_financials=False),
    ),
    companies_only=True,
)
