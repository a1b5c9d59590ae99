"""The vocabulary of bias verdicts, and the standard of evidence that they share."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from cbval.core.errors import InputError

Verdict = Literal["favours_fewer", "favours_more", "non_monotone", "negligible", "inconclusive", "depends_on_setting"]

#: An effect matters once it passes this many standard deviations of the score between like graphs.
MARGIN = 0.5
ALPHA = 0.05


@dataclass(frozen=True)
class Standard:
    """``margin`` in standard deviations, and ``alpha`` shared by a ``family`` of verdicts (Bonferroni)."""

    margin: float = MARGIN
    alpha: float = ALPHA
    family: int = 1

    def __post_init__(self) -> None:
        if not (0 < self.margin < math.inf and 0 < self.alpha < 0.5):
            raise InputError(f"margin must be positive and alpha within (0, 0.5), not {self.margin} and {self.alpha}.")

    @property
    def level(self) -> float:
        """The error rate allowed to one verdict."""
        return self.alpha / self.family


def combine(verdicts: Iterable[str], clearing: Iterable[str] = ("negligible",)) -> str:
    """One verdict for several settings. One of those ``clearing`` the metric must have been shown in every one."""
    found = set(verdicts)
    decided = found - {"inconclusive"}
    if len(decided) > 1:
        return "depends_on_setting"
    if not decided or (decided <= set(clearing) and decided != found):
        return "inconclusive"
    return decided.pop()
