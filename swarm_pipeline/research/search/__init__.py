"""A walk-forward search over settings. The signals are computed once, and every candidate counts as a trial."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.processes import cores
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.pipeline.run import Run
from swarm_pipeline.pipeline.variants import changed, roster_signals, variant
from swarm_pipeline.research.backtest import trial_of
from swarm_pipeline.research.evaluation.same_risk import PREMIUMS, excess_returns
from swarm_pipeline.research.evaluation.statistics import account_performance, sharpe
from swarm_pipeline.research.evaluation.summary import Figure, Judgement, Performance, Record
from swarm_pipeline.research.evaluation.survivorship import universe_hindsight
from swarm_pipeline.research.evaluation.verdict import judge_run
from swarm_pipeline.research.search.candidates import Parameters, combinations, replaying
from swarm_pipeline.research.search.walk_forward import Fold, best_of, stretches, walk_forward
from swarm_pipeline.research.workers import in_processes
from swarm_pipeline.store.books import fingerprint
from swarm_pipeline.store.trials import record_trials

log = logging.getLogger(__name__)

FOLDS = 4


class Candidate(Record):
    parameters: Parameters  # none stands for the current settings
    sharpe: Figure  # of its excess return on all the days, and so flattered by being chosen


class Stretch(Judgement):
    performance: Performance


class Search(Record):
    preset: str
    start: date
    end: date
    trials: int  # the home's, with these
    best: Parameters  # on all the days, so the choice for the days to come; empty if the current settings won
    out_of_sample: Stretch  # the folds' days, each under the parameters chosen before it
    current: Stretch  # the same days under the current settings
    folds: tuple[Fold, ...]
    candidates: tuple[Candidate, ...]  # the best first


def search(run: Run, choices: Mapping[str, Sequence[Any]], folds: int = FOLDS, workers: int | None = None) -> Search:
    """Tries the current settings, and every combination of `choices`, such as `{"limits.stop_loss": [0.05, 0.1]}`."""
    settings = run.home.settings
    stretches(len(run.days), folds)
    distinct: dict[str, tuple[Parameters, Settings]] = {}
    for parameters in [{}, *combinations(settings, choices)]:
        candidate = changed(settings, parameters)
        distinct.setdefault(fingerprint(candidate.deciding(), 32), (parameters, candidate))
    names, candidates = zip(*distinct.values(), strict=True)

    dailies = _try_all(run, candidates, workers or cores())
    excess = [excess_returns(each) for each in dailies]
    tried = [trial_of(variant(run, each), its_excess) for each, its_excess in zip(candidates, excess, strict=True)]
    trials = record_trials(run.home, tried, origin="search")
    found, days = walk_forward(names, dailies, folds)
    scored = [Candidate(parameters=name, sharpe=sharpe(each)) for name, each in zip(names, excess, strict=True)]
    return Search(
        preset=settings.preset,
        start=run.start,
        end=run.end,
        trials=trials,
        best=names[best_of(excess)],
        out_of_sample=_stretch(days, run, trials),
        current=_stretch(dailies[0].tail(len(days)), run, trials),
        folds=tuple(found),
        candidates=tuple(sorted(scored, key=lambda each: -(each.sharpe or 0))),
    )


def _try_all(run: Run, candidates: Sequence[Settings], workers: int) -> list[pd.DataFrame]:
    in_use = run.home.settings.llm.in_use
    log.info(f"{len(candidates):,} candidates on {len(run.tickers)} tickers over {len(run.days):,} days")
    signals = list(roster_signals(run))
    # Where a model takes part in the consensus, one process keeps to its rate limit and never pays twice.
    if min(workers, len(candidates)) == 1 or (in_use and run.method != "vote"):
        return list(replaying(run, signals, candidates))
    bare = [Signals(each.analyst, each.stance, each.score, each.confidence) for each in signals]
    work = partial(_try_some, run.home, run.start, run.end, run.versions, bare)
    shares = np.array_split(np.arange(len(candidates)), min(workers, len(candidates)))
    tasks = [partial(work, [candidates[place] for place in share]) for share in shares]
    return [daily for share in in_processes(tasks, workers) for daily in share]


def _try_some(
    home: Home,
    start: date,
    end: date,
    versions: dict[str, int],
    signals: Sequence[Signals],
    candidates: Sequence[Settings],
) -> list[pd.DataFrame]:
    run = Run(home, start, end)
    run.versions = versions
    needed = ["date", "net_return", "basket_return", "tilt_return", "bill_return", *PREMIUMS]
    return [daily[needed] for daily in replaying(run, signals, candidates)]


def _stretch(daily: pd.DataFrame, run: Run, trials: int) -> Stretch:
    judgement = judge_run(run, daily, trials, universe_hindsight(run))
    return Stretch(**dict(judgement), performance=account_performance(daily))
