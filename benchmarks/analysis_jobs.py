"""Significance, stability and the benchmark of algorithms, each against the loop that a user would write."""

import math
from functools import partial
from itertools import product

import igraph
import networkit
import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import cbval
from benchmarks.inputs import as_igraph, planted
from benchmarks.measure import Job, Race

#: Attempts for each edge. With these, igraph swaps an edge as often as `cbval.rewire` does.
SWAPS = 6


def leiden(graph: igraph.Graph) -> list[int]:
    return graph.community_leiden("modularity", n_iterations=2).membership


def significance(vertices: int, edges: int, samples: int) -> Race:
    graph, _ = planted(vertices, edges, 10)
    peer_graph = as_igraph(graph)

    def null_score() -> float:
        rewired = peer_graph.copy()
        rewired.rewire(SWAPS * rewired.ecount())
        return rewired.community_multilevel().modularity

    return Race(
        lambda: cbval.significance(graph, origin="louvain", samples=samples, jobs=1).first.null,
        lambda: [null_score() for _ in range(samples)],
        lambda ours, theirs: math.isclose(np.mean(ours), np.mean(theirs), rel_tol=0.05),
    )


def stability(vertices: int, edges: int) -> Race:
    graph, labels = planted(vertices, edges, 10)
    peer_graph, rng = as_igraph(graph), np.random.default_rng(0)

    def one_sample() -> list[float]:
        kept = np.sort(rng.choice(vertices, round(0.8 * vertices), replace=False))
        found = leiden(peer_graph.induced_subgraph(kept.tolist()))
        shared = contingency_matrix(labels[kept], found)
        jaccard = shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)
        return [adjusted_rand_score(labels[kept], found), *jaccard.max(axis=1)]

    return Race(
        partial(cbval.stability, graph, labels, resolution=1, samples=50, jobs=1),
        lambda: np.mean([one_sample() for _ in range(50)], axis=0),
        lambda ours, theirs: np.allclose([ours.overall, *ours.per_cluster], theirs, atol=0.05),
    )


def benchmark() -> Race:
    """The peer only draws, clusters and scores. cbval also runs its audit, and each call in a child process."""
    mixings, replicates = (0.1, 0.2, 0.3, 0.4, 0.5), 20

    def one_graph(mixing: float) -> tuple[float, float]:
        generator = networkit.generators.LFRGenerator(1000)
        generator.generatePowerlawDegreeSequence(16, 40, -2)
        generator.generatePowerlawCommunitySizeSequence(40, 62, -1)
        drawn = generator.setMu(mixing).generate()
        truth, found = generator.getPartition().getVector(), leiden(igraph.Graph(1000, list(drawn.iterEdges())))
        return adjusted_mutual_info_score(truth, found), adjusted_rand_score(truth, found)

    return Race(
        partial(cbval.benchmark, "leiden", models="LFR", mixings=mixings, replicates=replicates, sizes=[], jobs=1),
        lambda: np.mean([one_graph(mixing) for mixing, _ in product(mixings, range(replicates))], axis=0),
        lambda ours, theirs: math.isclose(ours.algorithms["leiden"].mean_ami, theirs[0], abs_tol=0.05),
    )


TITLE = "Significance, stability and algorithms"
JOBS = [
    Job("`significance`, Louvain, 2,000 edges, 199 samples", "igraph", 2, partial(significance, 300, 2000, 199)),
    Job("`significance`, Louvain, 50,000 edges, 19 samples", "igraph", 2, partial(significance, 5000, 50_000, 19)),
    Job("`stability`, 2,000 edges, 50 samples", "igraph and scikit-learn", 2, partial(stability, 300, 2000)),
    Job("`stability`, 50,000 edges, 50 samples", "igraph and scikit-learn", 2, partial(stability, 5000, 50_000)),
    Job("`benchmark` of Leiden on 100 LFR graphs", "NetworKit, igraph and scikit-learn, no audit", 2, benchmark),
]
