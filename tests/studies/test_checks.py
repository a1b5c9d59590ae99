"""The studies' own statistics: their self-checks, and the number of verdicts that share an error rate."""

import math

import numpy as np
import pytest
from scipy import stats

from cbval.stats.verdicts import Standard
from cbval.studies.checks import agree, edge_count_check
from cbval.studies.degree_law import controls
from cbval.studies.degree_law import experiment as degree_law
from cbval.studies.drift import held_check
from cbval.studies.multi_level import experiment as multi_level
from cbval.studies.perturbation.experiment import steadiness
from cbval.studies.redundancy.experiment import judge
from cbval.studies.runner import run_study

#: 100 values with a mean of 0 and a standard error of 1.
UNIT_NOISE = 10 * stats.zscore(np.tile([1.0, -1.0], 50), ddof=1)
GRAPH_METRICS = ["modularity", "coverage"]


@pytest.mark.parametrize(
    ("study", "metrics", "changes"),
    [
        ("single-level", GRAPH_METRICS, {"graphs": 5}),
        ("multi-level", GRAPH_METRICS, {"graphs": 5}),
        ("size-bias", GRAPH_METRICS, {"graphs": 5}),
        ("perturbation", GRAPH_METRICS, {"graphs": 5}),
        ("label-bias", ["purity", "nmi"], {}),
    ],
)
def test_the_error_rate_is_shared_by_all_of_a_studys_verdicts(monkeypatch, study, metrics, changes):
    families, level = set(), Standard.level.fget
    monkeypatch.setattr(Standard, "level", property(lambda self: families.add(self.family) or level(self)))
    result = run_study(study, metrics=metrics, quick=True, jobs=1, **changes)
    assert min(families) >= len(result.verdicts) > len(metrics)


@pytest.mark.parametrize("edges", [0, 10])
def test_an_edge_count_fails_on_either_side_at_its_exact_p(edges):
    assert [edge_count_check("", edges, 10, 0.5, alpha)["passed"] for alpha in (1.9 / 1024, 2.1 / 1024)] == [
        True,
        False,
    ]


def test_an_undefined_score_agrees_only_with_an_undefined_one():
    assert (agree(math.nan, math.nan), agree(math.nan, 1), agree(1, math.nan)) == (True, False, False)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("errors", "passes"), [(2.8, True), (2.95, False)])
def test_any_one_of_ten_held_quantities_fails_the_check_beyond_their_shared_limit(side, errors, passes):
    gaps = np.tile(UNIT_NOISE, (10, 1))
    gaps[3] += side * errors  # The limit is t(0.05 / 20) = 2.87, and an allowance of 0.01.
    assert held_check("", gaps, alpha=0.05)["passed"] == passes


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize(("errors", "passes"), [(2.2, True), (-2.2, True), (2.4, False), (-2.4, False)])
def test_either_level_fails_the_coverage_check_beyond_their_shared_limit(level, errors, passes):
    model = multi_level.NestedModel("sbm", 200, 100, multi_level.Parameters())
    coverage = np.array([[each.total_inside / each.m + UNIT_NOISE] for each in model.expected(0.5)])
    coverage[level] += errors  # The limit is t(0.05 / 4) = 2.28.
    assert multi_level.coverage_check(model, np.array([0.5]), coverage, alpha=0.05)["passed"] == passes


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({}, []),
        ({"exponent": 3.5}, [0]),
        ({"exponent": 2.5}, [0]),
        ({"growth": 0.7}, [1]),
        ({"corrected_alpha_p": 0.9e-7}, [2]),
        ({"fit_p": 0.9e-7}, [3]),
        ({"fit_p": 1.1e-7}, []),
    ],
)
def test_one_community_of_ten_fails_the_degree_law_beyond_their_shared_limit(change, failed):
    right = {"m": 4, "share": 1, "predicted": 3, "exponent": 3, "predicted_growth": 0.5, "growth": 0.5}
    right |= {"exponent_error": 0.01, "growth_error": 0.01, "corrected_alpha_p": 0.5, "fit_p": 0.5}
    checks = degree_law.theory_checks([right] * 9 + [right | change], degree_law.Parameters())
    assert [place for place, each in enumerate(checks) if not each["passed"]] == failed


def test_one_gross_rejection_or_one_broken_generator_that_slips_through_fails_the_study():
    correct = {"generator": "", "correct": True, "runs": 200, "rejected": 1, "rejected_limit": 21, "least_p": 1e-9}
    caught = {"correct": False, "runs": 40, "rejected": 40, "rejected_limit": None}
    checks = controls.sampler_checks([correct, caught, caught | {"rejected": 37}])
    assert [each["passed"] for each in checks] == [False, False]


@pytest.mark.parametrize(
    ("errors", "family", "verdict"),
    [(-1.8, 1, "distinct"), (-1.5, 1, "inconclusive"), (1.8, 1, "redundant"), (1.8, 10, "inconclusive")],
)
def test_a_pair_of_metrics_must_be_shown_to_be_on_its_side_of_the_threshold(errors, family, verdict):
    assert judge(0.5 + 0.01 * (errors + UNIT_NOISE), 0.5, Standard(family=family))["verdict"] == verdict


def test_a_pair_that_is_undefined_on_most_graphs_gets_no_verdict():
    assert judge(np.repeat([1, np.nan], [10, 11]), 0.5, Standard())["verdict"] == "inconclusive"


def test_a_tie_is_no_fall_and_a_fall_has_a_positive_z():
    assert steadiness(np.array([[5.0, 4, 4], [7, 4, 3]])) == {"steady": 0.75, "z": pytest.approx(2**0.5)}
