"""The `swarm` command. Each module here adds commands to `app`, and imports the heavy libraries only when run."""

import errno
import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from swarm_pipeline.cli.help import InSections
from swarm_pipeline.core.errors import STORAGE_REMEDY, SwarmError
from swarm_pipeline.core.garbage import collect_rarely
from swarm_pipeline.core.version import code_version

INTERRUPTED = 130  # the shell's status for Ctrl-C
_DISK_FAULTS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG

app = typer.Typer(
    cls=InSections,
    help="A swarm of analysts turns public data into explained, risk-checked paper orders. Not investment advice.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can print local variables, keys among them
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"swarm-pipeline {code_version()}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", help="Show the release and exit.", callback=_print_version)] = False,
) -> None:
    pass


def load_commands() -> typer.Typer:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # filings hold characters that a narrow terminal encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_rarely()
    try:
        load_commands()()
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != INTERRUPTED:
            raise
        _fail("Interrupted. What was stored is intact; run the command again to finish it.", INTERRUPTED)
    except SwarmError as error:
        _fail(f"Error: {error}")
    except OSError as error:
        _fail(f"Error: {error}" + (f"\n{STORAGE_REMEDY}" if error.filename or error.errno in _DISK_FAULTS else ""))
    except Exception as error:
        import sqlite3

        # SQLAlchemy wraps the driver's error, and adds the statement with its values.
        if not isinstance(cause := getattr(error, "orig", error), sqlite3.OperationalError):
            raise
        _fail(f"Error: A database in the home's data folder cannot be used: {cause}\n{STORAGE_REMEDY}")


def _fail(message: str, status: int = 1) -> NoReturn:
    from swarm_pipeline.cli.output import warn

    warn(message)
    sys.exit(status)
