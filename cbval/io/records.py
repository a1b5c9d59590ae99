"""The nodes and edges of the formats that give each of them its ids and attributes: GML, GraphML and GEXF."""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from cbval.core import headings
from cbval.core.arrays import Bools, Floats, Ints, looked_up
from cbval.core.headings import plain_name
from cbval.core.keywords import option
from cbval.io.listing import Listing, find_name, usual_weight
from cbval.io.rules import Rules
from cbval.io.source import Source, counted, quoted
from cbval.io.words import distinct_names, mostly_numbers, parse_weights

#: The keys that hold the ids of each kind of record.
ID_KEYS = {"node": ("id",), "edge": ("source", "target")}


class Values(dict[str, str]):
    """The attributes of one node or edge. ``several`` names those that were given different values."""

    def __init__(self) -> None:
        self.several: set[str] = set()

    def give(self, name: str, value: str) -> None:
        if self.setdefault(name, value) != value:
            self.several.add(name)


class Record(NamedTuple):
    """A node or an edge. ``start`` is its place in the text, and ``ids`` has a value for each of its `ID_KEYS`."""

    kind: str
    start: int
    line: int
    ids: list[str]
    values: Values
    directed: bool | None = None


class _Columns:
    """All the records of one kind. ``ids`` holds their ids by number, and ``unsettled`` is as in a `Listing`."""

    def __init__(self, source: Source, kind: str) -> None:
        self.source, self.kind = source, kind
        self.lines = array("q")
        self.ids = [array("q") for _ in ID_KEYS[kind]]
        self.defaults: dict[str, str] = {}
        self.values: dict[str, list[str | None]] = defaultdict(list)
        self.unsettled: dict[str, int] = {}

    @property
    def names(self) -> list[str]:
        return list(self.defaults | self.values)

    def column(self, name: str) -> list[str | None]:
        """An attribute's value in each record so far, or None where it has none."""
        column = self.values[name]
        if absent := len(self.lines) - len(column):
            if len(self.values) * len(self.lines) > 10**7 + 10 * len(self.source.raw):
                raise self.source.error(f"There are too many different {self.kind} attributes: {len(self.values):,}.")
            column += [None] * absent
        return column


class Records:
    """Collects the records of a file, and makes a `Listing` of them."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.directed: bool | None = False
        self.graphs = 0
        self.nodes, self.edges = _Columns(source, "node"), _Columns(source, "edge")
        # Ids are numbered as they are met, since an edge may come before its nodes.
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._own_directions: dict[bool, list[int]] = defaultdict(list)

    def count_graph(self, line: int) -> None:
        self.graphs += 1
        if self.graphs > 1:
            raise self.source.error("A second graph begins. Give each graph its own file.", line)

    def add(self, record: Record) -> None:
        if not all(record.ids):
            absent = ID_KEYS[record.kind][record.ids.index("")]
            raise self.source.error(f"{'A node' if absent == 'id' else 'An edge'} has no {absent}.", record.line)
        columns = self.nodes if record.kind == "node" else self.edges
        for numbers, name in zip(columns.ids, record.ids, strict=True):
            numbers.append(self._numbers[name])
        for name, value in record.values.items():
            columns.column(name).append(value)
        for name in record.values.several:
            columns.unsettled.setdefault(name, record.line)
        if record.directed is not None:
            self._own_directions[record.directed].append(len(columns.lines))
        columns.lines.append(record.line)

    def add_run(self, model: Record, cells: Mapping[str, list[str]], lines: Ints) -> None:
        """Add a record like ``model`` for each of ``lines``. Its ids and values stand for columns of ``cells``."""
        columns = self.nodes if model.kind == "node" else self.edges
        for numbers, name in zip(columns.ids, model.ids, strict=True):
            numbers.frombytes(looked_up(cells[name], self._numbers).tobytes())
        for name, value in model.values.items():
            columns.column(name).extend(cells[value])
        if model.directed is not None:
            self._own_directions[model.directed] += range(len(columns.lines), len(columns.lines) + len(lines))
        columns.lines.frombytes(lines.tobytes())

    def listing(self, rules: Rules) -> Listing:
        nodes, names = self.nodes, list(self._numbers)
        (numbers,), end_numbers = np.array(nodes.ids), np.array(self.edges.ids)
        used, first_use = np.unique(numbers, return_index=True)
        vertex_of = np.full(len(names), -1)
        vertex_of[used] = first_use
        if len(again := np.flatnonzero(vertex_of[numbers] != np.arange(len(numbers)))):
            raise self.source.error(f"Two nodes have the id {quoted(names[numbers[again[0]]])}.", nodes.lines[again[0]])
        ends = vertex_of[end_numbers]
        if len(used) < len(names):
            edge, side = np.argwhere(ends.T < 0)[0]
            cause = f"An edge ends at {quoted(names[end_numbers[side, edge]])}, which is no node's id."
            raise self.source.error(cause, self.edges.lines[edge])
        ids = distinct_names([names[number] for number in numbers.tolist()])
        attributes = {name: nodes.column(name) for name in nodes.names}
        for name, default in nodes.defaults.items():
            attributes[name] = [default if value is None else value for value in attributes[name]]
        weights = None if rules.unweighted else self._weights(rules)
        return Listing(self.source, "listed", ids, ends, weights, self._arcs(), attributes, unsettled=nodes.unsettled)

    def _arcs(self) -> bool | Bools | None:
        if not self._own_directions:
            return self.directed
        arcs = np.full(len(self.edges.lines), bool(self.directed))
        for directed, edges in self._own_directions.items():
            arcs[edges] = directed
        return arcs

    def _weights(self, rules: Rules) -> Floats | None:
        edges, names = self.edges, self.edges.names
        if rules.weight is not None:
            name: str | None = find_name(self.source, "edge attribute", str(rules.weight), names)
        else:
            name = usual_weight(self.source, names, lambda name: mostly_numbers(self._sample(name)))
        if name is None:
            return None
        if name in edges.unsettled:
            cause = f"This edge has several values of {quoted(name)}. To ignore weights, pass {option('unweighted')}."
            raise self.source.error(cause, edges.unsettled[name])
        given, default = edges.column(name), edges.defaults.get(name, "1")
        if rules.weight is None:
            for other in names:
                if other != name and plain_name(other) in headings.WEIGHTS:
                    given = self._completed(given, name, other)
        words = [default if word is None else word for word in given]
        rest = f", and {default} for the {counted(given.count(None), 'edge')} without it" if words != given else ""
        self.source.note(f"Weights are the edge attribute {quoted(name)}{rest}.")
        return parse_weights(self.source, words, edges.lines.__getitem__)

    def _sample(self, name: str) -> list[str]:
        return [*islice(filter(None, self.edges.values[name]), 200), self.edges.defaults.get(name, "")]

    def _completed(self, given: list[str | None], name: str, other: str) -> list[str | None]:
        """The weights ``given`` under ``name``, and those that some edges have under another usual name."""
        pairs = list(zip(given, self.edges.column(other), strict=True))
        if plain_name(other) == plain_name(name):
            for line, (first, second) in zip(self.edges.lines, pairs, strict=True):
                if first is not None and second is not None and first.removesuffix(".0") != second.removesuffix(".0"):
                    cause = f"This edge has two weights. Pass {option('weight', name)} or {option('weight', other)}."
                    raise self.source.error(cause, line)
        completed = [second if first is None else first for first, second in pairs]
        if completed != given:
            self.source.note(f"An edge with no {quoted(name)} weighs its {quoted(other)}.")
        return completed
