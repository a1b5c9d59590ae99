import json

import numpy as np
import pytest
from scipy import stats

from cbval import InputError, refresh
from cbval.analysis.ranking.bias import MEASUREMENTS
from cbval.metrics import Metric
from cbval.studies import run_study
from cbval.studies.junk.experiment import RIVALS, Parameters, judge_share
from cbval.verify.junk import JUNK

SMALL = {"more_settings": 0, "graphs": 12, "jobs": 1}


def fooled_by(result):
    return {row["metric"]: (row["verdict"], row["fooled_by"]) for row in result.verdicts}


def test_verdicts():
    undefined = Metric("undefined", "global", lambda counts: np.full(counts.graphs, np.nan))
    constant = Metric("constant", "global", lambda counts: np.ones(counts.graphs))
    named = ["modularity", "description_length", "density_ratio", "coverage", "z_modularity", "significance"]
    result = run_study("junk", metrics=[*named, undefined, constant], **SMALL)
    found = fooled_by(result)
    assert found["modularity"] == found["description_length"] == ("resists", [])
    assert found["undefined"] == ("inconclusive", [])
    assert found["constant"] == ("fooled", [*JUNK, "leiden"])
    assert found["density_ratio"][1][:2] == ["one_edge", "matching"]
    assert found["coverage"][1][:2] == ["one_cluster", "merged"]
    for name in ("z_modularity", "significance"):
        (row,) = result.rows("junk", metric=name, rival="leiden")
        assert (row["verdict"], row["wins"], row["clusters"] > 30) == ("fooled", 12, True)
    assert result.passed
    assert "These resist: modularity and description_length." in result.html()


def test_surprise_prefers_fragments_of_large_sparse_blocks():
    result = run_study("junk", metrics="surprise", size=125, p_in=0.04, p_out=0.002, **SMALL | {"graphs": 5})
    (row,) = result.rows("junk", rival="leiden")
    assert (result.answers[0].verdict, row["clusters"] > 40) == ("fooled", True)


def test_one_setting_is_enough_to_fool_a_metric():
    result = run_study("junk", metrics="modularity_density", **SMALL | {"more_settings": 1})
    assert [(row["verdict"], row["fooled_by"][:1]) for row in result.verdicts] == [
        ("resists", []),
        ("fooled", ["one_cluster"]),
    ]
    assert result.answers[0].verdict == "fooled"


def test_no_metric_is_blamed_where_the_blocks_cannot_be_found():
    result = run_study("junk", metrics="modularity_density", p_out=0.04, **SMALL)
    assert (result.answers[0].verdict, result.rows("junk")[0]["unrecovered"]) == ("inconclusive", 12)
    assert "reaches an AMI of 0.8" in result.tested
    assert "inconclusive" in result.html()
    regardless = run_study("junk", metrics="modularity_density", p_out=0.025, recoverable=0, **SMALL)
    assert regardless.rows("junk", rival="one_cluster")[0]["wins"] == 12


@pytest.mark.parametrize("graphs", [6, 12, 24, 200])
def test_error_rates_at_the_tolerated_share(graphs):
    p = Parameters()
    verdicts = np.array([judge_share(failures, graphs, p) for failures in range(graphs + 1)])
    chances = stats.binom.pmf(np.arange(graphs + 1), graphs, p.tolerated)
    assert 0 < chances[verdicts == "fooled"].sum() <= p.alpha / (len(RIVALS) * len(p.settings()))
    assert chances[verdicts == "resists"].sum() <= p.alpha


def test_the_stored_marks_hold_on_another_seed():
    stored = json.loads(MEASUREMENTS.read_bytes())["junk"]
    fresh = refresh.junk(rng=1, **SMALL | {"graphs": 6})
    assert len(fresh) > 20
    assert all(set(settings) <= set(stored[name]) for name, settings in fresh.items())
    assert not {"modularity", "description_length"} & stored.keys()


def test_a_model_with_no_structure_is_refused():
    with pytest.raises(InputError, match="p_in must exceed p_out"):
        run_study("junk", p_in=0.01)
