"""The one way from a home to its account. Arming needs a passed study, which only this layer can look up."""

from swarm_pipeline.core.home import Home
from swarm_pipeline.execution.arming import Arming, Endpoint, arming, endpoint
from swarm_pipeline.store.accounts import AccountStore


def arming_of(home: Home) -> Arming:
    if not home.settings.execution.real_money:
        return arming(home, None)
    from swarm_pipeline.research.study import passed_study

    return arming(home, passed_study(home))


def endpoint_of(home: Home) -> Endpoint:
    return endpoint(home, arming_of(home))


def account_store(home: Home) -> AccountStore:
    """The account's last snapshot, halt, equity history and journal. It never calls the broker."""
    return AccountStore(home, endpoint_of(home).account)
