"""The rules by which measurements become conclusions."""

import numpy as np
import pytest
from scipy import stats

from cbval.metrics import Metric
from cbval.stats.trend import trend
from cbval.stats.verdicts import Standard
from cbval.studies.questions import BIAS, Claim, Question
from cbval.studies.runner import run_study
from cbval.studies.study import find_study


@pytest.mark.parametrize(
    ("agreements", "holds"),
    [([True, True], True), ([True, None], None), ([None], None), ([True, False], False), ([None, False], False)],
)
def test_a_claim_holds_only_if_every_measurement_bears_it_out(agreements, holds):
    assert Claim.judged("A claim.", ["measured"], agreements).holds is holds


def test_a_family_of_verdicts_shares_its_error_rate():
    assert Standard(alpha=0.05, family=20).level == pytest.approx(0.0025)

    # The drift is 2.6 standard errors past the margin: enough for one verdict, and not for one of a thousand.
    noise = stats.norm.ppf((np.arange(200) + 0.5) / 200)
    x, scores = np.repeat([1, 2], 200), np.concatenate([noise, noise + 0.76])
    verdicts = [trend(x, scores, sign=1, standard=Standard(family=family)).verdict for family in (1, 1000)]
    assert verdicts == ["favours_more", "inconclusive"]


def test_a_liking_for_large_clusters_is_one_for_few_whatever_it_is_measured_against():
    size = Metric("size", "local", lambda counts: counts.size.astype(float))
    result = run_study("single-level", metrics=[size], graphs=20, settings=[(0.2, 0.01)], jobs=1)
    rows = {row["against"]: row for row in result.rows("correlations")}
    assert list(rows) == ["clusters", "mean_size", "size"]
    assert [(row["verdict"], row["effect"] < 0) for row in rows.values()] == [("favours_fewer", True)] * 3


@pytest.mark.parametrize(("decided", "expected"), [("favours_fewer", "inconclusive"), ("favours_more", "favours_more")])
def test_one_setting_does_not_speak_for_another_that_drifts_the_other_way(decided, expected):
    rising = {"verdict": "inconclusive", "effect": 0.125, "low": 0.1, "high": 0.15}
    assert Question(key="", text="", where={}, looks=BIAS).overall([{"verdict": decided}, rising]) == expected


@pytest.mark.parametrize(
    ("study", "verdicts", "expected"),
    [
        ("perturbation", ["falls", "inconclusive"], "inconclusive"),
        ("perturbation", ["rises", "inconclusive"], "rises"),
        ("perturbation", ["falls", "rises"], "depends_on_setting"),
        ("junk", ["resists", "inconclusive"], "inconclusive"),
        ("resolution-limit", ["limit", "no_limit", "always_merges"], "limit"),
        ("resolution-limit", ["limit", "irregular"], "depends_on_setting"),
    ],
)
def test_a_metric_is_cleared_only_in_every_setting(study, verdicts, expected):
    (question,) = find_study(study).questions
    assert question.overall([{"verdict": each} for each in verdicts]) == expected


@pytest.mark.parametrize(("densities", "blamed"), [((0.1, 0.001), True), ((0.6, 0.1), False)])
def test_drift_is_put_down_to_isolated_vertices_only_if_there_are_some(densities, blamed):
    result = run_study("single-level", metrics="coverage", graphs=5, n=100, max_clusters=7, settings=densities)
    assert ("not all drift is a fault of the metric" in result.summary) == blamed


@pytest.mark.parametrize("model", ["sbm", "weighted"])
def test_the_method_names_further_block_models_only_if_they_ran(model):
    result = run_study("multi-level", metrics="coverage", quick=True, models=model, steps=5, graphs=5)
    assert ("block model is run again" in result.method[0]) == (model == "sbm")
