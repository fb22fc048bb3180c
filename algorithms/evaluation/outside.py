"""Any model that has `fit(graph)` and `score(pairs)`: finding it by name, and getting scores and lists from it."""

import importlib
import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from json import loads
from typing import Any, Protocol

import numpy as np
import pandas as pd

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import progress

from ..likes import known_items
from ..model import Model
from ..parallel import Floats, blocks
from ..registry import make_model
from ..top import top


class Scoring(Protocol):
    def fit(self, graph: SignedGraph) -> object: ...

    def score(self, pairs: pd.DataFrame) -> Any:
        """Given user and item, return a table with `score`, or one number for each row."""


def load_model(name: str, settings: Mapping[str, str]) -> Scoring:
    """One of our models, or `package.module:Class`, which is also looked for in the working folder."""
    if ":" not in name:
        return make_model(name, settings)
    module, _, attribute = name.partition(":")
    if "" not in sys.path:
        sys.path.append("")
    values = dict[str, Any](settings)
    try:
        maker = getattr(importlib.import_module(module.removesuffix(".py")), attribute)
        inspect.signature(maker).bind(**values)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"Cannot make the model {name}: {error}.") from error
    for key, text in settings.items():
        with suppress(ValueError):  # what is no number, true, false or null stays text
            values[key] = loads(text)
    model: Scoring = maker(**values)
    return model


def scores_of(name: str, model: Scoring, pairs: pd.DataFrame) -> Floats:
    """A score for each row of `pairs`. One that the model leaves out ranks last."""
    answer = model.score(pairs[["user", "item"]].reset_index(drop=True).copy())
    if isinstance(answer, pd.DataFrame) and "score" in answer:
        if {"user", "item"} <= set(answer) and not _same_pairs(answer, pairs):
            answer = answer.astype({"user": str, "item": str}).drop_duplicates(["user", "item"])
            answer = pairs[["user", "item"]].merge(answer, "left", ["user", "item"], indicator=True)
            answer["score"] = answer["score"].where(answer["_merge"] == "both", -np.inf)
        answer = answer["score"]
    elif isinstance(answer, pd.Series) and answer.index.sort_values().equals(pd.RangeIndex(len(pairs))):
        answer = answer.sort_index()  # it is the index of `pairs`, perhaps in another order
    with suppress(TypeError, ValueError):
        scores = np.asarray(answer, float).reshape(len(pairs))
        if not np.isnan(scores).any():
            return scores
    raise InputError(
        f"{name}.score must return a table of user, item and score, or one number for each pair, with no NaN."
    )


def lists_of(name: str, model: Scoring, train: SignedGraph, users: "pd.Index[str]", n: int) -> pd.DataFrame:
    """The n best items that each user does not know yet, as user, item, score."""
    if isinstance(model, Model):
        return model.recommend(users, n)[["user", "item", "score"]]
    positions, known, lists = train.user_ids.get_indexer(users), known_items(train), []
    ties = np.random.default_rng(0)  # an order of ids can carry meaning, such as age or popularity
    with progress(f"Scoring with {name}", len(users)) as advance:
        for block in blocks(positions, len(train.items)):
            rows, items = np.nonzero(known[block].toarray() == 0)
            scores = np.full((len(block), len(train.items)), np.nan)
            pairs = pd.DataFrame({"user": train.user_ids[block[rows]], "item": train.item_ids[items]})
            scores[rows, items] = scores_of(name, model, pairs) if len(pairs) else []
            row, item, _ = top(scores, ties.random(scores.shape), n)
            ids = {"user": train.user_ids[block[row]], "item": train.item_ids[item]}
            lists.append(pd.DataFrame({**ids, "score": scores[row, item]}))
            advance(len(block))
    return pd.concat(lists, ignore_index=True)


def _same_pairs(answer: pd.DataFrame, pairs: pd.DataFrame) -> bool:
    return all(np.array_equal(answer[name], pairs[name]) for name in ("user", "item"))
