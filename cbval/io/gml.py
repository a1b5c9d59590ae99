"""GML. NetworkX's reader refuses files that repeat an edge, as several of the best known do."""

import html
import re
from collections.abc import Iterator

from cbval.io.listing import Listing
from cbval.io.records import ID_KEYS, Record, Records, Values
from cbval.io.rules import Rules
from cbval.io.runs import PHRASE, WORD, read_records
from cbval.io.source import Source, quoted

_TOKEN = re.compile(r'([^\W\d][\w.-]*+)\s*+(?:(\[)|"([^"]*+)"|([^\s\[\]"]++))|(\])|#.*|([^\s\]]+)')
_ENTITY = re.compile(r"&#?\w{1,10};")


def read(source: Source, rules: Rules) -> Listing:
    parser = _GmlParser(source, source.data.decode())
    read_records(parser)
    if parser.open:
        kind, _, line, _ = parser.open[-1]
        raise source.error(f"The list {quoted(kind)} is never closed. Is the file cut short?", line)
    if not parser.records.graphs:
        raise source.error("There is no 'graph [', so this is not GML.")
    return parser.records.listing(rules)


class _GmlParser:
    """A `RecordParser`. Each ``open`` list has its key, its start, its line and the values of the list around it."""

    FLAT_RECORD = re.compile(rf'(?:node|edge)\s*+\[(?:\s++[A-Za-z]\w*+ (?:{WORD}|"{PHRASE}")){{1,50}}+\s*+\]\s*+')
    VALUE = re.compile(rf'(\w++ "?)((?<="){PHRASE}|{WORD})')

    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text, self.records = source, text, Records(source)
        self.place = 0
        self.open: list[tuple[str, int, int, Values]] = []
        self._values = Values()
        self._line, self._counted = 1, 0

    def read(self, stop: int) -> Iterator[Record]:
        for token in _TOKEN.finditer(self.text, self.place):
            if token.start() >= stop:
                break
            self.place = token.end()
            key, opening, string, bare, closing, stray = token.groups()
            if opening:
                self.open.append((key.lower(), token.start(), self._line_of(token), self._values))
                self._values = Values()
            elif key:
                kind = self.open[-1][0] if self.open else ""
                if key in self._values and key in ID_KEYS.get(kind, ()):
                    raise self.source.error(f"A second {key} stands in one {kind}.", self._line_of(token))
                self._values.give(key, bare or _ENTITY.sub(lambda entity: html.unescape(entity[0]), string).strip())
            elif closing and self.open:
                if record := self._close():
                    yield record
            elif closing or stray:
                cause = f"Expected a key and its value, but found {quoted(token[0])}."
                raise self.source.error(cause, self._line_of(token))
        self.place = max(self.place, stop)

    def read_copy(self, record: str) -> list[Record]:
        text = f"graph [ {record}"
        return list(_GmlParser(self.source, text).read(len(text)))

    def skip(self, length: int, lines: int) -> None:
        self._line += self.text.count("\n", self._counted, self.place) + lines
        self.place = self._counted = self.place + length

    def _line_of(self, token: re.Match[str]) -> int:
        self._line += self.text.count("\n", self._counted, token.start())
        self._counted = token.start()
        return self._line

    def _close(self) -> Record | None:
        values = self._values
        kind, start, line, self._values = self.open.pop()
        if kind in ID_KEYS:
            if len(self.open) != 1 or self.open[0][0] != "graph":
                raise self.source.error(f"This {kind} is not directly inside the graph.", line)
            return Record(kind, start, line, [values.pop(key, "") for key in ID_KEYS[kind]], values)
        if kind == "graph" and not self.open:
            self.records.count_graph(line)
            self.records.directed = values.get("directed") == "1"
        return None
