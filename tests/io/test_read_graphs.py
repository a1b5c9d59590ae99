"""Graph files: every format and dialect, the stated reading, and what is refused."""

import gzip
import io
import json
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.io
from hypothesis import example, given
from hypothesis import strategies as st

import cbval
from cbval.io import bulk, edge_list, metis, number_lines, source, table
from cbval.io.rules import Rules

pytestmark = pytest.mark.usefixtures("flags")

PATH = {("1", "2"): 1, ("2", "3"): 1}
WEIGHTED = {("1", "2"): 2.5, ("2", "3"): 1}
NAMED = {("a", "b"): 1, ("b", "c"): 1}


def edges_of(graph):
    weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights
    pairs = [tuple(sorted(str(graph.names[end]) for end in edge)) for edge in graph.edges.tolist()]
    assert len(set(pairs)) == len(pairs)
    return dict(zip(pairs, weights.tolist(), strict=True))


@pytest.fixture
def read(tmp_path):
    def run(text, name="g.txt", **rules):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return cbval.io.read(tmp_path / name, **rules)

    return run


@pytest.fixture(params=["small", "bulk"])
def either_reader(request, monkeypatch):
    if request.param == "bulk":
        monkeypatch.setattr(table, "BULK_BYTES", 0)


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\n2 3", PATH),
        ("\ufeff1\t2 \r\n2\t3 \r\n\r\n", PATH),
        ("1 2\r2 3\r", PATH),
        ("  1    2\n \n 2\t3  # last\n", PATH),
        ("# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n# more\n2\t3\n", PATH),
        ("1, 2\n2, 3\n", PATH),
        ("1|2\n2|3\n", PATH),
        ("sep=;\nfrom;to;\n1;2;\n;;\n2;3;\n", PATH),
        ("author,cites\n1,2\n2,3\n", PATH),
        (",0,1\n0,1,2\n1,2,3\n", PATH),
        ('"V1" "V2"\n"1" 1 2\n"2" 2 3\n', PATH),
        ("1.000000e+00 2.000000e+00\n2.000000e+00 3.000000e+00\n", PATH),
        ("1,2.0\n2,3.0\n", PATH),
        ("1 2 {}\n2 3 {}\n", PATH),
        ("source,target,year\n1,2,1999\n2,3,2004\n", PATH),
        ("# source target time\n1 2 5\n2 3 9\n", PATH),
        ("% sym weighted\n1 2\t2.5\n2 3\t1\n", WEIGHTED),
        ("1;2;2,5\n2;3;1\n", WEIGHTED),
        ("1 2 2,5\n2 3 1,0\n", WEIGHTED),
        ("1 2 {'kind': 'a b', 'weight': np.float64(2.5)}\n2 3 {}\n", WEIGHTED),
        ("1,2,{'weight': 2.5, 'x': 4}\n2,3,{'weight': 1}\n", WEIGHTED),
        ('Source,Target,Type,Id,Label,Weight\n1,2,Directed,0,"x,\ny",2.5\n2,3,Directed,1,,1\n', WEIGHTED),
        ("WEIGHT ,Target,Source\n25e-1,2,1\n1,3,2\n", WEIGHTED),
        ("a b\nb c\n", NAMED),
        ("u v\na b\nb c\n", NAMED),
        ('"from","to"\n"a", "b"\n"b","c"\n', NAMED),
        ("who whom year\na b 1\nb c 1\n", NAMED),
        ("row,type,who,whom\n1,x,a,b\n2,x,b,c\n", NAMED),
        ("1\t2;\n2\t3;\n", PATH),
        ("a b ,\nb c ,\n", NAMED),
        ('from,to,note\na,b,"hi\n#tag"\nb,c,"so\n# it is"\n', NAMED),
        ("#from to\na b\nb c\n", NAMED),
        ("1 2\n#3 4\n2 3\n", PATH),
        ("1 2\n2 3 0.5\n3 4\n", {("1", "2"): 1, ("2", "3"): 0.5, ("3", "4"): 1}),
        ("from;to;weight\n1;2;2,5\n2;3;1.200,75\n", WEIGHTED | {("2", "3"): 1200.75}),
        ("from;to;weight\n1;2;2.5\n2;3;1,200.75\n", WEIGHTED | {("2", "3"): 1200.75}),
        ("protein1 protein2 combined_score\n1 2 2.5\n2 3 1\n", WEIGHTED),
        ("1 2 {'count': 2.5, 'year': 1999}\n2 3 {}\n", WEIGHTED),
        ("% asym posweighted\n% 2 3 3\n1 2 2.5 1082040961\n2 3 1 1082040962\n", WEIGHTED),
        ("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n", {("1", "3"): 1, ("1", "4"): 1, ("2", "4"): 1}),
        ("% bip unweighted\n1 1\n2 1\n", {("1", "3"): 1, ("2", "3"): 1}),
        ("u1 i1 2.5\nu2 i1 1\n", {("i1", "u1"): 2.5, ("i1", "u2"): 1}),
        ("u v\nv w\n", {("u", "v"): 1, ("v", "w"): 1}),
        ("v1 v2\nv3 v4\n", {("v1", "v2"): 1, ("v3", "v4"): 1}),
        ("Jon Arryn\tLysa\nLysa\tPetyr B, Lord\n", {("Jon Arryn", "Lysa"): 1, ("Lysa", "Petyr B, Lord"): 1}),
        ('"Jon Arryn" Lysa\n', {("Jon Arryn", "Lysa"): 1}),
        ("007 7\n7 0x7\n", {("007", "7"): 1, ("0x7", "7"): 1}),
        ("1.1 1.10\n", {("1.1", "1.10"): 1}),
        ("1e5 100000\n", {("100000", "1e5"): 1}),
        ("-1 9007199254740993\n", {("-1", "9007199254740993"): 1}),
        (f"{2**64} {2**64 + 1}\n", {(str(2**64), str(2**64 + 1)): 1}),
        ("#a,#b\n#b,c\n", {("#a", "#b"): 1, ("#b", "c"): 1}),
        ("e\u0301 b\n\u00e9 c\n", {("b", "é"): 1, ("c", "é"): 1}),
    ],
)
def test_edge_list_dialects(read, text, expected):
    assert edges_of(read(text).graph) == expected


