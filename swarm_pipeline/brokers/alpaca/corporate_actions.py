"""Has our lots follow their securities through splits, spin-offs, renames and mergers.

A split reaches an account in two halves, its price and its share count, in either order; a paper account never gets
the second. Each half is followed when it is seen. Until both are, the broker's equity is out by the difference, which
is returned in dollars so that it counts as neither profit nor loss. So it is with a spin-off and its new shares.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from swarm_pipeline.brokers.alpaca.history import before_fills
from swarm_pipeline.brokers.alpaca.jumps import TELLING, UNMISTAKABLE, apart, is_nearer
from swarm_pipeline.brokers.alpaca.orders import BrokerOrder
from swarm_pipeline.brokers.alpaca.positions import Holding, Positions
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.portfolio.exits import to_tick
from swarm_pipeline.sources.bars.ratios import exact_split
from swarm_pipeline.store.account_state import Lot, Split, State
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.prices import ACTIONS

SAME_SPLIT_WITHIN = timedelta(days=7)


def expect_listed(records: Records, data: Store, today: date) -> None:
    """Notes each stored split or spin-off that has taken effect since a lot was last seen in a session."""
    marked = {ticker: lot.marked for ticker, lot in records.state.lots.items() if lot.marked < today}
    if not marked or data.version(ACTIONS) is None:
        return
    for action in data.read(ACTIONS, min(marked.values()), today, ticker=marked).sort_values("date").itertuples():
        lot, day = records.state.lots[action.ticker], action.date.date()
        if day <= marked[action.ticker] or action.split == action.spinoff == 1:
            continue
        lot.marked, earlier = day, lot.split
        if earlier and not earlier.listed and math.isclose(earlier.ratio, action.split) and _is_near(earlier, day):
            earlier.listed = True  # the broker applied it first
        else:
            _expect(records, lot, action.split, action.spinoff).listed = True


def listed_splits(data: Store, ticker: str, today: date, after: date) -> float:
    """The shares that each has become by the stored actions. 1 if they cannot be read."""
    with suppress(SwarmError, OSError):
        if data.version(ACTIONS) is not None:
            return float(math.prod(data.read(ACTIONS, after + timedelta(days=1), today, ticker=[ticker])["split"]))
    return 1.0


def follow_shares(records: Records, lot: Lot, holding: Holding) -> float:
    """Where the broker's share count has changed by a split, listed or not."""
    state = records.state
    expected = lot.quantity + state.users_shares.get(holding.ticker, 0)
    if holding.quantity * expected <= 0:
        return 0.0
    owed = lot.split.owed_ratio if lot.split else 1.0
    by_cost = _ratio_by_cost(lot, holding, expected)
    # One share that splits 3 for 2 is still one, so then only its cost and its price show the split.
    is_plain = by_cost and by_cost != 1 and exact_split(by_cost) and lot.broker_entry and not lot.unconfirmed
    is_shown = by_cost and (is_plain or apart(by_cost) > TELLING) and _is_rebased(lot, holding.price, by_cost)
    if holding.quantity == expected and not is_shown:
        return 0.0
    # Until the position has been seen once, shares beyond ours may well be the user's.
    by_count = exact_split(holding.quantity / expected) if lot.broker_entry else None
    shown_by_price = by_count and apart(by_count) > TELLING and _is_rebased(lot, holding.price, by_count)
    # A cost that has changed by another ratio says that some of the shares came in another way.
    candidates = (owed, by_cost, by_count if shown_by_price and not is_shown else None)
    ratio = next(
        (each for each in candidates if each and each != 1 and abs(expected * each - holding.quantity) < 1), None
    )
    if not ratio:
        return 0.0
    is_shared = lot.quantity != expected
    lot.quantity = int(round(lot.quantity * ratio, 6) if is_shared else holding.quantity)
    state.users_shares[holding.ticker] = round(holding.quantity - lot.quantity, 9)
    return note_new_shares(records, lot, holding, ratio)


