import pytest

from swarm_pipeline_tests.sources.edgar.facts import YEAR_22, annual, filing, known, parse

ROOMY = {"Liabilities": 700, "LiabilitiesCurrent": 200}
EXPLAINED = {
    "Liabilities": 300,
    "LiabilitiesCurrent": 200,
    "AccountsPayableCurrent": 190,
    "OtherLiabilitiesNoncurrent": 95,
}


@pytest.mark.parametrize(
    ("balances", "debt"),
    [
        ({"LongTermDebtNoncurrent": 70, "LongTermDebtCurrent": 20, "CommercialPaper": 10}, 100),
        ({"LongTermDebtNoncurrent": 70, "LongTermDebtCurrent": 20, "ShortTermBorrowings": 20}, 90),
        ({"LongTermDebtNoncurrent": 70, "DebtCurrent": 30, "CommercialPaper": 10}, 100),
        ({"ConvertibleLongTermNotesPayable": 150}, 150),
        ({"ConvertibleLongTermNotesPayable": 98, "ConvertibleNotesPayableCurrent": 63}, 161),
        ({"LongTermDebt": 55, "DebtCurrent": 23}, 78),
        ({"LongTermDebt": 78, "DebtCurrent": 23, "DebtInstrumentCarryingAmount": 79}, 78),
        ({"LongTermDebt": 600, "LongTermDebtCurrent": 150}, 600),  # too large for the noncurrent liabilities
        ({"NotesPayable": 70, "UnsecuredDebt": 350, "SecuredDebt": 50}, 470),
        ({"NotesPayable": 400, "UnsecuredDebt": 350, "SecuredDebt": 50}, 400),
        ({"SeniorNotes": 350, "UnsecuredDebt": 350, "SecuredDebt": 50}, 400),
        ({"LongTermDebt": 3, "SeniorNotes": 160, "LineOfCredit": 40}, 200),
        ({"LongTermDebtNoncurrent": 150, "LongTermDebt": 205}, 150),  # the note adds future interest
        ({"LongTermDebtNoncurrent": 9000}, None),
        ({"ShortTermBorrowings": 60}, None),
        ({"LineOfCredit": 0}, None),
        ({}, None),
    ],
)
def test_debt_on_a_balance_sheet_with_room_for_more(balances, debt):
    assert known([annual(balances=ROOMY | balances).debt]) == [debt]


@pytest.mark.parametrize(
    ("flows", "balances", "debt"),
    [({}, {}, 0), ({}, {"ShortTermBorrowings": 8}, 8), ({"InterestPaidNet": 4}, {}, None)],
)
def test_a_balance_sheet_that_adds_up_has_no_other_debt_unless_interest_is_paid(flows, balances, debt):
    assert known([annual(flows, EXPLAINED | balances).debt]) == [debt]


@pytest.mark.parametrize(("interest", "debt"), [(5, 100), (50, None)])
def test_interest_shows_when_most_of_the_debt_is_missing(interest, debt):
    assert known([annual({"InterestExpense": interest}, ROOMY | {"LongTermDebtNoncurrent": 100}).debt]) == [debt]


@pytest.mark.parametrize(("interest", "debt"), [(5, 90), (50, None)])
def test_interest_paid_in_the_last_annual_report_shows_it_for_the_quarters_too(interest, debt):
    year, quarter = (
        {tag: {day: value} for tag, value in (ROOMY | {"Assets": 1000, "NotesPayable": notes}).items()}
        for day, notes in (("2022-12-31", 100), ("2023-03-31", 90))
    )
    quarter = {tag: year[tag] | values for tag, values in quarter.items()}
    rows = parse(
        filing("2023-02-01", InterestPaid={YEAR_22: interest}, **year), filing("2023-05-01", "10-Q", **quarter)
    )
    assert known(rows.debt)[-1] == debt


@pytest.mark.parametrize(("comparison", "debt"), [({}, 30), ({"LongTermDebtNoncurrent": {"2022-12-31": 30}}, 0)])
def test_debt_from_an_annual_note_lasts_but_a_line_that_is_gone_was_repaid(comparison, debt):
    year, quarter = (
        {tag: {day: value} for tag, value in (EXPLAINED | {"Assets": 1000}).items()}
        for day in ("2022-12-31", "2023-03-31")
    )
    rows = parse(
        filing("2023-02-01", LongTermDebtNoncurrent={"2022-12-31": 30}, **year),
        filing("2023-05-01", "10-Q", **quarter, **comparison),
    )
    assert list(rows.debt) == [30, debt]
