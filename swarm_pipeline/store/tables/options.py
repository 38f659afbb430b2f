"""Option quotes, and the condors that a book holds."""

from swarm_pipeline.store.table import COUNT, DATE, NUMBER, TEXT, Table, at_least, between, one_of, positive

OPTION_CHAINS = Table(
    "option_chains",
    "One quote per contract and session.",
    {
        "date": DATE,
        "ticker": TEXT,
        "expiry": DATE,
        "right": TEXT,
        "strike": NUMBER,
        **dict.fromkeys(("bid", "ask", "last", "volume", "open_interest", "iv", "delta", "spot"), NUMBER),
        "source": TEXT,
    },
    key=("date", "ticker", "expiry", "right", "strike"),
    dated_by="date",
    expectations=(one_of("right", "call", "put"), positive("strike"), between("bid", 0), at_least("ask", "bid")),
)

CONDORS = Table(
    "condors",
    "Each iron condor at each close, from the day on which it opened through the day on which it closed.",
    {
        "date": DATE,
        "ticker": TEXT,
        "status": TEXT,
        "opened": DATE,
        "expiry": DATE,
        **dict.fromkeys(("long_put", "short_put", "short_call", "long_call"), NUMBER),
        "contracts": COUNT,
        "credit": NUMBER,  # per share, as is the next
        "cost": NUMBER,  # of closing it: at mid while it is open, and then what was paid
        "profit": NUMBER,  # in dollars after fees, as is the next
        "max_loss": NUMBER,
        "spot": NUMBER,
        "delta": NUMBER,  # in shares of the underlying
        "quotes": TEXT,  # behind the cost; stale means that the last sound one was kept
        "reason": TEXT,  # why it closed
    },
    key=("date", "ticker", "opened"),
    dated_by="date",
    expectations=(one_of("status", "open", "closed"), one_of("quotes", "stored", "modelled", "stale", "settled")),
)
