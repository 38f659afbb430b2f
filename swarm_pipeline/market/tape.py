"""What happened on each day, as arrays. Row D holds D's own bar, so only the simulator and the view may read it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from swarm_pipeline.core import calendar
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import accumulate, lag
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.prices import ACTIONS, BARS

_NO_BAR = {**dict.fromkeys(["open", "high", "low", "close", "volume"], np.nan), "as_traded": False}
_NO_ACTION = {"split": 1.0, "dividend": 0.0, "spinoff": 1.0}
_ROWS_AT_ONCE = 2**16  # few enough to stay in the cache


@dataclass(frozen=True)
class Tape:
    days: calendar.Days
    tickers: tuple[str, ...]
    open: Grid
    high: Grid
    low: Grid
    close: Grid
    volume: Grid
    as_traded: Grid
    split: Grid
    dividend: Grid
    spinoff: Grid

    @cached_property
    def price_factor(self) -> Grid:
        """The factor that puts each day's prices on the ticker's first split basis. A later split never changes it."""
        return accumulate(np.multiply, self.split * self.spinoff)

    @cached_property
    def last_close(self) -> Grid:
        """The latest close before each day, rebased for the splits and spin-offs in effect on that day."""
        closes, ratio = lag(self.close), self.split * self.spinoff
        closes /= ratio
        gaps = np.isnan(closes)
        for row in np.flatnonzero(gaps[1:].any(axis=1)) + 1:
            np.divide(closes[row - 1], ratio[row], out=closes[row], where=gaps[row])
        return closes


def load_tape(store: Store, tickers: tuple[str, ...], start: date, end: date) -> Tape:
    """All history up to `end`, from the first stored bar or from `start` if that is earlier."""
    bars = store.read_arrow(BARS, end=end, columns=("date", "ticker", *_NO_BAR), ticker=tickers)
    days = calendar.trading_days(min(pc.min(bars["date"]).as_py() or start, start), end)
    actions = store.read_arrow(ACTIONS, days[0].item() if len(days) else start, end, ticker=tickers)
    grids = _spread(bars, days, tickers, _NO_BAR, roll_forward=False)
    del bars
    if (pool := pa.default_memory_pool()).backend_name != "system":
        pool.release_unused()  # it would keep that memory for itself, while numpy asks for more
    return Tape(days, tickers, **grids, **_spread(actions, days, tickers, _NO_ACTION, roll_forward=True))


def _spread(
    rows: pa.Table, days: calendar.Days, tickers: tuple[str, ...], blanks: dict[str, float], *, roll_forward: bool
) -> dict[str, Grid]:
    grids = {name: np.full((len(days), len(tickers)), blank) for name, blank in blanks.items()}
    names, padded_days = pa.array(tickers, pa.string()), np.append(days, np.datetime64("NaT"))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows.slice(start, _ROWS_AT_ONCE)
        dates = part["date"].to_numpy()
        row = days.searchsorted(dates)
        fits = row < len(days) if roll_forward else padded_days[row] == dates
        cell = (row * len(tickers) + pc.index_in(part["ticker"], names).to_numpy())[fits]
        for name, grid in grids.items():
            grid.reshape(-1)[cell] = part[name].to_numpy()[fits]
    return grids
