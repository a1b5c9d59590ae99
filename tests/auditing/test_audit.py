import json
import math
import sys
import zlib
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import cbval
from cbval import Graph, InputError
from cbval.verify.user_metric import as_metric, prefers_shuffled

#: The least that each study accepts, for tests of everything but the verdicts.
TINY = {
    "max_vertices": 3,
    "examples": 1,
    "graphs": 5,
    "single-level.max_clusters": 7,
    "steps": 5,
    "searches": 1,
    "shapes": [(60, 2)],
    "null.vertices": 30,
    "more_settings": 0,
    "partitions": 12,
}
BRIEF = ["--quick", "--jobs", 1, "--set", "max_vertices=3", "--set", "examples=1", "--studies", "properties"]
BIAS = {"studies": ["single-level", "multi-level"], "beside": "cut_ratio", "quick": True}


def coverage(graph, labels):
    weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights
    return float(weights[labels[graph.edges[:, 0]] == labels[graph.edges[:, 1]]].sum()) / float(weights.sum())


def density_ratio(graph, labels):
    sizes = np.bincount(labels).tolist()
    inside, share = sum(math.comb(size, 2) for size in sizes), coverage(graph, labels)
    return 1 - ((1 - share) / (math.comb(graph.n, 2) - inside)) / (share / inside)


def seeded_noise(graph, labels):
    return zlib.crc32(graph.edges.tobytes() + labels.tobytes()) / 2**32


def verdicts(result):
    return [result["bias"][key]["verdict"] for key in ("cluster_count", "same_graph")]


def test_networkx_modularity():
    sizes = {"graphs": 20, "max_vertices": 4}
    result = cbval.audit(nx.community.modularity, studies=["multi-level"], quick=True, parameters=sizes)
    assert result.bias["same_graph"]["tipping_point"] == pytest.approx(13 / 95, abs=0.015)
    for name in ("monotonicity", "locality"):
        assert result.properties[name]["holds"] is False
        assert result.properties[name]["counterexample"]["vertices"] <= 10
    assert result.properties["scale_invariance"]["holds"]
    # Before 3.7, NetworkX divides by zero on a graph with no edges.
    assert result.properties["returns_number"]["holds"] == (tuple(map(int, nx.__version__.split(".")[:2])) >= (3, 7))
    assert result.failed_checks == []


def test_coverage_favours_fewer_in_either_direction():
    assert verdicts(cbval.audit(coverage, **BIAS)) == ["favours_fewer"] * 2
    assert verdicts(cbval.audit(lambda graph, labels: -coverage(graph, labels), False, **BIAS)) == ["favours_fewer"] * 2


def test_a_wrong_direction_is_pointed_out():
    sizes = {"max_vertices": 3, "examples": 1, "intensities": (0.1, 0.2)}
    result = cbval.audit(coverage, False, beside=[], studies=["perturbation"], quick=True, parameters=sizes)
    assert "direction reversed" in result.behaviour["perturbation"]["summary"]


def test_a_density_ratio_is_cleared_only_within_the_stated_range():
    result = cbval.audit(density_ratio, **BIAS, parameters={"single-level.graphs": 350})
    assert verdicts(result) == ["negligible", "follows"]
    assert result.behaviour["tipping_point_shift"]["verdict"] == "towards_more"
    # So a bias beyond 50 clusters, or on weighted graphs alone, is outside what was claimed.
    across, on_one = (result.bias[key]["tested"] for key in ("cluster_count", "same_graph"))
    assert "unweighted block models of 300 vertices in 5 to 25 clusters" in across
    assert "unweighted block models of 2, 4 and 16 communities" in on_one
    assert result["protocol"] == 2
    for shown in (" ".join(str(result).split()), result.html()):
        assert all(words in shown for words in (across, on_one, "cbval protocol 2"))


@pytest.mark.parametrize(
    "function",
    [
        nx.conductance,
        lambda graph, labels: -coverage(graph, labels),
        lambda truth, predicted: np.sum(truth != predicted),
    ],
)
def test_the_direction_is_asked_for_if_shuffled_labels_score_higher(function, monkeypatch):
    monkeypatch.setattr("cbval.auditing.run_study", pytest.fail)
    with pytest.raises(InputError, match=r"Is lower better.*higher_is_better=False"):
        cbval.audit(function)


def test_either_answer_lets_the_audit_go_on_and_is_in_its_command(cli, script):
    path = script("import networkx\ndef leak(G, S):\n    return networkx.conductance(G, S)\n")
    asked = cli("audit", path, *BRIEF)
    assert (asked.status, "--lower-is-better, or --higher-is-better" in asked.err) == (2, True)
    for flag in ("--lower-is-better", "--higher-is-better"):
        assert flag in json.loads(cli("audit", path, *BRIEF, flag, "--json").out)["command"]


