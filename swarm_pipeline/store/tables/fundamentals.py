"""Company accounts, as each filing left them."""

from swarm_pipeline.store.table import COUNT, DATE, NUMBER, TEXT, Table

FUNDAMENTALS = Table(
    "fundamentals",
    "One row per company and filing date, holding what was known once that filing was out.",
    {
        "cik": COUNT,
        "filed": DATE,
        "period_end": DATE,
        "form": TEXT,
        "accession": TEXT,
        "currency": TEXT,
        "revenue_ttm": NUMBER,
        "source": TEXT,
    },
    key=("cik", "filed"),
    dated_by="filed",
)
