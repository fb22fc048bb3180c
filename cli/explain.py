"""signrec explain"""

import json
from typing import Annotated

import typer

from .options import Dataset, FormatOption, ModelName, opened
from .output import Format, say, show

NAMED = 4  # people in each row of the table


def explain(
    user: Annotated[str, typer.Argument(help="The user's id.")],
    item: Annotated[str, typer.Argument(help="The id of any item, recommended or not.")],
    dataset: Dataset = None,
    model: ModelName = None,
    form: FormatOption = Format.table,
) -> None:
    """Print the evidence for and against one item. A Cypher query draws it in Neo4j Browser.

    Example: signrec explain 196 50
    """
    from signrec import algorithms
    from signrec.graph.paths import for_browser
    from signrec.graph.progress import printable

    with opened(dataset) as (store, name):
        found = algorithms.explain(store, name, user, item, model)
    rows = found.evidence
    if form is Format.json:
        print(json.dumps({**vars(found), "evidence": rows.to_dict("records")}, indent=2))
    elif form is Format.csv:
        show(rows.assign(people=rows["people"].map("|".join), items=rows["items"].map("|".join)), form)
    else:
        say(printable(f"{found.title} for {found.user}: score {found.score:.4f}"))
        if rows.empty:
            say("There is no evidence either way: nobody has rated or compared it.")
            return
        people = [", ".join(ids[:NAMED]) + ", ..." * (len(ids) > NAMED) for ids in rows["people"]]
        show(rows[["side", "text"]].rename(columns={"text": "evidence"}).assign(people=people), form)
        print(f"\nTo draw it, paste this into `signrec db browser`:\n\n{for_browser(found.cypher, found.parameters)}")