def test_a_score_with_no_direction_is_seldom_asked_for_one():
    """Its rank among 20 shuffles is uniform in each of 5 samples, which gives 3,003 alarms in 21 ** 5, or 0.07%."""
    rng = np.random.default_rng(0)
    noise = as_metric(lambda graph, labels: rng.random()).compute
    assert sum(prefers_shuffled(noise) for _ in range(100)) <= 2


def test_noise_is_not_called_biased():
    result = cbval.audit(seeded_noise, **BIAS)
    assert set(verdicts(result)) <= {"indifferent", "inconclusive"}
    assert (result.properties["determinism"]["holds"], result.properties["permutation_invariance"]["holds"]) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    "metric",
    [lambda graph, labels: 1, lambda graph, labels: math.inf if graph.n > 4 else 1 / (graph.n - 2)],
    ids=["constant", "infinite"],
)
def test_every_study_takes_a_degenerate_metric(metric, tmp_path):
    result = cbval.audit(metric, beside="coverage", quick=True, parameters=TINY)
    assert {each["verdict"] for each in result.bias.values()} <= {"negligible", "indifferent", "inconclusive"}
    assert {"recovery", "null", "junk", "resolution_limit", "perturbation", "redundancy"} < result.behaviour.keys()
    assert result.behaviour["recovery"]["verdict"] == "misses"
    assert "Audit of your_lambda" in result.write(tmp_path).read_text(encoding="utf-8")
    assert {f"{name}.html" for name in result.studies} < {path.name for path in tmp_path.iterdir()}


def test_a_comparison_metric():
    def purity(truth, predicted):
        return sum(np.bincount(truth[predicted == cluster]).max() for cluster in set(predicted)) / len(truth)

    result = cbval.audit(
        purity, bounds=(0, 1), beside="rand", quick=True, parameters={"labelings": 10, "chance_labelings": 10}
    )
    assert verdicts(result)[0] == "favours_more"
    assert {name for name, each in result.properties.items() if each["holds"]} == cbval.metrics.METRICS["purity"].has
    assert "Counterexamples" in result.html()


def test_a_zero_with_rounding_in_it_is_not_refused():
    assert as_metric(lambda graph, labels: 1e-17 * (graph.n == 6)).kind == "global"


def test_a_metric_with_no_score_is_not_tested_for_richness_and_needs_no_company():
    result = cbval.audit(lambda graph, labels: None, beside=[], quick=True, parameters={"max_vertices": 3})
    assert result.properties["richness"]["verdict"] == "untested"
    assert list(result.studies["properties"].metrics) == ["your_lambda"]
    assert "locality" not in str(result)


def test_a_random_metric_is_not_blamed_for_more():
    rng = np.random.default_rng(0)
    result = cbval.audit(lambda graph, labels: rng.random(), studies=[], quick=True, parameters={"max_vertices": 3})
    assert [name for name, each in result.properties.items() if each["holds"] is False] == ["determinism"]


@pytest.mark.parametrize(
    ("function", "form", "kind"),
    [
        (nx.community.modularity, "networkx", "global"),
        (nx.conductance, "community", "local"),
        (lambda G, communities: len(communities), "networkx", "global"),
        (lambda G, labels: len(labels), "labels", "global"),
        (lambda a, b: a.number_of_edges() / len(b), "networkx", "global"),
        (lambda graph, labels: dict(enumerate(np.bincount(labels))), "labels", "local"),
        (lambda graph, labels: Fraction(1, 2), "labels", "global"),
        (lambda y_true, y_pred: 0, "comparison", "comparison"),
        (lambda a, b: np.corrcoef(a, b)[0, 1], "comparison", "comparison"),
    ],
)
def test_the_form_is_detected(function, form, kind):
    metric = as_metric(function)
    assert (metric.compute.form.name, metric.kind) == (form, kind)


