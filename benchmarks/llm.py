"""Prompt tokens and waiting time with a model, against a counting stand-in that takes four characters as a token.

    python -m benchmarks.llm HOME [--year 2023]

HOME holds imported data and is only read. Tokens include the system prompt and the answer's schema.
"""

import argparse
import os
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np

from swarm_pipeline.analysts.roster import roster
from swarm_pipeline.analysts.swarm import Swarm
from swarm_pipeline.core import calendar
from swarm_pipeline.core.home import Home
from swarm_pipeline.market.universe import universe
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.delta import Store
from swarm_pipeline_tests.stand_ins.openai import OpenAIStandIn

ANSWER_SECONDS = 2


def count_tokens(home: Home, view: MarketView, server: OpenAIStandIn) -> None:
    analysts = roster(home)
    swarm = Swarm(home, analysts, view, report=lambda _: None)
    has_evidence, summed = False, 0.0
    print(f"{'analyst':14}{'ticker-days':>12}{'calls':>8}{'tokens per ticker-day':>23}{'mean age':>10}")
    for analyst in analysts:
        calls, tokens = server.count(), server.prompt_tokens
        signals = swarm.signals(analyst)
        spoke = ~np.isnan(signals.score)
        has_evidence |= spoke
        if days := spoke.sum():
            summed += (rate := (server.prompt_tokens - tokens) / days)
            age = np.nanmean(signals.answer_age)
            print(f"{analyst.name:14}{days:12,}{server.count() - calls:8,}{rate:23.1f}{age:10.1f}")
    print(f"Roster: {server.prompt_tokens / np.sum(has_evidence):.0f} tokens per ticker-day with any evidence")
    print(f"Roster: {summed:.0f} if every analyst had evidence on every day")
    calls = server.count()
    Swarm(home, analysts, view).ask_ahead()
    print(f"A rerun made {server.count() - calls} calls")


def time_a_first_run(home: Home, view: MarketView, server: OpenAIStandIn) -> None:
    server.delay, calls, started = ANSWER_SECONDS, server.count(), time.perf_counter()
    Swarm(home, roster(home), view, live=True).ask_ahead()
    print(f"{', '.join(view.tickers)}: {server.count() - calls} calls in {time.perf_counter() - started:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--year", type=int, default=2023)
    parser.add_argument("--tickers", help="Default: the home's universe.")
    options = parser.parse_args()
    source = Home.open(options.home, tickers=options.tickers)
    tickers, store, benchmark = universe(source), Store(source.data), source.settings.benchmark
    start, end = date(options.year, 1, 1), calendar.shift(date(options.year + 1, 1, 1), -1)
    with OpenAIStandIn() as server, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(server.environment, SWARM_DATABASE_URL="")
        home = Home.open(scratch, llm={"shortlist": len(tickers), "daily_tokens": 10**12})
        count_tokens(home, MarketView(store, tickers, start, end, benchmark), server)
        time_a_first_run(home, MarketView(store, tickers[:3], end, end, benchmark), server)


if __name__ == "__main__":
    main()
