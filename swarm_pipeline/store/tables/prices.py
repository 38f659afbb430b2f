"""Daily bars as traded, beside the dated actions that link one day's price to the next."""

from swarm_pipeline.store.table import DATE, FLAG, NUMBER, TEXT, Table, at_least, between, positive, present

_PRICES = ("open", "high", "low", "close")

BARS = Table(
    "bars",
    "Daily prices and volume as they traded.",
    {
        "date": DATE,
        "ticker": TEXT,
        **dict.fromkeys(_PRICES, NUMBER),
        "volume": NUMBER,
        "as_traded": FLAG,  # False where the split basis is unknown: returns hold, market value does not
        "source": TEXT,
    },
    key=("date", "ticker"),
    dated_by="date",
    read_by_ticker=True,
    expectations=(
        *map(present, _PRICES),
        positive("low"),
        positive("high"),
        at_least("high", "open"),
        at_least("high", "close"),
        at_least("open", "low"),
        at_least("close", "low"),
        between("volume", 0),
    ),
)

ACTIONS = Table(
    "actions",
    "Splits, dividends and spin-offs, by the day on which they take effect.",
    {
        "date": DATE,
        "ticker": TEXT,
        "split": NUMBER,  # new shares for each old one; 1 for none
        "dividend": NUMBER,  # cash for each share, counted after any split that day; 0 for none
        "spinoff": NUMBER,  # the price is divided by this and the share count stays; 1 for none
        "source": TEXT,
    },
    key=("date", "ticker"),
    dated_by="date",
    known_same_day=True,
    expectations=(
        *map(present, ("split", "dividend", "spinoff")),
        positive("split"),
        between("dividend", 0),
        positive("spinoff"),
    ),
)
