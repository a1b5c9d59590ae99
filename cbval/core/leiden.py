"""The Leiden algorithm of Traag, Waltman and van Eck, as compiled in graspologic-native."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from graspologic_native import leiden_csr
from scipy import sparse

from cbval.core.adjacency import Matrix, adjacency
from cbval.core.arrays import Ints
from cbval.core.errors import InputError
from cbval.core.graph import Graph
from cbval.core.randomness import Rng, generator

#: The library's time grows with the square of a hub's leaves, so more are dealt into this many bundles.
_MOST_LEAVES = 1000


def leiden(graph: Graph, resolution: float = 1.0, *, iterations: int = 2, rng: Rng = None) -> Ints:
    """Labels from 0 that have a high modularity at ``resolution``, with the graph's weights and loops.

    One seed gives one result, in any thread or process, and whatever the order of the edges. Each
    iteration starts from the result of the last.

    >>> leiden(Graph(6, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]), rng=0).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    if not 0 <= resolution < math.inf:
        raise InputError(f"resolution must be finite and not negative, not {resolution!r}.")
    matrix = adjacency(_loops_as_leaves(graph))
    if not matrix.nnz:
        return np.arange(graph.n)
    run = partial(_compiled, resolution=resolution, iterations=iterations, seed=int(generator(rng).integers(2**63)))
    labels = _with_leaves_bundled(matrix, run) if np.diff(matrix.indptr).max() > _MOST_LEAVES else run(matrix)
    return np.unique_inverse(labels[: graph.n]).inverse_indices


def _compiled(matrix: Matrix, resolution: float, iterations: int, seed: int) -> Ints:
    _, found = leiden_csr(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data / matrix.data.mean(),  # The library's randomness is in the unit of the weights.
        matrix.shape[0],
        resolution=max(resolution, 1e-300),  # It refuses 0.
        iterations=iterations,
        seed=seed,
    )
    return np.fromiter(map(found.__getitem__, range(len(found))), np.int64, len(found))


def _with_leaves_bundled(matrix: Matrix, run: Callable[[Matrix], Ints]) -> Ints:
    """Cluster with the leaves of each large hub dealt into bundles, of which each moves as one vertex."""
    n = matrix.shape[0]
    leaves = np.flatnonzero(np.diff(matrix.indptr) == 1)
    hubs = matrix.indices[matrix.indptr[leaves]].astype(np.int64)
    crowded = np.flatnonzero(np.bincount(hubs)[hubs] > _MOST_LEAVES)
    by_hub = crowded[np.argsort(hubs[crowded], kind="stable")]
    leaves, hubs = leaves[by_hub], hubs[by_hub]
    bundle = np.arange(n)
    bundle[leaves] = n + hubs * _MOST_LEAVES + np.arange(len(leaves)) % _MOST_LEAVES
    kept, vertex_of = np.unique_inverse(bundle)
    u, v = vertex_of.astype(np.int32)[np.array(matrix.tocoo().coords)]
    labels = run(sparse.csr_array((matrix.data, (u, v)), shape=(len(kept), len(kept))))[vertex_of]
    # Without their hub, nothing holds the leaves of a bundle together.
    apart = leaves[labels[leaves] != labels[hubs]]
    labels[apart] = n + apart
    return labels


def _loops_as_leaves(graph: Graph) -> Graph:
    """The library misweighs loops. An edge to a new leaf, which joins its neighbour, has a loop's modularity."""
    loops = np.flatnonzero(graph.edges[:, 0] == graph.edges[:, 1])
    if not len(loops):
        return graph
    looped, leaf = np.unique(graph.edges[loops, 0], return_inverse=True)
    ends = graph.edges.T.copy()
    ends[1, loops] = graph.n + leaf
    return Graph.trusted(graph.n + len(looped), ends, graph.weights)
