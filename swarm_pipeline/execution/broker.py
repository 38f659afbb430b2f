"""What every broker does."""

from typing import Protocol

from swarm_pipeline.core.account import Account
from swarm_pipeline.decision.decide import Decision
from swarm_pipeline.risk.approval import Approval


class Broker(Protocol):
    def account(self) -> Account: ...

    def submit(self, approval: Approval) -> None:
        """Redeem the approval and place its order; an entry goes with its stop and target."""

    def tighten_stop(self, ticker: str, stop: float) -> None:
        """Move a position's stop, unless that would loosen it."""


def carry_out(decision: Decision, broker: Broker) -> None:
    for ticker, stop in decision.stops.items():
        broker.tighten_stop(ticker, stop)
    for approval in decision.approvals:
        broker.submit(approval)
