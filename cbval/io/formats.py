"""Which format a graph file has, and the function that reads it."""

import pkgutil
import re
from typing import NamedTuple

from cbval.core.keywords import option
from cbval.io.listing import Listing
from cbval.io.rules import Rules
from cbval.io.source import Source


class Format(NamedTuple):
    """``reader`` is a function of a `Source` and `Rules`. ``opening`` matches the start of such a file."""

    title: str
    reader: str = ""
    suffixes: tuple[str, ...] = ()
    opening: bytes | None = None


_XML = rb"\s*<(?=[?!]|%b)[\s\S]*?<(\w+:)?%b\b|\s*<%b\b"
FORMATS = {
    "graphml": Format("GraphML", "xml_graphs:read", (".graphml", ".xml"), _XML % ((b"graphml",) * 3)),
    "gexf": Format("GEXF", "xml_graphs:read", (".gexf",), _XML % ((b"gexf",) * 3)),
    "mtx": Format("Matrix Market", "matrices:read_market", (".mtx",), rb"\s*%+MatrixMarket"),
    "gml": Format("GML", "gml:read", (".gml",), rb"(\s*+(#|Creator|Version).*+)*+\s*graph\s*\["),
    "pajek": Format("Pajek", "pajek:read", (".paj", ".clu"), rb"(.*+\n)*?[ \t]*\*(vertices|network|partition)\b"),
    "metis": Format("METIS", "metis:read", (".graph", ".metis")),
    "matrix": Format("an adjacency matrix", "matrices:read_square"),
    "incidence": Format("an incidence matrix", "matrices:read_incidence"),
    "edges": Format("an edge list", "edge_list:read"),
}
#: Formats that are named in a refusal, since they could pass for tables.
NOT_READ = (
    Format("JSON", suffixes=(".json",), opening=rb'\s*(\{\s*"|\[\s*[\[{])'),
    Format("Graphviz's DOT", suffixes=(".dot", ".gv"), opening=rb"\s*(strict +)?(di)?graph\b[^\n\[]*+(?<=\{)"),
    Format("DIMACS", opening=rb"(c\b.*+\n|\s)*+p +[a-z]+ +\d+ +\d+"),
    Format("UCINET's DL", suffixes=(".dl",), opening=rb"\s*dl[\s,]+n[rcm]? *[= ] *\d"),
    Format("Cytoscape's SIF", suffixes=(".sif",)),
    Format("an adjacency list", suffixes=(".adjlist",)),
    Format("LGL", suffixes=(".lgl",)),
    Format("GDF", suffixes=(".gdf",), opening=rb"nodedef>"),
    Format("a pickle, which can run code", suffixes=(".pkl", ".pickle", ".gpickle")),
)


def _opens_as(source: Source, candidate: Format) -> bool:
    if candidate.opening is None or source.is_csv:
        return False
    start = source.data[: 1 << 16] if source.encoding else source.raw[: 1 << 16]
    return bool(re.match(candidate.opening, start.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n"), re.IGNORECASE))


def _is_named_as(source: Source, candidate: Format) -> bool:
    return not source.is_csv and "".join(source.suffixes[-1:]) in candidate.suffixes


def format_by_contents(source: Source) -> str | None:
    return next((name for name, each in FORMATS.items() if _opens_as(source, each)), None)


def foreign_format(source: Source) -> str | None:
    return next((each.title for each in NOT_READ if _opens_as(source, each) or _is_named_as(source, each)), None)


def read_listing(source: Source, rules: Rules) -> Listing:
    """What a graph's file lists. Its contents outrank its name."""
    if source.matrix is not None:
        from cbval.io.matrices import read_array

        return read_array(source, rules)
    name = rules.format or format_by_contents(source)
    if name is None and rules.ends is None and (title := foreign_format(source)):
        raise source.error(
            f"This is {title}, which is not read. Save it as an edge list or GraphML. If it is a table of edges, "
            f"pass {option('ends', ...)} with the two columns of their ends."
        )
    name = name or next((name for name, each in FORMATS.items() if _is_named_as(source, each)), "edges")
    listing: Listing = pkgutil.resolve_name(f"cbval.io.{FORMATS[name].reader}")(source, rules)
    listing.format = listing.format or name
    return listing
