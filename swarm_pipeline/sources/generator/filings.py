"""Reports, 8-K events, insiders' trades and earnings dates. Each shows a little of the company's quality."""

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.sources.generator.prices import Prices
from swarm_pipeline.sources.generator.world import YEAR, Array, World, pick

EVENTS_A_YEAR = 3
INSIDER_TRADES_A_YEAR = 10

_ROUTINE_ITEMS = ("1.01,9.01", "5.07", "7.01,9.01", "8.01")
_TROUBLED_ITEMS = ("2.05", "2.06", "4.01", "5.02")
_ROLES = ("Chief Executive Officer", "Chief Financial Officer", "Director", "Director")
_PASSAGES = {  # from gloomy to bright
    "risk_factors": (
        "We may lose our largest customers, and litigation could harm our results.",
        "Our results depend on demand, costs and competition.",
        "Our stronger balance sheet has reduced our exposure to lenders.",
    ),
    "discussion": (
        "Demand weakened and margins declined during the period.",
        "Sales and costs were in line with the previous period.",
        "Demand was strong and margins improved during the period.",
    ),
}


def occasions(rng: np.random.Generator, world: World, a_year: float) -> tuple[Array, Array]:
    """The rows and stocks of something that happens at random to listed companies, at most once a day."""
    rows, stocks = (rng.random(world.quality.shape, np.float32) < a_year / YEAR).nonzero()
    listed = world.is_listed(rows, stocks)
    return rows[listed], stocks[listed]


def numbered(filings: pd.DataFrame, series: str) -> pd.DataFrame:
    """Give each filing an accession number, from a two-digit series of its kind."""
    serial = (filings.groupby("cik").cumcount() + 1).astype("str").str.zfill(6)
    return filings.assign(accession=filings.cik.astype("str") + f"-{series}-" + serial)


def simulate_events(rng: np.random.Generator, world: World, reports: pd.DataFrame) -> pd.DataFrame:
    """8-K filings: results on the day of each report, and other events at random."""
    rows, stocks = occasions(rng, world, EVENTS_A_YEAR)
    troubled = world.quality[rows, stocks] + rng.normal(size=len(rows)) < -1.5
    item = rng.integers(len(_ROUTINE_ITEMS), size=len(rows)) + troubled * len(_ROUTINE_ITEMS)
    events = pd.DataFrame(
        {
            "cik": world.column("cik", stocks),
            "filed": world.days[rows],
            "items": pick(_ROUTINE_ITEMS + _TROUBLED_ITEMS, item),
        }
    )
    results = reports[["cik", "filed"]].assign(items="2.02,9.01")
    return pd.concat([results, events], ignore_index=True).assign(form="8-K")


def simulate_insider_trades(rng: np.random.Generator, world: World, prices: Prices) -> pd.DataFrame:
    rows, stocks = occasions(rng, world, INSIDER_TRADES_A_YEAR)
    filed_in_time = rows + 2 < len(world.days)
    rows, stocks = rows[filed_in_time], stocks[filed_in_time]
    count = len(rows)
    kind = rng.choice(3, count, p=(0.6, 0.2, 0.2))  # an opinion, a planned sale, an award
    buys = (kind == 0) & (world.quality[rows, stocks] + rng.normal(size=count) > 0.3)
    price = prices.close[rows, stocks]
    shares = np.ceil(rng.lognormal(np.log(3e5), 1, count) / price)
    insider = rng.integers(len(_ROLES), size=count)
    return pd.DataFrame(
        {
            "cik": world.column("cik", stocks),
            "filed": world.days[rows + 2],
            "form": "4",
            "line": 1,
            "ticker": world.column("ticker", stocks),
            "traded": world.days[rows],
            "owners": pick(tuple(f"Fictional Insider {number + 1}" for number in range(len(_ROLES))), insider),
            "role": pick(_ROLES, insider),
            "code": pick(("S", "P", "A"), buys + 2 * (kind == 2)),
            "derivative": False,
            "shares": np.where(buys | (kind == 2), shares, -shares),
            "price": np.where(kind == 2, 0, price),
            "shares_after": (shares * rng.uniform(2, 30, count)).round(),
            "planned": kind == 1,
        }
    )


def simulate_sections(rng: np.random.Generator, world: World, reports: pd.DataFrame) -> pd.DataFrame:
    quality = world.quality[world.row_before(reports.filed.to_numpy("datetime64[D]")), reports.stock]
    sections = []
    for name, passages in _PASSAGES.items():
        tone = np.tanh(0.2 * (quality + rng.normal(size=len(reports))))
        text = pick(passages, np.digitize(tone, (-0.15, 0.15)))
        section = reports[["cik", "filed", "accession", "form"]].assign(
            section=name, text=text, words=text.str.count(" ") + 1, tone=tone
        )
        section["tone_change"] = section.groupby(["cik", "form"]).tone.diff()
        compared = section.tone_change.notna()
        changed = rng.lognormal(np.log(0.12) - 0.25 * quality, 0.4).clip(max=1)
        sections.append(section.assign(changed=np.where(compared, changed, np.nan), new_text=text.where(compared)))
    return pd.concat(sections, ignore_index=True)


def earnings_dates(world: World, reports: pd.DataFrame) -> pd.DataFrame:
    """Each report's date, announced three weeks ahead."""
    seen = (reports.filed - pd.Timedelta(days=20, hours=12)).dt.tz_localize(calendar.NEW_YORK)
    ticker = world.column("ticker", reports.stock)
    return pd.DataFrame({"ticker": ticker, "earnings_date": reports.filed, "seen": seen})
