"""Rank correlations between metrics, over many partitions of each graph."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Literal, TypedDict

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from cbval.core.arrays import Floats, Ints
from cbval.core.errors import InputError
from cbval.core.graph import Graph
from cbval.core.leiden import leiden
from cbval.metrics import GRAPHS, Metric
from cbval.metrics.graph.counts import Counts
from cbval.metrics.graph.scoring import evaluate
from cbval.stats.inference import t_critical, t_interval
from cbval.stats.ties import merge_ties
from cbval.stats.verdicts import ALPHA, Standard
from cbval.studies.checks import check
from cbval.studies.context import Condition, Context
from cbval.studies.graph_models import BatchModel, Mixing, both_models
from cbval.studies.questions import VerdictRow
from cbval.studies.study import Findings, check_counts
from cbval.verify.junk import junk_partitions
from cbval.verify.perturbations import STRATEGIES, perturbed

_FEWEST = 5
#: From a few large clusters to many of two or three vertices.
_RESOLUTIONS = np.geomspace(0.3, 40, 12)
#: One is 1 less the other, so they must come out as perfectly redundant.
_TWINS = ("average_odf", "embeddedness")


@dataclass(frozen=True)
class Parameters:
    n: int = 400
    clusters: int = 10
    mean_degree: float = 10.0
    mixings: tuple[float, ...] = (0.2, 0.35, 0.5)
    #: Graphs of each model at each mixing, and the partitions ranked on each.
    graphs: int = 25
    partitions: int = 60
    #: Two metrics are redundant when their mean rank correlation is shown to exceed this.
    threshold: float = 0.95
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        check_counts(self, clusters=3, n=2 * self.clusters, graphs=3, partitions=12)
        if not 0 < self.threshold < 1:
            raise InputError(f"threshold must be within (0, 1), not {self.threshold}.")
        for mixing in self.mixings:
            Mixing(self.mean_degree, mixing)
        Standard(alpha=self.alpha)


Likeness = Literal["redundant", "distinct", "inconclusive"]


class Correlation(TypedDict):
    """A mean rank correlation, with its 95% interval."""

    rho: float
    low: float
    high: float


class JudgedCorrelation(Correlation):
    verdict: Likeness
    graphs: int


class PairRow(JudgedCorrelation):
    """The figures are of whichever ``partitions`` the two metrics agree on less."""

    partitions: str
    metric: str
    other: str


class Member(TypedDict):
    metric: str
    group: int


class Tables(TypedDict):
    redundancy_pairs: list[PairRow]
    redundancy_groups: list[Member]


class NearestVerdict(VerdictRow[Likeness], Correlation):
    nearest: str | None
    twins: list[str]


_UNDEFINED = Correlation(rho=math.nan, low=math.nan, high=math.nan)


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, NearestVerdict]:
    metrics = _with_built_in(context.subjects)
    names, studied = [metric.name for metric in metrics], len(context.subjects)
    conditions = [
        Condition((name, mixing), partial(_draw, model, p.partitions), p.graphs, batch_size=1)
        for mixing in dict.fromkeys(p.mixings)
        for name, model in both_models(p.n, p.clusters, Mixing(p.mean_degree, mixing)).items()
    ]
    rho = np.concatenate(dataclasses.replace(context, subjects=metrics).in_batches("graphs", conditions, _correlations))
    places = list(combinations(range(len(names)), 2))
    standard = Standard(alpha=p.alpha, family=sum(a < studied for a, _ in places))
    pairs = [_pair(names[a], names[b], rho[:, :, a, b], p.threshold, standard) for a, b in places]
    computes = [metric.compute for metric in metrics]
    a, b = (computes.index(GRAPHS.metrics[name].compute) for name in _TWINS)
    lowest = rho[:, :, a, b].min()
    detail = f"the lowest rank correlation on {len(rho)} graphs is {lowest:.6f}"
    return Findings(
        {"redundancy_pairs": pairs[: standard.family], "redundancy_groups": _groups(names, pairs)},
        [check(f"{' and '.join(_TWINS)} rank alike", lowest > 0.99, detail)],
        [_verdict(name, pairs) for name in names[:studied]],
    )


def _pair(metric: str, other: str, correlations: Floats, threshold: float, standard: Standard) -> PairRow:
    """From a row per graph and a column for each set of partitions. A pair must be redundant on both sets."""
    # Either set can show the pair to be distinct, so they share the error rate.
    shared = dataclasses.replace(standard, family=2 * standard.family)
    judged = [
        PairRow(metric=metric, other=other, partitions=name, **judge(column, threshold, shared))
        for name, column in zip(("damaged", "junk and Leiden"), correlations.T, strict=True)
    ]
    weakest_first = ("distinct", "inconclusive", "redundant")
    return min(judged, key=lambda row: (weakest_first.index(row["verdict"]), row["rho"]))


def judge(correlations: Floats, threshold: float, standard: Standard) -> JudgedCorrelation:
    """The mean of a pair's correlations, one per graph, with a verdict."""
    defined = correlations[np.isfinite(correlations)]
    graphs = len(defined)
    if graphs < max(_FEWEST, len(correlations) / 2):
        return {"verdict": "inconclusive", **_UNDEFINED, "graphs": graphs}
    error = defined.std(ddof=1) / math.sqrt(graphs)
    mean, low, high = t_interval(defined.mean(), error, graphs - 1)
    slack = t_critical(standard.level, graphs - 1) * error
    verdict: Likeness = "inconclusive"
    if mean - slack > threshold:
        verdict = "redundant"
    elif mean + slack < threshold:
        verdict = "distinct"
    return {"verdict": verdict, "rho": mean, "low": max(low, -1.0), "high": min(high, 1.0), "graphs": graphs}


