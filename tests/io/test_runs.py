"""Runs of like records give what the parsers give alone, in files that are valid, odd or damaged."""

import random
import re

import igraph
import networkx as nx
import pytest

import cbval
from cbval.io import gml, records, runs, xml_graphs
from cbval.io.rules import Rules
from cbval.io.source import Source

EDGE = '<edge source="{}" target="{}"><data key="w">2</data></edge>\n'
EDGES = "".join(EDGE.format(v, v + 1) for v in range(40))
GML_EDGES = "".join(f"edge [ source {v} target {v + 1} ]\n" for v in range(40))
GML_NODES = "".join(f"node [ id {v} ]\n" for v in range(41))
PIECES = ["", "", " ", "\n", "\r", "7", "-", "é", "&amp;", "&#55;", '"', "<!--", "-->", "<![CDATA[", "]]>", "]", "#"]
PIECES += ["<!-- -->", ' directed="true"', ' weight="3"', " weight 3", "<data>", "</data>", "<?", "?>", ",", "'", "?"]


def graphml(body, prolog=""):
    nodes = "".join(f'<node id="{v}"/>\n' for v in range(41))
    return f'{prolog}<graphml><key id="w" for="edge" attr.name="weight"/><graph>\n{nodes}{body}</graph></graphml>'


def outcome(text):
    source = Source("g", text.encode())
    try:
        listing = (xml_graphs if text.startswith("<") else gml).read(source, Rules())
    except cbval.InputError as error:
        return str(error)
    arrays = [listing.ids, listing.ends, listing.weights, listing.arcs]
    return [each.tolist() if hasattr(each, "tolist") else each for each in arrays], listing.attributes, source.notes


def by_parser_alone(text):
    with pytest.MonkeyPatch.context() as patch:
        for parser in (gml._GmlParser, xml_graphs._XmlParser):
            patch.setattr(parser, "FLAT_RECORD", re.compile("(?!)"))
        return outcome(text)


@pytest.fixture
def in_runs(monkeypatch):
    """The lengths of the runs that were read. The blocks are small, and no run is passed over."""
    lengths, add_run = [], records.Records.add_run

    def spy(self, model, cells, lines):
        lengths.append(len(lines))
        add_run(self, model, cells, lines)

    monkeypatch.setattr(records.Records, "add_run", spy)
    monkeypatch.setattr(runs, "_BLOCK", 1000)
    monkeypatch.setattr(runs, "SHORTEST_RUN", 0)
    return lengths


@pytest.mark.parametrize("writer", ["nx.gml", "nx.graphml", "nx.gexf", "igraph.gml", "igraph.graphml"])
def test_runs_change_nothing_in_damaged_files(writer, tmp_path, in_runs):
    graph, (library, kind) = nx.karate_club_graph().subgraph(range(12)), writer.split(".")
    if library == "nx":
        getattr(nx, f"write_{kind}")(graph, tmp_path / "g")
    else:
        converted = igraph.Graph.from_networkx(nx.Graph(graph.edges(data=True)), vertex_attr_hashable="name")
        converted.write(str(tmp_path / "g"), kind)
    text, rng = (tmp_path / "g").read_text(), random.Random(0)
    assert outcome(text) == by_parser_alone(text)
    assert sum(in_runs) > len(graph.edges)
    refused = 0
    for _ in range(100):
        damaged = text
        for _ in range(rng.choice([1, 1, 2])):
            start = rng.choice([each.start() for each in re.finditer(r"\d|\n|>", damaged)])
            damaged = damaged[:start] + rng.choice(PIECES) + damaged[start + rng.randrange(2) :]
        found = outcome(damaged)
        assert found == by_parser_alone(damaged), damaged
        refused += isinstance(found, str)
    assert 5 < refused < 95


@pytest.mark.usefixtures("in_runs")
@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (graphml(f"<!-- {EDGES} -->"), 0),
        (graphml(f"<?note {EDGES} ?>"), 0),
        (graphml(f'<node id="x"><data key="note"><![CDATA[{EDGES}]]></data></node>'), 0),
        (graphml(f"{EDGES}<!-- {EDGES} -->{EDGES}"), 80),
        (graphml(f'<node id="x"><graph>{EDGES}</graph></node>'), 40),
        (graphml(EDGES.replace('"7"', '"&#55;"').replace('"9"', "' 9'")), 40),
        (graphml(EDGES.replace("<edge", '<edge weight="2"')), 40),
        (graphml(EDGES, '<!DOCTYPE graphml [<!ATTLIST edge directed CDATA "true" label CDATA "x">]>'), 40),
        (f'graph [ {GML_NODES} comment "{GML_EDGES}" ]', 0),
        (f"graph [ {GML_NODES} # {GML_EDGES} ]", 39),
        (f"graph [ {GML_NODES} {GML_EDGES.replace('edge', 'hyperedge')} ]", 0),
    ],
    ids=lambda value: "" if isinstance(value, str) else None,
)
def test_only_what_the_parser_calls_a_record_is_one(text, edges):
    (_, (starts, _), _, _), _, _ = outcome(text)
    assert len(starts) == edges
    assert outcome(text) == by_parser_alone(text)


@pytest.mark.usefixtures("in_runs")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_errors_name_the_line_inside_and_after_a_run(line_end):
    for old, new, line in (('target="31"', 'target="99"', 73), ("</graph>", "</graf>", 83)):
        assert outcome(graphml(EDGES).replace(old, new).replace("\n", line_end)).startswith(f"g, line {line}:")


@pytest.mark.parametrize("doctype", ['SYSTEM "graphml.dtd"', "[ %more; ]"])
def test_declarations_from_elsewhere_are_refused(doctype):
    assert "refers to another file" in outcome(graphml(EDGES, f"<!DOCTYPE graphml {doctype}>"))
