"""Paired comparisons: a randomisation test of the mean difference, and intervals for a mean over fixed cells."""

import math
from collections.abc import Sequence

import numpy as np

from cbval.core.arrays import Floats, chunks
from cbval.stats.inference import Interval, bonferroni, monte_carlo_p, t_interval
from cbval.stats.ties import at_least, tied

_RESAMPLES_AT_ONCE = 1000


def sign_flip_p(differences: Floats, resamples: int, rng: np.random.Generator) -> float:
    """The one-sided p-value for a positive mean of independent paired differences.

    It is exact if the two members of each pair are exchangeable, however the pairs differ from each other.

    >>> sign_flip_p(np.ones(30), 999, np.random.default_rng(0))
    0.001
    """
    means = subset_means(differences[:, np.newaxis], resamples, rng)
    return monte_carlo_p(int(np.sum(np.isnan(means) | at_least(0, means))), resamples)


def subset_means(scores: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """Each column's mean over random subsets of the rows, a row for each subset. That of an empty one is NaN."""
    means = np.full((resamples, scores.shape[1]), np.nan)
    for chunk in chunks(resamples, size=_RESAMPLES_AT_ONCE):
        chosen = rng.integers(2, size=(chunk.stop - chunk.start, len(scores)), dtype=bool).astype(np.float64)
        sizes = chosen.sum(axis=1, keepdims=True)
        np.divide(chosen @ scores, sizes, out=means[chunk], where=sizes > 0)
    return means


def sign_flip_interval(first: Floats, second: Floats, level: float) -> tuple[float, float, float]:
    """The differences that the sign-flip test does not reject at ``level``, and its p-value for no difference.

    ``first`` and ``second`` are two columns of `subset_means`. To flip the signs of a subset lowers the total just if
    its mean is positive. So the same means give the test and the interval, which leaves out 0 just if p <= ``level``.

    >>> means = subset_means(np.array([[1.0, 0.5]] * 30), 999, np.random.default_rng(0))
    >>> sign_flip_interval(*means.T, 0.05)
    (0.5, 0.5, 0.002)
    """
    differences = np.where(tied(first, second), 0, first - second)
    # To flip nothing reaches any total, in either direction.
    lows, highs = (np.where(np.isnan(differences), end, differences) for end in (-np.inf, np.inf))
    p = 2 * monte_carlo_p(int(min(np.sum(lows <= 0), np.sum(highs >= 0))), len(differences))
    beyond = math.floor(level / 2 * (len(differences) + 1) + 1e-9) - 1
    if beyond < 0:
        return -math.inf, math.inf, min(p, 1)
    return float(np.partition(lows, beyond)[beyond]), float(np.partition(highs, -1 - beyond)[-1 - beyond]), min(p, 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them is at most the level."""
    # statsmodels' version collects garbage at each call, which takes longer than all the tests.
    adjusted, highest = list(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values).tolist()):
        adjusted[place] = highest = max(highest, bonferroni(p_values[place], len(p_values) - rank))
    return adjusted


def stratified_mean(cells: Floats) -> Interval:
    """The mean of a row of replicates for each cell. The cells are fixed, so only the spread within them is error.

    Its degrees of freedom are Satterthwaite's, since a few cells often have all of that spread.
    """
    replicates, variances = cells.shape[1], cells.var(axis=1, ddof=1)
    if not variances.sum() > 1e-24:
        return Interval(*[float(cells.mean())] * 3)
    df = (replicates - 1) * variances.sum() ** 2 / np.sum(variances**2)
    return t_interval(cells.mean(), math.sqrt(variances.mean() / cells.size), df)
