"""Turns a roster and a view into signals, for Dagster's assets and for backtests alike."""

from collections.abc import Collection, Sequence

from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.view import MarketView


class Swarm:
    """`live` says that the view's one day is being decided as it happens, with `held` in the account."""

    def __init__(
        self,
        home: Home,
        roster: Sequence[Scorecard],
        view: MarketView,
        *,
        live: bool = False,
        held: Collection[str] = (),
    ) -> None:
        self.home, self.roster, self.view = home, roster, view
        self.live, self.held = live, held

    def signals(self, analyst: Scorecard) -> Signals:
        """Over the view's window."""
        return analyst.signals(self.view, self.view.window)
