"""The separate groups of a graph with geometry: those that only a narrow neck joins, or nothing.

A slice of a continuum is about as hard to cut off as it is to cut in half. A real group is far easier. So small
pieces are joined into a tree, the most tightly linked first, and each join is compared with the width of its
two sides. The constants were fitted on the tuning families of `benchmarks.choosing`.
"""

import heapq
import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from cbval.analysis.geometry import edges_between
from cbval.core.adjacency import Matrix
from cbval.core.arrays import Array, Floats, Ints, offsets
from cbval.core.workers import Progress

#: The weight of an edge that lies on no triangle. Such shortcuts would hide the necks of small worlds.
_SHORTCUT = 0.1
#: The widest that a neck may be, as a share of the width, in a large group of few dimensions.
_NECK = 0.5
#: The narrowest of N places that are w vertices wide has, by chance, sqrt(w / (this × log2 N)) of their width.
_CHANCE_WIDTH = 22
#: A component with this share of the largest one's edges is a group, however thin it is.
_LARGE_COMPONENT = 0.05
#: A vertex is central if it is joined to most others, and has this many times the median degree.
_CENTRAL = 10
#: Neighbours to try in the search for a triangle on an edge.
_TRIES = 64
#: Up to this many rows, all the eigenvectors of a matrix come sooner than one by iteration.
_DENSE = 120
_TOLERANCE = 5e-4
#: The axis of more pieces than this would take longer to find than it saves.
_MOST_PIECES = 2000


@dataclass(frozen=True)
class _Width:
    """The weight of ``edges`` across the middle of a group of this ``volume``, and of those at one ``vertex``."""

    edges: float
    vertex: float
    volume: float

    def narrowness(self, cut: float, volume: float, whole: float) -> float:
        """How far a ``cut`` is below the widest neck, as a logarithm. It parts two sides of this ``volume``.

        The smaller they are within the ``whole`` graph's volume, the more places there are for a chance narrowing.
        """
        width = self.edges * volume / self.volume
        by_chance = math.sqrt(width / self.vertex / (_CHANCE_WIDTH * max(math.log2(whole / volume), 1)))
        # Near 0 in few dimensions. In many, even a slice's boundary is above its width, and varies little.
        tightness = 4 * self.edges / self.volume
        limit = min(_NECK + tightness, by_chance * (1 + tightness))
        return math.log(limit * width / (cut + self.vertex))


@dataclass
class _Group:
    """A piece, or two ``parts`` with a ``cut`` between them.

    ``evidence`` is the highest total narrowness of any groups that it can be split into. Above 0, it is split.
    """

    pieces: list[int]
    volume: float
    parts: tuple["_Group", ...] = ()
    cut: float = 0.0
    width: _Width | None = None
    evidence: float = -math.inf


def separate_groups(
    matrix: Matrix, codes: Array, rng: np.random.Generator, progress: Progress | None = None
) -> Ints | None:
    """Join the clusters ``codes`` of an unweighted, simple graph into its separate groups. None if it is all one."""
    matrix = _without_shortcuts(matrix)
    pieces = _connected_pieces(matrix, codes)
    between = edges_between(matrix, pieces)
    components, joins = _join(between)
    ruler = _Ruler(matrix, pieces, between, components, rng)
    for done, group in enumerate(joins, 1):
        # The harmonic mean: a small part must be judged against an equally small share of a large one.
        volume = 2 / sum(1 / part.volume for part in group.parts)
        alone = [ruler.width(part).narrowness(group.cut, volume, ruler.volume) for part in group.parts]
        group.evidence = sum(map(max, alone, [part.evidence for part in group.parts]))
        if progress:
            progress("checking boundaries", done, len(joins))

    groups, pending = [], list(components)
    while pending:
        group = pending.pop()
        if group.evidence > 0:
            pending += group.parts
        else:
            groups.append(group)
    if len(groups) == len(components) and not _several_are_solid(components, ruler):
        return None
    group_of = np.empty(between.shape[0], np.int64)
    for number, group in enumerate(groups):
        group_of[group.pieces] = number
    return group_of[pieces]


def _without_shortcuts(matrix: Matrix) -> Matrix:
    """The graph with little weight on the edges that lie on no triangle. If none does, all stay as they are."""
    degrees = np.diff(matrix.indptr)
    u, v = sparse.triu(matrix).coords
    low, high = np.where(degrees[u] <= degrees[v], [u, v], [v, u])
    weights, undecided = np.full(len(u), _SHORTCUT), np.arange(len(u))
    for place in range(_TRIES):
        undecided = undecided[degrees[low[undecided]] > place]
        if not len(undecided):
            break
        neighbour = matrix.indices[matrix.indptr[low[undecided]] + place]
        closed = matrix[high[undecided], neighbour] > 0
        weights[undecided[closed]] = 1
        undecided = undecided[~closed]
    weights /= weights.max()
    # The centre of an ego network lies in every group, and would fill each neck. It counts as one usual vertex.
    joined = degrees[degrees > 0]
    usual = np.median(joined)
    central = degrees[high] > max(len(joined) / 2, _CENTRAL * usual)
    weights[central] *= usual / degrees[high[central]]
    upper = sparse.csr_array((weights, (u, v)), shape=matrix.shape)
    return upper + upper.T


def _connected_pieces(matrix: Matrix, codes: Array) -> Array:
    u, v = matrix.tocoo().coords
    inner = codes[u] == codes[v]
    inside = sparse.csr_array((matrix.data[inner], (u[inner], v[inner])), shape=matrix.shape)
    pieces: Array = connected_components(inside, directed=False)[1]
    return pieces


