"""Keeps each of our positions under exactly one stop's worth of exits, and leaves no entry of ours resting."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from swarm_pipeline.brokers.alpaca import api, fills
from swarm_pipeline.brokers.alpaca.exits import CANCEL_SECONDS, RESERVED, Cover, Exits
from swarm_pipeline.brokers.alpaca.mirror import Mirror
from swarm_pipeline.brokers.alpaca.orders import (
    EXITS,
    MOVED_STOP,
    MOVED_TARGET,
    BrokerOrder,
    pair_request,
    stop_request,
)
from swarm_pipeline.brokers.protocol import AT_TARGET, Rejected
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.portfolio.exits import first_exits, to_tick
from swarm_pipeline.store.account_state import Lot

REDUCTION_SECONDS, ACCEPTANCE_SECONDS = 45.0, 3.0
RENEW_BEFORE = timedelta(days=7)
OVERRUN = 0.01  # of the price; a stop that is passed by this much and has not filled is not going to
STOPPED = "its price has passed its stop"
PAIR, LASTING_STOP, DAY_STOP = "pair", "lasting stop", "day stop"
LADDER = (PAIR, PAIR, LASTING_STOP, DAY_STOP)  # what is tried in turn until the broker takes one
PATIENT_PASSES, LATER = 3, timedelta(minutes=15)  # after so many passes in vain, a position is tried only so often


class Protection:
    def __init__(self, exits: Exits, mirror: Mirror, records: Records, settings: Settings) -> None:
        self._exits, self._mirror, self._records, self._settings = exits, mirror, records, settings
        self._tried: Counter[str] = Counter()  # the rungs of the ladder that each ticker has used since it had a stop
        self._refusals: dict[str, str] = {}
        self._given_up: set[str] = set()
        self._unmovable: set[str] = set()  # the orders that the broker would neither replace nor let be renewed

    def settle(self) -> dict[str, str]:
        """Returns the positions that have to be closed, and why."""
        mirror, exits, fill_wait = self._mirror, self._exits, self._settings.execution.fill_wait_seconds
        exits.wait(lambda: self._has_young("entry", fill_wait), fill_wait)
        exits.cancel(mirror.orders.working(None, "entry", "probe"), "it did not fill in time")
        if mirror.clock.closed:
            if mirror.hours.opens.date() == mirror.clock.now.date():
                self._lift_before_splits()
            return {}
        exits.wait(self._is_cancelling, CANCEL_SECONDS)  # a process that died may have asked for it
        to_close = self._protect()
        if self._has_young("reduction", REDUCTION_SECONDS):
            exits.wait(lambda: self._has_young("reduction", REDUCTION_SECONDS), REDUCTION_SECONDS)
            to_close |= self._protect()
        # A plain order holds its shares without a stop, and would lapse at the close.
        plain = [each for each in mirror.orders.working(None, "reduction") if not each.linked]
        if stuck := [each for each in plain if each.price or mirror.hours.closing()]:
            exits.cancel(stuck, "it has not filled, and its shares need their stop")
            to_close |= self._protect()
        self._report()
        return {ticker: why for ticker, why in to_close.items() if ticker in self._records.state.lots}

    def cover(self, ticker: str, shares: int) -> None:
        """Gives that many uncovered shares their exits, and reads them back. Raises Rejected if none is accepted."""
        lot, bare_after = self._records.state.lots[ticker], self._exits.uncovered(ticker) - shares
        self._settle_levels(ticker, lot)
        ladder = self._ladder(lot)
        while (bare := self._exits.uncovered(ticker) - bare_after) > 0:
            if self._tried[ticker] >= len(ladder):
                raise Rejected(self._refusals.get(ticker, "the broker accepted each order and then rejected it"))
            self._tried[ticker] += 1
            try:
                self._place(ticker, lot, bare if lot.quantity > 0 else -bare, ladder[self._tried[ticker] - 1])
            except Rejected as error:
                self._refusals[ticker] = str(error)
                api.pause(0.5)
            self._mirror.orders.read()
            self._exits.wait(lambda: self._is_being_accepted(ticker), ACCEPTANCE_SECONDS)
        del self._tried[ticker]
        lot.passes_in_vain, lot.retry_at = 0, None

    def _protect(self) -> dict[str, str]:
        state, to_close = self._records.state, {}
        exited = {each.ticker for each in self._mirror.orders.working(None, "stop", "target")}
        for ticker in sorted({*state.lots, *exited} - self._given_up):
            if why := self._mend(ticker):
                to_close[ticker] = why
        return to_close

    def _mend(self, ticker: str) -> str | None:
        """Returns why the position has to be closed instead, if it has."""
        exits, lot, is_settled = self._exits, self._records.state.lots.get(ticker), ticker not in self._mirror.unsettled
        if ticker in self._mirror.orders.unreadable or (lot and lot.retry_at and lot.retry_at > self._records.now()):
            return None
        if is_settled:
            exits.cancel(
                (o for cover in self._harmful(ticker, lot) for o in cover.orders), "it no longer fits the position"
            )
        if not (lot and lot.quantity):
            return None
        if lot.split and lot.awaits_split_price and lot.split.early_on != self._mirror.clock.day:
            return None  # until the day's first trade shows whether the split is real, no level is known to be right
        try:
            self._settle_levels(ticker, lot)
            if why := self._passed(ticker, lot):
                return why
            for cover in exits.covers(ticker):
                self._update(ticker, lot, cover)
            lot.resetting = False
            if bare := exits.uncovered(ticker):
                self.cover(ticker, bare)
            self._leave_note(ticker, lot)
        except Rejected as error:
            self._given_up.add(ticker)
            lot.passes_in_vain += 1
            lot.retry_at = self._records.now() + LATER if lot.passes_in_vain >= PATIENT_PASSES else None
            self._refusals[ticker] = str(error)
            if lot.passes_in_vain % 3 == 1 and ticker not in self._mirror.doubted and RESERVED not in str(error):
                return f"no stop could be placed ({error})"
        return None

    def _ladder(self, lot: Lot) -> tuple[str, ...]:
        """Once all of it has failed, each pass tries a pair and one other way: a plain stop, a day's stop or a sale."""
        in_turn = (PAIR,), (PAIR, LASTING_STOP), (PAIR, DAY_STOP)
        return in_turn[lot.passes_in_vain % 3] if lot.passes_in_vain else LADDER

    def _place(self, ticker: str, lot: Lot, shares: int, rung: str) -> None:
        assert lot.stop and lot.target
        name = self._exits.next_id(ticker, EXITS)
        summary = f"Protecting {abs(shares)} {ticker} with a stop at {lot.stop:g}"
        if rung == PAIR:
            request = pair_request(ticker, shares, lot.stop, lot.target, name)
            summary += f" and a target at {lot.target:g}"
        else:
            request = stop_request(ticker, shares, lot.stop, name, for_the_day=rung == DAY_STOP)
        self._exits.place(request, ticker, f"{summary}.", quantity=abs(shares), stop=lot.stop, target=lot.target)

    def _update(self, ticker: str, lot: Lot, cover: Cover) -> None:
        """Keeps a cover's orders at the lot's levels, and from expiring."""
        stop, now = cover.stop, self._records.now()
        if cover.is_leaving or not stop or stop.id in self._unmovable:
            return
        if (cover.expires or now) < now + RENEW_BEFORE and (lot.renew_at or now) <= now:
            if cover.expires:
                self._renew(lot, stop)
            else:
                self._ask_to_outlast_the_day(lot, stop)
            if any(each.id == stop.id for each in self._mirror.orders.working(stop.ticker)):  # the broker said no
                lot.renew_at = now + LATER
            return
        try:
            self._move(cover.limit, MOVED_TARGET, "limit_price", lot.target)
            self._move(stop, MOVED_STOP, "stop_price", lot.stop)
        except Rejected:
            self._mirror.orders.read()
            if stop.price != lot.stop and any(each.id == stop.id for each in self._mirror.orders.working(ticker)):
                self._renew(lot, stop)

    def _move(self, order: BrokerOrder | None, what: str, field: str, level: float | None) -> None:
        if order and level and order.price != level:
            summary = f"Moving {order.ticker}'s {what} from {order.price:g} to {level:g}."
            self._exits.replace(order, what, summary, **{field: level})
            self._mirror.orders.read()

    def _leave_note(self, ticker: str, lot: Lot) -> None:
        """Moves a target by a cent, which is the least change that gives an order a new id, and so a position note."""
        now, target = self._records.now(), next((each.limit for each in self._exits.covers(ticker) if each.limit), None)
        if target and target.price and (lot.renew_at or now) <= now and self._exits.lacks_note(ticker):
            level = to_tick(target.price + (-0.01 if round(target.price * 100) % 2 else 0.01))  # to and fro
            try:
                self._move(target, MOVED_TARGET, "limit_price", level)
                lot.target = level
            except Rejected:
                lot.renew_at = now + LATER

    def _ask_to_outlast_the_day(self, lot: Lot, stop: BrokerOrder) -> None:
        assert lot.stop
        with suppress(Rejected):
            summary = f"Asking for {stop.ticker}'s stop to outlast the day."
            self._exits.replace(stop, MOVED_STOP, summary, stop_price=lot.stop, time_in_force="gtc")
            self._mirror.orders.read()

    def _renew(self, lot: Lot, stop: BrokerOrder) -> None:
        """Cancels a stop and its target, for new ones to follow, but only if the broker would accept those."""
        if self._exits.refusal_of_new_exits(stop.ticker):
            self._unmovable.add(stop.id)
            return
        group = [each for each in self._mirror.orders.working(stop.ticker) if each.group == stop.group]
        self._exits.cancel(group, "its exits are being renewed")

    def _harmful(self, ticker: str, lot: Lot | None) -> list[Cover]:
        """Those that would sell what is not ours, or that hold shares without a stop."""
        room = abs(lot.quantity) if lot else 0
        room -= sum(int(each.left) for each in self._mirror.orders.working(ticker, "reduction") if not each.linked)
        harmful = []
        for cover in self._exits.covers(ticker):
            if lot and cover.stop and cover.stop.sign * lot.quantity < 0 and cover.shares <= room:
                room -= cover.shares
            elif cover.stop or not (cover.is_leaving or self._mirror.orders.is_withheld):  # which may hide its stop
                harmful.append(cover)
        return harmful

    def _lift_before_splits(self) -> None:
        """Exits at the old prices would fire at the open. New ones follow the first trade."""
        for ticker, lot in list(self._records.state.lots.items()):
            if lot.split and ticker not in self._mirror.doubted:
                split, doomed = lot.split, []
                opens_at = (lot.session_price or lot.price) / split.price_ratio
                for cover in self._exits.covers(ticker):
                    is_on_old_basis = lot.awaits_split_price or cover.orders[0].submitted < split.seen
                    if is_on_old_basis and any(_would_fill(each, opens_at) for each in cover.orders):
                        doomed += cover.orders
                self._exits.cancel(doomed, "a split takes effect today")

    def _settle_levels(self, ticker: str, lot: Lot) -> None:
        """The broker's orders may be tighter than the lot's record, if another home has moved them."""
        side, state = 1 if lot.quantity > 0 else -1, self._records.state
        is_outdated = lot.resetting or (lot.split and ticker in self._mirror.unsettled)
        for stop, target in () if is_outdated else self._exits.covers(ticker):
            if stop and stop.price:
                fills.tighten(lot, stop.price)
            if target and target.role == "target":
                lot.target = target.price
        if lot.stop is None or lot.target is None or side * lot.target <= side * lot.stop:
            atr, limits = state.true_ranges.get(ticker), self._settings.limits_of(state.opened_by.get(ticker))
            limits = limits if atr else limits.model_copy(update={"exits": "percent"})
            price = lot.price or self._mirror.last_trades([ticker]).get(ticker) or lot.stop or lot.entry_price
            if not (levels := first_exits(side, price, atr, limits)):
                raise Rejected("its price is unknown")
            lot.stop, lot.target = lot.stop or levels[0], levels[1]

    def _passed(self, ticker: str, lot: Lot) -> str | None:
        """Why it should have been sold already, if the broker's mark and the last trade both say so."""
        assert lot.stop and lot.target
        side, covers, stop, target = 1 if lot.quantity > 0 else -1, self._exits.covers(ticker), lot.stop, lot.target
        in_place = not self._exits.uncovered(ticker) and all(each.stop and each.stop.price == stop for each in covers)

        def reason_at(price: float) -> str | None:
            if side * (stop - price) >= (OVERRUN * stop if in_place else 0):
                return STOPPED
            return AT_TARGET if side * (price - target) >= 0 and not all(each.limit for each in covers) else None

        if ticker in self._mirror.doubted or not (why := reason_at(lot.price)):
            return None
        trade = self._mirror.last_trades([ticker]).get(ticker)
        return why if trade and reason_at(trade) == why else None

    def _report(self) -> None:
        records, troubles = self._records, {}
        for ticker in records.state.lots:
            if shares := self._exits.reserved_by_user(ticker):
                troubles[ticker] = (
                    f"An order of yours holds {shares:g} of our {ticker}, which we cannot protect or close"
                )
            elif self._exits.uncovered(ticker) and records.state.lots[ticker].passes_in_vain:
                troubles[ticker] = f"The broker takes no stop for {ticker}. Look at it in Alpaca's dashboard"
            elif any(not cover.expires for cover in self._exits.covers(ticker)):
                troubles[ticker] = f"The broker takes only a day's stop for {ticker}, so it has none overnight"
        records.keep_concerns("stop of ", troubles)

    def _is_being_accepted(self, ticker: str) -> bool:
        return any(
            each.status in ("pending_new", "accepted") for each in self._mirror.orders.working(ticker, "stop", "target")
        )

    def _is_cancelling(self) -> bool:
        return any(each.status == "pending_cancel" for each in self._mirror.orders.working())

    def _has_young(self, role: str, seconds: float) -> bool:
        since = self._records.now() - timedelta(seconds=seconds)
        return not self._mirror.clock.closed and any(
            each.sent > since for each in self._mirror.orders.working(None, role)
        )


def _would_fill(order: BrokerOrder, price: float) -> bool:
    """A stop to buy fills at its level or above, and a limit to buy at its level or below. Sales are the reverse."""
    direction = order.sign if order.role == "stop" else -order.sign
    return bool(order.price and direction * (price - order.price) >= 0)
