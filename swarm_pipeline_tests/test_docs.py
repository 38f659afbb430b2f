"""The manual is true: its examples run, it names all that there is, and its links lead somewhere."""

import json
import re
import shutil
import sys
import tomllib
from datetime import date
from importlib.resources import files

import pytest
from pydantic import BaseModel

from swarm_pipeline.analysts.roster import available
from swarm_pipeline.brokers.alpaca import api
from swarm_pipeline.cli.help import SECTIONS
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.environment import Environment
from swarm_pipeline.core.settings.presets import presets_in
from swarm_pipeline.dossier.memory import index
from swarm_pipeline.sources.edgar import client as edgar_client
from swarm_pipeline.sources.generator import simulate
from swarm_pipeline.sources.generator.world import fictional_tickers
from swarm_pipeline.sources.news.intake import store_news
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.companies import COMPANIES
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline.store.tables.prices import BARS
from swarm_pipeline_tests import manual
from swarm_pipeline_tests.chains import by_symbol, chain_rows, random_sessions
from swarm_pipeline_tests.dossier.test_memory import WordCounts
from swarm_pipeline_tests.live.desk import point_at
from swarm_pipeline_tests.manual import PAGES, Reader, blocks_of, prose_of, text_of
from swarm_pipeline_tests.research.test_search import daily
from swarm_pipeline_tests.stand_ins.alpaca_data import AlpacaData
from swarm_pipeline_tests.stand_ins.alpaca_options import AlpacaOptions
from swarm_pipeline_tests.stand_ins.alpaca_trading import AlpacaTrading
from swarm_pipeline_tests.stand_ins.feeds import Feeds
from swarm_pipeline_tests.stand_ins.fred import Fred
from swarm_pipeline_tests.stand_ins.market import Listing
from swarm_pipeline_tests.stand_ins.network import serve  # noqa: F401
from swarm_pipeline_tests.stand_ins.openai import OpenAIStandIn
from swarm_pipeline_tests.stand_ins.sec import Edgar
from swarm_pipeline_tests.stand_ins.sec_documents import companyfacts
from swarm_pipeline_tests.stand_ins.yahoo import Yahoo

TICKERS = ("AAPL", "MSFT", "NVDA")
TODAY = date(2025, 1, 2)  # the generated market's next day
NOW = f"{TODAY} 10:00:10"  # the last bar has settled, which day mode would wait for
ROSTER = 'analysts = ["technical", "fundamentals"]\n'  # keeps runs short
MANUAL = "\n".join(map(text_of, PAGES))

# What a page's reader has to begin with, as fixtures. Any other page gets the market.
BEGINS_WITH = {
    "getting-started": ["services"],
    "research-a-stock": [],
    "screen-the-market": [],
    "test-an-idea": [],
    "trade-on-paper": ["services"],
    "your-own-dagster": [],
    "python": [],
    "research": [],
    "importing": ["downloads"],
    "news": ["downloads"],
    "fundamentals": ["downloads"],
    "models": ["market", "local_model"],
    "routines": ["market", "lessons_and_an_edge"],
    "brief": ["market", "a_decision"],
    "dashboard": ["market", "a_decision"],
    "condor": ["market", "alpaca"],
    "day-mode": ["market", "alpaca", "minutes"],
}
NEED_OTHER_MACHINES = ("scaling", "benchmarks")


@pytest.fixture(scope="module")
def market_folder(tmp_path_factory):
    """A generated market, under the tickers that the pages use."""
    store = Store(tmp_path_factory.mktemp("manual"))
    names = dict(zip(fictional_tickers(len(TICKERS)), TICKERS, strict=True))
    for table, rows in simulate(len(TICKERS), days=260, seed=3).frames.items():
        rows = rows.replace({"ticker": names}) if "ticker" in rows else rows
        if table is NEWS:
            store_news(store, rows)
        else:
            store.replace(table, rows.assign(synthetic=False) if table is COMPANIES else rows)
    return store.folder


@pytest.fixture
def market(home, market_folder):
    shutil.copytree(market_folder, home.data, dirs_exist_ok=True)
    (home.path / "swarm.toml").write_text(ROSTER)
    return Store(home.data).read(BARS).groupby("ticker").close.last().round(2).to_dict()


