"""Times this pipeline and its peers side by side, on the default roster without a model.

    python -m benchmarks.peers FOLDER --ai-hedge-fund "COMMAND" --vectorbt "COMMAND" [--huge]

Each command runs a peer in its own environment and prints JSON with `cpu_s`; docs/benchmarks.md says what it does.
"""

import argparse
import json
import shlex
import shutil
import sys
from pathlib import Path
from statistics import median

from benchmarks.measure import SWARM, Cost, generated, measure, median_of
from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import assemble

SEED = 20
TURNS = 15  # where the two are close, they take turns, so that a slow spell of the machine falls on both


def backtest(folder: Path, tickers: int, days: int, repeats: int = 3) -> Cost:
    home = generated(folder, tickers, days, SEED)
    cost = median_of(repeats, *SWARM, "backtest", "--out", home / "backtest", home=home)
    print(f"backtest, {tickers:,} x {days:,}: {cost}")
    return cost


def against_ai_hedge_fund(folder: Path, command: list[str], huge: bool) -> None:
    theirs = json.loads(measure(*command, 100, 252).printed)["cpu_s"]
    print(f"ai-hedge-fund, 100 x 252: {theirs:.1f} s CPU, without its imports")
    print(f"  {theirs / backtest(folder, 100, 252).cpu:.1f} times less CPU")
    large = backtest(folder, 500, 2520)
    print(f"  {theirs / (100 * 252) / (large.cpu / (500 * 2520)):.0f} times less CPU for each ticker-day")
    if huge:
        print(f"  {backtest(folder, 5000, 2520, 1).wall / large.wall:.1f} times the time of 500 tickers")


def against_vectorbt(folder: Path, command: list[str]) -> None:
    ours = [sys.executable, "-m", "benchmarks.replay", folder / "weights"]
    measure(*ours, "--prepare")
    their_warm, our_warm = (
        min(json.loads(measure(*each).printed)["cpu_s"][1:]) for each in ([*command, 5], [*ours, "--repeats", 5])
    )
    turns = [(measure(*command, 1).wall, measure(*ours).wall) for _ in range(TURNS)]
    their_whole, our_whole = map(median, zip(*turns, strict=True))
    ratios = [theirs / own for theirs, own in turns]
    print(f"given weights, whole process: {our_whole:.2f} s against vectorbt's {their_whole:.2f}")
    print(f"  {their_whole / our_whole:.2f} times as fast, from {min(ratios):.2f} to {max(ratios):.2f}")
    print(f"given weights, warm: {our_warm:.2f} s CPU against {their_warm:.2f}")
    print(f"  {their_warm / our_warm:.2f} times as fast")


def against_empty_assets(folder: Path) -> None:
    home = folder / "backfill"
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(generated(folder, 100, 252, SEED), home)
    ours = measure(*SWARM, "backfill", "--start", "2024-01-02", "--end", "2024-12-31", home=home)
    assets = len(assemble(Home.open(home)).resolve_job_def("analysis").asset_layer.executable_asset_keys)
    stock = measure(sys.executable, "-m", "benchmarks.empty_assets", assets, 252)
    print(f"backfill, 100 x 252: {ours} against {stock} for {assets} empty assets")
    print(f"  {ours.wall / stock.wall:.2f} of the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the generated homes")
    parser.add_argument("--ai-hedge-fund", type=shlex.split)
    parser.add_argument("--vectorbt", type=shlex.split)
    parser.add_argument("--huge", action="store_true", help="also 5,000 tickers, which takes about 12 GB")
    arguments = parser.parse_args()
    if arguments.ai_hedge_fund:
        against_ai_hedge_fund(arguments.folder, arguments.ai_hedge_fund, arguments.huge)
    if arguments.vectorbt:
        against_vectorbt(arguments.folder, arguments.vectorbt)
    against_empty_assets(arguments.folder)


if __name__ == "__main__":
    main()
