"""Alpaca's orders as plain rows, and the requests that we send."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from alpaca.trading.enums import OrderClass, OrderSide, PositionIntent, TimeInForce
from alpaca.trading.requests import (
    LimitOrderRequest,
    MarketOrderRequest,
    OrderRequest,
    StopLossRequest,
    StopOrderRequest,
    TakeProfitRequest,
)

from swarm_pipeline.brokers.alpaca.api import UNREADABLE, Json, number
from swarm_pipeline.brokers.protocol import OURS
from swarm_pipeline.core import calendar
from swarm_pipeline.core.orders import Action, Entry
from swarm_pipeline.core.symbols import alpaca_symbol

Role = Literal["entry", "reduction", "stop", "target", "probe", "other"]

FINAL = frozenset({"filled", "canceled", "expired", "rejected", "replaced"})
GTC_LIFE = timedelta(days=90)
EXITS, MOVED_STOP, MOVED_TARGET, PROBE = "exits", "stop", "target", "probe"  # in client ids, where an action would be
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("buy", "short"), "entry"),
    **dict.fromkeys(("sell", "cover"), "reduction"),
    **dict.fromkeys((EXITS, MOVED_TARGET), "target"),
    PROBE: "probe",
}
_INTENTS = {
    Action.BUY: PositionIntent.BUY_TO_OPEN,
    Action.SELL: PositionIntent.SELL_TO_CLOSE,
    Action.SHORT: PositionIntent.SELL_TO_OPEN,
    Action.COVER: PositionIntent.BUY_TO_CLOSE,
}


class PositionNote(NamedTuple):
    """Ends the client id of an exit, as in "-20of28at50.25", so that the broker keeps a copy of what was ours then."""

    ours: int
    held: int  # with the user's
    cost: float  # the broker's, of each share

    def __str__(self) -> str:
        return f"-{self.ours}of{self.held}at{self.cost:.4f}".rstrip("0").rstrip(".")

    @classmethod
    def ending(cls, client_id: str) -> "PositionNote | None":
        found = client_id.startswith(OURS) and re.search(r"-(\d+)of(\d+)at(\d+(?:\.\d+)?)$", client_id)
        return cls(int(found[1]), int(found[2]), float(found[3])) if found else None


class BrokerOrder(NamedTuple):
    id: str
    client_id: str
    correlation: str  # the client id under which it is journalled: its own, or that of the order that it came with
    group: str  # shared by an entry, a stop and a target that cancel each other
    ticker: str
    role: Role
    ours: bool
    sign: int
    left: float
    filled: float
    fill_price: float
    price: float | None  # its stop, else its limit
    status: str
    armed: bool  # False for an exit whose entry has not filled completely
    linked: bool  # whether it is part of a bracket or a pair
    submitted: datetime  # of its group, as far as that is listed
    sent: datetime
    updated: datetime
    expires: datetime | None  # None unless it is good till cancelled
    replaces: str | None

    @property
    def working(self) -> bool:
        return self.status not in FINAL

    @property
    def position_note(self) -> PositionNote | None:
        return PositionNote.ending(self.client_id) if self.role in ("stop", "target") else None


def is_for_shares(row: Json) -> bool:
    return row.get("asset_class") != "us_option" and row.get("order_class") != "mleg"


def read_orders(
    rows: Iterable[Json], known: Collection[str], ticker_of: Callable[[str], str]
) -> tuple[list[BrokerOrder], set[str]]:
    """Orders for shares with their legs, oldest first; and the tickers of any that may be ours and cannot be read.

    `known` are the ids that have been seen to be ours.
    """
    orders: dict[str, BrokerOrder] = {}
    unreadable = set()
    for head in filter(is_for_shares, rows):
        try:
            for row in (head, *(head.get("legs") or ())):
                if row["id"] not in orders or row is not head:  # a leg may also be listed by itself
                    orders[row["id"]] = _read(row, head, known, ticker_of(row["symbol"]))
        except UNREADABLE:
            if str(head.get("client_order_id") or OURS).startswith(OURS):
                unreadable.add(ticker_of(str(head.get("symbol"))))
    for order in sorted(orders.values(), key=lambda order: order.sent):
        if (old := orders.get(order.replaces or "")) and order.group == order.id:  # listed apart from its group
            members = [each for each in orders.values() if each.group == order.id]
            orders |= {
                each.id: each._replace(group=old.group, submitted=old.submitted)
                for each in members
                if len(members) == 1
            }
        if old and old.status == "pending_replace" and order.working:  # it must not count twice meanwhile
            orders[old.id] = orders[old.id]._replace(status="replaced")
    return sorted(orders.values(), key=lambda order: (order.submitted, order.sent)), unreadable


def _read(row: Json, head: Json, known: Collection[str], ticker: str) -> BrokerOrder:
    own_id, heads_id = row["client_order_id"], head["client_order_id"]
    ours = own_id.startswith(OURS) or heads_id.startswith(OURS) or row["id"] in known or row.get("replaces") in known
    role: Role
    if _role_in(heads_id) == "probe":
        role = "probe"
    elif "stop" in row["type"] and (ours or row is not head or "_to_open" not in (row.get("position_intent") or "")):
        role = "stop"
    else:
        role = _role_in(own_id) or (
            "target" if ours or row is not head or head.get("order_class") == "oco" else "other"
        )
    filled, price = number(row.get("filled_qty") or 0), row.get("stop_price") or row.get("limit_price")
    sent = _moment(row["submitted_at"])
    expires = _moment(row["expires_at"]) if row.get("expires_at") else sent + GTC_LIFE
    return BrokerOrder(
        row["id"],
        own_id,
        own_id.partition("+")[0] if role == "reduction" else heads_id,
        row.get("group_id") or head["id"],
        ticker,
        role,
        ours,
        {"buy": 1, "sell": -1}[row["side"]],
        max(number(row["qty"] if ours else row.get("qty") or 0) - filled, 0),
        filled,
        number(row["filled_avg_price"]) if filled else 0.0,
        abs(number(price)) if price else None,
        row["status"].lower(),
        row is head or head.get("order_class") == "oco" or head["status"] == "filled",
        row.get("order_class") in ("bracket", "oco", "oto"),
        _moment(head["submitted_at"]),
        sent,
        _moment(row.get("filled_at") or row.get("updated_at") or row["submitted_at"]),
        expires if row["time_in_force"] == "gtc" else None,
        row.get("replaces"),
    )


def _role_in(client_id: str) -> Role | None:
    parts = client_id.split("_") if client_id.startswith(OURS) else []
    return _ROLES.get(parts[3]) if len(parts) > 3 else None


def _moment(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(calendar.NEW_YORK)


def entry_request(entry: Entry, client_id: str) -> LimitOrderRequest:
    """Legs take their parent's time in force, so the entry is good till cancelled too, and we cancel it ourselves."""
    return LimitOrderRequest(
        **_common(entry.ticker, entry.action, entry.quantity, client_id),
        time_in_force=TimeInForce.GTC,
        order_class=OrderClass.BRACKET,
        limit_price=entry.limit or entry.price,
        stop_loss=StopLossRequest(stop_price=entry.stop),
        take_profit=TakeProfitRequest(limit_price=entry.target),
    )


