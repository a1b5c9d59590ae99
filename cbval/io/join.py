"""Joining labels to vertices. Ids that do not line up are resolved if there is no doubt, and otherwise refused."""

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.errors import InputError
from cbval.core.keywords import option
from cbval.io.labels import Labels
from cbval.io.listing import Listing
from cbval.io.rules import Rules
from cbval.io.source import counted, quoted
from cbval.io.words import Coded, Names, as_text, locate, spellings, take

#: This many ids beyond the last of an edge list suggest the labels of a larger graph.
SUSPECT_TAIL = 5


def settle_ids(labels: Labels, listing: Listing, rules: Rules) -> Coded:
    """Each row's id as the graph spells it. Ids that are not in the graph are left for the caller to judge."""
    if labels.ids is None:
        return Coded(np.arange(len(labels.labels.codes)), _by_position(labels, listing, rules))
    ids = shifted(labels, labels.ids, rules)
    if (renamed := _by_attribute(labels, ids, listing, rules)) is not None:
        return renamed
    if listing.vertices != "numbered" or rules.shift is not None or isinstance(ids.names, list):
        return ids
    n, low, high = len(listing.ids), ids.names[0], ids.names[-1]
    if low == 0 and high < n:
        labels.source.note("Ids count from 0 and the graph's format counts from 1, so id 0 is the first vertex.")
        return Coded(ids.codes, ids.names + 1)
    if low > 0 and high < n and (labels.cover or len(ids.names) < n - 1):
        raise labels.source.error(
            f"Only some vertices are labelled, and with neither 0 nor {n:,} among the ids it is unclear where they "
            f"count from. Pass {option('shift', 0)} if from 1, as the graph does, and {option('shift', 1)} if from 0."
        )
    return ids


def shifted(labels: Labels, ids: Coded, rules: Rules) -> Coded:
    if not rules.shift:
        return ids
    if isinstance(ids.names, list):
        raise labels.source.error("Only ids that are whole numbers can be shifted.")
    labels.source.note(f"Ids are shifted by {rules.shift:+}.")
    return Coded(ids.codes, ids.names + rules.shift)


def _by_attribute(labels: Labels, ids: Coded, listing: Listing, rules: Rules) -> Coded | None:
    """The ids, if the file calls vertices by their label or name, as it would if NetworkX wrote the graph."""
    if rules.join_by in ("id", "order"):
        return None
    names = [name for name in listing.attributes if name.lower() in ("label", "name")]
    for name in [listing.attribute(rules.join_by)] if rules.join_by else names:
        values = listing.attributes[name]
        places = locate(ids.names, [value or "" for value in values])
        distinct = len(set(values)) == len(values)
        if rules.join_by and not (distinct and places.min() >= 0):
            cause = f"is {quoted(ids.names[places.argmin()])} for no vertex" if distinct else "is not unique"
            raise labels.source.error(f"The attribute {quoted(name)} {cause}, so the labels cannot join by it.")
        if not distinct or places.min() < 0:
            continue
        by_id = locate(ids.names, listing.ids)
        if np.array_equal(places, by_id):
            return ids
        if by_id.min() >= 0 and not rules.join_by:
            raise labels.source.error(
                f"The ids match both the graph's ids and its attribute {quoted(name)}, in different ways. Pass "
                f"{option('join_by', 'id')} or {option('join_by', name)}."
            )
        labels.source.note(f"Ids are joined to the vertex attribute {quoted(name)}.")
        return Coded(ids.codes, take(listing.ids, places))
    return None


def _shuffled_numbers(listing: Listing) -> dict[str, Ints]:
    """The ids, labels or names that are consecutive numbers out of order. NetworkX's GML keeps its own as labels."""
    numberings = {"id": listing.ids}
    for name, values in listing.attributes.items():
        if name.lower() in ("label", "name") and all(value and value.isdecimal() for value in values):
            coded = Coded.of(map(str, values))
            if len(coded.names) == len(values):
                numberings[name] = take(coded.names, coded.codes)
    return {
        name: numbers
        for name, numbers in numberings.items()
        if not isinstance(numbers, list) and np.ptp(numbers) == len(numbers) - 1 and np.any(np.diff(numbers) < 0)
    }


