"""Series of cases that grow past the limits of fixed-width numbers.

A series has few kinds of vertex or cell, so the exact definitions give its answers at any size.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cbval.cases import Case, Size
from cbval.metrics import Family

SMALLEST_SCALE = 4

#: A series is run at these fractions of its full size.
DIVISORS = (128, 32, 1)

#: The powers of two at which integers, signed or not, overflow, and floats stop counting exactly.
LIMITS = (7, 8, 15, 16, 24, 31, 32, 53, 63, 64)


class Limit(NamedTuple):
    """A count at a power of two."""

    quantity: str
    bits: int

    def __str__(self) -> str:
        return f"{self.quantity} reaches 2^{self.bits}"


@dataclass(frozen=True, eq=False)
class LargeSeries:
    """Each function takes a scale, and the member at ``scale`` passes the limits.

    ``exact`` gives the counts of the case that ``written_out`` gives, without writing it out. From those counts,
    ``quantities`` names what an implementation may hold in too narrow a type, the likeliest first.
    """

    family: Family
    name: str
    scale: int
    describe: Callable[[int], str]
    exact: Callable[[int], Any]
    written_out: Callable[[int], Case]
    quantities: Callable[[Any], dict[str, int]]

    def member(self, scale: int) -> "LargeCase":
        return LargeCase(self, scale, id=f"large/{self.name}/{scale}")

    @cached_property
    def thresholds(self) -> dict[int, list[Limit]]:
        """The scales at which some counts reach a limit or first exceed it, ascending, each with those limits."""
        scales = sorted({scale + step for scale in self._reaching(SMALLEST_SCALE, self.scale) for step in (0, 1)})
        return {scale: limits for scale in scales if scale <= self.scale and (limits := self._limits_at(scale))}

    def _reaching(self, low: int, high: int) -> list[int]:
        reached = [
            [sum(count >= 2**bits for bits in LIMITS) for count in self.member(scale).quantities().values()]
            for scale in (low, high)
        ]
        if reached[0] == reached[1]:
            return []
        middle = (low + high) // 2
        return [high] if middle == low else self._reaching(low, middle) + self._reaching(middle, high)

    def _limits_at(self, scale: int) -> list[Limit]:
        before, after = self.member(scale - 1).quantities(), self.member(scale).quantities()
        return [
            Limit(name, bits)
            for name in after
            for bits in LIMITS
            if before[name] < 2**bits <= after[name] or before[name] == 2**bits < after[name]
        ]

    @cached_property
    def ladder(self) -> list["LargeCase"]:
        """Two probes, of which the first passes the 8-bit limits, and then the full size. Each scale is odd."""
        scales = [self.scale // divisor for divisor in DIVISORS]
        return [self.member(scale if scale % 2 else scale + 1) for scale in scales]


@dataclass(frozen=True)
class LargeCase(Case):
    """A member of a series."""

    series: LargeSeries
    scale: int

    area = "large"

    @cached_property
    def exact(self) -> Any:
        return self.series.exact(self.scale)

    @cached_property
    def size(self) -> Size:
        return Size(self.exact.n)

    def input(self) -> dict[str, Any]:
        return self.series.written_out(self.scale).input()

    def describe(self) -> str:
        return f"{self.n:,} {self.series.family.case.unit}: {self.series.describe(self.scale)}"

    def quantities(self) -> dict[str, int]:
        return self.series.quantities(self.exact)
