"""The page of the multi-level study."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cbval.report.blocks import Block, Details, Picture, Pictures, Section, Table
from cbval.report.charts import Drawing, Series, chart
from cbval.report.text import Cell, Estimate, interval, joined, lines, number
from cbval.stats.levels import EDGE
from cbval.studies.multi_level.experiment import (
    CountRow,
    LevelVerdict,
    Parameters,
    ShiftVerdict,
    Tables,
    TippingPoint,
    preference_words,
)
from cbval.studies.pages import by_metric, with_direction
from cbval.studies.plots import Plot
from cbval.studies.questions import select
from cbval.studies.result import StudyResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Result = StudyResult[Tables, LevelVerdict | ShiftVerdict]

BY_COMMUNITIES = Plot(
    title="The tipping point against the number of communities",
    caption="Block models. Above a curve the metric prefers the coarse level, and below it the fine one. Points are "
    "measured, with bands for their 95% intervals. Dashed lines are theory, which applies the metric to the expected "
    "edge counts and fits nothing.",
    table="tipping_by_communities",
    x="communities",
    y=["estimate"],
    deviation=[],
    fitted="predicted",
    xlabel="communities",
    ylabel="tipping point λ",
    anchor=None,
)
CURVES = Plot(
    title="Both levels across λ",
    caption="Lines are means in the first model, and bands one standard deviation between graphs.",
    table="multi_level_curves",
    first_of=["model", "n"],
    x="lambda",
    y=["fine", "coarse"],
    deviation=["fine_deviation", "coarse_deviation"],
    xlabel="λ",
)


def sections(p: Parameters, result: Result) -> list[Section]:
    def cell(row: TippingPoint) -> Cell:
        theory = "" if math.isnan(row["predicted"]) else f"theory {number(row['predicted'], 4)}"
        return lines(result.questions[0].badge(row["verdict"]), preference_words(row), theory)

    def picture(row: TippingPoint, title: str, anchor: str = "") -> Picture:
        points = select(result.tables["multi_level_curves"], metric=row["metric"], model=row["model"], n=row["n"])
        marks = {f"{row['estimate']:.3f}": row["estimate"]} if row["winner"] == "crosses" else {}
        return Picture(CURVES.drawing(points, marks), title, preference_words(row), anchor)

    rows, by_count = result.tables["tipping_points"], result.tables.get("tipping_by_communities", [])
    caption = (
        "Tipping points have 95% bootstrap intervals. Theory applies the metric to the expected edge counts, which "
        "for attachment are the limit for large n. A lower tipping point leans further towards coarse partitions."
    )
    in_first = select(rows, model=rows[0]["model"], n=rows[0]["n"])
    first = Pictures(
        [picture(row, with_direction(result, row["metric"]), row["metric"]) for row in in_first],
        f"{model_words(rows[0])}. Lines are means, bands one standard deviation between graphs, and the dotted line "
        "the tipping point.",
    )
    featured = [row["metric"] for row in select(in_first, winner="crosses")][:2]
    others = [picture(row, f"{name}: {model_words(row)}") for name in featured for row in select(rows, metric=name)[1:]]
    count_table = by_metric(by_count, lambda row: f"{row['communities']} communities", cell, caption)
    return [
        Section(BY_COMMUNITIES.title, _tipping_pictures(result, by_count)),
        Section("Which level wins, by the number of communities", [count_table] if by_count else []),
        Section(
            "Which level wins, in the paper's models", [by_metric(rows, model_words, cell, caption), _effects(rows)]
        ),
        Section(CURVES.title, [first]),
        Section("The other models", [Pictures(others)] if others else []),
    ]


def model_words(row: TippingPoint) -> str:
    name = "Block model" if row["model"] == "sbm" else f"Attachment ({row['model']})"
    return f"{name}, n = {row['n']:,}"


def _tipping_pictures(result: Result, rows: Sequence[CountRow]) -> list[Block]:
    pictures = []
    for name in dict.fromkeys(row["metric"] for row in select(rows, winner="crosses")):
        notes = [result.answered(question.key)[name] for question in result.questions]
        badges = [question.badge(answer.verdict) for question, answer in zip(result.questions, notes, strict=True)]
        pictures.append(Picture(_tipping_drawing(select(rows, metric=name)), name, joined(badges)))
    rest = (
        f" Within {EDGE:g} of an end, in grey, it counts as a bias. Metrics that never tip are left out. The first "
        "badge is the verdict on one graph, and the second says how the point moves."
    )
    return [Pictures(pictures, BY_COMMUNITIES.caption + rest, name="tipping_points")] if pictures else []


def _tipping_drawing(rows: Sequence[Any]) -> Drawing:
    counts, estimate, low, high, predicted = (
        [row[key] for row in rows] for key in ("communities", "estimate", "low", "high", "predicted")
    )
    series = [Series("measured", counts, estimate, low, high, "points"), Series("theory", counts, predicted)]
    curves = chart(series, BY_COMMUNITIES.xlabel, BY_COMMUNITIES.ylabel, log="x", legend=False)

    def draw(plot: "Axes") -> None:
        curves.draw(plot)
        plot.set(ylim=(0, 1), xlim=(0.9 * min(counts), 1.1 * max(counts)), xticks=counts)
        for start in (0, 1 - EDGE):
            plot.axhspan(start, start + EDGE, color="#444", alpha=0.12, linewidth=0)

    return Drawing(draw)


def _effects(rows: Sequence[TippingPoint]) -> Details:
    cells: list[list[Cell]] = [
        [
            row["metric"],
            model_words(row),
            interval(row["at_fine"], row["at_fine_low"], row["at_fine_high"]),
            interval(row["at_coarse"], row["at_coarse_low"], row["at_coarse_high"]),
            Estimate(row["margin"], 2),
            row["graphs"],
            row["dropped"],
        ]
        for row in rows
    ]
    columns = ["Metric", "Model", "At λ = 0", "At λ = 1", "Margin", "Graphs", "Dropped"]
    caption = (
        "The fine level's advantage in the metric's own units, with 95% intervals: positive favours more clusters."
    )
    return Details("Effects and denominators", [Table(columns, cells, caption)])
