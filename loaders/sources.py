"""Where a table's bytes come from: a file, a compressed file, or a member of a folder or of a zip or tar archive."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO, cast

from signrec.graph import InputError

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNREADABLE = OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError
HIDDEN = ".", "__MACOSX"


@dataclass(frozen=True)
class Source:
    name: str  # as messages give it
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]

    @contextmanager
    def open(self, encoding: str) -> Iterator[tuple[TextIO, Callable[[], int]]]:
        """Give the text, and a function that tells how much of `size` has been read."""
        with self.open_bytes() as (stream, position):
            try:
                text = io.TextIOWrapper(stream, encoding, newline="")
            except LookupError:
                raise InputError(f"There is no encoding {encoding!r}.") from None
            with text:
                yield text, position

    @contextmanager
    def open_bytes(self) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
        decompress = COMPRESSED.get(Path(self.name).suffix.lower(), nullcontext)
        with _readable(self.name), self.opener() as raw, decompress(raw) as stream:
            yield stream, raw.tell if raw.seekable() else lambda: 0


def file_source(path: Path) -> Source:
    """The table in a file, in an archive of one file, or in the member of an archive named as `archive.zip/member`."""
    if archive := next((parent for parent in path.parents if parent.is_file()), None):
        files = _archived(_plain(archive)) or []
        if found := [file for file in files if Path(file.name) == path]:
            return unwrap(found[0])
        raise InputError(f"{archive} holds no file {path.relative_to(archive)}.{_listed(files)}")
    return unwrap(_plain(path)) if path.is_file() else _plain(path)  # a pipe can be read only once


def held(name: str, data: bytes) -> Source:
    return Source(name, len(data), lambda: io.BytesIO(data))


def unwrap(source: Source) -> Source:
    """The one file in an archive. Any other source is returned as it is."""
    files = _archived(source)
    if files is None:
        return source
    if len(files) != 1:
        raise InputError(
            f"{source.name} is an archive of {len(files)} files. Give the path of one table.{_listed(files)}"
        )
    return files[0]


def members(path: Path) -> dict[str, Source]:
    """The files of a folder or an archive by name, read in place. An enclosing folder is looked into."""
    if not path.is_dir():
        deepest_first = sorted(_archived(_plain(path)) or [], key=lambda file: -file.name.count("/"))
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
        return Source(str(path), path.stat().st_size, lambda: path.open("rb"))


def _archived(source: Source) -> list[Source] | None:
    """The files of an archive, or None if it is no archive. The bytes decide: Epinions' .txt.bz2 holds a tar."""
    with source.open_bytes() as (stream, _):
        start = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        if start.startswith(b"PK\3\4") or source.name.lower().endswith(".zip"):
            with zipfile.ZipFile(stream) as zipped:
                entries = [e for e in zipped.infolist() if not e.is_dir()]
            files = [(entry.filename, entry.file_size, partial(_from_zip, source, entry)) for entry in entries]
        elif start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start:
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                files = [(e.name, e.size, partial(_from_tar, source, e)) for e in tar if e.isfile()]
        else:
            return None
    return [
        Source(f"{source.name}/{PurePosixPath(name)}", size, opener)
        for name, size, opener in files
        if not any(part.startswith(HIDDEN) for part in PurePosixPath(name).parts)
    ]


@contextmanager
def _from_zip(source: Source, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with source.open_bytes() as (stream, _), zipfile.ZipFile(stream) as archive:
        try:
            member = archive.open(entry.filename)
        except RuntimeError as error:  # a password, or a method of compression that Python lacks
            raise InputError(f"Cannot read {source.name}: {error}. Unpack it first.") from error
        with member:
            yield member


@contextmanager
def _from_tar(source: Source, entry: tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with source.open_bytes() as (stream, _), tarfile.open(fileobj=stream, mode="r:") as archive:
        yield cast(IO[bytes], archive.extractfile(entry))


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from error
