"""Inputs with shuffled vertex numbers, in each library's own type."""

from typing import Any

import igraph
import networkit
import numpy as np
import scipy.sparse

import cbval
from cbval import generators
from cbval.core.partition import Cover
from cbval.generators.labelings import noisy
from cbval.generators.overlaps import with_guests

MILLION = 1_000_000


def planted_densities(n: int, edges: int, blocks: int) -> tuple[float, float]:
    """p_in and p_out that put 70% of the edges inside equal blocks."""
    inside = n * (n / blocks - 1) / 2
    return 0.7 * edges / inside, 0.3 * edges / (n * (n - 1) / 2 - inside)


def shuffled(sample: generators.Sample, *, weighted: bool = False) -> tuple[cbval.Graph, np.ndarray]:
    rng = np.random.default_rng(0)
    graph = sample.graph
    number = rng.permutation(graph.n)
    labels = np.empty(graph.n, np.int64)
    labels[number] = sample.labels
    edges = number[graph.edges[rng.permutation(len(graph.edges))]]
    return cbval.Graph(
        graph.n, edges, rng.random(len(edges)) + 0.5 if weighted else None, directed=graph.directed
    ), labels


def planted(
    n: int, edges: int, blocks: int, *, weighted: bool = False, directed: bool = False
) -> tuple[cbval.Graph, np.ndarray]:
    densities = planted_densities(n, edges // 2 if directed else edges, blocks)
    return shuffled(
        generators.l_partition([n // blocks] * blocks, *densities, directed=directed, rng=0), weighted=weighted
    )


def noisy_covers(n: int, communities: int) -> tuple[Cover, Cover]:
    """A quarter of the items are in two communities, and the second cover moves a fifth of them to another home."""
    rng = np.random.default_rng(0)
    homes = rng.permutation(n) % communities
    return with_guests(homes, 0.25, 2, rng), with_guests(noisy(homes, 0.2, rng), 0.25, 2, rng)


def as_sets(cover: Cover) -> list[set[int]]:
    return [set(each.tolist()) for each in np.split(cover.vertices, np.cumsum(np.bincount(cover.codes))[:-1])]


def as_igraph(graph: cbval.Graph) -> igraph.Graph:
    return igraph.Graph(n=graph.n, edges=np.ascontiguousarray(graph.edges), directed=graph.directed)


def as_networkit(graph: cbval.Graph, labels: np.ndarray) -> tuple[networkit.Graph, networkit.Partition]:
    converted = networkit.Graph(graph.n)
    converted.addEdges(tuple(graph.edges.T.astype(np.uint64)))
    return converted, networkit.Partition(graph.n, labels.tolist())


def as_networkit_cover(n: int, sets: list[set[int]]) -> networkit.Cover:
    cover = networkit.Cover(n)
    cover.setUpperBound(len(sets))
    for community, members in enumerate(sets):
        for item in members:
            cover.addToSubset(community, item)
    return cover


def edge_count(graph: Any) -> int:
    if scipy.sparse.issparse(graph):
        return scipy.sparse.triu(graph + graph.T).nnz
    if isinstance(graph, networkit.Graph):
        return graph.numberOfEdges()
    return graph.ecount() if isinstance(graph, igraph.Graph) else len(graph.edges)
