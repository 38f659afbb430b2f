"""Writing a file so that a reader, or a crash, never meets half of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A draft to write, which takes the file's place if nothing fails."""
    draft = file.with_name(f".{file.name}.draft")
    yield draft
    draft.replace(file)
