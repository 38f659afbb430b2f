from datetime import date

import pytest

from swarm_pipeline.store.tables.factors import FACTOR_RETURNS
from swarm_pipeline_tests.stand_ins.french import FIVE, HEADINGS, MOMENTUM, percents, published


def saved(folder, name, text):
    (file := folder / f"{name}.csv").write_text(text, newline="")
    return file


def stored(store):
    return store.read(FACTOR_RETURNS).pivot(index="date", columns="factor", values="value")


def test_both_files_make_one_table_of_fractions_without_their_missing_values(store, swarm, tmp_path):
    rows = percents()
    rows.iloc[3, -1] = -99.99
    assert "Still missing: momentum" in swarm("import", "factors", saved(tmp_path, FIVE, published(FIVE, rows)))
    printed = swarm("import", "factors", saved(tmp_path, MOMENTUM, published(MOMENTUM, rows)))
    assert "missing" not in printed and "kept out" not in printed
    found = stored(store)[["market", "size", "value", "profitability", "investment", "bill", "momentum"]]
    assert found.to_numpy() == pytest.approx(rows.mask(rows < -99).to_numpy() / 100, nan_ok=True)


def test_a_bad_cell_is_kept_out_alone(store, swarm, tmp_path):
    text = "Date,Mkt-RF,SMB\n2024-01-02,0.5,oops\n2024-01-03,-75,0.25\n"
    printed = swarm("import", "factors", saved(tmp_path, "mine", text))
    assert "'oops' is not a number" in printed and "not between" in printed
    assert sorted(store.read(FACTOR_RETURNS).value) == [0.0025, 0.005]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (",Mom\n202401,1.5\n202402,-2.5\n\nAnnual Factors:\n,Mom\n2023,9.5\n", "does not hold daily returns"),
        (published(FIVE, percents()[::5]), "does not hold daily returns"),
        ((percents()[HEADINGS[FIVE]] / 100).to_csv(), "as fractions"),
        ("date,close\n2024-01-02,5\n", "no column for market"),
    ],
    ids=["monthly", "weekly", "fractions", "prices"],
)
def test_other_files_are_refused_by_name(store, swarm, tmp_path, text, complaint):
    assert complaint in swarm("import", "factors", saved(tmp_path, "other", text), status=1)
    assert store.version(FACTOR_RETURNS) is None


def test_the_published_files_are_read_whole(real_data, store, swarm):
    assert "kept out" not in swarm("import", "factors", real_data / "factors")
    last = store.read(FACTOR_RETURNS, date(2026, 1, 30)).set_index("factor").value
    assert last[["market", "profitability", "momentum"]].tolist() == pytest.approx([-0.0055, 0.0166, -0.0117])


def test_a_refused_file_does_not_cost_the_other(store, swarm, tmp_path):
    files = saved(tmp_path, "a", "nothing"), saved(tmp_path, FIVE, published(FIVE, percents()))
    assert "The rest was stored" in swarm("import", "factors", *files, status=1)
    assert len(stored(store)) == len(percents())
