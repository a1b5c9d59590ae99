"""Clusterings of a graph's vertices: partitions, and covers that overlap or leave vertices out."""

import struct
import sys
from collections.abc import Hashable, ItemsView, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from cbval.core import matching
from cbval.core.arrays import CHUNK, Array, Ints, extremes, narrowest, packed
from cbval.core.errors import InputError, type_name, unknown_name
from cbval.core.graph import Graph

_COLLECTIONS = (set, frozenset, list, range, np.ndarray, Set)


@dataclass(frozen=True, eq=False)
class Partition:
    """Item ``i`` is in ``clusters[codes[i]]``. Every code from 0 to k-1 is used.

    ``codes`` may have a narrow integer type: widen it before doing arithmetic on it.
    """

    codes: Array
    clusters: Sequence[Hashable]

    @classmethod
    def from_labels(cls, labels: Any) -> "Partition":
        """Encode one hashable label per item. Clusters ascend, or are as first seen if unsortable.

        >>> partition = Partition.from_labels(["b", "a", "b"])
        >>> partition.codes.tolist(), partition.clusters
        ([1, 0, 1], ['a', 'b'])
        """
        if isinstance(labels, Partition):
            return labels
        if type(labels) is np.ndarray and labels.ndim == 1 and labels.dtype.kind in "iu":
            return _encode_integers(labels)
        if isinstance(labels, str | bytes | Set) or not isinstance(labels, Iterable):
            hint = " For a NetworkX attribute, pass graph.nodes(data=NAME)." if isinstance(labels, str) else ""
            raise InputError(f"Labels must be a sequence with one per item, not a {type_name(labels)}.{hint}")
        if np.ma.is_masked(labels):
            raise InputError(f"The label at position {np.ma.asarray(labels).mask.argmax()} is missing.")
        if not hasattr(labels, "__array__"):
            return _encode_list(list(labels))
        if is_instance(getattr(labels, "dtype", None), "pandas", "CategoricalDtype"):
            return _encode_categories(getattr(labels, "array", labels))
        values = np.asarray(labels)
        if values.ndim != 1:
            raise InputError(f"Labels must have one dimension, not shape {values.shape}.")
        if values.dtype.kind == "f":
            return _encode_floats(values)
        return _encode_integers(values) if values.dtype.kind in "iu" else _encode_objects(values.tolist())


@dataclass(frozen=True, eq=False)
class Cover:
    """Communities that are no partition. Vertex ``vertices[i]`` is in ``clusters[codes[i]]``."""

    vertices: Ints
    codes: Array
    clusters: Sequence[Hashable]

    def flaw(self, n: int) -> str:
        """Why these communities do not partition ``n`` vertices, or "" if they do."""
        memberships = np.bincount(self.vertices, minlength=n)
        counts = {"in several": np.count_nonzero(memberships > 1), "in none": n - np.count_nonzero(memberships)}
        flaws = [f"{count:,} {where}" for where, count in counts.items() if count]
        return f"of {n:,} vertices, the communities have {' and '.join(flaws)}" if flaws else ""


def as_clustering(labels: Any, graph: Graph) -> Partition | Cover:
    """Read labels in vertex order, a mapping or Series from vertex to label, or sets of vertices."""
    if isinstance(labels, str) and graph.columns is not None:
        return Partition.from_labels(named_column(graph.columns, labels))
    in_order, code = isinstance(labels, Partition), "labels"
    own_names = matching.own_names(labels)
    if own_names is not None and own_names != graph.names:
        labels = matching.by_own_names(labels, range(graph.n) if graph.names is None else graph.names)
    if hasattr(labels, "membership"):
        # With no names, its indices may be another library's order or the numbers of that library's vertices.
        in_order, code = own_names is not None or graph.origin == "igraph", "labels.membership"
    if is_instance(labels, "pandas", "DataFrame"):
        raise InputError("Pass one column of the table, indexed by vertex, as in table.set_index('node')['cluster'].")
    if not isinstance(labels, np.ndarray):
        if isinstance(labels, Cover):
            return labels
        labels = unwrapped(labels)
        if isinstance(labels, list) and are_communities(labels, graph.n):
            if in_order:
                graph = Graph.trusted(graph.n, graph.edges.T)
            return from_communities(labels, graph)
        if hasattr(labels, "iloc") and labels.ndim == 1 and matching.goes_by_position(labels, graph):
            labels = labels.to_numpy()
        elif hasattr(labels, "items"):
            by_id = _from_mapping(labels, graph)
            if is_instance(getattr(labels, "index", None), "pandas", "RangeIndex") and labels.index.name is None:
                matching.check_order(Partition.from_labels(labels).codes, graph)  # pandas' default index is no ids.
            return by_id
    partition = Partition.from_labels(labels)
    if len(partition.codes) != graph.n:
        tuples = any(isinstance(label, tuple) for label in partition.clusters)
        hint = " A tuple is a label: give each community as a set." if tuples else ""
        raise InputError(f"The graph has {graph.n:,} vertices, but there are {len(partition.codes):,} labels.{hint}")
    if 0 < graph.n == len(partition.clusters) and all(
        isinstance(label, tuple) and len(label) == 2 and label[0] in graph.positions for label in partition.clusters
    ):
        raise InputError("These look like pairs of a vertex and its label. Pass dict(pairs).")
    if not in_order:
        matching.check_order(partition.codes, graph, code)
    return partition


