"""Fills orders for shares on stored bars, by the rules that the sender and the monitor apply at a real broker.

A bar does not say in which order its prices came, so it is played in the order that is worst for the account: the
open, then every holding at its worst price together, then each at its best, then the close.
"""

from collections.abc import Callable, Sequence
from math import isnan

from swarm_pipeline.brokers.simulated.account import SimulatedAccount
from swarm_pipeline.brokers.simulated.ledger import Holding, Ledger
from swarm_pipeline.core.orders import Entry, Reduction, Refusal
from swarm_pipeline.core.quote import Amended, Market
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.market.grids import row_of
from swarm_pipeline.market.tape import Tape
from swarm_pipeline.portfolio.exits import trailed_stop
from swarm_pipeline.risk.gate import Gate
from swarm_pipeline.risk.repricing import repriced

DELISTED_AFTER = 10  # trading days without a bar, while the rest of the market traded
STOP, TARGET, DELISTED = "stop", "target", "delisted"

Prices = Sequence[float]  # one row of the tape


class SimulatedBroker(SimulatedAccount):
    """Each day, between `begin` and `end`: `apply_actions`, `trail`, any orders, `pay_carry` and `play`."""

    order_kinds = (Entry, Reduction)

    def __init__(self, tape: Tape, ledger: Ledger, settings: Settings) -> None:
        super().__init__(ledger, settings)
        self._tape, self._rests_after = tape, settings.profile.rests_after
        self._columns = {ticker: column for column, ticker in enumerate(tape.tickers)}
        self._has_action = ((tape.split != 1) | (tape.spinoff != 1)).any(axis=1).tolist()
        self._has_dividend = (tape.dividend != 0).any(axis=1).tolist()
        self.next_targets: dict[str, float] = {}  # to move once the next bar has opened, as at a broker

    def tighten_stop(self, ticker: str, stop: float) -> None:
        if (held := self.ledger.holdings.get(ticker)) and held.side * stop > held.side * held.stop:
            held.stop = stop

    def trail(self, market: Market, limits_of: Callable[[str], Limits] | None = None) -> None:
        """Has each stop follow the last close. `limits_of` gives a ticker's own limits."""
        for ticker, held in self.ledger.holdings.items():
            limits = limits_of(ticker) if limits_of else self.limits
            if stop := trailed_stop(1 if held.quantity > 0 else -1, held.stop, market.quote(ticker), limits):
                held.stop = stop

    def apply_actions(self, row: int) -> None:
        """The splits and spin-offs that take effect on the tape's `row`."""
        for ticker in list(self.ledger.holdings) if self._has_action[row] else ():
            cell = row, self._columns[ticker]
            if (factor := self._tape.spinoff.item(cell)) != 1:
                self.ledger.spin_off(self.day, ticker, factor)
            if (ratio := self._tape.split.item(cell)) != 1:
                self.ledger.split(self.day, ticker, ratio)

    def pay_carry(self, row: int) -> None:
        """Dividends and borrow fall on what was held overnight."""
        nights = (self.day - self.last_finished).days if self.last_finished else 0
        dividends = row_of(self._tape.dividend, row) if self._has_dividend[row] else None
        for ticker, held in self.ledger.holdings.items():
            if dividends and (dividend := dividends[self._columns[ticker]]):
                self.ledger.pay(self.day, ticker, "dividend", held.quantity * dividend)
            if held.quantity < 0:
                rate = self.ledger.costs.borrow_rate * nights / 360
                self.ledger.pay(self.day, ticker, "borrow", held.quantity * held.price * rate)

    def play(self, row: int, market: Market, *, market_traded: bool = True) -> None:
        """Plays one bar. Waiting orders fill at its open or lapse. `market` is what they were decided on."""
        orders, self.queue = self.queue, []
        tape = self._tape
        opens, highs, lows = row_of(tape.open, row), row_of(tape.high, row), row_of(tape.low, row)
        self._open_holdings(opens)
        self._enforce_loss_limits(opens)
        entries = []
        for order in orders:
            if isnan(opened := opens[self._columns[order.ticker]]):
                continue
            if isinstance(order, Entry):
                entries.append((order, opened))
            elif (held := self.ledger.holdings.get(order.ticker)) and held.quantity * order.action.sign < 0:
                self.ledger.reduce(self.day, order.ticker, order.quantity, opened, order.reason)
        if entries:
            self._enter(entries, market)
        self._mark_at_worst(highs, lows)
        self._enforce_loss_limits(opens)
        self._finish_bar(highs, lows, row_of(tape.close, row), market_traded)

    def _open_holdings(self, opens: Prices) -> None:
        for ticker, held in self.ledger.holdings.copy().items():
            if not isnan(opened := opens[self._columns[ticker]]):
                held.price = opened
                if opened <= held.stop if held.quantity > 0 else opened >= held.stop:
                    self._exit(ticker, held, opened, STOP)
                elif opened >= held.target if held.quantity > 0 else opened <= held.target:
                    self._exit(ticker, held, opened, TARGET)
                elif ticker in self.next_targets:
                    held.target = self.next_targets[ticker]
        self.next_targets = {}

    def _enforce_loss_limits(self, opens: Prices) -> None:
        self.check_losses()
        for ticker, held in self.ledger.holdings.copy().items() if self.halted else ():
            if not isnan(opens[self._columns[ticker]]):
                self._close(ticker, held, held.price, f"flatten: {self.halted}")

    def _enter(self, entries: list[tuple[Entry, float]], market: Market) -> None:
        """Each passes the gate again, on the account and its price at the open, and gets its exits from that price."""
        day, execution = self.day, self.settings.execution
        quotes = {
            each.ticker: repriced(market.quote(each.ticker), each.action, opened, day, each.price, execution)
            for each, opened in entries
        }
        gate = Gate(Amended(day, market.problem, quotes, market), self.account(), self.limits)
        for each, _ in entries:
            entry = gate.review(each.ticker, each.action, each.quantity, each.reason)
            if isinstance(entry, Entry):
                shares = entry.action.sign * entry.quantity
                self.ledger.enter(day, entry.ticker, shares, entry.price, entry.stop, entry.target, entry.reason)
                self.entries_today += 1
            elif isinstance(entry, Refusal):
                self.ledger.lapses.append((day, entry))

    def _mark_at_worst(self, highs: Prices, lows: Prices) -> None:
        for ticker, held in self.ledger.holdings.copy().items():
            is_long = held.quantity > 0
            if not isnan(worst := (lows if is_long else highs)[self._columns[ticker]]):
                held.price = worst
                if worst <= held.stop if is_long else worst >= held.stop:
                    self._exit(ticker, held, held.stop, STOP)

    def _finish_bar(self, highs: Prices, lows: Prices, closes: Prices, market_traded: bool) -> None:
        for ticker, held in self.ledger.holdings.copy().items():
            column = self._columns[ticker]
            if isnan(close := closes[column]):
                held.days_without_bar += market_traded
                if held.days_without_bar >= DELISTED_AFTER:
                    self._close(ticker, held, held.price, DELISTED)
            elif highs[column] >= held.target if held.quantity > 0 else lows[column] <= held.target:
                self._exit(ticker, held, held.target, TARGET)
            else:
                held.price, held.days_without_bar = close, 0

    def _exit(self, ticker: str, held: Holding, price: float, reason: str) -> None:
        if reason in self._rests_after:
            self.stopped_out = self.stopped_out | {ticker: self.day}  # accounts handed out earlier keep theirs
        self._close(ticker, held, price, reason)

    def _close(self, ticker: str, held: Holding, price: float, reason: str) -> None:
        self.ledger.reduce(self.day, ticker, abs(held.quantity), price, reason)
