from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals

analyst = Scorecard(
    "fisher",
    "Inspired by Philip Fisher: companies that grow for years on productive research, with stable margins.",
    (
        Criterion(fundamentals.lasting_revenue_growth, bad=0.01, good=0.16, weight=2),
        Criterion(fundamentals.lasting_earnings_growth, bad=0.0, good=0.26, weight=1.5),
        Criterion(fundamentals.research_share, bad=0.0, good=0.09, too_much=0.27, weight=1.5, for_financials=False),
        Criterion(fundamentals.margin_swing, bad=0.07, good=0.01, weight=1.5),
        Criterion(fundamentals.return_on_equity, bad=0.08, good=0.38),
    ),
    companies_only=True,
)
