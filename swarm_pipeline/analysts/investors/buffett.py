from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, intrinsic_value

analyst = Scorecard(
    "buffett",
    "Inspired by Warren Buffett: lasting high returns on equity, little debt and steady margins, at a fair price.",
    (
        Criterion(fundamentals.high_return_years, bad=0.2, good=1.0, weight=2),
        Criterion(fundamentals.debt_to_equity, bad=2.0, good=0.3, for_financials=False),
        Criterion(fundamentals.margin_swing, bad=0.08, good=0.01),
        Criterion(fundamentals.book_value_growth, bad=-0.03, good=0.12),
        Criterion(intrinsic_value.owner_earnings_upside, bad=-0.65, good=0.25, weight=2, for_financials=False),
    ),
    companies_only=True,
)
