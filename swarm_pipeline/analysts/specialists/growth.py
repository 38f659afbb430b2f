from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, valuation

analyst = Scorecard(
    "growth",
    "Asks whether growth is strong and quickening, whether margins widen with it, and what price is paid for it.",
    (
        Criterion(fundamentals.revenue_growth, bad=-0.02, good=0.20, weight=1.5),
        Criterion(fundamentals.earnings_growth, bad=-0.15, good=0.40, weight=1.5),
        Criterion(fundamentals.revenue_acceleration, bad=-0.10, good=0.10, weight=1.5),
        Criterion(fundamentals.margin_trend, bad=-0.03, good=0.035, weight=2),
        Criterion(valuation.inverse_peg, bad=0.0, good=1.0, weight=1.5),
    ),
    companies_only=True,
)
