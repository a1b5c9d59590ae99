from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx

from cbval.cases.enumeration import members
from cbval.oracle.protocol.adapter import Adapter, Unsupported


def as_graph(n: int, edges: list[list[int]], weights: list[float] | None, directed: bool = False) -> Any:
    """A Graph or a DiGraph, or the multigraph if a pair is listed twice."""
    simple, multiple = (nx.DiGraph, nx.MultiDiGraph) if directed else (nx.Graph, nx.MultiGraph)
    pairs = {tuple(edge if directed else sorted(edge)) for edge in edges}
    graph = nx.empty_graph(n, multiple if len(pairs) < len(edges) else simple)
    if weights is None:
        graph.add_edges_from(edges)
    else:
        graph.add_weighted_edges_from((u, v, weight) for (u, v), weight in zip(edges, weights, strict=True))
    return graph


def _modularity(n: int, edges: Any, weights: Any, labels: list[int], resolution: float, directed: bool = False) -> Any:
    return nx.community.modularity(as_graph(n, edges, weights, directed), members(labels), resolution=resolution)


def _quality(name: str) -> Callable[..., Any]:
    def compute(n: int, edges: Any, weights: Any, labels: list[int], directed: bool = False) -> Any:
        graph = as_graph(n, edges, weights, directed)
        if name == "performance" and graph.is_multigraph():
            raise Unsupported("performance is documented as -1 on a multigraph")
        if n < 2 or not edges:
            raise Unsupported("one call gives both coverage and performance, or neither")
        if max(labels) > 1000:
            raise Unsupported("the cost is quadratic in the number of clusters")
        coverage, performance = nx.community.partition_quality(graph, members(labels))
        return coverage if name == "coverage" else performance

    return compute


def _per_cluster(function: Callable[..., float]) -> Callable[..., Any]:
    def compute(n: int, edges: Any, weights: Any, labels: list[int], directed: bool = False) -> Any:
        if n * max(labels) > 10**6:
            raise Unsupported("each cluster costs a pass over the graph")
        graph = as_graph(n, edges, weights, directed)
        return [function(graph, cluster, weight="weight") for cluster in members(labels)]

    return compute


def _sample(graph: Any, labels: list[int]) -> dict[str, Any]:
    return {"n": len(graph), "edges": list(graph.edges()), "labels": labels}


def _sbm(sizes: list[int], probabilities: Any, seed: int, directed: bool = False) -> dict[str, Any]:
    graph = nx.stochastic_block_model(sizes, probabilities, seed=seed, directed=directed)
    return _sample(graph, [graph.nodes[v]["block"] for v in range(len(graph))])


def _attachment(n: int, m: int, membership: list[float], seed: int, **_: Any) -> dict[str, Any]:
    if len(membership) > 1:
        raise Unsupported("barabasi_albert_graph has no communities")
    return _sample(nx.barabasi_albert_graph(n, m, seed=seed), [0] * n)


def _lfr(n: int, mixing: float, degree_exponent: float, size_exponent: float, seed: int, **bounds: int) -> Any:
    graph = nx.LFR_benchmark_graph(
        n,
        degree_exponent,
        size_exponent,
        mixing,
        average_degree=bounds["mean_degree"],
        max_degree=bounds["max_degree"],
        min_community=bounds["min_size"],
        max_community=bounds["max_size"],
        seed=seed,
    )
    firsts = [min(graph.nodes[v]["community"]) for v in range(n)]
    return _sample(graph, list(map(sorted(set(firsts)).index, firsts)))


def _ring(cliques: int, size: int, seed: int) -> dict[str, Any]:
    return _sample(nx.ring_of_cliques(cliques, size), [v // size for v in range(cliques * size)])


adapter = Adapter(
    "NetworkX",
    nx.__version__,
    metrics={
        "modularity": _modularity,
        "coverage": _quality("coverage"),
        "performance": _quality("performance"),
        "conductance": _per_cluster(nx.conductance),
        "normalized_cut": _per_cluster(nx.normalized_cut_size),
        "directed_modularity": partial(_modularity, directed=True),
        "directed_coverage": partial(_quality("coverage"), directed=True),
        "directed_performance": partial(_quality("performance"), directed=True),
        "directed_conductance": partial(_per_cluster(nx.conductance), directed=True),
    },
    features=["weights", "parallel_edges", "self_loops", "parameters"],
    conventions={
        "coverage": "weights_ignored",
        "performance": "weights_ignored",
        "conductance": "min_volume",
        "normalized_cut": "shi_malik",
        "directed_coverage": "weights_ignored",
        "directed_performance": "weights_ignored",
        "directed_conductance": "both_ways_min_volume",
        "preferential_attachment": "own_start",
    },
    generators={
        "sbm": _sbm,
        "directed_sbm": partial(_sbm, directed=True),
        "preferential_attachment": _attachment,
        "lfr": _lfr,
        "ring_of_cliques": _ring,
    },
)
