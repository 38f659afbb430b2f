"""Users' own analysts: files in the home's analysts/ folder, and the entry points of installed packages."""

import hashlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from swarm_pipeline.analysts.scorecard import Criterion, Scorecard
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.feature import Feature, Grid
from swarm_pipeline.market.view import MarketView

ENTRY_POINTS = "swarm_pipeline.analysts"
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


class Plugin(NamedTuple):
    analyst: Scorecard
    origin: str
    revision: str  # changes with its code
    module: str


def plugins(home: Home) -> list[Plugin]:
    files = sorted((home.path / "analysts").glob("[!_.]*.py"))
    installed = map(_from_entry_point, _installed(tuple(sys.path)))
    return [*(_from_file(file, file.read_bytes()) for file in files), *installed]


@cache
def _installed(_path: tuple[str, ...]) -> EntryPoints:
    """Looking reads every package's metadata, which is too slow for each page."""
    return entry_points(group=ENTRY_POINTS)


@cache
def _from_file(file: Path, source: bytes) -> Plugin:
    """Run from the very bytes that are hashed, since a cached .pyc can miss a quick edit."""
    module = ModuleType(f"swarm_analyst_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    with _blaming(str(file)):
        exec(compile(source, file, "exec"), vars(module))
    return _checked(vars(module).get("analyst"), str(file), source, module.__name__)


def _from_entry_point(entry: EntryPoint) -> Plugin:
    origin = f"the entry point {entry.name} = {entry.value}"
    with _blaming(origin):
        loaded = entry.load()
        source = Path(str(sys.modules[entry.module].__file__)).read_bytes()
    release = entry.dist.version if entry.dist else ""
    return _checked(getattr(loaded, "analyst", loaded), origin, source + release.encode(), entry.module)


def _checked(analyst: object, origin: str, source: bytes, module: str) -> Plugin:
    if not isinstance(analyst, Scorecard):
        raise SwarmError(f"There is no analyst in {origin}. It must set `analyst = Scorecard(name, style, criteria)`.")
    if not (isinstance(analyst.name, str) and _NAME.fullmatch(analyst.name)):
        raise SwarmError(
            f"{analyst.name!r}, in {origin}, cannot name an analyst. "
            "Use up to 40 lower-case letters, digits and underscores, starting with a letter."
        )
    criteria = analyst.criteria if isinstance(analyst.criteria, tuple | list) else ()
    if not (criteria and all(isinstance(each, Criterion) and isinstance(each.feature, Feature) for each in criteria)):
        raise SwarmError(f"The analyst in {origin} needs a list of one or more `Criterion(feature, bad, good)`.")
    guarded = tuple(replace(each, feature=_guarded(each.feature, origin)) for each in criteria)
    revision = hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:12]
    return Plugin(replace(analyst, criteria=guarded), origin, revision, module)


def _guarded(feature: Feature, origin: str) -> Feature:
    """A user's own feature can fail long after its file was loaded."""
    if getattr(feature.compute, "__module__", "").startswith("swarm_pipeline."):
        return feature
    with _blaming(origin):
        feature.describe(0.0)

    def compute(view: MarketView) -> Grid:
        with _blaming(origin):
            return view[feature]

    return replace(feature, compute=compute)


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    try:
        yield
    except SwarmError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == origin]
        where = f"{origin}, line {lines[-1]}," if lines else origin
        raise SwarmError(
            f"The analyst in {where} is broken: {type(error).__name__}: {error}. Correct it, or remove it."
        ) from error
