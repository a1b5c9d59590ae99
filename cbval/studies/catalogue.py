"""Graphs with and without clusters, over a grid of settings. Nothing here knows what will be judged on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Literal

import numpy as np
from scipy.sparse.csgraph import connected_components

from cbval import generators
from cbval.core.adjacency import adjacency
from cbval.core.arrays import Floats, Ints
from cbval.core.errors import InputError, require_memory, unknown_name
from cbval.core.graph import Graph, ends_of, keys_of
from cbval.generators import Sample
from cbval.studies.graph_models import geometric_sizes

#: Whether edges fall independently, given the clusters and degrees, or join points that lie close together.
Kind = Literal["independent", "geometric"]

#: The largest cluster over the smallest, where sizes are unequal.
IMBALANCE = 3
#: The distance between the centres of neighbouring blobs at mixing 0, in standard deviations.
SEPARATION = 9


@dataclass(frozen=True)
class Setting:
    """One kind of graph. ``mixing`` is 0 for clusters with no edge between them, and 1 where chance has as many."""

    model: str
    n: int
    #: The mean degree or, in a graph of points, the neighbours of each.
    degree: int
    clusters: int = 1
    mixing: float = 0.0

    def __post_init__(self) -> None:
        check_models([self.model], MODELS)
        if not 0 <= self.mixing <= 1:
            raise InputError(f"mixings must be from 0 to 1, not {self.mixing}.")
        if self.clusters < 1 or not 2 <= self.degree <= self.n / self.clusters:
            raise InputError(
                f"A mean degree must be from 2 to the mean size of a cluster, but it is {self.degree} with "
                f"{self.n} vertices in {self.clusters} cluster(s)."
            )
        require_memory(1000 * self.n * self.degree, f"Clustering a graph of {self.n:,} vertices")

    @property
    def kind(self) -> Kind:
        return MODELS[self.model].kind

    @property
    def share_between(self) -> float:
        """The share of the edges that join two clusters."""
        return self.mixing * (1 - 1 / self.clusters)

    def in_words(self) -> dict[str, str]:
        """Each thing that a grid varies."""
        planted = self.clusters > 1
        return {
            "model": f"the {self.model} model",
            "shape": f"{self.n:,} vertices" + (f" in {self.clusters} clusters" if planted else ""),
            **({"mixing": f"mixing {self.mixing:g}"} if planted else {}),
            "degree": f"degree {self.degree}",
        }

    def draw(self, rng: np.random.Generator) -> Sample:
        return shuffled(MODELS[self.model].draw(self, rng), rng)


@dataclass(frozen=True)
class Model:
    kind: Kind
    description: str
    draw: Callable[[Setting, np.random.Generator], Sample]


def shuffled(sample: Sample, rng: np.random.Generator) -> Sample:
    """The sample with its vertices numbered at random and its edges sorted, so that neither tells the truth."""
    graph, new = sample.graph, rng.permutation(sample.graph.n)
    keys = keys_of(*new[graph.edges.T])
    order = np.argsort(keys)
    weights = None if graph.weights is None else graph.weights[order]
    return Sample(Graph.trusted(graph.n, ends_of(keys[order]), weights), (sample.labels[np.argsort(new)],))


def grid(
    models: Iterable[str],
    shapes: Iterable[Sequence[int]],
    mixings: Iterable[float],
    degrees: Iterable[int],
    every: int = 1,
) -> list[Setting]:
    """The combinations, where a shape is the numbers of vertices and of clusters.

    To keep one in ``every`` takes the cells of a Latin square, so that any two values still meet.
    """
    axes: tuple[Any, ...] = models, map(tuple, shapes), mixings, degrees
    settings = []
    for cell in product(*(enumerate(dict.fromkeys(axis)) for axis in axes)):
        places, (model, (n, clusters), mixing, degree) = zip(*cell, strict=True)
        if sum(places) % every == 0:
            settings.append(Setting(model, n, degree, clusters, mixing))
    return settings


def largest_component(graph: Graph) -> Graph:
    _, component = connected_components(adjacency(graph), directed=False)
    kept = component == np.bincount(component).argmax()
    edges = kept[graph.edges[:, 0]]
    renumbered = np.cumsum(kept) - 1
    return Graph(kept.sum(), renumbered[graph.edges[edges]], None if graph.weights is None else graph.weights[edges])


def check_models(models: Iterable[str], known: Mapping[str, Model]) -> None:
    for model in models:
        if model not in known:
            raise unknown_name("model", model, known)


def _with_share(s: Setting, sizes: Ints, share_between: float, rng: np.random.Generator) -> Sample:
    inside = np.sum(sizes * (sizes - 1) / 2)
    pairs = np.array([inside, s.n * (s.n - 1) / 2 - inside]).clip(min=1)
    p_in, p_out = s.n * s.degree / 2 * np.array([1 - share_between, share_between]) / pairs
    return generators.l_partition(sizes, min(p_in, 1), min(p_out, 1), rng=rng)


def _blocks(s: Setting, rng: np.random.Generator) -> Sample:
    return _with_share(s, geometric_sizes(s.n, s.clusters), s.share_between, rng)


def _weighted(s: Setting, rng: np.random.Generator) -> Sample:
    """The mixing is that of the weights, so the edges alone show the clusters less well."""
    heavier = 2 - s.mixing  # Inside clusters.
    between = s.share_between / (s.share_between + (1 - s.share_between) / heavier)
    sample = _with_share(s, geometric_sizes(s.n, s.clusters, IMBALANCE), between, rng)
    u, v = sample.labels[sample.graph.edges.T]
    weights = rng.lognormal(0, 0.5, len(u)) * np.where(u == v, heavier, 1)
    return Sample(Graph(s.n, sample.graph.edges, weights), sample.levels)


def _lfr(s: Setting, rng: np.random.Generator) -> Sample:
    smallest, largest = (int(factor * s.n / s.clusters) for factor in (0.5, 1.5))
    # A hub's neighbours inside must fit in its community, which holds at most half the graph.
    room = s.n // 2 if s.clusters == 2 else largest
    hub = min(3 * s.degree, s.n - 1, int((room - 1) / (1 - s.share_between)))
    bounds = hub, smallest, largest
    return generators.lfr(s.n, s.share_between, s.degree, *bounds, communities=s.clusters, rng=rng)


def _attachment(s: Setting, rng: np.random.Generator) -> Sample:
    affinity: Floats = np.full((s.clusters, s.clusters), s.mixing / s.clusters)
    np.fill_diagonal(affinity, 1 - s.share_between)
    membership = np.full(s.clusters, 1 / s.clusters)
    sample = generators.preferential_attachment(s.n, s.degree // 2, membership, affinity, rng=rng)
    return Sample(sample.graph.simple(), sample.levels)


def _blobs(dimensions: int, s: Setting, rng: np.random.Generator) -> Sample:
    separation = SEPARATION * (1 - s.mixing)
    return generators.knn_blobs(geometric_sizes(s.n, s.clusters), separation, dimensions, s.degree, rng=rng)


def _heavy_tailed(s: Setting, rng: np.random.Generator) -> Sample:
    propensities = generators.power_law_propensities(s.n, ratio=30, rng=rng)
    return generators.degree_corrected_sbm([s.n], [[s.degree / s.n]], propensities, rng=rng)


def _ring(s: Setting, rng: np.random.Generator) -> Sample:
    edges = [(v, (v + step) % s.n) for v in range(s.n) for step in range(1, s.degree // 2 + 1)]
    return Sample(Graph(s.n, edges).simple(), (np.zeros(s.n, np.int64),))


def _lattice(s: Setting, rng: np.random.Generator) -> Sample:
    """A square of points, filled row by row. Each is joined to those at the shortest steps, in both directions."""
    side = int(np.ceil(np.sqrt(s.n)))
    forward = [step for step in product(range(s.degree), range(-s.degree, s.degree)) if step > (0, 0)]
    steps = sorted(forward, key=lambda step: np.hypot(*step))[: s.degree // 2]
    edges = [
        (v, v + down * side + right)
        for v in range(s.n)
        for down, right in steps
        if 0 <= v % side + right < side and v + down * side + right < s.n
    ]
    return Sample(Graph(s.n, edges), (np.zeros(s.n, np.int64),))


PLANTED = {
    "blocks": Model("independent", "the block model, with equal blocks", _blocks),
    "LFR": Model(
        "independent", "power laws of degrees, up to 3 times the mean, and of sizes, which differ 3-fold", _lfr
    ),
    "attachment": Model(
        "independent",
        "preferential attachment, whose repeated edges are dropped, so that it is more mixed than its setting says",
        _attachment,
    ),
    "weighted": Model(
        "independent",
        f"blocks that differ {IMBALANCE}-fold in size, with lognormal weights that are up to twice as heavy inside",
        _weighted,
    ),
    "2-D blobs": Model("geometric", "the nearest neighbours among Gaussian blobs in the plane", partial(_blobs, 2)),
    "8-D blobs": Model("geometric", "the same in 8 dimensions", partial(_blobs, 8)),
}
STRUCTURELESS = {
    "random": Model("independent", "every pair is joined with one probability", _blocks),
    "heavy-tailed": Model("independent", "the same, with expected degrees from a power law", _heavy_tailed),
    "random weights": Model("independent", "a random graph with independent lognormal weights", _weighted),
    "ring": Model("geometric", "a ring lattice", _ring),
    "lattice": Model("geometric", "a square lattice", _lattice),
    "2-D cloud": Model("geometric", "the nearest neighbours in one Gaussian cloud in the plane", partial(_blobs, 2)),
    "8-D cloud": Model("geometric", "the same in 8 dimensions", partial(_blobs, 8)),
}
MODELS = PLANTED | STRUCTURELESS
