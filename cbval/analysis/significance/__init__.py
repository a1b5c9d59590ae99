"""Is a clustering more than chance? The answer depends on where it came from."""

import math
import numbers
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cbval.analysis.algorithms import algorithm_name, find_algorithm
from cbval.analysis.chance import shuffled_scores
from cbval.analysis.geometry import has_geometry
from cbval.analysis.significance.monte_carlo import MetricTest, monte_carlo_tests
from cbval.analysis.significance.reclustering import Reclustering
from cbval.core.adjacency import adjacency
from cbval.core.convert import WEIGHT, as_any_graph, label_count
from cbval.core.errors import InputError, whole_number
from cbval.core.keywords import option
from cbval.core.partition import Cover, Partition, as_clustering, as_partition
from cbval.core.randomness import Rng, root_seed, stream
from cbval.core.workers import Progress, Workers
from cbval.metrics.declaration import Selection
from cbval.metrics.graph.description import Describer
from cbval.metrics.graph.scoring import graph_metrics, score
from cbval.report.described import Described

if TYPE_CHECKING:
    from cbval.report.blocks import Page

OUTSIDE = "outside"
#: More samples than this are taken only on request.
_MOST_SAMPLES = 100_000
_GEOMETRY = (
    "This may be geometry alone: neighbours share more neighbours here than the clusters explain, and then even a "
    "single cloud of points is significant. Ranking the partition tells whether gaps set its clusters apart."
)


@dataclass(frozen=True, eq=False)
class Significance(Described):
    """The test of each metric. The properties of one test are those of the first metric's.

    ``geometry`` says that a significant result may be due to the graph's geometry alone.
    """

    origin: str
    method: str
    clusters: int
    samples: int
    alpha: float
    seed: int
    tests: dict[str, MetricTest]
    notes: list[str]
    geometry: bool = False

    @property
    def first(self) -> MetricTest:
        return next(iter(self.tests.values()))

    @property
    def p_value(self) -> float:
        return self.first.p_value

    @property
    def significant(self) -> bool:
        return self.first.significant

    @property
    def least_samples(self) -> int:
        """The fewest samples with which a metric could be significant."""
        return _least_samples(sum(not math.isnan(test.p_value) for test in self.tests.values()), self.alpha)

    @property
    def has_verdict(self) -> bool:
        """False if the metric is undefined, or the samples are too few for the level."""
        return not math.isnan(self.p_value) and self.samples >= self.least_samples

    @property
    def summary(self) -> str:
        """The verdict in a sentence."""
        name, test = next(iter(self.tests.items()))
        if math.isnan(test.p_value):
            return f"No verdict: {name} is undefined for this clustering."
        adjusted = f" ({test.adjusted_p_value:.3g} after correction)" if len(self.tests) > 1 else ""
        rivals = "shuffles" if self.origin == OUTSIDE else "rewired graphs"
        level = f"at the {100 * self.alpha:g}% level"
        figures = (
            f"{test.as_good:,} of {self.samples:,} {rivals} do as well as {name} {test.tested:.4g}, "
            f"so p = {test.p_value:.3g}{adjusted}."
        )
        if not self.has_verdict:
            return f"No verdict {level}, which needs at least {self.least_samples:,} samples: {figures}"
        verdict = f"{'Significant' if test.significant else 'Not significant'} {level}: {figures}"
        return f"{verdict} {_GEOMETRY}" if self.geometry and test.significant else verdict

    def describe(self) -> "Page":
        from cbval.analysis.significance.page import page

        return page(self)


