"""Lines that hold any count of numbers, as in METIS, Matrix Market and Pajek, through Arrow."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cbval.core.arrays import Bools, Floats, Ints, in_threads
from cbval.io.bulk import as_arrow, view
from cbval.io.source import Source, quoted
from cbval.io.words import is_number

_BLOCK = 1 << 20


class NumberLines(NamedTuple):
    """Each line that is no comment has its number in ``lines``, and ``counts`` of the ``numbers``, perhaps none."""

    lines: Ints
    counts: Ints
    numbers: Floats


def read_number_lines(source: Source, data: bytes, first_line: int, start: int = 0) -> NumberLines:
    """The lines of ``data`` from the byte ``start`` on. A comment begins with %, and any other word is refused."""
    try:
        comments, counts, numbers = zip(*in_threads(_parse, list(_blocks(data, start))), strict=True)
    except pa.ArrowInvalid:
        for line, text in enumerate(data[start:].split(b"\n"), first_line):
            for word in map(bytes.decode, [] if text.lstrip().startswith(b"%") else text.split()):
                if "," in word or not word.isascii() or not is_number(word):
                    raise source.error(f"Expected a number, but found {quoted(word)}.", line) from None
        raise
    kept = np.flatnonzero(~np.concatenate(comments))
    return NumberLines(first_line + kept, np.concatenate(counts)[kept], np.concatenate(numbers))


def are_vertices(numbers: Floats, n: int) -> Bools:
    """Which of the numbers are whole, and from 1 to n."""
    valid: Bools = (numbers >= 1) & (numbers <= n) & (numbers == np.floor(numbers))
    return valid


def _blocks(data: bytes, start: int) -> Iterator[memoryview]:
    """Whole lines, with no line feed after a block's last."""
    while (stop := data.find(b"\n", start + _BLOCK)) >= 0:
        yield memoryview(data)[start:stop]
        start = stop + 1
    yield memoryview(data)[start:]


def _parse(block: memoryview) -> tuple[Bools, Ints, Floats]:
    """Which lines are comments, the count of numbers on each line, and the numbers."""
    text = np.frombuffer(block, np.uint8)
    bounds = np.concatenate([[0], np.flatnonzero(text == ord("\n")), [len(text)]])
    lines = pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(block)])
    lines = pc.ascii_trim_whitespace(lines)
    comments = view(pc.starts_with(lines, "%").cast(pa.uint8()), np.bool_)
    filled = np.flatnonzero((view(pc.binary_length(lines), np.int64) > 0) & ~comments)
    words = pc.ascii_split_whitespace(lines if len(filled) == len(lines) else lines.take(as_arrow(filled)))
    counts = np.zeros(len(lines), np.int64)
    counts[filled] = np.diff(view(words, np.int32, extra=1))
    return comments, counts, view(words.flatten().cast(pa.float64()), np.float64)