def pair_request(ticker: str, signed_shares: int, stop: float, limit: float, client_id: str) -> OrderRequest:
    """A stop and a limit order on the same shares, of which the first to fill cancels the other."""
    return LimitOrderRequest(
        **_common(ticker, Action.reducing(signed_shares), abs(signed_shares), client_id),
        time_in_force=TimeInForce.GTC,
        order_class=OrderClass.OCO,
        stop_loss=StopLossRequest(stop_price=stop),
        take_profit=TakeProfitRequest(limit_price=limit),
    )


def stop_request(ticker: str, signed_shares: int, stop: float, client_id: str, *, for_the_day: bool) -> OrderRequest:
    terms = _common(ticker, Action.reducing(signed_shares), abs(signed_shares), client_id)
    return StopOrderRequest(**terms, time_in_force=TimeInForce.DAY if for_the_day else TimeInForce.GTC, stop_price=stop)


def sale_request(ticker: str, signed_shares: int, client_id: str, limit: float | None = None) -> OrderRequest:
    """A plain order for the day that closes that much of a position."""
    terms = _common(ticker, Action.reducing(signed_shares), abs(signed_shares), client_id)
    terms["time_in_force"] = TimeInForce.DAY
    return LimitOrderRequest(**terms, limit_price=limit) if limit else MarketOrderRequest(**terms)


def _common(ticker: str, action: Action, shares: int, client_id: str) -> Json:
    """With its intent stated, the broker refuses a reduction that would open the other side."""
    return {
        "symbol": alpaca_symbol(ticker),
        "qty": shares,
        "side": OrderSide.BUY if action.sign > 0 else OrderSide.SELL,
        "position_intent": _INTENTS[action],
        "client_order_id": client_id,
    }
