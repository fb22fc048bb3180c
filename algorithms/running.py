"""Run a model on a Store: read the graph, fit, and write the results back."""

import dataclasses

from signrec.graph import Store
from signrec.graph.progress import log, progress

from .model import Model
from .registry import make_model
from .settings import require_count

NEIGHBOURS = 10
CHUNK_ROWS = 500_000  # of results held in memory at once


@dataclasses.dataclass(frozen=True)
class RunReport:
    model: Model
    users: int
    recommendations: int
    neighbours: int
    short_lists: int


def run(
    store: Store, dataset: str, model: Model | None = None, top: int = 20, include_known: bool = False
) -> RunReport:
    """Fit a model on a dataset, and replace its RECOMMENDED and NEIGHBOUR edges for every user."""
    require_count("top", top, high=1_000_000)
    model = model or make_model()
    lists = neighbours = full = 0
    with store.run(dataset, model.name, dataclasses.asdict(model), top=top, includeKnown=include_known) as target:
        model.fit(target.graph)
        target.write_overall(model.overall(top))
        everyone, size = target.graph.user_ids, max(1, CHUNK_ROWS // top)
        for start in range(0, len(everyone), size):
            users = everyone[start : start + size]
            listed, near = model.recommend(users, top, include_known=include_known), model.neighbours(users, NEIGHBOURS)
            with progress("Storing lists"):
                target.write(users, listed, near)
            lists, neighbours, full = (
                lists + len(listed),
                neighbours + len(near),
                full + int((listed["rank"] == top).sum()),
            )
    return RunReport(model, len(everyone), lists, neighbours, len(everyone) - full)


def refit(store: Store, dataset: str, name: str | None = None) -> Model:
    """The model of the last finished run, with that run's settings, fitted on the dataset as it is now."""
    last = store.last_run(dataset, name)
    model = make_model(last["model"], last["settings"]) if last else make_model(name)
    log.info("Fitting %s with %s settings.", model.name, "the last run's" if last else "its default")
    return model.fit(store.read(dataset))
