import copy
import math
import pickle
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarm_pipeline.core.account import Pending
from swarm_pipeline.core.orders import Action, Entry, Refusal
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.risk.approval import Approval, ApprovalError, redeem
from swarm_pipeline.risk.gate import Gate
from swarm_pipeline_tests.builders import YESTERDAY, account, held, market, quote

SHORTS = Limits(allow_shorts=True)


def check(action=Action.BUY, quantity=10, *, on=None, holding=None, limits=SHORTS):
    return Gate(on or market(quote("A")), holding or account(), limits).check("A", action, quantity, "why")


def test_a_first_short_does_not_pass_the_position_cap():
    order = check(Action.SHORT, 75, on=market(quote("A", 249.25)), holding=account(equity=98_912)).order
    assert (order.quantity, order.stop, order.target) == (31, 266.70, 196.91)
    assert order.reason == "why; trimmed from 75 by the 8% position cap"


def test_an_oversized_position_closes_whole_through_every_halt_and_without_a_price():
    troubled = account(held("A", 900), halted="by hand", day_start_equity=2e5, entries_today=9)
    order = check(Action.SELL, 900, on=market(problem="broken"), holding=troubled, limits=Limits(blocklist=["A"])).order
    assert order.quantity == 900


@pytest.mark.parametrize(
    ("rule", "situation"),
    [
        ("price", {"on": market()}),
        ("price", {"on": market(quote("A", fresh=False))}),
        ("price", {"on": market(quote("A", 0.0))}),
        ("price", {"on": market(quote("A", math.nan))}),
        ("min_price", {"on": market(quote("A", 4.99))}),
        ("spread", {"on": market(quote("A", spread_bp=51))}),
        ("spread", {"on": market(quote("A", spread_bp=None))}),
        ("volume", {"on": market(quote("A", average_volume=None))}),
        ("volume", {"on": market(quote("A", average_volume=50))}),
        ("leveraged", {"on": market(quote("A", leveraged=True))}),
        ("membership", {"on": market(quote("A", member=False))}),
        ("ticker_data", {"on": market(quote("A", problem="a bad row"))}),
        ("data", {"on": market(quote("A"), problem="a stale benchmark")}),
        ("stop", {"on": market(quote("A", atr=None)), "limits": Limits(exits="atr")}),
        ("blocklist", {"limits": Limits(blocklist=["a"])}),
        ("shorts", {"action": Action.SHORT, "limits": Limits()}),
        ("size", {"quantity": 0}),
        ("halted", {"holding": account(halted="by hand")}),
        ("account", {"holding": account(equity=math.nan)}),
        ("daily_loss", {"holding": account(equity=98_000, day_start_equity=1e5)}),
        ("weekly_loss", {"holding": account(equity=95_000, week_start_equity=1e5)}),
        ("drawdown", {"holding": account(equity=80_000, peak_equity=1e5)}),
        ("entries_per_day", {"holding": account(entries_today=4)}),
        ("resting", {"holding": account(stopped_out={"A": date(2024, 3, 7)})}),
        ("opposite_side", {"holding": account(held("A", -5))}),
        ("position", {"holding": account(held("A", 80))}),
        ("position", {"holding": account(pending=(Pending("A", 80, 100),))}),
        ("open_positions", {"holding": account(*(held(f"H{number}", 1) for number in range(12)))}),
        ("cash_reserve", {"holding": account(held("L", 400), held("S", -400))}),
        ("sector", {"on": market(quote("A", sector="Unknown")), "holding": account(held("B", 150), held("C", -150))}),
        ("nothing_held", {"action": Action.SELL}),
        ("nothing_held", {"action": Action.SELL, "holding": account(held("A", -5))}),
        ("nothing_held", {"action": Action.SELL, "holding": account(held("A", 5), pending=(Pending("A", -5, 100),))}),
    ],
)
def test_each_rule_refuses_by_name(rule, situation):
    assert rule in check(**situation).reasons


def test_a_refusal_lists_every_reason_and_a_rested_ticker_passes():
    refusal = check(on=market(quote("A", 2.0, leveraged=True)), holding=account(halted="by hand"))
    assert set(refusal.reasons) == {"halted", "min_price", "leveraged"}
    assert check(holding=account(stopped_out={"A": date(2024, 3, 6)})).order.quantity == 10


