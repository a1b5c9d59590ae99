"""A graph as a sparse matrix, and a matrix as a graph. SciPy is slow to import, so that waits until it is needed."""

from functools import partial
from typing import Any

import numpy as np

from cbval.core.arrays import Array, Ints, extremes, together
from cbval.core.errors import InputError
from cbval.core.graph import Graph, check_weights, vertex_count
from cbval.core.merging import rounding
from cbval.core.randomness import generator

#: A `scipy.sparse.csr_array`.
Matrix = Any


def adjacency(graph: Graph) -> Matrix:
    """The symmetric matrix of weights. Its rows sum to the degrees, and the order of the edges leaves no trace.

    >>> adjacency(Graph(2, [(0, 1), (1, 0), (1, 1)])).toarray().tolist()
    [[0.0, 2.0], [2.0, 2.0]]
    """
    from scipy import sparse

    weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights
    u, v = graph.edges.T.astype(np.int32)
    one_way = sparse.csr_array((weights, (u, v)), shape=(graph.n, graph.n))
    return one_way + one_way.T  # The sum drops edges of weight 0.


def from_matrix(matrix: Any, directed: bool) -> Graph:
    """The graph of a sparse or dense matrix. The diagonal holds each loop's weight once, as NetworkX writes it."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not of shape {matrix.shape}.")
    if getattr(matrix, "format", "") == "csc" and not directed:
        matrix = matrix.T  # Its columns serve as rows, with no copy.
    n, rows = vertex_count(matrix.shape[0]), canonical_rows(matrix)
    kept, readable = together(partial(_entries, rows, directed), lambda: directed or is_symmetric(rows), items=rows.nnz)
    ends, entries = kept
    weights = entries.astype(np.float64, copy=False)
    weighted = check_weights(weights) != (1, 1) and len(weights) > 0
    if not readable:
        raise InputError(
            "The adjacency matrix is not symmetric. Weights are similarities, so if it holds distances, as a "
            "nearest-neighbour search gives, pass (A + A.T) > 0 or turn them into similarities first. If it holds "
            "the strengths of directed ties, from row to column, pass directed=True, or A + A.T to drop direction."
        )
    return Graph.trusted(n, ends, weights if weighted else None, directed=directed)


def canonical_rows(matrix: Any) -> Matrix:
    """A sparse or dense matrix as CSR with each entry stored once. The caller's matrix is not changed."""
    from scipy import sparse

    if matrix.dtype.kind not in "biuf":
        raise InputError(f"An adjacency matrix must hold real numbers, not {matrix.dtype}.")
    if not sparse.issparse(matrix):
        # SciPy takes neither half precision nor another byte order.
        return sparse.csr_array(matrix.astype(np.promote_types(matrix.dtype, np.float32), copy=False))
    rows = matrix.tocsr()
    lowest, highest = extremes(rows.indices) if rows.nnz else (0, -1)
    if lowest < 0 or highest >= rows.shape[1]:  # SciPy does not check, and would read outside its arrays.
        raise InputError(f"The matrix has an entry in column {lowest if lowest < 0 else highest}, outside its shape.")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def is_symmetric(rows: Matrix) -> bool:
    """Whether a canonical CSR matrix equals its transpose, but for rounding."""
    if not rows.nnz or _products_agree(rows):
        return True
    differing = rows != rows.T
    if not differing.nnz:
        return True
    row, column = differing.nonzero()
    entries, mirrored = np.asarray(rows[row, column], float), np.asarray(rows[column, row], float)
    return bool(np.allclose(entries, mirrored, rtol=rounding(rows.dtype), atol=0))


def _products_agree(rows: Matrix) -> bool:
    """Freivalds' test, which needs no transposed copy: a symmetric matrix and its transpose send a vector alike.

    Both products add the same terms in the same order, so they agree to the last bit.
    """
    if rows.dtype != np.float64:  # Each product would convert the entries anew.
        rows = type(rows)((rows.data.astype(np.float64), rows.indices, rows.indptr), shape=rows.shape)
    probe = 1 + generator(0).random(rows.shape[0])
    product = rows @ probe
    # An entry that is far lighter than its row leaves no trace in the row's sum.
    all_visible = extremes(rows.data)[0] > 1e-12 * product.max() > 0
    return bool(all_visible) and np.array_equal(product, rows.T @ probe)


def _entries(rows: Matrix, directed: bool) -> tuple[Ints, Array]:
    """New arrays of the ends and values of all the entries, or of those in the upper triangle."""
    row = np.arange(rows.shape[0], dtype=rows.indices.dtype).repeat(np.diff(rows.indptr))
    column, values = rows.indices[: rows.nnz], rows.data[: rows.nnz]
    if directed:
        return np.array([row, column], np.int64), values.copy()
    upper = np.flatnonzero(row <= column)
    return np.array([row.take(upper), column.take(upper)], np.int64), values.take(upper)
