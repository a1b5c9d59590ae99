"""Partitions that no sound metric should prefer to a planted one."""

from typing import Any

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.graph import Graph
from cbval.core.partition import as_partition
from cbval.core.randomness import Rng, generator
from cbval.verify.perturbations import matching

JUNK = {
    "one_cluster": "every vertex in one cluster",
    "singletons": "every vertex alone",
    "one_edge": "the ends of one random edge together, and every other vertex alone",
    "matching": "the edges of a random maximal matching, and every other vertex alone",
    "shuffled": "the planted labels, dealt to the vertices at random",
    "merged": "the planted clusters, merged in random pairs",
    "split": "each planted cluster, cut into random halves",
}


def junk_partitions(graph: Graph, labels: Any, *, rng: Rng = None) -> dict[str, Ints]:
    """Partitions that no sound metric should prefer to a planted one.

    Parameters
    ----------
    graph : Graph
    labels : labels in any form that `cbval.score` takes
        The planted partition.
    rng : int or numpy.random.Generator, optional
        The source of the random choices.

    Returns
    -------
    dict of str to numpy.ndarray
        Labels 0..k-1 for each partition that `JUNK` describes.

    Examples
    --------
    >>> junk_partitions(Graph(4, [(0, 1)]), [0, 0, 1, 1], rng=0)["one_edge"].tolist()
    [0, 0, 1, 2]
    """
    random, planted = generator(rng), as_partition(labels, graph).codes.astype(np.int64)
    edges = random.permutation(graph.simple().edges).tolist()
    junk = {
        "one_cluster": np.zeros(graph.n),
        "singletons": np.arange(graph.n),
        "one_edge": _matched(graph.n, edges[:1]),
        "matching": _matched(graph.n, edges),
        "shuffled": random.permutation(planted),
        "merged": random.permutation(planted.max(initial=0) + 1)[planted] // 2,
        "split": 2 * planted + _halves(planted, random),
    }
    return {name: np.unique(each, return_inverse=True)[1].astype(np.int64) for name, each in junk.items()}


def _matched(n: int, edges: list[list[int]]) -> Ints:
    labels, pairs = np.arange(n), matching(edges)
    labels[pairs.max(axis=1)] = pairs.min(axis=1)
    return labels


def _halves(labels: Ints, rng: np.random.Generator) -> Ints:
    """0 or 1 for each vertex, evenly within each cluster."""
    side = np.empty(len(labels), np.int64)
    side[np.lexsort((rng.random(len(labels)), labels))] = np.arange(len(labels)) % 2
    return side
