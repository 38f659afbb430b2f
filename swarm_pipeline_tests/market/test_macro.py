from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_pipeline.market import macro
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.macro import MACRO


def publish(store, series, *rows, revised=False, source="test"):
    frame = pd.DataFrame(rows, columns=["period", "released", "value"]).astype({"period": "M8[s]", "released": "M8[s]"})
    store.upsert(MACRO, frame.assign(series=series, revised=revised, source=source))


def view_of(store, start, end=None):
    return MarketView(store, ["ACME"], date.fromisoformat(start), date.fromisoformat(end or start), "SPY")


def on(store, feature, *days):
    view = view_of(store, days[0], days[-1])
    values = view[feature][view.days.searchsorted(np.array(days, "M8[D]")), 0]
    return [None if np.isnan(value) else round(float(value), 4) for value in values]


def test_a_value_is_seen_from_the_day_after_each_release_until_it_is_stale(store):
    publish(
        store,
        "CPIAUCSL",
        ("2023-01", "2023-02-14", 100),
        ("2024-01", "2024-02-13", 103),
        ("2023-01", "2024-02-20", 101),
    )
    days = ("2024-02-13", "2024-02-14", "2024-02-21", "2024-06-03")
    assert on(store, macro.inflation, *days) == [None, 0.03, 0.0198, None]


def test_a_fresh_vintage_beats_revised_values_even_when_they_run_ahead(store):
    later = [
        (f"{year}-0{month}", f"{year}-0{month + 1}-12", year - 2018) for year in (2023, 2024) for month in (1, 2, 4)
    ]
    publish(store, "UNRATE", *later, revised=True)
    publish(store, "UNRATE", ("2023-01", "2024-02-20", 3.5), ("2024-01", "2024-02-20", 3.7))
    days = ("2024-02-13", "2024-02-21", "2024-03-13", "2024-05-13")
    assert on(store, macro.unemployment_trend, *days) == [0.01, 0.002, 0.002, 0.01]


def test_growth_is_annualised_and_never_spans_two_bases_or_a_missing_period(store):
    publish(
        store, "PAYEMS", ("2023-10", "2023-11-03", 100), ("2024-01", "2024-02-02", 101), ("2024-02", "2024-03-08", 102)
    )
    assert on(store, macro.payroll_growth, "2024-02-05", "2024-03-11") == [0.0406, None]
    publish(store, "GDPC1", ("2023-07", "2023-11-04", 100), ("2023-10", "2024-02-04", 99), revised=True)
    publish(store, "GDPC1", ("2024-01", "2024-05-05", 130), revised=True, source="another vintage")
    assert on(store, macro.gdp_growth, "2024-02-05", "2024-05-06") == [-0.0394, None]


def test_rates_and_the_vix(store):
    publish(store, "DGS10", ("2023-09-01", "2023-09-05", 4.5), ("2024-03-04", "2024-03-05", 4.2))
    publish(store, "DGS2", ("2024-03-04", "2024-03-05", 4.6))
    publish(store, "DGS3MO", ("2024-03-05", "2024-03-06", 5.4))
    publish(store, "VIXCLS", ("2024-02-05", "2024-02-05", 13), ("2024-03-05", "2024-03-05", 15))
    days = ("2024-03-06", "2024-03-07", "2024-03-20")
    assert on(store, macro.ten_year_yield, *days) == [0.042, 0.042, None]
    assert on(store, macro.rate_trend, *days) == [-0.003, -0.003, None]
    assert on(store, macro.yield_curve, *days) == [-0.004, -0.012, None]
    assert on(store, macro.vix, *days) + on(store, macro.vix_change, *days) == [15, 15, None, 2, 2, None]


def test_an_empty_store_knows_nothing(store):
    assert on(store, macro.inflation, "2024-03-06") == [None]


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(30, 120), st.booleans()), min_size=12, max_size=40))
def test_later_releases_change_no_earlier_day(tmp_path_factory, releases):
    store = Store(tmp_path_factory.mktemp("data"))
    for revised in (True, False):
        periods = [(np.datetime64("2023-06") + month, lag) for month, lag, kind in releases if kind == revised]
        rows = [(str(period), str(period + np.timedelta64(lag, "D")), 100 + lag) for period, lag in periods]
        publish(store, "PAYEMS", *rows, revised=revised)
    short, whole = view_of(store, "2023-07-03", "2023-12-15"), view_of(store, "2023-07-03", "2024-06-03")
    assert short[macro.payroll_growth] == pytest.approx(whole[macro.payroll_growth][: len(short.days)], nan_ok=True)
