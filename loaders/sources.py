"""Where a table's bytes come from: a file, a pipe, a compressed file, or a member of a folder or of an archive.

Everything is read in place, so no name in an archive ever becomes a path to write to.
"""

import bz2
import gzip
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from signrec.graph import InputError

from .limits import ANY_EXPANSION, MAX_EXPANSION

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
STARTS = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh\d1AY&SY", ".xz": rb"\xfd7zXZ"}
ZIP = b"PK\3\4"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}  # .xlsx, .xlsb and .ods are zips
UNREADABLE = OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError
HIDDEN = ".", "__MACOSX"


@dataclass(frozen=True)
class Source:
    """Bytes that can be read any number of times."""

    name: str  # as messages give it
    size: int
    stored: int  # the size of the file on disk that holds it
    opener: Callable[[], AbstractContextManager[IO[bytes]]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _readable(self.name), self.opener() as stream:
            yield stream

    def start(self) -> bytes:
        """Enough bytes to tell the format by. Names cannot: a pipe has none, and Epinions' .txt.bz2 holds a tar."""
        with self.open() as stream:
            return stream.read(tarfile.BLOCKSIZE)

    def unpacked_size(self, parts: Iterable[int]) -> int:
        """Add up the sizes of what this unpacks to, and stop as soon as they pass the limit."""
        total = 0
        for size in parts:
            if (total := total + size) > max(ANY_EXPANSION, MAX_EXPANSION * self.stored):
                raise InputError(
                    f"{self.name} unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
                    "If it is sound, give its table as plain text."
                )
        return total


@contextmanager
def table_source(path: str | Path) -> Iterator[Source]:
    """The table in a file, in an archive of one file, in `archive.zip/member`, or for "-" in standard input."""
    name, path = "standard input" if str(path) == "-" else str(path), Path(path)
    if archive := next((parent for parent in path.parents if parent.is_file()), None):
        files = _archived(_decompressed(_plain(archive))) or []
        if not (found := [file for file in files if Path(file.name) == path]):
            raise InputError(f"{archive} holds no file {path.relative_to(archive)}.{_listed(files)}")
        yield unwrap(found[0])
    elif str(path) != "-" and path.is_file():
        yield unwrap(_plain(path))
    else:  # a pipe can be read only once
        with tempfile.TemporaryFile() as copy:
            with _readable(name), nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
                copy.flush()
            yield unwrap(Source(name, copy.tell(), copy.tell(), partial(_from_start, copy)))


def unwrap(source: Source) -> Source:
    """What a source holds, decompressed. An archive must hold one file."""
    source = _decompressed(source)
    files = _archived(source)
    if files is None:
        return source
    if len(files) != 1:
        raise InputError(
            f"{source.name} is an archive of {len(files)} files. Give the path of one table.{_listed(files)}"
        )
    return _decompressed(files[0])


def members(path: Path) -> dict[str, Source]:
    """The files of a folder or an archive by name, read in place. An enclosing folder is looked into."""
    if not path.is_dir():
        deepest_first = sorted(_archived(_decompressed(_plain(path))) or [], key=lambda file: -file.name.count("/"))
        return {PurePosixPath(file.name).name: file for file in deepest_first}
    with _readable(str(path)):
        inside = [entry for entry in path.iterdir() if not entry.name.startswith(HIDDEN)]
        if len(inside) == 1 and inside[0].is_dir():
            inside = list(inside[0].iterdir())
        return {entry.name: _plain(entry) for entry in inside if entry.is_file()}


def _listed(files: list[Source]) -> str:
    return "".join(f"\n  {file.name}" for file in files[:10])


def _plain(path: Path) -> Source:
    with _readable(str(path)):
        size = path.stat().st_size
    return Source(str(path), size, size, lambda: path.open("rb"))


def _decompressed(source: Source) -> Source:
    start = source.start()
    suffix = next((suffix for suffix, pattern in STARTS.items() if re.match(pattern, start)), None)
    if suffix is None:
        return source

    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with source.open() as packed, COMPRESSED[suffix](packed) as stream:
            yield stream

    with _readable(source.name), opener() as stream:
        size = source.unpacked_size(map(len, iter(partial(stream.read, 2**20), b"")))
    return replace(source, size=size, opener=opener)


def _archived(source: Source) -> list[Source] | None:
    """The files of an archive, or None if it is no archive, or a workbook."""
    start = source.start()
    with source.open() as stream:
        if start.startswith(ZIP):
            with zipfile.ZipFile(stream) as zipped:
                entries = [e for e in zipped.infolist() if not e.is_dir()]
            if WORKBOOK_PARTS & {entry.filename for entry in entries}:
                return None
            files = [(entry.filename, entry.file_size, partial(_from_zip, source, entry)) for entry in entries]
        elif start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start:
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                files = [(e.name, e.size, partial(_from_tar, source, e)) for e in tar if e.isfile()]
        else:
            return None
    source.unpacked_size(size for _, size, _ in files)
    return [
        Source(f"{source.name}/{PurePosixPath(name)}", size, source.stored, opener)
        for name, size, opener in files
        if not any(part.startswith(HIDDEN) for part in PurePosixPath(name).parts)
    ]


@contextmanager
def _from_start(file: IO[bytes]) -> Iterator[IO[bytes]]:
    with open(file.fileno(), "rb", closefd=False) as stream:
        stream.seek(0)
        yield stream


@contextmanager
def _from_zip(source: Source, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        try:
            member = archive.open(entry.filename)
        except RuntimeError as error:  # a password, or a method of compression that Python lacks
            raise InputError(f"Cannot read {source.name}: {error}. Unpack it first.") from error
        with member:
            yield member


@contextmanager
def _from_tar(source: Source, entry: tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with source.open() as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        yield cast(IO[bytes], archive.extractfile(entry))


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from error
