"""Alpaca's data API: tickers are asked for in batches, and each page is retried by itself."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import orjson

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.secrets import alpaca_keys
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.sources.fetching import NotConfigured, batches
from swarm_pipeline.sources.providers.alpaca_transport import (
    DATA_URL,
    LONGEST_WAIT,
    Transport,
    seconds_until_reset,
    without_version,
)
from swarm_pipeline.sources.providers.http import FetchError, Service

T = TypeVar("T")

SYMBOLS_PER_REQUEST = 100


def alpaca_symbols(tickers: Sequence[str]) -> str:
    return ",".join(map(alpaca_symbol, tickers))


class AlpacaData(Service):
    longest_wait = LONGEST_WAIT

    def __init__(self, home: Home) -> None:
        super().__init__("Alpaca")
        if not (keys := alpaca_keys(home)):
            raise NotConfigured("no keys; set ALPACA_API_KEY and ALPACA_SECRET_KEY for past news and faster prices")
        self._transport = Transport("data", without_version(home.env.alpaca_data_url) or DATA_URL, keys, time.sleep)

    def pages(self, path: str, query: Mapping[str, Any], field: str, page_size: int) -> list[Any]:
        """What each page of a listing holds under `field`, leaving out the pages that hold nothing."""
        found, tokens = [], [None]
        while True:
            page = self.call(partial(self._page, path, {**query, "limit": page_size, "page_token": tokens[-1]}))
            found += [page[field]] if page[field] else []
            if not (token := page.get("next_page_token")):
                return found
            if token in tokens:
                raise FetchError("Alpaca keeps sending the same page; try again later")
            tokens.append(token)

    def in_batches(
        self, fetch: Callable[[Sequence[str]], T], tickers: Sequence[str]
    ) -> tuple[dict[tuple[str, ...], T], dict[str, SwarmError]]:
        """Fetches the tickers in batches.

        Returns what arrived for each batch, and the error for each ticker that failed.
        """
        arrived: dict[tuple[str, ...], T] = {}
        failed: dict[str, SwarmError] = {}
        waiting = batches(tickers, SYMBOLS_PER_REQUEST)
        while waiting:
            batch = waiting.pop()
            try:
                arrived[batch] = self.reading(fetch, batch)
            except FetchError as error:
                if len(batch) > 1 and error.status in (400, 422) and b"symbol" in error.body:
                    waiting += batches(batch, (len(batch) + 1) // 2)  # one invalid symbol has them all refused
                else:
                    failed |= dict.fromkeys(batch, error)
        return arrived, failed

    def reading(self, fetch: Callable[..., T], subject: object) -> T:
        """`fetch(subject)`, with a reply of the wrong shape raised as a FetchError."""
        try:
            return fetch(subject)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise FetchError("Alpaca sent a reply that cannot be read; check ALPACA_DATA_URL, or try later") from None

    def checked(self, reply: Any) -> bytes:
        if reply.status_code in (401, 403):
            remedy = "check ALPACA_API_KEY and ALPACA_SECRET_KEY, and that the plan includes this data"
            raise FetchError(f"Alpaca refused the request (HTTP {reply.status_code}); {remedy}", reply)
        return super().checked(reply)

    def requested_wait(self, reply: Any) -> float:
        return seconds_until_reset(reply) or super().requested_wait(reply)

    def _page(self, path: str, query: Mapping[str, Any]) -> Any:
        return orjson.loads(self.checked(self._transport.send("GET", path, query)))
