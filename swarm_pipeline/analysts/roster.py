"""Finds the analysts: each module under investors/ and specialists/ declares one, named `analyst`, as do users' own."""

import pkgutil
from collections.abc import Collection
from importlib import import_module

from swarm_pipeline.analysts import investors, specialists
from swarm_pipeline.analysts.plugins import plugins
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.settings.llm import COMMITTEE_ROLES
from swarm_pipeline.core.settings.presets import ON_REQUEST, PRESETS


def built_in(without: Collection[str] = ()) -> dict[str, Scorecard]:
    found = [
        import_module(f"{package.__name__}.{module.name}").analyst
        for package in (investors, specialists)
        for module in pkgutil.iter_modules(package.__path__)
        if module.name not in without
    ]
    return {analyst.name: analyst for analyst in found}


def available(home: Home, without: Collection[str] = ()) -> dict[str, Scorecard]:
    """In order of name."""
    analysts = built_in(without)
    origins = dict.fromkeys(analysts, "the built-in roster")
    for analyst, origin, *_ in plugins(home):
        if analyst.name in analysts:
            raise SwarmError(f"The name {analyst.name} is in both {origins[analyst.name]} and {origin}. Rename yours.")
        analysts[analyst.name], origins[analyst.name] = analyst, origin
    return dict(sorted(analysts.items()))


def roster(home: Home) -> tuple[Scorecard, ...]:
    """Those that the settings name, else the preset's and the user's own, in order of name."""
    settings, presets_own = home.settings, PRESETS[home.settings.preset].analysts
    named = {*settings.analysts, *settings.consensus.weights, *(settings.llm.models.keys() - COMMITTEE_ROLES)}
    analysts = available(home, ON_REQUEST - {*settings.analysts, *presets_own})
    if unknown := named - set(analysts) - ON_REQUEST:
        raise SwarmError(
            f"There is no analyst {', '.join(sorted(unknown))}. Choose from: {', '.join(available(home))}."
        )
    chosen = settings.analysts or ({*presets_own, *revisions(home, analysts)} if presets_own else analysts)
    return tuple(analyst for name, analyst in analysts.items() if name in chosen)


def revisions(home: Home, names: Collection[str]) -> dict[str, str]:
    """Of the user's own analysts among `names`. A book is bound to these, so an edit starts a new one."""
    return {each.analyst.name: each.revision for each in plugins(home) if each.analyst.name in names}
