"""Alpaca's trading API and stock snapshots, with a clock that a test moves and the rules that trip bots up."""

import re
import uuid
from datetime import datetime, timedelta
from functools import cache

from swarm_pipeline.core import calendar
from swarm_pipeline_tests.stand_ins.server import Reply, StandIn

FINAL = ("filled", "canceled", "expired", "rejected", "replaced")
_NUMBERS = ("qty", "filled_qty", "filled_avg_price", "limit_price", "stop_price")
_is_trading_day = cache(calendar.is_trading_day)


class Refused(Exception):
    def __init__(self, status, message):
        self.reply = Reply({"code": status * 100_000, "message": message}, status)


class AlpacaTrading(StandIn):
    """`mishaps` holds what is to go wrong once: lost_reply, partial, fill_beats_cancel, lag, no_legs or reject."""

    hosts = ("paper-api.alpaca.markets",)

    def __init__(self, now="2024-03-14 09:36", **prices):
        super().__init__()
        self.now = datetime.fromisoformat(now).replace(tzinfo=calendar.NEW_YORK)
        self.prices, self.quotes, self.assets, self.last_closes = prices, {}, {}, {}
        self.cash = self.last_equity = 100_000.0
        self.held, self.cost, self.orders, self.transfers, self.mishaps = {}, {}, [], [], []
        self.lagging, self.halted, self.daily_bars = (self.now, {}), set(), {}
        self.iex_quotes, self.account_id, self.fill_seconds, self.half_spread = {}, "1", 0, 0.01
        self.after_write, self.unknown_symbols = lambda: None, set()
        self.refusing = lambda body: None  # gives the message with which a new order is refused
        self.lies = []  # each is a pattern of paths, what it makes of the true reply, and which replies

    @property
    def equity(self):
        return self.cash + sum(shares * self.prices[symbol] for symbol, shares in self.held.items())

    @property
    def is_open(self):
        return _is_trading_day(self.now.date()) and (9, 30) <= (self.now.hour, self.now.minute) < (16, 0)

    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def entries(self, symbol):
        return [o for o in self.orders if o["symbol"] == symbol and o["order_class"] == "bracket" and not o["parent"]]

    def stops(self, symbol):
        """Those that would fire, today and tomorrow."""
        live = [o for o in self._working(symbol) if self._armed(o) and o["status"] != "pending_cancel"]
        return [o for o in live if o["type"] == "stop" and o["time_in_force"] == "gtc"]

    def covered(self, symbol):
        return sum(-_sign(stop) * _left(stop) for stop in self.stops(symbol))

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)
        self._match()

    def next_day(self, days=1, at=(9, 36)):
        self.last_equity, self.last_closes = self.equity, dict(self.prices)
        day = calendar.shift(self.now.date(), days)
        self.now = datetime(day.year, day.month, day.day, *at, tzinfo=calendar.NEW_YORK)
        for order in self._working():
            if order["time_in_force"] == "day" or self.now - order["submitted_at"] > timedelta(days=90):
                for member in self._group(order):
                    member["status"] = "expired"
        self._match()

    def move(self, **prices):
        self.prices |= prices
        self._match()

    def hold(self, symbol, shares):
        """A trade that the user made."""
        self._book(symbol, shares - self.held.get(symbol, 0), self.prices[symbol])

    def fill_for_user(self, body):
        """A trade that the user made, with an order to show for it."""
        self.now += timedelta(milliseconds=1)
        order = self._add(body | {"client_order_id": str(uuid.uuid4()), "time_in_force": "day"})
        self._fill(order, order["qty"])
        return order

    def drop_orders(self, symbol, keep=()):
        for order in self._working(symbol):
            if order not in keep:
                order["status"] = "canceled"

    def lie(self, path, change, times=1, after=0):
        self.lies.append((path, change, iter([False] * after + [True] * times)))

    def split(self, symbol, ratio, *, shares=True):
        """Without `shares`, as a paper account has it."""
        self.prices[symbol] = round(self.prices[symbol] / ratio, 2)
        if shares and symbol in self.held:
            exact = self.held[symbol] * ratio
            self.held[symbol], self.cost[symbol] = int(exact), self.cost[symbol] / ratio
            self.cash += (exact - int(exact)) * self.prices[symbol]
            self.held = {name: count for name, count in self.held.items() if count}

    def rename(self, symbol, new, ratio=1):
        """Also a merger for shares. Orders in the old symbol are cancelled."""
        self.drop_orders(symbol)
        self.prices[new] = self.prices[symbol]
        if symbol in self.held:
            self.held[new], self.cost[new] = self.held.pop(symbol), self.cost[symbol]
        self.split(new, ratio)

    def deposit(self, dollars):
        self.cash += dollars
        self.list_transfer(dollars)

    def list_transfer(self, dollars):
        self.transfers.append({"id": str(uuid.uuid4()), "date": str(self.now.date()), "net_amount": str(dollars)})

    def answer(self, request):
        with self._lock:
            self.now += timedelta(milliseconds=1)
            try:
                reply = self._route(request, request.path.removeprefix("/v2/"), request.query)
            except Refused as refusal:
                return refusal.reply
            self._match()
        if request.method == "GET":
            for lie in self.lies:
                if re.fullmatch(lie[0], request.path.removeprefix("/v2/")) and next(lie[2], False):
                    reply = lie[1](reply)
            return reply
        self.after_write()
        return Reply({"message": "timed out"}, 504) if self._befalls("lost_reply") else reply

    def place(self, body):
        symbol, kind = body["symbol"], body.get("order_class", "simple")
        if any(order["client_order_id"] == body["client_order_id"] for order in self.orders):
            raise Refused(422, "client_order_id must be unique")
        if self._befalls("reject"):
            raise Refused(403, "insufficient buying power")
        if message := self.refusing(body):
            raise Refused(422, message)
        held, sign = self.held.get(symbol, 0), _sign(body)
        closing = sign * held < 0
        if body.get("position_intent", "").endswith("_to_open" if closing else "_to_close"):
            raise Refused(422, "position intent mismatch")
        resting = [o for o in self._working(symbol) if self._armed(o)]
        reserved = {(o["parent"] or o)["id"]: _left(o) for o in resting if _sign(o) * held < 0}
        if closing and body["qty"] > abs(held) - sum(reserved.values()):
            raise Refused(403, "insufficient qty available for order")
        facing = [o["limit_price"] for o in resting if _sign(o) != sign and o["order_class"] == "simple"]
        limit = body.get("limit_price")
        if kind == "simple" and not all(limit and theirs and sign * (theirs - limit) > 0 for theirs in facing):
            raise Refused(403, "potential wash trade detected. use complex orders")
        if kind == "simple":
            if body["type"] == "stop":
                self._check_stop(symbol, sign, body["stop_price"])
            return self._add(body)
        stop, target = body["stop_loss"]["stop_price"], body["take_profit"]["limit_price"]
        exit_sign = sign if kind == "oco" else -sign
        self._check_stop(symbol, exit_sign, stop)
        head = self._add(body | ({"limit_price": target} if kind == "oco" else {}))
        head["due"] += timedelta(seconds=self.fill_seconds * (kind == "bracket"))
        leg = body | {"side": "buy" if exit_sign > 0 else "sell", "limit_price": None, "position_intent": None}
        if kind == "oco" or not self._befalls("no_legs"):
            legs = [{"limit_price": target}] * (kind == "bracket") + [{"type": "stop", "stop_price": stop}]
            for each in legs:
                self._add(leg | each | {"client_order_id": str(uuid.uuid4())}, head)
        return head

    def _route(self, request, path, query):
        if path == "wait":  # for a test's other processes
            return self.wait(float(query["seconds"])) or {}
        if path == "clock":
            day = self.now.date() if self.now.hour < 16 else self.now.date() + timedelta(days=1)
            closes = datetime.fromisoformat(f"{calendar.shift(day, 0)} 16:00").replace(tzinfo=calendar.NEW_YORK)
            opens = datetime.combine(calendar.shift(day, int(self.is_open)), closes.timetz()) - timedelta(hours=6.5)
            times = {"timestamp": self.now, "next_open": opens, "next_close": closes}
            return {name: moment.isoformat() for name, moment in times.items()} | {"is_open": self.is_open}
        if path == "account":
            money = {"cash": self.cash, "equity": self.equity, "last_equity": self.last_equity}
            return {name: f"{dollars:.2f}" for name, dollars in money.items()} | {
                "id": self.account_id,
                "status": "ACTIVE",
            }
        if path == "account/activities":
            return self.transfers
        if path == "positions":
            shown = self.lagging[1] if self.now < self.lagging[0] else self.held
            return [self._position(symbol, shares) for symbol, shares in shown.items()]
        if path.startswith("positions/"):
            if (symbol := path.split("/")[1]) not in self.held:
                raise Refused(404, "position does not exist")
            return self._position(symbol, self.held[symbol])
        if path.startswith("assets/"):
            if (symbol := path.split("/")[1]) not in self.prices:
                raise Refused(404, "asset not found")
            sound = {"status": "active", "tradable": True, "shortable": True, "borrow_status": "easy_to_borrow"}
            return sound | self.assets.get(symbol, {})
        if path == "stocks/snapshots":
            if query["feed"] == "sip":
                return Reply({"message": "subscription does not permit querying recent SIP data"}, 403)
            return {symbol: self._snapshot(symbol, query["feed"]) for symbol in query["symbols"].split(",")}
        if path == "stocks/bars":
            return {"bars": self.daily_bars, "next_page_token": None}
        if path == "orders":
            return self._show(self.place(request.json())) if request.method == "POST" else self._list(query)
        name = query.get("client_order_id") or path.split("/")[1]
        order = next((o for o in self.orders if name in (o["id"], o["client_order_id"])), None)
        if not order:
            raise Refused(404, "order not found")
        return self._show(order) if request.method == "GET" else self._change(order, request)

    def _change(self, order, request):
        if self.is_open and self._armed(order) and order["status"] not in FINAL and self._befalls("fill_beats_cancel"):
            self._fill(order, _left(order))
        if order["status"] in (*FINAL, "pending_cancel"):
            raise Refused(422, f"order is already {order['status']}")
        if request.method == "DELETE":
            for member in self._group(order):
                member.update(status="pending_cancel", due=self.now + timedelta(seconds=0.2))
            return Reply(b"", 204)
        changes = request.json()
        if any(each["client_order_id"] == changes["client_order_id"] for each in self.orders):
            raise Refused(422, "client_order_id must be unique")
        if "qty" in changes and order["order_class"] != "simple":
            raise Refused(422, "qty and time_in_force cannot be changed for advanced orders")
        if "time_in_force" in changes and (message := self.refusing(order | changes)):
            raise Refused(422, message)
        if "stop_price" in changes:
            self._check_stop(order["symbol"], _sign(order), changes["stop_price"])
        new = self._add(order | {"qty": _left(order), "replaces": order["id"]} | changes, order["parent"])
        order.update(status="replaced", replaced_by=new["id"])
        for leg in self.orders:
            leg["parent"] = new if leg["parent"] is order and leg["status"] not in FINAL else leg["parent"]
        return self._show(new)

    def _check_stop(self, symbol, sign, stop):
        if sign * (stop - self.prices[symbol]) < 0.0099 or round(stop, 2) != stop:
            raise Refused(422, "stop_loss.stop_price must be a whole cent beyond base_price")

    def _add(self, body, parent=None):
        fresh = {"id": str(uuid.uuid4()), "status": "held" if parent else "new", "filled_qty": 0, "parent": parent}
        times = dict.fromkeys(("submitted_at", "updated_at", "due"), self.now)
        self.orders.append({"order_class": "simple", "stop_price": None, "limit_price": None} | body | fresh | times)
        return self.orders[-1]

    def _match(self):
        for order in self._working():
            if order["status"] in FINAL or self.now < order["due"]:
                continue
            price, sign = self.prices[order["symbol"]], _sign(order)
            if order["status"] == "pending_cancel":
                order["status"] = "canceled"
            elif self.is_open and self._armed(order) and order["symbol"] not in self.halted:
                order["status"] = "new" if order["status"] == "held" and order["type"] == "limit" else order["status"]
                stopped = sign * (price - (order["stop_price"] or price)) >= 0
                if stopped and sign * ((order["limit_price"] or price) - price) >= 0:
                    partly = _left(order) > 1 and order["type"] != "stop" and self._befalls("partial")
                    self._fill(order, _left(order) // 2 if partly else _left(order))

    def _fill(self, order, shares):
        if self.now >= self.lagging[0] and self._befalls("lag"):
            self.lagging = (self.now + timedelta(seconds=5), dict(self.held))
        price, closing = self.prices[order["symbol"]], _sign(order) * self.held.get(order["symbol"], 0) < 0
        self._book(order["symbol"], _sign(order) * shares, price)
        order["filled_qty"] += shares
        order.update(status="partially_filled" if _left(order) else "filled", filled_avg_price=price)
        order.update(updated_at=self.now, due=self.now + timedelta(seconds=30 if closing else 90))
        if order["parent"] or order["order_class"] == "oco":
            for other in self._group(order):
                if other is not order:
                    other.update({"qty": _left(order)} if _left(order) else {"status": "canceled"})

    def _book(self, symbol, change, price):
        self.cash -= change * price
        held = self.held.get(symbol, 0)
        if change * held >= 0 and change:  # the average cost of what is held
            self.cost[symbol] = (held * self.cost.get(symbol, 0) + change * price) / (held + change)
        self.held[symbol] = held + change
        if not self.held[symbol]:
            del self.held[symbol]

    def _list(self, query):
        def listed(order):
            return query["status"] == "all" or order["status"] not in (*FINAL, "held")

        if query.get("symbols") in self.unknown_symbols:
            raise Refused(422, "invalid symbol")
        rows = [o for o in self.orders if listed(o) and not (o["parent"] and listed(o["parent"]))]
        if "after" in query:
            rows = [o for o in rows if o["submitted_at"] > datetime.fromisoformat(query["after"])]
        if "before_order_id" in query:
            rows = rows[: [o["id"] for o in rows].index(query["before_order_id"])]
        return [self._show(order) for order in rows[::-1][: int(query["limit"])]]

    def _show(self, order):
        shown = order | {name: str(order[name]) for name in _NUMBERS if order.get(name) is not None}
        shown |= {name: order[name].isoformat() for name in ("submitted_at", "updated_at")}
        del shown["parent"], shown["due"]
        return shown | {"legs": [self._show(leg) for leg in self.orders if leg["parent"] is order] or None}

    def _position(self, symbol, shares):
        figures = {"qty": shares, "avg_entry_price": self.cost[symbol], "current_price": self.prices[symbol]}
        kind = "us_option" if re.search(r"\d{8}$", symbol) else "us_equity"
        about = {"symbol": symbol.replace(".", ""), "side": "long" if shares > 0 else "short", "asset_class": kind}
        return about | {name: str(figure) for name, figure in figures.items()}

    def _snapshot(self, symbol, feed):
        price = self.prices[symbol]
        bid, ask = round(price - self.half_spread, 2), round(price + self.half_spread, 2)
        quote = {"bp": bid, "ap": ask, "t": self.now.isoformat(), "c": ["R"]}
        bars = {
            "latestTrade": {"p": price, "t": self.now.isoformat()},
            "prevDailyBar": {"c": self.last_closes.get(symbol, price)},
        }
        own = (
            self.iex_quotes.get(symbol, {}) if feed == "iex" else {"t": (self.now - timedelta(minutes=15)).isoformat()}
        )
        return bars | {"latestQuote": quote | own | self.quotes.get(symbol, {})}

    def _working(self, symbol=None):
        return [o for o in self.orders if o["status"] not in FINAL and symbol in (None, o["symbol"])]

    def _group(self, order):
        return [o for o in self._working(order["symbol"]) if (o["parent"] or o) is (order["parent"] or order)]

    def _armed(self, order):
        return not order["parent"] or order["order_class"] == "oco" or order["parent"]["status"] == "filled"

    def _befalls(self, mishap):
        if befalls := mishap in self.mishaps:
            self.mishaps.remove(mishap)
        return befalls


def _sign(order):
    return 1 if order["side"] == "buy" else -1


def _left(order):
    return order["qty"] - order["filled_qty"]
