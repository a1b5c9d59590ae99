"""Which clusters come back when the graph is resampled and clustered again? Hennig's cluster-wise stability."""

import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import ndimage, special

from cbval.analysis.algorithms import algorithm_name, find_algorithm
from cbval.analysis.geometry import edges_between
from cbval.analysis.rewiring import canonical
from cbval.analysis.stability.resampling import Match, Resampling
from cbval.core.adjacency import adjacency
from cbval.core.arrays import Array, Floats
from cbval.core.convert import WEIGHT, as_any_graph, label_count
from cbval.core.errors import InputError, whole_number
from cbval.core.foreign import candidates
from cbval.core.graph import Graph
from cbval.core.keywords import option
from cbval.core.partition import Partition, as_partition
from cbval.core.randomness import Rng, root_seed
from cbval.core.workers import Progress, Workers, notebook_progress
from cbval.report.described import Described
from cbval.stats.inference import t_critical

if TYPE_CHECKING:
    from cbval.report.blocks import Page

#: The least support for each verdict. A sample of 80% disturbs less than Hennig's bootstrap, so "stable" here has
#: his limit for "highly stable".
VERDICTS = {"stable": 0.85, "doubtful": 0.6, "unstable": 0.0}
#: Samples that choose the resolutions. They are not used again, so that the choice does not flatter the support.
_PILOT_SAMPLES = 5
#: A cluster gets a resolution of its own only if that raises its support by more than this.
_GAIN = 0.02
#: An unstable cluster is like random vertices unless so many inner edges would be rarer than this among them.
_RANDOM_LEVEL = 0.001


@dataclass(frozen=True, eq=False)
class Stability(Described):
    """How well one partition and each of its clusters come back.

    Attributes
    ----------
    clusters : list
        The labels. The arrays, and ``verdicts``, follow their order.
    sizes : array
    per_cluster : array
        The support: a cluster's highest Jaccard index with a new cluster, averaged over the samples. It is NaN for
        a cluster that has under two vertices with edges.
    low, high : array
        The 95% confidence interval of that mean.
    verdicts : list of str
        "stable", "doubtful", "unstable", "random" or "untested".
    overall : float
        The mean adjusted Rand index of the whole partition with the new ones.
    overall_interval : tuple of float
    resolution : float or None
        The one behind ``overall``, if the algorithm takes one.
    resolutions : array
        The one behind each cluster's support, or NaN.
    jaccard : array
        A row for each sample, and a column for each cluster.
    algorithm, samples, share, seed
        How it was run.
    directed : bool
        Whether the graph is.
    """

    clusters: Sequence[Hashable]
    sizes: Array
    per_cluster: Floats
    low: Floats
    high: Floats
    verdicts: list[str]
    overall: float
    overall_interval: tuple[float, float]
    resolution: float | None
    resolutions: Floats
    jaccard: Floats = field(repr=False)
    algorithm: str
    samples: int
    share: float
    seed: int
    directed: bool = False

    @property
    def summary(self) -> str:
        """The result in a few sentences."""
        from cbval.analysis.stability.page import summary

        return summary(self)

    def describe(self) -> "Page":
        from cbval.analysis.stability.page import page

        return page(self)


@dataclass(frozen=True, eq=False)
class StabilityTree(Described):
    """The `Stability` of each partition in ``results``, from the coarsest to the finest."""

    results: dict[str, Stability]
    partitions: dict[str, Partition] = field(repr=False)

    def describe(self) -> "Page":
        from cbval.analysis.stability.page import tree_page

        return tree_page(self)


