"""signrec load ..."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Columns, Encoding, ShareLabels, Sheet
from .output import say

if TYPE_CHECKING:
    from signrec.graph import SignedGraph, Store

app = typer.Typer(
    no_args_is_help=True,
    help="Add a published data set, or a table of your own.",
    epilog="Example: signrec load ratings ratings.csv",
)


def _checked_budget(preferences: str | None) -> str | None:
    """A mistake should show before a long file is read."""
    if preferences is not None:
        from signrec.graph.store.preferences import parse_budget

        parse_budget(preferences)
    return preferences


Preferences = Annotated[
    str | None,
    typer.Option(
        help="How many of the choices that follow from ratings to store, for Cypher and Browser. No model needs them, "
        "and none loads fastest. Default: the dataset's last, at first 1000000.",
        metavar="all|none|EDGES",
        callback=_checked_budget,
    ),
]
SourceDataset = Annotated[str | None, typer.Option(help="Default: the source's name.", metavar="NAME")]
TABLES = {
    "ratings": "Add ratings or purchases. The columns are user, item, and optionally rating, at and count.",
    "choices": 'Add "A over B" choices. The columns are user, winner, loser, and optionally at.',
    "links": "Add trust and distrust. The columns are source, target, and optionally weight (below 0: distrust), at.",
    "items": "Add what is known of items. The columns are item, and any of title, genres, available and your own.",
}


@app.command(epilog="Example: signrec load movielens ml-100k")
def movielens(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A release to download, such as ml-100k; or its folder or archive.")],
    dataset: SourceDataset = None,
    encoding: Encoding = None,
    preferences: Preferences = None,
    share_labels: ShareLabels = False,
) -> None:
    """Add a MovieLens release, with titles and genres."""
    from signrec.loaders import movielens_name, read_movielens

    name = movielens_name(source) if dataset is None else dataset
    _load(context, source, name, read_movielens(source, encoding), preferences, share_labels)


@app.command(epilog="Example: signrec load epinions downloads/ratings_data.txt.bz2")
def epinions(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="The release's folder or archive, or either of its two files.")],
    dataset: SourceDataset = None,
    encoding: Encoding = None,
    preferences: Preferences = None,
    share_labels: ShareLabels = False,
) -> None:
    """Add Epinions or Extended Epinions, with trust and distrust."""
    from signrec.loaders import epinions_name, read_epinions

    name = epinions_name(path) if dataset is None else dataset
    _load(context, str(path), name, read_epinions(path, encoding), preferences, share_labels)


def table(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(help="CSV or other text, JSON Lines, Excel or Parquet. - is standard input.")
    ] = None,
    query: Annotated[
        str | None, typer.Option(help="Instead of a file, the rows of a query that only reads.", metavar="CYPHER")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Also remove what the source does not have.")] = False,
    dataset: Annotated[str, typer.Option(help="The dataset to add to.", metavar="NAME")] = "default",
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    preferences: Preferences = None,
    share_labels: ShareLabels = False,
) -> None:
    from signrec.graph import InputError, SignedGraph, Store
    from signrec.loaders import from_rows, read_table

    kind, names = str(context.info_name), None if columns is None else columns.split(",")
    if file is not None and query is None:
        rows, source = read_table(file, kind, names, encoding, sheet), "Standard input" if file == "-" else file
    elif query is not None and (file, encoding, sheet) == (None, None, None):
        with Store.connect() as store:
            rows, source = from_rows(store.query(query), kind, names), "The query"
    else:
        raise InputError("Give either a FILE, with its --encoding or --sheet if need be, or --query.")
    if rows.empty:
        raise InputError(f"{source} has no {kind}, so nothing was {'replaced' if replace else 'loaded'}.")
    graph = SignedGraph.from_frames(**{kind: rows})
    _load(context, file, dataset, graph, preferences, share_labels, [kind] if replace else [])


for kind, summary in TABLES.items():
    app.command(kind, help=summary, epilog=f"Example: signrec load {kind} {kind}.csv --dataset shop")(table)


def _load(
    context: typer.Context,
    source: str | None,
    dataset: str,
    graph: SignedGraph,
    budget: str | None,
    share: bool,
    replace: Sequence[str] = (),
) -> None:
    from signrec.graph import Store

    words = [*context.command_path.split(), *([source] if source else []), "--dataset", dataset]
    for option in ("query", "columns", "encoding", "sheet", "preferences"):
        words += [f"--{option}", value] if (value := context.params.get(option)) else []
    with Store.connect() as store:
        load_graph(store, dataset, graph, budget, share, shlex.join(words + ["--replace"] * bool(replace)), replace)


def load_graph(
    store: Store,
    dataset: str,
    graph: SignedGraph,
    budget: str | None,
    share: bool,
    command: str,
    replace: Sequence[str] = (),
) -> None:
    from signrec.graph.progress import counted

    report = store.load(dataset, graph, budget, share, command, replace)
    parts, removed = [], []
    for kind, tally in report.tallies.items():
        if total := tally.new + tally.changed + tally.kept:
            known = f" ({tally.new:,} new, {tally.changed:,} changed)" if tally.new < total else ""
            parts.append(counted(total, kind.removesuffix("s")) + known)
        if tally.removed:
            removed.append(counted(tally.removed, kind.removesuffix("s")))
    say(f"Loaded into {dataset}: {', '.join(parts)}.")
    if replace:
        say(f"Removed: {', '.join(removed) or 'nothing'}.")
    if report.withdrawn:
        say(f"Kept as unavailable: {counted(report.withdrawn, 'item')} with ratings, choices or something of yours.")
    if graph.set_aside:
        say(f"Set aside: {', '.join(f'{cause} ({rows:,})' for cause, rows in graph.set_aside.items())}.")
    if report.derived_total and ("ratings" in report.tallies or budget):
        stored, follow = report.derived_stored, f"{report.derived_total:,} choices that follow from ratings"
        if stored == report.derived_total:
            say(f"Stored all {follow}." if stored != 1 else "Stored the 1 choice that follows from ratings.")
        else:
            which = f": each user's pairs among their {report.derived_items:,} most-rated items" if stored else ""
            say(f"Stored {stored:,} of the {follow}{which}. They are only for Cypher to read: see --preferences.")
