import json
import warnings

import networkx as nx
import numpy as np
import powerlaw
import pytest
from scipy import optimize, special, stats

import cbval
from cbval import InputError, generators, theory
from cbval.core.randomness import generator
from cbval.verify.degrees.histogram import Histogram
from cbval.verify.degrees.law import independent_error, law_exponent, law_samples
from cbval.verify.degrees.powerlaw import package_fit
from cbval.verify.degrees.tail import Tail, fit_tail, refits
from cbval.verify.degrees_calibration import judge_attachment
from cbval.verify.degrees_fit import fit_distribution

UNEQUAL = [0.8, 0.2], [[1, 0.5], [0.5, 1]]
THREE = [0.6, 0.3, 0.1], np.eye(3) * 0.8 + 0.2
STRICT = 1e-6


@pytest.mark.parametrize(
    ("model", "exponents"),
    [
        (([1], [[1]]), [3]),
        (([0.5, 0.5], [[0.2, 0.01], [0.01, 0.2]]), [3, 3]),
        (UNEQUAL, [10 / 3, 2.5]),
        (THREE, [3.235, 2.955, 2.5]),
        ((*THREE, "weighted"), [2.886, 3.113, 3.890]),
        (([0.5, 0.5], [[1, 0], [1, 0]]), [2.5, np.inf]),
        (([1, 0], [[1, 1], [1, 1]]), [3, np.nan]),
    ],
)
def test_predicted_exponents(model, exponents):
    assert theory.degree_exponents(*model) == pytest.approx(exponents, abs=6e-4, nan_ok=True)


def test_the_limiting_law():
    k = np.arange(1, 200_000)
    assert theory.degree_probability(k[3:50], 4, 3) == pytest.approx(40 / (k * (k + 1) * (k + 2))[3:50])
    chances = theory.degree_probability(k, 3, 4.5)
    assert (chances.sum(), chances @ k) == pytest.approx((1, 3 / (1 - 1 / 3.5)))
    assert chances[-1] * float(k[-1]) ** 4.5 == pytest.approx(3.5 * special.poch(3, 3.5), rel=1e-3)
    assert theory.degree_probability([2, 3, 4], 3, np.inf).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "discrete", "xmin", "alpha", "size"),
    [
        ("words", True, 7, 1.95, 2958),
        ("terrorism", True, 12, 2.37, 547),
        ("blackouts", False, 230_000, 2.27, 59),
        ("flares", False, 323, 1.79, 1711),
    ],
)
def test_published_fits(name, discrete, xmin, alpha, size):
    tail = fit_distribution(powerlaw.load_test_dataset(name), discrete=discrete, resamples=20).tail
    assert (tail.xmin, round(tail.alpha, 2), tail.size) == (xmin, alpha, size)


def package(values, discrete):
    options = {"estimate_discrete": False, "parameter_ranges": {"alpha": [1, 20]}, "verbose": 0}
    return powerlaw.Fit(values, discrete=discrete, **options)


@pytest.mark.parametrize("kind", ["attachment", "zipf", "lognormal"])
def test_the_fast_search_chooses_what_powerlaw_does(kind):
    values = {
        "attachment": lambda: generators.preferential_attachment(3000, 2, rng=0).graph.degrees(),
        "zipf": lambda: generator(0).zipf(3.5, 20_000),
        "lognormal": lambda: generator(0).lognormal(size=150),
    }[kind]()
    ours = fit_tail(Histogram.of(values), kind != "lognormal")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = package(values, ours.discrete)
        law = theirs.power_law
    assert ours.xmin == theirs.xmin
    assert (ours.alpha, ours.distance) == pytest.approx((law.alpha, law.D), abs=2e-4)


@pytest.mark.parametrize(("name", "discrete"), [("terrorism", True), ("blackouts", False)])
def test_likelihood_ratios_equal_those_of_the_unchanged_package(name, discrete):
    values = powerlaw.load_test_dataset(name)
    ours = fit_distribution(values, discrete=discrete, resamples=20).tail
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = powerlaw.Fit(values, discrete=discrete, xmin=ours.xmin, estimate_discrete=False, verbose=0)
        for other, ratio in ours.ratios.items():
            assert (ratio.log_ratio, ratio.p) == pytest.approx(
                theirs.distribution_compare("power_law", other), abs=2e-3
            )


