"""What a user can say about files that do not say it themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.text import UTF_8
from swarm_pipeline.sources.files.finding import stop
from swarm_pipeline.sources.protocol import Basis


@dataclass(frozen=True)
class ImportOptions:
    ticker: str | None = None  # for files with no ticker column; beats the file's name
    prices: Basis | None = None
    real_moves: bool = False  # jumps that look like missed splits are real
    day_first: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    timezone: str | None = None  # of times that name no zone
    encoding: str = UTF_8
    workers: int = 1  # processes that may read the files of a large import
    progress: Callable[[str], None] = lambda step: None  # what is being done now
    note: Callable[[str], None] = lambda remark: None  # what the user should still see afterwards
    refuse: Callable[[SwarmError], None] = stop  # told why a file cannot be used; the rest go on unless it raises

    day: date | None = None  # on which documents came out

    name: str | None = None  # of a dataset
    known_at: str | None = None  # its column that says when each row became known
    period: str | None = None  # its column of the date that each row is about
    stale_after: int | None = None  # days
    replace: bool = False  # drop its stored rows that the files lack
