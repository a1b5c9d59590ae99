"""The directed metrics by definition. Each function has the name of the metric that it defines."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from cbval.metrics.exact import Rational, Value, divide, log, solve, total
from cbval.metrics.exact.graph import code_length, divergence, per_pair

_FOLLOWING = Fraction(85, 100)


class Arcs(NamedTuple):
    """All the weight from one kind of vertex to another, and the ordered pairs of distinct vertices that it joins."""

    source: int
    target: int
    weight: Rational
    joined: int


@dataclass
class Cluster:
    n: int = 0
    inside: Rational = 0
    leaving: Rational = 0
    entering: Rational = 0
    joined_pairs: int = 0

    @property
    def pairs(self) -> int:
        return self.n * (self.n - 1)


class Network:
    """Kind i is ``counts[i]`` like vertices of cluster ``labels[i]``. All this comes ``repeats`` times in a ring.

    Arcs go to the next copy only between kinds of different clusters, so it makes no difference which copy they reach.
    """

    def __init__(self, counts: Sequence[int], labels: Sequence[int], arcs: Iterable[Arcs], repeats: int = 1) -> None:
        self.counts, self.labels, self.arcs, self.repeats = counts, labels, list(arcs), repeats
        self.clusters = [Cluster() for _ in range(max(labels) + 1)]
        for count, label in zip(counts, labels, strict=True):
            self.clusters[label].n += count
        for each in self.arcs:
            start, end = self.clusters[labels[each.source]], self.clusters[labels[each.target]]
            if start is end:
                start.inside += each.weight
                start.joined_pairs += each.joined
            else:
                start.leaving += each.weight
                end.entering += each.weight
        self.n = repeats * sum(counts)
        self.m, self.inside = self.sum(lambda s: s.inside + s.leaving), self.sum(lambda s: s.inside)
        self.joined_pairs = repeats * sum(each.joined for each in self.arcs)
        self.pairs, self.pairs_inside = self.n * (self.n - 1), int(self.sum(lambda s: s.pairs))

    def sum(self, term: Callable[[Cluster], Rational]) -> Fraction:
        return self.repeats * total(map(term, self.clusters))

    @cached_property
    def flow(self) -> "Network":
        """The same arcs, weighted in proportion to the steps that PageRank's walker takes along them.

        Between two teleportations, the walker starts where an arc does and follows arcs until it stops or is stuck.
        """
        kinds = range(len(self.counts))
        sent = [total(each.weight for each in self.arcs if each.source == kind) for kind in kinds]
        balance = [[Fraction(row == column) for column in kinds] for row in kinds]
        for each in self.arcs:
            balance[each.target][each.source] -= _FOLLOWING * each.weight / sent[each.source]
        visits = [each for [each] in solve(balance, [[each] for each in sent])]
        arcs = [each._replace(weight=visits[each.source] * each.weight / sent[each.source]) for each in self.arcs]
        return Network(self.counts, self.labels, arcs, self.repeats)


class ExactDigraph(Network):
    """Any directed graph, with each vertex as a kind of its own."""

    def __init__(self, edges: Sequence[Sequence[int]], weights: Iterable[Any] | None, labels: Sequence[int]) -> None:
        exact_weights: list[Rational] = [1] * len(edges) if weights is None else [Fraction(each) for each in weights]
        matrix: dict[tuple[int, int], Rational] = {}
        for (u, v), weight in zip(edges, exact_weights, strict=True):
            matrix[u, v] = matrix.get((u, v), 0) + weight
        arcs = [Arcs(u, v, weight, int(u != v)) for (u, v), weight in matrix.items() if weight]
        super().__init__([1] * len(labels), labels, arcs)


def value(name: str, graph: Network, **parameters: float) -> Value | list[Value]:
    """A metric's value or, if its definition takes a cluster, its value for each of ``graph.clusters``."""
    define: Callable[..., Value] = globals()[name]
    if Cluster in define.__annotations__.values():
        return [define(graph, s) for s in graph.clusters]
    return define(graph, **{key: Fraction(each) for key, each in parameters.items()})


def directed_modularity(g: Network, resolution: Fraction = Fraction(1)) -> Value:
    expected = g.sum(lambda s: (s.inside + s.leaving) * (s.inside + s.entering))
    return divide(g.inside * g.m - resolution * expected, g.m**2)


def directed_coverage(g: Network) -> Value:
    return divide(g.inside, g.m)


def directed_density_ratio(g: Network) -> Value:
    return 1 - divide(per_pair(g.m - g.inside, g.pairs - g.pairs_inside), per_pair(g.inside, g.pairs_inside))


def directed_performance(g: Network) -> Value:
    joined_inside = g.sum(lambda s: s.joined_pairs)
    return 1 - per_pair((g.pairs_inside - joined_inside) + (g.joined_pairs - joined_inside), g.pairs)


def directed_cpm(g: Network, resolution: Fraction = Fraction(1)) -> Value:
    return g.sum(lambda s: s.inside - resolution * s.pairs)


def directed_erdos_renyi_modularity(g: Network) -> Value:
    return directed_coverage(g) - per_pair(g.pairs_inside, g.pairs)


def directed_surprise(g: Network) -> Value:
    if not g.m or not g.pairs:
        return math.nan
    return float(g.m * divergence(g.inside / g.m, Fraction(g.pairs_inside, g.pairs)))


def cluster_significance(g: Network, s: Cluster) -> Rational:
    if not s.pairs:
        return 0
    return s.pairs * Fraction(divergence(Fraction(s.joined_pairs, s.pairs), Fraction(g.joined_pairs, g.pairs)))


def directed_significance(g: Network) -> Value:
    return float(g.sum(lambda s: cluster_significance(g, s))) if g.pairs else math.nan


def directed_map_equation(g: Network) -> Value:
    if not g.m:
        return math.nan
    f = g.flow
    uses = [Fraction(s.inside + s.entering + s.leaving) for s in f.clusters]
    entries = f.sum(lambda s: s.entering)
    words = [code_length(Fraction(s.entering), entries) for s in f.clusters]
    words += [code_length(Fraction(s.leaving), use) for s, use in zip(f.clusters, uses, strict=True)]
    for kind, (count, label) in enumerate(zip(f.counts, f.labels, strict=True)):
        visits = total(each.weight for each in f.arcs if each.target == kind)
        words.append(count * code_length(visits / count, uses[label]))
    return float(f.repeats * total(words) / f.m / log(2))


def directed_internal_density(g: Network, s: Cluster) -> Value:
    return per_pair(s.inside, s.pairs)


def directed_edges_inside(g: Network, s: Cluster) -> Value:
    return Fraction(s.inside)


def directed_cut_ratio(g: Network, s: Cluster) -> Value:
    return per_pair(s.leaving + s.entering, 2 * s.n * (g.n - s.n))


def directed_conductance(g: Network, s: Cluster) -> Value:
    return divide(s.leaving, s.inside + s.leaving)


def directed_local_density_ratio(g: Network, s: Cluster) -> Value:
    return 1 - divide(directed_cut_ratio(g, s), directed_internal_density(g, s))


def directed_scaled_density(g: Network, s: Cluster) -> Value:
    return per_pair(s.inside, s.n - 1)
