"""Option chains from Alpaca. On the free plan the quotes are indicative, and there is no open interest."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.sources.fetching import fetch_each
from swarm_pipeline.sources.options.intake import contract_terms
from swarm_pipeline.sources.providers.alpaca import AlpacaData

_NUMBERS = {
    "latestQuote.bp": "bid",
    "latestQuote.ap": "ask",
    "latestTrade.p": "last",
    "impliedVolatility": "iv",
    "greeks.delta": "delta",
}


def fetch_chains(
    home: Home, tickers: Sequence[str], until: date
) -> tuple[dict[str, pd.DataFrame], dict[str, SwarmError]]:
    alpaca = AlpacaData(home)

    def chain(ticker: str) -> pd.DataFrame:
        path = f"/v1beta1/options/snapshots/{alpaca_symbol(ticker)}"
        pages = alpaca.pages(path, {"expiration_date_lte": until}, "snapshots", 1000)
        snapshots = {symbol: snapshot for page in pages for symbol, snapshot in page.items()}
        wire = pd.json_normalize(list(snapshots.values())).reindex(
            columns=[*_NUMBERS, "latestQuote.t", "latestTrade.t"]
        )
        rows = wire[list(_NUMBERS)].rename(columns=_NUMBERS).astype(float)
        rows = rows.join(contract_terms(pd.Series(list(snapshots))))
        rows = rows.assign(ticker=ticker, date=_days(wire["latestQuote.t"]), traded=_days(wire["latestTrade.t"]))
        return rows[rows.date == rows.date.max()]  # a quote from an earlier session is stale

    return fetch_each(partial(alpaca.reading, chain), tickers, workers=1)


def _days(stamps: pd.Series) -> pd.Series:
    moments = pd.to_datetime(stamps, utc=True, format="ISO8601")
    return calendar.local_days(moments)
