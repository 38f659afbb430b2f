import json

import pytest
from typer.testing import CliRunner

from swarm_pipeline.cli import load_commands
from swarm_pipeline_tests.stand_ins.alpaca_data import KEYS, AlpacaData
from swarm_pipeline_tests.stand_ins.feeds import Feeds
from swarm_pipeline_tests.stand_ins.fred import Fred
from swarm_pipeline_tests.stand_ins.network import serve  # noqa: F401
from swarm_pipeline_tests.stand_ins.openai import OpenAIStandIn
from swarm_pipeline_tests.stand_ins.yahoo import Yahoo


def doctor():
    result = CliRunner().invoke(load_commands(), ["doctor", "--json"], catch_exceptions=False)
    return result.exit_code, {finding["check"]: finding for finding in json.loads(result.stdout)}


@pytest.fixture
def services(home, request, set_clock):
    set_clock("2024-09-12 09:26")
    return [request.getfixturevalue("serve")(kind()) for kind in (Yahoo, AlpacaData, Fred, Feeds)]


def test_a_keyless_home_is_healthy_and_hears_what_it_could_add(services):
    code, findings = doctor()

    assert code == 0, findings
    assert findings["yahoo"]["detail"] == "prices for SPY up to 2024-09-11"
    assert findings["edgar"]["status"] == "skipped" and "SEC_USER_AGENT" in findings["edgar"]["detail"]


def test_a_wrong_key_fails_without_being_shown(services, monkeypatch):
    monkeypatch.setenv("ALPACA_API_KEY", KEYS["ALPACA_API_KEY"])
    monkeypatch.setenv("ALPACA_SECRET_KEY", "mistyped")

    code, findings = doctor()

    assert (code, findings["alpaca data"]["status"], findings["yahoo"]["status"]) == (1, "failed", "ok")
    assert "ALPACA_SECRET_KEY" in findings["alpaca data"]["detail"] and "mistyped" not in str(findings)


def test_offline_it_checks_only_the_home(services, monkeypatch):
    monkeypatch.setenv("SWARM_OFFLINE", "1")
    monkeypatch.setenv("OPENAI_API_KEY", "unused")

    code, findings = doctor()

    assert code == 0 and not any(service.count() for service in services)
    assert "SWARM_LLM_MODEL" in findings["set-up"]["detail"]


def test_a_model_is_really_asked(home, monkeypatch):
    assert doctor()[1]["model"]["status"] == "skipped"
    with OpenAIStandIn() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert doctor()[1]["model"]["status"] == "ok" and server.count() == 1

        server.fail(401)
        code, findings = doctor()

    assert (code, findings["model"]["status"]) == (1, "failed")


def test_a_misspelt_setting_fails(home):
    (home.path / "swarm.toml").write_text('[sources]\nbars = ["yaho"]')

    code, findings = doctor()

    assert code == 1 and "sources.bars" in findings["settings"]["detail"]
