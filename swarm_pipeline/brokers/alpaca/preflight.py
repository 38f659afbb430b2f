"""A second look at each ticker just before its entry. What it finds goes to the gate as a quote.

The free feed quotes one exchange, whose spread can be a hundred times the market's. So the price is its last trade
where its quote is wide, and the spread is the whole market's: from delayed quotes, or else from the daily volume.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from msgspec.structs import replace

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.api import UNREADABLE, Json, readable
from swarm_pipeline.brokers.alpaca.corporate_actions import pauses_entries
from swarm_pipeline.brokers.protocol import BrokerDown, Rejected
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.core.orders import Action
from swarm_pipeline.core.quote import Market, Quote
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.risk.repricing import repriced

QUOTE_PAUSES = (0.5, 1.0)
TIGHT_BP = 10.0  # the middle of a quote this narrow is the price
SPREAD_AT_A_MILLION = 80.0  # in bp, of a stock that trades $1M a day; spreads fall as the root of the volume
SHORT_SALE_RULE = 0.10  # a fall of this much from the last close restricts short sales
EMPTY = "its live quote is empty or crossed"
# Quote conditions: closing, order imbalance, closed, not firm, order influx, not opened or resumed, and in auction.
NOT_TRADING = frozenset("CILNXZ4")


class _Book(NamedTuple):
    bid: float
    ask: float
    quoted: datetime

    @property
    def middle(self) -> float:
        return (self.bid + self.ask) / 2

    @property
    def spread_bp(self) -> float:
        return (self.ask - self.bid) / self.middle * 1e4 if self.bid > 0 and self.ask < math.inf else math.inf


class Preflight:
    def __init__(self, client: api.Api, records: Records, settings: Settings) -> None:
        self._api, self._records, self._settings = client, records, settings
        self._assets: dict[str, Json | None] = {}

    def quotes(
        self, entries: Mapping[str, Action], market: Market, decided_at: Mapping[str, float]
    ) -> dict[str, Quote]:
        today = self._records.now().date()
        problems = {ticker: self._listing_problem(ticker, action, today) for ticker, action in entries.items()}
        shorts = [ticker for ticker, action in entries.items() if action is Action.SHORT and not problems[ticker]]
        problems |= self._restrictions(shorts, today)
        quotes = {ticker: replace(market.quote(ticker), problem=why) for ticker, why in problems.items() if why}
        # One exchange's quote is often one-sided for a moment, so a poor one is asked for again.
        poor = [ticker for ticker in entries if ticker not in quotes]
        for wait in (*QUOTE_PAUSES, None):
            with readable():
                live = self._snapshots(poor, self._settings.execution.quote_feed)
            wide = [ticker for ticker in poor if (book := _book(live[ticker])) and book.spread_bp > TIGHT_BP]
            delayed = self._delayed_books(wide)
            for ticker in poor:
                stored, action = market.quote(ticker), entries[ticker]
                quotes[ticker] = self._quote(stored, live[ticker], delayed.get(ticker), action, decided_at.get(ticker))
            widest = self._settings.limits.max_spread_bp
            poor = [ticker for ticker in poor if not quotes[ticker].price or (quotes[ticker].spread_bp or 0) > widest]
            if not (poor and wait):
                break
            api.pause(wait)
        return quotes

    def _quote(
        self, stored: Quote, live: Json, delayed: _Book | None, action: Action, decided_at: float | None
    ) -> Quote:
        settings, now = self._settings.execution, self._records.now()
        unpriced = replace(stored, price=None, fresh=False, problem=stored.problem or EMPTY)
        if not (book := _book(live)):
            return unpriced
        price, spread_bp, priced = book.middle, book.spread_bp, book.quoted
        with suppress(*UNREADABLE):
            trade, traded = float(live["latestTrade"]["p"]), datetime.fromisoformat(live["latestTrade"]["t"])
            is_recent = (now - traded).total_seconds() <= settings.max_quote_age_seconds
            if spread_bp > TIGHT_BP and is_recent and book.bid <= trade <= book.ask and settings.quote_feed == "iex":
                price, priced = trade, traded
                spread_bp = min(spread_bp, delayed.spread_bp if delayed else _usual_spread_bp(stored, trade))
        if spread_bp == math.inf:
            return unpriced
        age, last_close = (now - priced).total_seconds(), (live.get("prevDailyBar") or {}).get("c") or 0
        low = min(price, (live.get("dailyBar") or {}).get("l") or price)
        problems = {
            stored.problem or "": stored.problem,
            f"its live quote is {age:,.0f} s old, so it may be halted": age > settings.max_quote_age_seconds,
            "its quote is marked as not trading": NOT_TRADING.intersection(live["latestQuote"].get("c") or ()),
            "short sales in it are restricted": action is Action.SHORT and low <= last_close * (1 - SHORT_SALE_RULE),
        }
        problem = "; ".join(problem for problem, found in problems.items() if found) or None
        quote = replace(stored, spread_bp=spread_bp, problem=problem, as_traded=True)
        return repriced(quote, action, price, now.date(), decided_at, settings)

    def _snapshots(self, tickers: list[str], feed: str) -> dict[str, Json]:
        found = self._api.snapshots(tickers, feed)
        return {ticker: found.get(alpaca_symbol(ticker)) or {} for ticker in tickers}

    def _delayed_books(self, tickers: list[str]) -> dict[str, _Book]:
        """The whole market's quotes of 15 minutes ago. Those from before the open say nothing of today's spreads."""
        books = {}
        with suppress(BrokerDown), self._api.without_retries(), readable():
            books = {name: _book(each) for name, each in self._snapshots(tickers, "delayed_sip").items()}
        opened = calendar.market_hours(self._records.now().date())[0] if books else None
        return {name: book for name, book in books.items() if book and opened and book.quoted >= opened}

    def _listing_problem(self, ticker: str, action: Action, today: date) -> str | None:
        if pauses_entries(self._records.state.lots.get(ticker), today):
            return "entries in it pause for a split"
        if ticker not in self._assets:
            self._assets[ticker] = None
            with suppress(Rejected):
                self._assets[ticker] = self._api.get(f"/assets/{alpaca_symbol(ticker)}")
        if not isinstance(asset := self._assets[ticker], dict):
            return "the broker does not list it"
        if asset.get("status") != "active" or not asset.get("tradable"):
            return "it is not tradable at the broker"
        if "ipo" in (asset.get("attributes") or ()):
            return "it has not begun trading"
        easy = asset["borrow_status"] == "easy_to_borrow" if asset.get("borrow_status") else asset.get("easy_to_borrow")
        return "it cannot be borrowed" if action is Action.SHORT and not (asset.get("shortable") and easy) else None

    def _restrictions(self, shorts: list[str], today: date) -> dict[str, str]:
        try:
            with readable():
                bars = self._api.daily_bars(shorts, calendar.shift(today, -2))
                barred = [each for each in shorts if _restricted(bars.get(alpaca_symbol(each), []), today)]
        except BrokerDown:
            return dict.fromkeys(shorts, "whether short sales in it are restricted is unknown")
        return dict.fromkeys(barred, "short sales in it are restricted since yesterday")


def _book(snapshot: Json) -> _Book | None:
    """None if it is empty or crossed. A missing bid is 0, and a missing ask is infinite."""
    with suppress(*UNREADABLE):
        quote = snapshot["latestQuote"]
        book = _Book(float(quote["bp"]), float(quote["ap"]) or math.inf, datetime.fromisoformat(quote["t"]))
        return book if 0 <= book.bid <= book.ask and (book.bid or book.ask < math.inf) else None
    return None


def _usual_spread_bp(stored: Quote, price: float) -> float:
    dollars = (stored.average_volume or 0) * price
    return SPREAD_AT_A_MILLION / math.sqrt(dollars / 1e6) if dollars > 0 else math.inf


def _restricted(bars: list[Json], today: date) -> bool:
    """The short-sale rule holds for the rest of the day on which it is set off, and all of the next."""
    by_day = {datetime.fromisoformat(bar["t"]).astimezone(calendar.NEW_YORK).date(): bar for bar in bars}
    yesterday, before = (by_day.get(calendar.shift(today, -back)) for back in (1, 2))
    return bool(yesterday and before and yesterday["l"] <= before["c"] * (1 - SHORT_SALE_RULE))
