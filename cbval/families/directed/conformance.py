"""The directed graphs on which the oracle tests a library, and the conventions of libraries' directed metrics."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from cbval import strategies
from cbval.cases import Case
from cbval.cases.directed import BOTH, DirectedCase, small_digraphs
from cbval.cases.enumeration import partition_shapes, shape
from cbval.cases.graphs import GraphCase
from cbval.families.directed import DOUBLED
from cbval.families.graph import variants as undirected
from cbval.families.graph.conformance import graph_series
from cbval.metrics.exact import Value, divide
from cbval.metrics.exact.directed import Arcs, Cluster, Network, cluster_significance, directed_surprise
from cbval.oracle.cases import Conformance, Draw
from cbval.oracle.variants import ALL, Variant, Variants

#: An id is permanent: add vectors at the end, and never change or reuse one.
_VECTORS: dict[Case, list[str]] = {}


def _digraph(name: str, flags: str, arcs: str, labels: str, weights: Any = None, **settings: Any) -> None:
    _VECTORS[DirectedCase.typed(arcs, labels, weights, **settings).but(id=f"directed/{name}")] = flags.split()


_CYCLES = "01 12 20 23 34 45 53"
_IRREGULAR = "30 71 52 83 94 a5 b6 20 02 63 a1 48 84 95 b2 06 7a 41 b8 39 47 58 ab ba"

_digraph("bridged-cycles", "typical convention", _CYCLES, "000111")
_digraph("bridged-cycles-uneven", "typical", f"{_CYCLES} 13 10 40", "000011")
_digraph("bridged-cycles-across", "order", _CYCLES, "101010")
_digraph("bridged-cycles-whole", "trivial zero", _CYCLES, "000000")
_digraph("bridged-cycles-singletons", "trivial singleton", _CYCLES, "012345")
_digraph("bridged-cycles-isolated", "isolated", _CYCLES, "00011101")
_digraph("bridged-cycles-both-ways", "reciprocal", f"{_CYCLES} {_CYCLES[::-1]}", "000111")
_digraph("bridged-cycles-unequal-returns", "reciprocal", f"{_CYCLES} 32 10", "000111", [1, 2, 3, 0.5, 1, 1, 4, 6, 0.25])
_digraph("bridged-cycles-zero-weight", "zero dangling", _CYCLES, "000111", [1, 0, 2, 1, 1, 3, 1])
_digraph("bridged-cycles-huge", "precision", _CYCLES, "000111", [2**33 + each for each in (1, 3, 5, 7, 11, 13, 17)])
_digraph("bridged-cycles-loops", "convention", f"{_CYCLES} 00 44", "000111")
_digraph("bridged-cycles-doubled", "order", f"{_CYCLES} 01 23", "000111")
_digraph("bridged-cycles-resolution-half", "typical", _CYCLES, "000111", resolution=0.5)
_digraph("one-vertex", "trivial isolated singleton", "", "0")
_digraph("no-arcs", "trivial isolated", "", "0011")
_digraph("one-arc-split", "trivial singleton dangling", "01", "01")
_digraph("citations", "dangling", "10 20 21 30 43 53 54 52", "000111")
_digraph("senders-and-receivers", "dangling zero", "03 04 13 14 24 25", "000111")
_digraph("irregular", "typical order reciprocal", _IRREGULAR, "210201012122")
_digraph("twelve-clusters", "many_clusters order singleton", f"{_IRREGULAR} c0 1d de ec", "b1a345678920ba6")
_digraph("bridged-cycles-tiny", "precision", _CYCLES, "000011", [each / 2**40 for each in (1, 3, 5, 7, 2, 6, 4)])
_digraph("bridged-cycles-unequal-parallels", "order", f"{_CYCLES} 23 01", "000111", [1, 2, 3, 0.5, 1, 1, 4, 6, 0.25])
_digraph("irregular-weighted", "order reciprocal", _IRREGULAR, "210201012122", range(1, 25))
_digraph("bridged-cycles-25-bits", "precision", _CYCLES, "000111", [2**24 + each for each in (1, 1, 5, 3, 9, 1, 5)])


def _listed(largest: int) -> Iterator[Case]:
    """Every simple directed graph of up to 3 vertices, or 4 in a full run. Then weights and loops on two vertices."""
    yield from small_digraphs(4 if largest > 4 else min(largest, 3))
    arcs = list(product(range(2), repeat=2))
    doubled: list[list[float]] = [[], [1], [1, 1]]
    weighted: list[list[float]] = [[], [0], [0.5], [3]]
    for labels, options in product(partition_shapes(2), (doubled, weighted)):
        for weights in product(options, repeat=len(arcs)):
            if not weights[0] and (not weights[-1] or options is doubled or weights[1] == weights[2]):
                edges = [(u, v, each) for (u, v), own in zip(arcs, weights, strict=True) for each in own]
                yield DirectedCase(labels).with_edges(edges)


def _drawn(draw: Draw, features: frozenset[str]) -> list[Case]:
    options = {"min_vertices": 4, "max_vertices": 8, "parallel_edges": True}
    featured = strategies.clustered_graphs(weights="weights" in features, loops="self_loops" in features, **options)
    cases = [DirectedCase.of(*each) for each in draw(strategies.clustered_graphs(**options) | featured)]
    return [
        case if "parallel_edges" in features and place % 2 else case.one_per_pair() for place, case in enumerate(cases)
    ]


def _quantities(g: Network) -> dict[str, int]:
    largest = max(s.n for s in g.clusters)
    return {
        "the number of vertices": g.n,
        "the number of clusters": g.repeats * len(g.clusters),
        "the number of arcs": int(g.m),
        "the number of ordered pairs": g.pairs,
        "the size of a cluster": largest,
        "the product of a cluster's two volumes": int(
            max((s.inside + s.leaving) * (s.inside + s.entering) for s in g.clusters)
        ),
        "the square of the number of arcs": int(g.m) ** 2,
        "n_S (n_S - 1)": largest * (largest - 1),
        "n_S (n - n_S)": largest * (g.n - largest),
    }


_series = partial(graph_series, DirectedCase, _quantities)


def _simple(source: int, target: int, count: int = 1) -> Arcs:
    return Arcs(source, target, count, count)


#: Vertex 5 is vertex 0 of the next copy.
_BEAD = ((0, 1), (1, 0), (1, 2), (2, 3), (3, 4), (4, 2), (4, 5), (0, 3))

_SERIES = (
    _series(
        "directed-necklace",
        32_801,
        lambda t: f"a pair and a triangle as the clusters, {t:,} times in a one-way ring",
        lambda t: Network([1] * 5, (0, 0, 1, 1, 1), [_simple(u, v % 5) for u, v in _BEAD], repeats=t),
        lambda t: [(start + u, (start + v) % (5 * t)) for start in range(0, 5 * t, 5) for u, v in _BEAD],
    ),
    _series(
        "cascade",
        46_591,
        lambda t: f"a cycle of {2 * t:,} vertices that feeds a cluster of a cycle of {t:,} and the sink that it feeds",
        lambda t: Network(
            [2 * t, t, 1], (0, 1, 1), [_simple(0, 0, 2 * t), _simple(0, 1, 2 * t), _simple(1, 1, t), _simple(1, 2, t)]
        ),
        lambda t: (
            [(v, w) for v in range(2 * t) for w in ((v + 1) % (2 * t), 2 * t + v % t)]
            + [(2 * t + v, w) for v in range(t) for w in (2 * t + (v + 1) % t, 3 * t)]
        ),
    ),
)


def _borrowed(*names: str) -> Iterator[Variant]:
    """Conventions of undirected graphs that read alike here."""
    for each in undirected.CONVENTIONS:
        if each.name in names:
            own = " ".join(f"directed_{name}" for name in each.metrics.split())
            yield replace(each, metrics=ALL if each.metrics == ALL else own)


def _both_ways_over_smaller(g: Network, s: Cluster) -> Value:
    sent = s.inside + s.leaving
    return divide(s.leaving + s.entering, min(sent, g.m - sent) or math.nan)


def _as_edges(case: DirectedCase) -> GraphCase:
    return GraphCase(case.labels, case.edges, case.weights, settings=case.settings)


def _both_ways(case: GraphCase) -> DirectedCase:
    return DirectedCase.oriented(case, lambda u, v: BOTH)


def _without_direction(name: str, meaning: str, edit: Callable[[DirectedCase], DirectedCase]) -> Variants:
    """The directed formula on the arcs that ``edit`` gives, and the undirected formula where that is half of it."""
    slip = Variant(name, ALL, meaning, group="direction", edit=edit)
    doubled = " ".join(f"directed_{each}" for each in DOUBLED)
    return slip, replace(slip, metrics=doubled, meaning=f"{meaning}, over unordered pairs", convert=lambda x: x / 2)


_MERGED = "ignores direction, and takes two opposite arcs for one edge"

CONFORMANCE = Conformance(
    vectors=_VECTORS,
    flags={
        "reciprocal": "Some pair is joined in both directions, by two arcs that are not parallel.",
        "dangling": "Arcs reach a vertex that sends none, so a walker must teleport from it.",
    },
    listed=_listed,
    drawn=_drawn,
    largest_varied=3,
    series=_SERIES,
    conventions=(
        Variant(
            "both_ways_min_volume",
            "directed_conductance",
            "divides the weight that leaves or enters by the smaller of the weights that the two sides send",
            formula=_both_ways_over_smaller,
            bounds=(0, math.inf),
        ),
        Variant(
            "both_ways",
            "directed_conductance",
            "counts the arcs that enter a cluster as it does those that leave",
            formula=lambda g, s: divide(s.leaving + s.entering, 2 * s.inside + s.leaving + s.entering),
        ),
        Variant(
            "leaving_only",
            "directed_cut_ratio",
            "counts only the arcs that leave a cluster",
            formula=lambda g, s: divide(s.leaving, s.n * (g.n - s.n)),
        ),
        *undirected.signed("directed_", directed_surprise, cluster_significance),
        *_borrowed("bits", "nats", "infinite_as_undefined", "weights_ignored", "nonzero_weights_ignored"),
    ),
    slips=(
        *_without_direction("direction_ignored", "ignores direction: it takes each arc for an edge", _both_ways),
        # A graph class holds a loop as it does any edge, but a symmetric matrix has it once on the diagonal.
        *_without_direction("reciprocal_merged", _MERGED, lambda case: _both_ways(_as_edges(case).one_per_pair())),
        *_without_direction("reciprocal_merged", _MERGED, lambda case: _both_ways(case).one_per_pair()),
        Variant("arcs_reversed", ALL, "reads each arc backwards", group="direction", edit=DirectedCase.reversed),
        *undirected.SLIPS_OF_INPUT,
    ),
    traits={"where some vertex is alone in its cluster": lambda case: 1 in shape(case.labels)},
)
