"""The two statements of docs/trade-off.md, by counting and in data."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from cbval import InputError, score, theory
from cbval.generators import l_partition
from cbval.metrics import Metric
from cbval.studies import run_study
from cbval.studies.trade_off.experiment import likeness_check, random_matching
from cbval.verify.junk import junk_partitions

PAIRS = list(combinations(range(6), 2))
MATCHINGS = [set(each) for each in combinations(PAIRS, 3) if len(set(np.ravel(each))) == 6]


@pytest.mark.parametrize("m", [6, 9, 12, 15])
def test_the_bound_is_the_second_moment_and_covers_the_true_distance(m):
    matchings = np.array([sum(each <= set(edges) for each in MATCHINGS) for edges in combinations(PAIRS, m)])
    likelihood_ratio = matchings / matchings.mean()
    bound = theory.matching_distance(6, m)
    assert bound == pytest.approx(likelihood_ratio.std() / 2, abs=1e-7)
    assert np.abs(likelihood_ratio - 1).mean() / 2 <= bound + 1e-12


def test_the_bound_vanishes_in_large_dense_graphs_and_says_nothing_of_sparse_ones():
    dense = [theory.matching_distance(n, n * n // 20) for n in (100, 1000, 10_000)]
    assert dense == sorted(dense, reverse=True)
    assert (dense[-1] < 0.04, theory.matching_distance(1000, 2000)) == (True, pytest.approx(1))


def test_the_matching_is_uniform():
    joined, rng = ~np.eye(6, dtype=bool), np.random.default_rng(0)
    joined[[0, 1, 0, 2], [1, 0, 2, 0]] = False
    drawn = Counter(frozenset(map(frozenset, random_matching(joined, rng).tolist())) for _ in range(180))
    assert len(drawn) == sum(not each & {(0, 1), (0, 2)} for each in MATCHINGS)
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-4


@pytest.mark.parametrize("clusters", [2, 3, 4, 6, 10])
def test_one_edge_wins_below_the_threshold(clusters):
    sample = l_partition([120 // clusters] * clusters, 0.2, 0.01, rng=0)
    inside = np.mean(np.equal(*sample.labels[sample.graph.edges.T]))
    pairs, share = 120 * 119 / 2, (120 / clusters - 1) / 119
    density = len(sample.graph.edges) / pairs
    threshold = theory.one_edge_threshold(density * inside / share, density * (1 - inside) / (1 - share))
    one_edge = junk_partitions(sample.graph, sample.labels, rng=0)["one_edge"]
    junk, planted = (score(sample.graph, each, "density_ratio")["density_ratio"] for each in (one_edge, sample.labels))
    assert (junk > planted) == (share < threshold)


def test_a_metric_without_drift_scores_noise_as_it_scores_cliques():
    result = run_study("trade-off", metrics=["density_ratio", "modularity"], quick=True, jobs=1)
    flat, drifting = result.rows("trade_off_cliques", size=20)
    assert flat["noise"] == pytest.approx(flat["planted"], abs=0.01)
    assert (drifting["noise_wins"], result.passed) == (0, True)
    assert "1 of 2 metrics: density_ratio." in result.summary
    assert "<img" in result.html()
    rows = result.rows("trade_off_one_edge")
    assert [row["measured"] for row in rows] == pytest.approx([row["predicted"] for row in rows], abs=0.25)


def test_the_likeness_check_rejects_unlike_scores_and_keeps_its_rate():
    rng = np.random.default_rng(0)
    assert not likeness_check({"a": (rng.normal(size=40), rng.normal(4, size=40))}, 0.05)["passed"]
    alarms = sum(not likeness_check({"a": rng.normal(size=(2, 40))}, 0, 0.05)["passed"] for _ in range(200))
    assert alarms <= stats.binom.ppf(0.9999, 200, 0.05)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"n": 301}, "multiple"), ({"between": 0.01}, "perfect matching"), ({"settings": [0.1, 0.2]}, "p_out < p_in")],
)
def test_bad_parameters_are_refused(changes, reason):
    with pytest.raises(InputError, match=reason):
        run_study("trade-off", **changes)


def test_the_page_draws_only_the_conclusions_that_its_run_bears_out():
    undefined = Metric("undefined", "global", lambda counts: np.full(len(counts.m), np.nan))
    sizes = {"graphs": 8, "count_graphs": 5, "cluster_counts": 3, "settings": [0.6, 0.2]}
    result = run_study("trade-off", metrics=["density_ratio", undefined], quick=True, **sizes)
    assert result.summary.endswith("1 of 1 metrics: density_ratio. Left out, for scores that are undefined: undefined.")
    assert "isolated" not in result.text()
