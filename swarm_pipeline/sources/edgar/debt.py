"""Finds a balance sheet's total debt among the many overlapping ways in which filers tag it."""

from itertools import combinations
from math import isclose

import numpy as np

from swarm_pipeline.sources.edgar.statements import (
    SLACK,
    YEAR,
    Statements,
    Values,
    agree,
    first_known,
    or_zero,
    sum_known,
    unless,
)

SAME_DEBT = 0.025  # face value and carrying value differ by about this much
PARTIAL = 0.8  # a total that is below this share of its parts is not the total
UNEXPLAINED = 0.05  # of assets: liabilities under unknown tags, up to which a balance sheet still adds up
IDLE_INTEREST = 0.001  # a year, of assets: about what leases and unused credit lines cost
MOST_INTEREST = 0.3  # a year, of debt; a higher cost shows that most of the debt is missing

_CURRENT_KINDS = ("convertibles", "notes", "loans", "secured", "credit_lines", "other")
_NONCURRENT_KINDS = (*_CURRENT_KINDS, "senior", "unsecured")
_KINDS = (
    "convertibles",
    "notes",
    "senior_notes",
    "unsecured_debt",
    "secured_debt",
    "bank_loans",
    "credit_lines",
    "subordinated_debt",
    "other_debt",
    "home_loan_bank_advances",
)


def borrowings(lines: Statements, assets: Values, liabilities: Values) -> dict[str, Values]:
    """`debt` where a balance sheet shows it. `no_debt` is 1 where its other liabilities leave no room for any."""
    due = _whole(lines["debt_falling_due"], *(lines[f"current_{kind}"] for kind in _CURRENT_KINDS))
    current = _whole(lines["current_debt"], due, lines["short_term_debt"])
    debt = _with_long_term_part(lines, current, liabilities)
    # Current debt alone, or a zero, is the total only if nothing else can be hiding on the balance sheet.
    adds_up = _adds_up(lines, assets, liabilities, or_zero(current))
    repaid = np.where(lines.last_rows(debt > 0)[lines.filing] >= 0, 0.0, np.nan)
    debt = np.where(debt > 0, np.fmax(debt, current), unless(~adds_up, first_known(current, debt, repaid)))
    missing = ~adds_up & _costs_too_much(lines, debt, assets)
    return {
        "debt": unless(np.isnan(assets) | (debt > 1.02 * liabilities) | missing, debt),
        "no_debt": np.where(np.isnan(assets), np.nan, adds_up & ~(debt > 0)),
    }


def _with_long_term_part(lines: Statements, current: Values, liabilities: Values) -> Values:
    """The stated total, or the sum of the kinds of debt where none is stated or it is far below one of them."""
    short_term, kinds = or_zero(lines["short_term_debt"]), [lines[kind] for kind in _KINDS]
    noncurrent = _whole(lines["noncurrent_debt"], *(lines[f"noncurrent_{kind}"] for kind in _NONCURRENT_KINDS))
    # The tag that includes leases is meant for the noncurrent part, but is also put on the whole.
    narrow = lines["noncurrent_debt_without_leases"]
    noncurrent = np.where(agree(narrow + current, noncurrent, 0.001), narrow, noncurrent)
    room = 1.02 * (liabilities - lines["current_liabilities"])
    by_date = np.where(noncurrent > room, np.fmax(noncurrent, current), noncurrent + or_zero(current))
    stated = first_known(
        unless(np.isnan(lines["noncurrent_debt"]), by_date),
        lines["total_debt"],
        lines["long_term_debt_with_current"] + short_term,
        _from_long_term_debt(lines, noncurrent, current, room),
    )
    largest = np.fmax.reduce([noncurrent, lines["total_debt"], lines["long_term_debt"], *kinds])
    # A note may add future interest to the debt, so it takes more to overrule the balance sheet's own lines.
    partial = ~(stated >= np.where(lines["noncurrent_debt"] > 0, 0.5, PARTIAL) * largest)
    by_kind = _distinct_sum(*(unless(~partial, each) for each in kinds)) + short_term
    whole = np.fmax.reduce([by_date, by_kind, largest])
    debt = np.where(partial, whole, stated)
    # The schedule of repayments gives face value, so it is used only when most of the debt was not found.
    principal = unless(lines["debt_principal"] > liabilities, lines["debt_principal"])
    return np.where((principal > 0) & ~(debt > 0.5 * principal), principal, debt)


