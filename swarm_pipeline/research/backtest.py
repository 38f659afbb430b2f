"""The pipeline's stages without Dagster's bookkeeping. It writes a folder, and leaves the book's tables alone."""

import logging
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.universe import HOW_TO_GET_BARS, stored_span, universe
from swarm_pipeline.research.replay import Replay, replay
from swarm_pipeline.research.run import Run
from swarm_pipeline.sources.refresh import Kind
from swarm_pipeline.store.delta import Store

log = logging.getLogger(__name__)

WARM_UP_DAYS = 63  # what volatility and correlations need
_KINDS: tuple[Kind, ...] = ("bars", "filings", "news", "macro")


@dataclass(frozen=True)
class Backtest:
    run: Run
    replay: Replay


def plan(home: Home, start: date | None = None, end: date | None = None, book: str | None = None) -> Run:
    """By default over all stored days after the warm-up."""
    span = stored_span(Store(home.data), universe(home))
    if not (start or span):
        raise SwarmError(f"No bars are stored for these tickers. Give --start. {HOW_TO_GET_BARS}")
    if span and not start:
        start = calendar.shift(span[0], WARM_UP_DAYS)
        if start > (end or span[1]):
            raise SwarmError(f"The first {WARM_UP_DAYS} days of bars are warm-up, up to {start}. Give --start.")
    assert start
    yesterday = calendar.now().date() - timedelta(days=1)
    return Run(home, start, end or (span[1] if span and span[1] >= start else yesterday), book)


def backtest(run: Run) -> Backtest:
    for kind in _KINDS:
        run.fetch(kind)
    span = stored_span(Store(run.home.data), run.tickers)
    if span and (run.start > span[1] or run.end < span[0]):
        raise SwarmError(
            f"There are no bars from {run.start} to {run.end}; those stored run from {span[0]} to {span[1]}."
        )
    log.info(f"{len(run.roster)} analysts on {len(run.tickers)} tickers over {len(run.days):,} days")
    consensus = run.agree(map(run.swarm.signals, run.roster))
    log.info("replaying the orders")
    return Backtest(run, replay(run.view, run.adviser(run.view, consensus), run.home.settings))


def write_folder(result: Backtest, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in result.replay.tables.items():
        rows.drop(columns="sequence", errors="ignore").to_csv(folder / f"{table.name}.csv", index=False)
    result.replay.splits.to_csv(folder / "actions.csv", index=False)
