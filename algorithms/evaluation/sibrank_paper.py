"""Figures 4 to 8 of Shams and Haratizadeh (2016)."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import log, progress

from ..parallel import Floats
from ..registry import make_model
from ..sibrank.model import EigenRank, Neighbourhood
from ..sibrank.network import preference_network
from .compare import GIVEN_TOP, paired_p, with_baselines
from .figures import Figure, Point, p_text
from .splits import TEST_RATINGS, Split, make_split
from .trial import Trial, trial

PROFILES = {10: "Figure 4", 30: "Figure 5", 50: "Figure 6"}
NEIGHBOURHOODS = range(10, 101, 10)
ZEROS = {"zero": 0, "within 0.01 of zero": 0.01, "within 0.05 of zero": 0.05}
SAMPLED_USERS = 1000  # whose similarities to everyone make Figure 7
BIN_EDGES, BIN_CENTRES = np.linspace(-1.1, 1.1, 12), [n / 5 for n in range(-5, 6)]


def sibrank_figures(graph: SignedGraph, seeds: range, settings: Mapping[str, Any]) -> list[Figure]:
    models = {"sibrank": cast(Neighbourhood, make_model("sibrank", settings)), "eigenrank": EigenRank()}
    most = graph.edges["ratings"].groupby("user")["rating"].count().nlargest(2).min()
    if not (profiles := [size for size in PROFILES if size + TEST_RATINGS <= most]):
        raise InputError(
            f"The protocol needs users with {min(PROFILES) + TEST_RATINGS} ratings or more, not counting purchases."
        )
    for size in sorted(PROFILES.keys() - profiles):
        log.info("Too few users have %d ratings, so T = %d is left out.", size + TEST_RATINGS, size)

    figures, spreads, zeros, nearest = [], list[Point](), list[Point](), list[Point]()
    for size in profiles:
        splits = [make_split(graph, "random", 0.5, size, seed) for seed in seeds]
        figures.append(_accuracy(models, splits, size))
        for name, model in models.items():
            for split in splits:
                values = _similarities(model, split.train)
                shares = np.histogram(values[~np.isnan(values)], BIN_EDGES)[0] / values.size
                spreads += [(f"T = {size}", name, x, share) for x, share in zip(BIN_CENTRES, shares, strict=True)]
                zeros += [(panel, name, size, float(np.mean(abs(values) <= bound))) for panel, bound in ZEROS.items()]
                zeros.append(("unreachable", name, size, float(np.isnan(values).mean())))
            nearest += _nearest(name, values, size)
    undefined = "The share of pairs of users. Where no walk joins two users, SRank is 0/0: they are unreachable."
    return [
        *figures,
        Figure.of("Figure 7: similarities", "The share of pairs of users in bins 0.2 wide.", "similarity", spreads),
        Figure.of("Figure 7: similarities near zero", undefined, "T", zeros),
        Figure.of("Figure 8: the k-th nearest", "The similarity to each of three random users.", "k", nearest),
    ]


def _accuracy(models: Mapping[str, Neighbourhood], splits: list[Split], size: int) -> Figure:
    trials: dict[tuple[str, int], list[Trial]] = {}
    with progress(f"T = {size}", len(models) * len(NEIGHBOURHOODS)) as advance:
        for name, model in models.items():
            for k in NEIGHBOURHOODS:
                trials[name, k] = [trial(name, replace(model, neighbourhood=k), split, GIVEN_TOP) for split in splits]
                advance(1)
    for name, baseline in with_baselines({}).items():
        flat = [trial(name, baseline, split, GIVEN_TOP) for split in splits]
        trials |= {(name, k): flat for k in NEIGHBOURHOODS}
    points = [
        (panel, name, k, value)
        for (name, k), several in trials.items()
        for one in several
        for panel, value in one.figures.items()
        if panel != "seconds"
    ]
    p = paired_p(trials["sibrank", 100], trials["eigenrank", 100], "ndcg@10")
    note = f"Each user keeps {size} ratings. SibRank against EigenRank by ndcg@10 at k = 100: {p_text(p)}."
    return Figure.of(f"{PROFILES[size]}: T = {size}", note, "k", points)


def _similarities(model: Neighbourhood, train: SignedGraph) -> Floats:
    """From each of a random sample of those who take part, to all the others."""
    users = train.edges["ratings"]["user"].unique()
    sample = np.random.default_rng(0).permutation(users)[:SAMPLED_USERS]
    values = model.similarity(preference_network(train)).between(sample).round(12)[:, users]
    return np.asarray(values[sample[:, None] != users].reshape(len(sample), -1))


def _nearest(name: str, values: Floats, size: int) -> Iterator[Point]:
    for user, row in enumerate(values[:3], 1):
        ordered = -np.sort(-row[~np.isnan(row)])
        yield from (
            (f"T = {size}, user {user}", name, k, ordered[k - 1]) for k in (1, *NEIGHBOURHOODS) if k <= len(ordered)
        )
