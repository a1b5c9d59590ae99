"""Generating graphs."""

import math
from functools import partial
from typing import Any

import igraph
import networkit
import numpy as np
from sklearn.neighbors import kneighbors_graph

import cbval
from benchmarks.inputs import MILLION, as_igraph, edge_count, planted, planted_densities
from benchmarks.measure import Job, Race
from cbval import generators


def block_model(blocks: int) -> Race:
    p_in, p_out = planted_densities(MILLION, 10 * MILLION, blocks)
    sizes, matrix = [MILLION // blocks] * blocks, np.where(np.eye(blocks), p_in, p_out)
    return Race(
        partial(generators.sbm, sizes, matrix, rng=1),
        partial(igraph.Graph.SBM, matrix.tolist(), sizes),
        lambda ours, theirs: math.isclose(len(ours.graph.edges), theirs.ecount(), rel_tol=0.003),
    )


def attachment(rule: str) -> Race:
    affinity = np.where(np.eye(8), 0.2, 0.01)
    ours = partial(generators.preferential_attachment, MILLION, 4, [1 / 8] * 8, affinity, rule, rng=1)
    if rule == "block_first":
        theirs, edges = networkit.generators.BarabasiAlbertGenerator(4, MILLION).generate, networkit.Graph.numberOfEdges
    else:
        theirs, edges = partial(igraph.Graph.Barabasi, MILLION, 4), igraph.Graph.ecount
    return Race(ours, theirs, lambda ours, theirs: abs(len(ours.graph.edges) - edges(theirs)) < 20)


def lfr() -> Race:
    def theirs() -> networkit.Graph:
        generator = networkit.generators.LFRGenerator(100_000)
        generator.generatePowerlawDegreeSequence(20, 50, -2)
        generator.generatePowerlawCommunitySizeSequence(20, 100, -1)
        return generator.setMu(0.3).generate()

    return Race(
        partial(generators.lfr, 100_000, 0.3, degree_exponent=2, size_exponent=1, rng=1),
        theirs,
        lambda ours, theirs: math.isclose(len(ours.graph.edges), theirs.numberOfEdges(), rel_tol=0.05),
    )


def rewiring() -> Race:
    graph, _ = planted(100_000, MILLION, 20)
    peer_graph = as_igraph(graph)
    return Race(
        partial(cbval.rewire, graph, rng=1),
        partial(peer_graph.rewire, 6 * len(graph.edges)),
        lambda ours, _: ours.degrees().tolist() == peer_graph.degree(),
    )


def as_many_edges(ours: generators.Sample, theirs: Any) -> bool:
    return math.isclose(edge_count(ours.graph), edge_count(theirs), rel_tol=0.01)


def directed_block_model() -> Race:
    sizes, matrix = [MILLION // 40] * 20, np.where(np.eye(20), *planted_densities(MILLION // 2, 5 * MILLION // 2, 20))
    return Race(
        partial(generators.sbm, sizes, matrix, directed=True, rng=1),
        partial(igraph.Graph.SBM, matrix.tolist(), sizes, directed=True),
        as_many_edges,
    )


def degree_corrected() -> Race:
    n = MILLION // 2
    propensities, densities = generators.power_law_propensities(n, rng=0), planted_densities(n, 10 * n, 20)
    degrees = np.rint(20 * propensities).astype(int).tolist()
    return Race(
        partial(generators.degree_corrected_sbm, [n // 20] * 20, densities, propensities, rng=1),
        lambda: networkit.generators.ChungLuGenerator(degrees).generate(),
        as_many_edges,
    )


def nearest_neighbours(points: int, dimensions: int) -> Race:
    cloud = np.random.default_rng(0).standard_normal((points, dimensions))
    return Race(
        partial(generators.knn_graph, cloud, 15),
        partial(kneighbors_graph, cloud, 15, n_jobs=-1),
        lambda ours, theirs: edge_count(ours) == edge_count(theirs),
    )


TITLE = "Generating"
JOBS = [
    Job("Block model, 1M vertices, 10M edges, 20 blocks", "igraph", 15, partial(block_model, 20)),
    Job("Block model, the same with 2,000 blocks", "igraph", 5, partial(block_model, 2000)),
    Job(
        "Attachment, 1M vertices, m = 4, 8 communities, `block_first`",
        "NetworKit, no communities",
        2,
        partial(attachment, "block_first"),
    ),
    Job("Attachment, the same, `weighted`", "igraph, no communities", 2, partial(attachment, "weighted")),
    Job("LFR, 100,000 vertices", "NetworKit", 3, lfr),
    Job("Rewiring 1M edges", "igraph", 2, rewiring),
    Job("Directed block model, 500,000 vertices, 5M arcs, 20 blocks", "igraph", 2, directed_block_model),
    Job("Degree-corrected block model, 5M edges, 20 blocks", "NetworKit's Chung-Lu, no blocks", 2, degree_corrected),
    *(
        Job(
            f"15 nearest neighbours of {points:,} points in {dimensions} dimensions",
            "scikit-learn",
            2,
            partial(nearest_neighbours, points, dimensions),
        )
        for points, dimensions in ((200_000, 2), (20_000, 10), (10_000, 50))
    ),
]
