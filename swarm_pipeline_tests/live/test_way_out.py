"""Faulty settings and broken plug-ins cost only what uses them, and never `swarm halt` or `swarm flatten`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from swarm_pipeline.core.home import Home
from swarm_pipeline.live.access import account_store
from swarm_pipeline.store.trading_store import TradingStore

PRESET = """
from swarm_pipeline.core.settings.presets import Preset
from swarm_pipeline.strategies.stocks.strategy import Stocks
preset = Preset("mine", Stocks())
"""


def write(home, name, text):
    (file := home.path / name).parent.mkdir(exist_ok=True)
    file.write_text(text)


@pytest.mark.parametrize(
    "settings",
    [
        'broker = "alpaca"\n[limits]\nmax_position = 7\nspelling = 1',
        'tickers = ["A",\nbroker = "alpaca"\n[limits\nbroker = "simulated"',
        'broker = "alpaca"\npreset = "swign"\nlimits = 3',
    ],
)
def test_faulty_settings_do_not_bar_the_way_out(home, desk, alpaca, swarm, monkeypatch, settings):
    desk.send("buy 30 A")
    monkeypatch.delenv("SWARM_BROKER")
    write(home, "swarm.toml", settings)
    write(home, ".env", "SWARM_WORKERS=many")
    swarm("status", status=1)
    assert "Entries in alpaca-paper are halted" in swarm("halt")
    assert TradingStore(home, "alpaca-paper").halt()
    swarm("flatten")
    assert not alpaca.held


@pytest.mark.parametrize("settings", ['brokr = "alpaca"', "broker = alpaca", 'broker = "alpaca"\nbroker = "simulated"'])
def test_the_broker_is_not_guessed(home, desk, alpaca, swarm, monkeypatch, settings):
    desk.send("buy 30 A")
    monkeypatch.delenv("SWARM_BROKER")
    write(home, "swarm.toml", settings)
    assert "SWARM_BROKER=alpaca" in swarm("flatten", status=1) and alpaca.held


def test_the_account_of_a_preset_with_its_own_keys_is_not_guessed(home, desk, alpaca, swarm):
    write(home, ".env", "DEBATE_ALPACA_API_KEY=other\nDEBATE_ALPACA_SECRET_KEY=other")
    TradingStore(home, "alpaca-paper-debate").save(account_store(Home.open()).state(), [], [])
    write(home, "swarm.toml", 'preset = "debat"')
    assert "--preset" in swarm("halt", status=1)
    assert "alpaca-paper-debate" in swarm("halt", "--preset", "debate")


def test_a_broken_strategy_keeps_its_positions_and_stops_only_itself(home, desk, alpaca, swarm):
    write(home, "strategies/own.py", PRESET)
    desk.send("buy 30 A", preset="mine")
    write(home, "strategies/own.py", PRESET + "1 / 0")
    write(home, "swarm.toml", "[mine]\ncount = 2")
    alpaca.drop_orders("A")
    swarm("monitor", "--once")
    with desk.session() as session:
        session.look()
        assert alpaca.covered("A") == 30 and not session.own_account().positions["A"].managed

    write(home, "swarm.toml", 'preset = "mine"\n[mine]\ncount = 2')
    assert "own.py, line 5, is broken" in " ".join(swarm("monitor", "--once", status=1).split())
    swarm("flatten")
    assert not alpaca.held


def test_a_broken_strategy_excuses_no_misspelt_table(home, swarm):
    write(home, "strategies/own.py", "1 / 0")
    write(home, "swarm.toml", "[limts]\nmax_position = 0.01")
    assert "limts" in swarm("status", status=1)


def test_a_broken_broker_can_be_halted_and_costs_no_other(home, swarm):
    write(home, "brokers/mine.py", 'from swarm_pipeline.brokers.registry import Broker\nbroker = Broker("mine")')
    write(home, "brokers/other.py", "1 / 0")
    write(home, "swarm.toml", 'broker = "mine"')
    swarm("monitor", "--once")
    write(home, "brokers/mine.py", "1 / 0")
    assert "Entries in mine are halted" in swarm("halt")


def test_a_broken_analyst_stops_only_a_roster_that_has_it(home, swarm):
    write(home, "analysts/mine.py", "1 / 0")
    assert "is broken" in swarm("analysts", status=1)
    write(home, "swarm.toml", 'analysts = ["buffett"]')
    assert "buffett" in swarm("analysts")


def test_a_simulated_account_whose_database_is_damaged_shows_no_made_up_balance(home, swarm):
    swarm("status")
    for file in home.data.glob("swarm.db*"):
        file.write_bytes(b"no database" * 1000)
    said = swarm("status", status=1)
    assert "database" in said and "100,000" not in said


def test_threads_that_write_together_journal_each_event_once(home):
    store = account_store(home)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: store.note("state", f"row {number}"), range(80)))
    assert store.journal.verify()[::2] == (80, None)
