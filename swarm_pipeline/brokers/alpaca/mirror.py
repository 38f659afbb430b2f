"""Reconciliation: reads the account from Alpaca into the records. It sends nothing.

No single reply is trusted with anything that is hard to undo. While replies disagree the records keep what they had,
entries wait, and the user is told.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca import lots
from swarm_pipeline.brokers.alpaca.api import Api, Json, readable
from swarm_pipeline.brokers.alpaca.balance import Money, activities_since, book_balance
from swarm_pipeline.brokers.alpaca.clock import MarketHours
from swarm_pipeline.brokers.alpaca.market_prices import last_trades, option_prices
from swarm_pipeline.brokers.alpaca.order_list import OrderList
from swarm_pipeline.brokers.alpaca.ownership import Ownership
from swarm_pipeline.brokers.alpaca.positions import Positions, contradicted, read_positions
from swarm_pipeline.brokers.protocol import BrokerDown, Clock
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.brokers.transfers import MATERIAL
from swarm_pipeline.core.account import Account, Pending, Position
from swarm_pipeline.core.money import BrokerBalance
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.symbols import canonical
from swarm_pipeline.store.account_state import Snapshot, WorkingOrder
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.membership import with_members

TRADING_STATUSES = ("ACTIVE", "PAPER_ONLY")
_BLOCKS = ("account_blocked", "trading_blocked", "trade_suspended_by_user")


class _Reading(NamedTuple):
    money: Money | None
    doubted: set[str]  # tickers and contracts whose listed quantity is not borne out
    lagging: set[str]
    adds_up: bool  # whether cash and positions come to the equity


class Mirror:
    def __init__(self, api: Api, records: Records, data: Store, settings: Settings) -> None:
        self._api, self._records, self._data, self._settings = api, records, data, settings
        self._tickers = with_members(data, settings.tickers)
        self.orders = OrderList(api, records, settings, self._ticker)
        self.hours = MarketHours(api, records)
        self.positions = Positions()
        self.doubted: set[str] = set()  # on which replies disagree, or cannot be read
        self.unsettled: set[str] = set()  # those, and any whose latest fill the positions do not show yet
        self._balance: BrokerBalance | None = None
        self._blocked: str | None = None
        self._adds_up = True

    @property
    def clock(self) -> Clock:
        return self.hours.clock

    def look(self) -> None:
        """If only the balance cannot be read, the rest still is: positions can be protected and closed without it."""
        records = self._records
        self.hours.update()
        reading = self._read()
        if reading.doubted or not reading.adds_up:
            reading = self._read()
        seen = (self.clock, self.orders, self.positions, reading.doubted | reading.lagging, reading.adds_up)
        self.doubted = reading.doubted | Ownership(self._api, records, self._data, self._settings, *seen).divide()
        self.unsettled, self._adds_up = self.doubted | reading.lagging, reading.adds_up
        self._report_doubts()
        if reading.money:
            self._book(reading.money)
        if self._balance:
            records.keep(self._snapshot(self._balance))
        records.commit()

    def last_trades(self, tickers: Collection[str]) -> dict[str, float]:
        return last_trades(self._api, tickers, self.clock.now.date())

    def equity_by_trades(self) -> float | None:
        """The equity at the market's own prices. None while replies disagree, or with no trades to go by."""
        rows, options = self.positions.rows, [name for name, each in self.positions.rows.items() if each.is_option]
        managed = rows.keys() & self._records.state.lots.keys()
        prices = self.last_trades(rows.keys() - options) | option_prices(self._api, options)
        if not self._balance or self.doubted or not self._adds_up or (managed and not managed & prices.keys()):
            return None
        marked = [each for name, each in rows.items() if name in prices and each.price]
        corrections = (each._replace(price=prices[each.ticker]).value - each.value for each in marked)
        return float(self._balance.equity) + sum(corrections)

    def account(self, named: Collection[str]) -> Account:
        state, positions, pending = self._records.state, {}, []
        for position in self._holdings():
            ticker = position.ticker
            if ticker not in positions:
                positions[ticker] = position
            elif ticker in named:
                positions[ticker] = replace(position, quantity=positions[ticker].quantity + position.quantity)
            else:  # beside ours, the user's shares take up room but cannot be sold
                pending.append(Pending(ticker, position.quantity, position.price))
        beside_ours = {each.ticker: each.quantity for each in pending}
        for order in self.orders.all:
            if order.working and order.role in ("entry", "reduction", "other"):
                # An order of the user's closes their own shares first, and so takes none of ours off the table.
                theirs = 0 if order.ours else min(max(-order.sign * beside_ours.get(order.ticker, 0), 0), order.left)
                beside_ours[order.ticker] = beside_ours.get(order.ticker, 0) + order.sign * theirs
                mark = positions[order.ticker].price if order.ticker in positions else 0.0
                if order.left > theirs:
                    pending.append(Pending(order.ticker, order.sign * (order.left - theirs), order.price or mark))
        balance, baselines, today = self._balance, state.baselines, self.clock.now.date()
        return Account(
            float(balance.cash) if balance else math.nan,
            float(balance.equity) if balance else math.nan,
            positions,
            tuple(pending),
            baselines.day_start if baselines else None,
            baselines.week_start if baselines else None,
            baselines.peak if baselines else None,
            sum(each.ours and each.role == "entry" and each.submitted.date() == today for each in self.orders.all),
            dict(state.stopped_out),
            self._records.halted() or self._blocked,
        )

    def _read(self) -> _Reading:
        money = self._read_money()
        # Positions before orders: a fill between the two then shows as a fill, not as shares gone missing.
        listed = self.positions = read_positions(self._api, self._ticker)
        self.orders.read_open()
        self.orders.read()
        believed, lagging = lots.believed(self._records.state), lots.lagging(self._records, listed)
        believed |= lots.under_stops(self.orders, self._records.state, listed)
        late = sum(believed[name].value - listed.quantity(name) * believed[name].price for name in lagging)
        invested = money.invested - late if money else None
        settled = {name: each for name, each in believed.items() if name not in lagging | listed.unreadable}
        with readable():
            doubted = contradicted(self._api, listed, settled, invested)
        if self.orders.is_withheld:  # so a change may be a fill that cannot be seen
            doubted |= {name for name, each in settled.items() if listed.quantity(name) != each.quantity}
        doubted |= (listed.unreadable & believed.keys()) | self.orders.unreadable
        vanished = lots.vanished(self._records.state, listed, float(money.cash) if money else None, self.clock.day)
        doubted |= vanished - lagging - {each.ticker for each in self.orders.all if each.filled and not each.ours}
        gap = invested - listed.value if invested is not None and listed.value is not None else 0.0
        # The equity may lag a fill as the positions do.
        adds_up = not money or min(abs(gap), abs(gap + late)) <= MATERIAL * abs(float(money.equity))
        return _Reading(money, doubted, lagging, adds_up)

    def _read_money(self) -> Money | None:
        records = self._records
        try:
            # Exits need no balance, so one that has already failed is not waited for at each look.
            with self._api.without_retries() if self._blocked and not self._balance else nullcontext(), readable():
                account = self._api.get("/account")
                if self._is_news(account):
                    first, account = account, self._api.get("/account")
                    if _essentials(first) != _essentials(account):
                        account = self._api.get("/account")
                records.bind(str(account["id"]))
                money = Money.of(account)
        except BrokerDown as error:
            if records.has_other_keys():
                raise  # they may lead to another account, whose positions must not be taken for this one's
            self._balance, self._blocked = None, str(error)
            return None
        blocked = account.get("status", "ACTIVE") not in TRADING_STATUSES or any(account.get(each) for each in _BLOCKS)
        self._blocked = "the broker has blocked trading in this account" if blocked else None
        return money

    def _is_news(self, account: Json) -> bool:
        """Another account, or a new day's last close, is read twice, as neither can be taken back."""
        state = self._records.state
        return account["id"] != state.broker_id or not state.baselines or state.baselines.day < self.hours.trading_day()

    def _report_doubts(self) -> None:
        records = self._records
        if self.doubted:
            names = ", ".join(sorted(self.doubted))
            records.doubt(
                "positions", f"The broker's replies on {names} disagree or cannot be read, so their stops stay"
            )
        else:
            records.settled("positions")
        if self._adds_up or self.doubted:
            records.settled("equity")
        else:
            records.doubt("equity", "The broker's equity is not its cash plus its positions, so it is not believed")

    def _book(self, money: Money) -> None:
        """A balance that does not add up leaves the last one that did."""
        records, snapshot = self._records, self._records.state.snapshot
        if self.doubted or not self._adds_up:
            self._balance = snapshot.balance if snapshot and isinstance(snapshot.balance, BrokerBalance) else None
            return
        activities: list[Json] = []
        with suppress(BrokerDown), self._api.without_retries(), readable():  # cash is followed without them too
            activities = list(self._api.activities(activities_since(records.state, self.clock.now.date())))
        lagging = {name: each for name, each in lots.believed(records.state).items() if name in self.unsettled}
        positions = replace(self.positions, rows=self.positions.rows | lagging)  # the cash has their fills
        traded = self.orders.last_option_fill
        self._balance = book_balance(records, money, activities, positions, traded, self.hours.trading_day())

    def _holdings(self) -> Iterator[Position]:
        """Ours, each with the stop that is working for all of it, and then the user's."""
        state = self._records.state
        for ticker, lot in state.lots.items():
            if lot.quantity:
                covered = sum(each.left for each in self.orders.working(ticker, "stop") if each.armed)
                stop = lot.stop if covered >= abs(lot.quantity) else None
                yield Position(ticker, lot.quantity, lot.price, lot.entry_price, stop, lot.target)
        for ticker, shares in state.users_shares.items():
            if shares and (row := self.positions.rows.get(ticker)):
                yield Position(ticker, shares, row.price, row.entry_price, managed=False)

    def _snapshot(self, balance: BrokerBalance) -> Snapshot:
        state = self._records.state
        kept = [each for each in state.snapshot.options if each.ticker in self.doubted] if state.snapshot else []
        options = [
            Position(name, each.quantity, each.price, each.entry_price, managed=name in state.managed_options)
            for name, each in self.positions.rows.items()
            if each.is_option and name not in self.doubted
        ]
        orders = [
            WorkingOrder(
                ticker=o.ticker,
                quantity=o.sign * o.left,
                role=o.role,
                price=o.price,
                ours=o.ours,
                client_id=o.correlation,
            )
            for o in self.orders.all
            if o.working
        ]
        return Snapshot(
            taken=self.clock.now,
            market_open=not self.clock.closed,
            balance=balance,
            positions=list(self._holdings()),
            options=[*kept, *options],
            orders=orders,
        )

    def _ticker(self, symbol: str) -> str:
        """A share class comes as BRK.B, and in some replies as BRKB."""
        ticker, known = canonical(symbol), (*self._records.state.lots, *self._tickers)
        return ticker if ticker in known else next((each for each in known if each.replace("-", "") == ticker), ticker)


def _essentials(account: Json) -> tuple[object, object]:
    return account["id"], account["last_equity"]
