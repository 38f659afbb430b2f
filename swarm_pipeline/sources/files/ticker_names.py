"""Tickers as files spell them, in their cells and in their names."""

import re
from unicodedata import normalize

from swarm_pipeline.core.symbols import TICKER_PATTERN, canonical

# Share classes that fund sponsors and some vendors write with nothing before the letter, as in BRKB.
_SHARE_CLASSES = (
    "AGM-A AKO-A AKO-B BF-A BF-B BH-A BIO-B BRK-A BRK-B CRD-A CRD-B CWEN-A GEF-B GTN-A HEI-A HVT-A JW-A JW-B LEN-B "
    "LGF-A LGF-B MOG-A MOG-B PBR-A RDS-A RDS-B STZ-B TAP-A UHAL-B WSO-B"
)
_RUN_TOGETHER = {ticker.replace("-", ""): ticker for ticker in _SHARE_CLASSES.split()}

# Text that is kept from Excel's conversions, Excel's own name for a stock, and Reuters' code with its exchange.
_WRAPPED = re.compile(r'^(?:="(.*)"|.*\((X[A-Z]{3}:[\w.]+)\)|([A-Z]+)\.(?:OQ|[ONK]))$')
_STOOQ_NAME = re.compile(r"([a-z]+(?:[-_][a-z]{1,2})?)(?:\.us|_us_d)")
_QUANDL_PREFIX = re.compile(r"^(WIKI|EOD)[-_](?=[A-Z])")
_DATE_OR_COUNTRY = re.compile(r"-?\d{4}-\d\d(-\d\d)?-?|[_.]us(_d)?(?![a-z])|\.US$")
_SHARE_CLASS = re.compile(r"^([a-z]+)[_ ]([abc])(?![a-z0-9])", re.I)
_BETWEEN_WORDS = re.compile(r"[_\s(),]+|-(?=[^\W_]{3}|\d)")
# Words for what a file holds or where it came from, and companies' names that are not their tickers.
_NEVER_A_TICKER = re.compile(
    r"hist\w*|data\w*|daily|prices?|quotes?|quotedata|bars|stocks?|news|options?|chains?|export|download|table|sheet\d*"
    r"|book\d+|actions|splits|dividends|headlines|ohlcv?|yahoo|yfinance|stooq|nasdaq|alpaca|(un)?adjusted|copy|rss|feed"
    r"|nyse|amex|arca|xnas|xnys|wiki|crsp|sp500|test|temp|file|list|output|results?|sample|final|market|tickers?|index"
    r"|apple|tesla|intel|cisco|google|amazon|nvidia|microsoft|nike|visa|\d\d?(d|mo|y|yr|min)|[qh][1-4]|v\d|fy\d+|\d+",
    re.I,
)
# Each of these is a ticker too, so it counts only as the whole name, in capitals.
_ALSO_A_WORD = re.compile(r"eod|bar|usd|adj|bats|us|my|of|the|raw|new|old|out|tmp|full|main|tech|ford|coke", re.I)
_IN_LOWER_CASE = re.compile(r"[a-z]{1,4}([-.][a-z]{1,2})?|googl|cmcsa")  # any longer is more likely a word


def as_ticker(symbol: str) -> str | None:
    """The store's spelling of `brk.b`, `BRKB`, `AAPL.O`, `AAPL UW` or `NASDAQ:AAPL`; None for what is not a ticker."""
    inner = _WRAPPED.sub(r"\1\2\3", normalize("NFKC", symbol).strip())
    bare = re.sub(r"^\w+:\s*|\.(us)?$| U[SNWQRPA]( Equity)?$", "", inner, flags=re.I)
    ticker = canonical(re.sub(r" (?=\w$)", ".", bare))
    return _RUN_TOGETHER.get(ticker, ticker) if re.fullmatch(TICKER_PATTERN, ticker) and ticker.count("-") < 3 else None


def ticker_in_name(stem: str) -> str | None:
    """The one word of a file's or worksheet's name that can be a ticker. None if no word can, or several."""
    if stooq := _STOOQ_NAME.fullmatch(stem):
        return as_ticker(stooq[1].replace("_", "-"))
    name = _SHARE_CLASS.sub(r"\1-\2", _DATE_OR_COUNTRY.sub(" ", _QUANDL_PREFIX.sub("", stem)))
    words = [word for word in _BETWEEN_WORDS.split(name) if word.strip("-")]
    telling = [word for word in words if not _NEVER_A_TICKER.fullmatch(word)]
    if len([word for word in words if not word.isdigit()]) > 1:
        telling = [word for word in telling if word != "all" and not _ALSO_A_WORD.fullmatch(word)]
    candidates = {word for word in telling if word.isupper()}
    if not candidates and telling and _IN_LOWER_CASE.fullmatch(telling[0]) and not _ALSO_A_WORD.fullmatch(telling[0]):
        candidates = set(filter(_IN_LOWER_CASE.fullmatch, telling))
    return as_ticker(candidates.pop()) if len(candidates) == 1 else None
