"""Tests that a generator samples the degree-corrected block model, LFR, the ring of cliques or kNN graphs of blobs."""

import math
from collections.abc import Iterator
from itertools import count, islice, product

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from cbval.core.arrays import Ints
from cbval.core.graph import Graph
from cbval.core.randomness import Rng, stream
from cbval.generators.sample import Sample
from cbval.stats.inference import bonferroni
from cbval.verify.perturbations import cut_edges
from cbval.verify.sampler import (
    ALPHA,
    Generate,
    GoodnessOfFit,
    Parameters,
    SamplerCase,
    SamplerReport,
    binomial_test,
    block_edge_counts,
    block_pair_names,
    normal_test,
    require,
    require_shape,
    run_cases,
    variance_test,
)


def check_degree_corrected(
    generate: Generate, *, alpha: float = ALPHA, effort: float = 1, stop_early: bool = False, rng: Rng = 0
) -> SamplerReport:
    """Test a generator of the degree-corrected block model. Vertex i must be the one with ``propensities[i]``.

    Parameters
    ----------
    generate : callable
        ``generate(parameters, seed)`` returns a `Sample`, or ``n, edges, labels``. The parameters are
        ``sizes``, ``probabilities`` and ``propensities``.
    alpha, effort, stop_early, rng
        As for `cbval.verify.sampler_blocks.check_sbm`.

    Returns
    -------
    SamplerReport

    Examples
    --------
    >>> from cbval.generators import degree_corrected_sbm
    >>> check_degree_corrected(lambda parameters, seed: degree_corrected_sbm(**parameters, rng=seed), effort=0.2).passed
    True
    """
    return run_cases("degree_corrected_sbm", generate, DEGREE_CORRECTED_CASES, alpha, effort, stop_early, rng)


def check_lfr(
    generate: Generate, *, alpha: float = ALPHA, effort: float = 1, stop_early: bool = False, rng: Rng = 0
) -> SamplerReport:
    """Test a generator of the LFR benchmark. It has no exact law, so each test allows for ways of rounding.

    Parameters
    ----------
    generate : callable
        ``generate(parameters, seed)`` returns a `Sample`, or ``n, edges, labels``. The parameters are
        ``n``, ``mixing``, ``mean_degree``, ``max_degree``, ``min_size``, ``max_size``, ``degree_exponent``
        and ``size_exponent``.
    alpha, effort, stop_early, rng
        As for `cbval.verify.sampler_blocks.check_sbm`.

    Returns
    -------
    SamplerReport

    Examples
    --------
    >>> from cbval.generators import lfr
    >>> check_lfr(lambda parameters, seed: lfr(**parameters, rng=seed), effort=0.2).passed
    True
    """
    return run_cases("lfr", generate, LFR_CASES, alpha, effort, stop_early, rng)


def check_ring(
    generate: Generate, *, alpha: float = ALPHA, effort: float = 1, stop_early: bool = False, rng: Rng = 0
) -> SamplerReport:
    """Test a generator of the ring of cliques. The edges between cliques may leave from any of their vertices.

    Parameters
    ----------
    generate : callable
        ``generate(parameters, seed)`` returns a `Sample`, or ``n, edges, labels``. The parameters are
        ``cliques`` and ``size``.
    alpha, effort, stop_early, rng
        As for `cbval.verify.sampler_blocks.check_sbm`.

    Returns
    -------
    SamplerReport

    Examples
    --------
    >>> from cbval.generators import ring_of_cliques
    >>> check_ring(lambda parameters, seed: ring_of_cliques(**parameters)).passed
    True
    """
    return run_cases("ring_of_cliques", generate, RING_CASES, alpha, effort, stop_early, rng)


def check_knn_blobs(
    generate: Generate, *, alpha: float = ALPHA, effort: float = 1, stop_early: bool = False, rng: Rng = 0
) -> SamplerReport:
    """Test a generator of nearest-neighbour graphs of blobs, against graphs drawn straight from the definition.

    Parameters
    ----------
    generate : callable
        ``generate(parameters, seed)`` returns a `Sample`, or ``n, edges, labels``. The parameters are
        ``sizes``, ``separation``, ``dimensions`` and ``neighbours``.
    alpha, effort, stop_early, rng
        As for `cbval.verify.sampler_blocks.check_sbm`.

    Returns
    -------
    SamplerReport

    Examples
    --------
    >>> from cbval.generators import knn_blobs
    >>> check_knn_blobs(lambda parameters, seed: knn_blobs(**parameters, rng=seed), effort=0.2).passed
    True
    """
    return run_cases("knn_blobs", generate, KNN_CASES, alpha, effort, stop_early, rng)


