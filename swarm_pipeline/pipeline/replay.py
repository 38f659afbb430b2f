"""The replay loop: steps any strategy through past days against a simulated account."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import attrgetter, itemgetter

import pandas as pd

from swarm_pipeline.brokers.registry import broker_of
from swarm_pipeline.brokers.simulated.ledger import Ledger
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.pipeline.checkpoint import Checkpoint
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.book import CASHFLOWS, EQUITY, FILLS, LAPSES, ORDERS, POSITIONS
from swarm_pipeline.strategies.decision import OrderLog
from swarm_pipeline.strategies.protocol import Simulation


@dataclass(frozen=True)
class Replay:
    tables: dict[Table, pd.DataFrame]
    splits: pd.DataFrame  # of what was held
    checkpoint: Checkpoint | None = None  # before the last day that has a close, if the simulation is resumable


def opening_ledger(home: Home) -> Ledger:
    return Ledger(home.settings.starting_cash, home.settings.costs, broker_of(home).terms)


def replay(simulation: Simulation, view: MarketView, start: Checkpoint | None = None) -> Replay:
    """Steps the simulation through the view's window, starting flat or from `start`, and returns its tables.

    Where a user would have to resume after a drawdown, it waits `drawdown_pause_days`.
    """
    broker, ledger = simulation.broker, simulation.broker.ledger
    orders = OrderLog()
    equity: list[tuple[date, float, float, str | None]] = []
    positions: list[object] = []
    days, days_halted, checkpoint = view.days[view.window].tolist(), start.days_halted if start else 0, None
    if start:
        start.restore(broker)
    closed = filter(simulation.has_close, reversed(range(len(days))))
    saved_before = next(closed, 0) if simulation.resumable else None
    for number, day in enumerate(days):
        if number == saved_before:
            checkpoint = Checkpoint.of(broker, day, days_halted)
        broker.begin(day)
        days_halted = days_halted + 1 if broker.halted else 0
        if days_halted >= max(broker.limits.drawdown_pause_days, 1):
            broker.resume()
            days_halted = 0
        for decide in simulation.play(number):
            orders.add(decision := decide(broker.account()))
            for approval in decision.approvals:
                broker.submit(approval)
        broker.end()
        if simulation.has_close(number):
            equity.append((day, round(broker.closing_equity, 4), round(ledger.cash, 4), broker.halted))
            for ticker, held in ledger.holdings.items():
                positions += day, ticker, held.quantity, held.price, held.entry_price, held.stop, held.target

    fills: list[object] = []
    for _, on_the_day in groupby(ledger.fills, attrgetter("date")):
        for sequence, each in enumerate(on_the_day, 1):
            fills += each.date, sequence, each.ticker, each.action, each.quantity, each.price, each.fees, each.stop
            fills += each.reason, each.spread
    lapses = [
        (day, sequence, each.ticker, each.action, each.quantity, each.reason, ",".join(each.reasons))
        for day, on_the_day in groupby(ledger.lapses, itemgetter(0))
        for sequence, (_, each) in enumerate(on_the_day, 1)
    ]
    # Days after the last prices are decided, but have no close to count a cash flow or a split in.
    last_close = equity[-1][0] if equity else date.min
    tables = {
        ORDERS: orders.frame(),
        FILLS: FILLS.frame_of_cells(fills),
        LAPSES: LAPSES.frame_of(lapses),
        CASHFLOWS: CASHFLOWS.frame_of([each for each in ledger.cashflows if each[0] <= last_close]),
        POSITIONS: POSITIONS.frame_of_cells(positions),
        EQUITY: EQUITY.frame_of(equity),
    }
    splits = [each for each in ledger.splits if each[0] <= last_close]
    return Replay(
        tables | simulation.tables(), pd.DataFrame(splits, columns=["date", "ticker", "share_ratio"]), checkpoint
    )
