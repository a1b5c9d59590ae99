"""What the words of a file mean: ids and labels, missing values, and weights."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice, repeat
from string import digits
from typing import NamedTuple, Self

import numpy as np

from cbval.core.arrays import Array, Floats, Ints
from cbval.core.errors import InputError
from cbval.core.graph import MAX_WEIGHT
from cbval.core.keywords import option
from cbval.core.partition import Partition
from cbval.io.source import Source, quoted

#: Distinct ids or labels: integers if all of them are whole numbers, and otherwise their text.
Names = Ints | list[str]
#: The line of the file on which an item stands.
LineOf = Callable[[int], int | None]

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "None", "?", *SPREADSHEET_ERRORS}
)

_NUMBER = re.compile(r"[+-]?(\d++(\.\d*+|,\d++)?|\.\d++)([eE][+-]?\d+)?")
_CONTROL = re.compile(r"[\x01-\x09\x0b-\x1f]")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# As NumPy, pandas and R write whole numbers. A bare 1e5 or 2E10 may well be a name.
_WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.0+|(\.[0-9]+)?[eE]\+[0-9]{2})")
#: The two ways to write numbers with commas, each with the table that makes them plain.
_COMMA_STYLES = (
    (re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][+-]?\d+)?"), str.maketrans(",", ".", ".")),
    (re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][+-]?\d+)?"), str.maketrans("", "", ",")),
)
#: What a slip of typing or an export leaves around a name.
_STRAY = ".,;:'\"()[]{} \u200b\ufeff"


class Doubt(NamedTuple):
    """Names that may not be what they seem. A graph's are refused unless a file of labels lists them too."""

    names: list[str]
    cause: str


@dataclass(frozen=True, eq=False)
class Coded:
    """Cell ``i`` holds ``names[codes[i]]``."""

    codes: Array
    names: Names

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        seen: dict[str, int] = {}
        codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int64)
        return cls.from_words(codes, list(seen))

    @classmethod
    def from_words(cls, codes: Array, words: list[str]) -> Self:
        """Whole numbers become ascending integers, so 1.0 is 1. Anything else, such as 007, stays text."""
        if all(map(_INTEGER.fullmatch, words)):
            return cls.from_integers(codes, np.array(words, np.int64))
        if all(map(_is_whole, words)):
            numbers = [int(word) if _INTEGER.fullmatch(word) else int(float(word)) for word in words]
            return cls.from_integers(codes, np.array(numbers, np.int64))
        return cls(codes, words)

    @classmethod
    def from_parts(cls, whole: "Coded", part: Callable[[str], str]) -> Self:
        """The same cells, each cut down to a part of its text."""
        parts = cls.of(map(part, as_text(whole.names)))
        return cls(parts.codes[whole.codes], parts.names)

    @classmethod
    def from_integers(cls, codes: Array, numbers: Ints) -> Self:
        names, rank = np.unique(numbers, return_inverse=True)
        return cls(rank[codes], names)

    def missing(self, *, exact: bool) -> Array:
        """Which cells have no value. If ``exact``, NA and its like are missing only among numbers."""
        names = self.names
        if not isinstance(names, list):
            return np.zeros(self.codes.shape, bool)
        literal = exact and not all(name in MISSING or is_number(name) for name in names)
        absent = {"", *SPREADSHEET_ERRORS} if literal else MISSING
        return np.fromiter(map(absent.__contains__, names), bool, len(names))[self.codes]

    def name(self, cell: int) -> str:
        return quoted(self.names[self.codes.flat[cell]])

    def partition(self, cells: Array | slice = slice(None)) -> Partition:
        """The given cells as a partition, with its clusters ascending."""
        used = Partition.from_labels(self.codes[cells])
        if not isinstance(self.names, list):
            return Partition(used.codes, self.names[np.asarray(used.clusters, np.int64)].tolist())
        ordered = Partition.from_labels([self.names[code] for code in np.asarray(used.clusters).tolist()])
        return Partition(ordered.codes[used.codes], ordered.clusters)


def _is_whole(word: str) -> bool:
    if _WHOLE_FLOAT.fullmatch(word):
        return float(word).is_integer() and abs(float(word)) < 1e15
    return bool(_INTEGER.fullmatch(word))


def is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word))


def mostly_numbers(words: Iterable[str]) -> bool:
    numeric = [is_number(word.replace(",", "")) for word in words if word not in MISSING]
    return 2 * sum(numeric) >= len(numeric) > 0


def resembles(words: Iterable[str], others: Iterable[str]) -> bool:
    """Whether any of the words is one of the others but for its final digits, as v1 is v27."""
    return not {word.rstrip(digits) for word in words}.isdisjoint(word.rstrip(digits) for word in others)


def distinct_names(words: list[str]) -> Names:
    """Different words in their order: as integers, if all are whole numbers and no two are then the same."""
    coded = Coded.from_words(np.arange(len(words)), words)
    return take(coded.names, coded.codes) if len(coded.names) == len(words) else words


def as_text(names: Names) -> list[str]:
    return names if isinstance(names, list) else list(map(str, names.tolist()))


def as_sequence(names: Names) -> Sequence[Hashable]:
    if isinstance(names, list):
        return names
    if len(names) and np.all(np.diff(names) == 1):
        return range(names[0], names[-1] + 1)
    return list(names.tolist())


def take(names: Names, places: Array) -> Names:
    return [names[place] for place in places.tolist()] if isinstance(names, list) else names[places]


