"""Hypothesis strategies for graphs, partitions and generator parameters.

Labels are lists that use every one of 0..k-1. Weights are exact in binary, so rounding never decides a
tie. Only small integers are drawn: Hypothesis mixes constants of imported modules into wider ranges,
and a seed would then not repeat a run.
"""

import math
from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

from cbval.cases.enumeration import compact
from cbval.core.errors import InputError, whole_number
from cbval.core.graph import Graph
from cbval.generators.attachment import RULES

#: Simplest first, which is the way they shrink.
_WEIGHTS = st.sampled_from([1.0, 2.0, 3.0, 0.5, 4.0, 0.25, 8.0, 64.0, 0.0])
_POSITIVE_WEIGHTS = _WEIGHTS.filter(bool)
_PROBABILITIES = st.sampled_from([0.0, 1.0, 0.5, 0.25, 0.75, 0.125, 1 / 64])
#: Hypothesis cannot draw an example of many thousands of choices.
_MOST_VERTICES, _MOST_ITEMS = 30, 99


def graphs(
    *,
    min_vertices: int = 1,
    max_vertices: int = 8,
    weights: bool = False,
    parallel_edges: bool = False,
    loops: bool = False,
    isolated_vertices: bool = True,
) -> st.SearchStrategy[Graph]:
    """Graphs from edgeless to complete, with their edges in any order and direction.

    Parameters
    ----------
    min_vertices, max_vertices : int
        At most 30.
    weights, parallel_edges, loops : bool
        What a graph may have. Weights include 0, which is no edge, if vertices may be isolated.
    isolated_vertices : bool
        Whether a vertex may have no edge.

    Returns
    -------
    SearchStrategy of Graph

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> {graph.n for graph in draw_examples(graphs(min_vertices=3, max_vertices=3), examples=5)}
    {3}
    """
    orders = _sizes("vertices", min_vertices, max_vertices, _MOST_VERTICES, 1 if isolated_vertices or loops else 2)
    return _graphs(orders, weights, parallel_edges, loops, isolated_vertices)


# Not nested in `graphs`: decorating reads the source, which would then cost more than a draw.
@st.composite
def _graphs(
    draw: st.DrawFn,
    orders: st.SearchStrategy[int],
    weights: bool,
    parallel_edges: bool,
    loops: bool,
    isolated_vertices: bool,
) -> Graph:
    weight = (_WEIGHTS if isolated_vertices else _POSITIVE_WEIGHTS) if weights else st.just(1.0)
    n = draw(orders)
    pairs = math.comb(n + 1, 2) if loops else math.comb(n, 2)
    vertex = st.integers(0, n - 1)
    fewest = draw(st.sampled_from([0, n - 1, pairs, 0 if parallel_edges else 2 * pairs]))
    # An edge is drawn with its weight, so that shrinking can delete the two together.
    drawn = draw(st.lists(st.tuples(vertex, vertex, weight), min_size=fewest, max_size=fewest + pairs + 2))
    edges = [(u, v, each) for u, v, each in drawn if loops or u != v]
    if draw(st.integers(0, 7)) == 7:  # Random edges seldom make a complete graph.
        edges += [(u, v, 1.0) for v in range(n) for u in range(v)]
    if not parallel_edges:
        edges = list({frozenset(edge[:2]): edge for edge in edges}.values())
    if not isolated_vertices:
        for v in range(n):
            if not any(v in edge[:2] for edge in edges):
                edges.append((v, (v + 1) % n, 1.0))
    weighted = weights and draw(st.booleans())
    return Graph(n, [edge[:2] for edge in edges], [edge[2] for edge in edges] if weighted else None)


def partitions(n: int) -> st.SearchStrategy[list[int]]:
    """Labels from one cluster to singletons.

    Parameters
    ----------
    n : int
        The number of items, at most 99.

    Returns
    -------
    SearchStrategy of list of int

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> all(set(labels) <= {0, 1} for labels in draw_examples(partitions(2), examples=5))
    True
    """
    _sizes("items", n, n, _MOST_ITEMS)
    return _partitions(n)


