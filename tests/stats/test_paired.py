"""The paired test is exact, keeps its level and has power; the interval covers."""

import numpy as np
import pytest
from scipy import stats

from cbval.stats.paired import holm, sign_flip_interval, sign_flip_p, stratified_mean, subset_means

GAPS = np.array([0.3, 0.1, -0.1, 0.0, 0.2, 0.1, -0.05, 0.4, 0.1])


def interval(gaps, level, resamples, rng):
    return sign_flip_interval(*subset_means(np.column_stack([gaps, 0 * gaps]), resamples, rng).T, level)


def exact_p(gaps, alternative="two-sided"):
    return stats.permutation_test((gaps,), np.mean, permutation_type="samples", alternative=alternative).pvalue


def test_the_p_value_is_that_of_every_flip():
    rng = np.random.default_rng(0)
    assert sign_flip_p(GAPS, 40_000, rng) == pytest.approx(exact_p(GAPS, "greater"), abs=0.005)
    assert interval(GAPS, 0.05, 40_000, rng)[2] == pytest.approx(exact_p(GAPS), abs=0.008)


def test_the_interval_holds_what_the_test_does_not_reject():
    low, high, _ = interval(GAPS, 0.1, 40_000, np.random.default_rng(0))
    assert max(exact_p(GAPS - low + 0.01), exact_p(GAPS - high - 0.01)) < 0.1
    assert min(exact_p(GAPS - low - 0.01), exact_p(GAPS - high + 0.01)) > 0.1


def test_the_interval_leaves_out_zero_just_if_the_test_rejects():
    rng = np.random.default_rng(0)
    found = [interval(rng.integers(-1, 4, size) / 10, 0.05, 199, rng) for size in rng.integers(2, 15, 500)]
    assert all((low > 0 or high < 0) == (p <= 0.05) for low, high, p in found)
    assert 50 < sum(p <= 0.05 for *_, p in found) < 450


def test_no_difference_at_all():
    assert interval(np.zeros(50), 0.05, 99, np.random.default_rng(0)) == (0, 0, 1)
    assert stratified_mean(np.ones((3, 4))) == (1, 1, 1)


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_false_alarms_and_power_on_scores_that_collapse():
    rng = np.random.default_rng(0)
    chances = np.linspace(0.1, 0.9, 40)

    def alarms(shift, runs):
        first, second = (rng.random((runs, 40)) < chances + each for each in (shift, 0))
        return sum(interval(gaps, 0.05, 199, rng)[2] <= 0.05 for gaps in 1.0 * first - second)

    assert alarms(0, 1000) <= stats.binom.isf(0.001, 1000, 0.05)
    assert alarms(0.5, 100) >= 90


def test_the_interval_covers_when_one_cell_has_most_of_the_spread():
    rng = np.random.default_rng(0)
    means, spreads = np.array([[1.0], [0.5], [0.1]]), np.array([[0.001], [0.2], [0.01]])
    intervals = [stratified_mean(rng.normal(means, spreads, (3, 4))) for _ in range(2000)]
    assert np.mean([each.low <= means.mean() <= each.high for each in intervals]) == pytest.approx(0.95, abs=0.015)
