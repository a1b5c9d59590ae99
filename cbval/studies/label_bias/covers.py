"""The study's scenarios for covers: those of labelings, applied to memberships. Then some shortcuts to a high score."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from cbval.core.arrays import Ints
from cbval.core.graph import ends_of
from cbval.core.partition import Cover
from cbval.core.randomness import generator
from cbval.generators.labelings import noisy, regrouped, unrelated, zipf_truth
from cbval.generators.overlaps import with_guests
from cbval.metrics import Metric
from cbval.metrics.covers.counts import CoverPair
from cbval.metrics.exact import covers as exact
from cbval.metrics.labels.comparing import compare
from cbval.studies.checks import SelfCheck, agree, exactness_check


def planted(homes: Ints, overlap: float) -> Cover:
    """The same truth in every run. Its members come in random order, so that a split does not follow their homes."""
    rng = generator(0)
    cover = with_guests(homes, overlap, 2, rng)
    order = np.lexsort((rng.random(len(cover.codes)), cover.codes))
    return Cover(cover.vertices[order], cover.codes[order], cover.clusters)


def by_chance(n: int, k: int, overlap: float, rng: np.random.Generator) -> Cover:
    return with_guests(unrelated(n, k, rng), overlap if k > 1 else 0, 2, rng)


def from_truth(truth: Cover, n: int, k: int, noise: float, rng: np.random.Generator) -> Cover:
    """The truth merged or split into ``k`` communities, with the memberships of some items then shuffled."""
    items = noisy(np.arange(n), noise, rng)[truth.vertices]
    codes, vertices = ends_of(np.unique(regrouped(truth.codes, k, rng) << 32 | items))
    return Cover(vertices, codes, range(k))


class Shortcut(TypedDict):
    metric: str
    prediction: str
    score: float


def shortcuts(truth: Cover, n: int, metrics: Sequence[Metric]) -> list[Shortcut]:
    """Predictions that take little or no knowledge of the truth, or bury it in junk."""
    if not metrics:
        return []
    true, _ = CoverPair(n, truth, truth).sets()
    rng, size = generator(0), len(truth.vertices) // len(true)

    def at_random(count: int, size: int) -> list[set[int]]:
        return [set(rng.permutation(n)[:size].tolist()) for _ in range(count)]

    predictions = {
        "One community of everything": [set(range(n))],
        "Every item alone": [{item} for item in range(n)],
        "Ten random communities for each true one": at_random(10 * len(true), size),
        "One true community, and nothing else": true[:1],
        "The truth, and ten random triples for each community": true + at_random(10 * len(true), 3),
        "The truth, and one community of everything": [*true, set(range(n))],
    }
    return [
        Shortcut(metric=metric, prediction=name, score=score)
        for name, predicted in predictions.items()
        for metric, score in compare(true, predicted, metrics).items()
    ]


def exactness(metrics: Sequence[Metric]) -> SelfCheck:
    rng, n, inexact = generator(0), 24, []
    truth = planted(zipf_truth(n, 3, 1), 0.25)
    for k in (2, 3, 5):
        pair = CoverPair(n, truth, from_truth(truth, n, k, 0.3, rng))
        diagram = exact.ExactCovers(n, *pair.sets())
        inexact.append([each.name for each in metrics if not agree(each(pair), float(exact.value(each.name, diagram)))])
    found = exactness_check(inexact)
    return {**found, "name": f"{found['name']}, on covers"}
