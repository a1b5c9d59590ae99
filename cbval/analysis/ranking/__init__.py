"""Rank several clusterings of one graph."""

import copy
import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cbval.analysis.chance import shuffled_scores
from cbval.analysis.ranking.bias import fooled_by_junk, leaning
from cbval.analysis.ranking.truth import Agreement, with_truth
from cbval.core.arrays import Floats, narrowest
from cbval.core.convert import WEIGHT, as_any_graph, label_count
from cbval.core.errors import InputError, whole_number
from cbval.core.foreign import candidates
from cbval.core.graph import Graph
from cbval.core.partition import Cover, Partition, as_clustering
from cbval.core.randomness import Rng, root_seed
from cbval.core.workers import Progress, Workers, notebook_progress
from cbval.metrics import Metric
from cbval.metrics.declaration import Selection
from cbval.metrics.graph.scoring import Scores, graph_metrics, score
from cbval.report.described import Described
from cbval.stats.ties import at_least

if TYPE_CHECKING:
    from cbval.analysis.ranking.recommendation import Recommendation
    from cbval.report.blocks import Page

#: Vertices and edges to shuffle over for one candidate. On a large graph one shuffle is much like the next.
_SHUFFLE_BUDGET, _MOST_SHUFFLES = 1_000_000, 199


@dataclass(frozen=True)
class Standing:
    """The candidates by one metric. Ties share a rank, and an undefined score has none.

    ``bias`` is the metric's measured bias on one graph, if that favours a winner over a candidate it beat.
    ``fooled`` says that the winner beat a candidate by a metric that has been shown to prefer junk to the truth.
    """

    higher_is_better: bool
    ranks: dict[str, int | None]
    winners: list[str]
    bias: str | None
    fooled: bool


@dataclass(eq=False)
class Ranking(Described):
    """``scores`` and ``chance`` are by candidate, then by metric. ``by_metric`` holds the ranks.

    A chance level is the median score of ``shuffles`` random clusterings with the same cluster sizes.
    """

    scores: dict[str, Scores]
    chance: dict[str, dict[str, float]]
    by_metric: dict[str, Standing]
    shuffles: int
    seed: int
    outside: bool
    graph: Graph = field(repr=False)
    clusterings: dict[str, Partition | Cover] = field(repr=False)
    truth: Agreement | None = None

    @cached_property
    def recommendation(self) -> "Recommendation":
        """The choice among the candidates, with its rule and its evidence."""
        return _recommend(self, None)

    @property
    def recommended(self) -> str | None:
        """The name of the best partition, or None if none beats chance or the graph is one continuum."""
        return self.recommendation.partition

    @property
    def wins(self) -> dict[str, list[str]]:
        """The metrics that put each candidate first, alone or tied. One on which all tie is left out."""
        deciding = {name: each for name, each in self.by_metric.items() if len(each.winners) < len(self.scores)}
        return {name: [metric for metric, each in deciding.items() if name in each.winners] for name in self.scores}

    def cluster_columns(self, name: str) -> dict[str, Any]:
        """One candidate's clusters, with their sizes, their local metrics and their match in the truth."""
        columns = self.scores[name].cluster_columns()
        if self.truth:
            columns |= self.truth.cluster_columns(name, len(columns["cluster"]))
        return columns

    def only(self, metrics: Collection[str]) -> "Ranking":
        """The ranking by just these metrics. If some do not apply, as to a cover, all of their kind are kept."""
        brief = copy.copy(self)  # It keeps the recommendation, if that was made.
        if not any(scores.reasons for scores in self.scores.values()):
            brief.by_metric = {name: each for name, each in self.by_metric.items() if name in metrics}
        if self.truth and not self.truth.as_covers:
            scores = {name: each.only(metrics).overall for name, each in self.truth.comparisons.items()}
            brief.truth = replace(self.truth, scores=scores)
        return brief

    def describe(self, *, per_cluster: bool = False) -> "Page":
        """With ``per_cluster``, the tables of clusters are unfolded."""
        from cbval.analysis.ranking.page import page

        return page(self, per_cluster=per_cluster)


