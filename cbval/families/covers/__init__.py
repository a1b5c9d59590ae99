"""The family of indices of covers, and how a user's function of two covers is called."""

from collections.abc import Callable
from typing import Any

from cbval.verify.user_metric import Calls, Form


def _with_covers(function: Callable[..., Any], truth: list[set[int]], predicted: list[set[int]]) -> Any:
    return function(list(map(set, truth)), list(map(set, predicted)))


def _samples() -> list[tuple[Any, Any]]:
    def windows(n: int, width: int) -> list[set[int]]:
        return [set(range(start, min(start + width + 1, n))) for start in range(0, n - 1, width)]

    return [(windows(n, width), windows(n, width + 1)) for n, width in ((15, 4), (6, 2), (36, 12), (100, 30))]


CALLS = Calls(
    forms=(Form("covers", "f(true_cover, predicted_cover)", ("comparison",), _with_covers),),
    hints={r"(?i)\S*(cover|communit)\S* \S*(cover|communit)\S*": ["covers"]},
    samples=_samples,
    arguments=lambda pair: [pair.sets()],
)
