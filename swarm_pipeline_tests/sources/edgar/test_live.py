import shutil
from datetime import date

import pandas as pd
import pytest
from filelock import FileLock, Timeout

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.sources.edgar import client, documents, wanted
from swarm_pipeline.sources.edgar.fetch import EDGAR
from swarm_pipeline.sources.fetching import Need, NotConfigured
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.filings import FILING_SECTIONS, FILINGS, INSIDER_TRADES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.passages import FILING_PASSAGES
from swarm_pipeline_tests.sources.edgar.facts import PREDECESSOR, SUCCESSOR
from swarm_pipeline_tests.stand_ins.sec import THROTTLED, UNDECLARED, Edgar
from swarm_pipeline_tests.stand_ins.server import FAULTS, Reply


@pytest.fixture
def edgar(serve, store, monkeypatch, set_clock):
    monkeypatch.setenv("SEC_USER_AGENT", "me@example.com")
    monkeypatch.setattr(client, "REQUESTS_PER_SECOND", 1e6)
    set_clock("2024-09-12 08:00")
    store.upsert(COMPANIES, pd.DataFrame({"ticker": ["ACME"], "cik": [7]}))
    return serve(Edgar(["ACME", "BOLT"], page_size=4))


@pytest.fixture
def fetch(edgar, store):
    def run(*tickers, start=None):
        edgar.requests.clear()
        today = calendar.now().date()
        return EDGAR.fetch(Need(Home.open(), store, tickers or ("ACME",), start or today, today))

    return run


def test_a_first_run_is_bounded_a_second_is_silent_and_the_next_day_asks_only_for_news(edgar, fetch, store, set_clock):
    for year in range(2012, 2025):
        edgar.file("BOLT", "10-K", f"{year}-02-05")
    for form, filed in [("4", "2024-01-10"), ("4", "2024-08-01"), ("4/A", "2024-08-02"), ("8-K", "2024-09-03")]:
        edgar.file("BOLT", form, filed, items="2.06,9.01" * (form == "8-K"))

    report = fetch("BOLT", "NOPE")
    assert (report.failures, report.notes) == ([], ["The SEC lists no company for NOPE, so there are no filings."])
    # The library asks for the tickers once more, and for the index with each of the two annual reports.
    assert [edgar.count(path) for path in ("tickers", "submissions/", "companyfacts", "Archives")] == [2, 5, 1, 5]
    assert {request.headers["User-Agent"] for request in edgar.requests} == {"swarm-pipeline me@example.com"}
    assert len(store.read(FUNDAMENTALS)) == 13
    assert sorted(store.read(INSIDER_TRADES).form) == ["4", "4/A"]
    assert store.read(FILINGS, form=["8-K"])["items"].tolist() == ["2.06,9.01"]
    assert store.read(FILING_SECTIONS).changed.dropna().round(1).tolist() in ([0.5, 0], [0, 0.5])

    fetch("BOLT", "NOPE")
    assert edgar.requests == []

    set_clock("2024-09-16 08:00")
    late = edgar.file("BOLT", "4", "2024-09-12")
    fetch("BOLT")
    assert [request.path.rsplit("/", 1)[1] for request in edgar.requests] == ["CIK0000000008.json", f"{late}.txt"]

    set_clock("2024-09-17 08:00")
    edgar.file("BOLT", "10-Q", "2024-09-16")
    fetch("BOLT")
    assert (edgar.count("companyfacts"), len(edgar.requests)) == (1, 3)


def test_only_the_newest_of_many_earlier_forms_are_downloaded(edgar, fetch, store, monkeypatch):
    monkeypatch.setitem(wanted.LOOK_BACKS, "4", (wanted.LOOK_BACKS["4"][0], 2))
    for day in range(3, 7):
        edgar.file("ACME", "4", f"2024-09-0{day}")
    fetch()
    assert sorted(store.read(INSIDER_TRADES).filed.dt.day) == [5, 6]


def test_each_run_over_a_long_range_goes_a_year_further_back(edgar, fetch, store):
    for filed in ("2023-03-01", "2024-03-01"):
        edgar.file("ACME", "4", filed)
    assert "a year further back" in fetch(start=date(2023, 1, 3)).notes[0]
    assert store.read(INSIDER_TRADES).filed.dt.year.tolist() == [2024]
    assert fetch(start=date(2023, 1, 3)).notes == []
    assert sorted(store.read(INSIDER_TRADES).filed.dt.year) == [2023, 2024]


