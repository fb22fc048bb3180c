"""Divide a graph into the part that models are fitted on and the part that they are judged on."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from signrec.graph import InputError, SignedGraph
from signrec.graph.csv_text import with_iso_times, write_csv
from signrec.graph.progress import counted

from ..likes import relevant
from ..parallel import Floats, Mask
from ..products import positions
from ..settings import require_count, require_number

TEST_RATINGS = 10  # with `given`, a user takes part only with this many more ratings


@dataclass(frozen=True)
class Split:
    """`train` has every user, but no item that only the test part mentions: that would give it away."""

    train: SignedGraph
    ratings: pd.DataFrame  # held out: user, item, rating, relevant
    choices: pd.DataFrame  # held out: user, winner, loser
    given: bool  # whether only each user's test items are ranked, and not the catalogue

    def save(self, folder: Path, scores: dict[str, pd.DataFrame]) -> None:
        """Write the split's tables, and the scores that each model was judged by."""
        tables = {
            "train": self.train.ratings,
            "test": self.ratings.drop(columns="relevant"),
            "links": self.train.links,
            "train-choices": self.train.choices,
            "test-choices": self.choices,
            "pairs": self.ratings[["user", "item"]][: None if self.given else 0],
        }
        tables |= {"scores-" + "".join(c if c.isalnum() else "-" for c in name): rows for name, rows in scores.items()}
        folder.mkdir(parents=True, exist_ok=True)
        for old in [*(folder / f"{name}.csv" for name in tables), *folder.glob("scores-*.csv")]:
            old.unlink(missing_ok=True)  # what another split left must not pass for this one's
        for name, rows in tables.items():
            if len(rows):
                with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="\n") as file:
                    write_csv(with_iso_times(rows), file)


def make_split(graph: SignedGraph, by: str, test: float, given: int | None, seed: int) -> Split:
    """Hold out the share `test` of ratings and choices, at random or the latest; or all but `given` of each user's."""
    if by not in ("random", "time"):
        raise InputError(f"split must be random or time, not {by!r}.")
    require_number("test", test, 0.01, 0.99)
    require_count("seed", seed, low=0)
    ratings, choices, links = (graph.edges[kind] for kind in ("ratings", "choices", "links"))
    if ratings.empty and choices.empty:
        raise InputError("There are no ratings or choices to evaluate on.")
    rng, rows = np.random.default_rng(seed), len(ratings) + len(choices)
    when = rng.random(rows) if by == "random" else np.concatenate([ratings["at"], choices["at"]])
    if untimed := int(np.isnan(when).sum()):
        raise InputError(f"A split by time needs times, and {counted(untimed, 'row')} of {rows:,} have none.")

    if given is None:
        cut = 1 - test if by == "random" else np.quantile(when, 1 - test, method="lower")
        held, used, cuts = when > cut, np.ones(rows, bool), np.full(len(graph.users), cut)
    else:
        held, used, cuts = _given(graph, when, given, rng)
        used[len(ratings) :] = (by == "random") | (choices["at"] <= cuts[choices["user"]])
    if not held.any() or not (used & ~held).any():
        raise InputError("One side of the split is empty: there are too few ratings, or too few distinct times.")

    # A link that was made after the cut is news from the test period.
    later = links["at"].to_numpy() > cuts[links["source"]] if by == "time" else np.zeros(len(links), bool)
    (kept_ratings, kept_choices), (out, chosen) = (np.split(mask, [len(ratings)]) for mask in (used & ~held, held))
    test_part = replace(graph, edges={"ratings": ratings[out], "choices": choices[chosen]})
    return Split(
        _training_graph(graph, ratings[kept_ratings], choices[kept_choices], links[~later]),
        test_part.ratings[["user", "item", "rating"]].assign(relevant=relevant(ratings)[out]).reset_index(drop=True),
        test_part.choices[["user", "winner", "loser"]].reset_index(drop=True),
        given is not None,
    )


def _given(graph: SignedGraph, when: Floats, given: int, rng: np.random.Generator) -> tuple[Mask, Mask, Floats]:
    """Flag the rows that are held out and those that are used at all, and give each user's last training moment."""
    require_count("given", given)
    ratings = graph.edges["ratings"]
    rows = ratings.assign(when=when[: len(ratings)]).dropna(subset="rating")
    rows = rows[rows.groupby("user")["user"].transform("size") >= given + TEST_RATINGS]
    if rows.empty:
        raise InputError(
            f"Keeping {given} ratings needs users with {given + TEST_RATINGS} ratings or more, and there are none. "
            "Purchases and choices do not count, as they have no value to rank by."
        )
    if rows["rating"].nunique() == 1:
        raise InputError(f"Every rating is {rows['rating'].iloc[0]:g}, so no order of a user's items is better.")
    rows = rows.iloc[rng.permutation(len(rows))]  # so that ratings made at one moment are in no telling order
    first = rows.groupby("user")["when"].rank(method="first") <= given
    held, used = np.zeros((2, len(when)), bool)
    held[rows.index[~first]], used[rows.index] = True, True
    last = rows[first].groupby("user")["when"].max()
    return held, used, last.reindex(range(len(graph.users)), fill_value=np.inf).to_numpy()


def _training_graph(
    graph: SignedGraph, ratings: pd.DataFrame, choices: pd.DataFrame, links: pd.DataFrame
) -> SignedGraph:
    items = np.unique(np.concatenate([ratings["item"], choices["first"], choices["second"]]))
    position = positions(items, len(graph.items)).astype(np.int32)
    edges = {
        "ratings": ratings.assign(item=position[ratings["item"]]),
        "choices": choices.assign(first=position[choices["first"]], second=position[choices["second"]]),
        "links": links,
    }
    # What is unavailable today was available when it was rated.
    nodes = graph.items.iloc[items].drop(columns="available", errors="ignore").reset_index(drop=True)
    return SignedGraph(graph.users, nodes, {kind: rows.reset_index(drop=True) for kind, rows in edges.items()})
