import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from signrec.algorithms.sibrank.inference import infer
from signrec.algorithms.sibrank.network import preference_network

import reference
from strategies import graphs
from support import graph


@given(graphs(), st.integers(0, 1000))
def test_it_equals_dense_equations_11_to_13(network, seed):
    users, items, rng = len(network.users), len(network.items), np.random.default_rng(seed)
    similarities = rng.uniform(-1, 1, users) * (rng.random(users) < 0.7)
    similarities[rng.integers(users)] = 0.5
    known, expected = reference.inference(network, similarities)
    scores = infer(preference_network(network), sp.csr_array(similarities[None]), items)
    np.testing.assert_allclose(scores[0, known], expected, atol=1e-8)


def test_the_walk_moves_to_what_the_alike_prefer_and_from_what_the_opposed_prefer():
    network = preference_network(graph(ratings="a,x,5 a,y,1"))
    (x, y, _), (foe_x, foe_y, _) = infer(network, sp.csr_array([[1.0], [-1.0]]), 2)
    assert x > 1 > y
    assert (foe_x, foe_y) == (y, x)