def test_ids_are_names(read):
    assert read("10 20\n20 30\n30 10\n").graph.names == [10, 20, 30]


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "no edges"),
        ("1 2\n3\n4 5\n", "line 2: Expected 2 fields"),
        ("1 2 3\n# note\n3 4\n4 5 1\n", "line 3: Expected 3 fields"),
        ("1,2\n3,\n4,5\n", "line 2: An edge needs two"),
        ("1,2\nNA,3\n", "line 2: An edge needs two"),
        ("a,b\n#REF!,b\n", "line 2: An edge needs two"),
        ("1 2 1\n2 3 -1\n", "line 2: The weight '-1'"),
        ("1 2 1\n2 3 nan\n", "line 2: The weight 'nan'"),
        ("a b friend\nb c foe\n", "line 1: The weight 'friend'.*--unweighted"),
        ("1;2;1,234\n2;3;7\n", "line 1: .*comma for decimals or for thousands"),
        ("1;2;2,5\n2;3;1.5\n", "line 2: The weight '1.5' is unlike"),
        ("1 2 1e280\n2 3 1e-300\n", "limit is 1e-280"),
        ("1 2 1\n2 3 0\n", "marks of 0 and 1.*--unweighted.*--weight 3"),
        ("who whom times\na b 1\nb c 2\n", "'times'. Pass --weight times .* --unweighted"),
        ("from,to,count,length\na,b,1,2\n", "'count', 'length'"),
        ("1 2 {'calls': 3}\n", "--weight calls"),
        ("4 4 3\n1 2 1\n2 3 1\n3 4 1\n", "line 1: This looks like the numbers"),
        ("4 4 3\n1 2\n2 3\n3 4\n", "line 1: This looks like the numbers"),
        ("4 3\na b\nb c\nc d\n", "line 1: This looks like the numbers"),
        ("1 pp 2\n2 pp 3\n", "--ends"),
        ("a pp b\nb pd c\n", "--ends"),
        ("no,what,who,whom\n7,x,a,b\n9,x,b,c\n", "'no', 'what', 'who', 'whom'. Pass --ends"),
        ("0,1,2\n1,1,3\n2,2,3\n3,3,4\n4,4,5\n", "--ends"),
        (",x,y,z,t\nann,1,0,0,1\nbob,1,1,0,0\n", "--format incidence"),
        (",x,y\nann,1,0\nbob,1,1\ncy,0,1\ndee,1,0\n", "--format incidence"),
        ("1 2 3\n2 1 3\n2 3 1\n3 2 1\n3 4 2\n", "Of 3 pairs, 2 are listed both ways.*--repeats once"),
        ("who whom\na b\nb c\n", "line 1 may be a header. Pass --header .* --no-header"),
        ("Jon b\nb jon\n", "'Jon' and 'jon' look alike"),
        ("1 2\n2; 3\n3 1\n", "'2;' and '2' look alike"),
        ("a,b\nb,\x1b[32ma\n", "control character"),
        ("a b\nb NA\n", "'NA' may mark a missing value"),
        ("a b\n#tag b\nb c\n", "line 2: '#tag b' may be a comment or a row"),
        ("#tag b\nb c\n", "line 1: '#tag b' may be"),
        ("# Nodes: 9 Edges: 8\n1 2\n", "promises 8 edges"),
        ("% sym unweighted\n% 8 9 9\n1 2\n", "promises 8 edges"),
        ("0 1\n0 2\n0 total\n", "'total' stands alone"),
        ("c a graph\np edge 2 1\ne 1 2\n", "DIMACS"),
        ("dl n=2\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("digraph g {\na -> b\n}", "DOT"),
        ("1 2 1082040961\n2 3 1082155839\n", "times"),
        ("0 1 1 0\n1 0 1 0\n", "4 columns"),
        ("My network\n\nsource,target\n1,2\n2,3\n", "line 3: This looks like the header"),
        ("source,target\n1,2\nsource,target\n2,3\n", "line 3: 'source' is both"),
        ('a,"b\nb,c\nc,d\n', "line 1: A quotation mark"),
        ('a,b\na,"b\nb,c"\nc,d\n', "line 2: A quoted name"),
        ("10 9\n" + "".join(f"{v} {v + 1}\n" for v in range(9)), "line 1: This looks like the numbers"),
        ("a b\né c\n".encode("latin-1"), "line 2: This is not UTF-8.*--encoding"),
        ("1 2\n".encode("utf-16-le"), "--encoding utf-16"),
        (gzip.compress(b"1 2\n" * 100, mtime=0)[:-9], "gzip"),
    ],
)
def test_damaged_edge_lists(read, text, message):
    with pytest.raises(cbval.InputError, match=f"g.txt.*{message}"):
        read(text)


