import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from signrec.algorithms.top import top

shapes = st.shared(st.tuples(st.integers(0, 4), st.sampled_from([0, 1, 5, 30, 150])))


@given(
    arrays(float, shapes, elements=st.sampled_from([np.nan, -np.inf, -1.0, 0.0, 0.5, 2.0]), fill=st.nothing()),
    arrays(float, shapes, elements=st.sampled_from([0.0, 1.0, 2.0]), fill=st.nothing()),
    st.integers(1, 35),
)
def test_it_equals_sorting_each_row(values, ties, k):
    expected = []
    for row in range(len(values)):
        order = sorted(np.flatnonzero(~np.isnan(values[row])), key=lambda c: (-values[row, c], -ties[row, c], c))
        expected += [(row, column, rank) for rank, column in enumerate(order[:k], 1)]
    assert list(zip(*top(values, ties, k), strict=True)) == expected
