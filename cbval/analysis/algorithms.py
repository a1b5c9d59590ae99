"""The clustering algorithms that the tests of significance and stability can run again."""

import inspect
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from cbval.core import leiden as compiled
from cbval.core.errors import InputError, unknown_name
from cbval.core.graph import Graph
from cbval.core.partition import Partition, as_partition

#: Takes a graph, a seed and the resolution, and returns a clustering.
Algorithm = Callable[[Graph, int, float], Any]

_GLOBAL_GENERATORS = threading.RLock()


def louvain(graph: Graph, seed: int, resolution: float) -> Any:
    """One pass of Leiden makes Louvain's moves and reaches its modularity, in a small part of NetworkX's time."""
    return compiled.leiden(graph, resolution, iterations=1, rng=seed)


def label_propagation(graph: Graph, seed: int, resolution: float) -> Any:
    import networkx as nx

    undirected = Graph.trusted(graph.n, graph.edges.T, graph.weights)
    return list(nx.community.asyn_lpa_communities(undirected.to_networkx(), weight="weight", seed=seed))


def leiden(graph: Graph, seed: int, resolution: float) -> Any:
    return compiled.leiden(graph, resolution, rng=seed)


ALGORITHMS: dict[str, Algorithm] = {each.__name__: each for each in (louvain, label_propagation, leiden)}


def original_louvain(graph: Graph, seed: int, resolution: float) -> Any:
    import networkx as nx

    return nx.community.louvain_communities(graph.to_networkx(), resolution=resolution, seed=seed)


def infomap(graph: Graph, seed: int, resolution: float) -> Any:
    import infomap

    network, merged = infomap.Network(), graph.merged()
    network.add_nodes(range(graph.n))
    network.add_links(merged.edges if merged.weights is None else np.column_stack([merged.edges, merged.weights]))
    return infomap.run(network, two_level=True, directed=False, seed=seed).modules()


#: A benchmark reports on an algorithm by its name, so there Louvain has none of Leiden's refinement.
BENCHMARKED: dict[str, Algorithm] = {
    "leiden": leiden,
    "louvain": original_louvain,
    "label_propagation": label_propagation,
    "infomap": infomap,
}


def find_algorithm(origin: str | Callable[..., Any], keyword: str = "origin") -> Algorithm:
    """A built-in algorithm by name, or the user's function of a NetworkX graph, as given for ``keyword``."""
    if callable(origin):
        return _from_function(origin)
    name = str(origin).replace("-", "_")
    if name not in ALGORITHMS:
        raise unknown_name(keyword, origin, ["outside", *ALGORITHMS] if keyword == "origin" else ALGORITHMS)
    return ALGORITHMS[name]


def algorithm_name(origin: str | Callable[..., Any]) -> str:
    return origin if isinstance(origin, str) else str(getattr(origin, "__name__", "the given function"))


def cluster(graph: Graph, algorithm: Algorithm, resolution: float, rng: np.random.Generator) -> Partition:
    """One run of ``algorithm`` on a graph without names."""
    try:
        labels = algorithm(graph, int(rng.integers(2**32)), resolution)
    except Exception as error:
        raise InputError(f"The algorithm raised {type(error).__name__}: {error}") from error
    try:
        return as_partition(labels, graph)
    except InputError as error:
        raise InputError(f"The algorithm did not return a partition of its graph: {error}") from None


def _from_function(function: Callable[..., Any]) -> Algorithm:
    try:
        takes_seed = "seed" in inspect.signature(function).parameters
    except ValueError:  # Compiled functions may have no signature.
        takes_seed = False

    def run(graph: Graph, seed: int, resolution: float) -> Any:
        # Whatever the function prints must not end up in JSON.
        with _seeded_globally(seed), redirect_stdout(sys.stderr):
            found = function(graph.to_networkx(), **({"seed": seed} if takes_seed else {}))
            return list(found) if isinstance(found, Iterator) else found

    return run


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """A function that takes no seed most likely draws from the global generators. They are put back after."""
    with _GLOBAL_GENERATORS:
        python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002
