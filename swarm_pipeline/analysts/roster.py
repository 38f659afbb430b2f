"""Finds the analysts: each module under investors/ and specialists/ declares one, named `analyst`."""

import pkgutil
from importlib import import_module

from swarm_pipeline.analysts import investors, specialists
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home


def available(home: Home) -> dict[str, Scorecard]:
    found = [
        import_module(f"{package.__name__}.{module.name}").analyst
        for package in (investors, specialists)
        for module in pkgutil.iter_modules(package.__path__)
    ]
    return {analyst.name: analyst for analyst in sorted(found, key=lambda analyst: analyst.name)}


def roster(home: Home) -> tuple[Scorecard, ...]:
    """Those that the settings name, else all, in order of name."""
    analysts = available(home)
    if unknown := set(home.settings.analysts) - set(analysts):
        raise SwarmError(f"There is no analyst {', '.join(sorted(unknown))}. Choose from: {', '.join(analysts)}.")
    return tuple(analysts[name] for name in sorted(set(home.settings.analysts) or analysts))
