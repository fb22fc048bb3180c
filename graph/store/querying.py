"""The rows of a user's own query, which may read the database and never write to it."""

from collections.abc import Mapping
from typing import Any

import neo4j
import pandas as pd

from ..errors import DatabaseError, InputError
from ..progress import log
from .database import Database, Transaction, refusal

_NOT_VALUES = neo4j.graph.Entity, neo4j.graph.Path, dict
_TIMES = neo4j.time.DateTime, neo4j.time.Date, neo4j.time.Time


def query_rows(database: Database, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    def read(tx: Transaction) -> tuple[list[str], list[list[Any]], neo4j.ResultSummary]:
        result = tx.run(query, dict(parameters))
        return list(result.keys()), result.values(), result.consume()

    if not query.strip():
        raise InputError("The query is empty.")
    try:
        names, rows, summary = database.read(read, hear=["UNRECOGNIZED"])
    except DatabaseError as error:
        if refusal(error) == "AccessMode":
            raise InputError("The query would write, and may only read. Nothing was changed.") from error
        raise
    for status in summary.gql_status_objects:
        if status.classification is neo4j.NotificationClassification.UNRECOGNIZED:  # most often a misspelt name
            log.warning("The query: %s", status.status_description.removeprefix("warn: "))
    return pd.DataFrame({name: _column(name, [row[n] for row in rows]) for n, name in enumerate(names)})


def _column(name: str, values: list[Any]) -> "pd.Series[Any]":
    """As Python's own objects, since a column of numbers with a gap would round long ids."""
    types = set(map(type, values))
    if any(issubclass(kind, _NOT_VALUES) for kind in types):
        raise InputError(f"The query's column {name!r} holds nodes, relationships or maps. Return their properties.")
    if not types.isdisjoint(_TIMES):
        values = [value.to_native() if isinstance(value, _TIMES) else value for value in values]
    return pd.Series(values, dtype=object)
