import json

import pandas as pd
import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.kinds import import_files
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline_tests.sources.bars.quotes import PRICES, adjusted, split_adjusted, stored, total_returns, traded

STOCK = traded(40, splits={15: 4}, dividends={5: 0.82})


def load(store, *paths, **options):
    return import_files(store, "bars", paths, ImportOptions(**options))


def test_every_providers_layout_gives_the_same_bars(store, tmp_path):
    bar = {"o": 10.5, "h": 11.25, "l": 10.0, "c": 11.0, "v": 1200, "t": "2024-01-16T05:00:00Z", "n": 9, "vw": 10.7}
    quote = {"open": [10.5], "high": [11.25], "low": [10.0], "close": [11.0], "volume": [1200]}
    meta = {"symbol": "L", "exchangeTimezoneName": "America/New_York"}
    files = {
        "A.csv": "Date,Open,High,Low,Close,Adj Close,Volume\n2024-01-16,10.5,11.25,10,11,11,1200\n"
        "2024-01-15,null,null,null,null,null,null\n",
        "two.csv": "Price,Close,Close,High,High,Low,Low,Open,Open,Volume,Volume\nTicker,B,C,B,C,B,C,B,C,B,C\n"
        "Date,,,,,,,,,,\n2024-01-12,,,,,,,,,,\n2024-01-16,11,11,11.25,11.25,10,10,10.5,10.5,1200,1200\n",
        "grouped.csv": "Ticker,D,D,D,D,D\nPrice,Open,High,Low,Close,Volume\n"
        "Date,,,,,\n2024-01-16,10.5,11.25,10,11,1200\n",
        "stooq.txt": "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>\n"
        "E.US,D,20240116,000000,10.5,11.25,10,11,1200,0\n",
        "f_us_d.csv": "Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie,Wolumen\n2024-01-16,10.5,11.25,10,11,1200\n",
        "G.csv": "Date,Close/Last,Volume,Open,High,Low\n01/16/2024,$11.00,1200,$10.50,$11.25,$10.00\n",
        "alpaca.csv": "symbol,timestamp,open,high,low,close,volume,trade_count,vwap\n"
        "H,2024-01-16 05:00:00+00:00,10.5,11.25,10,11,1200,9,10.7\n",
        "many.json": json.dumps({"bars": {"I": [bar], "J": [bar]}, "next_page_token": None}),
        "one.json": json.dumps({"bars": [bar], "symbol": "K", "next_page_token": None}),
        "chart.json": json.dumps(
            {"chart": {"result": [{"meta": meta, "timestamp": [1705415400], "indicators": {"quote": [quote]}}]}}
        ),
    }
    (folder := tmp_path / "files").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    wide = pd.DataFrame({(name.title(), "M"): values for name, values in quote.items()}, pd.to_datetime(["2024-01-16"]))
    wide.rename_axis("Date").rename_axis(columns=["Price", "Ticker"]).to_parquet(folder / "wide.parquet")
    wide.rename(columns={"M": "N"}).rename_axis("Date").rename_axis(columns=["Price", "Ticker"]).to_excel(
        folder / "wide.xlsx"
    )

    bars, _ = load(store, folder)
    rows = stored(store)
    assert "".join(rows.ticker) == "ABCDEFGHIJKLMN"
    assert rows[["date", *quote]].drop_duplicates().to_numpy().tolist() == [
        [pd.Timestamp("2024-01-16"), 10.5, 11.25, 10, 11, 1200]
    ]
    assert bars.rejected.empty


