"""The degree-corrected block model: a simple graph whose pairs are joined independently.

Propensities within a factor of two form a class. Each pair of classes is drawn as a block model at its
largest probability and then thinned, which is exact and keeps over a quarter of what was drawn.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cbval.core.arrays import Floats, Ints, chunks, non_negative, offsets
from cbval.core.errors import InputError, require_memory
from cbval.core.graph import Graph, vertex_count
from cbval.core.randomness import Rng, generator
from cbval.generators.blocks import block_sizes, check_block_matrix, matrix_regions
from cbval.generators.pairs import Regions, sample_pairs
from cbval.generators.sample import Sample

# Propensities share the last class only if they are at least this many halvings below the largest.
_LEAST_HALVINGS = 24


def degree_corrected_sbm(
    sizes: ArrayLike, probabilities: ArrayLike, propensities: ArrayLike, *, rng: Rng = None
) -> Sample:
    """Draw Karrer and Newman's (2011) degree-corrected block model, with at most one edge per pair.

    Vertices u and v, from blocks a and b, are joined with probability ``min(1, t[u] * t[v] * P[a][b])``.

    Parameters
    ----------
    sizes : array_like of int
        The vertices in each block.
    probabilities : array_like
        The symmetric matrix P, or the pair ``(p_in, p_out)``.
    propensities : array_like
        t, one per vertex. It is not rescaled.
    rng : int or numpy.random.Generator, optional
        The seed, or the source of randomness.

    Returns
    -------
    Sample
        A simple graph, with its vertices numbered block by block.

    Examples
    --------
    >>> degree_corrected_sbm([3, 2], (1, 0), [1, 0, 1, 1, 1], rng=0).graph.degrees().tolist()
    [1.0, 0.0, 1.0, 1.0, 1.0]
    """
    checked = block_sizes(sizes)
    matrix = non_negative("Probabilities", probabilities, at_most=1)
    weights = non_negative("Propensities", propensities, at_most=1e100)
    if weights.shape != (checked.sum(),):
        raise InputError(f"There are {checked.sum():,} vertices, but the propensities have shape {weights.shape}.")
    if matrix.shape == (2,):
        blocks = planted_blocks(len(checked), matrix[:1], matrix[1:])
    else:
        check_block_matrix("probability", matrix, len(checked))
        blocks = matrix_regions(np.ones_like(checked), matrix)
    return sample_blocks(blocks, checked, weights, generator(rng))


def power_law_propensities(n: int, *, exponent: float = 2.5, ratio: float = 10.0, rng: Rng = None) -> Floats:
    """Draw propensities for `degree_corrected_sbm` from a power law of mean 1.

    Parameters
    ----------
    n : int
        The number of vertices.
    exponent : float
        The density at t is proportional to t^-exponent. It must exceed 1.
    ratio : float
        The law's largest value over its smallest.
    rng : int or numpy.random.Generator, optional
        The seed, or the source of randomness.

    Returns
    -------
    numpy.ndarray
        ``n`` independent values.

    Examples
    --------
    >>> round(float(power_law_propensities(10_000, rng=0).mean()), 1)
    1.0
    """
    return PropensityLaw(exponent, ratio).quantile(generator(rng).random(vertex_count(n)))


@dataclass(frozen=True)
class PropensityLaw:
    """A power law of mean 1, whose largest value is ``ratio`` times its smallest."""

    exponent: float
    ratio: float

    def __post_init__(self) -> None:
        if not (1 < self.exponent < math.inf and 1 <= self.ratio < math.inf):
            raise InputError(f"exponent must exceed 1 and ratio be at least 1, not {self.exponent} and {self.ratio}.")

    def quantile(self, shares: Floats) -> Floats:
        if self.ratio == 1:
            return np.ones_like(shares)
        span, tail = math.log(self.ratio), 1 - self.exponent
        mass, moment = (math.expm1(power * span) / power if power else span for power in (tail, tail + 1))
        values: Floats = (1 + shares * tail * mass) ** (1 / tail) * (mass / moment)
        return values


def planted_blocks(k: int, p_in: Floats, p_out: Floats) -> Regions:
    """Regions over the blocks of separate graphs, each with ``k`` blocks and its own two probabilities."""
    block = np.arange(k * len(p_in))
    return Regions(
        row=np.tile(block, 2),
        height=np.ones(2 * len(block), np.int64),
        column=np.append(block, block + 1),
        width=np.append(np.ones_like(block), k - 1 - block % k),
        probability=np.repeat(np.append(p_in, p_out), k),
    )


def sample_blocks(blocks: Regions, sizes: Ints, propensities: Floats, rng: np.random.Generator) -> Sample:
    """The model whose block matrix is ``blocks``: regions over block numbers, one block high."""
    k, labels = len(sizes), np.repeat(np.arange(len(sizes)), sizes)
    active = np.flatnonzero(propensities)
    largest = propensities.max(initial=1e-300)
    halvings = np.log2(largest) - np.log2(propensities[active])
    # The last class may be uneven, so it lies low enough that each vertex draws less than one pair with it.
    last = max(_LEAST_HALVINGS, 2 * math.log2(largest) + math.log2(len(labels) + 1) + 1)
    present, rank = np.unique(np.minimum(halvings, last).astype(np.uint16), return_inverse=True)
    require_memory(100 * len(present) ** 2 * len(blocks.row), "A block matrix with so many distinct entries")
    # Vertices are laid out by class and then by block, so that a class's part of a run of blocks is a range.
    vertex = active[np.argsort(rank.astype(np.uint16), kind="stable")]
    bounds = offsets(np.bincount(rank * k + labels[active], minlength=len(present) * k))
    ceiling = np.zeros(len(present))
    np.maximum.at(ceiling, rank, propensities[active])

    a, b, run = np.indices((len(present), len(present), len(blocks.row))).reshape(3, -1)
    row, column = a * k + blocks.row[run], b * k + blocks.column[run]
    height, width = bounds[row + 1] - bounds[row], bounds[column + blocks.width[run]] - bounds[column]
    bound = np.minimum(ceiling[a] * ceiling[b] * blocks.probability[run], 1)
    live = (height > 0) & ((a <= b) | ~blocks.within[run])
    regions = Regions(bounds[row[live]], height[live], bounds[column[live]], width[live], bound[live])
    ends = sample_pairs(regions, rng)

    # Thinning: each pair was drawn at its classes' ceilings, and stays in proportion to its own probability.
    weight, top, block = propensities[vertex], ceiling[np.sort(rank)], labels[vertex]
    entry = blocks.row * k + blocks.column
    filled = np.flatnonzero(blocks.width)
    order = filled[np.argsort(entry[filled])]
    starts, probability = entry[order], blocks.probability[order]
    share, highest, count = weight / top, probability.max(initial=0), 0
    for chunk in chunks(ends.shape[1]):
        u, v = ends[:, chunk]
        stays = share.take(u) * share.take(v)
        # The blocks' probability cancels, unless a pair was drawn at the cap of 1. The first vertices are the heaviest.
        if top[u.min()] * top[v.min()] * highest > 1:
            entries = np.minimum(block[u], block[v]) * k + np.maximum(block[u], block[v])
            stays *= np.maximum(top[u] * top[v] * probability[np.searchsorted(starts, entries, side="right") - 1], 1)
        kept = vertex.take(ends[:, chunk].compress(rng.random(len(u)) < stays, axis=1))
        ends[:, count : count + kept.shape[1]] = kept
        count += kept.shape[1]
    return Sample(Graph.trusted(len(labels), ends[:, :count].copy()), (labels,))
