"""Joins new bars to a ticker's stored ones without a false jump, even if the two are on different bases.

The better of the two histories stands as it is. The other adds its remaining days, scaled to meet it.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from swarm_pipeline.sources.bars.history import NO_ACTION, PRICES, has_action, price_factor, rescaled

_ROUNDING = 1e-4
_PROVIDERS_DIFFER_BY = 0.02


def splice(stored: pd.DataFrame, new: pd.DataFrame, lists: Collection[str]) -> pd.DataFrame:
    """Both histories as one. `lists` holds "split" and "dividend" if the new one's source gives those."""
    days = stored.index.union(new.index)
    stored, new = (each.reindex(days).fillna({**NO_ACTION, "as_traded": False}) for each in (stored, new))
    stored, new = (each.astype({"as_traded": bool}) for each in (stored, new))
    shared = stored.close.notna() & new.close.notna()
    if new.as_traded.any():  # what it does not list still applies to it
        unlisted = ["split", "spinoff"] * ("split" not in lists) + ["dividend"] * ("dividend" not in lists)
        new[unlisted] = stored[unlisted]
    if not shared.any() or _both_as_traded(stored[shared], new[shared]):
        return _overlay(new, stored)
    if _new_is_better(stored, new, shared, lists):
        return _overlay(new, _scaled_to(new, stored, shared))
    # With its own splits listed, one factor puts all of it right.
    new["as_traded"] = "split" in lists and stored.as_traded[shared].all()
    return _overlay(stored, _scaled_to(stored, new, shared))


def _both_as_traded(stored: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether both say so and they agree. One close that differs is a correction, unless it differs as by a split."""
    apart = abs(np.log(new.close / stored.close))
    allowed = _PROVIDERS_DIFFER_BY if len(apart) > 2 else 0.18
    agree = max(apart.head(3).median(), apart.tail(3).median()) < allowed
    return bool(agree and stored.as_traded.all() and new.as_traded.all())


def _new_is_better(stored: pd.DataFrame, new: pd.DataFrame, shared: pd.Series, lists: Collection[str]) -> bool:
    last_stored, last_new = stored.close.last_valid_index(), new.close.last_valid_index()
    traded = new.as_traded.any()
    spanned = new.close.ffill().notna() & new.close.bfill().notna()
    if (stored.as_traded & stored.close.notna() & ~spanned).any():
        # Traded prices are not rescaled, unless they turn out to have been adjusted for a split that came after them.
        factor = price_factor(new)
        ratio = (new.close / stored.close)[shared].tail(3).median()
        explained = min(abs(ratio - 1), abs(ratio * factor[last_stored] / factor.iloc[-1] - 1)) < _PROVIDERS_DIFFER_BY
        return bool(traded and explained)
    merits_new = (traded, "dividend" in lists or not stored.dividend[shared].any(), last_new)
    return merits_new >= (stored.as_traded[shared].any(), True, last_stored)


def _actions(better: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Between two of its own bars, the better history has the last word, even if that is "no action"."""
    priced = better.close.notna()
    unbroken = priced & priced[priced | other.close.notna()].shift(fill_value=False).reindex(priced.index).eq(True)
    return better[list(NO_ACTION)].where(unbroken | has_action(better), other[list(NO_ACTION)], axis="index")


def _scaled_to(better: pd.DataFrame, other: pd.DataFrame, shared: pd.Series) -> pd.DataFrame:
    rebase = price_factor(other) / price_factor(_actions(better, other))
    ratio = (better.close / (other.close * rebase))[shared]
    # The middle one of three days, so that a single corrected close rescales nothing.
    steady = ratio.rolling(3).median().fillna(ratio.head(3).median())
    scale = steady.reindex(other.index).ffill().bfill() * rebase
    return rescaled(other, scale.mask(abs(scale - 1) < _ROUNDING, 1.0))


def _overlay(better: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    bar = [*PRICES, "volume", "as_traded", "source"]
    joined = better[bar].where(better.close.notna() | other.source.isna(), other[bar], axis="index")
    return joined.join(_actions(better, other))