def test_actions_may_come_in_files_of_their_own(store, tmp_path):
    (folder := tmp_path / "files").mkdir()
    prices = split_adjusted(STOCK).drop(columns=["ticker", "split", "dividend"])
    prices.to_parquet(folder / "AAA.parquet")
    prices.to_csv(folder / "BBB.csv", index=False)
    actions = {"type": ["dividend", "split"], "ratio": [None, 4], "cash_amount": [0.205, None]}
    pd.DataFrame({"ticker": "AAA", "ex_date": STOCK.date[[5, 15]], **actions}).to_parquet(folder / "actions.parquet")
    (folder / "BBB_splits.csv").write_text(f"Date,Stock Splits\n{STOCK.date[15]:%Y-%m-%d},4:1\n")
    load(store, folder)
    rows = stored(store)
    assert list(rows.close) == list(STOCK.close) * 2
    assert list(rows.dividend) == list(STOCK.dividend) * 2
    with pytest.raises(SwarmError, match="Import both in one command"):
        load(store, folder / "actions.parquet")


def test_files_of_one_ticker_are_joined_whatever_their_basis(store, tmp_path):
    yahoo = split_adjusted(STOCK)
    parts = {"old": split_adjusted(STOCK[:12]), "a": yahoo[8:14], "b": yahoo[14:30], "new": adjusted(STOCK)[3:]}
    for name, rows in parts.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    bars, _ = load(store, *(tmp_path / f"{name}.csv" for name in parts))
    assert bars.rejected.empty
    assert total_returns(stored(store)) == pytest.approx(total_returns(STOCK))


def test_an_empty_split_column_lists_nothing(store, tmp_path):
    split_adjusted(STOCK).assign(split=None).to_csv(tmp_path / "A.csv", index=False)
    notes = []
    load(store, tmp_path / "A.csv", note=notes.append)
    assert not store.read(BARS).as_traded.any()
    assert "split basis is unknown" in notes[0]


@pytest.mark.parametrize(("every", "message"), [("30min", "bars of 30 minutes"), ("W-MON", "weekly or monthly")])
def test_only_daily_bars_are_taken_and_a_refusal_stores_nothing(store, tmp_path, every, message):
    STOCK.to_csv(tmp_path / "A.csv", index=False)
    STOCK.assign(date=pd.date_range("2024-01-02 09:30", periods=40, freq=every)).to_csv(tmp_path / "B.csv", index=False)
    with pytest.raises(SwarmError, match=message):
        load(store, tmp_path / "A.csv", tmp_path / "B.csv")
    assert store.version(BARS) is None


def test_an_unfinished_bar_is_kept_out(store, tmp_path, set_clock):
    set_clock("2024-01-04 15:59")
    STOCK[:3].to_csv(tmp_path / "A.csv", index=False)
    assert list(load(store, tmp_path / "A.csv")[0].rejected.reason) == ["the day's trading has not finished"]


@pytest.mark.parametrize(
    "folder", ["yahoo_actions_2020_2024", "yfinance_actions_2020_2025", "megacap_parquet_2010_2026"]
)
def test_real_prices_come_back_as_traded(store, real_data, folder):
    load(store, *(real_data / "bars" / folder).rglob("AAPL.*"))
    rows = stored(store).set_index("date")
    assert list(rows.loc["2020-08-28", [*PRICES, "volume"]]) == [504.05, 505.77, 498.31, 499.23, 46_907_500]
    assert (rows.dividend["2020-08-07"], rows["split"]["2020-08-31"]) == (0.82, 4)


def test_real_crashes_are_kept(store, real_data):
    folder = real_data / "bars" / "yahoo_adjclose_1990_2024"
    bars, _ = load(store, *(folder / f"{ticker}.csv.gz" for ticker in ("OXY", "AMD", "NFLX", "AAPL", "MO")))
    assert bars.rejected.empty


@pytest.mark.parametrize("fixed", [False, True])
def test_real_errors_are_flagged_and_their_repairs_are_not(store, real_data, fixed):
    folder = real_data / "yahoo" / "yfinance_repair_cases"
    cases = [
        path for fault in ("stock-split", "100x-error") for path in folder.glob(f"*{fault}{'-fixed' * fixed}.csv.gz")
    ]
    rejected = load(store, *cases, *folder.glob("*no-bad-divs*"))[0].rejected
    flagged = set(rejected.ticker[rejected.reason.str.contains("the price moves")])
    assert len(cases) == 9
    assert flagged == (set() if fixed else {path.name.split("-1d")[0] for path in cases})
