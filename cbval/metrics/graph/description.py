"""How many bits a partition saves in describing a graph: the metric description_length, and the basis of ranking.

Without clusters, an edge joins two distinct vertices in proportion to the product of their degrees.
With clusters, a larger share of the edges may fall inside them. The saving is the log of the Bayes
factor between the two models, with the rates integrated out. A partition that was fitted to the graph
must also pay for its own labels, which no fit to noise can afford. This is the minimum description
length approach to the planted partition model of Zhang and Peixoto (arXiv:2006.14493), with
independent edges in place of their fixed counts.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cbval.core.arrays import Array, Bools, Floats, Ints, offsets
from cbval.core.graph import Graph
from cbval.core.partition import Partition
from cbval.metrics.graph.counts import ClusterCounts, Counts, times_log


@dataclass(frozen=True)
class Bits:
    """Bits that the clusters save on the ``edges``, and bits that their ``labels`` cost."""

    edges: float
    labels: float


class Layer:
    """A simple graph of some of the joined pairs. ``distinct`` marks the graphs of a batch for which it is new."""

    def __init__(self, graph: Graph, distinct: Bools) -> None:
        self.graph, self.degrees, self.distinct = graph, graph.degrees(), distinct

    def saving(self, c: Counts) -> Floats:
        """Nats that the partition of ``c`` saves on these edges."""
        counts = Counts(self.graph, c.partition, c.owner if c.k else None)
        return np.where(self.distinct, _edge_saving(counts, c.sum(self.degrees**2)), 0)


class Describer:
    """Weighs partitions of one graph. Loops and isolated vertices say nothing about clusters, and are left out."""

    def __init__(self, graph: Graph) -> None:
        as_one = Counts(graph, Partition(np.zeros(graph.n, np.int64), [0]))
        self.layers = [Layer(graph.simple(), np.ones(1, bool)), *_heavy_layers(as_one)]

    def evidence(self, partition: Partition) -> Bits:
        whole, *heavy = self.layers
        c = Counts(whole.graph, partition)
        edges, labels = _bits(c, c, whole.degrees, heavy)
        return Bits(edges.item(), labels.item())

    def best_layer(self, partition: Partition) -> Graph:
        """The unweighted graph of those edges, all or the heaviest, on which the partition saves the most."""
        c = Counts(self.layers[0].graph, partition)
        if len(self.layers) == 1:
            return c.graph
        return max(self.layers, key=lambda each: each.saving(c).item()).graph


def net_bits(c: Counts) -> Floats:
    """For each graph, the cost of its labels less their saving on its edges."""
    edges, labels = _bits(c, c.simple, c.simple_degree, _heavy_layers(c))
    return labels - edges


def _bits(c: Counts, whole: ClusterCounts, degrees: Floats, heavy: Iterable[Layer]) -> tuple[Floats, Floats]:
    """The saving on the best layer, less the cost of saying which; and the cost of the labels.

    ``whole`` and ``degrees`` are of the layer of all joined pairs.
    """
    best, choices = _edge_saving(whole, c.sum(degrees**2)), np.ones(c.graphs)
    for layer in heavy:
        best = np.maximum(best, layer.saving(c))
        choices += layer.distinct
    saved = np.maximum(best - np.log(choices), 0)
    return saved / math.log(2), _label_cost(c, c.sum(degrees > 0)) / math.log(2)


@np.errstate(all="ignore")
def _label_cost(c: Counts, sizes: Floats) -> Floats:
    """Nats to state the number of clusters, their sizes and their members, but not their names."""
    n, k = c.total(sizes), c.total(sizes > 0)
    choices_of_sizes = _log_gamma(n) - _log_gamma(k) - _log_gamma(n - k + 1)
    choices_of_members = _log_gamma(n + 1) - c.total(_log_gamma(sizes + 1)) - _log_gamma(k + 1)
    return np.where(k > 1, np.log(k * (k - 1)) + choices_of_sizes + choices_of_members, 0)


def _heavy_layers(c: Counts) -> Iterator[Layer]:
    """The heaviest half of each graph's joined pairs, then the heaviest quarter and so on.

    Equal weights are never parted. Only their order counts, so neither their unit nor one huge weight sways the result.
    """
    graph, graphs = c.graph, c.graphs
    if graph.weights is None and not len(c.surplus.edges):
        return
    vertex_owner = c.owner[c.labels]
    if graph.weights is None:
        # Only a repeated pair can weigh more than the lightest, so the others need no sorting.
        ends, repeats = _heaviest_first(c.surplus.merged(), vertex_owner)
        weights = repeats + 1
    else:
        ends, weights = _heaviest_first(graph.merged() if len(c.surplus.edges) else graph, vertex_owner)
    if not len(weights):
        return
    owner = vertex_owner[ends[0]]
    listed = np.bincount(owner, minlength=graphs)
    pairs = np.bincount(vertex_owner, c.simple_degree, graphs).astype(np.int64) // 2
    joined = np.bincount(vertex_owner, c.simple_degree > 0, graphs)
    # Fewer edges than a matching has cannot hold the clusters together.
    halvings = np.log2(np.maximum(2 * pairs / joined.clip(min=1), 2)).astype(np.int64)
    first = offsets(listed)[:-1]
    thresholds = []
    for times in range(1, halvings.max() + 1):
        place = pairs >> times
        weight = np.where(place < listed, weights.take(first + place, mode="clip"), 1)
        thresholds.append(np.where(times <= halvings, weight, np.inf))
    for threshold in thresholds:
        for passes in (np.greater_equal, np.greater):
            kept = passes(weights, threshold[owner])
            ends, weights, owner = ends.compress(kept, axis=1), weights[kept], owner[kept]
            before, pairs = pairs, np.bincount(owner, minlength=graphs)
            distinct = (pairs > 0) & (pairs < before)
            if distinct.any():
                yield Layer(Graph.trusted(graph.n, ends), distinct)


def _heaviest_first(merged: Graph, vertex_owner: Ints) -> tuple[Ints, Floats]:
    """The ends and weights of the joined pairs, graph by graph."""
    u, v = merged.edges.T
    weights = np.ones(len(u)) if merged.weights is None else merged.weights
    order = np.flatnonzero((u != v) & (weights > 0))
    order = order[np.argsort(-weights[order])]
    order = order[np.argsort(vertex_owner[u[order]], kind="stable")]
    return merged.edges.T.take(order, axis=1), weights[order]


@np.errstate(all="ignore")
def _edge_saving(c: ClusterCounts, squared_degrees: Floats) -> Floats:
    """Nats saved on the edges of simple graphs. Clusters that hold no more than their share save none."""
    inside, between = c.total_inside, c.total_between
    room = c.volume**2 - squared_degrees
    room_inside, room_between = c.total(room), c.total(c.volume * c.others(c.volume))
    all_room = room_inside + room_between
    as_expected = times_log(inside, room_inside / all_room) + times_log(between, room_between / all_room)
    saving = _log_gamma(inside + 1) + _log_gamma(between + 1) - _log_gamma(inside + between + 2) - as_expected

    # The clusters are all equally tight, or each has a rate of its own inside, and then perhaps outside too.
    own_inside = _own_shares(c, c.inside, room)
    own_outside = _own_shares(c, c.cut, c.volume)
    # The two ends of an edge between clusters cannot fall in the same one.
    apart = c.total(c.cut * c.others(c.cut)) / (2 * between) ** 2
    own_outside += times_log(between, room_between / c.total_volume**2 / apart)
    saving += _optional(own_inside + _optional(own_outside))
    return np.where(inside * room_between > between * room_inside, saving, 0)


def _own_shares(c: ClusterCounts, found: Floats, expected: Floats) -> Floats:
    """Nats saved by learning how ``found`` is shared out, over sharing as ``expected``.

    The prior is Dirichlet, over the clusters that can have a share, and in proportion to their volumes.
    """
    possible = expected > 0
    k = c.total(possible)
    prior = c.volume * c.spread(k / c.total(c.volume * possible))
    prior[found == 0] = 1  # Such a cluster gains nothing, whatever its prior.
    gains = _log_gamma(prior + found) - _log_gamma(prior)
    learnt = c.total(gains) - _log_gamma(k + c.total(found)) + _log_gamma(k)
    nats: Floats = learnt - c.total(times_log(found, expected / c.spread(c.total(expected))))
    return nats


def _optional(saving: Array) -> Floats:
    """The saving of a refinement that has even odds of being used. It costs at most one bit."""
    nats: Floats = np.logaddexp(0, saving) - math.log(2)
    return nats


def _log_gamma(values: Floats) -> Floats:
    """SciPy has this, but takes longer to import than most graphs take to score. A pole gives 0."""
    needed = (values > 0) & (values != 1) & (values != 2)
    logs = np.zeros(len(values))
    logs[needed] = list(map(math.lgamma, values[needed].tolist()))
    return logs
