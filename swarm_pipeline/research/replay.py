"""Steps the daily decision through past days against the simulated broker, starting flat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swarm_pipeline.consensus.result import Opinion
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.decision.decide import Today, decide
from swarm_pipeline.decision.records import order_rows
from swarm_pipeline.execution.broker import carry_out
from swarm_pipeline.execution.ledger import Ledger
from swarm_pipeline.execution.simulated import SimulatedBroker
from swarm_pipeline.market.day import MarketDays
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.book import CASHFLOWS, EQUITY, FILLS, ORDERS, POSITIONS

# The opinions for a day, by its position in the view's window. A method may look at the account to form them.
Adviser = Callable[[int, Account], Mapping[str, Opinion]]


@dataclass(frozen=True)
class Replay:
    tables: dict[Table, pd.DataFrame]
    splits: pd.DataFrame  # of what was held


def replay(view: MarketView, adviser: Adviser, settings: Settings) -> Replay:
    """Over the view's window."""
    limits, tape = settings.limits, hindsight(view)
    markets = MarketDays(view, settings.costs.spread_bp)
    ledger = Ledger(settings.starting_cash, settings.costs)
    broker = SimulatedBroker(tape, ledger)
    benchmark_close = hindsight(view.index).close[view.index.window, 0]
    market_traded = (~np.isnan(tape.close).all(axis=1) | ~np.isnan(benchmark_close)).tolist()
    decisions, equity, positions = [], [], []
    resumes_on = None

    for row in range(view.window.start, view.window.stop):
        broker.start_day(row)
        if row == resumes_on:
            broker.halted, broker.peak_equity = None, ledger.equity
        account = broker.account()
        decision = decide(Today(markets[row], adviser(row - view.window.start, account)), account, limits)
        if decision.halt and not broker.halted:
            broker.halted, resumes_on = decision.halt, row + max(limits.drawdown_pause_days, 1)
        carry_out(decision, broker)
        broker.finish_day(market_traded[row])

        day = decision.date
        decisions.append(decision)
        if market_traded[row]:
            equity.append((day, round(broker.closing_equity, 4), round(ledger.cash, 4), broker.halted))
            positions += [
                (day, t, h.quantity, h.price, h.entry_price, h.stop, h.target) for t, h in ledger.holdings.items()
            ]

    fills = pd.DataFrame(
        [
            (f.date, 0, f.ticker, f.action.value, f.quantity, f.price, f.fees, f.stop, f.reason, f.spread)
            for f in ledger.fills
        ],
        columns=list(FILLS.columns),
    )
    tables = {
        ORDERS: order_rows(decisions),
        FILLS: FILLS.conform(fills.assign(sequence=fills.groupby("date").cumcount() + 1)),
        **{
            table: table.conform(pd.DataFrame(rows, columns=list(table.columns)))
            for table, rows in ((CASHFLOWS, ledger.cashflows), (POSITIONS, positions), (EQUITY, equity))
        },
    }
    return Replay(tables, pd.DataFrame(ledger.splits, columns=["date", "ticker", "share_ratio"]))
