"""Random graphs with planted communities."""

from cbval.generators.attachment import multilevel_attachment, preferential_attachment
from cbval.generators.blocks import l_partition, multilevel_sbm, power_law_sizes, sbm
from cbval.generators.degree_corrected import degree_corrected_sbm, power_law_propensities
from cbval.generators.lfr_benchmark import lfr
from cbval.generators.neighbours import knn_blobs, knn_graph
from cbval.generators.overlaps import planted_overlaps
from cbval.generators.ring import ring_of_cliques
from cbval.generators.sample import Sample

__all__ = [
    "Sample",
    "degree_corrected_sbm",
    "knn_blobs",
    "knn_graph",
    "l_partition",
    "lfr",
    "multilevel_attachment",
    "multilevel_sbm",
    "planted_overlaps",
    "power_law_propensities",
    "power_law_sizes",
    "preferential_attachment",
    "ring_of_cliques",
    "sbm",
]
