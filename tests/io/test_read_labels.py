"""Files of labels and communities, and how they join a graph or each other."""

import inspect
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import cbval
from cbval.cli import reading
from cbval.io import table
from cbval.io.rules import Rules

pytestmark = pytest.mark.usefixtures("flags")

FROM_0, FROM_1, NAMED = "0 1\n1 2\n2 3\n", "1 2\n2 3\n3 4\n", "a b\nb c\nc d\n"
PAJEK = '*Vertices 4\n1 "a"\n2 "b"\n3 "c"\n4 "d"\n*Edges\n1 2\n2 3\n3 4\n'
HALVES = "0 x\n1 x\n2 y\n3 y\n"


def gml(*nodes):
    return "graph [\n" + "".join(f"node [ {node} ]\n" for node in nodes) + "edge [ source 0 target 1 ] ]"


@pytest.fixture(autouse=True, params=["small", "bulk"])
def _in_a_folder_with_either_reader(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "bulk":
        monkeypatch.setattr(table, "BULK_BYTES", 0)


def saved(*texts):
    paths = [Path(f"file{place}") for place in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    return paths


def labels_of(partition):
    return "".join(str(partition.clusters[code]) for code in partition.codes)


def only_clustering(*texts, **rules):
    (clustering,) = cbval.io.read(*saved(*texts), **rules).clusterings.values()
    return clustering


@pytest.mark.parametrize(
    ("graph", "labels", "rules", "expected"),
    [
        (FROM_0, "3 y\n0 x\n2 y\n1 x\n", {}, "xxyy"),
        (FROM_0, HALVES + "0 x\n", {}, "xxyy"),
        (FROM_0, "gene kind\n" + HALVES, {}, "xxyy"),
        (FROM_0, "0.0,1.0\n1.0,1.0\n2.0,2.0\n3.0,2.0\n", {}, "1122"),
        (FROM_0, ",0\n0,1\n1,1\n2,2\n3,2\n", {}, "1122"),
        (FROM_0, "cluster,gene\nx,1\nx,0\ny,2\ny,3\n", {}, "xxyy"),
        (FROM_0, ",node,team\n0,3,y\n1,2,y\n2,1,x\n3,0,x\n", {}, "xxyy"),
        (FROM_0, 'Id,Label,modularity_class\n0,"a, b",1\n1,c,1\n2,,2\n3,e,2\n', {}, "1122"),
        (FROM_0, "# index, name, side\n0,a,x\n1,b,x\n2,c,y\n3,d,y\n", {"columns": "side", "id_column": "1"}, "xxyy"),
        (FROM_0, "0 5 x\n1 5 x\n2 5 y\n3 5 y\n", {"columns": "3"}, "xxyy"),
        (FROM_0, "one,two\n1,x\n1,x\n1,y\n2,y\n", {"columns": "two", "id_column": "none"}, "xxyy"),
        (FROM_0, "x\nx\ny\ny\n", {}, "xxyy"),
        (FROM_1, "louvain\n1\n1\n2\n2\n", {}, "1122"),
        (FROM_0, "a b\na b\nc\nc\n", {"partition_format": "labels"}, "a ba bcc"),
        (FROM_0, "*Vertices 4\n1\n1\n2\n2\n", {}, "1122"),
        (FROM_0, "0 1 2\n3\n", {}, "1112"),
        (FROM_0, "0 1\n2 3\n", {}, "1122"),
        (FROM_0, "0,1,3\n2\n", {}, "1121"),
        (FROM_1, HALVES, {"shift": 1}, "xxyy"),
        (NAMED, "name team\nd y\nc y\nb x\na x\n", {}, "xxyy"),
        (NAMED, "name,,team\nd,,y\nc,,y\nb,,x\na,,x\n", {}, "xxyy"),
        (NAMED, ",who,cluster\n,d,y\n,c,y\n,b,x\n,a,x\n", {}, "xxyy"),
        (NAMED, "a NA\nb NA\nc EU\nd EU\n", {"exact_labels": True}, "NANAEUEU"),
        (NAMED, "a Red\nb red\nc red\nd red\n", {"exact_labels": True}, "Redredredred"),
        (NAMED, "who what\na x\nb x\nc y\nd y\n", {"partition_header": True}, "xxyy"),
        (NAMED, "character house\na x\nb x\nc y\nd y\n", {}, "xxyy"),
        (NAMED, "a a\nb A\nc b\nd B\n", {"partition_format": "table"}, "aAbB"),
        (NAMED, "a x\nb x\nc y\nd y\n" * 2, {}, "xxyy"),
        (FROM_0, "# index, name, group\n0,3,x\n1,1,x\n2,2,y\n3,0,y\n", {}, "xxyy"),
        (FROM_0, "# index, name, group\n0,a,x\n1,b,x\n2,c,y\n3,d,y\n", {}, "xxyy"),
        (FROM_0, ",name,group\n0,a,x\n1,b,x\n2,c,y\n3,d,y\n", {}, "xxyy"),
        (NAMED, "index,name,group\n0,d,y\n1,b,x\n2,c,y\n3,a,x\n", {}, "xxyy"),
        (FROM_1, "# v2\n# node_id module flow\n4 2 0.2\n1 1 0.3\n2 1 0.3\n3 2 0.2\n", {}, "1122"),
        (
            FROM_1,
            '# path flow name node_id\n1:1:1 .3 "4" 2\n1:2:1 .3 "a b" 1\n2:1 .2 "c" 3\n2:2 .2 "d" 4\n',
            {},
            "1122",
        ),
        ("1 2\n2 3\n", HALVES, {"shift": 0}, "xxyy"),
        ("1 2\n2 3\n", "1 x\n2 x\n3 y\n4 y\n", {"shift": -1}, "xxyy"),
        (NAMED, "e z\na x\nb x\nc y\nd y\n", {"partition_header": False, "isolated": True}, "xxyyz"),
        (FROM_0, "0 Mr. Hi\n1 Mr. Hi\n3 Boss\n2 Boss\n", {}, "Mr. HiMr. HiBossBoss"),
        (FROM_0, "Mr. Hi\nMr. Hi\nBoss\nBoss\n", {}, "Mr. HiMr. HiBossBoss"),
        (FROM_0, "Team 1\nTeam 1\nTeam 2\nTeam 2\n", {}, "Team 1Team 1Team 2Team 2"),
        ("007 7\n", "7 y\n007 x\n", {}, "xy"),
        ("#a #b\n", "#a x\n#b y\n", {}, "xy"),
        (PAJEK, HALVES, {}, "xxyy"),
        (PAJEK, "4 y\n3 y\n2 x\n1 x\n", {}, "xxyy"),
        (PAJEK, "d y\nc y\nb x\na x\n", {}, "xxyy"),
        (gml('id 0 label "1"', 'id 1 label "0"'), "0 x\n1 y\n", {"join_by": "label"}, "yx"),
        (gml('id 0 label "1"', 'id 1 label "0"'), "0 x\n1 y\n", {"join_by": "id"}, "xy"),
        (gml("id 1", "id 0"), "x\ny\n", {"join_by": "id"}, "yx"),
        (gml("id 1", "id 0"), "x\ny\n", {"join_by": "order"}, "xy"),
        # Vertices that no edge mentions.
        (FROM_0, HALVES + "4 z\n", {}, "xxyyz"),
        (FROM_0, HALVES + "4 z\n", {"isolated": False}, "xxyy"),
        (NAMED, "a x\nb x\ne y\nc y\nd y\n", {}, "xxyyy"),
        ("0 1\n1 3\n", "x\nx\nz\ny\n", {}, "xxzy"),
        (FROM_0, "x\nx\ny\ny\nz\n", {"isolated": True}, "xxyyz"),
        ("# Nodes: 4 Edges: 0\n", HALVES, {}, "xxyy"),
    ],
)
def test_partitions(graph, labels, rules, expected):
    assert labels_of(only_clustering(graph, labels, **rules)) == expected


@pytest.mark.parametrize(
    ("graph", "labels", "message"),
    [
        (FROM_1, HALVES, "line 1: The id '0' is not in the graph.*--shift 1"),
        (FROM_0, "1 x\n2 x\n3 y\n4 y\n", "line 4: The id '4'.*--shift -1"),
        (FROM_1, "0 1 2\n2 3\n", "--shift 1"),
        (FROM_0, "".join(f"{v} x\n" for v in range(10)), "another graph"),
        (FROM_0, HALVES + "Total 4\n", "line 5: The id 'Total'"),
        (FROM_0, HALVES[:-4], "Vertex '3' has no label"),
        (FROM_0, HALVES + "1 y\n", "line 5: The id '1' has the label 'y' here, and 'x' on line 2"),
        (FROM_0, "0,1\n1,NA\n2,2\n3,2\n", "line 2: The label is missing"),
        (FROM_0, "id,side\n0,x\n1,\n2,y\n3,y\n", "line 3: The label is missing"),
        (FROM_0, "0\t\n1\t\n2\t\n3\t\n", "column of labels is empty"),
        (FROM_0, "0 1\n1 1 2\n2 2\n3 2\n", "line 2: This line has 3 fields"),
        (FROM_0, "0 1 1\n1 1 2\n2 2 3\n3 2 3\n", "--column"),
        (FROM_0, "0 0 1 1\n", "--partition-format"),
        (FROM_0, "id,a,b\n0,1,1\n1,1,1\n2,2,1\n3,2,2\n", "--column: 'a', 'b'"),
        (FROM_0, ",user,cluster\n0,3,y\n1,2,y\n2,1,x\n3,0,x\n", "--id-column"),
        (FROM_0, "x\nx\ny\n", "3 labels, but the graph has 4"),
        (FROM_0, "0\n1\n1\n2\n2\n", "5 labels, but the graph has 4.*header"),
        ("10 20\n", "x\ny\n", "ids run from 10 to 20"),
        (NAMED, "x\nx\ny\ny\n", "no order"),
        (NAMED, "A x\nb x\nc y\nd y\n", "Is it 'a'"),
        (NAMED, "who x\na x\nb x\n", "--partition-header"),
        (NAMED, "a: x\nb: x\nc: y\nd: y\n", "Is it 'a'"),
        (NAMED, "x a\nx b\ny c\ny d\n", "--id-column"),
        (FROM_0, "0 x\n1 x y\n2 x\n3 x\n", "line 2: This line has 3 fields"),
        ("7 8\n", "007 x\n008 y\n", "Is it '7'"),
        (NAMED, "who what\na x\nb x\nc y\nd y\n", "--partition-header.*--isolated"),
        (NAMED, "a x\nb NA\nc y\nd y\n", "line 2: The label is missing.*--exact-labels"),
        (NAMED, "a R\nb r\nc r\nd r\n", "'R' and 'r' look alike"),
        (FROM_0, HALVES.replace("x", "1").replace("y", "2") + "4 2x\n", "'2x' stands alone"),
        (FROM_0, "id,title\n0,a\n1,b\n2,c\n3,d\n", "may be names.*--column title"),
        (FROM_0, "index,name,group\n0,3,x\n1,1,x\n2,2,y\n3,0,y\n", "--id-column 1 or --id-column 2"),
        ("1 2\n2 3\n", HALVES, "--shift 0 .* --shift 1"),
        ("# Nodes: 4 Edges: 2\n1 2\n2 3\n", "1 x\n2 x\n3 y\n4 y\n", "--shift 0 .* --shift -1"),
        (PAJEK, HALVES + "4 y\n", "The id '0' is not in the graph"),
        (PAJEK, "*Vertices 4\n1\n1\n2\n", "line 1: The partition should have 4"),
        (gml('id 0 label "1"', 'id 1 label "0"'), "0 x\n1 y\n", "--join-by"),
        (gml("id 1", "id 0"), "x\ny\n", "--join-by"),
        (FROM_0, gml("id 0"), "--attribute"),
    ],
)
def test_refusals(graph, labels, message):
    with pytest.raises(cbval.InputError, match=f"file1.*{message}"):
        only_clustering(graph, labels)


def test_allowing_isolated_vertices_does_not_excuse_shifted_ids():
    with pytest.raises(cbval.InputError, match="--shift 1"):
        only_clustering(FROM_1, "0 1 2\n2 3\n", isolated=True)


def graphml(key, *values):
    nodes = "".join(f'<node id="{v}">{value}</node>' for v, value in enumerate(values))
    return f'<graphml><key id="k" attr.name="club" {key}/><graph>\n{nodes}</graph></graphml>'


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ('attr.type="boolean"', ["1", "true", "False", "0"], ["false", "true"]),
        ('attr.type="double"', ["0.5", ".50", "2", "2e0"], ["0.5", "2.0"]),
        ("", ['x</data><port name="p"><data key="k">north</data></port><data key="other">', "x"], ["x"]),
    ],
)
def test_an_attribute_has_no_clusters_but_its_values(key, values, expected):
    (graph,) = saved(graphml(key, *(f'<data key="k">{value}</data>' for value in values)))
    assert cbval.io.read(graph, attributes="club").clusterings["club"].clusters == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml("", '<data key="k">x</data><data key="k">y</data>'), "line 2: This vertex has several values"),
        (gml("id 0 club 1 club 2", "id 1 club 1"), "line 2: This vertex has several values"),
        (gml('id 0 club "x"', 'id 1 club "NA"'), "missing.*--exact-labels"),
    ],
)
def test_an_attribute_with_no_one_value_is_refused_if_it_is_used(text, message):
    (graph,) = saved(text)
    assert "club" in cbval.io.read(graph).attributes
    with pytest.raises(cbval.InputError, match=message):
        cbval.io.read(graph, attributes="club")


