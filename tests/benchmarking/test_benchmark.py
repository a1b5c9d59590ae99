"""Benchmarks of algorithms whose merits and flaws are known, run for real in other processes."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import stats

import cbval
from cbval.analysis.algorithms import BENCHMARKED
from cbval.benchmarking import conclusions, design
from cbval.benchmarking.entrants import entrants
from cbval.benchmarking.isolation import Sandbox
from cbval.benchmarking.trials import Run, disconnected
from cbval.core.partition import Cover, as_partition
from cbval.io.output import PAGE

TINY = {"quick": True, "models": "blocks", "mixings": 0.1, "vertices": 120, "replicates": 2, "sizes": []}


@pytest.fixture
def short_audit(monkeypatch):
    monkeypatch.setattr(design, "_PROBES", ((8, 3),))
    monkeypatch.setattr(design, "_QUICK", replace(design._QUICK, probes=1, rings=(4,), network_runs=2))


def in_runs(graph):
    return [vertex // 25 for vertex in graph]


def components(graph):
    return nx.connected_components(graph)


@pytest.fixture(scope="module")
def result():
    algorithms = ["leiden", "label_propagation", "leiden", in_runs]
    return cbval.benchmark(algorithms, quick=True, models="LFR", mixings=[0.1, 0.55], replicates=12, sizes=[200])


def better(result, first, second, on="all planted graphs"):
    return next(each.better for each in result.comparisons if (each.first, each.second, each.on) == (first, second, on))


def test_leiden_beats_label_propagation_only_at_high_mixing(result):
    assert min(result.algorithms[name].curves[0].mean for name in ("leiden", "label_propagation")) > 0.95
    assert better(result, "leiden", "label_propagation", "mixing from 0.55") == "leiden"
    assert better(result, "leiden", "label_propagation", "mixing up to 0.1") is None


def test_vertex_numbers_tell_nothing(result):
    assert abs(result.algorithms["in_runs"].mean_ami) < 0.01
    for plan in design.plans(design.design(quick=True, models=list(design.PLANTED), mixings=0.1, replicates=2), {}):
        if plan.stage in ("accuracy", "ring") and (made := plan.make(0))[0].graph.n > 100:
            labelled, (shown,) = made
            truth = labelled.truth.codes[shown.original]
            assert abs(cbval.compare(truth, np.arange(len(truth)) // 25, "ami")["ami"]) < 0.06
            assert shown.graph.edges.tolist() == sorted(shown.graph.edges.tolist())
            before = cbval.score(labelled.graph, labelled.truth.codes, "coverage")["coverage"]
            assert cbval.score(shown.graph, truth, "coverage")["coverage"] == pytest.approx(before)


def test_two_copies_are_not_different(result):
    assert {each.better for each in result.comparisons if (each.first, each.second) == ("leiden", "leiden_2")} == {None}
    assert "Against leiden_2: no difference shown" in " ".join(result.text().split())


def test_a_verdict_follows_its_interval(result):
    for each in result.comparisons:
        assert (each.better is None) == (each.low <= 0 <= each.high) == (each.adjusted_p > result.alpha)


def test_each_folder_keeps_its_own_helper_and_few_graphs_decide_nothing(tmp_path, monkeypatch, short_audit):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for version, labels in (("old", "[0] * len(g)"), ("new", "list(g)")):
        (tmp_path / version).mkdir()
        (tmp_path / version / "same_name.py").write_text(f"def labels(g): return {labels}")
        (tmp_path / version / f"{version}_version.py").write_text("import same_name\nf = lambda g: same_name.labels(g)")
    result = cbval.benchmark({each: f"{tmp_path / each / each}_version.py:f" for each in ("old", "new")}, **TINY)
    assert [each.curves[0].clusters for each in result.algorithms.values()] == [1, 120]
    assert "too few graphs to tell" in " ".join(result.text().split())


def test_a_time_is_not_that_of_the_calls_that_happened_to_finish():
    slow, fast = Run("a", "g", failure="timed out"), Run("a", "g", seconds=1.0)
    assert np.isnan(conclusions._median_seconds([slow, slow, fast]))
    assert conclusions._median_seconds([slow, replace(fast, seconds=3.0), fast]) == 3


def test_a_quick_run_keeps_the_exports_of_a_full_one(result, tmp_path):
    full, table = replace(result, quick=False, comparisons=result.comparisons[:3]), tmp_path / "table.csv"
    result.save(table, "comparisons")
    result.save(table)
    full.save(table, "comparisons")
    kept = table.read_bytes()
    with pytest.raises(cbval.InputError, match="not from a quick run"):
        result.save(table)
    assert table.read_bytes() == kept
    result.save(table, overwrite=True)
    assert table.read_bytes() != kept


def test_to_find_no_clusters_is_not_to_return_a_disconnected_one():
    assert not len(disconnected(cbval.Graph(3, [(0, 1)]), Cover(np.arange(3), np.zeros(3, int), range(1))))


def test_the_audit_tells_the_flaws_apart(result):
    def found(name):
        return {flaw for flaw, each in result.algorithms[name].audit.items() if each.verdict == "found"}

    assert found("leiden") == {"noise", "merges", "seeds"}
    assert found("in_runs") == {"noise", "merges", "order", "disconnected"}
    # Modularity ties at 8 triangles, and prefers pairs from 9.
    assert result.algorithms["leiden"].audit["merges"].case.graph in [f"a ring of {k} cliques of 3" for k in (8, 10)]
    case = result.algorithms["in_runs"].audit["disconnected"].case
    assert not all(nx.is_connected(nx.Graph(case.edges).subgraph(each)) for each in case.clusterings[0])


def test_its_forms(result):
    assert result.to_frame().loc["leiden", "Mean AMI"] == result.algorithms["leiden"].mean_ami
    assert result.plot().axes[0].lines[0].get_xdata() == pytest.approx([0.1, 0.55], abs=0.01)
    assert len(result.plot("order").axes) == 1
    [(graph, seed)] = result.inputs("a ring of 4 cliques of 3")
    assert nx.is_isomorphic(graph, nx.ring_of_cliques(4, 3))
    assert seed > 0


def test_all_the_comparisons_together_keep_their_level(monkeypatch):
    monkeypatch.setattr(conclusions, "_RESAMPLES", 99)
    d = design.design(quick=True, models="LFR", mixings=[0.1, 0.5], replicates=12)
    plans = [plan for plan in design.plans(d, {}) if plan.stage == "accuracy"]
    rng = np.random.default_rng(0)

    def any_difference(advantage):
        hardness = {plan.name: rng.random() for plan in plans}
        runs = {
            name: {graph: Run(name, graph, ami=each + gain + rng.normal(0, 0.05)) for graph, each in hardness.items()}
            for name, gain in (("a", advantage), ("b", 0), ("c", 0))
        }
        found = conclusions.differences(conclusions.scopes(d, plans, runs), runs, 0.2, int(rng.integers(2**31)))
        return any(each.better for each in found)

    assert sum(any_difference(0) for _ in range(60)) <= stats.binom.isf(0.001, 60, 0.2)
    assert all(any_difference(0.1) for _ in range(3))


def test_disconnected_clusters_of_a_cover():
    rng = np.random.default_rng(0)
    for seed in range(20):
        graph = nx.gnm_random_graph(12, 16, seed=seed)
        members = [rng.choice(12, size, replace=False) for size in (1, 2, 5, 8, 11)]
        cover = Cover(np.concatenate(members), np.repeat(range(5), [1, 2, 5, 8, 11]), range(5))
        expected = [place for place, each in enumerate(members) if not nx.is_connected(graph.subgraph(each))]
        assert disconnected(cbval.Graph(12, list(graph.edges)), cover).tolist() == expected


def test_covers_and_networks_of_ones_own(short_audit):
    def overlapping(graph):
        return [*nx.connected_components(graph), set(graph)]

    def partial(graph):
        return [max(nx.connected_components(graph), key=len)]

    graph = nx.relabel_nodes(nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(3)), "v{}".format)
    truth = {f"v{vertex}": vertex < 5 for vertex in range(7)}
    networks = {"parts": (graph, truth), "nested": (graph, overlapping(graph))}
    result = cbval.benchmark([overlapping, partial, components], networks=networks, **TINY)
    assert (result.index, result.algorithms["overlapping"].mean_ami) == ("omega", None)
    scores = {name: [point.mean for point in each.networks] for name, each in result.algorithms.items()}
    assert [flaw for flaw, each in result.algorithms["components"].audit.items() if each.count] == ["merges"]
    assert scores["components"][0] == scores["overlapping"][1] == 1
    assert scores["partial"][0] == pytest.approx(cbval.compare([0] * 5 + [1, 1], [0] * 5 + [1, 2], "ari")["ari"])
    assert "judged by omega" in " ".join(result.text().split())


def test_a_hang_or_a_crash_costs_one_graph(tmp_path):
    def fragile(graph):
        if len(graph) == 1:
            helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(99)"])
            (tmp_path / "pid").write_text(str(helper.pid))
            sum(range(10**15))  # Compiled code, which no signal handler or thread can interrupt.
        if len(graph) == 2:
            os._exit(7)
        return [0] * len(graph)

    (entrant,), box = entrants(fragile), Sandbox()
    hung, crashed, fine = (box.run(entrant, cbval.Graph(n, []), 1, 1.5 if n == 1 else 60) for n in (1, 2, 3))
    box.stop()
    assert (hung.failure, crashed.failure, fine.failure) == ("timed out", "crashed", "")
    assert "status 7" in crashed.detail
    helper = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(helper) or psutil.Process(helper).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("name", ["louvain", "infomap"])
def test_the_built_in_algorithms_use_weights(name):
    pytest.importorskip("infomap" if name == "infomap" else "networkx")
    edges = list(nx.complete_graph(8).edges)
    graph = cbval.Graph(9, edges, [50 if u % 2 == v % 2 else 1 for u, v in edges])
    found = as_partition(BENCHMARKED[name](graph, 1, 1.0), graph)
    assert cbval.compare([0, 1] * 4 + [2], found, "ari")["ari"] == 1


def test_an_algorithm_that_always_hangs_is_given_up(short_audit):
    result = cbval.benchmark({"stuck": lambda graph: time.sleep(99)}, **TINY, timeout=0.1)
    assert [run.failure for run in result.runs] == ["timed out"] * 2 + ["not run"] * 6
    assert result.algorithms["stuck"].audit["noise"].verdict == "untested"
    assert "No algorithm returned" in result.html()


FAULTY = """
import sys
def raises(graph):
    print("chatter")
    if len(graph) > 100:
        raise ValueError("<b>too large</b>")
    return [0] * len(graph)
