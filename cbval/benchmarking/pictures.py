"""The figures of a benchmark."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from cbval.benchmarking.conclusions import Accuracy, FlawExample, Performance
from cbval.benchmarking.trials import Communities, disconnected
from cbval.core.arrays import Floats
from cbval.core.graph import Graph
from cbval.core.partition import Cover
from cbval.report.charts import COLOURS, MARKERS, Drawing, Series, chart
from cbval.report.text import printable
from cbval.studies.catalogue import MODELS, SEPARATION

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANEL = (3.3, 2.6)


def accuracy(algorithms: Mapping[str, Performance], model: str, index: str) -> Drawing:
    series = []
    for name, each in algorithms.items():
        x, y, low, high = np.array([(_x(p), p.mean, p.low, p.high) for p in each.curves if p.on == model]).T
        series.append(Series(_legend(name), x, y, low, high, "both"))
    return _with_legend_below(chart(series, _mixing(model), index, size=_PANEL, legend=False), ylim=(-0.05, 1.05))


def cluster_counts(algorithms: Mapping[str, Performance], model: str) -> Drawing:
    series = []
    for name, each in algorithms.items():
        x, ratio = np.array([(_x(p), p.clusters / p.true_clusters) for p in each.curves if p.on == model]).T
        series.append(Series(_legend(name), x, ratio, style="both"))
    drawing = chart(series, _mixing(model), "Clusters found / true", log="y", size=_PANEL, legend=False)
    return _with_legend_below(drawing, level=1)


def times(algorithms: Mapping[str, Performance]) -> Drawing:
    series = []
    for name, each in algorithms.items():
        x, y, low, high = np.array([(t.vertices, t.seconds, t.least, t.most) for t in each.times]).T
        series.append(Series(_legend(name), x, y, low, high, "both"))
    return _with_legend_below(chart(series, "Vertices", "Seconds", log="xy", size=_PANEL, legend=False))


def _x(point: Accuracy) -> float | None:
    """Dropping repeated edges leaves a graph more mixed than was asked, so the axis shows what was drawn."""
    as_asked = MODELS[point.on].kind == "geometric" or np.isnan(point.realised_mixing)
    return point.mixing if as_asked else point.realised_mixing


def _mixing(model: str) -> str:
    return f"Mixing (1 − separation / {SEPARATION})" if MODELS[model].kind == "geometric" else "Mixing"


def _legend(name: str) -> str:
    # matplotlib leaves out a label that begins with an underscore.
    return f" {printable(name)}"


def _with_legend_below(drawing: Drawing, ylim: tuple[float, float] | None = None, level: float = 0) -> Drawing:
    """Curves fill a panel, and each panel may be saved alone, so each has its legend under it."""

    def draw(plot: "Axes") -> None:
        if level:
            plot.axhline(level, color="#444", linewidth=0.6)
        drawing.draw(plot)
        plot.set_ylim(ylim or plot.get_ylim())
        plot.legend(loc="upper center", bbox_to_anchor=(0.42, -0.2), ncols=2, columnspacing=1, labelspacing=0.2)

    return Drawing(draw, drawing.size)


def case(flaw: str, shown: FlawExample) -> Drawing:
    """The graph under each of its clusterings. Of a large one with a disconnected cluster, only that cluster."""

    def draw(plot: "Axes") -> None:
        import networkx as nx

        whole, clusterings = Graph(shown.vertices, shown.edges), shown.clusterings
        graph = whole.to_networkx()
        if flaw == "disconnected":
            clusterings = [[_smallest_disconnected(whole, clusterings[0])]]
            graph = graph.subgraph(clusterings[0][0]) if is_cropped(flaw, shown) else graph
        if flaw == "merges":
            places = _around_a_ring(whole)
        else:
            small = len(graph) <= 40 and nx.is_connected(graph)
            places = nx.kamada_kawai_layout(graph) if small else nx.spring_layout(graph, seed=0)
        for panel, clustering in enumerate(clusterings):
            moved = {vertex: place + np.array([2.4 * panel, 0]) for vertex, place in places.items()}
            _draw_graph(plot, list(graph.edges), moved, clustering)
        plot.set_aspect("equal", adjustable="datalim")
        plot.margins(0.06)

    return Drawing(draw, size=(3.3, 1.9), axes=False)


def is_cropped(flaw: str, shown: FlawExample) -> bool:
    return flaw == "disconnected" and shown.vertices > 40


def _smallest_disconnected(graph: Graph, clustering: Communities) -> list[int]:
    codes = np.repeat(np.arange(len(clustering)), list(map(len, clustering)))
    apart = disconnected(graph, Cover(np.concatenate(clustering), codes, range(len(clustering))))
    return min((clustering[each] for each in apart), key=len)


def _around_a_ring(ring: Graph) -> dict[int, Floats]:
    """The ends of the bridges lie on an inner circle, so that each clique has an area."""
    angles = 2 * np.pi * np.arange(ring.n) / ring.n
    radii = np.where(ring.degrees() > ring.degrees().min(), 0.78, 1)
    return dict(enumerate(np.column_stack([radii * np.sin(angles), radii * np.cos(angles)])))


def _draw_graph(plot: "Axes", edges: list[tuple[int, int]], places: Mapping[int, Floats], found: Communities) -> None:
    """Edges inside a cluster take its colour, and are thicker. A vertex in no cluster is a grey dot."""
    from matplotlib.collections import LineCollection

    size = float(np.clip(28 / np.sqrt(len(places)), 2, 7))
    plot.add_collection(LineCollection([(places[u], places[v]) for u, v in edges], colors="#bbb", linewidths=0.6))
    plot.plot(*np.transpose(list(places.values())), ".", color="#888", markersize=size / 2)
    for number, members in enumerate(map(set, found)):
        # Six colours and seven shapes give 42 looks.
        colour, marker = COLOURS[number % (len(COLOURS) - 1)], MARKERS[number % len(MARKERS)]
        inside = [(places[u], places[v]) for u, v in edges if u in members and v in members]
        plot.add_collection(LineCollection(inside, colors=colour, linewidths=size / 5))
        plot.plot(*np.transpose([places[each] for each in members]), marker, color=colour, markersize=size)