def _by_position(labels: Labels, listing: Listing, rules: Rules) -> Names:
    count, ids, source = len(labels.labels.codes), listing.ids, labels.source
    advice = f" If the first line is a header, pass {option('partition_header')}." if count == len(ids) + 1 else ""
    mismatch = source.error(f"There are {counted(count, 'label')}, but the graph has {len(ids):,} vertices.{advice}")
    if listing.vertices != "implied":
        if count != len(ids):
            raise mismatch
        shuffled = {} if labels.aligned or rules.join_by == "order" else _shuffled_numbers(listing)
        if rules.join_by in shuffled:
            source.note(f"The labels follow the vertices in ascending order of {quoted(rules.join_by)}.")
            return take(ids, np.argsort(shuffled[rules.join_by]))
        if shuffled and rules.join_by != "id":
            raise source.error(
                "The labels have no ids, and the graph lists its vertices out of the order of their numbers. Pass "
                f"{option('join_by', next(iter(shuffled)))} if the labels follow those, or "
                f"{option('join_by', 'order')} if they follow the graph's file."
            )
        source.note("The labels follow the order of the vertices in the graph's file.")
        return ids
    if count < len(ids):
        raise mismatch
    if isinstance(ids, list):
        raise source.error("An edge list gives named vertices no order, so each label needs its vertex's id before it.")
    firsts = (0, 1) if rules.shift is None else (rules.shift,)
    fits = [first for first in firsts if not len(ids) or (first <= ids[0] and ids[-1] < first + count)]
    if not fits:
        raise source.error(
            f"There are {counted(count, 'label')} without ids, but the graph's ids run from {ids[0]} to {ids[-1]}. "
            "Put each vertex's id before its label."
        )
    vouched = listing.declared == count or rules.isolated is not None or rules.shift is not None
    if not vouched and ids[-1] < fits[0] + count - 1:
        raise InputError(f"{mismatch} If the last vertices are isolated, pass {option('isolated')}.")
    if len(fits) > 1 and listing.declared != count:
        raise source.error(
            f"The first label may be that of vertex 0 or of vertex 1. Pass {option('shift', 0)} or "
            f"{option('shift', 1)}."
        )
    source.note(f"The first label is that of vertex {fits[0]}, the next that of vertex {fits[0] + 1}, and so on.")
    return np.arange(fits[0], fits[0] + count)


def isolated_vertices(labels: Labels, ids: Coded, listing: Listing, rules: Rules) -> Names:
    """The labelled ids that are in no edge of an edge list, unless they show that the files do not belong together."""
    unknown = locate(ids.names, listing.ids) < 0
    extra = take(ids.names, unknown.nonzero()[0])
    if not len(extra) or labels.ids is None:
        return extra
    complete = len(ids.names) - len(extra) == len(listing.ids)
    if labels.pandas_header and complete and len(extra) == 1 and unknown[ids.codes[0]]:
        raise labels.pandas_doubt()
    if listing.vertices != "implied":
        raise stranger(labels, ids, listing.ids, "the graph")
    if rules.shift is None and (step := _rival_shift(ids.names, listing.ids)):
        raise labels.source.error(
            f"The id {quoted(extra[0])} is in no edge. It may be an isolated vertex, or one file may count from 0 "
            f"and the other from 1. Pass {option('shift', 0)} to join the ids as they stand, or "
            f"{option('shift', step)}."
        )
    if (listing.declared or 0) >= len(listing.ids) + len(extra):
        return extra
    if rules.isolated is not None and (rules.shift is not None or not shift_that_fits(ids.names, listing.ids)):
        return extra
    text_among_numbers = isinstance(ids.names, list) and not isinstance(listing.ids, list)
    if not complete or text_among_numbers or (labels.doubtful_header and unknown[ids.codes[0]]):
        fault = stranger(labels, ids, listing.ids, "the graph")
        if len(extra) == len(ids.names) or shift_that_fits(ids.names, listing.ids):
            raise fault
        raise InputError(f"{fault} If it is an isolated vertex, pass {option('isolated')}.")
    names, known = ids.names, listing.ids
    tail = 0
    if not isinstance(names, list) and not isinstance(known, list):
        tail = int(np.sum(names > known[-1]))
    if tail == len(extra) >= SUSPECT_TAIL or len(extra) > max(len(known), SUSPECT_TAIL):
        raise labels.source.error(
            f"{len(extra):,} of the {len(names):,} ids are in no edge, so these may be the labels of another graph. "
            f"If they are isolated vertices, pass {option('isolated')} to keep them or {option('isolated', False)} "
            "to leave them out."
        )
    return extra


