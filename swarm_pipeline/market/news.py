"""What the headlines said in the week before each decision."""

import numpy as np
import pandas as pd

from swarm_pipeline.market.feature import UNKNOWN, WHOLE, Grid, feature
from swarm_pipeline.market.prices import return_5d
from swarm_pipeline.market.view import SHORT_LIST, MarketView
from swarm_pipeline.store.tables.news import EARNINGS_DATES, FEED_ITEMS, NEWS
from swarm_pipeline.store.tables.prices import BARS

WEEK = 5  # trading days: from one cut-off to the same cut-off seven days on
HALF_LIFE = 2  # trading days
BIG_WEEKLY_MOVE = 0.1  # the return that matches the strongest tone
MARKET_WIDE = 0.25  # what an item that names no sector counts for in each
SECTOR_SCALE = 5


def _stories(items: pd.DataFrame) -> pd.DataFrame:
    """Items from `known`, less those that repeat a title of the week before. Later items never alter earlier ones."""
    codes, titles = pd.factorize(items.title)
    story = pd.factorize(titles.str.lower())[0][codes] + len(titles) * np.asarray(items.get("column", 0))
    since_last = items.row.groupby(story, sort=False).diff()
    return items[~(since_last < WEEK)].reset_index(drop=True)


def _headlines(view: MarketView) -> pd.DataFrame:
    return _stories(view.known(NEWS, ["tone", "relevance", "source"]))


def _feed_items(view: MarketView) -> pd.DataFrame:
    return _stories(view.known(FEED_ITEMS, ["topic", "tone", "sectors"]))


def _past_week(view: MarketView, items: pd.DataFrame, values: Grid, half_life: float = np.inf) -> Grid:
    """Each cell's sum of `values` over the items of its last week, halved every `half_life` days."""
    days, width = len(view.days), len(view.tickers) if "column" in items else 1
    row = items.row.to_numpy() + WEEK  # the week before the grids begin counts too
    cells = row * width + np.asarray(items.get("column", 0))
    daily = np.bincount(cells[row >= 0], values[row >= 0], (days + WEEK) * width).reshape(-1, width)
    total = np.zeros((days, width))
    for age in range(WEEK):
        total += daily[WEEK - age : WEEK - age + days] * 0.5 ** (age / half_life)
    return total


def _mean_tone(view: MarketView, items: pd.DataFrame, weights: Grid) -> Grid:
    """The weighted mean tone of the past week's items.

    Unknown without items. Less than one fresh item's worth of evidence fades towards neutral.
    """
    if items.empty:
        return UNKNOWN
    evidence = _past_week(view, items, weights, HALF_LIFE)
    total = _past_week(view, items, weights * items.tone.to_numpy(), HALF_LIFE)
    return np.where(evidence > 0, total / np.maximum(evidence, 1), np.nan)


@feature("headline tone", "{:+.2f}", NEWS)
def headline_tone(view: MarketView) -> Grid:
    headlines = view.shared(_headlines)
    return _mean_tone(view, headlines, headlines.relevance.to_numpy())


@feature("headlines this week", WHOLE, NEWS)
def headline_count(view: MarketView) -> Grid:
    """The count of recent headlines; unknown without any, as a quiet week looks like one that nobody collected."""
    headlines = view.shared(_headlines)
    count = _past_week(view, headlines, np.ones(len(headlines)))
    return np.where(count > 0, count, np.nan)


@feature("tone not yet in the price", "{:+.2f}", NEWS, BARS)
def tone_against_price(view: MarketView) -> Grid:
    """Positive where the week's news was better than its return."""
    gap: Grid = view[headline_tone] - np.clip(view[return_5d] / BIG_WEEKLY_MOVE, -1, 1)
    return gap


@feature("tone of all headlines", "{:+.2f}", NEWS)
def market_tone(view: MarketView) -> Grid:
    """Unknown on a short list of tickers, which is not a market."""
    if len(view.tickers) <= SHORT_LIST:
        return UNKNOWN
    headlines = view.shared(_headlines)[["row", "tone"]]
    return _mean_tone(view, headlines, np.ones(len(headlines)))


@feature("days to earnings", WHOLE, EARNINGS_DATES)
def days_to_earnings(view: MarketView) -> Grid:
    """Calendar days to the nearest date announced by then; 0 on the day."""
    announced = view.known(EARNINGS_DATES)
    if announced.empty:
        return UNKNOWN
    days = np.full(view.shape, np.nan, np.float32)
    dates = announced.earnings_date.to_numpy("datetime64[D]")
    first = announced.row.clip(lower=0).to_numpy()
    lengths = np.maximum(view.days.searchsorted(dates, side="right") - first, 0)
    # One entry for each announcement and each day on which it lies ahead.
    which = np.arange(len(dates)).repeat(lengths)
    rows = np.arange(len(which)) + (first - lengths.cumsum() + lengths)[which]
    np.fmin.at(days, (rows, announced.column.to_numpy()[which]), (dates[which] - view.days[rows]).astype(np.float32))
    return days


def _tone_by_sector(view: MarketView, topic: str) -> Grid:
    items = view.shared(_feed_items)
    items = items[items.topic == topic]
    if items.empty:
        return UNKNOWN
    tagged = items.sectors.fillna("")
    tones = np.full(view.shape, np.nan, np.float32)
    for sector, columns in view.companies.groupby("sector").indices.items():
        weights = np.where(tagged == "", MARKET_WIDE, tagged.str.contains(sector, regex=False))
        tones[:, columns] = _mean_tone(view, items, weights)
    return tones


@feature("sector news score", "{:+.1f}", FEED_ITEMS)
def sector_tone(view: MarketView) -> Grid:
    return SECTOR_SCALE * _tone_by_sector(view, "news")


@feature("policy tone", "{:+.2f}", FEED_ITEMS)
def policy_tone(view: MarketView) -> Grid:
    return _tone_by_sector(view, "policy")


def _headlines_by_ticker(view: MarketView) -> tuple[pd.DataFrame, Grid]:
    """The headlines in the order of their cells, and each one's cell."""
    headlines = view.shared(_headlines)
    headlines = headlines[headlines.row > -WEEK].sort_values("column", kind="stable", ignore_index=True)
    cells = (headlines.column * (len(view.days) + WEEK) + headlines.row).to_numpy()
    return headlines[["ticker", "published", "title", "tone", "relevance", "source"]], cells


def recent_headlines(view: MarketView, row: int, column: int) -> pd.DataFrame:
    """The headlines behind one cell, newest first."""
    headlines, cells = view.shared(_headlines_by_ticker)
    cell = column * (len(view.days) + WEEK) + row
    first, end = cells.searchsorted([cell - WEEK, cell], side="right")
    return headlines.iloc[first:end].iloc[::-1]
