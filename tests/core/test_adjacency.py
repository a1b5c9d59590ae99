import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import cbval
from cbval import InputError, generators
from cbval.core.adjacency import _products_agree, adjacency, from_matrix, is_symmetric

ENTRIES = st.sampled_from([0, 0, 1, 2, 0.1, 1e-9, 1e-20, 1e20])


@given(arrays(float, (5, 5), elements=ENTRIES), st.integers(0, 4), st.integers(0, 4), ENTRIES)
def test_one_changed_entry_is_noticed_however_light(matrix, row, column, value):
    matrix = np.maximum(matrix, matrix.T)
    matrix[row, column] = value
    assert is_symmetric(sparse.csr_array(matrix)) == np.array_equal(matrix, matrix.T)


def test_a_directed_ring_is_not_symmetric_though_its_row_and_column_sums_agree():
    assert not is_symmetric(sparse.csr_array(np.roll(np.eye(6), 1, axis=1)))


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8, bool])
def test_a_large_matrix_scores_as_its_graph(form, dtype):
    sample = generators.l_partition([500] * 4, 0.5, 0.05, rng=0)
    weights = np.random.default_rng(0).integers(1, 100, len(sample.graph.edges)).astype(dtype)
    graph = cbval.Graph(2000, sample.graph.edges, weights)
    matrix = form(adjacency(graph).astype(dtype))
    assert _products_agree(matrix.tocsr())
    expected = cbval.score(graph, sample.labels, ["modularity", "max_odf"])
    assert cbval.score(matrix, sample.labels, list(expected)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("directed", [False, True])
def test_the_graph_shares_nothing_with_the_matrix(directed):
    matrix = sparse.csr_array([[0.5, 2.0], [2.0, 0.0]])
    graph = from_matrix(matrix, directed)
    matrix.data[:] = 7
    assert graph.weights.tolist() == ([0.5, 2, 2] if directed else [0.5, 2])


def test_columns_are_not_taken_for_rows_of_a_directed_graph():
    assert from_matrix(sparse.csc_array([[0, 1], [0, 0]]), True).edges.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("value", "cause"), [(-1, "non-negative"), (np.nan, "finite"), (np.inf, "finite"), (1j, "real")]
)
def test_bad_entries_are_named(value, cause):
    with pytest.raises(InputError, match=cause):
        from_matrix(sparse.csr_array([[0, value], [value, 0]]), False)


def test_a_shape_that_is_too_small_for_the_entries_is_refused():
    with pytest.raises(InputError, match="column 2, outside"):
        from_matrix(sparse.csr_array(([1.0, 1.0], [2, 0], [0, 1, 2]), shape=(2, 2)), False)
