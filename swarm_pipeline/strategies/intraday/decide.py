"""Day mode's step, the same in a replay and live."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.consensus.result import Opinion, ranking
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.intraday import TIMES
from swarm_pipeline.strategies.decision import Decision
from swarm_pipeline.strategies.intraday.clock import Clock, moments_of
from swarm_pipeline.strategies.intraday.market import MarketMoments
from swarm_pipeline.strategies.intraday.tables import INTRADAY_VOTES
from swarm_pipeline.strategies.intraday.view import hindsight
from swarm_pipeline.strategies.intraday.vote import intraday_vote, signals_at_moments
from swarm_pipeline.strategies.stocks.decide import Today, decide, planning_of


class Moments:
    """The votes and the market at each moment of the view's days. A `row` is one of those moments."""

    def __init__(self, daily: MarketView, roster: Sequence[Scorecard], morning: Iterable[Signals], home: Home) -> None:
        settings, self._planning = home.settings, planning_of(home)
        self.clock, self.view = Clock.of(settings), moments_of(daily, settings)
        self.markets = MarketMoments(self.view, settings.costs.spread_bp)
        self._roster, self._limits = roster, settings.limits
        self._signals = signals_at_moments(self.view, roster, morning)
        self._votes = intraday_vote(self.view, roster, self._signals, settings.consensus)
        self._traded: list[tuple[int, int]] = []  # the cells on which an order was approved

    def decide(self, row: int, account: Account, entered: Collection[str]) -> Decision:
        """The decision at one moment. A ticker that was `entered` today can only be kept or closed."""
        view, finished = self.view, self.view.finished.item(row)
        may_enter = self.clock.may_enter(finished, hindsight(view).lengths[view.session.item(row)])
        votes = self._votes.opinions(row)
        candidates = ranking(votes, with_shorts=True) if may_enter else []
        opinions = {ticker: votes[ticker] for ticker in candidates if ticker not in entered}
        for ticker in account.positions:
            if ticker not in opinions and (vote := votes.get(ticker)):
                opinions[ticker] = Opinion(vote.score, vote.agreement, lean=0)
        decision = decide(Today(self.markets[row], opinions, self._planning), account, self._limits)
        self._traded += [(row, view.columns[each.order.ticker]) for each in decision.approvals]
        decision.time = TIMES[finished]
        return decision

    def vote_rows(self) -> pd.DataFrame:
        """The rows of the votes table. Those that led to an order have the analysts' reasons."""
        rows, width = self._votes.to_rows(), len(self.view.tickers)
        rows["time"] = np.array(TIMES)[self.view.finished].repeat(width)
        reasons = {row * width + column: self._reasons(row, column) for row, column in self._traded}
        rows["reason"] = pd.Series(reasons, dtype="str")
        return INTRADAY_VOTES.conform(rows[rows.score.notna()])

    def _reasons(self, row: int, column: int) -> str:
        return " ".join(
            f"{analyst.name} {score:+.2f}. {analyst.reason(self.view, row, column, each.stance.item(row, column))}"
            for analyst, each in zip(self._roster, self._signals, strict=True)
            if not np.isnan(score := each.score.item(row, column))
        )
