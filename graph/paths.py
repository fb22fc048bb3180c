"""The Cypher that draws an explanation in Neo4j Browser."""

import json
import re
from collections.abc import Mapping
from typing import Any

# Each row of $evidence names some people and some other items. Every edge between them, the user and the item is drawn.
EVIDENCE = """\
MATCH (user:User {dataset: $dataset, id: $user})
MATCH (item:Item {dataset: $dataset, id: $item})
RETURN user, item, COLLECT {
  UNWIND $evidence AS row
  MATCH (person:User {dataset: $dataset}) WHERE person.id IN row.people + $user
  CALL (user, person, row) {
    MATCH path = (user)-[:TRUSTS|DISTRUSTS|NEIGHBOUR]-(person) RETURN path
    UNION
    UNWIND row.items + $item AS id
    MATCH path = (person)-[:RATED]->(:Item {dataset: $dataset, id: id}) RETURN path
    UNION
    UNWIND row.items + $item AS id
    MATCH path = (person)-[:AGREES|DISAGREES]->(:Preference)-[:WINNER|LOSER]->(:Item {dataset: $dataset, id: id})
    RETURN path
  }
  RETURN DISTINCT path
} AS paths"""


def for_browser(query: str, parameters: Mapping[str, Any]) -> str:
    """The query with its parameters written in. Given `:param` and a query together, Browser draws nothing."""
    return re.sub(r"\$(\w+)", lambda name: _literal(parameters[name[1]]), query)


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {_literal(inner)}' for key, inner in value.items())}}}"
    return f"[{', '.join(map(_literal, value))}]" if isinstance(value, list) else json.dumps(value)
