"""One backfill on one worker and on two, with a model that takes 2 s an answer. Needs PostgreSQL and Redis.

python -m benchmarks.cluster
"""

import os
import tempfile
from pathlib import Path

from benchmarks.measure import SWARM, generated, measure
from swarm_pipeline_tests.cluster import servers, workers
from swarm_pipeline_tests.stand_ins.openai import OpenAIStandIn
from swarm_pipeline_tests.stand_ins.opinions import opinionated


def backfill_on(count: int) -> float:
    with tempfile.TemporaryDirectory() as folder, OpenAIStandIn(opinionated, delay=2) as model, servers() as addresses:
        home = generated(Path(folder), 20, 126, seed=21)
        env = model.environment | addresses | {"SWARM_HOME": str(home), "SWARM_OFFLINE": "1"}
        with workers(count, os.environ | env, home):
            seconds = measure(*SWARM, "backfill", "--start", "2024-11-01", "--end", "2024-12-31", **env).wall
        print(f"{count} of 2: {seconds:.0f} s for {len(model.requests):,} calls, {model.most_in_flight} at once")
        return seconds


def main() -> None:
    print(f"{backfill_on(1) / backfill_on(2):.2f} times sooner")


if __name__ == "__main__":
    main()
