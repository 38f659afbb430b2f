"""A view of more tickers than fit in memory with all their history. Its grids are worked out a part at a time."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import fields
from datetime import date
from functools import cached_property
from math import ceil
from typing import TypeVar

import numpy as np

from swarm_pipeline.core import calendar
from swarm_pipeline.core.garbage import return_freed_memory
from swarm_pipeline.core.threads import THREADS, in_threads
from swarm_pipeline.market.catalogue import ACROSS_TICKERS, is_by_ticker
from swarm_pipeline.market.feature import Feature, Grid
from swarm_pipeline.market.shelf import Shelf
from swarm_pipeline.market.tape import Tape
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.sources.fetching import stored_spans
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.prefetched import PrefetchedStore
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS

T = TypeVar("T")

PART = 240  # tickers; fewer would spend their time in the interpreter
PARTS_READ_TOGETHER = 8
MOST_CELLS_IN_MEMORY = 3_000_000  # days times tickers, at about 400 bytes each; a larger shelf goes to disk
_BARS = [each.name for each in fields(Tape) if each.name not in ("days", "tickers")]


class WideView(MarketView):
    """Its rows begin only `earlier_days` before the window, but have the values of a plain view.

    That is because each part is a plain view, back to its own first bar, whose window is this view's rows.
    """

    def __init__(
        self,
        store: Store,
        tickers: Sequence[str],
        start: date,
        end: date,
        benchmark: str,
        earlier_days: int,
        listed: Sequence[str] = (),
    ) -> None:
        self._earlier_days = earlier_days
        super().__init__(store, tickers, start, end, benchmark, listed=listed)
        self._groups = list(self._divided())
        self.parts = [part for group in self._groups for part in group]  # each one's columns
        self._is_large = len(self.days) * len(tickers) > MOST_CELLS_IN_MEMORY
        self.shelf = Shelf(self.parts, store.folder if self._is_large else None)

    def sweep(self, work: Callable[[int, MarketView], T], keep: Collection[Feature] = ()) -> list[T]:
        """Does `work` on each part, given its number and its view. The features in `keep` are then at hand here."""

        def visit(job: tuple[int, Store]) -> T:
            number, store = job
            part = self._plain(store, [self.tickers[column] for column in self.parts[number]])
            for each in keep:
                self._shelve(each, number, part[each], part)
            for name in unshelved:
                self._shelve(name, number, getattr(hindsight(part), name), part)
            return work(number, part)

        unshelved = [] if "last_close" in self.shelf else [*_BARS, "last_close"]
        return list(in_threads(visit, enumerate(self._stores())))

    @cached_property
    def price(self) -> Grid:
        return self._from_shelf("last_close")

    @cached_property
    def _tape(self) -> Tape:  # type: ignore[override]
        if self._is_large:
            return_freed_memory()
        if "last_close" not in self.shelf:
            self.sweep(lambda *_: None)
        return Tape(self.days, self.tickers, *in_threads(self.shelf.pop, _BARS))

    def _shelve(self, name: Hashable, number: int, grid: Grid, part: MarketView) -> None:
        rows = grid[part.window]
        is_little = 2 * len(rows) < len(grid)  # and would keep all the rest in memory
        self.shelf.put(name, number, rows.copy() if is_little else rows)

    def _load(self, _: Tape | None) -> calendar.Days:
        return calendar.trading_days(
            max(min(self._beginnings), calendar.shift(self.start, -self._earlier_days)), self.end
        )

    @cached_property
    def _beginnings(self) -> list[date]:
        """The day on which each ticker's own view would begin."""
        spans = stored_spans(self._store, self.tickers)
        return [min(spans[each][0], self.start) if each in spans else self.start for each in self.tickers]

    def _divided(self) -> Iterator[list[Grid]]:
        """Neighbours in the alphabet are stored together, and so read together.

        Those of like age then share a part. So do those without accounts, such as funds, whom most analysts skip.
        """
        filers = self._store.read_arrow(FUNDAMENTALS, columns=["cik"])["cik"].unique().to_pylist()
        files = self.companies.cik.isin(filers).to_numpy()
        begins = np.minimum(np.array(self._beginnings, self.days.dtype), self.days[0])
        for group in np.array_split(np.argsort(self.tickers), ceil(len(self.tickers) / (PART * PARTS_READ_TOGETHER))):
            oldest_first = group[np.argsort(begins[group], kind="stable")]
            kinds = [oldest_first[files[oldest_first] == each] for each in (True, False)]
            if min(map(len, kinds)) >= PART / 2:
                yield [part for kind in kinds for part in np.array_split(kind, ceil(len(kind) / PART))]
            else:
                yield np.array_split(oldest_first, min(ceil(len(group) / PART / THREADS) * THREADS, len(group)))

    def _stores(self) -> Iterator[Store]:
        """One for each part. What a group's store has read is freed after the group's last part."""
        for group in self._groups:
            companies = self.companies.iloc[np.concatenate(group)]
            owners = {"ticker": frozenset(companies.index), "cik": frozenset(companies.cik.dropna().astype(int))}
            yield from [PrefetchedStore(self._store, owners)] * len(group)

    def _plain(self, store: Store, tickers: Sequence[str]) -> MarketView:
        return MarketView(store, tickers, self.days[0].item(), self.end, self.benchmark, listed=self.listed)

    def _compute(self, feature: Feature) -> Grid:
        if feature in ACROSS_TICKERS:
            return super()._compute(feature)
        if feature in self.shelf or is_by_ticker(feature):
            return self._from_shelf(feature)
        plain = self._plain(self._store, self.tickers)
        return plain[feature][plain.window].copy()

    def _from_shelf(self, name: Feature | str) -> Grid:
        if name not in self.shelf:
            self.sweep(lambda *_: None, [name] if isinstance(name, Feature) else [])
        return self.shelf.whole(name)
