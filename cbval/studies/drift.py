"""Score planted partitions while one feature of the graphs changes, and judge and show each metric's drift."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

import numpy as np
from scipy import stats

from cbval.core.arrays import Floats
from cbval.core.errors import whole_number
from cbval.metrics import Metric
from cbval.metrics.graph.counts import Counts
from cbval.report.blocks import Table
from cbval.report.text import Cell, interval, lines, number
from cbval.stats.inference import t_critical
from cbval.stats.trend import MOST_DROPPED, trend
from cbval.stats.verdicts import ALPHA, MARGIN, Standard, Verdict
from cbval.studies.checks import CHECK_ALPHA, SelfCheck, check, exactness_check
from cbval.studies.context import Batch, Condition, Context
from cbval.studies.graph_models import BatchModel, Densities, Mixing
from cbval.studies.pages import by_metric, shared_error_rate
from cbval.studies.questions import BIAS, Effect, EffectVerdict, Question, columns_of

_VERTICES_PER_BATCH = 25_000
#: The share of its edges by which a model may miss on average: LFR's tolerance.
_ALLOWANCE = 0.01
#: Drift is never negligible beyond this share of the cost of shuffling all labels, or the cost of shuffling this share.
_CEILING = 0.1
_SHUFFLED_GRAPHS = 15

BY_CONSTRUCTION = "A metric that only measures what is held fixed passes by construction, which is no merit."
CURVES_CAPTION = "Lines are means, and bands one standard deviation between graphs."


class JudgedEffect(Effect):
    """An effect, the margin that it is held to, and the numbers of finite scores and of others."""

    margin: float
    rows: int
    dropped: int


class TrendColumns(JudgedEffect):
    """The figures of a `Trend`."""

    verdict: Verdict
    rise: float
    fall: float
    pearson: float
    pearson_low: float
    pearson_high: float
    spearman: float
    spearman_low: float
    spearman_high: float
    slope: float
    slope_low: float
    slope_high: float
    p_adjusted: float


class MeanPoint(TypedDict):
    """The mean score at one value of x, and its standard deviation."""

    x: float
    mean: float
    deviation: float


class FittedPoint(MeanPoint):
    fitted: float


class SweepKey(TypedDict):
    metric: str
    question: str
    setting: str


class EffectRow(SweepKey, TrendColumns):
    pass


class SweepCurveRow(SweepKey, FittedPoint):
    pass


class DriftVerdict(EffectVerdict[Verdict]):
    held: str


@dataclass(frozen=True)
class Sweep:
    """``models`` by the value of the feature that ``question`` is about. ``held`` names what stays constant."""

    question: str
    model_name: str
    held: str
    models: Mapping[float, BatchModel]

    @property
    def setting(self) -> str:
        return f"{self.model_name}, {self.held} fixed"


@dataclass(frozen=True)
class SweepParameters(ABC):
    """What every study of sweeps has."""

    #: Graphs at each step of each setting.
    graphs: int = 1000
    #: Where the densities are held.
    p_in: float = 0.15
    p_out: float = 0.01
    #: Where the mixing is held.
    mean_degree: float = 10.0
    mixing: float = 0.3
    margin: float = MARGIN
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        whole_number("graphs", self.graphs, 5)
        Standard(self.margin, self.alpha)
        self.sweeps()

    def held(self) -> tuple[Densities, Mixing]:
        return Densities(self.p_in, self.p_out), Mixing(self.mean_degree, self.mixing)

    @abstractmethod
    def sweeps(self) -> list[Sweep]: ...


def run_sweeps(
    p: SweepParameters, context: Context[Metric]
) -> tuple[list[EffectRow], list[SweepCurveRow], list[SelfCheck], list[DriftVerdict]]:
    effects: list[EffectRow] = []
    curves: list[SweepCurveRow] = []
    verdicts: list[DriftVerdict] = []
    checks, inexact = [], []
    sweeps = p.sweeps()
    standard = Standard(p.margin, p.alpha, len(context.subjects) * len(sweeps))
    for sweep in sweeps:
        conditions = [
            Condition(
                (sweep.question, sweep.setting, x),
                partial(_draw, model),
                p.graphs,
                _VERTICES_PER_BATCH // model.n,
                verify=step == 0,
            )
            for step, (x, model) in enumerate(sweep.models.items())
        ]
        scored = context.score(sweep.setting, conditions)
        inexact += scored.inexact
        first = next(iter(sweep.models.values()))
        ceiling = ceilings(context, (sweep.question, sweep.setting), partial(_sample, first))
        feature = np.repeat(list(sweep.models), p.graphs)
        for metric in context.subjects:
            (scores,) = scored.overall[metric.name]
            found = trend(feature, scores, sign=metric.sign, standard=standard, ceiling=ceiling[metric.name])
            key = SweepKey(metric=metric.name, question=sweep.question, setting=sweep.setting)
            effects.append({**key, **columns_of(found, TrendColumns)})
            curves += [{**key, **columns_of(point, FittedPoint)} for point in found.curve]
            verdicts.append({**key, "verdict": found.verdict, **columns_of(found, Effect), "held": sweep.held})
        name = f"Edges inside and between clusters are as intended: {sweep.setting}, by {sweep.question}"
        checks.append(held_check(name.replace("_", " "), scored.facts.reshape(-1, p.graphs)))
    return effects, curves, [*checks, exactness_check(inexact)], verdicts


def ceilings(
    context: Context[Metric], key: tuple[str | float, ...], sample: Callable[[int, np.random.Generator], Counts]
) -> dict[str, float]:
    """The most drift that each metric may have and be cleared, however much its scores vary between graphs."""
    condition = Condition((*key, "shuffled"), partial(_with_shuffled, sample), _SHUFFLED_GRAPHS, _SHUFFLED_GRAPHS)
    found = {}
    for name, (planted, shuffled, damaged) in context.score("shuffled labels", [condition]).overall.items():
        # Two yardsticks, since a metric may give shuffled labels a huge penalty, or no score.
        costs = [_CEILING * _cost(planted, shuffled), _cost(planted, damaged)]
        found[name] = min(filter(math.isfinite, costs), default=0.0)
    return found


def _cost(planted: Floats, changed: Floats) -> float:
    finite = np.isfinite(planted) & np.isfinite(changed)
    return abs(float(np.median(planted[finite] - changed[finite]))) if finite.any() else math.nan


def _with_shuffled(
    sample: Callable[[int, np.random.Generator], Counts], graphs: int, rng: np.random.Generator
) -> Batch:
    planted = sample(graphs, rng)
    shuffled = [(graph, rng.permutation(labels)) for graph, labels in planted.cases()]
    damaged = []
    for graph, labels in planted.cases():
        moved = rng.choice(graph.n, math.ceil(_CEILING * graph.n), replace=False)
        changed = labels.copy()
        changed[moved] = rng.permutation(labels[moved])
        damaged.append((graph, changed))
    return Batch([planted, Counts.of_batch(shuffled), Counts.of_batch(damaged)])


def _sample(model: BatchModel, graphs: int, rng: np.random.Generator) -> Counts:
    return model.sample(graphs, rng)[0]


def held_check(name: str, gaps: Floats, alpha: float = CHECK_ALPHA) -> SelfCheck:
    """Each row of ``gaps`` has many graphs' surplus of edges, as a share of those intended, and should average 0."""
    off = np.abs(gaps.mean(axis=1))
    limits = _ALLOWANCE + t_critical(alpha / (2 * len(gaps)), gaps.shape[1] - 1) * stats.sem(gaps, axis=1)
    worst = np.argmax(off / limits)
    detail = f"the worst of {len(gaps)} means is off by {off[worst]:.2%} of the edges; its limit is {limits[worst]:.2%}"
    return check(name, np.all(off <= limits), detail)


