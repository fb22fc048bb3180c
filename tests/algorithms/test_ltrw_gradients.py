import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from signrec.algorithms.linear import Sparse
from signrec.algorithms.ltrw import ranking, weights
from signrec.algorithms.ltrw.social import SocialTerm
from signrec.algorithms.ltrw.training import Settings, Training
from signrec.loaders import sample

import reference

USERS, ITEMS, K = 6, 5, 3
seeds = st.integers(0, 10_000)


class World:
    """Random factors, relevant items and weighted links. Some people have no relevant item, friend or foe."""

    def __init__(self, seed):
        rng = self.rng = np.random.default_rng(seed)
        self.users, self.items, self.bias = (
            rng.normal(size=(USERS, K)),
            rng.normal(size=(ITEMS, K)),
            rng.normal(size=ITEMS),
        )
        liked = rng.random((USERS, ITEMS)) < 0.3
        links = rng.choice([-1, 0, 1], (USERS, USERS)) * rng.uniform(0.5, 2, (USERS, USERS)) * (1 - np.eye(USERS))
        self.relevant = [list(np.flatnonzero(row)) for row in liked]
        self.friends, self.foes = (
            [{j: w for j, w in enumerate(row) if w > 0} for row in sign * links] for sign in (1, -1)
        )
        sizes = np.where(links > 0, (links > 0).sum(1, keepdims=True), (links < 0).sum(1, keepdims=True)).clip(1)
        shares = liked / liked.sum(1, keepdims=True).clip(1)
        self.term = SocialTerm(*(Sparse.of(sp.csr_array(m)) for m in (links / sizes, shares)), self.users, self.items)

    def surrogate(self, i, x, y):
        return reference.surrogate(self.users, self.items, self.relevant, self.friends, self.foes, i, x, y)


@given(seeds)
def test_the_sparse_social_term_equals_equation_3(seed):
    world = World(seed)
    expected = [[world.surrogate(i, 0, y)[1] for y in range(ITEMS)] for i in range(USERS)]
    np.testing.assert_allclose(world.term.a[:, None] - world.term.b @ world.items.T, expected, atol=1e-12)


@given(seeds, st.sampled_from([0.0, 0.5]))
def test_a_ranking_step_follows_the_finite_differences_of_equation_4_with_its_gate(seed, decay):
    world = World(seed)
    i, (x, y) = world.rng.integers(USERS), world.rng.choice(ITEMS, 2, replace=False)

    def loss():
        own, social = world.surrogate(i, x, y)
        g = own + world.bias[x] - world.bias[y] + (social if social >= 0 else 0)
        sizes = (world.users[i] ** 2).sum() + (world.items[[x, y]] ** 2).sum() + (world.bias[[x, y]] ** 2).sum() / 4
        return np.log1p(np.exp(-g)) + decay / 2 * sizes

    # With a long record of squares, every row's step is the same small multiple of its gradient.
    users, items, bias, a, b = world.users.copy(), world.items.copy(), world.bias.copy(), world.term.a, world.term.b
    squares = np.full(USERS, 1e12), np.full(ITEMS, 1e12)
    state = ranking.State(users, squares[0], items, squares[1], bias, a, b, 0 * a, 0 * b, 1.0, 1.0, decay)
    ranking.step(state, i, x, y)
    through_others = *world.term.gradients(state.by_a, state.by_b), 0
    for before, after, rest in zip(
        (world.users, world.items, world.bias), (users, items, bias), through_others, strict=True
    ):
        np.testing.assert_allclose((before - after) * 1e6 + rest, reference.finite_differences(loss, before), atol=1e-5)


@pytest.mark.parametrize("trust", [True, False], ids=["equation 12", "equation 20"])
@settings(max_examples=15)
@given(seeds)
def test_the_weighting_gradients_equal_finite_differences(trust, seed):
    rng = np.random.default_rng(seed)
    links = sp.csr_array((rng.random((USERS, USERS)) < 0.4) * rng.uniform(0.5, 2, (USERS, USERS)) * (1 - np.eye(USERS)))
    values = rng.normal(size=(USERS, K)), rng.normal(size=(USERS, 2)), rng.normal(size=(K, 2))
    rows = list(zip(*links.nonzero(), links.data, strict=True))
    for matrix, gradient in zip(values, weights.gradients(Sparse.of(links), trust, *values, 0.01), strict=True):
        expected = reference.finite_differences(lambda: reference.weighting_loss(rows, trust, *values, 0.01), matrix)
        np.testing.assert_allclose(gradient, expected, atol=1e-6)


def test_each_weight_is_divided_by_the_number_of_friends_or_of_foes():
    network = sample()
    influence = Training(network, Settings(), learn_weights=False).influence(1)
    links = network.edges["links"]
    sizes = links.groupby(["source", "weight"])["weight"].transform("size")
    np.testing.assert_allclose(influence.values, links["weight"] / sizes, rtol=1e-6)
