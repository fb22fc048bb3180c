"""The experiments of Rafailidis and Crestani (2017), with LTRW's own variants in place of its outside baselines."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import log

from ..registry import make_model
from .compare import paired_p
from .figures import Figure, Point, p_text
from .splits import Split, make_split
from .trial import Trial, trial

LENGTHS = 5, 10, 20, 50, 100
PANELS = "recall@20", "ndcg@20"
TRAINING, USUAL_TRAINING = (30, 50, 70, 90), 70  # per cent of ratings
KEPT = 100, 75, 50, 25  # per cent of links
SPARSITIES = 1e-5, 1e-4, 1e-3, 1e-2, 1e-1
DIMENSIONS = range(10, 101, 10)

# Each series: its model, its settings, and the signs of the links that it sees.
SERIES: dict[str, tuple[str, dict[str, Any], set[int]]] = {
    "ltrw": ("ltrw", {}, {1, -1}),
    "ltrw as printed": ("ltrw", {"printed": True}, {1, -1}),
    "ltrw-star": ("ltrw-star", {}, {1, -1}),
    "ltrw without distrust": ("ltrw", {}, {1}),
    "ltrw without links": ("ltrw", {}, set()),
    "popular": ("popular", {}, set()),
    "item-mean": ("item-mean", {}, set()),
}
CURVES = "ltrw", "ltrw as printed", "ltrw-star", "popular", "item-mean"


def ltrw_figures(graph: SignedGraph, seeds: range, settings: Mapping[str, Any]) -> list[Figure]:
    make_model("ltrw", settings)
    present = set(np.sign(graph.edges["links"]["weight"]).astype(int).tolist())
    lacks = [word for sign, word in ((1, "trust"), (-1, "distrust")) if sign not in present]
    remark = f"The data has no {' and no '.join(lacks)}, so what depends on that is left out." if lacks else ""
    if remark:
        log.info("%s", remark)
    needs = {"ltrw-star": present, "ltrw without links": present, "ltrw without distrust": present == {1, -1}}
    series = [name for name in SERIES if needs.get(name, True)]
    curves = [name for name in CURVES if name in series]

    @cache
    def run(name: str, seed: int, training: int, kept: int, *changed: tuple[str, Any]) -> Trial:
        model, own, signs = SERIES[name]
        split = _thinned(make_split(graph, "random", 1 - training / 100, None, seed), signs, kept / 100, seed)
        chosen = {**settings, **own, **dict(changed)} if model.startswith("ltrw") else {}
        result = trial(name, make_model(model, chosen), split, LENGTHS)
        varied = "".join(f", {key}={value}" for key, value in changed)
        data = f"{training}% of ratings, {kept}% of links"
        log.info("%s, seed %d, %s%s: %.1f s.", name, seed, data, varied, result.figures["seconds"])
        return replace(result, scores=pd.DataFrame())

    def trials(name: str, training: int = USUAL_TRAINING, kept: int = 100) -> list[Trial]:
        return [run(name, seed, training, kept if SERIES[name][2] else 100) for seed in seeds]

    def points(name: str, x: object, several: list[Trial]) -> list[Point]:
        return [(panel, name, x, one.figures[panel]) for one in several for panel in PANELS]

    if PANELS[0] not in trials("popular")[0].figures:
        raise InputError("The paper's protocol needs ratings, and some relevant ones in the test part.")
    tests = [f"{name}, {p_text(paired_p(trials('ltrw'), trials(name), 'ndcg@20'))}" for name in series[1:]]
    figures = [
        Figure.of(
            "What each part adds",
            f"{remark} Paired t-tests of ltrw's ndcg@20 against: {'; '.join(tests)}.".strip(),
            "",
            (point for name in series for point in points(name, "", trials(name))),
        ),
        Figure.of(
            "Figure 1: the size of the training set",
            "",
            "% of ratings",
            (point for name in curves for x in TRAINING for point in points(name, x, trials(name, training=x))),
        ),
        Figure.of(
            "Figure 2: the length of the list",
            "",
            "N",
            (
                ("recall@N", name, n, one.figures[f"recall@{n}"])
                for name in curves
                for one in trials(name)
                for n in LENGTHS
            ),
        ),
    ]
    if present:
        thinned = (point for name in curves for x in KEPT for point in points(name, x, trials(name, kept=x)))
        note = "Trust and distrust links are dropped at the same rate."
        figures.append(Figure.of("Figure 3: missing links", note, "% of links", thinned))
    return figures + _sweeps(present, lambda key, value: run("ltrw", seeds[0], USUAL_TRAINING, 100, (key, value)))


def _sweeps(present: set[int], run: Callable[[str, Any], Trial]) -> list[Figure]:
    """Vary one setting at a time, of those that the data has the links for."""
    kinds = [word for sign, word in ((1, "trust"), (-1, "distrust")) if sign in present]
    sweeps = {
        "Figure 4: δ⁺ and δ⁻": ("δ", [f"{kind}_sparsity" for kind in kinds], SPARSITIES),
        "Figure 5: the latent dimensions": ("factors", ["factors", *(f"{kind}_factors" for kind in kinds)], DIMENSIONS),
    }
    return [
        Figure.of(
            title,
            "One setting is varied at a time, on the first split.",
            x,
            (
                (panel, key, value, run(key, value).figures[panel])
                for key in keys
                for value in values
                for panel in PANELS
            ),
        )
        for title, (x, keys, values) in sweeps.items()
        if keys
    ]


def _thinned(split: Split, signs: set[int], share: float, seed: int) -> Split:
    links = split.train.edges["links"]
    drawn = pd.Series(np.random.default_rng([seed, 1]).random(len(links))).groupby(links["weight"] > 0).rank(pct=True)
    kept = links[np.isin(np.sign(links["weight"]), list(signs)) & (drawn <= share)].reset_index(drop=True)
    return replace(split, train=split.train.with_edges(links=kept))
