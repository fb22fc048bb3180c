"""Datasets as wholes: the schema that they share, their state, and their list."""

import json
import shlex
from typing import Any

import pandas as pd

from ..errors import InputError
from .database import Database
from .writer import Writer

FORMAT = 1
KEYS = {
    "Dataset": "n.name",
    "User": "(n.dataset, n.id)",
    "Item": "(n.dataset, n.id)",
    "Preference": "(n.dataset, n.winner, n.loser)",
}
MEMBERS = "User", "Item", "Preference", "Run"
_OURS = "d.format IS :: INTEGER NOT NULL"  # other software may have Dataset nodes too


def names(database: Database) -> list[str]:
    """Every dataset, also one that was made in Cypher and has no Dataset node yet."""
    query = f"""
        MATCH (d:Dataset) WHERE {_OURS} RETURN d.name AS name
        UNION MATCH (u:User) WHERE u.dataset IS :: STRING NOT NULL RETURN u.dataset AS name"""
    return sorted(row["name"] for row in database.rows(query))


def describe(database: Database, dataset: str) -> dict[str, Any]:
    """The properties of a Dataset node: none, if it has no node of ours."""
    query = f"MATCH (d:Dataset {{name: $dataset}}) WHERE {_OURS} RETURN properties(d) AS node"
    rows = database.rows(query, dataset=dataset)
    node: dict[str, Any] = rows[0]["node"] if rows else {}
    if node.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"The dataset {dataset!r} has the format {node['format']!r}, and this signrec knows format {FORMAT}. "
            "Upgrade signrec, or choose another dataset."
        )
    return node


def require(database: Database, dataset: str) -> dict[str, Any]:
    """`describe` a dataset that must exist."""
    node = describe(database, dataset)
    if not node and dataset not in (known := names(database)):
        raise InputError(f"There is no dataset {dataset!r}. The database has: {', '.join(known) or 'none'}.")
    return node


def require_ready(database: Database, dataset: str) -> None:
    node = require(database, dataset)
    require_not_dropping(dataset, node)
    if commands := dict.fromkeys(_unfinished(node).values()):
        raise InputError(f"A load into {dataset!r} has not finished. Complete it with: {' and '.join(commands)}")


def require_not_dropping(dataset: str, node: dict[str, Any]) -> None:
    if node.get("state") == "dropping":
        raise InputError(f"The dataset {dataset!r} is partly dropped. Finish with: signrec drop {shlex.quote(dataset)}")


def require_own_labels(database: Database, dataset: str) -> None:
    """Refuse to start a dataset among nodes that have our labels and mean something else, unless once allowed."""
    if database.rows("MATCH (d:Dataset) WHERE d.sharesLabels RETURN 1 LIMIT 1"):
        return
    tests = [f"EXISTS {{ MATCH (n:{label}) WHERE n.dataset IS NULL }} AS {label}" for label in MEMBERS]
    tests.append("EXISTS { MATCH (d:Dataset) WHERE d.name IS NULL OR NOT d.name IN $ours } AS Dataset")
    found = database.rows(f"RETURN {', '.join(tests)}", ours=[dataset, *names(database)])[0]
    if labels := [f":{label}" for label, used in found.items() if used]:
        raise InputError(
            f"This database already uses {' and '.join(labels)} for nodes that are not signrec's. signrec would "
            "leave them alone, but your queries on those labels would also match its nodes. To go ahead, add "
            "--share-labels (in Python, share_labels=True); or choose another database with NEO4J_DATABASE."
        )


def create(database: Database, dataset: str, shares_labels: bool = False) -> None:
    """Make the constraints and the Dataset node, where they are missing."""
    if not describe(database, dataset):
        _require_free_name(database, dataset)
    existing = {row["name"] for row in database.rows("SHOW CONSTRAINTS YIELD name")}
    for label, key in KEYS.items():
        if (name := f"signrec_{label.lower()}") not in existing:
            database.change(f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE {key} IS UNIQUE")
    database.change(
        """MERGE (d:Dataset {name: $dataset})
        SET d.format = $format, d.state = coalesce(d.state, 'ready'),
            d.sharesLabels = coalesce(d.sharesLabels, $shares)""",
        dataset=dataset,
        format=FORMAT,
        shares=shares_labels or None,
    )


def _require_free_name(database: Database, dataset: str) -> None:
    if not dataset.strip() or len(dataset) > 200:
        raise InputError("A dataset's name must have from 1 to 200 characters.")
    # A node made in Cypher is the dataset's own if it is bare, or if users already belong to it.
    for node in database.rows("MATCH (d:Dataset {name: $dataset}) RETURN keys(d) AS keys", dataset=dataset):
        if node["keys"] != ["name"] and ("format" in node["keys"] or dataset not in names(database)):
            raise InputError(f"The Dataset node named {dataset!r} is not signrec's. Give your dataset another name.")


def mark_loading(writer: Writer, kinds: list[str], command: str | None) -> None:
    """Record that `command` has begun to load these kinds of table, or with None, that they are complete."""
    node = describe(writer.database, writer.dataset)
    require_not_dropping(writer.dataset, node)
    unfinished = {kind: by for kind, by in (_unfinished(node) | dict.fromkeys(kinds, command)).items() if by}
    writer.run(
        "MATCH (d:Dataset {name: $dataset}) SET d.state = $state, d.unfinished = $unfinished",
        state=f"loading {', '.join(unfinished)}" if unfinished else "ready",
        unfinished=json.dumps(unfinished) if unfinished else None,
    )


def _unfinished(node: dict[str, Any]) -> dict[str, str]:
    return dict(json.loads(node.get("unfinished", "{}")))


def summaries(database: Database) -> pd.DataFrame:
    """Each dataset's state, its counts, and its last finished run."""
    edges = {
        "ratings": "RATED",
        "choices": "AGREES|DISAGREES",
        "trust": "TRUSTS",
        "distrust": "DISTRUSTS",
        "derived": "RATES_FOR|RATES_AGAINST",
    }
    sums = ", ".join(f"sum(COUNT {{ (u)-[:{types}]->() }}) AS {name}" for name, types in edges.items())
    query = f"""
        CALL () {{ MATCH (u:User {{dataset: $dataset}}) RETURN count(u) AS users, {sums} }}
        OPTIONAL MATCH (d:Dataset {{name: $dataset}})
        OPTIONAL MATCH (r:Run {{dataset: $dataset}}) WHERE r.finished IS NOT NULL
        RETURN $dataset AS dataset, coalesce(d.state, 'ready') AS state, users,
            COUNT {{ (:Item {{dataset: $dataset}}) }} AS items, {", ".join(edges)},
            r.model AS model,
            CASE WHEN r IS NOT NULL THEN toString(datetime.truncate('second', r.finished)) END AS last_run
        ORDER BY r.partial IS NULL DESC, r.finished DESC LIMIT 1"""
    rows = [database.rows(query, dataset=name)[0] for name in names(database)]
    return pd.DataFrame(rows, columns=["dataset", "state", "users", "items", *edges, "model", "last_run"])
