import numpy as np
import pytest

from swarm_pipeline.sources.bars.jumps import implausible_dividends, misscaled
from swarm_pipeline_tests.sources.bars.quotes import restated, scaled, split_adjusted, traded


def flagged(rows, basis="traded"):
    history = restated(rows, basis)
    complaints = misscaled(history, np.zeros(len(rows), bool))
    return [day for day in range(len(rows)) if history.date[day] in complaints], " ".join(complaints.values())


@pytest.mark.parametrize("days", [[0], [20], [20, 21, 22], [57, 58, 59], [5, 40]])
@pytest.mark.parametrize("by", [100, 0.01])
def test_a_unit_error_is_kept_out_wherever_it_is(days, by):
    found, reasons = flagged(scaled(traded(), days, by))
    assert found == days
    assert "100x" in reasons


@pytest.mark.parametrize("ratio", [2, 3, 4, 10, 1.5, 0.5, 0.125])
def test_a_missed_split_keeps_out_the_days_before_it(ratio):
    found, reasons = flagged(traded(splits={40: ratio}).drop(columns="split"))
    assert found == list(range(40))
    assert "missed split" in reasons


def test_a_split_applied_to_too_few_days_is_found():
    found, reasons = flagged(scaled(split_adjusted(traded(splits={30: 0.1})), [28], 0.1), "split-adjusted")
    assert found == [28]
    assert "wrong days" in reasons


def test_a_basis_that_was_stated_wrongly_is_found():
    assert flagged(split_adjusted(traded(splits={30: 4})), "traded")[0] == list(range(30))


@pytest.mark.parametrize(("move", "volume"), [(0.47, 1), (1.52, 1), (0.5, 18), (0.25, 40), (2, 20), (0.667, 10)])
def test_real_moves_are_left_alone(move, volume):
    rows = scaled(traded(), slice(30, None), move)
    rows.loc[30, ["open", "volume"]] = rows.close[29] * move, rows.volume[30] * volume
    rows.loc[30, ["high", "low"]] = rows.open[30] * 1.1, rows.open[30] * 0.9
    assert flagged(rows)[0] == []


def test_a_large_dividend_must_show_in_the_price():
    rows = traded(dividends={30: 200})
    assert list(np.flatnonzero(implausible_dividends(restated(rows, "traded")))) == [30]
    paid = scaled(rows, slice(30, None), 0.5)
    assert not implausible_dividends(restated(paid, "traded")).any()
    assert flagged(paid)[0] == []