def _from_long_term_debt(lines: Statements, noncurrent: Values, current: Values, room: Values) -> Values:
    """The tag `LongTermDebt` should include what falls due within the year, but many filers leave that out."""
    debt, short_term = lines["long_term_debt"], or_zero(lines["short_term_debt"])
    with_current = debt + or_zero(current)
    # Its own noncurrent lines, or the schedule of repayments, tell which is meant.
    witness = first_known(noncurrent + or_zero(current) - short_term, lines["debt_principal"])
    witness = unless(witness < PARTIAL * debt, witness)
    includes_current = (abs(debt - witness) < abs(with_current - short_term - witness)) | agree(debt, current)
    return np.where(includes_current | (debt > room), debt + short_term, with_current)


def _whole(total: Values, *parts: Values) -> Values:
    """The total, unless it is missing or far below one of its parts."""
    partial = np.isnan(total) | (total < PARTIAL * np.fmax.reduce(parts))
    return np.where(partial, _distinct_sum(*(unless(~partial, each) for each in (total, *parts))), total)


def _distinct_sum(*amounts: Values) -> Values:
    """The sum of amounts, where any may repeat another or be the subtotal of some others."""
    total, stacked = sum_known(*amounts), np.array(amounts)
    for row in np.flatnonzero((stacked > 0).sum(axis=0) > 1):
        left, total[row] = sorted(each for each in stacked[:, row].tolist() if each > 0), 0
        while left:
            total[row] += (largest := left.pop())
            while repeated := _adding_up_to(largest, left):
                for each in repeated:
                    left.remove(each)
    return total


def _adding_up_to(total: float, amounts: list[float]) -> tuple[float, ...]:
    if sum(amounts) < total * (1 - SAME_DEBT):
        return ()
    subsets = (each for size in range(len(amounts), 0, -1) for each in combinations(amounts, size))
    closest = min(subsets, key=lambda each: abs(sum(each) - total))
    return closest if isclose(sum(closest), total, rel_tol=SAME_DEBT) else ()


def _adds_up(lines: Statements, assets: Values, liabilities: Values, current_debt: Values) -> Values:
    """Whether the liabilities are explained by `current_debt` and by lines that are not debt."""
    current = lines["current_liabilities"]
    soon = current - current_debt - or_zero(lines["other_current_liabilities"])
    later = liabilities - current - or_zero(lines["other_noncurrent_liabilities"])
    unclassified = liabilities - current_debt - or_zero(lines["other_liabilities"])
    # Current liabilities have more tags of filers' own, and seldom hide debt that costs no interest.
    pays_interest = _yearly_interest(lines) > IDLE_INTEREST * assets
    explained = (later <= UNEXPLAINED * assets) & (soon <= np.where(pays_interest, 1, 4) * UNEXPLAINED * assets)
    adds_up: Values = np.where(np.isnan(current), unclassified <= UNEXPLAINED * assets, explained)
    return adds_up


def _costs_too_much(lines: Statements, debt: Values, assets: Values) -> Values:
    """Debt that is tagged only by segment is not in the file, but its interest is."""
    yearly = _yearly_interest(lines)
    # Some give their interest in annual reports only.
    last = np.maximum.accumulate(lines.last_rows(~np.isnan(yearly)))[lines.filing]
    recent = (last >= 0) & (lines.end - lines.end[last] < YEAR - SLACK) & (lines.end >= lines.end[last])
    yearly = first_known(yearly, unless(~recent, yearly[last]))
    most = np.zeros(len(lines.filings))  # of the debt at the start and the end of the period
    np.fmax.at(most, lines.filing, debt)
    too_much: Values = (
        (yearly > MOST_INTEREST * most[lines.filing]) & (yearly > 0.005 * assets) & np.isnan(lines["deposits"])
    )
    return too_much


def _yearly_interest(lines: Statements) -> Values:
    return lines.at_period_end(lines.yearly(first_known(lines["interest"], lines["interest_paid"])))
