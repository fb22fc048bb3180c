"""Which model is best on a graph: trials on repeated splits, summed up in one table."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import log

from ..baselines import ItemMean, Popular
from ..cluster import workers
from ..ltrw import LTRWStar
from ..registry import MODELS
from ..settings import require_count
from .outside import Scoring
from .splits import Split, make_split
from .trial import Trial, trial

TEST_SHARE = 0.3
CATALOGUE_TOP, GIVEN_TOP = (20,), (3, 5, 10)


def evaluate(
    graph: SignedGraph,
    models: Mapping[str, Scoring] | None = None,
    split: str = "random",
    test: float | None = None,
    given: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    top: int | Sequence[int] | None = None,
    save_splits: str | Path | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Compare models (default: all of ours) and the plain baselines. Returns one row for each, best first.

    The share `test` (0.3) of ratings and choices is held out, at `random` or the latest by `time`, and the whole
    catalogue is ranked. With `given`, each user keeps that many ratings and only their other ones are ranked.
    Figures are means over the repeats, with their deviations in columns that end in " sd". `p` is that of a
    paired t-test, over users, against the next row. It tests the first figure, by which the rows are ordered.
    With the address of a Dask `scheduler`, its workers run the repeats.
    """
    require_count("repeats", repeats)
    if given is not None and test is not None:
        raise InputError("given holds out all of a user's other ratings, so leave out test.")
    lengths = [top] if isinstance(top, int | np.integer) else list(top or (GIVEN_TOP if given else CATALOGUE_TOP))
    for length in lengths:
        require_count("top", length, high=1_000_000)
    if split == "time" and repeats > 1 and given is None:
        log.info("A split by time is the same each time, so it runs once.")
        repeats = 1
    models = with_baselines({name: MODELS[name]() for name in default_names(graph)} if models is None else models)

    splitter = partial(make_split, graph, split, TEST_SHARE if test is None else test, given)
    contest = Contest(splitter, models, sorted(set(lengths), reverse=True), seed, repeats)

    trials: dict[str, list[Trial]] = {name: [] for name in models}
    with workers(scheduler) as pool:
        for repeat, results in enumerate(pool.map(Contest.round, contest, range(repeats))):
            for name, result in results.items():
                trials[name].append(result)
            if save_splits is not None:
                scores = {name: result.scores for name, result in results.items()}
                scores |= {f"{name}-choices": result.choice_scores for name, result in results.items()}
                splitter(seed + repeat).save(Path(save_splits) / f"split-{repeat + 1}", scores)
    return summary(trials)


@dataclass(eq=False)
class Contest:
    splitter: Callable[[int], Split]  # from a seed
    models: Mapping[str, Scoring]
    top: list[int]
    seed: int
    repeats: int

    def round(self, repeat: int) -> dict[str, Trial]:
        """Every model's trial on one split."""
        split, trials = self.splitter(self.seed + repeat), {}
        for name, model in self.models.items():
            # A model that kept anything from one split would have seen the next one's test part.
            trials[name] = trial(name, copy.deepcopy(model) if self.repeats > 1 else model, split, self.top)
            log.info("Split %d of %d: %s took %.1f s.", repeat + 1, self.repeats, name, trials[name].figures["seconds"])
        return trials


def default_names(graph: SignedGraph) -> list[str]:
    """All of our models, but without links, LTRW* is LTRW."""
    return [name for name in MODELS if name != LTRWStar.name or len(graph.edges["links"])]


def with_baselines(models: Mapping[str, Scoring]) -> dict[str, Scoring]:
    if not isinstance(models, Mapping):
        raise InputError('models must be a dict of names and models, such as {"ltrw": LTRW()}.')
    for name, model in models.items():
        if isinstance(model, type) or not all(callable(getattr(model, verb, None)) for verb in ("fit", "score")):
            raise InputError(f"The model {name} must be an object with the methods fit(graph) and score(pairs).")
    return {**models, **{kind.name: kind() for kind in (Popular, ItemMean) if kind.name not in models}}


def summary(trials: Mapping[str, Sequence[Trial]]) -> pd.DataFrame:
    runs = pd.DataFrame([{"model": name, **one.figures} for name, several in trials.items() for one in several])
    if (main := runs.columns[1]) == "seconds":
        raise InputError("The test part holds no relevant item and no choice to judge by. It needs more data.")
    by_model = runs.groupby("model", sort=False)
    table = by_model.mean().sort_values(main, ascending=False, kind="stable")
    ahead, behind = table.index[:-1], table.index[1:]
    table["p"] = [*(paired_p(trials[a], trials[b], main) for a, b in zip(ahead, behind, strict=True)), np.nan]
    return (table.join(by_model.std().add_suffix(" sd")) if len(runs) > len(table) else table).reset_index()


def paired_p(one: Sequence[Trial], other: Sequence[Trial], figure: str) -> float:
    """The two-sided p of a paired t-test. Splits share their data, so each user counts once, by their mean."""
    from scipy.special import stdtr

    gaps = pd.concat([a.users[figure] - b.users[figure] for a, b in zip(one, other, strict=True) if figure in a.users])
    gaps = gaps.dropna().groupby(level=0).mean()
    if len(gaps) < 2:
        return np.nan
    if not (error := gaps.std() / len(gaps) ** 0.5):
        return float(gaps.mean() == 0)
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean() / error)))
