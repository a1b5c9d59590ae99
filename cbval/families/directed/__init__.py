"""The family of directed metrics, and the ways in which a user's function of a directed graph is called."""

from dataclasses import replace
from functools import partial

from cbval.families import graph
from cbval.metrics.graph.counts import Counts
from cbval.verify.user_metric import Calls

#: These are sums over arcs or ordered pairs, of which a graph with every edge both ways has twice as many.
DOUBLED = ("cpm", "surprise", "significance", "edges_inside")

CALLS = Calls(
    forms=tuple(
        replace(
            form,
            name=f"directed_{form.name}",
            signature=form.signature.replace("(graph", "(digraph").replace("(G", "(D"),
        )
        for form in graph.CALLS.forms
    ),
    hints={
        r"(?i)(digraph|directed)\S* (label|member).*": ["directed_labels"],
        r"(?i)(D|DG|digraph) (S|community|cluster|nodes)": ["directed_community"],
        r"(?i)(D|DG|digraph) (communities|comms)": ["directed_networkx"],
    },
    samples=partial(graph.samples, directed=True),
    arguments=Counts.cases,
)
