import csv

import pandas as pd
import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.kinds import import_files
from swarm_pipeline.store.tables.companies import COMPANIES, MEMBERSHIP


@pytest.fixture
def load(store, tmp_path):
    def load(text):
        (tmp_path / "list.csv").write_text(text)
        return import_files(store, "universe", [tmp_path / "list.csv"], ImportOptions())

    return load


def spells(store):
    rows = store.read(MEMBERSHIP, columns=["ticker", "start", "end"])
    return rows.sort_values(["ticker", "start"]).to_csv(index=False, header=False).split()


def test_todays_constituents_are_companies_and_no_membership(store, load):
    load('Symbol,Security,GICS Sector,Date added,CIK\nAC.B,"Acme, Inc.",Technology,2010-02-16,0001067983\nTotal,,,,7\n')
    assert store.read(COMPANIES)[["ticker", "name", "sector", "cik"]].to_numpy().tolist() == [
        ["AC-B", "Acme, Inc.", "Information Technology", 1067983]
    ]
    assert store.read(MEMBERSHIP).empty


def test_rows_that_disagree_or_name_no_ticker_are_kept_out(load):
    (result,) = load("ticker,sector\nA,Energy\nA,Utilities\nnot a ticker,Energy\nB,Energy\nB,energy\n")
    assert result.accepted == 1
    assert set(result.rejected.reason) == {
        "another row gives this ticker another sector",
        "'not a ticker' is not a ticker",
    }


def test_changes_bring_spells_up_to_date_once(store, load):
    changes = 'date,add,remove\n2019-01-18,A,\n2020-06-22,"C,D",B\n2021-03-22,B,C\n'
    with pytest.raises(SwarmError, match="who was a member before"):
        load(changes)
    load("ticker,start_date,end_date\nA,2019-01-18,\nB,2000-06-05,\n")
    for _ in range(2):
        load(changes)
        assert spells(store) == [
            "A,2019-01-18,",
            "B,2000-06-05,2020-06-22",
            "B,2021-03-22,",
            "C,2020-06-22,2021-03-22",
            "D,2020-06-22,",
        ]


def test_an_unreadable_end_is_not_taken_for_none(store, load):
    load("ticker,start,end\nA,2019-01-18,some day\nB,2019-01-18,2018-01-02\nC,2019-01-18,\n")
    assert spells(store) == ["C,2019-01-18,"]


@pytest.mark.parametrize("text", ["KO\nBRK.B\n", "KO, BRK.B", "\nStock\nSymbol,Name\n-,-\nKO,Cola\nBRK.B,Hath\n\n"])
def test_a_list_needs_no_header_and_may_have_a_title(store, load, text):
    load(text)
    assert sorted(store.read(COMPANIES).ticker) == ["BRK-B", "KO"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_funds_holdings_give_its_stocks_alone(store, tmp_path, suffix):
    rows = [
        ["A fund"],
        ["Stock", "-"],
        ["Bond", "-"],
        ["Ticker", "Name", "Sector", "Asset Class"],
        ["CASH", "A BANK CORP", "Financials", "Equity"],
        ["META", "A NETWORK CLASS A", "Communication", "Equity"],
        ["MOGA", "A MAKER CLASS A", "Industrials", "Equity"],
        ["ACMB", "ACME CLASS B", "Energy", "Equity"],
        ["USD", "USD CASH", "Cash and/or Derivatives", "Cash"],
        ["ESZ4", "AN INDEX DEC 24", "", "Futures"],
        ["-", "US DOLLAR", "", ""],
        ["Holdings are subject to change, and are not a recommendation."],
    ]
    path = tmp_path / f"holdings{suffix}"
    if suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
    else:
        pd.DataFrame(map(pd.Series, rows)).to_excel(path, header=False, index=False)

    (result,) = import_files(store, "universe", [path], ImportOptions())

    companies = store.read(COMPANIES).set_index("ticker")
    assert sorted(companies.index) == ["ACM-B", "CASH", "META", "MOG-A"] and result.rejected.empty
    assert companies.sector["META"] == "Communication Services"


def test_a_ticker_that_could_be_a_heading_stays_in_a_bare_list(store, load):
    load("KO\nSYM\nT\n")
    assert sorted(store.read(COMPANIES).ticker) == ["KO", "SYM", "T"]


@pytest.mark.parametrize(
    "text",
    [
        "Account,Symbol,Description,Type\nX1,SPAXX**,Money market,Cash\nX1,ACM,Acme,Cash\n",
        "Symbol,Security Name,Test Issue\nACM,Acme,N\nZVZZT,Test stock,Y\n",
        "ticker,company\nACM UN,Acme\nAGPXX,Government portfolio\n",
        "ticker,type\nACM,\nUSD,Cash\n",
    ],
)
def test_lists_of_brokers_exchanges_and_funds_give_their_stocks_alone(store, load, text):
    load(text)
    assert store.read(COMPANIES).ticker.tolist() == ["ACM"]


@pytest.mark.parametrize("cik", ["320,193", "320.193", "320 193", "320193.0", "CIK0000320193", "3.20193E+05"])
def test_a_cik_is_a_whole_number_whatever_the_decimal_mark(store, load, cik):
    load(f"Symbol;CIK;Weight\nAAA;{cik};1,5\n")
    assert list(store.read(COMPANIES).cik) == [320193]


def test_a_cik_that_a_spreadsheet_has_rounded_is_kept_out(load):
    (result,) = load("Symbol,CIK\nAAA,1.07E+06\n")
    assert list(result.rejected.reason) == ["cik '1.07E+06' is not an SEC number"]


def test_small_print_does_not_make_a_cash_accounts_shares_pass_for_cash(store, load):
    small_print = '"The data in this spreadsheet is provided solely for your use"\n'
    load("Account,Symbol,Type\nZ1,AAPL,Cash\n" + small_print * 3)
    assert list(store.read(COMPANIES).ticker) == ["AAPL"]
