"""What a strategy decides at one moment, and the rows of the orders table that record it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pandas as pd

from swarm_pipeline.core.orders import Entry, Refusal
from swarm_pipeline.risk.approval import Approval
from swarm_pipeline.store.tables.book import ORDERS

Row = tuple[object, ...]  # of the orders table, from `ticker` on


@dataclass(slots=True)
class Decision:
    date: date
    approvals: list[Approval[Any]] = field(default_factory=list)  # reductions first
    refusals: list[Refusal] = field(default_factory=list)
    targets: dict[str, float] = field(default_factory=dict)  # by ticker, those to move further out
    time: str | None = None  # such as 10:15, where a day has several decisions

    def rows(self) -> Iterator[Row]:
        when = f"{self.time} " if self.time else ""
        for approval in self.approvals:
            order = approval.order
            stop, target = (order.stop, order.target) if isinstance(order, Entry) else (None, None)
            reason = when + order.reason
            yield order.ticker, order.action, order.quantity, order.price, stop, target, "approved", reason, None
        for each in self.refusals:
            wanted = each.ticker, each.action, each.quantity, each.price
            yield *wanted, None, None, "refused", when + each.reason, ",".join(each.reasons)


class OrderLog:
    """Gathers the rows of the orders table from decisions, which come in order of time and need not be kept."""

    def __init__(self) -> None:
        self._cells: list[object] = []
        self._day, self._sequence = date.min, 0

    def add(self, decision: Decision) -> None:
        if decision.date != self._day:
            self._day, self._sequence = decision.date, 0
        cells, day, sequence = self._cells, self._day, self._sequence
        for row in decision.rows():
            sequence += 1
            cells += day, sequence
            cells += row
        self._sequence = sequence

    def frame(self) -> pd.DataFrame:
        return ORDERS.frame_of_cells(self._cells)


def order_rows(decisions: Iterable[Decision]) -> pd.DataFrame:
    log = OrderLog()
    for decision in decisions:
        log.add(decision)
    return log.frame()
