"""The pass over the edges that every graph metric rests on.

A tally has two rows: the weight of edge ends that stay in their cluster, and of those that leave it.
The rows are summed apart, since taking one from the degree would turn a true 0 into rounding noise.
"""

import threading
from collections.abc import Callable, Iterable
from functools import partial, reduce

import numpy as np

from cbval.core.arrays import CHUNK, Array, Floats, chunks, in_threads, narrowest, shares
from cbval.core.graph import Graph

#: With fewer, to set up the work takes longer than to do it.
_FEW_EDGES = 1024
#: Maps some edges, as a slice, and the clusters of their two ends to one array of cells or two.
Cells = Callable[[slice, Array, Array], list[Array]]


def cluster_tally(graph: Graph, labels: Array, k: int) -> Floats:
    """The tally per cluster."""
    if k > 255 or len(graph.edges) < max(k * k, _FEW_EDGES):
        sums = _sum_by_cell(graph, labels, k, 2 * k, lambda _, a, b: _by_side((a, b), a != b))
        return sums.reshape(k, 2).T.astype(np.float64, copy=False)
    # With few clusters, one cell per pair of clusters takes both ends of an edge at once.
    joint = _sum_by_cell(graph, labels, k, k * k, lambda _, a, b: [a * np.uint16(k) + b]).reshape(k, k)
    between = joint + joint.T
    inside = between.diagonal().copy()
    between.flat[:: k + 1] = 0
    return np.array([inside, between.sum(axis=0)], np.float64)


def arc_tally(graph: Graph, labels: Array, k: int) -> Floats:
    """Three rows for a directed graph: the weight inside each cluster, that leaving it and that entering it."""
    if k > 255 or len(graph.edges) < max(k * k, _FEW_EDGES):
        weighted = graph.weights is not None

        def cells(_: slice, a: Array, b: Array) -> list[Array]:
            leaves = a != b
            if weighted:
                return _by_side((a, b + np.uint32(k)), leaves)
            # With no weights to keep in step, the arcs that stay need not be counted again at their targets.
            return [*_by_side((a,), leaves), 2 * b.compress(leaves).astype(np.intp) + (2 * k + 1)]

        sums = _sum_by_cell(graph, labels, k, 4 * k, cells)
        by_source, by_target = sums.reshape(2, k, 2)
        return np.array([*by_source.T, by_target[:, 1]], np.float64)
    joint = _sum_by_cell(graph, labels, k, k * k, lambda _, a, b: [a * np.uint16(k) + b]).reshape(k, k)
    inside = joint.diagonal().copy()
    joint.flat[:: k + 1] = 0
    return np.array([inside, joint.sum(axis=1), joint.sum(axis=0)], np.float64)


def vertex_tally(graph: Graph, labels: Array, k: int) -> Floats:
    """The tally per vertex."""
    sums = _sum_by_cell(graph, labels, k, 2 * graph.n, lambda step, a, b: _by_side(graph.edges[step].T, a != b))
    return sums.reshape(graph.n, 2).T.astype(np.float64, order="C")


def _by_side(rows: Iterable[Array], leaves: Array) -> list[Array]:
    cells = [row.astype(np.uint32) for row in rows]
    side = leaves.astype(np.uint32)
    for each in cells:
        each += each
        each += side
    return cells


def _sum_by_cell(graph: Graph, labels: Array, k: int, cell_count: int, cells_of: Cells) -> Array:
    edges, weights = graph.edges, graph.weights
    if len(edges) < _FEW_EDGES:
        ends = labels.take(edges.T)
        tables = [np.bincount(cells, weights, cell_count) for cells in cells_of(slice(None), ends[0], ends[1])]
        return reduce(np.add, tables)
    labels = labels.astype(narrowest(k), copy=False)

    def cells_in(step: slice) -> list[Array]:
        # The ends are known to be in range, and "wrap" is the cheapest way not to check.
        a, b = labels.take(edges[step, 0], None, None, "wrap"), labels.take(edges[step, 1], None, None, "wrap")
        return cells_of(step, a, b)

    if weights is None:
        return _count(cells_in, len(edges), cell_count)
    return reduce(np.add, in_threads(partial(_weigh, cells_in, weights, cell_count), shares(len(edges))))


def _count(cells_in: Callable[[slice], list[Array]], edge_count: int, cell_count: int) -> Array:
    """Whole numbers add up alike in any order, so the threads share one narrow table, which spares the cache."""
    counts = np.zeros(cell_count, np.uint32 if edge_count < 2**31 else np.int64)
    one, lock = counts.dtype.type(1), threading.Lock()

    def count(share: slice) -> None:
        for step in chunks(share.stop, share.start, 2 * CHUNK):
            indices = [cells.astype(np.intp) for cells in cells_in(step)]
            with lock:
                for each in indices:
                    np.add.at(counts, each, one)

    in_threads(count, shares(edge_count))
    return counts


def _weigh(cells_in: Callable[[slice], list[Array]], weights: Floats, cell_count: int, share: slice) -> Floats:
    """A subtotal for each chunk keeps more digits, but is not worth a new table if that is large."""
    sums = np.zeros(cell_count)
    for step in chunks(share.stop, share.start, 2 * CHUNK):
        subtotal = np.zeros(cell_count) if cell_count <= 4 * CHUNK else sums
        for cells in cells_in(step):
            np.add.at(subtotal, cells.astype(np.intp), weights[step])
        if subtotal is not sums:
            sums += subtotal
    return sums
