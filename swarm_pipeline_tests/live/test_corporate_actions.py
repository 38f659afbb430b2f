"""Holdings and stops follow the security."""

import pytest

from swarm_pipeline_tests.builders import store_action, store_closes


def stops(alpaca, symbol):
    return [(each["qty"], each["stop_price"]) for each in alpaca.stops(symbol)]


@pytest.mark.parametrize(("ratio", "ours", "stop"), [(4, 256, 23.25), (1 / 8, 8, 744.0), (1.5, 96, 62.0)])
@pytest.mark.parametrize("listed", ["before", "after", "never"])
def test_a_split_that_the_broker_applies(desk, alpaca, store, ratio, ours, stop, listed):
    alpaca.hold("A", 8)
    desk.send("buy 64 A")
    alpaca.next_day(at=(9, 0))
    if listed == "before":
        store_action(store, alpaca.now.date(), "A", split=ratio)
    alpaca.drop_orders("A")
    alpaca.split("A", ratio)
    desk.watch()
    alpaca.wait(2400)
    desk.watch()
    if listed == "after":
        store_action(store, alpaca.now.date(), "A", split=ratio)
    alpaca.next_day()
    account = desk.watch()
    assert stops(alpaca, "A") == [(ours, stop)] and alpaca.held["A"] == 72 * ratio
    assert not account.halted and account.peak_equity == pytest.approx(100_000, abs=5)


def test_a_reverse_split_that_a_paper_account_leaves_out_sells_nothing(desk, alpaca, store):
    desk.send("buy 79 A", "buy 100 B")
    alpaca.next_day(at=(9, 0))
    store_action(store, alpaca.now.date(), "A", split=1 / 8)
    desk.watch()
    alpaca.split("A", 1 / 8, shares=False)
    alpaca.wait(1830)
    assert not desk.watch().halted and stops(alpaca, "A") == [(79, 744.0)] and alpaca.covered("B") == 100


def test_prices_overrule_a_listed_split_that_did_not_happen(desk, alpaca, store):
    desk.send("buy 79 A")
    alpaca.next_day(at=(9, 0))
    store_action(store, alpaca.now.date(), "A", split=4.0)
    desk.watch()
    alpaca.wait(1830)
    assert not desk.watch().halted and stops(alpaca, "A") == [(79, 93.0)]
    assert "shows none" in desk.journal("warning")[0]["summary"]


def test_a_spin_off_lowers_the_stop_and_is_no_loss(desk, alpaca, store):
    desk.send("buy 79 A")
    alpaca.next_day(at=(9, 0))
    store_action(store, alpaca.now.date(), "A", spinoff=1.6)
    desk.watch()
    alpaca.move(A=62.5, NEW=37.5)
    alpaca.held["NEW"], alpaca.cost["NEW"] = 79, 37.5
    alpaca.wait(1830)
    assert not desk.watch().halted and stops(alpaca, "A") == [(79, pytest.approx(58.125, abs=0.01))]


@pytest.mark.parametrize(("ratio", "held", "stop"), [(1, 30, 93.0), (2, 60, 46.5)])
def test_a_rename_or_a_merger_for_shares(desk, alpaca, ratio, held, stop):
    desk.send("buy 30 A")
    alpaca.next_day()
    alpaca.rename("A", "NEW", ratio)
    assert desk.watch().positions["NEW"].managed and stops(alpaca, "NEW") == [(held, stop)]


def test_a_merger_for_cash_is_no_loss_and_no_deposit(desk, alpaca):
    desk.send("buy 79 A")
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.hold("A", 0)
    account = desk.watch()
    assert (account.positions, account.halted, account.peak_equity) == ({}, None, 100_000)


def test_a_position_in_which_nothing_can_be_sent_is_reported_once_and_tried_seldom(desk, alpaca):
    desk.send("buy 30 A")
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.refusing = lambda order: "asset A is not active"
    for _ in range(30):
        desk.watch()
        alpaca.wait(60)
    assert len(alpaca.writes()) < 20
    assert sum("takes no stop" in row["summary"] for row in desk.journal("warning")) == 1
    alpaca.refusing = lambda order: None
    alpaca.wait(900)
    assert desk.watch().positions["A"].stop == 93.0


