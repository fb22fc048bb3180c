"""Between runs: the saved model, brought up to date for a few users without fitting again."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from signrec.graph import InputError, Store
from signrec.graph.progress import log
from signrec.graph.saved import DamagedModel
from signrec.graph.tables import Ids, as_id, as_ids, check

from .explanation import Explanation
from .model import Model
from .products import places
from .registry import load, make_model
from .running import MOST_ROWS, NEIGHBOURS, RunReport, run
from .settings import require_count

SPARE = 8  # further rows that are ranked, in case some have left the database since the fit


def saved_model(store: Store, dataset: str, model: str | None = None) -> Model:
    """The model of the last finished run. Where none is saved, it is fitted, with that run's settings."""
    return _saved(store, dataset, model, _last_run(store, dataset, model))


def update(
    store: Store,
    dataset: str,
    users: Ids,
    model: str | None = None,
    top: int | None = None,
    include_known: bool | None = None,
) -> RunReport:
    """Rewrite these users' edges from the saved model and from their part of the graph as it is now.

    `top` and `include_known` default to the last run's. A process keeps the model that it last read in memory.
    """
    require_count("top", 1 if top is None else top, high=MOST_ROWS)
    users, last = as_ids(users), _last_run(store, dataset, model)
    around = store.read_around(dataset, users)
    if not last:
        log.info("There is no saved model yet, so %s is fitted first.", (fresh := make_model(model)).name)
        return run(store, dataset, fresh, top or 20, bool(include_known), users)
    top, known = top or last["top"], last["includeKnown"] if include_known is None else include_known
    current = _saved(store, dataset, model, last).fold_in(around, users)

    gone_items, spare = set[str](), SPARE
    while True:
        lists = current.recommend(users, top + spare, deny=gone_items or None, include_known=known)
        near = current.neighbours(users, NEIGHBOURS + SPARE)
        items, people = store.listable(dataset, lists["item"], near["neighbour"])
        gone = set(lists["item"]) - items
        if len(gone) <= spare:
            break
        gone_items, spare = gone_items | gone, 4 * spare
    lists = _first(lists, lists["item"].isin(items), top)
    near = _first(near, near["neighbour"].isin(people), NEIGHBOURS)
    store.write_lists(dataset, current.name, users, lists, near)
    return RunReport(current, top, len(users), len(lists), len(near), len(users) - int((lists["rank"] == top).sum()))


def recommend_among(
    store: Store, dataset: str, user: object, items: Collection[str], model: str | None = None
) -> pd.DataFrame:
    """A list as long as the last run's, of these items only, with their titles. For the user None, the overall one."""
    last = _last_run(store, dataset, model) or {}
    around, top = None if user is None else store.read_around(dataset, [user]), last.get("top", 20)
    fitted, items = _saved(store, dataset, model, last), store.listable(dataset, as_ids(items), [])[0]
    if around is None:
        rows = fitted.overall(top, items)
    else:
        rows = fitted.fold_in(around, [user]).recommend(None, top, items, include_known=last.get("includeKnown", False))
    titles = fitted.graph.items.reindex(columns=["title"])["title"].to_numpy()
    rows.insert(len(rows.columns) - 1, "title", titles[fitted.graph.item_ids.get_indexer(pd.Index(rows["item"]))])
    return rows


def score(store: Store, dataset: str, pairs: pd.DataFrame, model: str | None = None) -> pd.DataFrame:
    """The saved model's `score`. Users who are newer than it are folded in."""
    pairs = check("pairs", pairs)[["user", "item"]].astype(str).reset_index(drop=True)
    fitted = saved_model(store, dataset, model)
    new = ~pairs["user"].isin(fitted.graph.user_ids)
    parts = [fitted.score(pairs[~new])]
    if len(users := as_ids(pairs["user"][new])):
        parts.append(fitted.fold_in(store.read_around(dataset, users), users).score(pairs[new]))
    return pd.concat(parts).sort_index()


def explain(store: Store, dataset: str, user: object, item: object, model: str | None = None) -> Explanation:
    """The user and those whom they link to count as they are now, and everyone else as of the last run."""
    around = store.read_around(dataset, [user])
    fitted, item = saved_model(store, dataset, model), as_id(item)
    listable = store.listable(dataset, [item], [])[0]
    if item not in fitted.graph.item_ids:
        newer = f"The item {item!r} is newer than the last run. It counts from the next `signrec run`."
        raise InputError(newer if listable else f"There is no item {item!r} in the dataset {dataset!r}.")
    if not listable:
        log.info("The item %r is unavailable or has been deleted, so it is not recommended.", item)
    explanation = fitted.fold_in(around, [user]).explain(user, item)
    explanation.parameters["dataset"] = dataset
    return explanation


def _last_run(store: Store, dataset: str, model: str | None) -> dict[str, Any] | None:
    return store.last_run(dataset, model and make_model(model).name)


def _saved(store: Store, dataset: str, name: str | None, last: dict[str, Any] | None) -> Model:
    if not last:
        model = make_model(name)
        log.info("There is no saved model, so %s is fitted with its default settings.", model.name)
        return model.fit(store.read(dataset))
    path = store.model_file(dataset, last["id"])
    try:
        return _load(path, path.stat().st_mtime_ns)
    except (FileNotFoundError, DamagedModel) as error:
        state = "damaged" if isinstance(error, DamagedModel) else "not on this machine"
        log.info("The saved model is %s, so %s is fitted again with the last run's settings.", state, last["model"])
    model = make_model(last["model"], last["settings"]).fit(store.read(dataset))
    model.save(path)
    return model


@lru_cache(maxsize=1)
def _load(path: Path, _changed: int) -> Model:
    return load(path)


def _first(rows: pd.DataFrame, kept: "pd.Series[bool]", n: int) -> pd.DataFrame:
    """The first n kept rows of each user, ranked anew."""
    rank = places(pd.factorize(rows["user"][kept])[0]) + 1
    return rows[kept].assign(rank=rank)[rank <= n]
