import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cbval
from cbval.metrics import GRAPHS
from cbval.metrics.exact import graph as exact
from cbval.strategies import graphs


@given(graphs(weights=True, parallel_edges=True, loops=True), st.data())
def test_every_local_metric_of_any_communities_equals_its_definition(graph, data):
    communities = data.draw(st.lists(st.sets(st.integers(0, graph.n - 1), min_size=1), min_size=1, max_size=5))
    reference = exact.ExactGraph(graph.n, graph.edges.tolist(), graph.weights, [0] * graph.n)
    reference.clusters = [reference.cluster(each) for each in communities]
    scores = cbval.score(graph, communities)
    assert set(scores.per_cluster) == {name for name, metric in GRAPHS.metrics.items() if metric.kind == "local"}
    for name in scores.per_cluster:
        expected = [float(each) for each in (*exact.value(name, reference), exact.overall(name, reference))]
        assert [*scores.per_cluster[name], scores[name]] == pytest.approx(expected, rel=1e-9, nan_ok=True), name


def test_metrics_that_need_a_partition_say_why_they_have_no_value():
    scores = cbval.score(cbval.Graph(4, [(0, 1), (1, 2), (2, 3)]), [{0, 1}, {1, 2}])
    needing = [name for name, metric in GRAPHS.metrics.items() if metric.kind == "global"]
    assert list(scores.reasons) == needing
    assert all(math.isnan(scores[name]) for name in needing)
    assert "1 in several and 1 in none" in scores.reasons["modularity"]


def test_a_light_edge_that_leaves_is_not_lost_beside_a_heavy_one_that_stays():
    graph = cbval.Graph(4, [(0, 1), (0, 2), (2, 3)], [1e20, 0.1, 0.3])
    assert cbval.score(graph, [{0, 1}, {0, 2}], "expansion").per_cluster["expansion"].tolist() == [0.05, 5e19]


def test_a_hub_in_every_community():
    n = 60_001
    graph = cbval.Graph(n, [(0, leaf) for leaf in range(1, n)])
    scores = cbval.score(graph, [{0, leaf, leaf + 1} for leaf in range(1, n, 2)], ["edges_inside", "expansion"])
    assert scores.overall == pytest.approx({"edges_inside": 2, "expansion": (n - 3) / 3})
