"""Drawings, and the common charts. Series differ in line style and marker as well as in colour."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from cbval.report.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DASHES = ("-", "--", "-.", ":")

#: The fill and the ink of each tone, as in a page's badges.
_TONES = {
    "good": ("#a9dfbb", "#14522c"),
    "bad": ("#fde3d9", "#82260a"),
    "mixed": ("#fcf0c8", "#5e4700"),
    "plain": ("#eceff3", "#1c2430"),
}

SMALL, WIDE = (3.3, 2.3), (7.5, 3.6)


@dataclass
class Drawing:
    """What ``draw`` puts on fresh axes of ``size`` inches. It is called only if the drawing is shown."""

    draw: Callable[["Axes"], None]
    size: tuple[float, float] = SMALL
    axes: bool = True


@dataclass
class Series:
    """A line or points, with an optional band. Series of one ``tone`` look alike; by default none do."""

    label: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    style: Literal["line", "points", "both"] = "line"
    tone: int | None = None


def chart(
    series: Sequence[Series],
    xlabel: str,
    ylabel: str = "",
    *,
    marks: Mapping[str, float] | None = None,
    log: str = "",
    size: tuple[float, float] = SMALL,
    legend: bool = True,
) -> Drawing:
    """A chart of ``series``. ``marks`` are labelled vertical lines, and ``log`` names axes: "x", "y" or "xy"."""

    def draw(plot: "Axes") -> None:
        from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

        for place, each in enumerate(series):
            tone = place if each.tone is None else each.tone
            colour = COLOURS[tone % len(COLOURS)]
            look: dict[str, Any] = {"linestyle": DASHES[tone % len(DASHES)], "linewidth": 1.5}
            if each.style != "line":
                look |= {"marker": MARKERS[tone % len(MARKERS)], "markersize": 3}
            if each.style == "points":
                look["linestyle"] = ""
            plot.plot(np.asarray(each.x, float), np.asarray(each.y, float), color=colour, label=each.label, **look)
            if each.low is not None and each.high is not None:
                plot.fill_between(each.x, each.low, each.high, color=colour, alpha=0.16, linewidth=0)
        for label, x in (marks or {}).items():
            plot.axvline(x, color="#444", linestyle=":", linewidth=1)
            plot.annotate(
                label,
                (x, 0.02),
                (3, 0),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                fontsize=8,
            )
        plot.set(**{f"{name}scale": "log" for name in log})
        for name, axis in (("x", plot.xaxis), ("y", plot.yaxis)):
            low, high = axis.get_view_interval()
            if name not in log or high < 8 * low:
                axis.set_major_locator(MaxNLocator(6 if size == WIDE else 4, steps=[1, 2, 5, 10]))
            elif high < 50 * low:
                axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_minor_locator(NullLocator())
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 12):.5g}".replace("-", "−")))
        plot.set_xlabel(xlabel)
        plot.set_ylabel(ylabel)
        plot.xaxis.set_label_coords(0.5, -0.27 / (size[1] - 0.5))
        plot.yaxis.set_label_coords(-0.53 / (size[0] - 0.8), 0.5)
        if legend and any(each.label for each in series):
            beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if size == WIDE else {}
            plot.legend(handlelength=1.8, labelspacing=0.2, **beside)

    return Drawing(draw, size)


def bars(figures: Mapping[str, float], *, width: float = WIDE[0]) -> Drawing:
    """A bar for each figure, with its name written over it."""

    def draw(plot: "Axes") -> None:
        values = list(figures.values())
        colours = [COLOURS[0] if value > 0 else COLOURS[1] for value in values]
        plot.barh(range(len(figures)), values, height=0.35, color=colours)
        for place, name in enumerate(figures):
            plot.annotate(printable(name), (0, place - 0.27), (3, 0), textcoords="offset points")
        plot.axvline(0, color="#444", linewidth=0.8)
        longest = max(map(abs, values)) or 1
        plot.set(yticks=[], ylim=(len(figures) - 0.5, -0.8), xlim=(min(*values, 0) - 0.05 * longest, 1.05 * longest))
        plot.locator_params(axis="x", integer=all(isinstance(value, int) for value in values))
        plot.spines["left"].set_visible(False)

    return Drawing(draw, size=(width, 0.6 + 0.36 * len(figures)))


def dot_plot(estimates: Mapping[str, tuple[float, float, float]], xlabel: str, mark: float) -> Drawing:
    """A row for each name, with an estimate from 0 to 1 and its interval. ``mark`` is a vertical line."""
    height = 0.6 + 0.15 * len(estimates)

    def draw(sheet: "Axes") -> None:
        plot = sheet.inset_axes((0.47, 0.4 / height, 0.52, 1 - 0.4 / height))
        rows = np.arange(len(estimates))
        values, low, high = np.reshape(list(estimates.values()), (-1, 3)).T
        plot.hlines(rows, low, high, color=COLOURS[0], linewidth=1.2)
        plot.plot(values, rows, "o", color=COLOURS[0], markersize=3.5, clip_on=False)
        plot.axvline(mark, color="#444", linestyle=":", linewidth=1)
        plot.set_yticks(rows, list(estimates), fontsize=8)
        plot.set(xlim=(0, 1), ylim=(len(estimates) - 0.4, -0.6), xlabel=xlabel)
        plot.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        plot.tick_params(axis="y", length=0)
        plot.grid(axis="y", color="#e8ebef", linewidth=0.5)
        plot.set_axisbelow(True)

    return Drawing(draw, (SMALL[0], height), axes=False)


def sign_grid(cells: Mapping[str, Mapping[str, tuple[str, str, str]]], columns: Sequence[str]) -> Drawing:
    """Each row's cells by column. A cell has a badge's sign, words and tone, and shows the sign on the tone."""
    side, left, top = 0.21, 2.1, 1.05  # In inches.
    width, height = max(left + side * len(columns) + 0.7, 8), top + side * len(cells)

    def draw(sheet: "Axes") -> None:
        from matplotlib.patches import Rectangle

        plot = sheet.inset_axes((left / width, 0, side * len(columns) / width, 1 - top / height))
        for y, row in enumerate(cells.values()):
            for x, column in enumerate(columns):
                if column in row:
                    sign, _, tone = row[column]
                    fill, ink = _TONES.get(tone, _TONES["plain"])
                    plot.add_artist(Rectangle((x - 0.46, y - 0.46), 0.92, 0.92, facecolor=fill, linewidth=0))
                    plot.text(x, y, sign, color=ink, ha="center", va="center_baseline", in_layout=False)
        plot.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(cells) - 0.5, -0.5))
        plot.xaxis.tick_top()
        plot.set_xticks(range(len(columns)), columns, rotation=45, ha="left", rotation_mode="anchor", fontsize=8.5)
        plot.set_yticks(range(len(cells)), list(cells))
        plot.tick_params(length=0)
        plot.spines[:].set_visible(False)

    return Drawing(draw, (width, height), axes=False)
