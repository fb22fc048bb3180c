import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from signrec.algorithms import ItemMean, factors
from signrec.algorithms.factors import Factors
from signrec.algorithms.scorers import Request, Rows

from support import graph


@given(st.integers(0, 10_000), st.integers(1, 12), st.sampled_from([0, 1, 4]))
def test_pruned_lists_equal_those_from_scoring_every_item(seed, n, width):
    """Small whole numbers make the sums exact, and ties common."""
    rng, users, items = np.random.default_rng(seed), 9, 300
    left = rng.integers(-2, 3, (users, width)).astype(np.float32)
    right = (rng.integers(-1, 2, (items, width)) * rng.zipf(3, (items, 1))).astype(np.float32)
    bias, known = rng.integers(4, size=items).astype(float), sp.csr_array(rng.random((users, items)) < 0.3)
    request = Request(n, rng.random(items) < 0.2, known, rng.permutation(items).astype(float))
    dense = Rows(lambda block: np.c_[left[block] @ right.T + bias, np.zeros(len(block))], items)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(factors, "FIRST_WIDTH", 4)
        patch.setattr(factors, "SLAB", 25)
        pruned = Factors(left, right, bias).best(np.arange(users), request)
    order = np.argsort(pruned[0], kind="stable")
    np.testing.assert_array_equal(np.array(pruned)[:, order], dense.best(np.arange(users), request))


def test_item_mean_shrinks_towards_the_mean_of_all():
    listed = (
        ItemMean(shrinkage=2)
        .fit(graph(ratings="a,x,5 b,y,4 c,y,4 d,y,4 e,y,5 a,z,2"))
        .recommend("a", 3, include_known=True)
    )
    assert dict(zip(listed["item"], listed["score"], strict=True)) == pytest.approx(
        {"x": 13 / 3, "y": 25 / 6, "z": 10 / 3}
    )
    assert listed["reason"][1] == "averages 4.25 in 4 ratings"
