"""Everything that a home keeps in SQL, on a real PostgreSQL."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import sqlalchemy as sa

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.dossier.memory.experience import journalled
from swarm_pipeline.live.access import account_store, session_for
from swarm_pipeline.live.lock import Busy
from swarm_pipeline.store import lessons, studies, trials
from swarm_pipeline.store.answers import AnswerStore, Exchange, Spend
from swarm_pipeline_tests.cluster import servers
from swarm_pipeline_tests.live.desk import alpaca, desk  # noqa: F401

pytestmark = pytest.mark.skipif(
    not os.environ.get("SWARM_TEST_CLUSTER"), reason="set SWARM_TEST_CLUSTER=1; needs PostgreSQL, Redis"
)
DAY = date(2024, 3, 14)


@pytest.fixture(scope="module")
def url():
    with servers() as addresses:
        yield addresses["SWARM_DATABASE_URL"]


@pytest.fixture(autouse=True)
def database(url, home, monkeypatch):
    monkeypatch.setenv("SWARM_DATABASE_URL", url)
    with sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(sa.text("drop schema public cascade; create schema public"))
        yield connection
    assert not (home.data / "swarm.db").exists()


def test_an_account_is_traded_halted_and_verified(desk, alpaca, swarm, database):  # noqa: F811
    desk.send("buy 50 A", "short 20 B")
    assert desk.send("buy 50 A")[0].status == "already sent"
    swarm("flatten")
    assert not alpaca.held and "flattened" in swarm("status", "--json")["halted"]
    assert len(swarm("journal", "bought", "--date", DAY, "--json")) == 2 and "intact" in swarm("verify")
    assert [each.date for each in account_store(Home.open()).equity_history()] == [DAY]
    assert sorted(each.kind for each in journalled(Home.open())) == ["failure", "trade", "trade"]
    database.execute(sa.text("update journal set summary = 'x' where sequence = 2"))
    assert "row 2 has been edited" in swarm("verify", status=1)


def test_writers_that_race_leave_one_chain():
    store = account_store(Home.open())

    def write(number):
        store.record_run(f"routine {number // 8}", "ok")
        store.note("state", f"row\0{number}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(80)))
    assert store.journal.verify()[::2] == (80, None)


def test_another_machine_waits_for_the_account(tmp_path):
    other = Home.open(tmp_path / "other")  # it shares no lock file
    with session_for(Home.open()), pytest.raises(Busy), session_for(other, wait=0):
        pass
    with session_for(other, wait=0) as session:
        session.look()


def test_a_database_that_is_missing_is_named_without_its_password(swarm, monkeypatch, url):
    monkeypatch.setenv("SWARM_DATABASE_URL", f"{url}-missing")
    said = swarm("status", status=1)
    assert "SWARM_DATABASE_URL" in said and "not-for-logs" not in said


def test_answers_and_their_budget():
    store = AnswerStore(Home.open())
    store.add(
        [
            Exchange("k", "run", "now", "m", "s", "p", failure="down"),
            Exchange("k", "run", "now", "m", "s", "p\0", "a\0"),
        ]
    )
    assert store.find(["k"])["k"].reply.startswith("a")
    for _ in range(2):
        store.open_day(DAY)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: store.charge(DAY, Spend(1, 10), Spend(5, 1000)), range(16))) == 5
    assert store.spend_by_day() == {DAY: Spend(5, 50)}


def test_trials_studies_and_notes():
    home, trial = Home.open(), trials.Trial("settings", DAY, DAY, "swing")
    assert [trials.record_trials(home, [trial], book) for book in (None, None, "book")] == [1, 1, 1]
    assert trials.count_trials(home, calendar.now()) == len(trials.read_trials(home)) == 1

    studies.add_study(home, "first", "{}", "hash")
    studies.add_outcome(home, "first", "[]")
    with pytest.raises(SwarmError, match="registered already"):
        studies.add_study(home, "first", "{}", "hash")
    assert studies.stored_studies(home) == [("first", "{}", "hash", ["[]"])]

    assert [lessons.keep_notes(home, [lessons.Passage("a.md", text, None)]) for text in ("a", "b\0")] == [
        (1, 0),
        (1, 1),
    ]
    assert [each.text for each in lessons.stored_notes(home) if each.known_at(calendar.now())] == ["b"]
