"""Nearest-neighbour graphs of point clouds. Unlike block models they have geometry, and so many triangles."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cbval.core.arrays import CHUNK, Floats, Ints, chunks, in_threads, non_negative, run_starts
from cbval.core.errors import InputError, require_memory, whole_number
from cbval.core.graph import Graph, ends_of, keys_of
from cbval.core.randomness import Rng, generator
from cbval.generators.blocks import block_sizes
from cbval.generators.sample import Sample


def knn_blobs(
    sizes: ArrayLike, separation: float = 6.0, dimensions: int = 2, neighbours: int = 15, *, rng: Rng = None
) -> Sample:
    """Draw round Gaussian blobs, and join each point to its nearest neighbours.

    Parameters
    ----------
    sizes : list of int
        The points in each blob. One size gives a single cloud, which has no clusters.
    separation : float
        The distance between neighbouring centres, in standard deviations. The centres fill the smallest
        cubic grid that holds them, row by row.
    dimensions : int
        The dimensions of the space.
    neighbours : int
        Two points are joined if either is among this many nearest neighbours of the other.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Sample
        A simple graph, with its vertices numbered blob by blob.

    Examples
    --------
    >>> knn_blobs([50, 50, 50], separation=20, neighbours=5, rng=0).mixing
    0.0
    """
    checked, dimensions = block_sizes(sizes), whole_number("dimensions", dimensions, 1)
    require_memory(24 * float(checked.sum()) * dimensions, f"A cloud of {checked.sum():,} points")
    centres = _grid(len(checked), dimensions) * non_negative("separation", separation, at_most=1e9)
    labels = np.repeat(np.arange(len(checked)), checked)
    points = centres[labels] + generator(rng).standard_normal((len(labels), dimensions))
    return Sample(knn_graph(points, neighbours), (labels,))


def knn_graph(points: ArrayLike, neighbours: int = 15) -> Graph:
    """Join each point to its nearest neighbours, by Euclidean distance.

    Parameters
    ----------
    points : array
        A row of coordinates for each point.
    neighbours : int
        Two points are joined if either is among this many nearest neighbours of the other.

    Returns
    -------
    Graph
        A simple graph, with a vertex for each row.

    Examples
    --------
    >>> knn_graph([[0.0], [1.0], [3.0], [7.0]], 1).edges.tolist()
    [[0, 1], [1, 2], [2, 3]]
    """
    coordinates, neighbours = _coordinates(points), whole_number("neighbours", neighbours, 1)
    n = len(coordinates)
    if neighbours >= n:
        raise InputError(f"{n:,} points are too few for each to have {neighbours:,} neighbours.")
    require_memory(64 * n * neighbours, f"A graph of {n * neighbours:,} edges")
    candidates = _without_spare_copies(coordinates, neighbours + 1)
    # A tree prunes little unless the points far outnumber the corners of a cube.
    dimensions = coordinates.shape[1]
    search = _by_products if dimensions >= 8 and n.bit_length() <= dimensions + 7 else _by_tree
    nearest = candidates[search(coordinates, coordinates[candidates], neighbours + 1)]
    # Among copies of one point, the point itself may come anywhere, or not at all.
    others = nearest != np.arange(n)[:, None]
    others[others.all(axis=1), -1] = False
    keys = np.sort(keys_of(np.repeat(np.arange(n), neighbours), nearest[others]))
    return Graph.trusted(n, ends_of(keys[run_starts(keys)]))


def _by_tree(points: Floats, among: Floats, count: int) -> Ints:
    """For each of the points, the ``count`` nearest rows of ``among``."""
    from scipy.spatial import KDTree

    tree = KDTree(among)
    # In the tree's own order, each search finds the points of the last one in cache.
    order = tree.indices if len(among) == len(points) else np.arange(len(points))
    nearest = np.empty((len(points), count), np.int64)
    nearest[order] = tree.query(points[order], count, workers=-1)[1]
    return nearest


def _by_products(points: Floats, among: Floats, count: int) -> Ints:
    """The same, from a shortlist that a product of matrices gives in single precision, with room for its rounding."""
    dimensions, centre = points.shape[1], among.mean(axis=0)
    scale = np.abs(among - centre).max() or 1
    p, q = (points - centre) / scale, (among - centre) / scale
    p_squares, q_squares = np.sum(p * p, axis=1), np.sum(q * q, axis=1)
    rounding = 2 * (dimensions + 4) * float(np.finfo(np.float32).eps)
    # The product is |p - q|^2 - |p|^2, within rounding * (|p|^2 + |q|^2) / 2. Taking off q's part beforehand
    # keeps a far outlier from widening the bound of every other point.
    left = np.column_stack([-2 * p, np.ones(len(p))]).astype(np.float32)
    right = np.vstack([q.T, q_squares * (1 - rounding)]).astype(np.float32)
    groups = min(len(among), 16 * count)

    def search(rows: slice) -> Ints:
        rough = left[rows] @ right
        # The nearest of each group are distinct points, so no true neighbour is further than ``count`` of those.
        least = rough[:, : len(among) // groups * groups].reshape(len(rough), -1, groups).min(axis=1)
        reach = np.partition(least, count - 1, axis=1)[:, count - 1]
        # Their own rounding is bounded through |q|^2 <= 4 |p|^2 + 2 reach.
        bound = reach + rounding * (12 * p_squares[rows] + 5 * np.abs(reach)) + 1e-30
        row, column = np.divmod(np.flatnonzero(rough <= bound.astype(np.float32)[:, None]), len(among))
        squares = np.empty(len(row))
        for part in chunks(len(row), size=CHUNK // dimensions + 1):
            steps = points[rows][row[part]] - among[column[part]]
            squares[part] = np.einsum("ij,ij->i", steps, steps)
        ranked = column[np.lexsort((squares, row))]
        nearest: Ints = ranked[np.flatnonzero(run_starts(row))[:, None] + np.arange(count)]
        return nearest

    return np.concatenate(in_threads(search, list(chunks(len(points), size=max(16 * CHUNK // len(among), 16)))))


def _without_spare_copies(coordinates: Floats, most: int) -> Ints:
    """The rows that are among the first ``most`` copies of their point. A tree searches copies one by one."""
    first_axis = np.sort(coordinates[:, 0])
    if not np.any(first_axis[most:] == first_axis[:-most]):
        return np.arange(len(coordinates))
    order = np.lexsort(coordinates.T)
    spare = np.all(coordinates[order[most:]] == coordinates[order[:-most]], axis=1)
    return np.delete(np.arange(len(order)), order[most:][spare])


def _coordinates(points: Any) -> Floats:
    try:
        coordinates = np.asarray(points, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be an array of numbers: {error}.") from None
    if coordinates.ndim != 2 or not coordinates.shape[1]:
        raise InputError(f"points must have a row of coordinates for each point, not the shape {coordinates.shape}.")
    if not np.all(np.abs(coordinates) < 1e150):
        raise InputError("Coordinates must be finite and below 1e150, and none may be missing.")
    return coordinates


def _grid(count: int, dimensions: int) -> Floats:
    """The first ``count`` points of the smallest cubic grid that has so many."""
    side = max(int(count ** (1 / dimensions)), 2)
    while side**dimensions < count:
        side += 1
    centres, rest = np.zeros((count, dimensions)), np.arange(count)
    for axis in range(dimensions):
        rest, centres[:, axis] = np.divmod(rest, side)
    return centres
