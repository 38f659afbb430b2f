"""Times choosing a condor from a large chain, and ten years of modelled condors.

python -m benchmarks.condor
"""

import json
import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measure import SWARM, measure
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.options import Contract, OptionMarket
from swarm_pipeline.core.settings import Settings
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.market.options.modelled import ModelledChain
from swarm_pipeline.market.options.quoted import QuotedChain
from swarm_pipeline.sources.generator import generate
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.options import OPTION_CHAINS
from swarm_pipeline.strategies.condor.decide import decide_condor
from swarm_pipeline.strategies.condor.gate import CondorAccount

DAY = date(2024, 9, 12)


def choose() -> None:
    """The chain has no deltas, so each is worked out from its quote."""
    model, expiries = ModelledChain(DAY, 560, 17), [DAY + timedelta(days=days) for days in range(1, 61, 2)]
    contracts = [Contract("SPY", e, right, k) for e in expiries for right in ("put", "call") for k in range(420, 670)]
    rows = pd.DataFrame([(*each, *model.quote(each)) for each in contracts], columns=[*Contract._fields, "bid", "ask"])
    rows, book = OPTION_CHAINS.conform(rows), CondorAccount(Account(100_000, 100_000), (), 3, Limits())
    started = time.process_time()
    market = OptionMarket(DAY, QuotedChain("SPY", DAY, rows), fresh=True)
    (approval,) = decide_condor(market, None, book, Settings(condor={"skip_vote": True})).approvals
    print(f"{len(rows):,} rows: {time.process_time() - started:.3f} CPU s to choose {approval.order.reason}")


def backtest(home: Path, *options: str) -> None:
    cost = measure(*SWARM, "backtest", "--preset", "condor", "--out", home / "out", *options, home=home)
    summary = json.loads((home / "out/summary.json").read_text())
    days, condors = f"{summary['start']} to {summary['end']}", summary["statistics"]["trades"]
    print(f"{' '.join([days, *options])}: {condors} condors in {cost}")


def main() -> None:
    choose()
    with TemporaryDirectory() as folder:
        generate(Store(Path(folder) / "data"), tickers=2, days=2520 + 63, seed=1)
        backtest(Path(folder))
        backtest(Path(folder), "--force")


if __name__ == "__main__":
    main()
