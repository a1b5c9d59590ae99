"""Properties of the metrics that compare two labelings, after Gösgens, Tikhonov and Prokhorenkova (2021)."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from cbval import strategies
from cbval.cases.enumeration import Labels, all_partitions, merges, partition_shapes, small_labeling_pairs
from cbval.cases.labels import LabelCase
from cbval.core.arrays import Ints
from cbval.metrics.labels.comparison_metrics import (
    completeness,
    homogeneity,
    inverse_purity,
    mutual_information,
    nmi,
    purity,
    split_join,
    v_measure,
    variation_of_information,
)
from cbval.metrics.labels.contingency import Contingency
from cbval.verify.properties.declaration import (
    Identity,
    Property,
    Trial,
    basic_properties,
    grade,
    never_worse,
    same_score,
    strictly_better,
)
from cbval.verify.properties.evaluation import Evaluation, clear_order

#: The mean over shuffles visits every partition of given sizes, and 8 items have 4,140 in all.
_MOST_SHUFFLED = 7

#: A pair of labelings is a side of many triangles, which then share its size and its exact counts.
_shared_case = lru_cache(maxsize=1 << 13)(LabelCase)


@cache
def _small_pairs(n: int) -> list[LabelCase]:
    return [LabelCase(*pair) for pair in small_labeling_pairs(n)]


def _pairs(fewest: int = 1) -> st.SearchStrategy[LabelCase]:
    return strategies.labeling_pairs(min_items=fewest).map(lambda pair: LabelCase(tuple(pair[0]), tuple(pair[1])))


def _small_permutations(n: int) -> Iterator[Trial]:
    for given in _small_pairs(n):
        truth, predicted = given.truth, given.predicted
        for same in (
            LabelCase(truth[1:] + truth[:1], predicted[1:] + predicted[:1]),
            LabelCase(tuple(max(truth) - each for each in truth), tuple(max(predicted) - each for each in predicted)),
        ):
            if same != given:
                yield given, same


@st.composite
def _permutations(draw: st.DrawFn) -> Trial:
    given = draw(_pairs())
    items = draw(st.permutations(range(given.n)))
    sides = [(labels, draw(st.permutations(range(max(labels) + 1)))) for labels in (given.truth, given.predicted)]
    truth, predicted = (tuple(names[labels[item]] for item in items) for labels, names in sides)
    return given, LabelCase(truth, predicted)


def both_ways(given: Any) -> Trial:
    return given, given.swapped()


def _differ(given: LabelCase) -> bool:
    return not given.exact.identical


def _with_selves(given: LabelCase) -> Trial:
    return given, LabelCase(given.truth, given.truth), LabelCase(given.predicted, given.predicted)


def maximal(e: Evaluation) -> Ints:
    between, first, second = e.oriented
    margin = clear_order(first, between)
    return grade(broken=(margin == -1) | (abs(clear_order(first, second)) == 1), tie=margin == 0, needs=e.oriented)


def _triangle(a: Labels, b: Labels, c: Labels) -> Trial:
    return tuple(_shared_case(*pair) for pair in ((a, b), (b, c), (a, c), (b, a), (a, a), (b, b)))


def _small_triangles(n: int) -> Iterator[Trial]:
    for items in range(2, n):  # Triples grow faster than pairs, so they stop one size earlier.
        triples = product(partition_shapes(items), all_partitions(items), all_partitions(items))
        yield from (_triangle(a, b, c) for a, b, c in triples if a != b)


@st.composite
def _triangles(draw: st.DrawFn) -> Trial:
    given = draw(_pairs(2).filter(_differ))
    a, b = given.predicted, given.truth
    return _triangle(a, b, tuple(draw(strategies.coarsenings(b) | strategies.refinements(b))))


def _is_distance(e: Evaluation) -> Ints:
    """The distance is the shortfall from the score of identical labelings."""
    ab, bc, ac, ba, aa, bb = e.oriented
    with np.errstate(all="ignore"):
        shortcut = clear_order(ab + bc, ac + bb) == 1
    broken = shortcut | (abs(clear_order(ab, ba)) == 1) | (abs(clear_order(aa, bb)) == 1) | (clear_order(aa, ab) == -1)
    return grade(broken=broken, tie=clear_order(aa, ab) == 0, needs=e.oriented)


def _improvements(given: LabelCase) -> Iterator[Trial]:
    """The merges within one true class that start from ``given``, and the splits of no true pair that end there."""
    truth, predicted = given.truth, given.predicted
    if not 1 < len(set(truth)) < len(truth):
        return
    for a, b, merged in merges(predicted):
        first, second = ({true for true, own in zip(truth, predicted, strict=True) if own == each} for each in (a, b))
        if len(first | second) == 1:
            yield given, LabelCase(truth, merged)
        elif not first & second:
            yield LabelCase(truth, merged), given


def _merged(given: LabelCase) -> list[Trial]:
    return [(given, LabelCase(given.truth, merged)) for *_, merged in merges(given.predicted)]


def _one_of(trials: list[Trial]) -> st.SearchStrategy[Trial]:
    return st.sampled_from(trials) if trials else st.nothing()


def _against_baseline(truth: Labels, predicted: Labels) -> Trial:
    return LabelCase((0, 0, 1), (0, 0, 1), shuffled=True), LabelCase(truth, predicted, shuffled=True)


def _small_shuffles(n: int) -> Iterator[Trial]:
    for items in range(3, n + 1):
        shapes = partition_shapes(items)
        yield from (_against_baseline(truth, predicted) for truth in shapes[1:-1] for predicted in shapes)


def same_mean(e: Evaluation) -> Ints:
    return grade(broken=abs(clear_order(*e.score)) == 1, needs=e.score)


def _shuffles() -> st.SearchStrategy[Trial]:
    shapes = partition_shapes(_MOST_SHUFFLED)
    return st.builds(_against_baseline, st.sampled_from(shapes[1:-1]), st.sampled_from(shapes))


def _transposed(table: Contingency) -> Contingency:
    truth, predicted = table.labels()
    return Contingency(predicted, truth)


_MERGES = _pairs(2).map(_merged).flatmap(_one_of)

PROPERTIES = (
    *basic_properties(_small_pairs, _pairs()),
    Property(
        "permutation_invariance",
        "Reordering the items, and renaming classes or clusters, leaves the score as it is.",
        ("input", "permuted"),
        same_score,
        _small_permutations,
        _permutations(),
    ),
    Property(
        "maximal_agreement",
        "Identical labelings all get one score, and any others a strictly worse one.",
        ("A, B", "A, A", "B, B"),
        maximal,
        lambda n: map(_with_selves, filter(_differ, _small_pairs(n))),
        _pairs(2).filter(_differ).map(_with_selves),
    ),
    Property(
        "symmetry",
        "Swapping the truth and the prediction leaves the score as it is.",
        ("A, B", "B, A"),
        same_score,
        lambda n: map(both_ways, _small_pairs(n)),
        _pairs().map(both_ways),
    ),
    Property(
        "distance",
        "The shortfall from the best score is symmetric, is 0 only for identical labelings, "
        "and obeys the triangle inequality.",
        ("A, B", "B, C", "A, C", "B, A", "A, A", "B, B"),
        _is_distance,
        _small_triangles,
        _triangles(),
    ),
    Property(
        "monotonicity",
        "A merge within one true class, or a split that separates no true pair, strictly improves the score, "
        "unless the truth is one class or all singletons.",
        ("before", "after"),
        strictly_better,
        lambda n: (trial for given in _small_pairs(n) for trial in _improvements(given)),
        _pairs(3).map(lambda given: list(_improvements(given))).flatmap(_one_of),
    ),
    Property(
        "constant_baseline",
        "The mean score over all shuffles of the prediction is one constant, whatever the cluster sizes, "
        "unless the truth is one class or all singletons.",
        ("one mean", "another"),
        same_mean,
        _small_shuffles,
        _shuffles(),
    ),
    Property(
        "refinement_monotonicity",
        "Splitting predicted clusters never makes the score worse, so nothing beats singletons.",
        ("before", "split"),
        never_worse,
        lambda n: ((merged, split) for given in _small_pairs(n) for split, merged in _merged(given)),
        _MERGES.map(lambda trial: tuple(reversed(trial))),
        desirable=False,
    ),
    Property(
        "coarsening_monotonicity",
        "Merging predicted clusters never makes the score worse, so nothing beats one cluster.",
        ("before", "merged"),
        never_worse,
        lambda n: (trial for given in _small_pairs(n) for trial in _merged(given)),
        _MERGES,
        desirable=False,
    ),
)

IDENTITIES = (
    Identity("v_measure = arithmetic nmi", lambda t: (v_measure(t), nmi(t))),
    Identity(
        "completeness = homogeneity with the labelings swapped",
        lambda t: (completeness(t), homogeneity(_transposed(t))),
    ),
    Identity(
        "inverse_purity = purity with the labelings swapped", lambda t: (inverse_purity(t), purity(_transposed(t)))
    ),
    Identity(
        "variation_of_information = the sum of both entropies − 2 mutual_information",
        lambda t: (
            variation_of_information(t),
            t.classes.entropy + t.clusters.entropy - 2 * mutual_information(t),
        ),
    ),
    Identity(
        "split_join = n (2 − purity − inverse_purity)",
        lambda t: (split_join(t), t.n * (2 - purity(t) - inverse_purity(t))),
    ),
)
