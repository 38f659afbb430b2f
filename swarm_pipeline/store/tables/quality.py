"""What went wrong with the data. The gate reads these itself, so no way of launching a run gets around them."""

from swarm_pipeline.store.table import DATE, FLAG, TEXT, Table

EVERY_TICKER = "*"
VIX_TICKER = "^VIX"  # its outage is its own, and leaves the other macro series standing
SHARED_TICKERS = (EVERY_TICKER, VIX_TICKER)  # their outages concern a run of any universe

REJECTS = Table(
    "rejects",
    "Rows that were kept out, with their reasons. Storing a good row under the same key clears one.",
    {"table": TEXT, "key": TEXT, "ticker": TEXT, "date": DATE, "blocks_from": DATE, "reason": TEXT, "row": TEXT},
    key=("table", "key"),
    dated_by="date",
    known_from="blocks_from",
)

VERDICTS = Table(
    "verdicts",
    "Whether each table passed its suite, for each decision day. A failure blocks that day's entries.",
    {"date": DATE, "table": TEXT, "passed": FLAG, "reason": TEXT},
    key=("date", "table"),
    dated_by="date",
    known_same_day=True,
)

OUTAGES = Table(
    "outages",
    "Fetches that failed, by the decision day that went without them.",
    {"date": DATE, "table": TEXT, "ticker": TEXT, "provider": TEXT, "reason": TEXT},
    key=("date", "table", "ticker", "provider"),
    dated_by="date",
    known_same_day=True,
)
