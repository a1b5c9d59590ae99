"""Which metrics put the partitions of one graph in the same order?"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cbval.report.blocks import Bullets, Picture, Pictures, Section, Table
from cbval.report.charts import Drawing
from cbval.report.text import Cell, anchored, interval, listing, number
from cbval.studies.pages import steps
from cbval.studies.questions import Answer, Question
from cbval.studies.redundancy.experiment import Likeness, NearestVerdict, Parameters, Tables, run
from cbval.studies.result import StudyResult
from cbval.studies.study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Result = StudyResult[Tables, NearestVerdict]

QUESTION: Question[Likeness] = Question(
    key="redundancy",
    text="Beside the built-in metrics",
    where={"question": "redundancy"},
    looks={"redundant": ("=", "redundant", "mixed"), "distinct": ("≠", "distinct", "plain")},
    audit="behaviour.redundancy",
    topic="Resolution, damage and redundancy",
    heading="Redundancy",
    caption="Does another metric rank partitions alike?",
)


def explain(answer: Answer, rows: Sequence[NearestVerdict]) -> None:
    (row,) = rows
    if row["nearest"]:
        answer.detail = f"ρ {number(row['rho'])} with {row['nearest']}"


def summary(p: Parameters, result: Result) -> str:
    return (
        f"{len(result.having(QUESTION.key, 'redundant'))} of {len(result.metrics)} metrics put the partitions of a "
        f"graph in nearly the same order as some other metric does, with a rank correlation above {p.threshold:g} both "
        "near the planted partition and far from it. Such metrics may still choose differently among close rivals."
    )


def tested(p: Parameters) -> str:
    return (
        f"damaged, junk and Leiden partitions of unweighted block models and LFR graphs of {p.n:,} vertices in "
        f"{p.clusters} clusters, at mixing {steps(p.mixings)}"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        f"There are {2 * p.graphs * len(set(p.mixings)):,} graphs, half from the block model and half from LFR, with "
        f"{p.n:,} vertices, {p.clusters} clusters and mixing {steps(p.mixings)}.",
        f"On each, {p.partitions} partitions are scored: the planted one, merged, split or unchanged, and then "
        "perturbed. A second set has the planted partition, the junk ones, and Leiden's from coarse to very fine. "
        "Metrics that agree on both may still differ on other partitions, or across graphs.",
        "Spearman's ρ is taken within each graph, signed so that agreement is positive, and averaged over the "
        "graphs. A graph is left out for a pair if either score is constant, or undefined on over half of the "
        "partitions.",
        f"A pair is redundant when t-tests put its mean above {p.threshold:g} on both sets, and distinct when one "
        "puts it below on either. The figures are of the set on which it agrees less. An error "
        f"rate of {p.alpha:g} is shared among the {len(result.tables['redundancy_pairs'])} pairs (Bonferroni). Every "
        "metric is compared with all the built-in ones.",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    members: dict[int, list[str]] = {}
    for member in result.tables["redundancy_groups"]:
        members.setdefault(member["group"], []).append(member["metric"])
    groups = [listing(names) for names in members.values() if len(names) > 1 and set(names) & set(result.metrics)]
    rows: list[list[Cell]] = [
        [
            anchored(row["metric"], row["metric"]),
            QUESTION.badge(row["verdict"]),
            row["nearest"],
            interval(row["rho"], row["low"], row["high"]),
            listing(row["twins"], "–"),
        ]
        for row in result.verdicts
    ]
    return [
        Section("All pairs", [Pictures([_matrix(result)], wide=True)]),
        Section("Groups that rank alike", [Bullets(groups)] if groups else []),
        Section("Each metric's nearest", [Table(["Metric", "Verdict", "Nearest", "ρ [95%]", "Redundant with"], rows)]),
    ]


def _matrix(result: Result) -> Picture:
    names = [row["metric"] for row in result.tables["redundancy_groups"]]
    columns = [name for name in names if name in result.metrics]
    rho = {frozenset((row["metric"], row["other"])): row["rho"] for row in result.tables["redundancy_pairs"]}
    values = np.array([[rho.get(frozenset((a, b)), 1.0) for b in columns] for a in names])

    def draw(plot: "Axes") -> None:
        plot.set_position((0.2, 0.19, min(0.79, 0.06 * len(columns)), 0.8))
        plot.imshow(values, cmap="RdBu", vmin=-1.6, vmax=1.6, aspect="auto", interpolation="none")
        plot.set_xticks(range(len(columns)), columns, rotation=90, fontsize=8)
        plot.set_yticks(range(len(names)), names, fontsize=8)
        for (row, column), value in np.ndenumerate(values):
            text = "–" if np.isnan(value) else str(round(100 * value)).replace("-", "−")
            plot.text(column, row, text, ha="center", va="center", fontsize=7)

    note = "Like metrics stand side by side. Blue is agreement, and red disagreement."
    return Picture(Drawing(draw, size=(8.5, 8.0)), "Mean rank correlation, in hundredths", note)


STUDY = Study(
    name="redundancy",
    title="Which metrics are redundant",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"graphs": 3, "partitions": 24},
    audit={"graphs": 6, "partitions": 48},
    run=run,
    tables=Tables,
    questions=[QUESTION],
    explain=explain,
    tested=tested,
    summary=summary,
    method=method,
    sections=sections,
)
