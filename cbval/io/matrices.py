"""Adjacency matrices: as tables of text, as Matrix Market files, and as the arrays of NumPy, SciPy and MATLAB."""

import re
from itertools import islice

import numpy as np

from cbval.core.adjacency import canonical_rows, is_symmetric
from cbval.core.arrays import Floats, Ints
from cbval.core.keywords import option
from cbval.io.listing import Listing, refuse_columns
from cbval.io.rules import Rules
from cbval.io.source import Source, counted, quoted
from cbval.io.table import HEAD, TextTable
from cbval.io.words import Coded, LineOf, Names, check_weights, is_number, mostly_numbers, parse_numbers, take

_BANNER = re.compile(rb"\s*%+MatrixMarket +matrix +(coordinate|array) +(\w{1,20}) +([\w-]+)", re.IGNORECASE)
#: Most of a matrix, which need not be parsed. The last is how numpy.savetxt writes it.
_ZEROS = frozenset({"0", "0.0", f"{0:.18e}"})


def _listing(source: Source, ids: Names | int, ends: Ints, values: Floats, rules: Rules, line_of: LineOf) -> Listing:
    """The entries that are not 0, as arcs. A matrix of 0 and 1 has no weights. ``ids`` may be just their number."""
    refuse_columns(source, rules)
    if not rules.unweighted or np.isnan(values).any():
        check_weights(source, values, line_of)
    if not (present := values != 0).all():
        ends, values = ends.compress(present, axis=1), values[present]
    weights = None if rules.unweighted or np.all(values == 1) else np.ascontiguousarray(values)
    if isinstance(ids, int):
        return Listing(source, "numbered", np.arange(1, ids + 1), ends, weights, format="matrix")
    return Listing(source, "listed", ids, ends, weights, format="matrix")


def read_array(source: Source, rules: Rules) -> Listing:
    import scipy.sparse

    matrix = source.matrix
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise source.error(f"An adjacency matrix must be square, not of shape {matrix.shape}.")
    n = source.declared_vertices(str(matrix.shape[0]), None)
    if isinstance(matrix, np.ndarray) and n == 2 and rules.format != "matrix":
        raise source.error(f"A 2 × 2 array may be two edges. If it is a matrix, pass {option('format', 'matrix')}.")
    try:
        if hasattr(matrix, "check_format"):  # SciPy's compiled code trusts the indices.
            matrix.check_format(full_check=True)
        rows = canonical_rows(matrix)
    except ValueError as error:
        raise source.error(f"The matrix cannot be read: {error}") from None
    if rows.dtype.kind == "c":
        raise source.error("A complex matrix is no adjacency matrix.")
    symmetric = rules.direction != "keep" and is_symmetric(rows)
    entries = scipy.sparse.triu(rows) if symmetric else rows.tocoo()
    ends = np.array([entries.row, entries.col], np.int64)
    listing = _listing(source, n, ends, entries.data.astype(float), rules, lambda entry: None)
    listing.arcs = not symmetric
    return listing


