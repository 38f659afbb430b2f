import pandas as pd
import pytest

from swarm_pipeline.core.home import Home
from swarm_pipeline.operations.live import execute
from swarm_pipeline.operations.trading import session_for
from swarm_pipeline.report import evidence
from swarm_pipeline.report.story import story
from swarm_pipeline.report.tables import table_rows
from swarm_pipeline.sources.generator import generate
from swarm_pipeline.store.tables.book import ORDERS, SIGNALS
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline.store.tables.quality import VERDICTS
from swarm_pipeline_tests.report.conftest import FIRST, LAST, fill_book
from swarm_pipeline_tests.stand_ins.openai import model_server  # noqa: F401

PEERS = """
import numpy as np
from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.market.feature import feature
from swarm_pipeline.market.prices import return_63d

@feature("return over its peers", "{:+.1%}", *return_63d.sources)
def over_peers(view):
    return view[return_63d] - view[return_63d].mean(axis=1, keepdims=True)

analyst = Scorecard("peers", "Likes leaders.", (Criterion(over_peers, bad=-1, good=1),))
"""


def test_the_quick_story_gives_the_reasons_of_the_whole_universe_and_history(home, store):
    generate(store, tickers=12, days=evidence.WARM_UP_DAYS + 200, seed=5)
    (home.path / "analysts").mkdir()
    (home.path / "analysts" / "peers.py").write_text(PEERS)
    book = fill_book(home, LAST, LAST)
    whole = table_rows(home, "signals", LAST).set_index(["ticker", "analyst"]).reason
    for ticker in ("SYN0002", "SYN0011"):
        told = story(home, book, ticker, LAST)
        assert told.signals.set_index("analyst").reason.to_dict() == whole[ticker].to_dict()
        assert {"sentiment", "peers", "damodaran"} <= set(told.evidence.analyst)


def test_a_live_day_is_told_as_it_was_after_a_revision_and_another_backfill(
    generated_home, store, swarm, read, set_clock
):
    set_clock(f"{FIRST} 09:35")
    store.upsert(VERDICTS, pd.DataFrame([{"date": FIRST, "table": "bars", "passed": True}]))
    execute(generated_home, fill_book(generated_home, FIRST, FIRST, live=True), FIRST)
    set_clock("2024-12-09 09:35")
    with session_for(generated_home) as session:
        session.look()
    book = fill_book(generated_home)
    ticker = book.store.read(ORDERS, FIRST, FIRST).ticker[0]
    before = {day: swarm("explain", ticker, "--date", day, "--json") for day in (FIRST, LAST)}
    filing = next(each for each in before[FIRST]["records"] if each["table"] == "fundamentals")
    assert before[FIRST]["orders"][0]["status"] == "approved" and before[FIRST]["labels"] == ["synthetic"]
    assert [each["kind"] for each in before[FIRST]["journal"]] == ["order", "fill"]

    store.replace(FUNDAMENTALS, store.read(FUNDAMENTALS).assign(net_income_ttm=-1e9, accession="revised"))
    store.replace(BARS, store.read(BARS).assign(volume=1234.0))
    fill_book(generated_home)
    assert swarm("explain", ticker, "--date", FIRST, "--json") == before[FIRST]
    assert swarm("explain", ticker, "--date", LAST, "--json")["records"] != before[LAST]["records"]
    page = read(f"/tickers/{ticker}?date={FIRST}")
    assert all(text in page for text in (filing["record"], *(each["reason"] for each in before[FIRST]["signals"])))


def test_a_reason_is_not_made_up_for_a_score_that_the_code_no_longer_gives(generated_home):
    book = fill_book(generated_home, LAST, LAST)
    stored = book.store.read(SIGNALS, analyst=["technical"])
    book.store.upsert(SIGNALS, stored.assign(score=stored.score / 2))
    told = story(generated_home, book, "SYN0001", LAST)
    assert told.signals.set_index("analyst").reason.technical == evidence.CHANGED
    assert "technical" not in set(told.evidence.analyst) and "fundamentals" in set(told.evidence.analyst)


@pytest.mark.usefixtures("generated_home")
def test_the_exact_prompt_and_answer_are_shown_as_text(model_server, swarm, read):  # noqa: F811
    said = "<img src=x onerror=alert(one)> \x1b[2J"
    model_server.respond = lambda *_: {"reason": said, "stance": "bullish", "confidence": 80}
    fill_book(Home.open(analysts="technical"), LAST, LAST)
    (exchange,) = swarm("explain", "SYN0001", "--date", LAST, "--json")["exchanges"]
    assert f"{exchange['system']}\n{exchange['prompt']}" in model_server.prompts
    printed = swarm("explain", "SYN0001", "--date", LAST, "--prompts")
    assert exchange["prompt"] in printed and exchange["reply"] in printed and "\x1b" not in printed
    page = read("/tickers/SYN0001")
    assert " ".join(exchange["prompt"].split()) in page and "<img src=x onerror=alert(one)>" in page
    tokens = model_server.prompt_tokens
    assert pd.Series(read("/analysts")).str.extract(r"([\d,]+) tokens")[0].str.replace(",", "").astype(int)[0] > tokens
