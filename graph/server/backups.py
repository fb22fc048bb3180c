"""Dump the local server's database to a file, and restore it from one. Neo4j does either only while it is stopped."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import neo4j

from ..errors import DatabaseError, InputError, SignrecError
from ..progress import log, progress
from . import java
from .local import LocalServer


def dump(server: LocalServer, file: str | Path, replace: bool = False) -> None:
    """Write the whole database to a file. A server that runs is stopped meanwhile."""
    file = Path(file)
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}. Name a file in a folder that exists.")
    if file.exists() and not replace:
        raise InputError(f"{file} exists. Choose another name, or add --replace.")
    if not server.data.exists():
        raise InputError(f"The local Neo4j has no data to dump, in {server.folder}")
    with _paused(server), tempfile.TemporaryDirectory(prefix=".dumping-", dir=file.parent) as folder:
        if not server.stopped_cleanly():  # after a crash, only a start brings the files up to date with the log
            server.start()
            server.stop()
        with progress("Dumping"):
            arguments = "database", "dump", "neo4j", f"--to-path={Path(folder).resolve()}", "--verbose"
            java.admin(server.folder, f"Could not write {file}", *arguments)
        (written := Path(folder, "neo4j.dump")).chmod(0o600)
        written.replace(file)


def restore(server: LocalServer, file: str | Path, replace: bool = False) -> None:
    """Make the database equal to a dump, and start the server. The old data goes only once the new has been served."""
    with Path(file).open("rb") as source, server.turn():
        if not (replace and server.data.exists()) and _has_nodes(server):
            raise InputError(
                "The local Neo4j has data, all of which a restore would replace. To go ahead, add --replace; "
                "or restore under another SIGNREC_HOME."
            )
        with _paused(server), _emptied(server.folder / "restoring") as staging:
            (staging / "conf").mkdir()
            (staging / "conf" / "neo4j.conf").touch()
            shutil.copytree(server.data, staging / "data", ignore=shutil.ignore_patterns("neo4j"))  # keeps the login
            with progress("Restoring"):
                arguments = "database", "load", "neo4j", "--from-stdin", "--verbose"
                java.admin(staging, f"Could not restore {file}, so nothing was changed", *arguments, stdin=source)
            _swap(server, staging / "data", file)


def _swap(server: LocalServer, data: Path, file: str | Path) -> None:
    shutil.rmtree(server.former_data, ignore_errors=True)
    server.data.rename(server.former_data)
    data.rename(server.data)
    try:
        _has_nodes(server)
    except DatabaseError as error:
        server.stop()
        server.data.rename(data)
        server.former_data.rename(server.data)
        raise DatabaseError(f"The local Neo4j cannot serve {file}, so nothing was changed. {error}") from error
    shutil.rmtree(server.former_data)


def _has_nodes(server: LocalServer) -> bool:
    endpoint = server.start()
    try:
        with (
            neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password)) as driver,
            driver.session(database=endpoint.database) as session,
        ):
            return bool(session.run("MATCH (n) RETURN 1 LIMIT 1").value())
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError) as error:
        raise DatabaseError(f"Its database does not answer. See {server.debug_file.parent}") from error


@contextmanager
def _paused(server: LocalServer) -> Iterator[None]:
    """Keep the server stopped for other commands, and start it again if it ran, whatever happens."""
    with server.turn():
        if running := bool(server.process()):
            log.info("Stopping the local Neo4j meanwhile.")
            server.stop()
        try:
            yield
        except SignrecError, OSError:
            if running:
                with suppress(SignrecError, OSError):  # the first failure is the one to report
                    server.start()
            raise
        if running:
            server.start()


@contextmanager
def _emptied(folder: Path) -> Iterator[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
