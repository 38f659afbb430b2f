from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, valuation

analyst = Scorecard(
    "fundamentals",
    "Weighs profitability, growth, financial health and price ratios evenly.",
    (
        Criterion(fundamentals.return_on_equity, bad=0.04, good=0.30),
        Criterion(fundamentals.net_margin, bad=0.0, good=0.25),
        Criterion(fundamentals.revenue_growth, bad=-0.04, good=0.16),
        Criterion(fundamentals.earnings_growth, bad=-0.15, good=0.30),
        Criterion(fundamentals.current_ratio, bad=0.7, good=2.0, for_financials=False),
        Criterion(fundamentals.debt_to_equity, bad=1.8, good=0.2, for_financials=False),
        Criterion(valuation.earnings_yield, bad=0.015, good=0.07),
        Criterion(valuation.price_to_book, bad=12, good=1.5, weight=0.5),
        Criterion(valuation.price_to_sales, bad=8, good=1, weight=0.5, for_financials=False),
    ),
    companies_only=True,
)
