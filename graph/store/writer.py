"""The one writer of a dataset: its claim, and transactions that commit once, and only under that claim."""

import itertools
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import DatabaseError
from ..progress import log
from .database import Database, Transaction, refusal

CLAIM_SECONDS = 10.0
LANES = 2  # transactions in flight at once

# Setting a property to itself takes the node's lock. It must be one that never changes, or an old value may come back.
_LOCKED = "MATCH (d:Dataset {name: $dataset}) SET d.format = d.format WITH d"
_EXPIRY = "d.writerExpires = datetime.realtime() + duration({seconds: $seconds})"
_TAKE = f"""
    {_LOCKED} WITH d, d.writer IS NULL OR d.writer = $token OR d.writerExpires < datetime.realtime() AS free
    CALL (d, free) {{
        WITH d WHERE free SET d.writer = $token, d.writerName = $holder, d.writerReceipts = [], {_EXPIRY}
    }}
    RETURN free, d.writerName AS holder"""
_RENEW = f"{_LOCKED} WHERE d.writer = $token SET {_EXPIRY}"
_RECEIPT = f"""
    {_RENEW} WITH d, $receipt IN d.writerReceipts AS repeated
    SET d.writerReceipts = d.writerReceipts[-1000..] + $receipt RETURN repeated"""
_RELEASE = f"{_LOCKED} WHERE d.writer = $token REMOVE d.writer, d.writerName, d.writerExpires, d.writerReceipts"


class _AlreadyCommitted(Exception):
    """The driver is repeating a transaction whose commit went through, but whose reply was lost."""


class Writer:
    """Writes to one dataset. Get one from `claim`."""

    def __init__(self, database: Database, dataset: str) -> None:
        self.database, self.dataset = database, dataset
        self.claim: dict[str, Any] = {"dataset": dataset, "token": secrets.token_hex(8), "seconds": CLAIM_SECONDS}
        self._receipts = itertools.count()

    def write(self, work: Callable[[Transaction], object]) -> None:
        """Commit `work` exactly once, provided that the claim is still ours."""
        self.database.require_room()
        receipt = next(self._receipts)

        def sealed(tx: Transaction) -> None:
            work(tx)
            # Last, so that the Dataset's lock is held only while the transaction commits.
            record = tx.run(_RECEIPT, self.claim, receipt=receipt).single()
            if record is None:
                raise DatabaseError(f"Another writer took over the dataset {self.dataset!r}. Repeat the command later.")
            if record["repeated"]:
                raise _AlreadyCommitted

        with suppress(_AlreadyCommitted):
            self.database.write(sealed)

    def run(self, query: str, **parameters: Any) -> None:
        """Commit one query, which is given `$dataset`."""
        self.write(lambda tx: tx.run(query, parameters, dataset=self.dataset).consume())

    def add(self, query: str, **parameters: Any) -> None:
        """`run` a query whose one MERGE is of nodes that are most likely new, which CREATE makes in half the time."""
        try:
            self.run(query.replace("MERGE", "CREATE"), **parameters)
        except DatabaseError as error:
            if refusal(error) != "ConstraintValidationFailed":
                raise
            self.run(query, **parameters)

    def each[T](self, function: Callable[[T], object], batches: Iterable[T]) -> None:
        """Call a function that writes on each batch, a few at a time. After a failure or Ctrl-C, no more begin."""
        stopped = threading.Event()

        def call(batch: T) -> None:
            try:
                if not stopped.is_set():
                    function(batch)
            except BaseException:
                stopped.set()
                raise

        with ThreadPoolExecutor(LANES) as pool:
            try:
                list(pool.map(call, batches))
            finally:
                stopped.set()


@contextmanager
def claim(database: Database, dataset: str) -> Iterator[Writer]:
    """Be the only writer of a dataset whose node exists. The claim of a killed writer runs out by itself."""
    writer = Writer(database, dataset)
    _take(writer)
    done = threading.Event()

    def renew() -> None:
        while not done.wait(CLAIM_SECONDS / 4):
            database.attempt(_RENEW, **writer.claim)  # the next write reports a failure

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield writer
    finally:
        done.set()
        database.attempt(_RELEASE, **writer.claim)
        renewing.join()


def lock(tx: Transaction, dataset: str) -> dict[str, Any]:
    """Keep signrec's other writes to a dataset from committing until `tx` ends, and give its format and state."""
    nodes = tx.run(f"{_LOCKED} RETURN d {{.format, .state}}", dataset=dataset).value()
    return dict(nodes[0]) if nodes else {}


def rows_between_commits(database: Database, dataset: str, query: str, **parameters: Any) -> list[dict[str, Any]]:
    """The rows of a query, which is given `$dataset`, at a moment when signrec is not committing to the dataset.

    Neo4j lets a reader see half of a commit. Each of ours holds the Dataset's lock, so taking it waits one out.
    """
    with suppress(DatabaseError):  # a read-only login cannot lock, but can still read
        return database.change(f"CALL () {{ {_LOCKED} FINISH }} {query}", dataset=dataset, **parameters)
    return database.rows(query, dataset=dataset, **parameters)


def _take(writer: Writer) -> None:
    me, deadline = f"process {os.getpid()} on {socket.gethostname()}", time.monotonic() + CLAIM_SECONDS * 1.1
    for attempt in itertools.count():
        rows = writer.database.change(_TAKE, **writer.claim, holder=me)
        if not rows:
            raise DatabaseError(f"The dataset {writer.dataset!r} has just been dropped.")
        if rows[0]["free"]:
            return
        busy = f"The dataset {writer.dataset!r} is being written by {rows[0]['holder']}."
        if time.monotonic() > deadline:
            raise DatabaseError(f"{busy} Repeat the command when that has finished.")
        if attempt == 0:
            log.info("%s Waiting up to %d s.", busy, CLAIM_SECONDS)
        time.sleep(0.25)
