"""The choices that follow from ratings, and how many of them fit a budget.

They grow with the square of a user's ratings, so the store may keep only the pairs among each user's
N most-rated items. No model reads them: they are there to be queried and drawn.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .signed_graph import SignedGraph

CHUNK_EDGES = 2_000_000


class DerivedChoices:
    """The view of a graph that has at most `budget` edges. None is no limit."""

    def __init__(self, graph: SignedGraph, budget: int | None) -> None:
        rated = graph.edges["ratings"].dropna(subset="rating")[["user", "item", "rating"]]
        rated = rated.assign(raters=rated.groupby("item")["user"].transform("size"))
        rated = rated.sort_values(["user", "raters", "item"], ascending=[True, False, True], ignore_index=True)
        rated["place"] = rated.groupby("user").cumcount()
        self._graph, self._rated = graph, rated

        # Each rating adds an edge to every earlier one of that user, but for equal ratings and stated choices.
        added = rated["place"] - rated.groupby(["user", "rating"]).cumcount()
        by_place = np.bincount(rated["place"], added).astype(np.int64)
        stated = graph.edges["choices"].merge(rated, left_on=["user", "first"], right_on=["user", "item"])
        stated = stated.merge(rated, left_on=["user", "second"], right_on=["user", "item"]).query(
            "rating_x != rating_y"
        )
        by_place -= np.bincount(np.maximum(stated["place_x"], stated["place_y"]), minlength=len(by_place))
        sizes = np.concatenate([[0], by_place.cumsum()])

        #: N, the number of each user's items whose pairs are in the view
        self.items = len(by_place) if budget is None else int(np.searchsorted(sizes, budget, "right")) - 1
        #: How many edges the view has, and how many the whole would have
        self.stored, self.total = int(sizes[self.items]), int(sizes[-1])

    def fingerprints(self) -> list[str | None]:
        """For each user, a digest of what their part of the view is made from, or None if it has no part."""
        graph, choices = self._graph, self._graph.edges["choices"]
        rated = self._rated[self._rated["place"] < (self.items if self.stored else 0)]
        item = pd.util.hash_array(graph.item_ids.to_numpy(object))
        digest = np.zeros(len(graph.users), np.uint64)
        for users, columns in (
            (rated["user"], [item[rated["item"]], rated["rating"].to_numpy()]),
            (choices["user"], [item[choices["first"]], item[choices["second"]]]),
        ):
            rows = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False)
            np.add.at(digest, users.to_numpy(), rows.to_numpy())
        shown = np.bincount(rated["user"], minlength=len(digest))
        return [
            f"{n}:{value:016x}" if n > 1 else None for n, value in zip(shown.tolist(), digest.tolist(), strict=True)
        ]

    def edges(self, users: NDArray[np.intp]) -> Iterator[pd.DataFrame]:
        """These users' edges as tables of user, first, second, sign (+1 if the first is rated higher)."""
        rated = self._rated[self._rated["user"].isin(users) & (self._rated["place"] < self.items)]
        user, item, rating, place = (rated[name].to_numpy() for name in ("user", "item", "rating", "place"))
        stated = pd.MultiIndex.from_frame(self._graph.edges["choices"][["user", "first", "second"]])
        for rows in np.split(np.arange(len(rated)), np.flatnonzero(np.diff(place.cumsum() // CHUNK_EDGES)) + 1):
            later = np.repeat(rows, place[rows])
            earlier = np.repeat(rows - place[rows].cumsum(), place[rows]) + np.arange(len(later))
            first, second = np.where(item[later] < item[earlier], [later, earlier], [earlier, later])
            sign = np.where(rating[first] > rating[second], 1, -1)
            table = pd.DataFrame({"user": user[later], "first": item[first], "second": item[second], "sign": sign})
            overridden = (
                pd.MultiIndex.from_frame(table[["user", "first", "second"]]).isin(stated) if len(stated) else False
            )
            yield table[(rating[first] != rating[second]) & ~np.asarray(overridden)]
