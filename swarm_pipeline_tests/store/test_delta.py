import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd
import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.store import delta
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.migrations.format import FORMAT_VERSION
from swarm_pipeline.store.table import DATE, NUMBER, TEXT, Table

VALUES = Table("values", "", {"date": DATE, "ticker": TEXT, "value": NUMBER}, key=("date", "ticker"), dated_by="date")


def rows(value, days=range(1, 6), ticker="A"):
    return pd.DataFrame({"date": [date(2024, 1, day) for day in days], "ticker": ticker, "value": float(value)})


def values(store):
    return store.read(VALUES).sort_values(["ticker", "date"]).value.tolist()


def test_replacing_a_window_is_repeatable_and_touches_nothing_else(store):
    store.upsert(VALUES, pd.concat([rows(1), rows(9, [3], "B'")]))
    for _ in range(2):
        store.replace(VALUES, rows(2, [2, 3]), date(2024, 1, 2), date(2024, 1, 4), [date(2024, 1, 3)], ticker=["A"])
        assert values(store) == [1, 2, 1, 1, 9]


def test_rows_that_shared_a_file_are_not_all_written_again_with_each_new_window(tmp_path, monkeypatch):
    monkeypatch.setattr(delta, "LARGEST_BOOK_FILE", 2**16)
    store, draw, tickers = Store(tmp_path, cited=False), np.random.default_rng(0), "ABCDEF"
    store.replace(VALUES, pd.concat(rows(1, ticker=each) for each in tickers))
    for ticker in tickers:
        before = set(store.files(VALUES))
        many = pd.DataFrame({"date": date(2024, 1, 1), "ticker": ticker, "value": draw.random(100_000)})
        store.replace(VALUES, many, ticker=[ticker])
    assert len(store.read(VALUES)) == 600_000
    assert len(store.read_files(VALUES, sorted(set(store.files(VALUES)) - before), ["date"])) < 250_000


def test_a_write_that_fails_changes_nothing(store):
    store.upsert(VALUES, rows(1))
    with pytest.raises(SwarmError, match="intact"):
        store.replace(VALUES, rows(2), date(2024, 1, 2), date(2024, 1, 3))
    assert values(store) == [1] * 5


def test_upserts_count_only_what_changed_and_old_versions_stay_readable(store):
    assert store.upsert(VALUES, rows(1)) == 5
    before = store.versions([VALUES])
    assert store.upsert(VALUES, rows(1)) == 0
    assert store.versions([VALUES]) == before
    assert store.upsert(VALUES, pd.concat([rows(1, [4]), rows(2, [5, 6])])) == 2
    assert values(store) == [1, 1, 1, 1, 2, 2]
    assert values(Store(store.folder, before)) == [1] * 5
    assert values(Store(store.folder, {})) == []


def test_writers_at_once_neither_lose_nor_double_a_row(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda day: Store(store.folder).upsert(VALUES, rows(1, [day, day + 1])), range(1, 5)))
    assert values(store) == [1] * 5


def test_a_newer_format_is_refused(store):
    store.upsert(VALUES, rows(1))
    (store.folder / "format.json").write_text(json.dumps({"version": FORMAT_VERSION + 1}))
    with pytest.raises(SwarmError, match="Upgrade"):
        Store(store.folder)


def test_a_column_added_later_is_null_in_old_rows(tmp_path):
    store = Store(tmp_path / "a 100% odd #name")
    store.upsert(VALUES, rows(1, [1, 2]))
    wider = Table("values", "", {**VALUES.columns, "note": TEXT}, VALUES.key, "date")
    store.upsert(wider, rows(2, [2]).assign(note="new"))
    assert store.read(wider).sort_values("date").note.fillna("").tolist() == ["", "new"]


def test_a_damaged_file_is_named(store):
    store.upsert(VALUES, rows(1))
    next((store.folder / "values").glob("*.parquet")).write_text("damaged")
    with pytest.raises(SwarmError, match=r"Cannot read the table in .*values"):
        store.read(VALUES)


WIDER = Table("values", "", {"note": TEXT, **VALUES.columns, "seen": DATE}, VALUES.key, "date")


@pytest.mark.parametrize(
    ("write", "notes"),
    [
        (lambda store, new: store.upsert(WIDER, new(3)), ["", "", "new"]),
        (lambda store, new: store.upsert(WIDER, new(2, 3)), ["", "new", "new"]),
        (lambda store, new: store.replace(WIDER, new(2), date(2024, 1, 2)), ["", "new"]),
        (lambda store, new: store.replace(WIDER, new(2, 3)), ["new", "new"]),
        (lambda store, new: store.replace(WIDER, new(3), note=["new"]), ["", "", "new"]),
        (lambda store, new: store.delete(WIDER, new(2)), [""]),
    ],
)
def test_a_table_whose_declaration_gained_columns_takes_every_kind_of_write(store, write, notes):
    store.upsert(VALUES, rows(1, [1, 2]))
    assert store.read(WIDER, note=["new"]).empty
    write(store, lambda *days: rows(2, days).assign(note="new"))
    assert store.read(WIDER).sort_values("date").note.fillna("").tolist() == notes


def test_a_table_whose_declaration_lost_a_column_still_takes_rows(store):
    store.upsert(WIDER, rows(1, [1, 2]).assign(note="old"))
    store.upsert(VALUES, rows(2, [2, 3]))
    store.replace(VALUES, rows(4, [3]), date(2024, 1, 3))
    assert values(store) == [1, 2, 4]
