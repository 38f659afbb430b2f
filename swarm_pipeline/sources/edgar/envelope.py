"""A full submission: the text file in which EDGAR wraps a filing's header and all its documents."""

import re
from dataclasses import dataclass
from datetime import date

import lxml.html

ACCESSION = r"\d{10}-\d\d-\d{6}"
TAIL = 2000  # characters that may follow the closing tag

_HEADER = re.compile(rf"^ACCESSION NUMBER:\s*{ACCESSION}", re.MULTILINE)
_DOCUMENT_TYPE = re.compile(r"<DOCUMENT>\s*<TYPE>(.*)")
_BLOCKS = ("p", "div", "tr", "br", "li", "table", "h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(frozen=True)
class Submission:
    accession: str
    form: str
    filed: date
    period: date | None
    ciks: tuple[int, ...]  # a parent and its subsidiaries can file together
    main: str
    annual_report: str  # exhibit 13, to which some 10-Ks leave management's discussion


def is_submission(text: str) -> bool:
    return bool(_HEADER.search(text, 0, 5000))


def is_whole(text: str) -> bool:
    return bool(re.search(r"</(SEC|IMS)-DOCUMENT>", text[-TAIL:]))


def parse_submission(text: str) -> Submission:
    header = text[: text.find("<DOCUMENT>")]
    if not is_whole(text):
        raise ValueError("it is cut off before its closing tag")

    def values(name: str) -> list[str]:
        return [value.strip() for value in re.findall(rf"^[ \t]*{name}:[ \t]*(\S.*)", header, re.MULTILINE)]

    documents: dict[str, str] = {}
    for start in _DOCUMENT_TYPE.finditer(text):
        kind = start[1].strip() if documents else "main"
        if kind == "main" or kind.startswith("EX-13"):
            body = text[text.index("<TEXT>", start.end()) + len("<TEXT>") : text.index("</TEXT>", start.end())]
            documents.setdefault(kind[:5], re.sub(r"</?(XML|XBRL)>", "", body).strip())
    return Submission(
        accession=values("ACCESSION NUMBER")[0],
        form=values("CONFORMED SUBMISSION TYPE")[0],
        filed=date.fromisoformat(values("FILED AS OF DATE")[0]),
        period=next(map(date.fromisoformat, values("CONFORMED PERIOD OF REPORT")), None),
        ciks=tuple(dict.fromkeys(map(int, values("CENTRAL INDEX KEY")))),
        main=documents["main"],
        annual_report=documents.get("EX-13", ""),
    )


def plain_text(document: str) -> str:
    """One line per paragraph or table row of an HTML document. The oldest filings are plain text already."""
    if re.search(r"<(html|body|div|p|font)\b", document[:20_000], re.IGNORECASE):
        parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        root = lxml.html.document_fromstring(" ".join(document.split()).encode(), parser)
        for hidden in list(root.iter("head", "script", "style", "ix:header")):
            hidden.drop_tree()
        for element in root.iter(*_BLOCKS, "td"):
            gap = " " if element.tag == "td" else "\n"
            element.text, element.tail = gap + (element.text or ""), gap + (element.tail or "")
        document = root.text_content()
    else:
        document = re.sub(r"</?(PAGE|TABLE|CAPTION|FN|S|C)>", "", document)
    return "\n".join(" ".join(words) for line in document.splitlines() if (words := line.split()))
