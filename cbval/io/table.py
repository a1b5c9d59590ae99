"""Rows of cells, separated by white space, tabs, commas, semicolons or bars."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from cbval.core.arrays import Floats
from cbval.core.errors import unknown_name
from cbval.core.headings import places_named
from cbval.io.rules import Column
from cbval.io.source import Source, counted, quoted
from cbval.io.words import MISSING, SPREADSHEET_ERRORS, Coded, as_text, is_number, mostly_numbers, parse_weights

Row = tuple[int, list[str]]

#: The rows from which the layout is worked out.
HEAD = 200
#: Below this size, importing Arrow takes longer than it saves.
BULK_BYTES = 1 << 20

_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_COMMA = re.compile(r"[^\s,;]+ +[^\s,;]+ +\d+,\d+")
_HASHTAG = re.compile(r'[^#%].*[\s,;|]"?#\w|#\w+[\s,;|]+#\w')


def split_words(line: str) -> list[str]:
    """Split at white space that is not inside quotes."""
    return [inside.strip() or bare for inside, bare in _WORD.findall(line)] if '"' in line else line.split()


class TextTable:
    """A text table. ``head`` has its first rows with their line numbers, and ``header`` any column names.

    ``delimiter`` is None for white space, and a line feed for one cell a line. ``hashtags`` says that
    ids may begin with #, so that a comment needs a space after it.
    """

    def __init__(self, source: Source, *, whole_lines: bool = False, hashtags: bool = False) -> None:
        self.source = source
        self.header: list[str] | None = None
        self._first_line = 1
        self._most_cells: int | None = None
        self._tight_comments: dict[int, str] = {}
        lines = [line.strip() for _, line in islice(source.lines(), 5 * HEAD)]
        hashtags = hashtags or any(_HASHTAG.match(line[:1000]) for line in lines)
        self._comment_marks = ("# ", "#\t", "#\n", "##", "%") if hashtags else ("#", "%")
        if lines and re.fullmatch(r"sep=.?", lines[0]):  # Excel's hint
            self._first_line = 2
        self._first_lines = [line.strip() for _, line in islice(self._without_comments(self._lines()), HEAD)]
        self.delimiter = "," if source.is_csv else "\n" if whole_lines else _delimiter(self._first_lines)
        self.head = list(islice(self.rows(), HEAD))
        self.comments = [line for line in lines[: self.head[0][0] - 1 if self.head else None] if line]

    @property
    def width(self) -> int:
        """The number of columns: the header's, or else the commonest."""
        return len(self.header) if self.header else Counter(len(row[1]) for row in self.head).most_common(1)[0][0]

    def _lines(self) -> Iterator[tuple[int, str]]:
        return islice(self.source.lines(), self._first_line - 1, None)

    def _without_comments(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        for number, line in lines:
            if not (text := line.lstrip()):
                continue
            if not text.startswith(self._comment_marks) or text.startswith(SPREADSHEET_ERRORS):
                yield number, line
            elif text[1:2].isalnum() and len(self._tight_comments) < HEAD:
                self._tight_comments[number] = text.rstrip()

    def rows(self) -> Iterator[Row]:
        """The rows below the header, without comments, blank rows and empty cells at the end."""
        lines = self._lines()
        if self.delimiter == "\n":
            yield from ((number, [line.strip().strip('"')]) for number, line in self._without_comments(lines))
        elif self.delimiter is None:
            for number, line in self._without_comments(lines):
                cells = split_words(line.partition(" # ")[0] if '"' not in line else line)
                if (most := self._most_cells) and len(cells) > most:
                    cells[most - 1 :] = [" ".join(cells[most - 1 :])]
                if cells:
                    yield number, cells
        else:
            yield from self._delimited_rows(lines, self.delimiter)

    def _delimited_rows(self, lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[Row]:
        for number, line in self._without_comments(lines):
            if '"' in line:
                # A quoted cell may go on over the next lines, whatever they begin with.
                record = chain([line], (more for _, more in lines))
                try:
                    cells = next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
                except csv.Error as error:
                    raise self.source.error(f"A quotation mark is unmatched or misplaced ({error}).", number) from None
            else:
                cells = line.split(delimiter)
            cells = list(map(str.strip, cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells

    def keep_spaces(self, width: int) -> None:
        """Let the last of ``width`` columns run to the end of the line."""
        self._most_cells = width
        self.head = list(islice(self.rows(), HEAD))

    def drop_terminators(self) -> bool:
        """Remove from the source a semicolon or comma that ends each line and separates nothing. True if it did."""
        body = self._first_lines[1:] or self._first_lines
        for mark in ";,":
            if body and all(line.find(mark) == len(line) - 1 and len(line.split()) > 1 for line in body):
                self.source.data = re.sub(rf"{mark}[ \t]*+(?=\n|\Z)".encode(), b"", self.source.data)
                return True
        return False

    def sample(self, column: int) -> list[str]:
        """A column's first cells."""
        return [cells[column] for _, cells in self.head if column < len(cells)]

    def refuse_title(self, is_header: Callable[[list[str]], bool]) -> None:
        for line, cells in self.head[1:20]:
            if is_header(cells):
                raise self.source.error(
                    "This looks like the header, but lines stand above it. Put # before them.", line
                )

    def take_header(self, *, keep: bool = True) -> None:
        """Make the first row the header, or just pass over it."""
        (line, header), *self.head = self.head
        if not self.head:
            raise self.source.error("There is a header, but there are no rows below it.", line)
        self._first_line = line + 1 + sum(name.count("\n") for name in header)
        if not keep:
            return
        self.header = header
        if all(len(cells) == len(self.header) + 1 for _, cells in self.head):
            if not all(text.startswith('"') for text in self._first_lines):
                raise self.source.error("The header has one field fewer than the rows below it. Add a heading.", line)
            self.header.insert(0, "")  # R gives its row names no heading.

    def commented_header(self) -> list[str]:
        """The last comment above the data, if it has a word for each column."""
        widest = max(len(cells) for _, cells in self.head) if self.delimiter else self.width  # Last cells may be empty.
        words = self.comments[-1].lstrip("#% \t").split(self.delimiter) if self.comments else []
        return [word.strip() for word in words] if len(words) in (self.width, widest) else []

    def take_commented_header(self) -> None:
        self.header = self.commented_header()
        self._tight_comments = {line: text for line, text in self._tight_comments.items() if text != self.comments[-1]}
        self._first_line = self.head[0][0]

    def may_have_pandas_header(self) -> bool:
        """Whether the file opens with 0,1 and so on, which is how pandas heads unnamed columns."""
        line, first = self.head[0]
        has_commas = self.delimiter == "," and len(first) > 1
        return line == 1 and has_commas and first == [str(column) for column in range(len(first))]

    def numeric_below_text(self) -> list[int]:
        """The columns that hold numbers in all rows but the first, which is the mark of a header."""
        (_, first), *rest = self.head
        found = []
        for column, word in enumerate(first[:HEAD]):
            below = [cells[column] for _, cells in rest if column < len(cells) and cells[column] not in MISSING]
            if below and word not in MISSING and not is_number(word) and all(map(is_number, below)):
                found.append(column)
        return found

    def column(self, wanted: Column) -> int:
        """The column of this name, or else of this number, counting from 1."""
        header, name = self.header or [], str(wanted)
        places = places_named(name, header)
        if len(places) > 1:
            raise self.source.error(f"Several columns are named {quoted(name)}. Give the column's number.")
        if places:
            return places[0]
        if name.isdecimal() and len(name) < 19 and 1 <= int(name) <= self.width:
            return int(name) - 1
        raise self.source.error(str(unknown_name("column", name, header or map(str, range(1, self.width + 1)))))

    def title(self, column: int) -> str:
        return f"column {quoted(self.header[column]) if self.header and self.header[column] else column + 1}"

    def line(self, row: int) -> int:
        return next(islice(self.rows(), row, None))[0]

    def read(
        self, groups: Sequence[Sequence[int]], weight: int | None = None, *, some_weights: bool = False
    ) -> tuple[list[Coded], Floats | None]:
        """Each group of columns, one column after another and under shared names, and the column of weights.

        With ``some_weights`` that column is the last, and a row that ends before it weighs 1.
        """
        found = None
        if len(self.source.data) >= BULK_BYTES and self._most_cells is None:
            from cbval.io.bulk import read_regular

            usual = None if weight == self.width else weight
            start = self.source.start_of(self.head[0][0])
            found = read_regular(self.source.data[start:], self.delimiter, self.width, groups, usual)
        coded, weights = found or self._read_by_line(groups, weight, some_weights)
        self._refuse_rows_among_comments(coded)
        return coded, weights

    def _read_by_line(
        self, groups: Sequence[Sequence[int]], weight: int | None, some_weights: bool
    ) -> tuple[list[Coded], Floats | None]:
        wanted = [*chain.from_iterable(groups), *([] if weight is None else [weight])]
        cells = self._cells(wanted, weight if some_weights else None)
        coded = [Coded.of(chain.from_iterable(cells[column] for column in group)) for group in groups]
        for each in coded:
            if isinstance(each.names, list) and (broken := [name for name in each.names if "\n" in name]):
                row = int((each.codes == each.names.index(broken[0])).argmax()) % len(cells[groups[0][0]])
                raise self.source.error(f"A quoted name runs over several lines: {quoted(broken[0])}.", self.line(row))
        if weight is None or (some_weights and not any(cells[weight])):
            return coded, None
        words = [word or "1" for word in cells[weight]] if some_weights else cells[weight]
        return coded, parse_weights(self.source, words, self.line)

    def _refuse_rows_among_comments(self, coded: list[Coded]) -> None:
        """Among names, a line such as ``#tag b`` may be a row. Above the rows, it is one only if it shares a name."""
        if not self._tight_comments or mostly_numbers(self.sample(0)):
            return
        names = {name for each in coded for name in as_text(each.names)}
        for line, text in self._tight_comments.items():
            cells = [cell.strip() for cell in text.split(self.delimiter)]
            if len(cells) == self.width and (line > self.head[0][0] or not names.isdisjoint(cells)):
                cause = f"{quoted(text)} may be a comment or a row. Put a space after the {text[0]}, or quote the name."
                raise self.source.error(cause, line)

    def _cells(self, wanted: Sequence[int], optional: int | None) -> dict[int, list[str]]:
        width = self.width if optional is None else optional + 1
        columns: dict[int, list[str]] = {column: [] for column in wanted}
        shared: dict[str, str] = {}  # One copy of each word.
        for number, cells in self.rows():
            if len(cells) == optional:
                cells.append("")
            elif len(cells) != width or (width > self.width and not is_number(cells[-1])):
                if len(cells) >= width or self.delimiter is None:
                    raise self.source.error(
                        f"Expected {counted(self.width, 'field')}, but found {len(cells)}: "
                        f"{quoted(' '.join(cells[:30]))}. Put # before a line that is not data, and quotes around a "
                        "name with a separator in it.",
                        number,
                    )
                cells += [""] * (width - len(cells))
            for column, words in columns.items():
                words.append(shared.setdefault(cells[column], cells[column]))
        return columns


def _delimiter(lines: list[str]) -> str | None:
    lines = [_QUOTED.sub("q", line) for line in lines]
    body = lines[1:] or lines
    if all(all(map(is_number, words)) and len(words) > 1 for words in map(str.split, body)):
        return "\t" if lines and "\t" in lines[0] and not any(" " in line for line in body) else None
    if all(map(_DECIMAL_COMMA.fullmatch, body)):
        return None
    # Communities of one vertex have no delimiter, so the one on the most lines wins even if it is on few.
    lines_with = {mark: sum(mark in line for line in lines) for mark in "\t;,|"}
    mark = max(lines_with, key=lines_with.__getitem__)
    spaced_only = sum(mark not in line and len(line.split()) > 1 for line in lines)
    if lines_with[mark] <= spaced_only or (mark == "\t" and spaced_only and _same_word_count(lines)):
        return None
    return mark


def _same_word_count(lines: list[str]) -> bool:
    return len({len(line.split()) for line in lines}) == 1
