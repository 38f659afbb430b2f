"""Ticker spelling. The store uses Yahoo's: upper case, with a dash before the share class."""

import re
from collections.abc import Iterable

from swarm_pipeline.core.errors import SwarmError

TICKER_PATTERN = r"^[A-Z0-9](?:[A-Z0-9-]{0,10}[A-Z0-9])?$"


def canonical(symbol: str) -> str:
    """The one spelling of a ticker: `brk.b`, `BRK/B` and `$BRK-B` all become `BRK-B`."""
    return re.sub(r"[./]", "-", symbol.strip().removeprefix("$").upper())


def alpaca_symbol(ticker: str) -> str:
    return ticker.replace("-", ".")


def parse_tickers(symbols: str | Iterable[str]) -> tuple[str, ...]:
    """A sorted list without repeats, from a list or from text separated by commas or spaces."""
    parts = re.split(r"[,;\s]+", symbols) if isinstance(symbols, str) else symbols
    tickers = sorted({canonical(part) for part in parts if part.strip()})
    for ticker in tickers:
        if not re.fullmatch(TICKER_PATTERN, ticker):
            raise SwarmError(f"{ticker!r} is not a ticker. Write tickers like AAPL,MSFT,BRK-B.")
    return tuple(tickers)