@st.composite
def _partitions(draw: st.DrawFn, n: int) -> list[int]:
    names = draw(st.integers(1, n + 1))
    if names > n:
        return list(range(n))
    return list(compact([draw(st.integers(0, names - 1)) for _ in range(n)]))


def clustered_graphs(**options: Any) -> st.SearchStrategy[tuple[Graph, list[int]]]:
    """A graph and labels for it.

    Parameters
    ----------
    **options
        ``min_vertices``, ``max_vertices``, ``weights``, ``parallel_edges``, ``loops`` and ``isolated_vertices``, as
        for `graphs`.

    Returns
    -------
    SearchStrategy of (Graph, list of int)

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> all(graph.n == len(labels) for graph, labels in draw_examples(clustered_graphs(loops=True), examples=5))
    True
    """
    return graphs(**options).flatmap(lambda graph: st.tuples(st.just(graph), partitions(graph.n)))


def coarsenings(labels: Sequence[int]) -> st.SearchStrategy[list[int]]:
    """Labels with some clusters merged, or none.

    Parameters
    ----------
    labels : sequence of int

    Returns
    -------
    SearchStrategy of list of int

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> all(a == b for a, b, _ in draw_examples(coarsenings([0, 0, 1]), examples=5))
    True
    """
    codes = compact(labels)
    return partitions(max(codes) + 1).map(lambda merged: [merged[code] for code in codes])


def refinements(labels: Sequence[int]) -> st.SearchStrategy[list[int]]:
    """Labels with some clusters split, or none.

    Parameters
    ----------
    labels : sequence of int

    Returns
    -------
    SearchStrategy of list of int

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> all(a != c for a, _, c in draw_examples(refinements([0, 0, 1]), examples=5))
    True
    """
    return partitions(len(labels)).map(lambda parts: list(compact(list(zip(labels, parts, strict=True)))))


@st.composite
def improvements(draw: st.DrawFn, graph: Graph, labels: Sequence[int]) -> Graph:
    """A graph with more weight inside its clusters, less between them, or both. No loop is added.

    Parameters
    ----------
    graph : Graph
    labels : sequence of int

    Returns
    -------
    SearchStrategy of Graph

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> bridge = Graph(2, [(0, 1)])
    >>> all(graph.degrees().max() <= 1 for graph in draw_examples(improvements(bridge, [0, 1]), examples=5))
    True
    """
    edges = graph.edges.tolist()
    weights = [1.0] * len(edges) if graph.weights is None else graph.weights.tolist()
    for place, (u, v) in enumerate(edges):
        if labels[u] != labels[v]:
            weights[place] *= draw(st.sampled_from([1, 0, 0.5, 1]))
    inside = [[u, v] for v in range(graph.n) for u in range(v) if labels[u] == labels[v]]
    strengthened = draw(st.lists(st.sampled_from(inside), max_size=4)) if inside else []
    for u, v in strengthened:
        if [u, v] not in edges and [v, u] not in edges:
            edges.append([u, v])
            weights.append(0)
        weights[edges.index([u, v] if [u, v] in edges else [v, u])] += draw(_WEIGHTS)
    kept = [weight for weight in weights if weight]
    edges = [edge for edge, weight in zip(edges, weights, strict=True) if weight]
    return Graph(graph.n, edges, None if set(kept) <= {1} else kept)


def labeling_pairs(*, min_items: int = 1, max_items: int = 12) -> st.SearchStrategy[tuple[list[int], list[int]]]:
    """A truth, and a prediction that is unrelated to it, coarser, finer or the same.

    Parameters
    ----------
    min_items, max_items : int
        At most 99.

    Returns
    -------
    SearchStrategy of (list of int, list of int)

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> all(len(truth) == len(predicted) for truth, predicted in draw_examples(labeling_pairs(), examples=5))
    True
    """

    def with_prediction(truth: list[int]) -> st.SearchStrategy[tuple[list[int], list[int]]]:
        return st.tuples(st.just(truth), partitions(len(truth)) | coarsenings(truth) | refinements(truth))

    return _sizes("items", min_items, max_items, _MOST_ITEMS).flatmap(partitions).flatmap(with_prediction)


