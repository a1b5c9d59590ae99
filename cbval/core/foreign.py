"""What other libraries hold: graphs, AnnData, tables and hierarchies. None of them is imported here."""

import gc
import math
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import chain, compress
from operator import iconcat
from typing import Any

import numpy as np

from cbval.core.arrays import chunks, looked_up, packed, real_numbers
from cbval.core.errors import InputError, type_name
from cbval.core.graph import Graph, checked_weights, vertex_count
from cbval.core.matching import igraph_names
from cbval.core.partition import is_instance, named_column

#: A dendrogram is cut at every number of clusters up to this, and then at numbers that grow by the factor.
_EVERY_CUT_UP_TO, _CUT_GROWTH = 20, 1.3
_WIDEST_GAPS = 3


def neighbour_matrix(data: Any, key: Hashable | None) -> tuple[Any, list[Hashable] | None]:
    """An AnnData's matrix ``obsp[key]``, by default the connectivities, and the names of its cells if distinct."""
    if key is None:
        key = data.uns.get("neighbors", {}).get("connectivities_key", "connectivities")
    if key not in data.obsp:
        others = f", or pass weight= with one of: {', '.join(data.obsp)}" if len(data.obsp) else ""
        raise InputError(f"The AnnData has no graph in obsp[{key!r}]. Run scanpy.pp.neighbors first{others}.")
    return data.obsp[key], data.obs_names.tolist() if data.obs_names.is_unique else None


def from_networkx(graph: Any, weight: Hashable | None) -> Graph:
    """Vertices are numbered in the graph's order. An edge that lacks the attribute ``weight`` weighs 1."""
    directed, by_name = graph.is_directed(), dict(graph.adjacency())
    names, rows = list(by_name), list(by_name.values())
    if rows and not isinstance(rows[0], dict):  # A view's rows may count neighbours that they hide.
        rows = [dict(row.items()) for row in rows]
    position = dict(zip(names, range(len(names)), strict=True))
    all_ends, all_weights, weighted = [], [], False
    # Its objects lie all over the memory, so a batch takes few enough rows to stay in the cache for every pass.
    for start in range(0, len(rows) or 1, 128):
        batch = rows[start : start + 128]
        far = looked_up(_flat(batch), position)
        near = np.arange(start, start + len(batch)).repeat(list(map(len, batch)))
        once = np.ones(len(near), bool) if directed else near <= far
        ends = np.array([near, far]).compress(once, axis=1)
        attributes = list(compress(_flat([row.values() for row in batch]), once.tobytes()))
        if graph.is_multigraph():
            ends = ends.repeat(list(map(len, attributes)), axis=1)
            attributes = _flat([parallel.values() for parallel in attributes])
        all_ends.append(ends)
        if weight is not None and any(attributes):
            weighted = weighted or any(weight in each for each in attributes)
            all_weights.append(real_numbers("Edge weights", [each.get(weight, 1) for each in attributes]))
        else:
            all_weights.append(np.ones(len(attributes)))
    ends = np.concatenate(all_ends, axis=1)
    weights = checked_weights(np.concatenate(all_weights, axis=None), ends.shape[1]) if weighted else None
    converted = Graph.trusted(len(names), ends, weights, names, directed=directed)
    converted.positions, converted.origin = position, "networkx"
    return converted


def _flat(groups: Iterable[Iterable[Any]]) -> list[Any]:
    """The items of all the groups. This loop is tighter than that of itertools.chain, so cache misses overlap."""
    return reduce(iconcat, groups, [])


def from_igraph(graph: Any, weight: Hashable | None) -> Graph:
    """Vertices keep their indices, and their names if those differ."""
    ends = np.empty((2, graph.ecount()), np.int64)
    with _no_collection():
        pairs = graph.get_edgelist()
        # From the end, so that each batch of tuples is freed while it is still in the cache.
        for batch in reversed(list(chunks(len(pairs), size=1024))):
            ends[:, batch] = packed(_flat(pairs[batch])).reshape(-1, 2).T
            del pairs[batch]
    weights = checked_weights(graph.es[weight], graph.ecount()) if weight in graph.edge_attributes() else None
    converted = Graph.trusted(vertex_count(graph.vcount()), ends, weights, directed=graph.is_directed())
    if not {"name", "_nx_name"}.isdisjoint(graph.vertex_attributes()):
        converted.origin, converted.names = "igraph", igraph_names(graph)
    return converted


