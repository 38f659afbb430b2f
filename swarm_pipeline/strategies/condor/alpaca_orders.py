"""Condors at Alpaca: one multi-leg order in, one out. Our fills say what we hold; its positions have the last word."""

import math
from dataclasses import asdict
from datetime import datetime, timedelta
from itertools import islice

from alpaca.trading.enums import OrderClass, OrderSide, PositionIntent, TimeInForce
from alpaca.trading.requests import LimitOrderRequest, MarketOrderRequest, OptionLegRequest, OrderRequest

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.api import readable
from swarm_pipeline.brokers.alpaca.exits import CANCEL_SECONDS
from swarm_pipeline.brokers.alpaca.history import clipped
from swarm_pipeline.brokers.alpaca.lots import POSITION_LAG
from swarm_pipeline.brokers.alpaca.mirror import Mirror
from swarm_pipeline.brokers.alpaca.order_list import LONGEST_HISTORY
from swarm_pipeline.brokers.alpaca.orders import FINAL
from swarm_pipeline.brokers.protocol import Rejected, client_id
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.options import SHARES
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.risk.approval import Approval, redeem
from swarm_pipeline.store.account_state import Lot
from swarm_pipeline.strategies.condor.contracts import ORDER_KINDS, SIDES, Closing, CondorOrder, Legs, Opening
from swarm_pipeline.strategies.condor.lots import (
    CondorLot,
    Examined,
    SentOrder,
    condor_lots,
    is_untouched,
    lots_from_orders,
)
from swarm_pipeline.strategies.condor.pricing import PROFIT, most_to_pay
from swarm_pipeline.strategies.condor.settings import condor_settings

LABEL = "condor"
LONGEST_LIFE = timedelta(days=366)
PATIENT_TRIES = 3  # at a limit near the quotes; a condor that has to go is then offered the most that it can be worth


