"""From the runs of a benchmark to its curves, tests and audit."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import Literal

import numpy as np

from cbval.benchmarking.design import Design, Plan
from cbval.benchmarking.trials import Communities, Run
from cbval.core.arrays import Floats
from cbval.core.randomness import stream
from cbval.stats.inference import bonferroni
from cbval.stats.paired import sign_flip_interval, sign_flip_p, stratified_mean, subset_means
from cbval.stats.shares import judge_failures

Index = Literal["ami", "omega"]
#: An algorithm's runs, by the name of the graph.
Runs = Mapping[str, Run]

ALL_GRAPHS = "all planted graphs"
FLAWS = ("noise", "merges", "order", "seeds", "disconnected")
#: A method that tests its clusters at the usual level finds some in this share of random graphs.
TOLERATED_NOISE = 0.05
#: The level of the audit's two statistical tests.
AUDIT_ALPHA = 0.01
_RESAMPLES, _MOST_RESAMPLES = 9999, 2_000_000


@dataclass
class Accuracy:
    """Accuracy with its 95% interval, on a model at one mixing or on a network. The rest are medians."""

    on: str
    mixing: float | None
    realised_mixing: float
    index: Index
    mean: float
    low: float
    high: float
    clusters: float
    true_clusters: float
    graphs: int
    failures: int


@dataclass
class Timing:
    """The median seconds on one size, and the least and most of the ``graphs`` that were clustered."""

    vertices: int
    seconds: float
    least: float
    most: float
    graphs: int


@dataclass
class FlawExample:
    """The smallest graph that showed a flaw, with one clustering of it, or two that differ."""

    graph: str
    vertices: int
    edges: list[list[int]]
    clusterings: list[Communities]


@dataclass
class Flaw:
    """It showed on ``count`` of the ``graphs`` that were clustered. "not_shown": no more often than chance allows."""

    verdict: Literal["found", "not_shown", "not_seen", "untested"]
    count: int
    graphs: int
    failures: int
    case: FlawExample | None = None


@dataclass
class Performance:
    """One algorithm. The means are over the planted graphs, and ``mean_ami`` is None if any clusters overlapped."""

    source: str
    mean_ami: float | None
    ami_interval: tuple[float, float] | None
    mean_omega: float
    omega_interval: tuple[float, float]
    #: The median on the planted graphs.
    seconds: float
    #: Over the graphs of every kind.
    failures: int
    graphs: int
    curves: list[Accuracy]
    networks: list[Accuracy]
    times: list[Timing]
    audit: dict[str, Flaw]


@dataclass
class Difference:
    """``first`` minus ``second``, with an interval. ``better`` is None unless that leaves out 0.

    The intervals of a benchmark hold together, with chance 1 - alpha. One is infinite if its graphs are too few.
    """

    first: str
    second: str
    on: str
    index: Index
    graphs: int
    difference: float
    low: float
    high: float
    p_value: float
    adjusted_p: float
    better: str | None


@dataclass
class Scope:
    """Graphs that are judged together: a list of replicates for each cell, and an index that suits every run."""

    cells: list[list[Plan]]
    index: Index

    @classmethod
    def of(cls, plans: Sequence[Plan], runs: Iterable[Runs]) -> "Scope":
        cells: dict[str, list[Plan]] = {}
        for plan in plans:
            cells.setdefault(f"{plan.group} {plan.level}", []).append(plan)
        overlap = any(math.isnan(own[plan.name].ami) for own in runs for plan in plans)
        return cls(list(cells.values()), "omega" if overlap else "ami")

    def scores(self, runs: Runs, index: Index | None = None) -> Floats:
        return np.array([[getattr(runs[plan.name], index or self.index) for plan in cell] for cell in self.cells])


def scopes(d: Design, plans: Sequence[Plan], runs: Mapping[str, Runs]) -> dict[str, Scope]:
    """All the planted graphs, their two halves by mixing, each model, and each of the user's networks."""
    planted = Scope.of([plan for plan in plans if plan.stage == "accuracy"], runs.values())
    parts = {ALL_GRAPHS: planted.cells}
    if half := len(d.mixings) // 2:
        low, high = d.mixings[half - 1 : half + 1]
        parts[f"mixing up to {low:g}"] = [cell for cell in planted.cells if cell[0].level <= low]
        parts[f"mixing from {high:g}"] = [cell for cell in planted.cells if cell[0].level >= high]
    if len(d.models) > 1:
        parts |= {model: [cell for cell in planted.cells if cell[0].group == model] for model in d.models}
    found = {name: Scope(cells, planted.index) for name, cells in parts.items()}
    own = [plan for plan in plans if plan.stage == "networks"]
    for name in dict.fromkeys(plan.group for plan in own):
        found[f"network {name}"] = Scope.of([plan for plan in own if plan.group == name], runs.values())
    return found


