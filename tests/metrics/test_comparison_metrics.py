import math
import tracemalloc
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbval.metrics import LABELS
from cbval.metrics.exact import comparison as exact
from cbval.metrics.families import NORMALISER
from cbval.metrics.labels.chance import expected_conditional_entropy, log_table_count
from cbval.metrics.labels.comparing import compare
from cbval.metrics.labels.contingency import Contingency
from cbval.studies.label_bias.exact_cases import labels_of

VARIANTS = [
    *((name, {}) for name in LABELS.metrics),
    *((name, {"normaliser": each}) for name in ("nmi", "ami") for each in NORMALISER.choices),
    *(("v_measure", {"beta": beta}) for beta in (0, 0.5, 3)),
]
NORMALISED = [name for name, metric in LABELS.metrics.items() if metric.bounds[1] == 1]


def close(expected, tolerance=1e-12):
    return pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)


def assert_exact(truth, predicted):
    table, reference = Contingency(truth, predicted), exact.ExactTable(list(truth), list(predicted))
    for name, parameters in VARIANTS:
        metric = LABELS.metrics[name]
        value = metric(table, **parameters)
        assert value == close(float(exact.value(name, reference, **parameters))), (name, parameters, truth, predicted)
        assert math.isnan(value) or metric.bounds[0] <= value <= metric.bounds[1], (name, parameters)


def partitions(n):
    return [
        each
        for each in product(*map(range, range(1, n + 1)))
        if all(x <= max((-1, *each[:i])) + 1 for i, x in enumerate(each))
    ]


def test_every_metric_has_an_exact_definition():
    assert set(LABELS.metrics) <= set(vars(exact))


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_exact_on_all_small_partitions(n):
    for truth, predicted in product(partitions(n), repeat=2):
        assert_exact(truth, predicted)


@given(st.lists(st.tuples(st.integers(-2, 6), st.integers(0, 12)), min_size=1, max_size=40))
def test_exact_on_random_labels(items):
    truth, predicted = np.array(items).T
    assert_exact(truth, predicted)
    assert_exact(predicted.tolist(), truth.tolist())


@pytest.mark.parametrize("table", [[[300, 200], [150, 350]], [[998, 1], [1, 0]], [[600, 5, 0], [380, 14, 1]]])
def test_exact_where_the_tails_of_the_expectation_are_cut(table):
    assert_exact(*(labels.tolist() for labels in labels_of(table)))


def test_exact_when_nearly_all_items_are_alone():
    assert_exact([0, 0, *range(1, 299)], [*range(297), 297, 297, 297])


def test_iris():
    scores = compare(*labels_of([[50, 0, 0], [0, 48, 2], [0, 14, 36]]))
    assert scores["homogeneity"] == close(0.7514854021988338)
    assert scores["completeness"] == close(0.7649861514489815)
    assert scores["v_measure"] == close(0.7581756800057784)
    assert scores["purity"] == 134 / 150
    assert scores.per_cluster["purity"].tolist() == [1, 48 / 62, 36 / 38]
    assert scores.per_class["inverse_purity"].tolist() == [1, 48 / 50, 36 / 50]


def test_purity_is_not_homogeneity():
    scores = compare(list("00010111"), list("00001111"))
    assert (scores["purity"], scores["homogeneity"]) == (0.75, close(0.188722, 1e-6))


def test_one_class_against_one_outlier():
    assert compare([0] * 1000, [0] * 999 + [1])["nmi"] == 0


def test_identical_partitions_are_perfect():
    for n in range(1, 41):
        for truth in (np.arange(n), np.zeros(n, int), np.arange(n) % 3):
            for normaliser in NORMALISER.choices:
                scores = compare(truth, n - 1 - truth, normaliser=normaliser)
                assert {scores[name] for name in NORMALISED} == {1}
                assert scores["variation_of_information"] == scores["split_join"] == 0


