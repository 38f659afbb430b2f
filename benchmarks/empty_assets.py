"""Backfills assets that do nothing, in one run on Dagster's stock storage.

python -m benchmarks.empty_assets ASSETS DAYS
"""

import sys
import tempfile
from pathlib import Path

import dagster as dg


def main(count: int, days: int) -> None:
    partitions = dg.DailyPartitionsDefinition("2020-01-01")
    in_one_run = dg.BackfillPolicy.single_run()
    assets = [
        dg.asset(name=f"empty_{number}", partitions_def=partitions, backfill_policy=in_one_run)(nothing)
        for number in range(count)
    ]
    keys = partitions.get_partition_keys()[:days]
    tags = {"dagster/asset_partition_range_start": keys[0], "dagster/asset_partition_range_end": keys[-1]}
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
        dg.materialize(assets, instance=dg.DagsterInstance.from_config(folder), tags=tags, run_config=quiet)


def nothing() -> None:
    pass


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
