"""Read the part of a dataset that a few users' lists depend on, in milliseconds."""

from dataclasses import replace
from itertools import chain
from typing import Any

from ..errors import InputError
from ..signed_graph import SignedGraph
from .database import Database, Transaction
from .edges import FIND
from .fetching import TABLES, Columns, joined
from .reading import checked_graph, require_text_ids

_PEOPLE = f"""
    UNWIND $users AS key {FIND["User"]}
    RETURN elementId(n), [n.id, n.name],
        COLLECT {{ MATCH (n)-[:TRUSTS|DISTRUSTS]->(b:User {{dataset: $dataset}}) RETURN elementId(b) }},
        COLLECT {{ MATCH (n)-[:TRUSTS|DISTRUSTS]-(b:User {{dataset: $dataset}}) RETURN [b.id, b.name] }}"""
_EXISTING = f"UNWIND $items AS key {FIND['Item']} RETURN collect(key)"
# A link between two of the users has already come as an outgoing one.
_INCOMING = replace(
    TABLES["links"],
    start="target",
    edge="<-[r:TRUSTS|DISTRUSTS]-",
    ends={"source": "id"},
    condition="WHERE NOT elementId(b) IN $users",
)


def read_around(database: Database, dataset: str, users: list[str]) -> SignedGraph:
    people, items, tables = database.read(lambda tx: _fetch(tx, dataset, users))
    require_text_ids(database, dataset, "User", (id_ for id_, _ in people))
    require_text_ids(database, dataset, "Item", items)
    named = [{"id": id_, "name": name} for id_, name in dict(people).items()]
    return checked_graph(dataset, named, [{"id": id_} for id_ in set(items)], tables)


def _fetch(tx: Transaction, dataset: str, users: list[str]) -> tuple[list[Any], list[Any], dict[str, Columns]]:
    """The id and name of each person, the ids of the items, and the tables. The lists have repeats."""
    found = tx.run(_PEOPLE, dataset=dataset, users=users).values()
    for user in sorted(set(users) - {person[0] for _, person, _, _ in found})[:1]:
        raise InputError(f"There is no user {user!r} in the dataset {dataset!r}.")
    asked = list({row[0] for row in found})
    with_friends = list({*asked, *chain.from_iterable(row[2] for row in found)})
    people = [person for row in found for person in (row[1], *row[3])]

    ratings, choices = (TABLES[kind].fetch(tx, dataset, with_friends) for kind in ("ratings", "choices"))
    links = joined(*(table.fetch(tx, dataset, asked) for table in (TABLES["links"], _INCOMING)))
    items = ratings["item"].tolist()
    if compared := [*choices["winner"], *choices["loser"]]:
        items += tx.run(_EXISTING, dataset=dataset, items=compared).value()[0]
    return people, items, {"ratings": ratings, "links": links, "choices": choices}
