"""The comparison metrics by definition. Each function has the name of the metric that it defines."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from cbval.metrics.exact import DIGITS, Rational, Value, decimal, divide, log, sqrt, total

Sizes = Counter[Hashable]

#: Overlaps this much rarer than the likeliest are left out of an expectation. They lie below what `_settled` keeps.
_NEGLIGIBLE = Decimal("1e-40")


class Table:
    """How many items each (class, cluster) has. The whole table is ``cells``, ``repeats`` times along the diagonal."""

    def __init__(self, cells: Mapping[tuple[Any, Any], int], repeats: int = 1) -> None:
        self.cells, self.repeats = cells, repeats
        self.classes: Sizes = Counter()
        self.clusters: Sizes = Counter()
        for (d, c), size in cells.items():
            self.classes[d] += size
            self.clusters[c] += size
        self.n = repeats * sum(cells.values())
        self.identical = all(self.classes[d] == size == self.clusters[c] for (d, c), size in cells.items())
        self.all_pairs = math.comb(self.n, 2)
        self.true_pairs, self.predicted_pairs, self.shared_pairs = (
            repeats * sum(math.comb(size, 2) for size in sizes.values())
            for sizes in (self.classes, self.clusters, cells)
        )

    def sum(self, terms: Iterable[Rational]) -> Fraction:
        """The sum over the whole table, from the terms of one block."""
        return self.repeats * total(terms)

    @cached_property
    def swapped(self) -> "Table":
        return Table({(c, d): size for (d, c), size in self.cells.items()}, self.repeats)

    def entropy(self, sizes: Sizes) -> Fraction:
        return -self.sum(Fraction(size, self.n) * log(Fraction(size, self.n)) for size in sizes.values())

    @cached_property
    def information(self) -> Fraction:
        return self.sum(
            Fraction(size, self.n) * log(Fraction(self.n * size, self.classes[d] * self.clusters[c]))
            for (d, c), size in self.cells.items()
        )

    @cached_property
    def expected_information(self) -> Fraction:
        """A shuffle lets every class meet every cluster, those of other blocks too."""
        return self.repeats**2 * total(
            a_times * b_times * _expected_information(a, b, self.n)
            for a, a_times in Counter(self.classes.values()).items()
            for b, b_times in Counter(self.clusters.values()).items()
        )

    def mean_entropy(self, normaliser: str) -> Fraction:
        x, y = self.entropy(self.classes), self.entropy(self.clusters)
        return {"min": min(x, y), "geometric": sqrt(x * y), "arithmetic": (x + y) / 2, "max": max(x, y)}[normaliser]

    def normalised(self, top: Value | int, bottom: Value | int) -> Value:
        return Fraction(1) if self.identical else divide(top, bottom)


class ExactTable(Table):
    """The table of any two labelings, counted item by item."""

    def __init__(self, truth: Iterable[Hashable], predicted: Iterable[Hashable]) -> None:
        super().__init__(Counter(zip(truth, predicted, strict=True)))


def value(name: str, table: Table, **parameters: Any) -> Value:
    """A comparison metric's value."""
    define: Callable[..., Value] = globals()[name]
    return define(table, **parameters)


def purity(t: Table) -> Value:
    largest: Sizes = Counter()
    for (_, c), size in t.cells.items():
        largest[c] = max(largest[c], size)
    return t.sum(largest.values()) / t.n


def inverse_purity(t: Table) -> Value:
    return purity(t.swapped)


def purity_f_measure(t: Table) -> Value:
    return 2 / (1 / purity(t) + 1 / inverse_purity(t))


def homogeneity(t: Table) -> Value:
    return float(_homogeneity(t))


def completeness(t: Table) -> Value:
    return float(_homogeneity(t.swapped))


def v_measure(t: Table, beta: float = 1) -> Value:
    h, c, weight = _homogeneity(t), _homogeneity(t.swapped), Fraction(beta)
    return float(divide((1 + weight) * h * c, weight * h + c)) if h or c else 0.0


