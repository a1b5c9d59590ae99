"""The graphs of a benchmark: planted ones, the user's own, and those that look for flaws."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, Literal

import numpy as np

from cbval.analysis.ranking.truth import known_classes
from cbval.core.arrays import Ints
from cbval.core.convert import as_graph, label_count
from cbval.core.errors import InputError, whole_number
from cbval.core.graph import Graph
from cbval.core.partition import Cover, Partition
from cbval.core.randomness import stream
from cbval.generators import Sample, ring_of_cliques
from cbval.io.dataset import Dataset
from cbval.studies.catalogue import MODELS, PLANTED, Setting, check_models, largest_component, shuffled

Stage = Literal["accuracy", "networks", "time", "noise", "ring", "repeats"]

#: The graphs for timing are LFR graphs with this mixing and this mean size of a cluster.
TIMED_MIXING, CLUSTER_SIZE, TIMED_GRAPHS = 0.3, 50, 3
#: The vertices and mean degrees of the graphs that look for flaws. Small ones give cases that can be drawn.
_PROBES = ((8, 3), (12, 3), (16, 4), (24, 4), (40, 5), (80, 6), (160, 8), (320, 8))
_MOST_GRAPHS = 100_000


@dataclass(frozen=True)
class Design:
    """What a benchmark runs. The first seven fields are keywords of `cbval.benchmark`."""

    models: tuple[str, ...] = ("LFR", "blocks", "attachment", "weighted", "8-D blobs")
    mixings: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
    vertices: int = 1000
    clusters: int = 20
    degree: int = 16
    replicates: int = 6
    timeout: float = 60.0
    sizes: tuple[int, ...] = (250, 1000, 4000, 16000)
    network_runs: int = 20
    #: Graphs of each size and model that look for flaws, and the numbers of cliques on a ring.
    probes: int = 4
    rings: tuple[int, ...] = (3, 4, 6, 8, 9, 10, 12, 16, 24, 32, 64, 128)

    def setting(self, model: str, mixing: float) -> Setting:
        """Here the mixing is the share of the edges between clusters. The catalogue's is relative to chance."""
        chance = 1 if MODELS[model].kind == "geometric" else 1 - 1 / self.clusters
        if not 0 <= mixing <= chance:
            raise InputError(
                f"With {self.clusters} clusters, a mixing must be from 0 to {chance:.3g}, where they vanish. "
                f"One is {mixing:g}."
            )
        return Setting(model, self.vertices, self.degree, self.clusters, mixing / chance)


_QUICK = Design(
    models=("LFR", "blocks"),
    mixings=(0.1, 0.25, 0.4, 0.55, 0.7),
    vertices=250,
    clusters=10,
    degree=12,
    replicates=4,
    timeout=10.0,
    sizes=(250, 1000),
    network_runs=12,
    probes=2,
    rings=(4, 8, 10, 16, 32),
)


