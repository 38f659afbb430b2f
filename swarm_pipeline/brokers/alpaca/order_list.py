"""The account's orders: ours since the oldest that is unfinished, and the user's. Each fill is counted once."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice

from swarm_pipeline.brokers.alpaca import fills
from swarm_pipeline.brokers.alpaca.api import Api, Json, Missing, is_from_before, readable
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder, is_for_shares, read_orders
from swarm_pipeline.brokers.protocol import OURS, Rejected
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.symbols import alpaca_symbol

LONGEST_HISTORY = 10_000  # orders
MOST_BY_ID = 20  # of the latest of those, whose legs are asked for one by one if the list lacks them
MARGIN = timedelta(minutes=1)


class OrderList:
    def __init__(self, api: Api, records: Records, settings: Settings, ticker_of: Callable[[str], str]) -> None:
        self._api, self._records, self._settings, self._ticker_of = api, records, settings, ticker_of
        self._open_rows: list[Json] = []
        self._listed: set[str] = set()  # ids read since those rows were, which may show them as open still
        self.all: list[BrokerOrder] = []
        self.unreadable: set[str] = set()  # the tickers in which an order that may be ours cannot be read
        self.overlooked: set[str] = (
            set()
        )  # those with an open order of ours that the list lacks, as older than our records
        self.is_withheld = False  # whether the list is empty, though orders that belong in it can be had by id
        self.last_option_fill: datetime | None = None

    def working(self, ticker: str | None = None, *roles: str, ours: bool = True) -> list[BrokerOrder]:
        return [
            each
            for each in self.all
            if each.working
            and each.ours == ours
            and ticker in (None, each.ticker)
            and (not roles or each.role in roles)
        ]

    def read_open(self) -> None:
        """For the user's orders, which may be of any age."""
        with readable():
            self._open_rows, self._listed = list(self._api.orders("open")), set()

    def read(self) -> None:
        """Open orders omit a bracket's held stop, so ours are read whatever their status."""
        state, midnight = self._records.state, datetime.combine(self._records.now(), time(), calendar.NEW_YORK)
        for _ in range(2):
            with readable():
                rows = self._with_those_seen_before(state.orders_since or midnight)
            listed, self.unreadable = read_orders(rows, state.counted_fills, self._ticker_of)
            if not self.unreadable:
                break
        self._listed |= {order.id for order in listed}
        older = [each for each in read_orders(self._open_rows, (), self._ticker_of)[0] if each.id not in self._listed]
        self.overlooked = {order.ticker for order in older if order.ours and order.working}
        self.all = [*(order._replace(ours=False) for order in older), *listed]
        option_fills = [row["filled_at"] for row in rows if not is_for_shares(row) and row.get("filled_at")]
        self.last_option_fill = max(map(datetime.fromisoformat, option_fills), default=None)

        for order in listed:
            if state.counted_through and order.sent <= state.counted_through:
                fills.take_as_counted(state, order)
        fills.book_fills(self._records, listed, self._settings)
        if not self.unreadable:
            state.sending.clear()
        if not (self.unreadable or self.is_withheld):
            # Today's stay listed, even in an old bracket, so that a repeated run sees what has been sent.
            needed = (each for each in listed if each.ours and (each.working or each.sent > midnight))
            unfinished = [min(order.submitted, order.sent) - MARGIN for order in needed]
            state.orders_since = max(state.orders_since or midnight, min([midnight, *unfinished]))
            current = {order.id for order in listed if order.submitted > state.orders_since}
            state.counted_fills = {name: count for name, count in state.counted_fills.items() if name in current}
            state.users_fills = {name: count for name, count in state.users_fills.items() if name in current}

    def history(self, ticker: str) -> list[BrokerOrder] | None:
        """All the orders in a ticker, oldest first, or None if the broker lists none in any ticker.

        From then on, any of ours that are still working are listed.
        """
        state = self._records.state
        orders, unreadable = self.all_time(ticker)
        if not (orders or unreadable or self.lists_any()):
            return None
        if unreadable or not orders:  # what is taken for the user's gets no stop, so that needs a second look
            orders, unreadable = self.all_time(ticker)
        oldest = min((min(each.submitted, each.sent) for each in orders if each.ours and each.working), default=None)
        if oldest and state.orders_since and oldest <= state.orders_since:
            state.counted_through = max(state.orders_since, state.counted_through or oldest)
            state.orders_since = oldest - MARGIN
            for each in orders:  # known by id, they are read even if the list leaves them out
                if state.orders_since < each.submitted and each.sent <= state.counted_through:
                    fills.take_as_counted(state, each)
        recent = [each for each in orders if state.orders_since and each.submitted > state.orders_since]
        for _ in range(2):  # what the list still leaves out the first time is asked for by id the second
            if {(each.id, each.ours) for each in recent} <= {(each.id, each.ours) for each in self.all}:
                break
            self.read()
            for each in recent:  # or else their fills would be added to shares that this history already gave us
                fills.take_as_counted(state, each)
        self.unreadable |= unreadable
        return orders

    def lists_any(self) -> bool:
        """Whether the broker lists any order at all. An outage looks just like an account that has never traded."""
        with readable():
            return any(self._api.get("/orders", status="all", limit=1) for _ in range(2))

    def all_time(self, ticker: str | None = None) -> tuple[list[BrokerOrder], set[str]]:
        """The orders in one ticker or in all, and the tickers of any that cannot be read."""
        only, rows = {"symbols": alpaca_symbol(ticker)} if ticker else {}, []
        with readable(), suppress(Rejected):  # a symbol that the broker refuses to look up has had no order of ours
            rows = list(islice(self._api.orders("all", None, **only), LONGEST_HISTORY))
            for index in islice((index for index, row in enumerate(rows) if _lacks_legs(row)), MOST_BY_ID):
                rows[index] = self._by_id(rows[index]["id"]) or rows[index]
        found, unreadable = read_orders(rows, self._records.state.counted_fills, self._ticker_of)
        return [each for each in found if ticker in (None, each.ticker)], unreadable

    def _with_those_seen_before(self, since: datetime) -> list[Json]:
        """A list that lacks an order that we have placed or seen, or the legs of one, is made up for by id."""
        state, rows = self._records.state, list(self._api.orders("all", since))
        known = state.counted_fills.keys()
        if is_short := bool(known - _named(rows)):
            rows = list(self._api.orders("all", since))
        is_empty = not rows
        recent = (row for row in self._open_rows if is_for_shares(row) and not is_from_before(row, since))
        sent = {*state.sending, *(name for name in _named(recent, "client_order_id") if name.startswith(OURS))}
        found = filter(None, map(self._api.find, sent - _named(rows, "client_order_id")))
        # A leg by itself is left to the ticker's history, which has its bracket.
        rows += [row for row in found if row["client_order_id"] in state.sending or not _lacks_legs(row)]
        rows = [
            self._by_id(row["id"]) or row if _lacks_legs(row) and (is_short or row["id"] not in known) else row
            for row in rows
        ]
        for name in (*known, *_named(rows, "replaced_by")):
            if name not in _named(rows) and (row := self._by_id(name)):
                rows.append(row)
        self.is_withheld = is_empty and bool(rows)
        return rows

    def _by_id(self, order_id: str) -> Json | None:
        with suppress(Missing):
            row: Json = self._api.get(f"/orders/{order_id}", nested="true")
            return row
        return None


def _lacks_legs(row: Json) -> bool:
    is_linked = row.get("order_class") in ("bracket", "oco") and str(row.get("client_order_id")).startswith(OURS)
    return is_linked and not row.get("legs")


def _named(rows: Iterable[Json], field: str = "id") -> set[str]:
    return {str(row[field]) for head in rows for row in (head, *(head.get("legs") or ())) if row.get(field)}