def candidates(graph: Graph, labels: Ints, count: int, rng: np.random.Generator) -> list[Ints]:
    """Partitions such as a method might return: merged, split or as planted, and then damaged."""
    k, found = labels.max() + 1, []
    for place in range(count):
        start = labels
        if place % 3 == 1:
            start = (rng.permutation(k) % rng.integers(2, max(k, 3)))[labels]
        elif place % 3 == 2:
            moved = (rng.random(k) < rng.random())[labels] & (rng.random(graph.n) < 0.5)
            start = np.unique(labels + k * moved, return_inverse=True)[1]
        found += perturbed(graph, start, list(STRATEGIES)[place % len(STRATEGIES)], [0.4 * rng.random()], rng)
    return found


def _with_built_in(metrics: Sequence[Metric]) -> list[Metric]:
    """``metrics``, then the built-in ones that are not among them. A user's metric keeps its name."""
    taken = {metric.name for metric in metrics}
    others = [metric for metric in GRAPHS.metrics.values() if metric not in metrics]
    renamed = [dataclasses.replace(each, name=f"cbval.{each.name}") if each.name in taken else each for each in others]
    return [*metrics, *renamed]


def _draw(model: BatchModel, partitions: int, graphs: int, rng: np.random.Generator) -> list[Counts]:
    """Partitions near the planted one, and then those that a search could end on."""
    [(graph, labels)] = model.sample(graphs, rng)[0].cases()
    near = candidates(graph, labels, partitions, rng)
    found = [leiden(graph, resolution, iterations=1, rng=rng) for resolution in _RESOLUTIONS]
    far = [labels, *found, *junk_partitions(graph, labels, rng=rng).values()]
    return [Counts.of_batch([(graph, each) for each in partitions]) for partitions in (near, far)]


def _correlations(sets: Sequence[Counts], metrics: Sequence[Metric]) -> Floats:
    return np.array([_rank_correlations(partitions, metrics) for partitions in sets])


def _rank_correlations(partitions: Counts, metrics: Sequence[Metric]) -> Floats:
    """Spearman's correlation of each pair of metrics over one graph's partitions. Agreement is positive."""
    scores, _ = evaluate(partitions, metrics)
    table = pd.DataFrame({metric.name: merge_ties(metric.sign * scores[metric.name]) for metric in metrics})
    # Ranking first lets infinite scores take part.
    rho: Floats = table.rank().corr("spearman", min_periods=len(table) // 2).to_numpy()
    return rho


def _verdict(name: str, pairs: Sequence[PairRow]) -> NearestVerdict:
    asked = VerdictRow[Likeness](
        metric=name, question="redundancy", setting="partitions of one graph", verdict="inconclusive"
    )
    own = [row for row in pairs if name in (row["metric"], row["other"]) and not math.isnan(row["rho"])]
    if not own:
        return {**asked, "nearest": None, **_UNDEFINED, "twins": []}
    own.sort(key=lambda row: -row["rho"])
    by_other = {row["other"] if row["metric"] == name else row["metric"]: row for row in own}
    twins = [other for other, row in by_other.items() if row["verdict"] == "redundant"]
    if twins:
        asked["verdict"] = "redundant"
    elif all(row["verdict"] == "distinct" for row in own):
        asked["verdict"] = "distinct"
    nearest, row = next(iter(by_other.items()))
    return {**asked, "nearest": nearest, "rho": row["rho"], "low": row["low"], "high": row["high"], "twins": twins}


def _groups(names: Sequence[str], pairs: Sequence[PairRow]) -> list[Member]:
    """The metrics with like ones side by side, in groups within which every pair is redundant."""
    distances = np.nan_to_num([1 - row["rho"] for row in pairs], nan=2).clip(min=0)
    apart = np.array([row["verdict"] != "redundant" for row in pairs])
    tree = hierarchy.linkage(distances + 2 * apart, "complete", optimal_ordering=True)
    group = hierarchy.fcluster(tree, 1.5, "distance")
    return [{"metric": names[place], "group": group[place]} for place in hierarchy.leaves_list(tree)]
