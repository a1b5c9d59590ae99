"""A study needs its folder and its name in one list, and the declarations agree with each other."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import pytest

import cbval
from cbval.core.workers import Workers
from cbval.generators import l_partition
from cbval.studies import STUDY_NAMES, load, run_study
from cbval.studies.advice import TASKS
from cbval.studies.context import Condition, Context
from cbval.studies.questions import Question
from cbval.studies.runner import conduct
from cbval.studies.study import Findings, Study, find_study


@pytest.fixture
def new_study(monkeypatch):
    """As if examples/lone_vertex were in cbval/studies, and named in STUDY_NAMES."""
    monkeypatch.setattr(cbval.studies, "__path__", [*cbval.studies.__path__, str(Path(__file__).with_name("examples"))])
    STUDY_NAMES.append("lone-vertex")
    yield
    STUDY_NAMES.remove("lone-vertex")
    sys.modules.pop("cbval.studies.lone_vertex", None)


@pytest.mark.usefixtures("new_study")
def test_a_new_study_is_run_saved_and_drawn(cli, tmp_path):
    assert "graphs = 100" in cli("validate", "lone-vertex", "--list").out
    run = cli("validate", "lone-vertex", "--quick", "--metrics", "modularity,cpm", "--jobs", 1, "--out", tmp_path)
    assert (run.status, "1 of 1 checks" in run.out) == (0, True)
    assert (tmp_path / "lone_vertex.csv").read_text() == "metric,worse\nmodularity,20\ncpm,0\n"
    assert load(tmp_path)["lone-vertex"].summary == "These notice it: modularity."
    assert 'href="lone-vertex.html#cpm"' in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert 'id="cpm"' in (tmp_path / "lone-vertex.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("new_study")
def test_a_new_study_is_part_of_the_audit():
    found = cbval.audit("coverage", beside=[], studies=["lone-vertex"], parameters={"max_vertices": 3, "examples": 1})
    assert found.behaviour["lone_vertex"]["verdict"] == "notices"
    assert found["parameters"]["lone-vertex"] == {"graphs": 50}
    assert "As one vertex leaves" in found.html()


def test_the_subjects_may_be_algorithms():
    @dataclass(frozen=True)
    class Parameters:
        graphs: int = 5

    class Tables(TypedDict):
        accuracy: list

    def draw(graphs, rng):
        return [l_partition([5, 5], 1, 0, rng=rng) for _ in range(graphs)]

    def measure(samples, algorithms):
        return [
            {each.__name__: list(each(sample.graph)) == list(sample.labels) for each in algorithms}
            for sample in samples
        ]

    def run(p, context):
        (batches,) = context.in_batches("graphs", [Condition(("cliques",), draw, p.graphs, batch_size=2)], measure)
        rows = [row for batch in batches for row in batch]
        verdicts = [
            {"metric": name, "setting": "cliques", "verdict": "exact" if all(row[name] for row in rows) else "errs"}
            for name in rows[0]
        ]
        return Findings({"accuracy": rows}, [], verdicts)

    def halves(graph):
        return [vertex // 5 for vertex in range(graph.n)]

    def one_cluster(graph):
        return [0] * graph.n

    study = Study(
        name="accuracy",
        title="Accuracy",
        defaults=Parameters(),
        run=run,
        tables=Tables,
        questions=[Question(key="exact", text="Exact", where={}, looks={"exact": ("✓", "exact", "good")})],
        summary=lambda p, result: f"Exact: {result.having('exact', 'exact')}",
        method=lambda p, result: [],
    )
    facts = {name: {"family": "algorithm"} for name in ("halves", "one_cluster")}
    context = Context("accuracy", 0, [halves, one_cluster], Workers(1))
    result = conduct(study, study.defaults, context, facts, quick=False, command="")
    assert (result.summary, len(result.rows("accuracy"))) == ("Exact: ['halves']", 5)
    assert "errs" in result.text()


def test_the_declarations_agree():
    studies = [find_study(name) for name in STUDY_NAMES]
    assert [study.name for study in studies] == STUDY_NAMES
    files = [file for study in studies for file in study.file_names()]
    assert len(files) == len(set(files))
    for study in studies:
        for changes, quick in (({}, True), (study.audit or {}, False), (study.quick_audit, True)):
            study.parameters(changes, quick=quick)
        for plot in study.plots:
            (row_type,) = study.tables.__annotations__[plot.table].__args__
            named = {plot.panel, plot.x, plot.fitted, *plot.y, *plot.by, *plot.deviation, *plot.where, *plot.first_of}
            assert named - {""} <= row_type.__annotations__.keys()
    looks = {question.key: question.looks for study in studies for question in study.questions}
    for task in TASKS:
        assert all(verdict in looks[key] for key, verdict, _ in (*task.requirements, *task.cautions))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"libraries": "netwrkx"}, "Did you mean 'networkx'"),
        ({"largest": -1}, "at least 0"),
        ({"hub_ratio": float("nan")}, "must be finite"),
        ({"size-bias.mean_degree": 100}, "too few pairs"),
    ],
)
def test_a_bad_parameter_is_refused_before_another_study_spends_time(change, message):
    def progress(stage, done, total):
        assert not stage.startswith("recovery")

    with pytest.raises(cbval.InputError, match=message):
        cbval.validate(parameters={"size-bias.graphs": 5} | change, progress=progress)


def test_a_result_describes_itself():
    result = run_study("resolution-limit", metrics=["modularity", "cpm"], max_cliques=16, clique_sizes=3)
    assert repr(result) == "<StudyResult resolution-limit: full, seed 0, tables resolution_limits, resolution_curves>"
    assert "pairs win from 10 cliques" in result.text()
    assert result.to_frame()["verdict"].tolist() == ["limit", "splits_cliques"]
    assert len(result.plot().axes) == 2
    with pytest.raises(cbval.InputError, match="Did you mean 'resolution_curves'"):
        result.to_frame("resolution_curve")
