from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, intrinsic_value

analyst = Scorecard(
    "jhunjhunwala",
    "Inspired by Rakesh Jhunjhunwala: high returns, wide margins and compounding profit, bought at a discount.",
    (
        Criterion(fundamentals.return_on_equity, bad=0.08, good=0.38, weight=1.5),
        Criterion(fundamentals.operating_margin, bad=0.08, good=0.32, for_financials=False),
        Criterion(fundamentals.earnings_growth, bad=-0.08, good=0.32, weight=1.5),
        Criterion(fundamentals.lasting_earnings_growth, bad=0.0, good=0.26),
        Criterion(intrinsic_value.owner_earnings_upside, bad=-0.8, good=0.3, weight=2, for_financials=False),
    ),
    companies_only=True,
)
