"""Economic series by vintage, and the VIX."""

from swarm_pipeline.store.table import DATE, FLAG, NUMBER, TEXT, Table, present

MACRO = Table(
    "macro",
    "Each value of a FRED series (the VIX is VIXCLS), by the day on which it was published.",
    {
        "series": TEXT,
        "period": DATE,
        "released": DATE,
        "value": NUMBER,
        "revised": FLAG,  # a later revision, dated by the series' usual release lag
        "source": TEXT,
    },
    key=("series", "period", "released"),
    dated_by="released",
    expectations=(present("value"),),
)
