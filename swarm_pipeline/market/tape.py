"""What happened on each day, as arrays. Row D holds D's own bar, so only the simulator and the view may read it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from swarm_pipeline.core import calendar
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import forward_fill, lag
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.prices import ACTIONS, BARS

_BAR_COLUMNS = ("open", "high", "low", "close", "volume", "as_traded")
_NO_ACTION = {"split": 1.0, "dividend": 0.0, "spinoff": 1.0}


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
        """Multiplies a day's prices onto the ticker's first basis. It runs forward, so a later split alters nothing."""
        return np.cumprod(self.split * self.spinoff, axis=0)

    @cached_property
    def last_close(self) -> Grid:
        """The latest close before each day, rebased for the splits and spin-offs in effect on that day."""
        factor_then = forward_fill(np.where(np.isnan(self.close), np.nan, self.price_factor))
        rebased: Grid = lag(forward_fill(self.close)) * (lag(factor_then) / self.price_factor)
        return rebased


def load_tape(store: Store, tickers: tuple[str, ...], start: date, end: date) -> Tape:
    """All history up to `end`, from the first stored bar or from `start` if that is earlier."""
    bars = store.read_arrow(BARS, end=end, columns=("date", "ticker", *_BAR_COLUMNS), ticker=tickers)
    days = calendar.trading_days(min(pc.min(bars["date"]).as_py() or start, start), end)
    actions = store.read_arrow(ACTIONS, days[0].item() if len(days) else start, end, ticker=tickers)
    grids = _spread(bars, days, tickers, dict.fromkeys(_BAR_COLUMNS, np.nan), roll_forward=False)
    grids["as_traded"] = grids["as_traded"] == 1
    return Tape(days, tickers, **grids, **_spread(actions, days, tickers, _NO_ACTION, roll_forward=True))


def _spread(
    rows: pa.Table, days: calendar.Days, tickers: tuple[str, ...], blanks: dict[str, float], *, roll_forward: bool
) -> dict[str, Grid]:
    dates = rows["date"].to_numpy()
    row = days.searchsorted(dates)
    fits = row < len(days)
    if not roll_forward:
        fits &= np.append(days, np.datetime64("NaT"))[row] == dates
    cell = (row * len(tickers) + pc.index_in(rows["ticker"], pa.array(tickers, pa.string())).to_numpy())[fits]
    grids = {}
    for name, blank in blanks.items():
        grids[name] = np.full((len(days), len(tickers)), blank)
        grids[name].reshape(-1)[cell] = rows[name].cast(pa.float64()).to_numpy()[fits]
    return grids
