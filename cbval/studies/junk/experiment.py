"""The planted partition against junk: plain junk, Leiden's partitions that are far from it, and a search's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from scipy import stats

from cbval.core.arrays import Floats, Ints
from cbval.core.errors import InputError
from cbval.generators import l_partition
from cbval.metrics import Metric
from cbval.metrics.labels.comparing import compare
from cbval.stats.ties import order
from cbval.stats.verdicts import ALPHA, Standard
from cbval.studies.catalogue import shuffled
from cbval.studies.checks import exactness_check
from cbval.studies.contest import RECOVERABLE, SearchBudget, agreement, fields, inexact_on, leiden_sweep
from cbval.studies.context import Context
from cbval.studies.questions import VerdictRow, select
from cbval.studies.study import Findings, check_counts, check_shares
from cbval.verify.junk import JUNK, junk_partitions
from cbval.verify.search import Point, canonical

LEIDEN, GREEDY = "leiden", "greedy_search"
RIVALS = JUNK | {
    LEIDEN: "the best-scoring of Leiden's partitions that are far from the planted one",
    GREEDY: "the best-scoring such partition that a search on the metric found",
}


class EqualBlocks(NamedTuple):
    clusters: int
    size: int
    p_in: float
    p_out: float

    def __str__(self) -> str:
        return f"{self.clusters} blocks of {self.size}, p_in {self.p_in:g}, p_out {self.p_out:g}"


#: Half the edges between blocks; large and sparse; many small blocks; large and dense.
MORE_SETTINGS = (
    EqualBlocks(4, 50, 0.3, 0.11),
    EqualBlocks(8, 125, 0.04, 0.002),
    EqualBlocks(40, 20, 0.5, 0.005),
    EqualBlocks(3, 120, 0.2, 0.02),
)


@dataclass(frozen=True)
class Parameters:
    #: The first setting, and how many of `MORE_SETTINGS` follow it.
    clusters: int = 8
    size: int = 25
    p_in: float = 0.2
    p_out: float = 0.01
    more_settings: int = len(MORE_SETTINGS)
    #: The graphs of each setting, and how many of them are also searched.
    graphs: int = 24
    searches: int = 14
    starts: int = SearchBudget.starts
    steps: int = SearchBudget.steps
    tries: int = SearchBudget.tries
    #: A partition is far from the planted one when its adjusted Rand index with it is below this.
    away: float = 0.5
    #: A graph counts when one of Leiden's partitions reaches this AMI.
    recoverable: float = RECOVERABLE
    #: A metric is fooled when junk does as well on more than this share of graphs.
    tolerated: float = 0.25
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        self.effort()
        check_counts(self, clusters=3, size=4, more_settings=0, graphs=1, searches=1)
        check_shares(self, "p_in", "p_out", "away", "recoverable", "tolerated")
        if self.p_in <= self.p_out:
            raise InputError(f"p_in must exceed p_out, but they are {self.p_in} and {self.p_out}.")
        Standard(alpha=self.alpha)

    def effort(self) -> SearchBudget:
        return SearchBudget(self.starts, self.steps, self.tries)

    def settings(self) -> list[EqualBlocks]:
        first = EqualBlocks(self.clusters, self.size, self.p_in, self.p_out)
        return list(dict.fromkeys([first, *MORE_SETTINGS[: self.more_settings]]))


Resistance = Literal["resists", "fooled", "inconclusive"]


class RivalRow(TypedDict):
    """One rival of the planted partition, in one setting. The scores, and the rival's clusters, are medians."""

    metric: str
    setting: str
    rival: str
    verdict: Resistance
    #: The graphs on which the rival wins or ties, of those that count.
    failures: int
    graphs: int
    #: The graphs that do not count: the planted partition has no score, or no candidate came near it.
    dropped: int
    unrecovered: int
    planted_score: float
    rival_score: float
    clusters: float
    wins: int
    ties: int
    #: The graphs on which there is no such rival, or it has no score.
    undefined: int


class Tables(TypedDict):
    junk: list[RivalRow]


class JunkVerdict(VerdictRow[Resistance]):
    fooled_by: list[str]


class _Match(NamedTuple):
    """Scores with higher better, or NaN."""

    planted: float
    rival: float
    clusters: float


