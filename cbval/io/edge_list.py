"""Edge lists: two ids a line, perhaps with a weight, a header, or NetworkX's dictionary of attributes."""

import re
from dataclasses import dataclass

import numpy as np

from cbval.core import headings
from cbval.core.headings import SURE_ENDS, named_ends
from cbval.core.keywords import option
from cbval.io import matrices
from cbval.io.listing import Listing, usual_weight
from cbval.io.rules import Rules, header_advice
from cbval.io.source import Source, counted, quoted
from cbval.io.table import TextTable
from cbval.io.words import Coded, Doubt, doubtful_names, is_number, mostly_numbers, resembles

_SNAP_COUNTS = re.compile(r"Nodes: *(\d+),?\s+Edges: *(\d{1,18})\b", re.IGNORECASE)
_KONECT = re.compile(r"% *(sym|asym|bip)\b.*(?:\n% *(\d{1,18}) +(\d+) +(\d+)$)?", re.MULTILINE)
_OWN = re.compile(r"# cbval edge list, format \d+(; weighted)?(; directed)?")
_DICTIONARY = re.compile(rb"[ \t,;]\{(?:'.*)?\} *$", re.MULTILINE)


@dataclass
class _Banner:
    """What the comments above the edges say, in the forms of SNAP, KONECT and cbval itself."""

    vertices: int | None = None
    edges: int | None = None
    arcs: bool | None = None
    #: The sizes of the two sides, if each is numbered from 1. They are 0 if the file does not state them.
    sides: tuple[int, int] | None = None
    fixes_columns: bool = False
    own: bool = False
    multiplicities: bool = False


def _banner(table: TextTable) -> _Banner:
    banner, text, count = _Banner(), "\n".join(table.comments), table.source.declared_vertices
    if counts := _SNAP_COUNTS.search(text):
        banner.vertices, banner.edges = count(counts[1], None), int(counts[2])
    if "# Undirected graph" in text:
        banner.arcs = False
    if konect := _KONECT.match(text):
        kind, edges, left, right = konect.groups()
        banner.edges, banner.arcs, banner.fixes_columns = int(edges) if edges else None, kind == "asym", True
        banner.sides = (count(left or "0", 2), count(right or "0", 2)) if kind == "bip" else None
    if counts and (own := _OWN.search(text)):
        banner.arcs, banner.fixes_columns, banner.own, banner.multiplicities = bool(own[2]), True, True, not own[1]
    return banner


def read(source: Source, rules: Rules) -> Listing:
    has_dictionaries = _flatten_dictionaries(source, rules)
    table = TextTable(source)
    if table.drop_terminators():
        table = TextTable(source)
    banner = _banner(table)
    if not table.head:
        if banner.vertices is None:
            raise source.error("There are no edges: every line is a comment.")
        return _with_banner(Listing(source, "implied", np.empty(0, np.int64), np.empty((2, 0), np.int64)), banner)

    known_columns = banner.fixes_columns or has_dictionaries
    told = rules.format or rules.ends or rules.weight is not None or named_ends(table.head[0][1], SURE_ENDS)
    if not known_columns and not told and matrices.is_matrix(table):
        return matrices.read_square(source, rules)
    _settle_header(table, rules)
    ends = _end_columns(table, rules)
    if has_dictionaries or (banner.fixes_columns and rules.weight is None and not rules.unweighted):
        weight = 2 if table.width > 2 else None
    else:
        weight = _weight_column(table, ends, rules)
    # With no header, lines that have no weight may stand among those that do.
    some_weights = table.header is None and ends == (0, 1) and table.width <= 3
    some_weights = some_weights and (table.width == 2 or str(rules.weight) == "3")
    (coded,), weights = table.read([ends], 2 if some_weights else weight, some_weights=some_weights)
    if rules.unweighted:
        weights = None

    pairs = coded.codes.astype(np.int64, copy=False).reshape(2, -1)
    listing = Listing(source, "implied", coded.names, pairs, weights, arcs=banner.arcs)
    listing.doubts = _check_ids(table, coded, ends, rules)
    if table.header is None and not known_columns:
        _check_bare_columns(table, listing, rules)
    if weights is not None and not has_dictionaries:
        rest = ", and 1 on any line without it" if some_weights else ""
        source.note(f"Weights are {table.title(2 if weight is None else weight)}{rest}.")
    if rules.direction != "drop" and "type" in (names := [name.lower() for name in table.header or ()]):
        (types,), _ = table.read([[names.index("type")]])  # Gephi's Directed or Undirected.
        listing.arcs = np.array([str(name).lower() != "undirected" for name in types.names])[types.codes]
    return _with_banner(listing, banner)


