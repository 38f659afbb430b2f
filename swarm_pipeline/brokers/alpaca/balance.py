"""The account's money, and the equity from which its losses are measured. A transfer is neither profit nor loss."""

import math
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from swarm_pipeline.brokers.alpaca.api import TRANSFERS, UNREADABLE, Json, number
from swarm_pipeline.brokers.alpaca.positions import Positions
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.brokers.transfers import POSTING_DELAY, transferred
from swarm_pipeline.core import calendar
from swarm_pipeline.core.money import BrokerBalance
from swarm_pipeline.risk.losses import first_baselines, shift_baselines, start_day
from swarm_pipeline.store.account_state import CashTrail, State

PLAUSIBLE = 0.1  # of equity; how far the last close can be from what has been seen


class Money(NamedTuple):
    cash: Decimal
    equity: Decimal
    last_close: Decimal

    @classmethod
    def of(cls, account: Json) -> "Money":
        money = cls(*(Decimal(account[name]) for name in ("cash", "equity", "last_equity")))
        if not all(each.is_finite() for each in money):
            raise ValueError("not a number")
        return money

    @property
    def invested(self) -> float:
        return float(self.equity - self.cash)


def activities_since(state: State, today: date) -> date:
    return (state.snapshot.taken.date() if state.snapshot else today) - POSTING_DELAY


def book_balance(
    records: Records,
    money: Money,
    activities: Iterable[Json],
    positions: Positions,
    options_traded: datetime | None,
    today: date,
) -> BrokerBalance:
    """`options_traded` is when an option order last filled."""
    state, (cash, equity, last_close) = records.state, money
    holdings, unread = positions.rows, sorted(positions.unreadable)
    transfers, income = _newly_listed(state, activities)
    before, baselines, trail = state.snapshot and state.snapshot.balance, state.baselines, state.cash_trail
    quantities = {name: each.quantity for name, each in holdings.items()}
    marks = trail.prices if trail else {}
    prices = {name: each.price or marks.get(name, 0) for name, each in holdings.items() if not each.is_option}
    state.cash_trail = CashTrail(
        taken=records.now(), cash=float(cash), holdings=quantities, prices=prices, unread=unread
    )
    if not (isinstance(before, BrokerBalance) and baselines):
        # Whether the last close already counts a recent transfer is not known.
        start = equity if transfers or not math.isclose(last_close, equity, rel_tol=PLAUSIBLE) else last_close
        state.baselines, state.revalued = first_baselines(today, float(start)), 0.0
        return BrokerBalance(cash=cash, equity=equity, paid_in=start, since=today)

    for day, amount in transfers:
        records.note("transfer", f"${amount:+,.2f} was moved on {day}.", amount=amount, date=day)
    listed = float(sum(amount for _, amount in transfers))
    is_traceable = trail and not (options_traded and options_traded > trail.taken)
    seen = _unexplained(state, trail, float(cash) - income, positions, listed) if trail and is_traceable else None
    moved = transferred(records, seen, listed, float(max(equity, before.equity)))
    revalued, state.revalued = state.revalued, 0.0

    # On a new day, the last close may already count some of it.
    flow, was = moved + revalued, float(before.equity)
    earlier = flow if abs(float(last_close) - was - flow) < abs(float(last_close) - was) else 0.0
    if transfers and math.isclose(flow, listed, abs_tol=1):
        earlier = float(sum(amount for day, amount in transfers if day < today))
    shift_baselines(baselines, earlier)
    if baselines.day < (monday := calendar.shift(today - timedelta(days=today.weekday()), 0)) < today:
        start_day(baselines, monday, was + earlier)  # it was not seen when this week began
    # A close that is far from the equity both before it and after it is wrong, or hides transfers that cancel out.
    low, high = sorted((was + earlier, float(equity) - flow + earlier))
    is_plausible = low * (1 - PLAUSIBLE) <= last_close <= high * (1 + PLAUSIBLE)
    start_day(baselines, today, float(last_close) if is_plausible else was + earlier)
    shift_baselines(baselines, flow - earlier)
    return BrokerBalance(cash=cash, equity=equity, paid_in=before.paid_in + Decimal(f"{moved:.2f}"), since=before.since)


def _unexplained(state: State, trail: CashTrail, cash: float, positions: Positions, listed: float) -> float | None:
    """The change in cash that no fill accounts for.

    None if holdings that changed without a fill could hide both it, and its difference from the `listed` transfers.
    """
    ours = {*state.lots, *(each.ticker for each in state.snapshot.positions if each.managed)} if state.snapshot else ()
    change, our_leeway, users_leeway = cash - trail.cash, 0.0, 0.0
    holdings = positions.rows
    for name in {*trail.holdings, *holdings} - {*trail.unread, *positions.unreadable}:
        shares, now = trail.holdings.get(name, 0), holdings.get(name)
        if abs(shares - (now.quantity if now else 0)) > 1e-6:
            if shares and name not in trail.prices:
                return None
            old, new = shares * trail.prices.get(name, 0), now.value if now else 0.0
            change, at_stake = change + new - old, max(abs(old), abs(new)) + 1
            if name in ours or (now and now.is_option):
                our_leeway += at_stake
            else:
                users_leeway += at_stake
    if (size := max(abs(change), abs(change - listed))) >= our_leeway + users_leeway:
        return change
    new_rows = (each for name, each in holdings.items() if not trail.holdings.get(name))
    paid = sum(each._replace(price=each.entry_price).value for each in new_rows)
    is_bought = paid and math.isclose(trail.cash + listed - cash, paid, rel_tol=0.01)  # by orders that are not listed
    if size > our_leeway and not is_bought:  # the user has moved shares in or out, or a spin-off has brought them
        state.revalued += change - listed
        return listed
    return None


def _newly_listed(state: State, activities: Iterable[Json]) -> tuple[list[tuple[date, Decimal]], float]:
    """The transfers that were not listed before, and the sum of new dividends, interest and fees."""
    transfers, income = [], 0.0
    for row in activities:
        try:
            if row["id"] in state.transfers or row.get("status") == "canceled":
                continue
            number(row["net_amount"])
            day, amount = state.transfers[row["id"]] = date.fromisoformat(row["date"][:10]), Decimal(row["net_amount"])
        except UNREADABLE:
            continue
        if row.get("activity_type", TRANSFERS[0]) in TRANSFERS:
            transfers.append((day, amount))
        else:
            income += float(amount)
    return transfers, income