def _draw(model: BatchModel, graphs: int, rng: np.random.Generator) -> Batch:
    """The facts are the surplus of edges inside and between clusters, as shares of all those intended."""
    counts, intended = model.sample(graphs, rng)
    surplus = np.array([counts.total_inside, counts.total_between]) - intended
    return Batch([counts], surplus / intended.sum(axis=0).clip(min=1))


def cluster_count_question(held: str, text: str, where: Mapping[str, str], audit: str) -> Question[Verdict]:
    """The paper's first question, which more than one study asks. The front page asks it as the paper does."""
    return Question(
        key=f"cluster_count_{held}",
        text=text,
        where={"question": "cluster_count", **where},
        looks=BIAS,
        audit=audit,
        main=True,
        topic="Verdicts" if held == "densities" else "",
        heading="Across graphs",
        qualifier=f"{held} fixed",
        caption="Across graphs: with the densities fixed, does the planted partition's score drift with the number of "
        "clusters? Some drift is a true loss of signal, and a score with none need not be safe to maximise. Effects "
        "are in the metric's units, with 95% intervals; positive favours more clusters.",
    )


def effects_table(rows: Sequence[EffectRow], question: Question[Any], positive: str) -> Table:
    def cell(row: EffectRow) -> Cell:
        return lines(question.badge(row["verdict"]), *effect_lines(row))

    caption = (
        "The effect is the score's change from one end of the range to the other, in the metric's own units, with its "
        f"95% interval. It is oriented: positive favours {positive}."
    )
    return by_metric(rows, lambda row: row["setting"], cell, caption, question.anchor)


def effect_lines(row: JudgedEffect) -> list[Cell]:
    dropped = f"{row['dropped']:,} of {row['dropped'] + row['rows']:,} scores not finite" if row["dropped"] else ""
    return [interval(row["effect"], row["low"], row["high"]), f"margin {number(row['margin'], 2)}", dropped]


def held_words(p: SweepParameters) -> str:
    return f"at densities {p.p_in:g} and {p.p_out:g}, or at mean degree {p.mean_degree:g} and mixing {p.mixing:g}"


def negligible_rule() -> str:
    return (
        "Drift is negligible when an equivalence test puts the difference between the means of every two steps inside "
        f"the margin. Noise of the metric's own widens that, so the difference must also be under {_CEILING:.0%} "
        f"of the cost of shuffling the planted labels, and under the cost of shuffling {_CEILING:.0%} of them. "
        f"At every step, at most {MOST_DROPPED:.0%} of the scores may be undefined or infinite."
    )


def sweep_method(p: SweepParameters, verdicts: int) -> list[str]:
    return [
        f"With the densities fixed, they are {p.p_in:g} inside clusters and {p.p_out:g} between. With the mixing "
        f"fixed, the mean degree is {p.mean_degree:g} and a share {p.mixing:g} of the edges lies between clusters.",
        f"The planted partition is scored on {p.graphs:,} graphs at each step of each setting. The graph is the "
        "unit of analysis, and a score that is undefined or infinite is dropped for that metric alone.",
        f"The margin is {p.margin:g} standard deviations of the score between like graphs. "
        f"{shared_error_rate(p.alpha, verdicts)} Verdicts and curves follow the rules of the single-level study.",
        negligible_rule(),
    ]
