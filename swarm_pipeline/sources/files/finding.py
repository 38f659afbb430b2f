"""From the paths that a user names to the data files in them: folders are walked, and archives opened."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path, PurePath

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.text import to_text

SIZE_LIMIT = 10**9  # bytes in one file or tar archive, once unpacked

_DENSEST_GZIP = 1032  # bytes out for each byte in
_DATA = re.compile(
    r"\.(csv|tsv|txt|parquet|pq|json|jsonl|ndjson|xls[xmb]?|ods|numbers|xml|rss|atom|html?)(\.gz)?$", re.I
)
_ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz)$", re.I)
_PAPERWORK = re.compile(r"(licen[cs]e|readme|copying|notice|manifest|changelog)\b", re.I)
_HIDDEN = (".", "~$", "__MACOSX")

Member = tuple[str, int, Callable[[], bytes]]  # of an archive: its name, its size, and how to read it


@dataclass(frozen=True)
class File:
    path: PurePath  # a member of an archive continues the archive's path
    read: Callable[[], bytes] = field(repr=False)  # unpacked; nothing is cached
    size: int = 0  # in bytes, before any gzip is undone
    stamp: str = ""  # differs for another file, and for this one once it is changed

    def __str__(self) -> str:
        return str(self.path)

    def text(self, encoding: str) -> str:
        return to_text(self.read(), self, encoding, "Name its encoding, as in --encoding cp1252 or utf-16.")

    @property
    def stem(self) -> str:
        """The name without its endings: `AAPL` for `AAPL.csv.gz`."""
        return self._unpacked.stem

    @property
    def suffix(self) -> str:
        """The ending that tells the format: `.csv` for `AAPL.CSV.gz`."""
        return self._unpacked.suffix.lower()

    @property
    def _unpacked(self) -> PurePath:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path


def stop(refusal: SwarmError) -> None:
    raise refusal


def find_files(
    paths: Iterable[Path],
    note: Callable[[str], None] = lambda remark: None,
    refuse: Callable[[SwarmError], None] = stop,
) -> list[File]:
    """The data files at these paths. In folders and archives, other files are noted and skipped."""
    files: dict[PurePath, File] = {}
    for path in paths:
        if not (path.is_dir() or path.is_file()):
            raise SwarmError(f"{path} is not a file or folder. Check the path.")
        found, damaged = list[File](), False
        for each in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            try:
                found += list(_unpack(each))
            except SwarmError as refusal:
                damaged = True
                refuse(refusal)
        data = [file for file in found if file.path == path or _is_data(file.path.relative_to(path))]
        if not (data or damaged):
            raise SwarmError(f"{path} holds no data files. Import CSV, Parquet, JSON or Excel files.")
        if skipped := sorted({file.path.name for file in found} - {file.path.name for file in data}):
            note(f"Skipped as not data in {path}: {', '.join(skipped[:10])}{' and more' * (len(skipped) > 10)}")
        files.update((file.path, file) for file in data)
    return list(files.values())


def _is_data(path: PurePath) -> bool:
    hidden = any(part.startswith(_HIDDEN) for part in path.parts)
    return bool(_DATA.search(path.name)) and not hidden and not _PAPERWORK.match(path.name)


def _unpack(path: Path) -> Iterator[File]:
    status = path.stat()
    stamp = f"{path.absolute().as_uri()} {status.st_size} {status.st_mtime_ns}"
    if not _ARCHIVE.search(path.name):
        yield File(path, partial(_read, path, status.st_size, path.read_bytes), status.st_size, stamp)
        return
    with _naming_damage(path):
        for name, size, read in _zip_members(path) if path.suffix.lower() == ".zip" else _tar_members(path):
            member = path / name.lstrip("/")
            yield File(member, partial(_read, member, size, read), size, f"{stamp} {name!a}")


def _zip_members(path: Path) -> Iterator[Member]:
    """The archive's files, each unpacked only when it is read, so that the archive may be of any size."""
    for member in _open_zip(path, path.stat().st_mtime_ns).infolist():
        if not member.is_dir():
            yield member.filename, member.file_size, partial(_read_from_zip, path, member)


def _read_from_zip(path: Path, member: zipfile.ZipInfo) -> bytes:
    return _open_zip(path, path.stat().st_mtime_ns).read(member)


@lru_cache(maxsize=1)
def _open_zip(path: Path, _modified: int) -> zipfile.ZipFile:
    """Opening reads the whole list of members, so the archive in use stays open."""
    return zipfile.ZipFile(path)


def _tar_members(path: Path) -> Iterator[Member]:
    """The archive's files, held in memory, since a packed tar can be read only from its start."""
    with tarfile.open(path) as archive:
        for member in archive:
            check_size(path, member.offset_data + member.size)
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, member.size, BytesIO(content.read()).getvalue


def _read(path: PurePath, size: int, read: Callable[[], bytes]) -> bytes:
    check_size(path, size)
    try:
        with _naming_damage(path):
            return _gunzip(path, read())
    except OSError as error:
        raise SwarmError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from None


def _gunzip(path: PurePath, content: bytes) -> bytes:
    if path.suffix.lower() != ".gz":
        return content
    if len(content) * _DENSEST_GZIP > SIZE_LIMIT:  # measured first, so that too much is never held in memory
        with gzip.open(BytesIO(content)) as stream:
            check_size(path, stream.seek(SIZE_LIMIT + 1))
    return gzip.decompress(content)


def check_size(path: PurePath, size: int) -> None:
    if size > SIZE_LIMIT:
        raise SwarmError(f"{path} is over the limit of {SIZE_LIMIT / 1e6:,.0f} MB unpacked. Split it into parts.")


@contextmanager
def _naming_damage(path: PurePath) -> Iterator[None]:
    try:
        yield
    except (EOFError, RuntimeError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        raise SwarmError(f"{path} cannot be unpacked ({error}). Download or export it again.") from None
