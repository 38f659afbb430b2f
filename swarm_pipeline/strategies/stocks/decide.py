"""The step from opinions to checked orders. A replay and a live run both call it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import NamedTuple

from swarm_pipeline.consensus.result import Opinion, has_weights, ranking
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.orders import ProposedOrder, Refusal
from swarm_pipeline.core.quote import Market
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.portfolio.exits import further_target
from swarm_pipeline.portfolio.methods import BUILT_IN, PortfolioMethod, method_of
from swarm_pipeline.portfolio.selection import Selection, side_of
from swarm_pipeline.portfolio.targets import follow_ranking, follow_weights
from swarm_pipeline.risk.gate import Gate
from swarm_pipeline.risk.rules import ACCOUNT_WIDE
from swarm_pipeline.strategies.decision import Decision

QUEUE_SHOWN = 5  # candidates refused for a full or halted account, before the rest go unasked
LEAST_PART = 0.25  # of an entry; with room for less than this, it is not worth making


class Planning(NamedTuple):
    """What the planner takes from a home, beside the limits."""

    method: PortfolioMethod = BUILT_IN["conviction"]
    replacement_gap: float = 0.0  # how far a candidate's score must lead a holding's to pay for the two trades
    last_decided: date | None = None  # of an account, which may have missed some days since


def planning_of(home: Home, last_decided: date | None = None) -> Planning:
    return Planning(method_of(home), home.settings.replacement_gap, last_decided)


class Today(NamedTuple):
    market: Market
    opinions: Mapping[str, Opinion]  # strongest first; a ticker without a quorum is absent
    planning: Planning = Planning()


Proposer = Callable[[Today, Account, Limits], Iterable[ProposedOrder]]


def toward_targets(today: Today, account: Account, limits: Limits) -> Iterator[ProposedOrder]:
    """The orders that the opinions call for, less any entry that the earlier ones leave no room for."""
    market, opinions, planning = today
    rehearsal = Gate(market, account, limits)
    if has_weights(opinions):
        orders = follow_weights(market, opinions, account, limits)
    else:
        chosen = Selection(market, opinions, account, limits, planning.last_decided)
        chosen.choose(rehearsal.may_enter, None if rehearsal.is_shut else planning.replacement_gap)
        orders = follow_ranking(chosen, planning.method, market, opinions, account, limits)
    for order in orders:
        if not order.action.is_entry or rehearsal.has_room(order.ticker, order.quantity * LEAST_PART):
            rehearsal.review(*order)
            yield order


def further_targets(today: Today, account: Account, limits: Limits) -> dict[str, float]:
    """New targets for the holdings that are nearing theirs, but rank so high that they would only be bought back."""
    market, opinions, _ = today
    nearing = {
        ticker: target
        for ticker, position in (() if has_weights(opinions) else account.positions.items())
        if position.managed and position.target
        if (target := further_target(side_of(position.quantity), position.target, market.quote(ticker), limits))
    }
    top = ranking(opinions, limits.allow_shorts)[: limits.buffer_rank] if nearing else []
    return {
        ticker: target
        for ticker, target in nearing.items()
        if ticker in top and opinions[ticker].lean == side_of(account.positions[ticker].quantity)
    }


def decide(today: Today, account: Account, limits: Limits, propose: Proposer = toward_targets) -> Decision:
    """Puts each order that `propose` gives to the gate."""
    decision, gate, turned_away = Decision(today.market.date), None, 0
    for ticker, action, quantity, reason in propose(today, account, limits):
        if turned_away >= QUEUE_SHOWN and ticker not in account.positions:
            break
        gate = gate or Gate(today.market, account, limits)  # most days have no order
        verdict = gate.check(ticker, action, quantity, reason)
        if type(verdict) is Refusal:
            decision.refusals.append(verdict)
            turned_away += not ACCOUNT_WIDE.isdisjoint(verdict.reasons)
        else:
            decision.approvals.append(verdict)
    return decision
