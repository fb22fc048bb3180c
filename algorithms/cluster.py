"""Where the parts of a job run: in this process, or on a Dask cluster's workers. It is the same function either way."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from signrec.graph import InputError, SignrecError
from signrec.graph.progress import log, progress

CONNECT_SECONDS = 10


class Workers:
    """This process, whose own threads share each part."""

    fewest_parts = 1  # into which a job should be cut

    def map[S, T, R](self, function: Callable[[S, T], R], shared: S, parts: Sequence[T]) -> Iterator[R]:
        """`function(shared, part)` for each part, in order."""
        return (function(shared, part) for part in parts)


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self._client = client
        if not (threads := sum(client.nthreads().values())):
            log.info("The cluster has no worker yet. The work waits for one.")
        self.fewest_parts = 8 * max(threads, 1)

    def map[S, T, R](self, function: Callable[[S, T], R], shared: S, parts: Sequence[T]) -> Iterator[R]:
        from distributed import KilledWorker

        # As the result of a task, `shared` goes to each worker once. Unlike scattered data, it outlives any of them.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that it is large
            sent = self._client.submit(_same, shared, pure=False)
        waiting = [self._client.submit(function, sent, part, pure=False) for part in parts]
        try:
            while waiting:
                with progress(f"Waiting for part {len(parts) - len(waiting) + 1} of {len(parts)}"):
                    result = waiting.pop(0).result()
                yield result
        except KilledWorker as error:
            raise SignrecError("Workers keep dying on the same part of the job. Give each more memory.") from error


@contextmanager
def workers(scheduler: str | None) -> Iterator[Workers]:
    """Those of the Dask scheduler at this address, or without one, this process."""
    if scheduler is None:
        yield Workers()
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Install signrec with its extra: pip install ".[dask]"') from None
    try:
        if ":" not in scheduler:
            raise ValueError(scheduler)
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        example = "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        raise InputError(f"No Dask scheduler answers at {scheduler!r}. {example}") from error
    with client:
        yield Cluster(client)


def _same[T](value: T) -> T:
    return value
