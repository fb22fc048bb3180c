"""Models by name, with settings that may come as text from the command line, or from a saved file."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args, get_type_hints

from signrec.graph import InputError, saved
from signrec.graph.tables import FLAGS

from .baselines import ItemMean, Popular
from .blend import Blend
from .facts import Facts
from .ltrw import LTRW, LTRWStar
from .model import Model
from .sibrank import EigenRank, SibRank

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (Blend, SibRank, LTRW, LTRWStar, EigenRank, Popular, ItemMean)
}
DEFAULT_MODEL = Blend.name
_WORDS = {bool: "true or false", int: "a whole number", float: "a number"}


def make_model(name: str | None = None, settings: Mapping[str, Any] | None = None) -> Model:
    """One of our models, by its name."""
    name = (name or DEFAULT_MODEL).lower()
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. The models are: {', '.join(MODELS)}.")
    keys, hints, values = [field.name for field in dataclasses.fields(MODELS[name])], get_type_hints(MODELS[name]), {}
    for key, value in (settings or {}).items():
        if key not in keys:
            raise InputError(f"{name} has no setting {key!r}. Its settings are: {', '.join(keys) or 'none'}.")
        kind = next(iter(get_args(hints[key])), hints[key])
        try:
            values[key] = value if not isinstance(value, str) else FLAGS[value.lower()] if kind is bool else kind(value)
        except KeyError, ValueError:
            raise InputError(f"{key} must be {_WORDS[kind]}, not {value!r}.") from None
    return MODELS[name](**values)


def load(path: str | Path) -> Model:
    """The fitted model that `save` wrote. Nothing in the file is run as code."""
    name, settings, graph, learned = saved.read(Path(path))
    return make_model(name, settings).adopt(Facts(graph), learned)
