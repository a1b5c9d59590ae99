"""Cluster samples of a graph's vertices again, and match what is found with the given partitions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from cbval.analysis.algorithms import Algorithm, cluster
from cbval.core.adjacency import adjacency
from cbval.core.arrays import Array, Floats, Ints
from cbval.core.graph import Graph
from cbval.core.partition import Partition
from cbval.core.randomness import stream
from cbval.core.workers import Progress
from cbval.metrics import LABELS
from cbval.metrics.labels.contingency import Contingency

#: Resolutions are tried in steps of the square root of 2, up to this many each way from 1.
_STEPS, _STEPS_BEYOND = 28, 4
#: The search for a resolution ends where clusters have fewer vertices than this, on average.
_SMALLEST = 3


@dataclass(frozen=True)
class Match:
    """One partition against one new clustering. A cluster with under two sampled vertices has no ``jaccard``."""

    jaccard: Floats
    adjusted_rand: float


@dataclass(frozen=True)
class Resampling:
    """Each sample, and each run on it, has a random stream of its own."""

    graph: Graph
    partitions: Sequence[Partition]
    algorithm: Algorithm
    share: float
    seed: int

    def resolutions(self, progress: Progress | None) -> list[float]:
        """From one that joins all that it can, to one whose clusters are smaller than any given."""
        joined = self.graph.degrees() > 0
        graph, _ = _induced(self.graph, joined)
        components = connected_components(adjacency(graph), directed=False)[0]
        smallest = min(np.unique_counts(each.codes[joined]).counts.min() for each in self.partitions)
        most = graph.n / max(smallest / 2, _SMALLEST)

        steps = [0]
        for direction in (-1, 1):
            # Every second step is enough to find the ends.
            for step in range(2 * direction, direction * (_STEPS + 1), 2 * direction):
                found = cluster(graph, self.algorithm, 2 ** (step / 2), stream(self.seed, "range", step))
                steps += [step - direction, step]
                if progress:
                    progress("finding the range of resolutions", len(steps) // 2, _STEPS)
                if len(found.clusters) <= components if direction < 0 else len(found.clusters) >= most:
                    break
        # A sample is sparser than the graph, and stays whole only at lower resolutions.
        steps += range(min(steps) - _STEPS_BEYOND, min(steps))
        return [2 ** (step / 2) for step in sorted(steps)]

    def matches(self, stage: str, index: int, resolutions: Sequence[float]) -> list[list[Match]]:
        """For one sample, by partition and then by resolution."""
        n = self.graph.n
        sampled = stream(self.seed, stage, index).permutation(n) < round(self.share * n)
        graph, vertices = _induced(self.graph, sampled)
        if not graph.n:
            return [[Match(np.full(len(each.clusters), np.nan), np.nan)] * len(resolutions) for each in self.partitions]
        found = [cluster(graph, self.algorithm, each, stream(self.seed, stage, index, each)) for each in resolutions]
        return [[_match(given.codes[vertices], len(given.clusters), new) for new in found] for given in self.partitions]


def _induced(graph: Graph, chosen: Array) -> tuple[Graph, Ints]:
    """The graph on the ``chosen`` vertices, and their numbers. Those left with no edge cannot be placed, and go."""
    kept = np.logical_and(*chosen[graph.edges.T])
    ends = graph.edges.T.compress(kept, axis=1)
    present = np.bincount(ends.ravel(), minlength=graph.n) > 0
    number = np.cumsum(present) - 1
    weights = None if graph.weights is None else graph.weights[kept]
    return Graph.trusted(int(present.sum()), number[ends], weights, directed=graph.directed), np.flatnonzero(present)


def _match(codes: Array, clusters: int, found: Partition) -> Match:
    table = Contingency(codes, found)
    union = table.classes.size_at_cell + table.clusters.size_at_cell - table.cells
    best, sizes = np.zeros(clusters), np.bincount(codes, minlength=clusters)
    np.maximum.at(best, np.asarray(table.classes.names)[table.classes.group_of_cell], table.cells / union)
    if len(found.clusters) == 1 < np.count_nonzero(sizes):
        best[:] = np.minimum(best, 0.5)  # To lump everything together recovers no cluster, however large.
    best[sizes < 2] = np.nan
    return Match(best, float(LABELS.metrics["adjusted_rand"](table)))
