"""The whole path on real bars, filings and news."""

import json

import pandas as pd

from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline_tests.accounting import rebuilding_error

SETS = {
    "bars": "bars/yahoo_actions_2020_2024",
    "edgar": "edgar",
    "news": "news/alphavantage_2022_2025",
    "universe": "universe/constituents.csv",
}


def test_real_files_become_orders_that_add_up(real_data, home, swarm, tmp_path, monkeypatch):
    for kind, path in SETS.items():
        swarm("import", kind, real_data / path)
    assert swarm("show", "bars", "--ticker", "AAPL", "--date", "2020-08-28", "--json")[0]["close"] == 499.23
    for row in pd.read_csv(real_data / "edgar/expected.csv").itertuples():
        (shown,) = swarm("show", "fundamentals", "--ticker", row.ticker, "--date", row.as_of, "--json")
        assert shown[row.field] == (None if pd.isna(row.value) else row.value), row

    closes = Store(home.data).read(BARS).pivot(index="date", columns="ticker", values="close")
    for shorts, actions in (("1", {"buy", "sell", "short", "cover"}), ("0", {"buy", "sell"})):
        monkeypatch.setenv("SWARM_ALLOW_SHORTS", shorts)
        swarm("backtest", "--start", "2021-01-04", "--end", "2024-09-12", "--out", tmp_path / shorts)
        cash = json.loads((tmp_path / shorts / "summary.json").read_text())["starting_cash"]
        assert set(pd.read_csv(tmp_path / shorts / "fills.csv").action) == actions
        assert rebuilding_error(tmp_path / shorts, closes, cash) < 0.005

    year = "--start", "2023-01-01", "--end", "2023-12-31"
    swarm("backtest", *year, "--out", tmp_path / "year")
    swarm("backfill", *year)
    tested, filled = pd.read_csv(tmp_path / "year/orders.csv"), pd.DataFrame(swarm("show", "orders", "--json"))
    pd.testing.assert_frame_equal(filled[tested.columns], tested, check_dtype=False)
    assert "Votes" in swarm("run", "--date", "2024-09-12")
