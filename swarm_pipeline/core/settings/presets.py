"""A preset is a named way to trade: a strategy, with its limits, its analysts and its own settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.plugins import Broken, Plugin, add_plugins, require_name
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.core.settings.section import StrategySettings

# Given by name, as an installed package's entry points are, so that a run loads only the strategy that it uses.
BUILT_IN = (
    "swarm_pipeline.strategies.stocks.presets:presets",
    "swarm_pipeline.strategies.intraday.presets:presets",
    "swarm_pipeline.strategies.condor.presets:presets",
)


@dataclass(frozen=True, eq=False)
class Preset:
    name: str
    strategy: Any  # a Strategy, or where to find one, as "module:variable"
    limits: Limits = field(default_factory=Limits)
    consensus: str = "vote"  # or debate, or committee
    may_short: bool = False
    analysts: tuple[str, ...] = ()  # those that it asks by default; none means all
    own_analysts: Mapping[str, str] = field(default_factory=dict)  # by name, where to find those that it brings
    section: type[StrategySettings] | None = None  # its own table in swarm.toml, which has the preset's name
    tables: Any = ()  # the Tables that it adds to a book, or where to find them
    search_steps: Mapping[str, Sequence[float]] = field(default_factory=dict)  # multiples that the weekly search tries
    trades_options: bool = False
    rests_after: tuple[str, ...] = ("stop", "target")  # the exits after which a ticker waits for `rest_days`
    revision: str | None = None  # of its code, if a user wrote it


def loaded(given: Any) -> Any:
    """A part of a preset, imported if it was given as "module:variable"."""
    return resolve_name(given) if isinstance(given, str) else given


def presets_in(home: Path | None) -> dict[str, Preset]:
    """By name: the built-in presets, and those in a home's strategies/ folder or in installed packages."""
    return _sound_and_broken(home)[0]


def broken_presets(home: Path | None) -> list[Broken]:
    return _sound_and_broken(home)[1]


def is_broken_preset(home: Path | None, name: str) -> bool:
    """Whether `name` is missing from the presets because its file is broken."""
    presets, broken = _sound_and_broken(home)
    return name not in presets and any(each.mentions(name) for each in broken)


def _sound_and_broken(home: Path | None) -> tuple[dict[str, Preset], list[Broken]]:
    presets = {preset.name: preset for place in BUILT_IN for preset in resolve_name(place)}

    def add(plugin: Plugin) -> None:
        preset, origin, revision, _ = plugin
        if not isinstance(preset, Preset):
            raise SwarmError(f"There is no preset in {origin}. It must set `preset = Preset(name, strategy)`.")
        require_name(preset.name, "a preset", origin, taken=presets)
        presets[preset.name] = _with_revision(preset, revision)

    return presets, add_plugins(home, "strategies", add) if home else []


@cache
def _with_revision(preset: Preset, revision: str) -> Preset:
    return replace(preset, revision=revision)
