"""Proves that orders get through to a paper account: one that cannot fill, placed and cancelled."""

from alpaca.trading.enums import OrderSide, TimeInForce
from alpaca.trading.requests import LimitOrderRequest

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.api import readable
from swarm_pipeline.brokers.alpaca.orders import FINAL
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.symbols import alpaca_symbol
from swarm_pipeline.portfolio.exits import to_tick

POLLS = 20


def drill(client: api.Api, records: Records, ticker: str) -> str:
    symbol, name = alpaca_symbol(ticker), f"drill_{records.now():%Y%m%d_%H%M%S}"
    with readable():
        limit = to_tick(client.snapshots([ticker])[symbol]["latestTrade"]["p"] / 2)
    records.note("order", f"Drill: buy 1 {ticker} at {limit:g}, half its price, to be cancelled.", ticker, name)
    records.commit()
    request = LimitOrderRequest(
        symbol=symbol, qty=1, side=OrderSide.BUY, time_in_force=TimeInForce.DAY, limit_price=limit, client_order_id=name
    )
    order = client.submit(request)
    client.cancel(order["id"])
    for _ in range(POLLS):
        if (status := client.get(f"/orders/{order['id']}")["status"]) in FINAL:
            break
        api.pause(0.5)
    records.note("cancel", f"The drill's order is {status}.", ticker, name)
    if status != "canceled":
        raise SwarmError(f"The drill's order, {name}, is {status}. Look at it in Alpaca's dashboard.")
    return f"an order to buy 1 {ticker} at {limit:g} was placed and cancelled"
