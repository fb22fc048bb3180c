"""The weighting strategy (Eq. 8-23): how much each friend, and each foe, counts."""

import numpy as np

from ..linear import Parameter, Sparse
from ..parallel import Floats

L2 = 1e-4  # the paper's λ and γ


def gradients(
    links: Sparse, trust: bool, users: Floats, own: Floats, bridge: Floats, sparsity: float
) -> tuple[Floats, Floats, Floats]:
    """The gradients of Eq. 12 (trust) or Eq. 20 (distrust) by U, U± and M±, where δ± is `sparsity`.

    Each link adds three terms, times its weight: of uᵢ·uⱼ, of u±ᵢ·u±ⱼ and of uᵢᵀ M± u±ⱼ. The second is -log σ.
    The others are -log σ for a friend and σ for a foe. Eq. 13-15 and 21-23 leave out each link's far end.
    """
    from scipy.special import expit  # slow to import, and serving has no need of it

    def slope(products: Floats, together: bool) -> Floats:
        return np.asarray(-expit(-products) if together else expit(products) * expit(-products)) * links.values

    bridged = own @ bridge.T
    in_users, in_own = slope(links.dots(users, users), trust), slope(links.dots(own, own), True)
    across = slope(links.dots(users, bridged), trust)

    by_users, by_bridged = 2 * L2 * users, links.transposed_times(users, across)
    by_own = 2 * L2 * own + by_bridged @ bridge
    for out, values, slopes in ((by_users, users, in_users), (by_own, own, in_own)):
        links.times(values, slopes, out)
        links.transposed_times(values, slopes, out)
    links.times(bridged, across, by_users)
    return by_users, by_own, by_bridged.T @ own + sparsity * np.sign(bridge)


class Weights:
    """U± and M± for the links of one sign."""

    def __init__(
        self, links: Sparse, trust: bool, shape: tuple[int, int], sparsity: float, rng: np.random.Generator
    ) -> None:
        """`shape` is that of M±: k by k±."""
        self.links, self.trust, self.sparsity = links, trust, sparsity
        self.own, self.bridge = (
            Parameter.of(rng.standard_normal((rows, shape[1]), np.float32) * np.float32(0.1 / shape[1] ** 0.5))
            for rows in (links.shape[0], shape[0])
        )

    def step(self, users: Parameter, rate: float, pull: float) -> None:
        """One step on Eq. 12 or 20. For U it counts `pull` times as much as the ranking objective."""
        by_users, by_own, by_bridge = gradients(
            self.links, self.trust, users.values, self.own.values, self.bridge.values, self.sparsity
        )
        users.descend(by_users, rate, pull)
        self.own.descend(by_own, rate)
        self.bridge.descend(by_bridge, rate)

    def printed(self, users: Floats) -> Floats:
        """Eq. 8 or 16, W± = U M± U±ᵀ, for each link."""
        return self.links.dots(users, self.own.values @ self.bridge.values.T)

    def positive(self, users: Floats) -> Floats:
        """Weights that are above zero and average 1.

        Eq. 20 drives W⁻ below zero and Eq. 2 subtracts it, so as printed, foes count as friends. Here the
        weight is a smooth max(W⁺, 0) or max(-W⁻, 0), times the link's own weight.
        """
        learned = self.printed(users) * (1 if self.trust else -1)
        weights: Floats = (np.maximum(learned, 0) + np.log1p(np.exp(-abs(learned.clip(-5))))) * self.links.values
        weights /= weights.mean()
        return weights
