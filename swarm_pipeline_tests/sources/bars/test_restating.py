import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.bars.ratios import split_and_spinoff
from swarm_pipeline_tests.sources.bars.quotes import PRICES, adjusted, restated, split_adjusted, total_returns, traded

STOCK = traded(splits={30: 4}, dividends={10: 0.82, 45: 0.205})


@settings(max_examples=40)
@given(
    st.sampled_from([lambda rows: rows, split_adjusted, adjusted]),
    st.dictionaries(st.integers(1, 39), st.sampled_from([2, 3, 4, 1.5, 1.25, 0.5]), min_size=1, max_size=2),
    st.dictionaries(st.integers(1, 39), st.sampled_from([0.05, 0.24, 0.82]), max_size=3),
    st.integers(0, 100),
)
def test_every_basis_is_recognised_and_comes_back_to_the_cent(quote, splits, dividends, seed):
    truth = traded(60, splits, dividends, seed)
    history = restated(quote(truth))
    for name in [*PRICES, "volume", "dividend"]:
        assert list(getattr(history, name)) == list(truth[name])
    assert history.as_traded.all()


@pytest.mark.parametrize(
    ("ratio", "split", "spinoff"),
    [
        (1.5, 1.5, 1),
        (1.25, 1.25, 1),
        (1.333, 4 / 3, 1),
        (1.05, 1.05, 1),
        (0.125, 0.125, 1),
        (0.3333, 1 / 3, 1),
        (0.0667, 1 / 15, 1),
        (0.4714, 0.4714, 1),
        (1.324, 1, 1.324),
        (1.046, 1, 1.046),
        (1.253, 1, 1.253),
        (1.402, 1, 1.402),
    ],
)
def test_splits_are_told_from_spin_offs(ratio, split, spinoff):
    assert split_and_spinoff(ratio) == (split, spinoff)


def test_a_spin_off_is_undone_in_the_price():
    truth = traded(splits={20: 1.324})
    history = restated(split_adjusted(truth))
    assert (history.split[20], history.spinoff[20]) == (1, 1.324)
    assert list(history.close) == list(truth.close)


def test_without_a_split_list_returns_hold_and_the_basis_is_unknown():
    history = restated(split_adjusted(STOCK).drop(columns=["split", "dividend"]))
    assert not history.as_traded.any()
    assert list(history.dividend[history.acts]) == [0.205, 0.205]
    assert total_returns(history) == pytest.approx(total_returns(STOCK), abs=1e-6)


def test_traded_closes_beside_an_adjusted_close_reveal_both_kinds_of_action():
    history = restated(STOCK.drop(columns=["split", "dividend"]).assign(adj_close=split_adjusted(STOCK).adj_close))
    assert history.as_traded.all()
    assert (history.split[30], history.dividend[10], history.acts.sum()) == (4, 0.82, 3)


def test_rounding_of_the_adjusted_close_is_no_dividend():
    rows = split_adjusted(traded(dividends={10: 0.82})).drop(columns="dividend").round({"adj_close": 2, "close": 2})
    assert list(np.flatnonzero(restated(rows).dividend)) == [10]


def test_a_dividend_after_the_file_ends_is_undone_too():
    truth = traded(80, dividends={10: 0.82, 70: 1.5})
    assert list(restated(adjusted(truth)[:60]).close) == list(truth.close[:60])


@pytest.mark.parametrize("quote", [split_adjusted, adjusted])
def test_a_split_after_the_file_ends_leaves_the_basis_unknown(quote):
    assert not restated(quote(traded(80, {70: 4}, {10: 0.82}))[:60]).as_traded.any()


def test_an_announced_split_is_not_yet_in_the_prices(set_clock):
    set_clock("2024-02-01 18:00")
    rows = traded(22)
    announced = traded(31, splits={30: 4})[30:].assign(**dict.fromkeys(PRICES, np.nan))
    history = restated(rows.merge(announced, "outer"), "split-adjusted")
    assert list(history.close[:22]) == list(rows.close)


def test_rounded_prices_with_dividends_need_the_option():
    rows = adjusted(STOCK).round(dict.fromkeys(PRICES, 2))
    with pytest.raises(SwarmError, match="--prices adjusted"):
        restated(rows)
    assert total_returns(restated(rows, "adjusted")) == pytest.approx(total_returns(STOCK), abs=2e-4)