def named_column(table: Any, name: str) -> Any:
    if name not in table.columns:
        raise unknown_name("column", name, map(str, table.columns))
    return table[name]


def unwrapped(labels: Any) -> Any:
    """Other libraries' clusterings, and iterables of labels or communities, as a list or a mapping."""
    if isinstance(labels, list | Mapping | str | bytes) or hasattr(labels, "__array__"):
        return labels
    if is_instance(labels, "networkit", "Partition"):  # It keeps a place for each vertex that was removed.
        vector = labels.getVector()
        if all(map(labels.contains, range(len(vector)))):
            return vector
        return {vertex: label for vertex, label in enumerate(vector) if labels.contains(vertex)}
    if hasattr(labels, "membership"):  # igraph and leidenalg. A cover has a list for each vertex.
        membership = labels.membership
        return list(labels) if len(membership) and isinstance(membership[0], list) else membership
    if is_instance(labels, "cdlib", "NodeClustering"):
        return list(map(set, labels.communities))
    if isinstance(labels, ItemsView) or is_instance(labels, "networkx.classes.reportviews", "NodeDataView"):
        return dict(labels)
    if hasattr(labels, "items") or not isinstance(labels, Iterable):
        return labels
    items = list(labels)
    # A set has no order, so it can hold communities but not labels.
    return labels if isinstance(labels, Set) and not are_communities(items, len(items)) else items


def as_partition(labels: Any, graph: Graph) -> Partition:
    """Like `as_clustering`, for callers that cannot use a cover."""
    clustering = as_clustering(labels, graph)
    if isinstance(clustering, Cover):
        raise InputError(f"A partition is needed, but {clustering.flaw(graph.n)}.")
    return clustering


def from_communities(communities: Sequence[Iterable[Hashable]], graph: Graph) -> Partition | Cover:
    """Sets of vertex names as clusters, each named by its position. Empty sets are no clusters."""
    members = {place: each for place, each in enumerate(map(set, communities)) if each}
    vertices, *rivals = matching.vertices_named(list(chain.from_iterable(members.values())), graph)
    codes = np.arange(len(members)).repeat(list(map(len, members.values())))
    if rivals and set(zip(codes, vertices, strict=True)) != set(zip(codes, rivals[0], strict=True)):
        raise matching.index_or_name()
    if len(vertices) != graph.n or np.count_nonzero(np.bincount(vertices)) < graph.n:
        matching.check_unlisted(vertices, graph)
        return Cover(vertices, codes, list(members))
    in_order = np.empty_like(codes)
    in_order[vertices] = codes
    return Partition(in_order, list(members))


def are_communities(items: list[Any], n: int) -> bool:
    """Whether ``items`` are collections of vertices, and not the labels of ``n`` vertices."""
    if not items or not all(isinstance(item, _COLLECTIONS) for item in items):
        return False
    if all(isinstance(item, list | np.ndarray) for item in items):
        _refuse_tables(items, n)
    # A frozenset can also be a label: then there is one per vertex, and they repeat.
    return not (len(items) == n and all(isinstance(item, frozenset) for item in items) and len(set(items)) < n)


