"""The home's trading accounts as they were last seen. Nothing here calls a broker."""

from dataclasses import dataclass

from swarm_pipeline.core.home import Home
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
