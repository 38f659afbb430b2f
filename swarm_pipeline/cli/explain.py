from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.output import print_json, print_rows, say

if TYPE_CHECKING:
    import pandas as pd

    from swarm_pipeline.report.story import Story


@app.command()
def explain(
    ticker: Annotated[str, typer.Argument()],
    day: options.Day = None,
    book: options.BookName = None,
    prompts: Annotated[bool, typer.Option("--prompts", help="Print each prompt to a model, and its answer.")] = False,
    as_json: options.Json = False,
) -> None:
    """Trace an order back to its votes, evidence and source records; by default the ticker's latest."""
    from dataclasses import replace

    from swarm_pipeline.core.home import Home
    from swarm_pipeline.core.symbols import canonical
    from swarm_pipeline.report.events import events_of
    from swarm_pipeline.report.labels import labels_of_home
    from swarm_pipeline.report.story import story
    from swarm_pipeline.store.books import book_to_show, stored_book

    home = replace(Home.open(), read_only=True)
    ticker = canonical(ticker)
    shown = book_to_show(home, book)
    if not (shown and ticker in shown.tickers) and len(journal := events_of(home, day, ticker)):
        _print_by_hand(ticker, journal, as_json)
        return
    shown = shown or stored_book(home)
    told, labels = story(home, shown, ticker, day), list(labels_of_home(home, shown))
    if as_json:
        parts = {name: part for name, part in vars(told).items() if name != "view"}
        print_json({"book": shown.name, "labels": labels, **parts})
        return
    about = [f"book {shown.name}", *filter(None, [told.mode]), *(f"{label} data" for label in labels)]
    say(f"{told.ticker} on {told.day} ({', '.join(about)})\n")
    _print_story(told)
    if prompts:
        for each in told.exchanges.fillna("").itertuples():
            say(f"\n{each.analyst} ({each.purpose}) asked {each.model} at {each.asked_at}")
            say(f"\n{each.system}\n\n{each.prompt}")
            say(f"\nAnswer: {each.reply}" + (f"\nFailed: {each.failure}" if each.failure else ""))
    elif len(told.exchanges):
        say("Add --prompts for what each model was asked, and what it answered.")


def _print_by_hand(ticker: str, journal: pd.DataFrame, as_json: bool) -> None:
    if as_json:
        print_json({"ticker": ticker, "journal": journal})
    else:
        say(f"This book has not analysed {ticker}, so its orders were placed by hand or by another --book.\n")
        print_rows(journal.drop(columns="ticker"), title="In the account's journal")


def _print_story(told: Story) -> None:
    parts = {
        "Orders": told.orders[["status", "action", "quantity", "price", "stop", "target", "reason"]],
        "Simulated fills": told.fills[["action", "quantity", "price", "fees", "reason"]],
        **({"In the account's journal": told.journal} if len(told.journal) else {}),
        "Consensus": told.consensus[["view", "score", "agreement", "voters", "voices", "failures", "reason"]].round(2),
        **{name.replace("_", " ").capitalize(): rows for name, rows in told.deliberation.items()},
        "Votes": told.signals.round(2),
        "Source records": told.records,
    }
    for title, rows in parts.items():
        if len(rows):
            print_rows(rows.drop(columns=["date", "ticker"], errors="ignore").dropna(axis=1, how="all"), title=title)
        else:
            say(" ".join([f"{title}: none.", *(told.why_not if title == "Orders" else ())]) + "\n")
    versions = ", ".join(f"{table} {version}" for table, version in told.table_versions.items())
    say(f"Decided by release {told.code_version} from these table versions: {versions or 'none'}.")
