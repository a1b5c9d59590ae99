import math
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import integrate

import cbval
from cbval import Graph, InputError, generators
from cbval.analysis.ranking.bias import measured_verdicts
from cbval.cases.enumeration import all_partitions
from cbval.core.partition import Partition
from cbval.metrics import GRAPHS
from cbval.metrics.graph.description import Describer
from cbval.refresh import same_graph
from cbval.strategies import clustered_graphs
from cbval.verify.junk import junk_partitions

BARBELL = Graph(6, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])


def two_levels(seed, middle=0.01):
    return generators.multilevel_sbm([[25, 25]] * 4, [0.2, middle, 0.01], rng=seed)


def candidates(sample, seed=0):
    labels = sample.labels.astype(np.int64)
    junk = junk_partitions(sample.graph, labels, rng=seed)
    near = {"one_merge": np.maximum(labels, 1), "one_split": np.where(labels == 0, -1 - junk["split"], labels)}
    return junk | near | {"pairs": labels // 2, "truth": labels}


def recommendation(graph, partitions, **options):
    return cbval.rank(graph, partitions, "modularity", shuffles=0, **options).recommendation


def reweighted(sample, weights):
    u, v = sample.labels[sample.graph.edges.T]
    return generators.Sample(Graph(sample.graph.n, sample.graph.edges, weights(u == v)), sample.levels)


def test_the_truth_is_recommended_where_the_density_ratio_is_fooled():
    right = by_density_ratio = 0
    for seed in range(100):
        sample = two_levels(seed)
        ranking = cbval.rank(sample.graph, candidates(sample, seed), "density_ratio", shuffles=0)
        right += ranking.recommended == "truth"
        by_density_ratio += ranking.by_metric["density_ratio"].winners == ["truth"]
    assert right >= 95
    assert by_density_ratio <= 5


def test_the_coarse_level_is_recommended_where_only_it_is_real():
    sample = two_levels(0, middle=0.2)
    assert recommendation(sample.graph, candidates(sample)).partition == "pairs"


def test_cliques_are_recommended_past_the_resolution_limit():
    sample = generators.ring_of_cliques(60, 5)
    ranking = cbval.rank(sample.graph, candidates(sample), "modularity", shuffles=0)
    assert (ranking.recommended, ranking.by_metric["modularity"].winners) == ("truth", ["pairs"])


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: generators.lfr(600, rng=rng),
        lambda rng: generators.l_partition([2000] * 2, 0.005, 0.0002, rng=rng),
        lambda rng: reweighted(two_levels(rng), lambda inside: rng.pareto(0.5, len(inside))),
        lambda rng: reweighted(generators.l_partition([20] * 4, 1, 1), lambda inside: rng.normal(1 + inside / 4, 0.1)),
        lambda rng: reweighted(generators.l_partition([30] * 4, 0.3, 0.3, rng=rng), lambda inside: 1.0 + inside),
    ],
    ids=["heavy tails", "large and sparse", "wild weights", "complete", "two weights"],
)
def test_the_truth_is_recommended_on_other_kinds_of_graph(make):
    sample = make(np.random.default_rng(0))
    assert recommendation(sample.graph, candidates(sample)).partition == "truth"


@pytest.mark.parametrize(
    "make", [lambda: nx.gnm_random_graph(200, 500, 0), lambda: nx.barabasi_albert_graph(200, 2, 0)]
)
def test_nothing_is_recommended_on_a_structureless_graph(make):
    network = make()
    graph, found = Graph(200, network.edges), nx.community.louvain_communities(network, seed=0)
    rivals = junk_partitions(graph, found, rng=0) | {"louvain": found}
    honest = recommendation(graph, rivals)
    assert (honest.outcome, honest.partition) == ("none_beats_chance", None)
    # It is the cost of the labels that protects the rule.
    assert recommendation(graph, rivals, outside=True).partition is not None


def test_weak_labels_from_outside_need_not_pay_for_themselves():
    sample = generators.l_partition([50] * 4, 0.05, 0.015, rng=0)
    rivals = {"shuffled": np.random.default_rng(0).permutation(sample.labels), "truth": sample.labels}
    strict = recommendation(sample.graph, rivals)
    assert strict.partition is None
    assert strict.best == "truth"
    assert "not endorsed" in strict.summary
    assert recommendation(sample.graph, rivals, outside=True).partition == "truth"