def examine_degree_corrected(parameters: Parameters, samples: Iterator[Sample]) -> Iterator[GoodnessOfFit]:
    """How often each pair is joined, each vertex's degree into each block, and the variance of the edge count."""
    sizes, weights = parameters["sizes"], np.array(parameters["propensities"])
    blocks, n = np.repeat(np.arange(len(sizes)), sizes), sum(sizes)
    chances = np.minimum(np.outer(weights, weights) * np.array(parameters["probabilities"])[np.ix_(blocks, blocks)], 1)
    np.fill_diagonal(chances, 0)
    joined, totals = np.zeros((n, n), np.int64), []
    for sample in samples:
        require_shape(sample, n, len(sizes), simple=True)
        require(np.array_equal(sample.labels, blocks), "the vertices are not numbered block by block")
        joined[*sample.graph.edges.T] += 1
        totals.append([len(sample.graph.edges)])
    joined, graphs, upper = joined + joined.T, len(totals), np.triu_indices(n, 1)
    cells = [f"graphs that join {u} and {v}" for u, v in zip(*upper, strict=True)]
    yield binomial_test("probability of each pair", cells, joined[upper], graphs, chances[upper])

    # A sum of unequal coins has lighter tails than the binomial of the same mean (Hoeffding, 1956).
    member = np.eye(len(sizes), dtype=np.int64)[blocks]
    cells = [f"edges from vertex {vertex} to block {block}" for vertex in range(n) for block in range(len(sizes))]
    rates = np.minimum(chances @ member / sizes, 1).ravel()
    yield binomial_test("degrees", cells, (joined @ member).ravel(), graphs * np.tile(sizes, n), rates)
    yield binomial_test(
        "mean edge count", ["edges"], [np.sum(totals)], [graphs * len(upper[0])], [chances[upper].mean()]
    )
    variance = np.sum(chances[upper] * (1 - chances[upper]))
    if variance > 100:
        yield variance_test("variance of the edge count", ["all edges"], totals, np.array([variance]))


def examine_lfr(parameters: Parameters, samples: Iterator[Sample]) -> Iterator[GoodnessOfFit]:
    """The bounds, the mixing overall and per vertex, the mean degree, and both power laws."""
    n, mixing, most = parameters["n"], parameters["mixing"], parameters["max_degree"]
    smallest, largest = parameters["min_size"], parameters["max_size"]
    columns, flaws = [], 0
    for sample in samples:
        graph, labels = sample.graph, sample.labels
        require(graph.n == n, f"there are {graph.n:,} vertices, not {n:,}")
        flaws += len(graph.edges) - len(graph.simple().edges)
        degrees = np.bincount(graph.edges.ravel(), minlength=n)
        outer = np.bincount(cut_edges(graph, labels).ravel(), minlength=n)
        columns.append((degrees, outer, np.unique(labels, return_counts=True)[1]))
    degrees, outer, sizes = (np.concatenate(each) for each in zip(*columns, strict=True))
    require(degrees.any(), "there is no edge")

    # These are reported beside the others, since a loop should not hide a wrong mixing.
    yield GoodnessOfFit("simple graph", float(not flaws), f"{flaws:,} loops or repeated edges")
    yield _bounds("degree bounds", degrees, 1, most)
    yield _bounds("size bounds", sizes, smallest, largest)
    yield _share("mixing", "edges between communities", outer.sum() / 2, degrees.sum() / 2, mixing, 0.02)
    strays = np.sum(np.abs(outer - mixing * degrees) > 2)
    yield _share("mixing per vertex", "vertices over 2 edges off", strays, len(degrees), 0.01, 0.04)
    mean = np.array([parameters["mean_degree"]], np.float64)
    error = np.sqrt((most - mean) * (mean - 1) / len(degrees))  # No law within the bounds varies more.
    yield normal_test("mean degree", ["mean degree"], np.array([degrees.mean()]), mean, error, 0.03 * mean)
    yield _power_law("degree exponent", degrees, math.ceil(mean[0]), most, parameters["degree_exponent"])
    yield _power_law("size exponent", sizes, smallest, largest, parameters["size_exponent"])


