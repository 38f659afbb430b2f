import pytest

from swarm_pipeline.brokers.simulated.broker import DELISTED_AFTER, SimulatedBroker
from swarm_pipeline.brokers.simulated.lasting import Queued
from swarm_pipeline.brokers.simulated.ledger import Ledger
from swarm_pipeline.core.orders import Action, Entry
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.limits import Costs
from swarm_pipeline.risk.gate import Gate
from swarm_pipeline_tests.builders import market, quote, tape

FREE = Costs(spread_bp=0, fee_bp=0, borrow_rate=0)


def play(bars, shares=50, costs=FREE, market_traded=True, **actions):
    """Enter A on the first day, decided at $100, and hold it through the bars."""
    played, on = tape(bars, **actions), market(quote("A"))
    broker = SimulatedBroker(played, Ledger(100_000, costs), Settings(limits={"allow_shorts": True}))
    for row, day in enumerate(played.days.tolist()):
        broker.begin(day)
        broker.apply_actions(row)
        if row == 0:
            broker.submit(
                Gate(on, broker.account(), broker.limits).check("A", Action.entering(shares), abs(shares), "entry")
            )
        broker.pay_carry(row)
        broker.play(row, on, market_traded=market_traded)
        broker.end()
    return broker.ledger


def test_an_entry_fills_at_the_open_and_pays_spread_and_fees():
    ledger = play([(102, 104, 101, 103)], costs=Costs(spread_bp=10, fee_bp=1))
    (fill,) = ledger.fills
    assert (fill.price, fill.fees, fill.stop, fill.spread) == (102.051, 0.51, 94.86, 2.55)
    assert ledger.equity == pytest.approx(100_000 + 50 - 2.55 - 0.51)


def test_short_proceeds_are_no_profit_and_borrow_runs_over_the_weekend():
    assert play([100, 100], -50).equity == 100_000
    borrow = play([100] * 6, -72, Costs(spread_bp=0, fee_bp=0, borrow_rate=0.05)).cashflows
    assert [amount for *_, amount in borrow] == [-1, -1, -1, -1, -3]


@pytest.mark.parametrize(
    ("shares", "bar", "price", "reason"),
    [
        (50, (99, 100, 90, 95), 93, "stop"),
        (50, (80, 85, 78, 84), 80, "stop"),
        (50, (100, 130, 90, 125), 93, "stop"),
        (50, (110, 125, 109, 120), 121, "target"),
        (50, (130, 131, 125, 126), 130, "target"),
        (50, (130, 131, 90, 126), 130, "target"),
        (-50, (101, 110, 100, 105), 107, "stop"),
        (-50, (120, 121, 115, 116), 120, "stop"),
        (-50, (100, 110, 70, 75), 107, "stop"),
        (-50, (70, 75, 69, 74), 70, "target"),
    ],
)
def test_exits_fill_at_their_price_or_at_the_gap_and_the_stop_wins(shares, bar, price, reason):
    ledger = play([100, bar], shares)
    assert (ledger.fills[-1].price, ledger.fills[-1].reason, ledger.holdings) == (price, reason, {})


@pytest.mark.parametrize("opened", [96.9, 103.1, None])
def test_an_entry_lapses_without_a_bar_or_far_from_the_price_of_its_decision(opened):
    assert play([opened]).fills == []


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("price", "action", "shares", "paid"),
    [
        (25, {"split": {1: 4}}, 200, []),
        (800, {"split": {1: 1 / 8}}, 6, [("cash_in_lieu", 200)]),
        (80, {"spinoff": {1: 1.25}}, 50, [("spinoff", 1000)]),
        (98, {"dividend": {1: 2}}, 50, [("dividend", 100)]),
        (49, {"split": {1: 2}, "dividend": {1: 1}}, 100, [("dividend", 100)]),
    ],
)
def test_corporate_actions_change_no_equity_and_trip_no_stop(side, price, action, shares, paid):
    ledger = play([100, price], side * 50, **action)
    assert ledger.holdings["A"].quantity == side * shares
    assert [(kind, side * amount) for _, _, kind, amount in ledger.cashflows] == paid
    assert ledger.equity == pytest.approx(100_000)


@pytest.mark.parametrize("shares", [50, -50])
def test_a_ticker_that_stops_trading_is_closed_but_an_outage_closes_nothing(shares):
    bars = [100, 97, *[None] * DELISTED_AFTER]
    assert [(fill.price, fill.reason) for fill in play(bars, shares).fills[1:]] == [(97, "delisted")]
    assert play(bars[:-1], shares).holdings and play(bars, shares, market_traded=False).holdings


@pytest.mark.parametrize(
    "stored",
    [
        {"action": "buy", "price": 10, "priced_on": "2024-03-13", "stop": 9, "target": 12, "limit": None},
        {"action": "sell", "price": None},
    ],
)
def test_a_waiting_order_is_stored_as_its_plain_fields(stored):
    order = {"ticker": "A", "quantity": 5, "reason": "why"} | stored
    queued = Queued(client_id="id", fills_on="2024-03-14", order=order)
    assert queued.order.action.is_entry == isinstance(queued.order, Entry) == ("stop" in order)
    assert queued.model_dump(mode="json")["order"] == order
    with pytest.raises(ValueError, match="at least one share"):
        Queued(client_id="id", fills_on="2024-03-14", order=order | {"quantity": 0})
