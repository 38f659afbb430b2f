from swarm_pipeline.analysts.one_sided import bonus
from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, insiders, news, valuation

analyst = Scorecard(
    "burry",
    "Inspired by Michael Burry: hard cash yields and little debt, best where insiders buy and the news is hostile.",
    (
        Criterion(valuation.free_cash_flow_yield, bad=-0.005, good=0.08, weight=3, for_financials=False),
        Criterion(valuation.ebit_yield, bad=-0.01, good=0.10, weight=2.5, for_financials=False),
        Criterion(fundamentals.debt_to_equity, bad=1.5, good=0.2, weight=1.5, for_financials=False),
        bonus(insiders.insider_buyers, full_at=2, weight=0.75),
        Criterion(news.headline_tone, bad=0.35, good=-0.2, weight=0.75),
    ),
    companies_only=True,
)
