"""Metrics with one value per partition.

The notation is that of the local metrics. I is the weight inside clusters, P_in the number of vertex
pairs inside clusters, P_out that between them and P their sum. D(a || b) is the Kullback-Leibler
divergence between coins of bias a and b, in nats.
"""

from functools import partial
from math import inf, log

import numpy as np

from cbval.core.arrays import Floats
from cbval.metrics.declaration import declare
from cbval.metrics.families import GRAPHS, RESOLUTION
from cbval.metrics.graph.counts import ClusterCounts, Counts, density, times_log
from cbval.metrics.graph.description import net_bits

ARRATIA = "Renedo-Mirambell and Arratia (2023), Identifying bias in cluster quality metrics"
FORTUNATO = "Fortunato (2010), Community detection in graphs"
LI = "Li et al. (2008), Quantitative function for community detection"
MIYAUCHI = "Miyauchi and Kawase (2016), Z-score-based modularity for community detection in networks"
NEWMAN = "Newman and Girvan (2004), Finding and evaluating community structure in networks"
REICHARDT = "Reichardt and Bornholdt (2006), Statistical mechanics of community detection"
ROSVALL = "Rosvall, Axelsson and Bergstrom (2009), The map equation"
TRAAG_POTTS = "Traag, Van Dooren and Nesterov (2011), Narrow scope for resolution-limit-free community detection"
TRAAG_SIGNIFICANCE = "Traag, Krings and Van Dooren (2013), Significant scales in community structure"
TRAAG_SURPRISE = "Traag, Aldecoa and Delvenne (2015), Detecting communities using asymptotical surprise"
ZHANG = "Zhang and Peixoto (2020), Statistical inference of assortative community structures"

higher = partial(declare, GRAPHS, "global", higher_is_better=True)
lower = partial(declare, GRAPHS, "global", higher_is_better=False)


@higher("sum of m_S / m - resolution ((2 m_S + c_S) / 2m)^2", NEWMAN, bounds=(-0.5, 1), has="scale_invariance richness")
def modularity(c: ClusterCounts, *, resolution: float = RESOLUTION.default) -> Floats:
    """Weight inside clusters beyond what the degrees explain. The range is that at resolution 1."""
    return c.total_inside / c.m - resolution * c.total(c.volume_share * c.volume_share)


@higher("I / m", FORTUNATO, bounds=(0, 1), has="scale_invariance monotonicity locality coarsening_monotonicity")
def coverage(c: ClusterCounts) -> Floats:
    """The share of the weight that lies inside clusters."""
    return c.total_inside / c.m


@higher("1 - ((m - I) / P_out) / (I / P_in)", ARRATIA, bounds=(-inf, 1), has="scale_invariance monotonicity richness")
def density_ratio(c: ClusterCounts) -> Floats:
    """How much denser clusters are than the space between them.

    Do not maximise it: one edge as a cluster, with every other vertex alone, beats a planted partition.
    """
    return 1 - density(c.total_between, c.pairs_between) / density(c.total_inside, c.pairs_inside)


@higher(
    "(joined pairs inside + unjoined pairs between) / P",
    FORTUNATO,
    bounds=(0, 1),
    needs="pairs",
    has="scale_invariance monotonicity locality richness",
)
def performance(c: Counts) -> Floats:
    """The share of pairs that the partition gets right, on the simple unweighted graph."""
    return (c.simple.total_inside + c.pairs_between - c.simple.total_between) / c.all_pairs


@higher(
    "I - resolution P_in",
    TRAAG_POTTS,
    has="monotonicity locality richness",
    degenerate="at its default resolution nothing beats singletons",
)
def cpm(c: ClusterCounts, *, resolution: float = RESOLUTION.default) -> Floats:
    """The constant Potts model. The resolution is the density below which a cluster should split.

    At the default of 1, nothing beats singletons on a simple unweighted graph.
    """
    return c.total_inside - resolution * c.pairs_inside


