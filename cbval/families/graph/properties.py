"""Properties of the metrics that score a clustered graph. For published axioms, see van Laarhoven and Marchiori (2014).

A local metric is judged by its size-weighted mean, and its bounds cluster by cluster.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, groupby, product

import numpy as np
from hypothesis import strategies as st

from cbval import strategies
from cbval.cases.enumeration import all_partitions, graph_shapes, merges, partition_shapes, sets, shape
from cbval.cases.graphs import GraphCase, WeightedEdge
from cbval.generators import l_partition
from cbval.metrics import Metric
from cbval.metrics.graph.global_metrics import coverage, cpm, erdos_renyi_modularity, modularity, modularity_density
from cbval.metrics.graph.local_metrics import (
    average_degree,
    average_odf,
    conductance,
    embeddedness,
    expansion,
    separability,
)
from cbval.verify.properties.declaration import (
    Existence,
    Identity,
    Property,
    Trial,
    basic_properties,
    never_worse,
    same_order,
    same_score,
)
from cbval.verify.properties.evaluation import clear_order, evaluate

_WEIGHTED = {"weights": True, "loops": True}
_SCALES = (2, 1 / 8, 1 / 64, 64)

#: What locality puts beside a graph.
_NEIGHBOURS = (
    GraphCase((0,)),
    GraphCase((0,), ((0, 0),), (8.0,)),
    GraphCase((0, 0)),
    GraphCase((0, 0), ((0, 1),)),
    GraphCase((0, 1), ((0, 1),)),
    GraphCase((0, 0), ((0, 1),), (8.0,)),
    GraphCase((0, 0, 0), ((0, 1), (0, 2), (1, 2))),
    GraphCase((0, 0, 1, 1), ((0, 1), (2, 3))),
    GraphCase((0, 0, 1, 1, 2, 2), ((0, 1), (2, 3), (4, 5))),
)


def _graph(labels: Sequence[int], edges: Iterable[WeightedEdge]) -> GraphCase:
    """Edges of weight 0 are left out, since they would clutter a counterexample."""
    return GraphCase(tuple(labels)).with_edges((u, v, weight) for u, v, weight in edges if weight)


def _beside(first: GraphCase, second: GraphCase) -> GraphCase:
    """The disjoint union."""
    labels = (*first.labels, *(label + first.size.clusters for label in second.labels))
    moved = [(u + first.n, v + first.n, weight) for u, v, weight in second.weighted_edges]
    return _graph(labels, first.weighted_edges + moved)


@cache
def small_inputs(n: int) -> list[GraphCase]:
    """Every simple graph of up to ``n`` vertices, and every smaller one with a loop or one heavy edge.

    Each comes with all its partitions in a row.
    """
    inputs = []
    for order, edges in [(each, edges) for each in range(1, n + 1) for edges in graph_shapes(each)]:
        unit = [(u, v, 1.0) for u, v in edges]
        variants = [unit]
        if order < n:
            variants += [[*unit, (v, v, 1)] for v in range(order)]
            variants += [[(u, v, 4 if (u, v) == heavy else 1) for u, v in edges] for heavy in edges]
        graphs = [_graph((0,) * order, variant) for variant in variants]
        inputs += [graph.with_labels(labels) for graph in graphs for labels in all_partitions(order)]
    return inputs


@cache
def _small_and_planted(n: int) -> list[GraphCase]:
    """Some faults need more vertices than any search reaches, so a ladder of larger graphs follows."""
    sizes = ([5, 5], [3, 4, 7], [4] * 5, [5, 10, 15], [10] * 5, [5] * 20, [25] * 12)
    samples = [l_partition(each, min(0.8, 5 / max(each)), 1 / sum(each), rng=0) for each in sizes]
    return small_inputs(n) + [GraphCase.of(sample.graph, sample.labels.tolist()) for sample in samples]


def _rival_partitions(n: int) -> Iterator[tuple[GraphCase, GraphCase]]:
    for _, group in groupby(small_inputs(n), key=lambda each: (each.n, each.edges, each.weights)):
        yield from combinations(group, 2)


def _any_input(**options: int) -> st.SearchStrategy[GraphCase]:
    return strategies.clustered_graphs(**_WEIGHTED, **options).map(lambda pair: GraphCase.of(*pair))


def _drawn(**options: int) -> st.SearchStrategy[GraphCase]:
    """Parallel edges and those of weight 0 have properties of their own, so no other may fail because of them."""
    return _any_input(**options).map(GraphCase.without_zeros)


def _with_zero(given: GraphCase, u: int, v: int) -> Trial:
    return given.with_edges([*given.weighted_edges, (u, v, 0)]), given


def _unjoined(given: GraphCase) -> list[tuple[int, int]]:
    joined = {tuple(sorted(edge)) for edge in given.edges}
    return [pair for pair in combinations(range(given.n), 2) if pair not in joined]


def _small_zeros(n: int) -> Iterator[Trial]:
    return (_with_zero(given, *pair) for given in small_inputs(min(n, 4)) for pair in _unjoined(given))


@st.composite
def _zeros(draw: st.DrawFn) -> Trial:
    given = draw(_drawn(min_vertices=2).filter(_unjoined))
    return _with_zero(given, *draw(st.sampled_from(_unjoined(given))))


def _renumbered(given: GraphCase, new: Sequence[int]) -> GraphCase:
    labels = tuple(label for _, label in sorted(zip(new, given.labels, strict=True)))
    return GraphCase(labels, tuple((new[u], new[v]) for u, v in given.edges), given.weights)


def _small_permutations(n: int) -> Iterator[Trial]:
    for given in _small_and_planted(n):
        vertices, last = list(range(given.n)), max(given.labels)
        for same in (
            _renumbered(given, vertices[1:] + vertices[:1]),
            _renumbered(given, [*reversed(vertices[:2]), *vertices[2:]]),
            given.with_labels([last - label for label in given.labels]),
            given.with_edges((v, u, weight) for u, v, weight in reversed(given.weighted_edges)),
        ):
            if same != given:
                yield given, same


@st.composite
def _permutations(draw: st.DrawFn) -> Trial:
    given = draw(_drawn(parallel_edges=True))
    names = draw(st.permutations(range(max(given.labels) + 1)))
    edges = [(v, u, w) if draw(st.booleans()) else (u, v, w) for u, v, w in draw(st.permutations(given.weighted_edges))]
    renamed = GraphCase(
        tuple(names[label] for label in given.labels),
        tuple(edge[:2] for edge in edges),
        given.weights and tuple(edge[2] for edge in edges),
    )
    return given, _renumbered(renamed, draw(st.permutations(range(given.n))))


def _with_sums(given: GraphCase) -> Trial:
    graph, labels = given.arguments()
    return given, GraphCase.of(graph.merged(), labels).without_zeros()


def _small_parallels(n: int) -> Iterator[Trial]:
    for given in small_inputs(n):
        edges = given.weighted_edges
        for u, v in dict.fromkeys(given.edges[:1] + given.edges[-1:]):
            summed = [(a, b, w + 1 if (a, b) == (u, v) else w) for a, b, w in edges]
            yield given.with_edges([*edges, (v, u, 1)]), given.with_edges(summed)


def _scaled(given: GraphCase, factor: float) -> GraphCase:
    return _graph(given.labels, ((u, v, factor * weight) for u, v, weight in given.weighted_edges))


def _small_scalings(n: int) -> Iterator[Trial]:
    n = min(n, 5)  # Six vertices have millions of pairs of partitions.
    for factor in _SCALES[:2]:
        scaled = {given: _scaled(given, factor) for given in small_inputs(n)}
        yield from ((a, b, scaled[a], scaled[b]) for a, b in _rival_partitions(n))


@st.composite
def _scalings(draw: st.DrawFn) -> Trial:
    a = draw(_drawn())
    b, factor = a.with_labels(draw(strategies.partitions(a.n))), draw(st.sampled_from(_SCALES))
    return a, b, _scaled(a, factor), _scaled(b, factor)


def _small_improvements(n: int) -> Iterator[Trial]:
    for given in small_inputs(n):
        weights = {(u, v): weight for u, v, weight in given.weighted_edges}
        for u, v in combinations(range(given.n), 2):
            inside, weight = given.labels[u] == given.labels[v], weights.get((u, v), 0)
            if inside or weight:
                changed = weights | {(u, v): weight + (1 if inside else -1)}
                yield given, _graph(given.labels, ((*pair, each) for pair, each in sorted(changed.items())))


@st.composite
def _improvements(draw: st.DrawFn) -> Trial:
    given = draw(_drawn())
    graph, _ = given.arguments()
    return given, GraphCase.of(draw(strategies.improvements(graph, given.labels)), given.labels).without_zeros()


def _small_coarsenings(n: int) -> Iterator[Trial]:
    return ((given, given.with_labels(merged)) for given in small_inputs(n) for *_, merged in merges(given.labels))


@st.composite
def _coarsenings(draw: st.DrawFn) -> Trial:
    given = draw(_drawn())
    return given, given.with_labels(draw(strategies.coarsenings(given.labels)))


def _small_surroundings(n: int) -> Iterator[Trial]:
    for neighbour in _NEIGHBOURS:
        joined = {given: _beside(given, neighbour) for given in small_inputs(n - 1)}
        yield from ((a, b, joined[a], joined[b]) for a, b in _rival_partitions(n - 1))


@st.composite
def _surroundings(draw: st.DrawFn) -> Trial:
    """The first vertices are clustered in two ways. Their edges stay, and all else is drawn twice."""
    graph = draw(strategies.graphs(min_vertices=2, max_vertices=6, **_WEIGHTED))
    edges = GraphCase.of(graph, [0] * graph.n).weighted_edges
    focus = draw(st.integers(2, graph.n))
    ways = [draw(strategies.partitions(focus)) for _ in range(2)]
    own = [edge for edge in edges if min(edge[:2]) < focus]
    trial = []
    for extra in (0, draw(st.integers(0, 4))):
        inputs = [GraphCase(tuple(way)) for way in ways]
        if others := graph.n - focus + extra:
            rest = draw(_drawn(min_vertices=others, max_vertices=others))
            inputs = [_beside(each, rest) for each in inputs]
        trial += [_graph(each.labels, own + each.weighted_edges) for each in inputs]
    return tuple(trial)


def unreached(
    metrics: Sequence[Metric], witnesses: Callable[[int], Iterable[GraphCase]]
) -> tuple[int, list[list[str] | None]]:
    """The number of graphs tried, and for each metric the partitions that none of them makes the best.

    One partition stands for all that have its cluster sizes, and one with an undefined score is no rival. One
    cluster and singletons are rivals, but need not be reached: many metrics are not defined on them.
    """
    tried, missing = 0, [list[str]() for _ in metrics]
    defined = np.zeros(len(metrics), bool)
    for n in (3, 4):
        graphs, partitions = list(dict.fromkeys(witnesses(n))), all_partitions(n)
        tried += len(graphs)
        evaluations = evaluate(metrics, [graph.with_labels(labels) for graph in graphs for labels in partitions])
        defined |= [not np.isnan(each.score).all() for each in evaluations]
        for own, each in zip(missing, evaluations, strict=True):
            scores = each.oriented.reshape(len(graphs), -1)
            contenders = clear_order(np.fmax.reduce(scores, axis=1, keepdims=True), scores) < 1
            winners = contenders.argmax(axis=1)[contenders.sum(axis=1) == 1]
            reached = [shape(partitions[winner]) for winner in set(winners.tolist())]
            wanted = [labels for labels in partition_shapes(n) if 1 < len(set(labels)) < n]
            own += [sets(labels) for labels in wanted if shape(labels) not in reached]
    return tried, [own if scored else None for own, scored in zip(missing, defined, strict=True)]


def witnesses(n: int) -> Iterator[GraphCase]:
    """Every simple graph with loops on any vertices, then graphs with one weight inside a partition and one between."""
    whole = (0,) * n
    for edges, loops in product(graph_shapes(n), product((0, 1), repeat=n)):
        yield _graph(whole, [*((u, v, 1) for u, v in edges), *((v, v, loop) for v, loop in enumerate(loops))])
    for labels, inside, between, loop, alone in product(partition_shapes(n), (1, 8), (0, 1 / 4), (0, 4), (0, 1, 16)):
        pairs = [(u, v, inside if labels[u] == labels[v] else between) for u, v in combinations(range(n), 2)]
        yield _graph(whole, pairs + [(v, v, alone if labels.count(labels[v]) == 1 else loop) for v in range(n)])


PROPERTIES = (
    *basic_properties(_small_and_planted, _any_input(max_vertices=10, parallel_edges=True)),
    Property(
        "permutation_invariance",
        "Renumbering vertices or clusters, and reordering or reversing edges, leaves the score as it is.",
        ("input", "permuted"),
        same_score,
        _small_permutations,
        _permutations(),
    ),
    Property(
        "parallel_edges",
        "Parallel edges score as one edge of their total weight.",
        ("parallel", "summed"),
        same_score,
        _small_parallels,
        _drawn(parallel_edges=True).filter(lambda given: "parallel_edges" in given.features).map(_with_sums),
    ),
    Property(
        "zero_weight",
        "An edge of weight 0 scores as no edge.",
        ("with it", "without"),
        same_score,
        _small_zeros,
        _zeros(),
    ),
    Property(
        "scale_invariance",
        "Multiplying all weights by one factor keeps the order of any two partitions.",
        ("A", "B", "A, scaled", "B, scaled"),
        same_order,
        _small_scalings,
        _scalings(),
    ),
    Property(
        "monotonicity",
        "More weight inside clusters, or less between them, never makes the score worse.",
        ("before", "after"),
        never_worse,
        _small_improvements,
        _improvements(),
    ),
    Property(
        "locality",
        "The order of two ways to cluster a set of vertices does not depend on the rest of the graph.",
        ("A", "B", "A, rest changed", "B, rest changed"),
        same_order,
        _small_surroundings,
        _surroundings(),
    ),
    Property(
        "coarsening_monotonicity",
        "Merging clusters never makes the score worse, so nothing beats one cluster.",
        ("before", "merged"),
        never_worse,
        _small_coarsenings,
        _coarsenings(),
        desirable=False,
    ),
    Existence(
        "richness",
        "Every partition of 3 or 4 vertices, other than one cluster and singletons, is the only best one on some "
        "graph.",
        partial(unreached, witnesses=witnesses),
    ),
)

IDENTITIES = (
    Identity(
        "coverage = 1 − the mean of conductance, weighted by volume",
        lambda c: (coverage(c), 1 - c.total(np.nan_to_num(conductance(c)) * c.volume_share)),
    ),
    Identity("conductance = 1 / (1 + 2 separability)", lambda c: (conductance(c), 1 / (1 + 2 * separability(c)))),
    Identity(
        "average_degree + expansion = the members' mean degree",
        lambda c: (average_degree(c) + expansion(c), c.mean(c.graph.degrees())),
    ),
    Identity(
        "modularity_density = the sum of average_degree − expansion",
        lambda c: (modularity_density(c), c.total(average_degree(c) - expansion(c))),
    ),
    Identity(
        "cpm at the graph's own density = m × erdos_renyi_modularity",
        lambda c: (cpm(c, resolution=c.m / c.all_pairs), c.m * erdos_renyi_modularity(c)),
    ),
    Identity("modularity at resolution 0 = coverage", lambda c: (modularity(c, resolution=0), coverage(c))),
    Identity("embeddedness = 1 − average_odf", lambda c: (embeddedness(c), 1 - average_odf(c))),
)