@pytest.fixture
def services(home, serve, monkeypatch):  # noqa: F811
    class DataAndQuotes(AlpacaData):
        def answer(self, request):
            return trading.answer(request) if request.path == "/v2/stocks/snapshots" else super().answer(request)

    listings = [Listing(ticker, price=20, drift=0.002) for ticker in TICKERS]
    prices = {each.ticker: round(each.bars().close.iloc[-2], 2) for each in (*listings, Listing("SPY"))}
    trading, edgar = serve(AlpacaTrading(NOW, **prices)), serve(Edgar(TICKERS))
    for stand_in in (Yahoo(*listings), DataAndQuotes(*listings), Fred(), Feeds()):
        serve(stand_in)
    for ticker in TICKERS:
        edgar.file(ticker, "10-K", "2024-02-15")
    monkeypatch.setattr(edgar_client, "REQUESTS_PER_SECOND", 10**6)
    monkeypatch.setattr(api, "pause", trading.wait)
    (home.path / "swarm.toml").write_text(ROSTER)


@pytest.fixture
def downloads(home):
    prices = "Date,Open,High,Low,Close,Volume\n2024-09-12,10,11,9,10,500\n2024-09-13,10,11,9,{close},500\n"
    accounts = companyfacts(320193, [{"accession": "0000320193-23-000001", "form": "10-K", "filed": "2023-02-15"}])
    for name, content in {
        "Downloads/prices/MSFT.csv": prices.format(close=-1),
        "HistoricalData.csv": prices.format(close=10),
        "Downloads/AAPL_news.csv": "time,title\n2024-09-12 08:00,Apple beats estimates\n",
        "CIK0000320193.json": json.dumps(accounts),
    }.items():
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)
        (home.path / name).write_text(content)


@pytest.fixture
def local_model(monkeypatch):
    with OpenAIStandIn() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        yield
    assert server.count() > 1


@pytest.fixture
def lessons_and_an_edge(home, monkeypatch):
    """A higher threshold earns more, so there is a proposal to accept."""
    (home.path / "swarm.toml").write_text(f"{ROSTER}[research]\nuniverse_chosen = 2020-01-02\n")
    monkeypatch.setattr(index, "Embedder", lambda _: WordCounts())
    monkeypatch.setattr(
        "swarm_pipeline.research.search.replaying",
        lambda _, __, tried: (daily(*[each.consensus.threshold / 100] * 6) for each in tried),
    )
    (home.path / "notes").mkdir()
    (home.path / "notes" / "a.txt").write_text("Stopped out the day before earnings.")


@pytest.fixture
def a_decision(swarm):
    swarm("run")


@pytest.fixture
def alpaca(market, home, monkeypatch):
    (home.path / "swarm.toml").unlink()  # these presets have small rosters of their own
    spot = round(market["SPY"])
    with AlpacaOptions(NOW, **market) as stand_in:
        stand_in.quote_options(by_symbol(chain_rows(TODAY, spot, strikes=range(int(spot * 0.85), int(spot * 1.15)))))
        point_at(stand_in.url, monkeypatch)
        monkeypatch.setattr(api, "pause", stand_in.wait)
        yield


@pytest.fixture
def minutes(home):
    bars = random_sessions(date(2024, 12, 30), date(2024, 12, 31), TICKERS[:2]).drop(columns="source")
    (home.path / "minutes").mkdir()
    bars.assign(date=bars.date.dt.strftime("%Y-%m-%d ") + bars.pop("time")).to_csv(
        home.path / "minutes/a.csv", index=False
    )


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)])
def test_a_reader_can_follow_the_page(page, home, swarm, set_clock, monkeypatch, request):
    set_clock(NOW)
    monkeypatch.chdir(home.path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr("swarm_pipeline.research.search.cores", lambda: 1)
    for name in BEGINS_WITH.get(page, ["market"]):
        request.getfixturevalue(name)

    Reader(swarm, home.path, runs_commands=page not in NEED_OTHER_MACHINES).follow(page)


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_options_and_files_in_its_prose_exist(page):
    for span in re.findall(r"`([^`]+)`", prose_of(page)):
        words = re.sub(r"[\[\]]", "", span).split()
        if words[:1] != ["swarm"]:
            manual.check_other_program([word for word in words if word.isprintable() and "*" not in word])
        elif words[1:] != ["COMMAND", "--help"]:
            command, rest = manual.find_command(words[1:])
            options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
            assert {word for word in rest if word.startswith("--")} <= options | {"--help"}, span


@pytest.mark.parametrize("page", PAGES)
def test_its_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose_of(target.stem), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], link


