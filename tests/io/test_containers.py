"""Compression, archives, workbooks and arrays: their parts, their limits, and what is never run."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import cbval
from cbval.io import containers

EDGES = pd.DataFrame([(0, 1), (1, 2), (2, 3)], columns=["source", "target"])
NODES = pd.DataFrame({"id": [3, 2, 1, 0], "group": [*"yyxx"]})
MATRIX = np.eye(4, k=1) + np.eye(4, k=-1)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def modularity(*files, **options):
    data = cbval.io.read(*files, **options)
    (labels,) = data.clusterings.values()
    return cbval.score(data.graph, labels, "modularity")["modularity"]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def test_netzschleuders_archive_holds_both_tables():
    nodes = '# index, name, group, _pos\n0,3,x,"array([1, 2])"\n1,2,x,\n2,0,y,\n3,1,y,\n'
    zipped("g.csv.zip", {"edges.csv": "# source, target\n0,1\n1,2\n2,3\n", "nodes.csv": nodes, "gprops.csv": "a,b\n"})
    assert modularity("g.csv.zip", "g.csv.zip") == pytest.approx(1 / 6)


def test_one_of_several_members_must_be_named():
    zipped(
        "g.zip", {"a/one.txt": "0 1\n", "a/two.txt.gz": gzip.compress(b"0 1\n1 2\n"), "__MACOSX/x": "", "README": ""}
    )
    with pytest.raises(cbval.InputError, match=r"several files: 'a/one.txt', 'a/two.txt.gz'\. .*g.zip/a/one.txt"):
        cbval.io.read("g.zip")
    assert cbval.io.read_graph("g.zip/a/two.txt.gz").n == 3
    with pytest.raises(cbval.InputError, match=r"Did you mean 'a/one\.txt'"):
        cbval.io.read("g.zip/one.txt")
    Path("plain").write_text("0 1\n")
    with pytest.raises(cbval.InputError, match="has no parts"):
        cbval.io.read("plain/edges")


def test_konects_download():
    with tarfile.open("g.tar.bz2", "w:bz2") as archive:
        for name, text in {"out.g": "% bip unweighted\n1 1\n2 1\n", "meta.g": "name: g\n"}.items():
            Path(name).write_text(text)
            archive.add(name, f"g/{name}")
    assert cbval.io.read_graph("g.tar.bz2").edges.tolist() == [[0, 2], [1, 2]]


def test_the_sheets_of_a_workbook():
    with pd.ExcelWriter("g.xlsx") as book:
        NODES.to_excel(book, sheet_name="Nodes", index=False, startrow=2)
        EDGES.to_excel(book, sheet_name="Links")
        NODES.assign(group="x").to_excel(book, sheet_name="All one", index=False)
    assert modularity("g.xlsx", "g.xlsx") == pytest.approx(1 / 6)
    assert modularity("g.xlsx/Links", "g.xlsx/All one") == 0


def test_a_mat_file_that_crashes_its_reader_gets_one_error(capfd):
    scipy.io.savemat("good.mat", {"A": MATRIX})
    contents = bytearray(Path("good.mat").read_bytes())
    contents[176] = 0  # The type of the matrix's entries.
    Path("damaged.mat").write_bytes(contents)
    with pytest.raises(cbval.InputError, match="MATLAB data cannot be read"):
        cbval.io.read("damaged.mat")
    assert cbval.io.read_graph("good.mat").n == len(MATRIX)
    assert capfd.readouterr().err == ""


def test_the_variables_of_a_mat_file():
    scipy.io.savemat("g.mat", {"Problem": {"A": sparse.csc_array(MATRIX), "id": 7}, "gnd": [[1], [1], [2], [2]]})
    assert modularity("g.mat", "g.mat") == pytest.approx(1 / 6)
    scipy.io.savemat("two.mat", {"A": MATRIX, "B": np.ones((4, 4))})
    with pytest.raises(cbval.InputError, match="several variables"):
        cbval.io.read("two.mat")
    assert modularity("two.mat/A", "g.mat/gnd") == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    "labels",
    [
        [0, 0, 1, 1],
        np.array([5, 5, 1, 1], ">i2"),
        [*"xxyy"],
        [b"x", b"x", b"y", b"y"],
        [[0.0], [0], [1], [1]],
        np.arange(4) < 2,
    ],
)
def test_arrays_of_labels(labels):
    np.savez("g.npz", edges=EDGES.to_numpy(), nodes=labels)
    assert modularity("g.npz", "g.npz") == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.eye(2), "2 × 2"),
        (np.array([[0, 1, 2], [1, 2, 3]]), "a row for each of the edges"),
        (np.zeros((2, 2, 2)), "no list of edges"),
        (MATRIX * 1j, "real numbers"),
        (np.array([{"a": 1}]), "allow_pickle"),
    ],
)
def test_arrays_that_are_no_graph(array, message):
    np.save("g.npy", array)
    with pytest.raises(cbval.InputError, match=message):
        cbval.io.read("g.npy")


@pytest.mark.parametrize("options", [{}, {"ends": (1, 2)}, {"format": "edges"}, {"encoding": "cp1252"}])
def test_a_feather_file_is_named(options):
    pd.DataFrame({"source": [1], "target": [2]}).to_feather("g")
    with pytest.raises(cbval.InputError, match=r"Feather.*Parquet"):
        cbval.io.read("g", **options)
    with pytest.raises(cbval.InputError, match="Feather"):
        cbval.io.read_pair("g", "g")


def test_a_pickle_is_named_and_not_loaded():
    Path("g").write_bytes(pickle.dumps(MATRIX))
    with pytest.raises(cbval.InputError, match="pickle"):
        cbval.io.read("g")


def test_a_sparse_matrix_with_an_index_out_of_range():
    np.savez("g.npz", format="csr", shape=[2, 2], data=[1.0], indices=[9], indptr=[0, 1, 1])
    with pytest.raises(cbval.InputError, match="cannot be read"):
        cbval.io.read("g.npz")


def _repetitive(kind, path):
    text, zeros = b"1 2\n" * 10**6, np.zeros((1000, 1000))
    if kind in (gzip, bz2, lzma):
        path.write_bytes(kind.compress(text))
        return
    with path.open("wb") as file:
        if kind == "zip":
            zipped(file, {"edges": text})
        elif kind == "xlsx":
            book = io.BytesIO()
            EDGES.to_excel(book)
            with zipfile.ZipFile(book) as archive:
                zipped(file, {name: archive.read(name) for name in archive.namelist()} | {"xl/padding": text})
        elif kind == "npy":
            np.savez_compressed(file, zeros)
        elif kind == "npz":
            sparse.save_npz(file, sparse.coo_array((np.ones(10**6), np.zeros((2, 10**6), int))))
        elif kind == "mat":
            scipy.io.savemat(file, {"A": zeros}, do_compression=True)
        else:
            pd.DataFrame({"source": pd.Categorical(["a" * 1000] * 10**4), "target": "b"}).to_parquet(file)


@pytest.mark.parametrize("kind", [gzip, bz2, lzma, "zip", "xlsx", "npy", "npz", "mat", "parquet"])
def test_no_container_may_expand_without_bound(kind, monkeypatch):
    monkeypatch.setattr(containers, "FREE_BYTES", 1 << 16)
    _repetitive(kind, Path("g"))
    with pytest.raises(cbval.InputError, match="expands more than 200 times"):
        cbval.io.read("g")


def test_containers_may_not_nest_without_bound():
    Path("g").write_bytes(gzip.compress(bz2.compress(gzip.compress(lzma.compress(b"1 2\n")))))
    with pytest.raises(cbval.InputError, match="packed more than 3 times"):
        cbval.io.read("g")
