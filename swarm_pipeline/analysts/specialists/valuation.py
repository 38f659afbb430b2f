from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import intrinsic_value, valuation

analyst = Scorecard(
    "valuation",
    "Sets the market value against four estimates of worth: cash flow, owner earnings, EBITDA and residual income.",
    (
        Criterion(intrinsic_value.dcf_upside, bad=-0.75, good=0.30, weight=3.5, for_financials=False),
        Criterion(intrinsic_value.owner_earnings_upside, bad=-0.75, good=0.25, weight=3, for_financials=False),
        Criterion(valuation.ebitda_yield, bad=0.015, good=0.095, weight=2, for_financials=False),
        Criterion(intrinsic_value.residual_income_upside, bad=-0.95, good=-0.40, weight=1.5),
    ),
    companies_only=True,
)
