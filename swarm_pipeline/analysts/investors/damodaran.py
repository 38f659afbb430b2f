from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import cost_of_capital, valuation

analyst = Scorecard(
    "damodaran",
    "Inspired by Aswath Damodaran: cash flow discounted at the Treasury yield (4% if unknown) plus beta times a "
    "premium, and the P/E against its own past.",
    (
        Criterion(cost_of_capital.upside_at_own_cost, bad=-0.75, good=0.55, weight=3, for_financials=False),
        Criterion(cost_of_capital.excess_return, bad=-0.03, good=0.30),
        Criterion(valuation.earnings_yield_against_past, bad=-0.30, good=0.35, weight=2),
    ),
    companies_only=True,
)
