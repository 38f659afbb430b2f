"""`swarm generate`."""

from typing import Annotated

import typer

from swarm_pipeline.cli import app
from swarm_pipeline.cli.output import progress, say

_EDGE = "Extra yearly return per standard deviation of a hidden quality, such as 0.2. At 0 nothing predicts returns."


@app.command()
def generate(
    tickers: Annotated[int, typer.Option(help="How many stocks, besides the benchmark.")] = 20,
    days: Annotated[int, typer.Option(help="How many trading days, ending on 2024-12-31.")] = 756,
    seed: Annotated[int, typer.Option(help="The same seed gives the same market.")] = 0,
    edge: Annotated[float, typer.Option(help=_EDGE)] = 0.0,
) -> None:
    """Fill an empty home with a fictional market."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.sources import generator
    from swarm_pipeline.store.delta import Store

    home = Home.open()
    with progress("Generating a synthetic market"):
        market = generator.generate(Store(home.data), tickers, days, seed, edge, home.settings.benchmark)
    first, last = market.quality.index[[0, -1]].date
    say(
        f"Generated a synthetic market of {tickers:,} stocks from {first} to {last}, with edge {edge:g}, in {home.data}"
    )
    for table, rows in market.frames.items():
        say(f"  {table.name}: {len(rows):,} rows")
    if home.settings.tickers:
        say("swarm.toml lists tickers of its own. Remove that list to use these.")