@pytest.mark.parametrize(
    ("labels", "rules", "expected"),
    [
        ("0 1 2\n# comment\n1 2 3\n", {}, {1: {0, 1, 2}, 3: {1, 2, 3}}),
        ("0 1\n1 2\n", {"partition_format": "communities"}, {1: {0, 1}, 2: {1, 2}}),
        ("0 x\n1 x y\n2 y\n2 x\n", {"partition_format": "memberships"}, {"x": {0, 1, 2}, "y": {1, 2}}),
    ],
)
def test_covers(labels, rules, expected):
    cover = only_clustering(FROM_0, labels, **rules)
    assert {name: set(cover.vertices[cover.codes == code]) for code, name in enumerate(cover.clusters)} == expected


def test_attributes():
    (graph,) = saved(gml("id 0 Side 1", "id 1 Side 2", "id 2"))
    with pytest.raises(cbval.InputError, match="Did you mean 'Side'"):
        cbval.io.read(graph, attributes="Sides")
    with pytest.raises(cbval.InputError, match=r"Vertex '2' has no 'Side'.*--no-isolated"):
        cbval.io.read(graph, attributes="side")
    found = cbval.io.read(graph, attributes="side", isolated=False)
    assert (labels_of(found.clusterings["Side"]), found.attributes) == ("12", {"Side": ["1", "2"]})
    assert cbval.io.read(graph, truth="side").truth.vertices.tolist() == [0, 1]


