from typer.testing import CliRunner

from swarm_pipeline.cli import load_commands
from swarm_pipeline.store.tables.prices import BARS


def test_generate_uses_the_benchmark_of_the_settings(home, store):
    (home.path / "swarm.toml").write_text('benchmark = "VOO"')
    result = CliRunner().invoke(load_commands(), ["generate", "--tickers", "2", "--days", "5", "--seed", "1"])
    assert "synthetic market of 2 stocks from 2024-12-24 to 2024-12-31" in result.output
    assert set(store.read(BARS).ticker) == {"SYNAA", "SYNAB", "VOO"}


def test_it_says_when_the_starter_list_would_hide_the_market(home, swarm):
    swarm("init")
    assert "Remove that list" in swarm("generate", "--tickers", 2, "--days", 5)
