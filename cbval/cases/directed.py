"""A small clustered directed graph."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, permutations, product
from typing import TYPE_CHECKING, Any, Self

from cbval.cases.enumeration import Edges, all_partitions
from cbval.cases.graphs import GraphCase
from cbval.core.arrays import Floats, Ints
from cbval.core.graph import Graph
from cbval.metrics.directed.counts import DirectedCounts
from cbval.metrics.exact.directed import ExactDigraph
from cbval.metrics.families import DIRECTED
from cbval.metrics.graph.counts import Counts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The ways in which a pair of vertices u <= v may be joined.
UP, DOWN, BOTH = range(3)


@dataclass(frozen=True)
class DirectedCase(GraphCase):
    """A `GraphCase` whose edges are arcs, from their first vertex to their second.

    >>> DirectedCase((0, 0, 1), ((0, 1), (2, 0))).describe()
    'arcs 0>1 2>0; labels 0 0 1'
    """

    family = DIRECTED
    words = "arcs", ">"
    legend = (
        f"{GraphCase.legend} Directed graphs are so many that the list ends a vertex earlier, and has every "
        "orientation only on three vertices."
    )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return super().from_dict({**stored, "edges": stored["arcs"]})

    @classmethod
    def oriented(cls, case: GraphCase, way: Callable[[int, int], int]) -> Self:
        """Each edge as an arc UP or DOWN, or as BOTH. A loop both ways is two loops."""
        arcs = []
        for u, v, weight in case.weighted_edges:
            u, v = sorted((u, v))
            if way(u, v) != DOWN:
                arcs.append((u, v, weight))
            if way(u, v) != UP:
                arcs.append((v, u, weight))
        return cls(case.labels, settings=case.settings).with_edges(arcs)

    @classmethod
    def counts(cls, cases: Sequence[Self]) -> list[Counts]:
        return [DirectedCounts.of_batch([case.arguments() for case in cases])]

    @cached_property
    def exact(self) -> ExactDigraph:  # type: ignore[override]
        return ExactDigraph(self.edges, self.weights, self.labels)

    @property
    def arcs(self) -> Edges:
        return self.edges

    def arguments(self) -> tuple[Graph, Ints]:
        graph, labels = super().arguments()
        graph.directed = True
        return graph, labels

    def as_dict(self) -> dict[str, Any]:
        return self.input()

    def pair(self, u: int, v: int) -> tuple[int, int]:
        return u, v

    def reversed(self) -> Self:
        return self.with_edges((v, u, weight) for u, v, weight in self.weighted_edges)

    def draw_edge(self, plot: "Axes", ends: Floats) -> None:
        arrow = {"arrowstyle": "-|>", "color": "#555", "linewidth": 1, "shrinkA": 8, "shrinkB": 8, "mutation_scale": 8}
        plot.annotate("", tuple(ends[1]), tuple(ends[0]), arrowprops=arrow)


@cache
def digraph_shapes(n: int) -> list[Edges]:
    """One simple directed graph of each isomorphism class, fewest arcs first: 16 on 3 vertices, and 218 on 4."""
    pairs, seen, shapes = list(permutations(range(n), 2)), set(), []
    for arcs in (each for count in range(len(pairs) + 1) for each in combinations(pairs, count)):
        if frozenset(arcs) not in seen:
            shapes.append(arcs)
            seen |= {frozenset((new[u], new[v]) for u, v in arcs) for new in permutations(range(n))}
    return shapes


def small_digraphs(max_vertices: int) -> Iterator[DirectedCase]:
    for n in range(1, max_vertices + 1):
        yield from (DirectedCase(labels, arcs) for arcs, labels in product(digraph_shapes(n), all_partitions(n)))
