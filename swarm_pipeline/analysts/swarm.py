"""Turns a roster and a view into signals, for Dagster's assets and for backtests alike."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from swarm_pipeline.analysts.opinions import Interview
from swarm_pipeline.analysts.prompts import Prompts
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.shortlist import Shortlist, shortlist
from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.core.home import Home
from swarm_pipeline.llm.question import Report, to_stderr
from swarm_pipeline.market.view import MarketView

if TYPE_CHECKING:
    from swarm_pipeline.llm.models import Models


class Swarm:
    """`live` says that the view's one day is being decided as it happens, with `held` in the account.

    Swarms in different processes that share a `run` do not repeat each other's failed questions.
    """

    def __init__(
        self,
        home: Home,
        roster: Sequence[Scorecard],
        view: MarketView,
        *,
        live: bool = False,
        held: Collection[str] = (),
        run: str | None = None,
        report: Report = to_stderr,
    ) -> None:
        self.home, self.roster, self.view = home, roster, view
        self.live, self.held = live, held
        self._run, self._report = run, report
        self._interviews: dict[str, Interview] = {}

    def ask_ahead(self) -> int:
        """Put the whole roster's questions at once, so that `signals` finds them stored. Returns how many there are.

        Earlier days go first, so a run that meets its budget has whole days rather than whole analysts.
        """
        interviews = filter(None, map(self._interview, self.roster))
        dated = [pair for each in interviews for pair in zip(each.origins, each.questions, strict=True)]
        questions = [question for _, question in sorted(dated, key=lambda pair: pair[0])]
        return len({answer.key for answer in self.models.ask(questions)}) if questions else 0

    def signals(self, analyst: Scorecard) -> Signals:
        """Over the view's window: the model's if the analyst has one, else the scorecard's."""
        interview = self._interview(analyst)
        if not interview:
            return analyst.signals(self.view, self.view.window)
        return interview.signals(self.models.ask(interview.questions))

    @cached_property
    def models(self) -> Models:
        from swarm_pipeline.llm.models import Models  # a run on rules alone needs no database

        return Models(self.home, run=self._run, report=self._report)

    def _interview(self, analyst: Scorecard) -> Interview | None:
        model = self.home.settings.llm.model_for(analyst.name)
        if model and analyst.name not in self._interviews:
            interview = Interview(analyst, model, self.view, self._prompts, self._shortlist)
            self._interviews[analyst.name] = interview
            if interview.unquoted:
                tickers = ", ".join(interview.unquoted[:10])
                self._report(
                    f"The model gets {analyst.name}'s figures without the texts for {tickers}, "
                    "whose names are unknown and cannot be masked. Add them with `swarm import universe`."
                )
        return self._interviews.get(analyst.name)

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts(self.view, masked=self.home.settings.llm.mask_past_days and not self.live)

    @cached_property
    def _shortlist(self) -> Shortlist:
        return shortlist(self.roster, self.view, self.home.settings, self.held)