def test_several_clusterings_have_distinct_names():
    graph, plain, wide = saved(FROM_0, HALVES, "id,a,b\n0,1,1\n1,1,1\n2,2,1\n3,2,2\n")
    found = cbval.io.read(graph, plain, wide, plain, columns=["a", "b"], truth=f"{wide}:b")
    assert list(found.clusterings) == ["file1 (1)", "a", "b", "file1 (4)"]
    assert labels_of(found.truth.partition) == "1112"


def test_a_truth_may_be_partial_and_may_overlap():
    graph, truth, overlapping, middle, pajek = saved(FROM_0, "3 y\n0 x\n", "0 1 2\n1 2 3\n", "2 x\n3 y\n", PAJEK)
    found = cbval.io.read(graph, truth=truth).truth
    assert (found.vertices.tolist(), labels_of(found.partition)) == ([0, 3], "xy")
    found = cbval.io.read(graph, truth=overlapping).truth
    assert (found.vertices.tolist(), found.partition.vertices.tolist()) == ([0, 1, 2, 3], [0, 1, 1, 2, 2, 3])
    with pytest.raises(cbval.InputError, match="unclear where they count from"):
        cbval.io.read(pajek, truth=middle)


@pytest.mark.parametrize(
    ("truth", "predicted", "rules", "expected"),
    [
        ("x\nx\ny\n", "1\n2\n2\n", {}, ("xxy", "122", 0)),
        ("species\nx\nx\ny\n", "cluster\n1\n2\n2\n", {}, ("xxy", "122", 0)),
        ("a x\nb x\nc y\n", "c 3\nd 4\nb 2\na 2\n", {}, ("xxy", "223", 1)),
        ("3 y\n1 x\n2 x\n", "1\n2\n2\n", {}, ("yxx", "212", 0)),
        ("a b\nc\n", "c y\nb x\na x\n", {}, ("112", "xxy", 0)),
        ("1 x\n2 y\n", "1 b\n0 a\n", {"shift": 1}, ("xy", "ab", 0)),
        ("id,t,p\na,x,1\nb,x,2\n", "id,t,p\nb,x,2\na,x,1\n", {"columns": ["t", "p"]}, ("xx", "12", 0)),
    ],
)
def test_pairs(truth, predicted, rules, expected):
    pair = cbval.io.read_pair(*saved(truth, predicted), **rules)
    assert (labels_of(pair.truth), labels_of(pair.predicted), pair.left_out) == expected


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        ("x\nx\ny\n", "1\n2\n", "3 labels, but file1 has 2"),
        ("1 x\n2 y\n", "0 a\n1 b\n", "line 2: The id '2' is not in file1.*--shift 1"),
        ("a x\nb y\n", "1\n2\n", "cannot be joined"),
        ("a x\na y\n", "a 1\n", "line 2: The id 'a' has the label"),
        ("1\nnan\n2\n", "1\n1\n2\n", "line 2: The label is missing"),
        ("kind\nx\nx\n", "guess\ny\ny\n", "used only once.*--partition-header"),
        ("x\n\nx\ny\n", "1\n1\n\n2\n", "line 3: A line with no label"),
        ("Mr. Hi\nMr. Hi\nDr. No\nDr. No\n", "Mr. Hi\nDr. No\n", "Most rows are repeats"),
        ("a b c\nc d e\n", "a 1\n", "line 1: The id 'b' is not in file1"),
    ],
)
def test_refused_pairs(truth, predicted, message):
    with pytest.raises(cbval.InputError, match=message):
        cbval.io.read_pair(*saved(truth, predicted))


