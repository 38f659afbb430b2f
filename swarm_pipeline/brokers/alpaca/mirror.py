"""Reconciliation: reads the account from Alpaca into the records. It sends nothing.

No single reply is trusted with anything that is hard to undo. While replies disagree the records keep what they had,
entries wait, and the user is told.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca import corporate_actions, lots
from swarm_pipeline.brokers.alpaca.api import UNREADABLE, Api, Json, readable
from swarm_pipeline.brokers.alpaca.balance import Money, activities_since, book_balance
from swarm_pipeline.brokers.alpaca.order_list import OrderList
from swarm_pipeline.brokers.alpaca.positions import Positions, contradicted, read_positions
from swarm_pipeline.brokers.alpaca.recovery import Recovery
from swarm_pipeline.brokers.protocol import BrokerDown, Clock
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.brokers.transfers import MATERIAL
from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account, Pending, Position
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.money import BrokerBalance
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.symbols import alpaca_symbol, canonical
from swarm_pipeline.store.account_state import Lot, Snapshot, WorkingOrder
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.membership import with_members

CLOSING = timedelta(minutes=5)  # before the close; what an order leaves behind needs time to get its stop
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
        self.positions = Positions()
        self.doubted: set[str] = set()  # on which replies disagree, or cannot be read
        self.unsettled: set[str] = set()  # those, and any whose latest fill the positions do not show yet
        self._balance: BrokerBalance | None = None
        self._blocked: str | None = None
        self._adds_up = True
        self._clock_failed = False

    def read_clock(self) -> Clock:
        with readable():
            reply = self._api.get("/clock")
            now, self.opens, self.closes = (
                datetime.fromisoformat(reply[name]).astimezone(calendar.NEW_YORK)
                for name in ("timestamp", "next_open", "next_close")
            )
            closed = None if reply["is_open"] is True else _closed_until(self.opens)
        self._records.state.clock_offset = self._api.clock_offset = (now - calendar.now()).total_seconds()
        self.clock = Clock(now, self.closes.date(), closed)
        return self.clock

    def closing(self) -> bool:
        return self.closes - self._records.now() < CLOSING

    def look(self) -> None:
        """If only the balance cannot be read, the rest still is: positions can be protected and closed without it."""
        records = self._records
        self._set_clock()
        reading = self._read()
        if reading.doubted or not reading.adds_up:
            reading = self._read()
        self.doubted, self._adds_up = reading.doubted, reading.adds_up
        self.unsettled = reading.doubted | reading.lagging
        self._match_positions()
        self._report_doubts()
        if reading.money:
            self._book(reading.money)
        if self._balance:
            records.keep(self._snapshot(self._balance))
        records.commit()

    def last_trades(self, tickers: Collection[str]) -> dict[str, float]:
        """Today's prices from the data API, a second source beside the broker's marks. Those unknown are left out."""
        prices = {}
        with suppress(BrokerDown), readable():
            snapshots = self._api.snapshots(sorted(tickers)) if tickers else {}
            for ticker in tickers:
                with suppress(*UNREADABLE):
                    trade = snapshots[alpaca_symbol(ticker)]["latestTrade"]
                    traded = datetime.fromisoformat(trade["t"]).astimezone(calendar.NEW_YORK)
                    if traded.date() == self.clock.now.date() and float(trade["p"]) > 0:
                        prices[ticker] = float(trade["p"])
        return prices

    def equity_by_trades(self) -> float | None:
        """The equity at the market's own prices. None while replies disagree, or with no trades to go by."""
        rows, options = self.positions.rows, [name for name, each in self.positions.rows.items() if each.is_option]
        managed = rows.keys() & self._records.state.lots.keys()
        prices = self.last_trades(rows.keys() - options) | self._option_prices(options)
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

    def _set_clock(self) -> None:
        """Without the broker's clock, entries wait and exits go by the trading calendar."""
        records, expected = self._records, self._records.state.clock_offset
        try:
            with self._api.without_retries() if self._clock_failed else nullcontext():
                self.read_clock()
            if abs(records.state.clock_offset - expected) > CLOSING.total_seconds():  # a wrong day moves every limit
                self.read_clock()
            self._clock_failed = False
        except BrokerDown:
            self._clock_failed, records.state.clock_offset = True, expected
            with self._api.without_retries(), readable():
                self._api.get("/positions")  # if this fails too, the broker is down as a whole
            self._go_by_calendar(records.now())
            records.doubt("clock", "The broker's clock cannot be read, so exits go by the trading calendar")
        else:
            records.settled("clock")

    def _go_by_calendar(self, now: datetime) -> None:
        day = calendar.shift(now.date(), 0)
        day = day if now < calendar.market_hours(day)[1] else calendar.shift(day, 1)
        opens, self.closes = calendar.market_hours(day)
        self.opens = opens if now < opens else calendar.market_hours(calendar.shift(day, 1))[0]
        self.clock = Clock(now, day, _closed_until(opens) if now < opens else None)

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

    def _option_prices(self, contracts: list[str]) -> dict[str, float]:
        """The middle of each one's quote, where it has one."""
        prices = {}
        with suppress(BrokerDown), readable():
            snapshots = self._api.option_snapshots("", {"symbols": ",".join(contracts)}) if contracts else {}
            for name, snapshot in snapshots.items():
                with suppress(*UNREADABLE):
                    bid, ask = (float(snapshot["latestQuote"][side]) for side in ("bp", "ap"))
                    if 0 <= bid <= ask and ask > 0:
                        prices[name] = (bid + ask) / 2
        return prices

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
        return account["id"] != state.broker_id or not state.baselines or state.baselines.day < self._trading_day()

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

    def _match_positions(self) -> None:
        """Divides each position on which the replies agree between us and the user."""
        records, state, listed = self._records, self._records.state, self.positions
        stocks = {name: each for name, each in listed.rows.items() if not each.is_option and name not in self.unsettled}
        state.unclaimed = [ticker for ticker in state.unclaimed if ticker in listed.rows or ticker in self.unsettled]
        recovery = Recovery(self._api, records, self.orders, self._settings)
        state.revalued += self._follow_securities(state.lots.keys() - (recovery.outdated & stocks.keys()))
        recovery.claim([stocks[ticker] for ticker in sorted(stocks)], listed)
        if recovery.rebuilt:
            self._follow_securities(recovery.rebuilt)
            recovery.drop_strange_levels()
        self.doubted, self.unsettled = self.doubted | recovery.doubted, self.unsettled | recovery.doubted
        undecided = self.unsettled | listed.unreadable | self.orders.unreadable  # they are looked at again next time
        for ticker in sorted({*state.lots, *state.users_shares, *stocks} - undecided):
            lots.divide(records, ticker, listed.rows.get(ticker))
        state.users_shares = {ticker: shares for ticker, shares in state.users_shares.items() if shares}

    def _follow_securities(self, tickers: Collection[str]) -> float:
        """Has those lots follow new names, new share counts and new prices. Returns the dollars that were revalued."""
        records, state, listed = self._records, self._records.state, self.positions
        try:
            corporate_actions.expect_listed(records, self._data, self.clock.now.date())
        except (SwarmError, OSError) as error:  # a damaged table must not keep positions from their stops
            records.note_once("actions", "warning", f"Splits cannot be looked up. {error}")
        traded = {each.ticker for each in self.orders.all if each.filled}
        for ticker in sorted(tickers):
            if state.lots[ticker].quantity and ticker not in listed.rows and ticker not in self.unsettled:
                corporate_actions.follow_successor(records, ticker, listed, traded)
        held = {
            name: state.lots[name] for name in sorted(tickers) if name in listed.rows and name not in self.unsettled
        }
        revalued = sum(corporate_actions.follow_shares(records, lot, listed.rows[name]) for name, lot in held.items())
        todays = self._todays_prices([ticker for ticker, lot in held.items() if lot.awaits_split_price])
        for ticker, lot in held.items():
            revalued += corporate_actions.follow_price(records, lot, listed.rows[ticker], todays.get(ticker))
        if self._adds_up and not self.clock.closed:
            self._keep_session_prices({ticker: lot for ticker, lot in held.items() if not lot.awaits_split_price})
        return revalued

    def _keep_session_prices(self, held: Mapping[str, Lot]) -> None:
        """A mark that has jumped may be wrong, or show a split that is not listed yet.

        It has to be seen twice, and the last trade must not contradict it.
        """
        marks = {ticker: mark for ticker in held if (mark := self.positions.rows[ticker].price) > 0}
        jumped = [ticker for ticker, mark in marks.items() if not _is_near(mark, held[ticker].session_price)]
        trades = self.last_trades(jumped)
        for ticker, mark in marks.items():
            lot = held[ticker]
            if ticker not in jumped or (_is_near(mark, lot.price) and _is_near(mark, trades.get(ticker, 0))):
                lot.session_price, lot.marked = mark, self.clock.now.date()

    def _todays_prices(self, tickers: list[str]) -> dict[str, float]:
        """Their last trades. Some minutes into the session, the broker's mark will do for one that has none."""
        if self.clock.closed or not tickers:
            return {}
        is_late = self.clock.now > calendar.market_hours(self.clock.now.date())[0] + CLOSING
        marks = {ticker: self.positions.rows[ticker].price for ticker in tickers if is_late}
        return marks | self.last_trades(tickers)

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
        holdings, traded = self.positions.rows | lagging, self.orders.last_option_fill  # the cash has their fills
        self._balance = book_balance(records, money, activities, holdings, traded, self._trading_day())

    def _trading_day(self) -> date:
        return today if calendar.is_trading_day(today := self.clock.now.date()) else self.clock.day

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


def _closed_until(opens: datetime) -> str:
    return f"the market is closed until {opens:%Y-%m-%d %H:%M}"


def _essentials(account: Json) -> tuple[object, object]:
    return account["id"], account["last_equity"]


def _is_near(mark: float, other: float) -> bool:
    """Within a day's move. True if the other price is unknown."""
    return not other or abs(math.log(mark / other)) < corporate_actions.TELLING
