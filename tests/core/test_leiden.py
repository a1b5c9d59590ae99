from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cbval
from cbval import Graph, InputError, generators
from cbval.cases.enumeration import all_partitions
from cbval.core.leiden import leiden

NOISE = generators.l_partition([300], 0.03, 0.03, rng=0).graph


def test_planted_blocks_are_found_at_their_resolutions():
    sample = generators.multilevel_sbm([[30, 30]] * 3, [0.7, 0.2, 0.005], rng=0)
    for resolution, level in zip((2.5, 0.5), sample.levels, strict=True):
        assert cbval.compare(level, leiden(sample.graph, resolution, rng=0))["ami"] == pytest.approx(1)


def test_a_seed_gives_one_result_in_any_thread_order_of_edges_and_unit_of_weight():
    edges = np.random.default_rng(0).permuted(np.random.default_rng(0).permutation(NOISE.edges), axis=1)
    forms = [NOISE, Graph(300, edges), *(Graph(300, edges, np.full(len(edges), 2.0**unit)) for unit in (-800, 800))]
    with ThreadPoolExecutor(2) as pool:
        found = {tuple(labels) for labels in pool.map(lambda graph: leiden(graph, rng=1), forms)}
    assert len(found) == 1
    assert tuple(leiden(NOISE, rng=2)) not in found


def test_the_modularity_that_it_raises_counts_weights_and_loops():
    rng, pairs = np.random.default_rng(0), np.column_stack(np.triu_indices(5))
    optimal = 0
    for _ in range(20):
        graph = Graph(5, pairs, rng.random(len(pairs)) * (rng.random(len(pairs)) < 0.6))
        best = max(cbval.score(graph, list(each), "modularity")["modularity"] for each in all_partitions(5))
        found = max(cbval.score(graph, leiden(graph, rng=seed), "modularity")["modularity"] for seed in range(5))
        optimal += found > best - 1e-9
    assert optimal >= 18  # It is a heuristic.


def test_graphs_with_little_in_them():
    assert leiden(Graph(0, [])).tolist() == []
    assert leiden(Graph(3, [(0, 1)], [0])).tolist() == [0, 1, 2]
    assert leiden(Graph(4, [(0, 1), (2, 2)]), rng=0).tolist() == [0, 0, 1, 2]
    assert leiden(Graph(3, [(0, 1), (1, 2)]), 0, rng=0).tolist() == [0, 0, 0]
    with pytest.raises(InputError, match="resolution"):
        leiden(NOISE, float("nan"))


def test_bundling_a_hubs_leaves_keeps_the_clusters():
    hub = np.repeat([0, 1], [1500, 1200])
    graph = Graph(2704, [(0, 1), (2702, 2702), *zip(hub, range(2, 2702), strict=True)])
    assert cbval.compare([0, 1, *hub, 2, 3], leiden(graph, rng=0), "ari")["ari"] == 1


@pytest.mark.parametrize("resolution", [1, 1.5, 4])
def test_bundling_costs_no_modularity(monkeypatch, resolution):
    graph = Graph(5300, [*NOISE.edges, *((0, leaf) for leaf in range(300, 5300))])

    def modularity():
        return cbval.score(graph, leiden(graph, resolution, rng=0), "modularity", resolution=resolution)["modularity"]

    bundled = modularity()
    monkeypatch.setattr("cbval.core.leiden._MOST_LEAVES", 10_000)
    assert bundled == pytest.approx(modularity(), abs=0.003)
