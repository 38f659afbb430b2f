"""Picks each filing's share count from the three that it may give, and follows the count through splits."""

from collections.abc import Iterator
from math import isclose, nan
from typing import NamedTuple

import numpy as np

from swarm_pipeline.sources.edgar.statements import SLACK, YEAR, Statements, Values, first_known, or_zero, unless
from swarm_pipeline.store.tables.fundamentals import DOMESTIC_FORMS, FEWEST_LISTED_SHARES

MISSCALED = 300  # a slip of scale is a factor of 1,000 or more
ONE_CLASS_ONLY = 0.75  # of the weighted count, which covers every class
ONE_CLASS_AGAIN = 0.9  # of a quarter's weighted count, where the last filing had no whole count either
OWN_SHARES = 1.15  # of the statements' counts; a smaller excess may be unvested shares
LEAST_SPLIT = 0.015  # a smaller restatement of a count is a correction, not a split or a stock dividend


class ShareCount(NamedTuple):
    outstanding: float  # as reported
    listed: float  # the count to multiply the ticker's price by
    counted: int
    split_basis: int  # the last day whose splits it reflects


class _Reported(NamedTuple):
    """One filing's counts. Zero stands for one that it lacks."""

    period_end: int
    on_cover: int  # the day of the cover's count
    implied: float
    cover: float
    balance: float
    weighted: float
    diluted: float


def newest_counts(statements: Statements) -> Iterator[ShareCount]:
    """The newest count after each filing: the cover's, else the balance sheet's, else the weighted average."""
    newest, by_class, covers = ShareCount(nan, nan, 0, 0), False, {0: 0.0}
    for filing, reported in zip(statements.filings, _reported_counts(statements), strict=True):
        cover, balance, weighted = _in_scale(reported, newest.listed)
        covers[reported.on_cover] = cover
        # Shares that an earlier cover counted, and that the statements since then do not, are the company's own.
        earlier = covers[max(day for day in covers if day <= reported.period_end)]
        if balance and isclose(balance, weighted, rel_tol=0.05) and min(cover, earlier) > OWN_SHARES * balance:
            cover = 0
        least = ONE_CLASS_AGAIN if by_class and filing.form.startswith("10-Q") else ONE_CLASS_ONLY
        listed = next((count for count in (cover, balance) if count > least * weighted), weighted)
        counted = reported.on_cover if listed == cover else reported.period_end
        if listed and counted >= newest.counted:
            by_class = listed not in (cover, balance)
            # Financial statements, unlike the cover, are restated for splits up to the day on which they are issued.
            basis = counted if listed == cover else filing.filed.toordinal()
            # A foreign filer's ticker is usually a receipt for some other number of shares.
            listed = listed if filing.form.startswith(DOMESTIC_FORMS) else nan
            newest = ShareCount(cover or balance or nan, listed, counted, basis)
        yield newest


def _reported_counts(statements: Statements) -> Iterator[_Reported]:
    current = statements.end >= statements.period_ends[statements.filing]
    counts = {
        "cover": statements["cover_shares"],
        "balance": statements["balance_shares"],
        "weighted": _weighted_counts(statements),
        "diluted": statements["diluted_shares"],
    }
    rows = {line: statements.last_rows(current & (values > 0)) for line, values in counts.items()}
    unconverted = _before_conversion(statements, rows["weighted"])
    rows = {line: row if line == "cover" else np.where(unconverted, -1, row) for line, row in rows.items()}
    implied = _implied_counts(statements)
    return map(
        _Reported,
        statements.period_ends.tolist(),
        np.append(statements.end, 0)[rows["cover"]].tolist(),
        np.append(implied, 0)[statements.last_rows(implied > 0)].tolist(),
        *(np.append(values, 0)[rows[line]].tolist() for line, values in counts.items()),
    )


def _in_scale(reported: _Reported, last: float) -> tuple[float, float, float]:
    """The cover's, the balance sheet's and the weighted count, with zero for one that is misscaled."""
    period_end, _, expected, cover, balance, weighted, diluted = reported
    # Without earnings per share, the last count gives the scale, unless both of the new ones have left it.
    continued = not period_end or _credible(cover, last) or _credible(balance, last)
    if not expected and continued and last >= FEWEST_LISTED_SHARES:
        expected = last
    cover, balance = _credible(cover, expected), _credible(balance, expected)
    average = weighted if weighted or cover or balance else diluted
    return cover, balance, _credible(average, expected or cover or balance or last)


