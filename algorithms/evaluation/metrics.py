"""NDCG, precision and recall for each user, as the two papers define them.

Items with equal scores share their gains equally. That is the mean over every order of the tie, so no tie flatters.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

MEASURES = "ndcg", "precision", "recall"


def catalogue_metrics(lists: pd.DataFrame, wanted: pd.DataFrame, top: Sequence[int]) -> pd.DataFrame:
    """Judge lists (user, item, score) by the held-out relevant items (user, item), each with the gain 1."""
    wanted = wanted[["user", "item"]].assign(gain=1.0, hit=1.0)
    listed = lists[["user", "item", "score"]].merge(wanted, "left").fillna({"gain": 0.0, "hit": 0.0})
    return _metrics(listed, wanted, top)


def given_metrics(scored: pd.DataFrame, top: Sequence[int]) -> pd.DataFrame:
    """Judge the order of each user's test items (user, score, rating, relevant), with the gain 2^rating - 1.

    That gain suits stars. Ratings that go below 0 or above 10 are first mapped onto 1 to 5.
    """
    rating = scored["rating"]
    if rating.min() < 0 or rating.max() > 10:
        rating = 1 + 4 * (rating - rating.min()) / (rating.max() - rating.min() or 1)
    rows = scored.assign(gain=2.0**rating - 1, hit=scored["relevant"].astype(float))
    return _metrics(rows, rows, top)


def _metrics(listed: pd.DataFrame, truth: pd.DataFrame, top: Sequence[int]) -> pd.DataFrame:
    """One row for each user of `truth`. Recall is NaN for someone with no relevant item."""
    users = pd.Index(truth["user"].unique(), name="user")
    ours, ideal = _ranked(listed, "score", users), _ranked(truth, "gain", users)

    def total(rows: pd.DataFrame, values: "pd.Series[float]", n: float) -> "pd.Series[float]":
        return pd.Series(np.bincount(rows["user"], values.where(rows["place"] < n, 0), len(users)), users, float)

    def dcg(rows: pd.DataFrame, n: int) -> "pd.Series[float]":
        return total(rows, rows["gain"] / np.log2(rows["place"] + 2), n)

    columns, relevant = dict[str, "pd.Series[float]"](), total(ideal, ideal["hit"], np.inf)
    for n in top:
        hits = total(ours, ours["hit"], n)
        columns |= {
            f"ndcg@{n}": dcg(ours, n) / dcg(ideal, n),
            f"precision@{n}": hits / n,
            f"recall@{n}": hits / relevant,
        }
    return pd.DataFrame(columns)[[f"{measure}@{n}" for measure in MEASURES for n in top]]


def _ranked(rows: pd.DataFrame, by: str, users: "pd.Index[str]") -> pd.DataFrame:
    ranked = rows[["gain", "hit"]].assign(user=users.get_indexer(pd.Index(rows["user"])), by=rows[by])
    ranked = ranked[ranked["user"] >= 0].sort_values(["user", "by"], ascending=[True, False], ignore_index=True)
    ranked[["gain", "hit"]] = ranked.groupby(["user", "by"])[["gain", "hit"]].transform("mean")
    return ranked.assign(place=ranked.groupby("user").cumcount())
