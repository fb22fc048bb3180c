"""signrec datasets, signrec drop"""

from typing import Annotated

import typer

from .options import FormatOption, opened
from .output import Format, say, show


def datasets(form: FormatOption = Format.table) -> None:
    """List the datasets, with their counts and last runs.

    Example: signrec datasets --format json
    """
    from signrec.graph import Store

    with Store.connect() as store:
        rows = store.datasets()
    if rows.empty and form is Format.table:
        say("There is no dataset yet. Try `signrec demo`.")
    else:
        show(rows, form)


def drop(
    name: Annotated[str, typer.Argument(help="The dataset.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a dataset from Neo4j.

    Example: signrec drop demo
    """
    with opened(name) as (store, _):
        if others := store.others_edges(name):
            listed = ", ".join(f"{count:,} {kind}" for kind, count in others.items())
            say(f"These relationships are not signrec's, but would go with its nodes: {listed}.")
        if not (yes or _confirmed(f"Delete {name!r}, with all its users, items, ratings and results?")):
            say("Nothing was dropped. To drop without being asked, add --yes.")
            raise typer.Exit(1)
        store.drop(name)
    say(f"Dropped {name}.")


def _confirmed(question: str) -> bool:
    try:
        return typer.confirm(question, err=True)
    except typer.Abort:  # as in a script, which has nobody to answer
        say("")
        return False
