"""Whatever fails and wherever the process dies, running again leaves one order and a stop for each share."""

import itertools
import json
import os
import random
import signal
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
import requests

from swarm_pipeline.core.home import Home
from swarm_pipeline.core.orders import Action
from swarm_pipeline.execution.alpaca import api
from swarm_pipeline.execution.alpaca.broker import AlpacaBroker
from swarm_pipeline.execution.broker import BrokerDown
from swarm_pipeline.execution.monitor import watch
from swarm_pipeline.execution.records import Records
from swarm_pipeline.execution.session import Session
from swarm_pipeline.operations.trading import account_store, endpoint_of
from swarm_pipeline.portfolio.targets import Wish
from swarm_pipeline.store.account_state import State
from swarm_pipeline_tests.builders import market, quote
from swarm_pipeline_tests.execution.desk import point_at
from swarm_pipeline_tests.stand_ins.alpaca_trading import AlpacaTrading
from swarm_pipeline_tests.stand_ins.server import Reply, Request

CASES, FIRST_SEED = int(os.environ.get("SWARM_FAULT_CASES", 250)), int(os.environ.get("SWARM_FAULT_SEED", 0))


def killed_at(step, url, work):
    """Runs `work` in a child that is killed after its `step`th commit or write. Returns whether it got that far."""
    account_store(Home.open()).journal.engine.dispose()
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        assert status in (0, signal.SIGKILL)
        return bool(status)
    try:
        steps, commit, send = itertools.count(1), Records.commit, requests.Session.request

        def passing(result, counts=True):
            if counts and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        Records.commit = lambda records: passing(commit(records))
        requests.Session.request = lambda self, method, *a, **k: passing(
            send(self, method, *a, **k), method.upper() != "GET"
        )
        api.pause = lambda seconds: requests.get(f"{url}/v2/wait?seconds={seconds}")
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_each_step_of_a_trim_and_an_entry(desk, alpaca):
    desk.send("buy 70 A")
    for step in itertools.count(1):
        alpaca.next_day()
        died = killed_at(step, alpaca.url, lambda: desk.send("sell 2 A", "buy 3 B"))
        desk.send("sell 2 A", "buy 3 B")
        assert alpaca.held == {"A": 70 - 2 * step, "B": 3 * step} == {each: alpaca.covered(each) for each in "AB"}
        assert len(alpaca.entries("B")) == step
        if not died:
            break
    journal = account_store(Home.open()).journal
    assert step > 10 and not journal.verify().problem
    assert sum(row["detail"]["quantity"] for row in journal.search(kinds=["fill"])) == sum(alpaca.held.values())


class Crash(BaseException):
    pass


class MemoryStore:
    """The state survives a crash only as far as it was saved."""

    def __init__(self):
        self.saved, self.halted = "{}", None

    def state(self):
        return State.model_validate_json(self.saved)

    def save(self, state, *_):
        self.saved = state.model_dump_json()

    def halt(self):
        return self.halted

    def set_halt(self, halt, _):
        self.halted = halt


class Wire:
    """Takes alpaca-py's requests straight to the stand-in, and loses some on the way there or back."""

    def __init__(self, alpaca, chance):
        self.alpaca, self.chance, self.faults, self.crash_in = alpaca, chance, 0, -1

    def request(self, method, url, **options):
        self.crash_in -= 1
        if self.chance.random() < self.faults:
            raise requests.ConnectTimeout
        params = {name: [str(value)] for name, value in (options.get("params") or {}).items()}
        answer = self.alpaca.answer(
            Request(method, "", urlsplit(url).path, params, {}, json.dumps(options.get("json")))
        )
        if not self.crash_in:
            raise Crash
        if self.chance.random() < self.faults:
            raise requests.ReadTimeout
        answer, reply = answer if isinstance(answer, Reply) else Reply(answer), requests.Response()
        reply.status_code, reply.encoding = answer.status, "ascii"
        reply._content = json.dumps(answer.body).encode() if answer.body != b"" else b""
        return reply


def play(seed, home, endpoint, monkeypatch):
    chance, alpaca, store = random.Random(seed), AlpacaTrading(A=100.0, B=50.0), MemoryStore()
    wire, users = Wire(alpaca, chance), chance.choice([0, 0, 0, 7])
    monkeypatch.setattr(api, "pause", alpaca.wait)
    alpaca.hold("B", users) if users else None

    def act(wishes):
        records = Records(store)
        broker = AlpacaBroker(home, endpoint, records)
        broker.api.trading._session = broker.api.data._session = wire
        session = Session(home, broker, records)
        watch(session)
        if wishes:
            session.send(
                wishes, market(*(quote(*each) for each in alpaca.prices.items()), date=session.clock.day), "swing"
            )
        records.commit()

    for _ in range(3):
        wishes = [
            Wish(each, chance.choice(list(Action)), chance.randint(1, 40), "") for each in chance.choices("AB", k=2)
        ]
        wishes = list({wish[:2]: wish for wish in wishes}.values())
        alpaca.mishaps = chance.sample(["lost_reply", "partial", "fill_beats_cancel", "lag", "no_legs", "reject"], 2)
        wire.faults, wire.crash_in = chance.choice([0, 0.1, 0.4]), chance.randint(1, 50)
        with suppress(Crash, BrokerDown):
            act(wishes)
        if chance.random() < 0.2:
            alpaca.drop_orders(chance.choice("AB"))
        wire.faults, wire.crash_in = 0, -1
        act(wishes)
        alpaca.mishaps = []
        alpaca.move(**{each: round(price * chance.uniform(0.88, 1.14), 2) for each, price in alpaca.prices.items()})
        alpaca.wait(61)
        act([])

        for symbol in "AB":
            ours = alpaca.held.get(symbol, 0) - users * (symbol == "B")
            assert alpaca.covered(symbol) == ours, f"seed {seed}: {symbol}"
            assert not (users and symbol == "B" and ours < 0), f"seed {seed} sold the user's shares"
            sent = [(each["submitted_at"].date(), each["side"]) for each in alpaca.entries(symbol)]
            assert len(sent) == len(set(sent)), f"seed {seed} doubled an entry"
        alpaca.next_day()
    return len(alpaca.orders)


def test_random_faults_and_crashes(home, monkeypatch):
    point_at("http://127.0.0.1", monkeypatch)
    home = Home.open()
    orders = [play(seed, home, endpoint_of(home), monkeypatch) for seed in range(FIRST_SEED, FIRST_SEED + CASES)]
    assert sum(orders) > 5 * CASES
