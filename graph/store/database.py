"""Reach a Neo4j database, run queries on it, and turn its failures into messages."""

import asyncio
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from ..errors import DatabaseError, InputError
from ..server import Endpoint, LocalServer

Transaction = neo4j.ManagedTransaction

OLDEST_VERSION = (5, 26)
CONNECT_SECONDS = 5
# The server warns of every label and property that no node has yet. Only deprecations are worth hearing.
QUIET = [kind for kind in neo4j.NotificationDisabledClassification if kind.name != "DEPRECATION"]
HINTS = {
    "DatabaseNotFound": "Check NEO4J_DATABASE.",
    "ConstraintCreationFailed": "Merge or delete one of the two nodes, then repeat the command.",
    "MemoryPoolOutOfMemoryError": "Give it a larger heap (the local one: `signrec db stop`, and set SIGNREC_HEAP_MB).",
}


def chosen_endpoint() -> Endpoint | None:
    """The server that the NEO4J_* variables name, if they do."""
    if not (uri := os.environ.get("NEO4J_URI")):
        return None
    if "@" in uri or "password=" in uri.lower():
        raise DatabaseError("NEO4J_URI holds a login. Move it to NEO4J_USERNAME and NEO4J_PASSWORD.")
    username, password, database = (os.environ.get(f"NEO4J_{name}") for name in ("USERNAME", "PASSWORD", "DATABASE"))
    return Endpoint(uri, username or "neo4j", password or "", database or None)


def open_driver(endpoint: Endpoint) -> neo4j.Driver:
    try:
        address = urlsplit(endpoint.uri)
        # The driver would fill in localhost or 7687, and would take Browser's address for its HTTP preview.
        if address.scheme.partition("+")[0] not in ("bolt", "neo4j") or not address.hostname or address.port == 0:
            raise ValueError(endpoint.uri)
        driver = neo4j.GraphDatabase.driver(
            endpoint.uri,
            auth=(endpoint.username, endpoint.password) if endpoint.password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=CONNECT_SECONDS,
            initial_retry_delay=0.1,
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        example = "bolt://localhost:7687 or neo4j+s://example.com"
        raise DatabaseError(f"NEO4J_URI is {endpoint.uri!r}, but should be an address like {example}") from error
    return driver


class Database:
    """One database of a server that is known to answer and to be recent enough."""

    def __init__(self, driver: neo4j.Driver, name: str | None, local: LocalServer | None = None) -> None:
        self._driver, self._name = driver, name
        self._local = local  # the server, if it is ours, and so can be asked what it lacks
        # An auto-commit query is not retried, so a wrong address fails at once.
        with (
            _explained("Cannot reach Neo4j", "Check NEO4J_URI and that the server runs.", local),
            _interruptible(driver.session(database=name)) as s,
        ):
            server = s.run("RETURN 1").consume().server
        self.version = server.agent.partition("/")[2]
        require_version(self.version)

    @cached_property
    def id(self) -> str:
        """What tells this database from others, at whatever address it answers."""
        return str(self.rows("CALL db.info() YIELD id RETURN id")[0]["id"])

    def read[T](self, work: Callable[[Transaction], T], hear: Collection[str] = ()) -> T:
        """Run `work` in a read transaction, and again if the connection drops. `hear` adds classes of notice."""
        with self._session(hear) as session:
            return session.execute_read(work)

    def write[T](self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in a write transaction. It is run again after a deadlock or if the connection drops."""
        with self._session() as session:
            return session.execute_write(work)

    def rows(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        return self.read(lambda tx: [dict(record) for record in tx.run(query, parameters)])

    def change(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        return self.write(lambda tx: [dict(record) for record in tx.run(query, parameters)])

    def require_room(self) -> None:
        if self._local:
            self._local.require_room()

    def attempt(self, query: str, **parameters: Any) -> None:
        """Run a query that need not succeed. It is not repeated, so it does not wait for a server that is gone."""
        with suppress(DatabaseError), self._session() as session:
            session.run(query, parameters).consume()

    @contextmanager
    def _session(self, hear: Collection[str] = ()) -> Iterator[neo4j.Session]:
        options: dict[str, Any] = {
            "database": self._name,
            "notifications_disabled_classifications": [kind for kind in QUIET if kind.name not in hear],
            "bookmark_manager": self._driver.execute_query_bookmark_manager,  # on a cluster, read our own writes
        }
        remedy = "Repeat the command, which starts it again." if self._local else "Once it runs, repeat the command."
        with (
            _explained("Lost the connection to Neo4j", remedy, self._local),
            _interruptible(self._driver.session(**options)) as session,
        ):
            yield session


def refusal(error: DatabaseError) -> str:
    """The last word of the code that Neo4j gave for this error, if it gave one."""
    return str(getattr(error.__cause__, "code", "")).rpartition(".")[2]


def require_version(version: str) -> None:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_VERSION:
        raise DatabaseError(
            f"The server is Neo4j {version}, and signrec needs {'.'.join(map(str, OLDEST_VERSION))} or later. "
            "Upgrade it, or unset NEO4J_URI to use the local server."
        )


@contextmanager
def _interruptible(session: neo4j.Session) -> Iterator[neo4j.Session]:
    """After Ctrl-C the driver reads on from the middle of a reply, and fails. If cancelled, it drops the connection."""
    try:
        with session:
            try:
                yield session
            except BaseException as error:
                if _interrupted(error):
                    raise asyncio.CancelledError from error
                raise
    except (Exception, asyncio.CancelledError) as error:
        if _interrupted(error):
            raise KeyboardInterrupt from None
        raise


def _interrupted(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, KeyboardInterrupt) or _interrupted(error.__context__))


@contextmanager
def _explained(unreachable: str, remedy: str, local: LocalServer | None) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError("A name or id holds bytes that are not UTF-8, so Neo4j cannot take it.") from error
    except exceptions.AuthError as error:
        raise DatabaseError("Neo4j refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.") from error
    except exceptions.Neo4jError as error:
        trouble = local and not isinstance(error, exceptions.ClientError) and local.trouble()
        hint = HINTS.get(str(error.code).rpartition(".")[2]) or trouble or ""
        raise DatabaseError(f"Neo4j refused: {str(error.message).rstrip('.')}. {hint}".rstrip()) from error
    except exceptions.DriverError as error:
        remedy = (local and local.trouble()) or remedy
        raise DatabaseError(f"{unreachable}: {' '.join(str(error).split()):.250}\n{remedy}") from error
