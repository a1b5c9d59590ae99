"""Scoring cbval's own `Graph`."""

import math
from functools import partial

import igraph
import networkit
import networkx as nx
import numpy as np

import cbval
from benchmarks.inputs import (
    MILLION,
    as_igraph,
    as_networkit,
    planted,
    shuffled,
)
from benchmarks.measure import Job, Race
from cbval import generators
from cbval.core.workers import Workers
from cbval.metrics import GRAPHS
from cbval.studies.context import Context
from cbval.studies.single_level import experiment as single_level

NO_TRIANGLES = [metric for metric in GRAPHS.metrics.values() if metric.needs != "triangles"]


def our_modularity(graph: object, labels: object) -> float:
    return cbval.score(graph, labels, "modularity")["modularity"]


def modularity(edges: int, clusters: int, weighted: bool = False, directed: bool = False) -> Race:
    graph, labels = planted(edges // 10, edges, clusters, weighted=weighted, directed=directed)
    weights = graph.weights.tolist() if weighted else None
    return Race(
        partial(our_modularity, graph, labels),
        partial(as_igraph(graph).modularity, labels.tolist(), weights),
    )


def many_metrics(metrics: list) -> Race:
    graph, labels = planted(MILLION, 10 * MILLION, 20)
    peer_graph, partition = as_networkit(graph, labels)
    return Race(
        lambda: cbval.score(graph.nameless(), labels, metrics)["modularity"],  # A graph remembers its repeated edges.
        lambda: networkit.community.Modularity().getQuality(partition, peer_graph),
    )


def triangle_participation() -> Race:
    sample = generators.preferential_attachment(MILLION // 4, 8, [1 / 8] * 8, np.where(np.eye(8), 0.2, 0.01), rng=0)
    graph, labels = shuffled(generators.Sample(sample.graph.simple(), sample.levels))
    whole = as_igraph(graph)
    inner = np.flatnonzero(labels[graph.edges[:, 0]] == labels[graph.edges[:, 1]])
    internal = whole.subgraph_edges(inner.tolist(), delete_vertices=False)
    return Race(
        lambda: cbval.score(graph, labels, "tpr")["tpr"],
        lambda: internal.transitivity_local_undirected(mode="zero"),
        lambda ours, theirs: math.isclose(ours, np.count_nonzero(theirs) / graph.n),
    )


def study_graphs() -> Race:
    parameters, (p_in, p_out) = single_level.Parameters(), (0.2, 0.01)
    context = Context("single-level", 0, NO_TRIANGLES, Workers(-1))
    cases = []
    for clusters in range(5, 26):
        for row in generators.power_law_sizes(300, clusters, draws=1000, rng=clusters):
            sizes = row[row > 0]
            labels = np.repeat(np.arange(len(sizes)), sizes)
            cases.append((np.where(np.eye(len(sizes)), p_in, p_out).tolist(), sizes.tolist(), labels.tolist()))
    return Race(
        lambda: single_level.simulate(parameters, (p_in, p_out), context, verify=False).overall["modularity"][0],
        lambda: [igraph.Graph.SBM(matrix, sizes).modularity(labels) for matrix, sizes, labels in cases],
        lambda ours, theirs: abs(np.mean(ours) - np.mean(theirs)) < 0.003,
    )


def karate(own_graph: bool) -> Race:
    network = nx.karate_club_graph()
    clubs = [{v for v in network if network.nodes[v]["club"] == club} for club in ("Mr. Hi", "Officer")]
    graph = cbval.Graph(34, list(network.edges), [weight for *_, weight in network.edges(data="weight")])
    labels = np.array([v in clubs[1] for v in network], np.int64)
    given = (graph, labels) if own_graph else (network, clubs)
    return Race(partial(our_modularity, *given), partial(nx.community.modularity, network, clubs))


TITLE = "Scoring a `cbval.Graph`"
JOBS = [
    Job("Modularity, 300,000 edges, 20 clusters", "igraph", 2, partial(modularity, 300_000, 20)),
    *(
        Job(f"Modularity, 8M edges, {k:,} clusters", "igraph", 2, partial(modularity, 8 * MILLION, k))
        for k in (35, 1100)
    ),
    *(
        Job(f"Modularity, 10M edges, {k:,} clusters{note}", "igraph", 3, partial(modularity, 10 * MILLION, k, weighted))
        for k in (20, 50_000)
        for weighted, note in ((False, ""), (True, ", weighted"))
    ),
    *(
        Job(
            f"Directed modularity, 10M arcs, {k:,} clusters",
            "igraph",
            2,
            partial(modularity, 10 * MILLION, k, directed=True),
        )
        for k in (20, 50_000)
    ),
    Job(
        f"All {len(NO_TRIANGLES)} metrics that need no triangles, 10M edges",
        "NetworKit, modularity alone",
        2,
        partial(many_metrics, NO_TRIANGLES),
    ),
    Job(
        "The same without the three that look for repeated edges",
        "NetworKit, modularity alone",
        2,
        partial(many_metrics, [metric for metric in NO_TRIANGLES if metric.needs != "pairs"]),
    ),
    Job("`tpr`, 2M edges, heavy-tailed degrees", "igraph, given the internal edges", 2, triangle_participation),
    Job("Sampling and scoring the single-level study's 21,000 graphs", "igraph, modularity alone", 4, study_graphs),
    Job("Karate club, modularity per call", "NetworkX", 2, partial(karate, own_graph=True)),
]