def _flatten_dictionaries(source: Source, rules: Rules) -> bool:
    """Rewrite NetworkX's ``a b {'weight': 2}`` as ``a b 2``. The dictionaries are never evaluated."""
    first = re.search(rb"^[^#%\s].*", source.data, re.MULTILINE)
    if not first or not first[0].rstrip().endswith(b"}") or not _DICTIONARY.search(first[0][:4096].rstrip()):
        return False
    name = None if rules.weight is None else str(rules.weight)
    if name is None and not rules.unweighted:
        numeric = dict.fromkeys(re.findall(rb"[{ ]'([^'\n]{1,100})': (?:np\.\w{1,9}\()?'?[-\d]", source.data))
        name = usual_weight(source, [key.decode() for key in numeric], lambda key: True)
    key = f"'{name}': ".encode()
    if name is not None:
        if key not in source.data:
            raise source.error(f"No edge has the attribute {quoted(name)}.")
        source.note(f"Weights are the edge attribute {quoted(name)}, and 1 for any edge without it.")
    value = re.compile(re.escape(key) + rb"(?:np\.\w+\()?'?([^,)}']*)")

    def flatten(rest: re.Match[bytes]) -> bytes:
        if not rest[0].rstrip().endswith(b"}"):
            return rest[0]
        if name is None:
            return b""
        found = value.search(rest[0])
        return rest[0][:1] + (found[1] if found else b"1")

    data = source.data.replace(b" {}\n", b"\n") if name is None else source.data
    source.data = re.sub(rb"[ \t,;]\{['}].*", flatten, data)
    return True


def _settle_header(table: TextTable, rules: Rules) -> None:
    asked = {str(name) for name in (*(rules.ends or ()), rules.weight) if name and not str(name).isdecimal()}
    stated = table.source.has_header if rules.header is None else rules.header
    first, commented = table.head[0][1], table.commented_header()
    if stated or (stated is None and (not asked.isdisjoint(first) or _has_header(table))):
        # A line of sizes, or pandas' 0,1, names nothing.
        table.take_header(keep=not all(map(is_number, first)))
    elif stated is None and commented:
        wide_table = rules.ends is not None and table.delimiter is not None and table.width > 3
        if wide_table or named_ends(commented) or not asked.isdisjoint(commented):
            table.take_commented_header()


def _has_header(table: TextTable) -> bool:
    (_, first), *rest = table.head
    if named_ends(first, SURE_ENDS):
        return True
    table.refuse_title(lambda cells: named_ends(cells, SURE_ENDS) is not None)
    if not first[0]:  # The index column of pandas and R has no heading.
        return len(first) > 2
    # v1 and v2 head the columns of a file, unless v3 is a vertex.
    if resembles(first[:2], (cell for _, cells in rest for cell in cells[:2])):
        return False
    numeric = table.numeric_below_text()
    if numeric in ([0], [1]) and any(map(is_number, first[:2])):
        return False
    return bool(numeric or named_ends(first))


def _end_columns(table: TextTable, rules: Rules) -> tuple[int, int]:
    source, (line, first) = table.source, table.head[0]
    if table.width < 2:
        raise source.error(f"An edge needs two vertices, but the line has only {quoted(first[0])}.", line)
    ends: tuple[int, int] | None
    if rules.ends is not None:
        ends = table.column(rules.ends[0]), table.column(rules.ends[1])
        if ends[0] == ends[1]:
            raise source.error(f"Both ends of the edges are {table.title(ends[0])}.")
    elif table.header is not None:
        weight = None if rules.weight is None else table.column(rules.weight)
        header = ["weight" if place == weight else name for place, name in enumerate(table.header)]
        ends = headings.end_columns(header, table.sample)
    else:
        ends = (0, 1) if _first_two_are_ends(table, rules) else None
    if ends is None:
        names = table.commented_header() if table.header is None else table.header
        columns = f" The columns are {', '.join(map(quoted, names[:20]))}." if names else ""
        raise source.error(
            f"It is unclear which columns hold the ends of the edges.{columns} Pass {option('ends', ...)} with "
            f"their two names, or numbers from 1. For a matrix, pass {option('format', 'matrix')}, or "
            f"{option('format', 'incidence')} if its rows and columns are different vertices."
        )
    if table.header is not None or ends != (0, 1):
        source.note(f"Edges join {table.title(ends[0])} and {table.title(ends[1])}.")
    return ends


