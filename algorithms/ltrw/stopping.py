"""Choose how long to train, how hard to regularise and how far to lean on links, on a part that is held back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from signrec.graph import SignedGraph
from signrec.graph.progress import progress

from ..factors import Factors
from ..likes import by_popularity, known_items, relevant, user_items
from ..products import places
from ..scorers import Request
from .training import Settings, Training

HELD_BACK = 0.1
ENOUGH = 200  # held-back likes or choices; fewer would choose by noise
MOST_EDGES = 3_000_000  # ratings and choices, past which the search is not worth its four times the training
CHECKED_USERS, CHECKED_ITEMS, CHECKED_RANKS = 4000, 20_000, 50
CHECK_EVERY, MOST_EPOCHS, USUAL_EPOCHS = 3, 90, 24
REGULARISATION, RAISE = 0.035, 1.6
LEANS, USUAL_LEAN = (0.25, 0.5, 1.0), 0.5


@dataclass(frozen=True)
class Plan:
    schedule: tuple[float, ...]  # the regularisation of each epoch
    lean: float


def choose_plan(graph: SignedGraph, settings: Settings, learn_weights: bool) -> Plan:
    """Train until the held-back part stops gaining. At the first stall, regularise harder and see if that helps."""
    free = settings.regularisation is None and not settings.printed
    strength = REGULARISATION if free else settings.regularisation or 0.0
    leans = LEANS if len(graph.edges["links"]) and not settings.printed else (0.0,)
    best = Plan((strength,) * (settings.epochs or USUAL_EPOCHS), USUAL_LEAN if leans[0] else 0.0)
    large = len(graph.edges["ratings"]) + len(graph.edges["choices"]) > MOST_EDGES
    if settings.epochs or large or not (held_back := _hold_back(graph, np.random.default_rng(settings.seed))):
        return best

    rest, measure = held_back
    training, schedule, highest, stalls = Training(rest, settings, learn_weights), best.schedule[:0], -np.inf, 0
    links = graph.edges["links"]
    with progress("Choosing when to stop"):
        while stalls < 4 and len(schedule) < MOST_EPOCHS:
            for _ in range(CHECK_EVERY):
                training.epoch(strength)
            schedule += (strength,) * CHECK_EVERY
            learned = training.result()
            result, stalls = measure(learned.scorer(links, leans[0])), stalls + 1
            if result > highest * 1.003:
                best, kept, highest, stalls = Plan(schedule, leans[0]), learned, result, 0
            elif stalls == 2 and free:
                strength *= RAISE
        return replace(best, lean=max(leans, key=lambda lean: measure(kept.scorer(links, lean)) if lean else 0))


def _hold_back(graph: SignedGraph, rng: np.random.Generator) -> tuple[SignedGraph, Callable[[Factors], float]] | None:
    """The rest of the graph, and the measure of a scorer on the likes held back or, if they are more, the choices."""
    ratings, choices = graph.edges["ratings"], graph.edges["choices"]
    out, chosen = rng.random(len(ratings)) < HELD_BACK, rng.random(len(choices)) < HELD_BACK
    liked = ratings[out & relevant(ratings)]
    if max(len(liked), int(chosen.sum())) < ENOUGH:
        return None
    if len(liked) < chosen.sum():
        return graph.with_edges(choices=choices[~chosen]), lambda scorer: _share_ordered(scorer, choices[chosen])

    rest = graph.with_edges(ratings=ratings[~out])
    wanted = user_items(graph, liked["user"], liked["item"], np.ones(len(liked)))
    users, known = np.sort(rng.permutation(liked["user"].unique())[:CHECKED_USERS]), known_items(rest)
    rare = np.argsort(by_popularity(known)) >= CHECKED_ITEMS
    request = Request(CHECKED_RANKS, rare, known, np.zeros(len(rare)))
    discount = 1 / np.log2(np.arange(CHECKED_RANKS) + 2)
    ideal = discount.cumsum()[np.diff(wanted.indptr).clip(1, CHECKED_RANKS) - 1]

    def ndcg(scorer: Factors) -> float:
        user, item, _ = scorer.best(users, request)
        hit = wanted[user, item] > 0 if len(user) else user
        return float((discount[places(user)[hit]] / ideal[user[hit]]).sum() / len(users))

    return rest, ndcg


def _share_ordered(scorer: Factors, choices: pd.DataFrame) -> float:
    first, second = (scorer.pairs(choices["user"].to_numpy(), choices[end].to_numpy()) for end in ("first", "second"))
    return float(np.mean(np.sign(first - second) == choices["sign"]))