def read_market(source: Source, rules: Rules) -> Listing:
    """SciPy's reader would cut 2.5 to 2 in an "integer" file, and ignore weights in a pattern or the ,5 of 2,5."""
    from cbval.io.number_lines import are_vertices, read_number_lines

    banner = _BANNER.match(source.data)
    if banner is None:
        advice = f"For an edge list, pass {option('format', 'edges')}."
        raise source.error(f"Expected '%%MatrixMarket matrix coordinate'. {advice}", 1)
    layout, field, symmetry = (word.decode().lower() for word in banner.groups())
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise source.error(f"A {quoted(f'{field} {symmetry}')} matrix is no adjacency matrix.", 1)
    sparse = layout == "coordinate"
    rows = ((number, text.split()) for number, text in source.lines() if text.strip() and text.lstrip()[0] != "%")
    line, size = next(rows, (1, []))
    if len(size) != (3 if sparse else 2) or not all(word.isdecimal() for word in size):
        raise source.error(f"Expected the size of the matrix, but found {quoted(' '.join(size))}.", line)
    n = source.declared_vertices(size[0], line)
    if size[1] != size[0]:
        raise source.error(f"An adjacency matrix must be square, not {n:,} × {size[1][:30]}.", line)

    lines, counts, numbers = read_number_lines(source, source.data, line + 1, source.start_of(line + 1))
    width = 1 if not sparse else 2 if field == "pattern" else 3
    lines, counts = lines[counts > 0], counts[counts > 0]
    if (misfit := counts != width).any():
        cause = f"An entry of this {layout} {field} matrix has {counted(width, 'number')}, not {counts[misfit][0]}."
        raise source.error(cause, int(lines[misfit][0]))
    promised = float(size[2]) if sparse else n * n if symmetry == "general" else n * (n + 1) // 2
    if len(lines) != promised:
        cause = f"The header promises {promised:,.0f} entries, but there are {len(lines):,}. Is the file cut short?"
        raise source.error(cause, line)
    if sparse:
        columns = numbers.reshape(-1, width).T
        if not (valid := are_vertices(columns[0], n) & are_vertices(columns[1], n)).all():
            raise source.error(f"Expected a row and a column from 1 to {n:,}.", int(lines[valid.argmin()]))
        ends = columns[:2].astype(np.int64, order="C") - 1
        values = columns[2] if width == 3 else np.ones(len(lines))
    else:  # Column by column, and only the lower triangle of a symmetric matrix.
        column, row = np.divmod(np.arange(n * n), n) if symmetry == "general" else np.triu_indices(n)
        ends, values = np.array([row, column]), numbers
    listing = _listing(source, n, ends, values, rules, lambda entry: int(lines[entry]))
    listing.format, listing.arcs = "mtx", None if symmetry == "general" else False
    return listing


class _Grid:
    """A table as a matrix, perhaps with names above it and beside it. ``words`` are its entries that are not 0."""

    def __init__(self, table: TextTable, *, above: bool, beside: bool) -> None:
        self.source = table.source
        skip = 1 if beside else 0
        self.width = max(len(cells) for _, cells in table.head) - skip
        self.column_names = table.head[0][1][-self.width :] if above else []
        self.row_names: list[str] = []
        self.words: list[str] = []
        self.lines: list[int] = []
        columns = []
        for line, cells in islice(table.rows(), 1 if above else 0, None):
            if len(cells) != self.width + skip or not all(cells):
                raise self.source.error(f"A row of this matrix needs {self.width:,} numbers, with 0 for no edge.", line)
            self.row_names += cells[:skip]
            self.lines.append(line)
            filled = [column for column, word in enumerate(cells[skip:]) if word not in _ZEROS]
            self.words += [cells[column + skip] for column in filled]
            columns.append(np.array(filled, np.int64))
        if not columns or (above and len(self.column_names) != self.width):
            raise self.source.error("The matrix does not have a name for each column and rows below them.")
        self.row = np.repeat(np.arange(len(columns)), [len(each) for each in columns])
        self.column = np.concatenate(columns)

    def line_of(self, entry: int) -> int:
        return self.lines[int(self.row[entry])]

    def listing(self, names: list[str] | int, column: Ints, rules: Rules) -> Listing:
        ids: Names | int = names
        if isinstance(names, list):
            coded = Coded.of(names)
            if len(coded.names) < len(names):
                raise self.source.error(f"Two vertices are named {coded.name(int(np.bincount(coded.codes).argmax()))}.")
            ids = take(coded.names, coded.codes)
        values = parse_numbers(self.source, self.words, self.line_of)
        return _listing(self.source, ids, np.array([self.row, column]), values, rules, self.line_of)


def read_square(source: Source, rules: Rules) -> Listing:
    table = TextTable(source)
    sides = _named_sides(table)
    if sides is None:
        raise source.error(
            "An adjacency matrix must be square, with the same names on both sides. For rows and columns that are "
            f"different vertices, pass {option('format', 'incidence')}."
        )
    grid = _Grid(table, above=sides[0], beside=sides[1])
    column = grid.column
    if all(sides):
        column = np.array(_places(grid.column_names, grid.row_names))[column]
    return grid.listing(grid.row_names or grid.column_names or grid.width, column, rules)


