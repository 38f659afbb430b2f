from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import fundamentals, news, prices

analyst = Scorecard(
    "contrarian",
    "Looks for sound, growing companies that the price and the news have given up on, and distrusts favourites.",
    (
        Criterion(prices.drawdown, bad=0.06, good=-0.28, weight=2),
        Criterion(prices.return_126d, bad=0.30, good=-0.18),
        Criterion(news.headline_tone, bad=0.35, good=-0.2),
        Criterion(fundamentals.lasting_revenue_growth, bad=-0.01, good=0.16, weight=2),
        Criterion(fundamentals.net_margin, bad=0.0, good=0.26, weight=1.5),
        Criterion(fundamentals.debt_to_equity, bad=1.6, good=0.2, for_financials=False),
    ),
    companies_only=True,
    min_coverage=0.6,  # a fallen price alone is not enough
)