@pytest.mark.parametrize("edges", ["who whom\na b\nb c\n", "Jon b\nb jon\n", "a b\nb NA\n"])
def test_a_file_of_labels_vouches_for_doubtful_ids(tmp_path, edges):
    names = set(edges.split())
    (tmp_path / "g").write_text(edges)
    (tmp_path / "labels").write_text("".join(f"{name} 1\n" for name in sorted(names)))
    assert set(cbval.io.read(tmp_path / "g", tmp_path / "labels").graph.names) == names


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "mac-roman"])
@pytest.mark.parametrize(
    "text",
    [
        "from,to\r\nRené,b\r\n",
        '<?xml version="1.0"?><graphml><graph><node id="René"/><node id="b"/>'
        '<edge source="René" target="b"/></graph></graphml>',
    ],
)
def test_a_named_encoding(read, text, encoding):
    assert read(text.encode(encoding), encoding=encoding).graph.names == ["René", "b"]


def test_standard_input(cli, tmp_path, monkeypatch):
    (tmp_path / "labels").write_text("a x\nb x\nc y\nd y\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a pp b\nc pp d\n", mtime=0))))
    run = cli("score", "-", tmp_path / "labels", "--ends", 1, 3, "--json")
    assert json.loads(run.out)["graph"]["edges"] == 2