def _join(between: Matrix) -> tuple[list[_Group], list[_Group]]:
    """Join the two groups of the highest normalised cut, again and again. Returns the components and the joins."""
    groups = {piece: _Group([piece], volume) for piece, volume in enumerate(between.sum(axis=1).tolist())}
    links: dict[int, dict[int, float]] = {piece: {} for piece in groups}
    queue: list[tuple[float, int, int]] = []

    def link(a: int, b: int, cut: float) -> None:
        links[a][b] = links[b][a] = cut
        heapq.heappush(queue, (-cut * (1 / groups[a].volume + 1 / groups[b].volume), a, b))

    upper = sparse.triu(between, 1)
    for a, b, cut in zip(upper.row.tolist(), upper.col.tolist(), upper.data.tolist(), strict=True):
        link(a, b, cut)
    joins: list[_Group] = []
    while queue:
        _, a, b = heapq.heappop(queue)
        if a not in groups or b not in groups:
            continue
        first, second, new = groups.pop(a), groups.pop(b), between.shape[0] + len(joins)
        groups[new] = _Group(first.pieces + second.pieces, first.volume + second.volume, (first, second), links[a][b])
        joins.append(groups[new])
        links[new], of_a, of_b = {}, links.pop(a), links.pop(b)
        for other in (of_a.keys() | of_b.keys()) & groups.keys():
            link(new, other, of_a.get(other, 0) + of_b.get(other, 0))
    return list(groups.values()), joins


def _several_are_solid(components: list[_Group], ruler: "_Ruler") -> bool:
    """A few points that broke off the rim of a cloud are no second group."""
    if len(components) < 2:
        return False
    first, second = heapq.nlargest(2, components, key=lambda each: each.volume)
    if second.volume > _LARGE_COMPONENT * first.volume:
        return True
    return second.volume > 0 and ruler.width(second).narrowness(0, second.volume, ruler.volume) > 0


class _Ruler:
    """Measures the width of groups, across their longest axis."""

    def __init__(
        self, matrix: Matrix, pieces: Array, between: Matrix, components: list[_Group], rng: np.random.Generator
    ) -> None:
        # In the order of the tree every group is a slice, which takes no longer to cut out than the group is large.
        order = np.concatenate([each.pieces for each in components])
        self.place = np.argsort(order)
        vertices = np.argsort(self.place[pieces], kind="stable")
        self.matrix, self.between = matrix[vertices][:, vertices], between[order][:, order]
        self.sizes = np.bincount(pieces)[order]
        self.bounds = offsets(self.sizes)
        self.volume, self.rng = float(between.sum()), rng

    def width(self, group: _Group) -> _Width:
        if group.width is None:
            # A small addition hardly changes the middle, and a long series of them would be slow to measure.
            known = [part.width for part in group.parts if part.width and part.width.volume > 0.9 * group.volume]
            group.width = known[0] if known else self._measure(group)
        return group.width

    def _measure(self, group: _Group) -> _Width:
        first = self.place[group.pieces[0]]
        pieces = slice(first, first + len(group.pieces))
        vertices = slice(self.bounds[pieces.start], self.bounds[pieces.stop])
        size = vertices.stop - vertices.start
        if size < 4:
            return _Width(_SHORTCUT, 1.0, group.volume)
        # The axis of the pieces is a start from which even a very long group converges in a few steps.
        start = self.rng.normal(scale=0.01, size=size)
        if 2 < len(group.pieces) <= _MOST_PIECES and size > _DENSE:
            coarse = _longest_axis(self.between[pieces, pieces])
            start += np.repeat(coarse / coarse.std(), self.sizes[pieces])
        inside = self.matrix[vertices, vertices]
        return _Width(*_across(inside, _longest_axis(inside, start)), group.volume)


def _longest_axis(matrix: Matrix, start: Floats | None = None) -> Floats:
    """The Fiedler vector of a connected graph: the coordinate along which a random walk is slowest to mix.

    With a ``start``, that of a large graph is found by iteration, and only roughly.
    """
    root = np.sqrt(matrix.sum(axis=1))
    if start is None or len(root) <= _DENSE:
        exact: Floats = np.linalg.eigh(matrix.toarray() / np.outer(root, root)).eigenvectors[:, -2] / root
        return exact
    stationary = root / np.linalg.norm(root)

    def step(vector: Floats) -> Floats:
        """A lazy step of the walk, without its stationary part."""
        moved: Floats = matrix @ (vector / root) / root + vector - 2 * stationary * (stationary @ vector)
        return moved

    operator = LinearOperator(matrix.shape, step, dtype=np.float64)
    _, vectors = eigsh(operator, 1, which="LA", v0=start * root, tol=_TOLERANCE)
    rough: Floats = vectors[:, 0] / root
    return rough


def _across(matrix: Matrix, axis: Floats) -> tuple[float, float]:
    """The weight that cuts across the middle half of ``axis`` meet, and the weight that one vertex adds to a cut."""
    order = np.argsort(axis)
    place = np.argsort(order)
    u, v = place[np.array(matrix.tocoo().coords)]
    cuts = np.cumsum(np.bincount(u, matrix.data * np.sign(v - u)))[:-1]
    shares = np.cumsum(matrix.sum(axis=1)[order])[:-1] / matrix.sum()
    off_centre = np.abs(shares - 0.5)
    middle = off_centre <= max(0.25, off_centre.min())
    as_if_halved = cuts[middle] / (4 * shares[middle] * (1 - shares[middle]))
    # The narrowest cut is the fair match for a boundary that was optimised, but the mean is less noisy.
    width = math.sqrt(as_if_halved.min() * as_if_halved.mean())

    centre = off_centre.argmin()
    crossing = np.bincount(u, matrix.data * ((u <= centre) != (v <= centre)))
    return width, max(crossing @ crossing / crossing.sum(), 1.0)
