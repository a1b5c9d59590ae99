"""Each metric chooses among the candidates on planted graphs, and is charged what its choice costs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from statistics import fmean
from typing import Any, Literal, TypedDict

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.errors import InputError
from cbval.metrics import Metric
from cbval.stats.shares import bounded_mean, judge_failures
from cbval.studies.catalogue import PLANTED, Setting, check_models, grid
from cbval.studies.checks import exactness_check
from cbval.studies.contest import (
    RECOVERABLE,
    ContestParameters,
    Field,
    agreement,
    candidates,
    favourites,
    fields,
    inexact_on,
)
from cbval.studies.context import Context
from cbval.studies.questions import VerdictRow, select
from cbval.studies.study import Findings, check_shares

#: The graphs behind each verdict. The last are some of the second.
Stratum = Literal["blocks", "points", "apart"]
STRATA: dict[Stratum, str] = {
    "blocks": "block-like networks",
    "points": "neighbour graphs of points",
    "apart": "well-separated blobs of points",
}
#: Blobs are well separated up to this mixing.
APART = 0.4
#: A choice has too many clusters, or too few, beyond this factor of the best candidate's number.
COUNT_FACTOR = 1.25


@dataclass(frozen=True)
class Parameters(ContestParameters):
    graph_models: tuple[str, ...] = tuple(PLANTED)
    #: The numbers of vertices and of clusters.
    shapes: tuple[tuple[int, ...], ...] = ((200, 2), (240, 8), (400, 16), (600, 3), (1200, 40), (2000, 6), (3000, 100))
    mixings: tuple[float, ...] = (0.2, 0.4, 0.6, 0.8)
    #: ``every`` thins only the shapes with more vertices than this.
    thin_above: int = 0
    #: Clusters are clear if a shared candidate reaches the first AMI, and faint if it reaches only the second.
    recoverable: float = RECOVERABLE
    faint: float = 0.3
    #: A choice misses when its regret is above this.
    miss: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_shares(self, "recoverable", "faint", "miss")
        check_models(self.graph_models, PLANTED)
        if any(len(shape) != 2 or shape[1] < 2 for shape in self.shapes):
            raise InputError("Each of shapes is a number of vertices and at least 2 clusters, such as [200, 4].")
        self.settings()

    def settings(self) -> list[Setting]:
        small = [shape for shape in self.shapes if shape[0] <= self.thin_above]
        large = [shape for shape in self.shapes if shape[0] > self.thin_above]
        return [
            *grid(self.graph_models, small, self.mixings, self.degrees),
            *grid(self.graph_models, large, self.mixings, self.degrees, self.every),
        ]


class GraphRow(TypedDict):
    """One graph, and its best shared candidate."""

    graph: int
    model: str
    n: int
    degree: int
    clusters: int
    mixing: float
    #: The share of the edges between clusters, as drawn.
    between: float
    best: str
    best_ami: float
    best_clusters: int
    #: Only clear clusters count in a verdict. Where they are lost, no metric is asked.
    signal: Literal["clear", "faint", "lost"]


class ChoiceRow(TypedDict):
    """One metric on one graph. Regret and clusters are means over the candidates that are ``tied`` for first."""

    metric: str
    graph: int
    chosen: str
    regret: float
    clusters: float
    tied: int
    #: Whether no candidate had a score.
    undefined: bool


Errs = Literal["", "too many clusters", "too few clusters", "the wrong clusters", "both ways"]


class Regret(TypedDict):
    """A metric's mean regret on some graphs, with its 95% interval."""

    regret: float
    low: float
    high: float
    graphs: int
    misses: int
    errs: Errs
    ties: int
    undefined: int


class RegretByModel(Regret):
    metric: str
    model: str


class Tables(TypedDict):
    recovery: list[RegretByModel]
    recovery_graphs: list[GraphRow]
    recovery_choices: list[ChoiceRow]


Recovery = Literal["recovers", "misses", "inconclusive"]
_VERDICTS: dict[str, Recovery] = {"rare": "recovers", "common": "misses", "inconclusive": "inconclusive"}


class RecoveryVerdict(VerdictRow[Recovery], Regret):
    stratum: Stratum
    note: str
    #: The mean regret where the clusters are faint, which is no part of the verdict.
    faint_regret: float
    faint_graphs: int


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, RecoveryVerdict]:
    drawn = [(setting, replicate) for setting in p.settings() for replicate in range(p.replicates)]
    settings = [setting for setting, _ in drawn]
    # The first graph of each model also has its scores checked.
    firsts = {[each.model for each in settings].index(model) for model in {each.model for each in settings}}
    tasks = [
        (p, number, setting, number in firsts, context.subjects, context.stream(*astuple(setting), replicate))
        for number, (setting, replicate) in enumerate(drawn)
    ]
    trials = context.workers.map("recovery: graphs", _trial, tasks)
    graphs = [graph for graph, _, _ in trials]
    choices = [choice for _, own, _ in trials for choice in own]
    findings: Findings[Tables, RecoveryVerdict] = Findings(
        {"recovery": [], "recovery_graphs": graphs, "recovery_choices": choices},
        [exactness_check([trials[number][2] for number in firsts])],
    )
    strata = [stratum for stratum in STRATA if any(_is_in(stratum, each) for each in settings)]
    for name in [*(metric.name for metric in context.subjects), *p.beside()]:
        own = select(choices, metric=name)
        clear = [each for each in own if graphs[each["graph"]]["signal"] == "clear"]
        for model in dict.fromkeys(p.graph_models):
            on_model = [each for each in clear if settings[each["graph"]].model == model]
            findings.tables["recovery"].append({"metric": name, "model": model, **regret_of(on_model, graphs, p)})
        for stratum in strata:
            within = [each for each in own if _is_in(stratum, settings[each["graph"]])]
            findings.verdicts.append(_verdict(name, stratum, within, graphs, settings, p))
    return findings