def note_new_shares(records: Records, lot: Lot, holding: Holding, ratio: float) -> float:
    """For a lot whose quantity has just followed a split."""
    split = lot.split
    is_expected = split and (ratio == split.owed_ratio or (not split.shares_seen and math.isclose(ratio, split.ratio)))
    # A price that has been rebased once, and moves by that much again, shows a second split.
    has_moved = apart(ratio) > TELLING and _is_rebased(lot, holding.price, ratio)
    if split and not is_expected and lot.awaits_split_price and not split.shares_seen:  # it replaces the listed ratio
        split.owed_ratio, split.price_ratio = split.owed_ratio / split.ratio, split.price_ratio / split.ratio
    if not (split and is_expected) or (has_moved and not lot.awaits_split_price):
        split = _expect(records, lot, ratio)
    split.owed_ratio, split.seen, split.shares_seen = split.owed_ratio / ratio, records.now(), True
    records.note(
        "warning", f"{holding.ticker} split {ratio:g} for 1, so {lot.quantity} shares are ours.", holding.ticker
    )
    return holding.quantity * _basis(lot) * (1 - 1 / ratio)


def follow_price(records: Records, lot: Lot, holding: Holding, traded_at: float | None) -> float:
    """Rebases the exits once the price has moved as a split says. `traded_at` is today's price, once there is one."""
    if not (lot.split and (ratio := lot.split.price_ratio) != 1):
        return 0.0
    split, is_telling = lot.split, apart(ratio) > TELLING
    if not (is_telling and _is_rebased(lot, traded_at or holding.price, ratio)):
        if not traded_at or (is_telling and _is_rebased(lot, holding.price, ratio)):  # the mark contradicts the trade
            return 0.0
        if is_telling and not split.shares_seen:
            lot.split = None
            summary = f"A split of {holding.ticker} was listed, but its price shows none. Its stop stays where it was."
            records.note("warning", summary, holding.ticker)
            return 0.0
        if apart(ratio) > UNMISTAKABLE and math.isclose(traded_at, _basis(lot), rel_tol=0.15):
            split.early_on = records.now().date()
            return 0.0
    revalued = holding.quantity * _basis(lot) * (1 / ratio - 1)
    _rebase(lot, ratio)
    split.price_ratio, split.seen = 1.0, records.now()
    event = f"split {split.ratio:g} for 1" if split.ratio != 1 else "spun off a company"
    summary = f"{holding.ticker} {event}. Its stop becomes {lot.stop}, and entries in it pause."
    records.note("warning", summary, holding.ticker)
    return revalued


def follow_successor(records: Records, ticker: str, listed: Positions, orders: Sequence[BrokerOrder]) -> None:
    """Where a lot's ticker has gone and its shares have come back under another, in a rename or a merger."""
    state, lot = records.state, records.state.lots[ticker]
    old_shares = lot.quantity + state.users_shares.get(ticker, 0)
    arrived = [each for each in _arrivals(state, listed, orders) if each.quantity * old_shares > 0]
    cost = old_shares * (lot.broker_entry or lot.entry_price)
    same = [each for each in arrived if (lot.asset_id and each.asset_id == lot.asset_id) or has_cost(each, cost)]
    alike = [each for each in arrived if math.isclose(each.value, old_shares * _basis(lot), rel_tol=0.15)]
    if len(found := same or alike) == 1:
        (heir,) = found
        ratio, by_price = heir.quantity / old_shares, _basis(lot) / heir.price if heir.price else 1.0
        is_followed = heir.ticker not in state.lots and any(o.ours and o.ticker == heir.ticker for o in orders)
        if is_followed or lot.awaits_split_price:  # the records have missed more than this, all of it in the new price
            lot.split, state.revalued = None, state.revalued + heir.value - old_shares * _basis(lot)
        if is_followed:  # by another home, whose orders will tell the rest
            lot.quantity = 0
            return
        succeed(records, ticker, heir, ratio, ratio if same and heir in alike else by_price)
        state.users_shares[heir.ticker] = round(listed.quantity(heir.ticker) - state.lots[heir.ticker].quantity, 9)


