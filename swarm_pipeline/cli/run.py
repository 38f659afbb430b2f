"""`swarm run` and `swarm backfill`: days through Dagster."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Annotated

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.banner import announce
from swarm_pipeline.cli.output import print_rows, progress, say

if TYPE_CHECKING:
    from swarm_pipeline.research.run import Run

VOTES_SHOWN = 25


@app.command()
def run(
    day: options.Day = None,
    tickers: options.Tickers = None,
    preset: options.Preset = None,
    analysts: options.Analysts = None,
    book: options.BookName = None,
) -> None:
    """Decide one day: today or the next trading day, unless a date is given."""
    from swarm_pipeline.core import calendar
    from swarm_pipeline.defs.launch import ChecksFailed, analyse
    from swarm_pipeline.research.run import Run
    from swarm_pipeline.store.books import open_for_book

    home = open_for_book(book, tickers=tickers, preset=preset, analysts=analysts)
    day = day or calendar.current_day()
    today = Run(home, day, day, book)
    announce(today)
    if calendar.now() < calendar.cut_off(day):
        say(f"This is a preview: the decision is made at {calendar.CUT_OFF:%H:%M} New York time on the day.")
    try:
        with progress("Deciding"):
            analyse(today)
    except ChecksFailed:
        print_day(today)
        raise
    print_day(today)


@app.command()
def backfill(
    start: Annotated[date, options.day_option("--start", "The first day.")],
    end: Annotated[date, options.day_option("--end", "The last day.")],
    tickers: options.Tickers = None,
    preset: options.Preset = None,
    analysts: options.Analysts = None,
    book: options.BookName = None,
) -> None:
    """Replay a range of days through Dagster, in one run. It never reaches a broker."""
    from swarm_pipeline.research.run import Run
    from swarm_pipeline.store.books import open_for_book

    replay_days(Run(open_for_book(book, tickers=tickers, preset=preset, analysts=analysts), start, end, book))


def replay_days(days: Run) -> None:
    from swarm_pipeline.defs.launch import analyse
    from swarm_pipeline.store.tables.book import FILLS, ORDERS

    announce(days)
    with progress("Backfilling"):
        analyse(days)
    orders, fills = (days.book.store.read(table, days.start, days.end) for table in (ORDERS, FILLS))
    approved = (orders.status == "approved").sum()
    say(f"{approved:,} orders approved, {len(orders) - approved:,} refused; {len(fills):,} simulated fills.")


def print_day(today: Run) -> None:
    from swarm_pipeline.report.day import obstacles, orders_of, signals_of, silences, votes_of

    signals = signals_of(today.book, today.start)
    votes, orders = votes_of(today.book, today.start, signals), orders_of(today.book, today.start)
    title = f"Votes, the {VOTES_SHOWN} strongest of {len(votes)}" if len(votes) > VOTES_SHOWN else "Votes"
    say()
    print_rows(votes.head(VOTES_SHOWN), title=title)
    for line in silences(signals):
        say(line)
    for status, columns in (("approved", ["stop", "target", "reason"]), ("refused", ["reason"])):
        if len(rows := orders[orders.status == status]):
            say()
            print_rows(rows[["ticker", "action", "quantity", "price", *columns]], title=f"Orders {status}")
    if orders.empty:
        say(" ".join(["No orders.", *obstacles(today.book, today.start, votes, orders)]))