#: The matches of one graph, by metric and rival.
_Matches = dict[tuple[str, str], _Match]


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, JunkVerdict]:
    tasks = [
        (p, setting, number, context.subjects, context.stream(*setting, number))
        for setting in p.settings()
        for number in range(p.graphs)
    ]
    trials = context.workers.map("junk: graphs", _trial, tasks)
    findings: Findings[Tables, JunkVerdict] = Findings({"junk": []}, [exactness_check([trials[0][1]])])
    for metric in context.subjects:
        for place, setting in enumerate(p.settings()):
            graphs = [matches for matches, _ in trials[place * p.graphs : (place + 1) * p.graphs]]
            rows = [
                _rival_row(p, metric, setting, rival, graphs[: p.searches] if rival == GREEDY else graphs)
                for rival in RIVALS
            ]
            findings.tables["junk"] += rows
            fooled_by = [row["rival"] for row in select(rows, verdict="fooled")]
            verdict: Resistance = "inconclusive" if select(rows, verdict="inconclusive") else "resists"
            findings.verdicts.append(
                JunkVerdict(
                    metric=metric.name,
                    question="junk",
                    setting=str(setting),
                    verdict="fooled" if fooled_by else verdict,
                    fooled_by=fooled_by,
                )
            )
    return findings


def judge_share(failures: int, graphs: int, p: Parameters) -> Resistance:
    """Exact binomial tests against the tolerated share.

    Any rival in any setting can fool a metric, so they share alpha. Resisting all of them needs no correction.
    """
    if graphs and stats.binom.sf(failures - 1, graphs, p.tolerated) <= p.alpha / (len(RIVALS) * len(p.settings())):
        return "fooled"
    return "resists" if graphs and stats.binom.cdf(failures, graphs, p.tolerated) <= p.alpha else "inconclusive"


def _trial(
    p: Parameters, setting: EqualBlocks, number: int, metrics: Sequence[Metric], rng: np.random.Generator
) -> tuple[_Matches, list[str]]:
    """No matches if the graph does not count. The first graph also gives the metrics whose scores are inexact."""
    sample = shuffled(l_partition([setting.size] * setting.clusters, setting.p_in, setting.p_out, rng=rng), rng)
    graph, planted = sample.graph, canonical(sample.labels)
    inexact = inexact_on(graph, planted, metrics) if (setting, number) == (p.settings()[0], 0) else []
    sweep = leiden_sweep(graph, rng)
    if max(agreement(planted, labels) for labels in sweep.values()) < p.recoverable:
        return {}, inexact
    junk = {name: canonical(labels) for name, labels in junk_partitions(graph, planted, rng=rng).items()}

    def is_far(labels: Ints) -> bool:
        return compare(planted, labels, "adjusted_rand")["adjusted_rand"] < p.away

    far = {name for name, labels in sweep.items() if is_far(labels)}
    shared = {"planted": planted, **junk, **sweep}
    matches: _Matches = {}
    for metric, field in fields(graph, shared, metrics, p.effort() if number < p.searches else None, rng).items():
        rivals = {name: [field[name]] if name in field else [] for name in JUNK}
        rivals[LEIDEN] = [each for name, each in field.items() if name in far]
        rivals[GREEDY] = [each for name, each in field.items() if name not in shared and is_far(each.labels)]
        matches |= {(metric, name): _match(field["planted"], own) for name, own in rivals.items()}
    return matches, inexact


def _match(planted: Point, rivals: Sequence[Point]) -> _Match:
    """Against the best of ``rivals``. One with no score cannot be chosen, so it fools nobody."""
    own = planted.score if planted.score > -np.inf else math.nan
    best = max(rivals, key=lambda each: each.score, default=None)
    if best is None or best.score == -np.inf:
        return _Match(own, math.nan, math.nan)
    return _Match(own, best.score, best.labels.max() + 1)


def _rival_row(p: Parameters, metric: Metric, setting: EqualBlocks, name: str, graphs: Sequence[_Matches]) -> RivalRow:
    planted, rival, clusters = np.reshape([each[metric.name, name] for each in graphs if each], (-1, 3)).T
    lead = order(rival, planted)[~np.isnan(planted)]
    wins, ties, undefined = (int(np.sum(each)) for each in (lead == 1, lead == 0, np.isnan(lead)))
    dropped = len(planted) - len(lead)
    return {
        "metric": metric.name,
        "setting": str(setting),
        "rival": name,
        "verdict": judge_share(wins + ties, len(lead), p) if len(lead) >= dropped else "inconclusive",
        "failures": wins + ties,
        "graphs": len(lead),
        "dropped": dropped,
        "unrecovered": len(graphs) - len(planted),
        "planted_score": metric.sign * _median(planted),
        "rival_score": metric.sign * _median(rival),
        "clusters": _median(clusters),
        "wins": wins,
        "ties": ties,
        "undefined": undefined,
    }


def _median(values: Floats) -> float:
    """The lower median of the defined values, which stays defined among infinite ones."""
    defined = np.sort(values[~np.isnan(values)])
    return float(defined[(len(defined) - 1) // 2]) if len(defined) else math.nan