def test_every_rule_is_a_command_line_option():
    app, seen = typer.Typer(rich_markup_mode=None), {}

    @app.command()
    @reading.graph_options
    def command(graph: reading.GraphFile, partitions: reading.PartitionFiles = None, *, how: reading.How):
        seen.update(reading.load(graph, partitions, how).account)

    files = list(map(str, saved("1 1\n" + FROM_1, HALVES)))
    assert CliRunner().invoke(app, [*files, "--shift", "1", "--no-loops"]).exit_code == 0
    assert (seen["edges"], seen["self_loops_left_out"]) == (3, 1)
    assert "no partition" in str(CliRunner().invoke(app, files[:1]).exception)
    usage = CliRunner().invoke(app, ["--help"]).output
    assert all(f"--{name.replace('_', '-')}" in usage for name in vars(Rules()))
    assert vars(Rules()).keys() <= inspect.signature(cbval.io.read).parameters.keys()


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("t,p\nx,1\nx,1\ny,1\ny,2\n", ["t", "p"]),
        ("x 1\nx 1\ny 1\ny 2\n", ["1", "2"]),
        ("length,t,p\n5.1,x,1\n5.1,x,1\n4.9,y,1\n4.7,y,2\n", ["t", "p"]),
        ("id,t,p\na,x,1\nb,x,1\nb,x,1\nc,y,1\nd,y,2\n", ["t", "p"]),
    ],
)
def test_two_columns_of_one_table_are_compared_row_by_row(text, columns):
    pair = cbval.io.read_pair(*saved(text) * 2, columns=columns)
    assert (labels_of(pair.truth), labels_of(pair.predicted)) == ("xxyy", "1112")


