"""Fit one model on one split, and measure it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..likes import FEW_RATINGS
from .metrics import catalogue_metrics, given_metrics
from .outside import Scoring, lists_of, scores_of
from .splits import Split


@dataclass(frozen=True)
class Trial:
    figures: dict[str, float]  # the means over users, and the rest of the table's row
    users: pd.DataFrame  # each user's own figures
    scores: pd.DataFrame  # that the ratings were judged by: user, item, score
    choice_scores: pd.DataFrame  # of the items in held-out choices


def trial(name: str, model: Scoring, split: Split, top: Sequence[int]) -> Trial:
    train, choices, wanted = split.train, split.choices, _wanted(split)
    ends = [choices[["user", end]].rename(columns={end: "item"}) for end in ("winner", "loser")]

    start = time.perf_counter()
    model.fit(train)
    scores = pd.DataFrame(columns=["user", "item", "score"])
    if split.given:
        scores = split.ratings[["user", "item"]].assign(score=scores_of(name, model, split.ratings))
    elif len(wanted):
        scores = lists_of(name, model, train, pd.Index(wanted["user"].unique()), max(top))
    compared = pd.concat(ends, ignore_index=True)
    compared["score"] = scores_of(name, model, compared) if len(choices) else np.zeros(0)
    seconds = time.perf_counter() - start

    users, figures = pd.DataFrame(), dict[str, float]()
    if split.given:
        users = given_metrics(split.ratings.assign(score=scores["score"]), top)
        figures = dict(users.mean())
    elif len(wanted):
        users = catalogue_metrics(scores, wanted, top)
        counts = np.bincount(train.edges["ratings"]["user"], minlength=len(train.users))
        cold = users[counts[train.user_ids.get_indexer(users.index)] < FEW_RATINGS]
        figures = {**users.mean(), **(cold.mean().add_prefix("cold ") if len(cold) else {})}
        figures["coverage"] = scores["item"].nunique() / len(train.items)
    if len(choices):
        winners, losers = np.split(compared["score"].to_numpy(), 2)
        ordered = pd.Series((winners > losers) + (winners == losers) / 2)
        users = users.join(ordered.groupby(choices["user"]).mean().rename("choices"), how="outer")
        figures["choices"] = ordered.mean()
    return Trial({**figures, "seconds": seconds}, users, scores, compared.drop_duplicates(["user", "item"]))


def _wanted(split: Split) -> pd.DataFrame:
    """The held-out relevant items, less any that the user compared in training: no list may hold those."""
    wanted, choices = split.ratings[split.ratings["relevant"]], split.train.choices
    compared = pd.MultiIndex.from_frame(choices.melt("user", ["winner", "loser"])[["user", "value"]])
    return wanted[~pd.MultiIndex.from_frame(wanted[["user", "item"]]).isin(compared)] if len(choices) else wanted
