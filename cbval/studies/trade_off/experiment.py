"""Planted cliques down to pairs, beside a matching found in noise; and one edge against a planted partition."""

from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import maximum_bipartite_matching

from cbval import theory
from cbval.core.arrays import Floats, Ints
from cbval.core.errors import InputError, require_memory
from cbval.core.graph import Graph
from cbval.generators import l_partition
from cbval.metrics import Metric
from cbval.metrics.graph.counts import Counts
from cbval.metrics.graph.global_metrics import density_ratio
from cbval.stats.ties import merge_ties, order
from cbval.studies.checks import CHECK_ALPHA, SelfCheck, check
from cbval.studies.context import Batch, Condition, Context
from cbval.studies.graph_models import BlockModel, Densities
from cbval.studies.study import Findings, check_counts

#: The times that each pair is offered a swap of partners.
_SWAP_ROUNDS = 200
_GRAPHS_PER_BATCH = 10


@dataclass(frozen=True)
class Parameters:
    n: int = 300
    #: Pairs are always planted too. Each size must divide n.
    clique_sizes: tuple[int, ...] = (3, 5, 10, 20, 50)
    #: The density between cliques.
    between: float = 0.3
    graphs: int = 40
    #: The paper's pairs of p_in and p_out, the numbers of clusters tried in each, and the graphs for each number.
    settings: tuple[tuple[float, ...], ...] = ((0.1, 0.001), (0.2, 0.01))
    cluster_counts: tuple[int, ...] = (3, 5, 7, 10, 13, 16, 20, 25)
    count_graphs: int = 200

    def __post_init__(self) -> None:
        largest = max(*self.clique_sizes, *self.cluster_counts)
        check_counts(self, graphs=5, count_graphs=5, clique_sizes=3, cluster_counts=2, n=2 * largest)
        if any(self.n % size for size in self.sizes):
            raise InputError(f"n must be a multiple of 2 and of each of clique_sizes, but it is {self.n}.")
        if not 30 / self.n <= self.between < 1:
            raise InputError("between must be from 30 / n to below 1, so that a random graph has a perfect matching.")
        if any(len(pair) != 2 for pair in self.settings):
            raise InputError("settings must be pairs of p_in and p_out, such as [[0.2,0.01]].")
        for pair in self.settings:
            theory.one_edge_threshold(*pair)
        require_memory(100 * _GRAPHS_PER_BATCH * self.n**2, "Graphs of so many vertices")

    @property
    def sizes(self) -> list[int]:
        return sorted({2, *self.clique_sizes})

    @property
    def edges(self) -> int:
        """Those that the graph of planted pairs has on average."""
        return round(self.n / 2 + self.between * self.n * (self.n - 2) / 2)


class CliqueRow(TypedDict):
    """The mean scores of planted cliques of one size, and of matchings found in noise.

    ``noise_wins`` is the chance that such a matching scores better than the cliques, with ties counted half.
    """

    metric: str
    size: int
    planted: float
    planted_deviation: float
    noise: float
    noise_deviation: float
    noise_wins: float


class OneEdgeRow(TypedDict):
    """The share of graphs on which the density ratio prefers one edge, and the share of isolated vertices."""

    setting: str
    clusters: int
    measured: float
    predicted: float
    isolated: float


class Tables(TypedDict):
    trade_off_cliques: list[CliqueRow]
    trade_off_one_edge: list[OneEdgeRow]


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, Any]:
    draws = {"noise": partial(_draw_noise, p)} | {str(size): partial(_draw_cliques, p, size) for size in p.sizes}
    scored = context.score(
        "cliques", [Condition((key,), draw, p.graphs, _GRAPHS_PER_BATCH) for key, draw in draws.items()]
    )
    rows, samples = [], {}
    for metric in context.subjects:
        noise, *planted = metric.sign * scored.overall[metric.name][0].reshape(len(draws), p.graphs)
        samples[metric.name] = noise, planted[0]
        rows += [_clique_row(metric, size, own, noise) for size, own in zip(p.sizes, planted, strict=True)]
    cells = [(Densities(*pair), count) for pair in p.settings for count in sorted(set(p.cluster_counts))]
    tasks = [(p, held, count, context.stream(held.p_in, held.p_out, count)) for held, count in cells]
    one_edge = context.workers.map("trade-off: one edge", _one_edge, tasks)
    distance = theory.matching_distance(p.n, p.edges)
    return Findings({"trade_off_cliques": rows, "trade_off_one_edge": one_edge}, [likeness_check(samples, distance)])


