"""Ways to damage a partition step by step: Yang and Leskovec's (2012) four, carried over from one community."""

from collections.abc import Callable, Sequence

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.graph import Graph

#: Vertices in the order in which they move, and the label that each takes.
Moves = tuple[Ints, Ints]


def swap(graph: Graph, labels: Ints, rng: np.random.Generator) -> Moves:
    """The two ends of an edge between clusters trade places."""
    pairs = matching(rng.permutation(cut_edges(graph, labels)).tolist())
    return _traded(pairs.ravel(), labels)


def random(graph: Graph, labels: Ints, rng: np.random.Generator) -> Moves:
    """Two random vertices trade places."""
    return _traded(rng.permutation(graph.n)[: graph.n // 2 * 2], labels)


def expand(graph: Graph, labels: Ints, rng: np.random.Generator) -> Moves:
    """One random cluster takes in outsiders, its neighbours first."""
    grower = rng.integers(labels.max() + 1)
    cut = cut_edges(graph, labels)
    order = _ordered(cut[(labels[cut] == grower).any(axis=1)], graph.n, rng)
    order = order[labels[order] != grower]
    return order, np.full(len(order), grower)


def shrink(graph: Graph, labels: Ints, rng: np.random.Generator) -> Moves:
    """Vertices leave their cluster to stand alone, those on a boundary first."""
    return _ordered(cut_edges(graph, labels), graph.n, rng), labels.max() + 1 + np.arange(graph.n)


STRATEGIES: dict[str, Callable[[Graph, Ints, np.random.Generator], Moves]] = {
    each.__name__: each for each in (swap, random, expand, shrink)
}


def perturbed(
    graph: Graph, labels: Ints, strategy: str, shares: Sequence[float], rng: np.random.Generator
) -> list[Ints]:
    """The labels after each of ``shares`` of the vertices has moved. Larger shares continue the same damage."""
    vertices, destinations = STRATEGIES[strategy](graph, labels, rng)
    results = []
    for share in shares:
        moved = 2 * round(share * graph.n / 2)
        damaged = labels.copy()
        damaged[vertices[:moved]] = destinations[:moved]
        results.append(damaged)
    return results


def cut_edges(graph: Graph, labels: Ints) -> Ints:
    u, v = labels[graph.edges.T]
    return graph.edges.compress(u != v, axis=0)


def matching(edges: Sequence[Sequence[int]]) -> Ints:
    """Each of the edges, in turn, that shares no end with one already taken."""
    taken, ends = [], set[int]()
    for u, v in edges:
        if u not in ends and v not in ends:
            taken.append((u, v))
            ends |= {u, v}
    return np.array(taken, np.int64).reshape(-1, 2)


def _traded(vertices: Ints, labels: Ints) -> Moves:
    """The first two vertices trade labels, then the next two, and so on."""
    partners = np.fliplr(vertices.reshape(-1, 2)).ravel()
    return vertices, labels[partners]


def _ordered(first: Ints, n: int, rng: np.random.Generator) -> Ints:
    """All vertices in random order, but with those in ``first`` ahead of the rest."""
    keys = rng.random(n)
    keys[first] -= 1
    return np.argsort(keys)
