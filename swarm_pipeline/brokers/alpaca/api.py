"""Alpaca's trading API as plain JSON, retried only where that is safe. alpaca-py builds and validates the orders."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from functools import partial
from typing import Any

import requests
from alpaca.trading.requests import OrderRequest, ReplaceOrderRequest

from swarm_pipeline.brokers.protocol import BrokerDown, Endpoint, Rejected
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.settings.execution import ExecutionSettings
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.sources.fetching import batches
from swarm_pipeline.sources.providers.alpaca import SYMBOLS_PER_REQUEST
from swarm_pipeline.sources.providers.alpaca_transport import DATA_URL, Transport, seconds_until_reset

Json = dict[str, Any]

RETRY_PAUSES = (0.2, 0.5, 1.0, 2.0, 4.0)
ORDERS_PER_PAGE, ACTIVITIES_PER_PAGE = 500, 100
TRANSFERS = ("CSD", "CSW", "JNLC", "ACATC")  # deposits, withdrawals, and cash moved between accounts
INCOME = ("DIV", "DIVCGL", "DIVCGS", "DIVNRA", "DIVROC", "CGD", "INT", "FEE")
UNREADABLE = (LookupError, TypeError, ValueError, ArithmeticError, AttributeError)  # what a malformed reply raises


def pause(seconds: float) -> None:
    """Every wait goes through here, so that a test can move the broker's clock instead."""
    time.sleep(seconds)


def number(figure: str | float) -> float:
    """A figure of a reply. "NaN" is as unreadable as any other word, and would spoil the records that it reached."""
    if not math.isfinite(value := float(figure)):
        raise ValueError("not a number")
    return value


def price_or_zero(figure: str | float | None) -> float:
    """0 stands for a price that is unknown."""
    with suppress(*UNREADABLE):
        return max(number(figure or 0), 0.0)
    return 0.0


class Missing(Rejected):
    pass


@contextmanager
def readable() -> Iterator[None]:
    """A reply that cannot be read is as good as none."""
    try:
        yield
    except (*UNREADABLE, Rejected) as error:
        cause = error if isinstance(error, Rejected) else type(error).__name__  # its text can quote a key
        raise BrokerDown(f"Alpaca gave no usable reply ({cause}). Check ALPACA_BASE_URL and the keys.") from None


