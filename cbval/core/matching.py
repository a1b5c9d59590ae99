"""Which vertex a label belongs to. Where a graph's vertices can be told in two ways that differ, neither is guessed."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cbval.core.arrays import Array, Ints
from cbval.core.errors import InputError
from cbval.core.graph import Graph


def same_partition(first: Array, second: Array) -> bool:
    """Whether two arrangements of the same codes group the items alike."""
    image = np.empty(int(first.max(initial=0)) + 1, second.dtype)
    image[first] = second
    return bool(np.array_equal(image[first], second))


def vertices_named(names: Sequence[Hashable], graph: Graph) -> list[Ints]:
    """The vertices with these names. igraph also knows them by index, so there may be two answers."""
    ways: list[Mapping[Any, int]] = [graph.positions]
    if graph.origin == "igraph" and graph.names is not None:
        ways.append({index: index for index in range(graph.n)})
    readings, strangers = [], []
    for way in ways:
        try:
            readings.append(np.fromiter(map(way.__getitem__, names), np.int64, len(names)))
        except KeyError as error:
            strangers.append(error.args[0])
    if not readings:
        hint = " For isolated vertices, pass a NetworkX graph or a cbval.Graph." if graph.origin == "table" else ""
        raise InputError(f"The clustering has vertex {strangers[0]!r}, which is not in the graph.{hint}")
    return readings[:1] if len(readings) == 2 and np.array_equal(readings[0], readings[1]) else readings


def index_or_name() -> InputError:
    return InputError(
        "The graph's vertices have whole numbers for names, so the clustering may go by name or by igraph's index. "
        "Pass igraph.VertexClustering(graph, [labels[v] for v in graph.vs['name']]) if by name ('_nx_name' after "
        "from_networkx), or igraph.VertexClustering(graph, [labels[v] for v in range(graph.vcount())]) if by index. "
        "For sets of names, first take labels = {v: c for c, each in enumerate(sets) for v in each}. For sets of "
        "indices, pass igraph.VertexCover(graph, sets)."
    )


def igraph_names(graph: Any) -> list[Hashable] | None:
    """The names of an igraph graph's vertices, if they all differ."""
    for attribute in ("name", "_nx_name"):  # Graph.from_networkx keeps the names in the second.
        if attribute in graph.vertex_attributes() and len(set(graph.vs[attribute])) == graph.vcount():
            return list(graph.vs[attribute])
    return None


def own_names(clustering: Any) -> list[Hashable] | None:
    """The names in the graph that an igraph clustering was made for."""
    is_igraph = hasattr(clustering, "membership") and hasattr(clustering, "graph")
    return igraph_names(clustering.graph) if is_igraph else None


def by_own_names(clustering: Any, ids: Iterable[Hashable]) -> Any:
    """An igraph clustering as sets of ``ids``, if those are the names in its own graph, and otherwise as it is.

    A graph that was copied to igraph to be clustered seldom keeps the order of its vertices.
    """
    names = own_names(clustering)
    if names is None:
        return clustering
    spelt, id_of = list(map(str, names)), {str(each): each for each in ids}  # Read_Ncol makes text of numbers.
    positions = list(map(str, range(len(names))))
    if not id_of.keys() <= set(spelt):
        return clustering
    if spelt not in (positions, list(id_of)) and id_of.keys() <= set(positions):
        raise InputError(
            "The igraph clustering's graph has whole numbers for names, in another order than here. Pass "
            "dict(zip(map(int, labels.graph.vs['name']), labels.membership)) to match by name ('_nx_name' after "
            "from_networkx), or dict(enumerate(labels.membership)) to match by igraph's index."
        )
    return [{id_of.get(spelt[vertex], names[vertex]) for vertex in community} for community in clustering]


def check_order(codes: Array, graph: Graph, labels: str = "labels") -> None:
    """Refuse labels without ids if they could follow the graph's order or the vertices' numbers, and it matters.

    ``labels`` is the code that gives them, for the advice.
    """
    names = graph.names
    if names is None or not graph.origin or names == list(range(graph.n)):
        return
    numbers = _as_numbers(names)
    if numbers is not None:
        ascending = np.argsort(numbers)
    elif graph.origin == "table":  # A table has no order of its own, so its user may well have sorted the names.
        ascending = np.argsort(np.array([str(name) for name in names]))
    else:
        return
    rival = np.empty_like(codes)
    rival[ascending] = codes
    if same_partition(codes, rival):
        return
    vertices = {
        "networkx": "graph",
        "igraph": "graph.vs['name']",
        "matrix": "matrix.index",
        "table": "pd.unique(table[['source', 'target']].values.ravel())",
    }[graph.origin]
    key = ", key=int" if numbers is not None and _is_text(names) else ""
    own, other = f"dict(zip({vertices}, {labels}))", f"dict(zip(sorted({vertices}{key}), {labels}))"
    if graph.origin == "igraph":
        ranks = f"np.argsort(np.argsort(np.array({vertices}, int)))"
        own = "igraph.VertexClustering(graph, labels)"
        other = f"igraph.VertexClustering(graph, np.array(labels)[{ranks}])"
    hint = " After from_networkx, 'name' is '_nx_name'." if graph.origin == "igraph" else ""
    start = ", ".join(repr(name) for name in names[:4])
    raise InputError(
        f"The graph lists its vertices as {start}, ..., which is not ascending, and the labels have no ids. Pass "
        f"{own} if they follow the graph's order, or {other} if they follow the vertices in ascending order.{hint}"
    )


def check_unlisted(members: Ints, graph: Graph) -> None:
    """Refuse numbers that neither a bare array of edges nor the communities mention: they may be no vertices."""
    if graph.origin != "array":
        return
    listed = np.zeros(graph.n, bool)
    listed[members] = listed[graph.edges] = True
    if not listed.all():
        raise InputError(
            f"The number {listed.argmin()} is in no edge and in no community. If such numbers are isolated vertices, "
            f"pass cbval.Graph({graph.n}, edges). If they are unused, pass pd.DataFrame(edges)."
        )


def goes_by_position(series: Any, graph: Graph) -> bool:
    """Whether a Series' index cannot refer to the vertices: it has names, such as those of cells, and they do not."""
    if (
        graph.names is not None
        or graph.origin not in ("", "array")
        or len(series) != graph.n
        or not _is_text(series.index)
    ):
        return False
    numbers = _as_numbers(series.index.tolist())
    if numbers is not None and np.any(np.diff(numbers) < 0) and np.array_equal(np.sort(numbers), np.arange(graph.n)):
        raise InputError(
            "The Series' index has the numbers of the vertices as text, in another order. Pass labels.to_numpy() if "
            "its rows follow the graph's, or labels.rename(int) if the index names the vertices."
        )
    return True


def _is_text(names: Any) -> bool:
    return all(isinstance(name, str) for name in names)


def _as_numbers(names: Sequence[Any]) -> Array | None:
    """The names as numbers, if all are numbers or digits."""
    if not len(names) or not isinstance(names[0], str | int | float | np.number):
        return None
    try:
        return np.array(names, float)
    except (TypeError, ValueError, OverflowError):
        return None
