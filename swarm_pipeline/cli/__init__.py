"""The `swarm` command. Each module here adds commands to `app`, and imports the heavy libraries only when run."""

import gc
import pkgutil
import sys
from importlib import import_module

import typer

from swarm_pipeline.core.errors import SwarmError

FIRST_STEPS = ("demo", "init", "doctor", "run", "explain", "dashboard", "ui", "import", "backtest", "backfill", "show")

app = typer.Typer(
    help="A swarm of analysts turns public data into explained, risk-checked paper orders. Not investment advice.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can print local variables, keys among them
    rich_markup_mode=None,
)


def load_commands() -> typer.Typer:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    app.registered_commands.sort(key=_place_in_help)
    return app


def _place_in_help(command: typer.models.CommandInfo) -> int:
    name = command.name or getattr(command.callback, "__name__", "")
    return FIRST_STEPS.index(name) if name in FIRST_STEPS else len(FIRST_STEPS)


def main() -> None:
    gc.set_threshold(200_000)  # the default spends a quarter of the big libraries' import time collecting nothing
    try:
        load_commands()()
    except (SwarmError, OSError) as error:
        from swarm_pipeline.cli.output import warn

        warn(f"Error: {error}")
        sys.exit(1)
