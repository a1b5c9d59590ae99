"""A graph as its file lists it, before any edge is merged or left out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from cbval.core import headings
from cbval.core.arrays import Bools, Floats, Ints
from cbval.core.errors import unknown_name
from cbval.core.keywords import option
from cbval.io.rules import Rules
from cbval.io.source import Source, quoted
from cbval.io.words import Doubt, Names


@dataclass(eq=False)
class Listing:
    """``ends`` has shape (2, m), and holds places in ``ids``.

    The file's vertices are ``implied`` by its edges, ``listed`` with ids, or ``numbered`` from 1 to n.
    ``arcs`` says whether the edges are directed, for all or for each, and is None if the file does not say.
    ``declared`` is the number of vertices in an edge list's comment. Of the vertex attributes, the file
    itself calls some ``partitions``, and ``unsettled`` has a line on which one takes several values.
    """

    source: Source
    vertices: Literal["implied", "listed", "numbered"]
    ids: Names
    ends: Ints
    weights: Floats | None = None
    arcs: bool | Bools | None = None
    attributes: dict[str, list[str | None]] = field(default_factory=dict)
    declared: int | None = None
    partitions: list[str] = field(default_factory=list)
    unsettled: dict[str, int] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    multiplicities: bool = False
    format: str = ""

    def attribute(self, name: str) -> str:
        """The vertex attribute of this name, whatever its case."""
        if not self.attributes:
            raise self.source.error(f"There is no vertex attribute {quoted(name)}: the file has none.")
        name = find_name(self.source, "vertex attribute", name, list(self.attributes))
        if name in self.unsettled:
            cause = f"This vertex has several values of {quoted(name)}, as over time. Save the graph with one each."
            raise self.source.error(cause, self.unsettled[name])
        return name


def find_name(source: Source, kind: str, name: str, known: list[str]) -> str:
    """The one of the ``known`` names that is ``name``, case and punctuation aside."""
    places = headings.places_named(name, known)
    if len(places) != 1:
        raise source.error(str(unknown_name(kind, name, known)))
    return known[places[0]]


def usual_weight(source: Source, names: list[str], is_numeric: Callable[[str], bool]) -> str | None:
    """Which of an edge's columns or attributes holds its weight, if the user names none."""
    with source.blamed():
        found = headings.usual_weight(names, is_numeric, option("unweighted"))
    if found is None and any(names):
        source.note(f"The edges have no weights. Not used: {', '.join(quoted(name) for name in names[:8] if name)}.")
    return found


def refuse_columns(source: Source, rules: Rules) -> None:
    if rules.weight not in (None, "weight"):
        raise source.error(f"This format does not name its weights, so {option('weight', rules.weight)} cannot apply.")
