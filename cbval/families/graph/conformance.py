"""The graphs on which the oracle tests a library: the test vectors, small graphs in full, and large series."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, combinations_with_replacement, product
from typing import Any

from cbval import strategies
from cbval.cases import Case
from cbval.cases.enumeration import all_partitions, graph_shapes, partition_shapes, shape
from cbval.cases.graphs import GraphCase
from cbval.families.graph.variants import CONVENTIONS, SLIPS
from cbval.metrics.exact.graph import Cluster, Profile, Vertex
from cbval.oracle.cases import Conformance, Draw
from cbval.oracle.large import LargeSeries

#: An id is permanent: add vectors at the end, and never change or reuse one.
_VECTORS: dict[Case, list[str]] = {}


def _graph(name: str, flags: str, edges: str, labels: str, weights: Any = None, **settings: Any) -> None:
    _VECTORS[GraphCase.typed(edges, labels, weights, **settings).but(id=f"graph/{name}")] = flags.split()


def _clique(vertices: str) -> str:
    return " ".join(map("".join, combinations(vertices, 2)))


_BRIDGED = "01 02 12 23 34 35 45"
_IRREGULAR = "30 71 52 83 94 a5 b6 20 63 a1 48 95 b2 06 7a 41 b8 39 47 58 ab"
_TWELVE = "0o 1d 2e 3f 4g 5h 6i 7j 8k 9l am bn c0 co 01 12 d3 f4 4h 5i 7i 8j ka mb n0 ab 2p ep 6q iq 9r br"

_graph("bridged-triangles", "typical", _BRIDGED, "000111")
_graph("bridged-triangles-uneven", "typical convention", _BRIDGED, "000011")
_graph("bridged-triangles-across", "order", _BRIDGED, "101010")
_graph("bridged-triangles-shuffled", "order", "53 10 42 31 20 51 04", "101010")
_graph("bridged-triangles-whole", "trivial zero", _BRIDGED, "000000")
_graph("bridged-triangles-singletons", "trivial singleton", _BRIDGED, "012345")
_graph("bridged-triangles-isolated", "isolated", _BRIDGED, "00011101")
_graph("bridged-triangles-isolated-cluster", "isolated", _BRIDGED, "11122200")
_graph("bridged-triangles-heavy-bridge", "convention zero", _BRIDGED, "000111", [1, 1, 1, 6, 1, 1, 1])
_graph("bridged-triangles-fractions", "precision", _BRIDGED, "000111", [0.5, 1.25, 3, 0.75, 2, 0.125, 1.5])
_graph("bridged-triangles-zero-weight", "zero", _BRIDGED, "000111", [1, 0, 2, 1, 1, 3, 1])
_graph("bridged-triangles-huge", "precision", _BRIDGED, "000111", [2**33 + each for each in (1, 3, 5, 7, 11, 13, 17)])
_graph("bridged-triangles-tiny", "precision", _BRIDGED, "000011", [each / 2**40 for each in (1, 3, 5, 7, 2, 6, 4)])
_graph("bridged-triangles-loop", "convention", f"{_BRIDGED} 00", "000111")
_graph("bridged-triangles-three-loops", "known_bug", f"{_BRIDGED} 00 11 44", "000111")
_graph("bridged-triangles-doubled", "order", f"{_BRIDGED} 10 32", "000111")
_graph("bridged-triangles-everything", "order", f"{_BRIDGED} 32 55 55", "110000", [2, 1, 0.5, 3, 1, 0, 4, 1, 2, 0.25])
_graph("bridged-triangles-resolution-half", "typical", _BRIDGED, "000111", resolution=0.5)
_graph("bridged-triangles-resolution-two", "typical", _BRIDGED, "000011", resolution=2.0)
_graph("bridged-triangles-resolution-zero", "zero", _BRIDGED, "000111", resolution=0.0)
_graph("one-vertex", "trivial isolated singleton", "", "0")
_graph("no-edges", "trivial isolated", "", "0011")
_graph("all-weights-zero", "trivial", "01 12 23", "0011", [0, 0, 0])
_graph("one-edge-split", "convention trivial singleton", "01", "01")
_graph("one-edge-and-a-vertex", "known_bug isolated singleton zero", "12", "011")
_graph("one-edge-and-a-pair", "convention isolated", "23", "0011")
_graph("doubled-edge", "known_bug trivial zero", "01 01", "00")
_graph("cherry", "known_bug singleton tie", "01 02", "001")
_graph("cherry-doubled", "known_bug singleton", "01 02 02", "001")
_graph("triangle-and-a-vertex", "known_bug isolated singleton", "12 13 23", "0001")
_graph("square-halves", "tie zero", "01 12 23 30", "0011")
_graph("square-diagonals", "zero order", "01 12 23 30", "0101")
_graph("two-components", "zero", "01 02 12 34", "00011")
_graph("clique-split", "zero", _clique("012345"), "001111")
_graph("star-split", "tie", "01 02 03 04 05 06", "0001111")
_graph("three-cliques", "typical", f"{_clique('012')} {_clique('3456')} {_clique('789ab')} 23 67 b0 14", "000111122222")
_graph("irregular", "typical order", _IRREGULAR, "210201012122")
_graph("twelve-clusters", "many_clusters order", _TWELVE, "b1a345678920b1a345678920ba69")
_graph("irregular-weighted", "order", _IRREGULAR, "210201012122", range(1, 22))
_graph("bridged-triangles-25-bits", "precision", _BRIDGED, "000111", [2**24 + each for each in (1, 1, 5, 3, 9, 1, 5)])


def _listed(largest: int) -> Iterator[Case]:
    """Every simple graph, then on up to 3 vertices every placing of a few weights, of doubled edges and of loops."""
    for n in range(1, largest + 1):
        yield from (GraphCase(labels, edges) for edges, labels in product(graph_shapes(n), all_partitions(n)))
    for n in (1, 2, 3):
        pairs = list(combinations(range(n), 2))
        looped = list(combinations_with_replacement(range(n), 2))
        # For each pair, the lists of edges that it may have.
        weighted = [[[], [(u, v, 0)], [(u, v, 0.5)], [(u, v, 3)]] for u, v in pairs]
        doubled = [[[], [(u, v, 1)], [(u, v, 1), (v, u, 1)]] for u, v in pairs]
        with_loops = [[[], [(u, v, 1)]] for u, v in looped]
        placings: tuple[Any, ...] = (weighted, doubled, with_loops)
        for options, labels in product(placings, partition_shapes(n)):
            for choice in product(*options):
                yield GraphCase(labels).with_edges(edge for edges in choice for edge in edges)


def _drawn(draw: Draw, features: frozenset[str]) -> list[Case]:
    plain = strategies.clustered_graphs(min_vertices=4, max_vertices=10)
    featured = strategies.clustered_graphs(
        min_vertices=4,
        max_vertices=10,
        weights="weights" in features,
        parallel_edges="parallel_edges" in features,
        loops="self_loops" in features,
    )
    return [GraphCase.of(graph, labels) for graph, labels in draw(plain | featured)]


def graph_series(
    case: type[GraphCase],
    quantities: Callable[[Any], dict[str, int]],
    name: str,
    scale: int,
    describe: Callable[[int], str],
    exact: Callable[[int], Any],
    edges: Callable[[int], list[tuple[int, int]]],
) -> LargeSeries:
    """A series of simple graphs, directed or not, whose vertices are numbered cluster by cluster."""

    def written_out(t: int) -> GraphCase:
        g = exact(t)
        sizes = [s.n for s in g.clusters] * g.repeats
        return case(tuple(label for label, size in enumerate(sizes) for _ in range(size)), tuple(edges(t)))

    return LargeSeries(case.family, name, scale, describe, exact, written_out, quantities)


def _quantities(g: Profile) -> dict[str, int]:
    largest = max(s.n for s in g.clusters)
    volume = int(max(s.volume for s in g.clusters))
    return {
        "the number of vertices": g.n,
        "the number of clusters": g.repeats * len(g.clusters),
        "the number of edges": int(g.m),
        "the number of pairs": g.pairs,
        "the number of pairs inside a cluster": max(s.pairs for s in g.clusters),
        "the size of a cluster": largest,
        "a degree": int(max(v.degree for v in g.vertices)),
        "the weight inside a cluster": int(max(s.inside for s in g.clusters)),
        "a cluster's volume": volume,
        "the square of a cluster's volume": volume**2,
        "the sum of the degrees": int(g.volume),
        "the square of the sum of the degrees": int(g.volume) ** 2,
        "n_S (n - n_S)": largest * (g.n - largest),
        "n (n - 1)": g.n * (g.n - 1),
        "n_S (n_S - 1)": largest * (largest - 1),
    }


_series = partial(graph_series, GraphCase, _quantities)


def _like(count: int, inner: int, outer: int = 0, triangles: int = 0) -> Vertex:
    """``count`` like vertices of a simple graph."""
    return Vertex(Fraction(inner + outer), Fraction(inner), Fraction(outer), inner, outer, triangles, count)


def _necklace(t: int) -> Profile:
    pair = Cluster([_like(2, inner=1, outer=1)])
    triangle = Cluster([_like(2, inner=2, outer=1, triangles=1), _like(1, inner=2, triangles=1)])
    return Profile([pair, pair, triangle], repeats=t)


def _two_cycles(name: str, scale: int, sizes: Callable[[int], tuple[int, int]]) -> LargeSeries:
    def profile(t: int) -> Profile:
        rungs = t // 4
        return Profile([Cluster([_like(rungs, inner=2, outer=1), _like(size - rungs, inner=2)]) for size in sizes(t)])

    def edges(t: int) -> list[tuple[int, int]]:
        first, second = sizes(t)
        return _cycle(0, first) + _cycle(first, second) + [(first + v, v) for v in range(t // 4)]

    def describe(t: int) -> str:
        return "cycles of {:,} and {:,} vertices as the clusters, joined by {:,} rungs".format(*sizes(t), t // 4)

    return _series(name, scale, describe, profile, edges)


def _windmills(t: int) -> Profile:
    def windmill(blades: int) -> Cluster:
        return Cluster([_like(1, inner=2 * blades, outer=1, triangles=blades), _like(2 * blades, inner=2, triangles=1)])

    return Profile([windmill(t), windmill(t // 8 + 1)])


def _cycle(start: int, length: int) -> list[tuple[int, int]]:
    return [(start + i, start + (i + 1) % length) for i in range(length)]


def _windmill(hub: int, blades: int) -> list[tuple[int, int]]:
    return [edge for v in range(hub + 1, hub + 2 * blades, 2) for edge in ((hub, v), (v, v + 1), (v + 1, hub))]


_SERIES = (
    _series(
        "necklace",
        21_871,
        lambda t: f"a cycle clustered as two pairs and a triple, {t:,} times over, each triple closed to a triangle",
        _necklace,
        lambda t: _cycle(0, 7 * t) + [(v + 4, v + 6) for v in range(0, 7 * t, 7)],
    ),
    _two_cycles("two-cycles", 46_591, lambda t: (2 * t + 1, t)),
    _series(
        "windmills",
        32_801,
        lambda t: f"{t:,} triangles on one hub and {t // 8 + 1:,} on another as the clusters, with the hubs joined",
        _windmills,
        lambda t: [*_windmill(0, t), *_windmill(2 * t + 1, t // 8 + 1), (0, 2 * t + 1)],
    ),
)

CONFORMANCE = Conformance(
    vectors=_VECTORS,
    listed=_listed,
    drawn=_drawn,
    series=_SERIES,
    # In two-cycles, n_S (n - n_S) equals the number of pairs inside the larger cluster.
    tiebreakers=[_two_cycles("other-cycles", 30_001, lambda t: (3 * t + 1, 2 * t))],
    conventions=CONVENTIONS,
    slips=SLIPS,
    traits={
        "on graphs with an isolated vertex": lambda case: any(v.degree == 0 for v in case.exact.vertices),
        "where some vertex is alone in its cluster": lambda case: 1 in shape(case.labels),
    },
)
