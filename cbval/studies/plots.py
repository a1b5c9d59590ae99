"""Small multiples of a study's table. A plot is data, so a saved result draws without the code that made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cbval.report.charts import Drawing, Series, chart
from cbval.studies.questions import select

Records = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Plot:
    """The rows of ``table`` that match ``where``: a picture for each ``panel``, and a line for each ``y`` and ``by``.

    Those, ``x``, ``deviation``, ``fitted`` and ``first_of`` name columns.
    """

    title: str
    caption: str
    table: str
    where: Mapping[str, str] = field(default_factory=dict)
    #: Only the rows that agree with the table's first in these columns are shown.
    first_of: Sequence[str] = ()
    panel: str = "metric"
    by: Sequence[str] = ()
    x: str = "x"
    y: Sequence[str] = ("mean",)
    #: The half-width of the band around each ``y``, if there is one.
    deviation: Sequence[str] = ("deviation",)
    #: A curve through the values, which are then drawn as points.
    fitted: str = ""
    xlabel: str
    ylabel: str = ""
    log: str = ""
    #: Other words for the names of lines and panels. Lines with one name are joined.
    labels: Mapping[str, str] = field(default_factory=dict)
    #: Whether every picture has the legend, or only the first.
    legends: bool = True
    #: The keys of the questions whose answers stand under each picture.
    questions: Sequence[str] = ()
    #: What follows a panel's name in its anchor, or None for no anchor.
    anchor: str | None = ""

    def panels(self, table: Records) -> dict[str, list[Mapping[str, Any]]]:
        first = {column: row[column] for row in table[:1] for column in self.first_of}
        panels: dict[str, list[Mapping[str, Any]]] = {}
        for row in select(table, **self.where, **first):
            panels.setdefault(row[self.panel], []).append(row)
        return panels

    def drawing(self, rows: Records, marks: Mapping[str, float] | None = None, *, legend: bool = True) -> Drawing:
        """One panel. ``marks`` are labelled vertical lines."""
        groups: dict[str, dict[float, Mapping[str, Any]]] = {}
        for row in rows:
            name = " / ".join(str(row[column]) for column in self.by)
            groups.setdefault(self.labels.get(name, name), {})[row[self.x]] = row
        lines = [
            (name, list(points.values()), place) for name, points in groups.items() for place in range(len(self.y))
        ]
        series = [each for tone, line in enumerate(lines) for each in self._series(*line, tone)]
        log = self.log if rows else ""
        return chart(series, self.xlabel, self.ylabel, marks=marks, log=log, legend=legend and len(lines) > 1)

    def _series(self, name: str, points: Records, place: int, tone: int) -> list[Series]:
        def column(key: str) -> Any:
            return np.array([point[key] for point in points], float)

        x, y = column(self.x), column(self.y[place])
        line = Series(name or self.y[place], x, y, tone=tone)
        if self.deviation:
            spread = column(self.deviation[place])
            line.low, line.high = y - spread, y + spread
        if not self.fitted:
            return [line]
        line.style = "points"
        return [line, Series("", x, column(self.fitted), tone=tone)]
