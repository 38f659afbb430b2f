"""Commands that read the account: status, journal and verify."""

import json
from typing import Annotated, Any

import typer

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.output import print_rows, say
from swarm_pipeline.core.errors import SwarmError


@app.command()
def status(preset: options.Preset = None, as_json: options.Json = False) -> None:
    """Show the account, its stops, any halt, and each routine's last and next run. It sends nothing."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.live.status import account_status
    from swarm_pipeline.report.routines import all_routines
    from swarm_pipeline.research.trading_support import last_arming

    home = Home.open(preset=preset)
    found = account_status(home, all_routines(home), home.settings.execution.real_money and last_arming(home).armed)
    if as_json:
        print(json.dumps(found, default=str))
    else:
        _print_status(found)
    if found["unreachable"]:
        raise SwarmError(f"These are the last figures seen. {found['unreachable']}")


@app.command()
def journal(
    text: Annotated[
        str | None, typer.Argument(help="Words, a ticker, a client order id or #ROW. Every word must match.")
    ] = None,
    day: options.Day = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: options.Json = False,
) -> None:
    """List the latest decisions, refusals, orders, fills and changes of state."""
    import pandas as pd

    from swarm_pipeline.core.home import Home
    from swarm_pipeline.store.journal import Journal

    rows = Journal(Home.open()).search(text, day=day, limit=limit)[::-1]
    if as_json:
        print(json.dumps(rows))
    else:
        print_rows(pd.DataFrame(rows, columns=["sequence", "at", "account", "kind", "summary", "correlation"]))


@app.command()
def verify() -> None:
    """Check that no row of the journal has been edited, deleted or reordered."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.store.journal import Journal

    chain = Journal(Home.open()).verify()
    if chain.problem:
        raise SwarmError(
            f"The journal has been altered: {chain.problem}. Compare it with a backup and with the broker."
        )
    say(
        f"The journal is intact: {chain.rows:,} rows"
        + (f", the last with the hash {chain.head}." if chain.rows else ".")
    )


def _print_status(found: dict[str, Any]) -> None:
    import pandas as pd

    from swarm_pipeline.core.calendar import NEW_YORK

    money = "REAL money" if found["real_money"] else "no real money"
    say(f"Account {found['account']}, {money}. Scheduled trading is {'on' if found['execution_enabled'] else 'off'}.")
    say(f"Entries are HALTED: {found['halted'].rstrip('.')}." if found["halted"] else "Entries are allowed.")
    if found["seen"]:
        seen = f"{pd.Timestamp(found['seen']).tz_convert(NEW_YORK):%Y-%m-%d at %H:%M} ET"
        say(
            f"Equity ${found['equity']:,.2f} and cash ${found['cash']:,.2f} ({found['money']}), on {seen}. "
            f"Profit since {found['since']}, net of deposits: {found['profit']:+,.2f}."
        )
    if found["priced_on"] and found["positions"]:
        say(f"Simulated positions are valued at the close of {found['priced_on']}.")
    if found["priced_on"] and found["orders"]:
        say("Simulated orders fill at their day's open, once a later `swarm run` has fetched that day's bars.")
    for notice in found["notices"]:
        say(f"Needs you: {notice['cause']} {notice['next_step']}")
    for name in ("positions", "options", "orders", "routines"):
        if found[name]:
            say()
            rows = pd.DataFrame(found[name])
            if "quantity" in rows:
                rows["quantity"] = pd.to_numeric(rows.quantity, downcast="integer")
            print_rows(rows, title=name.capitalize())
