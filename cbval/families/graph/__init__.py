"""The family of graph metrics, and the ways in which a user's function of a clustered graph is called."""

from collections.abc import Callable
from typing import Any

from cbval.cases.enumeration import members
from cbval.core.arrays import Ints
from cbval.core.graph import Graph
from cbval.generators import l_partition
from cbval.metrics.graph.counts import Counts
from cbval.verify.user_metric import Calls, Form


def _with_labels(function: Callable[..., Any], graph: Graph, labels: Ints) -> Any:
    # A graph's arrays are read-only, but a function could still set attributes.
    return function(graph.nameless(), labels.copy())


def _with_communities(function: Callable[..., Any], graph: Graph, labels: Ints) -> Any:
    return function(graph.to_networkx(), _communities(labels))


def _with_each_community(function: Callable[..., Any], graph: Graph, labels: Ints) -> list[Any]:
    network = graph.to_networkx()
    return [function(network, community) for community in _communities(labels)]


def _communities(labels: Ints) -> list[set[int]]:
    return list(map(set, members(labels.tolist())))


def samples(*, directed: bool = False) -> list[tuple[Graph, Ints]]:
    dense = [(sizes, 0.9, 0.3) for sizes in ([4, 5, 6], [3, 3], [12, 12, 12], [30, 30, 40])]
    sparse = [25] * 8, 0.2, 0.01  # Some scores are at their best on any dense cluster.
    drawn = [l_partition(*model, directed=directed, rng=0) for model in (*dense, sparse)]
    return [(each.graph, each.labels) for each in drawn]


CALLS = Calls(
    forms=(
        Form("labels", "f(graph, labels)", ("global", "local"), _with_labels),
        Form("networkx", "f(G, communities)", ("global", "local"), _with_communities),
        Form("community", "f(G, community)", ("local",), _with_each_community),
    ),
    hints={
        r"(?i)\S+ (label|member).*": ["labels"],
        r"\S+ (S|community|cluster|nodes)": ["community", "networkx", "labels"],
        r"G .*|\S+ (communities|comms)": ["networkx", "community", "labels"],
    },
    samples=samples,
    arguments=Counts.cases,
)