def succeed(records: Records, ticker: str, heir: Holding, ratio: float, price_ratio: float) -> None:
    """Moves a lot to the ticker of which it has received `ratio` shares for each of its own."""
    state, lot = records.state, records.state.lots[ticker]
    lot.quantity, lot.passes_in_vain, lot.retry_at = int(round(lot.quantity * ratio, 6)), 0, None
    lot.outdated = False  # only orders under the new name could tell more
    _rebase(lot, price_ratio)
    if acquirer := state.lots.get(heir.ticker):  # the new shares join it, under its exits
        acquirer.quantity += state.lots.pop(ticker).quantity
    else:
        state.rename(ticker, heir.ticker)
    summary = f"{ticker} has become {heir.ticker}, of which {lot.quantity} are ours. Name it among the tickers."
    records.note("warning", summary, heir.ticker)


def has_cost(holding: Holding, dollars: float) -> bool:
    """A rename or a merger for shares leaves the cost of the whole position as it was."""
    return math.isclose(holding.quantity * holding.entry_price, dollars, rel_tol=0.005)


def pauses_entries(lot: Lot | None, today: date) -> bool:
    split = lot and lot.split
    return bool(split and (split.owed_ratio != 1 or split.price_ratio != 1 or split.seen.date() == today))


def is_far_past(lot: Lot, stop: float) -> bool:
    """A new stop that the price has long passed comes from a wrong bar, or from one on another basis."""
    return lot.price > 0 and math.copysign(1, lot.quantity) * math.log(stop / lot.price) > TELLING


def _arrivals(state: State, listed: Positions, orders: Sequence[BrokerOrder]) -> Iterator[Holding]:
    """The shares that no order brought: whole new positions, and what has been added to those that were there."""
    before = state.cash_trail.holdings if state.cash_trail else {}
    for ticker, row in listed.rows.items():
        if row.is_option:
            continue
        if not (ticker in state.lots or state.users_shares.get(ticker)):
            filled = [each for each in orders if each.ticker == ticker and each.filled]
            if not any(each.ours for each in filled):
                yield before_fills(row, filled)
        elif (had := before.get(ticker, 0)) * (row.quantity - had) > 0:
            yield row._replace(quantity=row.quantity - had, entry_price=0)


def _ratio_by_cost(lot: Lot, holding: Holding, shares: float) -> float | None:
    """A split or a stock dividend leaves the cost of the whole position as it was, so that of each share shows it."""
    cost = lot.broker_entry or (lot.entry_price if shares == lot.quantity else 0)  # the user's have a cost of their own
    if not (holding.entry_price and cost):
        return None
    ratio = cost / holding.entry_price
    return exact_split(ratio) or (ratio if abs(shares * (ratio - 1)) > 0.99 else None)


def _expect(records: Records, lot: Lot, ratio: float, spinoff: float = 1.0) -> Split:
    split = lot.split = lot.split or Split(seen=records.now())
    split.seen, split.ratio, split.shares_seen, split.listed = records.now(), ratio, False, False
    split.owed_ratio *= ratio
    split.price_ratio *= ratio * spinoff
    return split


def _is_near(split: Split, ex_date: date) -> bool:
    """A broker applies a split from the evening before its date."""
    session = calendar.shift((split.seen.astimezone(calendar.NEW_YORK) + timedelta(hours=8)).date(), 0)
    return session - SAME_SPLIT_WITHIN < ex_date <= session


def _basis(lot: Lot) -> float:
    return lot.session_price or lot.price


def _is_rebased(lot: Lot, price: float, ratio: float) -> bool:
    """Whether `price` is nearer to where the split would put it than to where it was."""
    return is_nearer(price, _basis(lot) / ratio, _basis(lot))


def _rebase(lot: Lot, ratio: float) -> None:
    lot.session_price = lot.price = _basis(lot) / ratio
    lot.entry_price, lot.resetting = lot.entry_price / ratio, True
    lot.stop, lot.target = (level and to_tick(level / ratio) for level in (lot.stop, lot.target))
