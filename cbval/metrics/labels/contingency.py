"""The counts that comparison metrics share. Each is computed once, and only when a metric asks for it."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cbval.core.arrays import Floats, Ints
from cbval.core.errors import InputError
from cbval.core.partition import Partition
from cbval.metrics.graph.counts import lazy
from cbval.metrics.labels.chance import expected_conditional_entropy
from cbval.metrics.labels.crosstab import Crosstab, crosstab, integer_crosstab


class Side:
    """One labeling's groups, and how the other labeling cuts them. Entropies are in nats."""

    def __init__(self, table: Crosstab, axis: int) -> None:
        self._table, self._axis = table, axis
        self.names: Sequence[Hashable] = table.names[axis]
        self.sizes = table.sizes(axis)
        self.n = int(self.sizes.sum())

    @property
    def cells(self) -> Ints:
        return self._table.cells.counts

    @property
    def group_of_cell(self) -> Ints:
        return self._table.cells.groups[self._axis]

    @lazy
    def largest_cells(self) -> Ints:
        largest = np.zeros(len(self.names), np.int64)
        np.maximum.at(largest, self.group_of_cell, self.cells)
        return largest

    @property
    def purities(self) -> Floats:
        return self.largest_cells / self.sizes

    @lazy
    def matched(self) -> int:
        """The items that lie in their group's largest cell."""
        return int(self.largest_cells.sum())

    @lazy
    def size_at_cell(self) -> Ints:
        return self.sizes[self.group_of_cell]

    @lazy
    def agreement(self) -> float:
        """The share of an item's group that lies in the item's cell, averaged over items."""
        return float((self.cells * self.cells / self.size_at_cell).sum()) / self.n

    @lazy
    def pairs(self) -> int:
        return _pairs_within(self.sizes, self.n)

    @lazy
    def entropy(self) -> float:
        return _mean_log_ratio(self.sizes, self.n, self.sizes, self.n)

    @lazy
    def entropy_within(self) -> float:
        """The entropy of the other labeling, given this one."""
        return _mean_log_ratio(self.cells, self.size_at_cell, self.cells, self.n)


class Pairs(NamedTuple):
    """Pairs of items, by the labelings that put them together. Python's integers cannot overflow."""

    both: int
    truth_only: int
    predicted_only: int
    neither: int


class Contingency:
    """The table of true classes against predicted clusters, from one hashable label per item on each side.

    ``cells`` has the counts of those that are not empty.

    >>> table = Contingency(["a", "a", "b"], [0, 1, 1])
    >>> table.classes.sizes.tolist(), table.clusters.sizes.tolist(), table.cells.tolist()
    ([2, 1], [1, 2], [1, 1, 1])
    """

    def __init__(self, truth: Any, predicted: Any) -> None:
        self._given = truth, predicted
        table = integer_crosstab(truth, predicted) if _are_integer_arrays(truth, predicted) else None
        self._table = table or crosstab(*self._partitions)
        self.classes, self.clusters = Side(self._table, 0), Side(self._table, 1)
        self.n = self.classes.n

    @property
    def cells(self) -> Ints:
        return self._table.cells.counts

    @lazy
    def _partitions(self) -> tuple[Partition, Partition]:
        truth, predicted = map(Partition.from_labels, self._given)
        if len(truth.codes) != len(predicted.codes):
            raise InputError(f"There are {len(truth.codes):,} true labels but {len(predicted.codes):,} predicted ones.")
        if not len(truth.codes):
            raise InputError("There are no items to compare.")
        return truth, predicted

    def labels(self) -> tuple[Ints, Ints]:
        """New arrays of the true and the predicted labels, each coded 0..k-1."""
        truth, predicted = self._partitions
        return truth.codes.astype(np.int64), predicted.codes.astype(np.int64)

    @property
    def identical(self) -> bool:
        return self.pairs.truth_only == self.pairs.predicted_only == 0

    def ratio(self, top: float, bottom: float) -> float:
        """A normalised index: 1 for identical partitions, and otherwise undefined at 0/0."""
        if self.identical:
            return 1.0
        return min(top / bottom, 1.0) if bottom else math.nan

    @lazy
    def pairs(self) -> Pairs:
        both = _pairs_within(self._table.entries(), self.n)
        truth_only, predicted_only = self.classes.pairs - both, self.clusters.pairs - both
        return Pairs(both, truth_only, predicted_only, math.comb(self.n, 2) - both - truth_only - predicted_only)

    @lazy
    def mutual_information(self) -> float:
        independent = self.classes.size_at_cell * self.clusters.size_at_cell
        return max(_mean_log_ratio(self.cells, self.n * self.cells, independent, self.n), 0.0)

    @lazy
    def finer(self) -> Side:
        """The side with the greater entropy."""
        return min(self.classes, self.clusters, key=lambda side: side.entropy_within)

    @lazy
    def coarser(self) -> Side:
        return self.clusters if self.finer is self.classes else self.classes

    @lazy
    def expected_entropy_within(self) -> float:
        """The mean of ``finer.entropy_within`` over all shuffles of the items."""
        return expected_conditional_entropy(self.coarser.sizes, self.finer.sizes)

    def excess_entropy(self, normaliser: str) -> float:
        """How far the named mean of the two entropies lies above the smaller."""
        # The entropies differ by as much as the conditional ones, which keep their digits when both are near log n.
        gap = self.coarser.entropy_within - self.finer.entropy_within
        if not gap:
            return 0.0
        if normaliser == "geometric":
            return gap * math.sqrt(self.coarser.entropy) / sum(math.sqrt(s.entropy) for s in (self.finer, self.coarser))
        return gap * {"min": 0.0, "arithmetic": 0.5, "max": 1.0}[normaliser]


def _are_integer_arrays(truth: Any, predicted: Any) -> bool:
    plain = all(type(each) is np.ndarray and each.ndim == 1 and each.size for each in (truth, predicted))
    return plain and len(truth) == len(predicted) and all(_fits_int64(each.dtype) for each in (truth, predicted))


def _fits_int64(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" and np.can_cast(dtype, np.int64)


def _pairs_within(sizes: Ints, n: int) -> int:
    return (int(sizes @ sizes) - n) // 2


def _mean_log_ratio(weights: Ints, top: Ints | int, bottom: Ints, n: int) -> float:
    """The weighted mean of log(top / bottom). Subtracting as integers keeps the digits of a ratio near 1."""
    return float((weights * np.log1p((top - bottom) / bottom)).sum()) / n
