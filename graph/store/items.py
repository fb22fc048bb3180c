"""Which items may be listed now."""

from collections.abc import Mapping

from ..errors import InputError
from ..tables import FLAGS, as_id
from .database import Database
from .edges import FIND
from .reading import MARKS

_HIDDEN = "dataset", *MARKS


def listable(database: Database, dataset: str, items: list[str], users: list[str]) -> tuple[set[str], set[str]]:
    query = f"""RETURN
        COLLECT {{ UNWIND $items AS key {FIND["Item"]} RETURN [key, n.available] }} AS items,
        COLLECT {{ UNWIND $users AS key {FIND["User"]} RETURN key }} AS users"""
    found = database.rows(query, dataset=dataset, items=items, users=users)[0]
    return {id_ for id_, flag in found["items"] if _is_available(flag)}, set(found["users"])


def matching(database: Database, dataset: str, conditions: Mapping[str, str]) -> list[str]:
    query = """MATCH (n:Item {dataset: $dataset})
        WITH n.available AS flag, [key IN $keys | n[key]] AS values, collect(n.id) AS ids
        RETURN collect([ids, flag, values]) AS alike"""
    alike = database.rows(query, dataset=dataset, keys=list(conditions))[0]["alike"]
    for position, key in enumerate(conditions):
        if all(values[position] is None for _, _, values in alike):
            query = "MATCH (n:Item {dataset: $dataset}) UNWIND keys(n) AS key RETURN DISTINCT key ORDER BY key"
            keys = [row["key"] for row in database.rows(query, dataset=dataset) if row["key"] not in _HIDDEN]
            raise InputError(f"No item of {dataset!r} has {key!r}. Its items have: {', '.join(keys) or 'nothing'}.")
    wanted = [str(value).strip().casefold() for value in conditions.values()]
    return sorted(
        as_id(id_)
        for ids, flag, values in alike
        if _is_available(flag) and all(word in _spellings(value) for word, value in zip(wanted, values, strict=True))
        for id_ in ids
    )


def _is_available(flag: object) -> bool:
    return flag is None or FLAGS.get(str(flag).lower(), True)


def _spellings(value: object) -> set[str]:
    """Each text that a property matches."""
    if isinstance(value, list):
        return set().union(*map(_spellings, value))
    texts = [] if value is None else [as_id(value), str(value), *str(value).split("|")]
    return {text.strip().casefold() for text in texts}
