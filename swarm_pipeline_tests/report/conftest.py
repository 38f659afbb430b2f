import html
import re
from datetime import date

import pytest
from starlette.testclient import TestClient

from swarm_pipeline.operations.live import decide_live
from swarm_pipeline.report.server import dashboard
from swarm_pipeline.research import stages
from swarm_pipeline.research.closing import close_backfill
from swarm_pipeline.research.run import Run

PAGES = ("/", "/portfolio", "/tickers", "/tickers/SYN0001", "/analysts", "/research", "/journal")
FIRST, LAST = date(2024, 12, 2), date(2024, 12, 6)


def fill_book(home, start=FIRST, end=LAST, live=False):
    """What a backfill stores, without the seconds that Dagster takes."""
    run = Run(home, start, end, live=live)
    for analyst in run.roster:
        stages.write_signals(run, analyst)
    stages.write_consensus(run)
    (decide_live if live else stages.write_orders)(run)
    close_backfill(run)
    return run.book


def client_of(folder):
    return TestClient(dashboard(folder, "http://127.0.0.1:3000"), base_url="http://127.0.0.1")


@pytest.fixture
def read(home):
    """The text of a page of the home's dashboard."""
    client = client_of(home.path)

    def text_of(address, status=200):
        reply = client.get(address)
        assert reply.status_code == status, reply.text
        return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]+>", " ", reply.text, flags=re.S)).split())

    return text_of
