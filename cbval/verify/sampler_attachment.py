"""Tests that a generator samples preferential attachment with communities."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from cbval.core.arrays import Floats
from cbval.core.randomness import Rng
from cbval.generators.sample import Sample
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
    distribution_test,
    normal_test,
    require,
    require_shape,
    run_cases,
)
from cbval.verify.sampler.attachment_laws import attachment_distribution, limiting_counts

#: The vertices whose degree is at least m plus each of these are counted.
_EXCESSES = (1, 2, 4, 8, 16, 32)
#: A count that is expected to be smaller is too far from normal.
_FEWEST = 100


def check_attachment(
    generate: Generate,
    *,
    own_start: bool = False,
    alpha: float = ALPHA,
    effort: float = 1,
    stop_early: bool = False,
    rng: Rng = 0,
) -> SamplerReport:
    """Test a generator of preferential attachment. No test depends on how vertices, edges or ends are ordered.

    Parameters
    ----------
    generate : callable
        ``generate(parameters, seed)`` returns a `Sample`, or ``n, edges, labels``. The parameters are
        ``n``, ``m``, ``membership``, ``affinity``, ``rule`` and, in tiny cases, ``t0``.
    own_start : bool
        Test only the limiting laws. This is for a generator that starts from a small graph of its own, or avoids
        parallel edges, as most libraries' Barabasi-Albert generators do.
    alpha, effort, stop_early, rng
        As for `cbval.verify.sampler_blocks.check_sbm`.

    Returns
    -------
    SamplerReport

    Examples
    --------
    >>> from cbval.generators import preferential_attachment
    >>> def generate(parameters, seed):
    ...     return preferential_attachment(**parameters, rng=seed)
    >>> check_attachment(generate, own_start=True).passed
    True
    """
    return run_cases("preferential_attachment", generate, attachment_cases(own_start), alpha, effort, stop_early, rng)


def attachment_cases(own_start: bool) -> list[SamplerCase]:
    examine = partial(examine_limits, own_start=own_start)
    large = [SamplerCase(name, parameters, 1, examine) for name, parameters in _LARGE.items()]
    tiny = [SamplerCase(name, parameters, 40, examine_exactly) for name, parameters in _TINY.items()]
    return large if own_start else large + tiny


def examine_limits(
    parameters: Parameters, samples: Iterator[Sample], own_start: bool = False
) -> Iterator[GoodnessOfFit]:
    """Membership shares, the mixing matrix and each community's degree law."""
    n, m, k = parameters["n"], parameters["m"], len(parameters["membership"])
    rows = []
    for sample in samples:
        _require_structure(sample, parameters, own_start)
        degrees = sample.graph.degrees()
        high = [np.bincount(sample.labels[degrees >= m + excess], minlength=k) for excess in _EXCESSES]
        rows.append(np.concatenate([np.bincount(sample.labels, minlength=k), block_edge_counts(sample, k), *high]))
    sizes, seen = np.split(np.sum(rows, axis=0), [k])
    expected, variance = (len(rows) * n * each for each in _limits(json.dumps(parameters)))

    names = block_pair_names(k)
    mixing = np.arange(len(seen)) < len(names)
    names += [f"vertices of degree {m + excess} or more in {c}" for excess in _EXCESSES for c in range(k)]
    # The initial graph follows another law, so its 5m vertices and their edges may fall anywhere.
    allowance = len(rows) * 5 * m * np.where(mixing, m, 1)

    def test(name: str, chosen: Any) -> GoodnessOfFit:
        cells = [names[place] for place in np.flatnonzero(chosen)]
        return normal_test(name, cells, seen[chosen], expected[chosen], np.sqrt(variance[chosen]), allowance[chosen])

    if k > 1:
        cells = [f"vertices in {c}" for c in range(k)]
        yield binomial_test("membership shares", cells, sizes, len(rows) * n, parameters["membership"])
        yield test("mixing matrix", mixing)
    yield test("degree law", ~mixing & (expected >= _FEWEST * len(rows)))


