"""All that imports Dagster. A module here adds to the graph by having a `definitions(home)` function."""

import pkgutil
import warnings
from importlib import import_module

import dagster as dg

from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import cluster

warnings.filterwarnings("ignore", category=dg.BetaWarning)  # single-run backfills


def assemble(home: Home) -> dg.Definitions:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    parts = [module.definitions(home) for module in modules if hasattr(module, "definitions")]
    return dg.Definitions.merge(*parts, dg.Definitions(executor=cluster.executor(home)))
