from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, valuation

analyst = Scorecard(
    "ackman",
    "Inspired by Bill Ackman: growing, cash-rich franchises that buy back shares and have margins to mend.",
    (
        Criterion(fundamentals.free_cash_flow_margin, bad=0.02, good=0.28, weight=1.5, for_financials=False),
        Criterion(fundamentals.return_on_equity, bad=0.05, good=0.40),
        Criterion(valuation.free_cash_flow_yield, bad=0.015, good=0.06, for_financials=False),
        Criterion(valuation.buyback_yield, bad=-0.005, good=0.035, weight=1.5),
        Criterion(fundamentals.lasting_revenue_growth, bad=0.0, good=0.16),
        Criterion(fundamentals.margin_headroom, bad=-0.02, good=0.06, weight=1.5),
    ),
    companies_only=True,
)
