"""The options of reading. Each field is the command-line option of the same name."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from cbval.core.errors import InputError, unknown_name
from cbval.core.keywords import option

CHOICES = {
    "format": ("edges", "matrix", "incidence", "gml", "graphml", "gexf", "pajek", "metis", "mtx"),
    "partition_format": ("table", "labels", "communities", "memberships", "pajek"),
    "direction": ("drop", "keep", "mutual"),
    "repeats": ("auto", "add", "once"),
}

#: A column's heading, or its number counting from 1.
Column = str | int


@dataclass(frozen=True, kw_only=True)
class Rules:
    """How files are read; see `read`. None leaves the matter to the file, and a file that leaves doubt is refused."""

    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    ends: tuple[Column, Column] | None = None
    weight: Column | None = None
    unweighted: bool = False
    direction: str = "drop"
    repeats: str = "auto"
    loops: bool = True
    isolated: bool | None = None
    partition_format: str | None = None
    partition_header: bool | None = None
    id_column: Column | None = None
    join_by: str | None = None
    shift: int | None = None
    exact_labels: bool = False

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                raise unknown_name(name.replace("_", " "), value, choices)
        if self.unweighted and self.weight is not None:
            raise InputError(f"{option('weight', self.weight)} and {option('unweighted')} contradict each other.")
        if self.ends is not None and (isinstance(self.ends, str) or len(self.ends) != 2):
            raise InputError(f"Name two columns of ends, as in {option('ends', ('source', 'target'))}.")
        if abs(self.shift or 0) > 10**18:
            raise InputError(f"{option('shift', self.shift)} is too far: the limit is 10^18.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, ValueError):
            raise unknown_name("encoding", self.encoding, ("utf-8", "utf-16", "cp1252", "latin-1")) from None


def header_advice(keyword: str) -> str:
    """How to settle whether a line is a header, with the option ``keyword``."""
    return f"Pass {option(keyword)} if it is a header, and {option(keyword, False)} if it is not."


def as_list(names: Column | Sequence[Column]) -> list[str]:
    """One name or number, or several, as a list of text."""
    return [str(names)] if isinstance(names, str | int) else [str(name) for name in names]
