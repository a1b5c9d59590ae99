"""Which way each metric leans on one graph, and whether junk fools it, as the studies measured."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from cbval.metrics import Metric

#: Written by `cbval.refresh`.
MEASUREMENTS = Path(__file__).with_name("same_graph_bias.json")
FORMAT = 1


@cache
def _measurements() -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(MEASUREMENTS.read_bytes())
    return stored


def measured_verdicts() -> dict[str, dict[str, str]]:
    """Each metric's verdict in each setting of the multi-level study."""
    return dict(_measurements()["verdicts"])


def leaning(metric: Metric, parameters: Mapping[str, float]) -> str | None:
    """``favours_fewer`` or ``favours_more`` if some setting showed it and none showed the opposite."""
    if not _was_measured(metric, parameters):
        return None
    found = {"favours_fewer", "favours_more"}.intersection(measured_verdicts().get(metric.name, {}).values())
    return found.pop() if len(found) == 1 else None


def fooled_by_junk(metric: Metric, parameters: Mapping[str, float]) -> bool:
    """Whether, in some setting of the junk study, a partition far from the truth scored as well as it."""
    return _was_measured(metric, parameters) and bool(_measurements()["junk"].get(metric.name))


def _was_measured(metric: Metric, parameters: Mapping[str, float]) -> bool:
    """The studies measured built-in metrics at their default parameters, and say nothing of any other."""
    return metric.built_in and all(parameters.get(name, value) == value for name, value in metric.parameters.items())
