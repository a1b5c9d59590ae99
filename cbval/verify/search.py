"""A short search on any metric. It may ask for few scores, so most of its moves are large."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cbval.core.arrays import Floats, Ints
from cbval.core.graph import Graph
from cbval.core.partition import Partition
from cbval.core.randomness import stream
from cbval.metrics import Metric
from cbval.metrics.graph.counts import Counts
from cbval.metrics.graph.scoring import evaluate
from cbval.stats.ties import order, oriented
from cbval.verify.perturbations import cut_edges, matching


class Point(NamedTuple):
    """A partition, and a metric's score of it on the scale where higher is better and undefined is worst."""

    labels: Ints
    score: float


def partition_scores(metrics: Sequence[Metric], graph: Graph, partitions: Sequence[Ints]) -> dict[str, Floats]:
    """Each metric's score of each partition."""
    return evaluate(Counts.of_batch([(graph, labels) for labels in partitions]), metrics)[0]


def climb(
    graph: Graph,
    starts: Mapping[Metric, Sequence[Point]],
    donors: Sequence[Ints],
    *,
    steps: int,
    tries: int,
    seed: int,
) -> dict[Metric, list[Point]]:
    """Where each metric's climbs end, from `canonical` starts. A step takes the best of ``tries`` moves, if it gains.

    Some moves borrow clusters from the ``donors``. The moves from a partition depend only on it, the step and the
    seed. So metrics at one partition share the work, and none affects another's path.
    """
    points = {metric: list(own) for metric, own in starts.items()}
    for step in range(steps):
        climbers: dict[bytes, dict[Metric, list[int]]] = {}
        for metric, own in points.items():
            for place, point in enumerate(own):
                climbers.setdefault(point.labels.tobytes(), {}).setdefault(metric, []).append(place)
        for key, here in climbers.items():
            origin = _Origin(graph, np.frombuffer(key, np.int64), donors, stream(seed, step, zlib.crc32(key)))
            moves = [canonical(_MOVES[turn % len(_MOVES)](origin)) for turn in range(step * tries, (step + 1) * tries)]
            scores = partition_scores(list(here), graph, moves)
            for metric, places in here.items():
                reached = oriented(metric, scores[metric.name])
                for place in places:
                    if order(reached.max(), points[metric][place].score) == 1:
                        points[metric][place] = Point(moves[reached.argmax()], reached.max())
    return points


def canonical(labels: Ints) -> Ints:
    """The same partition with clusters numbered by their first members, so that equal partitions have equal labels."""
    vertices = np.arange(len(labels))
    first_member = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first_member, labels, vertices)
    leaders = first_member[labels]
    numbers: Ints = np.cumsum(leaders == vertices, dtype=np.int64) - 1
    return numbers[leaders]


@dataclass
class _Origin:
    """The partition from which moves are made. Labels from ``graph.n`` on are unused."""

    graph: Graph
    labels: Ints
    donors: Sequence[Ints]
    rng: np.random.Generator

    @cached_property
    def counts(self) -> Counts:
        return Counts(self.graph, Partition.from_labels(self.labels))

    @cached_property
    def cut(self) -> Ints:
        return cut_edges(self.graph, self.labels)

    @cached_property
    def alone(self) -> Ints:
        return self.graph.n + np.arange(self.graph.n)

    def some_cluster(self) -> int:
        """The label of a random vertex, so a large cluster is the likelier."""
        return int(self.rng.choice(self.labels))

    def donor(self) -> Ints:
        return self.donors[int(self.rng.integers(len(self.donors)))]


def _settle(at: _Origin) -> Ints:
    """Half the vertices go where they have the most weight beyond what the degrees explain."""
    graph, c = at.graph, at.counts
    if not len(graph.edges):
        return at.labels
    ends = graph.edges.T
    weights = np.ones(2 * len(graph.edges)) if graph.weights is None else np.tile(graph.weights, 2)
    pull = sparse.csr_array((weights, (ends.ravel(), at.labels[ends[::-1].ravel()])), shape=(graph.n, c.k))
    vertex, cluster = np.repeat(np.arange(graph.n), np.diff(pull.indptr)), pull.indices
    volume = c.volume[cluster] - np.where(cluster == at.labels[vertex], c.degree[vertex], 0)
    gain = pull.data - c.degree[vertex] * volume / c.total_volume
    most = np.full(graph.n, -np.inf)
    np.maximum.at(most, vertex, gain)
    moving = (gain == most[vertex]) & (at.rng.random(graph.n) < 0.5)[vertex]
    moved = at.labels.copy()
    moved[vertex[moving]] = cluster[moving]
    return moved


def _join(at: _Origin) -> Ints:
    """One vertex joins a neighbour's cluster."""
    moved = at.labels.copy()
    if len(at.cut):
        mover, host = at.rng.permutation(at.rng.choice(at.cut))
        moved[mover] = moved[host]
    return moved


@np.errstate(invalid="ignore")
def _shed(at: _Origin) -> Ints:
    """The vertices with the most weight outside, from one of them to a half, leave to stand alone."""
    outside = np.where(at.counts.size[at.labels] > 1, at.counts.out_fraction, -1)
    leavers = np.argsort(-outside, kind="stable")[: int((at.graph.n / 2) ** at.rng.random())]
    moved = at.labels.copy()
    moved[leavers] = at.alone[leavers]
    return moved


def _merge(at: _Origin, pairs: int = 1) -> Ints:
    """The clusters at the ends of a random edge merge."""
    into = np.arange(at.counts.k)
    if len(at.cut):
        absorbed, hosts = matching(at.labels[at.rng.choice(at.cut, pairs)].tolist()).T
        into[absorbed] = hosts
    return into[at.labels]


def _merge_many(at: _Origin) -> Ints:
    return _merge(at, at.counts.k)


def _graft(at: _Origin) -> Ints:
    """One of a donor's clusters is cut out."""
    donor = at.donor()
    return np.where(donor == at.rng.choice(donor), at.graph.n, at.labels)


def _split(at: _Origin) -> Ints:
    """One cluster is divided as a donor divides it."""
    return np.where(at.labels == at.some_cluster(), at.graph.n + at.donor(), at.labels)


def _dissolve(at: _Origin) -> Ints:
    return np.where(at.labels == at.some_cluster(), at.alone, at.labels)


def _keep_densest(at: _Origin) -> Ints:
    """The densest clusters stay, from one to all of them, and the rest dissolve."""
    densest = np.argsort(-at.counts.inside / at.counts.pairs.clip(min=1), kind="stable")
    kept = densest[: int(at.counts.k ** at.rng.random())]
    return np.where(np.isin(at.labels, kept), at.labels, at.alone)


def _keep_most_apart(at: _Origin) -> Ints:
    """The clusters of least conductance stay, and the rest become one."""
    most_apart = np.argsort((at.counts.cut + 1e-9) / (at.counts.volume + 1e-9), kind="stable")
    kept = most_apart[: int(at.counts.k ** at.rng.random())]
    return np.where(np.isin(at.labels, kept), at.labels, at.graph.n)


_MOVES: Sequence[Callable[[_Origin], Ints]] = (
    _settle,
    _merge,
    _split,
    _shed,
    _merge_many,
    _keep_densest,
    _keep_most_apart,
    _graft,
    _dissolve,
    _join,
)