def test_equal_partitions_tie():
    sample = two_levels(0)
    ranking = cbval.rank(sample.graph, {"a": sample.labels, "pairs": sample.levels[1], "b": 9 - sample.labels})
    found = ranking.recommendation
    assert (found.outcome, {found.partition, *found.tied}) == ("tie", {"a", "b"})
    assert all(standing.ranks["a"] == standing.ranks["b"] for standing in ranking.by_metric.values())
    assert ranking.by_metric["modularity"].ranks == {"a": 1, "pairs": 3, "b": 1}
    assert ranking.chance["a"] == pytest.approx(ranking.chance["b"], nan_ok=True)


def test_the_unit_of_the_weights_loops_and_isolated_vertices_do_not_matter():
    sample = reweighted(two_levels(0), lambda inside: np.random.default_rng(0).integers(1, 6, len(inside)) + inside)
    graph, labels = sample.graph, sample.labels.tolist()
    padded = Graph(203, [*graph.edges.tolist(), (0, 0), (202, 202)], [*(graph.weights * 1e-6), 50, 1])
    saved = recommendation(graph, [labels]).bits_saved
    assert recommendation(padded, [[*labels, 0, 8, 9]]).bits_saved == pytest.approx(saved)


@pytest.mark.parametrize("n", [2, 4, 7])
def test_the_costs_of_labels_form_a_code(n):
    """Kraft's sum over the partitions with two or more clusters. No search can beat a real code."""
    describer = Describer(Graph(n, nx.path_graph(n).edges))
    total = sum(2 ** -describer.evidence(Partition.from_labels(each)).labels for each in all_partitions(n) if max(each))
    assert total == pytest.approx(1 - 1 / n)


def test_the_saving_on_edges_is_the_bayes_factor():
    # Two K5 and a bridge: degrees 4, 4, 4, 4, 5 on each side, so 352 of the 793 weighted pairs are inside.
    graph, inside = Graph(10, nx.barbell_graph(5, 0).edges), 352 / 793
    same_rate = integrate.quad(lambda p: (p / inside) ** 20 * (1 - p) / (1 - inside), 0, 1)[0]
    own_inside = integrate.quad(lambda p: (2 * p) ** 10 * (2 - 2 * p) ** 10, 0, 1)[0]
    own_outside = integrate.quad(lambda p: 2 * p * (2 - 2 * p), 0, 1)[0]
    factor = same_rate * (1 + own_inside * (1 + own_outside) / 2) / 2
    found = Describer(graph).evidence(Partition.from_labels([0] * 5 + [1] * 5))
    assert found.edges == pytest.approx(math.log2(factor))


@given(clustered_graphs(weights=True, parallel_edges=True, loops=True))
def test_any_graph_gets_finite_savings_and_consistent_ranks(case):
    graph, labels = case
    ranking = cbval.rank(graph, [labels, [0] * graph.n, list(range(graph.n))], shuffles=2)
    assert all(map(math.isfinite, ranking.recommendation.bits_saved.values()))
    assert ranking.recommended not in ("1", "2")
    for metric, standing in ranking.by_metric.items():
        values = {name: GRAPHS.metrics[metric].sign * each[metric] for name, each in ranking.scores.items()}
        assert all((standing.ranks[name] is None) == math.isnan(value) for name, value in values.items())
        assert not any(value > values[winner] + 1e-9 for winner in standing.winners for value in values.values())


def test_lower_conductance_wins():
    sample = two_levels(0)
    shuffled = np.random.default_rng(0).permutation(sample.labels)
    standing = cbval.rank(sample.graph, {"shuffled": shuffled, "truth": sample.labels}).by_metric["conductance"]
    assert (standing.ranks, standing.bias) == ({"shuffled": 2, "truth": 1}, None)


def test_a_bias_is_marked_only_where_it_favours_the_winner():
    sample = two_levels(0)
    marks = cbval.rank(sample.graph, sample.levels, shuffles=0).by_metric
    assert (marks["conductance"].winners, marks["conductance"].bias) == (["1"], "favours_fewer")
    assert (marks["internal_density"].winners, marks["internal_density"].bias) == (["0"], "favours_more")
    assert marks["modularity"].bias is None
    against = cbval.rank(sample.graph, [sample.labels, np.arange(200) % 3], shuffles=0).by_metric["conductance"]
    assert (against.winners, against.bias) == (["0"], None)