def _first_two_are_ends(table: TextTable, rules: Rules) -> bool:
    """Not if the first numbers the rows, or if one holds words of its own, such as types, and others share values."""
    if table.width == 2:
        return True
    first, second, third = (table.sample(column) for column in range(3))
    if len(first) > 4 and all(cell.isdecimal() and len(cell) < 19 for cell in first):
        counts_rows = np.all(np.diff(np.array(list(map(int, first)))) == 1)
        # A path or a ring may be listed in the order of its vertices.
        if counts_rows and len(set(second)) < len(second) and str(rules.weight) != "3":
            return table.width == 3 and not all(cell.isdecimal() or not is_number(cell) for cell in third)
    columns = [column for column in range(min(table.width, 50)) if str(column + 1) != str(rules.weight)]
    shared = headings.sharing_values(columns, table.sample)
    return (0, 1) in shared or not shared or (mostly_numbers(first) and mostly_numbers(second))


def _weight_column(table: TextTable, ends: tuple[int, int], rules: Rules) -> int | None:
    if rules.unweighted:
        return None
    if rules.weight is not None:
        column = (
            2 if table.header is None and str(rules.weight) == "3" and table.width == 2 else table.column(rules.weight)
        )
        if column in ends:
            raise table.source.error(f"{option('weight', rules.weight)} names a column of vertices.")
        return column
    others = [column for column in range(table.width) if column not in ends]
    if table.header is None and ends == (0, 1) and rules.ends is None:
        if table.width > 3:
            raise table.source.error(
                f"There are {table.width} columns and no header. Pass {option('ends', ...)} with the columns of the "
                f"edges' ends, or {option('weight', 3)} or {option('unweighted')} if they are the first two. Other "
                f"layouts need {option('format', 'metis')}, matrix or incidence.",
                table.head[0][0],
            )
        return others[0] if others else None
    names = {table.header[column] if table.header else str(column + 1): column for column in reversed(others)}
    name = usual_weight(table.source, list(reversed(names)), lambda name: mostly_numbers(table.sample(names[name])))
    return None if name is None else table.column(name)


def _check_ids(table: TextTable, coded: Coded, ends: tuple[int, int], rules: Rules) -> list[Doubt]:
    """Refuse ids that cannot be vertices, and return the doubts that a file of labels could settle."""
    source, names, pairs = table.source, coded.names, coded.codes.reshape(2, -1)
    guessed = table.width > 2 and not (rules.ends or rules.format or named_ends(table.header or ()))
    if guessed and len(table.head) > 3 and len(names) <= 2 and set(map(str, names)) <= {"0", "1"}:
        raise source.error(f"The only vertices are 0 and 1. For a matrix, pass {option('format', 'incidence')}.")
    if not isinstance(names, list):
        return []
    if (missing := coded.missing(exact=True).reshape(2, -1).any(axis=0)).any():
        cause = "An edge needs two vertices, but one is missing. Put # before a line that is not data."
        raise source.error(cause, table.line(int(missing.argmax())))
    doubts = [] if rules.exact_labels else doubtful_names(coded, "id")
    if rules.header is not None or source.has_header is not None:
        return doubts
    either = header_advice("header")
    if table.header is not None:
        if again := {table.header[end] for end in ends}.intersection(names):
            row = int((pairs == names.index(min(again))).any(axis=0).argmax())
            raise source.error(
                f"{quoted(min(again))} is both in the header and a vertex. If this line repeats the header, remove "
                f"it. Otherwise the first row is in doubt. {either}",
                table.line(row),
            )
    elif pairs.shape[1] > 1 and not np.isin(pairs[:, 0], pairs[:, 1:], kind="table").any():
        first = [names[code] for code in pairs[:, 0]]
        if not resembles(first, (cells[end] for _, cells in table.head[1:] for end in ends)):
            cause = f"{quoted(first[0])} and {quoted(first[1])} are in no other edge, so line {table.head[0][0]}"
            doubts.append(Doubt(first, f"{cause} may be a header. {either}"))
    return doubts


