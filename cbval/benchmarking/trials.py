"""Show one graph to each algorithm, and measure what comes back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cbval.analysis.ranking.truth import against_truth
from cbval.benchmarking.design import Labelled, Plan, Showing
from cbval.benchmarking.isolation import Entrant, Failure, Sandbox, sandbox
from cbval.core.arrays import Ints, offsets, ranges
from cbval.core.errors import InputError
from cbval.core.graph import Graph, keys_of
from cbval.core.partition import Cover, Partition
from cbval.metrics import COVERS, LABELS

Communities = list[list[int]]

#: A flaw on a larger graph is counted, but its clusters are not kept.
LARGEST_CASE = 1000


@dataclass
class Run:
    """One algorithm on one graph. A failure scores 0, as chance does. ``ami`` is NaN where clusters overlap."""

    algorithm: str
    graph: str
    vertices: int = 0
    edges: int = 0
    failure: Failure = ""
    detail: str = ""
    #: Of a planted graph, the share of the weight that does join two clusters.
    realised_mixing: float = math.nan
    seconds: float = math.nan
    clusters: float = math.nan
    true_clusters: float = math.nan
    ami: float = 0.0
    omega: float = 0.0
    #: How much more a second run agrees with the first if only the seed changes than if the order changes too.
    order_effect: float = 0.0
    #: For each flaw that was looked for, whether it showed; and the clusterings that show it.
    flaws: dict[str, bool] = field(default_factory=dict)
    shown_by: dict[str, list[Communities]] = field(default_factory=dict)


def trial(plan: Plan, entrants: Sequence[Entrant], seed: int, timeout: float, benchmark: str) -> list[Run]:
    labelled, showings = plan.make(seed)
    runs = []
    for entrant in entrants:
        with sandbox(benchmark, entrant.folder) as box:
            runs.append(_run(box, entrant, plan, labelled, showings, timeout))
    if plan.stage == "accuracy" and labelled.truth:
        u, v = labelled.truth.codes[labelled.graph.edges.T]
        for run in runs:
            run.realised_mixing = float(np.average(u != v, weights=labelled.graph.weights))
    return runs


def _run(
    box: Sandbox, entrant: Entrant, plan: Plan, labelled: Labelled, showings: Sequence[Showing], timeout: float
) -> Run:
    graph = labelled.graph
    run, covers = Run(entrant.name, plan.name, graph.n, len(graph.edges)), []
    for showing in showings:
        found, run.seconds, run.failure, run.detail = box.run(entrant, showing.graph, showing.seed, timeout)
        if found is None:
            return run
        covers.append(Cover(showing.original[found.vertices], found.codes, found.clusters))
    try:
        _measure(run, plan, labelled, covers)
    except InputError as error:  # A cover can overlap so much that it would take hours to score.
        return Run(entrant.name, plan.name, graph.n, len(graph.edges), "not scored", str(error))
    return run


def _measure(run: Run, plan: Plan, labelled: Labelled, covers: Sequence[Cover]) -> None:
    graph, found = labelled.graph, covers[-1]
    run.clusters = len(found.clusters)
    if labelled.truth is not None:
        run.true_clusters = len(labelled.truth.clusters)
    if plan.stage in ("accuracy", "networks"):
        run.ami, run.omega = _accuracy(labelled, found)

    def note(flaw: str, shows: bool, *clusterings: Cover) -> None:
        run.flaws[flaw] = shows
        if shows and graph.n <= LARGEST_CASE:
            run.shown_by[flaw] = [communities(each) for each in clusterings]

    note("disconnected", bool(len(disconnected(graph, found))), found)
    if plan.stage == "noise":
        sizes = np.bincount(found.codes)
        note("noise", bool(np.any((sizes > 1) & (sizes <= graph.n / 2))), found)
    elif plan.stage == "ring" and labelled.truth:
        note("merges", _merges(labelled.truth.codes, found), found)
    elif plan.stage == "repeats":
        first, reseeded, reordered = covers
        run.order_effect = _similarity(graph, first, reseeded) - _similarity(graph, first, reordered)
        note("seeds", communities(first) != communities(reseeded), first, reseeded)
        note("order", run.order_effect > 0, first, reordered)


def communities(cover: Cover) -> Communities:
    """In an order that depends on nothing else, so that equal clusterings are equal lists."""
    members = cover.vertices[np.lexsort((cover.vertices, cover.codes))]
    return sorted(each.tolist() for each in np.split(members, np.cumsum(np.bincount(cover.codes))[:-1]))


def disconnected(graph: Graph, cover: Cover) -> Ints:
    """The clusters that their own edges do not hold together. One of all the vertices claims nothing, and passes."""
    order = np.lexsort((cover.codes, cover.vertices))
    vertices, codes = cover.vertices[order], cover.codes[order].astype(np.int64)
    keys, per_vertex = keys_of(vertices, codes, directed=True), np.bincount(vertices, minlength=graph.n)
    # An edge joins the memberships that its two ends have in the same cluster.
    u, v = graph.simple().edges.T
    starts = ranges(offsets(per_vertex)[u], per_vertex[u])
    wanted = keys_of(np.repeat(v, per_vertex[u]), codes[starts], directed=True)
    stops = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    shared = keys[stops] == wanted
    joined = sparse.csr_array((np.ones(shared.sum()), (starts[shared], stops[shared])), shape=(len(keys), len(keys)))
    _, piece = connected_components(joined, directed=False)
    one_of_each = np.unique(piece, return_index=True)[1]
    return np.flatnonzero((np.bincount(codes[one_of_each]) > 1) & (np.bincount(codes) < graph.n))


def _merges(clique: Ints, found: Cover) -> bool:
    """Whether some cluster holds two whole cliques."""
    shared = np.zeros((len(found.clusters), clique.max() + 1), np.int64)
    np.add.at(shared, (found.codes, clique[found.vertices]), 1)
    return bool(np.any(np.sum(shared == np.bincount(clique), axis=1) > 1))


def _completed(cover: Cover, n: int) -> Partition | Cover:
    """Each vertex in no cluster becomes a cluster of its own."""
    alone = np.setdiff1d(np.arange(n), cover.vertices)
    vertices = np.append(cover.vertices, alone)
    codes = np.append(cover.codes, len(cover.clusters) + np.arange(len(alone)))
    clusters = range(len(cover.clusters) + len(alone))
    return Cover(vertices, codes, clusters) if len(vertices) > n else Partition(codes[np.argsort(vertices)], clusters)


def _accuracy(labelled: Labelled, found: Cover) -> tuple[float, float]:
    """AMI and omega. Between partitions, omega is the adjusted Rand index, which takes less time."""
    truth, known, n = labelled.truth, labelled.known, labelled.graph.n
    assert truth is not None
    assert known is not None
    completed = _completed(found, n)
    partitions = isinstance(truth, Partition) and isinstance(completed, Partition)
    metrics = LABELS.select(["ami", "ari"]) if partitions else COVERS.select("omega")
    *ami, omega = against_truth("", truth, known, n, {"": completed}, metrics).scores[""].values()
    return ami[0] if ami else math.nan, omega


def _similarity(graph: Graph, first: Cover, second: Cover) -> float:
    if communities(first) == communities(second):
        return 1.0
    _, omega = _accuracy(Labelled(graph, _completed(first, graph.n), np.arange(graph.n)), second)
    return 1.0 if math.isnan(omega) else omega  # Undefined only where both treat every pair alike.
