from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, macro, prices, regime

analyst = Scorecard(
    "druckenmiller",
    "Inspired by Stanley Druckenmiller: growth that the price confirms, with bearable risk and rates on its side.",
    (
        Criterion(fundamentals.revenue_growth, bad=-0.02, good=0.20, weight=1.5),
        Criterion(fundamentals.earnings_growth, bad=-0.15, good=0.40, weight=1.5),
        Criterion(fundamentals.debt_to_equity, bad=1.6, good=0.2, for_financials=False),
        Criterion(prices.return_126d, bad=-0.14, good=0.26, weight=2.5),
        Criterion(prices.volatility, bad=0.40, good=0.14, weight=0.75),
        Criterion(macro.rate_trend, bad=0.012, good=-0.010, weight=0.75),
        Criterion(regime.index_trend, bad=-0.06, good=0.16, weight=0.5),
    ),
    companies_only=True,
    min_coverage=0.65,  # price and rates alone are not enough
)
