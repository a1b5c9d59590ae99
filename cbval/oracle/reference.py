"""The right answer to a case, and whether an adapter's reply is that answer."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from cbval.cases import Case
from cbval.io.output import NON_FINITE
from cbval.metrics import Metric
from cbval.metrics.exact import Value, divide
from cbval.oracle.protocol import Reply
from cbval.oracle.variants import Variants, defaults_of

RELATIVE, ABSOLUTE = 1e-9, 1e-12

Answer = Value | list[Value]


def right_answer(metric: Metric, case: Case, variants: Variants = ()) -> Answer:
    """From the exact definition, as ``variants`` change it. Never from the kernel."""
    for each in variants:
        if each.edit and case.area != "large":  # A large case is plain, so that no edit would change it.
            case = _edited(each.edit, case)
    metric = next((each.instead for each in variants if each.instead), metric)
    given = defaults_of(variants) | dict(case.settings)
    counts, settings = case.exact, {name: given[name] for name in given if name in metric.parameters}
    formula = next((each.formula for each in variants if each.formula), None)
    if formula is None:
        values = metric.family.exact_value(metric.name, counts, **settings)
    elif metric.kind == "local":
        values = [formula(counts, s) for s in counts.clusters]
    else:
        values = formula(counts, **settings)
    if metric.kind != "local":
        return _converted(values, variants)

    clusters = counts.clusters
    for each in variants:
        if each.undefined_on:
            values = [math.nan if each.undefined_on(s) else value for value, s in zip(values, clusters, strict=True)]
    values = [_converted(value, variants) for value in values]
    power = next((each.mean_power for each in variants if each.mean_power is not None), None)
    if power is None:
        given_clusters = next((each.clusters for each in variants if each.clusters), slice(None))
        return [value for _ in range(counts.repeats) for value in values][given_clusters]
    # Libraries differ on whether an undefined cluster is skipped, so it leaves the mean undefined.
    shares = [s.n**power for s in clusters]
    return divide(sum(value * share for value, share in zip(values, shares, strict=True)), sum(shares))


def _converted(value: Value, variants: Variants) -> Value:
    """A stand-in for undefined values comes last, since another conversion may make a value undefined."""
    for each in sorted(variants, key=lambda each: each.group == "undefined"):
        if each.convert:
            value = each.convert(value)
    return value


@lru_cache(maxsize=1 << 14)
def _edited(edit: Callable[[Case], Case], case: Case) -> Case:
    edited = edit(case)
    return case if edited == case else edited


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def close(got: float, right: float, absolute: float = ABSOLUTE, relative: float = RELATIVE) -> bool:
    return got == right or abs(got - right) <= absolute + relative * abs(right) < math.inf


def _number(value: Any) -> float | None:
    if type(value) is float or value in NON_FINITE or (type(value) is int and abs(value) < 1e308):
        return float(value)
    return None


@dataclass(frozen=True)
class Assessment:
    """``symptoms`` are the ways in which a reply fails: "value" for a wrong number, or one of `symptoms.SYMPTOMS`.

    ``agrees`` says that some value was right. ``choices`` are what the adapter gave where the metric is undefined,
    and ``place`` is the first value at fault.
    """

    symptoms: frozenset[str] = frozenset()
    agrees: bool = False
    choices: tuple[float, ...] = ()
    place: int = 0


@dataclass(frozen=True, eq=False)
class Observation:
    """An adapter's reply, with a value or an error, to one case."""

    metric: Metric
    case: Case
    reply: Reply

    @cached_property
    def numbers(self) -> list[float] | None:
        """The reply's values, unless it is an error or holds something else."""
        numbers = [_number(each) for each in as_list(self.reply.content)]
        return None if self.reply.outcome == "error" or None in numbers else numbers  # type: ignore[return-value]

    @cached_property
    def by_convention(self) -> bool:
        """The right answer is itself a choice, so another may stand."""
        return self.case.by_convention(self.metric.name)

    def rights(self, variants: Variants) -> list[float]:
        return [*map(float, as_list(right_answer(self.metric, self.case, variants)))]

    def assess(self, variants: Variants) -> Assessment:
        if self.reply.outcome == "error":
            return Assessment(frozenset([] if self._may_raise(variants) else ["error"]))
        if self.numbers is None:
            return Assessment(frozenset(["null" if None in as_list(self.reply.content) else "not_a_number"]))
        answer = right_answer(self.metric, self.case, variants)
        numbers, rights = self.numbers, [*map(float, as_list(answer))]
        if len(numbers) != len(rights):
            return Assessment(frozenset(["length"]))
        #: Each symptom, with the first place at which it shows.
        places: dict[str, int] = {}
        if isinstance(self.reply.content, list) != isinstance(answer, list):
            places["unboxed" if isinstance(answer, list) else "boxed"] = 0
        if any(each.group == "order" for each in variants):
            if any(map(math.isnan, numbers + rights)):  # These cannot be sorted, so nothing can be compared.
                return Assessment(frozenset(places))
            numbers, rights = sorted(numbers), sorted(rights)
        accepts = self._tolerance(variants)
        free = self.by_convention or any(
            self.case.by_convention(each.instead.name) for each in variants if each.instead
        )
        agrees, choices = False, []
        for place, (got, right) in enumerate(zip(numbers, rights, strict=True)):
            if 0 < abs(got) < sys.float_info.min:
                places.setdefault("unset_memory", place)
            elif accepts(got, right):
                agrees = True
            elif not math.isnan(right) and not free:
                places.setdefault("nan" if math.isnan(got) else "value", place)
            elif not math.isnan(got) or free:
                choices.append(got)
                low, high = self.bounds(variants)
                if got < low - RELATIVE or got > high + RELATIVE:
                    places.setdefault("out_of_range", place)
        return Assessment(frozenset(places), agrees, tuple(choices), min(places.values(), default=0))

    def bounds(self, variants: Variants) -> tuple[float, float]:
        """The metric's range on this case."""
        if changed := next((each.bounds for each in variants if each.bounds), None):
            return changed
        if any(each.moves_bounds and each.name in dict(self.case.settings) for each in self.metric.family.parameters):
            return -math.inf, math.inf
        return self.metric.bounds if self.case.features else self.metric.simple_bounds or self.metric.bounds

    def _may_raise(self, variants: Variants) -> bool:
        """Only where the formula itself is undefined: no convention that leaves a value undefined excuses an error."""
        strict = tuple(each for each in variants if not each.leaves_undefined)
        return self.by_convention or any(map(math.isnan, self.rights(strict)))

    def _tolerance(self, variants: Variants) -> Callable[[float, float], bool]:
        for each in variants:
            if each.accepts:
                return each.accepts
        rounding = self.metric.family.conformance.tolerance_per_item.get(self.metric.name, 0) * self.case.n
        if not rounding:
            return close
        unit = abs(float(_converted(1.0, variants) - _converted(0.0, variants)))
        return partial(close, absolute=ABSOLUTE + rounding * max(unit, 1))
