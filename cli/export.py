"""signrec export"""

from enum import StrEnum
from typing import Annotated

import typer

from .options import BulkFormat, Dataset, ModelName, Output, opened
from .output import show


class Table(StrEnum):
    recommendations = "recommendations"
    neighbours = "neighbours"
    ratings = "ratings"
    links = "links"
    choices = "choices"
    items = "items"


def export(
    table: Annotated[Table, typer.Argument(help="What to write.")],
    dataset: Dataset = None,
    model: ModelName = None,
    form: BulkFormat = None,
    output: Output = None,
) -> None:
    """Write out a whole table of a dataset.

    Example: signrec export recommendations --output lists.csv
    """
    with opened(dataset) as (store, name):
        if table in (Table.recommendations, Table.neighbours):
            rows = getattr(store, table)(name, model=model)
        else:
            rows = getattr(store.read(name, [] if table is Table.items else [table]), table)
    if table is Table.items and "genres" in rows:
        rows = rows.assign(genres=rows["genres"].map("|".join, na_action="ignore"))
    show(rows, form, output)
