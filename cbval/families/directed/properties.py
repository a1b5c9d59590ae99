"""Properties of the metrics that score a clustered directed graph.

The axioms are those of undirected graphs, and so are their trials, with each joined pair of vertices given a direction.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import permutations, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from cbval import strategies
from cbval.cases.directed import BOTH, DOWN, UP, DirectedCase
from cbval.cases.enumeration import Edges
from cbval.cases.graphs import GraphCase
from cbval.families.directed import DOUBLED
from cbval.families.graph import properties as undirected
from cbval.metrics.directed.directed_metrics import (
    directed_conductance,
    directed_coverage,
    directed_cpm,
    directed_erdos_renyi_modularity,
    directed_modularity,
)
from cbval.metrics.families import DIRECTED, GRAPHS
from cbval.metrics.graph.counts import Counts
from cbval.verify.properties.declaration import Existence, Identity, Property, Trial, basic_properties, same_score

_WAYS = (UP, DOWN, BOTH)


def _listed(n: int) -> int:
    """A vertex fewer than for undirected graphs, but enough for a cluster and something outside it."""
    return max(n - 1, 3)


def _pairs(trial: Any) -> Edges:
    return tuple(sorted({(min(u, v), max(u, v)) for case in trial for u, v in case.edges if u != v}))


@lru_cache(maxsize=1 << 14)
def _oriented(case: GraphCase, pairs: Edges, ways: tuple[int, ...]) -> DirectedCase:
    way_of = dict(zip(pairs, ways, strict=True))
    return DirectedCase.oriented(case, lambda u, v: way_of.get((u, v), UP))


def _with_ways(trial: Any, ways: tuple[int, ...]) -> Trial:
    """The joined pairs take the ``ways`` in turn, alike in all the cases."""
    pairs = _pairs(trial)
    ways = tuple(ways[place % len(ways)] for place in range(len(pairs)))
    return tuple(_oriented(case, pairs, ways) for case in trial)


def _orientations(trial: Trial) -> Iterator[Trial]:
    pairs = len(_pairs(trial))
    every = pairs <= 3 and max(case.n for case in trial) <= 3
    return (_with_ways(trial, ways) for ways in (product(_WAYS, repeat=pairs) if every else [(UP, BOTH, DOWN)]))


def _axiom(name: str) -> Property:
    axiom = GRAPHS.properties[name]
    assert isinstance(axiom, Property)
    ways = st.sampled_from(list(product(_WAYS, repeat=4)))
    return replace(
        axiom,
        small=lambda n: (each for trial in axiom.small(_listed(n)) for each in _orientations(trial)),
        strategy=st.builds(_with_ways, axiom.strategy, ways),
    )


@cache
def _small(n: int) -> list[Any]:
    return [case for given in undirected.small_inputs(_listed(n)) for [case] in _orientations((given,))]


_ANY = strategies.clustered_graphs(weights=True, loops=True, parallel_edges=True).map(
    lambda each: DirectedCase.of(*each)
)
#: Parallel arcs and those of weight 0 have properties of their own, so no other may fail because of them.
_DRAWN = _ANY.map(lambda case: case.without_zeros().one_per_pair())


def _with_zero(given: DirectedCase) -> Trial:
    absent = [pair for pair in permutations(range(given.n), 2) if pair not in given.arcs]
    return given.with_edges(given.weighted_edges + [(u, v, 0) for u, v in absent[-1:]]), given


def _permuted(given: DirectedCase) -> Trial:
    last, n = max(given.labels), given.n
    moved = given.with_edges(((u + 1) % n, (v + 1) % n, weight) for u, v, weight in reversed(given.weighted_edges))
    return given, moved.with_labels(last - given.labels[v - 1] for v in range(n))


def _with_sums(given: DirectedCase) -> Trial:
    parallel = given.with_edges(given.weighted_edges + given.weighted_edges[:1])
    graph, labels = parallel.arguments()
    return parallel, DirectedCase.of(graph.merged(), labels)


def _reversed(given: DirectedCase) -> Trial:
    return given, given.reversed()


def _invariance(name: str, statement: str, roles: tuple[str, str], change: Any) -> Property:
    return Property(name, statement, roles, same_score, lambda n: map(change, _small(n)), _DRAWN.map(change))


def _witnesses(n: int) -> Iterator[GraphCase]:
    return (DirectedCase.oriented(case, lambda u, v: BOTH) for case in undirected.witnesses(n))


def _both_ways(name: str, c: Any) -> tuple[Any, Any]:
    """The directed metric with every arc also reversed, and the undirected one with the arcs as edges."""
    graph, ends = c.graph, c.graph.edges.T
    weights = None if graph.weights is None else np.tile(graph.weights, 2)
    mirrored = type(c)(
        graph.trusted(graph.n, np.hstack([ends, ends[::-1]]), weights, directed=True), c.partition, c.owner
    )
    plain = Counts(graph.trusted(graph.n, ends, graph.weights), c.partition, c.owner)
    return DIRECTED.metrics[f"directed_{name}"](mirrored), (2 if name in DOUBLED else 1) * GRAPHS.metrics[name](plain)


PROPERTIES = (
    *basic_properties(_small, _ANY),
    _invariance(
        "permutation_invariance",
        "Renumbering vertices or clusters, and reordering arcs, leaves the score as it is.",
        ("input", "permuted"),
        _permuted,
    ),
    _invariance(
        "parallel_edges", "Parallel arcs score as one arc of their total weight.", ("parallel", "summed"), _with_sums
    ),
    _invariance("zero_weight", "An arc of weight 0 scores as no arc.", ("with it", "without"), _with_zero),
    _invariance(
        "reversal_invariance", "Reversing every arc leaves the score as it is.", ("input", "reversed"), _reversed
    ),
    *map(_axiom, ("scale_invariance", "monotonicity", "locality", "coarsening_monotonicity")),
    Existence(
        "richness",
        "Every partition of 3 or 4 vertices, other than one cluster and singletons, is the only best one on some "
        "graph with every arc returned.",
        partial(undirected.unreached, witnesses=_witnesses),
    ),
)

IDENTITIES = (
    *(
        Identity(
            f"directed_{name}, with every edge in both directions = {'2 ' if name in DOUBLED else ''}{name}",
            partial(_both_ways, name),
        )
        for name in (each.removeprefix("directed_") for each in DIRECTED.metrics)
    ),
    Identity(
        "directed_coverage = 1 − the mean of directed_conductance, weighted by the weight sent",
        lambda c: (
            directed_coverage(c),
            1 - c.total(np.nan_to_num(directed_conductance(c)) * (c.inside + c.leaving)) / c.m,
        ),
    ),
    Identity(
        "directed_cpm at the graph's own density = m × directed_erdos_renyi_modularity",
        lambda c: (directed_cpm(c, resolution=c.m / c.all_pairs), c.m * directed_erdos_renyi_modularity(c)),
    ),
    Identity(
        "directed_modularity at resolution 0 = directed_coverage",
        lambda c: (directed_modularity(c, resolution=0), directed_coverage(c)),
    ),
)
