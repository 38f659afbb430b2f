"""What the audit recomputes. A preset that does not trade through the daily step declares its own `Step` here."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd

from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.market.cells import cell_rows
from swarm_pipeline.research.run import Run
from swarm_pipeline.research.variants import simulate
from swarm_pipeline.store.tables.book import ORDERS

Stage = Mapping[str, pd.DataFrame]  # by who is to blame if the rows change


@dataclass(frozen=True)
class Step:
    """`recompute` gives, stage by stage and in a fixed order of rows, all that a run had decided by a moment.

    The run starts flat a few days before that moment, and may reach past it. `moment` says when in a day to cut
    the data; the tables' own declarations say what was knowable by then.
    """

    recompute: Callable[[Run, datetime], Iterator[Stage]]
    moment: Callable[[date], datetime] = calendar.cut_off


def daily_step(run: Run, moment: datetime) -> Iterator[Stage]:
    signals = yield from analysts_stages(run, moment)
    simulation = simulate(run, signals)
    yield {"consensus": until(simulation.consensus.to_rows(), moment)}
    yield {"orders": until(simulation.replay.tables[ORDERS], moment)}


def analysts_stages(run: Run, moment: datetime) -> Generator[Stage, None, list[Signals]]:
    """Features come first, as a score's clipping can hide a leak in one."""
    yield {analyst.name: _features(run, analyst, moment) for analyst in run.roster}
    signals = [run.swarm.signals(analyst) for analyst in run.roster]
    yield {each.analyst: until(each.to_rows(run.days, run.tickers), moment) for each in signals}
    return signals


def until(rows: pd.DataFrame, moment: datetime) -> pd.DataFrame:
    return rows[rows.date <= pd.Timestamp(moment.date())]


def _features(run: Run, analyst: Scorecard, moment: datetime) -> pd.DataFrame:
    view = run.view
    try:
        grids = {f'"{each.feature.label}"': view[each.feature][view.window] for each in analyst.criteria}
    except SwarmError as error:
        return pd.DataFrame({"failure": [str(error)]})
    return until(cell_rows(run.days, run.tickers, **grids), moment)


DAILY = Step(daily_step)
STEPS: dict[str, Step] = {}  # by preset, where it is not DAILY