class Api:
    def __init__(self, endpoint: Endpoint, settings: ExecutionSettings) -> None:
        if not endpoint.keys:
            raise SwarmError("The broker is alpaca but it has no keys. Set ALPACA_API_KEY and ALPACA_SECRET_KEY.")
        self._settings, timeout = settings, settings.request_timeout_seconds
        self.trading = Transport("trading", str(endpoint.url), endpoint.keys, pause, timeout)
        self.data = Transport("data", endpoint.data_url or DATA_URL, endpoint.keys, pause, timeout)
        self.clock_offset = 0.0
        self._pauses: Sequence[float] = RETRY_PAUSES

    def get(self, path: str, **query: Any) -> Any:
        return self._retried(partial(self.trading.send, "GET", f"/v2{path}", query))

    @contextmanager
    def without_retries(self) -> Iterator[None]:
        self._pauses = ()
        try:
            yield
        finally:
            self._pauses = RETRY_PAUSES

    def orders(self, status: str, after: datetime | None = None, **filters: str) -> Iterator[Json]:
        """Newest first, with their legs. Pages go by id, since many orders can share a time."""
        cursor: Json = {"after": after.isoformat()} if after else {}
        while True:
            page = self.get("/orders", status=status, nested="true", limit=ORDERS_PER_PAGE, **cursor, **filters)[:]
            wanted = [row for row in page if not (after and is_from_before(row, after))]
            yield from wanted
            if len(wanted) < ORDERS_PER_PAGE:
                return
            if cursor == (cursor := {"before_order_id": page[-1]["id"]}):
                raise BrokerDown("Alpaca keeps sending the same page of orders. Try again later.")

    def activities(self, after: date) -> Iterator[Json]:
        cursor: Json = {}
        while True:
            page = self.get(
                "/account/activities", activity_types=",".join(TRANSFERS + INCOME), after=str(after), **cursor
            )
            yield from page
            if len(page) < ACTIVITIES_PER_PAGE or cursor == (cursor := {"page_token": page[-1]["id"]}):
                return

    def snapshots(self, tickers: Sequence[str], feed: str | None = None) -> Json:
        """By Alpaca's symbol. One that it does not know has the whole request refused, so ask for assets first."""
        found: Json = {}
        for batch in batches([alpaca_symbol(ticker) for ticker in tickers], SYMBOLS_PER_REQUEST):
            query = {"symbols": ",".join(batch), "feed": feed or self._settings.quote_feed}
            found |= self._get_data("/v2/stocks/snapshots", query)
        return found

    def daily_bars(self, tickers: Sequence[str], since: date) -> Json:
        """By Alpaca's symbol, for so few days that they fit one page."""
        found: Json = {}
        terms = {"timeframe": "1Day", "start": str(since), "adjustment": "split", "feed": self._settings.quote_feed}
        for batch in batches([alpaca_symbol(ticker) for ticker in tickers], SYMBOLS_PER_REQUEST):
            query = terms | {"symbols": ",".join(batch), "limit": 10_000}
            found |= self._get_data("/v2/stocks/bars", query)["bars"] or {}
        return found

    def option_snapshots(self, path: str, query: Json) -> Json:
        """By contract symbol, from the best feed that the plan includes."""
        found: Json = {}
        cursor: Json = {}
        while True:
            page = self._get_data(f"/v1beta1/options/snapshots{path}", query | cursor | {"limit": 1000})
            found |= page["snapshots"] or {}
            if not page.get("next_page_token") or cursor == (cursor := {"page_token": page["next_page_token"]}):
                return found

    def submit(self, order: OrderRequest) -> Json:
        return self._write("POST", "/v2/orders", order.to_request_fields())

    def replace(self, order_id: str, client_id: str, **changes: Any) -> Json:
        change = ReplaceOrderRequest(**changes, client_order_id=client_id)
        return self._write("PATCH", f"/v2/orders/{order_id}", change.to_request_fields())

    def _write(self, method: str, path: str, body: Json) -> Json:
        """After an unclear answer it asks whether the order arrived. A repeat has the same id, so it cannot double."""
        unclear = False

        def send() -> requests.Response | Json:
            nonlocal unclear
            if unclear and (arrived := self.find(body["client_order_id"])):
                return arrived
            unclear = True
            return self.trading.send(method, path, body=body)

        try:
            accepted: Json = self._retried(send)
        except Rejected:
            if not (earlier := self.find(body["client_order_id"])):
                raise
            return earlier
        return accepted

    def find(self, client_id: str) -> Json | None:
        try:
            found: Json = self.get("/orders:by_client_order_id", client_order_id=client_id)
        except Missing:
            return None
        return found

    def cancel(self, order_id: str) -> None:
        """Only asks. The order may still fill, or have finished already, so read it again."""
        try:
            self._retried(partial(self.trading.send, "DELETE", f"/v2/orders/{order_id}"), empty=True)
        except Rejected:
            return

    def _get_data(self, path: str, query: Json) -> Any:
        return self._retried(partial(self.data.send, "GET", path, query))

    def _retried(self, send: Callable[[], requests.Response | Json], *, empty: bool = False) -> Any:
        """The JSON of the first reply that succeeds. `send` may instead give a result that it already has."""
        for wait in (*self._pauses, None):
            try:
                if isinstance(reply := send(), dict):
                    return reply
                if not reply.ok:
                    _raise_if_final(reply)
                    trouble = f"HTTP {reply.status_code}"
                    wait = wait and max(wait, seconds_until_reset(reply, self.clock_offset))
                elif (body := reply.json() if reply.content else None) is not None or empty:
                    return body
                else:
                    trouble = "an empty reply"
            except requests.RequestException as error:
                trouble = type(error).__name__  # its text can quote a header
            if wait:
                pause(wait)
        raise BrokerDown(f"Alpaca is not answering ({trouble}). Stops at the broker still stand; try again shortly.")


def is_from_before(order: Json, moment: datetime) -> bool:
    with suppress(*UNREADABLE):
        return datetime.fromisoformat(order["submitted_at"]) <= moment
    return False


def _raise_if_final(reply: requests.Response) -> None:
    status = reply.status_code
    if status >= 500 or status in (408, 429):
        return
    try:
        body = reply.json()
        message, coded = str(body["message"])[:300], "code" in body
    except (ValueError, LookupError, TypeError):
        message, coded = f"HTTP {status}", False
    if status == 401 or (status == 403 and not coded):
        raise BrokerDown(
            f"Alpaca refused access ({message}). Check ALPACA_API_KEY and ALPACA_SECRET_KEY, that they are this "
            "account's, and that the plan includes execution.quote_feed."
        )
    raise (Missing if status == 404 else Rejected)(f"Alpaca refused it: {message}")
