"""Files of labels: which layout one has, and which of its columns hold the ids and the labels."""

import re
from collections.abc import Sequence

import numpy as np

from cbval.core.headings import CLUSTERS, IDS, LABELS, NODE_HEADINGS, ROW_NUMBERS, plain_name
from cbval.core.keywords import option
from cbval.io import pajek
from cbval.io.containers import FilePath, open_source
from cbval.io.formats import FORMATS, foreign_format, format_by_contents
from cbval.io.labels import Labels, evident_communities, read_communities, read_memberships
from cbval.io.rules import Rules
from cbval.io.source import quoted
from cbval.io.table import TextTable
from cbval.io.words import Coded, Names, is_number, locate

#: The first line of the covers that `write_graph` writes.
MEMBERSHIPS_BANNER = "# cbval memberships"
#: Infomap's .tree: a path such as 1:2:3 begins with the vertex's top module.
_TREE_HEADINGS = ["path", "flow", "name"]


def read_labels(path: FilePath, columns: Sequence[str], rules: Rules, vertices: Names | None = None) -> list[Labels]:
    """One labeling for each of ``columns``, or the file's only one. ``vertices`` helps to tell the layout."""
    source = open_source(path, "nodes", rules.encoding)
    layout, graph_format = rules.partition_format, format_by_contents(source)
    if layout == "pajek" or graph_format == "pajek":
        partitions = pajek.read_partitions(source)
        chosen = [name for name in columns if name in partitions] or list(partitions)
        several = len(partitions) > 1
        return [
            Labels(source, name if several else None, None, Coded.of(partitions[name]), aligned=True) for name in chosen
        ]
    if title := FORMATS[graph_format].title if graph_format else foreign_format(source):
        advice = f"For a graph's own labels, pass {option('attributes', ...)} with their name."
        raise source.error(f"This is {title}, not a file of labels. {advice}")
    hashtags = isinstance(vertices, list) and any(name.startswith("#") for name in vertices)
    table = TextTable(source, whole_lines=layout == "labels", hashtags=hashtags)
    if not table.head:
        raise source.error("There are no labels: every line is a comment.")
    if layout is None and ".cmty" in source.suffixes:
        layout = "communities"
    if layout is None and MEMBERSHIPS_BANNER in table.comments:
        layout = "memberships"
    if layout in (None, "table") and not columns and (width := _width_with_spaces(table, vertices)):
        table.keep_spaces(width)
    commented = _settle_header(table, layout, columns, rules, vertices)
    if layout == "memberships":
        return [read_memberships(table, rules)]
    undecided = layout is None and table.header is None and not any(map(str.isdecimal, columns))
    communities = evident_communities(table, vertices) if undecided else None
    if communities or layout == "communities":
        source.note("Read as one community a line, each named by the number of its line.")
        return [communities or read_communities(table)]
    return _columns(table, columns, rules, vertices, commented)


def _any_vertex(cells: list[str], vertices: Names | None) -> bool:
    if vertices is None or not cells or (not isinstance(vertices, list) and not any(map(is_number, cells))):
        return False
    return bool(locate(cells, vertices).max() >= 0)


def _width_with_spaces(table: TextTable, vertices: Names | None) -> int | None:
    """1 or 2 if the lines can only be labels with spaces, such as Mr. Hi, alone or after an id."""
    rows = [cells for _, cells in table.head]
    widths, firsts = set(map(len, rows)), {cells[0] for cells in rows}
    if table.delimiter is not None or widths == {1}:
        return None
    with_ids = len(firsts) == len(rows) and len(widths) > 1 and min(widths) > 1
    labels = {tuple(cells[1:] if with_ids else cells) for cells in rows}
    leading = [label[0] for label in labels]
    if 2 * len(labels) > len(rows) or any(map(is_number, leading)) or _any_vertex(leading, vertices):
        return None
    if with_ids:  # A word that is also a whole label shows a list of communities, or a stray word.
        return None if any((word,) in labels for label in labels if len(label) > 1 for word in label) else 2
    return None if len(widths) == 1 and len(firsts) == len(labels) else 1  # Or ids, on repeated rows.


