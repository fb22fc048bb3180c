"""The friends' and foes' term of the ranking objective (Eq. 7), at the cost of a few sparse products.

With C = rownorm(W⁺) - rownorm(W⁻), and x̄ⱼ the mean vector of j's relevant items:

    Pᵢ(y) = aᵢ - bᵢ·v_y        a = C (uⱼ·x̄ⱼ)ⱼ        b = C U
"""

from dataclasses import replace

import numpy as np

from ..linear import Sparse
from ..parallel import Floats


class SocialTerm:
    """`a` and `b` for the factors as they stand, and the way back from their gradients."""

    def __init__(self, influence: Sparse, relevant: Sparse, users: Floats, items: Floats) -> None:
        """`influence` is C. `relevant` is users by items, with 1/|Xⱼ| for each relevant item."""
        self._influence, self._relevant, self._users = with_taste(influence, relevant), relevant, users.copy()
        self._means = relevant.times(items)
        self.a = self._influence.times(np.einsum("jf,jf->j", users, self._means)[:, None])[:, 0]
        self.b = self._influence.times(users)

    def gradients(self, by_a: Floats, by_b: Floats) -> tuple[Floats, Floats]:
        """Given the loss's gradients by `a` and `b`, return what they add to those by U and V."""
        by_height = self._influence.transposed_times(by_a[:, None])
        by_users = self._influence.transposed_times(by_b, out=by_height * self._means)
        return by_users, self._relevant.transposed_times(by_height * self._users)


def with_taste(influence: Sparse, relevant: Sparse) -> Sparse:
    """Someone with no relevant item has no term in Eq. 7."""
    return replace(influence, values=influence.values * (np.diff(relevant.start) > 0)[influence.columns])
