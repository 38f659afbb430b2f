from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, intrinsic_value, valuation

analyst = Scorecard(
    "graham",
    "Inspired by Benjamin Graham: a record of profit, a strong balance sheet and a price well backed by assets.",
    (
        Criterion(fundamentals.profitable_years, bad=0.6, good=1.1),
        Criterion(fundamentals.current_ratio, bad=0.8, good=2.0, for_financials=False),
        Criterion(fundamentals.liabilities_to_assets, bad=0.8, good=0.4, for_financials=False),
        Criterion(valuation.net_current_assets, bad=-0.4, good=0.2, for_financials=False),
        Criterion(intrinsic_value.graham_upside, bad=-0.95, good=-0.25, weight=3),
    ),
    companies_only=True,
)
