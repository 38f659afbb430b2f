"""What is ours is known from the broker's own orders, and the records belong to one account."""

import shutil

import pytest

from swarm_pipeline_tests.live.desk import users_order
from swarm_pipeline_tests.live.lies import LIES
from swarm_pipeline_tests.live.test_condors import monitor, opened, quotes
from swarm_pipeline_tests.stand_ins.alpaca_trading import AlpacaTrading


@pytest.fixture
def move_to(home, tmp_path, monkeypatch):
    """Carries on in another home. One that was never used stands for a lost database, and a copy for a backup."""
    return lambda name: monkeypatch.setenv("SWARM_HOME", str(tmp_path / name if name else home.path))


def ours(account):
    return {name: each.quantity for name, each in account.positions.items() if each.managed}


@pytest.mark.parametrize("days_later", [0, 30])
@pytest.mark.parametrize("stop_is_gone", [False, True])
def test_a_lost_database_loses_no_position_and_takes_none_of_the_users(desk, alpaca, move_to, days_later, stop_is_gone):
    alpaca.hold("B", 9)
    desk.send("buy 30 A", "buy 20 B")
    alpaca.next_day()
    desk.send("sell 10 A")
    alpaca.next_day(days_later) if days_later else alpaca.wait(600)
    if stop_is_gone:
        alpaca.drop_orders("A")
    move_to("new")
    written = len(alpaca.writes())
    assert ours(desk.watch()) == {"A": 20, "B": 20}
    assert [(each["qty"], each["stop_price"]) for each in alpaca.stops("A")] == [(20, 93.0)]
    assert alpaca.covered("B") == 20 and len(alpaca.writes()) == written + stop_is_gone
    assert ["earlier halt is unknown" in each["summary"] for each in desk.journal("warning")] == [True]


def test_a_restored_backup_catches_up(desk, alpaca, home, tmp_path, move_to, swarm):
    desk.send("buy 30 A")
    shutil.copytree(home.path, tmp_path / "backup")
    alpaca.next_day()
    desk.send("sell 30 A", "short 20 B")
    alpaca.next_day(3)
    alpaca.hold("A", 5)
    move_to("backup")
    assert ours(desk.watch()) == {"B": -20} and alpaca.covered("B") == -20
    swarm("flatten")
    assert alpaca.held == {"A": 5}


def test_two_homes_on_the_same_keys_keep_one_stop_for_each_share(desk, alpaca, move_to):
    desk.send("buy 30 A")
    alpaca.next_day()
    desk.send("sell 10 A")
    move_to("second")
    assert [each.status for each in desk.send("sell 10 A", "buy 10 B")] == ["already sent", "sent"]
    written = len(alpaca.writes())
    for name in (None, "second"):
        move_to(name)
        alpaca.wait(120)
        assert ours(desk.watch()) == {"A": 20, "B": 10} == {each: alpaca.covered(each) for each in "AB"}
    assert len(alpaca.writes()) == written


def test_another_accounts_keys_leave_the_records_alone(desk, alpaca, swarm, monkeypatch):
    desk.send("buy 30 A")
    with AlpacaTrading(A=100.0) as other, monkeypatch.context() as shell:
        other.account_id, other.cash, other.last_equity = "2", 5000.0, 5000.0
        shell.setenv("ALPACA_BASE_URL", other.url)
        shell.setenv("ALPACA_API_KEY", "another")
        assert "5,000" in swarm("status")
    alpaca.drop_orders("A")
    account = desk.watch()
    assert (ours(account), account.peak_equity, account.halted) == ({"A": 30}, 100_000, None)
    assert alpaca.covered("A") == 30 and len(desk.journal("fill")) == 1


@pytest.mark.parametrize("mishap", ["lost database", "empty reply"])
def test_an_open_condor_is_not_forgotten(own_venue, move_to, mishap):
    opened(own_venue)
    own_venue.at("2024-12-02 10:00")
    own_venue.quote_options(quotes())
    move_to("new") if mishap == "lost database" else own_venue.stand_in.lie("positions", lambda rows: [])
    assert monitor() == []
    own_venue.at("2024-12-27 09:31")
    assert monitor()[0].reason.startswith("expiry") and own_venue.held() == {}


def test_an_adopted_position_is_found_again_even_without_its_stop(desk, alpaca, move_to, swarm):
    users_order(alpaca, "A", "buy", 30, limit_price=101)
    alpaca.next_day()
    swarm("adopt", "A")
    alpaca.next_day()
    alpaca.drop_orders("A")
    move_to("new")
    assert ours(desk.watch()) == {"A": 30} and [each["stop_price"] for each in alpaca.stops("A")] == [93.0]


def test_the_users_new_shares_are_not_taken_for_a_position_that_was_bought_out(desk, alpaca):
    desk.send("buy 30 A")
    alpaca.drop_orders("A")
    alpaca.hold("A", 0)
    alpaca.next_day()
    desk.watch()
    alpaca.hold("B", 60)  # which cost just as much
    assert ours(desk.watch()) == {} and not alpaca.stops("B")


@pytest.mark.parametrize("after", range(2, 8))
def test_fills_that_one_list_leaves_out_are_counted_once(desk, alpaca, after):
    alpaca.lie("orders", lambda rows: [], after=after)
    desk.send("short 40 A", "buy 20 B")
    assert ours(desk.watch()) == alpaca.held == {"A": -40, "B": 20} and len(alpaca.writes()) == 2


@pytest.mark.parametrize("lie", ["no positions", "half the shares", "the other side"])
def test_a_lost_database_and_a_wrong_list_together_cancel_no_stop(desk, alpaca, move_to, lie):
    desk.send("buy 30 A")
    alpaca.drop_orders("A")
    alpaca.next_day()
    desk.watch()
    move_to("new")
    alpaca.lie(*LIES[lie], 100)
    desk.try_to_watch()
    assert alpaca.covered("A") == 30 and "disagree" in desk.journal("warning")[0]["summary"]


def test_many_positions_of_the_users_take_few_requests(desk, alpaca, move_to):
    desk.send("buy 30 A")
    for number in range(40):
        alpaca.prices[name := f"Z{chr(65 + number // 26)}{chr(65 + number % 26)}"] = 10.0
        alpaca.hold(name, 3)
    alpaca.next_day()
    alpaca.drop_orders("A")
    move_to("new")
    before = len(alpaca.requests)
    assert ours(desk.watch()) == {"A": 30} == {"A": alpaca.covered("A")}
    assert len(alpaca.requests) - before < 30


def test_a_ticker_whose_orders_the_broker_will_not_look_up_costs_no_stop(desk, alpaca):
    desk.send("buy 30 A")
    alpaca.drop_orders("A")
    alpaca.hold("B", 5)
    alpaca.unknown_symbols = {"B"}
    assert ours(desk.watch()) == {"A": 30} and alpaca.covered("A") == 30