def test_the_lognormal_never_wins_by_rounding():
    """The unchanged package gives it several units of log-likelihood on some true power laws."""
    rng = generator(1)
    for _ in range(25):
        data = Histogram.of(np.round(9.5 * (1 + rng.pareto(1.5, 2000))))
        *_, ratios = package_fit(data, fit_tail(data, True, 10))
        ratio = ratios["lognormal"].log_ratio
        logs = np.log(np.repeat(data.values, data.counts) / 9.5)
        # A lognormal bends down, so it gains nothing on data that vary more than a power law does.
        least = -0.3 if logs.std() > logs.mean() else -stats.chi2.isf(STRICT, 1) / 2
        assert least < ratio < 0.5


def test_a_hub_counts_in_full_against_the_exponential():
    values = np.append(1 + generator(0).pareto(2, 5000), 1e5)
    tail = fit_distribution(values, xmin=1, resamples=20).tail
    exact = stats.pareto.logpdf(values, tail.alpha - 1) - stats.expon.logpdf(values, 1, values.mean() - 1)
    assert tail.ratios["exponential"].log_ratio == pytest.approx(exact.sum(), abs=0.01)


def test_a_known_small_sample():
    values = np.repeat([1, 2, 3, 4, 6, 9, 14], [60, 15, 7, 4, 2, 1, 1])
    assert fit_distribution(values, xmin=1, resamples=20).tail.alpha == pytest.approx(2.33277, abs=1e-4)


def test_a_steep_tail_far_out_keeps_its_precision():
    values = np.floor(49.5 * (1 + generator(0).pareto(7, 5000)) + 0.5)
    exact = optimize.minimize_scalar(lambda a: np.log(special.zeta(a, 50)) + a * np.log(values).mean(), bounds=(2, 15))
    assert fit_distribution(values, xmin=50, resamples=20).tail.alpha == pytest.approx(exact.x, abs=1e-3)


@pytest.mark.parametrize(("xmin", "alpha"), [(3, 2.5), (1, 1.5), (4, 4.5)])
def test_resamples_follow_the_power_law(xmin, alpha):
    data = Histogram(np.array([xmin, xmin + 1.0]), np.array([10**6, 10**6]))
    (found,) = refits(data, Tail(xmin, alpha, 0, data.n, True), alpha, 1, False, generator(0))
    assert found.alpha == pytest.approx(alpha, abs=6 * (alpha - 1) / data.n**0.5)
    assert found.distance * data.n**0.5 < stats.kstwobign.isf(STRICT)


def test_the_bootstrap_holds_its_level_and_the_prediction_its_own():
    rng = generator(0)
    fits = [fit_distribution(1 + rng.pareto(1.5, 120), exponent=2.5, resamples=20, rng=rng) for _ in range(25)]
    assert sum(each.tail.p <= 0.1 for each in fits) <= stats.binom.isf(STRICT, 25, 0.1)
    assert sum(not each.prediction.consistent for each in fits) <= stats.binom.isf(STRICT, 25, 0.05)


def test_the_bootstrap_rejects_an_exponential_tail():
    tail = fit_distribution(generator(0).geometric(0.1, 5000), xmin=5, resamples=50).tail
    assert (tail.power_law, tail.p) == ("rejected", 1 / 51)
    assert tail.ratios["exponential"].log_ratio < 0
    assert max(tail.ratios[name].p for name in ("exponential", "truncated_power_law")) < STRICT


def test_block_model_degrees_are_no_power_law_and_not_the_attachment_law():
    fit = cbval.fit_degrees(generators.l_partition([10_000] * 2, 7e-4, 1e-4, rng=0).graph, resamples=20).overall
    assert fit.tail.power_law in ("rejected", "too narrow")
    assert not fit.law.fits


def test_one_graph_gets_an_interval_from_simulation():
    model = 4, *THREE, "weighted"
    found = judge_attachment(generators.preferential_attachment(5000, *model, rng=0), *model, references=19, rng=1)
    assert min(each.exponent.p for each in found.values()) > STRICT
    assert 0 < found[0].exponent.high - found[0].exponent.low < found[2].exponent.high - found[2].exponent.low < 2


@pytest.mark.parametrize(("m", "exponent"), [(1, 2.2), (4, 5.0)])
def test_the_law_is_recovered_with_its_error(m, exponent):
    samples = list(law_samples(20_000, m, exponent, 300, generator(0)))
    found, error = np.array([law_exponent(each, m) for each in samples]), independent_error(samples[0], m, exponent)
    assert found.mean() == pytest.approx(exponent, abs=6 * error / 300**0.5)
    assert found.std() == pytest.approx(error, rel=0.22)


