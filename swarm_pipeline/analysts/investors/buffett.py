from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, intrinsic_value

analyst = Scorecard(
    "buffett",
    "Inspired by Warren Buffett: lasting high returns on equity, little debt and steady margins, at a fair price.",
    (
        Criterion(fundamentals.high_return_years, bad=0.3, good=1.0, weight=2),
        Criterion(fundamentals.debt_to_equity, bad=1.5, good=0.3, for_financials=False),
        Criterion(fundamentals.margin_swing, bad=0.07, good=0.01),
        Criterion(fundamentals.book_value_growth, bad=-0.02, good=0.13),
        Criterion(intrinsic_value.owner_earnings_upside, bad=-0.75, good=0.25, weight=2, for_financials=False),
    ),
    companies_only=True,
)