def _settle_header(
    table: TextTable, layout: str | None, columns: Sequence[str], rules: Rules, vertices: Names | None
) -> bool:
    """Take the header, if there is one. True if it stands in a comment."""
    stated = table.source.has_header if rules.partition_header is None else rules.partition_header
    if stated is not None:
        if stated:
            table.take_header()
        return False
    commented = list(map(plain_name, table.commented_header()))
    known = commented[:3] == _TREE_HEADINGS or (commented and commented[0] in (*IDS, "name", "index"))
    if layout != "communities" and commented[:3] != _TREE_HEADINGS and _has_header(table, columns, vertices):
        table.take_header()
    elif known:
        table.take_commented_header()
        return True
    return False


def _has_header(table: TextTable, columns: Sequence[str], vertices: Names | None) -> bool:
    (_, first), *rest = table.head

    def is_header(cells: list[str]) -> bool:
        words = len(cells) > 1 and not any(map(is_number, cells))
        return words and plain_name(cells[0]) in IDS and not _any_vertex(cells[:1], vertices)

    if plain_name(first[0]) not in NODE_HEADINGS:
        table.refuse_title(is_header)
    below = {cell for _, cells in rest for cell in cells}
    if not first[0] or any(name in first and name not in below for name in columns if not name.isdecimal()):
        return True
    if is_number(first[0]) or (len(first) > 1 and _any_vertex(first[:1], vertices)):
        return False
    if any(plain_name(cell) in NODE_HEADINGS and cell not in below for cell in first):
        return True
    return not any(map(is_number, first)) and bool(table.numeric_below_text())


def _columns(
    table: TextTable, columns: Sequence[str], rules: Rules, vertices: Names | None, commented: bool
) -> list[Labels]:
    # With no graph, two columns of one table are compared row by row, and need no ids.
    side_by_side = vertices is None and len(columns) > 1
    # A column's name is meant for the files that have a choice, so that they can be ranked beside those that have none.
    headings = [plain_name(name) for name in table.header or ()]
    by_name = bool(headings) and (table.width > 2 or any(plain_name(name) in headings for name in columns))
    by_number = table.width > 2 or side_by_side
    chosen = [table.column(name) for name in columns if by_name or (by_number and name.isdecimal())]
    named, is_tree = bool(chosen), headings[:3] == _TREE_HEADINGS
    if rules.id_column is None and commented and (is_tree or headings[0] == "index"):
        id_column: int | None = table.width - 1 if is_tree else 0  # Infomap and Netzschleuder: the edges use these.
    else:
        id_column = _id_column(table, chosen, rules, vertices, side_by_side)
    chosen = chosen or [0 if is_tree else _label_column(table, id_column)]

    coded, _ = table.read([[column] for column in (*chosen, id_column) if column is not None])
    ids = None if id_column is None else coded.pop()
    found = []
    for column, cells in zip(chosen, coded, strict=True):
        if is_tree and column == 0:
            cells = Coded.from_parts(cells, lambda path: path.partition(":")[0])
            table.source.note("Each vertex's cluster is its top module.")
        name = (table.header[column] if table.header else str(column + 1)) if named else None
        labels = Labels(table.source, name, ids, cells, table.line, header=table.header is not None)
        labels.check(rules)
        if len(cells.names) == len(cells.codes) > 2:
            _check_singletons(table, column, cells, named)
        if table.header is None and rules.partition_header is None and table.source.has_header is None:
            labels.pandas_header = table.may_have_pandas_header()
            labels.doubtful_header = _first_row_stands_out(labels)
        if id_column is None:
            labels.blank_rows = _blank_rows(table, len(cells.codes))
            titled = table.header or named
            table.source.note(f"Labels are {table.title(column)}." if titled else "Read as one label a line.")
        else:
            table.source.note(f"Labels are {table.title(column)}, and ids are {table.title(id_column)}.")
            labels.drop_repeated_rows(vouched=vertices is not None or bool(table.header or rules.partition_format))
        found.append(labels)
    return found


