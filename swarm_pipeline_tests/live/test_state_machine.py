"""Random sequences of the trading model's events, of which none may break its invariants."""

import os

from hypothesis import Phase, seed, settings
from hypothesis.stateful import (
    run_state_machine_as_test,
)

from swarm_pipeline.core.home import Home
from swarm_pipeline_tests.live.desk import point_at
from swarm_pipeline_tests.live.trading_model import Trading

CASES, SEED = int(os.environ.get("SWARM_FAULT_CASES", 200)), int(os.environ.get("SWARM_FAULT_SEED", 0))


def test_no_sequence_breaks_an_invariant(home, monkeypatch):
    point_at("http://127.0.0.1", monkeypatch)
    opened = Home.open()
    terms = settings(
        max_examples=CASES, stateful_step_count=10, report_multiple_bugs=False, database=None, phases=[Phase.generate]
    )
    run_state_machine_as_test(seed(SEED)(lambda: Trading(opened, monkeypatch)), settings=terms)
