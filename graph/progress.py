"""Word of long work: messages go to the `signrec` logger, and bars to standard error when it is a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("signrec")


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs, and give the function that advances it."""
    if total == 0 or not (sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return

    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    columns = label, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda amount: bar.advance(task, amount)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 user`, `1,200 users`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
