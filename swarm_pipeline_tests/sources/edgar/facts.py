"""Made-up companyfacts documents."""

import pandas as pd

from swarm_pipeline.sources.edgar.companyfacts import parse_companyfacts

YEAR_21, YEAR_22 = "2021-01-01/2021-12-31", "2022-01-01/2022-12-31"
Q1_21, Q1_22, Q1_23 = "2021-01-01/2021-03-31", "2022-01-01/2022-03-31", "2023-01-01/2023-03-31"
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
COVER, BALANCE = "EntityCommonStockSharesOutstanding", "CommonStockSharesOutstanding"
WEIGHTED, EPS = "WeightedAverageNumberOfSharesOutstandingBasic", "EarningsPerShareBasic"
AVERAGE_UNITS = "WeightedAverageLimitedPartnershipUnitsOutstanding"
UNITS = dict.fromkeys([COVER, BALANCE, WEIGHTED, AVERAGE_UNITS], "shares") | {EPS: "USD/shares"}


def filing(filed, form="10-K", currency="USD", taxonomy="us-gaap", **tags):
    """Facts from `Tag={"start/end": value}`."""
    return [
        (
            "dei" if tag == COVER else taxonomy,
            tag,
            UNITS.get(tag, currency),
            {"val": value, "accn": f"{filed}-{form}", "form": form, "filed": filed}
            | dict(zip(("end", "start"), reversed(period.split("/")), strict=False)),
        )
        for tag, values in tags.items()
        for period, value in values.items()
    ]


def document(*filings, cik="0000000007", name="Acme Inc"):
    facts = {}
    for taxonomy, tag, unit, fact in (fact for one in filings for fact in one):
        facts.setdefault(taxonomy, {}).setdefault(tag, {"units": {}})["units"].setdefault(unit, []).append(fact)
    return {"cik": cik, "entityName": name, "facts": facts}


def parse(*filings):
    return parse_companyfacts(document(*filings))


def annual(flows=None, balances=None):
    """The row of one annual report. It has assets of 1,000 unless told otherwise."""
    tags = {tag: {YEAR_22: value} for tag, value in (flows or {}).items()}
    tags |= {tag: {"2022-12-31": value} for tag, value in ({"Assets": 1000} | (balances or {})).items()}
    return parse(filing("2023-02-01", **tags)).iloc[0]


def known(column):
    return [None if pd.isna(value) else value for value in column]


def _report(filed, form, revenue, assets):
    equity = {day: total / 2 for day, total in assets.items()}
    return filing(filed, form, Revenues=revenue, Assets=assets, StockholdersEquity=equity)


# The old company goes on filing, as a subsidiary. The new one is an empty shell at first.
PREDECESSOR = document(
    _report("2023-02-01", "10-K", {YEAR_22: 400}, {"2022-12-31": 8e8}),
    _report("2023-05-02", "10-Q", {Q1_23: 70, Q1_22: 90}, {"2023-03-31": 6e8}),
    cik=6,
    name="Acme Corporation",
)
SUCCESSOR = document(
    _report("2023-03-01", "10-K", {YEAR_22: 0}, {"2022-12-31": 100}),
    _report("2023-05-01", "10-Q", {Q1_23: 130, Q1_22: 90}, {"2023-03-31": 9e8, "2022-12-31": 8e8}),
    cik=7,
    name="Acme Holdings Corp /DE/",
)
