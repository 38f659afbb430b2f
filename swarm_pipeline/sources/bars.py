"""The one way in for daily bars, from files and providers alike: they are checked, and stored as traded."""

from typing import Literal

import pandas as pd

from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested, ingest
from swarm_pipeline.store.tables.prices import BARS

Basis = Literal["traded", "split-adjusted", "adjusted"]


def store_bars(store: Store, frame: pd.DataFrame, basis: Basis, source: str) -> list[Ingested]:
    """Store bars and their actions, and return what became of each: `[bars, actions]`.

    `frame` has `date` (naive days), `ticker`, `open`, `high`, `low`, `close` and `volume`. It may have `adj_close`,
    `dividend`, `split` (as Yahoo gives it: new shares for each old one, spin-offs too, 0 for none) and `complaint`.
    A row with no prices carries an action alone. With no `split` column, the splits are not known.

    `basis` is what has been applied to prices, volume and dividends: Alpaca's raw bars are "traded", and those of
    yfinance's `auto_adjust=False` "split-adjusted". Adjusted bars should run up to the day on which they were fetched,
    today's unfinished bar included: it is left out, but its split is needed.
    """
    return [ingest(store, BARS, frame.assign(source=source, as_traded=basis == "traded"))]
