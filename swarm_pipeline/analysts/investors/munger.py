from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, valuation

analyst = Scorecard(
    "munger",
    "Inspired by Charlie Munger: predictable businesses that earn much on little capital and turn profit into cash.",
    (
        Criterion(fundamentals.return_on_capital, bad=0.07, good=0.35, weight=2.5, for_financials=False),
        Criterion(fundamentals.capex_intensity, bad=0.09, good=0.01, for_financials=False),
        Criterion(fundamentals.cash_conversion, bad=0.7, good=1.25, for_financials=False),
        Criterion(fundamentals.growth_swing, bad=0.13, good=0.02, weight=1.5),
        Criterion(fundamentals.margin_swing, bad=0.07, good=0.01),
        Criterion(valuation.free_cash_flow_yield, bad=0.015, good=0.06, weight=1.5, for_financials=False),
    ),
    companies_only=True,
)
