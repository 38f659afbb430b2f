import zipfile

import pandas as pd
import pytest

from swarm_pipeline.store.tables.intraday import INTRADAY_BARS
from swarm_pipeline.store.tables.prices import BARS


def minutes(start="2024-11-29 09:28", count=14, every="1min"):
    times = pd.date_range(start, periods=count, freq=every)
    prices = 100.0 + pd.RangeIndex(count)
    return pd.DataFrame(
        {"datetime": times, "open": prices, "high": prices + 2, "low": prices - 1, "close": prices + 1, "volume": 10}
    )


def imported(swarm, store, file, rows, *options, **status):
    rows.to_csv(file, index=False)
    printed = swarm("import", "bars", file, *options, **status)
    return store.read(INTRADAY_BARS).sort_values("time").drop(columns=["date", "source"]).values.tolist(), printed


JOINED = [
    ["09:30", "IBM", 102, 108, 101, 107, 50],
    ["09:35", "IBM", 107, 113, 106, 112, 50],
    ["09:40", "IBM", 112, 115, 111, 114, 20],
]
LAYOUTS = {
    "local": lambda rows: rows,
    "utc": lambda rows: rows.assign(datetime=(rows.datetime + pd.Timedelta(hours=5)).dt.strftime("%FT%TZ")),
    "epoch": lambda rows: rows.assign(datetime=(rows.datetime - pd.Timestamp("1969-12-31 19:00")).dt.total_seconds()),
    "two columns": lambda rows: rows.assign(date="11/29/2024", time=rows.datetime.dt.strftime("%H%M")).iloc[::-1, 1:],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_minutes_become_five_minute_bars_of_the_regular_session(swarm, store, tmp_path, layout):
    assert imported(swarm, store, tmp_path / "IBM.csv", LAYOUTS[layout](minutes()))[0] == JOINED
    assert store.read(BARS).empty


def test_leans_files_need_no_header(swarm, store, tmp_path):
    rows = minutes().assign(datetime=lambda rows: (rows.datetime - rows.datetime.dt.normalize()).dt.seconds * 1000)
    rows[["open", "high", "low", "close"]] *= 10_000
    with zipfile.ZipFile(tmp_path / "20241129_trade.zip", "w") as archive:
        archive.writestr("20241129_ibm_minute_trade.csv", rows.to_csv(index=False, header=False))
    swarm("import", "bars", tmp_path / "20241129_trade.zip")
    assert store.read(INTRADAY_BARS).sort_values("time").drop(columns=["date", "source"]).values.tolist() == JOINED


def test_bars_after_an_early_close_and_unfinished_ones_are_left_out(swarm, store, tmp_path, set_clock):
    rows = minutes("2024-11-29 12:45", 6, "5min")
    set_clock("2024-11-29 12:57")
    assert [bar[0] for bar in imported(swarm, store, tmp_path / "A.csv", rows)[0]] == ["12:45", "12:50"]
    set_clock("2024-11-29 18:00")
    assert [bar[0] for bar in imported(swarm, store, tmp_path / "A.csv", rows)[0]] == ["12:45", "12:50", "12:55"]


def test_a_bad_minute_keeps_its_bar_out(swarm, store, tmp_path):
    rows = minutes()
    rows.loc[4, "close"] = 1.0
    bars, printed = imported(swarm, store, tmp_path / "IBM.csv", rows)
    assert bars == JOINED[1:] and "outside the low and high" in printed


@pytest.mark.parametrize("every", ["2min", "15min", "1h"])
def test_other_lengths_are_refused(swarm, store, tmp_path, every):
    assert "five-minute or one-minute" in imported(swarm, store, tmp_path / "A.csv", minutes(every=every), status=1)[1]