def cover_pairs(
    *, min_items: int = 1, max_items: int = 8, uncovered_items: bool = False
) -> st.SearchStrategy[tuple[int, list[list[int]], list[list[int]]]]:
    """A number of items and two covers of them, each of up to four distinct communities.

    Parameters
    ----------
    min_items, max_items : int
        At most 30.
    uncovered_items : bool
        Whether an item may be in no community.

    Returns
    -------
    SearchStrategy of (int, list of list of int, list of list of int)

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> all(len(set().union(*truth)) == n for n, truth, _ in draw_examples(cover_pairs(), examples=5))
    True
    """
    # The bits of an item's number say which communities it is in.
    memberships = st.sampled_from([1, 2, 3, 4, *([0] if uncovered_items else []), 6, 5, 8, 7, 12, 9, 10, 15])

    def cover(masks: Sequence[int]) -> list[list[int]]:
        communities = (tuple(item for item, mask in enumerate(masks) if mask & bit) for bit in (1, 2, 4, 8))
        return [list(each) for each in dict.fromkeys(communities) if each] or [[0]]

    _sizes("items", min_items, max_items, _MOST_VERTICES)
    items = st.lists(st.tuples(memberships, memberships), min_size=min_items, max_size=max_items)
    return items.map(lambda drawn: (len(drawn), cover([a for a, _ in drawn]), cover([b for _, b in drawn])))


def sbm_parameters(*, max_blocks: int = 4, max_size: int = 6) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for `cbval.generators.sbm`, with probabilities of 0 and 1 among them.

    Parameters
    ----------
    max_blocks, max_size : int
        The most blocks, and the most vertices in one.

    Returns
    -------
    SearchStrategy of dict

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> sorted(draw_examples(sbm_parameters(), examples=1)[0])
    ['probabilities', 'sizes']
    """
    blocks, size = _sizes("blocks", 1, max_blocks, _MOST_VERTICES), _sizes("size", 1, max_size, _MOST_ITEMS)

    @st.composite
    def parameters(draw: st.DrawFn) -> dict[str, Any]:
        k = draw(blocks)
        lower = [[draw(_PROBABILITIES) for _ in range(a + 1)] for a in range(k)]
        matrix = [[lower[max(a, b)][min(a, b)] for b in range(k)] for a in range(k)]
        return {"sizes": [draw(size) for _ in range(k)], "probabilities": matrix}

    return parameters()


def attachment_parameters(*, max_communities: int = 4, max_m: int = 3) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for `cbval.generators.preferential_attachment`, valid for every seed.

    Affinities are positive and need not be symmetric: zeros can leave a small graph no way to start.

    Parameters
    ----------
    max_communities, max_m : int
        The most communities, and the most edges of a new vertex.

    Returns
    -------
    SearchStrategy of dict

    Examples
    --------
    >>> from cbval.cases.search import draw_examples
    >>> sorted(draw_examples(attachment_parameters(), examples=1)[0])
    ['affinity', 'm', 'membership', 'n', 'rule']
    """
    communities, edges = _sizes("communities", 1, max_communities, _MOST_VERTICES), _sizes("m", 1, max_m, _MOST_ITEMS)

    @st.composite
    def parameters(draw: st.DrawFn) -> dict[str, Any]:
        k, m = draw(communities), draw(edges)
        shares = [draw(st.integers(1, 9)) for _ in range(k)]
        return {
            "n": 2 * m + 1 + draw(st.integers(0, 60)),
            "m": m,
            "membership": [share / sum(shares) for share in shares],
            "affinity": [[draw(_WEIGHTS) or 1 / 64 for _ in range(k)] for _ in range(k)],
            "rule": draw(st.sampled_from(RULES)),
        }

    return parameters()


def _sizes(what: str, low: int, high: int, limit: int, floor: int = 1) -> st.SearchStrategy[int]:
    low = max(whole_number(f"The smallest number of {what}", low, 1), floor)
    if whole_number(f"max_{what}", high, low) > limit:
        raise InputError(
            f"Hypothesis cannot draw {high} {what}: the limit is {limit}. For more, draw a seed for cbval.generators."
        )
    return st.integers(low, high)
