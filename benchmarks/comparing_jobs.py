"""Comparing labelings and covers."""

from collections.abc import Callable
from functools import partial

import networkit
import numpy as np
import pandas as pd
from genieclust.compare_partitions import adjusted_rand_score
from sklearn.metrics import adjusted_mutual_info_score, v_measure_score
from sklearn.metrics import adjusted_rand_score as sklearn_adjusted_rand

import cbval
from benchmarks.inputs import (
    MILLION,
    as_networkit_cover,
    as_sets,
    noisy_covers,
)
from benchmarks.measure import Job, Race


def comparison(metric: str, items: int, classes: int, clusters: int, peer: Callable) -> Race:
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=items)
    predicted = np.where(rng.random(items) < 0.5, truth % clusters, rng.integers(clusters, size=items))
    return Race(lambda: cbval.compare(truth, predicted, metric)[metric], partial(peer, truth, predicted))


def columns() -> Race:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(30, size=(MILLION, 2)).astype(str), columns=["type", "leiden"], dtype="category")
    return Race(
        lambda: cbval.compare("type", "leiden", "adjusted_rand", data=table)["adjusted_rand"],
        lambda: sklearn_adjusted_rand(table["type"].cat.codes, table["leiden"].cat.codes),
    )


def overlapping_nmi(from_sets: bool) -> Race:
    covers = noisy_covers(MILLION, 50_000)
    sets, graph = list(map(as_sets, covers)), networkit.Graph(MILLION)

    def converted() -> list[networkit.Cover]:
        return [as_networkit_cover(MILLION, each) for each in sets]

    ready, distance = converted(), networkit.community.OverlappingNMIDistance()
    return Race(
        lambda: cbval.compare(*(sets if from_sets else covers), "overlapping_nmi")["overlapping_nmi"],
        lambda: 1 - distance.getDissimilarity(graph, *(converted() if from_sets else ready)),
    )


def omega() -> Race:
    import cdlib
    from cdlib import evaluation

    sets = list(map(as_sets, noisy_covers(5000, 250)))
    clusterings = [cdlib.NodeClustering(list(map(list, each)), None, overlap=True) for each in sets]
    return Race(lambda: cbval.compare(*sets, "omega")["omega"], lambda: evaluation.omega(*clusterings).score)


def element_centric() -> Race:
    from clusim import sim
    from clusim.clustering import Clustering

    rng = np.random.default_rng(0)
    labelings = rng.integers(20, size=(2, 5000))
    clusterings = [Clustering().from_membership_list(each.tolist()) for each in labelings]
    return Race(
        lambda: cbval.compare(*labelings, "element_centric")["element_centric"], partial(sim.element_sim, *clusterings)
    )


TITLE = "Comparing"
JOBS = [
    Job(
        "AMI, 100,000 items, 300 x 1,000 clusters",
        "scikit-learn",
        50,
        partial(comparison, "ami", 100_000, 300, 1000, adjusted_mutual_info_score),
    ),
    Job(
        "V-measure, 10M items, 100 x 100 clusters",
        "scikit-learn",
        50,
        partial(comparison, "v_measure", 10 * MILLION, 100, 100, v_measure_score),
    ),
    *(
        Job(
            f"Adjusted Rand, 10M items, {k:,} x {k:,} clusters",
            "genieclust",
            2,
            partial(comparison, "adjusted_rand", 10 * MILLION, k, k, adjusted_rand_score),
        )
        for k in (100, 1000)
    ),
    Job("Adjusted Rand, two categorical columns of 1M rows", "scikit-learn, given the codes", 2, columns),
    Job("Overlapping NMI, 1M items in 50,000 communities", "NetworKit", 2, partial(overlapping_nmi, False)),
    Job("Overlapping NMI, the same from Python's sets", "NetworKit", 2, partial(overlapping_nmi, True)),
    Job("Omega, 5,000 items in 250 communities", "CDlib", 100, omega),
    Job("Element-centric similarity, 5,000 items, 20 x 20 clusters", "clusim", 2, element_centric),
]
