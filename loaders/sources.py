"""Where a table's bytes come from: a file, a compressed file, or a member of a folder or zip archive."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO

from signrec.graph import InputError

DECOMPRESS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNREADABLE = OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError


@dataclass(frozen=True)
class Source:
    name: str  # as messages give it
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]

    @contextmanager
    def open(self, encoding: str) -> Iterator[tuple[TextIO, Callable[[], int]]]:
        """Give the text, and a function that tells how much of `size` has been read."""
        with _readable(self.name), self.opener() as raw:
            decompress = DECOMPRESS.get(Path(self.name).suffix.lower())
            try:
                text = io.TextIOWrapper(decompress(raw) if decompress else raw, encoding, newline="")
            except LookupError:
                raise InputError(f"There is no encoding {encoding!r}.") from None
            with text:
                yield text, raw.tell if raw.seekable() else lambda: 0


def file_source(path: Path) -> Source:
    with _readable(str(path)):
        return Source(str(path), path.stat().st_size, lambda: path.open("rb"))


def members(path: Path) -> dict[str, Source]:
    """The files of a folder or a zip archive by name, read in place. One enclosing folder is looked into."""
    if path.is_dir():
        inside = [entry for entry in path.iterdir() if not entry.name.startswith((".", "__MACOSX"))]
        if len(inside) == 1 and inside[0].is_dir():
            inside = list(inside[0].iterdir())
        return {entry.name: file_source(entry) for entry in inside if entry.is_file()}
    with _readable(str(path)), zipfile.ZipFile(path) as archive:
        return {
            PurePosixPath(member.filename).name: Source(
                f"{path}/{member.filename}", member.file_size, partial(_member, path, member)
            )
            for member in archive.infolist()
        }


@contextmanager
def _member(path: Path, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        yield stream


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from error
