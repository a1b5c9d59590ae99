"""Run the large series, and trace a failure to the count that passes the limit of a fixed-width number."""

import math
from collections.abc import Callable

from cbval.oracle.diagnosis import Cause, Diagnosis
from cbval.oracle.diagnosis.explaining import decimals
from cbval.oracle.diagnosis.symptoms import SYMPTOMS, differ
from cbval.oracle.large import DIVISORS, SMALLEST_SCALE, LargeCase, LargeSeries, Limit
from cbval.oracle.reference import Observation, close

#: The limits past which floats skip whole numbers.
_OF_FLOATS = (24, 53)
#: A jump is this many times any of so many steps before it. A series changes its proportions in a cycle of that length.
_JUMP, _STEPS = 8, 8


class _Declined(Exception):
    """The adapter declined a case or broke off, which ends a series."""


class SizeCheck:
    """``causes`` are the faults of size, beyond those of the ``diagnosis``. ``gap`` says what was left out.

    ``seconds()`` is the time of the last answer.
    """

    def __init__(self, diagnosis: Diagnosis, largest: int, timeout: float, seconds: Callable[[], float]) -> None:
        self.diagnosis, self.largest, self.timeout, self.seconds = diagnosis, largest, timeout, seconds
        self.conformance = diagnosis.metric.family.conformance
        self.causes: list[Cause] = []
        self.compared: list[Observation] = []
        self.gap = "" if self.conformance.series else "cbval has no large cases for it"
        self._limits: set[Limit] = set()
        self._observed: dict[tuple[LargeSeries, int], Observation] = {}

    def run(self) -> None:
        for series in self.conformance.series:
            # Where no limit is known, another series could only show the same fault again.
            if self._limits or not self.causes:
                try:
                    self._check(series)
                except _Declined:
                    continue

    def _check(self, series: LargeSeries) -> None:
        passing, top = SMALLEST_SCALE - 1, 0
        seconds: list[float] = []
        obscured = False
        for rung, case in enumerate(series.ladder):
            if case.n > self.largest:
                self.gap = f"no cases over {self.largest:,} vertices or items"
                break
            if self._too_slow(seconds):  # Time it again: it may have paid for an import or a compilation.
                self.diagnosis.ask(series.ladder[rung - 1])
                seconds[-1] = min(seconds[-1], self.seconds())
            if self._too_slow(seconds):
                self.gap = f"too slow for the full size of {series.name}: raise --timeout to try it"
                break
            top = self._below_known_limits(series, case.scale)
            observation = self._observe(series, top, case)
            seconds.append(self.seconds())
            self.compared.append(observation)
            if not obscured and self.diagnosis.symptoms(observation):
                obscured = self._is_earlier_fault(series, observation)
                if not obscured:
                    self._trace(series, passing, top)
                    return
            if top < case.scale:
                break
            passing = top
        if obscured:
            self.gap = self.gap or "large cases were only searched for a sudden change, because of its other faults"
            self._seek_jump(series, top)

    def _too_slow(self, seconds: list[float]) -> bool:
        """Whether the times of the probes so far, continued as a power of the size, pass the timeout at full size.

        A right but quadratic implementation would otherwise take hours, or all the memory.
        """
        if not seconds:
            return False
        power = min(math.log(seconds[1] / seconds[0], DIVISORS[0] / DIVISORS[1]), 2) if len(seconds) > 1 else 1.0
        return bool(seconds[-1] * DIVISORS[len(seconds) - 1] ** power > self.timeout)

    def _below_known_limits(self, series: LargeSeries, scale: int) -> int:
        if not self._limits:
            return scale
        return min([scale, *(each - 1 for each, own in series.thresholds.items() if self._limits.intersection(own))])

    def _observe(self, series: LargeSeries, scale: int, case: LargeCase | None = None) -> Observation:
        """A ``case`` of the ladder is shared by all metrics, and keeps its JSON."""
        if case or (series, scale) not in self._observed:
            observation = self.diagnosis.ask(case if case and case.scale == scale else series.member(scale))
            if observation is None:
                raise _Declined
            if observation.case is not case:
                del vars(observation.case)["payload"]  # A search makes too many of these to keep.
            self._observed[series, scale] = observation
        return self._observed[series, scale]

    def _fails(self, series: LargeSeries, scale: int) -> bool:
        return bool(self.diagnosis.symptoms(self._observe(series, scale)))

    def _is_earlier_fault(self, series: LargeSeries, failure: Observation) -> bool:
        """Whether a fault that shows on small cases may be what shows here."""
        diagnosis = self.diagnosis
        if diagnosis.tainted and diagnosis.tainted(failure) and "value" in diagnosis.symptoms(failure):
            return True
        # The right answers to large cases allow for no edit, and the cases are not listed in the usual order.
        edited = any(each.edit and each.area == "basic" for each in diagnosis.found)
        earlier = [each for each in diagnosis.causes if each.name in SYMPTOMS or each.name == "input_order"]
        alike = edited or any(each.name == "input_order" or each.shows(failure) for each in earlier)
        return alike and any(self._fails(series, SMALLEST_SCALE + step) for step in range(_STEPS))

    def _trace(self, series: LargeSeries, passing: int, failing: int) -> None:
        """Bisect to a member that fails while the one below it passes."""
        worst = self._observe(series, failing)
        slight = self._is_near(worst, absolute=1e-9)
        # Large requests are slow, so the scales at which an overflow would begin are tried first.
        likely = sorted({scale - step for scale in series.thresholds for step in (0, 1)})
        try:
            while failing - passing > 1:
                likely = [scale for scale in likely if passing < scale < failing]
                middle = likely[len(likely) // 2] if likely else (passing + failing) // 2
                passing, failing = (passing, middle) if self._fails(series, middle) else (middle, failing)
            limits = series.thresholds.get(failing, [])
            if limits and self._is_near(worst, absolute=1e-4):
                # Rounding errors come and go, so the search may have stopped at a limit by chance.
                right_before = not any(self._fails(series, failing - step) for step in (2, 3, 4) if failing > 8)
                wrong_after = right_before and all(self._fails(series, failing + step) for step in (1, 2, 3))
                limits = [each for each in limits if wrong_after or (right_before and each.bits in _OF_FLOATS)]
        except _Declined:
            limits = []
        self._record(series, failing, limits, slight)

    def _is_near(self, failure: Observation, absolute: float) -> bool:
        """Whether every value has four right digits, or is within ``absolute``."""
        got, rights = failure.numbers or [], failure.rights(self.diagnosis.variants)
        pairs = zip(got, rights, strict=False)
        return len(got) == len(rights) and all(close(y, x, absolute, 1e-4) or x != x for y, x in pairs)

    def _seek_jump(self, series: LargeSeries, top: int) -> None:
        """A wrong formula still changes smoothly along a series, where an overflow jumps just at its limit."""
        spent = 0.0
        for scale, reached in series.thresholds.items():
            limits = [each for each in reached if each.bits not in _OF_FLOATS]  # Lost digits make no jump.
            if limits and SMALLEST_SCALE + _STEPS < scale <= top and spent < self.timeout:
                if self._jumps(series, scale):
                    self._record(series, scale, limits, slight=False)
                    return
                spent += 3 * self.seconds()

    def _jumps(self, series: LargeSeries, scale: int) -> bool:
        def step(to: int) -> float:
            return _distance(self._observe(series, to - 1), self._observe(series, to))

        digits = decimals(self.diagnosis.observations)
        size = max((abs(y) for y in self._observe(series, scale - 1).numbers or () if math.isfinite(y)), default=0)
        noise = 1e-6 * size + (1e-12 if digits is None else 1.5 * 10.0**-digits)
        jump = step(scale)
        return jump > noise and all(jump > _JUMP * step(scale - back) for back in range(1, _STEPS + 1))

    def _record(self, series: LargeSeries, scale: int, limits: list[Limit], slight: bool) -> None:
        failure = self._observe(series, scale)
        if limits := self._told_apart(series, limits):
            self._limits.update(limits)
            name, message = "overflow", f"overflows: it first goes wrong just as {', or '.join(map(str, limits))}"
            if all(each.bits in _OF_FLOATS for each in limits):
                name, message = "precision", f"loses precision{message.removeprefix('overflows')}"
                message += ", past which floats skip whole numbers"
        elif symptoms := self.diagnosis.symptoms(failure) - {"value"}:
            name, message = min(symptoms), ""
        elif slight:
            name, message = "precision", "loses precision as the input grows: look for single precision or cancellation"
        else:
            name, message = (
                "unknown",
                "goes wrong as the input grows, though not just as a count reaches a power of two",
            )
        detail = ", ".join(map(str, limits)) or (series.name if slight else f"{series.name} {scale}")
        self.causes.append(Cause(name, message, [failure], lambda _: False, detail))

    def _told_apart(self, origin: LargeSeries, limits: list[Limit]) -> list[Limit]:
        """Of the counts that reach a limit together, those at whose limit the fault begins in another series too."""
        for series in (*self.conformance.tiebreakers, *self.conformance.series):
            for scale, own in series.thresholds.items() if len(limits) > 1 and series is not origin else ():
                reached = [each for each in limits if each in own]
                telling = 0 < len(reached) < len(limits) and series.member(scale).n <= self.largest
                if telling and self._begins(series, scale):
                    limits = reached
        return limits

    def _begins(self, series: LargeSeries, scale: int) -> bool:
        try:
            if not self._fails(series, scale - 1):
                return self._fails(series, scale)
            return scale > SMALLEST_SCALE + _STEPS and self._jumps(series, scale)
        except _Declined:
            return False


def _distance(first: Observation, second: Observation) -> float:
    """The largest change in the first and the last values. The number of clusters may grow in between."""
    if first.numbers is None or second.numbers is None:
        return math.inf if differ(first, second, 0) else 0.0
    ends = [
        *zip(first.numbers[:6], second.numbers, strict=False),
        *zip(first.numbers[:-7:-1], second.numbers[::-1], strict=False),
    ]
    changes = [abs(x - y) for x, y in ends if str(x) != str(y)]
    return max((math.inf if math.isnan(each) else each for each in changes), default=0.0)
