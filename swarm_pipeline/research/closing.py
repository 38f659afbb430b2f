"""The evaluation that ends a backfill."""

import logging

import pandas as pd

from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.research.evaluation.evaluate import evaluate
from swarm_pipeline.research.evaluation.folder import report_folder, write_evaluation
from swarm_pipeline.research.evaluation.summary import Evaluation
from swarm_pipeline.research.run import Run
from swarm_pipeline.research.stages import stored_signals
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.book import CASHFLOWS, CONSENSUS, EQUITY, FILLS, ORDERS, POSITIONS, SIGNALS
from swarm_pipeline.store.trials import configuration, record_trials

log = logging.getLogger(__name__)


def close_backfill(run: Run) -> Evaluation | None:
    """Evaluate the whole book's replay and keep the result with it. A single day gets none, and is no trial."""
    if run.live or run.start == run.end:
        return None
    store = run.book.store
    days = store.read(EQUITY, columns=["date"]).date
    if days.empty:
        return None
    log.info("report")
    first, last = days.min().date(), days.max().date()
    whole = run if (first, last) == (run.start, run.end) else Run(run.home, first, last, run.book.name)
    stored = store.read(SIGNALS, first, last, ["date", "ticker", "analyst", "stance", "score", "confidence"])
    signals = (Signals.from_rows(name, rows, whole.days, whole.tickers) for name, rows in stored.groupby("analyst"))
    trials = record_trials(run.home, [configuration(run.book.spec, first, last)], run.book.name)
    evaluation = evaluate(whole, _replayed(whole), signals, trials)
    write_evaluation(evaluation, report_folder(run.book))
    return evaluation


def _replayed(run: Run) -> dict[Table, pd.DataFrame]:
    """The book keeps no replay of a day that was decided live, so with one among them the days are replayed again."""
    store, first, last = run.book.store, run.start, run.end
    if any(first <= day <= last for day in run.book.frozen_days()):
        consensus = Consensus.from_rows(store.read(CONSENSUS, first, last), run.days, run.tickers)
        signals = (stored_signals(run, analyst.name, run.view) for analyst in run.roster)
        return run.style.replay(run, run.view, run.adviser(run.view, consensus), signals).tables
    return {
        table: store.read(table, first, last).sort_values(list(table.key), ignore_index=True)
        for table in (ORDERS, FILLS, CASHFLOWS, POSITIONS, EQUITY, *run.style.tables)
    }