@pytest.mark.parametrize(("truth", "predicted"), [("0123", "0011"), ("0011", "0123"), ("0123456", "0001112")])
def test_singletons_leave_some_scores_undefined(truth, predicted):
    scores = compare(list(truth), list(predicted), normaliser="min")
    undefined = {name for name in scores if math.isnan(scores[name])}
    assert undefined - {"reduced_nmi"} == {"ami", "fowlkes_mallows", "pair_correlation"}
    assert ("reduced_nmi" in undefined) == (len(set(truth)) == len(truth))


def test_pair_counts_do_not_overflow():
    truth, predicted = np.zeros((2, 92_684), np.int32)
    truth[0] = predicted[1] = 1
    scores = compare(truth, predicted)
    assert scores["adjusted_rand"] == -1 / 92_683
    assert scores["pair_correlation"] == pytest.approx(-1 / 92_683, rel=1e-14)


def test_pairs_by_enumeration():
    truth, predicted = np.random.default_rng(0).integers(0, 4, (2, 30))
    pairs = [(truth[i] == truth[j], predicted[i] == predicted[j]) for i, j in combinations(range(30), 2)]
    assert Contingency(truth, predicted).pairs == tuple(pairs.count(each) for each in product((True, False), repeat=2))
    assert compare(truth, predicted)["pair_correlation"] == close(np.corrcoef(np.transpose(pairs))[0, 1])


def test_expectation_by_enumeration():
    truth, predicted = [0, 0, 0, 0, 1, 1, 2], [0, 0, 0, 1, 1, 2, 2]
    shuffles = [Contingency(truth, each).clusters.entropy_within for each in set(permutations(predicted))]
    assert expected_conditional_entropy(np.bincount(truth), np.bincount(predicted)) == close(np.mean(shuffles))


def test_agrees_with_scikit_learn():
    peer = pytest.importorskip("sklearn.metrics")
    rng = np.random.default_rng(0)
    for _ in range(25):
        truth, predicted = (rng.integers(0, rng.integers(2, 12), 60) for _ in range(2))
        predicted[:20] = truth[:20]
        h, c, v = peer.homogeneity_completeness_v_measure(truth, predicted, beta=2)
        expected = {"homogeneity": h, "completeness": c, "v_measure": v}
        expected["mutual_information"] = peer.mutual_info_score(truth, predicted)
        for name in ("rand", "adjusted_rand", "fowlkes_mallows"):
            expected[name] = getattr(peer, f"{name}_score")(truth, predicted)
        assert dict(compare(truth, predicted, list(expected), beta=2)) == close(expected, 1e-10)
        for each in NORMALISER.choices:
            nmi = peer.normalized_mutual_info_score(truth, predicted, average_method=each)
            ami = peer.adjusted_mutual_info_score(truth, predicted, average_method=each)
            assert list(compare(truth, predicted, ["nmi", "ami"], normaliser=each).values()) == close([nmi, ami], 1e-10)


def test_distances_agree_with_igraph():
    igraph = pytest.importorskip("igraph")
    truth, predicted = np.random.default_rng(0).integers(0, 7, (2, 80)).tolist()
    scores = compare(truth, predicted)
    assert scores["split_join"] == igraph.compare_communities(truth, predicted, "split-join")
    assert scores["variation_of_information"] == close(igraph.compare_communities(truth, predicted, "vi"))


@cache
def count_tables(rows, columns):
    if len(columns) == 1:
        return 1
    firsts = (each for each in product(*(range(size + 1) for size in rows)) if sum(each) == columns[0])
    return sum(count_tables(tuple(sorted(np.subtract(rows, first).tolist())), columns[1:]) for first in firsts)


def margins(n, largest):
    return [(size, *rest) for size in range(1, min(n, largest) + 1) for rest in margins(n - size, size)] if n else [()]


