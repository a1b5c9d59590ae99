"""The benchmark of Lancichinetti, Fortunato and Radicchi (2008), with every loop bounded."""

import copy
import math
import numbers
from dataclasses import dataclass

import numpy as np

from cbval.core.arrays import Array, Floats, Ints, offsets, run_starts
from cbval.core.errors import InputError, require_memory, whole_number
from cbval.core.graph import Graph, ends_of, vertex_count
from cbval.core.randomness import Rng, generator
from cbval.generators.sample import Sample
from cbval.generators.wiring import wire

#: What a returned graph may miss by: the mixing, and the mean degree as a share. A tiny graph may miss by one edge.
MIXING_TOLERANCE, DEGREE_TOLERANCE = 0.01, 0.03

_SIZE_DRAWS = 1000
# Hubs may not find enough neighbours inside. The other vertices' mixing is lowered by up to this to make up for it.
_MOST_MADE_UP = 0.04


def lfr(
    n: int,
    mixing: float = 0.3,
    mean_degree: float = 20,
    max_degree: int = 50,
    min_size: int = 20,
    max_size: int = 100,
    *,
    degree_exponent: float = 2.0,
    size_exponent: float = 1.0,
    communities: int | None = None,
    shuffle: bool = True,
    rng: Rng = None,
) -> Sample:
    """Draw an LFR benchmark: a simple graph with power-law degrees and community sizes.

    Parameters
    ----------
    n : int
        The number of vertices.
    mixing : float
        The share of each vertex's edges that leave its community, up to rounding. Where hubs crowd their
        communities, their surplus goes outside too, and other vertices make up for it.
    mean_degree : float
        The smallest degree follows from it.
    max_degree : int
        The largest degree allowed.
    min_size, max_size : int
        The smallest and the largest community allowed.
    degree_exponent, size_exponent : float
        The exponents of the two power laws.
    communities : int, optional
        Fix the number of communities.
    shuffle : bool
        Number the vertices at random, and list the edges by those numbers. Otherwise the vertices are
        numbered community by community, which gives the truth away to any method that depends on order.
    rng : int or numpy.random.Generator, optional
        The seed, or the source of randomness.

    Returns
    -------
    Sample
        Its mixing is within 0.01 of the request, and its mean degree within 3%.

    Raises
    ------
    InputError
        If no such graph is found.

    Examples
    --------
    >>> sample = lfr(1000, mixing=0.3, rng=0)
    >>> round(sample.mixing, 2), round(sample.graph.degrees().mean())
    (0.3, 20)
    """
    model = _LfrModel(
        n, mixing, mean_degree, max_degree, min_size, max_size, degree_exponent, size_exponent, communities
    )
    random = generator(rng)
    edges = n * mean_degree / 2
    require_memory(200 * edges + 100 * n, f"A graph of about {edges:,.0f} edges")
    # A small graph can miss by bad luck. A large one that misses will miss again.
    tries = int(np.clip(300_000 // edges, 2, 50))
    for _ in range(tries):
        sample = model.draw(random)
        found = len(sample.graph.edges)
        degrees_fit = abs(found - edges) <= max(DEGREE_TOLERANCE * edges, 1)
        if degrees_fit and abs(sample.mixing - mixing) <= max(MIXING_TOLERANCE, 1 / edges):
            return _shuffled(sample, random) if shuffle else sample
    raise InputError(
        f"These degrees do not fit these communities: the last try had mixing {sample.mixing:.3f} and mean degree "
        f"{2 * found / n:.3g}. Lower the degrees, or allow larger communities and at least three of them."
    )


def _shuffled(sample: Sample, rng: np.random.Generator) -> Sample:
    """The same graph, with no trace of its communities in the numbers of its vertices or the order of its edges."""
    # Seeded from a copy, so that a series of graphs from one generator is the same series with and without shuffling.
    seed = int(copy.deepcopy(rng).integers(2**63))
    new_number = generator(seed).permutation(sample.graph.n)
    labels = np.empty_like(sample.labels)
    labels[new_number] = sample.labels
    renumbered = Graph.trusted(sample.graph.n, new_number[sample.graph.edges.T])
    return Sample(Graph.trusted(renumbered.n, ends_of(np.sort(renumbered.pair_keys()))), (labels,))


@dataclass(frozen=True)
class _LfrModel:
    n: int
    mixing: float
    mean_degree: float
    max_degree: int
    min_size: int
    max_size: int
    degree_exponent: float
    size_exponent: float
    communities: int | None

    def __post_init__(self) -> None:
        whole_number("n", vertex_count(self.n), 2)
        whole_number("max_degree", self.max_degree, 1)
        whole_number("max_size", self.max_size, whole_number("min_size", self.min_size, 1))
        limits = {
            "mixing": (0, 1),
            "mean_degree": (1, self.max_degree),
            "degree_exponent": (0, 20),
            "size_exponent": (0, 20),
        }
        for name, (low, high) in limits.items():
            value = getattr(self, name)
            if not (isinstance(value, numbers.Real) and low <= float(value) <= high):
                raise InputError(f"{name} must be within [{low}, {high}], not {value!r}.")
        if self.communities is not None:
            whole_number("communities", self.communities, 1)
        if fault := self._fault():
            raise InputError(f"No LFR graph has these parameters: {fault}.")

    @property
    def largest(self) -> int:
        """A community with over half of the vertices would have more edges leaving than the rest can take."""
        return min(self.max_size, (self.n + 1) // 2 if self.mixing else self.n)

    @property
    def counts(self) -> range:
        """The numbers of communities that can hold the vertices."""
        return range(math.ceil(self.n / self.largest), self.n // self.min_size + 1)

    def _fault(self) -> str:
        sizes = f"{self.min_size} to {self.max_size} vertices"
        inside, outside = int(self.inner(np.array(self.max_degree))), math.floor(self.mixing * self.max_degree)
        if self.max_degree >= self.n:
            return f"max_degree {self.max_degree} needs more than n = {self.n} vertices"
        if self.mixing and self.min_size <= self.n < 2 * self.min_size:
            return f"mixing {self.mixing:g} needs two communities, and n = {self.n} holds only one of {sizes}"
        if not self.counts or (self.communities is not None and self.communities not in self.counts):
            return f"{self.n} vertices do not divide into {self.communities or 'any'} communities of {sizes}"
        if inside >= self.largest:
            remedy = "n" if self.largest < self.max_size else "max_size"
            return (
                f"a vertex of degree {self.max_degree} has {inside} neighbours in its community, which can hold only "
                f"{self.largest} vertices. Lower max_degree, or raise {remedy}"
            )
        if outside > self.n - self.min_size:
            return f"a vertex of degree {self.max_degree} needs {outside} neighbours outside its community"
        degrees = np.arange(1, self.max_degree + 1)
        if self.mean_degree < (least := np.average(degrees, weights=degrees ** -float(self.degree_exponent))):
            return (
                f"degrees from 1 to {self.max_degree} with exponent {self.degree_exponent:g} already have mean "
                f"{least:.3g}. Raise mean_degree or degree_exponent, or lower max_degree"
            )
        return ""

    def inner(self, degrees: Ints) -> Ints:
        """The neighbours for which a vertex's community must have room."""
        needs: Ints = np.rint((1 - self.mixing) * degrees).astype(np.int64)
        return needs

    def draw(self, rng: np.random.Generator) -> Sample:
        descending = self._degrees(rng)
        needs = self.inner(descending)
        sizes = self._roomy_sizes(needs, rng)
        degrees = np.empty(self.n, np.int64)
        degrees[_places(needs, sizes, rng)] = descending
        labels = np.repeat(np.arange(len(sizes)), sizes)
        made_up = 0.0
        for _ in range(3):
            inner = _inner_degrees(degrees, sizes, 1 - self.mixing + made_up, rng)
            inside, free = wire(inner, sizes, rng)
            excess = 1 - self.mixing - inside.size / degrees.sum()
            limit = min(self.mixing, _MOST_MADE_UP)
            if excess < MIXING_TOLERANCE / 3 or made_up + excess > limit + MIXING_TOLERANCE:
                break
            made_up = min(made_up + excess, limit)
        # A stub that finds no partner in its community goes outside, so its vertex keeps its degree.
        outer = degrees - inner + free if self.mixing else np.zeros_like(degrees)
        between, _ = wire(outer, np.array([self.n]), rng, apart=labels)
        return Sample(Graph.trusted(self.n, np.concatenate([inside, between], axis=1)), (labels,))

    def _degrees(self, rng: np.random.Generator) -> Ints:
        """In descending order, with an even sum. One is drawn from each n-th of the law, which holds the mean."""
        values = np.arange(self.max_degree, 0, -1)
        weights = values ** -float(self.degree_exponent)
        # Lower degrees are let in until the mean falls to the one asked for, and the last only in part.
        surplus = np.cumsum(weights * (values - self.mean_degree))
        short = np.flatnonzero(surplus < 0)
        if len(short):
            last = short[0]
            weights[last] = surplus[last - 1] / (self.mean_degree - values[last])
            weights[last + 1 :] = 0
        degrees = _quantiles(values, weights, (np.arange(self.n) + rng.random(self.n)) / self.n)
        if degrees.sum() % 2:
            # Lowering the last of the largest degrees keeps the order.
            degrees[np.searchsorted(-degrees, -degrees[0], side="right") - 1] -= 1
        return degrees

    def _roomy_sizes(self, needs: Ints, rng: np.random.Generator) -> Ints:
        """Sizes in descending order, drawn until each vertex can have a community larger than its need."""
        values = np.arange(self.min_size, self.largest + 1)
        weights = values ** -float(self.size_exponent)
        counts = self.counts
        tries = int(np.clip(10**7 // (counts[-1] + len(values)), 3, _SIZE_DRAWS))
        for _ in range(tries):
            sizes = _quantiles(values, weights, rng.random(counts[-1]))
            nearest_count = int(np.abs(np.cumsum(sizes) - self.n).argmin()) + 1
            sizes = sizes[: self.communities or max(nearest_count, counts[0])]
            gap = self.n - int(sizes.sum())
            room = self.largest - sizes if gap > 0 else sizes - self.min_size
            moved = rng.choice(room.sum(), abs(gap), replace=False)
            changed = np.searchsorted(np.cumsum(room), moved, side="right")
            sizes += np.sign(gap) * np.bincount(changed, minlength=len(sizes))
            sizes = np.sort(sizes)[::-1]
            if np.all(needs[offsets(sizes)[:-1]] < sizes):
                return sizes
        raise InputError(
            f"No LFR graph has these parameters: communities of {self.min_size} to {self.largest} vertices are too "
            f"often too small for vertices with {needs[-1]} to {needs[0]} neighbours inside. Raise the sizes or the "
            "mixing, or lower the degrees."
        )


def _quantiles(values: Ints, weights: Array, shares: Floats) -> Ints:
    cumulative = np.cumsum(weights)
    drawn: Ints = values[np.searchsorted(cumulative, shares * cumulative[-1])]
    return drawn


def _places(needs: Ints, sizes: Ints, rng: np.random.Generator) -> Ints:
    """A uniformly random place for each vertex, in a community larger than its need. Both inputs descend."""
    open_places = offsets(sizes)[np.searchsorted(-sizes, -needs)]
    starts = np.flatnonzero(run_starts(open_places)).tolist()
    places = np.arange(len(needs))
    for start, stop in zip(starts, [*starts[1:], len(needs)], strict=True):
        # A step of the Fisher-Yates shuffle for all the vertices that may go to the same places.
        picks = start + rng.choice(open_places[start] - start, stop - start, replace=False)
        picked, passed_over = places[picks], np.delete(places[start:stop], picks[picks < stop] - start)
        places[picks[picks >= stop]] = passed_over
        places[start:stop] = picked
    return places


def _inner_degrees(degrees: Ints, sizes: Ints, share: float, rng: np.random.Generator) -> Ints:
    """``share`` of each degree. Rounding errors are carried on, so that none adds up and each sum is even."""
    first_stub = offsets(degrees)
    bounds = first_stub[offsets(sizes)]
    volumes = np.diff(bounds)
    edges = np.diff(np.floor(bounds * share / 2 + rng.random())).astype(np.int64)
    totals = 2 * np.minimum(edges, volumes // 2)
    volumes = volumes.clip(min=1)
    phases = rng.integers(volumes)
    # Systematic sampling: a community's inner stubs lie evenly among its stubs, from a random phase.
    first, total, phase, volume = np.repeat([bounds[:-1], totals, phases, volumes], sizes, axis=1)
    before = ((first_stub[:-1] - first) * total + phase) // volume
    after = ((first_stub[1:] - first) * total + phase) // volume
    inner: Ints = after - before
    return inner
