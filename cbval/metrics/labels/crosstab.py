"""The pass over the items that every comparison metric rests on."""

import threading
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from cbval.core.arrays import CHUNK, Array, Ints, chunks, in_threads, narrowest, run_starts, shares
from cbval.core.partition import Partition
from cbval.metrics.graph.counts import lazy


class Cells(NamedTuple):
    """The cells that are not empty: the row and the column of each, and its number of items."""

    groups: tuple[Ints, Ints]
    counts: Ints


class Crosstab:
    """How many items have each pair of labels. Axis 0 has the rows, and axis 1 the columns."""

    def __init__(self, names: tuple[Sequence[Hashable], Sequence[Hashable]], cells: Cells) -> None:
        self.names, self.cells = names, cells

    def sizes(self, axis: int) -> Ints:
        sizes = np.zeros(len(self.names[axis]), np.int64)
        np.add.at(sizes, self.cells.groups[axis], self.cells.counts)
        return sizes

    def entries(self) -> Ints:
        """The counts of the cells, perhaps with those of empty ones."""
        return self.cells.counts


class _DenseCrosstab(Crosstab):
    """A table with no empty row or column. Listing its cells is slow, and the indices of pairs never ask for that."""

    def __init__(self, names: tuple[Sequence[Hashable], Sequence[Hashable]], table: Array) -> None:
        self.names, self.table = names, table

    @lazy
    def cells(self) -> Cells:
        keys = np.flatnonzero(self.table != 0)
        rows = keys // self.table.shape[1]
        return Cells((rows, keys - rows * self.table.shape[1]), self.table.take(keys).astype(np.int64))

    def sizes(self, axis: int) -> Ints:
        sizes: Ints = self.table.sum(axis=1 - axis, dtype=self.table.dtype).astype(np.int64)
        return sizes

    def entries(self) -> Ints:
        return self.table.astype(np.int64).ravel()


def crosstab(down: Partition, across: Partition) -> Crosstab:
    """Count the pairs of labels, in memory proportional to the items however large the table is."""
    names, height, width = (down.clusters, across.clusters), len(down.clusters), len(across.clusters)
    if height * width <= _most_cells(len(down.codes)) and (table := _dense(down.codes, across.codes)) is not None:
        return _DenseCrosstab(names, table[:height, :width])
    keys = np.multiply(down.codes, width, dtype=narrowest(max(height * width, 1 << 16)), casting="unsafe")
    np.add(keys, across.codes, out=keys, casting="unsafe")
    keys.sort()
    starts = run_starts(keys).nonzero()[0]
    groups = np.divmod(keys[starts].astype(np.int64, copy=False), width)
    return Crosstab(names, Cells(groups, np.diff(starts, append=len(keys))))


def integer_crosstab(down: Array, across: Array) -> Crosstab | None:
    """`crosstab` straight from integer labels, or None if they spread too widely for a dense table."""
    # Noise is often labelled -1. It shows in the first items, which spares a pass to find the true minimum.
    top, left = (min(int(labels[:CHUNK].min()), 0) for labels in (down, across))
    table = _dense(down, across, top, left)
    if table is None:
        return None
    rows, columns = (np.flatnonzero(table.max(axis=axis)) for axis in (1, 0))
    if (rows[-1] + 1, columns[-1] + 1) == (len(rows), len(columns)):
        table = table[: len(rows), : len(columns)]
    else:
        table = table[rows].take(columns, axis=1)
    return _DenseCrosstab(((rows + top).tolist(), (columns + left).tolist()), table)


def _most_cells(n: int) -> int:
    return max(n, 1024)


def _dense(down: Array, across: Array, top: int = 0, left: int = 0, *, narrow: bool = True) -> Array | None:
    """The table whose first cell has the labels ``top`` and ``left``. Its sides double as labels come in.

    A large table is slow once it outgrows the cache. So the threads share one of each shape, and if ``narrow``, it
    has 16-bit cells. Should one of those overflow, the total shows it, and the items are counted again.
    """
    kind, most = narrowest(max(len(down), 1 << 16)), _most_cells(len(down))
    tables: dict[tuple[int, int], Array] = {}
    lock = threading.Lock()

    def count(share: slice) -> bool:
        height = width = 1
        for chunk in chunks(share.stop, share.start, 2 * CHUNK):
            rows, columns = _from(top, down[chunk]), _from(left, across[chunk])
            # One reduction gives both the sign of the least label and the bits of the greatest.
            row_bits, column_bits = int(np.bitwise_or.reduce(rows)), int(np.bitwise_or.reduce(columns))
            height, width = max(height, 1 << row_bits.bit_length()), max(width, 1 << column_bits.bit_length())
            if min(row_bits, column_bits) < 0 or height * width > most:
                return False
            keys = rows << (width.bit_length() - 1)
            keys |= columns
            with lock:
                if (height, width) not in tables:
                    large = height * width > 4 * CHUNK
                    tables[height, width] = np.zeros(height * width, np.uint16 if narrow and large else kind)
                table = tables[height, width]
                np.add.at(table, keys, table.dtype.type(1))
        return True

    if not all(in_threads(count, shares(len(down)))):
        return None
    shape = max(height for height, _ in tables), max(width for _, width in tables)
    if shape[0] * shape[1] > most:
        return None
    whole = np.zeros(shape, kind)
    for (height, width), table in tables.items():
        whole[:height, :width] += table.reshape(height, width)
    return whole if whole.sum(dtype=kind) == len(down) else _dense(down, across, top, left, narrow=False)


def _from(origin: int, labels: Array) -> Ints:
    wide: Ints = labels.astype(np.int64, copy=False)
    return wide - origin if origin else wide
