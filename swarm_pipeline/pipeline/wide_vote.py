"""The vote of a market too wide to hold at once. It gives the same signals and consensus as the plain one.

The weights are learned from every ticker's calls, so all parts are scored before any part's votes are counted.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, TypeVar

from swarm_pipeline.analysts.backdrop import Backdrop
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.analysts.swarm import freeing
from swarm_pipeline.consensus.calls import Calls, lookback_rows, reach
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.consensus.track_record import Outcomes, Totals, learn, realised, totals_of
from swarm_pipeline.consensus.vote import count, has_fresh_price
from swarm_pipeline.core.threads import in_threads
from swarm_pipeline.market import prices
from swarm_pipeline.market.catalogue import ACROSS_TICKERS, is_by_ticker
from swarm_pipeline.market.day import features_read
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.market.wide_view import WideView
from swarm_pipeline.pipeline.run import Run
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline.strategies.protocol import Strategy

T = TypeVar("T", Signals, Consensus)

FEWEST_TICKERS = 250
_SIGNAL_GRIDS = ("stance", "score", "confidence")
_CONSENSUS_GRIDS = ("score", "agreement", "lean", "voters", "failures", "voices", "evidence")
SLACK = 21  # days, so that the verdict's year of returns is whole under the shortest lookback too


def votes_on_rules(run: Run) -> bool:
    """Such a run reads no evidence twice, as no model or debater asks for it."""
    return run.method == "vote" and not run.home.settings.llm.in_use


def can_vote_in_parts(run: Run) -> bool:
    """For a plain vote on rules. A user's own feature may compare tickers, and so has to see them all."""
    features = {each.feature for analyst in run.roster for each in analyst.criteria}
    return (
        len(run.tickers) >= FEWEST_TICKERS
        and votes_on_rules(run)
        and type(run.strategy).agree is Strategy.agree
        and run.strategy.prices.table is BARS
        and all(type(analyst) in (Scorecard, Backdrop) for analyst in run.roster)
        and all(map(is_by_ticker, features - set(ACROSS_TICKERS)))
    )


class WideVote:
    """It gives the run a view that holds only the rows which the vote, the replay and the verdict read."""

    def __init__(self, run: Run) -> None:
        settings, store = run.home.settings, Store(run.home.data, run.versions)
        self._roster, self._settings = run.roster, settings.consensus
        earlier_days = reach(settings.consensus) + SLACK
        view = WideView(store, run.tickers, run.start, run.end, settings.benchmark, earlier_days, settings.tickers)
        run.view = self._view = view
        self._rows = slice(lookback_rows(view, settings.consensus).start, view.window.stop)
        self._window = slice(view.window.start - self._rows.start, None)
        self._of_market = [each for each in self._roster if any(c.feature in ACROSS_TICKERS for c in each.criteria)]
        # Those who read only prices need the most memory to work in, which the others' signals can then fill.
        others = (each for each in self._roster if each not in self._of_market)
        self._by_part = sorted(others, key=lambda each: FUNDAMENTALS in each.sources)

        read_with_them = {each.feature for analyst in self._of_market for each in analyst.criteria}
        keep = {*features_read(settings.limits), prices.return_21d, *read_with_them} - set(ACROSS_TICKERS)
        self._outcomes = view.sweep(self._score_part, keep)
        for analyst in self._of_market:
            signals = analyst.signals(view, self._rows)
            for number, columns in enumerate(view.parts):
                self._shelve(number, signals, columns)
        view.forget_all()

    def consensus(self) -> Consensus:
        view, numbers = self._view, range(len(self._view.parts))
        learned = learn(view, self._roster, reduce(Totals.plus, in_threads(self._totals, numbers)), self._settings)

        def count_part(number: int) -> Consensus:
            fresh = view.shelf.get(has_fresh_price, number)[view.window]
            return count(view, self._roster, self._said(number), learned.weight, learned.voice, fresh, self._settings)

        parts = list(in_threads(count_part, numbers))
        return self._joined(parts, _CONSENSUS_GRIDS)

    def __iter__(self) -> Iterator[Signals]:
        """The roster's signals over the window. Each is put together only when it is asked for."""
        for analyst in self._roster:
            parts = [self._shelved(analyst, number, self._window) for number in range(len(self._view.parts))]
            yield self._joined(parts, _SIGNAL_GRIDS)

    def by_part(self) -> Iterator[tuple[Grid, Iterable[Signals]]]:
        """Each part's columns, with the roster's signals for them. That spares putting them together."""
        for number, columns in enumerate(self._view.parts):
            yield columns, self._said(number)

    def _said(self, number: int) -> list[Signals]:
        return [self._shelved(analyst, number, self._window) for analyst in self._roster]

    def _joined(self, parts: Sequence[T], names: Sequence[str]) -> T:
        joined = in_threads(self._view.shelf.joined, [[getattr(part, name) for part in parts] for name in names])
        grids: dict[str, Any] = dict(zip(names, joined, strict=True))
        return replace(parts[0], **grids)

    def _score_part(self, number: int, part: MarketView) -> Outcomes:
        rows = slice(part.window.start + self._rows.start, part.window.stop)
        for analyst in freeing(part, self._by_part):
            self._shelve(number, analyst.signals(part, rows))
        self._view.shelf.put(has_fresh_price, number, has_fresh_price(part))
        return realised(part, self._roster, rows, self._settings)

    def _totals(self, number: int) -> Totals:
        scores = (self._shelved(analyst, number).score for analyst in self._roster)
        calls = Calls.collect(self._rows, (len(self._roster), len(self._view.parts[number])), scores)
        return totals_of(self._roster, calls, self._outcomes[number], self._settings)

    def _shelve(self, number: int, signals: Signals, columns: Grid | None = None) -> None:
        for name in _SIGNAL_GRIDS:
            grid = getattr(signals, name)
            self._view.shelf.put((signals.analyst, name), number, grid if columns is None else grid.take(columns, 1))

    def _shelved(self, analyst: Scorecard, number: int, rows: slice = slice(None)) -> Signals:
        stance, score, confidence = (self._view.shelf.get((analyst.name, name), number)[rows] for name in _SIGNAL_GRIDS)
        return Signals(analyst.name, stance, score, confidence)