MIXED_GRAPHML = """<graphml><graph edgedefault="directed"><node id="1"/><node id="2"/><node id="3"/>
<edge source="1" target="2" directed="false"/><edge source="2" target="3"/><edge source="3" target="2"/>
<edge source="1" target="3"/></graph></graphml>"""


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Edges\n1 2\n*Arcs\n2 3\n3 2\n1 3\n",
        MIXED_GRAPHML,
        "Source,Target,Type\n1,2,Undirected\n2,3,Directed\n3,2,Directed\n1,3,Directed\n",
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 ] edge [ source 2 target 3 ] ]",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
        "% sym unweighted\n1 2\n2 3\n",
        "# Undirected graph: g.txt\n1 2\n2 3\n",
    ],
)
def test_an_undirected_edge_is_mutual(read, text):
    assert edges_of(read(text, direction="mutual").graph) == PATH


def test_mutual_may_not_leave_out_a_whole_list(read):
    assert edges_of(read("3 2\n2\n1 3\n2\n", "g.graph", direction="mutual").graph) == PATH
    with pytest.raises(cbval.InputError, match="would leave no edge"):
        read("1 2\n2 3\n", direction="mutual")


@pytest.mark.parametrize(
    ("text", "rules", "expected", "merged"),
    [
        ("1 2\n2 1\n1 2\n2 3\n", {}, PATH, 2),
        ("1 2\n2 1\n2 3\n", {"repeats": "add"}, PATH | {("1", "2"): 2}, 1),
        ("1 2 2.5\n2 1 2.5\n3 2 1\n2 3 1\n", {}, WEIGHTED, 2),
        ("1 2 2.5\n2 1 2.5\n", {"repeats": "add"}, {("1", "2"): 5}, 1),
        ("1 2 2.5\n2 1 2.5\n2 3 1\n", {}, WEIGHTED | {("1", "2"): 5}, 1),
        ("1 2 2\n2 1 0.5\n2 3 1\n", {}, WEIGHTED, 1),
        ("1 2 2.5\n2 1 2\n2 3 1\n", {"repeats": "once"}, WEIGHTED, 1),
        ("1 2 2\n2 1 2\n1 1 3\n", {}, {("1", "2"): 2, ("1", "1"): 3}, 1),
        ("1 2 2\n2 1 2\n1 1 3\n1 1 3\n", {}, {("1", "2"): 2, ("1", "1"): 3}, 2),
        ("1 2\n2 2\n2 3\n", {"loops": False}, PATH, 0),
        ("1 2\n2 1\n2 3\n", {"direction": "mutual"}, {("1", "2"): 1}, 1),
        ("1 2 2.5\n2 3 1\n1 3 0\n", {}, WEIGHTED, 0),
        ("1 2 x\n2 3 y\n", {"unweighted": True}, PATH, 0),
        ("1 2 9 2.5\n2 3 9 1\n", {"weight": "4"}, WEIGHTED, 0),
        ("from,to,calls\n1,2,2.5\n2,3,1\n", {"weight": "Calls"}, WEIGHTED, 0),
        ("0 1\n1 2\n2 3\n", {"header": True}, PATH, 0),
        ("4 3\n1 2 2.5\n2 3 1\n", {"header": True}, WEIGHTED, 0),
        ("1 2 2.5\n2 3\n2 1 0\n", {"weight": 3}, WEIGHTED, 0),
        ("1 pp 2\n2 pp 3\n", {"ends": (1, 3)}, PATH, 0),
        ("#Pair ID\tInteractor A\tInteractor B\tX\tY\n8\t1\t2\ta\tb\n9\t2\t3\tb\tc\n", {"ends": ("X", "Y")}, NAMED, 0),
        ("NA,null\nnull,FR\n", {"exact_labels": True}, {("NA", "null"): 1, ("FR", "null"): 1}, 0),
        ("source target\n", {"header": False}, {("source", "target"): 1}, 0),
    ],
)
def test_the_stated_reading(read, text, rules, expected, merged):
    found = read(text, **rules)
    assert edges_of(found.graph) == expected
    assert found.account["repeats_merged"] == merged


