"""Reading a run of records that differ only in their values, which is what most of a program's output is.

No syntax is interpreted here. The format's parser reads the first record, which shows that the run is in no comment
or string. It then reads a copy with a token in each value's place, which shows what each place means. The records
that repeat the first letter for letter, but for plain words in those places, are cut into columns. The parser reads
all other text.
"""

import re
import secrets
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from cbval.io.records import Record, Records

#: Text that is itself in every format and encoding, with nothing to unescape, trim or normalise.
WORD = r"[0-9A-Za-z_.,:;'()+*/@%?!-]++"
PHRASE = rf"{WORD}(?: {WORD})*+"

#: A run with fewer records is not worth its search, and the next one is sought at least so many records further on.
SHORTEST_RUN, PAUSE = 100, 300
#: The characters that are cut up at a time, so that their pieces stay in cache.
_BLOCK = 1 << 16


class RecordParser(Protocol):
    """``place`` is how far it has read ``text``.

    ``FLAT_RECORD`` matches a record that has nothing but plain values in it, and the white space after it.
    ``VALUE`` matches one of those values as its second group, and what leads up to it as its first.
    """

    FLAT_RECORD: re.Pattern[str]
    VALUE: re.Pattern[str]
    text: str
    place: int
    records: Records

    def read(self, stop: int) -> Iterable[Record]:
        """The records that end between ``place`` and ``stop``."""

    def read_copy(self, record: str) -> list[Record]:
        """What a flat record, on one line, would give if it stood at ``place``."""

    def skip(self, length: int, lines: int) -> None:
        """Pass over text that has been read here."""


def read_records(parser: RecordParser) -> None:
    """Add all the records of the parser's text to its ``records``."""

    def read_to(stop: int) -> Record | None:
        record = None
        for record in parser.read(min(stop, len(parser.text))):
            parser.records.add(record)
        return record

    last_run = 0
    while first := parser.FLAT_RECORD.search(parser.text, parser.place):
        record, length = read_to(first.end()), 0
        if record is not None and record.start == first.start():
            length = _read_run(parser, first[0], record.line)
        if length >= SHORTEST_RUN:
            last_run = parser.place
        else:
            # The pauses double, since Expat reads an unfinished comment anew after each.
            read_to(parser.place + max(PAUSE * len(first[0]), first.start() - last_run))
    read_to(len(parser.text))


def _read_run(parser: RecordParser, first: str, line: int) -> int:
    """Read the records that follow ``first``, which began on ``line``, and are like it. Returns their number."""
    *pieces, closing = parser.VALUE.split(first)
    prefix = secrets.token_hex(8)
    tokens: list[str] = []
    copy = pattern = ""
    for before, lead in zip(pieces[0::3], pieces[1::3], strict=True):
        tokens.append(f"{prefix}.{len(tokens)}")
        copy += before + lead + tokens[-1]
        pattern += re.escape(before + lead) + f"({WORD if lead[-1].isspace() else PHRASE})"
    (model,) = parser.read_copy(" ".join((copy + closing).split()))
    if model.values.several or not set(tokens).issuperset([*model.ids, *model.values.values()]):
        return 0

    # The last group takes the rest of the block, from the first text that is unlike the others.
    alike = re.compile(pattern + re.escape(closing) + "|(.+)", re.DOTALL)
    stride, height = len(tokens) + 2, len(re.findall(r"\r\n?|\n", first))
    total = 0
    while block := parser.text[parser.place : parser.place + _BLOCK]:
        cells = alike.split(block)
        if rest := cells[-2] or "":
            del cells[-stride:]
        if not (count := len(cells) // stride):
            break
        columns = {token: cells[group::stride] for group, token in enumerate(tokens, 1)}
        parser.records.add_run(model, columns, line + height * (total + 1 + np.arange(count)))
        parser.skip(len(block) - len(rest), height * count)
        total += count
    return total
