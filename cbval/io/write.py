"""Write a graph and its partitions as text that cbval, and most other tools, read back unchanged."""

import itertools
import os
import re
from collections.abc import Hashable, Iterator, Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cbval.core.arrays import Array, chunks, in_threads
from cbval.core.convert import WEIGHT, as_any_graph, label_count
from cbval.core.errors import InputError
from cbval.core.graph import Graph
from cbval.core.partition import Cover, Partition, as_clustering
from cbval.io.bulk import as_arrow
from cbval.io.label_files import MEMBERSHIPS_BANNER
from cbval.io.output import SEAL, Content, FileKind, check_destination, checksum, head, write_files

FORMAT = 1

_ROWS_PER_TASK = 1 << 18
_EDGE_LIST = FileKind("\n# cbval edge list, format ")
_LABEL_HEADER = "vertex label\n"


def write_graph(
    prefix: str | os.PathLike[str],
    graph: Any,
    levels: Any = (),
    *,
    weight: Hashable | None = WEIGHT,
    overwrite: bool = False,
) -> list[Path]:
    """Write PREFIX.edges, and PREFIX.labels, PREFIX.level2.labels and so on, which read back to the same scores.

    Vertices are numbered from 0 in the graph's order, and so are clusters unless they have whole numbers already.
    Each pair is written once, with its multiplicity or total weight in a third column if any differs from 1.
    A directed graph reads back with ``direction="keep"``.

    Parameters
    ----------
    prefix : path
        The start of the files' names.
    graph : graph
        In any form that `cbval.score` takes.
    levels : clustering, or a sequence of them
        Each in any form that `cbval.score` takes. A list of lists is several labelings, so give communities as sets.
    weight : hashable, optional
        The edge attribute or column that holds the weights. None ignores them.
    overwrite : bool
        Replace files that cbval did not write.

    Returns
    -------
    list of Path
        The edge list, and a file for each level.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paths = write_graph(f"{folder}/path", [(0, 1), (1, 2)], {2: "b", 0: "a", 1: "a"})
    >>> [path.name for path in paths]
    ['path.edges', 'path.labels']
    """
    levels = [levels] if _is_one_clustering(levels) else list(levels)
    graph = as_any_graph(graph, weight=weight, n=label_count(levels[0]) if levels else None)
    texts = []
    for level, labels in enumerate(levels, 1):
        try:
            texts.append(_label_text(as_clustering(labels, graph)))
        except InputError as error:
            hint = " If the levels are meant as communities, give each as a set." if len(levels) > 1 else ""
            raise InputError(f"Level {level}: {error}{hint}") from None
    return _write(os.fspath(prefix), graph, texts, overwrite)


def _is_one_clustering(levels: Any) -> bool:
    if isinstance(levels, np.ndarray):
        return levels.ndim == 1 and len(levels) > 0
    if not isinstance(levels, list | tuple):
        return not isinstance(levels, Iterator)
    return len(levels) > 0 and (np.isscalar(levels[0]) or isinstance(levels[0], Set))


def _label_text(clustering: Partition | Cover) -> list[bytes]:
    numbers = clustering.codes
    if all(type(name) is int and abs(name) < 10**18 for name in clustering.clusters):
        numbers = np.array(clustering.clusters, np.int64)[numbers]
    if isinstance(clustering, Cover):
        return list(_text(f"{MEMBERSHIPS_BANNER}\n{_LABEL_HEADER}", [clustering.vertices, numbers]))
    return list(_text(_LABEL_HEADER, [np.arange(len(numbers)), numbers]))


def check_prefix(stem: str, levels: int, *, overwrite: bool) -> None:
    """Refuse a prefix under which `write_graph` may not write a graph with so many levels of labels."""
    _EDGE_LIST.check(Path(f"{stem}.edges"), overwrite=overwrite)
    ours = _own_label_files(stem)
    for level in range(1, levels + 1):
        check_destination(_label_file(stem, level), ours.__contains__, overwrite=overwrite)


def _write(stem: str, graph: Graph, levels: Sequence[list[bytes]], overwrite: bool) -> list[Path]:
    check_prefix(stem, len(levels), overwrite=overwrite)
    earlier = _own_label_files(stem)
    labels = {_label_file(stem, level): text for level, text in enumerate(levels, 1)}
    listed = " ".join(map(checksum, labels.values())) or "none"
    distinct = graph.merged()
    # Without this mark, whole numbers in the third column count parallel edges.
    kind = "" if graph.weights is None or graph.multiplicities else "; weighted"
    kind += "; directed" if graph.directed else ""
    header = (
        f"# Nodes: {graph.n} Edges: {len(distinct.edges)}\n"
        f"# cbval edge list, format {FORMAT}{kind}; {SEAL}; label files: {listed}\n"
    )
    columns: list[Array] = list(distinct.edges.T)
    if distinct.weights is not None:
        columns.append(distinct.weights)
    files: dict[Path, Content] = {Path(f"{stem}.edges"): _text(header, columns), **labels}
    write_files(files)
    for stale in earlier - files.keys():
        stale.unlink()
    return list(files)


def _label_file(stem: str, level: int) -> Path:
    return Path(f"{stem}.labels" if level == 1 else f"{stem}.level{level}.labels")


def _own_label_files(stem: str) -> set[Path]:
    """The label files that cbval wrote with the edge list that is there now, and that nobody has edited."""
    start = head(Path(f"{stem}.edges")).decode(errors="replace")
    if not re.search(_EDGE_LIST.mark, start):
        return set()
    if listed := re.search("; label files: (.*)", start):
        expected = {_label_file(stem, level): each for level, each in enumerate(listed[1].split(), 1)}
        return {path for path, each in expected.items() if path.is_file() and checksum(path) == each}
    # Release 0.1.0 listed no checksums.
    paths = itertools.takewhile(Path.is_file, (_label_file(stem, level) for level in itertools.count(1)))
    return {path for path in paths if head(path).startswith(_LABEL_HEADER.encode())}


def _text(header: str, columns: Sequence[Array]) -> Iterator[bytes]:
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", batch_size=1 << 14)

    def encode(rows: slice) -> bytes:
        sink = pa.BufferOutputStream()
        table = pa.table({str(place): as_arrow(column[rows]) for place, column in enumerate(columns)})
        pyarrow.csv.write_csv(table, sink, options)
        return bytes(sink.getvalue())

    yield header.encode()
    for batch in chunks(len(columns[0]), size=8 * _ROWS_PER_TASK):
        yield from in_threads(encode, list(chunks(batch.stop, batch.start, _ROWS_PER_TASK)))
