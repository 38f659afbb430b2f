"""The one door to a broker, for condors."""

from collections.abc import Sequence
from typing import NamedTuple

from swarm_pipeline.core.account import Account
from swarm_pipeline.core.options import OptionMarket
from swarm_pipeline.core.orders import Action, Refusal
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.risk.approval import Approval, issue
from swarm_pipeline.risk.rules import account_objections
from swarm_pipeline.strategies.condor import checklist
from swarm_pipeline.strategies.condor.contracts import Closing, Condor, HeldCondor, Opening
from swarm_pipeline.strategies.condor.pricing import least_credit, prices, valued
from swarm_pipeline.strategies.condor.settings import condor_settings


class CondorAccount(NamedTuple):
    account: Account
    held: Sequence[HeldCondor]  # with those whose opening order is still working
    options_level: int | None
    limits: Limits


class CondorGate:
    """Checks one batch of orders against one account."""

    def __init__(self, market: OptionMarket, book: CondorAccount, settings: Settings) -> None:
        self._market, self._book, self._settings = market, book, condor_settings(settings)
        self._entries = book.account.entries_today

    @property
    def room(self) -> float:
        """The dollars that may still be put at risk. A condor that is being closed counts until it is gone."""
        return self._settings.max_risk * self._book.account.equity - sum(each.max_loss for each in self._book.held)

    def check_closing(self, held: HeldCondor, reason: str) -> Approval[Closing]:
        """Approves the closing of a condor. No rule can refuse it, and it needs no quote."""
        found = valued(self._market.fresh_chain, held)
        return issue(Closing(held, found.cost if found else None, reason))

    def check_opening(self, condor: Condor | None, contracts: int, reason: str) -> Approval[Opening] | Refusal:
        market, book, settings, chain = self._market, self._book, self._settings, self._market.chain
        objections = account_objections(market, book.account, book.limits)
        objections.update(checklist.market_objections(market, book.options_level))
        objections.update(checklist.book_objections(condor, book.held, self._entries, settings))
        if settings.underlying in book.limits.blocklist:
            objections["blocklist"] = f"{settings.underlying} is on the blocklist"
        if not (condor and chain):
            lacking = {"quotes": "no expiry has two-sided quotes for both short strikes and both wings"}
            return Refusal(str(condor or settings.underlying), Action.SHORT, contracts, None, objections or lacking)

        found = prices(chain, condor.legs())
        credit = least_credit(found, settings) if found else None
        objections.update(checklist.structure_objections(condor, market.date, settings))
        objections.update(checklist.quote_objections(condor, chain, found, settings))
        if credit is not None:
            objections.update(checklist.credit_objections(condor, contracts, credit, self.room, settings))
        if objections or credit is None:
            return Refusal(str(condor), Action.SHORT, contracts, credit, objections)
        self._entries += 1
        return issue(Opening(condor, contracts, credit, chain.date, reason))
