"""Small documents laid out as the SEC's are."""

from random import Random

WORDS = (
    "supply demand customers products markets competition pricing costs margins suppliers components services "
    "regulation currency taxes patents employees factories software networks contracts licences partners channels"
)


def prose(seed, sentences=20):
    """Sentences of ten words, with no phrase in common with those of another seed to speak of."""
    rng = Random(seed)
    return " ".join(" ".join(rng.sample(WORDS.split(), 10)).capitalize() + "." for _ in range(sentences))


def trade(code="P", shares=100, price=10, day="2024-03-01", note=None, table="nonDerivative"):
    direction = "D" if shares < 0 else "A"
    mark = f'<footnoteId id="{note}"/>' if note else ""
    return f"""<{table}Table><{table}Transaction>
        <transactionDate><value>{day}</value></transactionDate>
        <transactionCoding><transactionCode>{code}</transactionCode>{mark}</transactionCoding>
        <transactionAmounts>
            <transactionShares><value>{abs(shares)}</value></transactionShares>
            <transactionPricePerShare><value>{price}</value></transactionPricePerShare>
            <transactionAcquiredDisposedCode><value>{direction}</value></transactionAcquiredDisposedCode>
        </transactionAmounts>
    </{table}Transaction></{table}Table>"""


def form4(*trades, cik=7, ticker="ACME", owners=("Owner A",), notes=None, extra="", form="4"):
    people = "".join(
        f"<reportingOwner><reportingOwnerId><rptOwnerName>{name}</rptOwnerName></reportingOwnerId>"
        "<reportingOwnerRelationship><isDirector>true</isDirector></reportingOwnerRelationship></reportingOwner>"
        for name in owners
    )
    footnotes = "".join(f'<footnote id="{name}">{text}</footnote>' for name, text in (notes or {}).items())
    return (
        f'<?xml version="1.0"?>\n<ownershipDocument><documentType>{form}</documentType>'
        f"<issuer><issuerCik>{cik:010d}</issuerCik><issuerTradingSymbol>{ticker}</issuerTradingSymbol></issuer>"
        f"{people}{extra}{''.join(trades)}<footnotes>{footnotes}</footnotes></ownershipDocument>"
    )


def report(risks, discussion):
    """With a table of contents, and the item's number repeated at the top of a page."""
    headings = ["1A.", "Risk Factors"], ["2.", "Properties"], ["7.", "Management&#8217;s Discussion and Analysis"]
    rows = [f"<tr><td>Item&nbsp;{number}</td><td><b>{title}</b></td></tr>" for number, title in headings]
    last = "<div>Item 8. Financial Statements</div>"
    return (
        f"<html><body><table>{''.join(rows)}</table>{last}<table>{rows[0]}</table><p>{risks}</p>"
        f"<table>{rows[1]}</table><p>A factory.</p><table>{rows[2]}</table><p>{discussion}</p>{last}</body></html>"
    )


def submission(form, filed, body, accession="0000000007-24-000001", cik=7, exhibit=""):
    documents = "".join(
        f"<DOCUMENT>\n<TYPE>{kind}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n"
        for kind, text in ((form, f"<XML>\n{body}\n</XML>" if form[0] == "4" else body), ("EX-13", exhibit))
        if text
    )
    return (
        f"<SEC-DOCUMENT>{accession}.txt\n<SEC-HEADER>\nACCESSION NUMBER:\t\t{accession}\n"
        f"CONFORMED SUBMISSION TYPE:\t{form}\nFILED AS OF DATE:\t\t{filed.replace('-', '')}\n"
        f"FILER:\n\t\tCENTRAL INDEX KEY:\t\t\t{cik:010d}\n</SEC-HEADER>\n{documents}</SEC-DOCUMENT>\n"
    )


def index_page(filings):
    """From dicts with `accession`, `form`, `filed` and maybe `items`."""
    return {
        "accessionNumber": [each["accession"] for each in filings],
        "form": [each["form"] for each in filings],
        "filingDate": [each["filed"] for each in filings],
        "reportDate": ["" for _ in filings],
        "items": [each.get("items", "") for each in filings],
        "primaryDocument": ["main.htm" for _ in filings],
    }


def companyfacts(cik, reports):
    """Each report has the revenue of the year that ended with its quarter."""
    facts = []
    for each in reports:
        year, month = int(each["filed"][:4]), int(each["filed"][5:7])
        period = {"start": f"{year - 1}-{month:02d}-02", "end": f"{year}-{month:02d}-01"}
        facts.append(period | {"val": 1000, "accn": each["accession"], "form": each["form"], "filed": each["filed"]})
    return {"cik": cik, "entityName": "ACME CORP /DE/", "facts": {"us-gaap": {"Revenues": {"units": {"USD": facts}}}}}
