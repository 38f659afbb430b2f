"""A lasting account on the simulated broker, for trading without keys. A day is played once its bars are stored."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated, Any

import msgspec
import numpy as np
from pydantic import BaseModel, PlainSerializer, PlainValidator

from swarm_pipeline.brokers.protocol import MANUAL, Clock, client_id
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.brokers.simulated.broker import SimulatedBroker
from swarm_pipeline.brokers.simulated.ledger import Holding, Ledger, Pricing
from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account, Pending
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.money import ModelledBalance
from swarm_pipeline.core.orders import Action, Entry, Order, Reduction
from swarm_pipeline.core.quote import Market
from swarm_pipeline.market.day import MarketDays
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.risk.approval import StockApproval, redeem
from swarm_pipeline.risk.losses import first_baselines
from swarm_pipeline.sources.fetch_log import FetchLog
from swarm_pipeline.store.account_state import Snapshot, WorkingOrder
from swarm_pipeline.store.accounts import DayEquity
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.prices import BARS

LONGEST_WAIT = 60  # trading days of other tickers' bars, after which a holding without any is taken to be delisted


def _read_order(given: Any) -> Order:
    """From its stored fields, or from itself."""
    if isinstance(given, Entry) or (isinstance(given, dict) and "stop" in given):
        return msgspec.convert(given, Entry, strict=False)
    return msgspec.convert(given, Reduction, strict=False)


class Queued(BaseModel):
    client_id: str
    fills_on: date
    order: Annotated[Order, PlainValidator(_read_order), PlainSerializer(lambda order: msgspec.structs.asdict(order))]


class Simulation(BaseModel):
    paid_in: float
    since: date
    cash: float
    holdings: dict[str, Holding] = {}
    queue: list[Queued] = []
    next_targets: dict[str, float] = {}  # by ticker, for the open of `next_day`
    next_day: date  # the first that has not been played
    rebased: bool = False  # whether its splits have been applied
    closing_equity: float
    preset: str | None = None  # that sent the latest entry, and whose limits the account keeps to


class SimulatedConnection:
    def __init__(self, home: Home, records: Records, pricing: Pricing) -> None:
        self._home, self._records, self._pricing = home, records, pricing
        cash, day = home.settings.starting_cash, calendar.current_day()
        opening = Simulation(paid_in=cash, since=day, cash=cash, next_day=day, closing_equity=cash)
        stored = records.state.simulation
        self._kept = Simulation.model_validate(stored) if stored else opening
        records.state.baselines = records.state.baselines or first_baselines(day, cash)

    def clock(self) -> Clock:
        """It takes orders at any time, for the next open."""
        return Clock(calendar.now(), calendar.current_day(), None)

    def look(self) -> Clock:
        """Plays each day since the last look for which the bars are stored."""
        kept, state, today, settings = self._kept, self._records.state, calendar.current_day(), self._home.settings
        needed = {*kept.holdings, *(each.order.ticker for each in kept.queue)}
        tickers, first = sorted({*needed, settings.benchmark}), min(kept.next_day, today)
        view = MarketView(Store(self._home.data), tickers, first, today, settings.benchmark)
        tape, markets = hindsight(view), MarketDays(view, settings.costs.spread_bp)
        ledger = Ledger(kept.cash, settings.costs, self._pricing, kept.holdings)
        broker = self._broker = SimulatedBroker(tape, ledger, settings)
        assert state.baselines
        broker.limits, broker.day = settings.limits_of(kept.preset), today
        broker.closing_equity, broker.last_finished = kept.closing_equity, calendar.shift(kept.next_day, -1)
        broker.baselines, broker.pauses, broker.stopped_out = state.baselines, state.no_entries, state.stopped_out
        has_bar = np.isfinite(tape.close)
        for row in range(int(tape.days.searchsorted(np.datetime64(kept.next_day))), len(tape.days)):
            broker.begin(day := tape.days[row].item())
            if not kept.rebased:
                broker.apply_actions(row)
            kept.next_day, kept.rebased = day, True
            broker.trail(markets[row], lambda ticker: settings.limits_of(state.opened_by.get(ticker)))
            waiting = [view.columns[each] for each in (*kept.holdings, *(each.order.ticker for each in kept.queue))]
            # A ticker whose bars have only not been fetched yet must not be taken for one that stopped trading.
            unfetched = [tickers[column] for column in waiting if not has_bar[row:, column].any()]
            is_waiting = (
                unfetched
                and has_bar[row:].any(axis=1).sum() < LONGEST_WAIT
                and not self._were_asked_for(unfetched, day)
            )
            news = f"The simulated account waits for the bars of {', '.join(sorted(set(unfetched)))} from {day}"
            self._records.keep_concerns("bars", {"": news} if is_waiting and has_bar[row + 1 :].any() else {})
            if day == today or is_waiting:
                break
            self._play(row, day, markets[row], has_bar[row].any())
        self._save()
        return self.clock()

    def _were_asked_for(self, tickers: list[str], day: date) -> bool:
        log = FetchLog(Store(self._home.data), BARS)
        return all(any(first <= day <= last for first, last in log.spans(ticker)) for ticker in tickers)

    def account(self, named: Collection[str] = ()) -> Account:
        queued = [each.order for each in self._kept.queue]
        return replace(
            self._broker.account(),
            pending=tuple(Pending(each.ticker, each.action.sign * each.quantity, each.price or 0) for each in queued),
            entries_today=sum(isinstance(each, Entry) for each in queued),
            halted=self._records.halted(),
        )

    def submit(self, approval: StockApproval, label: str = MANUAL) -> None:
        """The day's decision fills at that day's open. Any other order waits for an open that is still to come."""
        order, (now, day, _) = redeem(approval), self.clock()
        name = client_id(day, order.ticker, order.action, label)
        late = label != self._home.settings.preset and now > calendar.market_hours(day)[0]
        fills_on = calendar.shift(day + timedelta(days=late), 0)
        self._kept.preset = self._home.settings.preset if isinstance(order, Entry) else self._kept.preset
        self._kept.queue.append(Queued(client_id=name, fills_on=fills_on, order=order))
        summary = f"Sending {order.action} {order.quantity} {order.ticker} for the open of {fills_on}: {order.reason}"
        self._records.note("order", summary, order.ticker, name, order=msgspec.structs.asdict(order))
        self._save()

    def tighten_stop(self, ticker: str, stop: float) -> None:
        self._broker.tighten_stop(ticker, stop)

    def move_target(self, ticker: str, target: float) -> None:
        self._kept.next_targets[ticker] = target
        self._save()

    def was_sent(self, client_id: str) -> bool:
        return any(each.client_id == client_id for each in self._kept.queue)

    def unfilled(self, client_id: str) -> int:
        return 0

    def preflight(self, entries: Mapping[str, Action], market: Market, decided_at: Mapping[str, float]) -> Market:
        return market

    def second_look(self) -> float | None:
        return self._broker.ledger.equity

    def settle(self) -> dict[str, str]:
        if self._records.store.halt():
            for each in [each for each in self._kept.queue if isinstance(each.order, Entry)]:
                if calendar.now() < calendar.market_hours(each.fills_on)[0]:
                    self._kept.queue.remove(each)
                    self._records.note("cancel", "Entries are halted.", each.order.ticker, each.client_id)
        self._save()
        return {}

    def adopt(self, ticker: str) -> None:
        raise SwarmError("Every position in the simulated account is managed already.")

    def _play(self, row: int, day: date, market: Market, market_traded: bool) -> None:
        kept, broker, ledger = self._kept, self._broker, self._broker.ledger
        due = {each.client_id: each.order for each in kept.queue if each.fills_on <= day}
        kept.queue = [each for each in kept.queue if each.client_id not in due]
        broker.queue, halt = list(due.values()), self._records.store.halt()
        broker.halted = halt.reason if halt and halt.drawdown else None
        held = {ticker: holding.quantity for ticker, holding in ledger.holdings.items()}
        broker.next_targets, kept.next_targets = kept.next_targets, {}
        broker.pay_carry(row)
        broker.play(row, market, market_traded=market_traded)
        broker.end()
        if broker.halted:
            self._records.halt(broker.halted, drawdown=True)
        for fill in ledger.fills:
            left = held[fill.ticker] = held.get(fill.ticker, 0) + fill.action.sign * fill.quantity
            same = (
                name
                for name, order in due.items()
                if order.ticker == fill.ticker and fill.reason.startswith(order.reason)
            )
            due.pop(name := next(same, ""), None)
            verb = "Bought" if fill.action.sign > 0 else "Sold"
            summary = f"{verb} {fill.quantity} {fill.ticker} at {fill.price:g} on {day}, simulated ({fill.reason})."
            figures = {"quantity": fill.action.sign * fill.quantity, "price": fill.price, "fees": fill.fees}
            self._records.note(
                "fill", summary, fill.ticker, name or None, filled_at=day, left=left, reason=fill.reason, **figures
            )
        refused = {each.ticker: f": {each.reason}" for _, each in ledger.lapses}
        for name, order in due.items():
            summary = f"The order in {order.ticker} lapsed unfilled on {day}{refused.get(order.ticker, '')}."
            self._records.note("cancel", summary, order.ticker, name)
        ledger.fills.clear()
        ledger.lapses.clear()
        self._records.days.append(DayEquity(day, ledger.equity, ledger.cash, kept.paid_in))
        kept.next_day, kept.rebased = calendar.shift(day, 1), False

    def _save(self) -> None:
        kept, broker, state = self._kept, self._broker, self._records.state
        kept.cash, kept.closing_equity = broker.ledger.cash, broker.closing_equity
        state.simulation, state.stopped_out = kept.model_dump(mode="json"), broker.stopped_out
        account, now = broker.account(), calendar.now()
        opens, closes = calendar.market_hours(calendar.current_day())
        state.snapshot = Snapshot(
            taken=now,
            market_open=opens <= now < closes,
            balance=ModelledBalance(cash=account.cash, equity=account.equity, paid_in=kept.paid_in, since=kept.since),
            positions=list(account.positions.values()),
            orders=[
                WorkingOrder(
                    ticker=each.order.ticker,
                    quantity=each.order.action.sign * each.order.quantity,
                    role="entry" if isinstance(each.order, Entry) else "reduction",
                    price=each.order.price,
                    ours=True,
                    client_id=each.client_id,
                )
                for each in kept.queue
            ],
        )
        self._records.commit()
