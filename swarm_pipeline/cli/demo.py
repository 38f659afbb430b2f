import os
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from swarm_pipeline.cli import app
from swarm_pipeline.cli.output import say
from swarm_pipeline.cli.run import print_day, replay_days
from swarm_pipeline.core.errors import SwarmError

TICKERS, STORED_DAYS, REPLAYED_DAYS, SEED = 24, 504, 189, 7
_MARK = "# Written by `swarm demo`, which replaces this folder's data each time it runs.\n"


@app.command()
def demo(folder: Annotated[Path, typer.Option(help="The demo's own home.")] = Path("swarm-demo")) -> None:
    """Take a synthetic market through the whole Dagster graph. Offline, and needs no keys."""
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.core.settings.environment import Environment
    from swarm_pipeline.research.run import Run
    from swarm_pipeline.sources.generator import generate
    from swarm_pipeline.store.delta import Store

    _clear(folder)
    # The user's own model, keys, database and Dagster instance have no part in it.
    for name in (*Environment.model_fields, "dagster_home"):
        os.environ.pop(name.upper(), None)
    home = Home.open(folder)
    days = generate(Store(home.data), TICKERS, STORED_DAYS, SEED).quality.index
    replay_days(Run(home, days[-REPLAYED_DAYS].date(), days[-1].date()))
    print_day(Run(home, days[-1].date(), days[-1].date()))
    say(f"\nSee the lineage:  SWARM_HOME={shlex.quote(str(folder))} swarm ui")


def _clear(folder: Path) -> None:
    settings = folder / "swarm.toml"
    if settings.exists() and settings.read_text(encoding="utf-8").startswith(_MARK):
        shutil.rmtree(folder / "data", ignore_errors=True)
    elif folder.exists() and any(folder.iterdir()):
        raise SwarmError(f"{folder} holds files that are not the demo's. Choose another folder with --folder.")
    folder.mkdir(parents=True, exist_ok=True)
    settings.write_text(_MARK, encoding="utf-8")
    (folder / ".env").write_text("SWARM_OFFLINE=1\n", encoding="utf-8")
