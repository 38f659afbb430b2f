"""`swarm import`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from zoneinfo import ZoneInfo

import typer

from swarm_pipeline.cli import app
from swarm_pipeline.cli.options import day_option
from swarm_pipeline.cli.output import print_rows, progress, say
from swarm_pipeline.core.errors import SwarmError

if TYPE_CHECKING:
    from swarm_pipeline.store.ingest import Ingested

_ROWS_SHOWN = 50


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise typer.BadParameter(f"{name!r} is not a time zone; write it like America/New_York or UTC") from None


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise typer.BadParameter(f"{name!r} is not an encoding; write it like cp1252 or utf-16") from None
    return name


def _column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


@app.command("import")
def import_(
    kind: Annotated[
        Literal["bars", "news", "edgar", "documents", "macro", "factors", "options", "universe", "dataset"],
        typer.Argument(),
    ],
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or archives, gzipped or not.")],
    ticker: Annotated[str | None, typer.Option(help="For files with no ticker column. Default: their names.")] = None,
    day: Annotated[date | None, day_option("--date", "The day on which documents came out.")] = None,
    prices: Annotated[
        Literal["traded", "split-adjusted", "adjusted"] | None,
        typer.Option(help="What bars allow for: nothing, splits, or splits and dividends. Default: worked out."),
    ] = None,
    real_moves: Annotated[bool, typer.Option("--real-moves", help="Keep jumps that look like missed splits.")] = False,
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="How to read 1,234.")] = None,
    timezone: Annotated[str | None, typer.Option(parser=_zone, metavar="ZONE", help="Of times with none.")] = None,
    encoding: Annotated[str, typer.Option(parser=_encoding, metavar="NAME", help="Of text files.")] = "utf-8-sig",
    name: Annotated[str | None, typer.Option(help="A dataset's name.")] = None,
    known_at: Annotated[str | None, _column("A dataset's column that says when each row became known.")] = None,
    period: Annotated[str | None, _column("A dataset's column of the date that each row is about.")] = None,
    stale_after: Annotated[
        int | None, typer.Option(min=1, max=36500, help="The days for which a dataset's figure counts. Default: 100.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the dataset's rows that these files lack.")] = False,
) -> None:
    """Store data from files. Bad rows and files are kept out and listed with their reasons."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.core.processes import cores
    from swarm_pipeline.sources.files.import_options import ImportOptions
    from swarm_pipeline.sources.files.kinds import import_files
    from swarm_pipeline.store.delta import Store

    store = Store(Home.open().data)
    notes: list[str] = []
    refusals: list[SwarmError] = []
    with progress(f"Importing {kind}") as step:
        options = ImportOptions(
            ticker=ticker,
            prices=prices,
            real_moves=real_moves,
            day_first=day_first,
            decimal=decimal,
            timezone=timezone,
            encoding=encoding,
            workers=cores(),
            progress=step,
            note=notes.append,
            refuse=refusals.append,
            day=day,
            name=name,
            known_at=known_at,
            period=period,
            stale_after=stale_after,
            replace=replace,
        )
        results = import_files(store, kind, paths, options)
    for result in results:
        _report(result)
    for note in dict.fromkeys(notes):
        say(note)
    if any(result.rejected.reason.str.contains("the price moves").any() for result in results):
        say("If those jumps are real, import again with --real-moves; if they are splits, add them to the file.")
    stored = any(result.accepted for result in results)
    if refusals:
        heading = [f"The rest was stored, but {len(refusals):,} could not be imported:"] if stored else []
        raise SwarmError("\n".join([*heading, *map(str, refusals)]))
    if not stored:
        raise SwarmError(f"No usable rows were found. Check that the files hold {kind}, and any reasons above.")


def _report(result: Ingested) -> None:
    kept_out = result.rejected
    if result.accepted or len(kept_out):
        counts = f"{result.accepted:,} rows stored ({result.changed:,} new or changed)"
        say(f"{result.table.name}: {counts}{f', {len(kept_out):,} kept out' if len(kept_out) else ''}")
    if len(kept_out) > _ROWS_SHOWN:
        causes = kept_out.assign(reason=kept_out.reason.str.replace(r": .*|'.*' ", "", regex=True)).groupby("reason")
        counted = causes.agg(rows=("key", "size"), tickers=("ticker", "nunique"), first=("key", "min")).reset_index()
        print_rows(counted.nlargest(_ROWS_SHOWN, "rows"))
        say("`swarm show rejects` lists them all.")
    elif len(kept_out):
        print_rows(kept_out.sort_values(["ticker", "key"])[["key", "reason"]])