@pytest.mark.parametrize("fault", [*FAULTS, Reply("<html>Maintenance</html>"), Reply({"filings": []})])
@pytest.mark.usefixtures("impatient")
def test_a_failed_index_is_a_failure_of_every_table(edgar, fetch, fault):
    edgar.fail(fault)
    failures = fetch().failures
    assert {(each.table, each.ticker) for each in failures} == {(table, "ACME") for table in EDGAR.tables}
    assert all(each.reason.startswith("The SEC") and each.since for each in failures)


@pytest.mark.parametrize("fault", [*FAULTS, Reply("<SEC-DOCUMENT>and no more")])
@pytest.mark.usefixtures("impatient")
def test_a_failed_document_is_reported_and_alone_fetched_later(edgar, fetch, store, fault, set_clock, capsys):
    failing = edgar.file("ACME", "4", "2024-09-03")
    edgar.file("ACME", "4", "2024-09-04")
    edgar.fail(fault, failing)
    assert [each.table for each in fetch().failures] == [INSIDER_TRADES]
    assert len(store.read(INSIDER_TRADES)) == 1
    assert capsys.readouterr().out == ""

    edgar.recover()
    set_clock("2024-09-12 08:11")
    assert fetch().failures == []
    assert (edgar.count("Archives"), len(store.read(INSIDER_TRADES))) == (1, 2)


def test_the_library_downloads_annual_reports_and_our_client_the_rest(edgar, fetch, store, monkeypatch):
    ours, submission = [], client.Sec.submission
    monkeypatch.setattr(client.Sec, "submission", lambda sec, url: ours.append(url[-24:-4]) or submission(sec, url))
    annual, quarterly = edgar.file("ACME", "10-K", "2024-02-05"), edgar.file("ACME", "10-Q", "2024-05-06")
    assert fetch().failures == []
    assert (ours, set(store.read(FILING_PASSAGES).accession)) == ([quarterly], {annual, quarterly})


def test_while_the_library_is_busy_our_client_downloads_other_annual_reports(edgar, monkeypatch):
    first, second = (edgar.file(ticker, "10-K", "2024-02-05") for ticker in ("ACME", "BOLT"))
    meanwhile = []

    def annual_report(downloads, cik, *_):
        assert cik == 7, "two calls at once would bunch their requests past the SEC's limit"
        meanwhile.append(downloads.submission(8, "10-K", second, date(2024, 2, 5)))
        return b""

    monkeypatch.setattr(documents.Downloads, "_annual_report", annual_report)
    with documents.downloading(client.Sec(Home.open())) as downloads:
        downloads.submission(7, "10-K", first, date(2024, 2, 5))

    assert second.encode() in meanwhile[0]


@pytest.mark.parametrize("fault", [500, "hang", "cut_off", Reply("<SEC-DOCUMENT>and no more")])
@pytest.mark.usefixtures("impatient")
def test_what_the_library_fails_to_deliver_is_asked_for_again(edgar, fetch, store, fault, capsys, monkeypatch):
    monkeypatch.setattr(documents, "DEADLINE", 2)
    edgar.fail(fault, edgar.file("ACME", "10-K", "2024-02-05"), times=1)
    assert fetch().failures == []
    assert len(store.read(FILING_SECTIONS)) == 2 and capsys.readouterr().out == ""


def test_a_throttle_that_the_library_meets_stops_all_traffic(edgar, fetch):
    edgar.file("ACME", "10-K", "2024-02-05")
    edgar.fail(429, "company_tickers")
    assert "wait until 08:10" in fetch().failures[0].reason
    assert edgar.count("Archives") == 0


def test_the_two_latest_releases_are_fetched_though_they_are_older_than_other_events(edgar, fetch, store):
    _, *latest = (edgar.file("ACME", "8-K", f"2024-{month}-15", items="2.02,9.01") for month in ("05", "06", "07"))
    edgar.file("ACME", "8-K", "2024-07-16", items="8.01")
    fetch()
    assert set(store.read(FILING_PASSAGES).accession) == set(latest)


@pytest.mark.parametrize(("stored", "fetches"), [({}, 0), ({"total_assets": 9.0}, 1), ({"comparable_shares": 9.0}, 1)])
def test_accounts_that_lack_a_newer_column_are_fetched_again(edgar, fetch, store, set_clock, stored, fetches):
    edgar.file("ACME", "10-K", "2024-02-05")
    fetch()
    store.upsert(FUNDAMENTALS, store.read(FUNDAMENTALS).assign(**stored))
    set_clock("2024-09-13 08:00")
    fetch()
    assert edgar.count("companyfacts") == fetches


