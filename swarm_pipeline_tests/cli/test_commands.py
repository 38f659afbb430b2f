import os
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from swarm_pipeline.cli.output import print_rows
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.version import RELEASE
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS


def test_the_version_names_the_release(swarm):
    assert swarm("--version").startswith(f"swarm-pipeline {RELEASE}")


def test_a_run_ends_with_votes_and_orders_that_can_be_shown_and_explained(generated_home, swarm):
    printed = swarm("run", "--date", "2024-12-02")
    assert printed.startswith("Model: none (rules only). Broker: simulated. Dry run")
    assert "synthetic" in printed and "Votes" in printed and "Orders approved" in printed

    order = swarm("show", "orders", "--json")[0]
    assert (order["date"], order["status"]) == ("2024-12-02", "approved") and order["stop"] < order["price"]
    signals = swarm("show", "signals", "--ticker", order["ticker"].lower(), "--date", "2024-12-02", "--json")
    assert [each["analyst"] for each in signals] == ["fundamentals", "news", "technical"]
    (filing,) = swarm("show", "fundamentals", "--ticker", order["ticker"], "--date", "2024-12-02", "--json")
    story = swarm("explain", order["ticker"])
    assert all(text in story for text in (order["reason"], filing["accession"], *(each["reason"] for each in signals)))

    store = Store(generated_home.data)
    store.replace(FUNDAMENTALS, store.read(FUNDAMENTALS).assign(net_income_ttm=-1e9, accession="revised"))
    assert swarm("explain", order["ticker"]) == story


def test_tables_show_what_was_known_on_the_day(generated_home, swarm):
    assert {bar["date"] for bar in swarm("show", "bars", "--date", "2024-12-02", "--json")} == {"2024-12-02"}
    known, every = swarm("show", "news", "--date", "2024-12-02", "--json"), swarm("show", "news", "--json")
    assert known == [item for item in every if item["published"] <= "2024-12-02T14:25:00Z"] != every
    assert {item["tone"] for item in every} == {"positive", "neutral", "negative"}
    assert "The last 200 of" in swarm("show", "bars")
    assert swarm("show", "fundamentals", "--ticker", "NONE", "--json")[0]["revenue_ttm"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --date 2024-07-04", "The market is shut on 2024-07-04. The next trading day is 2024-07-05."),
        ("run --date 2024-12-02 --tickers NOPE", "There are no bars for NOPE"),
        ("run --date 2024-12-02 --analysts bufet", "no analyst bufet"),
        ("run --date 2024-12-02 --preset fast", "no preset 'fast'"),
        ("backfill --start 2024-12-02 --end 2024-11-01", "Swap them"),
        ("backfill --start 1980-01-02 --end 1980-02-01", "no bars as early as"),
        ("backtest --start 2020-01-02 --end 2020-06-01 --out unwritten", "those stored run from"),
        ("backtest --end 2199-01-02 --out unwritten", "is in the future"),
        ("backtest --tickers NOPE --out unwritten", "stored for NOPE. Check the spelling"),
        ("backtest --out /dev/null/out", "Check the path"),
        ("show nonsense", "no table 'nonsense'"),
        ("show orders", "Nothing has run"),
        ("explain AAPL --book ../other", "cannot name a book"),
    ],
)
def test_a_mistake_gets_its_cause_and_remedy(generated_home, swarm, arguments, message):
    assert message in swarm(*arguments.split(), status=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("show bars --date 9999-12-31", "check the year"), ("run --tickers ,", "empty"), ("audit --analysts=", "empty")],
)
def test_an_option_that_cannot_be_meant_is_refused(generated_home, swarm, arguments, message):
    assert message in swarm(*arguments.split(), status=2)


def test_a_database_that_cannot_be_opened_gets_a_remedy(generated_home, swarm):
    (generated_home.data / "swarm.db").mkdir()
    assert "free space and its permissions" in swarm("study", "trials", status=1)


def test_a_backfill_ends_with_its_verdict_and_misspelt_variables_are_flagged(generated_home, swarm, monkeypatch):
    monkeypatch.setenv("SWARM_ALLOW_SHORT", "1")
    (generated_home.path / ".env").write_text("SWARM_BROKR=alpaca\n")
    printed = swarm("backfill", "--start", "2024-12-02", "--end", "2024-12-06")
    assert "Verdict: inconclusive" in printed and "report.html" in printed
    assert "Did you mean SWARM_ALLOW_SHORTS?" in printed and "Did you mean SWARM_BROKER?" in printed


def test_ctrl_c_ends_the_workers_and_leaves_nothing_behind(generated_home, request):
    folder = tempfile.TemporaryDirectory()  # pytest's own are too long a path for the workers' socket
    request.addfinalizer(folder.cleanup)
    scratch = Path(folder.name)
    command = [sys.executable, "-m", "swarm_pipeline", "audit", "--days", "30"]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as audit:
        assert "recomputing" in audit.stderr.readline()
        while not any(scratch.glob("swarm-audit-*/*")) and audit.poll() is None:
            time.sleep(0.02)
        os.killpg(audit.pid, signal.SIGINT)
        assert audit.stderr.read().strip().startswith("Interrupted.")
    assert audit.returncode == 130 and not any(scratch.glob("swarm-audit-*"))


def test_init_replaces_the_empty_file_that_a_full_disk_left(home, swarm):
    (home.path / "swarm.toml").touch()
    swarm("init")
    assert Home.open().settings.tickers


def test_a_day_that_has_not_come_is_refused(generated_home, swarm, set_clock):
    set_clock("2024-12-02 17:00")
    assert "latest day that can be decided is 2024-12-03" in swarm("run", "--date", "2024-12-04", status=1)


def test_init_writes_a_home_whose_commented_values_are_the_defaults_and_keeps_what_is_there(home, swarm):
    (home.path / ".env").write_text("SEC_USER_AGENT=me@example.com\n")
    swarm("init")
    written, file = Home.open(), home.path / "swarm.toml"
    assert "AAPL" in written.settings.tickers and written.env.sec_user_agent == "me@example.com"
    lines = [line.removeprefix("# ") if " = " in line else line for line in file.read_text().splitlines()]
    file.write_text("\n".join(lines))
    assert tomllib.loads(file.read_text())["limits"]
    assert Home.open().settings.model_dump() == written.settings.model_dump()


def test_outside_text_stays_text_in_the_terminal(capsys):
    print_rows(pd.DataFrame({"title": ["[bold red]up[/] \x1b[2J :smile:"]}))
    assert "[bold red]up[/]  [2J :smile:" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"pandas", "numpy", "pydantic"}),
        (["backtest", "--out", "out"], {"dagster", "great_expectations", "scipy", "openai", "yfinance", "alpaca"}),
    ],
)
def test_commands_import_only_what_they_need(generated_home, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "swarm_pipeline", *arguments]
    log = subprocess.run(command, cwd=generated_home.path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported and not imported & unwanted


def test_a_finished_command_leaves_its_database_in_one_file(generated_home, tmp_path):
    command = [sys.executable, "-m", "swarm_pipeline", "backtest", "--out", tmp_path / "out"]
    subprocess.run(command, check=True, capture_output=True)
    assert [file.name for file in generated_home.data.glob("swarm.db*")] == ["swarm.db"]
