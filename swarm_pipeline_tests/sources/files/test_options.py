import pandas as pd
import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.kinds import import_files
from swarm_pipeline.store.tables.options import OPTION_CHAINS
from swarm_pipeline.store.tables.quality import REJECTS

HEADER = "session_date,ticker,expiry,right,strike,bid,ask,iv,last_trade_time\n"


@pytest.fixture
def imported(store, tmp_path):
    def run(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        import_files(store, "options", [tmp_path / name for name in files], ImportOptions())
        return store.read(OPTION_CHAINS).sort_values(list(OPTION_CHAINS.key))

    return run


def chain(filed, traded, contracts=20, bid=1):
    return HEADER + "".join(
        f"{filed},XYZ,2024-10-18,C,{100 + n},{bid},3,0.2,{traded}T15:59\n" for n in range(contracts)
    )


def test_only_real_quotes_are_kept(imported, store):
    rows = [
        "2024-09-12,XYZ,2024-09-20,P,90,0,0.05,0,",
        "2024-09-12,XYZ,2024-09-20,C,90,2,1,0.2,",
        "2024-09-12,XYZ,2024-09-20,C,95,0,0,0.2,",
        "2024-09-12,XYZ,2024-09-11,C,100,1,2,0.2,",
        "2024-09-12,XYZ,2024-09-20,C,105,oops,2,0.2,",
    ]
    closes = "date,ticker,current_price,close\n2024-09-12,XYZ,101,100\n2024-09-12,ABC,5,5\n"

    (quote,) = imported({"chain.csv": HEADER + "\n".join(rows), "underlying.csv": closes}).itertuples()

    assert (quote.right, quote.strike, quote.bid, quote.spot) == ("put", 90, 0, 100)
    assert pd.isna(quote.iv)
    assert set(store.read(REJECTS).reason) == {"ask is below bid", "bid 'oops' is not a number"}


def test_a_chain_is_dated_by_its_trades(imported):
    files = {
        "a.csv": chain("2024-09-04", "2024-09-04"),
        "the_same_after_midnight.csv": chain("2024-09-05", "2024-09-04", bid=2),
        "only_after_midnight.csv": chain("2024-09-10", "2024-09-09"),
        "thinly_traded.csv": chain("2024-09-12", "2024-09-11", contracts=2),
        "saved_on_saturday.csv": chain("2024-09-14", "2024-09-11", contracts=1),
    }

    quotes = imported(files)

    assert dict(quotes.date.dt.day.value_counts()) == {4: 20, 9: 20, 12: 2, 13: 1}
    assert set(quotes.bid) == {1}


def test_cboes_download(imported):
    text = (
        '\nXyz Corp,Last: 1450.81,Change:  3.85\n"Date: September 12, 2024 at 4:31 PM EDT",Bid: 1450\n'
        "Expiration Date,Calls,Last Sale,Bid,Ask,IV,Strike,Puts,Last Sale,Bid,Ask,IV\n"
        "Fri Sep 20 2024,XYZ240920C01450000,5,4,6,0.2,1450.00,XYZ240920P01450000,8,7,9,0.3\n"
    )

    quotes = imported({"quotedata.csv": text})

    assert quotes[["right", "bid", "last", "iv"]].to_numpy().tolist() == [["call", 4, 5, 0.2], ["put", 7, 8, 0.3]]
    assert set(zip(quotes.date, quotes.ticker, quotes.spot, strict=True)) == {
        (pd.Timestamp("2024-09-12"), "XYZ", 1450.81)
    }


@pytest.mark.parametrize(("name", "day"), [("calls_2024-09-20.csv", 11), ("calls_2024-09-12.csv", 12)])
def test_yfinances_frame(imported, name, day):
    text = (
        ",contractSymbol,lastTradeDate,strike,lastPrice,bid,ask,openInterest,impliedVolatility\n"
        "0,XYZ240920C00102500,2024-09-11 19:59:00+00:00,102.5,1.1,1,1.2,40,0.00001\n"
        "1,XYZ1240920C00102500,2024-09-11 19:59:00+00:00,102.5,9,8,10,3,0.4\n"
    )

    (quote,) = imported({name: text}).itertuples()

    assert (quote.ticker, quote.date.day, quote.expiry.day, quote.strike, quote.ask) == ("XYZ", day, 20, 102.5, 1.2)
    assert pd.isna(quote.iv)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("expiry,right,strike,bid,ask\n2024-09-20,C,100,1,2\n", "does not say when"),
        ("date,right,strike,bid,ask\n2024-09-12,C,100,1,2\n", "no column for expiry"),
        ("date,close\n2024-09-12,100\n", "no column for bid, ask"),
    ],
)
def test_an_unusable_file_is_refused(imported, text, words):
    with pytest.raises(SwarmError, match=words):
        imported({"XYZ.csv": text})


def test_real_chains(real_data, store):
    daily = real_data / "options" / "spy_cboe_daily_2026"
    names = ("2026-07-22.csv.gz", "2026-07-23.csv.gz", "2026-08-07.csv.gz", "underlying.csv")
    paths = [*(daily / name for name in names), real_data / "options" / "spy_cboe_quotedata"]

    import_files(store, "options", paths, ImportOptions())

    quotes = store.read(OPTION_CHAINS)
    spots = {"2023-09-14": 450.81, "2025-05-16": 589.25, "2026-07-22": 747.41, "2026-08-06": 768.56}
    assert dict(quotes.groupby(quotes.date.astype("str")).spot.first()) == spots
    assert (quotes.date == "2023-09-14").sum() == 2 * 3646
    assert quotes.iv.min() > 0 and store.read(REJECTS).empty
