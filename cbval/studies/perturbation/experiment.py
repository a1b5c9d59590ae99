"""Scores along paths of growing damage to the planted partition."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypedDict

import numpy as np

from cbval.core.arrays import Floats
from cbval.core.errors import InputError
from cbval.metrics import Metric
from cbval.metrics.graph.counts import Counts
from cbval.stats.ties import order, tied
from cbval.stats.trend import trend
from cbval.stats.verdicts import ALPHA, MARGIN, Standard, Verdict
from cbval.studies.checks import exactness_check
from cbval.studies.context import Batch, Condition, Context
from cbval.studies.drift import FittedPoint, JudgedEffect
from cbval.studies.graph_models import BatchModel, Mixing, both_models
from cbval.studies.questions import Effect, EffectVerdict, VerdictRow, columns_of
from cbval.studies.study import Findings, check_counts
from cbval.verify.perturbations import STRATEGIES, perturbed

_GRAPHS_PER_BATCH = 10

DamageResponse = Literal["falls", "rises", "flat", "non_monotone", "inconclusive", "depends_on_setting"]
_RESPONSES: dict[Verdict, DamageResponse] = {
    "favours_fewer": "falls",
    "favours_more": "rises",
    "negligible": "flat",
    "non_monotone": "non_monotone",
    "inconclusive": "inconclusive",
}


@dataclass(frozen=True)
class Parameters:
    n: int = 400
    clusters: int = 10
    mean_degree: float = 10.0
    mixing: float = 0.3
    #: Shares of the vertices that move. The planted partition itself is always scored.
    intensities: tuple[float, ...] = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
    #: Graphs of each model.
    graphs: int = 200
    margin: float = MARGIN
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        check_counts(self, clusters=3, n=2 * self.clusters, graphs=5)
        if not all(0 < each <= 1 for each in self.intensities):
            raise InputError(f"intensities must be within (0, 1], not {list(self.intensities)}.")
        Mixing(self.mean_degree, self.mixing)
        Standard(self.margin, self.alpha)


class Damage(TypedDict):
    model: str
    strategy: str


class Steadiness(TypedDict):
    #: The share of steps at which the score fell by more than rounding.
    steady: float
    #: The mean fall at the first step, in standard deviations of that fall.
    z: float


class DamageVerdict(EffectVerdict[DamageResponse], Damage, Steadiness):
    pass


class DamageEffect(DamageVerdict, JudgedEffect):
    pass


class DamageCurveRow(Damage, FittedPoint):
    metric: str


class Tables(TypedDict):
    perturbation_effects: list[DamageEffect]
    perturbation_curves: list[DamageCurveRow]


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, DamageVerdict]:
    tables = Tables(perturbation_effects=[], perturbation_curves=[])
    verdicts: list[DamageVerdict] = []
    inexact = []
    models = both_models(p.n, p.clusters, Mixing(p.mean_degree, p.mixing))
    shares = sorted(set(p.intensities))
    standard = Standard(p.margin, p.alpha, len(context.subjects) * len(models) * len(STRATEGIES))
    moved, graph = np.tile([0.0, *shares], p.graphs), np.repeat(np.arange(p.graphs), 1 + len(shares))
    for name, model in models.items():
        condition = Condition((name,), partial(_draw, model, shares), p.graphs, _GRAPHS_PER_BATCH, verify=True)
        scored = context.score(name, [condition])
        inexact += scored.inexact
        for metric in context.subjects:
            planted, *damaged = scored.overall[metric.name]
            for strategy, scores in zip(STRATEGIES, damaged, strict=True):
                paths = np.column_stack([planted, scores.reshape(p.graphs, -1)])
                found = trend(moved, changes(paths).ravel(), sign=metric.sign, standard=standard, groups=graph)
                damage, response = Damage(model=name, strategy=strategy), _RESPONSES[found.verdict]
                asked = VerdictRow(
                    metric=metric.name, question="perturbation", setting=f"{name}, {strategy}", verdict=response
                )
                row: DamageVerdict = {**asked, **columns_of(found, Effect), **damage, **steadiness(metric.sign * paths)}
                verdicts.append(row)
                tables["perturbation_effects"].append(
                    {**row, "margin": found.margin, "rows": found.rows, "dropped": found.dropped}
                )
                tables["perturbation_curves"] += [
                    {"metric": metric.name, **damage, **columns_of(point, FittedPoint)} for point in found.curve
                ]
    return Findings(tables, [exactness_check(inexact)], verdicts)


def changes(paths: Floats) -> Floats:
    """Each score less that of its own graph's planted partition, so that unlike graphs add no noise."""
    with np.errstate(invalid="ignore"):
        return np.where(tied(paths, paths[:, :1]) & np.isfinite(paths), 0, paths - paths[:, :1])


def steadiness(paths: Floats) -> Steadiness:
    """From scores, higher being better, with a row per graph and a column per intensity."""
    before, after = paths[:, :-1], paths[:, 1:]
    first = changes(paths)[:, 1]
    first = first[np.isfinite(first)]
    varies = len(first) > 1 and not tied(first, first[0]).all()
    return {
        "steady": float(np.mean(order(after, before) == -1)),
        "z": -first.mean() / first.std(ddof=1) if varies else math.nan,
    }


def _draw(model: BatchModel, shares: Sequence[float], graphs: int, rng: np.random.Generator) -> Batch:
    """The planted partitions, and then for each strategy every graph at every share of damage."""
    planted, _ = model.sample(graphs, rng)
    cases = list(planted.cases())
    damaged = [
        Counts.of_batch(
            [(graph, each) for graph, labels in cases for each in perturbed(graph, labels, strategy, shares, rng)]
        )
        for strategy in STRATEGIES
    ]
    return Batch([planted, *damaged], to_verify=[len(damaged)])
