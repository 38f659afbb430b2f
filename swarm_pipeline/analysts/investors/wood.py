from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals

analyst = Scorecard(
    "wood",
    "Inspired by Cathie Wood: fast, quickening sales growth, rich gross margins and bold research, whatever the price.",
    (
        Criterion(fundamentals.revenue_growth, bad=-0.02, good=0.22, weight=2.5),
        Criterion(fundamentals.revenue_acceleration, bad=-0.10, good=0.10, weight=1.5),
        Criterion(fundamentals.gross_margin, bad=0.25, good=0.65, weight=1.5, for_financials=False),
        Criterion(fundamentals.research_share, bad=0.02, good=0.18, weight=1.5, for_financials=False),
        Criterion(fundamentals.reinvestment, bad=0.02, good=0.20, for_financials=False),
    ),
    companies_only=True,
)
