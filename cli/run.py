"""signrec run"""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Dataset, assignments, opened
from .output import say

if TYPE_CHECKING:
    from signrec.algorithms import Model
    from signrec.graph import Store


def run(
    dataset: Dataset = None,
    model: Annotated[
        str | None,
        typer.Option(help="sibrank (the default), ltrw, ltrw-star, eigenrank, popular or item-mean.", metavar="NAME"),
    ] = None,
    top: Annotated[int, typer.Option(help="The length of each list.", min=1, max=1_000_000, metavar="N")] = 20,
    include_known: Annotated[bool, typer.Option("--include-known", help="Also list rated and compared items.")] = False,
    settings: Annotated[list[str] | None, typer.Option("--set", help="A model's setting.", metavar="KEY=VALUE")] = None,
) -> None:
    """Fit a model and store its results. They are each user's RECOMMENDED and NEIGHBOUR edges.

    Example: signrec run --top 50 --set neighbourhood=200
    """
    from signrec.algorithms import make_model

    chosen = make_model(model, assignments(settings))
    with opened(dataset) as (store, name):
        run_and_report(store, name, chosen, top, include_known)


def run_and_report(store: "Store", dataset: str, model: "Model", top: int = 20, include_known: bool = False) -> None:
    from signrec import algorithms
    from signrec.graph.progress import counted

    start = time.perf_counter()
    report = algorithms.run(store, dataset, model, top, include_known)
    written = f"{counted(report.recommendations, 'recommendation')} and {counted(report.neighbours, 'neighbour')}"
    say(f"Ran {model.name} in {time.perf_counter() - start:.1f} s: {written} for {counted(report.users, 'user')}.")
    short = f"{counted(report.short_lists, 'list is', 'lists are')} shorter than {top}, because items ran out."
    hint = "" if include_known else " To list items that the user has rated or compared too, add --include-known."
    say(short + hint if report.short_lists else "No list is short.")
