"""`swarm backfill`: a range of days through Dagster."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Annotated

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.banner import announce
from swarm_pipeline.cli.output import progress, say
from swarm_pipeline.cli.verdict import print_summary
from swarm_pipeline.core.garbage import reuse_freed_memory

if TYPE_CHECKING:
    from swarm_pipeline.pipeline.run import Run


@app.command()
def backfill(
    start: Annotated[date, options.day_option("--start", "The first day.")],
    end: Annotated[date, options.day_option("--end", "The last day.")],
    tickers: options.Tickers = None,
    preset: options.Preset = None,
    analysts: options.Analysts = None,
    book: options.BookName = None,
    force: options.Force = False,
) -> None:
    """Replay a range of days through Dagster, in one run. It never reaches a broker."""
    reuse_freed_memory()
    from swarm_pipeline.pipeline.run import Run
    from swarm_pipeline.store.books import open_for_book

    home = open_for_book(book, tickers=tickers, preset=preset, analysts=analysts, force=force)
    days = Run(home, start, end, book)
    replay_days(days)
    _print_report(days)


def _print_report(days: Run) -> None:
    from swarm_pipeline.report.document import FILE_NAME
    from swarm_pipeline.research.evaluation.folder import read_summary, report_folder

    folder = report_folder(days.book)
    if days.start < days.end and (summary := read_summary(folder)):
        print_summary(summary)
        say(f"That covers the whole book. Open {folder / FILE_NAME} in a browser.")


def replay_days(days: Run) -> None:
    from swarm_pipeline.defs.launch import analyse
    from swarm_pipeline.store.tables.book import FILLS, ORDERS

    announce(days)
    with progress("Backfilling"):
        analyse(days)
    orders, fills = (days.book.store.read(table, days.start, days.end) for table in (ORDERS, FILLS))
    approved = (orders.status == "approved").sum()
    say(f"{approved:,} orders approved, {len(orders) - approved:,} refused; {len(fills):,} simulated fills.")