def comparable_counts(statements: Statements) -> tuple[Values, Values]:
    """Each filing's weighted count for its latest period with every split undone, and the product of those splits.

    After a split, a filing restates the counts of earlier periods, and so shows the split's size.
    """
    comparable, factors = np.full((2, len(statements.filings)), nan)
    earlier: dict[tuple[int, int], tuple[float, float]] = {}  # each period's count as last reported, and its factor
    factor = 1.0
    for filing, reported in _weighted_by_period(statements).items():
        latest = max(reported)
        if repeated := reported.keys() & earlier.keys():
            count, factor_then = earlier[max(repeated)]
            restated = reported[max(repeated)] / count
            if not _same(restated, 1) and not _same(restated * factor_then, factor):
                factor = restated * factor_then
        elif earlier:
            factor *= _unseen_split(reported, max(earlier), earlier[max(earlier)][0])
        earlier |= {period: (count, factor) for period, count in reported.items()}
        factors[filing] = factor
        if latest[0] == statements.period_ends[filing]:
            comparable[filing] = reported[latest] / factor
    return comparable, factors


def _same(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=LEAST_SPLIT)


def _unseen_split(reported: dict[tuple[int, int], float], last_period: tuple[int, int], last_count: float) -> float:
    """The split since the last quarter, or 1, for a filing that repeats no period, as in a company's first year.

    The count steps by a plain ratio. An issue of shares may do that too, but leaves the count of a year ago behind.
    """
    (end, _), count = max(reported.items())
    step = count / last_count
    ratio = round(2 * step) / 2 if step > 1 else 2 / round(2 / step)
    year_ago = [each for (day, _), each in reported.items() if abs(end - day - YEAR) <= SLACK]
    restated = year_ago and isclose(year_ago[-1], count, rel_tol=0.15)
    return ratio if restated and end - last_period[0] < YEAR / 2 and isclose(step, ratio, rel_tol=0.03) else 1


def _weighted_by_period(statements: Statements) -> dict[int, dict[tuple[int, int], float]]:
    """Each filing's credible weighted counts, by their period's end and start."""
    counts, cover, implied = _weighted_counts(statements), statements["cover_shares"], _implied_counts(statements)
    implied = np.where(implied > 0, implied, np.append(cover, 0)[statements.last_rows(cover > 0)][statements.filing])
    misscaled = (implied > 0) & ((counts > MISSCALED * implied) | (counts * MISSCALED < implied))
    usable = (counts > 0) & ~misscaled & (statements.end <= statements.period_ends[statements.filing])
    by_filing: dict[int, dict[tuple[int, int], float]] = {}
    columns = (statements.filing, statements.end, statements.start, counts)
    for filing, end, start, count in zip(*(each[usable].tolist() for each in columns), strict=True):
        by_filing.setdefault(filing, {})[end, start] = count
    return by_filing


def _weighted_counts(statements: Statements) -> Values:
    """Units count only for a partnership. A corporation's are those that outsiders hold in a subsidiary."""
    is_partnership = statements.last_rows(statements["partners_capital"] >= statements["stockholders_equity"]) >= 0
    units = unless(~is_partnership[statements.filing], statements["weighted_units"])
    return first_known(statements["weighted_shares"], units)


def _before_conversion(statements: Statements, weighted_rows: Values) -> Values:
    """Marks a new listing's filings whose period began while it had preferred shares, which convert when it lists."""
    preferred = (statements["redeemable_equity"] > 0) | (statements["preferred_equity"] > 0)
    began_unlisted = (weighted_rows >= 0) & (statements.start[weighted_rows] < statements.filed[0])
    marked: Values = began_unlisted & (statements.last_rows(preferred) >= 0)
    return marked


def _credible(count: float, expected: float) -> float:
    """The count, or zero if it is in another scale than the one expected."""
    return 0 if expected > 0 and not 1 / MISSCALED < count / expected < MISSCALED else count


def _implied_counts(statements: Statements) -> Values:
    """Net income over earnings per share, or zero: too rough to use, but enough to check a count's scale."""
    per_share = statements["earnings_per_share"]
    return or_zero(abs(statements["net_income"] / unless(per_share == 0, per_share)))
