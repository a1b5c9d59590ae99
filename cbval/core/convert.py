"""Other libraries' graphs as a `Graph`. None of those libraries is imported unless its object is passed."""

import numbers
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from cbval.core import foreign, headings
from cbval.core.adjacency import from_matrix
from cbval.core.errors import InputError, type_name
from cbval.core.graph import Graph, checked_weights, keys_of, refuse_masked
from cbval.core.merging import merge_repeats
from cbval.core.partition import Partition, is_instance

#: The attribute that holds edge weights unless the caller names another.
WEIGHT = "weight"
#: The rows of a table from which its columns are told apart.
_SAMPLE = 200


def as_graph(graph: Any, *, weight: Hashable | None = WEIGHT, n: int | None = None) -> Graph:
    """`as_any_graph`, for callers that need an undirected graph."""
    converted = as_any_graph(graph, weight=weight, n=n)
    if converted.directed:
        raise InputError(
            "The graph is directed, and this needs an undirected one. Pass graph.undirected() for a cbval.Graph, and "
            "graph.as_undirected(combine_edges='sum') for igraph's. For NetworkX's, graph.to_undirected() keeps one "
            "of two opposite weights. To add them up, pass "
            "nx.compose(nx.empty_graph(graph, nx.MultiGraph), nx.MultiGraph(list(graph.edges(data=True))))."
        )
    return converted


def as_any_graph(
    graph: Any, *, weight: Hashable | None = WEIGHT, n: int | None = None, directed: bool = False
) -> Graph:
    """Convert another library's graph, an AnnData, an adjacency matrix, an edge table or an edge array.

    ``weight`` names the edge attribute or column to use, and None ignores weights. An edge array
    does not show its isolated vertices, so ``n`` gives its least number of vertices. A matrix, a table and an
    array do not say whether they are ``directed``.
    """
    if isinstance(weight, bool) or not isinstance(weight, Hashable):
        raise InputError("weight must name an edge attribute or column. To ignore weights, pass weight=None.")
    if isinstance(graph, Graph):
        converted = graph
    elif is_instance(graph, "networkx", "Graph"):
        converted = foreign.from_networkx(graph, weight)
    elif is_instance(graph, "igraph", "Graph"):
        converted = foreign.from_igraph(graph, weight)
    elif is_instance(graph, "scipy.sparse", "sparray") or is_instance(graph, "scipy.sparse", "spmatrix"):
        converted = from_matrix(graph, directed)
    elif is_instance(graph, "pandas", "DataFrame"):
        converted = _from_frame(graph, weight, n, directed)
    elif is_instance(graph, "polars", "DataFrame"):
        converted = _from_table(graph.to_pandas(), weight, directed)
    elif is_instance(graph, "networkit", "Graph"):
        converted = foreign.from_networkit(graph)
    elif is_instance(graph, "anndata", "AnnData"):
        matrix, names = foreign.neighbour_matrix(graph, None if weight == WEIGHT else weight)
        converted = from_matrix(matrix, directed)
        converted.names, converted.columns, weight = names, graph.obs, weight and WEIGHT
    elif isinstance(graph, np.ndarray | list | tuple):
        converted = _from_array(graph, n, directed)
    else:
        raise InputError(
            f"Cannot read a graph from a {type_name(graph)}. Pass a cbval.Graph, a NetworkX, igraph or NetworKit "
            "graph, an AnnData, an adjacency matrix, an edge table or an (m, 2) array of edges. For a file, pass "
            "cbval.io.read_graph(path)."
        )
    if directed and not converted.directed:
        raise InputError("directed=True is for a matrix, a table or an array. This graph says that it is undirected.")
    if converted.weights is None:
        if weight not in (None, WEIGHT) and len(converted.edges):
            raise InputError(f"The graph has no edge attribute {weight!r} to use as weights.")
    elif weight is None:
        ends = converted.edges.T.compress(converted.weights > 0, axis=1)
        unweighted = Graph.trusted(converted.n, ends, None, converted.names, directed=converted.directed)
        unweighted.origin, unweighted.columns = converted.origin, converted.columns
        return unweighted
    return converted


def label_count(labels: Any) -> int | None:
    """The number of vertices that plain labels imply. A bare edge array does not state it."""
    if isinstance(labels, np.ndarray):
        return labels.size
    if isinstance(labels, list | tuple):
        return len(labels) if not labels or isinstance(labels[0], str | numbers.Number) else None
    if isinstance(labels, Partition):
        return len(labels.codes)
    kinds = (("pandas", "Series"), ("polars", "Series"), ("networkit", "Partition"))
    return len(labels) if isinstance(labels, Mapping) or any(is_instance(labels, *kind) for kind in kinds) else None


def _matrix_or_edges(size: int, edges: str) -> InputError:
    return InputError(
        f"A {size} × {size} array may be a matrix or {size} edges. Pass scipy.sparse.csr_array(A) for a matrix, or "
        f"{edges} for edges."
    )


