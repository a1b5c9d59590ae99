"""The labelings on which the oracle tests a library, and the conventions and slips of libraries' comparison indices."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from cbval import strategies
from cbval.cases import Case
from cbval.cases.enumeration import digits, partition_shapes, shape, small_labeling_pairs
from cbval.cases.labels import LabelCase
from cbval.metrics.exact import Value, divide, log
from cbval.metrics.exact.comparison import Sizes, Table, log_shared
from cbval.metrics.families import LABELS
from cbval.oracle.cases import Conformance, Draw
from cbval.oracle.large import LargeSeries
from cbval.oracle.variants import Variant, in_bits

#: An id is permanent: add vectors at the end, and never change or reuse one.
_VECTORS: dict[Case, list[str]] = {}


def _labels(name: str, flags: str, truth: str, predicted: str, **settings: Any) -> None:
    case = LabelCase(digits(truth), digits(predicted), settings=tuple(settings.items()), id=f"labels/{name}")
    _VECTORS[case] = flags.split()


_labels("two-by-two", "typical", "00010111", "00001111")
_labels("three-by-four", "typical order", "2001120122010", "3102210332011")
_labels("iris-k-means", "typical", "0" * 50 + "1" * 50 + "2" * 50, "0" * 50 + "1" * 48 + "22" + "1" * 14 + "2" * 36)
_labels("refinement", "convention", "000000111", "001122333")
_labels("coarsening", "convention", "001122333", "000000111")
_labels("independent", "zero", "0011", "0101")
_labels("worse-than-chance", "zero", "000111222", "012012012")
_labels("identical-renamed", "identical order", "001122", "220011")
_labels("one-item", "identical trivial singleton", "0", "0")
_labels("both-whole", "identical trivial convention", "0000", "0000")
_labels("both-singletons", "identical trivial singleton convention order", "0123", "3210")
_labels("whole-against-singletons", "trivial singleton", "0000", "0123")
_labels("whole-truth", "trivial", "00000", "00111")
_labels("whole-prediction", "trivial", "00111", "00000")
_labels("singleton-truth", "trivial singleton", "0123", "0011")
_labels("singleton-prediction", "trivial singleton", "0011", "0123")
_labels("outliers", "singleton", "0" * 39 + "1", "1" + "0" * 39)
_labels("one-outlier", "trivial singleton zero", "0" * 100, "0" * 99 + "1")
_labels("twelve-clusters", "many_clusters order", "b1a345678920b1a3456789201b11", "1b0a23456789b10a2345678911b1")
_labels("singleton-truth-min", "known_bug trivial singleton", "0123", "0011", normaliser="min")
_labels("three-by-four-min", "convention", "2001120122010", "3102210332011", normaliser="min")
_labels("three-by-four-geometric", "convention", "2001120122010", "3102210332011", normaliser="geometric")
_labels("three-by-four-max", "convention", "2001120122010", "3102210332011", normaliser="max")
_labels("three-by-four-beta-half", "typical", "2001120122010", "3102210332011", beta=0.5)
_labels("three-by-four-beta-two", "typical", "2001120122010", "3102210332011", beta=2.0)


def _listed(largest: int) -> Iterator[Case]:
    yield from (LabelCase(truth, predicted) for truth, predicted in small_labeling_pairs(largest))
    # A trivial side makes many indices 0/0, and rounding then decides what comes back.
    for n in range(largest + 1, 9):
        for trivial, other in product([tuple(range(n)), (0,) * n], partition_shapes(n)):
            yield from (LabelCase(trivial, other), LabelCase(other, trivial))


def _drawn(draw: Draw, features: frozenset[str]) -> list[Case]:
    pairs = draw(strategies.labeling_pairs(min_items=6, max_items=30))
    return [LabelCase(tuple(truth), tuple(predicted)) for truth, predicted in pairs]


def _series(name: str, scale: int, describe: Callable[[int], str], table: Callable[[int], Table]) -> LargeSeries:
    def written_out(t: int) -> LabelCase:
        counts = table(t)
        items = [cell for cell, size in counts.cells.items() for _ in range(size)]
        blocks = range(counts.repeats)
        truth = tuple(block * len(counts.classes) + d for block in blocks for d, _ in items)
        predicted = tuple(block * len(counts.clusters) + c for block in blocks for _, c in items)
        return LabelCase(truth, predicted)

    return LargeSeries(LABELS, name, scale, describe, table, written_out, _quantities)


def _table(rows: list[list[int]], repeats: int = 1) -> Table:
    return Table({(d, c): size for d, row in enumerate(rows) for c, size in enumerate(row) if size}, repeats)


def _quantities(t: Table) -> dict[str, int]:
    largest = max(*t.classes.values(), *t.clusters.values())
    return {
        "the number of items": t.n,
        "the number of clusters": t.repeats * len(t.clusters),
        "the number of pairs": t.all_pairs,
        "the number of pairs inside a cluster": math.comb(max(t.clusters.values()), 2),
        "the number of pairs inside classes": t.true_pairs,
        "the number of pairs inside clusters": t.predicted_pairs,
        "the number of pairs together on both sides": t.shared_pairs,
        "the product of the two sides' pair counts": t.true_pairs * t.predicted_pairs,
        "the size of a class or cluster": largest,
        "a cell of the contingency table": max(t.cells.values()),
        "n (n - 1)": t.n * (t.n - 1),
        "n_S (n_S - 1)": largest * (largest - 1),
    }


_SERIES = (
    _series(
        "outliers",
        100_003,
        lambda t: "one cluster and one outlier on each side, the outliers different",
        lambda t: _table([[t - 2, 1], [1, 0]]),
    ),
    _series(
        "two-by-two",
        23_003,
        lambda t: f"the contingency table [[{3 * t + 1}, {t}], [{t // 2}, {2 * t + 2}]]",
        lambda t: _table([[3 * t + 1, t], [t // 2, 2 * t + 2]]),
    ),
    _series(
        "small-blocks",
        32_801,
        lambda t: f"the contingency table [[2, 1], [0, 1]], {t:,} times along the diagonal",
        lambda t: _table([[2, 1], [0, 1]], repeats=t),
    ),
)


def _normaliser(name: str, words: str) -> Variant:
    meaning = f"normalises by the {words} of the entropies"
    return Variant(f"normaliser_{name}", "nmi ami", meaning, defaults={"normaliser": name})


def _normalised_variation(name: str, meaning: str, divisor: Callable[[Table, Fraction], Fraction]) -> Variant:
    """``divisor`` is given the table and the sum of the two entropies."""

    def formula(t: Table) -> Value:
        entropies = t.entropy(t.classes) + t.entropy(t.clusters)
        return divide(entropies - 2 * t.information, divisor(t, entropies))

    return Variant(name, "variation_of_information", meaning, formula=formula, bounds=(0, 1))


def _mean_conditional_share(t: Table) -> Value:
    return 1 - sum(divide(t.information, t.entropy(sizes)) for sizes in (t.classes, t.clusters)) / 2


def _diaconis_efron(t: Table) -> float:
    """The logarithm of their estimate of the number of tables with these margins."""
    cells = t.repeats**2 * len(t.classes) * len(t.clusters)
    trust = t.n / (t.n + cells / 2)

    def term(own: Sizes, other: Sizes) -> float:
        groups, others = t.repeats * len(own), t.repeats * len(other)

        def shares(sizes: Sizes) -> list[float]:
            return [(1 - trust) / (t.repeats * len(sizes)) + trust * size / t.n for size in sizes.values()]

        concentration = (groups + 1) / (groups * t.repeats * math.fsum(x * x for x in shares(other))) - 1 / groups
        logs = t.repeats * math.fsum(map(math.log, shares(own)))
        gammas = math.lgamma(concentration * groups) - groups * (math.lgamma(concentration) + math.lgamma(others))
        return ((others + concentration - 2) * logs + gammas) / 2

    df = (t.repeats * len(t.classes) - 1) * (t.repeats * len(t.clusters) - 1)
    return df * math.log(t.n + cells / 2) + term(t.classes, t.clusters) + term(t.clusters, t.classes)


def _correlation_without_root(t: Table) -> Value:
    x, y = t.true_pairs, t.predicted_pairs
    return divide(t.all_pairs * t.shared_pairs - x * y, x * (t.all_pairs - x) * y * (t.all_pairs - y))


_CONVENTIONS = (
    _normaliser("min", "smaller"),
    _normaliser("geometric", "geometric mean"),
    _normaliser("max", "larger"),
    _normalised_variation("over_log_n", "divides by log n", lambda t, entropies: log(t.n)),
    _normalised_variation(
        "over_joint_entropy", "divides by the joint entropy", lambda t, entropies: entropies - t.information
    ),
    _normalised_variation(
        "over_entropy_sum", "divides by the sum of the two entropies", lambda t, entropies: entropies
    ),
    Variant(
        "mean_conditional_share",
        "variation_of_information",
        "divides each conditional entropy by its labeling's entropy, and takes the mean",
        formula=_mean_conditional_share,
        bounds=(0, 1),
    ),
    Variant(
        "diaconis_efron",
        "reduced_mutual_information",
        "counts the tables by Diaconis and Efron's estimate, as the measure's own paper does",
        formula=lambda t: (log_shared(t) - _diaconis_efron(t)) / t.n,
    ),
    Variant(
        "diaconis_efron_shannon",
        "reduced_mutual_information",
        "takes Diaconis and Efron's estimate from the usual mutual information, which has no factorials",
        formula=lambda t: t.information - _diaconis_efron(t) / t.n,
    ),
    in_bits("mutual_information variation_of_information reduced_mutual_information"),
)

_NO_ROOT = "lacks the square root in its denominator"

_SLIPS = (
    Variant("missing_square_root", "pair_correlation", _NO_ROOT, formula=_correlation_without_root),
    Variant(
        "missing_square_root",
        "fowlkes_mallows",
        _NO_ROOT,
        formula=lambda t: divide(t.shared_pairs, t.true_pairs * t.predicted_pairs),
    ),
    Variant(
        "missing_square_root",
        "fowlkes_mallows",
        "lacks the square root of precision times recall",
        formula=lambda t: divide(t.shared_pairs**2, t.true_pairs * t.predicted_pairs),
        detail="squared",
    ),
)

CONFORMANCE = Conformance(
    vectors=_VECTORS,
    listed=_listed,
    drawn=_drawn,
    largest_varied=8,
    series=_SERIES,
    conventions=_CONVENTIONS,
    slips=_SLIPS,
    traits={"where some item is alone in its cluster": lambda case: 1 in shape(case.truth) + shape(case.predicted)},
    swap=LabelCase.swapped,
    # These subtract nearly equal sums, so that honest rounding grows with size. Libraries build AMI's expectation
    # from log-factorials, which lose more.
    # The authors' search for reduced_nmi's concentration stops within 1e-5.
    tolerance_per_item={"ami": 1e-12, "reduced_nmi": 2e-9}
    | dict.fromkeys(("adjusted_rand", "pair_correlation", "homogeneity", "completeness", "v_measure", "nmi"), 1e-15),
)
