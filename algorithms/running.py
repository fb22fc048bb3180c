"""Run a model on a Store: read the graph, fit, save the model, and write the results back."""

import dataclasses

from signrec.graph import Store
from signrec.graph.progress import progress

from .model import Ids, Model, as_ids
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
) -> RunReport:
    """Fit a model on a dataset, save it, and replace the RECOMMENDED and NEIGHBOUR edges of `users` (default: all)."""
    require_count("top", top, high=MOST_ROWS)
    model = model or make_model()
    lists = neighbours = full = 0
    with store.run(dataset, model.name, dataclasses.asdict(model), top=top, includeKnown=include_known) as target:
        model.fit(target.graph).save(target.model_file)
        target.write_overall(model.overall(top))
        everyone, size = target.graph.user_ids if users is None else as_ids(users), max(1, CHUNK_ROWS // top)
        for start in range(0, len(everyone), size):
            part = everyone[start : start + size]
            listed, near = model.recommend(part, top, include_known=include_known), model.neighbours(part, NEIGHBOURS)
            with progress("Storing lists"):
                target.write(part, listed, near)
            lists, neighbours = lists + len(listed), neighbours + len(near)
            full += int((listed["rank"] == top).sum())
    return RunReport(model, top, len(everyone), lists, neighbours, len(everyone) - full)
