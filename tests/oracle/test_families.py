"""Adapters for each kind of input, written from the manual alone: right ones pass, and faults are named."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from cbval import InputError
from cbval.oracle import Adapter, Effort, Unsupported, check


def coverage(edit=list, small=0):
    """``edit`` changes the list of (u, v, weight), and ``small`` is added to the denominator."""

    def compute(n, arcs, weights, labels):
        edited = list(edit([(*arc, w) for arc, w in zip(arcs, weights or [1] * len(arcs), strict=True)]))
        total = sum(w for _, _, w in edited)
        return sum(w for u, v, w in edited if labels[u] == labels[v]) / (total + small) if total else None

    return compute


def cpm(pairs):
    def compute(n, arcs, weights, labels):
        inside = sum(w for (u, v), w in zip(arcs, weights or [1] * len(arcs), strict=True) if labels[u] == labels[v])
        return inside - sum(pairs(size, 2) for size in Counter(labels).values())

    return compute


def average_f1(collect):
    def compute(n, *covers):
        first, second = (collect(map(frozenset, cover)) for cover in covers)

        def one_way(own, others):
            return sum(max(2 * len(a & b) / (len(a) + len(b)) for b in others) for a in own) / len(own)

        return (one_way(first, second) + one_way(second, first)) / 2

    return compute


def omega(most):
    def compute(n, *covers):
        pairs = list(combinations(range(n), 2))
        true, found = ([min(sum(u in s and v in s for s in cover), most) for u, v in pairs] for cover in covers)
        observed = sum(a == b for a, b in zip(true, found, strict=True)) / len(pairs)
        expected = sum(true.count(times) * found.count(times) for times in set(true)) / len(pairs) ** 2
        return (observed - expected) / (1 - expected)

    return compute


def as_simple_graph(arcs):
    return {frozenset(arc[:2]): arc for arc in arcs}.values()


def as_symmetric_matrix(arcs):
    return {(a, b): (a, b, w) for u, v, w in arcs for a, b in ((u, v), (v, u))}.values()


def first_of_parallels(arcs):
    return {arc[:2]: arc for arc in reversed(arcs)}.values()


def sorted_without_weights(arcs):
    return [(u, v, w) for (u, v, _), (_, _, w) in zip(sorted(arcs), arcs, strict=True)]


def in_single_precision(arcs):
    return [(u, v, float(np.float32(w))) for u, v, w in arcs]


def run(name, function, **options):
    features = ["weights", "parallel_edges", "self_loops", "uncovered_items"]
    return check(Adapter("test", metrics={name: function}, features=features), effort=Effort(4, 0, 0), **options)


@pytest.mark.parametrize(
    ("name", "function", "causes"),
    [
        ("coverage", coverage(sorted_without_weights), ["weights/mishandled"]),
        ("coverage", coverage(in_single_precision), ["weights/precision"]),
        ("directed_coverage", coverage(), []),
        ("directed_coverage", coverage(sorted_without_weights), ["weights/mishandled"]),
        ("directed_coverage", coverage(in_single_precision), ["weights/precision"]),
        ("directed_coverage", coverage(small=1e-12), ["weights/mishandled"]),
        ("directed_coverage", coverage(lambda arcs: [arc for arc in arcs if arc[2] > 1e-8]), ["weights/nan"]),
        ("directed_coverage", coverage(as_simple_graph), ["basic/reciprocal_merged"]),
        ("directed_coverage", coverage(as_symmetric_matrix), ["basic/reciprocal_merged"]),
        ("directed_coverage", coverage(first_of_parallels), ["parallel_edges/parallel_edges_ignored"]),
        ("directed_coverage", coverage(lambda arcs: arcs[:-1]), ["basic/last_edge_lost"]),
        ("directed_cpm", cpm(math.perm), []),
        ("directed_cpm", cpm(math.comb), ["basic/direction_ignored"]),
        ("average_f1", average_f1(list), []),
        ("average_f1", average_f1(set), ["basic/unknown"]),
        ("omega", omega(most=99), []),
        ("omega", omega(most=4), ["basic/unknown"]),
    ],
)
def test_a_fault_gets_its_own_cause_and_no_other(name, function, causes):
    report = run(name, function)
    assert [f"{each.area}/{each.cause}" for each in report[name].findings] == causes
    assert report.passed == (not causes)


def test_declined_plain_cases_fail_where_basic_is_required():
    def declining(n, *covers):
        if n > 1:
            raise Unsupported("not yet")
        return 1

    assert run("average_f1", declining, require="average_f1").passed
    assert run("average_f1", declining, require="basic").verdict == "failed"
    assert run("average_f1", average_f1(list), require="basic").passed


def test_an_effort_that_would_never_end_is_refused():
    with pytest.raises(InputError, match="at most 8"):
        Effort(exhaustive=9)
