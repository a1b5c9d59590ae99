"""GraphML and GEXF, as a stream of Expat's events: no tree is built, and no entity is expanded or fetched."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

from cbval.io.listing import Listing
from cbval.io.records import ID_KEYS, Record, Records, Values
from cbval.io.rules import Rules
from cbval.io.runs import PHRASE, read_records
from cbval.io.source import Source, quoted
from cbval.io.words import is_number

#: How an edge or a graph says whether it is directed.
_DIRECTED = {
    "true": True,
    "1": True,
    "directed": True,
    "false": False,
    "0": False,
    "undirected": False,
    "mutual": False,
}
_BOOLEANS = {"1": "true", "true": "true", "0": "false", "false": "false"}
#: The elements that own the values inside them. A port's data is not its node's.
_OWNERS = ("node", "edge", "port")
#: The bytes that Expat gets at a time. With more, their records would pile up for the garbage collector.
_PIECE = 1 << 14


def read(source: Source, rules: Rules) -> Listing:
    parser = _XmlParser(source)
    read_records(parser)
    parser.feed("", final=True)
    if not parser.records.graphs:
        raise source.error("There is no <graph> element.")
    listing = parser.records.listing(rules)
    for title, values in listing.attributes.items():
        spelling = {value: _typed(value, parser.types.get(title)) for value in set(values) if value}
        values[:] = [value and spelling[value] for value in values]
    return listing


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _typed(value: str, kind: str | None) -> str:
    """One spelling for each value of a declared type, so that 1 and true are not two clusters."""
    if kind == "boolean":
        return _BOOLEANS.get(value.lower(), value)
    if kind in ("float", "double") and is_number(value) and "," not in value:
        return repr(float(value))
    return value


class _XmlParser:
    """A `RecordParser`. The formats differ only in how they declare attributes and attach their values."""

    _ATTRIBUTES = rf'(?: \w++="{PHRASE}"){{1,50}}+ ?'
    _CHILD = rf'<data key="{PHRASE}">{PHRASE}</data>|</?attvalues>|<attvalue for="{PHRASE}" value="{PHRASE}" ?/>'
    FLAT_RECORD = re.compile(rf"<(node|edge){_ATTRIBUTES}(?:/>|>(?:\s*+(?:{_CHILD})){{0,50}}+\s*+</\1>)\s*+", re.ASCII)
    VALUE = re.compile(rf'( (?:id|source|target|label|weight|value)="|">)({PHRASE})(?=["<])')

    def __init__(self, source: Source) -> None:
        self.source, self.records = source, Records(source)
        # A character for each byte. XML names its own encoding, unless the user knows better.
        self.text = (source.data if source.encoding else source.raw).decode("latin-1")
        self.place = 0
        self.types: dict[str, str] = {}
        self._expat = expat.ParserCreate("utf-8" if source.encoding else None)
        self._expat.buffer_text = True
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._start, self._end
        self._expat.EntityDeclHandler = self._expat.NotStandaloneHandler = self._refuse_entities
        # How far the file is ahead of what Expat has seen.
        self._skipped_bytes = self._skipped_lines = 0
        self._root = ""
        self._titles: dict[tuple[str, str], str] = {}
        self._domain = self._title = ""  # Of the attribute that is being declared or given.
        self._value: list[str] | None = None
        self._open: list[tuple[str, int, int, dict[str, str], Values]] = []
        self._ended: list[Record] = []

    def read(self, stop: int) -> Iterator[Record]:
        size = _PIECE
        while self.place < stop:
            start, self.place = self.place, min(self.place + size, stop)
            ended = self.feed(self.text[start : self.place])
            size = _PIECE if ended else 2 * size  # Expat reads an unfinished comment anew with each piece.
            yield from ended

    def read_copy(self, record: str) -> list[Record]:
        self._skipped_bytes -= len(record)
        return self.feed(record)

    def skip(self, length: int, lines: int) -> None:
        self.place += length
        self._skipped_bytes += length
        self._skipped_lines += lines

    def feed(self, text: str, *, final: bool = False) -> list[Record]:
        """The records that end in this text."""
        self._ended = []
        try:
            self._expat.Parse(text.encode("latin-1"), final)
        except expat.ExpatError as error:
            raise self.source.error(f"The XML is damaged: {expat.ErrorString(error.code)}.", self._line) from None
        except (LookupError, ValueError) as error:
            if type(error) not in (LookupError, ValueError):
                raise
            raise self.source.error(f"The XML cannot be decoded ({error}). Save it in UTF-8.", 1) from None
        return self._ended

    @property
    def _line(self) -> int:
        return self._expat.CurrentLineNumber + self._skipped_lines

    def _refuse_entities(self, *_: object) -> NoReturn:
        cause = "The XML declares an entity or refers to another file. Neither is read, since neither has a bound."
        raise self.source.error(cause, self._line)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if self._value is not None:  # Inside a value, such as yEd's drawing instructions.
            return
        given = {key: _clean(value) for key, value in attributes.items()}
        if not self._root:
            self._root = tag
            if tag not in ("graphml", "gexf"):
                raise self.source.error(f"This XML is neither GraphML nor GEXF: it begins {quoted(tag)}.", self._line)
        elif tag in _OWNERS:
            values = Values()
            if "weight" in given:
                values["weight"] = given["weight"]
            self._open.append((tag, self._expat.CurrentByteIndex + self._skipped_bytes, self._line, given, values))
        elif tag in ("data", "default"):
            if tag == "data":
                self._title = self._title_of(given.get("key", ""))
            self._value = []
            self._expat.CharacterDataHandler = self._value.append
        elif tag == "attvalue" and self._open:
            *_, values = self._open[-1]
            values.give(self._title_of(given.get("for", given.get("id", ""))), given.get("value", ""))
        elif tag == "attributes":
            self._domain = given.get("class", "node")
        elif tag in ("key", "attribute"):
            self._domain = given.get("for", "all") if tag == "key" else self._domain
            self._title = given.get("attr.name") or given.get("title") or given.get("id", "")
            self._titles[self._domain, given.get("id", "")] = self._title
            if self._domain != "edge":
                self.types[self._title] = given.get("attr.type", given.get("type", ""))
        elif tag == "graph" and not self._open:
            self.records.count_graph(self._line)
            default = given.get("defaultedgetype", "undirected" if self._root == "gexf" else "")
            self.records.directed = _DIRECTED.get(given.get("edgedefault", default))
            if given.get("mode") == "dynamic":
                self.source.note("The graph changes over time. Every vertex and edge is read, whenever it exists.")
        elif tag == "hyperedge":
            raise self.source.error("Hyperedges cannot be scored.", self._line)

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if self._value is not None:
            if tag not in ("data", "default"):
                return
            value = _clean("".join(self._value))
            self._value = self._expat.CharacterDataHandler = None
            if tag == "data" and self._open:
                *_, values = self._open[-1]
                values.give(self._title, value)
            if tag == "default" and self._domain in ("node", "all"):
                self.records.nodes.defaults[self._title] = value
            if tag == "default" and self._domain in ("edge", "all"):
                self.records.edges.defaults[self._title] = value
        elif tag in _OWNERS and self._open:
            _, start, line, given, values = self._open.pop()
            if "label" in given:
                values.setdefault("label", given["label"])
            if tag in ID_KEYS:
                ids = [given.get(key, "") for key in ID_KEYS[tag]]
                directed = _DIRECTED.get(given.get("directed", given.get("type", ""))) if tag == "edge" else None
                self._ended.append(Record(tag, start, line, ids, values, directed))

    def _title_of(self, key: str) -> str:
        kind = self._open[-1][0] if self._open else "graph"
        return self._titles.get((kind, key)) or self._titles.get(("all", key), key)
