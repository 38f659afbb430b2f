from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, valuation

analyst = Scorecard(
    "lynch",
    "Inspired by Peter Lynch: growth that costs no more than it is worth, by the PEG ratio, on a sound balance sheet.",
    (
        Criterion(valuation.inverse_peg, bad=0.0, good=1.0, weight=3),
        Criterion(fundamentals.lasting_earnings_growth, bad=0.0, good=0.25, too_much=1.5),
        Criterion(fundamentals.revenue_growth, bad=-0.02, good=0.20),
        Criterion(fundamentals.debt_to_equity, bad=1.5, good=0.2, weight=1.5, for_financials=False),
    ),
    companies_only=True,
)
