"""Condors at a broker: the day's opening on live quotes, and their exits on every pass of the monitor."""

from dataclasses import replace
from functools import partial

from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.brokers.alpaca.broker import AlpacaConnection
from swarm_pipeline.consensus.result import Opinion
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.options import OptionMarket
from swarm_pipeline.core.orders import Action, Outcome, ProposedOrder
from swarm_pipeline.core.quote import Amended
from swarm_pipeline.market.health import failed_checks
from swarm_pipeline.market.options.strikes import can_trade
from swarm_pipeline.risk.approval import Approval
from swarm_pipeline.strategies.condor.alpaca_orders import LABEL, Spreads
from swarm_pipeline.strategies.condor.alpaca_quotes import market_of, market_to_open
from swarm_pipeline.strategies.condor.contracts import Closing, Opening
from swarm_pipeline.strategies.condor.decide import closings, decide_condor
from swarm_pipeline.strategies.condor.gate import CondorAccount
from swarm_pipeline.strategies.condor.lots import CondorLot
from swarm_pipeline.strategies.condor.pricing import LOSS, valued
from swarm_pipeline.strategies.condor.settings import condor_settings
from swarm_pipeline.strategies.context import RunContext, TradingSession
from swarm_pipeline.strategies.protocol import LiveDecision, LiveStep

SECOND_LOOK_SECONDS = 1.0


def opening_step(run: RunContext) -> LiveStep:
    """The morning's vote, with strikes chosen on live quotes. Exits are left to `manage`."""
    vote = run.stored_consensus().opinions(0).get(run.tickers[0])
    return partial(opening_decision, vote, failed_checks(run.view).get(run.view.window.start))


def opening_decision(vote: Opinion | None, failed_check: str | None, session: TradingSession) -> LiveDecision:
    (broker, spreads), settings = _alpaca(session), condor_settings(session.home.settings)
    market = market_to_open(broker.api, session.records.now(), settings)
    account = replace(broker.account(), entries_today=spreads.openings_today(settings.underlying)[0])
    book = CondorAccount(
        account, [lot.held for lot in spreads.lots], spreads.options_level(), session.home.settings.limits
    )
    problem = failed_check or broker.entry_problem() or market.problem
    decision = decide_condor(market._replace(problem=problem), vote, book, session.home.settings)
    decision.approvals = [each for each in decision.approvals if isinstance(each.order, Opening)]
    return LiveDecision(decision, Amended(market.date, problem), spreads)


def manage(session: TradingSession, flatten: str | None) -> list[Outcome]:
    """Assigned shares go first, and the wing that covers them stays until they have gone."""
    if not isinstance(session.broker, AlpacaConnection):
        return []
    _, spreads = _alpaca(session)
    spreads.settle()
    spreads.match_positions()
    if session.clock.closed:
        return []
    if outcomes := [each for lot in spreads.lots if lot.to_close for each in _close_shares(session, lot)]:
        spreads.match_positions()
    free = [lot for lot in spreads.lots if any(lot.left) and not (lot.order or lot.to_close)]
    due = [each for lot in free for each in _confirmed_exits(session, lot, flatten)]
    return outcomes + session.send_to(spreads, due, LABEL)


def _alpaca(session: TradingSession) -> tuple[AlpacaConnection, Spreads]:
    if not isinstance(broker := session.broker, AlpacaConnection):
        raise SwarmError("Condors need live option quotes, so they are sent only to Alpaca. Set SWARM_BROKER=alpaca.")
    return broker, Spreads(broker.api, broker.mirror, session.records, session.home.settings)


def _confirmed_exits(session: TradingSession, lot: CondorLot, flatten: str | None) -> list[Approval[Closing]]:
    """A loss is taken only if a second reading of the quotes shows it too."""
    due = _exits(session, lot, flatten)
    if any(each.order.reason.startswith(LOSS) for each in due):
        api.pause(SECOND_LOOK_SECONDS)
        return _exits(session, lot, flatten)
    return due


def _exits(session: TradingSession, lot: CondorLot, flatten: str | None) -> list[Approval[Closing]]:
    (broker, _), records, held = _alpaca(session), session.records, lot.held
    market = market_of(broker.api, records.now(), held.legs)
    if not valued(market.fresh_chain, held):
        summary = f"{lot.condor} has no sound quotes, so only its days to expiry are checked."
        records.note_once(f"unquoted {lot.condor}", "warning", summary, lot.condor.ticker)
    if min(held.legs.values()) > 0 and not _has_bid(market, lot):
        return []  # only wings are left, and nobody will buy them; they can lose nothing more
    settings = session.home.settings
    return closings(market, CondorAccount(broker.account(), [held], None, settings.limits), settings, flatten)


def _close_shares(session: TradingSession, lot: CondorLot) -> list[Outcome]:
    ticker, label = lot.condor.ticker, f"assigned{lot.opened:%m%d}-{sum(map(abs, lot.left))}"
    order = ProposedOrder(ticker, Action.reducing(lot.to_close), abs(lot.to_close), f"assigned from {lot.condor}")
    outcomes = session.send([order], Amended(session.clock.day, None), label)
    return [each for each in outcomes if each.status != "already sent"]


def _has_bid(market: OptionMarket, lot: CondorLot) -> bool:
    chain = market.fresh_chain
    return chain is not None and any(can_trade(chain, leg) for leg in lot.legs)
