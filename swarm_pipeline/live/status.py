"""The state of a home's account, as plain data."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from swarm_pipeline.brokers.protocol import BrokerDown
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.money import BrokerBalance
from swarm_pipeline.live.access import account_store, session_for
from swarm_pipeline.live.arming import NO_STUDY, NotArmed, is_real_money
from swarm_pipeline.live.health import account_health, priced_on
from swarm_pipeline.live.lock import Busy
from swarm_pipeline.live.routines import Routine


def account_status(home: Home, routines: Sequence[Routine], armed: bool) -> dict[str, Any]:
    """The balance, positions, health and routines, after a fresh look if the broker answers, else as last seen."""
    unreachable = None
    try:
        with session_for(home, wait=10) as session:
            session.look()
            account = session.broker.account()
            if math.isnan(account.equity):
                raise BrokerDown(account.halted)
    except (BrokerDown, NotArmed) as error:
        unreachable = str(error)
    except Busy:
        pass  # whoever holds the account is keeping its snapshot fresh
    records = Records(account_store(home))
    snapshot, enabled = records.state.snapshot, home.settings.execution.enabled
    real_money = is_real_money(home)
    balance = snapshot and snapshot.balance
    if records.store.failure and not isinstance(balance, BrokerBalance):
        raise SwarmError(records.store.failure)  # a simulated account is nothing but its records
    stored_runs = records.store.last_runs()
    last_runs = {each: stored_runs.get(each.name) for each in routines}
    return {
        "account": records.store.name,
        "real_money": real_money,
        "armed": armed,
        "execution_enabled": enabled,
        "halted": records.halted() or (NO_STUDY if real_money and not (armed or unreachable) else None),
        "unreachable": unreachable,
        "notices": [each._asdict() for each in account_health(home, records.store)],
        "priced_on": (day := priced_on(records.state)) and str(day),
        "seen": snapshot and snapshot.taken.isoformat(timespec="seconds"),
        "market_open": snapshot and snapshot.market_open,
        "money": balance and balance.kind,
        **{name: balance and float(getattr(balance, name)) for name in ("equity", "cash", "profit")},
        "since": balance and str(balance.since),
        "positions": [asdict(each) for each in snapshot.positions] if snapshot else [],
        "options": [asdict(each) for each in snapshot.options] if snapshot else [],
        "orders": [each.model_dump() for each in snapshot.orders] if snapshot else [],
        "routines": [
            {
                "routine": each.name,
                "last": last and f"{last.at:%Y-%m-%d %H:%M}",
                "outcome": last and last.outcome,
                "next": f"{each.next_run(records.now()):%Y-%m-%d %H:%M}" if enabled else None,
            }
            for each, last in last_runs.items()
        ],
    }