def design(*, quick: bool, **changes: Any) -> Design:
    """The full or the quick design, with the changes that are not None."""
    given = {name: value for name, value in changes.items() if value is not None}
    for name in ("models", "mixings", "sizes"):
        if name in given:
            given[name] = tuple(dict.fromkeys([given[name]] if np.isscalar(given[name]) else given[name]))
    for name in ("vertices", "clusters", "degree", "replicates"):
        if name in given:
            given[name] = whole_number(name, given[name], 2)
    if "vertices" in given:
        given.setdefault("clusters", max(given["vertices"] // CLUSTER_SIZE, 10))
    chosen = replace(_QUICK if quick else Design(), **given)
    check_models(chosen.models, PLANTED)
    if not chosen.models or not chosen.mixings or not all(isinstance(each, numbers.Real) for each in chosen.mixings):
        raise InputError("A benchmark needs at least one model, and mixings that are numbers, such as 0.1 and 0.5.")
    if not isinstance(chosen.timeout, numbers.Real) or not 0 < chosen.timeout <= 1e6:
        raise InputError(f"The timeout must be above 0 and at most a million seconds, not {chosen.timeout!r}.")
    if len(chosen.models) * len(chosen.mixings) * chosen.replicates > _MOST_GRAPHS:
        raise InputError(f"The models, mixings and replicates come to more than {_MOST_GRAPHS:,} graphs, the limit.")
    sizes = sorted(whole_number("Each of sizes", each, 4 * CLUSTER_SIZE) for each in chosen.sizes)
    return replace(chosen, mixings=tuple(sorted(map(float, chosen.mixings))), sizes=tuple(sizes))


@dataclass(frozen=True, eq=False)
class Labelled:
    """A graph and, if it has any, the true classes of the vertices ``known``."""

    graph: Graph
    truth: Partition | Cover | None = None
    known: Ints | None = None


@dataclass(frozen=True, eq=False)
class Showing:
    """A graph as the algorithms get it. Its vertex ``i`` is the vertex ``original[i]``."""

    graph: Graph
    original: Ints
    seed: int


@dataclass(frozen=True, eq=False)
class Plan:
    """One graph of a benchmark. Its ``name`` keys its random stream."""

    stage: Stage
    name: str
    draw: Callable[[np.random.Generator], Labelled]
    #: The model or network, and the mixing or size.
    group: str = ""
    level: float = math.nan

    def make(self, seed: int) -> tuple[Labelled, list[Showing]]:
        """The graph, and how it is shown: once and shuffled, or for "repeats" twice in order and then shuffled."""
        rng = stream(seed, "benchmark", self.name)
        labelled = self.draw(rng)
        in_order = Sample(labelled.graph, (np.arange(labelled.graph.n),))
        shown = [in_order, in_order] if self.stage == "repeats" else []
        shown.append(shuffled(in_order, rng))
        # Some libraries take no seed of 0, or none past 31 bits.
        return labelled, [Showing(each.graph, each.labels, int(rng.integers(1, 2**31))) for each in shown]


def plans(d: Design, networks: Mapping[str, Labelled]) -> list[Plan]:
    found = []
    for copy, model, mixing in product(range(1, d.replicates + 1), d.models, d.mixings):
        draw = partial(_planted, d.setting(model, mixing))
        found.append(Plan("accuracy", f"{model}, mixing {mixing}, graph {copy}", draw, model, mixing))
    for (name, network), copy in product(networks.items(), range(1, d.network_runs + 1)):
        found.append(Plan("networks", f"network {name}, run {copy}", partial(_given, network), name))
    for (n, degree), copy in product(_PROBES, range(1, d.probes + 1)):
        for model in ("random", "heavy-tailed"):
            draw = partial(_connected, Setting(model, n, degree))
            found.append(Plan("noise", f"{model}, size {n}, graph {copy}", draw, model, n))
        for strength, mixing in (("clear", 0.4), ("faint", 0.6)):
            draw = partial(_connected, Setting("blocks", n, degree, max(2, n // 20), mixing))
            found.append(Plan("repeats", f"{strength} blocks, size {n}, graph {copy}", draw, "blocks", n))
    for size, cliques in product((3, 5), d.rings):
        found.append(Plan("ring", f"a ring of {cliques} cliques of {size}", partial(_ring, cliques, size)))
    for n, copy in product(d.sizes, range(1, TIMED_GRAPHS + 1)):
        timed = replace(d, vertices=n, clusters=n // CLUSTER_SIZE, degree=Design.degree).setting("LFR", TIMED_MIXING)
        found.append(Plan("time", f"LFR, {n} vertices, graph {copy}", partial(_planted, timed), "LFR", n))
    return found


def labelled_networks(networks: Mapping[str, Any] | None) -> dict[str, Labelled]:
    if not isinstance(networks, Mapping | None):
        raise InputError("networks must map each name to a graph and its true labels: {'karate': (graph, labels)}.")
    found = {}
    for name, given in (networks or {}).items():
        try:
            found[str(name)] = _labelled(given)
        except InputError as error:
            raise InputError(f"The network {name}: {error}") from None
    return found


def _labelled(given: Any) -> Labelled:
    if isinstance(given, Dataset) and given.truth:
        graph, truth, known = as_graph(given.graph), given.truth.partition, given.truth.vertices
    elif isinstance(given, tuple | list) and len(given) == 2:
        graph = as_graph(given[0], n=label_count(given[1]))
        truth, known = known_classes(given[1], graph)
    else:
        raise InputError("Give a pair of a graph and its true labels, or what cbval.io.read returns with a truth.")
    if not 1 < len(truth.clusters) < len(truth.codes):
        raise InputError("Its truth has one class, or a class for each vertex, so no clustering can beat chance.")
    return Labelled(graph.nameless(), replace(truth, clusters=range(len(truth.clusters))), known)


def _of_sample(sample: Sample) -> Labelled:
    return Labelled(sample.graph, Partition.from_labels(sample.labels), np.arange(sample.graph.n))


def _planted(setting: Setting, rng: np.random.Generator) -> Labelled:
    return _of_sample(setting.draw(rng))


def _connected(setting: Setting, rng: np.random.Generator) -> Labelled:
    """Separate components would be real clusters. Blocks stay numbered in order, for an algorithm to be caught by."""
    while (graph := largest_component(MODELS[setting.model].draw(setting, rng).graph)).n <= setting.n // 2:
        pass
    return Labelled(graph)


def _ring(cliques: int, size: int, rng: np.random.Generator) -> Labelled:
    return _of_sample(ring_of_cliques(cliques, size))


def _given(network: Labelled, rng: np.random.Generator) -> Labelled:
    return network
