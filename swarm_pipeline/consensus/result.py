"""The result of any consensus method: a score, an agreement and a lean for each day and ticker."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarm_pipeline.core.calendar import Days
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.market.cells import cell_rows, to_grid
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.store.table import Table

_NOT_ANALYSED = {
    "score": np.float32("nan"),
    "agreement": np.float32("nan"),
    "lean": np.int8(0),
    "voters": np.int16(0),
    "failures": np.int16(0),
    "voices": np.float32(0),
    "evidence": np.float32("nan"),
}


class Opinion(NamedTuple):
    score: float
    agreement: float
    lean: int  # 1 to own it, -1 to be short of it, 0 for too weak a view to act on
    weight: float | None = None  # a signed share of equity, where the method allocates by itself
    reason: str | None = None


@dataclass(frozen=True)
class Consensus:
    days: Days
    tickers: Sequence[str]
    score: Grid  # NaN where there is no quorum
    agreement: Grid
    lean: Grid
    voters: Grid
    failures: Grid
    voices: Grid
    reason: Grid | None = None  # of text, where the method gives one
    evidence: Grid | None = None  # from 0 to 1: the share of the roster that had something to go on
    # The tables that show how it was reached. A backtest keeps none, so each is built on demand.
    workings: Mapping[Table, Callable[[], pd.DataFrame]] = field(default_factory=dict)

    def opinions(self, row: int) -> Mapping[str, Opinion]:
        return _DayOpinions(self, row)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {ticker: column for column, ticker in enumerate(self.tickers)}

    @cached_property
    def names(self) -> Grid:
        """The tickers as an array, from which many can be picked at once."""
        return np.array(self.tickers, object)

    def to_rows(self) -> pd.DataFrame:
        names = [name for name in (*_NOT_ANALYSED, "reason") if getattr(self, name) is not None]
        return cell_rows(self.days, self.tickers, **{name: getattr(self, name) for name in names})

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, days: Days, tickers: Sequence[str]) -> "Consensus":
        reasons = rows.reason.astype(object).where(rows.reason.notna(), None)
        blanks = _NOT_ANALYSED | ({"reason": None} if reasons.any() else {})
        grids: dict[str, Any] = to_grid(rows.assign(reason=reasons), days, tickers, blanks)
        return cls(days, tickers, **grids)


def ranking(opinions: Mapping[str, Opinion], with_shorts: bool) -> list[str]:
    """The tickers that lean to a side which may be entered, the strongest first."""
    if isinstance(opinions, _DayOpinions):
        return opinions.ranking(with_shorts)
    return [ticker for ticker, opinion in opinions.items() if opinion.lean > 0 or (with_shorts and opinion.lean)]


def has_weights(opinions: Mapping[str, Opinion]) -> bool:
    """Whether they say how much to hold. Either all of a day's opinions do, or none."""
    return not isinstance(opinions, _DayOpinions) and all(each.weight is not None for each in opinions.values())


def has_lapsed(opinion: Opinion, side: int, limits: Limits) -> bool:
    """Whether too little is left of the case for a holding on that side."""
    return opinion.lean != side and side * opinion.score < limits.hold_score


class _DayOpinions(Mapping[str, Opinion]):
    """The tickers that had a quorum: those that lean first, strongest first. Built on demand, as few are read."""

    def __init__(self, consensus: Consensus, row: int) -> None:
        self._consensus, self._row = consensus, row
        self._columns, self._score = consensus.columns, consensus.score[row].data
        self._agreement, self._lean = consensus.agreement[row].data, consensus.lean[row].data

    def __getitem__(self, ticker: str) -> Opinion:
        column, reasons = self._columns[ticker], self._consensus.reason
        score = self._score[column]
        if score != score:
            raise KeyError(ticker)
        reason = None if reasons is None else reasons[self._row, column]
        return Opinion(score, self._agreement[column], self._lean[column], None, reason)

    def __iter__(self) -> Iterator[str]:
        strength = np.abs(self._consensus.score[self._row]) + np.abs(self._consensus.lean[self._row])
        return map(self._consensus.tickers.__getitem__, np.argsort(-strength, kind="stable")[: len(self)].tolist())

    def ranking(self, with_shorts: bool) -> list[str]:
        lean, score = self._consensus.lean[self._row], self._consensus.score[self._row]
        (columns,) = ((lean != 0 if with_shorts else lean > 0) & (score == score)).nonzero()
        ranked: list[str] = self._consensus.names[columns[(-abs(score[columns])).argsort(kind="stable")]].tolist()
        return ranked

    def __len__(self) -> int:
        return int(np.count_nonzero(~np.isnan(self._consensus.score[self._row])))
