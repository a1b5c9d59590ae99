"""Find the fewest conventions and slips under which every number that an adapter gave is right."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from cbval.metrics import Metric
from cbval.oracle.reference import Observation, close
from cbval.oracle.variants import ALL, Variant, Variants, combined, conventions_of

#: Fewer answers than this could follow a slip by accident.
_LEAST_EVIDENCE = 12
_FITTED_POINTS = 12
_CHANGES_OF_BASE = (1 / math.log(10), math.log(10), 1 / math.log(2), math.log(2))

_OF_EVERY_FAMILY = (
    Variant("length", "local", "leaves out the first cluster", group="shape", clusters=slice(1, None), detail="first"),
    Variant("length", "local", "leaves out the last cluster", group="shape", clusters=slice(-1), detail="last"),
    Variant(
        "cluster_order",
        "local",
        "gives the right values in the wrong order: they must follow the labels 0..k-1",
        group="order",
    ),
    Variant("clipped", ALL, "gives 0 where the value is negative", group="sign", convert=lambda x: 0 if x < 0 else x),
    Variant("absolute_value", ALL, "drops the sign of a negative value", group="sign", convert=math.fabs),
)


class Explainer:
    """An explanation is the variants that the adapter follows beyond, or in place of, those that it ``declared``."""

    def __init__(self, metric: Metric, declared: Variants, observations: Sequence[Observation]) -> None:
        self.metric, self.declared = metric, declared
        #: In order of preference, where two explain the same answers.
        self.candidates = [each for each in _candidates(metric, declared, observations) if each.applies_to(metric)]

    def explain(
        self, observations: Sequence[Observation], starts: Sequence[Variants], area: str, most: int
    ) -> list[Variants]:
        """The shortest explanations that add up to ``most`` variants to one of ``starts``, the likeliest first."""
        # Whatever refutes one explanation is tried first on the next, so that a false one falls at once.
        queue = list(observations)
        for extra in range(most + 1 if len(queue) >= _LEAST_EVIDENCE else 1):
            proposals = [(start, added) for start in starts for added in self._additions(start, extra, area, queue)]
            found = [start + added for start, added in proposals if self._holds(start + added, added, queue)]
            # A slip that changes the input may act before an earlier one does.
            swapped = ((added + start, added) for start, added in proposals if self._order_matters(start, added))
            if found := found or [each for each, added in swapped if self._holds(each, added, queue)]:
                return sorted(found, key=lambda each: _edits(each, observations))
        return []

    def shapes(self, observations: Sequence[Observation]) -> list[Variants]:
        """The explanations of how many numbers each reply has."""
        shapes = [(), *((each,) for each in self.candidates if each.group == "shape")]
        fitting = [
            shape
            for shape in shapes
            if all(len(each.rights(combined(self.declared, shape))) == len(each.numbers or ()) for each in observations)
        ]
        return [()] if () in fitting else fitting

    def constant(self, observations: Sequence[Observation]) -> Variant | None:
        """The slip of giving one number, whatever the right one is."""
        given, rights = set[float](), set[float]()
        for each in observations:
            own = each.rights(self.declared)
            if not each.by_convention and not any(map(math.isnan, own)):
                given.update(each.numbers or ())
                rights.update(own)
        if len(given) != 1 or len(rights) < 3 or math.isnan(value := given.pop()):
            return None
        return _line("constant", f"always returns {_neat(value)}", _neat(value), lambda x: x if x != x else value)

    def shortened(self, observations: Sequence[Observation]) -> tuple[Variant, list[Observation]] | None:
        """Rounding or single precision where the numbers show it by themselves, and the answers that do."""
        digits = decimals(observations)
        if digits is not None and digits >= 3:
            variant = next(_roundings(digits))
            told = [each for each in observations if decimals([each]) == digits]
        else:
            *_, variant = _roundings(None)
            given = [y for each in observations for y in each.numbers or () if math.isfinite(y)]
            single = all(_bits(y) <= 24 for y in given)
            told = [each for each in observations if single and any(_bits(y) > 20 for y in each.numbers or ())]
        return (variant, told) if len({str(each.numbers) for each in told}) >= _LEAST_EVIDENCE else None

    def stand_in(self, variant: Variant, found: Variants, observations: Sequence[Observation]) -> float | None:
        """The one value that the adapter gives wherever ``variant`` leaves the metric undefined, if there is one."""
        others = combined(self.declared, tuple(each for each in found if each is not variant))
        given = {
            str(got)
            for each in observations
            for got, before, after in zip(
                each.numbers or (), each.rights(others), each.rights((*others, variant)), strict=False
            )
            if math.isnan(after) and not math.isnan(before)
        }
        return float(given.pop()) if len(given) == 1 else None

    def _holds(self, found: Variants, added: Variants, queue: list[Observation]) -> bool:
        variants = combined(self.declared, found)
        for place, each in enumerate(queue):
            if each.assess(variants).symptoms & {"value", "length"}:
                queue.insert(0, queue.pop(place))
                return False
        # Leaving values undefined would excuse any, so it explains only a choice that is made every time.
        return all(self.stand_in(each, found, queue) is not None for each in added if each.leaves_undefined)

    def _order_matters(self, start: Variants, added: Variants) -> bool:
        slips = [each for each in start + added if each.edit and each not in conventions_of(self.metric).values()]
        return bool(slips) and all(any(each.edit for each in side) for side in (start, added))

    def _additions(
        self, start: Variants, extra: int, area: str, observations: Sequence[Observation]
    ) -> Iterator[Variants]:
        taken = {"shape", *(each.group for each in start)}
        own = [each for each in self.candidates if each.area == area]
        # Some slips in the formula, such as another median, show only once there are weights.
        late = [each for each in self.candidates if area != each.area == "basic" and not each.instead]
        usable = [each for each in own + late if each.group not in taken]
        yield from _compatible(usable, extra)
        if extra and area == "basic":
            sample = _spread(observations)
            for added in _compatible(usable, extra - 1):
                for line in _lines(sample, combined(self.declared, start + added)):
                    yield *added, line


def _candidates(metric: Metric, declared: Variants, observations: Sequence[Observation]) -> Iterator[Variant]:
    conformance = metric.family.conformance
    yield from (each for each in conventions_of(metric).values() if each.area and each not in declared)
    for each in declared:
        meaning = f"does not follow the convention {each.name} here, but the standard definition"
        yield Variant("misdeclared", ALL, meaning, each.area or "basic", each.group, detail=each.name)
    yield from conformance.slips
    yield from map(_ignoring, metric.parameters)
    for other in metric.family.metrics.values():
        if other is not metric and (other.kind == "local") == (metric.kind == "local"):
            meaning = f"returns another metric's value, that of {other.name}"
            yield Variant("another_metric", ALL, meaning, instead=other, detail=other.name)
    if conformance.swap:
        yield Variant("swapped", ALL, "has truth and predicted swapped", group="swap", edit=conformance.swap)
    yield from _roundings(decimals(observations))
    yield from _OF_EVERY_FAMILY


def _ignoring(parameter: str) -> Variant:
    def edit(case: Any) -> Any:
        return case.but(settings=tuple(each for each in case.settings if each[0] != parameter))

    meaning = f"ignores the parameter {parameter}"
    return Variant("parameter_ignored", ALL, meaning, "parameters", parameter, edit, detail=parameter)


def decimals(observations: Sequence[Observation]) -> int | None:
    """The most decimals in any answer, if that is fewer than the tolerance allows for."""
    given = {y for each in observations for y in each.numbers or () if math.isfinite(y) and not 0 < abs(y) < 1e-300}
    return next((digits for digits in range(12) if all(close(y, round(y, digits), 0, 1e-15) for y in given)), None)


def _bits(number: float) -> int:
    """The length of its significand, without trailing zeros."""
    return len(f"{abs(number).as_integer_ratio()[0]:b}".rstrip("0")) if math.isfinite(number) else 0


def _roundings(digits: int | None) -> Iterator[Variant]:
    def within(error: Callable[[float], float]) -> Callable[[float, float], bool]:
        return lambda got, right: close(got, right, error(right))

    if digits is not None:
        step = 10.0**-digits
        advice = ". R's jsonlite does that unless toJSON is given digits = NA" if digits == 4 else ""
        meaning = f"is rounded to {digits} decimals{advice}" if digits else "is rounded to whole numbers"
        yield Variant(
            "rounded", ALL, meaning, group="digits", accepts=within(lambda x: step / 2 + 1e-12), detail=str(digits)
        )
        meaning = f"is cut off after {digits} decimals" if digits else "gives whole numbers, as integer division would"

        def cut_off(got: float, right: float) -> bool:
            lost = right - got if right >= 0 else got - right
            return close(got, right) or -1e-12 <= lost <= step + 1e-12

        yield Variant("rounded", ALL, meaning, group="digits", accepts=cut_off, detail=f"{digits} down")
    causes = "single precision, too few digits printed, or a small constant in a denominator"
    meaning = f"is right to only a few digits: look for {causes}"
    yield Variant("precision", ALL, meaning, group="digits", accepts=within(lambda x: 1e-5 * max(abs(x), 1)))


def _compatible(variants: Sequence[Variant], count: int) -> Iterator[Variants]:
    return (each for each in combinations(variants, count) if len({one.group for one in each}) == count)


def _edits(found: Variants, observations: Sequence[Observation]) -> int:
    """How many cases an explanation changes. Of two that fit, the narrower claims less."""
    return sum(each.edit(one.case) != one.case for each in found if each.edit for one in observations)


def _spread(observations: Sequence[Observation]) -> list[tuple[Observation, float]]:
    """A few observations, each with its mean, from the least to the greatest. A mean ignores the clusters' order."""
    by_mean = {
        statistics.fmean(each.numbers): each
        for each in observations
        if each.numbers and all(abs(y) < 1e100 for y in each.numbers) and not each.by_convention
        if not any(map(math.isnan, each.rights(())))
    }
    means = sorted(by_mean)
    places = {round(step * (len(means) - 1) / _FITTED_POINTS) for step in range(_FITTED_POINTS + 1)} if means else ()
    return [(by_mean[means[place]], means[place]) for place in places]


