from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market import news

analyst = Scorecard(
    "news",
    "Reads the week's headlines about the company, and asks whether the price has caught up with them.",
    (
        Criterion(news.headline_tone, bad=-0.3, good=0.45, weight=2),
        Criterion(news.tone_against_price, bad=-0.6, good=0.7),
    ),
)
