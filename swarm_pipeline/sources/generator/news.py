"""Headlines. A company's show its quality and last week's return; general ones show the market's last week."""

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.core.sectors import SECTORS
from swarm_pipeline.sources.generator.filings import occasions
from swarm_pipeline.sources.generator.prices import Prices
from swarm_pipeline.sources.generator.world import Array, World, pick

HEADLINES_A_YEAR = 52
WEEK = 5

# Each has a row of bad news, one of neutral news and one of good news.
_COMPANY_NEWS = (
    (
        "cuts its outlook as demand weakens",
        "misses estimates as sales fall",
        "is downgraded on weak margins",
        "warns of lower profit",
        "faces a lawsuit over a product recall",
        "loses a major customer",
    ),
    (
        "to present at an industry conference",
        "sets the date of its annual meeting",
        "names a regional manager",
        "publishes its yearly supplier list",
        "schedules an investor call",
        "moves its head office",
    ),
    (
        "raises its outlook on strong demand",
        "beats estimates as sales rise",
        "is upgraded on improving margins",
        "reports record profit",
        "wins a major contract",
        "gains market share with strong growth",
    ),
)
_GENERAL_NEWS = {
    "news": (("orders fall as demand weakens",), ("firms gather for a trade fair",), ("orders rise on strong demand",)),
    "policy": (("firms face tighter rules",), ("rules are opened for comment",), ("firms win relief from rules",)),
}
_ITEMS_A_DAY = {"news": 2.0, "policy": 0.4}


def simulate_headlines(rng: np.random.Generator, world: World, prices: Prices) -> pd.DataFrame:
    rows, stocks = occasions(rng, world, HEADLINES_A_YEAR)
    mood = 0.6 * world.quality[rows, stocks] + 8 * _last_week(prices, rows, stocks) + rng.normal(size=len(rows))
    story, tone = _stories(rng, _COMPANY_NEWS, mood)
    return pd.DataFrame(
        {
            "ticker": world.column("ticker", stocks),
            "published": _moments(rng, world, rows),
            "has_time": True,
            "title": world.column("stem", stocks) + " " + story,
            "tone": tone,
            "relevance": 1.0,
        }
    )


def simulate_feed_items(rng: np.random.Generator, world: World, prices: Prices) -> pd.DataFrame:
    feeds = []
    for topic, phrases in _GENERAL_NEWS.items():
        each_sector = _ITEMS_A_DAY[topic] / len(SECTORS)
        rows, sectors = (rng.random((len(world.days), len(SECTORS))) < each_sector).nonzero()
        story, tone = _stories(rng, phrases, 15 * _last_week(prices, rows, -1) + rng.normal(size=len(rows)))
        sector = pick(SECTORS, sectors)
        items = {
            "published": _moments(rng, world, rows),
            "title": "Fictional " + sector + " " + story,
            "sectors": sector,
        }
        feeds.append(pd.DataFrame(items).assign(feed=f"fictional {topic}", topic=topic, has_time=True, tone=tone))
    return pd.concat(feeds, ignore_index=True)


def _last_week(prices: Prices, rows: Array, columns: Array | int) -> Array:
    """The return up to the close before each row. A morning headline must not know its own day."""
    before = np.maximum(rows - 1, 0)
    change: Array = prices.wealth[before, columns] / prices.wealth[np.maximum(before - WEEK, 0), columns] - 1
    return change


def _stories(rng: np.random.Generator, phrases: tuple[tuple[str, ...], ...], mood: Array) -> tuple[pd.Series, Array]:
    kind, choices = np.digitize(mood, (-0.5, 0.5)), len(phrases[0])
    return pick(sum(phrases, ()), kind * choices + rng.integers(choices, size=len(mood))), 0.6 * (kind - 1)


def _moments(rng: np.random.Generator, world: World, rows: Array) -> pd.Series:
    minutes = rng.integers(6 * 60, 20 * 60, len(rows)).astype("timedelta64[m]")
    return pd.Series(world.days[rows] + minutes).dt.tz_localize(calendar.NEW_YORK).dt.tz_convert("UTC").dt.as_unit("us")
