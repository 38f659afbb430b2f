"""The parts of a report: an 8-K's items, and a 10-K's or 10-Q's risk factors and management's discussion."""

import re
from collections.abc import Iterator

from swarm_pipeline.sources.edgar.envelope import Submission, plain_text

FEWEST_WORDS = 100  # anything shorter is a line of the contents, or says "see elsewhere" or "no change"

_FLAGS = re.IGNORECASE | re.MULTILINE
_TITLES = {
    "risk_factors": r"r ?isk\s+factors",
    "discussion": r"m ?anagement\W{0,3}s?\s+discussion\s+(?:and|&)\s+analysis",
}
# A heading goes on with a capital, where a wrapped cross-reference goes on with "of" or a comma.
_ITEM = re.compile(r"^(?:part\s+i+\W{1,4})?items?\s*(\d{1,2}[abc]?)\b[\s.:|–—-]*(?=(?-i:[A-Z\[]))", _FLAGS)
_NEXT_TITLE = re.compile(
    r"^(unresolved staff comments|legal proceedings|properties|controls and procedures|signatures?"
    r"|quantitative and qualitative disclosures? about market risks?|financial statements and supplementary data"
    r"|report of independent registered public accounting firm|consolidated (balance sheets?|statements? of \w+))$",
    _FLAGS,
)


def event_items(submission: Submission) -> str | None:
    """An 8-K's item numbers, such as "2.02,9.01"."""
    numbers = re.findall(r"^item\s*(\d\.\d\d)\b[\s.:|–—-]*(?=(?-i:[A-Z(])|$)", plain_text(submission.main), _FLAGS)
    return ",".join(sorted(set(numbers))) or None


def report_sections(submission: Submission) -> dict[str, str]:
    """The text of each section that the report has. Of several candidates, the longest is the section itself."""
    report, exhibit = plain_text(submission.main), plain_text(submission.annual_report)
    sections = {}
    for section, title in _TITLES.items():
        for candidates in (_under_item(report, title), _under_title(exhibit, title), _under_title(report, title)):
            text = max(candidates, key=len, default="")
            if len(text.split()) >= FEWEST_WORDS:
                sections[section] = text.strip()
                break
    return sections


def _under_item(text: str, title: str) -> Iterator[str]:
    """From a numbered heading to the next with another number: some reports repeat the number on every page."""
    heading = re.compile(rf"{title}[^\n.]{{0,70}}\.?", _FLAGS)
    opened: tuple[str, int] | None = None
    for item in _ITEM.finditer(text):
        number = item[1].upper()
        if opened and number != opened[0]:
            yield text[opened[1] : item.start()]
            opened = None
        if not opened and (found := heading.match(text, item.end())):
            opened = (number, found.end())


def _under_title(text: str, title: str) -> Iterator[str]:
    """For reports laid out as a brochure, whose headings have no item numbers."""
    reached = 0
    for found in re.finditer(rf"^{title}(\s+of\s+[a-z\s]{{20,60}}?(operations|condition))?$", text, _FLAGS):
        if found.start() >= reached:
            end = _NEXT_TITLE.search(text, found.end())
            if not end:
                return
            reached = end.start()
            yield text[found.end() : reached]
