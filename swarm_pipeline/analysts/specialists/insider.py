from swarm_pipeline.analysts.one_sided import bonus, penalty
from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import insiders

analyst = Scorecard(
    "insider",
    "Follows insiders' own money: open-market purchases count for much, and large unplanned sales against.",
    (
        bonus(insiders.insider_purchases, full_at=500_000, weight=2),
        bonus(insiders.insider_buyers, full_at=3),
        penalty(insiders.insider_sales, full_at=10_000_000, weight=2),
        Criterion(insiders.insider_balance, bad=-2, good=1),
    ),
    companies_only=True,
)