def examine_exactly(parameters: Parameters, samples: Iterator[Sample]) -> Iterator[GoodnessOfFit]:
    """The frequency of each kind of graph, against an enumeration of all that the model can do."""
    seen = []
    for sample in samples:
        _require_structure(sample, parameters, own_start=False)
        seen.append(_summaries(sample.labels.tolist(), sample.graph.edges.tolist()))
    for name, law in _exact_laws(json.dumps(parameters)).items():
        if len(law) > 1:
            yield distribution_test(f"exact distribution of {name}", [each[name] for each in seen], law)


def _require_structure(sample: Sample, parameters: Parameters, own_start: bool) -> None:
    n, m, edges = parameters["n"], parameters["m"], len(sample.graph.edges)
    require_shape(sample, n, len(parameters["membership"]), simple=False)
    allowance = 5 * m * m if own_start else 0
    require(abs(edges - m * n) <= allowance, f"there are {edges:,} edges, not m * n = {m * n:,}")
    short = np.count_nonzero(sample.graph.degrees() < m)
    require(short <= 5 * m, f"{short:,} vertices have fewer than the {m} edges that each newcomer brings")


@cache
def _limits(parameters_json: str) -> tuple[Floats, Floats]:
    """The mean and variance per vertex of the edges by pair of communities, then of the high degrees."""
    p = json.loads(parameters_json)
    m, k, depth = p["m"], len(p["membership"]), max(_EXCESSES)
    limit, covariance = limiting_counts(m, np.array(p["membership"]), np.array(p["affinity"]), p["rule"], depth)
    unit = np.eye(len(limit))
    edge, vertex = unit[: k * k].reshape(k, k, -1), unit[k * k :].reshape(k, depth, -1)
    mixing = [edge[a, a] if a == b else edge[a, b] + edge[b, a] for a in range(k) for b in range(a, k)]
    high = [edge[c].sum(axis=0) / m - vertex[c, :excess].sum(axis=0) for excess in _EXCESSES for c in range(k)]
    sums = np.array(mixing + high)
    return sums @ limit, np.sum(sums @ covariance * sums, axis=1)


@cache
def _exact_laws(parameters_json: str) -> dict[str, dict[str, float]]:
    laws: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (labels, edges), chance in attachment_distribution(**json.loads(parameters_json)).items():
        for name, value in _summaries(labels, edges).items():
            laws[name][value] += chance
    assert all(math.isclose(sum(law.values()), 1) for law in laws.values())
    return {name: dict(law) for name, law in laws.items()}


def _summaries(labels: Sequence[int], edges: Sequence[Sequence[int]]) -> dict[str, str]:
    """What no renumbering changes, from coarse to fine. Coarse summaries show a fault in fewer graphs."""
    degrees = Counter(end for edge in edges for end in edge)
    kinds = [(label, degrees[vertex]) for vertex, label in enumerate(labels)]
    return {
        "parallel edges": f"{len(edges) - len(set(map(frozenset, edges)))} repeated edges",
        "mixing": f"{sum(labels[u] != labels[v] for u, v in edges)} edges between communities",
        "degrees": f"degrees {sorted(degree for _, degree in kinds)}",
        "graphs": f"edges, by (community, degree), {sorted(sorted([kinds[u], kinds[v]]) for u, v in edges)}",
    }


_ONE = {"membership": [1.0], "affinity": [[1.0]], "rule": "block_first"}
_TWO = {"membership": [0.6, 0.4], "affinity": [[1.0, 0.1], [0.5, 0.25]]}
_THREE = {"membership": [0.5, 0.3, 0.2], "affinity": [[1.0, 0.1, 0.3], [0.2, 0.6, 0.05], [0.1, 0.4, 0.9]]}
_LARGE: dict[str, Parameters] = {
    "one community": {"n": 60_000, "m": 4, **_ONE},
    "three communities, block_first": {"n": 20_000, "m": 2, **_THREE, "rule": "block_first"},
    "three communities, weighted": {"n": 20_000, "m": 2, **_THREE, "rule": "weighted"},
}
_TINY: dict[str, Parameters] = {
    "seven vertices, two edges each": {"n": 7, "m": 2, **_ONE, "t0": 5},
    "five vertices, block_first": {"n": 5, "m": 1, **_TWO, "rule": "block_first", "t0": 4},
    "five vertices, weighted": {"n": 5, "m": 1, **_TWO, "rule": "weighted", "t0": 3},
}
