import gzip
import json
from datetime import date
from math import isnan

import pandas as pd
import pytest

from swarm_pipeline.market.market_value import fundamentals_table, market_cap, market_value_note
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.sources.edgar.companyfacts import parse_companyfacts
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.prices import ACTIONS, BARS
from swarm_pipeline_tests.market.company import annual_report, company_view, today


@pytest.mark.parametrize(
    ("action", "value"),
    [
        ({"date": "2024-02-15", "split": 4}, 2000),
        ({"date": "2024-03-01", "split": 1 / 8}, 2000),
        ({"date": "2024-01-25", "split": 4}, 2000),  # after the count, before the filing
        ({"date": "2024-02-15", "spinoff": 1.25}, 1600),
    ],
)
def test_a_split_keeps_the_value_and_a_spin_off_lowers_it(store, action, value):
    assert today(company_view(store, [annual_report(2023)], action=action), market_cap) == value


def test_a_split_before_the_first_bar_still_counts(store):
    view = company_view(store, [annual_report(2023)], since="2024-02-20", action={"date": "2024-02-15", "split": 4})
    assert today(view, market_cap) == 2000


@pytest.mark.parametrize("count", [100, 400])
@pytest.mark.parametrize("as_of", ["2024-01-20", "2024-02-01"])
def test_a_split_just_before_the_filing_counts_once_whether_or_not_it_was_restated(store, count, as_of):
    reports = [annual_report(2022), annual_report(2023, listed_shares=count, shares_as_of=as_of)]
    assert today(company_view(store, reports, action={"date": "2024-01-25", "split": 4}), market_cap) == 2000


def restated_for_a_split(count=200):
    return [annual_report(2022, split_factor=1), annual_report(2023, listed_shares=count, split_factor=2)]


@pytest.mark.parametrize("count", [100, 200])
@pytest.mark.parametrize("split_on", ["2023-06-01", "2024-02-15", "2024-04-01"])
def test_a_count_that_is_restated_before_its_split_takes_effect_is_not_doubled(store, count, split_on):
    count = 200 if split_on < "2024" else count
    view = company_view(store, restated_for_a_split(count), since="2023-01-03", action={"date": split_on, "split": 2})
    assert today(view, market_cap) == 2000


@pytest.mark.parametrize(
    ("history", "value"),
    [({"since": "2024-01-02"}, 4000), ({"since": "2023-01-03", "action": {"date": "2023-06-01", "spinoff": 2}}, 2000)],
    ids=["split before the first bar", "a new class, which is listed as a spin-off"],
)
def test_a_restated_count_stands_where_the_price_already_shows_it(store, history, value):
    assert today(company_view(store, restated_for_a_split(), **history), market_cap) == value


@pytest.mark.parametrize(
    ("changes", "bar"),
    [
        ({"currency": "EUR"}, {}),
        ({"listed_shares": None}, {}),
        ({"shares_as_of": "2023-01-20"}, {}),
        ({"listed_shares": 100 / 1500}, {}),  # counted in a dearer class
        ({"listed_shares": 100 * 1500}, {}),
        ({}, {"as_traded": False}),
    ],
)
def test_market_value_is_unknown_rather_than_wrong(store, changes, bar):
    assert isnan(today(company_view(store, [annual_report(2023, **changes)], **bar), market_cap))


def test_the_table_is_exact_and_has_a_row_for_every_ticker(store):
    report = annual_report(2023, revenue_ttm=383_933_000_001, total_assets=1e12, listed_shares=17_001_802_001)
    acme, other = fundamentals_table(company_view(store, [report])).itertuples()
    assert (acme.ticker, acme.revenue_ttm, acme.market_cap) == ("ACME", 383_933_000_001, 340_036_040_020)
    assert (acme.date, acme.filed) == (pd.Timestamp("2024-03-01"), pd.Timestamp("2024-02-01"))
    assert other.ticker == "OTHER"
    assert isnan(other.revenue_ttm)


def store_real_companies(store, real_data, ciks):
    files = [real_data / f"edgar/companyfacts/CIK{cik:010}.json.gz" for cik in ciks.values()]
    store.upsert(COMPANIES, pd.DataFrame({"ticker": list(ciks), "cik": list(ciks.values())}))
    store.upsert(
        FUNDAMENTALS, pd.concat(parse_companyfacts(json.loads(gzip.decompress(f.read_bytes()))) for f in files)
    )


def test_real_figures_match_the_filings_without_any_bars(store, real_data):
    expected = pd.read_csv(real_data / "edgar/expected.csv", parse_dates=["as_of"])
    ciks = dict(zip(expected.ticker, expected.cik, strict=True))
    store_real_companies(store, real_data, ciks)
    view = MarketView(store, list(ciks), expected.as_of.min().date(), expected.as_of.max().date(), "SPY")
    table = fundamentals_table(view).set_index(["ticker", "date"]).sort_index()
    found = [table.loc[(row.ticker, row.as_of), row.field] for row in expected.itertuples()]
    assert found == pytest.approx(list(expected.value), rel=0, abs=0, nan_ok=True)


def test_real_share_classes_and_receipts(store, real_data):
    ciks = {"META": 1326801, "BRK-B": 1067983, "TSM": 1046179, "V": 1403161}
    store_real_companies(store, real_data, ciks)
    view = MarketView(store, list(ciks), date(2011, 1, 3), date(2024, 9, 12), "SPY")
    bars = [pd.DataFrame({"date": view.days, "ticker": ticker, "close": 100.0, "as_traded": True}) for ticker in ciks]
    store.upsert(BARS, pd.concat(bars))
    table = fundamentals_table(MarketView(store, list(ciks), date(2011, 6, 1), view.end, "SPY"))
    valued = table.dropna(subset="market_cap")
    assert set(valued.ticker) == {"META"}
    assert valued.market_cap.iloc[-1] == 100 * 2_534_000_000


@pytest.mark.parametrize(("dividends", "value"), [([0.2, 0.2, 0.05, 0.05], 2000), ([0.2, 0.2, 0.05, 0.5], None)])
def test_regular_dividends_give_the_count_of_a_company_with_several_classes(store, dividends, value):
    days = pd.to_datetime(["2023-02-09", "2023-05-11", "2023-08-10", "2023-11-09"])
    actions = {"ticker": "ACME", "date": days, "dividend": dividends, "split": [1, 1, 4, 1], "spinoff": 1}
    store.upsert(ACTIONS, pd.DataFrame(actions))
    view = company_view(store, [annual_report(2023, listed_shares=None, shares_outstanding=None)])
    shown = fundamentals_table(view).iloc[0]
    assert (None if isnan(shown.market_cap) else round(shown.market_cap)) == value
    assert ("estimated from the dividends" if value else "several classes") in shown.market_cap_note


@pytest.mark.parametrize(
    ("changes", "bar", "reason"),
    [
        ({"currency": "TWD", "form": "20-F"}, {}, "accounts are in TWD"),
        ({"form": "20-F", "listed_shares": None}, {}, "foreign filer"),
        ({"listed_shares": 0.1}, {}, "does not fit its price"),
        ({}, {"as_traded": False}, "price that was traded"),
    ],
)
def test_an_unknown_market_value_has_its_reason(store, changes, bar, reason):
    view = company_view(store, [annual_report(2023, **changes)], **bar)
    assert isnan(today(view, market_cap))
    assert reason in market_value_note(view, -1, 0)


def test_a_mergers_empty_shell_is_not_the_company_that_trades(store):
    shell = annual_report(2023, revenue_ttm=None, listed_shares=100)
    assert isnan(today(company_view(store, [shell]), market_cap))
