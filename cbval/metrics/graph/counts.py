"""The counts that metrics share. Each is computed once, and only when a metric asks for it.

One `Counts` serves one graph or a batch of graphs, held as their disjoint union. Values per cluster
run over all the clusters of the batch, and values per graph over its graphs.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np

from cbval.core.arrays import Array, Floats, Ints, offsets
from cbval.core.graph import Graph
from cbval.core.partition import Partition
from cbval.metrics.graph.tally import cluster_tally, vertex_tally
from cbval.metrics.graph.triangles import Triangles

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property` without Python 3.11's class-wide lock, which serialises threads."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, counts: Any, owner: type | None = None) -> Value:
        if counts is None:
            return self  # type: ignore[return-value]
        value = counts.__dict__[self.compute.__name__] = self.compute(counts)
        return value


class ClusterCounts:
    """What follows from each cluster's size, weight inside and weight leaving.

    Counts of pairs are floats, so that their products cannot overflow.
    """

    size: Floats
    inside: Floats
    cut: Floats
    #: The graph to which each cluster belongs, in ascending order.
    owner: Ints
    graphs = 1

    def __init__(self, size: Floats, inside: Floats, cut: Floats) -> None:
        self.size, self.inside, self.cut = size, inside, cut
        self.owner = np.zeros(len(size), np.int64)

    def total(self, per_cluster: Array) -> Floats:
        """The sum over each graph's clusters."""
        return _sums(self.owner, per_cluster, self.graphs)

    def spread(self, per_graph: Floats) -> Floats:
        """Each graph's value, repeated for its clusters."""
        return per_graph[self.owner]

    def others(self, per_cluster: Floats) -> Floats:
        """The sum over the other clusters of the same graph."""
        total = self.spread(self.total(per_cluster))
        # Subtracting a dominant cluster from the total would cancel the digits of the rest.
        dominant = per_cluster > 0.75 * total
        return np.where(dominant, self.spread(self.total(per_cluster * ~dominant)), total - per_cluster)

    @lazy
    def volume(self) -> Floats:
        return self.inside + self.inside + self.cut

    @lazy
    def volume_share(self) -> Floats:
        return self.volume / self.spread(self.total_volume)

    @lazy
    def not_inside(self) -> Floats:
        """m - m_S."""
        return self.others(self.inside) + self.spread(self.total_between)

    @lazy
    def pairs(self) -> Floats:
        return self.size * (self.size - 1) / 2

    @lazy
    def cut_pairs(self) -> Floats:
        return self.size * (self.spread(self.n) - self.size)

    @lazy
    def n(self) -> Floats:
        return self.total(self.size)

    @lazy
    def m(self) -> Floats:
        return self.total_volume * 0.5

    @lazy
    def total_volume(self) -> Floats:
        return self.total(self.volume)

    @lazy
    def total_inside(self) -> Floats:
        return self.total(self.inside)

    @lazy
    def total_between(self) -> Floats:
        return self.total(self.cut) / 2

    @lazy
    def pairs_inside(self) -> Floats:
        return self.total(self.pairs)

    @lazy
    def pairs_between(self) -> Floats:
        return self.total(self.cut_pairs) / 2

    @lazy
    def all_pairs(self) -> Floats:
        return self.pairs_inside + self.pairs_between