def exits(graph):
    sys.exit(0)
def nothing(graph):
    pass
"""


def test_the_command_reports_failures_and_goes_on(cli, tmp_path, monkeypatch, short_audit):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "faulty_algorithms.py").write_text(FAULTY)
    (tmp_path / "pair.txt").write_text("a b\nb c\na c\nc d\nd e\ne f\nd f\n")
    (tmp_path / "truth.txt").write_text("a x\nb x\nc x\nd y\ne y\nf y\n")
    own = [f"faulty_algorithms.py:{name}" for name in ("raises", "exits", "nothing")]
    small = ["--quick", "--models", "blocks", "--mixings", "0.1", "--replicates", "2", "--sizes", "200", "--jobs", "1"]
    network = ["--network", "pair.txt", "--truth", "truth.txt"]
    run = cli("benchmark", "leiden", *own, *small, *network, "--json", "--out", "out", "--export", "table.csv")
    saved = json.loads(run.out)
    assert run.status == 0
    assert {name: round(each["mean_ami"], 1) for name, each in saved["algorithms"].items()} == {
        "leiden": 1,
        "raises": 0,
        "exits": 0,
        "nothing": 0,
    }
    assert saved["algorithms"]["leiden"]["networks"][0]["mean"] == 1
    assert {(each["algorithm"], each["failure"], each["detail"]) for each in saved["findings"]} == {
        ("raises", "raised", "ValueError: <b>too large</b> (faulty_algorithms.py, line 6)"),
        ("exits", "raised", "SystemExit: 0 (faulty_algorithms.py, line 9)"),
        ("nothing", "no clustering", "It returned None."),
    }
    assert "&lt;b&gt;too large" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert not list(tmp_path.rglob(".cbval-progress"))
    # The table of the means counts only the failures that entered them.
    assert pd.read_csv("table.csv", index_col=0).loc["exits", "Failures"] == 2

    (tmp_path / "out" / "benchmark.json").write_text(json.dumps(saved | {"quick": False}))
    assert "holds a full benchmark" in cli("benchmark", "leiden", *small, "--out", "out").err
    PAGE.write(tmp_path / "full.html", "<html>\n<title>Benchmark of clustering algorithms · cbval</title>")
    assert "not from a quick run" in cli("benchmark", "leiden", *small, "--html", "full.html").err
    (tmp_path / "out" / "runs.csv").write_text("mine")
    assert "would overwrite" in cli("benchmark", "leiden", "--out", "out").err


INTERRUPTING = """
import os, pathlib, random
def counted(graph):
    with open("calls", "a") as calls:
        calls.write(".")
    if len(pathlib.Path("calls").read_text()) == 12:
        os.kill(os.getppid(), {signal})
    return [random.randrange(3) for _ in graph]
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    (tmp_path / "interrupting.py").write_text(INTERRUPTING.format(signal=int(signal.SIGKILL)))
    arguments = ["benchmark", "interrupting.py", "--quick", "--models", "blocks", "--replicates", "3", "--sizes", "[]"]
    arguments += ["--jobs", "1", "--json"]
    assert subprocess.run([sys.executable, "-m", "cbval", *arguments]).returncode == -signal.SIGKILL
    (journal,) = (tmp_path / ".cbval-progress").iterdir()
    with journal.open("a") as lines:
        lines.write('\n{"code": "cut sh')
    monkeypatch.setattr(design, "_PROBES", ())
    resumed, fresh = (json.loads(cli(*arguments).out) for _ in range(2))
    assert (resumed["resumed"], fresh["resumed"]) == (11, 0)
    assert len((tmp_path / "calls").read_text()) == 12 + (25 - 11) + 25
    assert resumed["algorithms"]["counted"]["curves"] == fresh["algorithms"]["counted"]["curves"]