@pytest.mark.parametrize(("repeats", "modularity"), [("auto", -1 / 8), ("add", -1 / 18)])
def test_repeats_in_gml(read, repeats, modularity):
    nodes = "".join(f"node [ id {vertex} side {vertex // 2} ]\n" for vertex in range(3))
    edges = "".join(f"edge [ source {u} target {u + 1} ]\n" for u in (0, 0, 1))
    found = read(f"graph [\n{nodes}{edges}]", attributes="side", repeats=repeats)
    assert cbval.score(found.graph, found.clusterings["side"])["modularity"] == pytest.approx(modularity)
    assert any("Merged 1 repeated edge" in note for note in found.notes)


ARCS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 2)), min_size=1, max_size=6)


@given(ARCS, st.booleans())
@example([(0, 2, 2), (2, 0, 1), (2, 0, 2)], False)
def test_mirrored_lists_are_recognised(arcs, mirror):
    arcs = arcs + [(v, u, w) for u, v, w in arcs if mirror]
    *ends, weights = np.array(arcs).T
    found = metis.unmirrored(np.array(ends), weights.astype(float))
    listed = Counter(arcs)
    unmatched = {(u, v) for u, v, w in arcs if listed[u, v, w] > listed[v, u, w]}
    assert not unmatched if found is None else found in unmatched


CELLS = st.sampled_from(["0", "1", "7", "07", "1.0", "-3", "10000000000", "a", "é", '"b c"', "", "NA", "#x", " 1"])


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(" \t,;"), st.booleans())
def test_arrow_reads_what_the_plain_reader_does(rows, mark, weighted):
    text = "".join(mark.join(row[: 2 + weighted]) + "\n" for row in [("1", "2", "3")] * 4 + rows)
    outcomes = []
    for threshold in (table.BULK_BYTES, 0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(table, "BULK_BYTES", threshold)
            try:
                found = edge_list.read(source.Source("g", text.encode()), Rules())
                outcomes.append((list(found.ids), found.ends.tolist(), str(found.weights)))
            except cbval.InputError as error:
                outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    "row", ["{} {}\n", "{}\t{} \n", "n{},n{}\n", '"n {}", {}\n', "{}00000000 {}\t0.5\n", "{:6}{:6}\n# note\n"]
)
def test_ordinary_large_files_take_the_fast_path(row):
    text = "".join(row.format(v + 1, v + 2) for v in range(9)) + " \n"
    layout = table.TextTable(source.Source("g", text.encode()))
    assert bulk.read_regular(text.encode(), layout.delimiter, layout.width, [(0, 1)], None)


def test_names_agree_across_the_blocks_of_a_large_file(read):
    u, v = np.random.default_rng(0).integers(0, 10**5, (2, 120_000))
    text = "".join(f"a_rather_long_name_{a} a_rather_long_name_{b}\n" for a, b in zip(u, v, strict=True))
    graph = read(text).graph
    numbers = np.array([int(name.rpartition("_")[2]) for name in graph.names])
    assert np.array_equal(
        np.unique(np.sort(numbers[graph.edges]) @ [10**5, 1]), np.unique(np.sort([u, v], 0).T @ [10**5, 1])
    )


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek])
def test_what_networkx_writes(tmp_path, write, gzipped):
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda vertex: f"é & {vertex}")
    graph.add_node("alone", club="Officer")
    graph.add_edge("é & 3", "é & 3", weight=0.5)
    path = tmp_path / ("g.gz" if gzipped else "g")
    write(graph, str(path))
    clubs = dict(graph.nodes(data="club"))
    (tmp_path / "clubs.csv").write_text("".join(f"{v},{clubs[v]}\n" for v in sorted(clubs)), "utf-8")
    found = cbval.io.read(path, tmp_path / "clubs.csv", attributes=() if write is nx.write_pajek else "club")
    expected = nx.community.modularity(graph, nx.utils.groups(clubs).values())
    for partition in found.clusterings.values():
        assert cbval.score(found.graph, partition, ["modularity"])["modularity"] == pytest.approx(expected)
    assert (found.graph.n, found.account["isolated"], found.account["self_loops"]) == (35, 1, 1)


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("kind", [np.array, scipy.sparse.coo_array])
def test_what_scipy_writes(tmp_path, symmetry, kind):
    scipy.io.mmwrite(tmp_path / "g.mtx", kind([[0, 2.5, 0], [2.5, 0, 1], [0, 1, 4]]), symmetry=symmetry)
    assert edges_of(cbval.io.read_graph(tmp_path / "g.mtx")) == WEIGHTED | {("3", "3"): 4}


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.coo_array])
def test_arcs_go_from_the_row_to_the_column(tmp_path, kind):
    scipy.io.mmwrite(tmp_path / "g.mtx", kind([[0, 2.5, 0], [0, 0, 0], [0, 1, 0]]))
    assert sorted(cbval.io.read_graph(tmp_path / "g.mtx", direction="keep").edges.tolist()) == [[0, 1], [2, 1]]


