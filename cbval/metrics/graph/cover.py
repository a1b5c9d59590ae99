"""Counts for communities that overlap or leave vertices out. Only local metrics read them."""

from collections.abc import Iterator

import numpy as np

from cbval.core.arrays import Floats, Ints, balanced_chunks, offsets, ranges
from cbval.core.graph import Graph
from cbval.core.partition import Cover, Partition
from cbval.metrics.graph.counts import Counts


class CoverCounts(Counts):
    """Each community as its own copy of the subgraph that it induces, with totals from the whole graph.

    A "vertex" of these counts is one membership.
    """

    def __init__(self, graph: Graph, cover: Cover) -> None:
        members = _Memberships(cover, graph.n)
        copies = _induced_copies(graph, members)
        self.outer_by_end = [_leaving(graph, copies, members, end) for end in (0, 1)]
        super().__init__(copies, Partition(cover.codes, cover.clusters))
        degrees = graph.degrees()
        self.outer_degree = self.outer_by_end[0] + self.outer_by_end[1]
        self.cut = self.sum(self.outer_degree)
        self.n = np.array([float(graph.n)])
        self.not_inside = np.maximum(degrees.sum() / 2 - self.inside, self.cut)
        self.median_degree = np.full(self.k, np.median(degrees) if graph.n else np.nan)


class _Memberships:
    """Which communities each vertex is in."""

    def __init__(self, cover: Cover, n: int) -> None:
        self.vertices, self.codes = cover.vertices, cover.codes.astype(np.int64)
        keys = self.codes << 32 | self.vertices
        self.by_key = np.argsort(keys)
        self.keys = keys[self.by_key]
        self.count = np.bincount(self.vertices, minlength=n)

    def along(self, chosen: Ints, near: Ints, far: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Chunks of each edge with each ``chosen`` membership of its near end.

        They give the edge, that membership, and the far end's membership of the same community or -1.
        """
        by_vertex = chosen[np.argsort(self.vertices[chosen], kind="stable")]
        count = np.bincount(self.vertices[chosen], minlength=len(self.count))
        first, repeats = offsets(count), count[near]
        for chunk in balanced_chunks(repeats):
            own = by_vertex[ranges(first[near[chunk]], repeats[chunk])]
            edge = np.arange(chunk.start, chunk.stop).repeat(repeats[chunk])
            wanted = self.codes[own] << 32 | far[edge]
            place = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
            yield edge, own, np.where(self.keys[place] == wanted, self.by_key[place], -1)


def _induced_copies(graph: Graph, members: _Memberships) -> Graph:
    """The edges between memberships of one community."""
    u, v = graph.edges.T
    # An edge is tried in the communities of the end that has fewer, so a hub that is in all of them costs no more.
    turned = members.count[u] > members.count[v]
    everyone = np.arange(len(members.codes))
    ends, edges = [np.empty((2, 0), np.int64)], [np.empty(0, np.int64)]
    for edge, own, other in members.along(everyone, np.where(turned, v, u), np.where(turned, u, v)):
        stays = other >= 0
        edge, pair = edge[stays], np.array([own[stays], other[stays]])
        edges.append(edge)
        ends.append(np.where(turned[edge], pair[::-1], pair))
    weights = None if graph.weights is None else graph.weights[np.concatenate(edges)]
    return Graph.trusted(len(everyone), np.concatenate(ends, axis=1), weights, directed=graph.directed)


def _leaving(graph: Graph, copies: Graph, members: _Memberships, end: int) -> Floats:
    """At each membership, the weight of the edges that have that ``end`` there and the other outside the community."""
    near, far = graph.edges[:, end], graph.edges[:, 1 - end]
    total = np.bincount(near, graph.weights, graph.n)[members.vertices]
    staying = np.bincount(copies.edges[:, end], copies.weights, copies.n)
    leaving = (total - staying).astype(np.float64)
    if graph.weights is not None:
        # Where nearly all the weight stays, subtracting it would cancel the digits of the rest.
        doubtful = np.flatnonzero(staying > 0.75 * total)
        leaving[doubtful] = 0
        for edge, own, other in members.along(doubtful, near, far):
            np.add.at(leaving, own[other < 0], graph.weights[edge[other < 0]])
    return leaving
