"""Properties of the indices that compare two covers."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from hypothesis import strategies as st

from cbval import strategies
from cbval.cases.covers import CoverCase, Sets, renamed, small_cover_pairs
from cbval.families.labels.properties import both_ways, maximal, same_mean
from cbval.metrics.covers.counts import CoverPair
from cbval.metrics.covers.cover_metrics import element_centric, omega
from cbval.metrics.labels.comparison_metrics import adjusted_rand
from cbval.metrics.labels.contingency import Contingency
from cbval.verify.properties.declaration import Identity, Property, Trial, basic_properties, never_worse, same_score

#: Truths in which some pairs share more communities than others, and predictions to shuffle against them.
_TRUTHS: tuple[Sets, ...] = (((0, 1), (1, 2, 3)), ((0, 1), (2, 3)), ((0, 1, 2), (0, 1)))
_PREDICTIONS: tuple[Sets, ...] = (((0, 1, 2, 3),), ((0, 1, 2), (1, 2, 3)), ((0,), (1,), (2, 3)), ((0, 1), (0, 1, 2)))


def _small(n: int) -> list[CoverCase]:
    return small_cover_pairs(max(n - 2, 2))


_PAIRS = strategies.cover_pairs(uncovered_items=True).map(lambda drawn: CoverCase.of(*drawn))


def _permuted(given: CoverCase) -> Trial:
    new = [*range(1, given.n), 0]
    truth, predicted = (renamed(side, new)[::-1] for side in given.sides)
    return given, given.with_sides(truth, tuple(each[::-1] for each in predicted))


def _differ(given: CoverCase) -> bool:
    return set(given.true_communities) != set(given.predicted_communities)


def _with_selves(given: CoverCase) -> Trial:
    return given, *(given.with_sides(side, side) for side in given.sides)


def _lacks_one(given: CoverCase) -> bool:
    return not set(given.true_communities) <= set(given.predicted_communities)


def _with_one_more(given: CoverCase) -> Trial:
    truth, predicted = given.sides
    missing = next(each for each in truth if each not in predicted)
    return given, given.with_sides(truth, (*predicted, missing))


def _shuffles(n: int) -> Iterator[Trial]:
    baseline = CoverCase(3, ((0, 1), (2,)), ((0, 1), (2,)), shuffled=True)
    yield baseline, CoverCase(3, ((0, 1), (2,)), ((0, 1), (1, 2)), shuffled=True)
    yield from ((baseline, CoverCase(4, *sides, shuffled=True)) for sides in product(_TRUTHS[: n - 2], _PREDICTIONS))


def _on_partitions(
    index: Callable[[CoverPair], float], of_table: Callable[[Contingency], float]
) -> Callable[[CoverPair], tuple[float, float]]:
    def sides(pair: CoverPair) -> tuple[float, float]:
        covers = pair.classes.of_item, pair.clusters.of_item
        if not all(np.all(each.lengths == 1) for each in covers):
            return math.nan, math.nan
        return index(pair), of_table(Contingency(*(each.values for each in covers)))

    return sides


def _cells_over_larger_group(t: Contingency) -> float:
    return float((t.cells**2 / np.maximum(t.classes.size_at_cell, t.clusters.size_at_cell)).sum()) / t.n


PROPERTIES = (
    *basic_properties(_small, _PAIRS),
    Property(
        "permutation_invariance",
        "Renaming the items, and reordering communities or their members, leaves the score as it is.",
        ("input", "permuted"),
        same_score,
        lambda n: map(_permuted, _small(n)),
        _PAIRS.map(_permuted),
    ),
    Property(
        "maximal_agreement",
        "Identical covers all get one score, and any others a strictly worse one.",
        ("A, B", "A, A", "B, B"),
        maximal,
        lambda n: map(_with_selves, filter(_differ, _small(n))),
        _PAIRS.filter(_differ).map(_with_selves),
    ),
    Property(
        "symmetry",
        "Swapping the truth and the prediction, on the same items, leaves the score as it is.",
        ("A, B", "B, A"),
        same_score,
        lambda n: map(both_ways, _small(n)),
        _PAIRS.map(both_ways),
    ),
    Property(
        "recovery_monotonicity",
        "Adding to the prediction a true community that it lacked never makes the score worse.",
        ("before", "after"),
        never_worse,
        lambda n: map(_with_one_more, filter(_lacks_one, _small(n))),
        _PAIRS.filter(_lacks_one).map(_with_one_more),
    ),
    Property(
        "constant_baseline",
        "The mean score over all shuffles of the predicted items is one constant, whatever the communities, unless "
        "all pairs share equally many true ones.",
        ("one mean", "another"),
        same_mean,
        _shuffles,
        # A mean takes every shuffle, so no larger case is drawn.
        st.nothing(),
    ),
)

IDENTITIES = (
    Identity("omega = adjusted_rand, on partitions", _on_partitions(omega, adjusted_rand)),
    Identity(
        "element_centric = the sum of N_dc² / (n max(N_d, N_c)), on partitions",
        _on_partitions(element_centric, _cells_over_larger_group),
    ),
)
