"""LTRW and LTRW* as models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import scipy.sparse as sp

from signrec.graph import InputError
from signrec.graph.progress import counted, progress
from signrec.graph.saved import Arrays

from ..facts import Facts
from ..model import Model, Service, liked_by
from ..parallel import Ints, blas_threads
from ..products import fans_among, in_order
from ..settings import require_count, require_number
from .serving import Learned
from .stopping import Plan, choose_plan
from .training import Settings, Training

MOST_FACTORS = 1024


@dataclass(eq=False)
class LTRW(Settings, Model):
    """Learns factors that rank a user's and their friends' relevant items high, and their foes' low.

    `factors`, `trust_factors` and `distrust_factors` are the paper's k, k⁺ and k⁻, and the two sparsities its δ⁺
    and δ⁻. `social` weighs the friends' and foes' terms against the user's own. `epochs` and `regularisation` are
    chosen on a held-back tenth unless they are given. `printed` turns off every departure from the paper.
    """

    name = "ltrw"
    learns_weights: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for name in ("factors", "trust_factors", "distrust_factors"):
            require_count(name, getattr(self, name), high=MOST_FACTORS)
        for name in ("trust_sparsity", "distrust_sparsity", "social"):
            require_number(name, getattr(self, name), 0)
        require_number("learning_rate", self.learning_rate, 1e-9)
        require_number("regularisation", self.regularisation or 0, 0, 1)
        require_count("epochs", 1 if self.epochs is None else self.epochs, high=100_000)
        require_count("seed", self.seed, low=0)
        if not isinstance(self.printed, bool | np.bool_):
            raise InputError(f"printed must be True or False, not {self.printed!r}.")

    @property
    def plan(self) -> Plan:
        """The epochs, regularisation and lean on links that were chosen."""
        return Plan(tuple(self._learned["schedule"].tolist()), float(self._learned["lean"]))

    def _learn(self, crowd: Facts) -> Arrays:
        # On one thread, the libraries' sums have one order. Overflow is reported as divergence.
        with blas_threads(1), np.errstate(over="ignore", invalid="ignore"):
            plan = choose_plan(crowd.graph, self, self.learns_weights)
            training = Training(crowd.graph, self, self.learns_weights)
            with progress("Training LTRW", len(plan.schedule)) as advance:
                for regularisation in plan.schedule:
                    training.epoch(regularisation)
                    advance(1)
            return {**training.result()._asdict(), "schedule": np.array(plan.schedule), "lean": np.array(plan.lean)}

    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        return partial(self._serve, Learned(*(learned[name] for name in Learned._fields)), self.plan)

    def _serve(self, learned: Learned, plan: Plan, facts: Facts) -> Service:
        learned = learned.folded(facts, self.learning_rate, plan.schedule[-1])
        links, informed = facts.graph.edges["links"], facts.shares_item | (abs(facts.links) @ facts.sizes > 0)

        def reasons(users: Ints, items: Ints) -> list[str]:
            trusted = fans_among(facts.links, facts.liked, users, items).tolist()
            return [
                f"liked by {counted(count, 'person', 'people')} you trust" if count else f"ranked by your profile; {by}"
                for count, by in zip(trusted, liked_by(facts.crowd, items), strict=True)
            ]

        def linked(users: Ints, _: int) -> sp.csr_array:
            """The people whom a user links to, by learned weight. Foes are negative, so they come last."""
            source, target = links["source"].to_numpy(), facts.among[links["target"]]
            order = np.argsort(-learned.weights, kind="stable")
            order = order[target[order] >= 0]
            shape = len(facts.among), len(facts.crowd.among)
            return in_order(source[order], target[order], learned.weights[order], shape)[users]

        return Service(learned.scorer(links, plan.lean), informed, reasons, linked)


@dataclass(eq=False)
class LTRWStar(LTRW):
    """LTRW without the weighting strategy: each link counts by its own weight."""

    name = "ltrw-star"
    learns_weights = False
