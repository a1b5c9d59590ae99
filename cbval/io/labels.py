"""The labels or communities of a file, before they are joined to a graph or to other labels."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from cbval.core.arrays import Array, Ints
from cbval.core.errors import InputError
from cbval.core.keywords import option
from cbval.core.partition import Cover
from cbval.io.rules import Rules, header_advice
from cbval.io.source import Source, counted
from cbval.io.table import TextTable
from cbval.io.words import Coded, LineOf, Names, doubtful_names, locate


@dataclass(eq=False)
class Labels:
    """Row ``i`` gives the label ``labels[i]`` to the item ``ids[i]``, or to the i-th item if there are no ids.

    In a ``cover`` an item may have any number of rows. Otherwise it has one. ``doubtful_header`` says
    that the first row was read as data, but might be a header, and ``pandas_header`` that it is 0,1.
    ``blank_rows`` are the rows that follow a gap.
    ``aligned`` says that the format itself puts the rows in the order of the graph's file.
    """

    source: Source
    column: str | None
    ids: Coded | None
    labels: Coded
    line: LineOf = field(default=lambda row: None)
    cover: bool = False
    aligned: bool = False
    header: bool = False
    doubtful_header: bool = False
    pandas_header: bool = False
    blank_rows: list[int] = field(default_factory=list)

    def check(self, rules: Rules) -> None:
        """Refuse a missing id or label, and labels that may be slips, since each would become a cluster."""
        for kind, cells, exact in (("id", self.ids, True), ("label", self.labels, rules.exact_labels)):
            if cells is not None and (missing := cells.missing(exact=exact)).any():
                row = int(missing.argmax())
                advice = "Put # before a line that is not data."
                if not cells.missing(exact=True)[row]:
                    advice = f"If that is the name of a cluster, pass {option('exact_labels')}."
                raise self.source.error(f"The {kind} is missing ({cells.name(row)}). {advice}", self.line(row))
        if not rules.exact_labels and (doubts := doubtful_names(self.labels, "label")):
            raise self.source.error(doubts[0].cause)

    def pandas_doubt(self) -> InputError:
        cause = "This may be the header that pandas gives unnamed columns."
        return self.source.error(f"{cause} {header_advice('partition_header')}", 1)

    def as_cover(self, rows: Ints, items: Ints) -> Cover:
        """The given rows, each of which puts its one of ``items`` in its community."""
        communities = self.labels.partition(rows)
        return Cover(items.astype(np.int64), communities.codes.astype(np.int64), communities.clusters)

    def distinct_rows(self, items: Ints) -> Ints:
        """The rows whose item is not -1. A member that a community lists again counts once."""
        rows = np.flatnonzero(items >= 0)
        if self.cover:
            rows = rows[np.unique(self.labels.codes[rows].astype(np.int64) << 32 | items[rows], return_index=True)[1]]
        return rows

    def drop_repeated_rows(self, *, vouched: bool) -> None:
        """Keep one row for each id. Unless something has ``vouched`` for the ids, most rows must be distinct."""
        ids = self.ids
        if ids is None or len(ids.names) == len(ids.codes):
            return
        one_label = option("partition_format", "labels")
        _, first = np.unique(ids.codes, return_index=True)
        if (differ := self.labels.codes != self.labels.codes[first][ids.codes]).any():
            row = int(differ.argmax())
            earlier = int(first[ids.codes[row]])
            raise self.source.error(
                f"The id {ids.name(row)} has the label {self.labels.name(row)} here, and "
                f"{self.labels.name(earlier)} on line {self.line(earlier)}. If communities overlap, pass "
                f"{option('partition_format', 'memberships')}. If the ids are another column, or there are none, pass "
                f"{option('id_column', ...)} with its number or 'none'. If each line is one label, pass {one_label}.",
                self.line(row),
            )
        if 2 * len(first) <= len(ids.codes) and not vouched:
            raise self.source.error(
                f"Most rows are repeats. Pass {one_label} if each line is one label, or "
                f"{option('partition_format', 'table')} if it is an id and a label."
            )
        self.source.note(f"Rows that repeat an id with the same label count once ({len(ids.codes) - len(first):,}).")
        first.sort()
        line = self.line
        self.ids, self.labels = (
            Coded(ids.codes[first], ids.names),
            Coded(self.labels.codes[first], self.labels.names),
        )
        self.line = lambda row: line(int(first[row]))


def read_communities(table: TextTable) -> Labels:
    rows = [(line, [cell for cell in cells if cell]) for line, cells in table.rows()]
    community = np.repeat(np.arange(len(rows)), [len(cells) for _, cells in rows])
    ids = Coded.of(chain.from_iterable(cells for _, cells in rows))
    lines = np.array([line for line, _ in rows])
    return Labels(table.source, None, ids, Coded(community, lines), lambda row: int(lines[community[row]]), cover=True)


def read_memberships(table: TextTable, rules: Rules) -> Labels:
    rows = [(line, cells[0], label) for line, cells in table.rows() for label in cells[1:] if label]
    if not rows:
        raise table.source.error("No line has both an id and a community.")
    lines, ids, labels = zip(*rows, strict=True)
    found = Labels(table.source, None, Coded.of(ids), Coded.of(labels), lines.__getitem__, cover=True)
    found.check(rules)
    table.source.note("Read as an id and its communities on each line.")
    return found


def evident_communities(table: TextTable, vertices: Names | None) -> Labels | None:
    """The file as one community a line, or None if it is a table. A file that could be either is refused."""
    widths = {len(cells) for _, cells in table.head}
    if widths == {1}:
        return None
    if widths == {2}:
        cells = [cell for _, row in table.head for cell in row]
        if vertices is None or len(set(cells)) < len(cells):
            return None
    found = read_communities(table)
    assert found.ids is not None
    members, sizes = found.ids.codes, np.bincount(found.labels.codes)
    disjoint = len(found.ids.names) == len(members)
    if widths == {2}:
        if not (vertices is not None and disjoint and np.all(locate(vertices, found.ids.names) >= 0)):
            return None
        if np.any(locate(found.ids.names, vertices) < 0):
            return None
    elif not disjoint:
        leaders = members[np.cumsum(sizes) - sizes]
        n = len(found.ids.names if vertices is None else vertices)
        one_line_each = len(np.unique(leaders)) == len(leaders) > n / 2
        repeats_in_line = len(np.unique(found.labels.codes << 32 | members)) < len(members)
        if one_line_each or repeats_in_line or np.mean(sizes <= 2) > 0.8:
            raise _unclear(table, sizes)
    return found


def _unclear(table: TextTable, sizes: Array) -> InputError:
    advice = (
        f"Pass {option('partition_format', 'communities')} (one community a line), or else memberships (an id and all "
        "its communities), table (an id and labels in columns) or labels (one label a line)."
    )
    usual = int(np.bincount(sizes).argmax())
    odd = np.flatnonzero(sizes != usual)
    if len(odd):
        cause = f"This line has {counted(sizes[odd[0]], 'field')}, and most have {usual}. Mend it, or name the layout."
        return table.source.error(f"{cause} {advice}", table.line(int(odd[0])))
    cause = f"Each line has {usual} fields, and there is no header. For a table, pass {option('columns', str(usual))}."
    return table.source.error(f"{cause} {advice}")
