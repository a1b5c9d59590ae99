"""Two labelings of the same items, read without a graph."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cbval.core.arrays import Array, Ints
from cbval.core.errors import InputError
from cbval.core.keywords import option
from cbval.core.partition import Cover, Partition
from cbval.io import join
from cbval.io.containers import FilePath
from cbval.io.label_files import read_labels
from cbval.io.labels import Labels
from cbval.io.rules import Column, Rules, as_list, header_advice
from cbval.io.source import counted
from cbval.io.words import Coded, as_text, locate, resembles


@dataclass(frozen=True, eq=False)
class Pair:
    """Both partitions label the same items in the same order. ``left_out`` counts items with no true class."""

    truth: Partition | Cover
    predicted: Partition | Cover
    left_out: int
    account: dict[str, Any]

    @property
    def notes(self) -> list[str]:
        return list(self.account["notes"])


class _Joined(NamedTuple):
    truth: Partition | Cover
    predicted: Partition | Cover
    items: int
    left_out: int


def read_pair(
    truth: FilePath,
    predicted: FilePath,
    *,
    columns: Column | Sequence[Column] = (),
    encoding: str | None = None,
    partition_format: str | None = None,
    partition_header: bool | None = None,
    id_column: Column | None = None,
    shift: int | None = None,
    exact_labels: bool = False,
    covers: bool = False,
) -> Pair:
    """Read two files of labels, and join them by id, or by position if they have no ids.

    Parameters
    ----------
    truth, predicted : path
        The files, which may be the same. The truth may label only some of the items.
    columns : str or int, or two of them
        The column of labels, by heading or by number from 1: one for both files, or one for each.
    encoding, partition_format, partition_header, id_column, exact_labels
        As for `read`.
    shift : int, optional
        Added to the ids of ``predicted``.
    covers : bool
        Read files of communities as covers even if none overlap, so that the prediction may leave items out.

    Returns
    -------
    Pair
        Its ``truth`` and ``predicted`` are ready for `cbval.compare`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "cells.csv")
    ...     _ = path.write_text("id,type,found\\na,T,1\\nb,T,1\\nc,B,2\\n")
    ...     pair = read_pair(path, path, columns=["type", "found"])
    >>> pair.truth.clusters, pair.predicted.clusters
    (['B', 'T'], [1, 2])
    """
    rules = Rules(
        encoding=encoding,
        partition_format=partition_format,
        partition_header=partition_header,
        id_column=id_column,
        shift=shift,
        exact_labels=exact_labels,
    )
    columns = as_list(columns)
    if len(columns) > 2:
        raise InputError("Name one column for both files, or two: the truth's, then the prediction's.")
    both = read_labels(truth, columns, rules) if len(columns) == 2 and Path(truth) == Path(predicted) else []
    if [each.column is not None for each in both] == [True, True]:
        known, found = both
    else:
        known, found = _one_labeling(truth, columns[:1], rules), _one_labeling(predicted, columns[-1:], rules)
    if columns and not (known.column or found.column):
        raise known.source.error(f"Neither this file nor {found.source.name} has a column {columns[0]!r}.")
    as_covers = any(each.cover and (covers or _overlaps(each)) for each in (known, found))
    joined = (_covers if as_covers else _partitions)(known, found, rules)
    by = "position" if known.ids is None else "id"
    notes = [f"Joined {counted(joined.items, 'item')} by {by}.", *known.source.notes, *found.source.notes]
    if joined.left_out and not as_covers:
        notes.append(f"Left out {counted(joined.left_out, 'item')} that the truth does not label.")
    account = {"truth": os.fspath(truth), "predicted": os.fspath(predicted), "items": joined.items, "joined_by": by}
    account |= {"left_out": joined.left_out, "notes": list(dict.fromkeys(notes))}
    return Pair(joined.truth, joined.predicted, joined.left_out, account)


def _partitions(known: Labels, found: Labels, rules: Rules) -> _Joined:
    for labels in (known, found):
        if labels.cover:  # Communities that do not overlap may still list a member twice.
            labels.drop_repeated_rows(vouched=True)
    rows: Array | slice = slice(None)
    items, predictions = len(known.labels.codes), len(found.labels.codes)
    if known.ids is None or found.ids is None:
        _require_same_rows(known, found)
        _number_rows(known, found)
        _number_rows(found, known)
    if known.ids is not None and found.ids is not None:
        ids = join.shifted(found, found.ids, rules)
        places = locate(known.ids.names, ids.names)
        if places.min() < 0:
            fault = join.stranger(known, known.ids, ids.names, found.source.name, sign=-1)
            hint = " To count such items as in no community, name indices of covers, such as omega."
            raise InputError(f"{fault}{hint}") if found.cover else fault
        row_of = np.empty(predictions, np.int64)
        row_of[ids.codes] = np.arange(predictions)
        rows = row_of[places[known.ids.codes]]
    if known.pandas_header and found.pandas_header:
        raise known.pandas_doubt()
    if _may_be_header(known) and _may_be_header(found):
        raise known.source.error(
            f"The first label, {known.labels.name(0)}, is used only once, and so is that of {found.source.name}. "
            f"{header_advice('partition_header')}"
        )
    return _Joined(known.labels.partition(), found.labels.partition(rows), items, predictions - items)


def _require_same_rows(known: Labels, found: Labels) -> None:
    items, predictions = len(known.labels.codes), len(found.labels.codes)
    if items != predictions:
        advice = " If one begins with a header, remove it." if abs(items - predictions) == 1 else ""
        raise InputError(
            f"{known.source.name} has {counted(items, 'label')}, but {found.source.name} has {predictions:,}. "
            f"Without ids in both files, their lengths must match.{advice}"
        )
    if known.blank_rows and found.blank_rows and known.blank_rows != found.blank_rows:
        row = min(set(known.blank_rows) ^ set(found.blank_rows))
        gapped = known if row in known.blank_rows else found
        cause = "A line with no label stands above this one, and the other file has its gaps elsewhere."
        raise gapped.source.error(f"{cause} Give every item a label, or ids.", gapped.line(row))


def _one_labeling(path: FilePath, columns: list[str], rules: Rules) -> Labels:
    labels, *others = read_labels(path, columns, rules)
    if others:
        choices = ", ".join(repr(each.column) for each in (labels, *others))
        raise labels.source.error(f"There are several partitions. Choose one with {option('columns', ...)}: {choices}.")
    return labels


def _overlaps(labels: Labels) -> bool:
    return labels.ids is not None and len(labels.distinct_rows(labels.ids.codes)) > len(labels.ids.names)


def _covers(known: Labels, found: Labels, rules: Rules) -> _Joined:
    """The items are numbered through the truth's ids, and then through those that only the prediction has."""
    _number_rows(known, found)
    _number_rows(found, known)
    assert known.ids is not None
    assert found.ids is not None
    ids, items = join.shifted(found, found.ids, rules), len(known.ids.names)
    places = locate(ids.names, known.ids.names)
    extra = np.flatnonzero(places < 0)
    if unassigned := items - (len(places) - len(extra)):
        shift_fits = rules.shift is None and len(extra) and join.shift_that_fits(known.ids.names, ids.names)
        if not found.cover or unassigned == items or shift_fits:
            raise join.stranger(known, known.ids, ids.names, found.source.name, sign=-1)
        found.source.note(f"Of the truth's items, {unassigned:,} are in no predicted community.")
    places[extra] = items + np.arange(len(extra))
    return _Joined(_cover(known, known.ids.codes), _cover(found, places[ids.codes]), items, len(extra))


def _cover(labels: Labels, items: Ints) -> Cover:
    rows = labels.distinct_rows(items)
    return labels.as_cover(rows, items[rows])


def _may_be_header(labels: Labels) -> bool:
    """Not if its first label is just like the others: one letter, or a word with another number."""
    if not labels.doubtful_header:
        return False
    others = list(as_text(labels.labels.names))
    first = others.pop(labels.labels.codes[0])
    return not resembles([first], others) and max(map(len, [first, *others])) > 1


def _number_rows(labels: Labels, other: Labels) -> None:
    """Give a file without ids those of the other file, if they are just the numbers of its lines."""
    if labels.ids is not None or other.ids is None:
        return
    names = other.ids.names
    if isinstance(names, list) or names[0] not in (0, 1) or names[-1] - names[0] != len(names) - 1:
        raise labels.source.error(
            f"The labels have no ids, and those of {other.source.name} do not count from 0 or 1, so the files cannot "
            "be joined. Put each item's id before its label."
        )
    labels.ids = Coded(np.arange(len(names)), names)
    labels.source.note(f"The first label is that of id {names[0]}, the next that of id {names[0] + 1}, and so on.")