def _rival_shift(names: Names, known: Names) -> int:
    """1 or -1 if ids from 0 or 1 label every vertex both as they stand and with that added, and otherwise 0."""
    if isinstance(names, list) or isinstance(known, list) or not len(known) or names[0] not in (0, 1):
        return 0
    step = 1 if names[0] == 0 else -1
    return step if min(locate(known, names).min(), locate(known, names + step).min()) >= 0 else 0


def shift_that_fits(names: Names, known: Names) -> int:
    """1 or -1 if adding it makes all the names known ones, and otherwise 0."""
    if isinstance(names, list) or isinstance(known, list):
        return 0
    return next((step for step in (1, -1) if np.all(locate(names + step, known) >= 0)), 0)


def stranger(labels: Labels, ids: Coded, known: Names, where: str, sign: int = 1) -> InputError:
    """The error for ids that are not ``known``, with its likely cause. ``sign`` is -1 if a shift moves the latter."""
    unknown = locate(ids.names, known) < 0
    row = int(unknown[ids.codes].argmax())
    cause = f"The id {ids.name(row)} is not in {where} ({unknown.sum():,} of {len(unknown):,} ids are not)."
    return labels.source.error(f"{cause} {_diagnosis(labels, ids, known, row, sign)}".strip(), labels.line(row))


def _diagnosis(labels: Labels, ids: Coded, known: Names, row: int, sign: int) -> str:
    names = ids.names
    if not isinstance(names, list) and not isinstance(known, list) and len(known):
        ranges = f"The ids here run from {names.min()} to {names.max()}, and there from {known.min()} to {known.max()}."
        if step := shift_that_fits(names, known) or -shift_that_fits(known, names):
            return f"{ranges} If one file counts from 0 and the other from 1, pass {option('shift', sign * step)}."
        return ranges
    spelling = spellings([str(names[ids.codes[row]]).rstrip(":")])[0]
    if spelling in (loose := spellings(as_text(known))) and len(loose) == len(known):
        return f"Is it {quoted(known[loose.index(spelling)])}? Ids must be spelled alike."
    if labels.cover:
        return (
            f"The file is read as communities. If it has one label a line, pass {option('partition_format', 'labels')}."
        )
    if row == 0 and len(names) == len(known) and locate(names, known).max() < 0:
        return f"If the rows follow the order of the vertices, pass {option('id_column', 'none')}."
    return f"If this line is a header, pass {option('partition_header')}." if row == 0 and not labels.header else ""


def unlabelled(labels: Labels, vertices: Ints, ids: Names, isolated: bool) -> InputError:
    """The error for a partition that misses the given vertices."""
    advice = f"To score communities that cover only some vertices, pass {option('partition_format', 'memberships')}."
    if isolated:
        advice = f"They are all isolated: to leave them out, pass {option('isolated', False)}."
    elif isinstance(ids, list):
        advice = f"If it is in the header of an edge list, pass {option('header')}. {advice}"
    what = quoted(labels.column) if labels.column else "label"
    cause = f"Vertex {quoted(ids[vertices[0]])} has no {what} ({len(vertices):,} of {len(ids):,} vertices have none)."
    return labels.source.error(f"{cause} {advice}")