@contextmanager
def _no_collection() -> Iterator[None]:
    """The garbage collector would search each new tuple for cycles, which takes a sixth of an export's time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def from_networkit(graph: Any) -> Graph:
    """Vertices keep their ids, also where some were removed."""
    ids = np.fromiter(graph.iterNodes(), np.int64)
    names, weights = None if len(ids) == graph.upperNodeIdBound() else ids.tolist(), None
    if graph.isWeighted():
        rows = np.fromiter(chain.from_iterable(graph.iterEdgesWeights()), float).reshape(-1, 3)
        edges, weights = rows[:, :2].astype(np.int64), rows[:, 2]
    else:
        edges = np.fromiter(chain.from_iterable(graph.iterEdges()), np.int64).reshape(-1, 2)
    edges = edges if names is None else np.searchsorted(ids, edges)
    return Graph(len(ids), edges, weights, names=names, directed=graph.isDirected())


def columns_of(data: Any, names: Any) -> Any:
    """The column of that name in an AnnData's ``obs`` or a table, or several by name. Anything else is kept."""
    table = data.obs if is_instance(data, "anndata", "AnnData") else data
    if not is_table(table):
        raise InputError(f"data must be an AnnData, or a pandas or Polars DataFrame, not a {type_name(data)}.")
    if _are_names(names):
        return {name: columns_of(table, name) for name in names}
    return named_column(table, names) if isinstance(names, str) else names


def is_table(given: Any) -> bool:
    return is_instance(given, "pandas", "DataFrame") or is_instance(given, "polars", "DataFrame")


def candidates(given: Any, argument: str = "partitions") -> dict[str, Any]:
    """Several clusterings by name, from a mapping, a list, a table's columns, names of columns or a hierarchy."""
    given = given.to_dict() if is_instance(given, "polars", "DataFrame") else levels(given) or given
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise InputError(
            f"{argument} must be a list of clusterings, a mapping from names to clusterings, a table or a hierarchy, "
            f"not a {type_name(given)}."
        )
    if _are_names(given):
        return {name: name for name in given}
    pairs = list(given.items() if hasattr(given, "items") else enumerate(given))
    named = {str(name): labels for name, labels in pairs}
    if not named or len(named) < len(pairs):
        raise InputError(f"{argument} must hold at least one clustering, and no two with the same name.")
    if any(map(np.isscalar, named.values())) and not _are_names(list(named.values())):
        raise InputError(f"{argument} holds labels, not clusterings. For a single clustering, pass [labels].")
    return named


def _are_names(given: Any) -> bool:
    """Labels repeat, and names of columns do not."""
    listed = isinstance(given, list | tuple) or is_instance(given, "pandas", "Index")
    return listed and all(isinstance(each, str) for each in given) and 0 < len(given) == len(set(given))


def levels(hierarchy: Any) -> dict[str, Any]:
    """The levels of an igraph dendrogram, a SciPy linkage or an Infomap tree, coarsest first. Otherwise none."""
    if is_instance(hierarchy, "igraph", "VertexDendrogram"):
        n = hierarchy.as_clustering().n
        counts = _cuts(n, n - len(hierarchy.merges), [hierarchy.optimal_count])
        return {f"k={count}": hierarchy.as_clustering(count) for count in counts}
    if is_instance(hierarchy, "infomap", "Infomap"):
        return _infomap_levels(hierarchy.get_multilevel_modules(), hierarchy.get_names())
    if is_instance(hierarchy, "infomap", "Result"):
        return _infomap_levels(hierarchy.multilevel_modules(), hierarchy.names)
    return _linkage_levels(hierarchy) if _is_linkage(hierarchy) else {}


def _cuts(n: int, fewest: int, marked: Iterable[int]) -> list[int]:
    """Numbers of clusters up to 2√n, and those that the dendrogram itself marks."""
    most = max(2 * math.sqrt(n), _EVERY_CUT_UP_TO)
    counts = list(range(2, _EVERY_CUT_UP_TO + 1))
    while counts[-1] * _CUT_GROWTH <= most:
        counts.append(round(counts[-1] * _CUT_GROWTH))
    return sorted({count for count in (*counts, *marked, max(fewest, 2)) if fewest <= count <= n})


def _is_linkage(given: Any) -> bool:
    if not (isinstance(given, np.ndarray) and given.dtype == float and given.shape[1:] == (4,) and len(given)):
        return False
    return bool(np.array_equal(np.sort(given[:, :2], axis=None), np.arange(2 * len(given))))


def _linkage_levels(linkage: Any) -> dict[str, Any]:
    from scipy.cluster.hierarchy import fcluster

    n = len(linkage) + 1
    # After merge i there are n - 1 - i clusters. They last longest where the next merge is much higher.
    lasting = n - 1 - np.argsort(np.diff(linkage[:, 2]))[-_WIDEST_GAPS:]
    cuts = (fcluster(linkage, count, "maxclust") for count in _cuts(n, 1, lasting.tolist()))
    return {f"k={labels.max()}": labels for labels in cuts}


def _infomap_levels(modules: dict[int, tuple[int, ...]], names: dict[int, str]) -> dict[str, Any]:
    # Infomap numbers the vertices of a graph with names, and keeps the names beside the numbers.
    vertices = [names.get(node) or node for node in modules]
    by_level = zip(*modules.values(), strict=True)
    return {f"level {depth}": dict(zip(vertices, labels, strict=True)) for depth, labels in enumerate(by_level, 1)}