def test_a_home_from_before_passages_fetches_its_reports_again_but_no_form_4(edgar, fetch, store):
    annual = edgar.file("ACME", "10-K", "2024-02-05")
    edgar.file("ACME", "4", "2024-09-03")
    fetch()
    shutil.rmtree(store.folder / FILING_PASSAGES.name)
    fetch()
    assert (edgar.count("Archives"), set(store.read(FILING_PASSAGES).accession)) == (1, {annual})


def test_one_company_s_failure_leaves_the_others_and_a_withdrawn_filing_is_none(edgar, fetch, store):
    edgar.file("BOLT", "4", "2024-09-03")
    edgar.fail(Reply("<Code>AccessDenied</Code>", 403), edgar.file("BOLT", "4", "2024-09-04"))
    edgar.fail(500, "CIK0000000007")
    assert {each.ticker for each in fetch("ACME", "BOLT").failures} == {"ACME"}
    assert store.read(INSIDER_TRADES).cik.tolist() == [8]


@pytest.mark.parametrize("throttle", [429, Reply(THROTTLED, 403)])
def test_a_throttle_stops_all_traffic_for_ten_minutes_across_runs(edgar, fetch, set_clock, throttle):
    edgar.fail(throttle, times=1)
    assert "wait until 08:10" in fetch().failures[0].reason
    assert len(edgar.requests) == 1
    set_clock("2024-09-12 08:09")
    assert fetch("ACME", "BOLT").failures
    with pytest.raises(SwarmError, match="limiting requests"):
        EDGAR.probe(Home.open())
    assert edgar.requests == []
    set_clock("2024-09-12 08:10")
    assert EDGAR.probe(Home.open()) == "the SEC lists 2 tickers"


def test_every_request_waits_its_turn_under_a_lock_that_other_processes_share(edgar, fetch, home, monkeypatch):
    pauses = []

    def pause(seconds):
        with pytest.raises(Timeout):
            FileLock(home.data / ".sec-turn.lock").acquire(blocking=False)
        pauses.append(seconds)

    monkeypatch.setattr(client, "REQUESTS_PER_SECOND", 8)
    monkeypatch.setattr(client, "sleep", pause)
    edgar.file("ACME", "4", "2024-09-03")
    edgar.fail(500, times=1)
    fetch()
    assert pauses == [0.125] * 3 == [0.125] * len(edgar.requests)


def test_contact_details_are_asked_for_by_name(edgar, fetch, monkeypatch):
    edgar.fail(Reply(UNDECLARED, 403))
    assert "Set SEC_USER_AGENT" in fetch().failures[0].reason
    monkeypatch.setenv("SEC_USER_AGENT", "Only A Name")
    with pytest.raises(SwarmError, match="needs an email address"):
        fetch()
    monkeypatch.delenv("SEC_USER_AGENT")
    with pytest.raises(NotConfigured, match="Set SEC_USER_AGENT"):
        fetch()
    assert edgar.requests == []


def test_a_successors_history_is_found_among_all_filers_by_its_balance_sheet(edgar, fetch, store):
    edgar.file("ACME", "10-Q", "2023-05-01")
    edgar.file("BOLT", "10-K", "2023-02-05")
    edgar.facts = {6: PREDECESSOR, 7: SUCCESSOR}
    filers = [{"cik": cik, "end": "2022-12-31", "val": 8e8} for cik in (7, 8, 6)]
    edgar.frames = {"CY2023Q1I.json": {"data": []}, "CY2022Q4I.json": {"data": filers}}
    assert fetch().failures == []
    assert list(store.read(FUNDAMENTALS, cik=[7]).sort_values("filed").revenue_ttm) == [400, 440]


def test_accounts_that_lack_the_newer_columns_are_fetched_again(edgar, fetch, store):
    edgar.file("ACME", "10-Q", "2023-05-01")
    edgar.facts = {7: SUCCESSOR}
    filed = pd.Timestamp("2023-05-01")
    store.upsert(FUNDAMENTALS, pd.DataFrame([{"cik": 7, "filed": filed, "period_end": filed, "total_assets": 9e8}]))
    fetch()
    assert store.read(FUNDAMENTALS, filed.date()).revenue_quarter.tolist() == [130]
