"""Divides each position on which the broker's replies agree between us and the user, at one look at the account."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from swarm_pipeline.brokers.alpaca import corporate_actions, lots
from swarm_pipeline.brokers.alpaca.api import Api
from swarm_pipeline.brokers.alpaca.clock import CLOSING
from swarm_pipeline.brokers.alpaca.jumps import TELLING, apart
from swarm_pipeline.brokers.alpaca.market_prices import last_trades
from swarm_pipeline.brokers.alpaca.order_list import OrderList
from swarm_pipeline.brokers.alpaca.positions import Positions
from swarm_pipeline.brokers.alpaca.recovery import Recovery
from swarm_pipeline.brokers.protocol import Clock
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.store.account_state import Lot
from swarm_pipeline.store.delta import Store


@dataclass
class Ownership:
    api: Api
    records: Records
    data: Store
    settings: Settings
    clock: Clock
    orders: OrderList
    positions: Positions
    unsettled: set[str]  # the tickers that are left as they are until a later look
    adds_up: bool  # whether cash and positions come to the equity

    def divide(self) -> set[str]:
        """Returns the tickers on which further replies have turned out to disagree."""
        records, state, listed = self.records, self.records.state, self.positions
        stocks = {name: each for name, each in listed.rows.items() if not each.is_option and name not in self.unsettled}
        state.unclaimed = [
            each for each in state.unclaimed if each in (*listed.rows, *listed.unreadable, *self.unsettled)
        ]
        recovery = Recovery(self.api, records, self.orders, self.data, self.settings)
        revalued = self._follow_securities(state.lots.keys() - (recovery.outdated & stocks.keys()))
        state.revalued += revalued
        recovery.claim([stocks[ticker] for ticker in sorted(stocks)], listed)
        if recovery.rebuilt:
            self._follow_securities(recovery.rebuilt)
            recovery.drop_strange_levels()
        undecided = self.unsettled | recovery.doubted | listed.unreadable | self.orders.unreadable
        for ticker in sorted({*state.lots, *state.users_shares, *stocks} - undecided):
            lots.divide(records, ticker, listed.rows.get(ticker), has_stop=bool(self.orders.working(ticker, "stop")))
        state.users_shares = {ticker: shares for ticker, shares in state.users_shares.items() if shares}
        return recovery.doubted

    def _follow_securities(self, tickers: Collection[str]) -> float:
        """Has those lots follow new names, new share counts and new prices. Returns the dollars that were revalued."""
        records, state, listed = self.records, self.records.state, self.positions
        try:
            corporate_actions.expect_listed(records, self.data, self.clock.now.date())
        except (SwarmError, OSError) as error:  # a damaged table must not keep positions from their stops
            records.note_once("actions", "warning", f"Splits cannot be looked up. {error}")
        for ticker in sorted(tickers):
            if state.lots[ticker].quantity and ticker not in listed.rows and ticker not in self.unsettled:
                corporate_actions.follow_successor(records, ticker, listed, self.orders.all)
        held = {
            name: state.lots[name] for name in sorted(tickers) if name in listed.rows and name not in self.unsettled
        }
        revalued = sum(corporate_actions.follow_shares(records, lot, listed.rows[name]) for name, lot in held.items())
        todays = self._todays_prices([ticker for ticker, lot in held.items() if lot.awaits_split_price])
        for ticker, lot in held.items():
            revalued += corporate_actions.follow_price(records, lot, listed.rows[ticker], todays.get(ticker))
        if self.adds_up and not self.clock.closed:
            self._keep_session_prices({ticker: lot for ticker, lot in held.items() if not lot.awaits_split_price})
        return revalued

    def _keep_session_prices(self, held: Mapping[str, Lot]) -> None:
        """A mark that has jumped may be wrong, or show a split that is not listed yet.

        It has to be seen twice, and the last trade must not contradict it.
        """
        marks = {ticker: mark for ticker in held if (mark := self.positions.rows[ticker].price) > 0}
        jumped = [ticker for ticker, mark in marks.items() if not _is_near(mark, held[ticker].session_price)]
        trades = last_trades(self.api, jumped, self.clock.now.date())
        for ticker, mark in marks.items():
            lot = held[ticker]
            if ticker not in jumped or (_is_near(mark, lot.price) and _is_near(mark, trades.get(ticker, 0))):
                lot.session_price = mark
                lot.marked = lot.known_on = self.clock.now.date()

    def _todays_prices(self, tickers: list[str]) -> dict[str, float]:
        """Their last trades. Some minutes into the session, the broker's mark will do for one that has none."""
        if self.clock.closed or not tickers:
            return {}
        is_late = self.clock.now > calendar.market_hours(self.clock.now.date())[0] + CLOSING
        marks = {ticker: self.positions.rows[ticker].price for ticker in tickers if is_late}
        return marks | last_trades(self.api, tickers, self.clock.now.date())


def _is_near(mark: float, other: float) -> bool:
    """Within a day's move. True if the other price is unknown."""
    return not other or apart(mark, other) < TELLING
