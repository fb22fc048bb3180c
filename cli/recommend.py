"""signrec recommend, signrec neighbours"""

from typing import Annotated

import typer

from .options import Dataset, FormatOption, ModelName, assignments, opened
from .output import Format, say, show


def recommend(
    user: Annotated[str | None, typer.Argument(help="Leave out for the overall list, for someone unknown.")] = None,
    dataset: Dataset = None,
    model: ModelName = None,
    where: Annotated[
        list[str] | None, typer.Option(help="A full list of the items with this property.", metavar="KEY=VALUE")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Print a user's stored recommendations.

    Example: signrec recommend 196 --where genres=Comedy
    """
    conditions = [assignments([condition], "--where") for condition in where or []]
    with opened(dataset) as (store, name):
        if conditions:
            from signrec.algorithms import recommend_among

            first, *others = (set(store.items_where(name, condition)) for condition in conditions)
            rows = recommend_among(store, name, user, first.intersection(*others), model)
        else:
            rows = store.overall(name, model) if user is None else store.recommendations(name, user, model)
    if rows.empty and conditions:
        say(f"No item with {' and '.join(where or [])} is left to recommend.")
    elif rows.empty:
        say("The list is empty: the last run had no item left to recommend, or lacked this user (see run --user).")
    show(rows[["rank", "item", "title", "score", "reason"]] if form is Format.table else rows, form)


def neighbours(
    user: Annotated[str, typer.Argument(help="The user's id.")],
    dataset: Dataset = None,
    model: ModelName = None,
    form: FormatOption = Format.table,
) -> None:
    """Print the people whose taste is nearest to a user's.

    Example: signrec neighbours 196
    """
    with opened(dataset) as (store, name):
        rows = store.neighbours(name, user, model)
    if rows.empty:
        say("The last run found no neighbour for this user.")
    show(rows[["rank", "neighbour", "name", "similarity"]] if form is Format.table else rows, form)