@pytest.mark.parametrize("block", [1, 2, 3, 5])
def test_lines_of_numbers_keep_their_places_across_blocks(read, monkeypatch, block):
    monkeypatch.setattr(number_lines, "_BLOCK", block)
    text = "6 2\n\n\n% note\n  4\n3\t5 \n4\n\n"
    assert edges_of(read(text, "g.graph").graph) == {("3", "4"): 1, ("4", "5"): 1}
    with pytest.raises(cbval.InputError, match="line 6: METIS numbers"):
        read(text.replace("5", "7"), "g.graph")


GRAPHML = """<graphml><key id="w" for="edge" attr.name="weight"><default>2.5</default></key><graph>
<node id="1"/><node id="2"><data key="y"><y:Shape><y:node/></y:Shape></data></node><node id="3"/>
<edge source="1" target="2"/>
<edge source="2" target="3" directed="true"><data key="w">1</data></edge>
</graph></graphml>"""
GEXF = """<?xml version="1.0"?><gexf xmlns="http://gexf.net/1.3" version="1.3"><graph><nodes>
<node id="1"/><node id="2"/><node id="3"/></nodes>
<edges><edge source="1" target="2" weight="2.5"/><edge source="2" target="3"/></edges></graph></gexf>"""
TWO_WEIGHTS = GEXF.replace(
    '<edge source="2" target="3"/>',
    '<edge source="2" target="3"><attvalues><attvalue for="w" value="7"/></attvalues></edge>',
).replace("<nodes>", '<attributes class="edge"><attribute id="w" title="Weight"/></attributes><nodes>')
GML = """# comment
graph [ node [ id 1 graphics [ x 1 ] ] node [ id 2 label "a ] b" ] node [ id 3 ]
edge [ source 1 target 2 value 2.5 ]
edge [ source 2 target 3 ] ]"""
MTX = "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 2.5\n3 2 1\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g", GRAPHML, WEIGHTED),
        ("g.graphml", GRAPHML.encode("utf-16"), WEIGHTED),
        ("g", GEXF, WEIGHTED),
        ("g", GML, WEIGHTED),
        ("g", MTX, WEIGHTED),
        ("g", MTX[1:].replace("real", "integer").rstrip(), WEIGHTED),
        ("g", "% note\n*vertices 3\n*arcs\n1 2 2.5 c Red\n*EDGES\n2 3 c Blue\n", WEIGHTED),
        ("g", "*Vertices 3\n*Arcs\n  1  2  2.5\n*Edges\n% note\n2 3\n", WEIGHTED),
        ("g", "*Vertices 3\n*Edgeslist\n2 1 3\n", PATH),
        ("g", "*Vertices 3\n*Matrix\n0 2.5 0\n2.5 0 1\n0.0 1 0\n", WEIGHTED),
        ("g", "*Vertices 3 2\n*Matrix\n0\n1\n", {("2", "3"): 1}),
        ("g", "*Vertices 3\n*Matrix\n0 1 0\n1 0 1\n0 0 0\n", PATH),
        ("g", "A path of three\n*Vertices\n1 a\n2 b\n3 c\n*Links\n1 2 2.5\n2 3 1\n", WEIGHTED),
        ("g.graph", "3 2 10 0\n9 2\n9 1 3\n9 2\n", PATH),
        ("g", MTX.replace("3 3 2", "3 3 4") + "1 2 2.5\n2 3 1\n", WEIGHTED),
        ("g", GML.replace("target 3", "target 3 weight 1"), WEIGHTED),
        ("g", TWO_WEIGHTS, WEIGHTED | {("2", "3"): 7}),
        ("g.net", "1 2\n2 3\n", PATH),
        ("g.graph", "% note\n4 2\n2\n1 3\n2\n\n", PATH),
        ("g.METIS", "3 2 11 2\n9 9 2 2.5\n9 9 1 2.5 3 1\n9 9 2 1\n", WEIGHTED),
        ("g.graph.gz", gzip.compress(b"3 1\n\n3\n2\n", mtime=0), {("2", "3"): 1}),
    ],
)
def test_formats(read, name, text, expected):
    assert edges_of(read(text, name).graph) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g", GML[:-4], "line 4: The list 'edge' is never closed"),
        ("g", GML + "]", "line 4: Expected a key"),
        ("g", GML.replace("target 3", "target 4"), "line 4: An edge ends at '4'"),
        ("g", GML.replace("id 3", "id 2"), "line 2: Two nodes"),
        ("g", GML.replace("source 1", ""), "line 3: An edge has no source"),
        ("g", GML.replace("2.5", "-2"), "line 3: The weight '-2'"),
        ("g", GML + "\n" + GML, "line 6: A second graph"),
        ("g", GRAPHML[:-20], "line 4: The XML is damaged"),
        ("g", GRAPHML.replace('target="3"', 'target="9"'), "line 4: An edge ends at '9'"),
        ("g", '<!DOCTYPE graphml [\n<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>', "line 2: .*entity"),
        ("g", '<?xml version="1.0" encoding="none"?><graphml/>', "line 1: .*decoded"),
        ("g.xml", "<html/>", "neither GraphML nor GEXF"),
        ("g", "*Vertices 3\n*Edges\n0 1\n", "line 3: Expected a vertex from 1 to 3"),
        ("g", "% note\n\n*Vertices 3\n*Arcs\n*Edges\n1 2 1\n2 3 -1\n", "line 7: The weight '-1'"),
        ("g", "*Vertices 3\n*Edges\n1 2\n1.5 2\n", "line 4: Expected a vertex"),
        ("g", '*Vertices 3\n1 "a"\n', "cut short"),
        ("g", f"*Vertices {10**12}\n*Edges\n1 2\n", "line 1: The header claims"),
        ("g", f"*Vertices {10**9}\n*Edges\n1 2\n", "line 1: The header claims"),
        ("g", f"# Nodes: {10**12} Edges: 1\n1 2\n", "The header claims"),
        ("g.graph", f"{10**12} 1\n2\n1\n", "line 1: The header claims"),
        ("g.graph", "3 2\n2\n1 3\n", "line 1: The header promises 2 edges"),
        ("g.graph", "3 2\n2 3\n1 3\n\n", "line 2: Vertex 1 lists 3, but"),
        ("g.graph", "2 1\n1\n0\n", "line 3: METIS numbers"),
        ("g", MTX.replace("3 3 2", f"{10**12} {10**12} 2"), "line 2: The header claims"),
        ("g", MTX.replace("3 3 2", f"3 3 {10**12}"), "line 2: The header promises"),
        ("g", MTX.replace("3 3 2", "3 4 2"), "line 2: .*square"),
        ("g", MTX.replace("3 3 2", "3 3 3"), "cut short"),
        ("g", "%%MatrixMarket matrix array real symmetric\n2 2\n0\n2.5\n", "line 2: .*cut short"),
        ("g", MTX.replace("3 2 1", "3 1.5 1"), "line 4: Expected a row"),
        ("g.graph", "2 1\n% note\n2\none\n", "line 4: Expected a number, but found 'one'"),
        ("g.graph", "2 1\n2\n1\n\n1\n", "line 5: There are more lines"),
        ("g.graph", "2 1 1\n2 1\n1\n", "line 3: A neighbour has no weight"),
        ("g", MTX.replace("2.5", "2,5"), "line 3: Expected a number, but found '2,5'"),
        ("g", MTX.replace("real", "pattern"), "line 3: An entry of this coordinate pattern matrix has 2 numbers"),
        ("g", MTX.replace("3 2 1", "3 2 -1"), "line 4: The weight '-1'"),
        ("g", MTX.replace("3 2 1", "4 2 1"), "line 4: Expected a row"),
        ("g", "*Vertices 2\n1 a\n1 b\n*Edges\n1 2\n", "line 3: Vertex 1 is listed twice"),
        ("g", "1 2\n*Vertices 2\n*Edges\n1 2\n", "line 1: Expected"),
        ("g.paj", "*Network a\n*Vertices 2\n*Edges\n*Network b\n*Vertices 3\n*Edges\n", "several networks.*g.paj/a"),
        ("g", GML.replace("value", "calls"), "--weight calls"),
        ("g", GML.replace("value 2.5", "value 2.5 value 3"), "line 3: This edge has several values"),
        ("g", TWO_WEIGHTS.replace('target="3"', 'target="3" weight="2"'), "two weights"),
        ("g.json", "{}", "not read"),
    ],
)
def test_damaged_files(read, name, text, message):
    with pytest.raises(cbval.InputError, match=message):
        read(text, name)


