"""Stands in for the BBC's and the Federal Reserve's RSS feeds and the Federal Register's API."""

from xml.sax.saxutils import escape

from swarm_pipeline_tests.stand_ins.server import Reply, StandIn


def rss(items, link="https://www.bbc.co.uk/news"):
    """A feed of (title, pubDate) pairs."""
    entries = "".join(f"<item><title>{escape(title)}</title><pubDate>{day}</pubDate></item>" for title, day in items)
    channel = f"<channel><title>Feed</title><link>{link}</link>{entries}</channel>"
    return f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'


class Feeds(StandIn):
    hosts = ("feeds.bbci.co.uk", "www.federalreserve.gov", "www.federalregister.gov")

    def __init__(self, items=None, documents=()):
        super().__init__()
        self.items = items or {}  # (title, pubDate) pairs, under a word of the feed's path
        self.documents = list(documents)  # (title, publication date) pairs

    def answer(self, request):
        if request.path == "/api/v1/documents.json":
            return self._documents(request.query)
        feed = rss(item for word, items in self.items.items() if word in request.path for item in items)
        return Reply(feed, headers={"Content-Type": "text/xml"})

    def _documents(self, query):
        first, last = (query[f"conditions[publication_date][{bound}]"] for bound in ("gte", "lte"))
        found = [{"title": title, "publication_date": day} for title, day in self.documents if first <= day <= last]
        if not found:
            return {"count": 0, "description": "Documents"}
        size, page = int(query["per_page"]), int(query.get("page", 1))
        size = size if 2 <= size <= 2000 else 20
        pages = min(-(-len(found) // size), 50)
        more = {"next_page_url": f"{self.url}/api/v1/documents?page={page + 1}"} if page < pages else {}
        return {"count": len(found), "total_pages": pages, "results": found[(page - 1) * size : page * size], **more}
