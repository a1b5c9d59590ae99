"""Objects are read rightly or refused, and the fixes that a refusal shows work as they are written."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import cbval
from cbval import Graph, InputError
from cbval.core.convert import as_any_graph
from cbval.core.partition import Partition

# Vertex 3 is met second, so the order of appearance is not the order of the numbers.
EDGES = [(0, 3), (0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
BOTH_WAYS = EDGES + [(v, u) for u, v in EDGES]
LABELS = np.array([0, 0, 0, 1, 1, 1])
AS_MET = LABELS[[0, 3, 1, 2, 4, 5]]
WEIGHTS = [0.5, 1, 1, 1, 1, 1, 1]
MATRIX = nx.to_numpy_array(nx.Graph(EDGES), nodelist=range(6))
TABLE = pd.DataFrame(EDGES, columns=["source", "target"])
PLAIN, WEIGHTED = pytest.approx(5 / 14), pytest.approx(11 / 26)


def modularity(graph, labels=LABELS, **options):
    return cbval.score(graph, labels, "modularity", **options)["modularity"]


def refusal(graph, labels=LABELS):
    with pytest.raises(InputError) as raised:
        cbval.score(graph, labels)
    return str(raised.value)


def follow(advice, **names):
    return eval(advice, {"np": np, "nx": nx, "pd": pd, "cbval": cbval, **names})


@pytest.mark.parametrize(
    "graph",
    [
        nx.Graph(EDGES),
        nx.relabel_nodes(nx.Graph(EDGES), lambda v: str(5 * v)),
        TABLE.astype(str),
        TABLE.map("abcdef".__getitem__),
        nx.to_pandas_adjacency(nx.Graph(EDGES)),
    ],
)
def test_labels_without_ids_are_refused_where_two_orders_differ(graph):
    own, ascending = re.search(r"Pass (.*) if they follow the graph's order, or (.*) if", refusal(graph)).groups()
    for advice, labels in ((own, AS_MET), (ascending, LABELS)):
        assert modularity(graph, follow(advice, graph=graph, table=graph, matrix=graph, labels=labels)) == PLAIN


def test_two_orders_that_give_one_partition_are_no_doubt():
    assert modularity(nx.Graph([(2, 1), (0, 1), (0, 2), (5, 4), (3, 4), (3, 5), (0, 3)])) == PLAIN
    assert modularity(nx.relabel_nodes(nx.Graph(EDGES), "abcdef".__getitem__), AS_MET) == PLAIN
    assert modularity(Graph(6, EDGES, names=[0, 3, 1, 2, 4, 5])) == PLAIN


def test_igraph_names_that_are_numbers_are_not_taken_for_indices():
    igraph = pytest.importorskip("igraph")
    graph = igraph.Graph.TupleList(EDGES)
    by_name = dict(enumerate(LABELS.tolist()))
    for each in (graph, igraph.Graph.from_networkx(nx.Graph(EDGES))):
        for labels in (by_name, pd.Series(by_name), [{0, 1, 2}, {3, 4, 5}]):
            assert "by name or by igraph's index" in refusal(each, labels)
    assert "_nx_name" in refusal(igraph.Graph.from_networkx(nx.Graph(EDGES)))
    advice = re.search(r"Pass (.*) if by name", refusal(graph, by_name))[1]
    assert modularity(graph, follow(advice, igraph=igraph, graph=graph, labels=by_name)) == PLAIN
    own, ascending = re.search(r"Pass (.*) if they follow the graph's order, or (.*) if", refusal(graph)).groups()
    for advice, labels in ((own, AS_MET), (ascending, LABELS)):
        assert modularity(graph, follow(advice, igraph=igraph, graph=graph, labels=labels.tolist())) == PLAIN
    assert modularity(graph, igraph.VertexCover(graph, [[0, 2, 3], [1, 4, 5]])) == PLAIN
    from_one = igraph.Graph.TupleList([(u + 1, v + 1) for u, v in EDGES])
    assert modularity(from_one, [{1, 2, 3}, {4, 5, 6}]) == PLAIN


@pytest.mark.parametrize(
    ("labels", "advice"),
    [
        ([LABELS == 0, LABELS == 1], "flatnonzero"),
        ([(LABELS == 0).tolist(), (LABELS == 1).tolist()], "flatnonzero"),
        (np.eye(2, dtype=int)[LABELS].tolist(), "argmax"),
        (list(np.eye(3)[[0, 0, 1, 1, 2, 2]]), "argmax"),
        ([[vertex, 5 - label] for vertex, label in enumerate(LABELS[:4])], r"dict\(pairs\)"),
        ([[vertex, label] for vertex, label in enumerate(LABELS)], r"dict\(pairs\)"),
        ([LABELS, AS_MET], "one at a time"),
        ([LABELS], "one at a time"),
    ],
)
def test_nested_lists_that_are_not_communities(labels, advice):
    assert re.search(advice, refusal(EDGES, labels))
    if advice == "one at a time":
        assert len(cbval.compare(LABELS, labels)) == len(labels)
        return
    with pytest.raises(InputError):
        cbval.compare(LABELS, labels)


def test_lists_of_vertices_may_still_overlap():
    scores = cbval.score(EDGES, [[0, 1, 2, 3], [0, 3, 4, 5]], "edges_inside")
    assert scores.per_cluster["edges_inside"].tolist() == [4, 4]


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_edges_in_both_directions_count_once(form):
    assert cbval.score(form(BOTH_WAYS), LABELS)["edges_inside"] == 3
    assert cbval.score(Graph(6, BOTH_WAYS), LABELS)["edges_inside"] == 6


def test_other_repeats_in_an_array_are_refused():
    edges = [*EDGES, (1, 0)]
    parallel, once = re.findall(r"pass (.*?\))\.(?: |$)", refusal(edges))
    assert modularity(follow(parallel, edges=edges)) == modularity(Graph(6, edges)) != PLAIN
    assert modularity(follow(once, edges=edges)) == PLAIN


@pytest.mark.parametrize("heading", ["weight", "w", "Value", "weights", "count", "combined_score"])
def test_a_tables_weights_are_found_as_in_a_file(heading):
    assert modularity(TABLE.assign(**{heading: WEIGHTS}, year=1999, note="x")) == WEIGHTED


def test_a_tables_unknown_numbers_are_refused():
    table = TABLE.assign(calls=WEIGHTS)
    assert "Pass weight='calls' to use them, or weight=None" in refusal(table)
    assert (modularity(table, weight="calls"), modularity(table, weight=None)) == (WEIGHTED, PLAIN)
    assert modularity(table.set_axis(range(3), axis=1)) == WEIGHTED
    assert "marks of 0 and 1" in refusal(pd.DataFrame([(u, v, u % 2) for u, v in EDGES]))
    assert "as a number and as text" in refusal(TABLE.astype({"target": str}))


def test_a_weighted_table_that_is_nearly_mirrored_is_refused():
    table = pd.DataFrame(BOTH_WAYS, columns=["source", "target"]).assign(weight=WEIGHTS * 2)
    assert cbval.score(table, LABELS)["edges_inside"] == 3
    once = re.search(r"once, pass (.*?\))\.", refusal(table[:-1]))[1]
    assert modularity(follow(once, table=table[:-1]), dict(enumerate(LABELS))) == WEIGHTED


def test_masks_and_indices_are_not_dropped():
    with pytest.raises(InputError, match="weights are masked"):
        Graph(6, EDGES, np.ma.masked_less(WEIGHTS, 1))
    assert "edges are masked" in refusal(np.ma.masked_equal(EDGES, 5))
    table = TABLE.assign(weight=WEIGHTS)[::-1]
    for edges in (EDGES, TABLE):
        with pytest.raises(InputError, match="another order"):
            Graph(6, edges, table["weight"])
    assert modularity(Graph(6, table[["source", "target"]], table["weight"])) == WEIGHTED
    assert modularity(Graph(6, EDGES, np.ma.array(WEIGHTS))) == WEIGHTED


def test_repeated_entries_of_a_boolean_matrix_are_one_edge():
    rows = sparse.csr_array(([True] * 4, [1, 1, 0, 0], [0, 2, 4]), shape=(2, 2))
    assert cbval.score(rows, [0, 0])["edges_inside"] == 1
    assert rows.nnz == 4


def test_a_series_of_named_cells_follows_the_rows_of_a_matrix():
    matrix = sparse.csr_array(MATRIX)
    assert modularity(matrix, pd.Series(LABELS, [f"cell{9 - v}" for v in range(6)], "category")) == PLAIN
    assert modularity(matrix, pd.Series(LABELS, list("012345"))) == PLAIN
    assert modularity(matrix, pd.Series(AS_MET, [0, 3, 1, 2, 4, 5])) == PLAIN
    assert "to_numpy" in refusal(matrix, pd.Series(AS_MET, list("031245")))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csr_matrix])
def test_asymmetry_by_rounding_is_none(form, dtype):
    matrix = (MATRIX / 3).astype(dtype)
    matrix[0, 1] = np.nextafter(matrix[0, 1], dtype(1))
    assert modularity(form(matrix)) == PLAIN
    matrix[0, 1] *= 1.001
    assert "Weights are similarities" in refusal(form(matrix))


@pytest.mark.parametrize("matrix", [MATRIX, MATRIX > 0, MATRIX.tolist(), MATRIX.astype(">i2"), pd.DataFrame(MATRIX)])
def test_dense_matrices(matrix):
    assert modularity(matrix) == PLAIN


def test_two_by_two_is_refused_unless_the_rest_decides():
    for square in (np.eye(2), [[1, 0], [0, 1]], pd.DataFrame(np.eye(2))):
        assert "2 × 2" in refusal(square, [0, 1])
    assert modularity(np.array([[0, 1], [2, 3]]), [0, 0, 1, 1]) == 0.5


def test_the_advice_on_a_directed_graph_keeps_its_weights():
    graph = nx.DiGraph([(0, 1, {"weight": 9}), (1, 0, {"weight": 1}), (1, 2, {"weight": 2})])
    graph.add_node(3)
    with pytest.raises(InputError, match="needs an undirected one") as refused:
        cbval.fit_degrees(graph)
    undirected = follow(re.search(r"pass (.*)\.$", str(refused.value))[1], graph=graph)
    assert dict(undirected.degree(weight="weight")) == {0: 10, 1: 12, 2: 2, 3: 0}


@pytest.mark.parametrize("weights", [[1e280, 1e-300], [5e-324, 5e-324], [1e200, 1e-200], [0, 1e-290]])
def test_weights_beyond_the_limits_are_refused(weights):
    with pytest.raises(InputError, match="limit is 1e-280"):
        Graph(3, [(0, 1), (1, 2)], weights)


@pytest.mark.parametrize(("bridge", "rest"), [(1e-280, 1e-280), (1e-280, 1), (1, 1e-280), (1, 1e280), (1e280, 1)])
def test_weights_at_the_limits_scale_as_others_do(bridge, rest):
    def scores(scale):
        graph = Graph(6, EDGES, [bridge * scale] + [rest * scale] * 6)
        found = cbval.score(graph, LABELS)
        return [found["map_equation"], found["density_ratio"], found["surprise"] / graph.weights.sum()]

    assert np.all(np.isfinite(scores(1)))
    assert scores(1) == pytest.approx(scores(1 / max(bridge, rest) * 2), rel=1e-12)


def clustered_copy(edges, label_of):
    """The clustering of a copy in igraph, which lists the vertices in another order than NetworkX."""
    igraph = pytest.importorskip("igraph")
    copy = igraph.Graph.TupleList(edges[::-1])
    return igraph.VertexClustering(copy, [int(label_of[name]) for name in copy.vs["name"]])


@pytest.mark.parametrize("names", ["abcdef", range(1, 7)])
def test_an_igraph_clustering_goes_by_the_names_in_its_own_graph(names):
    edges, truth = [(names[u], names[v]) for u, v in EDGES], dict(zip(names, LABELS, strict=True))
    found = clustered_copy(edges, truth)
    assert modularity(nx.Graph(edges), found) == PLAIN
    assert modularity(nx.Graph(edges), found.as_cover()) == PLAIN
    for other in (truth, pd.Series(truth), [set(names[:3]), set(names[3:])], clustered_copy(edges[::-1], truth)):
        assert cbval.compare(other, found)["rand"] == cbval.compare(found, other)["rand"] == 1
    assert cbval.compare(found.membership, found)["rand"] == 1


def test_an_igraph_clustering_whose_names_could_be_indices_is_refused():
    found = clustered_copy(EDGES[::-1], LABELS)
    by_name, by_index = re.search(r"Pass (.*) to match by name.*, or (.*) to", refusal(MATRIX, found)).groups()
    assert modularity(MATRIX, follow(by_name, labels=found)) == PLAIN
    assert modularity(np.array(found.graph.get_adjacency().data), follow(by_index, labels=found)) == PLAIN
    with pytest.raises(InputError, match="whole numbers for names"):
        cbval.compare(dict(enumerate(LABELS)), found)
    assert modularity(nx.Graph(EDGES), found) == modularity(nx.Graph(EDGES), found.as_cover()) == PLAIN


def test_an_igraph_clustering_without_names_has_no_ids():
    igraph = pytest.importorskip("igraph")
    graph, found = nx.Graph(EDGES), igraph.VertexClustering(igraph.Graph(EDGES), LABELS.tolist())
    ascending = re.search(r", or (.*) if they", refusal(graph, found))[1]
    assert modularity(graph, follow(ascending, graph=graph, labels=found)) == PLAIN


def test_the_default_index_of_a_series_is_no_ids():
    assert "not ascending" in refusal(nx.Graph(EDGES), pd.Series(AS_MET))
    assert modularity(nx.Graph(EDGES), pd.Series(AS_MET, index=list(nx.Graph(EDGES)))) == PLAIN


def test_a_list_may_follow_a_mapping_in_two_ways():
    mapping = dict(zip(nx.Graph(EDGES), AS_MET, strict=True))
    with pytest.raises(InputError, match="keys do not ascend") as raised:
        cbval.compare(AS_MET, mapping)
    advice = re.search(r"Pass (.*) if its .*, or (.*) if they", str(raised.value)).groups()
    for fix, labels in zip(advice, (AS_MET, LABELS), strict=True):
        assert cbval.compare(follow(fix, mapping=mapping, labels=labels), mapping)["rand"] == 1


def test_a_numbered_matrix_from_read_csv_has_text_above_and_numbers_beside():
    assert modularity(pd.DataFrame(MATRIX).rename(columns=str)) == PLAIN


@pytest.mark.parametrize("weight", [False, np.array(WEIGHTS)])
def test_weight_is_a_name(weight):
    with pytest.raises(InputError, match="weight=None"):
        modularity(2 * MATRIX, weight=weight)


def test_a_table_of_labels_is_asked_for_its_column():
    assert "one column" in refusal(MATRIX, pd.DataFrame({"cluster": LABELS}))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("edges", [0, 1, 3000])
def test_a_networkx_graph_of_many_batches_keeps_each_edge_with_its_weight(kind, edges):
    rng = np.random.default_rng(edges)
    network = kind()
    network.add_nodes_from((v, "tuple") for v in rng.permutation(700).tolist())
    for u, v, weight in rng.integers(700, size=(edges, 3)).tolist():
        network.add_edge((u, "tuple"), (v, "tuple"), **({"weight": weight} if weight % 2 else {}))
    for given in (network, network.subgraph(list(network)[:600]), network.edge_subgraph(list(network.edges)[::2])):
        graph = as_any_graph(given)
        weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights
        found = [(graph.names[u], graph.names[v], w) for (u, v), w in zip(graph.edges, weights, strict=True)]
        assert found == list(given.edges(data="weight", default=1))


@pytest.mark.parametrize(
    ("labels", "clusters"),
    [
        ([3, -1, 3], [-1, 3]),
        ([1, 0.5, 1], [0.5, 1]),
        ([2**70, 1, 2**70], [1, 2**70]),
        (np.array([3.0, -1.0, 3.0]), [-1.0, 3.0]),
        (np.array([1.5, 1.0, 1.5], np.float16), [1.0, 1.5]),
        (np.array([np.inf, 1e300, np.inf]), [1e300, np.inf]),
        (pd.Categorical(["b", "a", "b"], ["unused", "b", "a"]), ["a", "b"]),
        (pd.CategoricalIndex([7, 2, 7]), [2, 7]),
        (pd.Series([True, False, True], dtype="category"), [False, True]),
    ],
)
def test_labels_keep_their_values_and_types(labels, clusters):
    partition = Partition.from_labels(labels)
    assert partition.codes.tolist() == [1, 0, 1]
    assert repr(list(partition.clusters)) == repr(clusters)


@pytest.mark.parametrize("labels", [[1, None], np.array([1.0, np.nan]), pd.Categorical(["a", None])])
def test_a_missing_label_is_named_in_every_form(labels):
    with pytest.raises(InputError, match="position 1 is missing"):
        Partition.from_labels(labels)


def test_a_number_in_no_edge_and_no_community_may_be_no_vertex():
    edges, sets = np.array([(1, 2), (2, 3), (3, 4), (4, 5)]), [{1, 2}, {3, 4, 5}]
    assert "number 0 is in no edge" in refusal(edges, sets)
    assert cbval.score(pd.DataFrame(edges), sets)["cut_ratio"] == pytest.approx(1 / 6)
    assert cbval.score(Graph(6, edges), sets)["cut_ratio"] == pytest.approx((2 / 8 + 3 / 9) / 5)
    assert cbval.score(edges - 1, [{0, 1}])["cut_ratio"] == pytest.approx(1 / 6)
