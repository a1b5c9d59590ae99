"""The single-level and multi-level studies against theory, and against the authors' own sweeps."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cbval import InputError
from cbval.metrics import GRAPHS
from cbval.metrics.graph.scoring import evaluate
from cbval.studies import run_study
from cbval.studies.checks import edge_count_check, inexact_metrics
from cbval.studies.multi_level import experiment as multi_level
from cbval.studies.single_level import experiment as single_level

PARAMETERS = multi_level.Parameters()

# Pearson's r with the number of clusters, from an independent simulation, at 0.1/0.001 and at 0.2/0.01.
# Internal density and cut ratio have expectations p_in and p_out at any size, so their true r is 0.
CORRELATIONS = {
    "conductance": (0.924, 0.968),
    "normalized_cut": (0.915, 0.968),
    "coverage": (-0.861, -0.916),
    "expansion": (0.318, 0.665),
    "modularity": (0.349, -0.393),
    "density_ratio": (0.002, 0.009),
    "internal_density": (0, 0),
    "cut_ratio": (0, 0),
    "local_density_ratio": (-0.164, -0.294),
}


def test_single_level_at_full_size():
    result = run_study("single-level", metrics=list(CORRELATIONS))
    assert result.passed
    for metric, expected in CORRELATIONS.items():
        rows = result.rows("correlations", metric=metric, against="clusters")
        assert [row["pearson"] for row in rows] == pytest.approx(expected, abs=0.03), metric
    verdicts = {(row["metric"], row["p_in"]): row["verdict"] for row in result.rows("correlations", against="clusters")}
    assert (verdicts["modularity", 0.1], verdicts["modularity", 0.2]) == ("favours_more", "non_monotone")
    assert (verdicts["density_ratio", 0.1], verdicts["conductance", 0.1]) == ("negligible", "favours_fewer")


def test_tipping_points():
    metrics = ["modularity", "density_ratio", "internal_density", "cut_ratio"]
    result = run_study("multi-level", metrics=metrics, attachment_sizes=10_000, large_graphs=5)
    assert result.passed
    expected = {"modularity": (13 / 95, 1 / 7, 1 / 7), "density_ratio": (0.2227, 0.2178, 0.2178)}
    for metric, values in expected.items():
        rows = result.rows("tipping_points", metric=metric)
        assert [row["predicted"] for row in rows] == pytest.approx(values, abs=5e-5)
        assert [row["estimate"] for row in rows] == pytest.approx(values, abs=0.01)
    winners = {row["metric"]: row["winner"] for row in result.rows("tipping_points", model="sbm")}
    assert winners == dict(zip(metrics, ["crosses", "crosses", "fine", "coarse"], strict=True))


# The authors' columns that follow the definitions, each with its conversion to our metric.
PUBLISHED = {
    "internal density": ("internal_density", 1, 0),
    "edges inside": ("edges_inside", 1, 0),
    "av degree": ("average_degree", 2, 0),
    "expansion": ("expansion", 1, 0),
    "cut ratio": ("cut_ratio", 1, 0),
    "conductance": ("conductance", 1, 0),
    "max ODF": ("max_odf", 1, 0),
    "average ODF": ("average_odf", 1, 0),
    "flake ODF": ("flake_odf", 1, 0),
    "density ratio": ("local_density_ratio", 1, 0),
    "coverage": ("coverage", 1, 0),
    "global density ratio": ("density_ratio", 0.5, 0.5),
    "modularity": ("modularity", 1, 0),
    "TPR": ("tpr", 1, 0),
}


def gaps_from_published(table, model):
    """For each metric and level, the t statistic of the authors' graphs less one of ours at each lambda."""
    metrics = [GRAPHS.metrics[name] for name, _, _ in PUBLISHED.values()]
    rng = np.random.default_rng(0)
    strengths = table[table.level == "lower"]["lambda"]
    ours = [[evaluate(counts, metrics)[0] for counts in model.sample(strength, 1, rng)] for strength in strengths]
    gaps = {}
    for index, level in enumerate(table.level.unique()):
        for column, (name, factor, shift) in PUBLISHED.items():
            theirs = factor * table[table.level == level][column].to_numpy() + shift
            gaps[name, level] = stats.ttest_rel(theirs, [each[index][name].item() for each in ours]).statistic
    return gaps


