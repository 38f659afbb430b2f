"""What day mode's analysts read at the moments of a ticker's orders."""

import numpy as np
import pandas as pd

from swarm_pipeline.analysts.roster import available
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.research.styles.day import moments_of
from swarm_pipeline.store.books import Book
from swarm_pipeline.store.tables.book import STANCES
from swarm_pipeline.store.tables.intraday import INTRADAY_BARS, TIMES


def reasons_at_orders(home: Home, book: Book, view: MarketView, orders: pd.DataFrame) -> pd.DataFrame:
    """`view` is of the one ticker and day. A day-mode order's reason begins with its time."""
    moments, rows = moments_of(view, book.settings), []
    times = np.array(TIMES)[moments.finished]
    for name, analyst in available(home).items():
        if name in book.spec["analysts"] and INTRADAY_BARS in analyst.sources:
            said = analyst.signals(moments, moments.window)
            # A live day's pinned bars can end before the moment, and then there is nothing true to say.
            for row in np.flatnonzero(np.isin(times, orders.reason.str[:5]) & ~np.isnan(said.score[:, 0])).tolist():
                stance, score = said.stance.item(row, 0), round(said.score.item(row, 0), 2)
                rows.append((str(times[row]), name, STANCES[stance], score, analyst.reason(moments, row, 0, stance)))
    return pd.DataFrame(rows, columns=["time", "analyst", "stance", "score", "reason"])
