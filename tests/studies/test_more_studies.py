import math
import re
from functools import cache

import numpy as np
import pytest

from cbval import InputError, score
from cbval.generators import lfr
from cbval.generators.degree_corrected import PropensityLaw
from cbval.metrics import Metric
from cbval.stats.verdicts import Standard
from cbval.studies.drift import held_check
from cbval.studies.graph_models import BlockModel, Densities, LfrModel, Mixing
from cbval.studies.questions import select
from cbval.studies.redundancy.experiment import judge
from cbval.studies.resolution_limit.experiment import theory_check
from cbval.studies.runner import run_study
from cbval.verify.perturbations import STRATEGIES, perturbed

TINY = {
    "heavy-tailed": {"graphs": 5, "cluster_counts": (5, 10)},
    "size-bias": {"graphs": 5, "graph_sizes": (200, 300), "imbalances": (1.0, 4.0)},
    "resolution-limit": {"clique_sizes": (3,), "max_cliques": 12},
    "perturbation": {"graphs": 5, "intensities": (0.2, 0.4)},
    "redundancy": {"graphs": 3, "partitions": 12, "mixings": (0.3,)},
}


def users(function, name="mine", **facts):
    def compute(counts):
        return np.array([function(graph, labels) for graph, labels in counts.cases()], float)

    return Metric(name, "global", compute, needs="vertices", **facts)


def verdicts(result, metric, **where):
    return [row["verdict"] for row in select(result.verdicts, metric=metric, **where)]


@cache
def quick(name):
    return run_study(name, quick=True, jobs=1)


@pytest.mark.parametrize("name", TINY)
def test_a_quick_run_passes_its_checks_and_its_page_has_every_anchor(name):
    result = quick(name)
    assert result.checks
    assert result.passed
    html = result.html()
    assert set(result.metrics) | set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))


@pytest.mark.parametrize("name", TINY)
@pytest.mark.parametrize("value", [1.0, math.nan, math.inf])
def test_a_users_metric_that_says_nothing_is_never_blamed_or_praised(name, value):
    result = run_study(name, metrics=[users(lambda graph, labels: value, "<b>mine")], jobs=1, **TINY[name])
    allowed = {"negligible", "ties", "flat"} if value == 1 else {"undefined", "ties"}
    assert set(verdicts(result, "<b>mine")) <= allowed | {"inconclusive"}
    assert result.passed
    assert "<b>" not in result.html()


@pytest.mark.parametrize("name", TINY)
def test_results_depend_on_neither_workers_nor_other_metrics(name):
    import joblib

    alone = run_study(name, metrics="modularity", jobs=1, **TINY[name])
    with joblib.parallel_config(backend="threading"):
        both = run_study(name, metrics=["modularity", "coverage"], jobs=2, **TINY[name])
    for one, other in zip(alone.verdicts, select(both.verdicts, metric="modularity"), strict=True):
        assert [one.get(key) for key in ("effect", "limit", "rho")] == [
            other.get(key) for key in ("effect", "limit", "rho")
        ]


def test_what_is_held_fixed_decides_which_metric_is_unbiased():
    metrics = ["coverage", "internal_density"]
    result = run_study("heavy-tailed", metrics=metrics, jobs=1, cluster_counts=(5, 15), graphs=400)
    assert verdicts(result, "coverage") == ["favours_fewer", "negligible", "negligible"]
    assert verdicts(result, "internal_density") == ["negligible", "favours_more", "favours_more"]


def test_size_and_imbalance_are_told_apart():
    metrics = [
        users(lambda graph, _: graph.n, "order"),
        users(lambda _, labels: labels.tolist().count(0) / len(labels)),
    ]
    result = run_study("size-bias", metrics=metrics, jobs=1, graphs=5, graph_sizes=(200, 400), imbalances=(1.0, 4.0))
    assert verdicts(result, "order") == ["favours_more"] * 2 + ["negligible"] * 2
    assert verdicts(result, "mine") == ["negligible"] * 2 + ["favours_fewer"] * 2


@pytest.mark.parametrize(
    "model",
    [
        BlockModel(300, 12, Densities(0.3, 0.01), PropensityLaw(2.2, 30)),
        BlockModel(300, 12, Mixing(10, 0.3), PropensityLaw(2.5, 10)),
        LfrModel(300, 6, Mixing(10, 0.3)),
    ],
)
def test_models_hold_what_they_say_and_the_check_would_see_a_miss(model):
    counts, intended = model.sample(200, np.random.default_rng(0))
    found = np.array([counts.total_inside, counts.total_between])
    assert held_check("", (found - intended) / intended.sum(axis=0))["passed"]
    assert not held_check("", (0.85 * found - intended) / intended.sum(axis=0))["passed"]


