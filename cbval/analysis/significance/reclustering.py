"""The null model of a partition that an algorithm found: rewire the graph, and run the algorithm again."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cbval.analysis.algorithms import ALGORITHMS, Algorithm, cluster
from cbval.analysis.rewiring import canonical, walk
from cbval.analysis.significance.weights import ArcEffects, VertexEffects
from cbval.core.arrays import Floats, chunks
from cbval.core.graph import Graph
from cbval.core.partition import Partition
from cbval.core.randomness import stream
from cbval.core.workers import Workers
from cbval.metrics import Metric
from cbval.metrics.graph.scoring import Scores, score
from cbval.stats.ties import at_least, oriented

#: Runs on the real graph. A partition that is below them all is no typical result of the algorithm.
RUNS = 9
_EDGES_PER_TASK = 5_000
#: A null graph is two walks from the real one, so each is half as long as that of `cbval.rewire`.
_WALK = 0.5


class Reclustering:
    """Runs of one algorithm on a graph and on its rewirings. Each has a random stream of its own."""

    def __init__(
        self, graph: Graph, algorithm: Algorithm, metrics: Sequence[Metric], parameters: Mapping[str, Any], seed: int
    ) -> None:
        self.algorithm, self.metrics, self.parameters, self.seed = algorithm, metrics, parameters, seed
        self.graph = canonical(graph.nameless())
        # Besag and Clifford (1989): if the null graphs are each one walk from a midpoint that is one walk
        # from the real graph, then under the null all are exchangeable, however slowly the walk mixes.
        self.midpoint = walk(self.graph, stream(seed, "hub"), share=_WALK)
        model = ArcEffects if graph.directed else VertexEffects
        self.effects = None if self.graph.weights is None else model(self.graph, stream(seed, "weights"))

    def run(self, index: int) -> Partition:
        """One run on the real graph."""
        return self._cluster(self.graph, stream(self.seed, "run", index))

    def on_rewired_graphs(self, samples: int, workers: Workers) -> dict[str, Floats]:
        """Each metric's null distribution."""
        tasks = [(each,) for each in chunks(samples, size=max(_EDGES_PER_TASK // len(self.graph.edges), 1))]
        found = [row for rows in workers.map("rewiring and clustering", self._null_scores, tasks) for row in rows]
        return {metric.name: np.array([row[metric.name] for row in found]) for metric in self.metrics}

    def fair_scores(self, observed: Scores, workers: Workers) -> tuple[dict[str, float], list[str]]:
        """The scores to test in place of ``observed``, and notes that explain them.

        A partition may be the best of many runs, or come from a stronger optimiser, and would then beat
        single runs on noise. So a fresh run stands in for it, unless it is below every run. The tested
        score never exceeds that of the fresh run, which keeps the test valid for any partition.
        """
        runs = workers.map("clustering the graph", self._run_overall, [(index,) for index in range(RUNS)])
        tested, weak = {}, []
        for metric in self.metrics:
            scores = np.array([run[metric.name] for run in runs])
            typical = at_least(oriented(metric, observed[metric.name]), oriented(metric, scores)).any()
            tested[metric.name] = float(scores[0]) if typical else observed[metric.name]
            weak += [] if typical else [metric.name]
        notes = []
        if len(weak) < len(self.metrics):
            notes.append(
                "The tested score is that of a fresh run on this graph, so that a lucky run or a stronger "
                "optimiser cannot make noise significant."
            )
        if weak:
            notes.append(
                f"By {', '.join(weak)} the partition is worse than all {RUNS} runs of the algorithm on this graph, "
                f"so its own score is tested. One run in {RUNS + 1} is, by luck; a partition far below them came from "
                "another algorithm or resolution."
            )
        return tested, notes

    def notes(self) -> list[str]:
        """What a reader must know about the rewiring of this graph."""
        notes = []
        if self.graph.directed and self.algorithm in ALGORITHMS.values():
            notes.append(
                "The algorithm ignores direction, and adds up opposite arcs. The rewiring and the scores keep it. "
                "A function of your own would get a DiGraph."
            )
        if self.graph.weights is not None:
            notes.append("The new edges got weights that keep what the vertices explain. The rest was dealt at random.")
        kept = np.isin(self.midpoint.pair_keys(), self.graph.pair_keys(), assume_unique=True).mean()
        if kept > 0.5:
            notes.append(f"The degrees leave little freedom: a rewired graph still has {kept:.0%} of the edges.")
        return notes

    def _run_overall(self, index: int) -> dict[str, float]:
        return score(self.graph, self.run(index), self.metrics, **self.parameters).overall

    def _null_scores(self, samples: slice) -> list[dict[str, float]]:
        streams = (stream(self.seed, "null", index) for index in range(samples.start, samples.stop))
        return [self._null_score(rng) for rng in streams]

    def _null_score(self, rng: np.random.Generator) -> dict[str, float]:
        graph = walk(self.midpoint, rng, share=_WALK)
        if self.effects is not None:
            graph = self.effects.weigh(graph, rng)
        return score(graph, self._cluster(graph, rng), self.metrics, **self.parameters).overall

    def _cluster(self, graph: Graph, rng: np.random.Generator) -> Partition:
        return cluster(graph, self.algorithm, self.parameters.get("resolution", 1.0), rng)
