"""The Store: what the rest of signrec, and Python users, ask of Neo4j."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

import neo4j
import pandas as pd

from ..errors import InputError
from ..repeats import KEYS
from ..server import LocalServer
from ..signed_graph import SignedGraph
from ..tables import Ids, as_id, as_ids
from . import datasets, dropping, lists, loading
from .around import read_around
from .constraints import require_no_conflict, require_storable
from .database import Database, chosen_endpoint, open_driver
from .edges import Edge
from .items import listable, matching
from .model_files import ModelFiles
from .preferences import Budget, parse_budget, refresh_view
from .querying import query_rows
from .reading import read_graph
from .replacing import replaced_kinds
from .runs import Run, last_run
from .writer import Writer, claim


class Store:
    """The datasets of one Neo4j database. `Store(driver, database)` borrows a driver, and never closes it."""

    def __init__(self, driver: neo4j.Driver, database: str | None = None, *, _local: LocalServer | None = None) -> None:
        self._database = Database(driver, database, _local)
        self._own_driver: neo4j.Driver | None = None

    @classmethod
    def connect(cls) -> Self:
        """Connect to the server that NEO4J_URI names, or else to the local one, starting it if need be."""
        chosen, local = chosen_endpoint(), LocalServer()
        driver = open_driver(endpoint := chosen or local.start())
        try:
            store = cls(driver, endpoint.database, _local=None if chosen else local)
        except BaseException:
            driver.close()
            raise
        store._own_driver = driver
        return store

    def close(self) -> None:
        if self._own_driver:
            self._own_driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def version(self) -> str:
        """The server's version."""
        return self._database.version

    def datasets(self) -> pd.DataFrame:
        """One row for each dataset, with its state, counts and last run."""
        return datasets.summaries(self._database)

    def default_dataset(self) -> str:
        """The only dataset other than `demo`, or `demo` if there is no other."""
        names = datasets.names(self._database)
        if not names:
            raise InputError("There is no dataset yet. Try `signrec demo`, or `signrec load movielens ml-100k`.")
        candidates = [name for name in names if name != "demo"] or names
        if len(candidates) > 1:
            raise InputError(f"There are several datasets. Choose one with --dataset: {', '.join(names)}.")
        return candidates[0]

    def read(self, dataset: str, kinds: Collection[str] = tuple(KEYS)) -> SignedGraph:
        """The dataset as it is now, with every edit that was made in Cypher: its nodes, and these kinds of edges."""
        wanted = {kinds} if isinstance(kinds, str) else set(kinds)
        for kind in sorted(wanted - KEYS.keys())[:1]:
            raise InputError(f"There is no kind of edges {kind!r}. The kinds are: {', '.join(KEYS)}.")
        datasets.require_ready(self._database, dataset)
        return read_graph(self._database, dataset, tuple(kind for kind in KEYS if kind in wanted))

    def read_around(self, dataset: str, users: Ids) -> SignedGraph:
        """What these users' lists depend on, as it is now. Its items have ids alone.

        That is their ratings, choices and links in both directions, and the ratings and choices of those they link to.
        """
        datasets.require_ready(self._database, dataset)
        return read_around(self._database, dataset, as_ids(users).tolist())

    def listable(self, dataset: str, items: Ids, users: Ids) -> tuple[set[str], set[str]]:
        """Those of these items that exist and are available, and those of these users that exist."""
        return listable(self._database, dataset, as_ids(items).tolist(), as_ids(users).tolist())

    def items_where(self, dataset: str, conditions: Mapping[str, str]) -> list[str]:
        """The available items that meet every condition, such as `{"genres": "comedy", "year": "1995"}`.

        A value matches a whole property, a member of a list, or a part between `|`, in any letter case.
        """
        datasets.require(self._database, dataset)
        return matching(self._database, dataset, conditions)

    def load(
        self,
        dataset: str,
        graph: SignedGraph,
        preferences: Budget | str | None = None,
        share_labels: bool = False,
        command: str = "the same call of Store.load",
        replace: bool | Collection[str] = False,
    ) -> loading.LoadReport:
        """Add a graph to a dataset, which is created if it is new. Loading the same graph again changes nothing.

        `preferences` is how many derived choices to store: "all", "none" or a number. The default is what the
        dataset was last given, and at first a million. If the load is cut short, `command` is named as the remedy.

        `replace` names the kinds of table, such as ["ratings", "items"], that are to become equal to the graph's.
        True means each kind that the graph has.
        """
        budget = None if preferences is None else parse_budget(preferences)
        replaced = replaced_kinds(graph, replace)
        require_storable(graph)
        require_no_conflict(self._database, dataset, graph)
        if not share_labels and not datasets.describe(self._database, dataset):
            datasets.require_own_labels(self._database, dataset)
        with self._claim(dataset, share_labels) as writer:
            return loading.load(writer, graph, budget, command, replaced)

    def query(self, cypher: str, **parameters: Any) -> pd.DataFrame:
        """The rows of a query of your own, in a transaction that cannot write."""
        return query_rows(self._database, cypher, parameters)

    def others_edges(self, dataset: str) -> dict[str, int]:
        """Count by type the relationships that are not the dataset's, but that `drop` would delete."""
        datasets.require(self._database, dataset)
        return dropping.others_edges(self._database, dataset)

    def drop(self, dataset: str) -> None:
        """Delete a dataset's nodes, with every relationship that they have."""
        datasets.require(self._database, dataset)
        with self._claim(dataset) as writer:
            dropping.drop(writer)

    @contextmanager
    def run(self, dataset: str, model: str, settings: Mapping[str, Any], **facts: Any) -> Iterator[Run]:
        """Claim a dataset, read it, and record a Run that finishes when the block does."""
        datasets.require(self._database, dataset)
        require_no_conflict(self._database, dataset)
        with self._claim(dataset) as writer:
            run = Run(writer, self.read(dataset), model, settings, facts)
            yield run
            run.finish()
            refresh_view(writer, run.graph)

    def write_lists(
        self, dataset: str, model: str, users: Ids, recommendations: pd.DataFrame, neighbours: pd.DataFrame
    ) -> None:
        """Replace these users' edges with the rows of a model's `recommend` and `neighbours`, even during a run."""
        lists.write_lists(self._database, dataset, model, as_ids(users).tolist(), recommendations, neighbours)

    def model_file(self, dataset: str, run_id: str) -> Path:
        """Where the model of a Run is saved, if it is."""
        return ModelFiles(self._database, dataset).path(run_id)

    def last_run(self, dataset: str, model: str | None = None) -> dict[str, Any] | None:
        """The properties of the last finished Run, of one model or of any."""
        return last_run(self._database, dataset, model)

    def recommendations(self, dataset: str, user: object = None, model: str | None = None) -> pd.DataFrame:
        """The stored lists of one user, or of all, as user, item, rank, score, title, reason."""
        return self._lists(dataset, lists.RECOMMENDED, model, user)

    def overall(self, dataset: str, model: str | None = None) -> pd.DataFrame:
        """The stored list for someone unknown, as item, rank, score, title, reason."""
        return self._lists(dataset, lists.OVERALL, model, dataset).drop(columns="user")

    def neighbours(self, dataset: str, user: object = None, model: str | None = None) -> pd.DataFrame:
        """The stored neighbours of one user, or of all, as user, neighbour, rank, similarity, name."""
        return self._lists(dataset, lists.NEIGHBOUR, model, user)

    def _lists(self, dataset: str, edge: Edge, model: str | None, key: object) -> pd.DataFrame:
        return lists.read_lists(self._database, dataset, edge, model, None if key is None else as_id(key))

    def _claim(self, dataset: str, share_labels: bool = False) -> AbstractContextManager[Writer]:
        self._database.require_room()
        datasets.create(self._database, dataset, share_labels)
        return claim(self._database, dataset)
