"""Checks that a study's own graphs and scores are right."""

import math
from collections.abc import Mapping, Sequence
from typing import TypedDict

from scipy import stats

from cbval.core.arrays import Floats
from cbval.metrics import Metric
from cbval.metrics.exact import graph as exact
from cbval.metrics.graph.counts import Counts

#: The false-alarm rate of one statistical check. It is small because a failure fails the whole run.
CHECK_ALPHA = 1e-6


class SelfCheck(TypedDict):
    """One test of cbval's own implementation. ``detail`` gives the measured figures."""

    name: str
    passed: bool
    detail: str


def check(name: str, passed: object, detail: str) -> SelfCheck:
    return {"name": name, "passed": bool(passed), "detail": detail}


def inexact_metrics(counts: Counts, scores: Mapping[str, Floats], metrics: Sequence[Metric]) -> list[str]:
    """The built-in metrics whose score for a batch's first graph differs from their exact definition."""
    graph, labels = next(counts.cases())
    reference = exact.ExactGraph(graph.n, graph.edges.tolist(), graph.weights, labels.tolist())
    built_in = [metric.name for metric in metrics if metric.built_in]
    return [name for name in built_in if not agree(scores[name][0], float(exact.overall(name, reference)))]


def exactness_check(inexact: Sequence[Sequence[str]]) -> SelfCheck:
    """From the metrics that differ on each of several inputs."""
    wrong = sorted({name for names in inexact for name in names})
    outcome = f"{', '.join(wrong)} differ" if wrong else "all agree to 1e-9"
    return check("Scores equal their exact definitions", not wrong, f"{outcome}; inputs sampled: {len(inexact)}")


def edge_count_check(
    name: str, edges: float, pairs: float, probability: float, alpha: float = CHECK_ALPHA
) -> SelfCheck:
    """An exact binomial test that ``pairs`` were each joined with ``probability``."""
    tail = min(stats.binom.cdf(edges, pairs, probability), stats.binom.sf(edges - 1, pairs, probability))
    p = min(1.0, 2 * tail)
    detail = f"{edges:,.0f} edges against {pairs * probability:,.0f} expected; p = {p:.2g}, fails below {alpha:g}"
    return check(name, p >= alpha, detail)


def agree(value: float, reference: float) -> bool:
    return math.isclose(value, reference, rel_tol=1e-9, abs_tol=1e-12) or (math.isnan(value) and math.isnan(reference))
