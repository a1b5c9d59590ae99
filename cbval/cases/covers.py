"""A small pair of covers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, combinations, permutations
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cbval.cases import Case, Size
from cbval.cases.drawing import draw_title
from cbval.cases.enumeration import braced
from cbval.core.partition import Cover
from cbval.metrics.covers.counts import CoverPair
from cbval.metrics.exact.covers import ExactCovers, by_convention
from cbval.metrics.families import COVERS
from cbval.report.charts import COLOURS, MARKERS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Sets = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class CoverCase(Case):
    """Two covers of items 0..n-1. If ``shuffled``, the score is the mean over all renamings of the predicted items.

    >>> CoverCase(3, ((0, 1), (1, 2)), ((0, 1, 2),)).describe()
    'items 3; truth {0,1} {1,2}; predicted {0,1,2}'
    """

    family = COVERS
    possible_features = ("uncovered_items",)
    panel_height = 1.3
    legend = (
        "A column is an item and a row a community: circles for the first cover, or truth, and squares for the second. "
        "Covers are so many that their list ends two sizes before that of graphs, and at two communities."
    )

    items: int
    true_communities: Sets
    predicted_communities: Sets
    shuffled: bool = False

    @classmethod
    def of(cls, n: int, truth: Iterable[Iterable[int]], predicted: Iterable[Iterable[int]]) -> Self:
        return cls(n, tuple(map(tuple, truth)), tuple(map(tuple, predicted)))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls.of(*(stored[name] for name in COVERS.fields)).but(shuffled=stored.get("shuffled", False))

    @classmethod
    def counts(cls, cases: Sequence[Self]) -> list[CoverPair]:
        return [CoverPair(case.n, *map(_as_cover, case.sides)) for case in cases]

    @cached_property
    def exact(self) -> ExactCovers:
        return ExactCovers(self.n, *self.sides)

    @property
    def sides(self) -> tuple[Sets, Sets]:
        return self.true_communities, self.predicted_communities

    def with_sides(self, truth: Sets, predicted: Sets) -> Self:
        return self.but(true_communities=truth, predicted_communities=predicted)

    def arguments(self) -> tuple[list[set[int]], ...]:
        return tuple(list(map(set, side)) for side in self.sides)

    def as_dict(self) -> dict[str, Any]:
        return self.input() | {"shuffled": self.shuffled}

    def check(self) -> None:
        for side in self.sides:
            if not side or not all(0 < len(each) == len(set(each) & set(range(self.n))) for each in side):
                raise ValueError("each cover needs a community, and each community distinct members among 0..n-1")

    @property
    def n(self) -> int:
        return self.items

    @cached_property
    def size(self) -> Size:
        communities = [*chain(*self.sides)]
        return Size(self.n, sum(map(len, communities)), len(communities))

    @cached_property
    def features(self) -> frozenset[str]:
        complete = all(len(set(chain(*side))) == self.n for side in self.sides)
        return frozenset([] if complete else ["uncovered_items"])

    def averaged(self) -> Sequence[Self]:
        if not self.shuffled:
            return (self,)
        shuffles = dict.fromkeys(renamed(self.predicted_communities, new) for new in permutations(range(self.n)))
        return [type(self)(self.n, self.true_communities, each) for each in shuffles]

    def by_convention(self, name: str) -> bool:
        return by_convention(name, self.exact)

    def swapped(self) -> Self:
        return self.with_sides(self.predicted_communities, self.true_communities)

    def keeping(self, kept: Sequence[int]) -> Self:
        """Unchanged if that would leave a cover with no community."""
        place = {item: new for new, item in enumerate(kept)}
        truth, predicted = (_tidy([place[i] for i in each if i in place] for each in side) for side in self.sides)
        return self.with_sides(truth, predicted).but(items=len(kept)) if truth and predicted else self

    def simpler(self) -> Iterator[Self]:
        yield from (each for each in super().simpler() if each.n < self.n)
        yield from (self.with_sides(each, self.predicted_communities) for each in _smaller(self.true_communities))
        yield from (self.with_sides(self.true_communities, each) for each in _smaller(self.predicted_communities))

    def in_order(self) -> Self:
        return self.with_sides(*(renamed(side, range(self.n)) for side in self.sides))

    def describe(self) -> str:
        return f"items {self.n}; truth {braced(self.true_communities)}; predicted {braced(self.predicted_communities)}"

    def __str__(self) -> str:
        against = "against shuffles of" if self.shuffled else "against"
        return f"{braced(self.true_communities)} {against} {braced(self.predicted_communities)}, of {self.n} item(s)"

    def draw(self, plot: "Axes", x: float, top: float, title: str, slots: int) -> None:
        draw_title(plot, x, top, f"{title}, shuffled" if self.shuffled else title or "truth above predicted")
        across = x + min(0.24, 1.5 / self.n) * (np.arange(self.n) - (self.n - 1) / 2)
        for item, place in enumerate(across):
            plot.text(place, top + 0.33, str(item), ha="center", fontsize=7)
        y, step = top + 0.45, min(0.16, 0.75 / self.size.clusters)
        for side, colour, marker in zip(self.sides, COLOURS, MARKERS, strict=False):
            for members in side:
                plot.plot(across[[0, -1]], [y, y], color="#ccc", linewidth=0.6)
                plot.plot(across[list(members)], [y] * len(members), marker, color=colour, markersize=40 * step)
                y += step
            y += step / 2


def _as_cover(sets: Sequence[Sequence[int]]) -> Cover:
    codes = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    return Cover(np.array([*chain(*sets)], np.int64), codes, range(len(sets)))


def renamed(sets: Sets, new: Sequence[int]) -> Sets:
    """The cover with item i called ``new[i]``, in order."""
    return tuple(sorted(tuple(sorted(new[item] for item in each)) for each in sets))


@cache
def _all_covers(n: int, most: int) -> tuple[Sets, ...]:
    """Every choice of up to ``most`` distinct communities of ``n`` items."""
    subsets = sorted(each for size in range(1, n + 1) for each in combinations(range(n), size))
    return tuple(each for count in range(1, most + 1) for each in combinations(subsets, count))


@cache
def small_cover_pairs(max_items: int, most: int = 2) -> list[CoverCase]:
    """Every pair of covers in up to ``most`` communities, up to the order of the items."""
    cases = []
    for n in range(1, max_items + 1):
        covers, orders = _all_covers(n, most), list(permutations(range(n)))
        for truth in (each for each in covers if each == min(renamed(each, new) for new in orders)):
            keeping_truth = [new for new in orders if renamed(truth, new) == truth]
            distinct = (each for each in covers if each == min(renamed(each, new) for new in keeping_truth))
            cases += [CoverCase(n, truth, predicted) for predicted in distinct]
    return cases


def _tidy(sets: Iterable[Sequence[int]]) -> Sets:
    return tuple(tuple(each) for each in sets if each)


def _smaller(sets: Sets) -> Iterator[Sets]:
    """The cover less one community, and then less one membership."""
    if len(sets) > 1:
        yield from (sets[:place] + sets[place + 1 :] for place in range(len(sets)))
    for place, members in enumerate(sets):
        if len(members) > 1:
            yield from ((*sets[:place], fewer, *sets[place + 1 :]) for fewer in combinations(members, len(members) - 1))