def _lines(sample: Sequence[tuple[Observation, float]], variants: Variants) -> Iterator[Variant]:
    """The affine maps of the right value that are near the answers. Rounded answers hide a neat one from the fit."""
    points = [(sum(rights) / len(rights), y) for each, y in sample if (rights := each.rights(variants))]
    points = [(x, y) for x, y in points if math.isfinite(x)]
    if len({round(x, 9) for x, _ in points}) < 3:
        return
    xs, ys = zip(*points, strict=True)
    if abs(statistics.correlation(xs, ys)) < 0.9:
        return
    fitted = statistics.linear_regression(xs, ys).slope
    slopes = [*_nearby(fitted), *(each for each in _CHANGES_OF_BASE if math.isclose(each, fitted, rel_tol=0.01))]
    lines = [
        (slope, shift)
        for slope in [*slopes, fitted]
        for offset in [statistics.fmean(ys) - slope * statistics.fmean(xs)]
        for shift in [0, *_nearby(offset), offset]
    ]
    distinct: dict[tuple[float, float], tuple[float, float]] = {}
    for slope, shift in lines:
        distinct.setdefault((round(slope, 9), round(shift, 9)), (slope, shift))
    yield from (_affine(slope, shift) for slope, shift in distinct.values() if abs(slope) > 1e-9)


def _nearby(number: float) -> list[float]:
    return [float(Fraction(number).limit_denominator(most)) for most in (1, 2, 12)]


def _affine(slope: float, shift: float) -> Variant:
    if not shift:
        meaning = f"is off by a constant factor: it returns {_neat(slope)} times the right value"
        return _line("constant_factor", meaning, _neat(slope), lambda x: slope * x)
    formula = f"{_neat(slope)} x {'+' if shift > 0 else '-'} {_neat(abs(shift))}"
    meaning = f"is an affine map of the right value x: it returns {formula}"
    return _line("affine", meaning, formula, lambda x: slope * x + shift)


def _line(name: str, meaning: str, detail: str, convert: Callable[[Any], Any]) -> Variant:
    return Variant(name, ALL, meaning, group="line", convert=convert, detail=detail)


def _neat(number: float) -> str:
    fraction = Fraction(number).limit_denominator(12) if math.isfinite(number) else number
    return str(fraction) if close(float(fraction), number) else f"{number:.6g}"
