"""Headlines and announced dates. An item with a date but no time is stored as that day's last second in New York."""

from swarm_pipeline.store.table import DATE, FLAG, MOMENT, NUMBER, TEXT, Table, between, one_of

NO_SECTOR = "None"  # in `sectors`: the item has no bearing on stocks

_ITEM = {
    "published": MOMENT,
    "has_time": FLAG,
    "title": TEXT,
    "summary": TEXT,
    "url": TEXT,
    "tone": NUMBER,  # above zero is positive, zero neutral, below zero negative
    "source": TEXT,
}

NEWS = Table(
    "news",
    "Headlines about one ticker, with their tone for that company.",
    {"ticker": TEXT, **_ITEM, "relevance": NUMBER},  # 1 where the headline names the company
    key=("ticker", "published", "title"),
    dated_by="published",
    expectations=(between("tone", -1, 1), between("relevance", 0, 1)),
)

FEED_ITEMS = Table(
    "feed_items",
    "General headlines and official releases, with the sectors that they bear on.",
    {"feed": TEXT, "topic": TEXT, **_ITEM, "sectors": TEXT},  # joined by commas; empty for the whole market
    key=("feed", "published", "title"),
    dated_by="published",
    expectations=(one_of("topic", "news", "policy"), between("tone", -1, 1)),
)

EARNINGS_DATES = Table(
    "earnings_dates",
    "Coming earnings dates, by when each was first seen.",
    {"ticker": TEXT, "earnings_date": DATE, "seen": MOMENT, "source": TEXT},
    key=("ticker", "earnings_date"),
    dated_by="seen",
)
