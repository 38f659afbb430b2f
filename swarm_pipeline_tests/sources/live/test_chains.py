import pandas as pd

from swarm_pipeline.store.tables.options import OPTION_CHAINS
from swarm_pipeline.store.tables.quality import OUTAGES, REJECTS
from swarm_pipeline_tests.stand_ins.market import Listing


def test_a_chain_is_dated_by_its_session_and_keeps_only_real_quotes(refresh, provider, store):
    service = provider(Listing("SPY", quotes={("P", 90): (0, 0), ("C", 110): (0, 0.05), ("C", 90): (2, 1)}))
    service.page_size = 5

    refresh("options", ["AAA"], option_days=10)

    chain = store.read(OPTION_CHAINS)
    assert set(chain.date) == {pd.Timestamp("2024-09-11")}
    assert set(chain.expiry) == set(pd.to_datetime(["2024-09-13", "2024-09-20"]))
    assert set(zip(chain.right, chain.strike, strict=True)) == {
        ("call", 100),
        ("call", 110),
        ("put", 100),
        ("put", 110),
    }
    assert list(chain["last"].isna()) == list(chain.bid == 0), "a week-old trade is no price"
    assert set(store.read(REJECTS).reason) == {"ask is below bid"}


def test_a_chain_of_zeros_is_an_outage(refresh, provider, store):
    provider(Listing("SPY", quotes={(right, strike): (0, 0) for right in "CP" for strike in (90, 100, 110)}))

    report = refresh("options", ["SPY"], option_days=5)

    assert store.read(OPTION_CHAINS).empty
    assert list(store.read(OUTAGES).table) == ["option_chains"]
    assert "no current option quotes" in report.summary()[0]


def test_a_ticker_without_options_stops_no_other(refresh, provider, store):
    service = provider("BARE")
    service.listings["BARE"].chain = list

    refresh("options", ["SPY"], option_tickers=["BARE", "SPY"], option_days=5)

    assert set(store.read(OPTION_CHAINS).ticker) == {"SPY"}
    assert list(store.read(OUTAGES).ticker) == ["BARE"]

    service.listings["BARE"].chain = Listing("BARE").chain
    refresh("options", ["SPY"], option_tickers=["BARE", "SPY"], option_days=5)
    assert store.read(OUTAGES).empty


def test_a_past_day_asks_for_no_chain(refresh, provider):
    service = provider()

    refresh("options", ["SPY"], "2024-09-11")

    assert service.count() == 0
