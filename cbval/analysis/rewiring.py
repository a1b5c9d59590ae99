"""Random graphs with the degrees of a given one.

The chain makes many double-edge swaps at once. A round pairs edges at random, and each pair ab, cd
proposes ad, cb. It swaps only if that makes no loop, and none of those four vertex pairs occurs
anywhere else among the edges and the proposals. A swap just exchanges a pair's edges with its
proposals, so the same round undoes itself. The chain is therefore symmetric, and it keeps the uniform
distribution. A round may hold a single swap, and single swaps connect all simple graphs of one degree
sequence, so it also converges to it.

In a directed graph, the pairs that are joined both ways swap among themselves, and so do the one-way arcs. Returned
arcs make any graph more modular, so a null model that lost them would find clusters in noise. That chain is symmetric
too, which is all that a test needs, but it need not reach every graph: it never turns a lone one-way triangle round.
"""

import math
from typing import Any

import numpy as np

from cbval.core.arrays import Bools, Floats, Ints
from cbval.core.convert import as_any_graph
from cbval.core.errors import whole_number
from cbval.core.graph import Graph, ends_of, keys_of
from cbval.core.randomness import Rng, generator

#: Rounds on a sparse graph, where they swap each edge about 12 times.
_ROUNDS = 16
#: Smaller rounds for each factor of e by which they must shrink.
_SMALLER_ROUNDS = 6
#: A vertex dominates a graph if it has more edges than this, and more than this share of them all.
_HUB_DEGREE, _HUB_SHARE = 100, 1 / 8


def rewire(graph: Any, *, rounds: int | None = None, rng: Rng = None) -> Graph:
    """A random graph in which every vertex keeps its number of neighbours and its loop.

    Parallel edges count as one edge of their total weight, and the weights are dealt to the new edges
    at random. The edges come out sorted. By default ``rounds`` grows with the share of swaps that the
    degrees will block. In a directed graph every vertex keeps its in-degree, its out-degree and its number of
    neighbours that are joined to it both ways.

    Parameters
    ----------
    graph : graph
        In any form that `cbval.score` takes.
    rounds : int, optional
        The rounds of swaps, each of which proposes to move most of the edges. Hubs add smaller ones.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Graph

    Examples
    --------
    >>> rewire([(0, 1), (1, 2), (2, 3), (3, 4)], rng=0).degrees().tolist()
    [1.0, 2.0, 2.0, 2.0, 1.0]
    """
    rounds = None if rounds is None else whole_number("rounds", rounds)
    return walk(canonical(as_any_graph(graph)), generator(rng), rounds)


def walk(graph: Graph, rng: np.random.Generator, rounds: int | None = None, *, share: float = 1) -> Graph:
    """`rewire` a `canonical` graph, for so many ``rounds`` or else for this ``share`` of the default."""
    if graph.directed:
        return _walk_arcs(graph, rng, rounds, share)
    keys = graph.pair_keys()
    proper = graph.edges[:, 0] != graph.edges[:, 1]
    # Swaps are rarely free in a dense graph, so rewire the pairs that it lacks.
    dense = 4 * np.count_nonzero(proper) > graph.n * (graph.n - 1)
    moving = _complement(graph.n, keys[proper]) if dense else keys[proper]
    free = ~_forced(moving)
    moving[free] = _swapped(moving[free], rng, rounds, share)
    keys[proper] = _complement(graph.n, moving) if dense else moving
    if graph.weights is None:
        return Graph.trusted(graph.n, ends_of(np.sort(keys)), None, graph.names)
    weights, order = graph.weights.copy(), np.argsort(keys)
    weights[proper] = rng.permutation(weights[proper])
    return Graph.trusted(graph.n, ends_of(keys[order]), weights[order], graph.names)


def _swapped(keys: Ints, rng: np.random.Generator, rounds: int | None, share: float) -> Ints:
    """Most swaps with the edges of a dominant hub are blocked, so the other edges also get rounds of their own."""
    degrees = _degrees(keys)
    hub = degrees.argmax() if degrees.max(initial=0) > max(_HUB_DEGREE, _HUB_SHARE * len(keys)) else None
    if rounds is None:
        rounds = _enough_rounds(degrees if hub is None else np.delete(degrees, hub), share)
    for size in _round_sizes(degrees, rounds, rng):
        # In a random order, so that the whole round is symmetric as each half is.
        for all_move in [True] if hub is None else rng.permutation([True, False]):
            if all_move:
                keys = swap_round(keys, rng, size=size)
            else:
                at_hub = np.logical_or(*(ends_of(keys) == hub))
                keys = np.append(keys[at_hub], swap_round(keys[~at_hub], rng, size=size))
    return keys


def _walk_arcs(graph: Graph, rng: np.random.Generator, rounds: int | None, share: float) -> Graph:
    """Two opposite arcs keep their weights together."""
    keys, (single, up, down) = graph.pair_keys(), arc_kinds(graph)
    one_way, mutual = keys[single], keys[up]
    degrees = _degrees(np.append(one_way, mutual))
    for size in _round_sizes(degrees, _enough_rounds(degrees, share) if rounds is None else rounds, rng):
        # In a random order, so that the whole round is symmetric as each half is.
        for arcs_move in rng.permutation([True, False]):
            if arcs_move:
                one_way = swap_round(one_way, rng, mutual, directed=True, size=size)
            else:
                mutual = swap_round(mutual, rng, keys_of(*ends_of(one_way)), size=size)
    lower, higher = ends_of(rng.permutation(mutual))
    turn = (lower ^ higher) * rng.integers(2, size=len(mutual), dtype=np.bool_)
    keys[single] = rng.permutation(one_way)
    keys[up] = keys_of(lower ^ turn, higher ^ turn, directed=True)
    keys[down] = keys_of(higher ^ turn, lower ^ turn, directed=True)
    order = np.argsort(keys)
    weights = None if graph.weights is None else graph.weights[order]
    return Graph.trusted(graph.n, ends_of(keys[order]), weights, graph.names, directed=True)


