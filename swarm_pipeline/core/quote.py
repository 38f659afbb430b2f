"""What the daily step and the gate need to know of the market at one moment."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from swarm_pipeline.core.sectors import UNKNOWN_SECTOR


class Quote(Struct, frozen=True, gc=False):
    """One ticker's price and tradability. None is unknown. `msgspec.structs.replace` makes a changed copy."""

    ticker: str
    price: float | None = None
    priced_on: date | None = None
    fresh: bool = False
    spread_bp: float | None = None
    average_volume: float | None = None
    atr: float | None = None  # in dollars
    sector: str = UNKNOWN_SECTOR
    leveraged: bool = False
    member: bool = True
    problem: str | None = None  # why its data or its listing rules out an entry
    as_traded: bool = True  # False where later splits may have been taken out of the price
    company: str | None = None  # the same for each class of one company's shares, where that is known
    limit: float | None = None  # the worst price that an entry sent now would accept

    @property
    def issuer(self) -> str:
        """What the position cap applies to."""
        return self.company or self.ticker


class Market(Protocol):
    @property
    def date(self) -> date: ...

    @property
    def problem(self) -> str | None:
        """Why no entry at all can be trusted now."""

    def quote(self, ticker: str) -> Quote: ...

    def volatility(self, ticker: str) -> float | None:
        """The volatility of the ticker's recent returns, as a yearly rate."""

    def returns(self, tickers: Sequence[str]) -> NDArray[Any]:
        """The last three months' daily returns, with a column for each ticker; zero where unknown."""

    def days_to_earnings(self, ticker: str) -> float | None:
        """Trading days until its next results, announced or expected; 0 on the day."""


class Amended(Struct, frozen=True):
    """A market with newer quotes, or another problem, laid over it. With none `under` it, it serves for reductions."""

    date: date
    problem: str | None
    quotes: Mapping[str, Quote] = {}
    under: Market | None = None

    def quote(self, ticker: str) -> Quote:
        if ticker in self.quotes:
            return self.quotes[ticker]
        return self.under.quote(ticker) if self.under else Quote(ticker)

    def volatility(self, ticker: str) -> float | None:
        return self.under.volatility(ticker) if self.under else None

    def returns(self, tickers: Sequence[str]) -> NDArray[Any]:
        return self.under.returns(tickers) if self.under else np.zeros((0, len(tickers)))

    def days_to_earnings(self, ticker: str) -> float | None:
        return self.under.days_to_earnings(ticker) if self.under else None
