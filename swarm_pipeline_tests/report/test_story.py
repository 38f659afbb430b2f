from swarm_pipeline.report import evidence
from swarm_pipeline.report.story import story
from swarm_pipeline.report.tables import table_rows
from swarm_pipeline.sources.generator import generate
from swarm_pipeline.store.tables.book import SIGNALS
from swarm_pipeline_tests.report.conftest import LAST, fill_book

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
    for ticker in ("SYNAB", "SYNAK"):
        told = story(home, book, ticker, LAST)
        assert told.signals.set_index("analyst").reason.to_dict() == whole[ticker].to_dict()
        assert {"sentiment", "peers", "damodaran"} <= set(told.evidence.analyst)


def test_a_reason_is_not_made_up_for_a_score_that_the_code_no_longer_gives(generated_home):
    book = fill_book(generated_home, LAST, LAST)
    stored = book.store.read(SIGNALS, analyst=["technical"])
    book.store.upsert(SIGNALS, stored.assign(score=stored.score / 2))
    told = story(generated_home, book, "SYNAA", LAST)
    assert told.signals.set_index("analyst").reason.technical == evidence.CHANGED
    assert "technical" not in set(told.evidence.analyst) and "fundamentals" in set(told.evidence.analyst)