def stability(
    graph: Any,
    labels: Any,
    *,
    algorithm: str | Callable[..., Any] = "leiden",
    resolution: float | None = None,
    samples: int = 50,
    share: float = 0.8,
    weight: Hashable | None = WEIGHT,
    directed: bool = False,
    rng: Rng = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Stability:
    """Cluster samples of the vertices again, and measure how well each cluster comes back.

    Parameters
    ----------
    graph : graph
        In any form that `cbval.score` takes.
    labels : partition
        In any form that `cbval.score` takes.
    algorithm : str or callable
        "leiden", "louvain", "label_propagation", or a function of a NetworkX graph, which gets a ``seed``
        if it takes one.
    resolution : float, optional
        For Leiden and Louvain. By default, the one that suits the partition is found, and so is each cluster's.
    samples : int
        The number of samples, at least 2.
    share : float
        The share of the vertices in each sample.
    weight : str or None
        The edge attribute that holds the weights. None ignores them.
    directed : bool
        Read a matrix, a table or an array as arcs, as `cbval.score` does. Only a function of your own sees them.
    rng : int or numpy.random.Generator
        The seed. Results depend on it alone, and not on ``jobs``.
    jobs : int, optional
        Worker processes, or -1 for every core.
    progress : callable, optional
        Called with a stage's name, its finished tasks and its total.

    Returns
    -------
    Stability

    Examples
    --------
    >>> from cbval.generators import l_partition
    >>> sample = l_partition([30] * 3, 0.5, 0.02, rng=0)
    >>> labels = sample.labels.copy()
    >>> labels[::9] = 3
    >>> stability(sample.graph, labels, samples=10).verdicts
    ['stable', 'stable', 'stable', 'random']
    """
    graph = as_any_graph(graph, weight=weight, n=label_count(labels), directed=directed)
    partitions, workers = [as_partition(labels, graph)], Workers(jobs, progress)
    [result] = _measure(graph, partitions, algorithm, resolution, samples, share, root_seed(rng), workers)
    return result


def stability_tree(
    graph: Any,
    partitions: Mapping[str, Any] | Iterable[Any],
    *,
    algorithm: str | Callable[..., Any] = "leiden",
    resolution: float | None = None,
    samples: int = 50,
    share: float = 0.8,
    weight: Hashable | None = WEIGHT,
    directed: bool = False,
    rng: Rng = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> StabilityTree:
    """Measure the stability of several partitions on the same samples, and draw how their clusters split.

    Parameters
    ----------
    graph : graph
        In any form that `cbval.score` takes.
    partitions : mapping or list
        The partitions by name. A list is named "0", "1" and so on.
    algorithm, resolution, samples, share, weight, directed, rng, jobs, progress
        As in `cbval.stability`.

    Returns
    -------
    StabilityTree

    Examples
    --------
    >>> from cbval.generators import multilevel_sbm
    >>> sample = multilevel_sbm([[20, 20]] * 2, [0.9, 0.1, 0.01], rng=0)
    >>> tree = stability_tree(sample.graph, {"fine": sample.levels[0], "coarse": sample.levels[1]}, samples=10)
    >>> {name: round(each.overall, 1) for name, each in tree.results.items()}
    {'coarse': 1.0, 'fine': 1.0}
    """
    named = candidates(partitions)
    graph = as_any_graph(graph, weight=weight, n=label_count(next(iter(named.values()))), directed=directed)
    read = {}
    for name, labels in named.items():
        try:
            read[name] = as_partition(labels, graph)
        except InputError as error:
            raise InputError(f"Partition {name!r}: {error}") from None
    read = dict(sorted(read.items(), key=lambda each: len(each[1].clusters)))
    workers = Workers(jobs, progress)
    results = _measure(graph, list(read.values()), algorithm, resolution, samples, share, root_seed(rng), workers)
    return StabilityTree(dict(zip(read, results, strict=True)), read)


def _measure(
    graph: Graph,
    partitions: list[Partition],
    algorithm: str | Callable[..., Any],
    resolution: float | None,
    samples: int,
    share: float,
    seed: int,
    workers: Workers,
) -> list[Stability]:
    run, samples = find_algorithm(algorithm, "algorithm"), whole_number("samples", samples, 2)
    name = algorithm_name(algorithm)
    tunable = algorithm in ("leiden", "louvain")
    if not (isinstance(share, numbers.Real) and 0 < share < 1):
        raise InputError(f"share must be between 0 and 1, not {share!r}.")
    if resolution is not None and not tunable:
        raise InputError(f"{option('resolution', resolution)} is for Leiden and Louvain, and {name} would not get it.")
    if resolution is not None and not (isinstance(resolution, numbers.Real) and 0 <= resolution < np.inf):
        raise InputError(f"resolution must be finite and not negative, not {resolution!r}.")
    graph = canonical(graph.nameless())
    if not len(graph.edges):
        raise InputError("The graph has no edges, so there is nothing to cluster.")

    nameless = [Partition(each.codes, range(len(each.clusters))) for each in partitions]
    resampling = Resampling(graph, nameless, run, float(share), seed)
    if tunable and resolution is None:
        ladder = resampling.resolutions(workers.progress or notebook_progress())
        tasks = [("pilot", index, ladder) for index in range(_PILOT_SAMPLES)]
        pilots = workers.map("choosing resolutions", resampling.matches, tasks)
        chosen = [_suitable(ladder, *_stacked(pilots, place)) for place in range(len(partitions))]
    else:
        fixed = 1.0 if resolution is None else float(resolution)
        chosen = [(fixed, np.full(len(each.clusters), fixed)) for each in partitions]

    used = sorted({each for whole, own in chosen for each in (whole, *own.tolist())})
    found = workers.map("clustering samples", resampling.matches, [("sample", index, used) for index in range(samples)])
    results = []
    for place, (partition, (whole, own)) in enumerate(zip(partitions, chosen, strict=True)):
        all_jaccard, adjusted_rand = _stacked(found, place)
        jaccard = all_jaccard[:, np.searchsorted(used, own), np.arange(len(own))]
        support, low, high = _means(jaccard)
        overall, lowest, highest = (each.item() for each in _means(adjusted_rand[:, [used.index(whole)]]))
        results.append(
            Stability(
                clusters=partition.clusters,
                sizes=np.bincount(partition.codes),
                per_cluster=support,
                low=low.clip(0),
                high=high,
                verdicts=list(map(_verdict, support, _like_random(graph, partition))),
                overall=overall,
                overall_interval=(lowest, highest),
                resolution=whole if tunable else None,
                resolutions=own if tunable else np.full(len(own), np.nan),
                jaccard=jaccard,
                algorithm=name,
                samples=samples,
                share=float(share),
                seed=seed,
                directed=graph.directed,
            )
        )
    return results


def _stacked(samples: list[list[list[Match]]], place: int) -> tuple[Floats, Floats]:
    """One partition's Jaccard and adjusted Rand indices, by sample, then resolution, then cluster."""
    jaccard = np.array([[match.jaccard for match in sample[place]] for sample in samples])
    return jaccard, np.array([[match.adjusted_rand for match in sample[place]] for sample in samples])


def _suitable(ladder: list[float], jaccard: Floats, adjusted_rand: Floats) -> tuple[float, Floats]:
    """The partition's resolution, and each cluster's. No one resolution suits both a large and a small cluster."""
    whole = int(_smoothed(adjusted_rand).argmax())
    support = _smoothed(jaccard)
    own = np.where(support.max(axis=0) > support[whole] + _GAIN, support.argmax(axis=0), whole)
    return ladder[whole], np.array(ladder)[own]


def _smoothed(pilots: Floats) -> Floats:
    """The mean at each resolution, blended with its neighbours'. The edge of a plateau often looks good by luck."""
    smoothed: Floats = ndimage.convolve1d(np.nansum(pilots, axis=0) / len(pilots), [0.25, 0.5, 0.25], axis=0)
    return smoothed


def _means(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's mean and its interval, without the NaN. A column needs two values."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    tested = counts > 1
    means = np.nanmean(values[:, tested], axis=0)
    errors = np.nanstd(values[:, tested], axis=0, ddof=1) / np.sqrt(counts[tested])
    half_widths = t_critical(0.025, counts[tested] - 1) * errors
    found = np.full((3, len(counts)), np.nan)
    found[:, tested] = means, means - half_widths, means + half_widths
    return found[0], found[1], found[2].clip(max=1)


def _like_random(graph: Graph, partition: Partition) -> Array:
    """Whether each cluster has no more inner edges than vertices of those degrees could have by chance."""
    between = edges_between(adjacency(graph.undirected().simple()), partition.codes)
    inside, volumes = between.diagonal() / 2, between.sum(axis=1)
    expected = volumes**2 / max(2 * volumes.sum(), 1)
    alike: Array = (inside == 0) | (special.pdtrc(np.maximum(inside - 1, 0), expected) > _RANDOM_LEVEL)
    return alike


def _verdict(support: float, like_random: bool) -> str:
    if np.isnan(support):
        return "untested"
    verdict = next(name for name, least in VERDICTS.items() if support >= least)
    return "random" if verdict == "unstable" and like_random else verdict
