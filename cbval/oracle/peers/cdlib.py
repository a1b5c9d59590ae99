import importlib.metadata
from collections.abc import Callable
from typing import Any

from cdlib import NodeClustering, evaluation

from cbval.cases.enumeration import members
from cbval.oracle.peers.networkx import as_graph
from cbval.oracle.protocol.adapter import Adapter, Unsupported

_LOCAL = {
    "internal_density": evaluation.internal_edge_density,
    "edges_inside": evaluation.edges_inside,
    "average_degree": evaluation.average_internal_degree,
    "fomd": evaluation.fraction_over_median_degree,
    "tpr": evaluation.triangle_participation_ratio,
    "expansion": evaluation.expansion,
    "cut_ratio": evaluation.cut_ratio,
    "conductance": evaluation.conductance,
    "normalized_cut": evaluation.normalized_cut,
    "max_odf": evaluation.max_odf,
    "average_odf": evaluation.avg_odf,
    "flake_odf": evaluation.flake_odf,
    "scaled_density": evaluation.scaled_density,
    "hub_dominance": evaluation.hub_dominance,
    "embeddedness": evaluation.avg_embeddedness,
    "clustering_coefficient": evaluation.avg_transitivity,
}
_GLOBAL = {
    "modularity": evaluation.newman_girvan_modularity,
    "erdos_renyi_modularity": evaluation.erdos_renyi_modularity,
    "z_modularity": evaluation.z_modularity,
    "modularity_density": evaluation.modularity_density,
    "surprise": evaluation.surprise,
    "significance": evaluation.significance,
}
_COMPARISON = {
    "nmi": evaluation.normalized_mutual_information,
    "ami": evaluation.adjusted_mutual_information,
    "adjusted_rand": evaluation.adjusted_rand_index,
    "variation_of_information": evaluation.variation_of_information,
}
_COVERS = {
    "overlapping_nmi": evaluation.overlapping_normalized_mutual_information_MGH,
    "overlapping_nmi_lfk": evaluation.overlapping_normalized_mutual_information_LFK,
    "omega": evaluation.omega,
}


def _clustering(labels: list[int]) -> Any:
    return _cover(members(labels))


def _cover(communities: list[list[int]]) -> Any:
    clustering = NodeClustering([], None)
    clustering.communities = communities  # The constructor would sort them by size.
    return clustering


def _local(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda n, edges, weights, labels: function(as_graph(n, edges, weights), _clustering(labels), summary=False)


def _global(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda n, edges, weights, labels: function(as_graph(n, edges, weights), _clustering(labels)).score


def _comparison(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda truth, predicted: function(_clustering(truth), _clustering(predicted)).score


def _of_covers(function: Callable[..., Any]) -> Callable[..., Any]:
    def compute(n: int, truth: Any, predicted: Any) -> Any:
        if (n > 500 and function is evaluation.omega) or len(truth) * len(predicted) > 2000:
            raise Unsupported("it visits every pair of items, or of communities")
        return function(_cover(truth), _cover(predicted)).score

    return compute


_OWN = {
    "surprise": ["infinite_as_undefined"],
    "fomd": ["cluster_median"],
    "scaled_density": ["over_graph_density"],
    "embeddedness": ["isolated_undefined"],
}

adapter = Adapter(
    "CDlib",
    importlib.metadata.version("cdlib"),
    metrics={
        name: wrap(function)
        for wrap, functions in ((_global, _GLOBAL), (_local, _LOCAL), (_comparison, _COMPARISON), (_of_covers, _COVERS))
        for name, function in functions.items()
    },
    # CDlib does not claim to take multigraphs, so what it does with them is a difference and never a bug.
    features=["weights", "parallel_edges", "self_loops"],
    conventions={name: [*_OWN.get(name, []), "weights_ignored"] for name in (_LOCAL | _GLOBAL) if name != "modularity"}
    | {"variation_of_information": ["bits"]},
)
