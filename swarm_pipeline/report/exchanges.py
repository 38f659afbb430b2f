"""The exact prompts and answers behind a book's rows."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from datetime import date
from typing import NamedTuple

import pandas as pd

from swarm_pipeline.core.home import Home
from swarm_pipeline.core.settings.llm import MANAGER, PLANNER, RISK_OFFICER
from swarm_pipeline.store.answers import AnswerStore, Exchange
from swarm_pipeline.store.books import Book
from swarm_pipeline.store.tables.deliberation import ALLOCATIONS, DEBATE_PANEL, DEBATE_SCORES, PLANS

VOTE = "vote"


class Asked(NamedTuple):
    analyst: str  # or the committee's officer
    purpose: str
    ticker: str | None  # a debate's questions cover many
    key: str | None


def exchanges(home: Home, questions: Iterable[Asked]) -> pd.DataFrame:
    """Of those that were put to a model."""
    asked = {each: each.key for each in questions if isinstance(each.key, str)}
    found = AnswerStore(home).find(set(asked.values())) if asked else {}
    rows = [each._asdict() | asdict(found[key]) for each, key in asked.items() if key in found]
    return pd.DataFrame(rows, columns=[*Asked._fields[:-1], *(field.name for field in fields(Exchange))])


def asked_to_vote(signals: pd.DataFrame) -> Iterator[Asked]:
    return (Asked(each.analyst, VOTE, each.ticker, each.answer) for each in signals.itertuples())


def asked_in_debate(book: Book, day: date, ticker: str | None = None) -> Iterator[Asked]:
    """Every ranking bears on a ticker, if only by leaving it out. A scoring does if it marked the ticker, or failed."""
    if book.store.version(DEBATE_PANEL) is None:
        return
    seats = book.store.read(DEBATE_PANEL, day, day).sort_values("analyst")
    yield from (Asked(each.analyst, "ranking", None, each.ranking_answer) for each in seats.itertuples())
    if ticker:
        marked = book.store.read(DEBATE_SCORES, day, day, ["analyst"], ticker=[ticker]).analyst
        seats = seats[seats.analyst.isin(marked) | seats.failure.notna()]
    yield from (Asked(each.analyst, "scoring", None, each.scoring_answer) for each in seats.itertuples())


def asked_in_committee(book: Book, day: date, tickers: Iterable[str]) -> Iterator[Asked]:
    if book.store.version(ALLOCATIONS) is None:
        return
    plans, minutes = (book.store.read(table, day, day, ticker=list(tickers)) for table in (PLANS, ALLOCATIONS))
    yield from (Asked(PLANNER, "plan", each.ticker, each.answer) for each in plans.itertuples())
    for each in minutes.itertuples():
        yield Asked(RISK_OFFICER, "allocation", each.ticker, each.allocation_answer)
        yield Asked(MANAGER, "decision", each.ticker, each.answer)
