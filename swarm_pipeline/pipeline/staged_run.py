"""The run that Dagster's steps share."""

from datetime import date

from swarm_pipeline.consensus.calls import reach
from swarm_pipeline.market.day import features_read
from swarm_pipeline.market.recent_view import RecentView
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.pipeline.run import Run
from swarm_pipeline.pipeline.wide_vote import SLACK, can_vote_in_parts
from swarm_pipeline.store.delta import Store


class StagedRun(Run):
    """On a wide market, its view has only the rows that the vote, the replay and the verdict read."""

    def view_of(self, start: date, end: date) -> MarketView:
        view, settings = vars(self).get("view"), self.home.settings
        if isinstance(view, RecentView) and end == self.end:  # as when a day's replay resumes a little before it
            earliest = view.days[max(view.window.start - SLACK, 0)].item()
            if start >= earliest:
                return view.starting_on(start)
        if (start, end) != (self.start, self.end) or not can_vote_in_parts(self):
            return super().view_of(start, end)
        store, earlier_days = Store(self.home.data, self.versions), reach(settings.consensus) + SLACK
        view = RecentView(store, self.tickers, start, end, settings.benchmark, earlier_days, settings.tickers)
        view.prepare([*(c.feature for each in self.roster for c in each.criteria), *features_read(settings.limits)])
        return view
