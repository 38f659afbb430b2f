from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, intrinsic_value, valuation

analyst = Scorecard(
    "pabrai",
    "Inspired by Mohnish Pabrai: first make sure that little can be lost, then look for cash yield and room to double.",
    (
        Criterion(fundamentals.net_cash_to_assets, bad=-0.40, good=0.12, weight=2, for_financials=False),
        Criterion(fundamentals.current_ratio, bad=0.8, good=2.0, for_financials=False),
        Criterion(fundamentals.profitable_years, bad=0.6, good=1.1),
        Criterion(valuation.free_cash_flow_yield, bad=0.005, good=0.075, weight=1.5, for_financials=False),
        Criterion(intrinsic_value.dcf_upside, bad=-1.0, good=1.0, weight=2, for_financials=False),
    ),
    companies_only=True,
)