def locate(names: Names, among: Names) -> Ints:
    """The place of each name in ``among``, or -1."""
    if isinstance(names, list) or isinstance(among, list) or not len(among):
        place = dict(zip(as_text(among), range(len(among)), strict=True))
        return np.fromiter(map(place.get, as_text(names), repeat(-1)), np.int64, len(names))
    if np.array_equal(names, among):
        return np.arange(len(names))
    order = np.argsort(among, kind="stable")
    nearest = order[np.minimum(np.searchsorted(among[order], names), len(among) - 1)]
    return np.where(among[nearest] == names, nearest, -1)


def spellings(names: list[str]) -> list[str]:
    """Each name without what a slip of typing or an export changes: case, width, zeros before, marks around."""
    text = unicodedata.normalize("NFKC", "\n".join(["", *names, ""])).casefold().replace("  ", " ")
    plain = re.sub(r"\n0+(?=\d)", "\n", text.replace(".0\n", "\n"))
    return [name.strip(_STRAY) for name in plain.split("\n")[1:-1]]


def doubtful_names(coded: Coded, kind: str) -> list[Doubt]:
    """The ids or labels that may be slips: second spellings, NA and its like, and a lone word among numbers."""
    names, doubts = coded.names, []
    if not isinstance(names, list):
        return []
    exact = option("exact_labels")
    if pair := _two_spellings(names, kind):
        alike = f"The {kind}s {quoted(pair[0])} and {quoted(pair[1])} look alike."
        doubts.append(Doubt(pair, f"{alike} Spell them the same, or pass {exact} if they are different."))
    if _CONTROL.search("".join(names)):
        name = next(filter(_CONTROL.search, names))
        doubts.append(Doubt([name], f"The {kind} {quoted(name)} has a control character. Remove it, or pass {exact}."))
    for word in sorted(MISSING.intersection(names)):
        doubts.append(Doubt([word], f"The {kind} {quoted(word)} may mark a missing value. If not, pass {exact}."))
    words = list(islice(filterfalse(is_number, names), 4))
    if 0 < len(words) < 4 and len(coded.codes) >= 5 * len(words) and len(names) > len(words) + 1:
        uses = np.bincount(coded.codes)
        if all(uses[names.index(word)] == 1 for word in words):
            stray = f"The {kind} {quoted(words[0])} stands alone among numbers."
            doubts.append(Doubt(words, f"{stray} Mend or remove its line, or pass {exact} if it is meant."))
    return doubts


def _two_spellings(names: list[str], kind: str) -> list[str]:
    loose = spellings(names)
    if len(set(loose)) == len(loose) or len(loose) != len(names):
        return []
    first: dict[str, str] = {}
    pairs = [[first[key], name] for key, name in zip(loose, names, strict=True) if first.setdefault(key, name) != name]
    if kind == "id":  # 007 is not 7.
        pairs = [pair for pair in pairs if not "".join(pair).isdecimal()]
    codes = [pair for pair in pairs if len(pair[0]) <= 2 and pair[0].lower() == pair[1].lower()]
    if len(codes) > 1:  # Several, such as a, A, b and B, are meant to differ.
        pairs = [pair for pair in pairs if len(pair[0]) > 2 or pair[0].lower() != pair[1].lower()]
    return pairs[0] if pairs else []


def parse_numbers(source: Source, words: Sequence[str], line_of: LineOf) -> Floats:
    """A column of weights. A comma marks decimals or thousands, if all the words allow just one of the two."""
    plain, letters = words, "".join(words)
    if "," in letters:
        misfits = [next(filterfalse(style.fullmatch, words), None) for style, _ in _COMMA_STYLES]
        if misfits.count(None) != 1:
            # Blame the word at which the style that held the longest breaks down.
            word = max(filter(None, misfits), key=words.index, default=next(word for word in words if "," in word))
            cause = "may have a comma for decimals or for thousands" if None in misfits else "is unlike the others"
            raise _bad_weight(source, f"{quoted(word)} {cause}. Write plain numbers", line_of(words.index(word)))
        _, translation = _COMMA_STYLES[misfits.index(None)]
        plain = [word.translate(translation) for word in words]
    with suppress(ValueError):
        numbers = np.fromiter(map(float, plain), float, len(plain))
        if "_" not in letters and not np.isnan(numbers).any():
            return numbers
    place = next(place for place, word in enumerate(plain) if not _is_float(word))
    fault = f"{quoted(words[place])} is no number" if words[place] else "is missing"
    raise _bad_weight(source, fault, line_of(place))


def parse_weights(source: Source, words: Sequence[str], line_of: LineOf) -> Floats:
    weights = parse_numbers(source, words, line_of)
    check_weights(source, weights, line_of)
    return weights


def check_weights(source: Source, weights: Floats, line_of: LineOf) -> None:
    if not (valid := valid_weights(weights)).all():
        place = int(valid.argmin())
        raise _bad_weight(source, f"'{weights[place]:g}' is not a number from 0 to {MAX_WEIGHT:g}", line_of(place))


def _bad_weight(source: Source, fault: str, line: int | None) -> InputError:
    return source.error(f"The weight {fault}. To ignore weights, pass {option('unweighted')}.", line)


def valid_weights(weights: Floats) -> Array:
    return (weights >= 0) & (weights <= MAX_WEIGHT)


def _is_float(word: str) -> bool:
    try:
        return "_" not in word and not np.isnan(float(word))
    except ValueError:
        return False