def test_table_estimate_against_exact_counts():
    assert count_tables((3, 3, 3), (3, 3, 3)) == 55  # MacMahon's count of 3 x 3 semi-magic squares.
    errors = {
        (rows, columns): abs(log_table_count(np.array(rows), np.array(columns)) - math.log(count_tables(rows, columns)))
        for rows, columns in product(margins(8, 8), repeat=2)
    }
    assert (len(errors), round(np.mean(list(errors.values())), 3), round(max(errors.values()), 2)) == (484, 0.023, 0.26)
    assert max(error for sides, error in errors.items() if {1, 8} & set(map(len, sides))) < 1e-12
    for rows, columns in [((10, 10, 10), (10, 10, 10)), ((50, 50), (25,) * 4), ((12, 5, 3), (4,) * 5)]:
        estimate = log_table_count(np.array(rows), np.array(columns))
        assert estimate == pytest.approx(math.log(count_tables(rows, columns)), rel=0.01)


def test_reduced_information_gives_singletons_nothing():
    assert compare(np.arange(1000) % 7, np.arange(1000))["reduced_mutual_information"] == close(0)


def peak_bytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_ten_million_items():
    n = 10**7
    truth, predicted = labels_of([[4 * 10**6, 10**6], [10**6, 4 * 10**6]])
    scores, peak = peak_bytes(lambda: compare(truth, predicted))
    assert peak < n
    information = math.log(2) + 0.8 * math.log(0.8) + 0.2 * math.log(0.2)
    chance = (1 + 3 / (2 * n)) / (2 * n)  # The G statistic's mean, with Williams' correction.
    pairs, both = 2 * math.comb(n // 2, 2), 2 * (math.comb(4 * 10**6, 2) + math.comb(10**6, 2))
    by_chance = Fraction(pairs**2, math.comb(n, 2))
    assert scores["v_measure"] == close(information / math.log(2), 1e-14)
    assert scores["ami"] == close((information - chance) / (math.log(2) - chance), 1e-14)
    assert scores["adjusted_rand"] == float((both - by_chance) / (pairs - by_chance))
    assert scores["pair_correlation"] == close(scores["adjusted_rand"], 1e-14)


def test_a_million_items_in_half_a_million_clusters():
    n = 10**6
    truth, predicted = np.arange(n) // 2, np.arange(n) // 2
    predicted[n // 2 :] = np.roll(predicted[n // 2 :], 1)
    scores, peak = peak_bytes(lambda: compare(truth, predicted))
    assert peak < 150 * n
    # Half of the pairs survive, against 1 / (n - 1) of them by chance.
    adjusted = (0.5 - 1 / (n - 1)) / (1 - 1 / (n - 1))
    expected = {"ami": adjusted, "adjusted_rand": adjusted, "pair_correlation": adjusted, "jaccard": 1 / 3}
    expected |= {"purity": 0.75, "variation_of_information": math.log(2), "nmi": 1 - math.log(2) / 2 / math.log(n / 2)}
    assert {name: scores[name] for name in expected} == close(expected, 1e-14)


def test_reduced_nmi_sees_merged_classes_where_the_flat_form_hardly_does():
    """The figures are those of clustering-mi 0.2.2, whose second argument is the truth."""
    truth = np.arange(1000) // 4
    merged = compare(truth, truth // 2)
    assert merged["reduced_nmi"] == pytest.approx(0.7977597, abs=1e-6)
    assert compare(truth // 2, truth)["reduced_nmi"] == pytest.approx(0.8566174, abs=1e-6)
    assert merged["reduced_mutual_information"] > 0.99 * compare(truth, truth)["reduced_mutual_information"]


@pytest.mark.parametrize("crowd", [0, 2**16, 600_000])
def test_a_large_table_whose_sides_grow_and_whose_cell_overflows_16_bits(crowd):
    rng = np.random.default_rng(0)
    truth, predicted = np.sort(rng.integers(1000, size=1_200_000)), rng.integers(1000, size=1_200_000)
    truth[len(truth) - crowd :] = predicted[len(truth) - crowd :] = 1001
    scores = compare(truth, predicted, "adjusted_rand")
    assert scores.table.cells.tolist() == np.unique(truth * 1002 + predicted, return_counts=True)[1].tolist()
    assert scores.table.classes.sizes.tolist() == np.unique(truth, return_counts=True)[1].tolist()
