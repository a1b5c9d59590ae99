"""A small clustered graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cbval.cases import Case, Size
from cbval.cases.drawing import draw_items, draw_title
from cbval.cases.enumeration import Edges, Labels, compact, digits, merges, require_compact, sets, spaced
from cbval.core.arrays import Floats, Ints
from cbval.core.graph import Graph
from cbval.metrics.exact.graph import ExactGraph
from cbval.metrics.families import GRAPHS
from cbval.metrics.graph.counts import Counts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WeightedEdge = tuple[int, int, float]


@dataclass(frozen=True)
class GraphCase(Case):
    """A graph with a label for each vertex. The labels use all of 0..k-1.

    >>> case = GraphCase((0, 0, 1), ((0, 1), (2, 0)), (1, 0.5))
    >>> case.describe(), str(case)
    ('edges 0-1 2-0; weights 1 0.5; labels 0 0 1', 'edges 0-1, 2-0 (weight 0.5); clusters {0,1} {2}')
    """

    family = GRAPHS
    singular, unit = "vertex", "vertices"
    possible_features = ("weights", "parallel_edges", "self_loops")
    panel_height = 1.65
    #: What its edges are called, and the sign between their ends.
    words = "edges", "-"
    legend = "Vertices of one cluster share a shape and a colour. An edge with no number has weight 1."

    labels: Labels
    edges: Edges = ()
    weights: tuple[float, ...] | None = None

    @classmethod
    def of(cls, graph: Graph, labels: Iterable[int]) -> Self:
        weights = None if graph.weights is None else tuple(graph.weights.tolist())
        return cls(tuple(map(int, labels)), tuple(map(tuple, graph.edges.tolist())), weights)

    @classmethod
    def typed(cls, edges: str, labels: str, weights: Iterable[float] | None = None, **settings: Any) -> Self:
        """From text such as "01 12" and "001", where one base-36 digit stands for a vertex or a label."""
        pairs = tuple((u, v) for u, v in map(digits, edges.split()))
        floats = None if weights is None else tuple(map(float, weights))
        return cls(digits(labels), pairs, floats, settings=tuple(settings.items()))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        weights = None if stored["weights"] is None else tuple(map(float, stored["weights"]))
        return cls(tuple(stored["labels"]), tuple((u, v) for u, v in stored["edges"]), weights)

    @classmethod
    def counts(cls, cases: Sequence[Self]) -> list[Counts]:
        return [Counts.of_batch([case.arguments() for case in cases])]

    @cached_property
    def exact(self) -> ExactGraph:
        return ExactGraph(self.n, self.edges, self.weights, self.labels)

    def arguments(self) -> tuple[Graph, Ints]:
        ends = np.array(self.edges, np.int64).reshape(-1, 2).T
        weights = None if self.weights is None else np.array(self.weights, np.float64)
        return Graph.trusted(self.n, ends, weights), np.array(self.labels)

    def as_dict(self) -> dict[str, Any]:
        return {"n": self.n, "edges": self.edges, "labels": self.labels, "weights": self.weights}

    def check(self) -> None:
        require_compact(self.labels)
        Graph(self.n, self.edges, self.weights)

    @property
    def n(self) -> int:
        return len(self.labels)

    @cached_property
    def size(self) -> Size:
        return Size(self.n, len(self.edges), max(self.labels) + 1)

    @cached_property
    def features(self) -> frozenset[str]:
        used = {
            "weights": self.weights is not None,
            "parallel_edges": len({self.pair(*edge) for edge in self.edges}) < len(self.edges),
            "self_loops": any(u == v for u, v in self.edges),
            "parameters": self.settings,
        }
        return frozenset(name for name in used if used[name])

    @property
    def weighted_edges(self) -> list[WeightedEdge]:
        weights = self.weights or [1.0] * len(self.edges)
        return [(u, v, weight) for (u, v), weight in zip(self.edges, weights, strict=True)]

    def pair(self, u: int, v: int) -> tuple[int, int]:
        """What parallel edges have in common."""
        return (u, v) if u < v else (v, u)

    def with_edges(self, weighted_edges: Iterable[WeightedEdge]) -> Self:
        listed = list(weighted_edges)
        edges = tuple((u, v) for u, v, _ in listed)
        weights = tuple(float(weight) for _, _, weight in listed)
        return type(self)(self.labels, edges, None if set(weights) <= {1} else weights, settings=self.settings)

    def with_labels(self, labels: Iterable[int]) -> Self:
        return type(self)(tuple(labels), self.edges, self.weights, settings=self.settings)

    def without_zeros(self) -> Self:
        return self.with_edges((u, v, weight) for u, v, weight in self.weighted_edges if weight)

    def one_per_pair(self) -> Self:
        """Of parallel edges, only the last."""
        return self.with_edges({self.pair(u, v): (u, v, weight) for u, v, weight in self.weighted_edges}.values())

    def keeping(self, kept: Sequence[int]) -> Self:
        place = {v: i for i, v in enumerate(kept)}
        edges = [(place[u], place[v], w) for u, v, w in self.weighted_edges if u in place and v in place]
        return self.with_edges(edges).with_labels(compact([self.labels[v] for v in kept]))

    def simpler(self) -> Iterator[Self]:
        yield from super().simpler()
        edges = self.weighted_edges
        yield from (self.with_edges(edges[:i] + edges[i + 1 :]) for i in range(len(edges)))
        # Contracting an edge keeps the paths and cycles that deleting a vertex would break.
        yield from (self._contracted(u, v) for u, v in self.edges if u != v)
        yield from (self.with_labels(merged) for _, _, merged in merges(self.labels))
        for i, (u, v, weight) in enumerate(edges):
            for plainer in (1, 2):
                if weight == plainer:
                    break
                yield self.with_edges([*edges[:i], (u, v, plainer), *edges[i + 1 :]])

    def _contracted(self, u: int, v: int) -> Self:
        moved = [(u if a == v else a, u if b == v else b, w) for a, b, w in self.weighted_edges if {a, b} != {u, v}]
        return self.with_edges(moved).keeping([each for each in range(self.n) if each != v])

    def in_order(self) -> Self:
        """Vertices sorted by label, and edges sorted and pointing up."""
        renumbered = self.keeping(sorted(range(self.n), key=self.labels.__getitem__))
        return renumbered.with_edges(sorted((*self.pair(u, v), w) for u, v, w in renumbered.weighted_edges))

    def describe(self) -> str:
        noun, sign = self.words
        edges = f"{noun} {spaced(f'{u}{sign}{v}' for u, v in self.edges)}" if self.edges else f"no {noun}"
        weights = f"; weights {spaced(f'{each:.12g}' for each in self.weights)}" if self.weights else ""
        return f"{edges}{weights}; labels {spaced(self.labels)}"

    def __str__(self) -> str:
        noun, sign = self.words
        edges = [
            f"{u}{sign}{v}" + ("" if weight == 1 else f" (weight {weight:g})") for u, v, weight in self.weighted_edges
        ]
        listed = ", ".join(edges) if len(edges) <= 40 else f"{len(edges):,} in all"
        return f"{noun} {listed or 'none'}; clusters {sets(self.labels)}"

    def draw(self, plot: "Axes", x: float, top: float, title: str, slots: int) -> None:
        from matplotlib.patches import Circle

        draw_title(plot, x, top, title)
        angles = 2 * np.pi * (np.arange(self.n) - 0.5) / slots
        outward = np.column_stack([np.sin(angles), -np.cos(angles)])
        radius = 0.47 if slots > 1 else 0
        places = np.array([x, top + 0.92]) + radius * outward
        weights = defaultdict(list)
        for u, v, weight in self.weighted_edges:
            weights[self.pair(u, v)].append(weight)
        for (u, v), parallel in weights.items():
            if u == v:
                plot.add_patch(Circle(tuple(places[u] + 0.12 * outward[u]), 0.1, fill=False, color="#555", linewidth=1))
            else:
                self.draw_edge(plot, places[[u, v]])
            if parallel != [1]:
                at = places[u] + 0.25 * outward[u] if u == v else 0.58 * places[u] + 0.42 * places[v]
                text = "+".join(f"{each:.3g}" for each in parallel) if len(parallel) < 4 else f"{len(parallel)} edges"
                plot.text(at[0], at[1], text, ha="center", va="center", fontsize=7, bbox={"color": "white", "pad": 0.6})
        draw_items(plot, places, self.labels, 15 if slots < 9 else 13)

    def draw_edge(self, plot: "Axes", ends: Floats) -> None:
        plot.plot(*ends.T, color="#555", linewidth=1)
