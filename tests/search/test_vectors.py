import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.embedding import unit
from scrubjay.search.vectors import BLOCK, Vectors

SIZES = st.sampled_from([1, 2, 100, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK + 3])


@settings(max_examples=25)
@given(st.lists(SIZES, min_size=1, max_size=5), st.integers(1, 3))
def test_rows_are_the_same_however_they_were_added(sizes, queries):
    rows = np.random.default_rng(0).integers(-127, 128, (sum(sizes), 32), np.int8)
    vectors, units = Vectors("model"), unit(rows.astype(np.float32))
    for owners in np.split(np.arange(len(rows)), np.cumsum(sizes)[:-1]):
        vectors.add(owners, rows[owners].tobytes())
    np.testing.assert_allclose(vectors.cosines(units[-queries:], len(rows)), units[-queries:] @ units.T, atol=0.02)
    some = [0, len(rows) // 2, len(rows) - 1]
    np.testing.assert_allclose(vectors.of(some), units[some], atol=1e-5)
