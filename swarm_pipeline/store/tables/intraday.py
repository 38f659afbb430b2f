"""Day mode's bars, and what a book of it records."""

from datetime import datetime, timedelta

import pandas as pd

from swarm_pipeline.store.table import COUNT, DATE, NUMBER, SCORE, TEXT, Table, between
from swarm_pipeline.store.tables.prices import BARS

BAR_MINUTES = 5
# When each bar of a full session starts, in New York, and then the close.
TIMES = tuple(f"{minute // 60:02}:{minute % 60:02}" for minute in range(9 * 60 + 30, 16 * 60 + 1, BAR_MINUTES))


class _Bars(Table):
    def known_by(self, rows: pd.DataFrame, moment: datetime) -> pd.Series:
        """Those of the day itself count once they have finished."""
        latest = f"{moment - timedelta(minutes=BAR_MINUTES):%H:%M}"
        return super().known_by(rows, moment) | ((rows.date == pd.Timestamp(moment.date())) & (rows.time <= latest))


INTRADAY_BARS = _Bars(
    "intraday_bars",
    "Finished five-minute bars of the regular session, as they traded, by their start in New York.",
    {
        "date": DATE,
        "time": TEXT,
        "ticker": TEXT,
        **dict.fromkeys(("open", "high", "low", "close", "volume"), NUMBER),
        "source": TEXT,
    },
    key=("date", "time", "ticker"),
    dated_by="date",
    expectations=BARS.expectations,
)

INTRADAY_VOTES = Table(
    "intraday_votes",
    "Day mode's view of each ticker that had a quorum, at each decision. Those behind an order have a reason.",
    {"date": DATE, "time": TEXT, "ticker": TEXT, "score": SCORE, "agreement": SCORE, "lean": COUNT, "reason": TEXT},
    key=("date", "time", "ticker"),
    dated_by="date",
    expectations=(between("score", -1, 1), between("agreement", 0, 1), between("lean", -1, 1)),
)

DAY_TRADES = Table(
    "day_trades",
    "The replay's round trips in day mode, each from the bar in which it opened to the one in which it closed.",
    {
        "date": DATE,
        "ticker": TEXT,
        "opened": TEXT,
        "closed": TEXT,
        "quantity": COUNT,  # negative when short
        **dict.fromkeys(("entry_price", "exit_price", "profit"), NUMBER),
        "basket": NUMBER,  # what the same dollars made meanwhile in equal shares of the universe
        "reason": TEXT,  # why it closed
    },
    key=("date", "ticker"),
    dated_by="date",
)