def _is_in(stratum: Stratum, setting: Setting) -> bool:
    if stratum == "blocks":
        return setting.kind == "independent"
    return setting.kind == "geometric" and (stratum == "points" or setting.mixing <= APART)


def regret_of(choices: Sequence[ChoiceRow], graphs: Sequence[GraphRow], p: Parameters) -> Regret:
    regret, low, high = bounded_mean(np.array([each["regret"] for each in choices]))
    return {
        "regret": regret,
        "low": low,
        "high": high,
        "graphs": len(choices),
        "misses": sum(each["regret"] > p.miss for each in choices),
        "errs": direction(choices, graphs, p),
        "ties": sum(each["tied"] > 1 for each in choices),
        "undefined": sum(each["undefined"] for each in choices),
    }


def direction(choices: Sequence[ChoiceRow], graphs: Sequence[GraphRow], p: Parameters) -> Errs:
    """The way in which at least two thirds of the misses err."""
    missed = [each for each in choices if each["regret"] > p.miss]
    ratios = np.array([each["clusters"] / graphs[each["graph"]]["best_clusters"] for each in missed])
    many, few = ratios > COUNT_FACTOR, ratios < 1 / COUNT_FACTOR
    ways: dict[Errs, Any] = {"too many clusters": many, "too few clusters": few, "the wrong clusters": ~(many | few)}
    if not missed:
        return ""
    return next((way for way, erring in ways.items() if 3 * erring.sum() >= 2 * len(missed)), "both ways")


def choice_in(field: Field, truth: Ints, shared_ami: Mapping[str, float]) -> dict[str, Any]:
    """Undefined scores come last. A tie is charged what a pick at random among the tied would cost."""
    ami = {
        name: shared_ami[name] if name in shared_ami else agreement(truth, each.labels) for name, each in field.items()
    }
    first = favourites(field)
    return {
        "chosen": first[0],
        "regret": round(max(ami.values()) - fmean(ami[name] for name in first), 4),
        "clusters": round(fmean(field[name].labels.max() + 1 for name in first), 1),
        "tied": len(first),
        "undefined": bool(field[first[0]].score == -np.inf),
    }


def _trial(
    p: Parameters, number: int, setting: Setting, verify: bool, metrics: Sequence[Metric], rng: np.random.Generator
) -> tuple[GraphRow, list[ChoiceRow], list[str]]:
    """The graph, each metric's choice, and if ``verify`` the metrics whose scores are inexact."""
    sample = setting.draw(rng)
    shared = candidates(sample.graph, rng)
    ami = {name: agreement(sample.labels, labels) for name, labels in shared.items()}
    best = max(ami, key=ami.__getitem__)
    graph: Any = {
        "graph": number,
        **asdict(setting),
        "between": round(sample.mixing, 4),
        "best": best,
        "best_ami": round(ami[best], 4),
        "best_clusters": int(shared[best].max()) + 1,
        "signal": "clear" if ami[best] >= p.recoverable else "faint" if ami[best] >= p.faint else "lost",
    }
    offered = (
        {}
        if graph["signal"] == "lost"
        else fields(sample.graph, shared, metrics, p.effort(), rng, with_rank=p.with_rank)
    )
    choices: Any = [
        {"metric": name, "graph": number, **choice_in(field, sample.labels, ami)} for name, field in offered.items()
    ]
    return graph, choices, inexact_on(sample.graph, shared[best], metrics) if verify else []


def _verdict(
    name: str,
    stratum: Stratum,
    choices: Sequence[ChoiceRow],
    graphs: Sequence[GraphRow],
    settings: Sequence[Setting],
    p: Parameters,
) -> RecoveryVerdict:
    clear = [each for each in choices if graphs[each["graph"]]["signal"] == "clear"]
    faint = [each["regret"] for each in choices if graphs[each["graph"]]["signal"] == "faint"]
    factors = [settings[each["graph"]].in_words() for each in clear]
    misses = judge_failures([each["regret"] > p.miss for each in clear], factors, p.failure_rate, p.alpha)
    return {
        "metric": name,
        "question": "recovery_apart" if stratum == "apart" else "recovery",
        "setting": STRATA[stratum],
        "stratum": stratum,
        "verdict": _VERDICTS[misses.verdict],
        "note": f"misses on {misses.in_words()}" if clear else "no candidate recovered the truth",
        **regret_of(clear, graphs, p),
        "faint_regret": fmean(faint) if faint else math.nan,
        "faint_graphs": len(faint),
    }
