"""Scores of shuffled labels: what clusters of the same sizes get by chance."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cbval.core.arrays import Array, Floats, chunks, narrowest
from cbval.core.graph import Graph
from cbval.core.partition import Cover, Partition
from cbval.core.randomness import stream
from cbval.core.workers import Workers
from cbval.metrics import Metric
from cbval.metrics.directed.counts import DirectedCounts
from cbval.metrics.graph.counts import Counts
from cbval.metrics.graph.scoring import counts_of, evaluate, reasons_for_no_value

#: Vertices and edges in one batch of shuffles, and in one task.
_BATCH, _TASK = 100_000, 5_000_000
#: Each task is sent the whole graph, so a large one gets no more tasks than this.
_MOST_TASKS = 64
#: A cluster's lots fall this many standard deviations short of its size, so that it is seldom overdrawn.
_LOTS, _SPARE = 2**16, 4
#: With a smaller share of lots that are not blank, a plain shuffle is as fast.
_WORTHWHILE = 0.85


def shuffled_scores(
    graph: Graph,
    clustering: Partition | Cover,
    metrics: Sequence[Metric],
    parameters: Mapping[str, float],
    *,
    shuffles: int,
    seed: int,
    workers: Workers,
) -> dict[str, Floats]:
    """Each metric's score under ``shuffles`` random renamings of the vertices. Overlaps keep their sizes too."""
    reasons = reasons_for_no_value(metrics, graph, clustering)
    usable = [metric for metric in metrics if metric.name not in reasons]
    k = len(clustering.clusters)
    if isinstance(clustering, Partition) and k in (1, graph.n):  # No shuffle changes these.
        scores, _ = evaluate(counts_of(graph, clustering), usable, **parameters)
        return {metric.name: np.repeat(scores.get(metric.name, np.nan), shuffles) for metric in metrics}
    nameless = graph.nameless(), replace(clustering, clusters=range(k))
    tasks = [
        (*nameless, usable, parameters, task.stop - task.start, stream(seed, "shuffle", task.start))
        for task in chunks(shuffles, size=max(_fitting(_TASK, graph), -(-shuffles // _MOST_TASKS)))
    ]
    # One task is done sooner than a worker starts.
    parts = workers.map("shuffling labels", _shuffle, tasks) if len(tasks) > 1 else [_shuffle(*tasks[0])]
    found = {metric.name: np.concatenate([batch[metric.name] for part in parts for batch in part]) for metric in usable}
    return {metric.name: found.get(metric.name, np.full(shuffles, np.nan)) for metric in metrics}


class Shuffler:
    """Draws the labels ``codes`` in a uniformly random order, in a third of a shuffle's time if clusters are large.

    Each vertex draws a lot, which names a cluster or is blank. The labels that are left over are shuffled into the
    blanks. That treats all vertices alike and keeps the sizes, so every order is equally likely.
    """

    def __init__(self, codes: Array) -> None:
        self.codes, self.sizes = codes, np.bincount(codes)
        self.blank = len(self.sizes)
        wanted = np.maximum(self.sizes - _SPARE * np.sqrt(self.sizes), 0)
        lots = (_LOTS * wanted / max(len(codes), 1)).astype(np.int64)
        self.labels = np.arange(self.blank + 1, dtype=narrowest(self.blank))
        self.lots = np.repeat(self.labels, [*lots, _LOTS - lots.sum()]) if lots.sum() > _WORTHWHILE * _LOTS else None

    def draw(self, rng: np.random.Generator) -> Array:
        if self.lots is None:
            return rng.permutation(self.codes)
        while True:
            drawn = self.lots.take(rng.integers(_LOTS, size=len(self.codes), dtype=np.uint16))
            left_over = self.sizes - np.bincount(drawn, minlength=self.blank + 1)[: self.blank]
            if left_over.min() >= 0:
                drawn[drawn == self.blank] = rng.permutation(np.repeat(self.labels[: self.blank], left_over))
                return drawn


class _Scattered(Counts):
    """Counts of labels that keep few edges inside. Only those are tallied, and the known degrees give the rest."""

    def __init__(self, graph: Graph, partition: Partition, degrees: Floats) -> None:
        super().__init__(graph, partition)
        labels, ends = self.labels, graph.edges.T
        pairs = ((labels.take(ends[0, chunk]), labels.take(ends[1, chunk])) for chunk in chunks(len(graph.edges)))
        kept = np.concatenate([labels[:0], *(a[a == b] for a, b in pairs)])
        self.inside = np.bincount(kept, minlength=self.k).astype(np.float64)
        self.cut = self.sum(degrees) - 2 * self.inside


def _fitting(budget: int, graph: Graph) -> int:
    return max(budget // (graph.n + len(graph.edges) + 1), 1)


def _shuffle(
    graph: Graph,
    clustering: Partition | Cover,
    metrics: Sequence[Metric],
    parameters: Mapping[str, float],
    shuffles: int,
    rng: np.random.Generator,
) -> list[dict[str, Floats]]:
    shuffler = Shuffler(clustering.codes)

    def counts(copies: int) -> Counts:
        if isinstance(clustering, Cover):
            vertices = rng.permutation(graph.n)[clustering.vertices]
            return counts_of(graph, Cover(vertices, clustering.codes, clustering.clusters))
        cases = [(graph, Partition(shuffler.draw(rng), clustering.clusters)) for _ in range(copies)]
        if copies > 1:
            return (DirectedCounts if graph.directed else Counts).of_batch(cases)
        return counts_of(*cases[0]) if degrees is None else _Scattered(*cases[0], degrees)

    # With few clusters the usual tally is as fast, and with weights the subtraction would round.
    plain = graph.weights is None and not graph.directed
    degrees = graph.degrees() if plain and len(clustering.clusters) > 255 and shuffles > 2 else None
    size = _fitting(_BATCH, graph) if isinstance(clustering, Partition) and graph.n else 1
    return [evaluate(counts(each.stop - each.start), metrics, **parameters)[0] for each in chunks(shuffles, size=size)]
