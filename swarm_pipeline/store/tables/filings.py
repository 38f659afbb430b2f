"""SEC filings other than the accounts. They go by the SEC's company number, which `companies` maps to tickers."""

from swarm_pipeline.store.table import COUNT, DATE, FLAG, NUMBER, TEXT, Table, between, one_of, present

_FILING = {"cik": COUNT, "filed": DATE, "accession": TEXT, "form": TEXT}

FILINGS = Table(
    "filings",
    "The index of annual and quarterly reports, 8-Ks and Form 4s.",
    {**_FILING, "period": DATE, "items": TEXT, "url": TEXT, "source": TEXT},  # 8-K items read "2.02,9.01"
    key=("cik", "accession"),
    dated_by="filed",
    expectations=(present("filed"), present("form")),
)

INSIDER_TRADES = Table(
    "insider_trades",
    "Transactions on Form 4. One without a filing date is stored, but no decision ever sees it.",
    {
        **_FILING,
        "line": COUNT,
        "ticker": TEXT,
        "traded": DATE,
        "owners": TEXT,
        "role": TEXT,
        "code": TEXT,  # P is an open-market purchase, S a sale
        "derivative": FLAG,
        "shares": NUMBER,  # negative when disposed of
        "price": NUMBER,
        "shares_after": NUMBER,
        "planned": FLAG,  # under a 10b5-1 plan
        "amends": DATE,  # a 4/A names the original by its filing date alone
        "source": TEXT,
    },
    key=("cik", "accession", "line"),
    dated_by="filed",
    expectations=(between("price", 0),),
)

FILING_SECTIONS = Table(
    "filing_sections",
    "Risk factors and management's discussion from 10-K and 10-Q filings.",
    {
        **_FILING,
        "section": TEXT,
        "text": TEXT,
        "words": COUNT,
        "tone": NUMBER,  # -1 to 1
        # Against the same section of the company's previous filing of that form; null without one.
        "changed": NUMBER,  # the share of the text that is new
        "tone_change": NUMBER,
        "new_text": TEXT,  # a short excerpt of it
        "source": TEXT,
    },
    key=("cik", "accession", "section"),
    dated_by="filed",
    expectations=(present("filed"), one_of("section", "risk_factors", "discussion"), between("changed", 0, 1)),
)
