from typing import Annotated

import typer

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.output import print_rows, say


@app.command()
def books(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all. The first is the baseline.")] = None,
    as_json: options.Json = False,
) -> None:
    """Compare books side by side: their replayed results, and the settings in which they differ."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.report.books import comparison
    from swarm_pipeline.store.books import book_names, stored_book

    home = Home.open()
    rows = comparison([stored_book(home, name) for name in names or book_names(home)])
    if rows.empty and not as_json:
        say("There are no books yet. Start one with `swarm run` or `swarm backfill`, and name it with --book.")
        return
    print_rows(rows, as_json=as_json)
    if not as_json and len(rows[["first", "last"]].drop_duplicates()) > 1:
        say("These books cover different days, so their returns do not compare. Backfill them over one range.")