@pytest.mark.parametrize(("order", "ratio"), [("buy", 4), ("buy", 1.25), ("short", 1 / 8), ("short", 0.8)])
def test_closes_from_before_a_split_that_is_not_listed_move_no_stop(desk, alpaca, store, order, ratio):
    desk.send(f"{order} 40 A")
    store_closes(store, alpaca.now.date(), A=[100.0])
    stop, held = alpaca.stops("A")[0]["stop_price"], alpaca.held["A"]
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.split("A", ratio)
    desk.watch()
    assert stops(alpaca, "A") == [(abs(held) * ratio, pytest.approx(stop / ratio, abs=0.01))]


def test_one_wrong_stored_close_sells_nothing(desk, alpaca, store):
    desk.send("buy 40 A")
    store_closes(store, alpaca.now.date(), A=[1000.0])
    alpaca.next_day()
    desk.watch()
    assert stops(alpaca, "A") == [(40, 93.0)]


@pytest.mark.parametrize(("order", "ratio"), [("buy", 1.0625), ("short", 1.02), ("buy", 7 / 6)])
def test_a_stock_dividend_that_is_not_listed(desk, alpaca, order, ratio):
    desk.send(f"{order} 70 A")
    stop = alpaca.stops("A")[0]["stop_price"]
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.split("A", ratio)
    desk.watch()
    assert stops(alpaca, "A") == [(int(70 * ratio), pytest.approx(stop / ratio, abs=0.01))]


def test_no_decision_trims_shares_that_the_stored_prices_overvalue(desk, alpaca):
    desk.send("buy 40 A")
    alpaca.next_day(at=(9, 25))
    alpaca.split("A", 4)
    with desk.session() as session:
        session.look()
        assert not session.own_account().positions["A"].managed


def test_a_rename_in_two_steps(desk, alpaca):
    desk.send("buy 30 A")
    alpaca.next_day(at=(9, 0))
    alpaca.rename("A", "NEW")
    shares = alpaca.held.pop("NEW")
    desk.watch()
    alpaca.held["NEW"] = shares
    alpaca.wait(1830)
    assert not desk.watch().halted and stops(alpaca, "NEW") == [(30, 93.0)]


def test_new_shares_that_come_a_day_before_the_new_price(desk, alpaca):
    desk.send("buy 40 A")
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.split("A", 4)
    alpaca.prices["A"] = 100.0
    desk.watch()
    assert stops(alpaca, "A") == [(160, 93.0)]
    alpaca.next_day(at=(9, 0))
    desk.watch()
    alpaca.move(A=25.0)
    alpaca.wait(1830)
    assert not desk.watch().halted and stops(alpaca, "A") == [(160, 23.25)]


@pytest.mark.parametrize(("owner", "ours"), [("we", 70), ("the user", 60)])
def test_a_merger_into_a_company_that_is_held_already(desk, alpaca, owner, ours):
    if owner == "the user":
        alpaca.hold("B", 10)
    desk.send("buy 30 A", *["buy 10 B"] * (owner == "we"))
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.held = {"B": 70}
    assert not desk.watch().halted and alpaca.covered("B") == ours
    assert {each["stop_price"] for each in alpaca.stops("B")} == {46.5}


def test_an_unlisted_split_that_leaves_one_share_as_one(desk, alpaca):
    desk.send("buy 1 A")
    alpaca.next_day()
    alpaca.drop_orders("A")
    alpaca.split("A", 1.5)
    desk.watch()
    assert stops(alpaca, "A") == [(1, 62.0)]


def test_the_brokers_ratio_overrules_a_listed_one(desk, alpaca, store):
    desk.send("buy 30 A")
    alpaca.next_day(at=(9, 0))
    store_action(store, alpaca.now.date(), "A", split=2)
    alpaca.drop_orders("A")
    alpaca.split("A", 3)
    desk.watch()
    alpaca.wait(2400)
    assert not desk.watch().halted and stops(alpaca, "A") == [(90, 31.0)]
