"""Pajek networks (.net), partitions (.clu) and projects (.paj)."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cbval.core.arrays import Floats, Ints
from cbval.io.listing import Listing, refuse_columns
from cbval.io.rules import Rules
from cbval.io.source import Source, counted, quoted
from cbval.io.table import split_words
from cbval.io.words import is_number, parse_weights, valid_weights

_OBJECTS = ("network", "partition", "vector", "permutation", "cluster", "hierarchy")
_LINKS = ("arcs", "edges", "links", "arcslist", "edgeslist", "matrix")

#: An edge's line, its ends and its weight.
_Link = tuple[int, int, int, str | None]


@dataclass
class _PajekSection:
    keyword: str
    arguments: list[str]
    line: int
    body: str = ""

    @cached_property
    def rows(self) -> list[tuple[int, str]]:
        lines = enumerate(map(str.strip, self.body.split("\n")), self.line)
        return [(line, text) for line, text in lines if text and text[0] not in "%#"]

    def cells(self) -> Iterator[tuple[int, list[str]]]:
        return ((line, split_words(text)) for line, text in self.rows)


def _objects(source: Source, unnamed: str) -> list[list[_PajekSection]]:
    """The networks, partitions and so on of a file, each as its sections. The first may be ``unnamed``."""
    preamble, *parts = re.split(r"\n[ \t]*+\*(.*)", "\n" + source.data.decode())
    for line, text in _PajekSection("", [], 0, preamble).rows:
        if all(map(is_number, text.split())):  # Words are a title, but numbers may be data.
            raise source.error(f"Expected *Vertices, but found {quoted(text)}.", line)
        source.note("The text above the first section is read as a title.")
    objects: list[list[_PajekSection]] = []
    line = preamble.count("\n") + 1
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        keyword, *arguments = split_words(heading) or [""]
        section = _PajekSection(keyword.lower(), arguments, line, body)
        if section.keyword in _OBJECTS:
            objects.append([])
        elif section.keyword not in ("vertices", *_LINKS):
            raise source.error(f"Pajek has no section {quoted('*' + keyword)}.", line)
        elif not objects:
            objects.append([_PajekSection(unnamed, [], line)])
        objects[-1].append(section)
        line += body.count("\n") + 1
    return objects


def _vertices(source: Source, sections: list[_PajekSection]) -> tuple[int, _PajekSection]:
    if len(sections) < 2 or sections[1].keyword != "vertices" or sections[0].rows:
        raise source.error("*Vertices and their number must come first.", sections[0].line)
    vertices = sections[1]
    count = vertices.arguments[0] if vertices.arguments else str(len(vertices.rows))  # Infomap needs no number.
    return source.declared_vertices(count, vertices.line), vertices


def _by_name(objects: list[list[_PajekSection]], keyword: str) -> dict[str, list[_PajekSection]]:
    """The networks or the partitions. A name that comes again gets a number."""
    found: dict[str, list[_PajekSection]] = {}
    for sections in objects:
        if sections[0].keyword == keyword:
            name = " ".join(sections[0].arguments).removesuffix(".clu") or keyword
            found[f"{name} ({len(found) + 1})" if name in found else name] = sections
    return found


def _clusters(source: Source, partition: list[_PajekSection]) -> list[str]:
    n, section = _vertices(source, partition)
    if len(partition) > 2:
        raise source.error("This is a network, not a partition.", partition[2].line)
    for line, text in section.rows:
        if not text.removeprefix("-").isdecimal():
            raise source.error(f"Expected the number of a cluster, but found {quoted(text)}.", line)
    if len(section.rows) != n:
        raise source.error(f"The partition should have {n:,} labels, but has {len(section.rows):,}.", section.line)
    return [text for _, text in section.rows]


def read_partitions(source: Source) -> dict[str, list[str]]:
    found = _by_name(_objects(source, "partition"), "partition")
    if not found:
        raise source.error("There is no partition in this Pajek file.")
    names = list(found) if source.part is None else [source.choose("partition", list(found))]
    return {name: _clusters(source, found[name]) for name in names}


def read(source: Source, rules: Rules) -> Listing:
    refuse_columns(source, rules)
    objects = _objects(source, "network")
    networks = _by_name(objects, "network")
    network = networks[source.choose("network", list(networks))] if networks else []
    if len(network) < 3:
        raise source.error("There is no *Edges, *Arcs or *Matrix section. Is the file cut short, or a partition?")
    n, vertices = _vertices(source, network)
    links = _LinkReader(source, n, vertices, rules)
    parts = [links.read(section) for section in network[2:]]
    ends = np.ascontiguousarray(np.concatenate([pairs for pairs, _ in parts]).T)
    weights = None
    if any(given is not None for _, given in parts):
        weights = np.concatenate([np.ones(len(pairs)) if given is None else given for pairs, given in parts])
    directed = [links.are_arcs(section) for section in network[2:]]
    arcs = np.repeat([each is not False for each in directed], [len(pairs) for pairs, _ in parts])
    listing = Listing(source, "numbered", np.arange(1, n + 1), ends, weights, None if set(directed) == {None} else arcs)
    labels: dict[int, str | None] = {}
    for line, cells in vertices.cells():
        if (vertex := links.vertex(cells[0], line)) in labels:
            raise source.error(f"Vertex {vertex + 1} is listed twice.", line)
        labels[vertex] = cells[1] if len(cells) > 1 else None
    if any(labels.values()):
        listing.attributes["label"] = list(map(labels.get, range(n)))
    for name, partition in _by_name(objects, "partition").items():
        clusters = _clusters(source, partition)
        if len(clusters) == n:
            listing.attributes[name] = list(clusters)
            listing.partitions.append(name)
        else:
            source.note(f"The partition {quoted(name)} is left out: it has {counted(len(clusters), 'label')}.")
    return listing


class _LinkReader:
    """Reads a network's sections of links."""

    def __init__(self, source: Source, n: int, vertices: _PajekSection, rules: Rules) -> None:
        self.source, self.n, self.weighted = source, n, not rules.unweighted
        # The matrix of a two-mode network has a row for each vertex of one mode, and a column for each of the other.
        two_mode = len(vertices.arguments) > 1
        self.first_mode = source.declared_vertices(vertices.arguments[1], vertices.line) if two_mode else 0

    def vertex(self, word: str, line: int) -> int:
        if not (word.isdecimal() and len(word) < 19 and 1 <= (number := int(word)) <= self.n):
            raise self.source.error(f"Expected a vertex from 1 to {self.n:,}, but found {quoted(word)}.", line)
        return number - 1

    def are_arcs(self, section: _PajekSection) -> bool | None:
        """None for a square matrix and for Infomap's links, which may be either."""
        if section.keyword == "links" or (section.keyword == "matrix" and not self.first_mode):
            return None
        return section.keyword.startswith("arcs")

    def read(self, section: _PajekSection) -> tuple[Ints, Floats | None]:
        """The (m, 2) ends of a section's edges, and their weights."""
        if section.keyword == "vertices":
            raise self.source.error("*Vertices is given twice.", section.line)
        if section.keyword in ("arcs", "edges", "links") and (regular := self._regular(section.body)):
            return regular
        links = list(self._matrix(section) if section.keyword == "matrix" else self._listed(section))
        ends = np.array([link[1:3] for link in links], np.int64).reshape(-1, 2)
        if not self.weighted or all(link[3] is None for link in links):
            return ends, None
        words = [link[3] or "1" for link in links]
        weights = parse_weights(self.source, words, lambda place: links[place][0])
        return ends, None if section.keyword == "matrix" and np.all(weights == 1) else weights

    def _regular(self, body: str) -> tuple[Ints, Floats | None] | None:
        """A section that is just columns of valid numbers, which NumPy reads many times faster."""
        first_row = body[:200].lstrip().partition("\n")[0].split()
        if len(first_row) not in (2, 3) or not first_row[0].isdecimal():
            return None
        layout = np.dtype([("ends", np.int64, 2), ("weights", np.float64, (len(first_row) - 2,))])
        try:
            rows = np.loadtxt(io.BytesIO(body.encode()), layout, comments="%", ndmin=1, encoding="utf-8")
        except ValueError:
            return None
        ends, weights = rows["ends"] - 1, rows["weights"].ravel()
        if ends.min() < 0 or ends.max() >= self.n or not valid_weights(weights).all():
            return None
        return ends, weights if self.weighted and len(weights) else None

    def _listed(self, section: _PajekSection) -> Iterator[_Link]:
        for line, cells in section.cells():
            start = self.vertex(cells[0], line)
            if section.keyword.endswith("list"):
                yield from ((line, start, self.vertex(word, line), None) for word in cells[1:])
            elif len(cells) < 2:
                raise self.source.error("An edge needs two vertices, but one is missing.", line)
            else:
                # Drawing options, such as "c Blue", come in pairs and may stand where the weight would.
                has_weight = len(cells) == 3 or (len(cells) > 3 and not cells[2].isalpha())
                yield line, start, self.vertex(cells[1], line), cells[2] if has_weight else None

    def _matrix(self, section: _PajekSection) -> Iterator[_Link]:
        if self.first_mode >= max(self.n, 1):
            raise self.source.error("The first mode must have fewer vertices than the network.", section.line)
        rows, columns = self.first_mode or self.n, self.n - self.first_mode
        if (count := sum(len(words) for _, words in section.cells())) != rows * columns:
            cause = f"The matrix should have {rows:,} × {columns:,} entries, but has {count:,}."
            raise self.source.error(cause, section.line)
        for place, (line, word) in enumerate((line, word) for line, words in section.cells() for word in words):
            if word.strip("0."):
                yield line, place // columns, self.first_mode + place % columns, word
