"""Opt-in: set SWARM_TEST_OLLAMA to the program, and SWARM_TEST_OLLAMA_MODEL to a ChatML model's safetensors folder."""

import os
import socket
import subprocess
from pathlib import Path

import pytest
import requests
import tenacity

from swarm_pipeline.core.home import Home
from swarm_pipeline.llm.probe import probe
from swarm_pipeline.store.answers import AnswerStore

MODELFILE = '''FROM {folder}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER repeat_penalty 1.3
PARAMETER num_thread 1
'''


@pytest.fixture
def ollama(tmp_path, monkeypatch):
    """An Ollama of its own on loopback, which the environment names as the model."""
    program, folder = os.environ.get("SWARM_TEST_OLLAMA"), os.environ.get("SWARM_TEST_OLLAMA_MODEL")
    if not (program and folder):
        pytest.skip(__doc__)
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    (tmp_path / "Modelfile").write_text(MODELFILE.format(folder=Path(folder).resolve()))
    with subprocess.Popen([program, "serve"], env=env) as server:
        try:
            until_up = tenacity.Retrying(stop=tenacity.stop_after_delay(60), wait=tenacity.wait_fixed(0.2))
            until_up(requests.get, f"http://{host}", timeout=5)
            subprocess.run([program, "create", "tiny"], env=env, cwd=tmp_path, check=True, capture_output=True)
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}/v1")
            monkeypatch.setenv("SWARM_LLM_MODEL", "ollama:tiny")
            yield
        finally:
            server.terminate()


@pytest.mark.usefixtures("ollama")
def test_a_day_goes_from_evidence_to_orders(generated_home, swarm):
    with (generated_home.path / "swarm.toml").open("a") as settings:
        settings.write("[limits]\nallow_shorts = true\n[llm]\ntimeout_seconds = 300\nreasoning_tokens = 0\n")
    assert [each.works for each in probe(Home.open())] == [True]
    day = ("--date", "2024-12-31")

    swarm("run", *day, "--tickers", "SYNAA,SYNAB,SYNAC,SYNAD")
    signals = swarm("show", "signals", *day, "--json")
    asked = [signal for signal in signals if signal["stance"] != "abstain"]
    assert sum("Model's answer" in signal["reason"] for signal in asked) > len(asked) / 2
    assert any(order["status"] == "approved" for order in swarm("show", "orders", *day, "--json"))
    (spend,) = AnswerStore(generated_home).spend_by_day().values()
    assert spend.tokens > 0 == spend.cost
