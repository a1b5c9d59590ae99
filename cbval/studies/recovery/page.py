"""The recovery study's page: regret in all, by model, and as a map for each metric."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from cbval.report.blocks import Details, Picture, Pictures, Section, Table
from cbval.report.charts import Drawing, dot_plot
from cbval.report.text import Cell, breakable, lines, link, stacked
from cbval.studies.pages import by_metric
from cbval.studies.questions import select
from cbval.studies.recovery.experiment import (
    STRATA,
    ChoiceRow,
    GraphRow,
    Parameters,
    RecoveryVerdict,
    Regret,
    Tables,
    direction,
)
from cbval.studies.result import StudyResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Result = StudyResult[Tables, RecoveryVerdict]

_MARKERS = {"too many clusters": "^", "too few clusters": "v", "the wrong clusters": "s", "both ways": "D"}


def sections(p: Parameters, result: Result) -> list[Section]:
    counted = sorted((row for row in result.verdicts if row["graphs"]), key=lambda row: row["regret"])
    # Best first, by the first kind of graph.
    ranked = [row["metric"] for stratum in STRATA for row in select(counted, stratum=stratum)]
    names = list(dict.fromkeys([*ranked, *result.metrics]))
    overview = [
        Picture(
            dot_plot({row["metric"]: (row["regret"], row["low"], row["high"]) for row in rows}, "mean regret", p.miss),
            words.capitalize(),
            f"{rows[0]['graphs']} graphs",
        )
        for stratum, words in STRATA.items()
        if (rows := select(counted, stratum=stratum))
    ]
    on_models = [row for name in names for row in select(result.tables["recovery"], metric=name)]
    by_model = by_metric(on_models, lambda row: row["model"], _cell)
    return [
        Section(
            "Regret",
            [Pictures(overview, "Lower is better. Lines are 95% intervals.", name="regret")] if overview else [],
        ),
        Section("Where each metric errs", [_maps(p, result, names)]),
        Section("Verdicts", [_verdicts(p, result, names), Details("By model", [by_model])]),
    ]


def _verdicts(p: Parameters, result: Result, names: Sequence[str]) -> Table:
    asked = [each for each in result.questions if each.main and result.answered(each.key)]
    rows: list[list[Cell]] = []
    for name in names:
        rows.append([link(breakable(name), f"#{name}")])
        for question in asked:
            answer, (row,) = result.answered(question.key)[name], result.settings(question, name)
            faint = f"{row['faint_regret']:.2f} on {row['faint_graphs']} faint" if row["faint_graphs"] else ""
            rows[-1].append(lines(question.badge(answer.verdict), answer.detail, faint))
    caption = (
        f"A choice misses when its regret is above {p.miss:g}. Clusters are faint when the best candidate's AMI is "
        f"below {p.recoverable:g}: the mean regret there is no part of the verdict."
    )
    return Table(["Metric", *(each.text for each in asked)], rows, caption, name="verdicts")


def _cell(row: Regret) -> Cell:
    counts = {"ties": row["ties"], "undefined": row["undefined"]}
    return lines(
        f"{row['regret']:.2f} [{row['low']:.2f}, {row['high']:.2f}]" if row["graphs"] else None,
        f"misses {row['misses']} of {row['graphs']}",
        row["errs"],
        ", ".join(f"{words} on {count}" for words, count in counts.items() if count),
    )


def _maps(p: Parameters, result: Result, names: Sequence[str]) -> Pictures:
    graphs = result.tables["recovery_graphs"]
    pictures = []
    for name in names:
        errs = [
            f"{row['setting']}: {row['errs'] or 'no miss'}"
            for row in select(result.verdicts, metric=name, question="recovery")
        ]
        drawing = _map(p, select(result.tables["recovery_choices"], metric=name), graphs)
        pictures.append(Picture(drawing, name, stacked(errs), name))
    caption = (
        f"A row for each number of vertices/clusters. Within a model, mixing rises from {min(p.mixings):g} to "
        f"{max(p.mixings):g}. A cell's shade is its mean regret, from 0 (white) to 1 (dark red). Above {p.miss:g} it "
        "is marked: ▲ too many clusters, ▼ too few, ■ the wrong ones, ◆ both ways. Hollow marks, and dots, are on "
        "faint clusters. Grey cells have no graph on which a candidate came near the truth."
    )
    return Pictures(pictures, caption, name="maps")


def _map(p: Parameters, choices: Sequence[ChoiceRow], graphs: Sequence[GraphRow]) -> Drawing:
    shapes, models = list(dict.fromkeys(map(tuple, p.shapes))), list(dict.fromkeys(p.graph_models))
    mixings = sorted(set(p.mixings))
    columns = list(product(models, mixings))

    def draw(plot: "Axes") -> None:
        cells: dict[tuple[int, int], dict[str, list[ChoiceRow]]] = {}
        for each in choices:
            graph = graphs[each["graph"]]
            cell = shapes.index((graph["n"], graph["clusters"])), columns.index((graph["model"], graph["mixing"]))
            cells.setdefault(cell, {}).setdefault(graph["signal"], []).append(each)
        regret = np.full((len(shapes), len(columns)), np.nan)
        marks: dict[tuple[str, bool], list[tuple[int, int]]] = {}
        for cell, by_signal in cells.items():
            clear = "clear" in by_signal
            own = by_signal["clear" if clear else "faint"]
            regret[cell] = fmean(each["regret"] for each in own)
            if regret[cell] > p.miss:
                marks.setdefault((_MARKERS[direction(own, graphs, p)], clear), []).append(cell)
            elif not clear:
                marks.setdefault((".", clear), []).append(cell)
        plot.set_facecolor("#cfd4db")
        plot.imshow(regret, cmap="OrRd", vmin=0, vmax=1.25, aspect="auto", interpolation="none")
        for (marker, clear), marked in marks.items():
            row, column = np.transpose(marked)
            size = 1 if marker == "." else 3.2
            plot.plot(column, row, marker, color="black", mfc="black" if clear else "none", mew=0.5, markersize=size)
        for place in range(1, len(models)):
            plot.axvline(place * len(mixings) - 0.5, color="#444", linewidth=0.8)
        middles = (np.arange(len(models)) + 0.5) * len(mixings) - 0.5
        plot.set_xticks(
            middles, [name.replace(" ", "\n").replace("attach", "attach-\n") for name in models], fontsize=7
        )
        plot.set_yticks(range(len(shapes)), [f"{n}/{clusters}" for n, clusters in shapes], fontsize=7.5)
        plot.tick_params(length=0)

    return Drawing(draw)
