"""Picks a filing's share count from the three that it may give."""

from typing import NamedTuple

from swarm_pipeline.sources.edgar.statements import DOMESTIC_FORMS, Period, Statement

MISSCALED = 300  # a slip of scale is a factor of 1,000 or more
ONE_CLASS_ONLY = 0.75  # of the weighted count, which covers every class


class ShareCount(NamedTuple):
    outstanding: float | None  # as reported
    listed: float | None  # the count to multiply the ticker's price by
    counted: int
    split_basis: int  # the last day whose splits it reflects


def newest_count(statement: Statement, previous: ShareCount) -> ShareCount:
    """The cover's count, else the balance sheet's. The weighted count stands in for market value alone."""
    implied = _implied_count(statement)
    on_cover, cover = _last_count(statement, "cover_shares", implied)
    _, balance = _last_count(statement, "balance_shares", implied)
    _, weighted = _last_count(statement, "weighted_shares", implied or cover or balance or previous.listed)
    listed = next((count for count in (cover, balance) if count > ONE_CLASS_ONLY * weighted), weighted)
    # Financial statements, unlike the cover, are restated for splits up to the day on which they are issued.
    counted, split_basis = (on_cover, on_cover) if listed == cover else (statement.period_end, statement.filed)
    if not listed or counted < previous.counted:
        return previous
    # A foreign filer's ticker is usually a receipt for some other number of shares.
    domestic = statement.form.startswith(DOMESTIC_FORMS)
    return ShareCount(cover or balance or None, listed if domestic else None, counted, split_basis)


def _last_count(statement: Statement, name: str, expected: float | None) -> tuple[int, float]:
    """The day and size of the count for the latest and shortest period, or zeros if none is current and credible."""
    counts = {
        period: count
        for period, (count, _) in statement.shares[name].items()
        if count > 0 and period.end >= statement.period_end
        if not expected or 1 / MISSCALED < count / expected < MISSCALED
    }
    last = max(counts, key=lambda period: (period.end, period.start), default=Period(0, 0))
    return last.end, counts.get(last, 0)


def _implied_count(statement: Statement) -> float | None:
    """Net income over earnings per share: too rough to use, but enough to check a count's scale."""
    income, per_share = statement.money["net_income"], statement.shares["earnings_per_share"]
    period = max((period for period in per_share if period in income and per_share[period].value), default=None)
    return abs(income[period].value / per_share[period].value) if period else None
