"""An input file: its text, the notes that its readers make, and errors that name a line of it."""

import io
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from cbval.core.errors import InputError, unknown_name
from cbval.core.keywords import option

#: A header may declare this many vertices, and one more for each byte of the file.
FREE_VERTICES = 10**7


@dataclass(eq=False)
class Source:
    """What a file holds, once it is out of any container: text in ``raw``, or an adjacency ``matrix``.

    A container's table becomes CSV. Then ``is_csv`` is set, and ``has_header`` if the container tells.
    ``part`` is the member, sheet or network that the user named, until a reader has chosen it.
    """

    name: str
    raw: bytes
    encoding: str | None = None
    part: str | None = None
    matrix: Any = None
    is_csv: bool = False
    has_header: bool | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def suffixes(self) -> list[str]:
        return [suffix for suffix in Path(self.name.lower()).suffixes if suffix not in (".gz", ".bz2", ".xz")]

    @cached_property
    def data(self) -> bytes:
        """The text in UTF-8, with composed accents and Unix line ends."""
        data = self.raw
        if self.encoding or not data.isascii():
            try:
                text = data.decode(self.encoding or "utf-8")
                data = unicodedata.normalize("NFC", text.removeprefix("\ufeff")).encode()
            except UnicodeError as error:
                raise self._not_text(data, getattr(error, "start", 0)) from None
        if b"\r" in data:
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (place := data.find(b"\0")) >= 0:
            raise self._not_text(data, place)
        return data

    def _not_text(self, data: bytes, place: int) -> InputError:
        return self.error(
            f"This is not {self.encoding or 'UTF-8'} text. Name its encoding, such as {option('encoding', 'cp1252')} "
            f"(Western Windows, Latin-1) or {option('encoding', 'utf-16')}, or save it in UTF-8.",
            data.count(b"\n", 0, place) + 1,
        )

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="\n"), 1)

    def start_of(self, line: int) -> int:
        """Where a line begins in ``data``."""
        return sum(map(len, islice(io.BytesIO(self.data), line - 1)))

    def error(self, cause: str, line: int | None = None) -> InputError:
        place = f"{self.name}, line {line}" if line else self.name
        return InputError(f"{place}: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this file in the errors of code that knows no files."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None

    def note(self, sentence: str) -> None:
        self.notes.append(f"{Path(self.name).name}: {sentence}")

    def choose(self, kind: str, names: Sequence[str], likely: Sequence[str] = ()) -> str:
        """The part that the user named, or else the only one, or the only ``likely`` one."""
        part, self.part = self.part, None
        if part is not None:
            if part not in names:
                raise self.error(str(unknown_name(kind, part, names[:50])))
            return part
        if not names:
            raise self.error(f"There is no {kind} in it.")
        if len(names) == 1:
            return names[0]
        if len(likely) != 1:
            listed = ", ".join(map(quoted, names[:20]))
            raise self.error(f"There are several {kind}s: {listed}. Name one, as in {self.name}/{names[0][:60]}")
        self.note(f"Read the {kind} {quoted(likely[0])}, of {len(names):,}.")
        return likely[0]

    def declared_vertices(self, word: str, line: int | None) -> int:
        """The number of vertices that a header claims, checked before anything is allocated for them."""
        if not word.isdecimal():
            raise self.error(f"Expected the number of vertices, but found {quoted(word)}.", line)
        limit = FREE_VERTICES + len(self.raw)
        if len(word) > 18 or int(word) > limit:
            cause = f"The header claims {word[:30]} vertices. The limit for a file of this size is {limit:,}."
            raise self.error(cause, line)
        return int(word)


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