def rank(
    graph: Any,
    partitions: Mapping[str, Any] | Iterable[Any],
    metrics: Selection = None,
    *,
    truth: Any = None,
    outside: bool = False,
    shuffles: int | None = None,
    weight: Hashable | None = WEIGHT,
    directed: bool = False,
    rng: Rng = 0,
    progress: Progress | None = None,
    **parameters: float,
) -> Ranking:
    """Score and rank clusterings of one graph, and recommend one.

    Parameters
    ----------
    graph : graph
        In any form that `cbval.score` takes.
    partitions : mapping, list, table or hierarchy
        The candidates by name, each in any form that `cbval.score` takes. A list is named "0", "1" and so on, unless
        it names columns of an AnnData. An igraph dendrogram, a SciPy linkage or an Infomap tree gives its levels.
    metrics : str or list of str, optional
        The metrics to rank by; all by default. The recommendation does not depend on them.
    truth : clustering, optional
        Known classes, with which each candidate is compared. Vertices with a missing label, or none, are left out.
        The recommendation does not depend on it.
    outside : bool
        Whether every candidate was made without looking at the edges. Otherwise the recommendation
        allows for their having been fitted to the graph.
    shuffles : int, optional
        The number of shuffles behind each chance level, or 0 for none. By default it suits the graph's size.
    weight : str or None
        The edge attribute that holds the weights. None ignores them.
    directed : bool
        Read a matrix, a table or an array as arcs, as `cbval.score` does.
    rng : int or numpy.random.Generator
        The seed of the shuffles and of the recommendation.
    progress : callable, optional
        Called with a stage's name, its finished tasks and its total.
    **parameters
        Parameters of the metrics, such as ``resolution``.

    Returns
    -------
    Ranking
        Its ``recommended`` is the name of the best candidate, or None if none beats chance or the graph is one
        continuum. Its ``recommendation.summary`` says why.

    Examples
    --------
    >>> from cbval.generators import l_partition
    >>> sample = l_partition([20] * 4, 0.5, 0.02, rng=0)
    >>> ranking = rank(sample.graph, {"planted": sample.labels, "merged": sample.labels // 2})
    >>> ranking.recommended, ranking.by_metric["coverage"].winners, ranking.by_metric["coverage"].bias
    ('planted', ['merged'], 'favours_fewer')
    """
    seed = root_seed(rng)
    named = candidates(partitions)
    graph = as_any_graph(graph, weight=weight, n=label_count(next(iter(named.values()))), directed=directed)
    chosen = graph_metrics(metrics, directed=graph.directed)
    if shuffles is None:
        shuffles = min(max(_SHUFFLE_BUDGET // (graph.n + len(graph.edges) + 1), 1), _MOST_SHUFFLES)
    shuffles = whole_number("shuffles", shuffles)
    clusterings = {name: _clustering(name, labels, graph) for name, labels in named.items()}

    agreement = None if truth is None else with_truth(truth, graph, clusterings)

    progress = progress or notebook_progress()
    scores: dict[str, Scores] = {}
    chance: dict[str, dict[str, float]] = {}
    for name, clustering in clusterings.items():
        # A sweep of resolutions often finds one partition several times.
        twin = next((other for other in scores if _same(clustering, clusterings[other])), None)
        if twin is None:
            scores[name] = score(graph, clustering, chosen, directed=graph.directed, **parameters)
        else:
            scores[name] = scores[twin]
        if shuffles and twin is None:
            chance[name] = _chance_levels(graph, clustering, scores[name], chosen, parameters, shuffles, seed)
        elif shuffles and twin is not None:
            chance[name] = dict(chance[twin])
        if progress:
            progress("scoring partitions", len(scores), len(clusterings))
    by_metric = {metric.name: _standing(metric, scores, parameters) for metric in chosen}
    ranking = Ranking(scores, chance, by_metric, shuffles, seed, outside, graph, clusterings, agreement)
    if progress and (len(clusterings) > 1 or shuffles):  # Otherwise it waits until it is asked for.
        ranking.recommendation = _recommend(ranking, progress)
    return ranking


def _recommend(ranking: Ranking, progress: Progress | None) -> "Recommendation":
    from cbval.analysis.ranking.recommendation import recommend

    return recommend(ranking.graph, ranking.clusterings, outside=ranking.outside, seed=ranking.seed, progress=progress)


def _clustering(name: str, labels: Any, graph: Graph) -> Partition | Cover:
    try:
        return as_clustering(labels, graph)
    except InputError as error:
        raise InputError(f"Partition {name!r}: {error}") from None


def _same(first: Partition | Cover, second: Partition | Cover) -> bool:
    if not (isinstance(first, Partition) and isinstance(second, Partition)):
        return False
    return np.array_equal(first.codes, second.codes) and list(first.clusters) == list(second.clusters)


def _chance_levels(
    graph: Graph,
    clustering: Partition | Cover,
    scores: Scores,
    metrics: Sequence[Metric],
    parameters: Mapping[str, float],
    shuffles: int,
    seed: int,
) -> dict[str, float]:
    if isinstance(clustering, Partition):
        k = len(scores.sizes)
        if k in (1, graph.n):  # No shuffle changes these.
            return dict(scores.overall)
        # From the sizes alone, so that candidates of equal sizes get equal chance levels.
        clustering = Partition(np.repeat(np.arange(k, dtype=narrowest(k)), np.sort(scores.sizes)), range(k))
    found = shuffled_scores(graph, clustering, metrics, parameters, shuffles=shuffles, seed=seed, workers=Workers())
    return {name: _median(values) for name, values in found.items()}


def _median(values: Floats) -> float:
    """Not the mean, which one infinite score among the shuffles would decide."""
    defined = values[~np.isnan(values)]
    return float(np.median(defined)) if len(defined) else math.nan


def _standing(metric: Metric, scores: Mapping[str, Scores], parameters: Mapping[str, float]) -> Standing:
    values = {name: metric.sign * each[metric.name] for name, each in scores.items()}
    defined = np.array([value for value in values.values() if not math.isnan(value)])
    ranks = {
        name: None if math.isnan(value) else 1 + int(np.count_nonzero(~at_least(value, defined)))
        for name, value in values.items()
    }
    winners = [name for name, place in ranks.items() if place == 1]
    beaten = [len(scores[name].clusters) for name, place in ranks.items() if place not in (None, 1)]
    # The studies are of undirected graphs.
    markable = bool(beaten) and not scores[winners[0]].directed
    bias = leaning(metric, parameters) if markable else None
    direction = 1 if bias == "favours_more" else -1
    helped = any(direction * (len(scores[name].clusters) - k) > 0 for name in winners for k in beaten)
    fooled = markable and fooled_by_junk(metric, parameters)
    return Standing(metric.higher_is_better, ranks, winners, bias if helped else None, fooled)
