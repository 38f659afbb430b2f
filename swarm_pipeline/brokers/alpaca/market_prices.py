"""Prices from Alpaca's data API, a second source beside the broker's marks. Those that are unknown are left out."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime

from swarm_pipeline.brokers.alpaca.api import UNREADABLE, Api, number, readable
from swarm_pipeline.brokers.protocol import BrokerDown
from swarm_pipeline.core import calendar
from swarm_pipeline.core.symbols import alpaca_symbol


def last_trades(api: Api, tickers: Collection[str], today: date) -> dict[str, float]:
    prices = {}
    with suppress(BrokerDown), readable():
        snapshots = api.snapshots(sorted(tickers)) if tickers else {}
        for ticker in tickers:
            with suppress(*UNREADABLE):
                trade = snapshots[alpaca_symbol(ticker)]["latestTrade"]
                traded = datetime.fromisoformat(trade["t"]).astimezone(calendar.NEW_YORK)
                if traded.date() == today and number(trade["p"]) > 0:
                    prices[ticker] = float(trade["p"])
    return prices


def option_prices(api: Api, contracts: list[str]) -> dict[str, float]:
    """The middle of each one's quote, where it has one."""
    prices = {}
    with suppress(BrokerDown), readable():
        snapshots = api.option_snapshots("", {"symbols": ",".join(contracts)}) if contracts else {}
        for name, snapshot in snapshots.items():
            with suppress(*UNREADABLE):
                bid, ask = (number(snapshot["latestQuote"][side]) for side in ("bp", "ap"))
                if 0 <= bid <= ask and ask > 0:
                    prices[name] = (bid + ask) / 2
    return prices
