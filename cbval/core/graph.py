"""The graph type: an edge list on vertices 0..n-1."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from cbval.core.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    each_chunk,
    extremes,
    non_negative,
    real_numbers,
    run_starts,
    sort_in_threads,
)
from cbval.core.errors import InputError, require_memory, whole_number

#: Two vertex numbers must fit in one 64-bit sort key.
MAX_VERTICES = 2**31 - 1
#: The limit on a weight, on its reciprocal and on the ratio of two. Within it, no sum or ratio overflows.
MAX_WEIGHT = 1e280


class Graph:
    """An immutable graph. It may have weights, parallel edges, loops and isolated vertices.

    Parallel edges add up, an edge of weight 0 is no edge, and a loop adds twice its weight to its
    vertex's degree. The input is copied and taken literally: no repeated pair is merged.

    Parameters
    ----------
    n : int
        The number of vertices, which are 0..n-1.
    edges : array_like of shape (m, 2)
        The ends of each edge.
    weights : array_like of shape (m,), optional
        The strength of each edge: 0, or from 1e-280 to 1e280. None means that all are 1.
    names : sequence, optional
        One per vertex: the keys by which mappings and sets of vertices refer to them.
    directed : bool
        Whether each edge is an arc from its first vertex to its second. Opposite arcs are not parallel.

    Examples
    --------
    >>> Graph(4, [(0, 1), (1, 2), (2, 2)]).degrees().tolist()
    [1.0, 2.0, 3.0, 0.0]
    """

    n: int
    edges: Ints
    weights: Floats | None
    names: Sequence[Hashable] | None
    directed: bool = False
    #: What the graph was converted from, if labels could refer to that object's vertices in more than one way.
    origin: Literal["", "networkx", "igraph", "matrix", "table", "array"] = ""
    #: Whether each weight is a number of parallel edges, as it may be in a file.
    multiplicities: bool = False
    #: A pandas table with a row for each vertex, whose columns a clustering may name: an AnnData's ``obs``.
    columns: Any = None

    def __init__(
        self,
        n: int,
        edges: ArrayLike | Iterable[tuple[int, int]],
        weights: ArrayLike | None = None,
        *,
        names: Sequence[Hashable] | None = None,
        directed: bool = False,
    ) -> None:
        n, self.directed = vertex_count(n), bool(directed)
        checked = _checked_edges(n, edges)
        if hasattr(weights, "iloc"):
            _check_index(weights, edges)
        self._hold(n, checked, None if weights is None else checked_weights(weights, len(checked)), names)
        if names is not None and not len(names) == len(self.positions) == n:
            raise InputError(f"names must give {n} distinct names, one per vertex.")

    @classmethod
    def trusted(
        cls,
        n: int,
        ends: Ints,
        weights: Floats | None = None,
        names: Sequence[Hashable] | None = None,
        *,
        directed: bool = False,
    ) -> Self:
        """Adopt arrays known to be valid, with no check and no copy. ``ends`` is int64 of shape (2, m)."""
        graph = cls.__new__(cls)
        graph._hold(n, ends.T, weights, names)
        graph.directed = directed
        return graph

    def _hold(self, n: int, edges: Ints, weights: Floats | None, names: Sequence[Hashable] | None) -> None:
        self.n, self.edges, self.weights, self.names = n, edges, weights, names
        edges.flags.writeable = False
        if weights is not None:
            weights.flags.writeable = False

    def __repr__(self) -> str:
        kind = "unweighted" if self.weights is None else "weighted"
        return f"<Graph: {self.n:,} vertices, {len(self.edges):,} {'directed ' if self.directed else ''}edges, {kind}>"

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        """The number of each vertex, by name."""
        return dict(zip(range(self.n) if self.names is None else self.names, range(self.n), strict=False))

    def degrees(self) -> Floats:
        """The total weight at each vertex, with each loop counted twice. Arcs count at both ends.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> Graph(3, [(0, 1), (1, 2)], [0.5, 2]).degrees().tolist()
        [0.5, 2.5, 2.0]
        """
        degrees = np.zeros(self.n)
        for ends in self.edges.T:
            np.add.at(degrees, ends, 1.0 if self.weights is None else self.weights)
        return degrees

    def nameless(self) -> "Graph":
        """The same edges, with nothing that is known about the vertices."""
        return Graph.trusted(self.n, self.edges.T, self.weights, directed=self.directed)

    def pair_keys(self) -> Ints:
        """One integer per edge, equal for parallel edges. `ends_of` turns keys back into edges."""
        return keys_of(*self.edges.T, directed=self.directed)

    def has_repeats(self) -> bool:
        """Whether any pair, or any loop, is listed more than once."""
        suspects = _loops_and_possible_repeats(self.edges.T)
        keys = keys_of(*self.edges.T.compress(suspects, axis=1), directed=self.directed)
        keys.sort()
        return not run_starts(keys).all()

    def merged(self) -> "Graph":
        """The same graph with each set of parallel edges as one edge of their total weight."""
        keys = self.pair_keys()
        if self.weights is None:
            sort_in_threads(keys)
            first = np.flatnonzero(run_starts(keys))
            keys, weights = keys[first], np.diff(first, append=len(keys)).astype(np.float64)
        else:
            keys, edge_pair = np.unique(keys, return_inverse=True)
            weights = np.bincount(edge_pair, self.weights).astype(np.float64)
        return Graph.trusted(
            self.n, ends_of(keys), None if np.all(weights == 1) else weights, self.names, directed=self.directed
        )

    def undirected(self) -> "Graph":
        """The graph with direction dropped. Opposite arcs become one edge, of their total weight if they have weights.

        Returns
        -------
        Graph

        Examples
        --------
        >>> Graph(3, [(0, 1), (1, 0), (2, 1)], directed=True).undirected().edges.tolist()
        [[0, 1], [1, 2]]
        """
        if not self.directed:
            return self
        merged = Graph.trusted(self.n, self.edges.T, self.weights, self.names).merged()
        keep_weights = self.weights is not None or self.has_repeats()
        dropped = Graph.trusted(self.n, merged.edges.T, merged.weights if keep_weights else None, self.names)
        dropped.origin, dropped.multiplicities, dropped.columns = self.origin, self.multiplicities, self.columns
        return dropped

    def simple(self) -> "Graph":
        """The graph of joined pairs: no weights, parallel edges or loops."""
        if self.weights is None and not len(self.surplus):
            return self
        ends = np.delete(self.edges.T, self.surplus, axis=1)
        return Graph.trusted(self.n, ends, None, self.names, directed=self.directed)

    @cached_property
    def surplus(self) -> Ints:
        """The positions of the edges that join no new pair: loops, repeats and those of weight 0."""
        suspects = _loops_and_possible_repeats(self.edges.T)
        if self.weights is not None:
            suspects |= self.weights == 0
        positions = np.flatnonzero(suspects)
        u, v = self.edges.T.take(positions, axis=1)
        void = u == v if self.weights is None else (u == v) | (self.weights[positions] == 0)
        keys = np.where(void, -1, keys_of(u, v, directed=self.directed))
        order = np.argsort(keys)
        void[order[~run_starts(keys[order])]] = True
        return positions.compress(void)

    def to_networkx(self) -> Any:
        """A ``networkx.Graph`` or ``DiGraph`` on 0..n-1, with parallel edges summed into ``weight``.

        Returns
        -------
        networkx.Graph

        Examples
        --------
        >>> list(Graph(2, [(0, 1), (1, 0)]).to_networkx().edges(data="weight"))
        [(0, 1, 2.0)]
        """
        import networkx as nx

        merged = self.merged()
        graph = nx.empty_graph(self.n, nx.DiGraph if self.directed else nx.Graph)
        # add_edges_from takes three times as long, and audits convert many graphs.
        forward, backward = graph._adj, graph._pred if self.directed else graph._adj
        weights = repeat(None) if merged.weights is None else merged.weights.tolist()
        for u, v, weight in zip(*merged.edges.T.tolist(), weights, strict=False):
            if weight != 0:
                forward[u][v] = backward[v][u] = {} if weight is None else {"weight": weight}
        return graph


def keys_of(u: Array, v: Array, *, directed: bool = False) -> Ints:
    """One integer per pair of vertices, which sorts by the lower vertex, or the source, and then by the other."""
    keys: Ints = np.left_shift(u if directed else np.minimum(u, v), 32, dtype=np.int64)
    keys |= v if directed else np.maximum(u, v)
    return keys


def ends_of(keys: Ints) -> Ints:
    """The (2, m) ends of the edges that `keys_of` encoded."""
    ends = np.empty((2, len(keys)), np.int64)
    np.right_shift(keys, 32, out=ends[0])
    np.bitwise_and(keys, 0xFFFFFFFF, out=ends[1])
    return ends


def vertex_count(n: Any) -> int:
    """``n`` as a number of vertices that this machine can score."""
    count = whole_number("The number of vertices", n)
    if count > MAX_VERTICES:
        raise InputError(f"A graph of {count:,} vertices is too large: the limit is {MAX_VERTICES:,}.")
    require_memory(24 * count, f"A graph of {count:,} vertices")
    return count


def _loops_and_possible_repeats(ends: Ints) -> Bools:
    """A pair may be repeated if its 32-bit hash is. Hashes sort three times as fast as keys."""
    count = ends.shape[1]
    suspect = np.ones(count, bool)
    if count < 1024:
        return suspect
    hashes, ascending = np.empty(count, np.uint32), np.empty(count, np.uint32)

    def fill(chunk: slice) -> None:
        u, v = ends[:, chunk].astype(np.uint32)
        suspect[chunk] = u == v
        mixed = np.minimum(u, v) * np.uint32(0x9E3779B1) + np.maximum(u, v)
        hashes[chunk] = ascending[chunk] = mixed * np.uint32(0x85EBCA6B)

    each_chunk(fill, count)
    sort_in_threads(ascending)
    clashes = ascending[1:][ascending[1:] == ascending[:-1]]
    shift = max(32 - (64 * len(clashes) + 1).bit_length(), 6)
    clashing = np.zeros(1 << (32 - shift), bool)
    clashing[clashes >> shift] = True
    each_chunk(lambda part: np.bitwise_or(suspect[part], clashing.take(hashes[part] >> shift), suspect[part]), count)
    return suspect


def refuse_masked(what: str, values: Any) -> None:
    """NumPy's conversions drop a mask, and would bring back the values that it hides."""
    if type(values) not in (np.ndarray, list) and isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise InputError(f"Some {what} are masked. Leave those edges out, or give masked weights .filled(0).")


