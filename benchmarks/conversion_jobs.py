"""Scoring the objects of other libraries, conversion and checks included."""

import math
from functools import partial

import anndata
import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sknetwork.clustering import get_modularity

import cbval
from benchmarks.inputs import (
    MILLION,
    as_igraph,
    as_networkit,
    planted,
)
from benchmarks.measure import Job, Race
from benchmarks.scoring_jobs import karate, our_modularity
from cbval.core.adjacency import adjacency

YANG_LESKOVEC = {
    "internal_density": "internal_edge_density",
    "edges_inside": "edges_inside",
    "average_degree": "average_internal_degree",
    "fomd": "fraction_over_median_degree",
    "tpr": "triangle_participation_ratio",
    "expansion": "expansion",
    "cut_ratio": "cut_ratio",
    "conductance": "conductance",
    "normalized_cut": "normalized_cut",
    "max_odf": "max_odf",
    "average_odf": "avg_odf",
    "flake_odf": "flake_odf",
}


def from_matrix(edges: int) -> Race:
    graph, labels = planted(edges // 10, edges, 20, weighted=True)
    matrix = sparse.csr_matrix(adjacency(graph))
    return Race(partial(our_modularity, matrix, labels), partial(get_modularity, matrix, labels))


def from_anndata() -> Race:
    graph, labels = planted(100_000, MILLION, 20, weighted=True)
    matrix = sparse.csr_matrix(adjacency(graph), dtype=np.float32)
    cells = pd.DataFrame({"leiden": pd.Categorical(labels.astype(str))}, [f"cell{v}" for v in range(graph.n)])
    return Race(
        partial(our_modularity, anndata.AnnData(obs=cells, obsp={"connectivities": matrix}), "leiden"),
        partial(get_modularity, matrix, cells["leiden"].cat.codes.to_numpy()),
    )


def from_networkx(weighted: bool) -> Race:
    graph, labels = planted(20_000, 200_000, 100, weighted=weighted)
    lines = zip(*graph.edges.T.tolist(), graph.weights.tolist(), strict=True) if weighted else graph.edges.tolist()
    network = nx.parse_edgelist((" ".join(map(str, line)) for line in lines), nodetype=int, data=[("weight", float)])
    sets = [{v for v in network if labels[v] == label} for label in range(100)]
    return Race(partial(our_modularity, network, sets), partial(nx.community.modularity, network, sets))


def from_igraph() -> Race:
    graph, labels = planted(100_000, MILLION, 20)
    given = as_igraph(graph)
    return Race(
        partial(our_modularity, given, labels),
        lambda: len(given.get_edgelist()),
        lambda ours, _: math.isclose(ours, given.modularity(labels.tolist())),
    )


def from_networkit() -> Race:
    given, partition = as_networkit(*planted(100_000, MILLION, 20))
    return Race(
        partial(our_modularity, given, partition),
        lambda: len(list(given.iterEdges())),
        lambda ours, _: math.isclose(ours, networkit.community.Modularity().getQuality(partition, given)),
    )


def from_table() -> Race:
    graph, labels = planted(100_000, MILLION, 20, weighted=True)
    table = pd.DataFrame({"source": graph.edges[:, 0], "target": graph.edges[:, 1], "weight": graph.weights})
    return Race(
        partial(our_modularity, table, labels),
        lambda: igraph.Graph.DataFrame(table, directed=False).modularity(labels.tolist(), "weight"),
    )


def yang_leskovec() -> Race:
    import cdlib
    from cdlib import evaluation

    graph, labels = planted(20_000, 200_000, 100)
    network = graph.to_networkx()
    communities = [np.flatnonzero(labels == label).tolist() for label in range(100)]
    clustering = cdlib.NodeClustering(communities, network)
    # CDlib defines fomd and the out-degree fractions otherwise.
    shared = [name for name in YANG_LESKOVEC if name not in ("fomd", "max_odf", "average_odf")]
    return Race(
        lambda: cbval.score(network, communities, list(YANG_LESKOVEC)).per_cluster,
        lambda: {name: getattr(evaluation, f)(network, clustering, summary=False) for name, f in YANG_LESKOVEC.items()},
        lambda ours, theirs: all(np.allclose(np.sort(ours[name]), np.sort(theirs[name])) for name in shared),
    )


#: Where edges come only as Python's tuples, cbval may take 1.3 times as long as that export.
EXPORT = 0.77

TITLE = "Scoring other libraries' objects"
JOBS = [
    Job("Modularity from a weighted CSR matrix, 10M edges", "scikit-network", 3, partial(from_matrix, 10 * MILLION)),
    Job("Modularity from a weighted CSR matrix, 500,000 edges", "scikit-network", 3, partial(from_matrix, 500_000)),
    Job("Modularity from an AnnData, 1M edges", "scikit-network, given the matrix and codes", 2, from_anndata),
    Job("Modularity from a NetworkX graph, 200,000 edges", "NetworkX", 2, partial(from_networkx, weighted=False)),
    Job("Modularity from a NetworkX graph, the same, weighted", "NetworkX", 2, partial(from_networkx, weighted=True)),
    Job("Modularity from NetworkX's karate club", "NetworkX", 1.5, partial(karate, own_graph=False)),
    Job("The 12 Yang-Leskovec metrics, from a NetworkX graph of 200,000 edges", "CDlib", 60, yang_leskovec),
    Job("Modularity from an igraph graph, 1M edges", "igraph's export of the edges", EXPORT, from_igraph),
    Job("Modularity from a NetworKit graph, 1M edges", "NetworKit's export of the edges", EXPORT, from_networkit),
    Job("Modularity from a pandas table, 1M weighted edges", "igraph", 2, from_table),
]