def test_a_local_function_scores_like_the_built_in():
    expansion = as_metric(lambda G, S: nx.cut_size(G, S, weight="weight") / len(S), False, name="mine")
    graph = Graph(4, [(0, 1), (1, 2), (2, 1), (2, 3)], [1, 2, 3, 4])
    scores = cbval.score(graph, [1, 1, 0, 2], [expansion, "expansion"])
    assert scores.per_cluster["mine"].tolist() == scores.per_cluster["expansion"].tolist() == [9, 2.5, 4]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((3,), {}, "must be a function"),
        ((lambda graph: 0,), {}, "two arguments"),
        ((coverage,), {"bounds": (1, 0)}, "the lower first"),
        ((coverage,), {"kind": "globl"}, "Did you mean 'global'"),
        ((coverage,), {"kind": "global", "form": "community"}, "cannot have the form"),
        ((coverage,), {"beside": "purity"}, "cannot stand beside"),
        ((coverage,), {"studies": ["label-bias"]}, "no study 'label-bias'"),
        ((coverage,), {"parameters": {"junk.tries": 0}}, "tries must be at least"),
        ((lambda graph, labels: 1e-15 * coverage(graph, labels),), {}, "Rescale it"),
        ((lambda graph, labels: 0.5 ** len(graph.edges),), {}, "its logarithm"),
        ((lambda graph, labels: 1e300,), {}, "Rescale it"),
        (("conductance", True), {}, "cannot be changed"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    with pytest.raises(InputError, match=message):
        cbval.audit(*arguments, **options)


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Write a file with a name of its own, since a module is imported once."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text):
        path = tmp_path / f"metric_{zlib.crc32(bytes(tmp_path))}.py"
        path.write_text(text)
        return path

    return write


def test_a_file_that_prints_and_changes_its_input_works_in_workers(cli, script, tmp_path):
    path = script(
        "print('banner')\n"
        "def first(graph, labels):\n"
        "    print('noise')\n"
        "    own = labels[0]\n"
        "    size = int((labels == own).sum())\n"
        "    labels[:] = 0\n"
        "    return -size\n"
    )
    alone = cli("audit", path, *BRIEF, "--json", "--html", tmp_path / "audit.html")
    assert alone.status == 0
    assert json.loads(alone.out)["properties"]["permutation_invariance"]["holds"] is False
    assert "It breaks permutation_invariance" in (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert cli("audit", path, *BRIEF, "--json", "--jobs", 2).out == alone.out


def test_a_metric_that_always_raises_gets_a_finding_and_no_verdict(cli, script, tmp_path):
    path = script("def broken(graph, labels):\n    raise SystemExit('<b>\\x1b[2J')\n")
    run = cli("audit", f"{path}:broken", *BRIEF[:-2], "--out", tmp_path / "report")
    assert run.status == 3
    assert r"edges none; clusters {0} -> raised SystemExit: <b>\x1b[2J" in run.out
    assert "SystemExit: &lt;b&gt;" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ("def a(graph, labels): ...\ndef b(graph, labels): ...", "", "It defines: a, b."),
        ("def score(graph, labels): ...", ":scor", "Did you mean 'score'"),
        ("x = 1", ":x", "not a function"),
        ("def (", ":f", "SyntaxError"),
    ],
)
def test_a_bad_target_gets_one_message(cli, script, text, suffix, message):
    run = cli("audit", f"{script(text)}{suffix}")
    assert run.status == 2
    assert message in run.err


def test_another_report_is_not_overwritten(cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert cli("audit", "modularity", "--out", tmp_path).status == 2
    assert (tmp_path / "index.html").read_text() == "mine"


def test_an_audit_replaces_only_one_that_it_repeats(tmp_path, monkeypatch):
    def audit(metric, **options):
        options = {"studies": [], "quick": True, **options}
        return cbval.audit(metric, beside=[], parameters={"max_vertices": 3, "examples": 1}, out=tmp_path, **options)

    audit("coverage", studies=["resolution-limit"])
    with monkeypatch.context() as patched:
        patched.setattr("cbval.auditing.run_study", pytest.fail)
        for metric, studies in (("cpm", ["resolution-limit"]), ("coverage", [])):
            with pytest.raises(InputError, match="holds an audit of coverage"):
                audit(metric, studies=studies)
    audit("cpm", quick=False, overwrite=True)
    assert not (tmp_path / "resolution-limit.html").exists()
    with pytest.raises(InputError, match="never replaces"):
        audit("cpm", overwrite=True)
    assert json.loads((tmp_path / "audit.json").read_bytes())["quick"] is False


def test_a_quick_audit_does_not_replace_the_page_of_a_full_one(cli, tmp_path):
    page, full = tmp_path / "audit.html", [each for each in BRIEF if each != "--quick"]
    for options in (BRIEF, BRIEF, full):
        assert cli("audit", "coverage", *options, "--html", page).status == 0
    before, refused = page.read_bytes(), cli("audit", "coverage", *BRIEF, "--html", page)
    assert (refused.status, "not from a quick run" in refused.err, page.read_bytes()) == (2, True, before)
    assert cli("audit", "coverage", *BRIEF, "--html", page, "--overwrite").status == 0


def test_an_audit_describes_itself():
    found = cbval.audit(
        coverage, beside="cpm", studies=["resolution-limit"], quick=True, parameters={"max_vertices": 3}
    )
    assert repr(found) == "<Audit of your_coverage: properties, resolution-limit>"
    assert "always merges" in str(found)
    assert found.to_frame().loc["Resolution limit"].tolist() == ["always merges", "not judged"]
    assert len(found.plot("resolution-limit").axes) == 2
