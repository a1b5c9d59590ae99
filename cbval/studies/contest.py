"""Let metrics choose among the candidate partitions of one graph. The recovery, null and junk studies share this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.errors import InputError
from cbval.core.graph import Graph
from cbval.core.leiden import leiden
from cbval.core.randomness import root_seed
from cbval.metrics import GRAPHS, Metric
from cbval.metrics.graph.counts import Counts
from cbval.metrics.graph.scoring import evaluate
from cbval.metrics.labels.comparing import compare
from cbval.stats.ties import oriented, tied
from cbval.stats.verdicts import ALPHA, Standard
from cbval.studies.checks import inexact_metrics
from cbval.studies.result import Facts
from cbval.studies.study import check_counts, check_shares
from cbval.verify.junk import junk_partitions
from cbval.verify.search import Point, canonical, climb, partition_scores

RESOLUTIONS = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 4, 8, 16, 40, 120)
#: After its own favourite, a metric's climbs start from Leiden at these resolutions.
_STARTS = (1, 8, 0.25, 40)
TRIVIAL = ("one_cluster", "singletons")

#: A graph counts only if some candidate reaches this AMI with the truth. At 0.7, true labels often cost more bits
#: than they save, and the graph then gives no ground to prefer them to none.
RECOVERABLE = 0.8

#: The recommendation of `cbval.rank`, which is judged beside the metrics.
RANK = "cbval.rank"
_RANK_FACTS = Facts(kind="procedure", family=GRAPHS.name, higher_is_better=True, formula="its recommendation")


@dataclass(frozen=True)
class SearchBudget:
    """The search on each metric: its starts, the steps from each, and the moves scored at a step."""

    starts: int = 3
    steps: int = 2
    tries: int = 10

    def __post_init__(self) -> None:
        check_counts(self, starts=1, steps=1, tries=1)
        if self.starts > 1 + len(_STARTS):
            raise InputError(f"starts must be at most {1 + len(_STARTS)}, not {self.starts}.")

    def in_words(self) -> str:
        others = ", ".join(f"{each:g}" for each in _STARTS[: self.starts - 1])
        return (
            f"Leiden at {len(RESOLUTIONS)} resolutions from {RESOLUTIONS[0]:g} to {RESOLUTIONS[-1]:g} gives "
            "candidates, and so does a search on the metric itself. That starts from the metric's favourite"
            f"{' and from Leiden at resolutions ' if others else ''}{others}, and takes {self.steps} step(s), each the "
            f"best of {self.tries} moves if that gains. A move merges, splits, dissolves or grafts clusters, or moves "
            "vertices. The search is short, so a metric's true optimum may be another partition."
        )


@dataclass(frozen=True)
class ContestParameters:
    """The parameters that the recovery and null studies share."""

    degrees: tuple[int, ...] = (6, 12, 20)
    #: The graphs of each setting. With ``every`` above 1, only one setting in that many is drawn.
    replicates: int = 1
    every: int = 1
    search_starts: int = SearchBudget.starts
    search_steps: int = SearchBudget.steps
    search_tries: int = SearchBudget.tries
    #: Whether the recommendation of `cbval.rank` takes part.
    with_rank: bool = True
    #: A metric fails when it does so on more than this share of graphs.
    failure_rate: float = 0.1
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        check_counts(self, replicates=1, every=1)
        check_shares(self, "failure_rate")
        Standard(alpha=self.alpha)
        self.effort()

    def effort(self) -> SearchBudget:
        return SearchBudget(self.search_starts, self.search_steps, self.search_tries)

    def beside(self) -> dict[str, Facts]:
        return {RANK: _RANK_FACTS} if self.with_rank else {}


#: What one metric has to choose from, by name.
Field = dict[str, Point]


def leiden_sweep(graph: Graph, rng: np.random.Generator) -> dict[str, Ints]:
    return {_leiden(each): canonical(leiden(graph, each, rng=rng)) for each in RESOLUTIONS}


def candidates(graph: Graph, rng: np.random.Generator) -> dict[str, Ints]:
    """Partitions that were made with no knowledge of any truth or metric."""
    sweep = leiden_sweep(graph, rng)
    junk = junk_partitions(graph, sweep[_leiden(1)], rng=rng)
    trivial = {name: canonical(junk.pop(name)) for name in TRIVIAL}
    return trivial | sweep | {name: canonical(labels) for name, labels in junk.items()}


def fields(
    graph: Graph,
    shared: Mapping[str, Ints],
    metrics: Sequence[Metric],
    effort: SearchBudget | None,
    rng: np.random.Generator,
    *,
    with_rank: bool = False,
) -> dict[str, Field]:
    """For each metric, the ``shared`` candidates and whatever else its own search finds, if there is one.

    Equal partitions count once, under the first of their names.
    """
    named: dict[bytes, str] = {}
    for name, labels in shared.items():
        named.setdefault(labels.tobytes(), name)
    pool = {name: shared[name] for name in named.values()}
    partitions = list(pool.values())
    scores = partition_scores(metrics, graph, partitions)
    found = {
        metric.name: dict(zip(pool, map(Point, partitions, oriented(metric, scores[metric.name])), strict=True))
        for metric in metrics
    }
    if effort:
        others = [named[shared[_leiden(each)].tobytes()] for each in _STARTS[: effort.starts - 1]]
        starts = {
            metric: [field[name] for name in (favourites(field)[0], *others)]
            for metric, field in zip(metrics, found.values(), strict=True)
        }
        ends = climb(graph, starts, partitions, steps=effort.steps, tries=effort.tries, seed=root_seed(rng))
        for metric, own in ends.items():
            new = {end.labels.tobytes(): end for end in own if end.labels.tobytes() not in named}
            found[metric.name] |= {f"search_{place}": end for place, end in enumerate(new.values(), 1)}
    if with_rank:
        found[RANK] = _rank_field(graph, pool, root_seed(rng))
    return found


def favourites(field: Field) -> list[str]:
    """The candidates that tie for the best score. If none has a score, that is all of them."""
    scores = np.array([each.score for each in field.values()])
    return list(compress(field, tied(scores, scores.max())))


def _rank_field(graph: Graph, pool: Mapping[str, Ints], seed: int) -> Field:
    """The recommended candidate scores 1, and the rest 0. To recommend none is to choose one cluster."""
    from cbval.analysis.ranking.recommendation import choose

    place = choose(graph, list(pool.values()), seed)
    chosen = "one_cluster" if place is None else list(pool)[place]
    return {name: Point(labels, float(name == chosen)) for name, labels in pool.items()}


def agreement(truth: Ints, labels: Ints) -> float:
    """The AMI. Worse than chance counts as chance, so that a regret lies between 0 and 1."""
    return min(max(compare(truth, labels, "ami")["ami"], 0.0), 1.0)


def inexact_on(graph: Graph, labels: Ints, metrics: Sequence[Metric]) -> list[str]:
    """The built-in metrics whose score of one partition differs from their exact definition."""
    counts = Counts.of_batch([(graph, labels)])
    return inexact_metrics(counts, evaluate(counts, metrics)[0], metrics)


def _leiden(resolution: float) -> str:
    return f"leiden_{resolution:g}"
