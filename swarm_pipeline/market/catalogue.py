"""Every built-in feature, by name, which of them compare tickers, and which have nothing to read."""

import pkgutil
from functools import cache
from importlib import import_module

from swarm_pipeline import market
from swarm_pipeline.market.accounts import Accounts
from swarm_pipeline.market.feature import Feature
from swarm_pipeline.market.grids import is_blank
from swarm_pipeline.market.news import market_tone
from swarm_pipeline.market.regime import breadth
from swarm_pipeline.market.view import MarketView, inputs
from swarm_pipeline.store.tables.datasets import DATASETS
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS

ACROSS_TICKERS = (breadth, market_tone)  # the only built-in features that depend on which tickers are in the view


def is_by_ticker(feature: Feature) -> bool:
    """Whether a ticker's values are known not to depend on the other tickers, as they might in a user's own code."""
    functions = [getattr(each, "func", each) for each in vars(feature).values() if callable(each)]  # partials too
    is_ours = all(
        str(getattr(each, "__module__", "")).startswith((f"{market.__name__}.", "operator")) for each in functions
    )
    return is_ours and feature not in ACROSS_TICKERS


def is_unknown(feature: Feature, view: MarketView) -> bool:
    """Whether it has no value anywhere in the view. A built-in one with nothing to read is not worked out to tell."""
    if FUNDAMENTALS in feature.sources[:1]:
        return is_by_ticker(feature) and view.shared(Accounts).rows.empty
    may_skip = feature.sources and DATASETS not in feature.sources  # a missing dataset is an error
    if may_skip and not inputs(view).versions(feature.sources) and is_by_ticker(feature):
        return True
    return is_blank(view[feature])


@cache
def built_in_features() -> dict[str, Feature]:
    """Those of the daily view, under their names in the code. A name that two modules use gets its module's too."""
    found: dict[str, Feature] = {}
    for module in pkgutil.walk_packages(market.__path__, f"{market.__name__}."):
        for name, value in vars(import_module(module.name)).items():
            if isinstance(value, Feature) and not name.startswith("_") and value not in found.values():
                found[f"{module.name.rpartition('.')[2]}.{name}" if name in found else name] = value
    return dict(sorted(found.items()))
