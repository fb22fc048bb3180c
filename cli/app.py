"""The tree of commands, and the one place where an error becomes a message."""

import atexit
import gc
import logging
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from . import datasets, db, demo, evaluate, explain, export, load, recommend, run, score
from .output import say

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # a mistake in the options is a line like any other error, not a box
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
for command in (
    demo.demo,
    run.run,
    recommend.recommend,
    recommend.neighbours,
    explain.explain,
    score.score,
    export.export,
    evaluate.evaluate,
    datasets.datasets,
    datasets.drop,
):
    app.command()(command)
app.add_typer(load.app, name="load")
app.add_typer(db.app, name="db")


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"signrec {version('signrec')}")
        raise typer.Exit


@app.callback(epilog="Start with: signrec demo")
def signrec(_: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_version)] = False) -> None:
    """Recommendations from what people prefer and whom they trust, as a signed graph in Neo4j."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main(arguments: Sequence[str] | None = None) -> None:
    # Seeking cycles among the libraries' objects, on import and at the exit, would be a third of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("signrec")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    logging.getLogger("neo4j").addHandler(logging.NullHandler())  # the driver's retries are not the user's concern
    try:
        app(arguments, prog_name="signrec")
    except Exception as error:
        from signrec.graph import SignrecError

        if not isinstance(error, SignrecError | OSError | MemoryError):
            raise
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)
        say(f"Error: {cause or 'out of memory'}")
        sys.exit(1)
