"""Condors on past closing chains. In the ledger a condor is one short holding, of 100 shares for each contract."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import pandas as pd

from swarm_pipeline.brokers.protocol import Terms
from swarm_pipeline.brokers.simulated.account import SimulatedAccount
from swarm_pipeline.brokers.simulated.ledger import Ledger
from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.options import SHARES, Chain, OptionMarket
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.market.health import failed_checks
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.table import Table
from swarm_pipeline.strategies.condor.archive import Archive
from swarm_pipeline.strategies.condor.checklist import SPREADS_LEVEL
from swarm_pipeline.strategies.condor.contracts import ORDER_KINDS, Closing, HeldCondor, Opening
from swarm_pipeline.strategies.condor.decide import closings, decide_condor
from swarm_pipeline.strategies.condor.gate import CondorAccount
from swarm_pipeline.strategies.condor.pricing import exit_costs, most_to_pay, valued
from swarm_pipeline.strategies.condor.settings import condor_settings
from swarm_pipeline.strategies.condor.tables import CONDORS
from swarm_pipeline.strategies.context import Adviser
from swarm_pipeline.strategies.decision import Decision
from swarm_pipeline.strategies.protocol import Simulation, Step


class CondorSimulation(Simulation):
    """An order is chosen on the previous session's chain and fills on the day's, where the exits are reviewed."""

    broker: "SimulatedCondors"

    def __init__(self, view: MarketView, ledger: Ledger, adviser: Adviser, settings: Settings) -> None:
        self._first_row, self._adviser, self._settings = view.window.start, adviser, settings
        self._archive, self._problems = Archive(view, condor_settings(settings)), failed_checks(view)
        self.broker = SimulatedCondors(ledger, settings)
        self._chain = self._archive.on(calendar.shift(view.days[self._first_row].item(), -1))
        self._fresh, self._priced = self._chain is not None, False

    def play(self, number: int) -> Iterator[Step]:
        broker, day, settings = self.broker, self.broker.day, self._settings
        market = OptionMarket(day, self._chain, self._fresh, self._problems.get(self._first_row + number))

        def decide(account: Account) -> Decision:
            vote = self._adviser(number, account).get(condor_settings(settings).underlying)
            return decide_condor(market, vote, broker.book(), settings)

        yield decide
        at_close = self._archive.on(day)
        self._chain, self._fresh = at_close or self._chain, at_close is not None
        broker.mark(at_close, self._archive.close(day))
        broker.execute()
        broker.check_losses()
        flatten = broker.halted and f"flatten: {broker.halted}"
        for approval in closings(OptionMarket(day, self._chain, self._fresh), broker.book(), settings, flatten):
            broker.submit(approval)
        broker.execute()
        self._priced = broker.finish(day) or self._fresh or bool(self._archive.close(day))

    def has_close(self, number: int) -> bool:
        return self._priced

    def tables(self) -> dict[Table, pd.DataFrame]:
        return {CONDORS: CONDORS.frame_of(self.broker.records)}


class SimulatedCondors(SimulatedAccount):
    """A simulated account of condors. Each day: `mark`, any `execute`, then `finish`."""

    order_kinds = ORDER_KINDS

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        super().__init__(ledger, settings)
        self.held: list[HeldCondor] = []
        self.records: list[tuple[object, ...]] = []
        self._settings = condor_settings(settings)
        self._chain: Chain | None = None
        self._spot: float | None = None

    def book(self) -> CondorAccount:
        return CondorAccount(self.account(), tuple(self.held), SPREADS_LEVEL, self.limits)

    def mark(self, chain: Chain | None, close: float | None) -> None:
        """Values each condor at mid. Without sound quotes it keeps its last mark."""
        self._chain, self._spot = chain, close or (chain.spot if chain else None)
        for held in self.held:
            if found := valued(chain, held):
                self.ledger.holdings[str(held.condor)].price = found.mid or found.cost

    def execute(self) -> None:
        """Fills the waiting orders at the bid or ask of each leg. One that those prices do not satisfy lapses."""
        orders, self.queue = self.queue, []
        for order in orders:
            if isinstance(order, Opening):
                self._open(self.day, order)
            else:
                self._close(self.day, order)

    def finish(self, day: date) -> bool:
        """Settles the condors that have expired, and records the rest. Returns whether any expired."""
        held_before = len(self.held)
        for held in list(self.held):
            if day >= held.condor.expiry:
                self._settle(day, held)
            else:
                cost = self.ledger.holdings[str(held.condor)].price
                self._record(day, held, cost, self._kind if valued(self._chain, held) else "stale")
        return len(self.held) < held_before

    def _open(self, day: date, order: Opening) -> None:
        held = HeldCondor(order.condor, order.contracts, order.credit, day, order.condor.legs(order.contracts))
        found = valued(self._chain, held)
        if found and found.credit >= order.credit:
            held = replace(held, credit=found.credit)
            exits, terms = exit_costs(held.credit, self._settings), Terms(held.credit, self._fees(held))
            self.ledger.enter(day, str(held.condor), -SHARES * held.contracts, found.mid, *exits, order.reason, terms)
            self.held.append(held)

    def _close(self, day: date, order: Closing) -> None:
        held, found = order.held, valued(self._chain, order.held)
        if found and found.cost <= most_to_pay(held, found.cost, self._settings):
            self._remove(day, held, found.mid, Terms(found.cost, self._fees(held)), self._kind, order.reason)

    def _settle(self, day: date, held: HeldCondor) -> None:
        """Closes an expired condor at its intrinsic value, or as a full loss if the underlying's price is unknown."""
        spot, legs = self._spot, held.condor.legs().items()
        owed = (
            round(-sum(side * leg.intrinsic_value(spot) for leg, side in legs), 4) + 0.0 if spot else held.condor.width
        )
        why = "expired: settled at its intrinsic value" if spot else "expired: no price is known, so a full loss"
        self._remove(day, held, owed, Terms(owed, 0.0), "settled", why)

    def _remove(self, day: date, held: HeldCondor, mid: float, terms: Terms, quotes: str, why: str) -> None:
        reason = f"{why}{', on modelled quotes' * (quotes == 'modelled')}"
        self.ledger.reduce(day, str(held.condor), SHARES * held.contracts, mid, reason, terms)
        self.held.remove(held)
        self._record(day, held, terms.price, quotes, why, terms.fees)

    def _record(
        self, day: date, held: HeldCondor, cost: float, quotes: str, why: str | None = None, fees: float = 0
    ) -> None:
        condor, chain, delta = held.condor, self._chain, None
        if chain and not why and quotes != "stale":
            delta = round(SHARES * sum(count * (chain.delta(leg) or 0) for leg, count in held.legs.items()), 2)
        profit = round((held.credit - cost) * SHARES * held.contracts - self._fees(held) - fees, 2)
        terms = held.opened, condor.expiry, *(leg.strike for leg in condor), held.contracts, held.credit
        figures = cost, profit, held.max_loss, self._spot, delta
        self.records.append((day, condor.ticker, "closed" if why else "open", *terms, *figures, quotes, why))

    def _fees(self, held: HeldCondor) -> float:
        return round(self._settings.fee * len(held.condor) * held.contracts, 2)

    @property
    def _kind(self) -> str:
        return "modelled" if self._chain and self._chain.modelled else "stored"
