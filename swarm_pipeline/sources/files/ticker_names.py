"""Tickers as files spell them, in their cells and in their names."""

import re
from unicodedata import normalize

from swarm_pipeline.core.symbols import TICKER_PATTERN, canonical

_DATE_OR_STOOQ = re.compile(r"-?\d{4}-\d\d(-\d\d)?-?|[_.]us(_d)?(?![a-z])")
_SHARE_CLASS = re.compile(r"^([a-z]+)[_ ]([abc])(?![a-z0-9])", re.I)
_BETWEEN_WORDS = re.compile(r"[_\s(),]+|-(?=[^\W_]{3}|\d)")
_FILLER = re.compile(
    r"hist\w*|data|daily|prices?|quotes?|quotedata|bars?|stocks?|news|options?|chains?|export|download|table|sheet\d*"
    r"|actions|splits|dividends|headlines|ohlcv?|eod|yahoo|yfinance|stooq|nasdaq|alpaca|(un)?adjusted|copy"
    r"|nyse|amex|arca|xnas|xnys|\d\d?(d|mo|y|yr)|(19|20)\d\d|\d{1,3}|\d{5,}",
    re.I,
)
# Alone, each of these may be a ticker.
_FILLER_AMONG_WORDS = {"US", "USD", "ADJ", "BATS", "all", "my", "of", "the", "raw", "new"}
_LONGEST_SYMBOL = 5  # without its share class


def as_ticker(symbol: str) -> str | None:
    """The store's spelling of `brk.b`, Stooq's `AAPL.US` or `NASDAQ:AAPL`; None for what is not a ticker."""
    bare = re.sub(r"^\w+:\s*|\.(us)?$| US( Equity)?$", "", normalize("NFKC", symbol).strip(), flags=re.I)
    ticker = canonical(re.sub(r" (?=\w$)", ".", bare))
    return ticker if re.fullmatch(TICKER_PATTERN, ticker) and ticker.count("-") < 3 else None


def ticker_in_name(stem: str) -> str | None:
    """The name itself or, of several words, the first in capitals; else the first, if it is short and in lower case."""
    name = _SHARE_CLASS.sub(r"\1-\2", _DATE_OR_STOOQ.sub(" ", stem))
    words = [word for word in _BETWEEN_WORDS.split(name) if word.strip("-")]
    telling = [word for word in words if not _FILLER.fullmatch(word)]
    if len(words) > 1:
        telling = [word for word in telling if word not in _FILLER_AMONG_WORDS]
        first = [word for word in telling[:1] if word.islower() and len(re.split("[-.]", word)[0]) <= _LONGEST_SYMBOL]
        telling = [word for word in telling if word.isupper()] or first
    return as_ticker(telling[0]) if telling else None