@higher("I / m - P_in / P", REICHARDT, bounds=(-1, 1), has="scale_invariance monotonicity richness")
def erdos_renyi_modularity(c: ClusterCounts) -> Floats:
    """Modularity against a null model that joins all pairs alike."""
    return c.total_inside / c.m - c.pairs_inside / c.all_pairs


@higher(
    "modularity / sqrt(e (1 - e)), with e = sum of ((2 m_S + c_S) / 2m)^2", MIYAUCHI, has="scale_invariance richness"
)
def z_modularity(c: ClusterCounts) -> Floats:
    """Modularity in standard deviations of the null model. Undefined if one cluster has all the weight."""
    expected_inside = c.total(c.volume_share**2)
    expected_between = c.total(c.volume_share * c.others(c.volume_share))
    return (expected_between - c.total_between / c.m) / np.sqrt(expected_inside * expected_between)


@higher("sum of (2 m_S - c_S) / n_S", LI, has="scale_invariance monotonicity locality richness")
def modularity_density(c: ClusterCounts) -> Floats:
    """Mean inner degree less mean outer degree, summed over clusters."""
    return c.total((2 * c.inside - c.cut) / c.size)


@higher("m D(I / m || P_in / P)", TRAAG_SURPRISE, bounds=(0, inf), has="scale_invariance richness")
def surprise(c: ClusterCounts) -> Floats:
    """Asymptotic surprise. It has no sign, so it is also high when clusters are unusually sparse."""
    value = _divergence(c.total_inside, c.total_between, c.pairs_inside, c.pairs_between)
    return np.where((c.m > 0) & (c.all_pairs > 0), value, np.nan)


@higher(
    "sum of n_S (n_S - 1) / 2 D(density of S || density of the graph)",
    TRAAG_SIGNIFICANCE,
    bounds=(0, inf),
    needs="pairs",
    has="scale_invariance",
)
def significance(c: Counts) -> Floats:
    """How unlikely such clusters are in a random graph, on the simple unweighted graph. It has no sign."""
    joined, edges = c.simple.inside, c.simple.m
    terms = _divergence(joined, c.pairs - joined, c.spread(edges), c.spread(c.all_pairs - edges))
    return np.where(c.all_pairs > 0, c.total(terms), np.nan)


@lower(
    "q H(cluster entries) + sum of p_S H(visits to S and exits from S)",
    ROSVALL,
    bounds=(0, inf),
    needs="vertices",
    has="scale_invariance richness",
)
def map_equation(c: Counts) -> Floats:
    """Bits per step of a random walk under the two-level code that the partition defines."""
    use = c.volume + c.cut
    entries = times_log(c.cut, c.spread(2 * c.total_between) / c.cut)
    exits = times_log(c.cut, use / c.cut)
    visits = c.sum(times_log(c.degree, use[c.labels] / c.degree))
    return c.total(entries + exits + visits) / (2 * log(2) * c.m)


@lower(
    "bits to state the labels - bits that they save on the edges",
    ZHANG,
    needs="pairs",
    has="scale_invariance",
)
def description_length(c: Counts) -> Floats:
    """Bits to describe the graph with these clusters, less the bits without any. Below 0, they pay for themselves.

    The model is a degree-corrected planted partition with independent edges, so the figures are not graph-tool's.
    Weights count by their order alone. [Scoring](recommendation.md) has the full definition.
    """
    return net_bits(c)


def _divergence(hits: Floats, misses: Floats, null_hits: Floats, null_misses: Floats) -> Floats:
    """The number of trials times the Kullback-Leibler divergence of their hit rate from the null's."""
    trials, null_trials = hits + misses, null_hits + null_misses
    # Each rate is rounded on its own, so that equal rates give a ratio of exactly 1.
    outcomes = ((hits, null_hits), (misses, null_misses))
    first, second = (times_log(seen, (seen / trials) / (null / null_trials)) for seen, null in outcomes)
    return np.maximum(first + second, 0)
