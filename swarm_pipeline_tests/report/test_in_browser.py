import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

from swarm_pipeline.core.home import Home
from swarm_pipeline.report.document import write_report
from swarm_pipeline.research.evaluation.folder import read_evaluation, report_folder
from swarm_pipeline.store.books import stored_book
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.book import ORDERS
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline_tests.browser import serving
from swarm_pipeline_tests.report.conftest import PAGES


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that `swarm demo` ran in, and what it printed. The user has a model and a broker set."""
    folder = tmp_path_factory.mktemp("user")
    env = os.environ | {"SWARM_LLM_MODEL": "mine", "SWARM_BROKER": "alpaca", "PATH": "/usr/bin:/bin"}
    command = [sys.executable, "-m", "swarm_pipeline", "demo"]
    return folder, subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def demo_home(demo):
    return Home.open(demo[0] / "swarm-demo")


@pytest.fixture(scope="module")
def address(browser, demo_home):
    with serving("dashboard", demo_home.path) as found:
        yield found


@pytest.fixture
def watched(page):
    """A page that fails its test on any console error, or any request that leaves this machine."""
    faults = []
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url))
    yield page
    assert not faults


def test_the_demo_keeps_to_its_own_home_and_prints_a_command_that_works(demo, swarm):
    folder, printed = demo
    assert "synthetic" in printed and "rules only" in printed and "Orders approved" in printed
    assert [each.name for each in folder.iterdir()] == ["swarm-demo"]
    setting, *command = shlex.split(printed.splitlines()[-1])
    assert setting == "SWARM_HOME=swarm-demo" and command[-2:] == ["dashboard", "--ui"]
    subprocess.run([*command, "--help"], cwd=folder, env={"PATH": "/usr/bin:/bin"}, check=True, capture_output=True)
    assert "not the demo's" in swarm("demo", "--folder", folder, status=1)


def test_every_page_of_the_demo_draws_and_fits_a_phone(watched, address):
    watched.set_viewport_size({"width": 375, "height": 800})
    drawn = 0
    for path in PAGES:
        assert watched.goto(address + path).status == 200
        assert "synthetic" in watched.title() and watched.locator(".card").count()
        assert watched.evaluate("document.documentElement.scrollWidth") <= 375, path
        assert watched.locator(".chart .annotation", has_text="synthetic").count() == watched.locator(".chart").count()
        drawn += watched.locator(".chart .scatterlayer .trace").count()
    assert drawn > 10


def test_every_page_of_an_empty_home_says_what_to_run(watched, tmp_path):
    with serving("dashboard", tmp_path) as address:
        for path in PAGES:
            assert watched.goto(address + path).status == 200
            assert watched.locator("main code").first.inner_text().startswith("swarm ")
    assert not any(tmp_path.iterdir())


def test_an_order_is_followed_to_its_filing_by_keyboard(watched, address, demo_home):
    orders = stored_book(demo_home).store.read(ORDERS, status=["approved"])
    order = orders[orders.date == orders.date.max()].sort_values("sequence").iloc[0]
    store = Store(demo_home.data)
    filings = store.read(FUNDAMENTALS, cik=store.read(COMPANIES, ticker=[order.ticker]).cik)
    filing = filings[filings.filed < order.date].sort_values("filed").iloc[-1]

    watched.goto(address)
    watched.get_by_role("link", name=order.ticker).first.press("Enter")
    watched.wait_for_url(f"**/tickers/{order.ticker}")
    assert f"{order.action.capitalize()} {order.quantity:,}" in watched.locator(".card").first.inner_text()
    watched.locator("#analyst-buffett summary").press("Enter")
    watched.locator("#analyst-buffett").get_by_role("link", name="fundamentals").first.press("Enter")
    assert filing.accession in watched.locator(":target + div").inner_text()

    watched.get_by_label("Day", exact=True).fill("2024-06-09")  # a Sunday
    watched.get_by_role("button", name="Show").press("Enter")
    watched.wait_for_url(re.compile("date=2024-06-09"))
    assert "09:25 ET on 2024-06-07" in watched.inner_text("main")


def test_the_report_is_one_file_that_follows_the_colour_scheme(watched, demo_home):
    report = report_folder(stored_book(demo_home)) / "report.html"
    watched.goto(report.as_uri())
    verdict = json.loads(report.with_name("summary.json").read_text())["reason"]
    assert verdict in watched.locator(".card").first.inner_text() and report.stat().st_size < 10e6
    stroke = "document.querySelector('.chart .js-line').style.stroke"
    light = watched.evaluate(stroke)
    watched.emulate_media(color_scheme="dark")
    watched.wait_for_function(f"(light) => {stroke} !== light", arg=light)


def test_outside_text_stays_text_in_a_chart(watched, demo_home, tmp_path):
    name = '<a href="https://example.com">x</a></script><b>'
    evaluation = read_evaluation(report_folder(stored_book(demo_home)))
    index = evaluation.summary.index.model_copy(update={"name": name})
    renamed = replace(evaluation, summary=evaluation.summary.model_copy(update={"index": index}))
    watched.goto(write_report(renamed, tmp_path).as_uri())
    assert watched.locator(".legendtext").last.text_content() == name and not watched.locator("a").count()