def mutual_information(t: Table) -> Value:
    return float(t.information)


def nmi(t: Table, normaliser: str = "arithmetic") -> Value:
    return float(t.normalised(t.information, t.mean_entropy(normaliser)))


def ami(t: Table, normaliser: str = "arithmetic") -> Value:
    chance = t.expected_information
    return float(t.normalised(_settled(t.information - chance), _settled(t.mean_entropy(normaliser) - chance)))


def variation_of_information(t: Table) -> Value:
    return float(_settled(t.entropy(t.classes) + t.entropy(t.clusters) - 2 * t.information))


def reduced_mutual_information(t: Table) -> Value:
    classes, clusters = t.classes, t.clusters
    by_classes, by_clusters = _log_tables(t), _log_tables(t.swapped)
    if len(classes) == len(clusters):
        tables = (by_classes + by_clusters) / 2
    else:
        tables = by_classes if len(classes) < len(clusters) else by_clusters
    return float(_settled((log_shared(t) - tables) / t.n))


def reduced_nmi(t: Table) -> Value:
    classes = t.repeats * len(t.classes)
    if classes in (1, t.n):
        return t.normalised(0, 0)
    truth, clusters, cells = (tuple(sorted(each.values())) for each in (t.classes, t.clusters, t.cells))
    alone = _shortest_code(truth * t.repeats, (t.n,), classes)
    given_clusters = _shortest_code(cells * t.repeats, clusters * t.repeats, classes)
    given_itself = _shortest_code(truth * t.repeats, truth * t.repeats, classes)
    return float(t.normalised(_settled(alone - given_clusters), alone - given_itself))


def rand(t: Table) -> Value:
    disagreements = t.true_pairs + t.predicted_pairs - 2 * t.shared_pairs
    return t.normalised(t.all_pairs - disagreements, t.all_pairs)


def adjusted_rand(t: Table) -> Value:
    chance = divide(t.true_pairs * t.predicted_pairs, t.all_pairs)
    return t.normalised(t.shared_pairs - chance, Fraction(t.true_pairs + t.predicted_pairs, 2) - chance)


def jaccard(t: Table) -> Value:
    return t.normalised(t.shared_pairs, t.true_pairs + t.predicted_pairs - t.shared_pairs)


def fowlkes_mallows(t: Table) -> Value:
    return float(t.normalised(t.shared_pairs, sqrt(t.true_pairs * t.predicted_pairs)))


def pair_correlation(t: Table) -> Value:
    x, y, both = (Fraction(pairs, t.all_pairs or 1) for pairs in (t.true_pairs, t.predicted_pairs, t.shared_pairs))
    return float(t.normalised(both - x * y, sqrt(x * (1 - x) * y * (1 - y))))


def bcubed(t: Table) -> Value:
    precision = t.sum(size * Fraction(size, t.clusters[c]) for (_, c), size in t.cells.items()) / t.n
    recall = t.sum(size * Fraction(size, t.classes[d]) for (d, _), size in t.cells.items()) / t.n
    return 2 / (1 / precision + 1 / recall)


def split_join(t: Table) -> Value:
    return t.n * (2 - purity(t) - inverse_purity(t))


def _settled(difference: Fraction) -> Fraction:
    """Logarithms have 50 digits, so a difference of them that is truly 0 comes out near 1e-50."""
    return difference if abs(difference) > 1e-35 else Fraction(0)


def _homogeneity(t: Table) -> Fraction:
    if t.repeats * len(t.classes) == 1:
        return Fraction(1)
    remaining = -t.sum(Fraction(size, t.n) * log(Fraction(size, t.clusters[c])) for (_, c), size in t.cells.items())
    return _settled(1 - remaining / t.entropy(t.classes))


