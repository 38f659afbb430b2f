"""Orders, faults, crashes, the market and the user, in any sequence. The broker's own books are the judge."""

import copy
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
)

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.broker import AlpacaConnection
from swarm_pipeline.brokers.alpaca.protection import LATER
from swarm_pipeline.brokers.protocol import OURS, BrokerDown
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.core.orders import Action, ProposedOrder
from swarm_pipeline.live import session
from swarm_pipeline.live.arming import endpoint
from swarm_pipeline.live.monitor import watch
from swarm_pipeline.sources.providers.alpaca_transport import quota_for
from swarm_pipeline_tests.builders import market, quote
from swarm_pipeline_tests.live.desk import users_order
from swarm_pipeline_tests.live.lies import LIES
from swarm_pipeline_tests.live.wire import Crash, ListedActions, MemoryStore, Wire
from swarm_pipeline_tests.stand_ins.alpaca_trading import AlpacaTrading

MOVED_IN, BOUGHT_CHEAPLY = 8, 24  # the user's own shares; no order shows the first kind
SYMBOLS = st.sampled_from("AB")  # each stands for whatever its security is called by now
WISHES = st.lists(
    st.builds(ProposedOrder, SYMBOLS, st.sampled_from(Action), st.sampled_from([30, 7, 1, 500]), st.just("")),
    min_size=1,
    max_size=3,
    unique_by=lambda order: order[:2],
)
MISHAPS = ["lost_reply", "partial", "fill_beats_cancel", "lag", "no_legs", "reject"]
REFUSALS = {
    "everything": lambda order: "asset is not active",
    "sales": lambda order: order["side"] == "sell" and "trade denied due to pattern day trading protection",
    "lasting orders": lambda order: order["time_in_force"] != "day" and "only day orders are allowed",
    "pairs": lambda order: order.get("order_class") == "oco" and "complex orders are not allowed",
    "reductions": lambda order: order["client_order_id"].split("_")[3] in ("sell", "cover") and "no",
}
ACTIONS = [  # the kind, the ratio, and whether the data lists it
    *(("split", ratio, is_listed) for ratio in (4, 1.5, 1.1, 1 / 4) for is_listed in (True, False)),
    *(("split of the price alone", ratio, True) for ratio in (4, 1 / 8)),
    ("spin-off", 1.4, True),
    ("merger", 1, False),
    ("merger", 2, False),
    ("buy-out", 1, False),
]


@dataclass(frozen=True)
class Trouble:
    """What goes wrong during one turn."""

    mishaps: list = ()
    lost: float = 0  # the share of requests and replies
    crash_in: int = -1  # the request after which the process dies
    lie: tuple | None = None  # which, how many times, and after how many true replies
    refusal: str | None = None
    disk_is_full: bool = False


MISHAP_LISTS = st.lists(st.sampled_from(MISHAPS), max_size=2)
TROUBLE = st.one_of(
    st.builds(Trouble, MISHAP_LISTS, st.sampled_from([0, 0, 0.1, 0.4]), st.sampled_from(range(-10, 60))),
    st.builds(Trouble, lie=st.tuples(st.sampled_from(list(LIES)), st.sampled_from([1, 1, 99]), st.integers(0, 6))),
    st.builds(Trouble, refusal=st.sampled_from(list(REFUSALS)), disk_is_full=st.booleans()),
    st.builds(Trouble, MISHAP_LISTS, disk_is_full=st.booleans()),
)
RUNS = st.lists(TROUBLE, min_size=1, max_size=2)  # of one decision, back to back


