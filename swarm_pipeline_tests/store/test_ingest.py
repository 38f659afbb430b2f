from datetime import date

import pandas as pd
import pytest

from swarm_pipeline.store.ingest import ingest
from swarm_pipeline.store.tables import INPUT_TABLES
from swarm_pipeline.store.tables.book import BOOK_TABLES
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline.store.tables.quality import REJECTS, VERDICTS
from swarm_pipeline.store.validation import complaints
from swarm_pipeline.store.verdicts import judge
from swarm_pipeline_tests.builders import days_from

DAYS = days_from(date(2024, 1, 2), 8)


def bars():
    return pd.DataFrame({"date": DAYS, "ticker": "A", "open": 10.0, "high": 11.0, "low": 9.0, "close": 10.0})


def test_bad_rows_are_kept_out_with_their_reasons_until_corrected(store, set_clock):
    set_clock("2024-01-10 18:00")
    rows = bars()
    rows.loc[1, "high"], rows.loc[2, "close"], rows.loc[3, "low"] = 9.5, None, 0
    rows.loc[4, "complaint"] = "a missed split"
    result = ingest(store, BARS, pd.concat([rows, rows.loc[[0]], rows.loc[[5]].assign(close=10.5)]))

    assert sorted(store.read(BARS).date.dt.day) == [2, 10]
    assert dict(zip(result.rejected.date.dt.day, result.rejected.reason, strict=True)) == {
        3: "high is below open; high is below close",
        4: "close is missing",
        5: "low is not a positive number",
        8: "a missed split",
        9: "another row has the same date and ticker",
        11: "date is in the future",
    }
    ingest(store, BARS, bars().loc[1:3])
    assert sorted(store.read(REJECTS).date.dt.day) == [8, 9, 11]


def test_a_verdict_fails_from_the_first_day_that_could_see_the_bad_row(store):
    rows = bars()
    rows.loc[3, "high"] = 1
    store.upsert(BARS, rows)
    assert judge(store, (BARS,), DAYS[:4]).empty
    assert len(judge(store, (BARS,), DAYS[2:])) == 1
    assert store.read(VERDICTS).sort_values("date").passed.tolist() == [True] * 4 + [False] * 4


@pytest.mark.parametrize("table", [*INPUT_TABLES, *BOOK_TABLES], ids=lambda table: table.name)
def test_every_suite_runs_and_refuses_a_row_without_a_key(table):
    assert f"{table.key[0]} is missing" in complaints(table, table.conform(pd.DataFrame(index=[0])))[0]