@lru_cache(maxsize=1 << 12)
def _expected_information(a: int, b: int, n: int) -> Fraction:
    """The mean of (x / n) log(n x / (a b)) over the hypergeometric overlap x of groups of a and b items."""

    def ratio(x: int) -> Decimal:
        """The chance of overlap x + 1 over that of x."""
        return Decimal((a - x) * (b - x)) / ((x + 1) * (n - a - b + x + 1))

    with localcontext(DIGITS):
        likeliest = (a + 1) * (b + 1) // (n + 2)
        odds = {likeliest: Decimal(1)}
        high = low = likeliest
        while high < min(a, b) and odds[high] > _NEGLIGIBLE:
            odds[high + 1] = odds[high] * ratio(high)
            high += 1
        while low > max(0, a + b - n) and odds[low] > _NEGLIGIBLE:
            odds[low - 1] = odds[low] / ratio(low - 1)
            low -= 1
        terms = (odds[x] * x / n * (Decimal(n * x) / (a * b)).ln() for x in odds if x)
        return Fraction(sum(terms)) / Fraction(sum(odds.values()))


@lru_cache(maxsize=1 << 12)
def _log_rising(first: Rational, count: int) -> Fraction:
    """The logarithm of first (first + 1) ... (first + count - 1)."""
    with localcontext(DIGITS):
        start = decimal(first)
        return Fraction(math.prod((start + step for step in range(count)), start=Decimal(1)).ln())


def _log_labelings(t: Table, sizes: Mapping[Any, int]) -> Fraction:
    """The logarithm of the number of labelings whose groups have these sizes."""
    return _log_rising(1, t.n) - t.sum(_log_rising(1, size) for size in sizes.values())


def log_shared(t: Table) -> Fraction:
    """n times the mutual information, by counting labelings."""
    return _log_labelings(t, t.classes) + _log_labelings(t, t.clusters) - _log_labelings(t, t.cells)


def _log_multisets(kinds: Rational, size: int) -> Fraction:
    """The logarithm of the binomial coefficient (size + kinds - 1 choose size)."""
    return _log_rising(kinds, size) - _log_rising(1, size)


def _log_tables(t: Table) -> Fraction:
    """The effective-columns estimate with the classes as rows, and its limit where every column sums to 1."""
    n, rows = t.n, t.repeats * len(t.classes)
    squares = t.sum(size**2 for size in t.clusters.values())
    if squares == n:
        return _log_labelings(t, t.classes)
    alpha = (n**2 - n + (n**2 - squares) / rows) / (squares - n)
    by_rows = t.sum(_log_multisets(alpha, size) for size in t.classes.values())
    by_columns = t.sum(_log_multisets(rows, size) for size in t.clusters.values())
    return by_rows + by_columns - _log_multisets(rows * alpha, n)


@lru_cache(maxsize=1 << 12)
def _shortest_code(cells: tuple[int, ...], clusters: tuple[int, ...], classes: int) -> Fraction:
    """Minus the log of the chance that one Pólya urn per cluster draws the true labels, at the best concentration.

    Floats find that concentration. The length is flat there, so their error in it hardly shows.
    """
    cell_sizes, cluster_sizes = Counter(cells), Counter(clusters)

    def length(alpha: Any, log_rising: Callable[[Any, int], Any], add: Callable[[Any], Any]) -> Any:
        draws = add(times * log_rising(classes * alpha, size) for size, times in cluster_sizes.items())
        return draws - add(times * log_rising(alpha, size) for size, times in cell_sizes.items())

    def roughly(exponent: float) -> Any:
        return length(10**exponent, _rough_rise, math.fsum)  # The rounding of sum differs between Pythons.

    best, step = min((tenths / 10 for tenths in range(-40, 41)), key=roughly), 0.1
    while step > 1e-9:
        step /= 2
        best = min((each for each in (best, best - step, best + step) if abs(each) <= 4), key=roughly)
    return Fraction(length(Fraction(10**best), _log_rising, total))


def _rough_rise(first: float, count: int) -> float:
    """`_log_rising`, less the count log(first) that would drown its digits. In a length, those add up to a constant."""
    if count * 1000 < first or count < 20:
        return math.fsum(math.log1p(step / first) for step in range(count))
    return math.lgamma(first + count) - math.lgamma(first) - count * math.log(first)