def test_modularity_ties_and_then_merges_exactly_where_theory_says():
    result = run_study("resolution-limit", metrics="modularity", jobs=1, clique_sizes=(3, 4, 5, 9), max_cliques=200)
    assert [(row["tie"], row["limit"]) for row in result.verdicts] == [(8, 10), (14, 16), (22, 24), (74, 76)]
    assert result.passed
    assert not theory_check([row | {"limit": row["tie"]} for row in result.verdicts])["passed"]


@pytest.mark.parametrize("noise", [-1e-14, 1e-14])
def test_rounding_does_not_break_a_tie(noise):
    def modularity(graph, labels):
        return score(graph, labels, "modularity")["modularity"] + noise * labels.max()

    (row,) = run_study("resolution-limit", metrics=[users(modularity)], clique_sizes=5, max_cliques=40).verdicts
    assert (row["verdict"], row["tie"], row["limit"]) == ("limit", 22, 24)


def test_a_ring_too_short_to_show_the_limit_is_no_failure():
    result = run_study("resolution-limit", metrics="modularity", clique_sizes=(3, 5), max_cliques=8)
    assert verdicts(result, "modularity") == ["no_limit"] * 2
    assert result.passed


def test_the_other_outcomes_on_the_ring():
    found = {name: set(verdicts(quick("resolution-limit"), name)) for name in ("coverage", "cpm", "tpr")}
    assert found == {"coverage": {"always_merges"}, "cpm": {"splits_cliques"}, "tpr": {"ties"}}
    wavering = users(lambda graph, labels: labels.max() * (-1) ** (graph.n == 18))
    assert verdicts(run_study("resolution-limit", metrics=[wavering], **TINY["resolution-limit"]), "mine") == [
        "irregular"
    ]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_damage_grows_and_keeps_what_it_should(strategy):
    sample = lfr(400, rng=0)
    none, some, more = perturbed(sample.graph, sample.labels, strategy, [0, 0.1, 0.3], np.random.default_rng(0))
    moved = some != sample.labels
    assert np.array_equal(none, sample.labels)
    assert np.array_equal(some[moved], more[moved])
    assert moved.sum() == 40 or (strategy == "random" and 16 < moved.sum() < 40)
    assert np.array_equal(np.sort(some), np.sort(sample.labels)) == (strategy in ("swap", "random"))
    assert strategy != "expand" or len(set(some[moved])) == 1
    assert strategy != "shrink" or np.all(np.bincount(some)[some[moved]] == 1)


def test_perturbation_follows_the_metrics_direction():
    upside_down = users(lambda graph, labels: score(graph, labels, "modularity")["modularity"], higher_is_better=False)
    result = run_study("perturbation", metrics=["modularity", upside_down, "cpm"], jobs=1, graphs=20)
    assert set(verdicts(result, "modularity")) == {"falls"}
    assert set(verdicts(result, "mine")) == {"rises"}
    assert set(verdicts(result, "cpm", strategy="shrink")) == {"rises"}
    assert set(verdicts(result, "cpm", strategy="swap")) == {"falls"}
    assert max(row["steady"] for row in select(result.verdicts, metric="mine")) < 0.05


def test_a_disguised_metric_is_redundant_and_noise_is_not():
    def disguised(graph, labels):
        return -math.exp(score(graph, labels, "modularity")["modularity"])

    rng = np.random.default_rng(0)
    metrics = [users(disguised, "modularity", higher_is_better=False), users(lambda *_: rng.random())]
    twin, noise = run_study("redundancy", metrics=metrics, jobs=1, graphs=4, partitions=24).verdicts
    assert (twin["verdict"], twin["nearest"], twin["rho"]) == ("redundant", "cbval.modularity", pytest.approx(1))
    assert noise["verdict"] == "distinct"


def test_a_pair_at_the_threshold_is_seldom_called_redundant():
    draws = np.random.default_rng(0).normal(0.95, 0.01, (1000, 20))
    assert 20 < sum(judge(each, 0.95, Standard())["verdict"] == "redundant" for each in draws) < 85


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("heavy-tailed", {"cluster_counts": 5}, "distinct cluster_counts"),
        ("heavy-tailed", {"mixing": 1.5}, "mixing"),
        ("size-bias", {"imbalances": (0.5, 2)}, "imbalances"),
        ("size-bias", {"mean_degree": 100, "graphs": 5}, "too few pairs"),
        ("resolution-limit", {"clique_sizes": 2}, "at least 3"),
        ("perturbation", {"intensities": 2}, "intensities"),
        ("redundancy", {"threshold": 1}, "threshold"),
    ],
)
def test_bad_parameters_are_refused(name, changes, reason):
    with pytest.raises(InputError, match=reason):
        run_study(name, metrics="coverage", jobs=1, **changes)
