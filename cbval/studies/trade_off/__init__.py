"""Can a metric be free of drift at fixed densities, and also safe to maximise? The proofs are in docs/trade-off.md."""

import math
from typing import TYPE_CHECKING, Any

from cbval import theory
from cbval.report.blocks import Details, Picture, Pictures, Section, Table
from cbval.report.charts import Drawing
from cbval.report.text import Cell, anchored, listing
from cbval.studies.graph_models import NOTABLY_ISOLATED
from cbval.studies.pages import pictures, with_direction
from cbval.studies.plots import Plot
from cbval.studies.questions import select
from cbval.studies.result import StudyResult
from cbval.studies.study import Study
from cbval.studies.trade_off.experiment import CliqueRow, Parameters, Tables, run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Result = StudyResult[Tables, Any]

#: Noise rivals the cliques if it scores better on at least this share of comparisons. A half is a draw.
_RIVALS = 0.25
#: One that does not drift, and two that do.
_FEATURED = ("density_ratio", "modularity", "surprise")

CLIQUES = Plot(
    title="Planted cliques, and pairs found in noise",
    caption="The solid line scores planted cliques, at one density between them. The dashed one scores a matching that "
    "was found in a random graph. They must meet at size 2, so a metric whose solid line is flat gives noise the score "
    "of the largest cliques. Bands are one standard deviation between graphs.",
    table="trade_off_cliques",
    x="size",
    y=["planted", "noise"],
    deviation=["planted_deviation", "noise_deviation"],
    xlabel="vertices in a clique",
    log="x",
    anchor=None,
)
ONE_EDGE = Plot(
    title="One edge against the planted partition",
    caption="The paper's graphs, by p_in / p_out. Points are the share of graphs on which the density ratio prefers "
    "one edge, with every other vertex alone. Lines are theory, from the cluster sizes alone.",
    table="trade_off_one_edge",
    panel="setting",
    x="clusters",
    y=["measured"],
    deviation=[],
    fitted="predicted",
    xlabel="clusters",
    ylabel="one edge wins",
    anchor=None,
)


def summary(p: Parameters, result: Result) -> str:
    largest = [row for row in _largest(p, result) if not math.isnan(row["noise_wins"])]
    rivalled = [row["metric"] for row in largest if row["noise_wins"] >= _RIVALS]
    others = " The others escape only because they drift." if len(rivalled) < len(largest) else ""
    unscored = [name for name in result.metrics if not select(largest, metric=name)]
    left_out = f" Left out, for scores that are undefined: {listing(unscored)}." if unscored else ""
    return (
        "In a dense graph, no metric can tell planted pairs from a matching found in noise. So one that does not drift "
        "at fixed densities, all the way down to pairs, scores pure noise as it scores large cliques. Here noise "
        f"rivals cliques of {max(p.sizes)} for {len(rivalled)} of {len(largest)} metrics: {listing(rivalled)}."
        f"{others}{left_out}"
    )


def tested(p: Parameters) -> str:
    return (
        f"unweighted graphs of {p.n:,} vertices, with cliques of 2 to {max(p.sizes)} at density {p.between:g} between "
        "them"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        f"There are {p.graphs:,} graphs for each size of clique. As many are uniformly random, with the numbers of "
        "edges that planted pairs have. In each of those, a perfect matching is found and then randomised by swapping "
        "partners.",
        f"With {p.edges:,} edges, the chance of any event differs by at most "
        f"{theory.matching_distance(p.n, p.edges):.3f} between planted pairs and a uniformly random matching of a "
        "random graph. That holds for every metric, and the manual's page on the trade-off proves it.",
        f"Noise rivals the cliques when it scores better in at least {_RIVALS:.0%} of the comparisons of one graph "
        "with another. A metric with no drift gives 50%. This describes the run, and is no test.",
        f"One edge meets the planted partition on {p.count_graphs:,} graphs for each number of clusters, whose sizes "
        "follow the paper's power law. It wins in theory when the share of pairs inside clusters is below "
        "p_out (1 − p_in) / (p_in (p_in − p_out)).",
        "Only for metrics of the two densities is it proved that junk beats the truth. Over a range in which clusters "
        "can be recovered, another metric may be both free of drift and safe to maximise.",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    rows = result.tables["trade_off_cliques"]
    featured = [name for name in _FEATURED if name in result.metrics] or list(result.metrics)[: len(_FEATURED)]
    first, every = (
        Pictures([_picture(p, result, name) for name in names], CLIQUES.caption) for names in (featured, result.metrics)
    )
    cells: list[list[Cell]] = [
        [
            anchored(row["metric"], row["metric"]),
            row["planted"],
            select(rows, metric=row["metric"], size=2)[0]["planted"],
            row["noise"],
            "–" if math.isnan(row["noise_wins"]) else f"{row['noise_wins']:.0%}",
        ]
        for row in _largest(p, result)
    ]
    columns = ["Metric", f"Cliques of {max(p.sizes)}", "Planted pairs", "Pairs in noise", "Noise beats the cliques"]
    table = Table(columns, cells, "Mean scores. Ties count half in the last column.")
    worst = max(result.tables["trade_off_one_edge"], key=lambda row: row["isolated"])
    signal = (
        "Equal densities do not make clusters equally clear. Smaller ones give each vertex fewer neighbours: with "
        f"{worst['clusters']} clusters at densities {worst['setting']}, {worst['isolated']:.0%} of the vertices are "
        "isolated, and no method can place them. A score that falls there is reporting a real loss."
    )
    return [
        Section(CLIQUES.title, [first]),
        Section(ONE_EDGE.title, [pictures(result, ONE_EDGE)]),
        Section("Some drift is a true loss of signal", [signal] if worst["isolated"] >= NOTABLY_ISOLATED else []),
        Section("Every metric", [table, Details("Their curves", [every])]),
    ]


def _picture(p: Parameters, result: Result, metric: str) -> Picture:
    curves = CLIQUES.drawing(select(result.tables["trade_off_cliques"], metric=metric))

    def draw(plot: "Axes") -> None:
        curves.draw(plot)
        plot.axhline(0, linewidth=0)  # Keeps 0 in view, or a flat line would look like its own noise.
        plot.set_xticks(p.sizes)

    return Picture(Drawing(draw), with_direction(result, metric))


def _largest(p: Parameters, result: Result) -> list[CliqueRow]:
    return select(result.tables["trade_off_cliques"], size=max(p.sizes))


STUDY = Study(
    name="trade-off",
    title="No drift, or safe to maximise",
    protocol=2,
    defaults=Parameters(),
    quick={"n": 120, "clique_sizes": (4, 20), "graphs": 20, "cluster_counts": (3, 10, 25), "count_graphs": 30},
    run=run,
    tables=Tables,
    tested=tested,
    summary=summary,
    method=method,
    plots=[CLIQUES, ONE_EDGE],
    sections=sections,
)