@pytest.mark.parametrize("model", [([1], [[1]]), UNEQUAL, THREE])
def test_the_exact_law_gives_the_predicted_exponent_within_two_hundredths(model):
    samples = [generators.preferential_attachment(100_000, 4, *model, rng=seed) for seed in range(16)]
    degrees = [each.graph.degrees() for each in samples]
    for c, predicted in enumerate(theory.degree_exponents(*model)):
        found = [law_exponent(Histogram.of(d[each.labels == c]), 4) for d, each in zip(degrees, samples, strict=True)]
        assert np.mean(found) == pytest.approx(predicted, abs=0.02)


def test_calibration_passes_the_right_prediction_and_cannot_absorb_a_wrong_one():
    samples = [generators.preferential_attachment(15_000, 4, *UNEQUAL, rng=seed) for seed in range(20)]
    for found in judge_attachment(samples, 4, *UNEQUAL, references=20, rng=99).values():
        assert min(found.corrected_alpha.p, found.exponent.p, found.growth.p, found.fit_p) > STRICT
        assert found.bias < 0
    for found in judge_attachment(samples, 4, UNEQUAL[0], np.eye(2), references=20, rng=99).values():
        assert max(found.corrected_alpha.p, found.exponent.p, found.growth.p, found.fit_p) < 1e-3


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([], "there are 0"),
        ([0] * 100, "there are 0"),
        ([5, 5, 5, 5], "every degree is 5"),
        (range(1, 40), "there are 39"),
        ([1, 2, 3] * 50, "only 3 values"),
        ([1000, 1001, 1002, 1003, 1004] * 50, "no tail has an exponent"),
    ],
)
def test_no_estimate_comes_with_its_reason(values, reason):
    fit = fit_distribution(list(values), exponent=3)
    assert (fit.tail, fit.prediction) == (None, None)
    assert reason in fit.reason


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exponent": 1}, "between 1 and 20"),
        ({"exponent": "three"}, "between 1 and 20"),
        ({"exponent": [3, 3, 3]}, "3 exponents for 2 communities"),
        ({"exponent": {7: 3}}, "no community"),
        ({"xmin": 2.5}, "whole number"),
        ({"xmin": np.nan}, "positive"),
        ({"resamples": 3}, "at least 20"),
        ({"alpha": 0}, "alpha must be"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        cbval.fit_degrees(nx.path_graph(4), [0, 0, 1, 1], **options)


def test_covers_and_the_largest_communities():
    graph = nx.barabasi_albert_graph(400, 2, seed=0)
    report = cbval.fit_degrees(graph, [set(range(9)), set(range(300)), set(range(200, 400))], largest=2, resamples=20)
    assert ({label: fit.vertices for label, fit in report.communities.items()}, report.left_out) == (
        {1: 300, 2: 200},
        1,
    )


def test_strengths_are_fitted_only_on_request(cli, tmp_path):
    """The weights have a power-law tail, and the degrees have none."""
    edges = generators.l_partition([2000], 0.004, 0, rng=0).graph.edges
    weights = 1 + generator(0).pareto(1.2, len(edges))
    graph, plain = cbval.Graph(2000, edges, weights), cbval.fit_degrees(edges, resamples=20)
    degrees, strengths = cbval.fit_degrees(graph, resamples=20), cbval.fit_degrees(graph, weight="weight", resamples=20)
    assert (degrees.weighted, degrees.overall.tail) == (False, plain.overall.tail)
    assert degrees.overall.tail.power_law in ("rejected", "too narrow")
    assert strengths.weighted
    assert strengths.overall.tail.alpha == fit_distribution(graph.degrees(), resamples=20).tail.alpha
    assert "strengths" in strengths.summary()

    np.savetxt(tmp_path / "g.edges", np.column_stack([edges, weights]), ["%d", "%d", "%.17g"])
    for flags, expected in (([], degrees), (["--strengths"], strengths), (["--weight", 3], strengths)):
        found = json.loads(cli("degrees", tmp_path / "g.edges", "--resamples", 20, "--json", *flags).out)
        assert found["weighted"] == expected.weighted
        assert found["overall"]["tail"]["alpha"] == pytest.approx(expected.overall.tail.alpha)
    assert cli("degrees", tmp_path / "g.edges", "--strengths", "--unweighted").status == 2


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_parallel_edges_in_cbvals_own_files_count(cli, tmp_path, release):
    graph, path = generators.preferential_attachment(500, 4, rng=0).graph, tmp_path / "g.edges"
    merged = graph.merged()
    if release == "this":
        cbval.io.write_graph(tmp_path / "g", graph)
    else:
        header = f"Nodes: 500 Edges: {len(merged.edges)}\ncbval edge list, format 1"
        np.savetxt(path, np.column_stack([merged.edges, merged.weights]), "%d", header=header)
    expected = cbval.fit_degrees(graph, resamples=20).overall.law
    assert cbval.fit_degrees(graph.simple(), resamples=20).overall.law != expected
    assert cbval.fit_degrees(cbval.io.read_graph(path), resamples=20).overall.law == expected
    found = json.loads(cli("degrees", path, "--resamples", 20, "--json").out)
    assert (found["weighted"], found["overall"]["law"]) == (False, vars(expected))


def test_whole_weights_in_cbvals_own_files_are_not_parallel_edges(tmp_path):
    ring = cbval.Graph(60, [(v, (v + 1) % 60) for v in range(60)], range(1, 61))
    cbval.io.write_graph(tmp_path / "ring", ring)
    assert cbval.fit_degrees(cbval.io.read_graph(tmp_path / "ring.edges")).overall.reason == "every degree is 2"


def test_a_report_gives_its_numbers_as_frames_and_its_tails_as_a_figure():
    sample = generators.preferential_attachment(1000, 3, rng=0)
    report = cbval.fit_degrees(sample.graph, np.arange(1000) < 990, exponent=3, resamples=20)
    fit, tails = report.overall, report.to_frame()
    assert tails.loc["all vertices", ["Alpha", "Alpha low", "p"]].tolist() == [fit.tail.alpha, fit.tail.low, fit.tail.p]
    assert tails["Power law"].tolist().count("no estimate") == 1
    assert report.to_frame("ratios")["Exponential p"].iloc[0] == fit.tail.ratios["exponential"].p
    assert report.to_frame("law")["Exponent"].iloc[0] == fit.law.exponent
    assert report.to_frame("predictions")["p as a pure tail"].iloc[0] == fit.prediction.tail_p
    assert fit.to_frame().loc["all vertices", "xmin"] == fit.tail.xmin
    assert fit.plot().axes[0].get_xlabel() == "degree"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    sample, folder = generators.preferential_attachment(8000, 3, *UNEQUAL, rng=0), tmp_path_factory.mktemp("degrees")
    np.savetxt(folder / "g.edges", np.column_stack([sample.graph.edges, np.ones(24_000)]), "%d")
    (folder / "g.labels").write_text("".join(f"{v} {['<a>', 'b'][c]}\n" for v, c in enumerate(sample.labels)))
    return folder / "g.edges", folder / "g.labels"


def test_the_command_tests_a_prediction_per_community(cli, files, tmp_path):
    page = tmp_path / "page.html"
    run = cli(
        "degrees", *files, "--exponent", "3.333,2.5", "--alpha", 1e-3, "--resamples", 20, "--json", "--html", page
    )
    result = json.loads(run.out)
    assert (run.status, result["consistent"], result["graph"]["vertices"]) == (0, True, 8000)
    assert [each["community"] for each in result["communities"]] == ["<a>", "b"]
    assert [each["law"]["exponent"] for each in result["communities"]] == pytest.approx([3.333, 2.5], abs=0.15)
    assert page.read_text().count("<img") == 3
    assert "<a>" not in page.read_text()


def test_the_command_rejects_a_wrong_prediction(cli, files):
    run = cli("degrees", files[0], "--exponent", 1.8, "--resamples", 20)
    assert run.status == 1
    assert "consistent with 0 of 1" in " ".join(run.out.split())


def test_the_command_gives_no_verdict_on_a_ring(cli, tmp_path):
    (tmp_path / "ring.edges").write_text("".join(f"{v} {(v + 1) % 60}\n" for v in range(60)))
    run = cli("degrees", tmp_path / "ring.edges", "--html", tmp_path / "ring.html")
    assert (run.status, "every degree is 2" in run.out) == (0, True)
    assert "every degree is 2" in (tmp_path / "ring.html").read_text()
    assert cli("degrees", tmp_path / "ring.edges", "--exponent", 3).status == 3


def test_an_exponent_that_matches_no_power_law_is_qualified():
    graph = cbval.generators.l_partition([2000], 0.005, 0, rng=0).graph
    alpha = cbval.fit_degrees(graph, xmin=10, resamples=20).overall.tail.alpha
    report = cbval.fit_degrees(graph, xmin=10, exponent=alpha, resamples=20)
    assert (report.consistent, report.overall.tail.power_law) == (True, "rejected")
    assert any("no evidence of a power law" in note for note in report.notes())
