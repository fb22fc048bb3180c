import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from signrec.algorithms.products import product_at, rows_of, strongest


@st.composite
def matrices(draw):
    """Left, right, some cells and some columns. Values are small whole numbers, with many ties, or any size."""
    rng, ties = np.random.default_rng(draw(st.integers(0, 1000))), draw(st.booleans())

    def matrix(*shape):
        values = rng.integers(-1, 3, shape) if ties else rng.normal(size=shape) * 10.0 ** rng.integers(-3, 3, shape)
        return sp.csr_array(values * (rng.random(shape) < 0.5), dtype=np.float32)

    return matrix(5, 4), matrix(4, 40), matrix(5, 40), rng.random(40) < 0.2


@given(matrices(), st.integers(1, 45))
def test_strongest_is_the_top_of_the_whole_product(drawn, k):
    left, right, skip, barred = drawn
    whole, found = (left @ right).toarray(), strongest(left, right, k, skip, barred)
    np.testing.assert_allclose(found.data, whole[rows_of(found), found.indices], rtol=1e-4)
    whole[skip.nonzero()] = whole[:, barred] = 0
    np.testing.assert_allclose(-np.sort(-found.toarray())[:, :k], -np.sort(-whole.clip(0))[:, :k], rtol=1e-4)
    assert np.diff(found.indptr).max() <= k


@given(matrices())
def test_product_at_gives_those_cells_of_the_whole_product(drawn):
    left, right, cells, _ = drawn
    expected = (left @ right).toarray()[rows_of(cells), cells.indices]
    np.testing.assert_allclose(product_at(left, right, cells), expected, rtol=1e-4)
