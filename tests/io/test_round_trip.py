"""One labelled graph in every form, with vertices, rows and columns in any order: the same scores, or a refusal."""

import bz2
import gzip
import lzma
import random
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import cbval

METRICS = ["modularity", "edges_inside", "conductance", "density_ratio"]
NAMES = {
    "from 0": lambda v: v,
    "from 1": lambda v: v + 1,
    "sparse": lambda v: 10 * v + 7,
    "digits": lambda v: str(3 * v),
    "stems": "n{}".format,
    "words": ["Ada", "Ben", "Cy Young", "Dée", "Eve, Jr", "Flo", "Gus", "Hal", "Ivy", "Jo"].__getitem__,
}


@dataclass
class Case:
    """``names`` and ``labels`` are in the order in which the graph's forms list the vertices."""

    names: list
    labels: list
    edges: list
    weighted: bool
    rng: random.Random

    def shuffled(self, items):
        return self.rng.sample(list(items), len(items))

    def expected(self):
        edges = [(self.names.index(u), self.names.index(v)) for u, v, _ in self.edges]
        return scores(cbval.Graph(len(self.names), edges, [weight for *_, weight in self.edges]), self.labels)

    def networkx(self):
        graph = nx.empty_graph(self.names)
        graph.add_edges_from((u, v, {"weight": w} if self.weighted else {}) for u, v, w in self.edges)
        return graph

    def igraph(self):
        return pytest.importorskip("igraph").Graph.from_networkx(self.networkx(), vertex_attr_hashable="name")

    def matrix(self):
        return nx.to_numpy_array(self.networkx())

    def named_matrix(self):
        return nx.to_pandas_adjacency(self.networkx())[self.shuffled(self.names)]

    def rows(self):
        mirrored = [(v, u, w) for u, v, w in self.edges if u != v] if self.rng.random() < 0.3 else []
        return pd.DataFrame(self.shuffled(self.edges + mirrored)).iloc[:, : 3 if self.weighted else 2]

    def table(self):
        header = [*self.rng.choice([("source", "target"), ("From", "To")]), self.rng.choice(["weight", "w", "count"])]
        table = self.rows().rename(columns=dict(enumerate(header)))
        if self.rng.random() < 0.5:
            table["year"] = 1999
        return table[self.shuffled(table.columns)]


def make_case(n, naming, weights, seed):
    rng = random.Random(seed)
    names = rng.sample([NAMES[naming](v) for v in range(n)], n)
    pairs = list(combinations_with_replacement(names, 2))
    chosen = rng.sample(pairs, rng.randint(2, min(len(pairs), 3 * n)))
    edges = [(*rng.sample(pair, 2), rng.choice(weights)) for pair in chosen]
    clusters = rng.choice([[0, 1, 2], [1, 2], ["red", "green", "dark blue"]])
    return Case(names, [rng.choice(clusters) for _ in names], edges, weights != [1], rng)


WEIGHTS = [[1], [1, 2, 3], [0.1, 1 / 3, 2.5, 1e-7, 1200.75]]
CASES = st.builds(
    make_case, st.integers(3, 10), st.sampled_from(list(NAMES)), st.sampled_from(WEIGHTS), st.integers(0, 2**32)
)


def scores(graph, labels):
    return dict(cbval.score(graph, labels, METRICS))


def labels_by_id(case, ids):
    pairs = case.shuffled(list(zip(ids, case.labels, strict=True)))
    return case.rng.choice([dict(pairs), pd.Series(dict(pairs)), list(nx.utils.groups(dict(pairs)).values())])


def labels_in_some_order(case):
    """Numbered vertices may be labelled in the graph's order or in their own."""
    if str(case.names[0]).isdecimal() and case.rng.random() < 0.5:
        return [label for _, label in sorted(zip(map(int, case.names), case.labels, strict=True))]
    return case.labels


def named_object(make, has_order=True):
    def form(case, folder):
        in_order = has_order and case.rng.random() < 0.3
        graph = make(case)
        return graph, labels_in_some_order(case) if in_order else labels_by_id(case, case.names)

    return form


def numbered_object(make):
    def form(case, folder):
        cells = pd.Series(case.labels, [f"cell {name}" for name in case.names])
        return make(case), case.rng.choice([case.labels, cells, labels_by_id(case, range(len(case.names)))])

    return form


def edge_array(case):
    if case.weighted:
        return case.matrix()
    return case.rows().map(case.names.index).to_numpy()


def label_file(case, folder, ids):
    """The labels, by id if there are ids, and otherwise in order."""
    path, rng = folder / "labels", case.rng
    if ids is None:
        layout = rng.choice(["lines", "npy", "mat"])
        with path.open("wb") as file:
            if layout == "npy":
                np.save(file, case.labels)
            elif layout == "mat":
                scipy.io.savemat(
                    file, {"labels": np.array(case.labels, object if isinstance(case.labels[0], str) else int)}
                )
            else:
                file.write("".join(f"{label}\n" for label in case.labels).encode())
        return path
    table = pd.DataFrame(case.shuffled(list(zip(ids, case.labels, strict=True))), columns=["id", "cluster"])
    layout = rng.choice(["bare", "csv", "parquet", "communities"])
    if layout == "bare":
        table.to_csv(path, sep=rng.choice(" \t,"), header=False, index=False)
    elif layout == "csv":
        table[case.shuffled(table.columns)].to_csv(path, index=rng.random() < 0.5)
    elif layout == "parquet":
        table.set_index("id").to_parquet(path)
    else:
        path = folder / "labels.cmty"
        members = table.groupby("cluster")["id"].agg(lambda ids: "\t".join(f'"{each}"' for each in ids))
        path.write_text("\n".join(members), "utf-8")
    return path


