"""Turns the SEC's companyfacts document into rows of the fundamentals table.

Filings are replayed in order, and each day's row is written before the next is read, so none can see a later one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.edgar.share_counts import ShareCount, newest_count
from swarm_pipeline.sources.edgar.statements import Statement, read_statements
from swarm_pipeline.sources.edgar.trailing import SLACK, YEAR, Ledger
from swarm_pipeline.store.tables.fundamentals import BALANCES, FLOWS, FUNDAMENTALS, YEAR_AGO

CARRY_DAYS = 300  # a figure that only annual reports give lasts through the three quarters that follow


def parse_companyfacts(document: Mapping[str, Any]) -> pd.DataFrame:
    """One row per filing date, holding what was known once that day's filings were out."""
    try:
        cik, statements = int(document["cik"]), read_statements(document["facts"])
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise SwarmError(
            f"This is not a whole SEC companyfacts document ({error!r}). Download it again from data.sec.gov."
        ) from error
    return FUNDAMENTALS.conform(pd.DataFrame(_replay(statements)).assign(cik=cik, source="edgar"))


def _replay(statements: list[Statement]) -> Iterator[dict[str, Any]]:
    ledgers: dict[str | None, dict[str, Ledger]] = defaultdict(lambda: defaultdict(Ledger))
    period_end, currency, count = 0, None, ShareCount(None, None, 0, 0)
    for filed, same_day in groupby(statements, lambda statement: statement.filed):
        for statement in same_day:
            for name, readings in statement.money.items():
                ledgers[statement.currency][name].record(filed, readings)
            if statement.period_end >= max(period_end, 1):  # an amendment of an older period changes neither
                period_end, currency = statement.period_end, statement.currency
            count = newest_count(statement, count)
        if not period_end:
            continue
        row = {
            "filed": date.fromordinal(filed),
            "period_end": date.fromordinal(period_end),
            "form": statement.form,
            "accession": statement.accession,
            "currency": currency,
            **_money(ledgers[currency], period_end),
        }
        if count.counted >= period_end - CARRY_DAYS:
            row["shares_outstanding"], row["listed_shares"] = count.outstanding, count.listed
            row["shares_as_of"] = date.fromordinal(count.split_basis)
        yield row


def _money(ledgers: Mapping[str, Ledger], period_end: int) -> dict[str, float | None]:
    figures, ends = {}, {}
    for column in (*FLOWS, *BALANCES):
        ledger = ledgers[column.removesuffix("_ttm")]
        value_at = ledger.twelve_months if column in FLOWS else ledger.balance
        ends[column], figures[column] = _newest(value_at, ledger.ends(period_end - CARRY_DAYS, period_end))
    for earlier, column in YEAR_AGO.items():
        ledger, then = ledgers[column.removesuffix("_ttm")], ends[column] - YEAR
        value_at = partial(ledger.twelve_months, like_for_like=True) if column in FLOWS else ledger.balance
        _, figures[earlier] = _newest(value_at, ledger.ends(then - SLACK, then + SLACK))
    # Debt that is tagged by segment is missing from the file, and what remains could not cost this much interest.
    _, interest = _newest(ledgers["interest"].twelve_months, ledgers["interest"].ends(period_end - YEAR, period_end))
    if interest and interest > (figures["debt"] or interest):
        figures["debt"] = None
    return figures


def _newest(value_at: Callable[[int], float | None], ends: list[int]) -> tuple[int, float | None]:
    return next(((end, value) for end in ends if (value := value_at(end)) is not None), (0, None))
