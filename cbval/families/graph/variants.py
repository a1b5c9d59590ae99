"""The conventions and the slips of libraries' graph metrics."""

import math
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from cbval.cases.graphs import GraphCase, WeightedEdge
from cbval.metrics.exact import Rational, Value, divide, total
from cbval.metrics.exact.graph import (
    Cluster,
    ExactGraph,
    Profile,
    Vertex,
    ascending,
    cluster_significance,
    conductance,
    cpm,
    median,
    modularity,
    per_pair,
    surprise,
)
from cbval.oracle.variants import ALL, Variant, Variants, in_bits


def _edit(name: str, meaning: str, area: str, weight: Callable[[int, int, float], float]) -> Variant:
    def edit(case: GraphCase) -> GraphCase:
        return case.with_edges((u, v, weight(u, v, w)) for u, v, w in case.weighted_edges)

    return Variant(name, ALL, meaning, area, area, edit=edit)


class _ShortDegrees(ExactGraph):
    def vertex(self, v: int, members: Collection[int]) -> Vertex:
        vertex = super().vertex(v, members)
        vertex.degree -= Fraction(self.rows[v].get(v, 0)) / 2
        return vertex


class _ShortDegreeCase(GraphCase):
    @cached_property
    def exact(self) -> ExactGraph:
        return _ShortDegrees(self.n, self.edges, self.weights, self.labels)


def signed(prefix: str, surprise: Callable[..., Value], cluster_significance: Callable[..., Rational]) -> Variants:
    """Two conventions that directed graphs have too, given a family's exact definitions and the prefix of its names."""

    def signed_surprise(g: Profile) -> Value:
        sparser = g.inside * g.pairs < g.m * g.pairs_inside
        return -surprise(g) if sparser else surprise(g)

    def signed_significance(g: Profile) -> Value:
        def term(s: Cluster) -> Rational:
            sparser = s.joined_pairs * g.pairs < g.joined_pairs * s.pairs
            return -cluster_significance(g, s) if sparser else cluster_significance(g, s)

        return float(g.sum(term)) if g.pairs else math.nan

    readings = (
        ("surprise", "is negative when clusters hold less weight than chance gives", signed_surprise),
        ("significance", "counts a cluster that is sparser than the graph as negative", signed_significance),
    )
    return tuple(
        Variant(f"signed_{name}", prefix + name, meaning, formula=formula, bounds=(-math.inf, math.inf))
        for name, meaning, formula in readings
    )


def _over_own_median(g: Profile, s: Cluster) -> Value:
    threshold = median(s.members, lambda v: v.inner)
    return s.mean(lambda v: v.inner > threshold)


def _with_squared_sizes(g: Profile, resolution: float = 1) -> Value:
    return g.sum(lambda s: s.inside - Fraction(resolution) * s.n**2 / 2)


CONVENTIONS = (
    Variant(
        "min_volume",
        "conductance",
        "divides the cut by the smaller of the two volumes",
        formula=lambda g, s: divide(s.cut, min(s.volume, g.volume - s.volume)),
    ),
    Variant(
        "shi_malik",
        "normalized_cut",
        "takes the volume of the rest of the graph as the second denominator (Shi-Malik)",
        formula=lambda g, s: divide(s.cut, s.volume) + divide(s.cut, g.volume - s.volume),
        bounds=(0, 2),
    ),
    Variant(
        "cluster_median", "fomd", "uses the median of the cluster's own internal degrees", formula=_over_own_median
    ),
    Variant(
        "min_size",
        "expansion",
        "divides the cut by the smaller of the two sides' sizes",
        formula=lambda g, s: divide(s.cut, min(s.n, g.n - s.n)),
    ),
    Variant(
        "over_graph_density",
        "scaled_density",
        "divides the cluster's density by the graph's",
        formula=lambda g, s: divide(per_pair(s.inside, s.pairs), per_pair(g.m, g.pairs)),
    ),
    Variant(
        "ordered_pairs",
        "cpm",
        "sums over ordered pairs, which doubles the value",
        group="unit",
        convert=lambda x: 2 * x,
    ),
    Variant(
        "over_total_weight",
        "cpm",
        "divides by the total weight",
        formula=lambda g, resolution=1: divide(cpm(g, Fraction(resolution)), g.m or math.nan),
    ),
    Variant("squared_sizes", "cpm", "takes n_S^2 / 2 for the pairs in a cluster", formula=_with_squared_sizes),
    Variant(
        "squared_sizes_over_total_weight",
        "cpm",
        "takes n_S^2 / 2 for the pairs in a cluster, and divides by the total weight",
        formula=lambda g, **parameters: divide(_with_squared_sizes(g, **parameters), g.m or math.nan),
    ),
    *signed("", surprise, cluster_significance),
    Variant(
        "isolated_undefined",
        "max_odf average_odf embeddedness",
        "is undefined on a cluster with an isolated vertex",
        group="isolated",
        undefined_on=lambda s: not all(v.degree for v in s.members),
    ),
    in_bits("surprise significance"),
    Variant("nats", "map_equation", "takes natural logarithms", group="unit", convert=lambda x: x * math.log(2)),
    Variant(
        "infinite_as_undefined",
        "density_ratio local_density_ratio separability surprise",
        "treats an infinite value as undefined",
        group="infinite",
        convert=lambda x: math.nan if math.isinf(x) else x,
    ),
    _edit("weights_ignored", "ignores weights: every listed edge counts as 1", "weights", lambda u, v, w: 1),
    _edit(
        "nonzero_weights_ignored", "ignores weights, except that 0 is no edge", "weights", lambda u, v, w: 1 if w else 0
    ),
    _edit(
        "self_loops_once",
        "counts a self-loop once in its vertex's degree, and as half an edge",
        "self_loops",
        lambda u, v, w: w / 2 if u == v else w,
    ),
    Variant(
        "self_loops_once_in_degree",
        ALL,
        "counts a self-loop once in its vertex's degree, but as a whole edge",
        "self_loops",
        "self_loops",
        edit=lambda case: _ShortDegreeCase(case.labels, case.edges, case.weights, settings=case.settings),
    ),
)


