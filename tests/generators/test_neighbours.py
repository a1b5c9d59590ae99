import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from cbval import InputError
from cbval.generators import knn_blobs, knn_graph
from cbval.verify.sampler_benchmarks import check_knn_blobs


def altered(**changes):
    def generate(parameters, seed):
        return knn_blobs(**parameters | {name: change(parameters[name]) for name, change in changes.items()}, rng=seed)

    return generate


CLOUDS = {
    "plain": lambda points: points,
    "far blobs": lambda points: points + 1e9 * (np.arange(len(points)) % 2)[:, None],
    "near blobs": lambda points: points + 300 * (np.arange(len(points)) % 3)[:, None],
    "outlier": lambda points: np.vstack([points, points[:1] * 1e30]),
    "tiny": lambda points: points * 1e-100,
    "copies": lambda points: points[np.arange(len(points)) % 7 * (np.arange(len(points)) % 2)],
    "ties": np.sign,
}


@pytest.mark.parametrize("dimensions", [2, 12])
@pytest.mark.parametrize("cloud", CLOUDS)
def test_every_point_is_joined_to_its_nearest_and_no_edge_is_further(cloud, dimensions):
    points = CLOUDS[cloud](np.random.default_rng(0).standard_normal((300, dimensions)))
    distances = squareform(pdist(points)) + np.diag(np.full(len(points), np.inf))
    nearest = np.sort(distances)[:, :5]
    u, v = knn_graph(points, 5).edges.T
    joined = np.full_like(distances, np.inf)
    joined[u, v] = joined[v, u] = distances[u, v]
    np.testing.assert_allclose(np.sort(joined)[:, :5], nearest, rtol=1e-12)
    assert np.all(distances[u, v] <= np.maximum(nearest[u, -1], nearest[v, -1]) * (1 + 1e-12))


def test_the_generator_passes_its_sampler_test():
    report = check_knn_blobs(altered(), alpha=1e-6)
    assert report.passed, report.failures


@pytest.mark.parametrize(
    ("generate", "test"),
    [
        (altered(separation=lambda given: 1.1 * given), "mean edge counts"),
        (altered(dimensions=lambda given: given + 1), "mean edge counts"),
        (altered(neighbours=lambda given: max(given - 1, 1)), "structure"),
    ],
    ids=["10% too far apart", "a dimension too many", "a point is its own neighbour"],
)
def test_broken_generators_fail_it(generate, test):
    assert test in {each.test for each in check_knn_blobs(generate, stop_early=True).failures}


@pytest.mark.parametrize(("dimensions", "lens"), [(1, 1 / 2), (2, 2 / 3 - math.sqrt(3) / (2 * math.pi)), (3, 5 / 16)])
def test_the_share_of_mutual_nearest_neighbours_is_that_of_theory(dimensions, lens):
    """Two unit balls through each other's centres share ``lens`` of a ball, and their union must be empty."""
    n = 40_000
    mutual = 2 * (n - len(knn_blobs([n], dimensions=dimensions, neighbours=1, rng=0).graph.edges)) / n
    assert mutual == pytest.approx(1 / (2 - lens), abs=0.015)


def test_copies_of_a_point_get_their_neighbours_and_no_loop():
    graph = knn_graph(np.repeat([[0.0], [5.0]], 10, axis=0), 3)
    assert graph.simple() is graph
    assert graph.degrees().min() >= 3
    assert np.all(graph.edges[:, 0] // 10 == graph.edges[:, 1] // 10)


@pytest.mark.parametrize(
    ("points", "message"),
    [([1, 2, 3], "a row of coordinates"), ([[0], [math.nan]], "finite"), ([[0]], "too few"), ([["a"]], "numbers")],
)
def test_bad_points_are_refused(points, message):
    with pytest.raises(InputError, match=message):
        knn_graph(points, 1)