def test_the_readme_lists_every_page():
    paths = [file.relative_to(manual.ROOT).as_posix() for page, file in PAGES.items() if page != "README"]
    assert [path for path in paths if f"({path})" not in text_of("README")] == []


@pytest.mark.parametrize("page", [page for page, file in PAGES.items() if file.parent.name == "guides"])
def test_a_walk_through_has_no_command_or_output_that_goes_unchecked(page):
    blocks = blocks_of(page)
    lines = [line for language, code in blocks if language == "sh" for line in code.replace("\\\n", " ").splitlines()]

    assert "output" in dict(blocks) and "text" not in dict(blocks)
    assert all(words[0] in ("swarm", "dg") and not manual.is_only_parsed(words) for words in map(str.split, lines))


@pytest.mark.parametrize(
    ("shown", "is_true"),
    [
        ("up 0.55\nand  then", True),
        ("up ... down", True),
        ("up 0.5", False),
        ("up then", False),
        ("down ... up", False),
    ],
)
def test_shown_output_is_compared_word_for_word(shown, is_true):
    assert manual.shows(shown, "up 0.55 and then\ndown") is is_true


def test_every_command_is_named():
    groups = [name for name in manual.commands() if name.count(" ") == 1]
    assert [name for name in groups if f"`{name}`" not in text_of("commands")] == []
    assert [name for name in manual.commands() if name not in MANUAL] == []


def test_the_help_lists_every_command_in_the_sections_of_its_page(swarm):
    printed = swarm("--help")

    assert sorted(re.findall(r"^  ([a-z]+)  ", printed, re.MULTILINE)) == sorted(manual.SWARM.commands)
    assert all(f"## {title}\n" in text_of("commands") for title in SECTIONS)


def test_every_analyst_is_named(home):
    assert [name for name in available(home) if f"`{name}`" not in text_of("analysts")] == []


def test_every_setting_is_named():
    def names(section):
        for name, field in section.model_fields.items():
            is_table = isinstance(field.default, BaseModel)
            yield from names(type(field.default)) if is_table else [name]

    sections = [Settings, *(each.section for each in presets_in(None).values() if each.section)]
    assert [
        name for section in sections for name in names(section) if not re.search(rf"[`.\n]{name}(`| =)", MANUAL)
    ] == []


def test_every_variable_is_named():
    source = "".join(file.read_text(encoding="utf-8") for file in (manual.ROOT / "swarm_pipeline").rglob("*.py"))
    read = {*map(str.upper, Environment.model_fields), *re.findall(r'environ(?:\.get\(|\[)"(\w+)"[^\n]', source)}
    ours = {name for name in read if not name.startswith("GX_")}
    assert [name for name in ours if f"`{name}`" not in text_of("settings")] == []


def shown(cell):
    """A table's cell, as swarm.toml would have it."""
    words = {"true": True, "false": False, "none": None, "empty": ()}
    return float(cell.replace(",", "")) if cell[0].isdigit() else words.get(cell, cell)


def test_the_tables_of_limits_and_costs_match_the_code():
    rows = re.findall(r"^\| (`.+?`) \| (.*) \|.*\|$", text_of("settings").partition("## `[limits]`")[2], re.MULTILINE)
    presets = re.search(r"^\| Setting \| (swing.*) \| Meaning", text_of("settings"), re.MULTILINE)[1].split(" | ")
    checked = set()
    for names, cells in ((re.findall(r"`([a-z_]+)`", names), cells.split("|")) for names, cells in rows):
        for preset, cell in zip(presets, cells * (len(presets) // len(cells)), strict=True):
            defaults = dict(presets_in(None)[preset].limits) | dict(Settings().costs)
            for name, value in zip(names, cell.strip().split(", "), strict=False):
                assert not value or shown(value) == defaults[name], (name, preset)
                checked.add(name)
    assert checked == set(defaults)


def test_the_starters_comments_show_the_defaults(home):
    starter = files("swarm_pipeline.cli").joinpath("starter")
    uncommented = re.sub(r"^# (\w+ = )", r"\1", starter.joinpath("swarm.toml").read_text(), flags=re.MULTILINE)
    settings = Settings.model_validate(tomllib.loads(uncommented) | {"tickers": []})
    variables = re.findall(r"^# ([A-Z_]+)=", starter.joinpath("env").read_text(), re.MULTILINE)

    assert settings.limit_overrides.model_fields_set and settings.model_dump() == Home.open().settings.model_dump()
    assert variables and {name.lower() for name in variables} <= set(Environment.model_fields)
