"""What ten times the input costs, on shapes that invite quadratic work. Run ``python -m benchmarks.steps``."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

import cbval
from cbval import generators

Call = Callable[[], object]


def with_hub(n: int) -> tuple[cbval.Graph, list[set[int]]]:
    """Communities of ten, each of which also has vertex 0, which is joined to everything."""
    edges = generators.l_partition([10] * (n // 10), 0.5, 1 / n, rng=0).graph.edges + 1
    spokes = np.column_stack([np.zeros(n, int), np.arange(1, n + 1)])
    communities = [{0, *range(first, first + 10)} for first in range(1, n + 1, 10)]
    return cbval.Graph(n + 1, np.concatenate([edges, spokes])), communities


def hub_cover(n: int) -> Call:
    return partial(cbval.score, *with_hub(n))


def hub_covers_compared(n: int) -> Call:
    _, communities = with_hub(n)
    return partial(cbval.compare, communities, communities, "overlapping_nmi")


def ego_networks(n: int) -> Call:
    graph = generators.preferential_attachment(n, 4, [1.0], [[1.0]], rng=0).graph
    return partial(cbval.score, graph, [{ego, *others} for ego, others in graph.to_networkx().adjacency()])


def lfr(n: int) -> Call:
    return partial(generators.lfr, n, max_degree=n // 10, max_size=n // 8, rng=0)


def near_star(n: int) -> Call:
    others = np.random.default_rng(0).integers(1, n, size=(n // 10, 2))
    spokes = np.column_stack([np.zeros(n - n // 100, int), np.arange(n // 100, n)])
    return partial(cbval.rewire, cbval.Graph(n, np.concatenate([spokes, others])), rng=0)


SHAPES = [
    ("`score`, a hub in every community", hub_cover, 3000),
    ("`score`, every ego network of an attachment graph", ego_networks, 10_000),
    ("`compare`, a hub in every community of both covers", hub_covers_compared, 3000),
    ("`lfr` with `max_degree` n/10 and `max_size` n/8", lfr, 10_000),
    ("`rewire`, nearly a star", near_star, 10_000),
]

if __name__ == "__main__":
    print("| Job | Vertices | Seconds | With ten times as many | Ratio |\n|---|---|---|---|---|")
    for name, prepare, n in SHAPES:
        small, large = (min(timeit.repeat(prepare(size), number=1, repeat=3)) for size in (n, 10 * n))
        print(f"| {name} | {n:,} | {small:.3g} | {large:.3g} | {large / small:.0f} |", flush=True)
