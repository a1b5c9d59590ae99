"""A graph, its clusterings and an account of how they were read."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cbval.core.arrays import Array, Bools, Floats, Ints
from cbval.core.graph import Graph, check_weights, vertex_count
from cbval.core.keywords import option
from cbval.core.merging import merge_repeats
from cbval.core.partition import Cover, Partition
from cbval.io import join
from cbval.io.containers import FilePath, open_source
from cbval.io.formats import FORMATS, read_listing
from cbval.io.label_files import read_labels
from cbval.io.labels import Labels
from cbval.io.listing import Listing
from cbval.io.rules import Column, Rules, as_list
from cbval.io.source import Source, counted, quoted
from cbval.io.words import Coded, Names, as_sequence, as_text, locate, take


@dataclass(frozen=True, eq=False)
class Truth:
    """Known classes of some vertices: ``partition`` labels ``vertices``, which ascend.

    If classes overlap it is a cover, whose items are the places in ``vertices``.
    """

    name: str
    vertices: Ints
    partition: Partition | Cover


@dataclass(frozen=True, eq=False)
class Dataset:
    """What `read` returns.

    Attributes
    ----------
    graph : Graph
        Its ``names`` are the file's ids.
    clusterings : dict
        Each partition or cover by name, ready for `cbval.score`.
    truth : Truth or None
    attributes : dict
        The file's vertex attributes, as text in the order of the vertices.
    account : dict
        What was read, merged and left out, as plain data. ``notes`` says it in words.
    """

    graph: Graph
    clusterings: dict[str, Partition | Cover]
    truth: Truth | None
    attributes: dict[str, list[str | None]]
    account: dict[str, Any]

    @property
    def notes(self) -> list[str]:
        return list(self.account["notes"])


def read_graph(
    path: FilePath,
    *,
    format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    ends: tuple[Column, Column] | None = None,
    weight: Column | None = None,
    unweighted: bool = False,
    direction: str = "drop",
    repeats: str = "auto",
    loops: bool = True,
    isolated: bool | None = None,
    exact_labels: bool = False,
) -> Graph:
    """Read a graph alone.

    Parameters
    ----------
    path : path
        The graph's file.
    format, encoding, header, ends, weight, unweighted, direction, repeats, loops, isolated, exact_labels
        As for `read`.

    Returns
    -------
    Graph
        Its ``names`` are the file's ids.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "calls.csv")
    ...     _ = path.write_text("from,to,minutes\\nAda,Ben,3\\nBen,Cy,2\\n")
    ...     graph = read_graph(path, weight="minutes")
    >>> graph.names, graph.weights.tolist()
    (['Ada', 'Ben', 'Cy'], [3.0, 2.0])
    """
    return read(
        path,
        format=format,
        encoding=encoding,
        header=header,
        ends=ends,
        weight=weight,
        unweighted=unweighted,
        direction=direction,
        repeats=repeats,
        loops=loops,
        isolated=isolated,
        exact_labels=exact_labels,
    ).graph


def read(
    path: FilePath,
    *partitions: FilePath,
    attributes: str | Sequence[str] = (),
    columns: Column | Sequence[Column] = (),
    truth: FilePath | None = None,
    format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    ends: tuple[Column, Column] | None = None,
    weight: Column | None = None,
    unweighted: bool = False,
    direction: str = "drop",
    repeats: str = "auto",
    loops: bool = True,
    isolated: bool | None = None,
    partition_format: str | None = None,
    partition_header: bool | None = None,
    id_column: Column | None = None,
    join_by: str | None = None,
    shift: int | None = None,
    exact_labels: bool = False,
) -> Dataset:
    """Read a graph and its clusterings. A file that leaves doubt is refused, with the keyword that settles it.

    Parameters
    ----------
    path : path
        The graph's file. ``FILE/PART`` is one member, sheet, variable or network of a file, and ``-`` is stdin.
    *partitions : path
        Files of labels or communities.
    attributes : str or sequence of str
        Vertex attributes of the graph's file that hold partitions.
    columns : str or int, or a sequence of them
        The columns of labels in node tables. A column goes by its heading, or by its number from 1.
    truth : path, optional
        Known classes of all or some vertices: a file, ``FILE:COLUMN`` or an attribute.
    format : {"edges", "matrix", "incidence", "gml", "graphml", "gexf", "pajek", "metis", "mtx"}, optional
        The graph's format, if its contents and name do not show it.
    encoding : str, optional
        The encoding of all the text files, if it is not UTF-8.
    header : bool, optional
        Whether an edge list's first line is no edge.
    ends : pair of str or int, optional
        The columns of an edge list that hold the vertices.
    weight : str or int, optional
        The column or edge attribute that holds the weights.
    unweighted : bool
        Ignore the file's weights.
    direction : {"drop", "keep", "mutual"}
        "keep" gives a directed graph, unless the file says that it is undirected. "mutual" gives an undirected one,
        and leaves out the directed edges that are not returned.
    repeats : {"auto", "add", "once"}
        Whether the edges of one pair add up or count once. By default weights add, unless all are listed both ways.
    loops : bool
        Keep self-loops.
    isolated : bool, optional
        True accepts any labelled id as a vertex, and False leaves out the vertices that have no edge.
    partition_format : {"table", "labels", "communities", "memberships", "pajek"}, optional
        The layout of the files of labels.
    partition_header : bool, optional
        Whether their first lines name their columns.
    id_column : str or int, optional
        Their column of ids, or "none".
    join_by : str, optional
        What they refer to: a vertex attribute, "id" or "order".
    shift : int, optional
        Added to their ids.
    exact_labels : bool
        Take labels and ids as they are written: NA is a name, and Red is not red.

    Returns
    -------
    Dataset
        The graph, the clusterings by name, and an account of the reading.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     edges, teams = pathlib.Path(folder, "calls.txt"), pathlib.Path(folder, "teams.csv")
    ...     _ = edges.write_text("Ada Ben\\nBen Ada\\nBen Cy\\n")
    ...     _ = teams.write_text("name,team\\nCy,sales\\nAda,lab\\nBen,lab\\n")
    ...     data = read(edges, teams)
    >>> data.clusterings["teams.csv"].clusters, data.account["repeats_merged"]
    (['lab', 'sales'], 1)
    """
    rules = Rules(
        format=format,
        encoding=encoding,
        header=header,
        ends=ends,
        weight=weight,
        unweighted=unweighted,
        direction=direction,
        repeats=repeats,
        loops=loops,
        isolated=isolated,
        partition_format=partition_format,
        partition_header=partition_header,
        id_column=id_column,
        join_by=join_by,
        shift=shift,
        exact_labels=exact_labels,
    )
    return _dataset(path, partitions, as_list(attributes), as_list(columns), truth, rules)


def _dataset(
    path: FilePath,
    partitions: Sequence[FilePath],
    attributes: list[str],
    columns: list[str],
    truth: FilePath | None,
    rules: Rules,
) -> Dataset:
    listing = read_listing(open_source(path, "edges", rules.encoding), rules)
    ends, weights, counts = _stated_reading(listing, rules)
    files = [each for file in partitions for each in read_labels(file, columns, rules, listing.ids)]
    _settle_doubts(listing, files)
    if columns and not any(each.column for each in files):
        raise listing.source.error(
            f"No partition file has a column {quoted(columns[0])}. For a vertex attribute, pass "
            f"{option('attributes', ...)}."
        )
    joined = [(each, join.settle_ids(each, listing, rules)) for each in files]
    extra = [join.isolated_vertices(each, ids, listing, rules) for each, ids in joined]
    if all(each.cover for each in files):
        extra.append(_declared_ids(listing))
    for name in attributes or ([] if partitions else listing.partitions):
        joined.append(_attribute(listing, name, rules, partial=rules.partition_format == "memberships"))

    ids, ends = _with_vertices(listing.ids, ends, extra)
    linked = np.zeros(len(ids), bool)
    linked[ends] = True
    isolated = len(ids) - int(linked.sum())
    everyone = ids
    if rules.isolated is False and isolated:
        ids, ends = take(ids, linked.nonzero()[0]), (np.cumsum(linked) - 1)[ends]
        listing.source.note(f"Left out {counted(isolated, 'isolated vertex', 'isolated vertices')}.")
    elif added := len(ids) - len(listing.ids):
        listing.source.note(f"Added {counted(added, 'vertex', 'vertices')} that no edge mentions.")
    if not len(ids):
        raise listing.source.error("The graph has no vertices.")
    graph = Graph.trusted(vertex_count(len(ids)), ends, weights, as_sequence(ids), directed=counts["directed"])
    graph.multiplicities = weights is not None and (listing.multiplicities or listing.weights is None)

    names = _distinct_names([labels for labels, _ in joined])
    in_edges = linked if len(ids) == len(linked) else linked[linked]
    clusterings = {name: _clustering(*each, ids, in_edges) for name, each in zip(names, joined, strict=True)}
    sources = [listing.source, *(labels.source for labels in files)]
    known = None if truth is None else _truth(truth, listing, ids, everyone, rules, sources)
    order = locate(ids, listing.ids).tolist() if listing.attributes else []
    account = {
        "file": os.fspath(path),
        "format": listing.format,
        "vertices": graph.n,
        "edges": len(graph.edges),
        "weighted": weights is not None,
        "self_loops": int(np.count_nonzero(ends[0] == ends[1])),
        "isolated": 0 if rules.isolated is False else isolated,
        "isolated_left_out": isolated if rules.isolated is False else 0,
        **counts,
    }
    account["notes"] = [_summary(account), *dict.fromkeys(note for source in sources for note in source.notes)]
    values = {name: [each[vertex] for vertex in order] for name, each in listing.attributes.items()}
    return Dataset(graph, clusterings, known, values, account)


def _stated_reading(listing: Listing, rules: Rules) -> tuple[Ints, Floats | None, dict[str, Any]]:
    """From the edges that a file lists to those of the graph, with counts of what was merged or left out."""
    source, ends, weights = listing.source, listing.ends, listing.weights
    counts = {
        "edges_listed": ends.shape[1],
        "zero_weights_left_out": 0,
        "self_loops_left_out": 0,
        "one_way_left_out": 0,
    }
    kept = np.ones(ends.shape[1], bool)

    def leave_out(key: str, unwanted: Bools, noun: str, why: str = "") -> None:
        counts[key] = int(np.count_nonzero(unwanted & kept))
        if counts[key]:
            kept[unwanted] = False
            source.note(f"Left out {counted(counts[key], noun)}{why}.")

    if rules.direction == "drop" and listing.arcs is not None and np.any(listing.arcs):
        source.note(f"The file is directed. Direction is dropped; {option('direction', 'keep')} would keep it.")
    directed = rules.direction == "keep" and (listing.arcs is None or bool(np.any(listing.arcs)))
    if rules.direction == "keep" and not directed:
        source.note("The file says that it is undirected, so there is no direction to keep.")
    if weights is not None:
        with source.blamed():
            check_weights(weights)
        leave_out("zero_weights_left_out", weights == 0, "edge", " of weight 0")
    if not rules.loops:
        leave_out("self_loops_left_out", ends[0] == ends[1], "self-loop")
    if rules.direction == "mutual":
        one_way = ~np.isin(ends[0] << 32 | ends[1], (ends[1] << 32 | ends[0])[kept])
        if listing.arcs is not None:
            one_way &= listing.arcs
        elif (links := kept & (ends[0] != ends[1])).any() and one_way[links].all():
            raise source.error(f"No pair is listed both ways, so {option('direction', 'mutual')} would leave no edge.")
        leave_out("one_way_left_out", one_way, "edge", " listed one way only")
    if directed and isinstance(listing.arcs, np.ndarray):
        both_ways = np.flatnonzero(~listing.arcs & kept & (ends[0] != ends[1]))
        if len(both_ways):
            source.note(f"Read {counted(len(both_ways), 'undirected edge')} as an arc each way.")
            ends, kept = np.hstack([ends, ends[::-1, both_ways]]), np.append(kept, kept[both_ways])
            weights = None if weights is None else np.append(weights, weights[both_ways])
    if not kept.all():
        ends, weights = ends.compress(kept, axis=1), None if weights is None else weights[kept]

    advice = f"Pass {option('repeats', 'once')} to count each pair once, or {option('repeats', 'add')} to add them."
    if listing.arcs is not False:
        advice += f" To score the arcs, pass {option('direction', 'keep')}."
    with source.blamed():
        merged = merge_repeats(ends, weights, rules.repeats, advice, directed=directed)
    if merged.mirror_images:
        source.note("Every edge is listed in both directions with equal weights, and counts once.")
    fewer = ends.shape[1] - merged.ends.shape[1]
    if repeats := fewer - merged.mirror_images:
        how = "each pair counts once" if merged.weights is None else "their weights add"
        if weights is not None and rules.repeats == "once":
            how = "each pair counts once, at its largest weight"
        way = "the same" if directed else "either"
        source.note(f"Merged {counted(repeats, 'repeated edge')}, in {way} direction: {how}.")
    weights = None if merged.weights is None or np.all(merged.weights == 1) else merged.weights
    found = {"repeats_merged": fewer, "both_directions": merged.mirror_images > 0, "directed": directed}
    return merged.ends, weights, counts | found


def _settle_doubts(listing: Listing, files: list[Labels]) -> None:
    """A doubtful name is a vertex if a file of labels lists it too."""
    for names, cause in listing.doubts:
        if not any(each.ids is not None and locate(names, each.ids.names).min() >= 0 for each in files):
            raise listing.source.error(cause)


def _summary(account: dict[str, Any]) -> str:
    vertices = counted(account["vertices"], "vertex", "vertices")
    kind = "directed" if account["directed"] else "undirected"
    edges = counted(account["edges"], f"{kind}, {'weighted' if account['weighted'] else 'unweighted'} edge")
    isolated = f" ({account['isolated']:,} isolated)" if account["isolated"] else ""
    loops = f" ({counted(account['self_loops'], 'self-loop')})" if account["self_loops"] else ""
    title = FORMATS[account["format"]].title
    return f"Read {Path(account['file']).name} as {title}: {vertices}{isolated} and {edges}{loops}."


def _declared_ids(listing: Listing) -> Names:
    """The isolated vertices of an edge list whose comment gives their number."""
    ids, n = listing.ids, listing.declared
    if n is None or isinstance(ids, list):
        return []
    first = int(len(ids) > 0 and ids[-1] == n)
    every = np.arange(first, first + n)
    return np.setdiff1d(every, ids) if np.all(locate(ids, every) >= 0) else []


def _with_vertices(ids: Names, ends: Ints, extra: list[Names]) -> tuple[Names, Ints]:
    parts = [ids, *(each for each in extra if len(each))]
    if len(parts) == 1:
        return ids, ends
    if any(isinstance(each, list) for each in parts):
        return list(dict.fromkeys(name for each in parts for name in as_text(each))), ends
    union = np.unique(np.concatenate(parts))
    return union, locate(ids, union)[ends]


def _attribute(listing: Listing, name: str, rules: Rules, *, partial: bool) -> tuple[Labels, Coded]:
    name = listing.attribute(name)
    values = [value or "" for value in listing.attributes[name]]
    missing = Coded.of(values).missing(exact=rules.exact_labels)
    if missing.all():
        raise listing.source.error(f"No vertex has a value of {quoted(name)}.")
    if words := sorted({values[vertex] for vertex in np.flatnonzero(missing)} - {""}):
        advice = f"If it is the name of a cluster, pass {option('exact_labels')}."
        if not partial and not Coded.of(values).missing(exact=True)[values.index(words[0])]:
            raise listing.source.error(f"A vertex's {quoted(name)} is missing ({quoted(words[0])}). {advice}")
        listing.source.note(f"{quoted(words[0])} in {quoted(name)} is read as missing.")
    vertices = np.flatnonzero(~missing)
    ids = Coded(np.arange(len(vertices)), take(listing.ids, vertices))
    labels = Labels(listing.source, name, None, Coded.of(values[vertex] for vertex in vertices.tolist()), cover=partial)
    labels.check(rules)
    labels.ids = ids
    return labels, ids


def _distinct_names(labelings: list[Labels]) -> list[str]:
    """The shortest names that tell the clusterings apart."""

    def choices(labels: Labels) -> list[str]:
        files = [Path(labels.source.name).name, labels.source.name]
        return [labels.column, *(f"{file}:{labels.column}" for file in files)] if labels.column else [*files, files[1]]

    options = list(map(choices, labelings))
    uses = Counter(choice for own in options for choice in enumerate(own))
    names = []
    for place, own in enumerate(options):
        free = (name for level, name in enumerate(own) if uses[level, name] == 1)
        names.append(next(free, f"{own[0]} ({place + 1})"))
    return names


def _clustering(labels: Labels, row_ids: Coded, ids: Names, in_edges: Array) -> Partition | Cover:
    vertices = locate(row_ids.names, ids)[row_ids.codes]
    rows = labels.distinct_rows(vertices)  # The others are isolated vertices that were left out.
    times = np.bincount(vertices[rows], minlength=len(ids))
    if np.all(times == 1):
        in_order = np.empty_like(rows)
        in_order[vertices[rows]] = rows
        return labels.labels.partition(in_order)
    if not labels.cover or not len(rows):
        bare = np.flatnonzero(times == 0)
        raise join.unlabelled(labels, bare, ids, isolated=not in_edges[bare].any())
    cover = labels.as_cover(rows, vertices[rows])
    labels.source.note(f"This is no partition: {cover.flaw(len(ids))}.")
    return cover


def _truth(
    truth: FilePath, listing: Listing, ids: Names, everyone: Names, rules: Rules, sources: list[Source]
) -> Truth:
    name = os.fspath(truth)
    bare_word = name == Path(name).stem != "-" and not Path(name).exists()
    if name in listing.attributes or (listing.attributes and bare_word):
        labels, row_ids = _attribute(listing, name, rules, partial=True)
    else:
        file, _, column = (name, "", "") if Path(name).exists() or ":" not in name else name.rpartition(":")
        labels, *others = read_labels(file, [column] if column else [], rules, listing.ids)
        if others or (column and labels.column is None):
            raise labels.source.error("Name one column or partition of the file as the truth, as FILE:NAME.")
        sources.append(labels.source)
        name, row_ids = Path(name).name, join.settle_ids(labels, listing, rules)
        if np.any(locate(row_ids.names, everyone) < 0):
            outside = len(join.isolated_vertices(labels, row_ids, listing, rules))
            labels.source.note(f"Left out {counted(outside, 'id')} that no edge mentions.")
    vertices = locate(row_ids.names, ids)[row_ids.codes]
    rows = labels.distinct_rows(vertices)
    rows = rows[np.argsort(vertices[rows], kind="stable")]
    if not len(rows):
        raise labels.source.error("The truth labels no vertex of the graph.")
    labelled, items = np.unique(vertices[rows], return_inverse=True)
    if len(labelled) < len(ids):
        note = f"The truth labels {len(labelled):,} of {len(ids):,} vertices. Comparisons leave out the rest."
        labels.source.note(note)
    classes = labels.labels.partition(rows) if len(labelled) == len(rows) else labels.as_cover(rows, items)
    return Truth(name, labelled, classes)
