"""Option quotes of this moment, for an order or a check of the exits."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import pandas as pd

from swarm_pipeline.brokers.alpaca.api import Api, Json, readable
from swarm_pipeline.brokers.protocol import BrokerDown
from swarm_pipeline.core.options import NEARLY_WORTHLESS, Contract, OptionMarket
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.market.options.quoted import QuotedChain
from swarm_pipeline.sources.options.intake import contract_terms
from swarm_pipeline.strategies.condor.settings import CondorSettings

OLDEST = timedelta(minutes=5)  # a far strike's quote changes far less often than a stock's


def market_to_open(api: Api, now: datetime, settings: CondorSettings) -> OptionMarket:
    first, last = (str(now.date() + timedelta(days=days)) for days in (settings.min_days, settings.max_days))
    query = {"expiration_date_gte": first, "expiration_date_lte": last}
    return _market(api, now, settings.underlying, f"/{alpaca_symbol(settings.underlying)}", query)


def market_of(api: Api, now: datetime, legs: Iterable[Contract]) -> OptionMarket:
    """For contracts on one underlying."""
    listed = sorted(set(legs))
    return _market(api, now, listed[0].ticker, "", {"symbols": ",".join(leg.symbol for leg in listed)})


def _market(api: Api, now: datetime, ticker: str, path: str, query: Json) -> OptionMarket:
    """A stale quote is left out, like one that is missing. With no others, the whole chain is stale."""
    try:
        with readable():
            rows = _rows(api.option_snapshots(path, query))
    except BrokerDown as error:
        return OptionMarket(now.date(), None, False, f"there are no live quotes: {error}")
    rows = rows[rows.root == ticker.replace("-", "")].dropna(subset="quoted")  # SPY1 would be an adjusted contract
    if rows.empty:
        return OptionMarket(now.date(), None, False)
    is_recent = rows.quoted >= now - OLDEST
    # A contract that is all but worthless can go unquoted for hours, and still be so while the others are fresh.
    recent = rows[is_recent | ((rows.ask <= NEARLY_WORTHLESS) & is_recent.any())]
    chain = QuotedChain(ticker, rows.quoted.max().astimezone(now.tzinfo).date(), recent if len(recent) else rows)
    return OptionMarket(now.date(), chain, not recent.empty)


def _rows(snapshots: Json) -> pd.DataFrame:
    quotes = [(each.get("latestQuote") or {}, each.get("greeks") or {}) for each in snapshots.values()]
    numbers = [(quote.get("bp"), quote.get("ap"), greeks.get("delta"), None) for quote, greeks in quotes]
    rows = pd.DataFrame(numbers, columns=["bid", "ask", "delta", "spot"], dtype=float)
    rows["quoted"] = pd.to_datetime([quote.get("t") for quote, _ in quotes], utc=True, format="ISO8601")
    return rows.join(contract_terms(pd.Series(list(snapshots), dtype="str")))