def test_the_winner_of_a_metric_that_junk_fools_is_marked():
    sample = two_levels(0)
    ranking = cbval.rank(
        sample.graph, candidates(sample), ["density_ratio", "description_length", "cpm"], resolution=0.05
    )
    marks = ranking.by_metric
    assert marks["density_ratio"].winners != ["truth"]
    assert [each.fooled for each in marks.values()] == [True, False, False]
    assert "density_ratio†" in ranking.text()
    assert not cbval.rank(sample.graph, [sample.labels] * 2, "density_ratio").by_metric["density_ratio"].fooled


def test_a_bias_measured_at_another_resolution_is_not_marked():
    sample = two_levels(0)
    assert cbval.rank(sample.graph, sample.levels, "cpm").by_metric["cpm"].bias == "favours_more"
    assert cbval.rank(sample.graph, sample.levels, "cpm", resolution=0.05).by_metric["cpm"].bias is None


def test_the_stored_biases_cover_every_metric_and_agree_with_a_new_run():
    advice = "Run python -m cbval.refresh"
    stored = measured_verdicts()
    assert set(stored) == set(GRAPHS.metrics), advice
    fresh = same_graph(models=["sbm"], graphs=100, steps=11, resamples=100, rng=1)["verdicts"]
    pairs = [(name, stored[name][key], new) for name, each in fresh.items() for key, new in each.items()]
    decided = [each for each in pairs if "inconclusive" not in each]
    assert [each for each in decided if each[1] != each[2]] == [], advice
    assert len(decided) > 0.8 * len(pairs)


def test_chance_levels_are_the_medians_over_all_arrangements():
    labels = [0, 0, 1, 1, 1, 2]
    every = [cbval.score(BARBELL, each) for each in set(permutations(labels))]
    for metric, level in cbval.rank(BARBELL, [labels], shuffles=3000).chance["0"].items():
        low, high = np.nanquantile([each[metric] for each in every], [0.44, 0.56], method="inverted_cdf")
        assert low - 1e-9 <= level <= high + 1e-9, metric


def test_covers_are_ranked_by_local_metrics_and_not_weighed():
    ranking = cbval.rank(BARBELL, {"cover": [{0, 1, 2}, {2, 3}], "halves": [0, 0, 0, 1, 1, 1]})
    assert ranking.by_metric["modularity"].ranks == {"cover": None, "halves": 1}
    assert ranking.by_metric["conductance"].ranks == {"cover": 2, "halves": 1}
    assert math.isnan(ranking.chance["cover"]["modularity"])
    assert ranking.chance["cover"]["conductance"] > ranking.scores["cover"]["conductance"]
    assert "no partitions: cover" in ranking.recommendation.summary
    assert recommendation(BARBELL, [[{0, 1}]]).outcome == "no_partition"


@pytest.mark.parametrize(
    ("partitions", "options", "message"),
    [
        ([], {}, "at least one"),
        ([0, 0, 0, 1, 1, 1], {}, r"pass \[labels\]"),
        ({"a": [0] * 6, "short": [0, 1]}, {}, "'short'.* 2 labels"),
        ([[0] * 6], {"shuffles": -1}, "shuffles must be at least 0"),
        ([[0] * 6], {"resolutoin": 2}, "Did you mean 'resolution'"),
    ],
)
def test_bad_input_is_refused(partitions, options, message):
    with pytest.raises(InputError, match=message):
        cbval.rank(BARBELL, partitions, **options)


def test_a_near_miss_on_a_small_graph_is_settled_by_rewiring():
    graph = nx.karate_club_graph()
    junk = {"one": [0] * 34, "singletons": range(34), "parity": np.arange(34) % 2}
    found = cbval.rank(graph, {**junk, "factions": graph.nodes(data="club")}, weight=None, shuffles=0).recommendation
    assert (found.partition, found.basis, next(iter(found.bits_saved))) == ("factions", "rewiring", "factions")
    assert found.bits_saved["factions"] < 0
    assert cbval.rank(graph, junk, weight=None, shuffles=0).recommendation.best is None
