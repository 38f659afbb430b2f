"""The market as it could be known at 09:25 New York time on each day. Analysts see nothing else."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.sectors import UNKNOWN_SECTOR
from swarm_pipeline.market.feature import UNKNOWN, Feature, Grid, finite
from swarm_pipeline.market.grids import accumulate, lag, narrowed
from swarm_pipeline.market.tape import Tape, load_tape
from swarm_pipeline.sources.companies.funds import kind_of
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.table import Table, to_frame
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.quality import REJECTS

T = TypeVar("T")

SHORT_LIST = 30  # up to this many tickers are a watchlist, from which nothing about the market is learned


class MarketView:
    """Grids with a row per decision day and a column per ticker.

    The rows reach back to the first stored bar, whatever range was asked for, so a value never depends on where
    a range starts. `window` selects the days that were asked for.
    """

    def __init__(
        self,
        store: Store,
        tickers: Sequence[str],
        start: date,
        end: date,
        benchmark: str,
        tape: Tape | None = None,
        *,
        listed: Sequence[str] = (),
    ) -> None:
        """`tape` spares loading the bars again, where another view has them for these tickers up to the same end.

        `listed` are the tickers as the settings give them, which may name an index.
        """
        if not len(calendar.trading_days(start, end)):
            raise SwarmError(f"There is no trading day from {start} to {end}. Choose other dates.")
        self._store = store
        self.tickers = tuple(tickers)
        self.columns = {ticker: column for column, ticker in enumerate(self.tickers)}
        self.benchmark, self.listed = benchmark, listed
        self.start, self.end = start, end
        self.days = self._load(tape)
        self.shape = (len(self.days), len(self.tickers))
        self.window = self.rows(start, end)
        self._computed: dict[object, Any] = {}

    def _load(self, tape: Tape | None) -> calendar.Days:
        """Loads the bars, and gives the days of the rows."""
        self._tape = tape or load_tape(self._store, self.tickers, self.start, self.end)
        return self._tape.days

    def rows(self, start: date, end: date) -> slice:
        first, last = np.datetime64(start), np.datetime64(end)
        return slice(int(self.days.searchsorted(first)), int(self.days.searchsorted(last, side="right")))

    def __getitem__(self, feature: Feature) -> Grid:
        """A feature's read-only grid, computed once."""
        grid: Grid | None = self._computed.get(feature)
        if grid is None:
            with np.errstate(all="ignore"):
                grid = np.broadcast_to(self._compute(feature), self.shape)
            if np.isnan(grid[-1]).all() and np.isnan(narrowed(grid)).all():
                grid = np.broadcast_to(UNKNOWN, self.shape)
            self._computed[feature] = grid
        return grid

    def _compute(self, feature: Feature) -> Grid:
        return finite(feature.compute(self))

    def shared(self, compute: Callable[["MarketView"], T]) -> T:
        """The result of `compute(view)`, computed once however many features need it."""
        if compute not in self._computed:
            with np.errstate(all="ignore"):
                self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result

    def forget(self, features: Iterable[Feature]) -> None:
        """Frees these features' grids. One that is asked for later is computed again."""
        for each in features:
            self._computed.pop(each, None)

    def forget_all(self) -> None:
        """Frees every feature and shared result."""
        self._computed.clear()

    def last_bar(self, column: str) -> Grid:
        """A column of the previous trading day's bar, as it traded."""
        return lag(getattr(self._tape, column))

    def action(self, column: str) -> Grid:
        """The `split`, `dividend` or `spinoff` that takes effect on each day."""
        grid: Grid = {"split": self._tape.split, "dividend": self._tape.dividend, "spinoff": self._tape.spinoff}[column]
        return grid

    @property
    def price(self) -> Grid:
        """The last traded close, rebased for any split since. It may be stale."""
        return self._tape.last_close

    def known(
        self, table: Table, columns: Sequence[str] | None = None, *, whole: bool = False, **among: Collection[Any]
    ) -> pd.DataFrame:
        """A table's rows in the order in which they became knowable, with their place in the grids.

        `row` is the first day that may see each, and is negative before the grids begin. Rows of a table about
        companies are those of these tickers, and have a `column`, unless the `whole` table is asked for.
        Keywords narrow the rows, as in `Store.read`.
        """
        needed = columns and list(dict.fromkeys([*table.key, str(table.dated_by), *columns]))
        owner = next((name for name in ("cik", "ticker") if name in table.key), None)
        if owner and not whole:
            owners, places = self._places[owner]
            rows = self._store.read_arrow(table, None, self.end, needed, **{owner: set(owners.to_pylist())}, **among)
            rows = _placed(rows, owner, owners, places)
        else:
            rows = self._store.read_arrow(table, None, self.end, needed, **among)
        row = self._row_of(table.knowable_from(to_frame(rows.select([table.known_from or table.dated_by]))))
        rows = rows.append_column("row", pa.array(row))
        order = pc.sort_indices(
            rows, [(name, "ascending") for name in dict.fromkeys(["row", table.dated_by, *table.key])]
        )
        return to_frame(rows.take(order[: np.count_nonzero(row < len(self.days))]))

    @cached_property
    def _places(self) -> dict[str, tuple[pa.Array, Grid]]:
        """The tickers, and the SEC numbers, with the column of each."""
        ciks, columns = self.companies.cik.to_numpy(float), np.arange(len(self.tickers))
        listed = ~np.isnan(ciks)
        return {
            "ticker": (pa.array(self.tickers, pa.string()), columns),
            "cik": (pa.array(ciks[listed].astype("int64")), columns[listed]),
        }

    def rejects(self, since_row: int) -> pd.DataFrame:
        """These tickers' bad rows, each with the `row` from which it would have been seen."""
        columns = [name for name in REJECTS.columns if name != "row"]
        rows = self._store.read(REJECTS, None, self.end, columns, ticker=self.tickers)
        rows["row"] = self._row_of(rows.blocks_from.to_numpy("datetime64[D]"))
        return rows[rows.row >= since_row].sort_values(["table", "key"])

    def _row_of(self, days: calendar.Days) -> Grid:
        every_day = calendar.all_days()
        rows: Grid = every_day.searchsorted(days) - every_day.searchsorted(self.days[0])
        return rows

    def latest(self, rows: pd.DataFrame) -> Grid:
        """For each cell, the position in `rows` (from `known`) of the last one knowable by then, or -1."""
        positions = np.full(self.shape if "column" in rows else (len(self.days), 1), -1, np.int32)
        np.maximum.at(positions, (rows.row.clip(lower=0), rows.get("column", 0)), np.arange(len(rows), dtype=np.int32))
        return accumulate(np.maximum, positions)

    def total(self, rows: pd.DataFrame, values: Any = 1.0) -> Grid:
        """For each cell, the sum of `values` over those of `rows` (from `known`) that become knowable on that day."""
        width = len(self.tickers) if "column" in rows else 1
        inside = (rows.row >= 0).to_numpy()
        cells = np.asarray(rows.row * width + rows.get("column", 0))[inside]
        weights = np.broadcast_to(np.asarray(values, float), len(rows))[inside]
        return np.bincount(cells, weights, len(self.days) * width).astype(float).reshape(-1, width)

    def in_effect(self, rows: pd.DataFrame, values: Any = 1.0) -> Grid:
        """For each cell, the sum of `values` over those of `rows` that count on it: from their `row` to `until`."""
        first = rows.row.clip(0, len(self.days)).astype(int)
        until = rows.until.clip(first, len(self.days)).astype(int)
        steps = np.zeros((len(self.days) + 1, len(self.tickers)))
        np.add.at(steps, (first, rows.column), values)
        np.subtract.at(steps, (until, rows.column), values)
        return accumulate(np.add, steps[:-1])

    @cached_property
    def companies(self) -> pd.DataFrame:
        """One row per ticker, in the grids' order."""
        stored = self._store.read(COMPANIES, ticker=self.tickers).set_index("ticker")
        rows = stored.reindex(list(self.tickers)).fillna({"sector": UNKNOWN_SECTOR})
        return rows.assign(kind=[kind if pd.notna(kind) else kind_of(ticker) for ticker, kind in rows.kind.items()])

    @cached_property
    def is_fund(self) -> Grid:
        funds: Grid = self.companies.kind.isin(["fund", "leveraged_fund"]).to_numpy()
        return funds

    @cached_property
    def sector_of(self) -> dict[str, str]:
        """The sector of every stored ticker, since an account may hold some that are not analysed."""
        return dict(self._store.read(COMPANIES, columns=["ticker", "sector"]).dropna().to_numpy())

    @cached_property
    def index(self) -> "MarketView":
        """The benchmark's own view, over the same days. Use it through `of_index`."""
        return MarketView(self._store, [self.benchmark], self.days[0].item(), self.end, self.benchmark)

    def of_index(self, feature: Feature) -> Grid:
        """A feature of the benchmark, as a single column."""
        return self.index[feature][self.index.window]


def _placed(rows: pa.Table, owner: str, owners: pa.Array, columns: Grid) -> pa.Table:
    """The rows with their owner's `column`. Share classes have one owner, and each gets a copy of its rows."""
    place = pc.index_in(rows[owner], owners)
    placed = rows.append_column("column", pa.array(columns).take(place))
    repeats = pc.index_in(owners, owners).to_numpy() != np.arange(len(owners))
    if not repeats.any():
        return placed
    others = owners.filter(repeats)
    shared = rows.filter(pc.is_in(rows[owner], others))
    return pa.concat_tables([placed, _placed(shared, owner, others, columns[repeats])])


def hindsight(view: MarketView) -> Tape:
    """Each day's own bar, for the simulator and for scoring past calls. It is the future to that day's decision."""
    return view._tape


def inputs(view: MarketView) -> Store:
    """The view's store, for tables too large to read whole.

    The caller must hide from each day what it could not know.
    """
    return view._store
