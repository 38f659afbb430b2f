"""Reads the broker's positions. Where they differ from what we hold, a second source has to agree before they count."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca.api import UNREADABLE, Api, Json, Missing, number, price_or_zero, readable
from swarm_pipeline.core.options import SHARES
from swarm_pipeline.core.symbols import alpaca_symbol


class Holding(NamedTuple):
    """A row of the broker's positions. A price that it lacks is 0."""

    ticker: str  # or an option's symbol
    quantity: float
    price: float
    entry_price: float
    is_option: bool
    asset_id: str | None

    @property
    def value(self) -> float:
        return self.quantity * self.price * (SHARES if self.is_option else 1)


@dataclass
class Positions:
    rows: dict[str, Holding] = field(default_factory=dict)
    unreadable: set[str] = field(default_factory=set)

    def quantity(self, ticker: str) -> float:
        return self.rows[ticker].quantity if ticker in self.rows else 0.0

    @property
    def value(self) -> float | None:
        """None if a row or a price is missing."""
        is_whole = not self.unreadable and all(each.price or each.is_option for each in self.rows.values())
        return sum(each.value for each in self.rows.values()) if is_whole else None


def read_positions(api: Api, ticker_of: Callable[[str], str]) -> Positions:
    """A row that cannot be read costs that row only."""
    found = Positions()
    with readable():
        for row in api.get("/positions")[:]:
            try:
                holding = _holding(row, ticker_of)
                found.rows[holding.ticker] = holding
            except UNREADABLE:
                found.unreadable.add(ticker_of(str(row.get("symbol"))))
    return found


def contradicted(api: Api, listed: Positions, believed: Mapping[str, Holding], invested: float | None) -> set[str]:
    """Those of the `believed` holdings whose listed quantity is different, and is not borne out.

    Each is asked for by name, and `invested`, the account's equity less its cash, must fit the list better than it
    fits what was believed.
    """
    changed = [each for name, each in believed.items() if listed.quantity(name) != each.quantity]
    missing = sum(each._replace(quantity=each.quantity - listed.quantity(each.ticker)).value for each in changed)
    if invested is not None and (value := listed.value) is not None:
        gap = invested - value
        if abs(gap - missing) + 1 < abs(gap):
            return {each.ticker for each in changed}
    return {each.ticker for each in changed if quantity_by_name(api, each.ticker) != listed.quantity(each.ticker)}


def quantity_by_name(api: Api, ticker: str) -> float | None:
    try:
        return _holding(api.get(f"/positions/{alpaca_symbol(ticker)}"), str).quantity
    except Missing:
        return 0.0
    except UNREADABLE:
        return None


def _holding(row: Json, ticker_of: Callable[[str], str]) -> Holding:
    shares = abs(number(row["qty"])) * {"long": 1, "short": -1}[row["side"]]
    prices = (price_or_zero(row.get(name)) for name in ("current_price", "avg_entry_price"))
    is_option = row.get("asset_class") == "us_option"
    name = row["symbol"].upper() if is_option else ticker_of(row["symbol"])
    return Holding(name, shares, next(prices), next(prices), is_option, row.get("asset_id"))