def arc_kinds(graph: Graph) -> tuple[Ints, Ints, Ints]:
    """The places of a `canonical` graph's one-way arcs, of its returned arcs that point up, and of their returns."""
    keys, (source, target) = graph.pair_keys(), graph.edges.T
    opposite = keys_of(target, source, directed=True)
    places = np.searchsorted(keys, opposite).clip(max=len(keys) - 1)
    returned = keys[places] == opposite
    up = np.flatnonzero(returned & (source < target))
    return np.flatnonzero(~returned), up, places[up]


def canonical(graph: Graph) -> Graph:
    """One sorted edge per joined pair, so that the order of a file's lines leaves no trace."""
    keys = graph.pair_keys()
    merged = graph if np.all(keys[1:] > keys[:-1]) else graph.merged()
    if merged.weights is None or merged.weights.all():
        return merged
    joined = merged.weights > 0
    ends = merged.edges.T.compress(joined, axis=1)
    return Graph.trusted(graph.n, ends, merged.weights[joined], graph.names, directed=graph.directed)


def swap_round(
    keys: Ints, rng: np.random.Generator, taken: Ints | None = None, *, directed: bool = False, size: float = 1
) -> Ints:
    """One step of the chain, on the pair keys of a simple graph. No edge moves to a pair that is ``taken``.

    A ``size`` below 1 makes that much fewer proposals.
    """
    m = len(keys)
    if m < 2:
        return keys
    # Any round may hold a single swap.
    pairs = min(math.ceil(size * rng.integers(1, m + 1)), m // 2)
    keys = rng.permutation(keys)
    old = keys[: 2 * pairs].reshape(2, pairs)
    (a, c), (b, d) = old >> 32, old & 0xFFFFFFFF
    if not directed:
        turn = (c ^ d) * rng.integers(2, size=pairs, dtype=np.bool_)
        c ^= turn
        d ^= turn
    proposed = np.array([keys_of(a, d), keys_of(c, b)])
    joined = keys_of(*ends_of(keys)) if directed else keys
    free = ~_blocked(joined if taken is None else np.append(joined, taken), proposed, rng)
    new = np.array([a << 32 | d, c << 32 | b]) if directed else proposed
    np.copyto(old, new, where=(a != d) & (c != b) & free)
    return keys


def _blocked(keys: Ints, new: Ints, rng: np.random.Generator) -> Bools:
    """For each pair of edges, whether one of them or of its proposals occurs twice in the round."""
    # A hash with the position in its low bits sorts far faster than an argsort. A rare false match
    # blocks a swap and its reverse alike, and the next round has another hash.
    tagged = np.concatenate([new.ravel(), keys]).view(np.uint64)
    positions = np.uint64((1 << len(tagged).bit_length()) - 1)
    tagged *= rng.integers(2**64, dtype=np.uint64) | np.uint64(1)
    tagged &= ~positions
    tagged |= np.arange(len(tagged), dtype=np.uint64)
    tagged.sort()
    matches = np.flatnonzero((tagged[1:] ^ tagged[:-1]) <= positions)
    repeated = np.zeros(len(tagged), bool)
    for side in (matches, matches + 1):
        repeated[tagged[side] & positions] = True
    blocked: Bools = np.logical_or.reduce(repeated[: 2 * new.size].reshape(4, -1))
    return blocked


def _forced(keys: Ints) -> Bools:
    """The edges of a vertex that is joined to all others, as in an ego network, and again among those that remain.

    Every graph of these degrees has them, and they would block most swaps.
    """
    ends = ends_of(keys)
    degrees = np.bincount(ends.ravel())
    descending = np.sort(degrees)[::-1]
    removed = np.arange(len(degrees))
    # Once t such hubs are removed, the vertices of degree t or less have no edge left.
    joined_to_all = descending == np.searchsorted(-descending, -removed) - 1
    hubs = np.logical_and.accumulate(joined_to_all & (descending > removed)).sum()
    forced: Bools = np.logical_or(*np.isin(degrees, descending[:hubs])[ends])
    return forced


def _degrees(keys: Ints) -> Ints:
    return np.bincount(ends_of(keys).ravel())


def _enough_rounds(degrees: Ints, share: float = 1) -> int:
    """It depends on the degrees alone, so that every graph that has them runs the same chain."""
    values, counts = np.unique_counts(degrees)
    ends = max(degrees.sum(), 1)
    joined = np.minimum(np.outer(values, values) / ends, 1)
    drawn = values * counts / ends
    # How often a proposal meets an edge. A swap has six such chances to be blocked.
    crowding = drawn @ joined @ drawn
    return math.ceil(share * _ROUNDS * math.exp(min(6 * crowding, 3)))


def _round_sizes(degrees: Ints, rounds: int, rng: np.random.Generator) -> Floats:
    """So many full rounds and, among them, the smaller ones that hubs need.

    A full round proposes the edge between two hubs many times over, which blocks it. It is free where it is
    proposed about once.
    """
    proposals = np.sort(degrees)[-2:].prod() / max(degrees.sum(), 1)
    if proposals <= 1 or not rounds:
        return np.ones(rounds)
    smaller = np.geomspace(1, 1 / proposals, math.ceil(_SMALLER_ROUNDS * math.log(proposals)))
    return rng.permutation(np.append(np.ones(rounds), smaller))


def _complement(n: int, keys: Ints) -> Ints:
    absent = ~np.tri(n, dtype=bool)
    absent[tuple(ends_of(keys))] = False
    return keys_of(*absent.nonzero())
