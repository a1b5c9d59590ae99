"""Array types, and small array routines that the kernels share."""

import operator
import os
import struct
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cbval.core.errors import InputError

Array = NDArray[Any]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Other = TypeVar("Other")

#: Items per step of a long loop: few enough that the temporaries stay in cache.
CHUNK = 1 << 16


def chunks(stop: int, start: int = 0, size: int = CHUNK) -> Iterator[slice]:
    """Consecutive slices that cover ``start:stop``."""
    for first in range(start, stop, size):
        yield slice(first, min(first + size, stop))


def shares(length: int) -> list[slice]:
    """``0:length`` cut for threads. The cut ignores the core count, so sums round alike everywhere."""
    if length < 8 * CHUNK:
        return [slice(0, length)]
    count = 2 if length < 512 * CHUNK else 4
    return list(chunks(length, size=(length + count - 1) // count))


def in_threads(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """``[work(item) for item in items]``, on several cores: NumPy releases the GIL."""
    if len(items) < 2:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(len(items) - 1, os.cpu_count() or 1, 8)) as pool:
        try:
            rest = pool.map(work, items[1:])
        except RuntimeError as error:  # The system refused a thread, as it does under a tight 'ulimit -v'.
            raise MemoryError(str(error)) from None
        return [work(items[0]), *rest]


def together(first: Callable[[], Outcome], second: Callable[[], Other], *, items: int) -> tuple[Outcome, Other]:
    """The outcomes of two jobs, which run at once if they go through enough ``items`` to repay a thread."""
    if len(shares(items)) == 1:
        return first(), second()
    return tuple(in_threads(operator.call, [first, second]))  # type: ignore[return-value]


def each_chunk(work: Callable[[slice], object], length: int) -> None:
    """Call ``work`` on every chunk of ``0:length``, in threads."""
    in_threads(lambda share: [work(chunk) for chunk in chunks(share.stop, share.start)], shares(length))


def sort_in_threads(values: Array) -> None:
    """Sort in place: split at the median, then sort each half on a core of its own."""
    if len(shares(len(values))) == 1:
        values.sort()
        return
    middle = len(values) // 2
    values.partition(middle)
    in_threads(np.ndarray.sort, [values[:middle], values[middle:]])


def narrowest(largest: int) -> type[np.integer[Any]]:
    """The smallest integer type for 0..largest. Narrow lookup tables stay in cache."""
    if largest < 1 << 16:
        return np.uint8 if largest < 1 << 8 else np.uint16
    return np.int32 if largest < 1 << 31 else np.int64


def offsets(lengths: Array) -> Ints:
    """Where each of consecutive runs starts, followed by where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def ranges(starts: Array, lengths: Array) -> Ints:
    """The concatenation of ``range(start, start + length)`` for each start and length."""
    bounds = offsets(lengths)
    positions: Ints = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return positions


def balanced_chunks(costs: Array, size: int = CHUNK) -> list[slice]:
    """Consecutive slices of ``costs``, each of which sums to about ``size``, or is one costlier item."""
    spent = offsets(costs)
    cuts = [0, *np.searchsorted(spent, np.arange(size, spent[-1], size)).tolist(), len(costs)]
    return [slice(start, stop) for start, stop in pairwise(cuts) if start < stop]


def run_starts(values: Array) -> Bools:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def packed(values: Collection[int]) -> Ints:
    """Python's integers as a read-only array, in a third of NumPy's time. Anything else raises `struct.error`."""
    return np.frombuffer(struct.Struct(f"{len(values)}q").pack(*values), np.int64)


def looked_up(keys: Sequence[Any], numbers: Mapping[Any, int]) -> Ints:
    """The number of each key. itemgetter's tight loop lets the cache misses overlap, but it needs two keys."""
    return packed(operator.itemgetter(*keys)(numbers) if len(keys) > 1 else [numbers[key] for key in keys])


def extremes(values: Array) -> tuple[Any, Any]:
    """The least and the greatest of some values, or NaN if one is. ``min`` and ``max`` take longer to start."""
    return values.item(values.argmin()), values.item(values.argmax())


def real_numbers(name: str, values: ArrayLike) -> Floats:
    """A float copy of ``values``."""
    try:
        given = np.asarray(values)
        if given.dtype.kind == "c":
            raise TypeError("they are complex")
        # One text among them makes text of them all.
        return np.array(values if given.dtype.kind == "U" else given, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers: {error}.") from None


def non_negative(name: str, values: ArrayLike, *, at_most: float = np.inf) -> Floats:
    """A float copy of ``values``, all of them finite and within [0, at_most]."""
    numbers = real_numbers(name, values)
    limit = min(at_most, np.finfo(np.float64).max)
    if numbers.size and not (numbers.min() >= 0 and numbers.max() <= limit):
        where = np.argwhere(~((numbers >= 0) & (numbers <= limit)))[0].tolist()
        rule = "finite and non-negative" if at_most == np.inf else f"within [0, {at_most:g}]"
        place = f" at position {', '.join(map(str, where))}" if where else ""
        raise InputError(f"{name} must be {rule}, but found {numbers[tuple(where)]}{place}.")
    return numbers


def records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Columns of equal length as a dict for each row, with Python's own numbers."""
    values = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
