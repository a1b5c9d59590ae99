"""Large regular tables, through Arrow. Anything irregular is left to `TextTable`, which can name the line."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cbval.core.arrays import Array, Floats, in_threads, offsets
from cbval.io.words import Coded, valid_weights

# Comments, empty cells and stray quotes, among names joined by NUL.
_IRREGULAR = re.compile(r'\0[\0#%]|["\n]')


def read_regular(
    body: bytes, delimiter: str | None, width: int, groups: Sequence[Sequence[int]], weight: int | None
) -> tuple[list[Coded], Floats | None] | None:
    """What `TextTable.read` returns, or None if the rows are not all alike."""
    try:
        columns = _columns(body, delimiter, width)
        if columns is None:
            return None
        weights = None
        if weight is not None:
            weights = _joined(columns[weight].chunks, pa.float64(), np.float64)
            if not valid_weights(weights).all():
                return None
        coded = _coded_groups(columns, groups)
    except pa.ArrowInvalid:
        return None
    # Arrow would keep the memory of the text, which is twice the size of the file.
    del columns
    pa.default_memory_pool().release_unused()
    regular = [each for each in coded if each is not None]
    return (regular, weights) if len(regular) == len(groups) else None


def _columns(body: bytes, delimiter: str | None, width: int) -> list[Any] | None:
    if delimiter == "\n":
        return None
    # Inside quotes, a line that begins with # is no comment.
    has_comments = (b"#" in body or b"%" in body) and b'"' not in body
    data = re.sub(rb"\n[#%] .*", b"", body) if has_comments else body
    has_spaces, has_tabs, has_quotes = (each in data for each in (b" ", b"\t", b'"'))
    mark = delimiter or ("\t" if has_tabs and not has_spaces else " ")
    if delimiter is None and has_spaces and has_tabs:
        if has_quotes:
            return None
        data = data.replace(b"\t", b" ")
    sample = b"\n" + data[: 1 << 16]
    if delimiter is None and not has_quotes and (b"  " in sample or b"\n " in sample):
        data = _without_padding(data)
    tail = data[-4096:]
    stop = data.find(b"\n", len(data) - len(tail) + len(tail.rstrip(b" \t\n,;"))) + 1 or len(data)  # No blank rows.
    first_row = data[: data.find(b"\n")]
    count = first_row.count(mark.encode()) + 1 if first_row.endswith(mark.encode()) else width
    names = list(map(str, range(max(count, width))))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[:stop]),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
        pyarrow.csv.ParseOptions(delimiter=mark, newlines_in_values=has_quotes),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    columns = table.columns
    if (delimiter is not None and (has_spaces or has_tabs)) or has_quotes or not data.isascii():
        columns = in_threads(pc.utf8_trim_whitespace, columns)
    if any(pc.max(pc.binary_length(extra)).as_py() for extra in columns[width:]):
        return None
    if any(np.isin(_first_bytes(chunk), list(b"#%")).any() for chunk in columns[0].chunks):
        return None
    return list(columns)


def _without_padding(data: bytes) -> bytes:
    """Aligned columns with a single space between them."""
    text = np.frombuffer(data, np.uint8)
    padding = text == ord(" ")
    padding[1:] &= padding[:-1] | (text[:-1] == ord("\n"))
    return bytes(text[~padding])


def view(chunk: Any, dtype: type[np.generic], extra: int = 0) -> Array:
    """A chunk's values or offsets. Arrow's own conversion imports pandas, which takes longer than most reads."""
    return np.frombuffer(chunk.buffers()[1], dtype, len(chunk) + extra, chunk.offset * np.dtype(dtype).itemsize)


def as_arrow(column: Array) -> Any:
    """The reverse of `view`."""
    buffer = pa.py_buffer(np.ascontiguousarray(column))
    return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), [None, buffer])


def _first_bytes(chunk: Any) -> Array:
    text = np.frombuffer(chunk.buffers()[2] or b"\0", np.uint8)
    return text.take(view(chunk, np.int32), mode="clip")


def _joined(chunks: Sequence[Any], arrow_type: Any, dtype: type[np.generic]) -> Array:
    bounds = offsets(np.array([len(chunk) for chunk in chunks]))
    values = np.empty(bounds[-1], dtype)

    def fill(place: int) -> None:
        values[bounds[place] : bounds[place + 1]] = view(chunks[place].cast(arrow_type), dtype)

    in_threads(fill, range(len(chunks)))
    return values


def _plain_digits(chunk: Any) -> bool:
    """Whether a cast to integers would lose nothing, as it would from 007 or 0x1f."""
    first, lengths = _first_bytes(chunk), np.diff(view(chunk, np.int32, extra=1))
    return bool(np.all((first <= ord("9")) & ((first > ord("0")) | (lengths == 1)) & (lengths <= 18)))


def _coded_groups(columns: list[Any], groups: Sequence[Sequence[int]]) -> list[Coded | None]:
    return [_coded([chunk for column in group for chunk in columns[column].chunks]) for group in groups]


def _coded(chunks: list[Any]) -> Coded | None:
    chunks = [chunk for chunk in chunks if len(chunk)]
    if all(in_threads(_plain_digits, chunks)):
        try:
            numbers = _joined(chunks, pa.int64(), np.int64)
        except pa.ArrowInvalid:
            pass
        else:
            return _coded_integers(numbers)
    codes, dictionary = _encoded(pa.chunked_array(chunks))
    words = dictionary.to_pylist()
    return None if _IRREGULAR.search("\0".join(["", *words, ""])) else Coded.from_words(codes, words)


def _coded_integers(numbers: Array) -> Coded:
    largest = int(numbers.max())
    if largest > 4 * len(numbers):
        codes, dictionary = _encoded(pa.chunked_array([as_arrow(numbers)]))
        return Coded.from_integers(codes, view(dictionary, np.int64))
    used = np.zeros(largest + 1, bool)
    used[numbers] = True
    names = used.nonzero()[0]
    if len(names) <= largest - names[0]:
        return Coded((np.cumsum(used, dtype=np.int32) - 1)[numbers], names)
    numbers -= names[0]
    return Coded(numbers, names)


def _encoded(column: Any) -> tuple[Array, Any]:
    chunks = column.dictionary_encode().chunks
    return np.concatenate([view(chunk.indices, np.int32) for chunk in chunks]), chunks[-1].dictionary