def test_one_network_of_a_project(tmp_path):
    networks = "*Network a\n*Vertices 2\n*Edges\n1 2\n*Network b\n*Vertices 3\n*Edges\n1 2\n2 3\n"
    (tmp_path / "g.paj").write_text(networks)
    assert edges_of(cbval.io.read_graph(tmp_path / "g.paj" / "b")) == PATH


def test_small_files_need_no_heavy_library(tmp_path):
    (tmp_path / "g").write_text("1 2\n")
    heavy = {"pyarrow", "pandas", "scipy", "networkx"}
    script = f"import sys, cbval; cbval.io.read('g'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "set()"


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("name", [int, "v{}".format])
@pytest.mark.parametrize("n", [3, 4, 210])
def test_an_adjacency_matrix_as_a_table(read, n, name, header, index):
    graph = read(nx.to_pandas_adjacency(nx.path_graph(map(name, range(n)))).to_csv(header=header, index=index)).graph
    assert (graph.edges.tolist(), graph.weights) == ([[v, v + 1] for v in range(n - 1)], None)
    assert list(graph.names) == (list(map(name, range(n))) if header or index else list(range(1, n + 1)))


@pytest.mark.parametrize(
    ("text", "rules", "expected"),
    [
        (",A,B,C\na,0,1,0\nb,1,0,1\nc,0,1,0\n", {}, NAMED),
        (",c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n", {}, NAMED),
        ('"a" "b" "c"\n"a" 0 1 0\n"b" 1 0 1\n"c" 0 0 0\n', {}, NAMED),
        ("who;a;b\na;0;2,5\nb;2,5;0\n", {}, {("a", "b"): 2.5}),
        ("0 2.5 0\n0 0 1\n0 0 0\n", {"format": "matrix"}, WEIGHTED),
        ("0 -2 0\n-2 0 1\n0 1 0\n", {"unweighted": True}, PATH),
        (",a,c\nb,1,1\n", {"format": "incidence"}, NAMED),
        ("0 2\n1 0\n", {"format": "incidence"}, {("1", "4"): 2, ("2", "3"): 1}),
    ],
)
def test_matrix_dialects(read, text, rules, expected):
    assert edges_of(read(text, **rules).graph) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 0\n2 0 1\n0 1 0\n", "--format matrix or --format edges"),
        (",a,b,c\na,0,1,0\nb,1,,1\nc,0,1,0\n", "line 3: A row of this matrix needs 3 numbers"),
        (",a,b,c\na,0,1,0\nb,1,0,-1\nc,0,1,0\n", "line 3: The weight '-1'"),
        (",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\n", "'d' is on only one"),
    ],
)
def test_doubtful_matrices(read, text, message):
    with pytest.raises(cbval.InputError, match=message):
        read(text)
