"""Every small graph and partition, smallest first, and how far a search goes through them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from cbval.core.errors import InputError, whole_number

Edges = tuple[tuple[int, int], ...]
Labels = tuple[int, ...]

_MOST_LISTED = 8


@dataclass(frozen=True)
class Effort:
    """How much to test, for the oracle and for the properties.

    Parameters
    ----------
    exhaustive : int
        Every case of up to this many vertices or items is tried; at most 8. The properties take 3 to 6, and go
        one item further for labelings.
    examples : int
        The number of larger cases that Hypothesis draws.
    largest : int
        The most vertices or items in one of the oracle's large cases.

    Examples
    --------
    >>> from cbval.testing import assert_property
    >>> assert_property("coverage", "bounds", effort=Effort(exhaustive=3, examples=10))
    """

    exhaustive: int = 5
    examples: int = 200
    largest: int = 200_000

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            whole_number(name, value)
        if self.exhaustive > _MOST_LISTED:
            raise InputError(f"exhaustive can be at most {_MOST_LISTED}: beyond that there are too many cases to list.")


QUICK = Effort(exhaustive=4, examples=30, largest=5000)


def compact(labels: Sequence[Any]) -> Labels:
    """``labels`` renamed 0..k-1, in their own order."""
    ranks = {label: rank for rank, label in enumerate(sorted(set(labels)))}
    return tuple(ranks[label] for label in labels)


def require_compact(labels: Labels) -> None:
    if compact(labels) != labels:
        raise ValueError("labels must use every one of 0..k-1")


def shape(labels: Labels) -> list[int]:
    """The sizes of the clusters, in ascending order."""
    return sorted(Counter(labels).values())


def merges(labels: Labels) -> Iterator[tuple[int, int, Labels]]:
    """Each pair of clusters, with the labels after they merge."""
    for b in range(max(labels) + 1):
        for a in range(b):
            yield a, b, compact([a if label == b else label for label in labels])


def members(labels: Sequence[int]) -> list[list[int]]:
    """The items of each cluster, in the order of the labels."""
    clusters: list[list[int]] = [[] for _ in range(max(labels) + 1)]
    for item, label in enumerate(labels):
        clusters[label].append(item)
    return clusters


def braced(clusters: Iterable[Iterable[int]]) -> str:
    return " ".join("{" + ",".join(map(str, each)) + "}" for each in clusters)


def sets(labels: Sequence[int]) -> str:
    """
    >>> sets([0, 1, 0])
    '{0,2} {1}'
    """
    if len(labels) > 30:
        return f"of sizes {', '.join(str(len(each)) for each in members(labels))}"
    return braced(members(labels))


def digits(text: str) -> Labels:
    """A short way to write labels or vertices: one base-36 digit each."""
    return tuple(int(each, 36) for each in text)


def spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items))


@cache
def all_partitions(n: int) -> tuple[Labels, ...]:
    """Every partition of ``n`` items, with clusters numbered as first seen.

    >>> all_partitions(3)
    ((0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2))
    """
    if n == 0:
        return ((),)
    return tuple((*head, last) for head in all_partitions(n - 1) for last in range(max(head, default=-1) + 2))


@cache
def partition_shapes(n: int) -> tuple[Labels, ...]:
    """One partition of ``n`` items for each list of cluster sizes.

    >>> partition_shapes(3)
    ((0, 0, 0), (0, 0, 1), (0, 1, 2))
    """

    def sizes(left: int, largest: int) -> list[list[int]]:
        return [[size, *rest] for size in range(min(left, largest), 0, -1) for rest in sizes(left - size, size)] or [[]]

    return tuple(tuple(label for label, size in enumerate(each) for _ in range(size)) for each in sizes(n, n))


@cache
def same_shape(labels: Labels) -> list[Labels]:
    """The partitions that shuffling ``labels`` gives, each of which it gives equally often."""
    return [each for each in all_partitions(len(labels)) if shape(each) == shape(labels)]


@cache
def graph_shapes(n: int) -> tuple[Edges, ...]:
    """One simple graph of each isomorphism class, fewest edges first. NetworkX's atlas ends at 7 vertices."""
    import networkx as nx

    return tuple(tuple(graph.edges) for graph in nx.graph_atlas_g() if len(graph) == n)


def small_labeling_pairs(max_items: int) -> Iterator[tuple[Labels, Labels]]:
    """``(truth, predicted)``: every pair, up to the order of items. That is 459 up to 5 items, 2,692 up to 6."""
    for n in range(1, max_items + 1):
        yield from ((truth, predicted) for truth in partition_shapes(n) for predicted in all_partitions(n))
