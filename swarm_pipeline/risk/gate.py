"""The one door to a broker."""

import math
from typing import Any

from swarm_pipeline.core.account import Account
from swarm_pipeline.core.orders import Action, Entry, Order, Reduction, Refusal
from swarm_pipeline.core.quote import Market, Quote
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.portfolio.exits import first_exits
from swarm_pipeline.risk import rules
from swarm_pipeline.risk.approval import Approval, issue
from swarm_pipeline.risk.exposure import Exposure

Verdict = Approval[Any] | Refusal

SMALLEST_TRIM = 0.0025  # of equity; trimming to less would spend a position slot on dust


class Gate:
    """Checks one batch of orders against one account. Each approval uses up room for those that follow."""

    def __init__(self, market: Market, account: Account, limits: Limits) -> None:
        self._market, self._account, self._limits = market, account, limits
        self._exposure = Exposure(account, market)
        self._account_objections = rules.account_objections(market, account, limits)
        self._resting: rules.Resting | None = None

    def check(self, ticker: str, action: Action, quantity: int, reason: str) -> Verdict:
        """Approve the order, trimmed if it is too large, or refuse it with every reason."""
        ruling = self.review(ticker, action, quantity, reason)
        return ruling if type(ruling) is Refusal else issue(ruling)

    def review(self, ticker: str, action: Action, quantity: int, reason: str) -> Order | Refusal:
        """The same check with no approval, so that no broker takes its order: for a rehearsal, or a second look."""
        if action.is_entry:
            return self._check_entry(ticker, action, quantity, reason)
        return self._check_reduction(ticker, action, quantity, reason)

    @property
    def is_shut(self) -> bool:
        """Whether every entry would be refused."""
        return bool(self._account_objections)

    def may_enter(self, ticker: str, action: Action) -> bool:
        """Whether nothing about the ticker itself rules out an entry. There may still be no room for it."""
        quote = self._market.quote(ticker)
        if rules.ticker_objections(quote, action, self._limits) or not quote.price or self._timing_objections(quote):
            return False
        return first_exits(action.sign, quote.price, quote.atr, self._limits) is not None

    def has_room(self, ticker: str, shares: float) -> bool:
        """False if other positions and orders leave no slot for the ticker, or no room for that many of its shares."""
        exposure, quote = self._exposure, self._market.quote(ticker)
        if not exposure.shares:  # whatever stops the first entry is worth a refusal that names it
            return True
        if rules.book_objections(ticker, exposure, self._limits):
            return False
        price = quote.price or 0
        least = max(shares * price, price, SMALLEST_TRIM * self._account.equity)
        caps = rules.caps(quote, price, self._account, exposure, self._limits)
        return not any(room < least for rule, room in caps.items() if rule != "volume")

    def _check_reduction(self, ticker: str, action: Action, quantity: int, reason: str) -> Reduction | Refusal:
        position, sign = self._account.positions.get(ticker), action.sign
        if position is None or (position.quantity > 0) != (sign < 0):
            return Refusal(ticker, action, quantity, None, {"nothing_held": f"there is no position to {action}"})
        price = position.price if 0.0 < position.price < math.inf else None
        closable = int(-sign * self._exposure.closable[ticker])
        if quantity < 1 or closable < 1:
            return Refusal(ticker, action, quantity, price, {"nothing_held": f"no whole share is left to {action}"})
        if quantity > closable:
            quantity, reason = closable, f"{reason}; trimmed from {quantity} to what is held"
        self._exposure.reduce(ticker, sign * quantity)
        return Reduction(ticker, action, quantity, price, reason)

    def _check_entry(self, ticker: str, action: Action, quantity: int, reason: str) -> Entry | Refusal:
        account, limits, exposure = self._account, self._limits, self._exposure
        quote, sign = self._market.quote(ticker), action.sign
        objections = self._account_objections | rules.ticker_objections(quote, action, limits)
        if ticker in exposure.shares and exposure.shares[ticker] * sign < 0:
            objections["opposite_side"] = "the opposite position has to be closed first"
        objections |= rules.book_objections(ticker, exposure, limits)
        objections |= self._timing_objections(quote)
        price = quote.price
        if not (price and quote.priced_on and 0.0 < price < math.inf):
            return Refusal(ticker, action, quantity, None, objections)

        # The most that a share can count for, so that no fill exceeds a cap.
        cost = quote.limit if quote.limit and quote.limit > price else price
        wanted, binding = quantity * cost, {}
        for rule, room in rules.caps(quote, cost, account, exposure, limits).items():
            if not room >= wanted:
                binding[name := rules.cap_name(rule, limits)] = room
                if not room >= max(cost, SMALLEST_TRIM * account.equity):
                    objections[rule] = f"there is no room under {name}"
        if price > limits.max_position * account.equity:
            objections["size"] = f"one share costs ${price:,.2f}, of an equity of ${account.equity:,.0f}"
        elif quantity < 1:
            objections["size"] = "the size wanted is less than one share"
        exits = first_exits(sign, price, quote.atr, limits)
        if exits is None:
            objections["stop"] = "no sound stop and target can be set for it"
        if objections or exits is None:
            return Refusal(ticker, action, quantity, price, objections)

        if binding:
            reason += f"; trimmed from {quantity} by {' and '.join(binding)}"
            quantity = int(min(binding.values()) / cost)
        exposure.grow(quote, sign * quantity, cost)
        exposure.entries_today += 1
        stop, target = exits
        return Entry(ticker, action, quantity, price, quote.priced_on, stop, target, reason, quote.limit)

    def _timing_objections(self, quote: Quote) -> rules.Objections:
        if self._resting is None:
            self._resting = rules.resting_tickers(self._market, self._account, self._limits)
        return rules.timing_objections(quote, self._market, self._resting, self._limits)
