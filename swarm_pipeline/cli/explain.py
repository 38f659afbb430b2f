from typing import Annotated

import typer

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.output import print_rows, say


@app.command()
def explain(ticker: Annotated[str, typer.Argument()], day: options.Day = None, book: options.BookName = None) -> None:
    """Trace an order back to its votes, evidence and source records; by default the ticker's latest."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.core.symbols import canonical
    from swarm_pipeline.report.story import story
    from swarm_pipeline.store.books import stored_book

    home = Home.open()
    told = story(home, stored_book(home, book), canonical(ticker), day)
    say(f"{told.ticker} on {told.day}\n")
    for title, rows in (
        ("Orders", told.orders[["status", "action", "quantity", "price", "stop", "target", "reason"]]),
        ("Simulated fills", told.fills[["action", "quantity", "price", "fees", "reason"]]),
        ("Consensus", told.consensus.drop(columns=["date", "ticker"])),
        ("Votes", told.signals[["analyst", "stance", "score", "confidence", "reason"]]),
        ("Source records", told.records),
    ):
        if len(rows):
            print_rows(rows, title=title)
        else:
            say(f"{title}: none.\n")