def _refuse_tables(rows: list[Any], n: int) -> None:
    """Refuse nested lists that are masks, one-hot rows, pairs or labelings, whose values would pass for vertices."""
    if any(isinstance(row[0], bool | np.bool_) for row in rows if len(row)):
        raise InputError(
            "These are True and False, not vertices. For a mask per community, pass [np.flatnonzero(mask) for mask in "
            "masks]. For a one-hot row per vertex, pass np.argmax(rows, axis=1)."
        )
    try:
        members = [set(row.tolist() if isinstance(row, np.ndarray) else row) for row in rows]
    except TypeError as error:
        raise InputError(f"The members of a community must be vertices: {error}.") from None
    repeats = any(len(distinct) < len(row) for distinct, row in zip(members, rows, strict=True))
    width = len(rows[0])
    is_table = all(len(row) == width for row in rows) and (len(rows) == n or width in (2, n))
    if not repeats and not (is_table and len(set().union(*members)) < len(rows) * width):
        return
    if is_table and width == 1:
        raise InputError("Each label is in a list of its own. Pass a flat sequence of labels.")
    raise InputError(
        "These lists repeat their values, so they may not be communities. If they are, pass [set(each) for each in "
        "lists]. For pairs of a vertex and its label, pass dict(pairs); for one-hot rows, np.argmax(rows, axis=1); "
        "and for several labelings, one at a time."
    )


def _from_mapping(labels: Any, graph: Graph) -> Partition:
    """From a mapping or a Series."""
    names, values = list(labels.keys()), list(labels if hasattr(labels, "iloc") else labels.values())
    vertices, *rivals = matching.vertices_named(names, graph)
    times_labelled = np.bincount(vertices, minlength=graph.n)
    for wrong, fault in ((times_labelled == 0, "no label"), (times_labelled > 1, "more than one label")):
        if wrong.any():
            first = int(wrong.argmax())
            name = first if graph.names is None else graph.names[first]
            raise InputError(f"Vertex {name!r} has {fault} ({wrong.sum():,} of {graph.n:,} vertices do).")
    partition = Partition.from_labels([values[place] for place in np.argsort(vertices).tolist()])
    if rivals and not matching.same_partition(partition.codes, partition.codes[vertices][np.argsort(rivals[0])]):
        raise matching.index_or_name()
    return partition


def _encode_integers(labels: Array) -> Partition:
    low, high = extremes(labels) if len(labels) else (0, 2**63)
    if high - low > 4 * len(labels) + 1024 or high >= 2**63:
        clusters, codes = np.unique(labels, return_inverse=True)
        return Partition(codes, clusters.tolist())
    indices = np.subtract(labels, low, dtype=np.int64) if low else labels.astype(np.int64, copy=False)
    # Among many items and few labels, an early stretch usually shows that every label is used.
    used = np.bincount(indices[:CHUNK], minlength=high - low + 1)
    k = int(np.count_nonzero(used))
    if k < len(used):
        used = np.bincount(indices)
        k = int(np.count_nonzero(used))
    if k == len(used):
        return Partition(indices.astype(narrowest(k)), range(low, high + 1))
    return Partition((np.cumsum(used > 0) - 1).astype(narrowest(k)).take(indices), (used.nonzero()[0] + low).tolist())


def _encode_floats(labels: Array) -> Partition:
    """np.loadtxt gives whole numbers as floats."""
    if not np.all((labels == np.floor(labels)) & (np.abs(labels) < np.float64(2**53))):
        return _encode_objects(labels.tolist())
    whole = _encode_integers(labels.astype(np.int64))
    return Partition(whole.codes, np.array(whole.clusters, float).tolist())


def _encode_categories(labels: Any) -> Partition:
    """pandas has coded these already, but in an order of its own, and with categories that may be unused."""
    if labels.isna().any():
        return _encode_objects(labels.tolist())
    used = _encode_integers(labels.codes)
    named = Partition.from_labels(np.asarray(labels.categories).take(np.array(used.clusters, np.intp)))
    return Partition(named.codes.take(used.codes), named.clusters)


def _encode_list(labels: list[Any]) -> Partition:
    if labels and type(labels[0]) is int:
        with suppress(struct.error, TypeError):
            return _encode_integers(packed(labels))
    return _encode_objects(labels)


def _encode_objects(labels: list[Any]) -> Partition:
    try:
        clusters = list(dict.fromkeys(labels))
    except TypeError as error:
        raise InputError(f"Labels must be hashable: {error}.") from None
    for label in clusters:
        if is_missing(label):
            position = next(place for place, each in enumerate(labels) if each is label)
            raise InputError(f"The label at position {position} is missing ({label!r}).")
    with suppress(TypeError):
        clusters = sorted(clusters)
    code = dict(zip(clusters, range(len(clusters)), strict=True))
    return Partition(np.fromiter(map(code.__getitem__, labels), narrowest(len(code)), len(labels)), clusters)


def is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value.
        return True


def is_instance(value: Any, module: str, name: str) -> bool:
    """``isinstance`` for a type of a library that may not be loaded, in which case no value has it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
