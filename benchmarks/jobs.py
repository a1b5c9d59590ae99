"""The rest."""

import math
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import igraph
import networkit
import numpy as np

import cbval
from benchmarks.inputs import (
    MILLION,
    as_igraph,
    planted,
    planted_densities,
)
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


def reading(prefix: str) -> Race:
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


def importing() -> Race:
    return Race(
        *(partial(subprocess.check_call, [sys.executable, "-c", f"import {name}"]) for name in ("cbval", "networkx"))
    )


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
    Job("Reading a list of 10M edges, numeric ids", "igraph", 2, partial(reading, "")),
    Job("Reading the same with names", "igraph", 2, partial(reading, "user")),
    Job("LFR, 100,000 vertices", "NetworKit", 3, lfr),
    Job("Rewiring 1M edges", "igraph", 2, rewiring),
    Job("`import cbval`", "`import networkx`", 1, importing),
]