@pytest.mark.parametrize("stray", ["RED", "red."])
def test_a_stray_spelling_does_not_become_a_cluster(stray):
    with pytest.raises(cbval.InputError, match="--exact-labels"):
        cbval.io.read(*saved(NAMED, f"a {stray}\nb red\nc red\nd red\n"))


def test_labels_without_ids_may_follow_the_numbers_that_networkx_keeps_as_labels():
    graph = gml('id 0 label "2"', 'id 1 label "0"', 'id 2 label "1"')
    paths = saved(graph, "5\n5\n7\n", "*Vertices 3\n5\n5\n7\n")
    with pytest.raises(cbval.InputError, match=r"--join-by label .* --join-by order"):
        cbval.io.read(*paths[:2])
    for path, join_by, codes in ((1, "label", [1, 0, 0]), (1, "order", [0, 0, 1]), (2, None, [0, 0, 1])):
        (partition,) = cbval.io.read(paths[0], paths[path], join_by=join_by).clusterings.values()
        assert partition.codes.tolist() == codes


def test_pandas_default_header_becomes_no_vertex_and_no_edge():
    with pytest.raises(cbval.InputError, match="--partition-header"):
        cbval.io.read(*saved(NAMED, "0,1\na,0\nb,0\nc,1\nd,1\n"))
    (path,) = saved("0,1,2\n0,2,5\n1,2,7\n")
    with pytest.raises(cbval.InputError, match="header that pandas"):
        cbval.io.read_graph(path)
    assert cbval.io.read_graph(path, header=True).weights.tolist() == [5, 7]
    assert cbval.io.read_graph(*saved(",0,1,2\n0,0,2,5\n1,1,2,7\n"), weight="2").weights.tolist() == [5, 7]