def read_incidence(source: Source, rules: Rules) -> Listing:
    """A two-mode matrix. Unless both sides have names of their own, the rows are numbered and then the columns."""
    table = TextTable(source)
    if len(table.head) < 2:
        raise source.error("An incidence matrix needs several rows.")
    (_, first), *rest = table.head
    above = not all(map(is_number, first[1:] or first)) or not first[0]
    beside = not first[0] or len(first) < len(rest[0][1]) or not all(is_number(cells[0]) for _, cells in rest)
    grid = _Grid(table, above=above, beside=beside)
    height = len(grid.lines)
    named = above and beside and set(grid.row_names).isdisjoint(grid.column_names)
    names = grid.row_names + grid.column_names if named else height + grid.width
    listing = grid.listing(names, grid.column + height, rules)
    listing.format, listing.arcs = "incidence", False
    source.note(f"The {counted(height, 'row')} are the first vertices, and the columns are the rest.")
    return listing


def _named_sides(table: TextTable) -> tuple[bool, bool] | None:
    """Whether names stand above and beside a square matrix, or None if the table cannot be one."""
    width = max((len(cells) for _, cells in table.head), default=0)
    if not width or len(table.head) > width + 1:
        return None
    beside = [cells[0] for _, cells in islice(table.rows(), width + 2)]
    first = table.head[0][1]
    if len(beside) == width + 1:
        return (True, False) if _are_names(first) else None
    if len(beside) == width - 1:
        return (False, True) if _are_names(beside) else None
    if len(beside) != width:
        return None
    if len(first) == width and all(map(is_number, first)):
        return False, False
    above = first if len(first) < width else first[1:]
    return (True, True) if _places(above, beside[1:]) else None


def _places(above: list[str], beside: list[str]) -> list[int]:
    """The row of each column's name, or nothing if the two sides do not have the same names, case aside."""
    for spell in (str, str.casefold):
        row = {spell(name): place for place, name in enumerate(beside)}
        if sorted(map(spell, above)) == sorted(row):
            return [row[spell(name)] for name in above]
    return []


def _refuse_uneven_sides(table: TextTable) -> None:
    """Refuse a table whose header is mostly the names of its rows, but not quite."""
    above = {name for name in table.head[0][1][1:] if not is_number(name)}
    beside = set(table.sample(0)[1:])
    if len(above & beside) > max(len(above) / 2, 2) and above != beside and len(table.head) < HEAD:
        name = quoted(min(above ^ beside))
        raise table.source.error(f"A matrix needs the same names on both sides, but {name} is on only one.")


def _are_names(cells: list[str]) -> bool:
    """Distinct words or whole numbers."""
    return len(set(cells)) == len(cells) and all(cell.isdecimal() or not is_number(cell) for cell in cells)


def is_matrix(table: TextTable) -> bool:
    """Whether a table shows that it is an adjacency matrix, and not a few edges with as many columns."""
    sides = _named_sides(table)
    if sides != (True, True):
        _refuse_uneven_sides(table)
    if sides is None or len(table.head[-1][1]) < 3 or not mostly_numbers(table.head[-1][1][1:]):
        return False
    above, beside = sides
    rows = [cells[1:] if beside else cells for _, cells in table.head[1 if above else 0 :]]
    names = table.head[0][1] if above else [cells[0] for _, cells in table.head if beside]
    has_words = not all(is_number(name) for name in names if name)
    if above and beside and (has_words or len(rows) > 3):
        return True
    corner = [row[: min(len(rows), HEAD)] for row in rows]
    if len(corner) < 3 or not all(len(row) == len(corner) and all(map(is_number, row)) for row in corner):
        return False
    values = np.array([[word.replace(",", ".") for word in row] for row in corner], float)
    hollow, symmetric = not values.diagonal().any(), np.allclose(values, values.T, atol=0)
    if table.width > 3 or has_words or (hollow and symmetric):
        return bool(hollow or symmetric)
    if hollow or symmetric:
        raise table.source.error(
            f"This may be a matrix or weighted edges. Pass {option('format', 'matrix')} or {option('format', 'edges')}."
        )
    return False
