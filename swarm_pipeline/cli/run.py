"""`swarm run`: one day through Dagster."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.account import print_outcomes
from swarm_pipeline.cli.banner import announce, broker_name
from swarm_pipeline.cli.output import print_rows, progress, say
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.garbage import reuse_freed_memory

if TYPE_CHECKING:
    from swarm_pipeline.brokers.protocol import Clock
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.pipeline.run import Run

VOTES_SHOWN = 25


@app.command()
def run(
    day: options.Day = None,
    tickers: options.Tickers = None,
    preset: options.Preset = None,
    analysts: options.Analysts = None,
    book: options.BookName = None,
    force: options.Force = False,
    execute: Annotated[bool, typer.Option("--execute", help="Decide today for the account, and send it.")] = False,
) -> None:
    """Decide one day: today or the next trading day, unless a date is given."""
    reuse_freed_memory()
    from swarm_pipeline.core import calendar
    from swarm_pipeline.pipeline.run import Run
    from swarm_pipeline.store.books import open_for_book

    home = open_for_book(book, tickers=tickers, preset=preset, analysts=analysts, force=force)
    if execute:
        _trade(home, day, book)
        return
    now, current, _ = _clock(home, ask_broker=not day)
    today = Run(home, day or current, day or current, book)
    announce(today, broker=broker_name(home) if today.start == current else "simulated")
    if now < calendar.cut_off(today.start):
        say(f"This is a preview: the decision is made at {calendar.CUT_OFF:%H:%M} New York time on the day.")
    _decide(today)
    if today.start == current and current not in today.book.frozen_days():
        _rehearse(today)


def _clock(home: Home, *, ask_broker: bool) -> Clock:
    """A dry run goes by this machine's clock if the broker's cannot be read."""
    from swarm_pipeline.brokers.protocol import Clock
    from swarm_pipeline.core import calendar
    from swarm_pipeline.live.access import broker_clock

    if ask_broker and home.settings.broker != "simulated":
        with suppress(SwarmError):
            return broker_clock(home)
    return Clock(calendar.now(), calendar.current_day(), None)


def _decide(today: Run) -> None:
    from swarm_pipeline.defs.launch import ChecksFailed, analyse

    try:
        with progress("Deciding"):
            analyse(today)
    except ChecksFailed:
        print_day(today)
        raise
    print_day(today)


def _rehearse(today: Run) -> None:
    from swarm_pipeline.brokers.registry import broker_of
    from swarm_pipeline.live.access import account_store
    from swarm_pipeline.live.day import rehearse
    from swarm_pipeline.research.study import passed_study

    if broker_of(today.home).is_simulated:
        seen = account_store(today.home).state().snapshot
        if not (seen and (seen.positions or seen.orders)):
            return
    try:
        rows = rehearse(today, passed_study)[["ticker", "action", "quantity", "price", "status", "reason"]]
    except SwarmError as error:
        say(f"Those are a replay's orders. The account could not be read: {error}")
        return
    say("\nThose are a replay's orders. For the account as it stands, they would be" + (":" if len(rows) else " none."))
    if len(rows):
        print_rows(rows)


def _trade(home: Home, day: date | None, book: str | None) -> None:
    from swarm_pipeline.defs.launch import ChecksFailed, send
    from swarm_pipeline.live.access import broker_clock, report_failure, session_for
    from swarm_pipeline.live.day import require_live
    from swarm_pipeline.pipeline.run import Run

    clock = broker_clock(home)
    require_live(day or clock.day, clock)
    today = Run(home, clock.day, clock.day, book, live=True)
    announce(today, broker=broker_name(home), trades=True)
    with session_for(home) as session:  # what is held gets its stops even if the analysis fails
        print_outcomes(session.reconcile())
    failed = None
    if clock.day in today.book.frozen_days():
        say(f"{clock.day} has been decided already. Only what has not gone out yet is sent.")
    else:
        try:
            _decide(today)
        except ChecksFailed as error:
            failed = error
        except SwarmError as error:
            report_failure(home, "analysis", [str(error)])
            raise
    with progress("Sending"):
        outcomes = send(today)
    say()
    print_outcomes(outcomes)
    say(f"Orders sent: {sum(each.status == 'sent' for each in outcomes)}. `swarm status` shows the account.")
    if failed:
        raise failed


def print_day(today: Run) -> None:
    from swarm_pipeline.report.data_health import model_failures
    from swarm_pipeline.report.day import obstacles, orders_of, signals_of, silences, votes_of

    signals = signals_of(today.book, today.start)
    votes, orders = votes_of(today.book, today.start, signals), orders_of(today.book, today.start)
    title = f"Votes, the {VOTES_SHOWN} strongest of {len(votes)}" if len(votes) > VOTES_SHOWN else "Votes"
    say()
    if later_votes := today.strategy.display.votes:
        say(f"This preset votes through the day. `swarm show {later_votes.name}` lists each vote.")
    else:
        print_rows(votes.head(VOTES_SHOWN), title=title)
        for line in (*silences(signals), *model_failures(today.book, today.start)):
            say(line)
    for status, columns in (("approved", ["stop", "target", "reason"]), ("refused", ["reason"])):
        if len(rows := orders[orders.status == status]):
            say()
            print_rows(rows[["ticker", "action", "quantity", "price", *columns]], title=f"Orders {status}")
    if orders.empty and not (today.live and today.strategy.decides_when_sending):  # whose orders are yet to be chosen
        say(" ".join(["No orders.", *obstacles(today.book, today.start, votes, orders)]))
