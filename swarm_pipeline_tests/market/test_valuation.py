import numpy as np
import pytest

from swarm_pipeline.market import intrinsic_value, valuation
from swarm_pipeline.market.intrinsic_value import TERMINAL_GROWTH, cash_flow_upside, present_value
from swarm_pipeline_tests.market.company import annual_report, company_view, today


def test_each_ratio_against_its_arithmetic(store):
    earlier = annual_report(2021, revenue_ttm=1000 / 1.025**2, net_income_ttm=200 / 1.1**2)
    view = company_view(store, [earlier, annual_report(2023)])
    perpetuity = 1.025 / (0.09 - 0.025)
    expected = {
        valuation.earnings_yield: 0.1,
        valuation.free_cash_flow_yield: 0.08,
        valuation.buyback_yield: 0.02,
        valuation.payout_yield: 0.03,
        valuation.net_current_assets: -0.05,
        valuation.inverse_peg: 1.0,
        valuation.price_to_book: 2.0,
        valuation.price_to_sales: 2.0,
        valuation.ebit_yield: 250 / 2500,
        valuation.ebitda_yield: 300 / 2500,
        intrinsic_value.dcf_upside: 160 * perpetuity / 2000 - 1,
        intrinsic_value.owner_earnings_upside: (200 + 50 - 65) * perpetuity / 2000 - 1,
        intrinsic_value.residual_income_upside: (1000 + 110 * 0.9 / 0.19) / 2000 - 1,
        intrinsic_value.graham_upside: (22.5 * 2 * 10) ** 0.5 / 20 - 1,
        intrinsic_value.rule_one_upside: 2 * 1.025**10 * 5 / 1.15**10 / 20 - 1,
    }
    assert {one.label: today(view, one) for one in expected} == pytest.approx(
        {one.label: value for one, value in expected.items()}, rel=1e-5
    )


def test_losses_read_as_bad_and_not_as_unknown(store):
    view = company_view(store, [annual_report(2023, net_income_ttm=-100, operating_cash_flow_ttm=-20)])
    assert today(view, valuation.earnings_yield) == pytest.approx(-0.05)
    assert today(view, valuation.inverse_peg) == 0
    for upside in ("dcf_upside", "owner_earnings_upside", "graham_upside", "rule_one_upside"):
        assert today(view, getattr(intrinsic_value, upside)) == -1


def test_cash_above_the_market_value_is_cheap(store):
    assert today(company_view(store, [annual_report(2023, cash=5000)]), valuation.ebit_yield) > 1


def test_a_grid_of_rates_discounts_each_day_at_its_own(store):
    view = company_view(store, [annual_report(2023)])
    rates = np.full(view.shape, 0.09)
    rates[-1] = 0.12
    upside = cash_flow_upside(view, rates)[:, 0]
    assert upside[-2] == pytest.approx(today(view, intrinsic_value.dcf_upside), rel=1e-5)
    assert upside[-1] == pytest.approx(cash_flow_upside(view, 0.12)[-1, 0], rel=1e-5)
    assert upside[-1] < upside[-2]


def test_a_rate_at_the_terminal_growth_gives_a_finite_value():
    assert present_value(np.array([TERMINAL_GROWTH]), TERMINAL_GROWTH) == pytest.approx(1.025 / 0.02)


def test_doubled_earnings_are_cheap_against_the_past(store):
    reports = [annual_report(2022, net_income_ttm=100), annual_report(2023)]
    view = company_view(store, reports, "2024-02-06", since="2023-01-03")
    against_past = view[valuation.earnings_yield_against_past][:, 0]
    assert against_past[-1] == pytest.approx(1, abs=0.03)
    assert np.isnan(against_past[:250]).all()