def test_a_companys_other_class_of_shares_rests_with_the_one_that_was_stopped():
    on = market(quote("A", company="1"), quote("B", company="1"), quote("C", company="2"))
    refusal = check(on=on, holding=account(stopped_out={"B": date(2024, 3, 7)}))
    assert refusal.reason == "B left by its stop or target on 2024-03-07, and the company rests through 2024-03-14"
    assert check(on=on, holding=account(stopped_out={"B": date(2024, 3, 6), "C": date(2024, 3, 7)})).order.quantity


NAMES = st.sampled_from("ABCDEFGHIJKLMNOP")
PRICES = st.fixed_dictionaries(dict.fromkeys("ABCDEFGHIJKLMNOP", st.floats(5, 900)))
HOLDINGS = st.dictionaries(NAMES, st.integers(-60, 60).filter(bool), max_size=13)
REQUESTS = st.lists(st.tuples(NAMES, st.sampled_from(Action), st.integers(1, 3000)), max_size=25)


def verdicts(prices, holdings, requests):
    quotes = market(*(quote(name, price, sector="XYZ"[ord(name) % 3]) for name, price in prices.items()))
    gate = Gate(quotes, account(*(held(name, shares, prices[name]) for name, shares in holdings.items())), SHORTS)
    return [gate.check(*request, "why") for request in requests]


@given(PRICES, HOLDINGS, REQUESTS)
def test_no_entry_breaks_a_limit_and_no_reduction_is_blocked_or_crosses_zero(prices, holdings, requests):
    shares, closable, entries = dict(holdings), {name: abs(count) for name, count in holdings.items()}, 0
    for (name, action, wanted), verdict in zip(requests, verdicts(prices, holdings, requests), strict=True):
        if not action.is_entry:
            possible = min(wanted, closable[name]) if holdings.get(name, 0) * action.sign < 0 else 0
            assert (0 if isinstance(verdict, Refusal) else verdict.order.quantity) == possible
            closable[name] = closable.get(name, 0) - possible
        if isinstance(verdict, Refusal):
            continue
        before = shares.get(name, 0)
        shares[name] = before + action.sign * verdict.order.quantity
        assert verdict.order.quantity <= wanted and before * shares[name] >= 0
        if action.is_entry:
            entries += 1
            dollars = {each: abs(count) * prices[each] for each, count in shares.items() if count}
            assert dollars[name] <= 8_000.01 and sum(dollars.values()) <= 80_000.01
            assert sum(value for each, value in dollars.items() if ord(each) % 3 == ord(name) % 3) <= 30_000.01
            assert entries <= 4 and (before or len(dollars) <= 12)


@given(PRICES, HOLDINGS, REQUESTS)
def test_limits_treat_longs_and_shorts_alike(prices, holdings, requests):
    mirror = {Action.BUY: Action.SHORT, Action.SHORT: Action.BUY, Action.SELL: Action.COVER, Action.COVER: Action.SELL}
    mirrored = {name: -count for name, count in holdings.items()}, [(n, mirror[a], q) for n, a, q in requests]
    long, short = (
        [set(each.reasons) if isinstance(each, Refusal) else each.order.quantity for each in verdicts(prices, *side)]
        for side in ((holdings, requests), mirrored)
    )
    assert long == short


@given(st.floats(), st.sampled_from([YESTERDAY, None]))
def test_an_entry_needs_a_positive_dated_price(price, priced_on):
    def build():
        return Entry("A", Action.BUY, 1, price, priced_on, price / 2, price * 2, "why")

    if priced_on and 0 < price / 2 < price * 2 < math.inf:
        assert build().price == price
    else:
        with pytest.raises(ValueError, match="A"):
            build()


def test_an_approval_works_once_and_cannot_be_made_elsewhere():
    approval = check()
    for forge in (
        Approval,
        lambda: copy.copy(approval),
        lambda: pickle.dumps(approval),
        lambda: redeem(approval.order),
    ):
        with pytest.raises(ApprovalError):
            forge()
    with pytest.raises(ApprovalError):
        redeem(object.__new__(type(approval)))
    assert redeem(approval).quantity == 10
    with pytest.raises(ApprovalError):
        redeem(approval)


def test_a_review_gives_nothing_that_a_broker_takes():
    order = Gate(market(quote("A")), account(), Limits()).review("A", Action.BUY, 10, "why")
    assert order == check().order
    with pytest.raises(ApprovalError):
        redeem(order)
