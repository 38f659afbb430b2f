import copy
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_pipeline.consensus.result import Opinion
from swarm_pipeline.core.options import Contract, OptionMarket
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.market.options.quoted import computed_delta
from swarm_pipeline.risk.approval import Approval, ApprovalError, redeem
from swarm_pipeline.strategies.condor.contracts import ORDER_KINDS, Closing, HeldCondor
from swarm_pipeline.strategies.condor.decide import closings, decide_condor
from swarm_pipeline.strategies.condor.gate import CondorAccount, CondorGate
from swarm_pipeline.strategies.condor.pricing import valued
from swarm_pipeline_tests.builders import TODAY, YESTERDAY, account
from swarm_pipeline_tests.chains import black, chain, chain_rows

ROWS = chain_rows(YESTERDAY)
MARKET = OptionMarket(TODAY, chain(ROWS), True)
FLAT = CondorAccount(account(), (), 3, Settings(preset="condor").limits)
KEEN = Opinion(0.8, 1.0, 1)
DEFAULTS = Settings(preset="condor")


def opening(market=MARKET, book=FLAT):
    (approval,) = decide_condor(market, KEEN, book, DEFAULTS).approvals
    return approval


CONDOR = opening().order.condor
HELD = HeldCondor(CONDOR, 2, 2.0, YESTERDAY, CONDOR.legs(2))


def requoted(leg, **quote):
    rows = ROWS.copy()
    rows.loc[(rows.strike == leg.strike) & (rows.right == leg.right), list(quote)] = list(quote.values())
    return MARKET._replace(chain=chain(rows))


def objections(condor=CONDOR, contracts=1, market=MARKET, book=FLAT, **changes):
    verdict = CondorGate(market, book, Settings(preset="condor", **changes)).check_opening(condor, contracts, "test")
    return set() if isinstance(verdict, Approval) else set(verdict.reasons)


@settings(max_examples=25)
@given(st.floats(480, 520), st.floats(0.1, 0.25), st.floats(8_000, 2e6), st.integers(31, 46))
def test_whatever_opens_meets_the_checklist(spot, volatility, equity, days):
    rows = chain_rows(YESTERDAY, spot, volatility, [YESTERDAY + timedelta(days=days)])
    order = opening(OptionMarket(TODAY, chain(rows), True), FLAT._replace(account=account(equity=equity))).order
    strikes = [leg.strike for leg in order.condor]
    assert strikes == sorted(set(strikes)) and len({leg.expiry for leg in order.condor}) == 1
    for leg in order.condor[1:3]:
        assert 0.149 <= abs(black(leg.right, spot, leg.strike, volatility * (days / 365) ** 0.5)[1]) <= 0.201
    loss = (max(strikes[1] - strikes[0], strikes[3] - strikes[2]) - order.credit) * 100
    assert loss * order.contracts <= 0.05 * equity + 0.01 < loss * (order.contracts + 1)


def test_each_rule_refuses_by_its_own_name():
    later, held = CONDOR.expiry + timedelta(days=7), FLAT._replace(held=[HELD])
    nearer = CONDOR._replace(short_put=CONDOR.short_put._replace(strike=490.0))
    assert objections() == set()
    assert objections(contracts=50) == {"max_loss"}
    assert objections(nearer) == {"delta"}
    assert objections(CONDOR._replace(long_call=CONDOR.long_call._replace(expiry=later))) >= {"one_expiry"}
    assert objections(CONDOR._replace(long_put=CONDOR.short_put)) >= {"wings"}
    assert objections(CONDOR._make(leg._replace(ticker="QQQ") for leg in CONDOR)) >= {"underlying"}
    assert objections(market=MARKET._replace(date=TODAY + timedelta(days=7))) == {"days"}
    assert objections(market=MARKET._replace(fresh=False)) == {"chain"}
    assert objections(market=MARKET._replace(problem="a check failed")) == {"data"}
    assert objections(market=requoted(CONDOR.long_put, ask=2.4)) == {"spread"}
    assert "credit" in objections(market=requoted(CONDOR.long_put, bid=9.0, ask=9.04))
    assert (
        objections(book=FLAT._replace(options_level=2))
        == objections(book=FLAT._replace(options_level=None))
        == {"options_level"}
    )
    assert objections(book=FLAT._replace(account=account(halted="by hand"))) == {"halted"}
    assert objections(book=FLAT._replace(account=account(entries_today=1))) == {"entries_per_day"}
    assert objections(book=held) == {"open_condors"}
    assert objections(book=FLAT._replace(limits=Limits(blocklist="SPY"))) == {"blocklist"}


