"""Labelings from far too few clusters to far too many, with and without noise, against a known truth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Literal, NotRequired, TypedDict

import numpy as np

from cbval.core.arrays import Floats, Ints, non_negative
from cbval.core.errors import InputError, require_memory
from cbval.generators.labelings import noisy, regrouped, unrelated, zipf_truth
from cbval.metrics import COVERS, LABELS, Family, Metric
from cbval.metrics.covers.counts import CoverPair
from cbval.metrics.labels.contingency import Contingency
from cbval.stats.trend import trend
from cbval.stats.verdicts import ALPHA, MARGIN, Standard, Verdict, combine
from cbval.studies.context import Condition, Context
from cbval.studies.drift import MeanPoint, TrendColumns
from cbval.studies.label_bias import covers
from cbval.studies.label_bias.exact_cases import WorkedCase, label_checks, worked_cases
from cbval.studies.questions import EffectVerdict, columns_of, select
from cbval.studies.study import Findings, check_counts, check_shares

TRUTHS = ("balanced", "unbalanced")

#: Each trend's scenario, and its side of the true number of clusters: -1 too few, 1 too many, 0 both.
TRENDS = {
    "chance": ("chance", 0),
    "merges": ("clean", -1),
    "splits": ("clean", 1),
    "noisy merges": ("noise", -1),
    "noisy splits": ("noise", 1),
}
_SCENARIOS = ("chance", "clean", "noise")
_LABELINGS_PER_TASK = 200


@dataclass(frozen=True)
class Parameters:
    n: int = 1024
    classes: int = 16
    clusters: tuple[int, ...] = (2, 4, 8, 16, 32, 64, 128, 256)
    #: Labelings for each number of clusters and each truth. Showing that a curve is flat takes more.
    labelings: int = 100
    chance_labelings: int = 700
    #: The share of items whose labels are shuffled.
    noise: float = 0.3
    #: The unbalanced truth's class sizes fall as this power of their rank.
    imbalance: float = 1.0
    #: In a cover, the share of items that are in two communities.
    overlap: float = 0.25
    #: Covers cost more than labelings. Only an index that the first leave undecided by chance gets the second number.
    covers: int = 15
    chance_covers: int = 700
    margin: float = MARGIN
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        check_counts(self, clusters=1, n=max(self.clusters), labelings=5, chance_labelings=5, covers=5, chance_covers=5)
        if not min(self.clusters) < self.classes < max(self.clusters):
            raise InputError(f"clusters must have numbers both below and above classes, which is {self.classes}.")
        check_shares(self, "overlap", "noise")
        non_negative("imbalance", self.imbalance)
        Standard(self.margin, self.alpha)
        rows = (self.labelings + self.chance_labelings + self.covers + self.chance_covers) * len(self.clusters)
        require_memory(200 * self.n + 1000 * rows, "A study of so many labels")

    @property
    def levels(self) -> list[int]:
        return sorted({*self.clusters, self.classes})

    def levels_for(self, family: Family) -> list[int]:
        """Covers skip every other number of clusters."""
        return sorted({*self.levels[::2], self.classes, self.levels[-1]}) if family is COVERS else self.levels

    def truth(self, name: str) -> Ints:
        return zipf_truth(self.n, self.classes, 0 if name == "balanced" else self.imbalance)


Response = Verdict | Literal["penalises", "ignores", "rewards"]


class TrendKey(TypedDict):
    metric: str
    truth: str
    trend: str


class TrendRow(TrendKey, TrendColumns):
    response: Response


class LabelCurveRow(TrendKey, MeanPoint):
    pass


class Baseline(TypedDict):
    """Whether unrelated labels get a constant score, if that was decided, and the range of its means."""

    metric: str
    constant: bool | None
    lowest: float
    highest: float


class Tables(TypedDict):
    label_baselines: list[Baseline]
    label_trends: list[TrendRow]
    label_curves: list[LabelCurveRow]
    label_worked_cases: list[WorkedCase]
    #: Results of protocol 1 lack it.
    cover_shortcuts: NotRequired[list[covers.Shortcut]]


LabelVerdict = EffectVerdict[Response]
#: One metric's scores by truth and scenario, with a row for each number of clusters.
ScenarioScores = dict[tuple[str, str], Floats]
Judged = tuple[Baseline, list[TrendRow], list[LabelCurveRow]]


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, LabelVerdict]:
    metrics = context.subjects
    of_labels, of_covers = ([each for each in metrics if each.family is family] for family in (LABELS, COVERS))
    tables = Tables(label_baselines=[], label_trends=[], label_curves=[], label_worked_cases=worked_cases(of_labels))
    tables["cover_shortcuts"] = covers.shortcuts(covers.planted(p.truth("balanced"), p.overlap), p.n, of_covers)
    judged = _of_labels(p, replace(context, subjects=of_labels)) | _of_covers(p, replace(context, subjects=of_covers))
    for baseline, trends, curves in (judged[metric.name] for metric in metrics):
        tables["label_baselines"].append(baseline)
        tables["label_trends"] += trends
        tables["label_curves"] += curves
    verdicts = [
        row
        for metric in metrics
        for truth in TRUTHS
        for row in _verdicts(select(tables["label_trends"], metric=metric.name, truth=truth))
    ]
    built_in = [metric for metric in of_covers if metric.built_in]
    return Findings(tables, label_checks(of_labels) + ([covers.exactness(built_in)] if built_in else []), verdicts)


def tests(family: Family, metrics: int) -> int:
    """The tests that share the error rate. Those of covers may be made twice."""
    return metrics * (len(TRUTHS) * len(TRENDS) + 1) * (2 if family is COVERS else 1)


def _of_labels(p: Parameters, context: Context[Metric]) -> dict[str, Judged]:
    scores = _simulate(p, context, {"chance": p.chance_labelings, "clean": p.labelings, "noise": p.labelings})
    return _judge_all(p, context, scores, tests(LABELS, len(context.subjects)))


def _of_covers(p: Parameters, context: Context[Metric]) -> dict[str, Judged]:
    scores = _simulate(p, context, dict.fromkeys(_SCENARIOS, p.covers))
    sharing = tests(COVERS, len(context.subjects))
    judged = _judge_all(p, context, scores, sharing)
    undecided = [each for each in context.subjects if judged[each.name][0]["constant"] is None]
    if p.chance_covers <= p.covers:
        return judged
    context = replace(context, subjects=undecided)
    afresh = _simulate(p, context, {"chance": p.chance_covers}, "again")
    return judged | _judge_all(p, context, {name: scores[name] | afresh[name] for name in afresh}, sharing)


def _judge_all(
    p: Parameters, context: Context[Metric], scores: dict[str, ScenarioScores], sharing: int
) -> dict[str, Judged]:
    standard = Standard(p.margin, p.alpha, sharing)
    tasks = [
        (p.levels_for(each.family), p.classes, each.name, each.sign, scores[each.name], standard)
        for each in context.subjects
    ]
    return dict(zip(scores, context.workers.map("label-bias regressions", _judge, tasks), strict=True))


def _simulate(
    p: Parameters, context: Context[Metric], replicates: dict[str, int], *stage: str
) -> dict[str, ScenarioScores]:
    """The scores of metrics of one family, in each of the scenarios that have ``replicates``."""
    scores: dict[str, ScenarioScores] = {metric.name: {} for metric in context.subjects}
    for truth, scenario in product(TRUTHS, replicates) if scores else ():
        family = context.subjects[0].family
        draw = partial(_draw_covers if family is COVERS else _draw, p, truth, scenario)
        conditions = [
            Condition((truth, scenario, k, *stage), partial(draw, k), replicates[scenario], _LABELINGS_PER_TASK)
            for k in p.levels_for(family)
        ]
        found = np.array(
            [np.concatenate(each) for each in context.in_batches(f"{scenario}, {truth}", conditions, _score)]
        )
        for place, own in enumerate(scores.values()):
            own[truth, scenario] = found[:, :, place]
    return scores


def _draw_covers(
    p: Parameters, name: str, scenario: str, k: int, count: int, rng: np.random.Generator
) -> Iterator[CoverPair]:
    truth = covers.planted(p.truth(name), p.overlap)
    for _ in range(count):
        if scenario == "chance":
            predicted = covers.by_chance(p.n, k, p.overlap, rng)
        else:
            predicted = covers.from_truth(truth, p.n, k, p.noise if scenario == "noise" else 0, rng)
        yield CoverPair(p.n, truth, predicted)


def _draw(
    p: Parameters, name: str, scenario: str, k: int, count: int, rng: np.random.Generator
) -> Iterator[Contingency]:
    truth = p.truth(name)
    for _ in range(count):
        predicted = unrelated(p.n, k, rng) if scenario == "chance" else regrouped(truth, k, rng)
        yield Contingency(truth, noisy(predicted, p.noise, rng) if scenario == "noise" else predicted)


def _score(tables: Iterator[object], metrics: Sequence[Metric]) -> Floats:
    return np.array([[metric(table) for metric in metrics] for table in tables], float)


def _judge(
    clusters: list[int], classes: int, metric: str, sign: int, scores: ScenarioScores, standard: Standard
) -> Judged:
    trends: list[TrendRow] = []
    curves: list[LabelCurveRow] = []
    levels = np.array(clusters)
    for truth in TRUTHS:
        for name, (scenario, side) in TRENDS.items():
            on_side = side * (levels - classes) >= 0
            own = scores[truth, scenario][on_side]
            found = trend(np.repeat(levels[on_side], own.shape[1]), own.ravel(), sign=sign, standard=standard)
            key = TrendKey(metric=metric, truth=truth, trend=name)
            trends.append({**key, "response": _response(found.verdict, side), **columns_of(found, TrendColumns)})
            curves += [{**key, **columns_of(each, MeanPoint)} for each in found.curve]

    chance = [scores[truth, "chance"].ravel() for truth in TRUTHS]
    across = trend(np.repeat(range(len(TRUTHS)), len(chance[0])), np.concatenate(chance), sign=sign, standard=standard)
    drift = combine([across.verdict, *(row["verdict"] for row in select(trends, trend="chance"))])
    constant = None if drift == "inconclusive" else drift == "negligible"
    means = [row["mean"] for row in select(curves, trend="chance")] or [math.nan]
    return Baseline(metric=metric, constant=constant, lowest=min(means), highest=max(means)), trends, curves


def _response(verdict: Verdict, side: int) -> Response:
    """What the score does as the labeling moves away from the true number of clusters."""
    if not side:
        return verdict
    if verdict in ("favours_fewer", "favours_more"):
        favours_this_side = (verdict == "favours_more") == (side > 0)
        return "rewards" if favours_this_side else "penalises"
    return "ignores" if verdict == "negligible" else verdict


def _verdicts(trends: Sequence[TrendRow]) -> list[LabelVerdict]:
    """From one metric's trends on one truth."""
    rows = {
        row["trend"]: LabelVerdict(
            metric=row["metric"],
            question=row["trend"],
            setting=row["truth"],
            verdict=row["response"],
            effect=row["effect"],
            low=row["low"],
            high=row["high"],
        )
        for row in trends
    }
    return [rows["chance"], rows["merges"], rows["splits"], _noise(rows["noisy merges"], rows["noisy splits"])]


def _noise(too_few: LabelVerdict, too_many: LabelVerdict) -> LabelVerdict:
    """A score is biased towards a side of the true number of clusters on which it is shown not to keep falling."""
    sides: dict[Response, LabelVerdict] = {"favours_fewer": too_few, "favours_more": too_many}
    lenient = [bias for bias, row in sides.items() if row["verdict"] in ("rewards", "ignores")]
    responses = {row["verdict"] for row in sides.values()}
    if len(lenient) == 1:
        return {**sides[lenient[0]], "question": "noise", "verdict": lenient[0]}
    verdict: Response = "inconclusive"
    if responses in ({"penalises"}, {"ignores"}):
        verdict = "negligible"
    elif lenient or "non_monotone" in responses:
        verdict = "non_monotone"
    return {**too_many, "question": "noise", "verdict": verdict, "effect": math.nan, "low": math.nan, "high": math.nan}