def _check_bare_columns(table: TextTable, listing: Listing, rules: Rules) -> None:
    """With no header, refuse a first line that may be no edge, and a third column that holds no weights."""
    line, first = table.head[0]
    undecided = rules.header is None and table.source.has_header is None
    either = header_advice("header")
    if undecided and _gives_sizes(first, table.width, listing):
        raise table.source.error(f"This looks like the numbers of vertices and edges. {either}", line)
    if undecided and table.may_have_pandas_header() and not _first_edge_is_idle(listing, rules):
        raise table.source.error(f"This may be the header that pandas gives unnamed columns. {either}", line)
    weights = listing.weights
    if weights is not None and rules.weight is None and (meaning := headings.other_meaning(weights)):
        raise table.source.error(
            f"Column 3 looks like {meaning}, not weights. Pass {option('unweighted')} to ignore it, or "
            f"{option('weight', 3)} to use it.",
            line,
        )


def _first_edge_is_idle(listing: Listing, rules: Rules) -> bool:
    """Whether the graph is the same without its first edge, since that is listed again and counts once."""
    start, end = listing.ends[:, 0]
    starts, ends = listing.ends[:, 1:]
    again = (starts == start) & (ends == end)
    if rules.direction == "drop":
        again |= (starts == end) & (ends == start)
    return listing.weights is None and rules.repeats != "add" and bool(again.any())


def _gives_sizes(first: list[str], width: int, listing: Listing) -> bool:
    """Whether a row is "n m" or "n n m" for the rows below it, which may list each edge twice."""
    if not all(cell.isdecimal() and len(cell) < 19 for cell in first):
        return False
    if len(first) > width:
        return first[0] == first[1] or listing.weights is None or bool(np.all(listing.weights[1:] == 1))
    *vertices, edges = map(int, first)
    rows = listing.ends.shape[1] - 1
    if rows < 3 or rows not in (edges, 2 * edges):
        return False
    used = np.flatnonzero(np.bincount(listing.ends[:, 1:].ravel()))
    if isinstance(listing.ids, list):
        return len(used) in (vertices[0], sum(vertices))
    return vertices[0] == len(used) or max(vertices) >= listing.ids[used[-1]]


def _with_banner(listing: Listing, banner: _Banner) -> Listing:
    source, ids, listed = listing.source, listing.ids, listing.ends.shape[1]
    if banner.edges is not None and listed != banner.edges:
        loops = np.count_nonzero(listing.ends[0] == listing.ends[1])
        if banner.own or 2 * banner.edges not in (listed, listed + loops):
            raise source.error(
                f"A comment promises {counted(banner.edges, 'edge')}, but the file lists {listed:,}. Is it cut short? "
                "If it was edited on purpose, correct the comment or remove it."
            )
    if banner.own and not source.data.endswith(b"\n"):
        raise source.error("cbval ends every line, but the last one here has no end. Is the file cut short?")
    listing.declared, listing.arcs = banner.vertices, banner.arcs if listing.arcs is None else listing.arcs
    if banner.sides is not None:
        return _two_mode(listing, *banner.sides)
    if banner.own and banner.vertices is not None:
        if isinstance(ids, list) or (len(ids) and not 0 <= ids[0] <= ids[-1] < banner.vertices):
            raise source.error(f"A comment promises vertices from 0 to {banner.vertices - 1:,}, but there are others.")
        if len(ids) < banner.vertices:
            listing.ids, listing.ends = np.arange(banner.vertices), ids[listing.ends]
        listing.vertices = "listed"
        listing.multiplicities = (
            banner.multiplicities and listing.weights is not None and not np.any(listing.weights % 1)
        )
    return listing


def _two_mode(listing: Listing, left: int, right: int) -> Listing:
    """Number the second side after the first, as Pajek does."""
    source = listing.source
    if isinstance(listing.ids, list) or listing.ids[0] < 1:
        raise source.error("A two-mode KONECT file numbers the vertices of each side from 1.")
    first, second = listing.ids[listing.ends]
    left, right = max(left, int(first.max())), max(right, int(second.max()))
    listing.ids = np.arange(1, source.declared_vertices(str(left + right), None) + 1)
    listing.vertices, listing.ends = "numbered", np.array([first - 1, second - 1 + left])
    source.note(f"The graph has two modes: the second column's ids follow the first's, from {left + 1:,}.")
    return listing
