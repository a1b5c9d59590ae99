"""Reading files, and the package itself."""

import subprocess
import sys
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

import cbval
from benchmarks.inputs import MILLION, as_igraph, as_networkit, edge_count, planted
from benchmarks.measure import Job, Race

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


def reading(suffix: str, edges: int, write: Writer, peer: Callable[[str], Any], weighted: bool = False) -> Race:
    folder = tempfile.TemporaryDirectory()
    path = f"{folder.name}/graph.{suffix}"
    write(*planted(edges // 10, edges, 20, weighted=weighted), path)
    return Race(
        lambda keep=folder: cbval.io.read_graph(path),
        partial(peer, path),
        lambda ours, theirs: edge_count(ours) == edge_count(theirs) and (ours.weights is not None) == weighted,
    )


def edge_list(prefix: str) -> Race:
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name) / "edges.txt"
    graph, _ = planted(MILLION, 10 * MILLION, 20)
    with path.open("w") as file:
        file.writelines(f"{prefix}{u} {prefix}{v}\n" for u, v in zip(*graph.edges.T.tolist(), strict=True))
    return Race(
        lambda keep=folder: cbval.io.read_graph(path),
        lambda: igraph.Graph.Read_Ncol(str(path), directed=False),
        lambda ours, theirs: (ours.n, len(ours.edges)) == (theirs.vcount(), theirs.ecount()),
    )


def importing() -> Race:
    return Race(
        *(partial(subprocess.check_call, [sys.executable, "-c", f"import {name}"]) for name in ("cbval", "networkx"))
    )


TITLE = "Reading and importing"
JOBS = [
    Job("Reading a list of 10M edges, numeric ids", "igraph", 2, partial(edge_list, "")),
    Job("Reading the same with names", "igraph", 2, partial(edge_list, "user")),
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
    Job("`import cbval`", "`import networkx`", 1, importing),
]
