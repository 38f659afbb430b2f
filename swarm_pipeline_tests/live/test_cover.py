"""Shares that stay have a stop throughout, whatever the broker refuses."""

import pytest
import sqlalchemy as sa

from swarm_pipeline.core.home import Home
from swarm_pipeline.live.access import account_store


def test_a_whole_position_is_sold_with_its_stop_in_place(desk, alpaca):
    desk.send("buy 30 A")
    bare = []
    alpaca.after_write = lambda: bare.append(alpaca.held.get("A", 0) - alpaca.covered("A"))
    desk.send("sell 30 A")
    assert not alpaca.held and set(bare) == {0}


@pytest.mark.parametrize("shares", [10, 30])
def test_a_sale_that_a_trading_halt_holds_up_leaves_no_share_bare_overnight(desk, alpaca, shares):
    desk.send("buy 30 A")
    alpaca.halted.add("A")
    desk.send(f"sell {shares} A")
    alpaca.next_day()
    assert alpaca.covered("A") == 30
    alpaca.halted.clear()
    alpaca.wait(1)
    assert alpaca.held.get("A", 0) == alpaca.covered("A") == 30 - shares


@pytest.mark.parametrize(
    "refusing",
    [
        lambda order: order["side"] == "sell" and "trade denied due to pattern day trading protection",
        lambda order: order["time_in_force"] != "day" and "only day orders are allowed for hard-to-borrow asset",
    ],
)
def test_a_trim_waits_if_the_broker_would_take_no_new_stop(desk, alpaca, refusing):
    desk.send("buy 30 A")
    (stop,) = alpaca.stops("A")
    alpaca.refusing = refusing
    (outcome,) = desk.send("sell 10 A")
    assert "its stop is kept" in outcome.reason and alpaca.stops("A") == [stop]
    assert desk.send("sell 30 A", label="again")[0].status == "sent" and not alpaca.held


def test_a_pair_that_is_rejected_after_it_was_accepted_gives_way_to_a_plain_stop(desk, alpaca):
    def reject_pairs():
        for order in alpaca.orders:
            order["status"] = "rejected" if order["order_class"] == "oco" else order["status"]

    desk.send("buy 30 A")
    alpaca.drop_orders("A")
    alpaca.after_write = reject_pairs
    desk.watch()
    assert alpaca.covered("A") == 30


def test_a_target_that_expires_first_does_not_take_a_trailed_stop_with_it(desk, alpaca, store):
    desk.send("buy 30 A")
    alpaca.next_day(20)
    alpaca.move(A=113.0)
    with desk.session() as session:
        session.reconcile()
        session.broker.tighten_stop("A", 96.05)
        session.settle()
    alpaca.next_day(40)
    desk.watch()
    alpaca.next_day(10)
    assert [each["stop_price"] for each in alpaca.stops("A")] == [96.05]


def test_a_full_disk_stops_entries_but_no_exit(desk, alpaca, swarm):
    def fill_up(connection, cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            raise sa.exc.OperationalError(statement, None, OSError("database or disk is full"))

    desk.send("buy 30 A", "buy 20 B")
    alpaca.next_day()
    alpaca.drop_orders("B")
    sa.event.listen(sa.Engine, "before_cursor_execute", fill_up)
    try:
        assert [each.status for each in desk.send("sell 10 A", "buy 5 SPY")] == ["sent", "refused"]
        assert alpaca.held == {"A": 20, "B": 20} == {each: alpaca.covered(each) for each in "AB"}
        swarm("flatten")
        assert not alpaca.held
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", fill_up)
    assert not desk.watch().positions and not account_store(Home.open()).journal.verify().problem
    assert sum(row["detail"]["quantity"] for row in desk.journal("fill")) == 0


def test_a_plain_stop_is_not_shrunk_for_a_sale_that_would_be_refused(desk, alpaca):
    desk.send("buy 30 A")
    alpaca.drop_orders("A")
    alpaca.refusing = lambda order: order.get("order_class") == "oco" and "complex orders are not allowed"
    desk.watch()
    alpaca.refusing = lambda order: "asset A is not active"
    assert desk.send("sell 10 A")[0].status == "refused" and alpaca.covered("A") == 30


def test_renewing_two_brackets_takes_neither_for_an_order_of_the_users(desk, alpaca):
    desk.send("buy 20 A")
    alpaca.next_day()
    desk.send("buy 10 A")
    alpaca.next_day(59)
    desk.watch()
    assert alpaca.covered("A") == 30 and not desk.journal("warning")
    assert all(each["submitted_at"].date() == alpaca.now.date() for each in alpaca.stops("A"))
