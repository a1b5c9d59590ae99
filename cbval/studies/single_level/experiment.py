"""The paper's first experiment: planted partitions of more and more clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypedDict, cast

import numpy as np

from cbval.core.arrays import Floats, non_negative
from cbval.core.errors import InputError, require_memory
from cbval.core.partition import Partition
from cbval.generators.blocks import nested_sbm, power_law_sizes
from cbval.metrics import Metric
from cbval.metrics.graph.counts import Counts
from cbval.stats.trend import Trend, trend
from cbval.stats.verdicts import ALPHA, MARGIN, Standard, Verdict
from cbval.studies.checks import edge_count_check, exactness_check
from cbval.studies.context import Batch, Condition, Context, Scored
from cbval.studies.drift import MeanPoint, TrendColumns, ceilings
from cbval.studies.questions import Effect, EffectVerdict, VerdictRow, columns_of
from cbval.studies.study import Findings, check_counts

_VERTICES_PER_BATCH = 40_000


@dataclass(frozen=True)
class Parameters:
    n: int = 300
    min_clusters: int = 5
    max_clusters: int = 25
    #: Graphs for each number of clusters, in each setting.
    graphs: int = 1000
    #: Pairs of p_in and p_out: the paper's text gives the first, and its script runs the second.
    settings: tuple[tuple[float, ...], ...] = ((0.1, 0.001), (0.2, 0.01))
    size_exponent: float = 1.5
    margin: float = MARGIN
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        check_counts(self, min_clusters=1, max_clusters=self.min_clusters + 1, n=self.max_clusters, graphs=5)
        if any(len(pair) != 2 for pair in self.settings) or len(set(self.settings)) < len(self.settings):
            raise InputError("settings must be distinct pairs of p_in and p_out, such as [[0.2,0.01]].")
        non_negative("The probabilities in settings", self.settings, at_most=1)
        Standard(self.margin, self.alpha)
        require_memory(200 * self.graphs * self.max_clusters**2, "A study of so many graphs")


#: What a score is regressed on: the number of clusters, their mean size, or for a local metric each one's own size.
Against = Literal["clusters", "mean_size", "size"]


class RegressionKey(TypedDict):
    p_in: float
    p_out: float
    metric: str
    against: Against


class CorrelationRow(RegressionKey, TrendColumns):
    pass


class CountCurveRow(RegressionKey, MeanPoint):
    rows: int
    low: float
    high: float
    fitted: float


class Signal(TypedDict):
    """The mean shares of the vertices that have no edge at all, and none inside their own cluster."""

    p_in: float
    p_out: float
    clusters: int
    isolated: float
    unattached: float


class Tables(TypedDict):
    correlations: list[CorrelationRow]
    single_level_curves: list[CountCurveRow]
    single_level_signal: list[Signal]


CountVerdict = EffectVerdict[Verdict]


def sample_batch(
    p: Parameters, setting: Sequence[float], clusters: int, graphs: int, rng: np.random.Generator
) -> Counts:
    """Graphs with power-law cluster sizes, as one disjoint union."""
    sizes = power_law_sizes(p.n, clusters, exponent=p.size_exponent, draws=graphs, rng=rng)
    owner = np.nonzero(sizes)[0]
    union = nested_sbm(sizes[sizes > 0], [np.arange(len(owner)), owner], np.array([*setting, 0.0]), rng)
    return Counts(union.graph, Partition(union.labels, range(len(owner))), owner)


def simulate(p: Parameters, setting: Sequence[float], context: Context[Metric], *, verify: bool = True) -> Scored:
    """Sample and score all the graphs of one setting."""
    conditions = [
        Condition(
            (*setting, clusters),
            partial(_draw, p, setting, clusters),
            p.graphs,
            _VERTICES_PER_BATCH // p.n,
            verify and clusters in (p.min_clusters, p.max_clusters),
        )
        for clusters in range(p.min_clusters, p.max_clusters + 1)
    ]
    return context.score(f"{setting[0]}/{setting[1]}", conditions, per_cluster=True)


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, CountVerdict]:
    tables = Tables(correlations=[], single_level_curves=[], single_level_signal=[])
    verdicts: list[CountVerdict] = []
    checks, inexact = [], []
    standard = Standard(p.margin, p.alpha, len(context.subjects) * len(p.settings))
    for p_in, p_out in p.settings:
        setting = f"p_in {p_in:g}, p_out {p_out:g}"
        scored = simulate(p, (p_in, p_out), context)
        inexact += scored.inexact
        clusters, edges_in, pairs_in, edges_out, pairs_out, *lost = scored.facts
        by_step = np.reshape(lost, (2, -1, p.graphs)).mean(axis=2).T
        tables["single_level_signal"] += [
            Signal(p_in=p_in, p_out=p_out, clusters=count, isolated=isolated, unattached=unattached)
            for count, (isolated, unattached) in enumerate(by_step, p.min_clusters)
        ]
        checks.append(edge_count_check(f"Edges inside clusters, {setting}", edges_in.sum(), pairs_in.sum(), p_in))
        checks.append(edge_count_check(f"Edges between clusters, {setting}", edges_out.sum(), pairs_out.sum(), p_out))
        regress = partial(_trends, standard, p.n, clusters, scored.cluster_sizes)
        ceiling = ceilings(context, (p_in, p_out), partial(sample_batch, p, (p_in, p_out), p.min_clusters))
        tasks = [
            (each.sign, ceiling[each.name], scored.overall[each.name][0], scored.per_cluster.get(each.name))
            for each in context.subjects
        ]
        for metric, trends in zip(context.subjects, context.workers.map("regressions", regress, tasks), strict=True):
            for against, found in trends.items():
                key = RegressionKey(p_in=p_in, p_out=p_out, metric=metric.name, against=against)
                tables["correlations"].append({**key, "pearson": found.pearson, **columns_of(found, TrendColumns)})
                if against == "clusters":
                    tables["single_level_curves"] += [
                        cast(CountCurveRow, {**key, **vars(point)}) for point in found.curve
                    ]
                    asked = VerdictRow(
                        metric=metric.name, question="cluster_count", setting=setting, verdict=found.verdict
                    )
                    verdicts.append({**asked, **columns_of(found, Effect)})
    return Findings(tables, [*checks, exactness_check(inexact)], verdicts)


def _draw(p: Parameters, setting: Sequence[float], clusters: int, graphs: int, rng: np.random.Generator) -> Batch:
    counts = sample_batch(p, setting, clusters, graphs, rng)
    non_empty = counts.total(np.ones(counts.k))
    facts = [non_empty, counts.total_inside, counts.pairs_inside, counts.total_between, counts.pairs_between]
    lost = [counts.total(counts.sum(degree == 0)) / p.n for degree in (counts.degree, counts.inner_degree)]
    return Batch([counts], np.array([*facts, *lost]))


def _trends(
    standard: Standard,
    n: int,
    clusters: Floats,
    sizes: Floats,
    sign: int,
    ceiling: float,
    scores: Floats,
    per_cluster: Floats | None,
) -> dict[Against, Trend]:
    trends: dict[Against, Trend] = {
        "clusters": trend(clusters, scores, sign=sign, standard=standard, ceiling=ceiling),
        "mean_size": trend(n / clusters, scores, sign=sign, standard=standard, reverse=True, ceiling=ceiling),
    }
    if per_cluster is not None:
        graph = np.repeat(np.arange(len(clusters)), clusters.astype(np.int64))
        trends["size"] = trend(sizes, per_cluster, sign=sign, standard=standard, groups=graph, reverse=True)
    return trends