def _check_index(weights: Any, edges: Any) -> None:
    """Refuse a Series of weights whose index pairs them with other edges than their order does."""
    index = weights.index.tolist()
    rows = edges.index.tolist() if hasattr(edges, "iloc") else list(range(len(index)))
    if index != rows and set(index) == set(rows):
        raise InputError(
            "The index of the weights is in another order than the edges. Pass weights.to_numpy() to match them by "
            "position, or weights.loc[edges.index] (for an array of edges, weights.sort_index()) to match by index."
        )


def _checked_edges(n: int, edges: Any) -> Ints:
    refuse_masked("edges", edges)
    try:
        pairs: Array = np.asarray(edges if hasattr(edges, "__array__") else list(edges))
    except (TypeError, ValueError):
        raise InputError("edges must be pairs of vertex numbers, of shape (m, 2).") from None
    if pairs.size == 0:
        return np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        advice = "Pass edges.T." if pairs.ndim == 2 and len(pairs) == 2 else "Pass weights separately."
        raise InputError(f"edges must have shape (m, 2), not {pairs.shape}. {advice}")
    if pairs.dtype.kind not in "iu" and not (pairs.dtype.kind == "f" and np.all(pairs == np.floor(pairs))):
        raise InputError("edges must hold whole vertex numbers. For named vertices, pass a NetworkX graph.")
    low, high = pairs.min(), pairs.max()
    if low < 0 or high >= n:
        raise InputError(f"An edge has vertex {low if low < 0 else high}, outside 0..n-1 for n = {n}.")
    # Column-major, so that each column of ends is contiguous.
    return np.array(pairs, dtype=np.int64, order="F")


def checked_weights(weights: ArrayLike, edge_count: int) -> Floats:
    refuse_masked("weights", weights)
    checked = real_numbers("Edge weights", weights)
    if checked.shape != (edge_count,):
        raise InputError(f"There are {edge_count:,} edges, but the weights have shape {checked.shape}.")
    check_weights(checked)
    return checked


def check_weights(weights: Floats) -> tuple[float, float]:
    """Refuse weights that are negative, not finite or out of range. Return the least and the greatest."""
    least, largest = extremes(weights) if len(weights) else (0, 0)
    if not 0 <= least <= largest <= MAX_WEIGHT:
        non_negative("Edge weights", weights)
        raise InputError("Edge weights above 1e280 would overflow when summed. Scale them down.")
    smallest = least or weights.min(initial=np.inf, where=weights > 0)
    if smallest < max(largest, 1) * 1e-280:
        raise InputError(
            f"The edge weight {smallest:g} is too small: the limit is 1e-280, and 1e-280 times the largest weight. "
            "Scale the weights up, or set such weights to 0."
        )
    return least, largest
