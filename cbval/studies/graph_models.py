"""Batches of planted graphs, counted for scoring, that hold their densities or their mixing constant."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cbval.core.arrays import Floats, Ints, non_negative
from cbval.core.errors import InputError
from cbval.core.partition import Partition
from cbval.generators import lfr, power_law_sizes
from cbval.generators.degree_corrected import PropensityLaw, planted_blocks, sample_blocks
from cbval.metrics.graph.counts import Counts

UNIFORM = PropensityLaw(2.0, 1.0)
#: From this share of isolated vertices, a study names them as a cause of drift.
NOTABLY_ISOLATED = 0.01


@dataclass(frozen=True)
class Densities:
    """Hold the densities constant, so that degrees and mixing follow from the cluster sizes."""

    p_in: float
    p_out: float
    name = "densities"

    def __post_init__(self) -> None:
        non_negative("p_in and p_out", [self.p_in, self.p_out], at_most=1)

    def edges(self, n: int, pairs: Floats) -> Floats:
        """The expected edges inside and between, from rows of the pairs inside and between."""
        return np.array([self.p_in * pairs[0], self.p_out * pairs[1]])


@dataclass(frozen=True)
class Mixing:
    """Hold the mean degree and the share of edges between clusters constant, so that the densities follow."""

    mean_degree: float
    mixing: float
    name = "mixing"

    def __post_init__(self) -> None:
        non_negative("mixing", self.mixing, at_most=1)
        if not 1 <= self.mean_degree < np.inf:
            raise InputError(f"mean_degree must be at least 1, not {self.mean_degree}.")

    def edges(self, n: int, pairs: Floats) -> Floats:
        return np.outer([1 - self.mixing, self.mixing], np.full(pairs.shape[1], n * self.mean_degree / 2))


@dataclass(frozen=True)
class BlockModel:
    """The block model, degree-corrected by ``law``. Sizes follow the paper's power law, or else ``imbalance``."""

    n: int
    clusters: int
    held: Densities | Mixing
    law: PropensityLaw = UNIFORM
    imbalance: float | None = None

    def sample(self, graphs: int, rng: np.random.Generator) -> tuple[Counts, Floats]:
        sizes = self._sizes(graphs, rng)
        inside = np.sum(sizes * (sizes - 1) / 2, axis=1)
        pairs = np.array([inside, self.n * (self.n - 1) / 2 - inside])
        edges = self.held.edges(self.n, pairs)
        if np.any(edges > pairs):
            raise InputError(
                f"{self.clusters} clusters of {self.n} vertices in all have too few pairs for this mean degree and "
                "mixing. Raise n or lower mean_degree."
            )
        p_in, p_out = np.interp(edges / pairs.clip(min=1), *_density_curve(self.law))
        propensities = self.law.quantile(rng.random(graphs * self.n))
        union = sample_blocks(planted_blocks(self.clusters, p_in, p_out), sizes.ravel(), propensities, rng)
        return Counts(union.graph, Partition.from_labels(union.labels), np.nonzero(sizes)[0]), edges

    def _sizes(self, graphs: int, rng: np.random.Generator) -> Ints:
        if self.imbalance is None:
            return power_law_sizes(self.n, self.clusters, draws=graphs, rng=rng)
        return np.tile(geometric_sizes(self.n, self.clusters, self.imbalance), (graphs, 1))


@dataclass(frozen=True)
class LfrModel:
    """LFR graphs with a given number of communities, of 0.5 to 1.75 times the mean size."""

    n: int
    clusters: int
    held: Mixing
    degree_exponent: float = 2.5
    #: The largest degree over the mean.
    hub_ratio: float = 3.0

    def sample(self, graphs: int, rng: np.random.Generator) -> tuple[Counts, Floats]:
        size, expected = self.n / self.clusters, self.held.edges(self.n, np.ones((2, graphs)))
        bounds = round(self.hub_ratio * self.held.mean_degree), max(int(size / 2), 1), int(1.75 * size)
        # LFR hits its targets almost exactly. Without a block model's noise in them, a score's spread between
        # graphs, and so the margin of a verdict, would be smaller than the generator's own rounding.
        samples = [
            lfr(
                self.n,
                between / (inside + between),
                2 * (inside + between) / self.n,
                *bounds,
                degree_exponent=self.degree_exponent,
                communities=self.clusters,
                shuffle=False,  # No score depends on the order of the vertices.
                rng=rng,
            )
            for inside, between in rng.poisson(expected).T.tolist()
        ]
        return Counts.of_batch([(each.graph, each.labels) for each in samples]), expected


#: Its ``sample`` gives a batch, and rows of the edges that each graph should have inside and between clusters.
BatchModel = BlockModel | LfrModel


def geometric_sizes(n: int, clusters: int, imbalance: float = 1) -> Ints:
    """Sizes that sum to ``n``, and rise geometrically by a factor of ``imbalance`` in all."""
    totals = np.cumsum(np.geomspace(1, imbalance, clusters))
    ends: Ints = np.rint(n * totals / totals[-1]).astype(np.int64)
    return np.diff(ends, prepend=0)


def both_models(n: int, clusters: int, held: Mixing) -> dict[str, BatchModel]:
    """A model with even degrees and one with heavy-tailed degrees, alike in all else."""
    return {"block model": BlockModel(n, clusters, held), "LFR": LfrModel(n, clusters, held)}


@lru_cache
def _density_curve(law: PropensityLaw) -> tuple[Floats, Floats]:
    """Densities, and the block probabilities that give them although no pair's probability can pass 1."""
    propensities = law.quantile((np.arange(200) + 0.5) / 200)
    products = np.sort(np.outer(propensities, propensities).ravel())
    # At probability 1 / products[i], the pairs from i on are certain.
    densities = (np.cumsum(products) / products + np.arange(len(products))[::-1]) / len(products)
    return np.append(0, densities[::-1]), np.append(0, 1 / products[::-1])