def examine_ring(parameters: Parameters, samples: Iterator[Sample]) -> Iterator[GoodnessOfFit]:
    """The ring is not random, so its structure is all that there is to test."""
    cliques, size = parameters["cliques"], parameters["size"]
    for sample in samples:
        require_shape(sample, cliques * size, cliques, simple=True)
        require(np.all(np.bincount(sample.labels) == size), f"a clique does not have {size} vertices")
        counts = np.zeros((cliques, cliques), np.int64)
        counts[np.triu_indices(cliques)] = block_edge_counts(sample, cliques)
        require(np.all(counts.diagonal() == size * (size - 1) // 2), "a clique lacks an edge")
        links = np.triu(counts, 1) + np.triu(counts, 1).T
        one_cycle = np.all(links.sum(axis=0) == 2) and connected_components(sparse.csr_array(links))[0] == 1
        require(one_cycle, "the edges between cliques do not form one ring")
    yield from ()


def examine_knn(parameters: Parameters, samples: Iterator[Sample]) -> Iterator[GoodnessOfFit]:
    """The counts have no law in closed form. Those inside blobs show the dimensions, and the rest the separation."""
    sizes, neighbours = parameters["sizes"], parameters["neighbours"]
    k = len(sizes)
    seen = []
    for sample in samples:
        require_shape(sample, sum(sizes), k, simple=True)
        require(np.bincount(sample.labels, minlength=k).tolist() == sizes, "the blobs have other sizes")
        require(sample.graph.degrees().min() >= neighbours, f"a vertex has fewer than {neighbours} neighbours")
        seen.append(block_edge_counts(sample, k))
    if len(seen) < 2:
        return
    rng = stream(0, "reference", int(np.sum(seen)))
    # As many as were seen, so that skew cancels in the difference of the means.
    expected = [block_edge_counts(_knn_by_definition(parameters, rng), k) for _ in seen]
    p = stats.ttest_ind(seen, expected).pvalue
    worst = int(np.argmin(p))
    means = np.mean(seen, axis=0)[worst], np.mean(expected, axis=0)[worst]
    detail = f"{block_pair_names(k)[worst]}: {means[0]:.1f} against {means[1]:.1f} expected"
    yield GoodnessOfFit("mean edge counts", bonferroni(p[worst], len(p)), detail)


def _knn_by_definition(parameters: Parameters, rng: np.random.Generator) -> Sample:
    """From all the distances, and with no code of the generator."""
    sizes, dimensions = parameters["sizes"], parameters["dimensions"]
    side = next(each for each in count(1) if each**dimensions >= len(sizes))
    centres = parameters["separation"] * np.array(list(islice(product(range(side), repeat=dimensions), len(sizes))))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(centres[labels])
    places = cdist(points, points).argsort(axis=1).argsort(axis=1)
    near = places <= parameters["neighbours"]
    return Sample(Graph(len(labels), np.argwhere(np.triu(near | near.T, 1))), (labels,))


def _bounds(name: str, values: Ints, low: int, high: int) -> GoodnessOfFit:
    within = low <= values.min() and values.max() <= high
    return GoodnessOfFit(
        name, float(within), f"from {values.min()} to {values.max()}, against bounds of {low} and {high}"
    )


def _share(name: str, what: str, part: float, total: float, expected: float, allowance: float) -> GoodnessOfFit:
    seen, target = np.array([part / total]), np.array([expected])
    p = normal_test(name, [what], seen, target, np.sqrt(target * (1 - target) / total), allowance).p
    return GoodnessOfFit(name, p, f"the share of {what} is {seen[0]:.3f}, against {expected:.3f} ± {allowance:g}")


def _power_law(name: str, values: Ints, low: int, high: int, exponent: float) -> GoodnessOfFit:
    """Of the values from ``low`` on, the share above the geometric middle of the range."""
    support, middle = np.arange(low, high + 1), math.isqrt(low * high)
    law = support ** -float(exponent)
    expected, total = law[support > middle].sum() / law.sum(), max(int(np.sum(values >= low)), 1)
    return _share(name, f"those from {low} that exceed {middle}", int(np.sum(values > middle)), total, expected, 0.02)


def _corrected(
    name: str, graphs: int, sizes: list[int], matrix: list[list[float]], weights: list[float]
) -> SamplerCase:
    parameters = {"sizes": sizes, "probabilities": matrix, "propensities": weights}
    return SamplerCase(name, parameters, graphs, examine_degree_corrected)


def _lfr(mixing: float) -> SamplerCase:
    shape = {"n": 1000, "mixing": mixing, "mean_degree": 20, "max_degree": 50, "min_size": 20, "max_size": 100}
    return SamplerCase(f"mixing {mixing}", shape | {"degree_exponent": 2.5, "size_exponent": 1.5}, 8, examine_lfr)


def _blobs(name: str, sizes: list[int], separation: float, dimensions: int, neighbours: int) -> SamplerCase:
    parameters = {"sizes": sizes, "separation": separation, "dimensions": dimensions, "neighbours": neighbours}
    return SamplerCase(name, parameters, 150, examine_knn)


DEGREE_CORRECTED_CASES = (
    _corrected(
        "heavy tail",
        40,
        [70, 30, 50],
        [[0.2, 0.02, 0.02], [0.02, 0.4, 0.05], [0.02, 0.05, 0.1]],
        [round(5 / math.sqrt(1 + 37 * vertex % 150), 3) for vertex in range(150)],
    ),
    _corrected(
        "certain and impossible pairs",
        150,
        [4, 1, 3],
        [[0.5, 0.3, 0.0], [0.3, 0.5, 0.8], [0.0, 0.8, 0.25]],
        [3.0, 0.0, 0.9, 0.55, 1.3, 0.2, 1.9, 1.0],
    ),
)
LFR_CASES = (_lfr(0.3), _lfr(0.6))
RING_CASES = tuple(
    SamplerCase(f"{cliques} cliques of {size}", {"cliques": cliques, "size": size}, 1, examine_ring)
    for cliques, size in ((3, 2), (4, 3), (30, 5))
)
KNN_CASES = (
    _blobs("one cloud, the nearest neighbour alone", [100], 0.0, 3, 1),
    _blobs("unequal blobs in the plane", [50, 30, 40], 2.0, 2, 6),
    _blobs("two blobs in ten dimensions", [50, 50], 3.0, 10, 10),
)
