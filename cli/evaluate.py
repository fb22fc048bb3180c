"""signrec evaluate"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Dataset, FormatOption, Scheduler, assignments, opened
from .output import Format, say, show

if TYPE_CHECKING:
    import pandas as pd

    from signrec.algorithms.evaluation import Figure


class By(StrEnum):
    random = "random"
    time = "time"


class Paper(StrEnum):
    sibrank = "sibrank"
    ltrw = "ltrw"


def evaluate(
    dataset: Dataset = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="One of ours, or package.module:Class. Repeat it. Default: all.", metavar="NAME"),
    ] = None,
    split: Annotated[By | None, typer.Option(help="Hold out at random (the default), or the latest.")] = None,
    test: Annotated[float | None, typer.Option(help="The share to hold out. Default: 0.3.", metavar="SHARE")] = None,
    given: Annotated[
        int | None, typer.Option(help="Train on N ratings of each user, and rank their others.", metavar="N", min=1)
    ] = None,
    top: Annotated[
        list[int] | None, typer.Option(help="A list length. Default: 20, or 3, 5 and 10 with --given.", metavar="N")
    ] = None,
    repeats: Annotated[int | None, typer.Option(help="Default: 1, or 5 with --paper.", metavar="N", min=1)] = None,
    seed: Annotated[int, typer.Option(help="Of the first split.", metavar="S", min=0)] = 0,
    settings: Annotated[list[str] | None, typer.Option("--set", help="A setting.", metavar="MODEL.KEY=VALUE")] = None,
    paper: Annotated[Paper | None, typer.Option(help="Repeat this paper's experiments.")] = None,
    save_splits: Annotated[
        Path | None, typer.Option(help="Write the splits and scores here.", metavar="DIR", file_okay=False)
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write a page of plots and tables.", metavar="FILE.html", dir_okay=False)
    ] = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """Compare models on held-out data. Nothing is written to Neo4j.

    Example: signrec evaluate --model ltrw --model sibrank --repeats 3
    """
    from signrec.algorithms import evaluation
    from signrec.algorithms.evaluation.compare import default_names
    from signrec.algorithms.evaluation.figures import verdict

    protocol = {"split": split, "test": test, "given": given, "top": top, "save_splits": save_splits}
    protocol = {name: value for name, value in protocol.items() if value is not None}
    if paper and (fixed := [*protocol, *["model"] * bool(models), *["scheduler"] * bool(scheduler)]):
        raise typer.BadParameter(
            f"the paper's experiments are fixed, so leave out --{fixed[0].replace('_', '-')}.", param_hint="--paper"
        )
    if report and not report.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {report.parent}.", param_hint="--report")
    with opened(dataset) as (store, name):
        graph = store.read(name)

    if paper:
        figures = evaluation.reproduce(graph, paper, repeats or 5, seed, _by_model(settings, [paper])[paper])
        _show_figures(figures, form)
    else:
        names = [model if ":" in model else model.lower() for model in models or default_names(graph)]
        chosen = _by_model(settings, [*names, "popular", "item-mean"])
        made = {model: evaluation.load_model(model, values) for model, values in chosen.items()}
        table = evaluation.evaluate(graph, made, repeats=repeats or 1, seed=seed, scheduler=scheduler, **protocol)  # type: ignore[arg-type]
        show(_readable(table) if form is Format.table else table, form)
        say(verdict(table))
        figures = evaluation.comparison_figures(table, verdict(table))
    if report:
        evaluation.write_report(report, f"The {paper} paper on {name}" if paper else f"Models on {name}", figures)
        say(f"Wrote {report}.")


def _by_model(settings: list[str] | None, models: list[str]) -> dict[str, dict[str, str]]:
    chosen: dict[str, dict[str, str]] = {model: {} for model in models}
    for target, value in assignments(settings).items():
        model, _, key = target.rpartition(".")
        if model not in chosen and (model := model.lower()) not in chosen:
            raise typer.BadParameter(
                f"{target!r} should be MODEL.KEY, with one of the models {', '.join(chosen)}.", param_hint="--set"
            )
        chosen[model][key] = value
    return chosen


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Each deviation beside its mean."""
    from signrec.algorithms.evaluation.figures import with_deviation

    shown = table[[name for name in table.columns if not name.endswith(" sd")]].copy()
    for name in shown.columns[1:-2]:
        shown[name] = list(map(with_deviation, table[name], table.get(f"{name} sd", [None] * len(table)), strict=True))
    shown["seconds"] = table["seconds"].map("{:.1f}".format)
    shown["p"] = table["p"].map(lambda p: "<0.001" if p < 0.001 else f"{p:.3f}", na_action="ignore")
    return shown.rename(columns={"p": "p vs next"})


def _show_figures(figures: list[Figure], form: Format) -> None:
    import pandas as pd

    if form is not Format.table:
        rows = pd.concat({figure.title: figure.points for figure in figures}, names=["figure", "row"])
        show(rows.reset_index("figure").reset_index(drop=True), form)
        for figure in figures:
            say(f"{figure.title}. {figure.note}")
        return
    for figure in figures:
        print(f"\n{figure.title}. {figure.note}".rstrip())
        show(figure.table(deviations=not figure.x).reset_index(names=["", figure.x][: 1 + bool(figure.x)]), form)
