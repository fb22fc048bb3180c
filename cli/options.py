"""What several commands share: options, and the store with its chosen dataset."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .output import Format, say

if TYPE_CHECKING:
    from signrec.graph import Store

Dataset = Annotated[str | None, typer.Option(help="Default: the only one other than demo, else demo.", metavar="NAME")]
ModelName = Annotated[str | None, typer.Option("--model", help="Default: that of the last run.", metavar="NAME")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.", case_sensitive=False)]
BulkFormat = Annotated[
    Format | None,
    typer.Option("--format", help="Default: json for a .json file, else csv.", case_sensitive=False),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file.", metavar="FILE", dir_okay=False)
]
Columns = Annotated[
    str | None,
    typer.Option(help="The header's names in our order, or our names in the file's order.", metavar="A,B,C"),
]
Encoding = Annotated[str | None, typer.Option(help="The text's encoding, such as cp1252 or utf-16.", metavar="NAME")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook that has several.", metavar="NAME")]
Scheduler = Annotated[str | None, typer.Option(help="Spread the work over this Dask cluster.", metavar="ADDRESS")]
ShareLabels = Annotated[
    bool, typer.Option("--share-labels", help="Go ahead though other nodes have labels such as User or Item.")
]


def assignments(settings: list[str] | None, option: str = "--set") -> dict[str, str]:
    """What some KEY=VALUE options say."""
    if wrong := [setting for setting in settings or [] if "=" not in setting]:
        raise typer.BadParameter(f"{wrong[0]!r} should be KEY=VALUE.", param_hint=option)
    return dict(setting.split("=", 1) for setting in settings or [])


@contextmanager
def opened(dataset: str | None) -> Iterator[tuple[Store, str]]:
    from signrec.graph import Store

    with Store.connect() as store:
        if dataset is None:
            dataset = store.default_dataset()
            say(f"Using the dataset {dataset}.")
        yield store, dataset
