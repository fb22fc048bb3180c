"""signrec score"""

from pathlib import Path
from typing import Annotated

import typer

from .options import BulkFormat, Columns, Dataset, Encoding, ModelName, Output, Sheet, opened
from .output import show


def score(
    pairs: Annotated[Path, typer.Argument(help="A file with the columns user and item, or - for standard input.")],
    dataset: Dataset = None,
    model: ModelName = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    form: BulkFormat = None,
    output: Output = None,
) -> None:
    """Score each user and item in a file. For one user, a higher score is a better item.

    Example: signrec score pairs.csv --output scores.csv
    """
    from signrec import algorithms
    from signrec.loaders import read_table

    rows = read_table(pairs, "pairs", None if columns is None else columns.split(","), encoding, sheet)
    with opened(dataset) as (store, name):
        scores = algorithms.score(store, name, rows, model)
    show(scores, form, output)