class Counts(ClusterCounts):
    """The counts of a graph and a partition, down to single vertices.

    For a batch, ``owner`` gives each cluster's graph. Clusters and vertices are numbered graph by
    graph, no graph is empty, and no edge joins two graphs.
    """

    def __init__(self, graph: Graph, partition: Partition, owner: Ints | None = None) -> None:
        self.graph, self.partition, self.labels = graph, partition, partition.codes
        self.k = len(partition.clusters)
        self.owner = np.zeros(self.k, np.int64) if owner is None else owner
        self.graphs = 1 if owner is None else int(owner[-1]) + 1

    @classmethod
    def of_batch(cls, cases: Sequence[tuple[Graph, Any]]) -> Self:
        """The counts of many non-empty graphs, each with its labels, as one disjoint union."""
        graphs = [graph for graph, _ in cases]
        partitions = [Partition.from_labels(labels) for _, labels in cases]
        orders = np.array([graph.n for graph in graphs])
        cluster_counts = np.array([len(partition.clusters) for partition in partitions])
        ends = np.concatenate([graph.edges.T for graph in graphs], axis=1)
        ends += np.repeat(offsets(orders)[:-1], [len(graph.edges) for graph in graphs])
        codes = np.concatenate([partition.codes for partition in partitions], dtype=np.int64)
        codes += np.repeat(offsets(cluster_counts)[:-1], orders)
        weights = None
        if any(graph.weights is not None for graph in graphs):
            weights = np.concatenate([np.ones(len(g.edges)) if g.weights is None else g.weights for g in graphs])
        return cls(
            Graph.trusted(len(codes), ends, weights, directed=graphs[0].directed),
            Partition(codes, range(cluster_counts.sum())),
            np.repeat(np.arange(len(cases)), cluster_counts),
        )

    def cases(self) -> Iterator[tuple[Graph, Ints]]:
        """Each graph of the batch on its own, with labels 0..k-1."""
        first_vertex = offsets(self.n.astype(np.int64))
        first_cluster = np.searchsorted(self.owner, np.arange(self.graphs))
        edge_owner = self.owner[self.labels[self.graph.edges[:, 0]]]
        order = np.argsort(edge_owner, kind="stable")
        first_edge = offsets(np.bincount(edge_owner, minlength=self.graphs))
        for index in range(self.graphs):
            start, stop = first_vertex[index : index + 2].tolist()
            own = order[first_edge[index] : first_edge[index + 1]]
            weights = None if self.graph.weights is None else self.graph.weights[own]
            graph = Graph.trusted(
                stop - start, self.graph.edges.T.take(own, axis=1) - start, weights, directed=self.graph.directed
            )
            yield graph, self.labels[start:stop].astype(np.int64) - first_cluster[index]

    def sum(self, per_vertex: Array) -> Floats:
        """The sum over each cluster's members."""
        return _sums(self._indices, per_vertex, self.k)

    def mean(self, per_vertex: Array) -> Floats:
        return self.sum(per_vertex) / self.size

    def maximum(self, per_vertex: Floats) -> Floats:
        """The largest of each cluster's non-negative values."""
        largest = np.zeros(self.k)
        np.maximum.at(largest, self._indices, per_vertex)
        return largest

    @lazy
    def _indices(self) -> Ints:
        return self.labels.astype(np.int64, copy=False)

    @lazy
    def _per_cluster(self) -> Floats:
        if "_per_vertex" in vars(self) and self.graph.weights is None:  # Whole numbers add up alike in any order.
            return np.array([self.sum(row) for row in self._per_vertex])
        return cluster_tally(self.graph, self.labels, self.k)

    @lazy
    def _per_vertex(self) -> Floats:
        return vertex_tally(self.graph, self.labels, self.k)

    @lazy
    def size(self) -> Floats:
        return np.bincount(self._indices, minlength=self.k).astype(np.float64)

    @lazy
    def inside(self) -> Floats:
        return self._per_cluster[0, :] * 0.5

    @lazy
    def cut(self) -> Floats:
        return self._per_cluster[1, :]

    @lazy
    def inner_degree(self) -> Floats:
        return self._per_vertex[0, :]

    @lazy
    def outer_degree(self) -> Floats:
        return self._per_vertex[1, :]

    @lazy
    def degree(self) -> Floats:
        return self.inner_degree + self.outer_degree

    @lazy
    def out_fraction(self) -> Floats:
        return np.fmax(self.outer_degree / self.degree, 0)  # Turns an isolated vertex's NaN into 0.

    @lazy
    def median_degree(self) -> Floats:
        """The median degree of each cluster's whole graph."""
        orders = self.n.astype(np.int64)
        if np.all(orders == orders[0]):
            ascending = np.sort(self.degree.reshape(self.graphs, -1)).ravel()
        else:
            ascending = self.degree[np.lexsort((self.degree, self.owner[self.labels]))]
        middle = self.spread(offsets(orders)[:-1] + (orders - 1) / 2)
        return ascending[np.array([np.floor(middle), np.ceil(middle)], np.int64)].mean(axis=0)  # type: ignore[no-any-return]

    @lazy
    def surplus(self) -> Graph:
        """The edges that join no new pair, without their weights."""
        return Graph.trusted(self.graph.n, self.graph.edges.T.take(self.graph.surplus, axis=1))

    @lazy
    def _unweighted(self) -> "Counts":
        return Counts(Graph.trusted(self.graph.n, self.graph.edges.T), self.partition)

    @lazy
    def simple(self) -> ClusterCounts:
        """The same counts on the graph of joined pairs. Subtracting the surplus spares a copy of the other edges."""
        every_edge = self if self.graph.weights is None else self._unweighted
        tallies = every_edge._per_cluster - cluster_tally(self.surplus, self.labels, self.k)
        simple = ClusterCounts(self.size, tallies[0] / 2, tallies[1])
        simple.owner, simple.graphs = self.owner, self.graphs
        return simple

    @lazy
    def simple_degree(self) -> Floats:
        """The number of other vertices to which each is joined."""
        every_edge = self.degree if self.graph.weights is None else self._unweighted.graph.degrees()
        return every_edge - self.surplus.degrees()

    @lazy
    def triangles(self) -> Triangles:
        """The triangles that lie within clusters."""
        return Triangles(self.graph, self.labels, self.size.astype(np.int64))


def density(weight: Floats, pairs: Floats) -> Floats:
    """Weight per pair. Over zero pairs it is undefined, even where loops give it weight."""
    return np.where(pairs > 0, weight / pairs, np.nan)


def times_log(factor: Floats, argument: Floats) -> Floats:
    """``factor * log(argument)``, which is 0 where ``factor`` is."""
    return np.where(factor == 0, 0.0, factor * np.log(argument))


def _sums(groups: Ints, values: Array, count: int) -> Floats:
    # bincount returns integers for empty input.
    return np.bincount(groups, values, count) if len(groups) else np.zeros(count)  # type: ignore[return-value]
