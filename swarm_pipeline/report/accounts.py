"""The home's trading accounts as they were last seen. Nothing here calls a broker, or judges a study afresh."""

from dataclasses import dataclass

from swarm_pipeline.core.home import Home
from swarm_pipeline.execution.arming import Arming, arming
from swarm_pipeline.research.study import differences, studies
from swarm_pipeline.store.account_state import Halt, State
from swarm_pipeline.store.accounts import AccountStore, account_names


@dataclass(frozen=True)
class Traded:
    store: AccountStore
    state: State
    halt: Halt | None


def traded_accounts(home: Home) -> dict[str, Traded]:
    """The one seen last comes first."""
    found = [Traded(each, each.state(), each.halt()) for each in (AccountStore(home, n) for n in account_names(home))]
    found.sort(key=lambda each: -each.state.snapshot.taken.timestamp() if each.state.snapshot else 0)
    return {each.store.name: each for each in found}


def last_arming(home: Home) -> Arming:
    """By each study's last judgement. A run judges it again before it trades real money."""
    passed = (each.plan for each in studies(home) if each.status == "passed")
    return arming(home, next((plan.name for plan in passed if not differences(home, plan)), None))