def likeness_check(samples: dict[str, tuple[Floats, Floats]], distance: float, alpha: float = CHECK_ALPHA) -> SelfCheck:
    """Each metric's two samples of scores must be as alike as theory says, but for the noise of sampling."""
    gaps = {}
    for name, both in samples.items():
        first, second = np.split(merge_ties(np.nan_to_num(np.concatenate(both), nan=-np.inf)), 2)
        gaps[name] = stats.ks_2samp(first, second, method="asymp").statistic
    # The second term is Smirnov's critical value for two samples of one size, with Bonferroni's correction.
    limit = distance + np.sqrt(np.log(2 * len(gaps) / alpha) / len(first))
    worst = max(gaps, key=gaps.__getitem__)
    detail = f"the largest Kolmogorov-Smirnov distance is {gaps[worst]:.2f}, for {worst}; its limit is {limit:.2f}"
    return check("A matching found in noise scores as planted pairs do", gaps[worst] <= limit, detail)


def random_matching(joined: Any, rng: np.random.Generator) -> Ints:
    """Rows of the pairs of a perfect matching of a dense adjacency matrix, close to uniformly random."""
    half = len(joined) // 2
    partners = maximum_bipartite_matching(sparse.csr_array(joined[:half, half:]), perm_type="column")
    if partners.min() < 0:
        raise InputError("A random graph had no perfect matching. Raise between.")
    pairs = np.column_stack([np.arange(half), half + partners])
    # Each swap is as likely as its reverse, so the uniform law is stationary.
    for _ in range(_SWAP_ROUNDS):
        pairs = rng.permuted(rng.permutation(pairs), axis=1)
        first, second = pairs[: half // 2], pairs[half // 2 : half // 2 * 2]
        swap = joined[first[:, 0], second[:, 1]] & joined[second[:, 0], first[:, 1]]
        first[swap, 1], second[swap, 1] = second[swap, 1], first[swap, 1]
    return pairs


def _draw_cliques(p: Parameters, size: int, graphs: int, rng: np.random.Generator) -> Batch:
    samples = [l_partition([size] * (p.n // size), 1, p.between, rng=rng) for _ in range(graphs)]
    return Batch([Counts.of_batch([(each.graph, each.labels) for each in samples])])


def _draw_noise(p: Parameters, graphs: int, rng: np.random.Generator) -> Batch:
    """Uniformly random graphs, whose numbers of edges are those of planted pairs, each with a matching."""
    all_pairs, cases = np.column_stack(np.triu_indices(p.n, 1)), []
    for others in rng.binomial(len(all_pairs) - p.n // 2, p.between, graphs):
        edges = rng.choice(all_pairs, p.n // 2 + others, replace=False)
        joined = np.zeros((p.n, p.n), bool)
        joined[edges[:, 0], edges[:, 1]] = True
        labels = np.empty(p.n, np.int64)
        labels[random_matching(joined | joined.T, rng)] = np.arange(p.n // 2)[:, None]
        cases.append((Graph(p.n, edges), labels))
    return Batch([Counts.of_batch(cases)])


@np.errstate(invalid="ignore")
def _clique_row(metric: Metric, size: int, planted: Floats, noise: Floats) -> CliqueRow:
    """From scores on which higher is better."""
    return CliqueRow(
        metric=metric.name,
        size=size,
        planted=metric.sign * planted.mean(),
        planted_deviation=planted.std(ddof=1),
        noise=metric.sign * noise.mean(),
        noise_deviation=noise.std(ddof=1),
        noise_wins=(1 + order(noise[:, None], planted).mean()) / 2,
    )


@np.errstate(all="ignore")
def _one_edge(p: Parameters, held: Densities, clusters: int, rng: np.random.Generator) -> OneEdgeRow:
    planted, _ = BlockModel(p.n, clusters, held).sample(p.count_graphs, rng)
    cases = []
    for graph, _ in planted.cases():
        labels = np.arange(p.n)
        for u, v in graph.edges[:1]:
            labels[v] = u
        cases.append((graph, labels))
    threshold = theory.one_edge_threshold(held.p_in, held.p_out)
    return OneEdgeRow(
        setting=f"{held.p_in:g} / {held.p_out:g}",
        clusters=clusters,
        measured=float(np.mean(density_ratio(Counts.of_batch(cases)) > density_ratio(planted))),
        predicted=float(np.mean(planted.pairs_inside / planted.all_pairs < threshold)),
        isolated=float(np.mean(planted.degree == 0)),
    )
