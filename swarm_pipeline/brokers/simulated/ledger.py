"""The simulated account's cash and holdings. Every change is recorded, so the records rebuild it to the cent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from swarm_pipeline.brokers.protocol import Terms
from swarm_pipeline.core.orders import Action, Fill, Refusal
from swarm_pipeline.core.rounding import rounded
from swarm_pipeline.core.settings.limits import Costs
from swarm_pipeline.portfolio.exits import to_tick

Pricing = Callable[[Action, int, float, Costs], Terms]  # given the shares and the market's price


def modelled_terms(action: Action, shares: int, price: float, costs: Costs) -> Terms:
    """A fill pays half the spread, and a fee on its value."""
    paid = rounded(price * (1.0 + action.sign * costs.spread_bp / 2e4), 4) or price
    return Terms(paid, rounded(shares * paid * costs.fee_bp / 1e4, 2))


@dataclass(slots=True)
class Holding:
    quantity: int  # negative when short
    price: float
    entry_price: float
    stop: float
    target: float
    days_without_bar: int = 0

    @property
    def side(self) -> int:
        return 1 if self.quantity > 0 else -1

    def rebase(self, ratio: float) -> None:
        self.price /= ratio
        self.entry_price /= ratio
        self.stop, self.target = to_tick(self.stop / ratio), to_tick(self.target / ratio)


@dataclass
class Ledger:
    cash: float
    costs: Costs
    pricing: Pricing = modelled_terms
    holdings: dict[str, Holding] = field(default_factory=dict)
    fills: list[Fill] = field(default_factory=list)
    lapses: list[tuple[date, Refusal]] = field(default_factory=list)  # entries that were refused at the open
    cashflows: list[tuple[date, str, str, float]] = field(default_factory=list)
    splits: list[tuple[date, str, float]] = field(default_factory=list)

    @property
    def equity(self) -> float:
        held = 0.0
        for holding in self.holdings.values():
            held += holding.quantity * holding.price
        return self.cash + held

    def enter(
        self,
        day: date,
        ticker: str,
        signed_shares: int,
        at: float,
        stop: float,
        target: float,
        why: str,
        terms: Terms | None = None,
    ) -> None:
        """Adding to a holding keeps the tighter of the two stops."""
        if holding := self.holdings.get(ticker):
            holding.stop, holding.target = (max if signed_shares > 0 else min)(holding.stop, stop), target
        else:
            holding = self.holdings[ticker] = Holding(0, at, 0.0, stop, target)
        action = Action.entering(signed_shares)
        price = self._fill(day, ticker, action, abs(signed_shares), at, holding.stop, why, terms)
        cost = holding.quantity * holding.entry_price + signed_shares * price
        holding.quantity += signed_shares
        holding.entry_price = cost / holding.quantity

    def reduce(self, day: date, ticker: str, shares: int, at: float, why: str, terms: Terms | None = None) -> None:
        holding = self.holdings[ticker]
        action, held = Action.reducing(holding.quantity), abs(holding.quantity)
        shares = shares if shares < held else held
        self._fill(day, ticker, action, shares, at, None, why, terms)
        holding.quantity += action.sign * shares
        if not holding.quantity:
            del self.holdings[ticker]

    def pay(self, day: date, ticker: str, kind: str, amount: float) -> None:
        if amount := round(amount, 2):
            self.cash += amount
            self.cashflows.append((day, ticker, kind, amount))

    def split(self, day: date, ticker: str, ratio: float) -> None:
        holding = self.holdings[ticker]
        exact = holding.quantity * ratio
        holding.quantity = int(round(exact, 6))  # 300 shares through 1-for-3 must not come to 99.999
        holding.rebase(ratio)
        self.splits.append((day, ticker, ratio))
        self.pay(day, ticker, "cash_in_lieu", (exact - holding.quantity) * holding.price)
        if not holding.quantity:
            del self.holdings[ticker]

    def spin_off(self, day: date, ticker: str, factor: float) -> None:
        holding = self.holdings[ticker]
        self.pay(day, ticker, "spinoff", holding.quantity * holding.price * (1 - 1 / factor))
        holding.rebase(factor)

    def _fill(
        self,
        day: date,
        ticker: str,
        action: Action,
        shares: int,
        at: float,
        stop: float | None,
        why: str,
        terms: Terms | None,
    ) -> float:
        sign = action.sign
        price, fees = terms or self.pricing(action, shares, at, self.costs)
        self.cash -= sign * shares * price + fees
        self.fills.append(
            Fill(day, ticker, action, shares, price, fees, stop, why, rounded(sign * shares * (price - at), 4))
        )
        return price
