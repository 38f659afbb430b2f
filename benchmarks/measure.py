"""Times whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SWARM = (sys.executable, "-m", "swarm_pipeline")
PEAK_UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    printed: str

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} s CPU, {self.megabytes:,.0f} MB)"


def measure(*command: object, home: Path | None = None, **env: str) -> Cost:
    """Run a command offline, and fail if it does."""
    env = os.environ | {"SWARM_OFFLINE": "1"} | ({"SWARM_HOME": str(home)} if home else {}) | env
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=env, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{output.read()}{errors.read()}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / PEAK_UNITS_A_MEGABYTE, output.read())


def median_of(repeats: int, *command: object, home: Path | None = None) -> Cost:
    return sorted(measure(*command, home=home) for _ in range(repeats))[repeats // 2]


def generated(folder: Path, tickers: int, days: int, seed: int) -> Path:
    """A home with `days` to decide after the warm-up. One that is already there is used again."""
    home = folder / f"{tickers}x{days}-{seed}"
    if not home.exists():
        home.mkdir(parents=True)
        measure(*SWARM, "generate", "--tickers", tickers, "--days", days + 63, "--seed", seed, home=home)
    return home
