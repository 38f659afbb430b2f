"""How the debate and the committee put questions to a model."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from swarm_pipeline.analysts.citations import unsupported_figures
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.swarm import Swarm
from swarm_pipeline.core.settings.llm import LlmSettings
from swarm_pipeline.llm.question import Answer, Form, Question, one_line, quoted
from swarm_pipeline.market.view import MarketView

if TYPE_CHECKING:  # it loads the dossier, which a run on rules does not need
    from swarm_pipeline.analysts.prompts import Prompts

LONGEST_REASON = 400
REASONS_A_SIDE, FINDINGS_A_REASON = 2, 3
UNSUPPORTED = "Unsupported by the evidence"


class ModelAccess:
    """A consensus method's way to a model. It asks through the swarm, and so shares its cache and its budget."""

    def __init__(self, swarm: Swarm, view: MarketView, settings: LlmSettings) -> None:
        self._swarm, self._view, self.settings = swarm, view, settings

    def ask(self, questions: Sequence[Question[Form]], to_follow: int | None = None) -> list[Answer[Form]]:
        return self._swarm.models.ask(questions, to_follow) if questions else []

    def subject(self, column: int) -> str:
        return self._prompts.subject(column)

    def findings(self, analyst: Scorecard, row: int, column: int, most: int) -> str:
        """The most telling of what a scorecard found."""
        return "; ".join(map(self._prompts.describe, analyst.evidence(self._view, row, column)[:most]))

    def reasons(self, stances: Mapping[str, str], day: date, column: int) -> list[str]:
        """A line from the most convinced analysts on each side: its model's words, or else its scorecard's findings."""
        view, row, lines = self._view, self._view.rows(day, day).start, []
        for side, stance in ((1, "bullish"), (-1, "bearish")):
            analysts = [each for each in self._swarm.roster if stances.get(each.name) == stance]
            analysts.sort(key=lambda each: -side * each.signals(view, slice(row, row + 1)).score.item(column))
            for each in analysts[:REASONS_A_SIDE]:
                said = self._analysts.model_reason(each, row, column)
                reason = quoted(said) if said else self.findings(each, row, column, FINDINGS_A_REASON)
                lines.append(f"Why {each.name} is {stance}: {reason}")
        return lines

    def may_quote(self, column: int) -> bool:
        return self._prompts.may_quote(self._view.tickers[column])

    def quote(self, text: str, ticker: str) -> str:
        return self._prompts.quote(text, ticker)

    @cached_property
    def _analysts(self) -> Swarm:
        return self._swarm.over(self._view)

    @cached_property
    def _prompts(self) -> "Prompts":
        from swarm_pipeline.analysts.prompts import Prompts

        return Prompts(self._view, masked=self.settings.mask_past_days and not self._swarm.live)


def vetted(reason: str, question: Question[Form]) -> tuple[str, bool]:
    """A model's reason as it is stored, and whether every figure in it comes from the question."""
    reason = one_line(reason, LONGEST_REASON)
    if invented := unsupported_figures(reason, f"{question.system}\n{question.prompt}"):
        return f"{UNSUPPORTED}: {', '.join(invented[:5])}. {reason}", False
    return reason, True
