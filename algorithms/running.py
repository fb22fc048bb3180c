"""Run a model on a Store: read the graph, fit, save the model, and write the results back."""

import dataclasses
from functools import partial

import pandas as pd

from signrec.graph import Store
from signrec.graph.progress import log, progress
from signrec.graph.tables import Ids, as_ids

from .cluster import workers
from .model import Model, Portable
from .registry import make_model
from .settings import require_count

NEIGHBOURS = 10
MOST_ROWS = 1_000_000  # of one list
CHUNK_ROWS = 500_000  # of results held in memory at once


@dataclasses.dataclass(frozen=True)
class RunReport:
    model: Model
    top: int
    users: int
    recommendations: int
    neighbours: int
    short_lists: int


def run(
    store: Store,
    dataset: str,
    model: Model | None = None,
    top: int = 20,
    include_known: bool = False,
    users: Ids | None = None,
    scheduler: str | None = None,
) -> RunReport:
    """Fit a model on a dataset, save it, and replace the RECOMMENDED and NEIGHBOUR edges of `users` (default: all).

    With the address of a Dask `scheduler`, its workers make the lists.
    """
    require_count("top", top, high=MOST_ROWS)
    model = model or make_model()
    lists = neighbours = full = 0
    with (
        workers(scheduler) as pool,
        store.run(dataset, model.name, dataclasses.asdict(model), top=top, includeKnown=include_known) as target,
    ):
        if users is not None and (not (last := store.last_run(dataset, model.name)) or last.get("partial")):
            target.facts["partial"] = True  # nobody else has a list of this model, so it must not become the default
        model.fit(target.graph).save(target.model_file)
        if model.approximation:
            log.info("The data is too large for exact %s: %s.", model.name, model.approximation)
            target.facts["approximation"] = model.approximation
        target.write_overall(model.overall(top))
        everyone = target.graph.user_ids if users is None else as_ids(users)
        size = max(1, min(CHUNK_ROWS // top, -(-len(everyone) // pool.fewest_parts)))
        parts = [everyone[start : start + size] for start in range(0, len(everyone), size)]
        results = pool.map(partial(_results, top, include_known), Portable(model), parts)
        for part, (listed, near) in zip(parts, results, strict=True):
            with progress("Storing lists"):
                target.write(part, listed, near)
            lists, neighbours = lists + len(listed), neighbours + len(near)
            full += int((listed["rank"] == top).sum())
    return RunReport(model, top, len(everyone), lists, neighbours, len(everyone) - full)


def _results(top: int, known: bool, sent: Portable, users: "pd.Index[str]") -> tuple[pd.DataFrame, pd.DataFrame]:
    return sent.model.recommend(users, top, include_known=known), sent.model.neighbours(users, NEIGHBOURS)
