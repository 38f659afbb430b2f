import json

import pandas as pd
import pytest

from swarm_pipeline.store.tables.options import OPTION_CHAINS
from swarm_pipeline.store.tables.prices import ACTIONS, BARS
from swarm_pipeline.store.tables.quality import REJECTS
from swarm_pipeline_tests.stand_ins.server import Reply
from swarm_pipeline_tests.stand_ins.yahoo import Yahoo


@pytest.fixture
def replay(real_data, refresh, serve, set_clock):
    """Has Yahoo answer with a recorded reply, on the morning after it was recorded."""
    set_clock("2025-10-30 09:26")
    yahoo = serve(Yahoo())

    def answer(name, matching):
        body = (real_data / "yahoo" / "raw_responses" / name).read_bytes()
        yahoo.fail(Reply(body), matching)
        return json.loads(body)

    return answer


@pytest.mark.parametrize(("ticker", "close", "dividend"), [("AAPL", 269.70, 0.26), ("MSFT", 541.55, 0.83)])
def test_a_real_chart(replay, refresh, store, ticker, close, dividend):
    replay(f"history_chart_{ticker}.json", f"chart/{ticker}")

    refresh("bars", [ticker])

    bars = store.read(BARS, ticker=[ticker]).sort_values("date")
    assert (len(bars), bars.date.iloc[-1], bars.close.iloc[-1]) == (127, pd.Timestamp("2025-10-29"), close)
    assert bars.as_traded.all() and store.read(REJECTS).empty
    assert list(store.read(ACTIONS).dividend) == [dividend, dividend]


def test_a_real_chain(replay, refresh, store):
    (reply,) = replay("options_v7_AAPL.json", "options/AAPL")["optionChain"]["result"]

    refresh("options", ["AAPL"], option_tickers=["AAPL"], option_days=2)

    chain = store.read(OPTION_CHAINS).set_index(["right", "strike"])
    assert len(chain) == sum(bool(each.get("ask")) for side in ("calls", "puts") for each in reply["options"][0][side])
    call = chain.loc["call", 125]
    assert (call.date, call.expiry) == (pd.Timestamp("2025-10-29"), pd.Timestamp("2025-10-31"))
    assert (call.bid, call.ask, call.spot) == (143.5, 145.45, 269.7)
