"""Wire stubs into a simple graph, in many groups of vertices at once and in a bounded number of rounds.

Stubs are paired at random, as in the configuration model. A stub that would make a loop or a repeat
stays free. It then takes over one end of a random edge, which frees the other end, and so it wanders
until it meets a stub that it may join.
"""

import numpy as np

from cbval.core.arrays import Array, Bools, Ints, narrowest, offsets, ranges, run_starts

# Some degrees admit no simple graph. The stubs that are free stay so after this many rounds, or this many
# without a new edge, or this many tries per stub.
_MOST_ROUNDS, _MOST_IDLE_ROUNDS, _MOST_TRIES = 1000, 40, 40
# Where hubs crowd their groups, thousands of stubs would wander for all those rounds. If the opening rounds leave
# over this many free, and over this share, they then move only to vertices of no greater degree, and soon settle.
_CROWD, _CROWD_SHARE = 1000, 0.02
_OPENING_ROUNDS, _DOWNHILL_ROUNDS = 20, 60
_CELLS_PER_STUB = 8


def wire(degrees: Ints, sizes: Ints, rng: np.random.Generator, apart: Ints | None = None) -> tuple[Ints, Ints]:
    """The (2, m) ends of edges within consecutive groups of ``sizes`` vertices, and each vertex's free stubs.

    Vertices with the same value of ``apart`` are never joined.
    """
    wiring = _Wiring(degrees, sizes, apart, rng)
    free = wiring.pair(np.arange(len(wiring.vertex)))
    idle_rounds, tries_left = 0, _MOST_TRIES * len(wiring.vertex)
    for done in range(_MOST_ROUNDS):
        before = len(free)
        if before < 2 or idle_rounds == _MOST_IDLE_ROUNDS or tries_left < 0:
            break
        if done == _OPENING_ROUNDS and before > max(_CROWD, _CROWD_SHARE * len(wiring.vertex)):
            for _ in range(_DOWNHILL_ROUNDS):
                free = wiring.pair(wiring.displace(free, downhill=True))
            break
        free = wiring.pair(wiring.displace(free))
        tries_left -= before
        idle_rounds = idle_rounds + 1 if len(free) == before else 0
    lower = np.flatnonzero(wiring.mate > np.arange(len(wiring.mate)))
    ends = wiring.vertex[np.array([lower, wiring.mate[lower]])].astype(np.int64)
    return ends, np.bincount(wiring.vertex[free], minlength=len(degrees))


class _Wiring:
    """Stubs are numbered vertex by vertex. ``mate`` is the stub at the other end, or -1 for a free one."""

    def __init__(self, degrees: Ints, sizes: Ints, apart: Ints | None, rng: np.random.Generator) -> None:
        self.degrees, self.apart, self.rng = degrees, apart, rng
        self.vertex = np.repeat(np.arange(len(degrees), dtype=np.int32), degrees)
        self.mate = np.full(len(self.vertex), -1)
        self.group = np.repeat(np.arange(len(sizes)), sizes)
        self.first_stub = offsets(degrees)[offsets(sizes)]
        self.stubs = np.diff(self.first_stub)
        # Narrow, so that it stays in cache and NumPy sorts it by radix.
        self.group_of_stub = np.repeat(np.arange(len(sizes), dtype=narrowest(len(sizes))), self.stubs)
        # The adjacency matrix, with each row folded to a length in proportion to its degree. A fold can
        # only turn down a new pair, never let in a repeat, and rows with few pairs to spare are not folded.
        self.width = np.minimum(sizes[self.group], _CELLS_PER_STUB * (degrees + 1))
        self.row = offsets(self.width)
        self.joined = np.zeros(self.row[-1], bool)

    def pair(self, free: Ints) -> Ints:
        """Pair free stubs at random within their groups, and return those that stay free."""
        free, counts = self._shuffled(free)
        # In each group the first stub meets the second, the third the fourth, and so on.
        first = 2 * ranges(np.zeros_like(counts), counts // 2) + np.repeat(offsets(counts)[:-1], counts // 2)
        a, b = free.take(first), free.take(first + 1)
        cells, allowed = self._cells(self._vertex_of(a), self._vertex_of(b))
        chosen = _one_of_each(cells, np.flatnonzero(allowed))
        self._join(a[chosen], b[chosen], cells[chosen])
        stays = np.ones(len(free), bool)
        stays[first[chosen]] = stays[first[chosen] + 1] = False
        return free.compress(stays)

    def displace(self, free: Ints, *, downhill: bool = False) -> Ints:
        """Let each free stub try to take the place of a random edge's end. Returns the stubs then free."""
        owner = self._vertex_of(free)
        group = self.group.take(owner)
        target = (self.rng.random(len(free)) * self.stubs.take(group)).astype(np.int64) + self.first_stub.take(group)
        cells, allowed = self._cells(owner, self._vertex_of(target))
        # Most tries end here, so the mates of their targets are never looked up.
        trying = np.flatnonzero(allowed)
        target, cells = target.take(trying), cells.take(trying)
        ousted = self.mate.take(target)
        allowed = ousted >= 0
        if downhill:
            allowed &= self.degrees.take(self._vertex_of(ousted)) <= self.degrees.take(owner.take(trying))
        chosen = _one_of_each(cells, np.flatnonzero(allowed))
        chosen = _one_of_each(np.minimum(target, ousted), chosen)
        target, ousted, moved = target[chosen], ousted[chosen], trying[chosen]
        self.joined[self._cell(self._vertex_of(target), self._vertex_of(ousted))] = False
        self.mate[ousted] = -1
        self._join(free[moved], target, cells[chosen])
        free[moved] = ousted
        return free

    def _vertex_of(self, stubs: Ints) -> Ints:
        return self.vertex.take(stubs).astype(np.int64)

    def _shuffled(self, stubs: Ints) -> tuple[Ints, Ints]:
        """``stubs`` in order of group and in random order within each, and how many each group has."""
        stubs = self.rng.permutation(stubs)
        if len(self.stubs) == 1:
            return stubs, np.array([len(stubs)])
        group = self.group_of_stub.take(stubs)
        return stubs.take(np.argsort(group, kind="stable")), np.bincount(group, minlength=len(self.stubs))

    def _cell(self, u: Ints, v: Ints) -> Ints:
        """Where the pairs of vertices fall in the matrix."""
        low, high = np.minimum(u, v), np.maximum(u, v)
        cells: Ints = self.row.take(low) + high % self.width.take(low)
        return cells

    def _cells(self, u: Ints, v: Ints) -> tuple[Ints, Bools]:
        """The pairs' cells, and whether each pair may be joined."""
        cells = self._cell(u, v)
        allowed = u != v if self.apart is None else self.apart.take(u) != self.apart.take(v)
        return cells, allowed & ~self.joined.take(cells)

    def _join(self, a: Ints, b: Ints, cells: Ints) -> None:
        self.mate[a], self.mate[b], self.joined[cells] = b, a, True


def _one_of_each(keys: Array, candidates: Ints) -> Ints:
    """The first of the ``candidates`` for each distinct key."""
    shift = len(keys).bit_length()
    packed = np.sort(keys[candidates] << shift | candidates)
    chosen: Ints = packed[run_starts(packed >> shift)] & ((1 << shift) - 1)
    return chosen
