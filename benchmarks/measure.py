"""Time and peak memory of cbval and of a peer."""

import ctypes
import gc
import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

#: Each side runs this long, and at least three times unless that takes ten times as long.
SECONDS, TURNS = 2.0, 8


@dataclass
class Race:
    """Two calls on inputs built beforehand. ``agree`` compares their answers, outside the timing."""

    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    agree: Callable[[Any, Any], bool] = lambda ours, theirs: math.isclose(ours, theirs, rel_tol=1e-9)


@dataclass
class Job:
    name: str
    peer: str
    target: float
    prepare: Callable[[], Race]


@dataclass
class Measured:
    """The time of each call, and the added memory and the answer of the first."""

    times: list[float]
    megabytes: float
    answer: Any

    @property
    def seconds(self) -> float:
        return min(self.times)


def resident_megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def first_call(call: Callable[[], Any]) -> Measured:
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before, start = resident_megabytes("VmRSS"), time.perf_counter()
    answer = call()
    return Measured([time.perf_counter() - start], max(resident_megabytes("VmHWM") - before, 0), answer)


def measure(race: Race) -> list[Measured]:
    """Time the two sides in turns, so that both meet the same moods of the machine."""
    calls = race.ours, race.theirs
    sides = [first_call(call) for call in calls]
    for turn in range(1, TURNS + 1):
        for call, side in zip(calls, sides, strict=True):
            while sum(side.times) < (SECONDS * turn / TURNS if len(side.times) > min(turn, 2) else 10 * SECONDS):
                start = time.perf_counter()
                call()
                side.times.append(time.perf_counter() - start)
    return sides