def _id_column(
    table: TextTable, chosen: list[int], rules: Rules, vertices: Names | None, side_by_side: bool
) -> int | None:
    wanted = None if rules.id_column is None else str(rules.id_column)
    if table.width == 1 or wanted == "none":
        return None
    if wanted is not None and (table.header is not None or wanted.isdecimal()):
        return table.column(wanted)
    filled = [column for column in range(table.width) if column not in chosen and any(table.sample(column))]
    named = {plain_name(table.header[column]): column for column in filled} if table.header else {}
    for heading in IDS:
        if heading in named:
            return named[heading]
    if side_by_side:
        return None
    counter = next((named[heading] for heading in ROW_NUMBERS if heading in named), None)
    if counter is not None:
        return _counter_or_names(table, counter, named, vertices)
    if "name" in named:
        return named["name"]
    if table.width == 2 and table.header and plain_name(table.header[0]) in CLUSTERS and 1 not in chosen:
        return 1
    first = min(filled, default=0)
    return None if min(chosen, default=first + 1) <= first else first


def _counter_or_names(table: TextTable, counter: int, named: dict[str, int], vertices: Names | None) -> int:
    """The column of ids, in a table whose rows are numbered: the one that the graph's ids match."""
    candidates = [counter]
    for heading, column in named.items():
        cells = table.sample(column)
        could_be_ids = heading == "name" or (table.width > 2 and len(set(cells)) == len(cells))
        if could_be_ids and heading not in LABELS and cells != table.sample(counter):
            candidates.append(column)
    if vertices is not None:
        candidates = [column for column in candidates if _any_vertex(table.sample(column), vertices)] or candidates
    # An index with no heading is only what pandas or R added.
    if named.get("name") in candidates and (vertices is None or "index" not in named):
        return named["name"]
    if len(candidates) > 1:
        raise table.source.error(
            f"The ids may be {table.title(candidates[0])} or {table.title(candidates[1])}. Pass "
            f"{option('id_column', candidates[0] + 1)} or {option('id_column', candidates[1] + 1)}."
        )
    return candidates[0]


def _label_column(table: TextTable, id_column: int | None) -> int:
    header = table.header or [str(place + 1) for place in range(table.width)]
    others = [place for place in range(table.width) if place != id_column]
    if len(others) > 1:
        others = [place for place in others if plain_name(header[place]) not in ROW_NUMBERS] or others
    likely = others if len(others) == 1 else [place for place in others if plain_name(header[place]) in CLUSTERS]
    if len(likely) != 1:
        choices = ", ".join(quoted(header[place]) for place in others[:20])
        raise table.source.error(f"Say which column has the labels with {option('columns', ...)}: {choices}.")
    return likely[0]


def _check_singletons(table: TextTable, column: int, cells: Coded, named: bool) -> None:
    """Labels that all differ may be a list of vertices that has no labels at all."""
    if table.width == 1 and re.search(rb"[\t,;]\n", table.source.data[:4096]):
        raise table.source.error("The column of labels is empty.", table.head[0][0])
    heading = table.header[column] if table.header else None
    if heading is not None and not named and isinstance(cells.names, list) and plain_name(heading) not in LABELS:
        raise table.source.error(
            f"Every value in {table.title(column)} is different, so they may be names and not clusters. If each "
            f"vertex is a cluster of its own, pass {option('columns', heading)}."
        )
    table.source.note(f"Every label in {table.title(column)} is different: each vertex is a cluster of its own.")


def _first_row_stands_out(labels: Labels) -> bool:
    """Whether the first row is all words, with a label that no other row has, or is pandas' 0,1 above names."""
    cells, ids = labels.labels, labels.ids
    if ids is not None and isinstance(ids.names, list) and ids.names[ids.codes[0]] == "0":
        return sum(map(is_number, ids.names)) == 1
    if not isinstance(cells.names, list) or (ids is not None and not isinstance(ids.names, list)):
        return False
    return bool(np.count_nonzero(cells.codes == cells.codes[0]) == 1 < len(cells.codes))


def _blank_rows(table: TextTable, count: int) -> list[int]:
    """The number of labels above each gap. Without ids, a gap may be an item that has no label."""
    last_line, first_line = table.source.data.rstrip().count(b"\n") + 1, table.head[0][0]
    if last_line - first_line < count:
        return []
    lines = np.array([line for line, _ in table.rows()])
    return list((np.flatnonzero(np.diff(lines) > 1) + 1).tolist())
