import pandas as pd
import pytest

from swarm_pipeline_tests.sources.edgar.facts import AVERAGE_UNITS, BALANCE, COVER, WEIGHTED, filing, known, parse


def quarter(number):
    """The period of a quarter, counted from the first of 2021."""
    period = pd.Period("2021Q1") + number
    return f"{period.start_time:%F}/{period.end_time:%F}"


def quarterly(number, average=None, year_ago=None, cover=None, balance=None, **tags):
    end = pd.Timestamp(quarter(number)[-10:])
    counts = {
        WEIGHTED: {quarter(number): average, quarter(number - 4): year_ago},
        COVER: {f"{end + pd.Timedelta(days=30):%F}": cover},
        BALANCE: {f"{end:%F}": balance},
    }
    return filing(f"{end + pd.Timedelta(days=35):%F}", "10-Q", Revenues={quarter(number): 1}, **counts, **tags)


@pytest.mark.parametrize(("equity", "listed"), [("StockholdersEquity", 90), ("PartnersCapital", 177)])
def test_partnership_units_are_the_shares_of_a_partnership_only(equity, listed):
    rows = parse(quarterly(0, cover=90, **{AVERAGE_UNITS: {quarter(0): 177}, equity: {"2021-03-31": 500}}))
    assert known(rows.listed_shares) == [listed]


def test_a_cover_that_appears_below_the_average_is_one_class_but_a_cover_that_falls_is_a_buyback():
    by_class = parse(quarterly(0, 92), quarterly(1, 91, cover=77), quarterly(2, 90, cover=76))
    assert known(by_class.listed_shares) == [92, 91, 90]
    assert known(parse(quarterly(0, 92, cover=92), quarterly(1, 91, cover=77)).listed_shares) == [92, 77]


def test_the_last_count_gives_the_scale_where_there_are_no_earnings_per_share():
    amendment = filing("2021-08-20", "10-Q/A", **{COVER: {"2021-08-15": 75e3}})
    rows = parse(quarterly(0, cover=74e6), quarterly(1, cover=76e9, balance=75e6), amendment)
    assert known(rows.listed_shares) == [74e6, 75e6, 75e6]


def test_a_shell_does_not_give_the_scale_of_the_company_that_it_becomes():
    rows = parse(quarterly(0, cover=100, balance=100), quarterly(1, cover=75e6, balance=100))
    assert known(rows.listed_shares) == [100, 75e6]


def test_a_split_in_the_first_year_of_filings_moves_no_comparable_count():
    rows = parse(quarterly(0, 100, 100), *(quarterly(number, 200, 200) for number in range(1, 10)))
    assert known(rows.comparable_shares) == [100] * 10
    assert known(rows.split_factor) == [1] + [2] * 9


def test_shares_issued_in_the_first_year_of_filings_are_no_split():
    rows = parse(quarterly(0, 100, 100), quarterly(1, 200, 100))
    assert known(rows.comparable_shares) == [100, 200]


def test_a_split_that_was_missed_does_not_come_back_every_year():
    counts = [(100, None), *[(105, None)] * 3, *[(105, 105)] * 6]
    rows = parse(*(quarterly(number, *each) for number, each in enumerate(counts)))
    assert known(rows.comparable_shares[4:]) == pytest.approx([100] * 6)


@pytest.mark.parametrize(("issued", "listed"), [(False, [125, 100]), (True, [125, 125])])
def test_a_cover_that_stays_above_the_statements_counts_the_companys_own_shares(issued, listed):
    later = quarterly(1, 115, cover=125, balance=125) if issued else quarterly(1, 100, cover=125, balance=100)
    assert known(parse(quarterly(0, 100, cover=125, balance=100), later).listed_shares) == listed
