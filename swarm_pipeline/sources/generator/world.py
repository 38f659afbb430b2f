"""The hidden state of a fictional market: its days, its companies, their quality and the market's turbulence."""

from dataclasses import dataclass
from datetime import date
from itertools import islice, product
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swarm_pipeline.core import calendar
from swarm_pipeline.core.sectors import SECTORS

Array = NDArray[Any]

LAST_DAY = date(2024, 12, 31)
YEAR = 252
YEARS_BEFORE = 5  # of accounts and macro series before the first bar
QUALITY_HALF_LIFE = 2 * YEAR
CHURN_FROM = 50  # a smaller market keeps every ticker listed throughout
FIRST_CIK = 9_000_000_001  # far beyond any that the SEC has issued

_SYLLABLES = (
    "Bal Brom Cal Crel Dov Dran Fel Frim Gal Grov Hul Jar Kel Krov Lum Mol Nev Plov Quor Rud Skel Thal Vur Zem",
    "a e i o u ab ed ig ok ul am en ir os ut av ez ib od ug ak el im on",
    "bix dex fex gon dar kor lix mox nax pex quin rix sor tix vex wick zor thia dyne mir nok vant zel pha",
)


@dataclass(frozen=True)
class World:
    days: calendar.Days
    companies: pd.DataFrame  # one row per stock, with `first` and `last`, the rows of `days` on which it is listed
    quality: Array  # days by stocks, standard normal
    turbulence: Array  # by day, a multiple of the usual volatility

    def row_before(self, dates: Array) -> Array:
        """The last row of `days` before each date, or the first row for a date before them all."""
        return np.maximum(self.days.searchsorted(dates) - 1, 0)

    def is_listed(self, rows: Array, stocks: Array) -> Array:
        return np.asarray((rows >= self.column("first", stocks)) & (rows <= self.column("last", stocks)))

    def column(self, name: str, stocks: Array) -> pd.Series:
        return self.companies[name].take(stocks).reset_index(drop=True)

    def months(self) -> Array:
        first, last = self.days[[0, -1]].astype("datetime64[M]")
        return np.arange(first - 12 * YEARS_BEFORE, last + 1)


def create_world(rng: np.random.Generator, tickers: int, days: int) -> World:
    every_day = calendar.trading_days(calendar.FIRST_DAY, LAST_DAY)
    turbulence = np.exp(0.3 * wander(rng, (days,), half_life=30) - 0.3**2)
    quality = wander(rng, (days, tickers), QUALITY_HALF_LIFE)
    return World(every_day[-days:], _companies(rng, tickers, days), quality, turbulence)


def wander(rng: np.random.Generator, shape: tuple[int, ...], half_life: float) -> Array:
    """Standard normal values that forget their past slowly, down the first axis."""
    kept = 0.5 ** (1 / half_life)
    path = rng.standard_normal(shape, np.float32)
    path[1:] *= np.sqrt(1 - kept**2)
    for step in range(1, len(path)):
        path[step] += kept * path[step - 1]
    return path


def pick(phrases: tuple[str, ...], positions: Array) -> pd.Series:
    return pd.Series(pd.array(phrases, "str").take(positions))


def _companies(rng: np.random.Generator, count: int, days: int) -> pd.DataFrame:
    stems = ["".join(parts) for parts in product(*map(str.split, _SYLLABLES))]
    stem = pd.Series(rng.choice(sorted(set(stems)), count, replace=False), dtype="str")
    # Listing and delisting are drawn blind, so neither says anything about returns.
    churn = 0.005 * days / YEAR if count >= CHURN_FROM else 0.0
    fate, when = rng.random(count), rng.integers(days, size=count)
    return pd.DataFrame(
        {
            "ticker": fictional_tickers(count),
            "stem": stem,
            "name": stem + " (fictional)",
            "cik": FIRST_CIK + np.arange(count),
            "sector": pick(SECTORS, rng.permutation(max(count, len(SECTORS)))[:count] % len(SECTORS)),
            "first": np.where(fate < churn, when, 0),
            "last": np.where(fate > 1 - churn, when, days - 1),
        }
    )


def fictional_tickers(count: int) -> list[str]:
    """SYNAA, SYNAB and so on. Five letters, while they last, are what a broker's stand-in will accept."""
    endings = product(ascii_uppercase, repeat=2 if count <= 26**2 else 3)
    return ["SYN" + "".join(ending) for ending in islice(endings, count)]
