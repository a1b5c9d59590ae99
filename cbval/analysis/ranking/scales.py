"""Is a coarser partition real too, or does it merely bundle the clusters of a finer one?"""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from cbval.analysis.geometry import edges_between, membership
from cbval.core.adjacency import Matrix
from cbval.core.arrays import Array

#: The share of the vertices that must lie in the bundle that holds most of their cluster.
_NESTED = 0.9
#: How much tighter the links within bundles must be than those between, and by how many standard errors.
_TIGHTER, _SURE = 2, 3


class Links:
    """The links between the clusters of a fine partition. A link's tightness is its edges over both volumes."""

    def __init__(self, matrix: Matrix, codes: Array) -> None:
        self.members = membership(codes)
        between = edges_between(matrix, codes)
        volumes = between.sum(axis=1)
        upper = sparse.triu(between, 1)
        self.a, self.b, self.edges = upper.row, upper.col, upper.data
        self.room = volumes[self.a] * volumes[self.b]

    def support(self, coarse: Array) -> bool:
        """Whether the links that hold the bundles of ``coarse`` together are clearly tighter than the best between."""
        overlap = self.members.T.tocsr() @ membership(coarse)
        if overlap.max(axis=1).sum() < _NESTED * len(coarse):
            return False
        bundle = overlap.argmax(axis=1)
        bundles = len(np.unique(bundle))
        if not 1 < bundles < len(bundle):
            return False
        within = bundle[self.a] == bundle[self.b]
        tree = self._tightest_tree(within)
        inner, outer = tree[within[tree]], tree[~within[tree]]
        if len(inner) < len(bundle) - bundles:  # A bundle has clusters that nothing links.
            return False
        if not len(outer):
            return bool(self.edges[inner].mean() > _SURE**2)
        edges = self.edges[inner].sum(), self.edges[outer].sum()
        tightness = self.edges / self.room
        ratio = math.exp(np.log(tightness[inner]).mean() - np.log(tightness[outer]).mean())
        return ratio > _TIGHTER and math.log(ratio) > _SURE * math.sqrt(1 / edges[0] + 1 / edges[1])

    def _tightest_tree(self, within: Array) -> Array:
        """The links of the tightest spanning forest that joins each bundle before it leaves it."""
        order = np.lexsort((self.room / self.edges, ~within))
        ranks = np.argsort(order) + 1.0
        clusters = self.members.shape[1]
        ends = self.a.astype(np.int32), self.b.astype(np.int32)  # SciPy 1.15 takes no wider indices here.
        forest = minimum_spanning_tree(sparse.csr_array((ranks, ends), shape=(clusters, clusters)))
        tree: Array = order[forest.data.astype(np.int64) - 1]
        return tree
