"""Which code is running. Stored rows and studies are marked with it."""

import subprocess
from functools import cache
from pathlib import Path

RELEASE = "0.3.0"  # a release that changes any decision raises the first or second number
DECISIONS_VERSION = RELEASE.rpartition(".")[0]

_PACKAGE = Path(__file__).parents[1]


@cache
def code_version() -> str:
    """The release and its commit, such as `0.3.0+1a2b3c4d5e6f`. Uncommitted changes add `.dirty`."""
    built = _PACKAGE / "COMMIT"  # the build puts it into a wheel
    commit = built.read_text(encoding="utf-8") if built.exists() else commit_of(_PACKAGE.parent)
    return f"{RELEASE}+{commit}" if commit else RELEASE


def decides_alike(version: str) -> bool:
    """Whether the release of that code version makes the same decisions as this one."""
    return version.split(".")[:2] == DECISIONS_VERSION.split(".")


def commit_of(checkout: Path) -> str | None:
    """None if the folder is not a git checkout, or git cannot read it."""
    if not (checkout / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--exclude=*", "--abbrev=12", "--dirty=.dirty"]
    try:
        return subprocess.run(describe, cwd=checkout, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