def test_pandas_default_header_over_numbers_is_refused():
    edges, labels, plain = saved("0,1\n10,20\n20,30\n", "0,1\n10,1\n20,1\n30,2\n", "10,20\n20,30\n")
    with pytest.raises(cbval.InputError, match=r"line 1: .*pandas.*--header.*--no-header"):
        cbval.io.read(edges)
    assert [cbval.io.read_graph(edges, header=header).n for header in (True, False)] == [3, 5]
    for read in (
        lambda **how: cbval.io.read(plain, labels, **how),
        lambda **how: cbval.io.read_pair(labels, labels, **how),
    ):
        with pytest.raises(cbval.InputError, match=r"line 1: .*pandas.*--partition-header"):
            read()
        account = read(partition_header=True).account
        assert account.get("vertices", account.get("items")) == 3


@pytest.mark.parametrize("text", ["0 1\n1 2\n", "0\t1\n1\t2\n", "# edges\n0,1\n1,2\n", "0,1\n1,2\n1,0\n"])
def test_an_edge_from_0_to_1_that_leaves_no_doubt(text):
    assert cbval.io.read_graph(*saved(text)).edges.tolist() == [[0, 1], [1, 2]]


def test_r_gives_its_row_names_no_heading_with_any_separator():
    graph = cbval.io.read_graph(*saved('"from"\t"to"\t"weight"\n"1"\t"a"\t"b"\t5\n"2"\t"b"\t"c"\t7\n'))
    assert (list(graph.names), graph.weights.tolist()) == (["a", "b", "c"], [5, 7])
    with pytest.raises(cbval.InputError, match="one field fewer"):
        cbval.io.read_graph(*saved('"from","to"\n1,2,5\n2,3,7\n'))


def test_cells_names_beside_a_numbered_graph_get_advice_that_works():
    paths = saved(FROM_0, ",leiden\nAAC,0\nAAG,0\nACT,1\nAGT,1\n")
    with pytest.raises(cbval.InputError, match="--id-column none"):
        cbval.io.read(*paths)
    (partition,) = cbval.io.read(*paths, id_column="none").clusterings.values()
    assert partition.codes.tolist() == [0, 0, 1, 1]
