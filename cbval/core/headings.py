"""The known headings of columns, and what they say of an edge table, be it a DataFrame or a file.

Headings are compared by `plain_name`. To teach cbval another one, add it to these tables.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import combinations

import numpy as np

from cbval.core.arrays import Floats
from cbval.core.errors import InputError
from cbval.core.keywords import option

#: Headings of an edge's ends that are taken for no vertex's name.
SURE_ENDS = [
    (start + rest, end + rest)
    for start, end in (("source", "target"), ("from", "to"), ("src", "dst"), ("source", "destination"))
    for rest in ("", "id", "node", "nodeid", "name")
]
_STEMS = ("node", "vertex", "id", "v", "protein", "gene", "name", "user", "person", "character", "author", "word")
KNOWN_ENDS = [
    *SURE_ENDS,
    *[("u", "v"), ("i", "j"), ("head", "tail"), ("start", "end"), ("sender", "receiver"), ("origin", "destination")],
    *[(f"{stem}1", f"{stem}2") for stem in _STEMS],
    *[(f"{stem}a", f"{stem}b") for stem in _STEMS],
]
#: In order of preference. Newman's GML files say "value".
WEIGHTS = ("weight", "weights", "edgeweight", "w", "value")
#: Weights, if no other column could be.
LIKELY_WEIGHTS = ("count", "counts", "combinedscore", "strength", "frequency", "freq", "similarity", "multiplicity")
#: What pandas, R and their users call the numbers of the rows.
ROW_NUMBERS = ("index", "", "unnamed0", "row")
#: Columns that describe an edge, and are neither its ends nor its weight.
DESCRIPTIONS = (
    *ROW_NUMBERS,
    *("id", "edgeid", "key", "type", "kind", "label", "edgelabel", "relation", "interaction", "directed", "color"),
    *("time", "timestamp", "timeset", "date", "datetime", "year", "month", "day", "suid", "networkxkey"),
)
#: Numbers that identify something, as in paper_id and BioGRID's Entrez Gene Interactor A.
_IDENTIFIER = re.compile(r"([\W_](?i:id)|[a-z]I[dD]|(?i:interactor [ab]))$")

#: Headings of a node table's ids, in order of preference.
IDS = ("id", "nodeid", "vertexid", "itemid", "node", "vertex", "item", "nodes", "vertices")
#: Headings of its clusters, which need not be named even among other columns.
CLUSTERS = frozenset(
    stem + ending
    for stem in ("cluster", "community", "class", "modularityclass", "group", "partition", "membership", "block")
    for ending in ("", "id", "label")
) | {"module"}
LABELS = CLUSTERS | {
    *("label", "labels", "truth", "predicted", "prediction", "category", "species", "ytrue", "ypred", "truelabel"),
    *("predictedlabel", "groundtruth", "leiden", "louvain", "celltype", "club", "team", "party", "department"),
    *("faction", "type"),
}
#: Any of these marks the first row of a node table as its header.
NODE_HEADINGS = LABELS | {*IDS, "name", "index", "gene", "protein", "cell", "barcode", "sample", "user", "character"}


def plain_name(name: str) -> str:
    """A column's or attribute's name without its case and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def places_named(name: str, names: Sequence[str]) -> list[int]:
    """The places of the names that are ``name`` exactly, or else of those that are but for case and punctuation."""
    exact = [place for place, each in enumerate(names) if each == name]
    return exact or [place for place, each in enumerate(names) if plain_name(each) == plain_name(name)]


def named_ends(header: Sequence[str], known: Sequence[tuple[str, str]] = KNOWN_ENDS) -> tuple[int, int] | None:
    """The places of the first known pair of headings."""
    names = [plain_name(name) for name in header[:50]]
    for start, end in known:
        if start in names and end in names:
            return names.index(start), names.index(end)
    return None


def end_columns(header: Sequence[str], sample: Callable[[int], Collection[Hashable]]) -> tuple[int, int] | None:
    """The columns of an edge's ends, or None if the table leaves doubt. ``sample`` gives a column's first values.

    Without known headings they are the first two columns that nothing else explains, unless
    two others share values, as columns of vertices do.
    """
    if ends := named_ends(header):
        return ends
    if list(header) == ["", "0", "1", "2"]:  # pandas' index, and its names for unnamed columns.
        return 1, 2
    explained = (*DESCRIPTIONS, *WEIGHTS, *LIKELY_WEIGHTS) if len(header) > 2 else ("weight", "weights", "edgeweight")
    free = [place for place, name in enumerate(header[:50]) if plain_name(name) not in explained]
    if len(free) < 2 or any(pair != (free[0], free[1]) for pair in sharing_values(free, sample)):
        return None
    return free[0], free[1]


def sharing_values(columns: Iterable[int], sample: Callable[[int], Collection[Hashable]]) -> list[tuple[int, int]]:
    """The pairs of columns that have a value in common."""
    values = {column: set(sample(column)) - {""} for column in columns}
    return [(first, second) for first, second in combinations(values, 2) if values[first] & values[second]]


def usual_weight(names: Sequence[str], is_numeric: Callable[[str], bool], ignore: str) -> str | None:
    """Which of an edge's other columns or attributes is its weight, if the user names none.

    Numbers under an unknown heading may be weights or not, so they are refused. ``ignore`` is the
    option that ignores them.
    """
    for usual in WEIGHTS:
        for name in names:
            if plain_name(name) == usual:
                return name
    unexplained = [
        name
        for name in names
        if plain_name(name) not in DESCRIPTIONS and not _IDENTIFIER.search(name) and is_numeric(name)
    ]
    if not unexplained:
        return None
    if len(unexplained) == 1 and plain_name(unexplained[0]) in LIKELY_WEIGHTS:
        return unexplained[0]
    listed = ", ".join(repr(name[:60]) for name in unexplained[:8])
    raise InputError(
        f"The edges have numbers that may be weights: {listed}. Pass {option('weight', unexplained[0][:60])} to use "
        f"them, or {ignore} to ignore them."
    )


def other_meaning(numbers: Floats) -> str | None:
    """What a third column with no heading looks like, if not like weights."""
    if not len(numbers):
        return None
    low, high = numbers.min(), numbers.max()
    marks = low == 0 and high <= 1
    # Unix times since 1980, in seconds or milliseconds, as in SNAP's temporal networks.
    times = (low > 3e8 and high < 3e9) or (low > 3e11 and high < 3e12)
    if not (marks or times) or np.any(numbers % 1):
        return None
    return "times" if times else "marks of 0 and 1"