class Trading(RuleBasedStateMachine):
    def __init__(self, home, monkeypatch):
        super().__init__()
        self.home, self.alpaca, self.journalled = home, AlpacaTrading(A=100.0, B=50.0), []
        self.store, self.other_store = MemoryStore(self.journalled), MemoryStore(self.journalled)
        self.wire, self.users, self.users_orders = Wire(self.alpaca), {"A": 0, "B": 0}, []
        self.names, self.actions = {"A": "A", "B": "B"}, ListedActions()
        self.users_fills = []
        self.proposed, self.wanted, self.judged, self.at_rest = [], Counter(), 0, True
        self.bought_at = {"A": [], "B": []}  # the prices of the present position's entries, on today's basis
        self.may_sell, self.untouchable, self.fills = set(), set(), Counter()
        self.alpaca.after_write = self.judge_new_orders
        monkeypatch.setattr(api, "pause", self.alpaca.wait)
        monkeypatch.setattr(calendar, "now", lambda: self.alpaca.now)
        monkeypatch.setattr("swarm_pipeline.brokers.alpaca.broker.Store", lambda _: self.actions)

    def ours(self, symbol):
        return self.alpaca.held.get(self.names[symbol], 0) - self.users[symbol]

    def covered(self, symbol):
        return self.alpaca.covered(self.names[symbol])

    def staying(self, symbol):
        """Ours, less what a working market order is closing."""
        leaving = [each for each in self.alpaca._working(self.names[symbol]) if each["type"] == "market"]
        return self.ours(symbol) + sum(
            (1 if o["side"] == "buy" else -1) * (o["qty"] - o["filled_qty"]) for o in leaving
        )

    def sent(self):
        return [each for each in self.alpaca.orders if each["client_order_id"].startswith(OURS)]

    def take_turn(self, proposed=(), trouble=Trouble()):
        """As a new process would."""
        alpaca, self.wire.faults, self.wire.crash_in = self.alpaca, trouble.lost, trouble.crash_in
        alpaca.mishaps, alpaca.refusing = list(trouble.mishaps), REFUSALS.get(trouble.refusal, lambda _: None)
        if trouble.lie:
            alpaca.lie(*LIES[trouble.lie[0]], *trouble.lie[1:])
        self.store.failure = "the disk is full" if trouble.disk_is_full else None
        entered = {each.ticker for each in proposed if each.action.is_entry}
        safe = {each for each in "AB" if self.covered(each) == self.ours(each)} - entered
        if trouble.refusal or {"reject", "fill_beats_cancel"} & {*trouble.mishaps}:
            self.may_sell |= {"A", "B"} - (safe if trouble.refusal else set())  # as what gets no stop is closed
        paired = {each for each in safe if all(o["parent"] for o in alpaca.stops(self.names[each]))}
        self.untouchable = paired if trouble.lie and not proposed and not self.store.halted else set()
        self.at_rest, records = False, Records(self.store)
        quota_for.cache_clear()
        broker = AlpacaConnection(self.home, endpoint(self.home), records)
        broker.api.trading.session = broker.api.data.session = self.wire
        turn = session.Session(self.home, broker, records)
        with suppress(Crash, *[BrokerDown] * bool(trouble.lost or trouble.lie)):
            watch(turn, need_balance=False)
            if proposed:
                quotes = (quote(*each) for each in alpaca.prices.items())
                orders = [each._replace(ticker=self.names[each.ticker]) for each in proposed]
                turn.send(orders, market(*quotes, date=turn.clock.day), "swing")
            records.commit()
            self.at_rest = not ("reject" in trouble.mishaps or trouble.lie or trouble.refusal)
        alpaca.mishaps, alpaca.lies, alpaca.refusing, self.store.failure = [], [], lambda _: None, None
        if trouble.refusal or (trouble.lie and trouble.lie[1] == 1):
            assert all(self.covered(each) == self.staying(each) for each in safe), "a stop was given up"
        if trouble.refusal or "reject" in trouble.mishaps:
            alpaca.wait(LATER.total_seconds())  # after several refusals, the broker is asked only this often
        self.nothing_is_sold_without_cause()

    @initialize(
        users=st.sampled_from([0, MOVED_IN, BOUGHT_CHEAPLY]),
        first=st.sampled_from([Action.BUY, Action.SHORT]),
        runs=RUNS,
    )
    def begin(self, users, first, runs):
        if users == MOVED_IN:
            self.users["B"] = users
            self.alpaca.hold("B", users)
            self.alpaca.cost["B"] = 30.0
        elif users:
            self.alpaca.move(B=20.0)
            self.the_user_trades(users)
            self.alpaca.move(B=50.0)
            self.alpaca.next_day()
        self.send([ProposedOrder("A", first, 40, ""), ProposedOrder("B", Action.BUY, 20, "")], runs)

    @rule(proposed=WISHES, runs=RUNS)
    def send(self, proposed, runs):
        self.proposed = proposed
        for symbol, action, shares, _ in proposed:
            self.wanted |= Counter({f"{self.alpaca.now:%Y%m%d}_{self.names[symbol]}_{action}_swing": shares})
        for trouble in runs:
            self.take_turn(proposed, trouble)

    @precondition(lambda self: self.proposed)
    @rule(trouble=TROUBLE)
    def run_again(self, trouble):
        self.take_turn(self.proposed, trouble)

    @rule(trouble=TROUBLE)
    def monitor(self, trouble):
        self.take_turn((), trouble)

    @rule(symbol=SYMBOLS, change=st.sampled_from([1.02, 0.97, 0.9, 1.1, 1.25]), new_day=st.booleans())
    def time_passes(self, symbol, change, new_day):
        if new_day or self.alpaca.now.hour >= 14:
            self.next_day()
        self.alpaca.move(**{self.names[symbol]: round(self.alpaca.prices[self.names[symbol]] * change, 2)})
        self.alpaca.wait(61)

    def next_day(self, at=(9, 36)):
        # A market order that is still working lapses, with no monitor there at the close to put the stop back.
        self.at_rest &= all(self.staying(each) == self.ours(each) for each in "AB")
        self.alpaca.next_day(at=at)
        self.proposed = []

    @rule(symbol=SYMBOLS)
    def the_broker_drops_our_orders(self, symbol):
        self.alpaca.drop_orders(self.names[symbol], keep=self.users_orders)
        self.at_rest = False

    @rule(event=st.sampled_from(["lost", "second home", "backup"]))
    def the_records_change(self, event):
        """Going back to the other store is also what restoring a backup does."""
        if event == "lost":
            self.store = MemoryStore(self.journalled)
        elif event == "backup":
            self.other_store = copy.copy(self.store)
        else:
            self.store, self.other_store = self.other_store, self.store

    @precondition(lambda self: not self.users_orders)
    @rule(symbol=SYMBOLS, action=st.sampled_from(ACTIONS), trouble=TROUBLE)
    def the_security_changes(self, symbol, action, trouble):
        """Overnight. The monitor runs before the open, and after it."""
        self.alpaca.wait(100)
        self.take_turn()
        self.next_day(at=(9, 0))
        alpaca, name, (kind, ratio, is_listed) = self.alpaca, self.names[symbol], action
        if not 5 < alpaca.prices[name] / ratio < 2000 or (self.users[symbol] * ratio) % 1:
            alpaca.wait(2160)
            return
        if is_listed:
            factors = (1, ratio) if kind == "spin-off" else (ratio, 1)
            self.actions.rows.append((pd.Timestamp(alpaca.now.date()), name, *factors))
        if kind == "split":
            alpaca.drop_orders(name)
            alpaca.split(name, ratio)
        elif kind == "merger":
            self.names[symbol] = name + "X"
            alpaca.rename(name, name + "X", ratio)
        elif kind == "buy-out":
            alpaca.drop_orders(name)
            alpaca.hold(name, 0)
        self.users[symbol] *= {"split": ratio, "merger": ratio, "buy-out": 0}.get(kind, 1)
        self.bought_at[symbol] = [each / ratio for each in self.bought_at[symbol]] * (kind != "buy-out")
        self.take_turn()
        if kind in ("split of the price alone", "spin-off"):
            alpaca.split(name, ratio, shares=False)
        alpaca.wait(2160)
        self.take_turn((), trouble)

    @rule(share=st.sampled_from([0.5, -0.3]), is_listed=st.booleans())
    def money_is_moved(self, share, is_listed):
        if 50_000 < self.alpaca.equity * (1 + share) < 200_000:
            self.alpaca.cash += (dollars := round(self.alpaca.equity * share))
            if is_listed:
                self.alpaca.list_transfer(dollars)

    @precondition(lambda self: self.users["B"] and len(self.users_orders) < 2)
    @rule(selling=st.booleans())
    def the_user_places_an_order(self, selling):
        if not any(order["order_class"] == "simple" for order in self.alpaca._working(self.names["B"])):
            terms = ("sell", self.users["B"], 90_000) if selling else ("buy", 3, 0.5)
            self.users_orders.append(users_order(self.alpaca, self.names["B"], *terms[:2], limit_price=terms[2]))

    @precondition(lambda self: not self.users_orders and self.ours("B") >= 0)
    @rule(shares=st.sampled_from([8, -8]))
    def the_user_trades(self, shares):
        name = self.names["B"]
        if self.users["B"] + shares >= 0:
            order = {"symbol": name, "side": "buy" if shares > 0 else "sell", "qty": abs(shares), "type": "market"}
            self.users_fills.append(self.alpaca.fill_for_user(order))
            self.users["B"] += shares

    @rule()
    def the_user_moves_other_shares(self):
        """In, or out again. They are worth enough to pass for a drawdown."""
        self.alpaca.prices["C"], cash = 10.0, self.alpaca.cash
        self.alpaca.hold("C", 0 if "C" in self.alpaca.held else 4000)
        self.alpaca.cash = cash

    @rule(flatten=st.booleans(), trouble=TROUBLE)
    def halt_or_resume(self, flatten, trouble):
        if self.store.halted:
            self.store.halted = None
        else:
            is_lagging = self.alpaca.now < self.alpaca.lagging[0]
            Records(self.store).halt("a test", "everything" if flatten else None)
            self.take_turn([ProposedOrder("A", Action.SHORT if self.ours("A") < 0 else Action.BUY, 1, "")], trouble)
            if flatten and (is_lagging or "partial" in trouble.mishaps or not self.at_rest):
                self.alpaca.wait(61)
                self.take_turn()  # which has to finish it
            assert not (flatten and self.at_rest and any(map(self.staying, "AB"))), "flatten left shares"

    def judge_new_orders(self):
        """At the moment that they arrive."""
        halt = self.store.halted
        assert all(self.covered(each) == self.ours(each) for each in self.untouchable), "a stop was given up"
        self.may_sell |= {"A", "B"} if halt and halt.flatten and not halt.drawdown else set()
        for order in self.sent()[self.judged :]:
            name, is_entry = order["client_order_id"], order in self.alpaca.entries(order["symbol"])
            is_journalled = any(each.correlation == name for each in reversed(self.journalled))
            assert is_journalled or (self.store.failure and not is_entry), "sent before it was journalled"
            if is_entry:
                assert not halt, "an entry during a halt"
                shares = abs(self.alpaca.held.get(order["symbol"], 0)) + order["qty"] - order["filled_qty"]
                assert shares * self.alpaca.prices[order["symbol"]] <= 0.0801 * self.alpaca.equity, "above the cap"
        self.judged = len(self.sent())

    @invariant()
    def nothing_is_sold_without_cause(self):
        """The causes are a decision, a flatten, a stop that the broker will not take, and a price at a true exit."""
        for symbol, name in self.names.items():
            for order in (each for each in self.alpaca.orders if each["symbol"] == name):
                is_new, self.fills[order["id"]] = order["filled_qty"] > self.fills[order["id"]], order["filled_qty"]
                if is_new and order in self.alpaca.entries(name):
                    self.bought_at[symbol].append(order["filled_avg_price"])
                elif (
                    is_new
                    and "_swing" not in order["client_order_id"]
                    and order not in self.users_orders + self.users_fills
                ):
                    moves = [order["filled_avg_price"] / each - 1 for each in self.bought_at[symbol]]
                    gains = [move if order["side"] == "sell" else -move for move in moves]
                    assert symbol in self.may_sell or not all(-0.069 < each < 0.209 for each in gains), "no cause"
            if self.at_rest and not self.ours(symbol):
                self.bought_at[symbol] = []
        if self.at_rest and not any(each["client_order_id"].count("_close") for each in self.alpaca._working()):
            self.may_sell.clear()

    @invariant()
    def no_order_is_doubled(self):
        for name in self.names.values():
            entries = [(each["submitted_at"].date(), each["side"]) for each in self.alpaca.entries(name)]
            assert len(entries) == len(set(entries)), "doubled"
        for name, shares in self.wanted.items():
            filled = sum(each["filled_qty"] for each in self.sent() if name in each["client_order_id"])
            assert filled <= shares, "doubled"

    @invariant()
    def stops_fit(self):
        for symbol in "AB":
            ours, covered = self.ours(symbol), self.covered(symbol)
            assert min(ours, 0) <= covered <= max(ours, 0), "a stop for shares that are not ours"
            assert covered == self.staying(symbol) or not self.at_rest, "shares without a stop"

    @invariant()
    def what_is_the_users_is_left_alone(self):
        assert not self.users["B"] or self.ours("B") >= 0, "sold shares that are not ours"
        assert all(order["status"] == "new" for order in self.users_orders)

    def settle(self):
        self.alpaca.wait(61)
        self.take_turn()
        self.stops_fit()

    def teardown(self):
        try:
            if not sys.exc_info()[0]:  # or else the step that failed is what is reported
                self.settle()
        finally:
            note("\n".join(f"{each.at:%d %T} {each.summary}" for each in self.journalled[-25:]))