def test_open_condors_share_one_cap_and_no_contract():
    gate = CondorGate(MARKET, FLAT._replace(held=[replace(HELD, contracts=6)]), Settings(condor={"max_open": 2}))
    assert set(gate.check_opening(CONDOR, 1, "test").reasons) == {"held_strike", "max_loss"}


def test_a_credit_too_small_for_a_target_has_no_exits():
    gate = CondorGate(MARKET, FLAT, Settings(condor={"take_profit": 0.999}))
    assert set(gate.check_opening(CONDOR, 1, "test").reasons) == {"exits"}


@pytest.mark.parametrize("quote", [(0, 0), (2.0, 1.0), (0, 3.0), (float("nan"), 1.0)])
def test_a_bad_quote_opens_nothing_and_values_nothing(quote):
    market = requoted(CONDOR.short_call, bid=quote[0], ask=quote[1])
    assert "quotes" in objections(market=market)
    assert valued(market.chain, HELD) is None
    assert not closings(market, FLAT._replace(held=[HELD]), DEFAULTS)


def test_a_chain_whose_wings_are_all_unquoted_gives_a_refusal():
    rows = ROWS.copy()
    rows.loc[rows.strike < CONDOR.short_put.strike, ["bid", "ask"]] = 0
    decision = decide_condor(MARKET._replace(chain=chain(rows)), KEEN, FLAT, DEFAULTS)
    assert not decision.approvals and set(decision.refusals[0].reasons) == {"quotes"}


def test_skipping_the_vote_skips_nothing_else():
    forced = Settings(condor={"skip_vote": True})
    assert not decide_condor(MARKET, Opinion(0.69, 1, 0), FLAT, DEFAULTS).approvals
    assert decide_condor(MARKET, None, FLAT, forced).approvals
    assert not decide_condor(MARKET._replace(fresh=False), None, FLAT, forced).approvals


@pytest.mark.parametrize(
    ("times_the_cost", "days_left", "reason"),
    [
        (2.01, 20, "target"),
        (1.99, 20, None),
        (1 / 3.2, 20, "stop"),
        (1 / 3.05, 20, None),
        (1, 7, "expiry"),
        (1, 8, None),
    ],
)
def test_the_three_exits_pass_a_halt(times_the_cost, days_left, reason):
    held = replace(HELD, credit=times_the_cost * valued(MARKET.chain, HELD).cost)
    market = MARKET._replace(date=CONDOR.expiry - timedelta(days=days_left), problem="a check failed")
    approvals = closings(market, CondorAccount(account(halted="by hand"), [held], None, FLAT.limits), DEFAULTS)
    assert [each.order.reason.split(":")[0] for each in approvals] == ([reason] if reason else [])


def test_the_expiry_exit_needs_no_quote():
    market = OptionMarket(CONDOR.expiry - timedelta(days=7), None, False)
    (approval,) = closings(market, FLAT._replace(held=[HELD]), DEFAULTS)
    assert approval.order == Closing(HELD, None, "expiry: 7 days are left")


def test_an_approval_works_once_and_only_for_a_condor():
    approval = opening()
    for misuse in (Approval, lambda: copy.copy(approval), lambda: redeem(approval)):
        with pytest.raises(ApprovalError):
            misuse()
    assert redeem(approval, ORDER_KINDS).condor == CONDOR
    with pytest.raises(ApprovalError):
        redeem(approval, ORDER_KINDS)


def test_a_delta_is_the_sources_unless_that_cannot_be_right():
    put = CONDOR.short_put
    computed = computed_delta(MARKET.chain, put)
    assert computed == pytest.approx(black("put", 500, put.strike, 0.16 * (37 / 365) ** 0.5)[1], abs=0.002)
    assert [requoted(put, delta=given).chain.delta(put) for given in (-0.19, 0, 0.19, -19)] == [-0.19, *[computed] * 3]
    assert MARKET.chain.delta(Contract("SPY", put.expiry, "put", 1.0)) is None
