"""A fitted model as a file: NumPy's zip of plain arrays, with one array that holds JSON."""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError
from .signed_graph import SignedGraph

Arrays = dict[str, NDArray[Any]]

FORMAT = 1
_PROPERTIES = {"users": ["user", "name"], "items": ["item", "title", "available"]}


class Saved(NamedTuple):
    name: str
    settings: dict[str, Any]
    graph: SignedGraph
    learned: Arrays


def write(path: Path, saved: Saved) -> None:
    """Whatever happens, `path` holds a whole model: the old one or the new."""
    nodes = {
        kind: {name: _cells(table[name]) for name in names if name in table}
        for (kind, names), table in zip(_PROPERTIES.items(), (saved.graph.users, saved.graph.items), strict=True)
    }
    about = {"format": FORMAT, "model": saved.name, "settings": saved.settings, **nodes}
    text = json.dumps(about, default=lambda value: value.item() if isinstance(value, np.generic) else str(value))
    arrays: dict[str, Any] = {"about": np.frombuffer(text.encode(), np.uint8), **nested("learned", saved.learned)}
    for kind, rows in saved.graph.edges.items():
        arrays |= nested(kind, {str(name): column.to_numpy() for name, column in rows.items()})
    if not path.parent.is_dir():
        raise InputError(f"Cannot save the model: there is no folder {path.parent}.")
    handle, draft = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, **arrays)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def read(path: Path) -> Saved:
    with _opened(path) as (about, members):
        arrays = dict(members)
        users, items = (pd.DataFrame(about[kind], dtype=object) for kind in _PROPERTIES)
        edges = {kind: pd.DataFrame(within(kind, arrays), copy=False) for kind in ("ratings", "links", "choices")}
        return Saved(about["model"], about["settings"], SignedGraph(users, items, edges), within("learned", arrays))


def users_in(path: Path) -> set[str]:
    """The ids of all whose data the file holds."""
    with _opened(path) as (about, _):
        return set(about["users"]["user"])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Mapping[str, NDArray[Any]]]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as members:
            about = json.loads(members["about"].tobytes())
            if about["format"] != FORMAT:
                raise InputError(
                    f"{path} holds a model in format {about['format']}, and this signrec knows format {FORMAT}. "
                    "Upgrade signrec, or fit the model again."
                )
            yield about, members
    except InputError:
        raise
    except zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError:
        raise DamagedModel(f"{path} is not a saved model, or it is damaged.") from None


class DamagedModel(InputError):
    """The file cannot be read as a model."""


def nested(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Arrays) -> Arrays:
    """Undo `nested`."""
    return {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def _cells(column: "pd.Series[Any]") -> list[Any]:
    return column.astype(object).where(column.notna(), None).tolist()