class Spreads:
    def __init__(self, client: api.Api, mirror: Mirror, records: Records, settings: Settings) -> None:
        self._api, self._mirror, self._records, self._settings = client, mirror, records, settings

    @property
    def lots(self) -> list[CondorLot]:
        return condor_lots(self._records.state)

    def options_level(self) -> int | None:
        with readable():
            level = self._api.get("/account").get("options_trading_level")
            return None if level is None else int(level)

    def openings_today(self, ticker: str) -> tuple[int, str]:
        """How many have filled or may yet, and the next unused id. One that lapsed may be tried again."""
        count, number = 0, 1
        while row := self._api.find(name := client_id(self._mirror.clock.day, ticker, "condor", f"open{number}")):
            count += row["status"] not in FINAL or float(row.get("filled_qty") or 0) > 0
            number += 1
        return count, name

    def submit(self, approval: Approval[CondorOrder], label: str) -> None:
        order, clock = redeem(approval, ORDER_KINDS), self._mirror.clock
        if clock.closed:
            raise Rejected(clock.closed)
        lot, request = self._opening(order) if isinstance(order, Opening) else self._closing(order)
        name, opens = str(request.client_order_id), isinstance(order, Opening)
        ratios = list(SIDES) if opens else [-own // math.gcd(*lot.left) for own in lot.left]
        lot.order = SentOrder(client_id=name, opens=opens, ratios=ratios, sent=self._records.now())
        what = f"open {lot.contracts} of" if opens else f"close {lot.condor}:"
        detail = asdict(order) if isinstance(order, Opening) else {"cost": order.price, "legs": lot.left}
        self._note_managed()
        try:
            self._records.note_order(f"Sending an order to {what} {order.reason}", order, name, detail)
            self._api.submit(request)
        except Rejected:
            lot.order = None
            self._forget_empty()
            raise

    def settle(self) -> None:
        """Let orders finish, and cancel what will not fill: a resting one would hold its legs."""
        if not self._wait(0 if self._mirror.clock.closed else self._settings.execution.fill_wait_seconds):
            for lot in self.lots:
                if lot.order and (row := self._api.find(lot.order.client_id)):
                    summary = f"Cancelling the order in {lot.condor}: it did not fill in time."
                    self._records.note("cancel", summary, lot.condor.ticker, lot.order.client_id)
                    self._records.commit()
                    self._api.cancel(row["id"])
            self._wait(CANCEL_SECONDS)
        self._forget_empty()
        self._records.commit()

    def has_filled(self, order: CondorOrder) -> bool:
        return isinstance(order, Opening) == any(str(lot.condor) == order.ticker and any(lot.left) for lot in self.lots)

    def match_positions(self) -> None:
        """A leg that the broker no longer shows is gone. Shares that came with that were assigned, and are ours."""
        self._recover()
        for lot in self.lots:
            if self._mirror.doubted.intersection((lot.condor.ticker, *(leg.symbol for leg in lot.condor))):
                continue
            if not lot.order and (not lot.filled or self._mirror.clock.now - lot.filled > POSITION_LAG):
                self._match_legs(lot)
            self._match_shares(lot)
        self._forget_empty()

    def _shown(self, lot: CondorLot) -> list[int]:
        """As much of each leg as the broker's positions hold."""
        shown = self._mirror.positions
        return [clipped(own, shown.quantity(leg.symbol)) for leg, own in zip(lot.condor, lot.left, strict=True)]

    def _match_legs(self, lot: CondorLot) -> None:
        ticker, before, lot.left = lot.condor.ticker, lot.legs, self._shown(lot)
        users_shares = self._records.state.users_shares.get(ticker, 0)
        if gone := {leg: own - lot.legs.get(leg, 0) for leg, own in before.items() if own != lot.legs.get(leg)}:
            arrived = users_shares - lot.users_shares
            delivered = [SHARES * count * (1 if leg.right == "call" else -1) for leg, count in gone.items()]
            lot.assigned += clipped(sum(each for each in delivered if each * arrived > 0), arrived)
            names = ", ".join(leg.symbol for leg in gone)
            shares = f" It left {lot.assigned} shares of {ticker}." if lot.assigned else ""
            summary = f"The broker no longer holds all of {names} in {lot.condor}.{shares} The rest is closed."
            self._records.note("warning", summary, ticker)
        lot.users_shares = users_shares

    def _match_shares(self, lot: CondorLot) -> None:
        """Assigned shares join ours, so that they have a stop for as long as they cannot be closed."""
        state, ticker, day = self._records.state, lot.condor.ticker, self._mirror.clock.day
        if shares := clipped(lot.assigned, state.users_shares.get(ticker, 0)):
            if ticker not in state.lots:
                row = self._mirror.positions.rows[ticker]
                state.lots[ticker] = Lot(marked=day, price=row.price, session_price=row.price, entry_price=row.price)
                state.note_opened(ticker, LABEL, day)
            lot.other_shares = state.lots[ticker].quantity - lot.to_close
            state.lots[ticker].quantity += shares
            lot.users_shares = state.users_shares[ticker] = state.users_shares[ticker] - shares
        ours = state.lots[ticker].quantity if ticker in state.lots else 0
        lot.assigned, lot.to_close = 0, clipped(lot.to_close + shares, ours - lot.other_shares)

    def _recover(self) -> None:
        """Contracts that no record explains are looked for among the broker's orders, once, in case they are ours."""
        state, shown = self._records.state, self._mirror.positions
        examined = state.records_of("contracts_examined", Examined)
        held = {name for name, each in shown.rows.items() if each.is_option}
        known = {leg.symbol for lot in self.lots for leg in lot.condor} | {each.symbol for each in examined}
        if held - known:
            with readable():
                rows = list(islice(self._api.orders("all", self._records.now() - LONGEST_LIFE), LONGEST_HISTORY))
            for lot in lots_from_orders(rows):
                if any(self._shown(lot)) and not any(each.condor == lot.condor for each in self.lots):
                    if not is_untouched(lot, rows):  # otherwise a leg that has gone can only have been assigned
                        lot.left, lot.users_shares = self._shown(lot), state.users_shares.get(lot.condor.ticker, 0)
                    self.lots.append(lot)
                    summary = f"The broker's record of orders shows that {lot.condor} is ours."
                    self._records.note("state", summary, lot.condor.ticker)
        if not self._mirror.doubted:
            examined[:] = [Examined(symbol=name) for name in sorted(held)]

    def _opening(self, order: Opening) -> tuple[CondorLot, OrderRequest]:
        ticker, day = order.condor.ticker, self._mirror.clock.day
        name, shares = self.openings_today(ticker)[1], self._records.state.users_shares.get(ticker, 0)
        lot = CondorLot(
            condor=order.condor, contracts=order.contracts, credit=order.credit, opened=day, users_shares=shares
        )
        self.lots.append(lot)
        return lot, _request(order.condor.legs(order.contracts), "open", -order.credit, name)

    def _closing(self, order: Closing) -> tuple[CondorLot, OrderRequest]:
        """What is left of a broken one has no width to bound its price, so it goes at the market."""
        held = order.held
        lot = next(each for each in self.lots if (each.condor, each.opened) == (held.condor, held.opened))
        hurried = not order.reason.startswith(PROFIT) and lot.urgent_tries >= PATIENT_TRIES
        limit = (
            most_to_pay(held, None if hurried else order.price, condor_settings(self._settings))
            if held.is_whole
            else None
        )
        lot.tries += 1
        lot.urgent_tries += not order.reason.startswith(PROFIT)
        name = client_id(self._mirror.clock.day, held.condor.ticker, "condor", f"{held.opened:%m%d}close{lot.tries}")
        return lot, _request({leg: -count for leg, count in held.legs.items()}, "close", limit, name)

    def _wait(self, seconds: float) -> bool:
        """Returns whether every order has finished."""
        step = 0.25
        while [lot for lot in self.lots if lot.order and not self._book(lot, lot.order)]:
            if seconds <= 0:
                return False
            api.pause(min(step, seconds))
            seconds, step = seconds - step, min(step * 1.5, 3)
        return True

    def _book(self, lot: CondorLot, order: SentOrder) -> bool:
        """Count an order's fills once it has finished. One that has not turned up for a while never arrived."""
        row = self._api.find(order.client_id)
        if row["status"] not in FINAL if row else self._records.now() - order.sent <= POSITION_LAG:
            return False
        lot.order = None
        with readable():
            if row and (count := int(float(row.get("filled_qty") or 0))):
                self._book_fill(lot, order, row, count)
        return True

    def _book_fill(self, lot: CondorLot, order: SentOrder, row: api.Json, count: int) -> None:
        price = float(row["filled_avg_price"])
        price = -abs(price) if order.opens or max(order.ratios) <= 0 else price  # a single leg's is never negative
        lot.left = [own + ratio * count for own, ratio in zip(lot.left, order.ratios, strict=True)]
        lot.filled = datetime.fromisoformat(row["filled_at"]) if row.get("filled_at") else self._records.now()
        if order.opens:
            lot.contracts, lot.credit = count, -price
        elif lot.left[0] > 0 and lot.legs == lot.condor.legs(lot.left[0]):  # a part of it closed
            lot.contracts = lot.left[0]
        terms = f"a {'credit' if price < 0 else 'debit'} of {abs(price):g}"
        summary = f"{'Opened' if order.opens else 'Closed'} {count} of {lot.condor} for {terms}."
        figures = {"contracts": count, "price": price, "ratios": order.ratios, "order_id": row["id"]}
        figures |= {
            "instrument": str(lot.condor),
            "opens": order.opens,
            "left": -max(map(abs, lot.left)),
        }
        self._records.note("fill", summary, lot.condor.ticker, order.client_id, filled_at=lot.filled, **figures)

    def _forget_empty(self) -> None:
        self.lots[:] = [lot for lot in self.lots if lot.order or any(lot.left) or lot.assigned or lot.to_close]
        self._note_managed()

    def _note_managed(self) -> None:
        self._records.state.managed_options = [leg.symbol for lot in self.lots for leg in lot.held.legs]


def _request(trades: Legs, intent: str, limit: float | None, name: str) -> OrderRequest:
    """A negative limit is a credit. Alpaca wants the legs' ratios in lowest terms."""
    count = math.gcd(*trades.values())
    legs = [
        OptionLegRequest(
            symbol=leg.symbol,
            ratio_qty=abs(signed) // count,
            side=(side := OrderSide.BUY if signed > 0 else OrderSide.SELL),
            position_intent=PositionIntent(f"{side.value}_to_{intent}"),
        )
        for leg, signed in trades.items()
    ]
    shape = (
        {"order_class": OrderClass.MLEG, "legs": legs} if len(legs) > 1 else legs[0].model_dump(exclude={"ratio_qty"})
    )
    common = {"qty": count, "time_in_force": TimeInForce.DAY, "client_order_id": name, **shape}
    return MarketOrderRequest(**common) if limit is None else LimitOrderRequest(limit_price=limit, **common)