def _from_array(rows: Any, n: int | None, directed: bool) -> Graph:
    refuse_masked("edges", rows)
    try:
        array = np.asarray(rows)
        implied = int(np.max(array, initial=-1)) + 1
    except (TypeError, ValueError, OverflowError):
        array, implied = rows, 0  # The conversion says what is wrong with them.
    if isinstance(array, np.ndarray) and array.ndim == 2 and array.shape[0] == array.shape[1]:
        if len(array) != 2:
            return from_matrix(array, directed)
        if n in (None, 2) and not isinstance(rows[0], tuple):
            raise _matrix_or_edges(2, "cbval.Graph(n, A)")
    graph = Graph(max(implied, n or 0), array, directed=directed)
    graph.origin = "array"
    if not graph.has_repeats():
        return graph
    if directed:
        raise InputError(
            f"Some arcs are listed more than once. If they are parallel, pass cbval.Graph({graph.n}, edges, "
            "directed=True). To count each once, pass np.unique(edges, axis=0)."
        )
    start, end = graph.edges.T
    keys = keys_of(start, end)
    forward, backward = np.sort(keys[start < end]), np.sort(keys[start > end])
    merged = merge_repeats(graph.edges.T, None, "once", "").ends
    links = np.count_nonzero(merged[0] != merged[1])
    if 0 < links == len(forward) and np.array_equal(forward, backward):  # As graph-learning libraries store edges.
        graph = Graph.trusted(graph.n, merged)
        graph.origin = "array"
        return graph
    raise InputError(
        "Some pairs are listed more than once, but not simply each in both directions. If they are parallel edges, "
        f"pass cbval.Graph({graph.n}, edges). To count each pair once, pass np.unique(np.sort(edges), axis=0). For "
        "arcs, pass directed=True."
    )


def _from_frame(frame: Any, weight: Hashable | None, n: int | None, directed: bool) -> Graph:
    """An adjacency matrix if the rows have the names of the columns, and otherwise an edge table."""
    size = len(frame)
    if frame.shape != (size, size):
        return _from_table(frame, weight, directed)
    if set(frame.index) != set(frame.columns):  # read_csv leaves numbered columns as text.
        frame = frame.rename(columns={str(name): name for name in frame.index})
    if not frame.index.is_unique or set(frame.index) != set(frame.columns):
        return _from_table(frame, weight, directed)
    if list(frame.columns) in ([0, 1], [0, 1, 2]):
        if n in (None, size):
            raise _matrix_or_edges(size, "A.rename(columns={0: 'source', 1: 'target', 2: 'weight'})")
        return _from_table(frame, weight, directed)
    try:
        matrix = frame.loc[:, frame.index].to_numpy(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"An adjacency matrix must hold real numbers: {error}.") from None
    converted = from_matrix(matrix, directed)
    converted.names, converted.origin = frame.index.tolist(), "matrix"
    return converted


def _from_table(table: Any, weight: Hashable | None, directed: bool) -> Graph:
    import pandas as pd

    header = [str(column) for column in table.columns]
    headless = header in (["0", "1"], ["0", "1", "2"])
    weight_column = None if weight in (None, WEIGHT) else _column(header, weight)
    marked = [WEIGHT if place == weight_column else name for place, name in enumerate(header)]
    end_columns = (0, 1) if headless else headings.end_columns(marked, lambda place: table.iloc[:_SAMPLE, place])
    if end_columns is None:
        raise InputError(
            f"It is unclear which columns hold the ends of the edges: {header[:20]}. Name them, as in "
            "table.rename(columns={'a': 'source', 'b': 'target'}). A matrix needs the same names on both sides."
        )
    if weight == WEIGHT:
        weight_column = 2 if headless and len(header) == 3 else _usual_weight(table, header, end_columns)
    weights = None if weight_column is None else checked_weights(table.iloc[:, weight_column].to_numpy(), len(table))
    if headless and weight == WEIGHT and weights is not None and (meaning := headings.other_meaning(weights)):
        raise InputError(f"Column 2 looks like {meaning}. Pass weight=2 to use it, or weight=None to ignore it.")

    ids = table.iloc[:, list(end_columns)].to_numpy().ravel()
    kind = pd.api.types.infer_dtype(ids)
    # Numbered vertices ascend, as they do in a file, so that an array of labels lines up with them.
    codes, names = pd.factorize(ids, sort=kind in ("integer", "floating"))
    missing = codes < 0 if kind != "string" else (codes < 0) | (names == "")[codes]
    if missing.any():
        raise InputError(f"Row {missing.argmax() // 2} of the edge table has a missing vertex.")
    if kind.startswith("mixed") and len(set(map(str, names))) < len(names):
        raise InputError("The edge table has a vertex both as a number and as text. Give both columns one type.")
    numbered = np.array_equal(names, np.arange(len(names)))
    ends = np.ascontiguousarray(codes.reshape(-1, 2).T, np.int64)
    graph = Graph.trusted(len(names), ends, weights, None if numbered else names.tolist(), directed=directed)
    if graph.has_repeats():
        if weights is not None:
            ends, weights = ends.compress(weights > 0, axis=1), weights[weights > 0]
        advice = (
            "To count each pair once, pass nx.from_pandas_edgelist(table, edge_attr=True). To add the weights, pass "
            "nx.from_pandas_edgelist(table, edge_attr=True, create_using=nx.MultiGraph)."
        )
        merged = merge_repeats(ends, weights, "auto", advice, directed=directed)
        graph = Graph.trusted(graph.n, merged.ends, merged.weights, graph.names, directed=directed)
    graph.origin = "table"
    return graph


def _column(header: list[str], name: Hashable) -> int:
    if places := headings.places_named(str(name), header):
        return places[0]
    raise InputError(f"The graph has no edge attribute {name!r} to use as weights. The columns are {header[:20]}.")


def _usual_weight(table: Any, header: list[str], end_columns: tuple[int, int]) -> int | None:
    import pandas as pd

    def is_numeric(name: str) -> bool:
        values = table.iloc[:, header.index(name)].dropna().head(_SAMPLE).astype(str)
        return bool(pd.to_numeric(values, errors="coerce").notna().mean() >= 0.5)

    others = [name for place, name in enumerate(header) if place not in end_columns]
    name = headings.usual_weight(others, is_numeric, "weight=None")
    return None if name is None else header.index(name)