def saved(write, ids="names", suffix=""):
    def form(case, folder):
        path = folder / f"graph{suffix}"
        with path.open("wb") as file:
            write(case, file)
        numbers = range(1, len(case.names) + 1)
        labels = label_file(case, folder, case.names if ids == "names" else case.rng.choice([None, numbers]))
        data = cbval.io.read(path, labels)
        return data.graph, *data.clusterings.values()

    return form


def csv_text(case):
    separator = case.rng.choice(",;\t ")
    return case.table().to_csv(sep=separator, index=separator != " " and case.rng.random() < 0.5).encode()


def write_zip(case, file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("graph.csv", csv_text(case))


def write_metis(case, file):
    lines = [" ".join(f"{v + 1} {row[v].item()!r}" for v in np.flatnonzero(row)) for row in case.matrix()]
    file.write("\n".join([f"{len(lines)} {len(case.edges)} 1", *lines, ""]).encode())


def written_by_cbval(case, folder):
    paths = cbval.io.write_graph(folder / "own", case.networkx(), labels_by_id(case, case.names))
    data = cbval.io.read(*paths)
    return data.graph, *data.clusterings.values()


FORMS = {
    "networkx": named_object(Case.networkx),
    "igraph": named_object(Case.igraph),
    "edge table": named_object(Case.table, has_order=False),
    "bare edge table": named_object(Case.rows, has_order=False),
    "named matrix": named_object(Case.named_matrix),
    "dense": numbered_object(Case.matrix),
    "sparse": numbered_object(lambda case: sparse.coo_array(case.matrix())),
    "edge array": numbered_object(edge_array),
    "write_graph": written_by_cbval,
    "csv": saved(lambda case, file: file.write(csv_text(case))),
    "bare text": saved(
        lambda case, file: case.rows().to_csv(file, sep=case.rng.choice(" \t,"), header=False, index=False)
    ),
    "compressed": saved(lambda case, file: file.write(case.rng.choice([gzip, bz2, lzma]).compress(csv_text(case)))),
    "zip": saved(write_zip),
    "xlsx": saved(lambda case, file: case.table().to_excel(file, index=case.rng.random() < 0.5)),
    "parquet": saved(lambda case, file: case.table().to_parquet(file)),
    "dictionaries": saved(lambda case, file: nx.write_edgelist(case.networkx(), file, delimiter="\t")),
    "gml": saved(lambda case, file: nx.write_gml(case.networkx(), file)),
    "graphml": saved(lambda case, file: nx.write_graphml(case.networkx(), file)),
    "gexf": saved(lambda case, file: nx.write_gexf(case.networkx(), file)),
    "pajek": saved(lambda case, file: nx.write_pajek(case.networkx(), file)),
    "matrix csv": saved(lambda case, file: case.named_matrix().to_csv(file)),
    "matrix parquet": saved(lambda case, file: case.named_matrix().rename(columns=str).to_parquet(file, index=True)),
    "matrix text": saved(lambda case, file: np.savetxt(file, case.matrix()), "numbers"),
    "mtx": saved(lambda case, file: scipy.io.mmwrite(file, sparse.coo_array(case.matrix())), "numbers"),
    "metis": saved(write_metis, "numbers", ".graph"),
    "npy": saved(lambda case, file: np.save(file, case.matrix()), "numbers"),
    "npz": saved(lambda case, file: sparse.save_npz(file, sparse.csr_array(case.matrix())), "numbers"),
    "mat": saved(lambda case, file: scipy.io.savemat(file, {"A": sparse.csc_array(case.matrix())}), "numbers"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_scores_or_a_refusal(form, tmp_path):
    outcomes = Counter()

    @given(CASES)
    def check(case):
        case = Case(case.names, case.labels, case.edges, case.weighted, random.Random(str(case.edges)))
        try:
            found = scores(*FORMS[form](case, tmp_path))
        except cbval.InputError:
            outcomes["refused"] += 1
        else:
            assert found == pytest.approx(case.expected(), rel=1e-9, nan_ok=True)
            outcomes["read"] += 1

    check()
    assert outcomes["read"] > outcomes.total() / 3, "Refusing everything is no way to pass."


@pytest.mark.parametrize("name", ["id", None])
def test_an_evenly_spaced_index_that_parquet_keeps_only_as_a_rule(name, tmp_path):
    pd.DataFrame({"cluster": list("aab")}, pd.RangeIndex(3, 0, -1, name=name)).to_parquet(tmp_path / "labels")
    (tmp_path / "graph").write_text("1 2\n2 3\n")
    [partition] = cbval.io.read(tmp_path / "graph", tmp_path / "labels").clusterings.values()
    assert [partition.clusters[code] for code in partition.codes] == ["b", "a", "a"]
