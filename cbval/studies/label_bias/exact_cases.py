"""The parts of the label-bias study that need no sampling: checks of its scores, and worked cases."""

from collections.abc import Sequence
from itertools import permutations
from typing import TypedDict, cast

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.randomness import generator
from cbval.generators.labelings import noisy, regrouped, zipf_truth
from cbval.metrics import Metric
from cbval.metrics.exact import comparison as exact
from cbval.metrics.labels.comparing import compare
from cbval.metrics.labels.contingency import Contingency
from cbval.studies.checks import SelfCheck, agree, check, exactness_check

ADJUSTED = ("ami", "adjusted_rand", "pair_correlation")

#: Tables with a row per class and a column per cluster.
WORKED = {
    "k-means on Iris": [[50, 0, 0], [0, 48, 2], [0, 14, 36]],
    "Each cluster's strays come from one class": [[4, 0, 2], [2, 4, 0], [0, 2, 4]],
    "They come from both other classes": [[4, 1, 1], [1, 4, 1], [1, 1, 4]],
    "One cluster, when one class dominates": [[90], [10]],
}
WORKED_METRICS = ("purity", "homogeneity", "inverse_purity", "completeness", "purity_f_measure", "v_measure")


class WorkedCase(TypedDict):
    case: str
    table: str
    purity: float
    homogeneity: float
    inverse_purity: float
    completeness: float
    purity_f_measure: float
    v_measure: float


def labels_of(table: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """True and predicted labels that have this contingency table."""
    return np.divmod(np.repeat(np.arange(np.size(table)), np.ravel(table)), len(table[0]))


def worked_cases(metrics: Sequence[Metric]) -> list[WorkedCase]:
    """Overlap forms beside entropy forms, if the study has purity and homogeneity to tell apart."""
    if not {"purity", "homogeneity"} <= {metric.name for metric in metrics}:
        return []
    cases = []
    for case, table in WORKED.items():
        counts = " / ".join(" ".join(map(str, row)) for row in table)
        cases.append(cast(WorkedCase, {"case": case, "table": counts, **compare(*labels_of(table), WORKED_METRICS)}))
    return cases


def label_checks(metrics: Sequence[Metric]) -> list[SelfCheck]:
    """Neither check is statistical, so neither has false alarms."""
    built_in = [metric for metric in metrics if metric.built_in]
    adjusted = [metric for metric in built_in if metric.name in ADJUSTED]
    return ([_exactness(built_in)] if built_in else []) + ([zero_baseline(adjusted)] if adjusted else [])


def zero_baseline(metrics: Sequence[Metric]) -> SelfCheck:
    """That each metric averages exactly 0 over every shuffle of a small labeling."""
    truth, shuffles = [0, 0, 0, 1, 1, 2], sorted(set(permutations([0, 0, 0, 1, 2, 2])))
    tables = [Contingency(truth, predicted) for predicted in shuffles]
    worst = max(abs(float(np.mean([metric(table) for table in tables]))) for metric in metrics)
    detail = f"{', '.join(each.name for each in metrics)} over all {len(tables)} shuffles: no mean exceeds {worst:.1g}"
    return check("Adjusted scores are 0 by chance", worst < 1e-12, detail)


def _exactness(metrics: Sequence[Metric]) -> SelfCheck:
    rng, truth, levels = generator(0), zipf_truth(60, 6, 1), (2, 6, 20)
    inexact = []
    for k in levels:
        predicted = noisy(regrouped(truth, k, rng), 0.3, rng)
        table, reference = Contingency(truth, predicted), exact.ExactTable(truth.tolist(), predicted.tolist())
        inexact.append(
            [each.name for each in metrics if not agree(each(table), float(exact.value(each.name, reference)))]
        )
    return exactness_check(inexact)
