"""Run a model on a Store: read the graph, fit, and write the results back."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from signrec.graph import InputError, Store
from signrec.graph.progress import log, progress

from .model import Model, require_count
from .sibrank import SibRank

MODELS: dict[str, type[Model]] = {model.name: model for model in (SibRank,)}
DEFAULT_MODEL = SibRank.name
NEIGHBOURS = 10
CHUNK_ROWS = 500_000  # of results held in memory at once


@dataclasses.dataclass(frozen=True)
class RunReport:
    model: Model
    users: int
    recommendations: int
    neighbours: int
    short_lists: int


def make_model(name: str | None = None, settings: Mapping[str, Any] | None = None) -> Model:
    """A model by its name. A setting may be given as text, as on the command line."""
    name = (name or DEFAULT_MODEL).lower()
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. The models are: {', '.join(MODELS)}.")
    defaults, values = dataclasses.asdict(MODELS[name]()), {}
    for key, value in (settings or {}).items():
        if key not in defaults:
            raise InputError(f"{name} has no setting {key!r}. Its settings are: {', '.join(defaults) or 'none'}.")
        try:
            values[key] = type(defaults[key])(value) if isinstance(value, str) else value
        except ValueError:
            raise InputError(f"{key} must be a number like {defaults[key]}, not {value!r}.") from None
    return MODELS[name](**values)


def run(
    store: Store, dataset: str, model: Model | None = None, top: int = 20, include_known: bool = False
) -> RunReport:
    """Fit a model on a dataset, and replace its RECOMMENDED and NEIGHBOUR edges for every user."""
    require_count("top", top)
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