def differences(judged: Mapping[str, Scope], runs: Mapping[str, Runs], alpha: float, seed: int) -> list[Difference]:
    """Every pair in every scope. All the tests share ``alpha``."""
    pairs = list(combinations(runs, 2))
    if not pairs:
        return []
    tests = len(pairs) * len(judged)
    # Enough that 20 lie beyond each end of an interval.
    resamples = min(max(_RESAMPLES, math.ceil(40 * tests / alpha)), _MOST_RESAMPLES)
    found = []
    for on, scope in judged.items():
        scores = {name: scope.scores(own).ravel() for name, own in runs.items()}
        resampled = subset_means(
            np.column_stack(list(scores.values())), resamples, stream(seed, "benchmark", "test", on)
        )
        means = dict(zip(runs, resampled.T, strict=True))
        for first, second in pairs:
            gaps = scores[first] - scores[second]
            low, high, p = sign_flip_interval(means[first], means[second], alpha / tests)
            better = first if low > 0 else second if high < 0 else None
            estimate = float(gaps.mean()), low, high
            found.append(
                Difference(first, second, on, scope.index, len(gaps), *estimate, p, bonferroni(p, tests), better)
            )
    return sorted(found, key=lambda each: pairs.index((each.first, each.second)))


def performance(source: str, runs: Runs, plans: Sequence[Plan], judged: Mapping[str, Scope], seed: int) -> Performance:
    planted = judged[ALL_GRAPHS]
    ami, omega = (stratified_mean(planted.scores(runs, index)) for index in ("ami", "omega"))
    overlaps = math.isnan(ami.estimate)
    networks = [scope for scope in judged.values() if scope.cells[0][0].stage == "networks"]
    timed = Scope.of([plan for plan in plans if plan.stage == "time"], [])
    return Performance(
        source=source,
        mean_ami=None if overlaps else ami.estimate,
        ami_interval=None if overlaps else (ami.low, min(ami.high, 1)),
        mean_omega=omega.estimate,
        omega_interval=(omega.low, min(omega.high, 1)),
        seconds=_median_seconds(runs[plan.name] for cell in planted.cells for plan in cell),
        failures=sum(bool(run.failure) for run in runs.values()),
        graphs=len(runs),
        curves=[_point(cell, planted.index, runs) for cell in planted.cells],
        networks=[_point(scope.cells[0], scope.index, runs) for scope in networks],
        times=[_timing(cell, runs) for cell in timed.cells],
        audit={flaw: _flaw(flaw, runs, plans, seed) for flaw in FLAWS},
    )


def _median(values: Iterable[float]) -> float:
    return float(median([each for each in values if not math.isnan(each)] or [math.nan]))


def _median_seconds(runs: Iterable[Run]) -> float:
    """A call that timed out is slower than any other. Where such calls decide the median, it is unknown."""
    middle = _median(math.inf if run.failure == "timed out" else run.seconds for run in runs)
    return middle if math.isfinite(middle) else math.nan


def _point(cell: list[Plan], index: Index, runs: Runs) -> Accuracy:
    own = [runs[plan.name] for plan in cell]
    mean, low, high = stratified_mean(Scope([cell], index).scores(runs))
    mixing = cell[0].level if cell[0].stage == "accuracy" else None
    counts = _median(run.clusters for run in own), _median(run.true_clusters for run in own)
    failures = sum(bool(run.failure) for run in own)
    realised = _median(run.realised_mixing for run in own)
    return Accuracy(
        cell[0].group, mixing, realised, index, mean, max(low, -1), min(high, 1), *counts, len(own), failures
    )


def _timing(cell: list[Plan], runs: Runs) -> Timing:
    seconds = [runs[plan.name].seconds for plan in cell if not runs[plan.name].failure]
    extremes = min(seconds, default=math.nan), max(seconds, default=math.nan)
    return Timing(int(cell[0].level), _median_seconds(runs[plan.name] for plan in cell), *extremes, len(seconds))


def _flaw(name: str, runs: Runs, plans: Sequence[Plan], seed: int) -> Flaw:
    stage = {"noise": "noise", "merges": "ring", "order": "repeats", "seeds": "repeats"}.get(name)
    asked = [plan for plan in plans if stage in (None, plan.stage)]
    answered = [(plan, runs[plan.name]) for plan in asked if not runs[plan.name].failure]
    shows = [run.flaws[name] for _, run in answered]
    flaw = Flaw("found", sum(shows), len(answered), len(asked) - len(answered))
    if not flaw.count:
        flaw.verdict = "not_seen" if answered else "untested"
    elif name == "noise":
        sizes = [{"size": f"{plan.level} vertices"} for plan, _ in answered]
        if judge_failures(shows, sizes, TOLERATED_NOISE, AUDIT_ALPHA).verdict != "common":
            flaw.verdict = "not_shown"
    elif name == "order":
        # A new order is a new draw for any random algorithm. It is a flaw only if it does more than a new seed.
        effects = np.array([run.order_effect for _, run in answered])
        if sign_flip_p(effects, _RESAMPLES, stream(seed, "benchmark", "order")) > AUDIT_ALPHA:
            flaw.verdict = "not_shown"
    kept = [(plan, run) for plan, run in answered if name in run.shown_by]
    if flaw.verdict == "found" and kept:
        # The order is to blame for certain only where the seed changed nothing.
        plan, run = min(kept, key=lambda pair: (name == "order" and pair[1].flaws["seeds"], pair[1].vertices))
        flaw.case = FlawExample(plan.name, run.vertices, plan.make(seed)[0].graph.edges.tolist(), run.shown_by[name])
    return flaw