def _first_per_pair(case: GraphCase) -> GraphCase:
    return case.with_edges(reversed(case.weighted_edges)).one_per_pair()


def _without_isolated(case: GraphCase) -> GraphCase:
    return case.keeping(sorted({v for edge in case.edges for v in edge})) if case.edges else case


def _other_median(which: str, meaning: str, middle: Callable[[list[Fraction], int], Fraction]) -> Variant:
    """``middle`` gives it from the sorted degrees and their number."""

    @lru_cache(maxsize=1)
    def threshold(g: Profile) -> Fraction:
        return middle(ascending(g.vertices * g.repeats, lambda v: v.degree), g.n)

    def formula(g: Profile, s: Cluster) -> Value:
        return s.mean(lambda v: v.inner > threshold(g))

    return Variant("another_median", "fomd", f"takes another median: {meaning}", formula=formula, detail=which)


def _without_root(g: Profile) -> Value:
    expected = g.sum(lambda s: (s.volume / g.volume) ** 2) if g.m else math.nan
    return divide(modularity(g), expected * (1 - expected))


def _keeping_edges(name: str, meaning: str, area: str, kept: Callable[[list[WeightedEdge]], Any]) -> Variant:
    return Variant(name, ALL, meaning, area, area, edit=lambda case: case.with_edges(kept(case.weighted_edges)))


_IGNORED = "ignores parallel edges: it keeps one edge of each pair, where they should add up"
_COUNTS = "returns counts of edges, not fractions of each vertex's degree"

#: These misread the input, so directed graphs have them too.
SLIPS_OF_INPUT = (
    Variant("parallel_edges_ignored", ALL, _IGNORED, "parallel_edges", "parallel_edges", GraphCase.one_per_pair),
    Variant("parallel_edges_ignored", ALL, _IGNORED, "parallel_edges", "parallel_edges", _first_per_pair),
    _keeping_edges(
        "self_loops_ignored",
        "ignores self-loops",
        "self_loops",
        lambda edges: [(u, v, w) for u, v, w in edges if u != v],
    ),
    _keeping_edges("first_edge_lost", "leaves out the first edge of the list", "basic", lambda edges: edges[1:]),
    _keeping_edges("last_edge_lost", "leaves out the last edge of the list", "basic", lambda edges: edges[:-1]),
    _edit("self_loops_doubled", "counts each self-loop as two", "self_loops", lambda u, v, w: 2 * w if u == v else w),
    _edit("weights_truncated", "truncates weights to whole numbers", "weights", lambda u, v, w: int(w)),
    _edit(
        "zero_weight_as_one",
        "counts an edge of zero weight as one of weight 1, where it is no edge",
        "weights",
        lambda u, v, w: w or 1,
    ),
    Variant("isolated_dropped", ALL, "leaves out isolated vertices", group="vertices", edit=_without_isolated),
)

SLIPS = (
    *SLIPS_OF_INPUT,
    Variant("counts_not_fractions", "max_odf", _COUNTS, formula=lambda g, s: max(v.outer for v in s.members)),
    Variant("counts_not_fractions", "average_odf", _COUNTS, formula=lambda g, s: s.cut / s.n),
    Variant("not_divided", "expansion cut_ratio conductance", "returns the cut, undivided", formula=lambda g, s: s.cut),
    Variant(
        "inside_counted_once",
        "conductance",
        "counts the weight inside once in the volume, where each edge has two ends",
        formula=lambda g, s: divide(s.cut, s.inside + s.cut),
    ),
    Variant(
        "inside_for_total",
        "normalized_cut",
        "takes the weight inside clusters for m, the graph's total weight",
        formula=lambda g, s: conductance(g, s) + divide(s.cut, 2 * (g.inside - s.inside) + s.cut),
    ),
    Variant(
        "squared_size",
        "internal_density",
        "counts n_S^2 / 2 pairs, where there are n_S (n_S - 1) / 2",
        formula=lambda g, s: 2 * s.inside / s.n**2,
    ),
    Variant("missing_square_root", "z_modularity", "lacks the square root in its denominator", formula=_without_root),
    _other_median("lower", "the lower of the two middle degrees", lambda degrees, n: degrees[(n - 1) // 2]),
    _other_median("upper", "the upper of the two middle degrees", lambda degrees, n: degrees[n // 2]),
    _other_median(
        "parity",
        "it averages two degrees when their number is odd, not when it is even",
        lambda degrees, n: (degrees[n // 2 - 1] + degrees[n // 2]) / 2 if n % 2 else degrees[n // 2],
    ),
    _other_median("mean", "the mean degree", lambda degrees, n: total(degrees) / n),
    Variant(
        "ties_counted",
        "fomd",
        "counts vertices at the median, where only those above it should count",
        formula=lambda g, s: s.mean(lambda v: v.inner >= g.median_degree),
    ),
    Variant(
        "ties_counted",
        "flake_odf",
        "counts vertices with exactly half their weight outside, where only those with more should count",
        formula=lambda g, s: s.mean(lambda v: v.outer >= v.inner),
    ),
)
