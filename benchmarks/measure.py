"""Times whole processes."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

SWARM = (sys.executable, "-m", "swarm_pipeline")
PEAK_UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
# A child's peak memory starts at its parent's, so the parent has to be small.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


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
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed release has its bytecode, so a checkout must keep its own
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    wall, cpu, peak = map(float, done.stderr.split()[-3:])
    return Cost(wall, cpu, peak / PEAK_UNITS_A_MEGABYTE, done.stdout)


def median_of(repeats: int, *command: object, home: Path | None = None) -> Cost:
    return sorted(measure(*command, home=home) for _ in range(repeats))[repeats // 2]


def in_turns(turns: int, *runs: Callable[[], Cost]) -> list[Cost]:
    """The median of each. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [[run() for run in runs] for _ in range(turns)]
    return [sorted(costs)[turns // 2] for costs in zip(*rounds, strict=True)]


def warm_seconds(*command: object) -> float:
    """The best of five repeats after a first, for a command that takes their number last and prints `cpu_s`."""
    return float(min(json.loads(measure(*command, 6).printed)["cpu_s"][1:]))


def generated(folder: Path, tickers: int, days: int, seed: int, swarm: Sequence[object] = SWARM) -> Path:
    """A home with `days` to decide after the warm-up. One that is already there is used again."""
    home = folder / f"{tickers}x{days}-{seed}"
    if not home.exists():
        home.mkdir(parents=True)
        measure(*swarm, "generate", "--tickers", tickers, "--days", days + 63, "--seed", seed, home=home)
    return home
