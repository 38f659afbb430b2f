"""Files as spreadsheets save them, and what they do to the values on the way."""

from datetime import datetime, time

import openpyxl
import pandas as pd
import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files.dates import parse_days
from swarm_pipeline.sources.files.ticker_names import as_ticker
from swarm_pipeline.store.tables.prices import ACTIONS, BARS
from swarm_pipeline_tests.sources.files.test_bars import load
from swarm_pipeline_tests.sources.files.test_dates import cells
from swarm_pipeline_tests.sources.files.test_tabular import assert_clean, sheet_of

HEADER, DAY, NEXT_DAY = ["Date", "Open", "High", "Low", "Close"], datetime(2024, 3, 13), datetime(2024, 3, 14)
BAR = [DAY, 40, 44, 36, 40]


def workbook(path, *rows, name="Sheet1", stray=None):
    book = openpyxl.Workbook()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    if stray:
        book.active[stray] = " "
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        '"date,close"\r\n"2024-01-02,""1,234.5"""\r\n"2024-01-16,0.25"\r\n',
        "date,close;;\r\n2024-01-02,1234.5;;\r\n;;\r\n2024-01-16,0.25;;\r\n",
    ],
)
def test_lines_that_were_each_saved_as_one_cell(tmp_path, text):
    assert_clean(sheet_of(tmp_path / "A.csv", text))


def test_lines_that_fill_one_column_of_a_worksheet(tmp_path):
    assert_clean(sheet_of(workbook(tmp_path / "A.xlsx", ["date,close"], ["2024-01-02,1234.5"], ["2024-01-16,0.25"])))


def test_a_stray_cell_in_the_far_corner_adds_no_rows_or_columns(tmp_path):
    rows = [["date", "close"], ["2024-01-02", 1234.5], ["2024-01-16", 0.25]]
    assert_clean(sheet_of(workbook(tmp_path / "A.xlsx", *rows, stray="XFD100000")))


def test_a_ticker_that_is_merged_over_its_rows_holds_for_each(store, tmp_path):
    rows = pd.DataFrame([BAR, [NEXT_DAY, *BAR[1:]], BAR], columns=HEADER).assign(Ticker=["A", "A", "B"])
    rows.set_index(["Ticker", "Date"]).to_excel(tmp_path / "prices.xlsx")
    load(store, tmp_path / "prices.xlsx")
    assert sorted(store.read(BARS).ticker) == ["A", "A", "B"]


def test_a_split_that_became_a_time_and_a_zero_that_became_a_dash(store, tmp_path):
    rows = [[*HEADER, "Split", "Dividend"], [*BAR, None, " $-   "], [NEXT_DAY, 10, 11, 9, 10, time(4, 1), "$0.05"]]
    bars, _ = load(store, workbook(tmp_path / "A.xlsx", *rows))
    assert bars.accepted == 2
    assert store.read(ACTIONS)[["split", "dividend"]].to_numpy().tolist() == [[4, 0.05]]


@pytest.mark.parametrize(
    ("rows", "name", "cause"),
    [([HEADER * 2, BAR * 2], "Sheet1", "side by side"), ([HEADER, BAR], "MSFT", "named for different tickers")],
)
def test_a_worksheet_whose_owner_is_in_doubt_is_refused(store, tmp_path, rows, name, cause):
    with pytest.raises(SwarmError, match=cause):
        load(store, workbook(tmp_path / "AAPL.xlsx", *rows, name=name))


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["2024-07-03", "2024-08-03", "2024-11-03", "2024-12-03", "03/13/2024"], "swapped day and month"),
        (["1.71E+09", "1.71034E+09"], "rounded"),
    ],
)
def test_dates_that_a_spreadsheet_has_spoilt_are_refused(dates, cause):
    with pytest.raises(SwarmError, match=cause):
        parse_days(cells(*dates))


def test_dates_in_mixed_spellings_or_formatted_as_numbers_are_read():
    days = parse_days(
        cells("2024-03-07", "2024-03-08", "2024-03-11", "20,240,312", "03/13/2024", "2.0240314E+07", "1.7104752E+09")
    )
    assert list(days) == [datetime(2024, 3, day) for day in (7, 8, 11, 12, 13, 14, 15)]


@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d/%m/%Y"])
def test_the_firsts_of_the_months_show_which_number_is_the_month(spelling):
    months = pd.date_range("2023-01-01", periods=14, freq="MS")
    assert list(parse_days(cells(*months.strftime(spelling)))) == list(months)


@pytest.mark.parametrize("symbol", ['="AAPL"', "APPLE INC. (XNAS:AAPL)", "AAPL.O", "AAPL.OQ"])
def test_tickers_as_excel_and_reuters_write_them(symbol):
    assert as_ticker(symbol) == "AAPL"
