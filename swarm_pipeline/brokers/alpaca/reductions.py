"""Sells shares without leaving any bare.

Shares under a stop and a target are sold by moving the target to just beyond the stop, where it fills at the market's
price, so the stop works until the sale is done. Alpaca does not let such a pair shrink. To sell a part of one, it is
cancelled and placed again as two, but only after the broker has shown that it takes new exits.
"""

from contextlib import suppress

from alpaca.trading.requests import OrderRequest

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.exits import Cover, Exits
from swarm_pipeline.brokers.alpaca.mirror import Mirror
from swarm_pipeline.brokers.alpaca.orders import MOVED_STOP, pair_request, sale_request
from swarm_pipeline.brokers.alpaca.protection import Protection
from swarm_pipeline.brokers.protocol import Rejected
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.orders import Reduction
from swarm_pipeline.portfolio.exits import to_tick

EXIT_MARGIN = 0.05  # through the price, for a plain sale that cannot be a market order


class Reductions:
    def __init__(self, client: api.Api, exits: Exits, protection: Protection, mirror: Mirror, records: Records) -> None:
        self._api, self._exits, self._protection, self._mirror = client, exits, protection, mirror
        self._records = records

    def send(self, order: Reduction, name: str) -> None:
        """Our shares go first, and any more are the user's. Further orders get `name` with +2, +3 and so on."""
        ticker, side, sale = order.ticker, -order.action.sign, _Sale(name)
        if ticker in self._mirror.orders.unreadable:
            raise Rejected("the broker's list of its orders cannot be read")
        covers = [each for each in self._exits.covers(ticker) if each.stop and not each.is_leaving]
        bare = self._exits.uncovered(ticker)
        sellable = bare + sum(each.shares for each in covers)
        ours = min(order.quantity, sellable)
        users, free = order.quantity - ours, min(bare, ours)
        free += self._take_from(covers, ticker, side, ours - free, sale, selling_all=ours == sellable)
        if lot := self._records.state.lots.get(ticker):
            free = min(free, self._exits.uncovered(ticker))  # an exit may have filled meanwhile
            if (staying := self._exits.uncovered(ticker) - free) > 0:
                with suppress(Rejected):  # the next pass goes on with that
                    self._protection.cover(ticker, staying)
            if free and not users and lot.stop and side * (lot.price - lot.stop) > 0:
                with suppress(Rejected):  # a plain sale is then tried
                    self._send(sale, pair_request(ticker, side * free, lot.stop, _beyond(lot.stop, side), sale.next_id))
                    free = 0
        if free + users:
            self._send(sale, sale_request(ticker, side * (free + users), sale.next_id, self._limit(order)))
        if not sale.sent:
            raise sale.refusal or Rejected("an exit filled first, so nothing is left to reduce")

    def _take_from(
        self, covers: list[Cover], ticker: str, side: int, due: int, sale: "_Sale", *, selling_all: bool
    ) -> int:
        """Sells or frees `due` shares, and returns how many it freed. Whole covers go first, with their stops on."""
        freed = 0
        for cover in sorted(covers, key=lambda each: -each.shares if each.shares <= due else each.shares):
            if shares := min(due, cover.shares):
                due -= shares
                try:
                    freed += self._free(ticker, side, cover, shares, sale, selling_all=selling_all)
                except Rejected as error:
                    sale.refusal = error
        return freed

    def _free(self, ticker: str, side: int, cover: Cover, shares: int, sale: "_Sale", *, selling_all: bool) -> int:
        """Sells `shares` of a cover's through its target, or else frees them. Returns how many it freed."""
        (stop, target), lot = cover, self._records.state.lots[ticker]
        assert stop and stop.price
        is_overrun, is_whole = side * (lot.price - stop.price) <= 0, shares == cover.shares
        if is_whole and target and not is_overrun:
            with suppress(Rejected):
                self._journal(sale, ticker)
                self._api.replace(target.id, sale.next_id, limit_price=_beyond(stop.price, side))
                sale.sent += 1
                return 0
        self._mirror.orders.read()
        if not any(each.id == stop.id for each in self._mirror.orders.working(ticker)):
            return max(shares - self._filled_since(cover), 0)
        needs_no_stop = is_overrun and selling_all
        if not needs_no_stop and (why := self._exits.refusal_of_new_exits(ticker, selling_all=selling_all)):
            raise Rejected(f"its stop is kept, as the broker would take no order in its place ({why})")
        if not (is_whole or stop.linked):
            with suppress(Rejected):
                summary = f"Shrinking {ticker}'s stop to the {cover.shares - shares} shares that stay."
                self._exits.replace(stop, MOVED_STOP, summary, qty=int(stop.filled) + cover.shares - shares)
                self._mirror.orders.read()
                return shares
        self._exits.cancel(cover.orders, "its shares are to be reduced, and those that stay get a new stop")
        return max(shares - self._filled_since(cover), 0)

    def _filled_since(self, cover: Cover) -> int:
        now = {order.id: order.filled for order in self._mirror.orders.all}
        return int(sum(now.get(order.id, order.filled) - order.filled for order in cover.orders))

    def _send(self, sale: "_Sale", request: OrderRequest) -> None:
        self._journal(sale, str(request.symbol))
        self._api.submit(request)
        sale.sent += 1

    def _journal(self, sale: "_Sale", ticker: str) -> None:
        self._records.state.sending.append(sale.next_id)  # again, as reading the orders meanwhile has crossed it off
        if sale.sent:
            self._records.note("stop", f"A further order is part of {sale.name}.", ticker, sale.next_id)
        self._records.commit()

    def _limit(self, order: Reduction) -> float | None:
        """Alpaca takes a market order that faces one of the user's for a wash trade, but not a limit short of it."""
        sign, price = order.action.sign, order.price or 0
        theirs = [o.price for o in self._mirror.orders.working(order.ticker, ours=False) if o.sign != sign and o.armed]
        if not (limits := [each - sign * 0.01 for each in theirs if each and price and sign * (each - price) > 0]):
            return None
        return to_tick((min if sign > 0 else max)(price * (1 + sign * EXIT_MARGIN), *limits))


class _Sale:
    """The orders that one reduction takes."""

    def __init__(self, name: str) -> None:
        self.name, self.sent = name, 0
        self.refusal: Rejected | None = None  # the last, of a cover's shares

    @property
    def next_id(self) -> str:
        return f"{self.name}+{self.sent + 1}" if self.sent else self.name


def _beyond(stop: float, side: int) -> float:
    """The nearest limit that Alpaca allows beside a stop."""
    return to_tick(stop + side * 0.01)
