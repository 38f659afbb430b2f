"""Time and memory of `swarm import`, start-up and checks included, on real files and on ten times as much.

SWARM_REAL_DATA=<folder> python benchmarks/imports.py
"""

import gzip
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson

from swarm_pipeline.sources.edgar.companyfacts import parse_companyfacts

SCALE = 10
SWARM = Path(sys.executable).with_name("swarm")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def import_bars(label: str, files: Path) -> Cost:
    """Into an empty home, in a process of its own."""
    with TemporaryDirectory() as home:
        log, started = Path(home, "log"), time.perf_counter()
        with log.open("w") as output:
            command = [str(SWARM), "import", "bars", str(files)]
            process = subprocess.Popen(command, env=os.environ | {"SWARM_HOME": home}, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(log.read_text())
        peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)
        stored = next(line for line in log.read_text().splitlines() if line.startswith("bars:"))
    print(f"{label}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:,.0f} MB; {stored}")
    return cost


def time_companyfacts(folder: Path) -> None:
    seconds = []
    for file in sorted(folder.glob("*.json.gz")):
        started = time.process_time()
        parse_companyfacts(orjson.loads(gzip.decompress(file.read_bytes())))
        seconds.append(time.process_time() - started)
    print(f"{len(seconds)} companyfacts files: median {median(seconds):.2f} CPU s, slowest {max(seconds):.2f}")


def main() -> None:
    if not (folder := os.environ.get("SWARM_REAL_DATA")):
        sys.exit("Set SWARM_REAL_DATA to a folder that holds bars/yahoo_adjclose_1990_2024 and edgar/companyfacts.")
    bars = Path(folder, "bars", "yahoo_adjclose_1990_2024").resolve()
    with TemporaryDirectory() as scratch:
        tiny, copies = Path(scratch, "A.csv"), Path(scratch, "copies")
        tiny.write_text("date,open,high,low,close,volume\n2024-01-02,10,11,9,10,100\n")
        copies.mkdir()
        for file in bars.glob("*.csv.gz"):
            for letter in ascii_uppercase[:SCALE]:
                (copies / f"Z{letter}{file.name}").symlink_to(file)
        import_bars("one bar", tiny)
        once, scaled = import_bars("real bars", bars), import_bars(f"{SCALE} times as many", copies)
    seconds, cpu_seconds, megabytes = (large / small for large, small in zip(scaled, once, strict=True))
    print(f"growth: time {seconds:.1f}x, CPU time {cpu_seconds:.1f}x, memory {megabytes:.1f}x")
    time_companyfacts(Path(folder, "edgar", "companyfacts"))


if __name__ == "__main__":
    main()