@pytest.mark.parametrize(
    ("file", "name", "n"),
    [("sbm", "sbm", 200), ("attachment_300", "block_first", 300), ("attachment_10000", "block_first", 10_000)],
)
def test_sweeps_agree_with_the_authors(data, file, name, n):
    table = pd.read_csv(data / "published" / f"multi_level_{file}.csv")
    gaps = gaps_from_published(table, multi_level.NestedModel(name, n, 1, PARAMETERS))
    assert {key: round(t, 1) for key, t in gaps.items() if abs(t) > 4.5} == {}


def test_a_wrong_model_disagrees_with_the_authors(data):
    table = pd.read_csv(data / "published" / "multi_level_sbm.csv")
    wrong = multi_level.NestedModel("sbm", 200, 1, dataclasses.replace(PARAMETERS, between=0.011))
    assert max(map(abs, gaps_from_published(table, wrong).values())) > 4.5


def test_the_edge_count_check_rejects_a_wrong_probability_and_keeps_its_rate():
    def passes(true, seed, graphs, alpha):
        counts = single_level.sample_batch(
            single_level.Parameters(), (true, 0.01), 10, graphs, np.random.default_rng(seed)
        )
        return edge_count_check("", counts.total_inside.sum(), counts.pairs_inside.sum(), 0.2, alpha)["passed"]

    assert not passes(0.204, 0, 400, 1e-6)
    assert sum(not passes(0.2, seed, 3, 0.05) for seed in range(200)) <= stats.binom.ppf(0.9999, 200, 0.05)


def test_the_coverage_check_rejects_a_wrong_model_and_keeps_its_rate():
    strengths = np.array([0, 0.5, 1])

    def passes(name, n, graphs, seed, between=0.01, alpha=1e-6):
        sampled = multi_level.NestedModel(name, n, graphs, dataclasses.replace(PARAMETERS, between=between))
        rng = np.random.default_rng(seed)
        shares = [[each.total_inside / each.m for each in sampled.sample(s, graphs, rng)] for s in strengths]
        model = multi_level.NestedModel(name, n, graphs, PARAMETERS)
        return multi_level.coverage_check(model, strengths, np.swapaxes(shares, 0, 1), alpha)["passed"]

    assert not passes("sbm", 200, 200, 0, between=0.011)
    assert not passes("weighted", 10_000, 8, 0, between=0.013)
    alarms = sum(not passes("sbm", 200, 10, seed, alpha=0.05) for seed in range(200))
    assert alarms <= stats.binom.ppf(0.9999, 200, 0.05)


def test_the_exactness_check_names_a_wrong_score():
    counts = single_level.sample_batch(single_level.Parameters(n=40), (0.5, 0.1), 4, 2, np.random.default_rng(0))
    metrics = list(GRAPHS.metrics.values())
    scores = evaluate(counts, metrics)[0]
    scores["coverage"] = scores["coverage"] + 1e-6
    assert inexact_metrics(counts, scores, metrics) == ["coverage"]


@pytest.mark.parametrize(
    ("study", "parameters", "message"),
    [
        ("single", {}, "Did you mean 'single-level'"),
        ("single-level", {"grphs": 5}, "Did you mean 'graphs'"),
        ("single-level", {"graphs": 2.5}, "takes values like 1000"),
        ("single-level", {"settings": [2, 0.1]}, r"within \[0, 1\]"),
        ("multi-level", {"inside": 0.001}, "must exceed between"),
    ],
)
def test_bad_parameters_are_refused(study, parameters, message):
    with pytest.raises(InputError, match=message):
        run_study(study, **parameters)