def significance(
    graph: Any,
    labels: Any = None,
    metrics: Selection = None,
    *,
    origin: str | Callable[..., Any],
    samples: int | None = None,
    alpha: float = 0.05,
    weight: Hashable | None = WEIGHT,
    directed: bool = False,
    rng: Rng = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    **parameters: float,
) -> Significance:
    """Test a clustering against the null model that suits its ``origin``. The p-value is (b + 1) / (B + 1).

    Parameters
    ----------
    graph : graph
        In any form that `cbval.score` takes.
    labels : clustering, optional
        In any form that `cbval.score` takes. With an algorithm as ``origin``, its own partition by default.
    metrics : str or list of str, optional
        By default modularity, or conductance for communities that are no partition.
    origin : str or callable
        "outside" if the labels were made without looking at the edges: they are then shuffled. Otherwise
        the algorithm that found them, which is run again on rewired graphs: "louvain", "label_propagation",
        "leiden", or a function of a NetworkX graph, which gets a ``seed`` if it takes one.
    samples : int, optional
        B, the size of the null sample. By default 999 shuffles or 199 rewired graphs, or more if ``alpha`` and
        the number of metrics need them. With too few to reach ``alpha``, there is no verdict.
    alpha : float
        The level of the test, over all the metrics.
    weight : str or None
        The edge attribute that holds the weights. None ignores them.
    directed : bool
        Read a matrix, a table or an array as arcs, as `cbval.score` does.
    rng : int or numpy.random.Generator
        The seed. Results depend on it alone, and not on ``jobs``.
    jobs : int, optional
        Worker processes, or -1 for every core.
    progress : callable, optional
        Called with a stage's name, its finished tasks and its total.
    **parameters
        Parameters of the metrics. ``resolution`` also goes to Louvain and Leiden.

    Returns
    -------
    Significance

    Examples
    --------
    >>> from cbval.generators import l_partition
    >>> sample = l_partition([20, 20], 0.5, 0.05, rng=0)
    >>> significance(sample.graph, sample.labels, origin="outside").p_value
    0.001
    """
    algorithm = None if origin == OUTSIDE else find_algorithm(origin)
    if not (isinstance(alpha, numbers.Real) and 0 < alpha < 1):
        raise InputError(f"alpha must be between 0 and 1, not {alpha!r}.")
    if labels is None and algorithm is None:
        raise InputError("Labels from outside must be given. Only an algorithm can find its own.")
    workers, seed = Workers(jobs, progress), root_seed(rng)
    graph = as_any_graph(graph, weight=weight, n=label_count(labels), directed=directed)
    if not graph.degrees().any():
        raise InputError("The graph has no edges, so there is nothing to test.")
    clustering = None if labels is None else (as_partition if algorithm else as_clustering)(labels, graph)
    default = "conductance" if isinstance(clustering, Cover) else "modularity"
    chosen = graph_metrics(default if metrics is None else metrics, directed=graph.directed)
    samples = _sample_size(samples, 199 if algorithm else 999, len(chosen), alpha)
    # Before any long work, since this also refuses a bad parameter.
    observed = score(
        graph, [0] * graph.n if clustering is None else clustering, chosen, directed=graph.directed, **parameters
    )

    if algorithm:
        name = algorithm_name(origin)
        degree = "in-degree, out-degree and mutual degree" if graph.directed else "degree"
        method = f"The graph was rewired with every {degree} kept, and clustered again by {name}."
        if origin == "louvain":
            method += " One pass of Leiden stood in for it, which makes the same moves and is much faster."
        again = Reclustering(graph, algorithm, chosen, parameters, seed)
        null = again.on_rewired_graphs(samples, workers)
        if clustering is None:
            clustering = again.run(0)
            observed = score(graph, clustering, chosen, directed=graph.directed, **parameters)
            tested, notes = dict(observed), [f"The partition tested is that of one run of {name}."]
        else:
            tested, notes = again.fair_scores(observed, workers)
        notes += again.notes()
    else:
        assert clustering is not None
        name, tested = OUTSIDE, dict(observed)
        method = "The labels were shuffled among the vertices, with the graph and the cluster sizes kept."
        null = shuffled_scores(graph, clustering, chosen, parameters, shuffles=samples, seed=seed, workers=workers)
        notes = ["This test is wrong for labels found from the edges: it calls even a fit to noise significant."]

    notes = [*(f"{metric} {reason}." for metric, reason in observed.reasons.items()), *notes]
    tests = monte_carlo_tests(chosen, observed, tested, null, alpha)
    geometry = False
    if algorithm and isinstance(clustering, Partition) and any(test.significant for test in tests.values()):
        layer = Describer(graph.undirected()).best_layer(clustering)
        geometry = has_geometry(adjacency(layer), clustering.codes, stream(seed, "geometry"))
    return Significance(name, method, len(observed.clusters), samples, float(alpha), seed, tests, notes, geometry)


def _least_samples(metrics: int, alpha: float) -> int:
    """The smallest p-value is 1 / (B + 1), and Holm's correction multiplies it by the number of metrics."""
    return math.ceil(round(min(metrics / alpha, 1e18), 9)) - 1


def _sample_size(given: int | None, usual: int, metrics: int, alpha: float) -> int:
    if given is not None:
        return whole_number("samples", given, 1)
    least = _least_samples(metrics, alpha)
    if least > _MOST_SAMPLES:
        raise InputError(
            f"That level needs at least {least:,} samples. To take so many, pass {option('samples', least)}."
        )
    # Twice the least, so that a single lucky sample does not decide.
    return max(usual, 2 * least + 1)
