"""METIS: a header, and then each vertex's neighbours on a line of their own."""

import re
from functools import partial

import numpy as np

from cbval.core.arrays import Bools, Floats, Ints, in_threads, offsets, ranges, run_starts
from cbval.core.graph import ends_of, keys_of
from cbval.core.keywords import option
from cbval.io.listing import Listing, refuse_columns
from cbval.io.number_lines import are_vertices, read_number_lines
from cbval.io.rules import Rules
from cbval.io.source import Source, quoted
from cbval.io.words import check_weights

_HEADER = re.compile(r"(\d+)\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,6}))?)?")


def read(source: Source, rules: Rules) -> Listing:
    refuse_columns(source, rules)
    advice = f"If this is an edge list, pass {option('format', 'edges')}."
    lines = ((number, text) for number, text in source.lines() if not text.startswith("%"))
    first, text = next(((number, text) for number, text in lines if text.strip()), (1, ""))
    header = _HEADER.fullmatch(text.strip())
    if header is None:
        raise source.error(
            f"Expected METIS's numbers of vertices and edges, not {quoted(text.strip())}. {advice}", first
        )
    n, m = source.declared_vertices(header[1], first), int(header[2])
    has_sizes, has_vertex_weights, weighted = map(int, (header[3] or "").zfill(3))
    vertex_weights = max(int(header[4] or 1), 1) if has_vertex_weights else 0  # To METIS, an ncon of 0 is 1.
    skipped = has_sizes + vertex_weights

    line_of, counts, numbers = read_number_lines(source, source.data, first + 1, source.start_of(first + 1))
    if counts[n:].any():
        line = int(line_of[n + np.flatnonzero(counts[n:])[0]])
        raise source.error(f"There are more lines than the {n:,} vertices of the header. {advice}", line)
    if skipped:
        starts, counts = offsets(counts)[:-1], np.maximum(counts - skipped, 0)
        numbers = numbers[ranges(starts + skipped, counts)]
    step = 2 if weighted else 1
    if (counts % step).any():
        raise source.error("A neighbour has no weight.", int(line_of[np.argmax(counts % step)]))
    vertices, neighbours = np.repeat(np.arange(len(counts)), counts // step), numbers[::step]
    if not (valid := are_vertices(neighbours, n)).all():
        cause = f"METIS numbers the vertices from 1 to {n:,}, but here is {neighbours[valid.argmin()]:.15g}."
        raise source.error(cause, int(line_of[vertices[valid.argmin()]]))
    ends = np.array([vertices, neighbours.astype(np.int64) - 1])
    if ends.shape[1] not in (2 * m, 2 * m - np.count_nonzero(ends[0] == ends[1])):
        cause = f"The header promises {m:,} edges, each listed twice, but there are {ends.shape[1]:,} entries."
        raise source.error(f"{cause} Is the file cut short? {advice}", first)
    weights = None
    if weighted and not rules.unweighted:
        weights = numbers[1::2]
        check_weights(source, weights, lambda entry: int(line_of[vertices[entry]]))
    if edge := unmirrored(ends, weights):
        u, v = edge[0] + 1, edge[1] + 1
        alike = "" if weights is None else " with the same weight"
        raise source.error(f"Vertex {u} lists {v}, but {v} does not list {u}{alike}.", int(line_of[u - 1]))
    once = ends[0] <= ends[1]
    weights = None if weights is None else weights[once]
    return Listing(source, "numbered", np.arange(1, n + 1), ends.compress(once, axis=1), weights, arcs=False)


def unmirrored(ends: Ints, weights: Floats | None) -> tuple[int, int] | None:
    """The ends of an edge that is not listed as often in the other direction with the same weight, if there is one."""
    keys = keys_of(*ends)
    (up, up_weights), (down, down_weights) = in_threads(
        partial(_sorted_edges, keys, weights), [ends[0] < ends[1], ends[0] > ends[1]]
    )
    length = min(len(up), len(down))
    differ = (up[:length] != down[:length]) | (up_weights[:length] != down_weights[:length])
    if not differ.any():
        return None
    place = differ.argmax()
    upward = (up[place], up_weights[place]) < (down[place], down_weights[place])
    low, high = ends_of((up if upward else down)[[place]]).ravel().tolist()
    return (low, high) if upward else (high, low)


def _sorted_edges(keys: Ints, weights: Floats | None, chosen: Bools) -> tuple[Ints, Floats]:
    """The chosen keys and weights in order, and then an entry that stands for "no more edges"."""
    keys = np.append(keys.compress(chosen), np.iinfo(np.int64).max)
    if weights is None:
        return np.sort(keys), np.zeros(len(keys))
    weights = np.append(weights.compress(chosen), 0)
    order = np.argsort(keys)
    if not run_starts(keys[order]).all():
        order = np.lexsort((weights, keys))
    return keys[order], weights[order]
