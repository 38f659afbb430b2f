import pytest
from typer.testing import CliRunner

from swarm_pipeline.cli import load_commands
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline_tests.sources.bars.quotes import scaled, traded


def swarm_import(*arguments):
    return CliRunner().invoke(load_commands(), ["import", *map(str, arguments)], catch_exceptions=False)


def test_bad_rows_are_listed_and_the_option_that_is_named_lets_them_in(store, tmp_path):
    scaled(traded(10), [4], 100).to_csv(tmp_path / "bars.csv", index=False)
    result = swarm_import("bars", tmp_path / "bars.csv")
    assert result.exit_code == 0
    for words in ("9 rows stored", "1 kept out", "2024-01-08 ACME", "100x unit error", "--real-moves"):
        assert words in result.stdout
    assert "10 rows stored (1 new or changed)" in swarm_import("bars", tmp_path / "bars.csv", "--real-moves").stdout


def test_options_settle_what_a_file_leaves_open(store, tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("Date;Open;High;Low;Close\n01/02/2024;1,234;1,234;1,234;1,234\n", "utf-16")
    swarm_import(
        "bars",
        path,
        *["--ticker", "A", "--day-first", "--decimal", "comma", "--encoding", "utf-16", "--prices", "traded"],
    )
    assert store.read(BARS)[["date", "ticker", "close", "as_traded"]].to_csv(index=False, header=False).split() == [
        "2024-02-01,A,1.234,True"
    ]


def test_nothing_usable_is_a_failure(home, tmp_path):
    (tmp_path / "A.csv").write_text("Date,Open,High,Low,Close\n")
    with pytest.raises(SwarmError, match="No usable rows"):
        swarm_import("bars", tmp_path / "A.csv")


@pytest.mark.parametrize("option", ["--timezone", "--encoding"])
def test_an_unknown_name_is_refused(home, option):
    result = swarm_import("news", "A.csv", option, "Mars")
    assert result.exit_code == 2
    assert "'Mars' is not" in result.output
