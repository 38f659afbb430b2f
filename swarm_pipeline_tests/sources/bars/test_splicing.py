import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_pipeline.sources.bars.splicing import splice
from swarm_pipeline_tests.sources.bars.quotes import adjusted, restated, split_adjusted, total_returns, traded

STOCK = traded(90, splits={25: 4, 65: 0.5}, dividends={10: 0.82, 45: 0.2, 75: 0.4})
QUOTED = {
    "traded": lambda rows: rows,
    "split-adjusted": split_adjusted,
    "adjusted": adjusted,
    "no split list": lambda rows: split_adjusted(rows).drop(columns=["split", "dividend"]),
}
exports = st.tuples(st.sampled_from(list(QUOTED)), st.integers(0, 38), st.integers(52, 90), st.booleans())


@settings(max_examples=150)
@given(st.lists(exports, min_size=2, max_size=4))
def test_overlapping_exports_on_any_basis_give_the_true_returns(files):
    history = None
    for basis, first, end, made_later in files:
        rows = QUOTED[basis](STOCK if made_later else STOCK[:end])[first:end]
        new = restated(rows, basis if basis != "no split list" else None)
        history = splice(history, new) if history else new
    days = STOCK[min(file[1] for file in files) : max(file[2] for file in files)]
    assert total_returns(history) == pytest.approx(total_returns(days), abs=2e-4)


@pytest.mark.parametrize("order", [1, -1])
def test_traded_prices_survive_a_longer_file_of_unknown_basis(order):
    known, unknown = restated(STOCK[20:70], "traded"), restated(QUOTED["no split list"](STOCK))
    history = splice(*[known, unknown][::order])
    assert list(history.close[20:70]) == list(STOCK.close[20:70])
    assert list(history.as_traded) == [20 <= day < 70 for day in range(90)]


def test_a_corrected_close_rescales_nothing():
    correction = STOCK[49:55].copy()
    correction.loc[49, ["close", "high"]] *= 1.05
    history = splice(restated(STOCK[:50], "traded"), restated(correction, "traded"))
    assert list(history.close) == pytest.approx([*STOCK.close[:49], *correction.close])


def test_prices_with_dividends_folded_in_do_not_earn_them_twice():
    folded = restated(adjusted(STOCK).drop(columns=["split", "dividend"]))
    history = splice(restated(QUOTED["no split list"](STOCK[:60])), folded)
    assert total_returns(history) == pytest.approx(total_returns(STOCK), abs=2e-4)
