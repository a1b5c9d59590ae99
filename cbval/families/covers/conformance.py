"""The covers on which the oracle tests a library, and the conventions of libraries' indices of covers."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from cbval import strategies
from cbval.cases import Case
from cbval.cases.covers import CoverCase, Sets, small_cover_pairs
from cbval.cases.enumeration import digits
from cbval.metrics.exact import Value, total
from cbval.metrics.exact.covers import PREDICTION, SIDES, TRUTH, Diagram, overlapping_nmi, overlapping_nmi_lfk
from cbval.metrics.families import COVERS
from cbval.oracle.cases import Conformance, Draw
from cbval.oracle.large import LargeSeries
from cbval.oracle.variants import ALL, Variant

#: An id is permanent: add vectors at the end, and never change or reuse one.
_VECTORS: dict[Case, list[str]] = {}


def _covers(name: str, flags: str, n: int, truth: str, predicted: str) -> None:
    """One base-36 digit stands for an item."""
    case = CoverCase.of(n, map(digits, truth.split()), map(digits, predicted.split()))
    _VECTORS[case.but(id=f"covers/{name}")] = flags.split()


_MOST = "0123456789abcdefghijklmnopqr"

_covers("chain", "typical", 10, "0123 3456 6789", "01234 456 789")
_covers("chain-shuffled", "order", 10, "9876 3102 5364", "654 897 43210")
_covers("partitions", "typical", 8, "0123 4567", "012 345 67")
_covers("nested", "typical", 12, "012345 6789ab 012 9ab", "012345 56789ab 0123")
_covers("pairs-together-thrice", "typical", 9, "0123 0145 0167 8", "0123 01456 78 23")
_covers("identical-reordered", "identical order", 6, "012 234 45", "54 210 342")
_covers("one-item", "identical trivial singleton", 1, "0", "0")
_covers("both-whole", "identical trivial convention", 4, "0123", "0123")
_covers("both-singletons", "identical trivial singleton", 3, "0 1 2", "2 1 0")
_covers("whole-prediction", "trivial", 6, "0123 345", "012345")
_covers("whole-among-others", "trivial", 6, "0123 345", "012345 0123 345")
_covers("singleton-prediction", "trivial singleton", 6, "0123 345", "0 1 2 3 4 5")
_covers("independent", "zero", 4, "01 23", "02 13")
_covers("repeated-community", "repeated", 7, "0123 0123 3456", "0123 3456")
_covers("entropies-tie", "convention entropy_tie", 8, "01 234567", "023 14567")
_covers(
    "large-and-disjoint",
    "convention disjoint singleton",
    36,
    f"{_MOST} stuvwxyz",
    f"s {_MOST[::2]}tuvw {_MOST[1::2]}xyz",
)
_covers("twelve-communities", "many_clusters", 13, "01 12 23 34 45 56 67 78 89 9a ab bc", "012 234 456 678 89a abc")
_covers("one-community-found", "typical", 12, "0123 3456 6789 9ab", "0123")
_covers("truth-leaves-out", "typical", 9, "012 234", "0123 45 678")
_covers("both-leave-out", "typical", 12, "0123 345", "012 3456")
_covers("repeated-unevenly", "repeated", 7, "012 012 3456", "0123 456 456 456 01")
_covers("pair-together-six-times", "typical", 8, "012 013 014 015 016 017", "0123 014 015 016 017")


def _listed(largest: int) -> Iterator[Case]:
    """Covers are so many that they stop an item short. On one less, complete ones get a third community."""
    yield from small_cover_pairs(min(largest - 1, 4))
    yield from (case for case in small_cover_pairs(min(largest - 2, 3), 3) if not case.features)


def _drawn(draw: Draw, features: frozenset[str]) -> list[Case]:
    pairs = strategies.cover_pairs(min_items=5, max_items=12, uncovered_items="uncovered_items" in features)
    return [CoverCase.of(*each) for each in draw(pairs)]


def _diagram(regions: dict[str, int], repeats: int = 1) -> Diagram:
    """A region is written as its true communities, a slash and its predicted ones."""
    sides = {name: [frozenset(digits(side)) for side in name.split("/")] for name in regions}
    return Diagram({(sides[name][TRUTH], sides[name][PREDICTION]): count for name, count in regions.items()}, repeats)


def _series(name: str, scale: int, describe: Callable[[int], str], diagram: Callable[[int], Diagram]) -> LargeSeries:
    def written_out(t: int) -> CoverCase:
        d = diagram(t)
        items = [region for region, count in d.regions.items() for _ in range(count)]

        def cover(side: int) -> Sets:
            block = [[item for item, region in enumerate(items) if each in region[side]] for each in d.sizes[side]]
            return tuple(tuple(start + item for item in each) for start in range(0, d.n, len(items)) for each in block)

        return CoverCase(d.n, cover(TRUTH), cover(PREDICTION))

    return LargeSeries(COVERS, name, scale, describe, diagram, written_out, _quantities)


def _quantities(d: Diagram) -> dict[str, int]:
    pairs, largest = math.comb(d.n, 2), max(size for side in SIDES for size in d.sizes[side].values())
    return {
        "the number of items": d.n,
        "the number of communities": d.repeats * len(d.sizes[PREDICTION]),
        "the size of a community": largest,
        "the number of pairs": pairs,
        "the square of the number of pairs": pairs**2,
        "the number of pairs inside a community": math.comb(largest, 2),
        "n (n - 1)": d.n * (d.n - 1),
    }


_SERIES = (
    _series(
        "two-overlapping",
        11_003,
        lambda t: f"two communities on each side, of which the true ones share {t:,} items",
        lambda t: _diagram({"0/0": 3 * t + 1, "01/0": t // 2, "01/01": t - t // 2, "1/01": t // 4, "1/1": 5 * t}),
    ),
    _series(
        "small-overlaps",
        22_003,
        lambda t: f"{{0,1,2}} {{2,3,4}} {{4,5}} against {{0,1}} {{1,2,3}} {{3,4,5}}, {t:,} times over",
        lambda t: _diagram({"0/0": 1, "0/01": 1, "01/1": 1, "1/12": 1, "12/2": 1, "2/2": 1}, repeats=t),
    ),
)


def _one_way(side: int, d: Diagram) -> Value:
    return total(d.best_f1(side)) / len(d.sizes[side])


_OVERLAPPING = "matches a community only with those that it overlaps"

CONFORMANCE = Conformance(
    vectors=_VECTORS,
    flags={
        "repeated": "A community is listed twice, and counts twice.",
        "entropy_tie": "Two communities agree exactly as much as they differ, so > and >= differ in overlapping NMI.",
        "disjoint": "A large community is best matched, in overlapping NMI, by one that it does not overlap.",
        "uncovered_items": "Some item is in no community of one cover, or of either.",
    },
    listed=_listed,
    drawn=_drawn,
    series=_SERIES,
    conventions=(
        *(
            Variant(
                "overlapping_only",
                index.__name__,
                _OVERLAPPING,
                formula=partial(index, admits=lambda both, margin: both > 0 and margin > 0),
            )
            for index in (overlapping_nmi, overlapping_nmi_lfk)
        ),
        Variant(
            "overlapping_only_with_ties",
            "overlapping_nmi",
            f"{_OVERLAPPING}, and also with one that agrees exactly as much as it differs",
            formula=partial(overlapping_nmi, admits=lambda both, margin: both > 0 and margin >= 0),
        ),
        Variant("lfk", "overlapping_nmi", "normalises community by community", formula=overlapping_nmi_lfk),
        Variant("over_truth", "average_f1", "averages over the true communities", formula=partial(_one_way, TRUTH)),
        Variant(
            "over_prediction",
            "average_f1",
            "averages over the predicted communities",
            formula=partial(_one_way, PREDICTION),
        ),
    ),
    slips=(
        Variant(
            "uncovered_dropped",
            ALL,
            "leaves out the items that are in neither cover",
            "uncovered_items",
            "items",
            edit=lambda case: case.keeping(sorted({item for side in case.sides for each in side for item in each})),
        ),
    ),
    swap=CoverCase.swapped,
    tolerance_per_item=dict.fromkeys(("omega", "overlapping_nmi", "overlapping_nmi_lfk"), 1e-15),
)
