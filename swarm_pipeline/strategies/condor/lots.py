"""What is remembered of an account's condors between runs."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

import pandas as pd
from pydantic import BaseModel

from swarm_pipeline.brokers.protocol import OURS
from swarm_pipeline.core.options import Contract
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.sources.options.intake import contract_terms
from swarm_pipeline.store.account_state import State
from swarm_pipeline.strategies.condor.contracts import Condor, HeldCondor, Legs


class SentOrder(BaseModel):
    client_id: str
    opens: bool
    ratios: list[int]  # what one unit of it does to each leg
    sent: datetime


class CondorLot(BaseModel):
    """A condor of ours, from when its opening order is about to be sent."""

    condor: Condor
    contracts: int
    credit: float
    opened: date
    left: list[int] = [0, 0, 0, 0]  # signed contracts of each leg
    order: SentOrder | None = None  # until it has finished and its fills are counted
    filled: datetime | None = None
    tries: int = 0  # at closing it
    urgent_tries: int = 0  # of those, the ones that were not for a profit
    users_shares: float = 0.0  # of the underlying, when last seen
    assigned: int = 0  # shares that a leg turned into, while they still count as the user's
    to_close: int = 0  # those shares once they count as ours, and so get a stop
    other_shares: int = 0  # of ours in the underlying, which stay

    @property
    def legs(self) -> Legs:
        return {leg: count for leg, count in zip(self.condor, self.left, strict=True) if count}

    @property
    def held(self) -> HeldCondor:
        """While it is being opened, all of it counts."""
        legs = self.condor.legs(self.contracts) if self.order and self.order.opens else self.legs
        return HeldCondor(self.condor, self.contracts, self.credit, self.opened, legs)


class Examined(BaseModel):
    """A contract in the account that has been looked for among the broker's orders."""

    symbol: str


def lots_from_orders(rows: Iterable[Mapping[str, Any]]) -> list[CondorLot]:
    """The condors that our own filled orders opened, less what later ones closed. `rows` are Alpaca's, newest first."""
    lots: list[CondorLot] = []
    for row in reversed(list(rows)):
        name = str(row.get("client_order_id"))
        if not (name.startswith(OURS) and "_condor_" in name and float(row.get("filled_qty") or 0)):
            continue
        parts = row.get("legs") or [row]
        traded = {
            part["symbol"]: int(float(part["filled_qty"])) * (1 if part["side"] == "buy" else -1) for part in parts
        }
        if "_condor_open" in name:
            terms = contract_terms(pd.Series(list(traded), dtype="str"))
            legs = [Contract(name.split("_")[2], t.expiry.date(), t.right, t.strike) for t in terms.itertuples()]
            condor = Condor(*sorted(legs, key=lambda leg: (leg.right == "call", leg.strike)))
            credit, opened = abs(float(row["filled_avg_price"])), date.fromisoformat(name.split("_")[1])
            lots.append(CondorLot(condor=condor, contracts=int(float(row["filled_qty"])), credit=credit, opened=opened))
        for lot in [each for each in lots if traded.keys() <= {leg.symbol for leg in each.condor}][-1:]:
            lot.left = [own + traded.get(leg.symbol, 0) for leg, own in zip(lot.condor, lot.left, strict=True)]
            lot.tries += "_condor_open" not in name
            if lot.left[0] > 0 and lot.legs == lot.condor.legs(lot.left[0]):
                lot.contracts = lot.left[0]
    return lots


def is_untouched(lot: CondorLot, rows: Iterable[Mapping[str, Any]]) -> bool:
    """Whether no order but a condor's has traded its underlying or its legs since the day that it was opened."""
    symbols = {alpaca_symbol(lot.condor.ticker), *(leg.symbol for leg in lot.condor)}
    return not any(
        part.get("symbol") in symbols and float(part.get("filled_qty") or 0)
        for row in rows
        if "_condor_" not in str(row.get("client_order_id")) and str(row.get("updated_at")) >= str(lot.opened)
        for part in (row, *(row.get("legs") or ()))
    )


def condor_lots(state: State) -> list[CondorLot]:
    """The state's own list: what is done to it is stored."""
    return state.records_of("condors", CondorLot)
