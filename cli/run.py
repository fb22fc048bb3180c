"""signrec run"""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Dataset, Scheduler, assignments, opened
from .output import say

if TYPE_CHECKING:
    from signrec.algorithms import RunReport

MODEL_HELP = "blend (the default), sibrank, ltrw, ltrw-star, eigenrank, popular or item-mean."
USER_HELP = "Rewrite only this user's edges, from the saved model and with the last run's options. It can be repeated."


def run(
    dataset: Dataset = None,
    model: Annotated[str | None, typer.Option(help=MODEL_HELP, metavar="NAME")] = None,
    user: Annotated[list[str] | None, typer.Option(help=USER_HELP, metavar="ID")] = None,
    top: Annotated[
        int | None, typer.Option(help="The length of each list. Default: 20.", min=1, max=1_000_000, metavar="N")
    ] = None,
    include_known: Annotated[bool, typer.Option("--include-known", help="Also list rated and compared items.")] = False,
    settings: Annotated[list[str] | None, typer.Option("--set", help="A model's setting.", metavar="KEY=VALUE")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit a model and store its results. They are each user's RECOMMENDED and NEIGHBOUR edges.

    Examples: signrec run --top 50; signrec run --user 196; signrec run --model sibrank --set neighbourhood=200
    """
    from signrec import algorithms

    if user and (settings or scheduler):
        option = "--set" if settings else "--scheduler"
        raise typer.BadParameter("--user does not fit again. Give this to a run without it.", param_hint=option)
    chosen = algorithms.make_model(model, assignments(settings))
    with opened(dataset) as (store, name):
        start = time.perf_counter()
        if user:
            report = algorithms.update(store, name, user, model, top, include_known or None)
        else:
            report = algorithms.run(store, name, chosen, top or 20, include_known, scheduler=scheduler)
    tell(report, start, include_known)


def tell(report: RunReport, start: float, include_known: bool = False) -> None:
    from signrec.graph.progress import counted

    seconds = time.perf_counter() - start
    written = f"{counted(report.recommendations, 'recommendation')} and {counted(report.neighbours, 'neighbour')}"
    say(f"Ran {report.model.name} in {seconds:.1f} s: {written} for {counted(report.users, 'user')}.")
    short = f"{counted(report.short_lists, 'list is', 'lists are')} shorter than {report.top}, because items ran out."
    hint = "" if include_known else " To list items that the user has rated or compared too, add --include-known."
    say(short + hint if report.short_lists else f"No list is shorter than {report.top}.")
