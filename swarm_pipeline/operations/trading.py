"""The one way from a home to its account. Arming needs a passed study, which only this layer can look up."""

from contextlib import AbstractContextManager

from swarm_pipeline.core.home import Home
from swarm_pipeline.execution.alerts import alert
from swarm_pipeline.execution.arming import Arming, Endpoint, arming, endpoint
from swarm_pipeline.execution.broker import Clock
from swarm_pipeline.execution.records import Records
from swarm_pipeline.execution.session import LOCK_SECONDS, Session, broker_for, open_session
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


def session_for(home: Home, wait: float = LOCK_SECONDS) -> AbstractContextManager[Session]:
    return open_session(home, endpoint_of(home), wait)


def broker_clock(home: Home) -> Clock:
    """It needs no lock, and stores nothing."""
    return broker_for(home, endpoint_of(home), Records(account_store(home))).clock()


def halt_account(home: Home, reason: str, *, flatten: bool = False) -> str:
    """It needs neither the lock nor the broker. Returns the account's name."""
    records = Records(account_store(home))
    records.halt(reason, "everything" if flatten else None)
    records.store.journal.anchor()
    alert(home, records.store.name, records.alerts())
    return records.store.name
