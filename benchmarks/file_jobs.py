"""The jobs of reading files and of the further generators, their peers and their targets."""

import math
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from sklearn.neighbors import kneighbors_graph

import cbval
from benchmarks.inputs import as_igraph, as_networkit, planted, planted_densities
from benchmarks.measure import Job, Race
from cbval import generators

MILLION = 1_000_000

#: Writes a graph and its labels to a path.
Writer = Callable[[cbval.Graph, np.ndarray, str], object]


def by_igraph(graph: cbval.Graph, labels: np.ndarray, path: str) -> None:
    """Weighted graphs also get their labels as a vertex attribute, here and from NetworkX."""
    converted = as_igraph(graph)
    if graph.weights is not None:
        converted.es["weight"], converted.vs["group"] = graph.weights.tolist(), labels.tolist()
    converted.write(path)


def by_networkx(graph: cbval.Graph, labels: np.ndarray, path: str) -> None:
    network = nx.empty_graph(graph.n)
    if graph.weights is None:
        network.add_edges_from(graph.edges.tolist())
    else:
        network.add_weighted_edges_from(zip(*graph.edges.T.tolist(), graph.weights.tolist(), strict=True))
        nx.set_node_attributes(network, dict(enumerate(labels.tolist())), "group")
    {".graphml": nx.write_graphml, ".gml": nx.write_gml, ".gexf": nx.write_gexf}[Path(path).suffix](network, path)


def by_networkit(graph: cbval.Graph, labels: np.ndarray, path: str) -> None:
    networkit.writeGraph(as_networkit(graph, labels)[0], path, networkit.Format.METIS)


def by_scipy(graph: cbval.Graph, _: np.ndarray, path: str) -> None:
    lower = scipy.sparse.coo_array((graph.weights, (graph.edges.max(1), graph.edges.min(1))), (graph.n, graph.n))
    scipy.io.mmwrite(path, lower, symmetry="symmetric")


def by_pandas(graph: cbval.Graph, _: np.ndarray, path: str) -> None:
    pd.DataFrame(graph.edges, columns=["source", "target"]).assign(weight=graph.weights).to_csv(path, index=False)


def edge_count(graph: Any) -> int:
    if scipy.sparse.issparse(graph):
        return scipy.sparse.triu(graph + graph.T).nnz
    if isinstance(graph, networkit.Graph):
        return graph.numberOfEdges()
    return graph.ecount() if isinstance(graph, igraph.Graph) else len(graph.edges)


def reading(suffix: str, edges: int, write: Writer, peer: Callable[[str], Any], weighted: bool = False) -> Race:
    folder = tempfile.TemporaryDirectory()
    path = f"{folder.name}/graph.{suffix}"
    write(*planted(edges // 10, edges, 20, weighted=weighted), path)
    return Race(
        lambda keep=folder: cbval.io.read_graph(path),
        partial(peer, path),
        lambda ours, theirs: edge_count(ours) == edge_count(theirs) and (ours.weights is not None) == weighted,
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


JOBS = [
    *(
        Job(
            f"Reading {writer}'s GraphML, 200,000 edges{', weights and a vertex attribute' if weighted else ''}",
            "igraph",
            1,
            partial(reading, "graphml", 200_000, write, igraph.Graph.Read_GraphML, weighted),
        )
        for writer, write in (("NetworkX", by_networkx), ("igraph", by_igraph))
        for weighted in (False, True)
    ),
    Job(
        "Reading igraph's GML, 200,000 edges, weights and a vertex attribute",
        "igraph",
        2,
        partial(reading, "gml", 200_000, by_igraph, igraph.Graph.Read_GML, weighted=True),
    ),
    Job(
        "Reading NetworkX's GML, 200,000 edges",
        "NetworKit, which skips the labels",
        2,
        partial(reading, "gml", 200_000, by_networkx, networkit.graphio.GMLGraphReader().read),
    ),
    Job(
        "Reading GEXF, 100,000 edges, weights and a vertex attribute",
        "NetworkX",
        2,
        partial(reading, "gexf", 100_000, by_networkx, nx.read_gexf, weighted=True),
    ),
    Job(
        "Reading Pajek, 1M weighted edges",
        "igraph",
        2,
        partial(reading, "net", MILLION, by_igraph, igraph.Graph.Read_Pajek, weighted=True),
    ),
    Job(
        "Reading METIS, 2M edges",
        "NetworKit",
        2,
        partial(reading, "graph", 2 * MILLION, by_networkit, networkit.graphio.METISGraphReader().read),
    ),
    *(
        Job(
            "Reading Matrix Market, 1M weighted edges",
            name,
            2,
            partial(reading, "mtx", MILLION, by_scipy, peer, weighted=True),
        )
        for name, peer in (
            ("NetworKit", networkit.graphio.MTXGraphReader().read),
            ("SciPy, to a matrix", scipy.io.mmread),
        )
    ),
    Job(
        "Reading a CSV of 1M weighted edges",
        "NetworKit",
        2,
        # NetworKit reads no header, so it is told that comments begin with "s".
        partial(reading, "csv", MILLION, by_pandas, networkit.graphio.EdgeListReader(",", 0, "s").read, weighted=True),
    ),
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