def test_edited_code_is_not_resumed(tmp_path, short_audit):
    def interrupt(stage, done, total):
        if "audit" in stage:
            raise KeyboardInterrupt

    (tmp_path / "edited_helper.py").write_text("SIZE = 10\n")
    (tmp_path / "edited.py").write_text("import edited_helper\ndef f(g): return [v // edited_helper.SIZE for v in g]")
    algorithms = ["leiden", str(tmp_path / "edited.py")]
    with pytest.raises(KeyboardInterrupt):
        cbval.benchmark(algorithms, **TINY, checkpoint=tmp_path, progress=interrupt)
    (tmp_path / "edited_helper.py").write_text("SIZE = 1000\n")
    result = cbval.benchmark(algorithms, **TINY, checkpoint=tmp_path)
    assert result.resumed == 3
    assert result.algorithms["f"].curves[0].clusters == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithms": "lieden"}, "Did you mean 'leiden'"),
        ({"algorithms": []}, "no algorithm"),
        ({"algorithms": [3]}, "a name or a function"),
        ({"models": "LRF"}, "Unknown model"),
        ({"mixings": [0.99]}, "from 0 to 0.95"),
        ({"mixings": "high"}, "that are numbers"),
        ({"replicates": 1}, "replicates"),
        ({"timeout": 0}, "timeout"),
        ({"alpha": 5}, "alpha"),
        ({"networks": {"path": (nx.path_graph(3), [0, 0, 0])}}, "path: Its truth has one class"),
        ({"networks": {"path": nx.path_graph(3)}}, "a pair"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(cbval.InputError, match=message):
        cbval.benchmark(**arguments)
