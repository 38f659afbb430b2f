"""A run's stages in memory, and the same run under other settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.core.home import Home
from swarm_pipeline.research.replay import Replay, replay
from swarm_pipeline.research.run import Run


@dataclass(frozen=True)
class Simulation:
    signals: Sequence[Signals]
    consensus: Consensus
    replay: Replay


def simulate(run: Run, signals: Sequence[Signals] | None = None) -> Simulation:
    signals = signals or [run.swarm.signals(analyst) for analyst in run.roster]
    consensus = run.agree(signals)
    return Simulation(signals, consensus, replay(run.view, run.adviser(run.view, consensus), run.home.settings))


def variant(run: Run, home: Home) -> Run:
    """It shares the run's view, so no feature is computed twice."""
    other = Run(replace(home, settings=home.settings.model_copy(update={"tickers": run.tickers})), run.start, run.end)
    other.versions, other.view = run.versions, run.view
    return other


def rules_only(run: Run) -> Run:
    return variant(run, without_model(run.home))


def without_model(home: Home) -> Home:
    llm = home.settings.llm.model_copy(update={"model": None, "models": {}})
    return replace(home, settings=home.settings.model_copy(update={"llm": llm}))
