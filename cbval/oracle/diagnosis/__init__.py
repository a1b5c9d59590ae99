"""Separate one metric's failures by cause. A cause is named only if it accounts for every answer that it bears on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from cbval.cases import Case
from cbval.metrics import Metric
from cbval.oracle.diagnosis.explaining import Explainer
from cbval.oracle.diagnosis.symptoms import differ, kind_of_error
from cbval.oracle.reference import ABSOLUTE, Observation, close
from cbval.oracle.variants import Variant, Variants, combined, conventions_of

#: Gives the adapter's answer, unless it declines the case or breaks off.
Ask = Callable[[Case], Observation | None]
Test = Callable[[Observation], bool]

_UNKNOWN = "matches no known convention or slip"
_INPUT_ORDER = "depends on the order or direction in which labels or edges are listed"
_MOST_ERRORS, _MOST_SHRINKS = 3, 2000
#: The most variants that are sought at once: in the plain cases, and in any other area or part of one.
_MOST_PLAIN, _MOST_ELSEWHERE = 3, 2


@dataclass
class Cause:
    """The ``failures`` that have one cause. ``shows`` says whether another observation has it too.

    ``detail`` tells it from others of its name. Where that is None, only the failures can.
    """

    name: str
    message: str
    failures: list[Observation]
    shows: Test
    detail: str | None = None
    variant: Variant | None = None
    #: Failures in other areas that cannot be told from it.
    echoes: list[Observation] = field(default_factory=list)


class Diagnosis:
    """The causes of an adapter's failures on small cases, found area by area.

    Each area is judged under what was ``found`` in those before it, so that one fault does not hide the next.
    """

    def __init__(self, metric: Metric, declared: Variants, observations: Sequence[Observation], ask: Ask) -> None:
        self.metric, self.declared, self.observations, self.ask = metric, declared, list(observations), ask
        self.causes: list[Cause] = []
        #: The areas that could not be judged apart from an unexplained fault in the plain cases.
        self.obscured: list[str] = []
        #: The cases on which such a fault may show.
        self.tainted: Test | None = None
        #: The explanations that fit equally well.
        self._rivals: list[Variants] = [()]
        self._range = (math.inf, -math.inf)
        if any(each.assess(declared).symptoms for each in observations):
            self._explainer = Explainer(metric, declared, observations)
            self._diagnose()

    @property
    def found(self) -> Variants:
        return self._rivals[0]

    @property
    def variants(self) -> Variants:
        """All that the adapter is known to follow, slips included."""
        return combined(self.declared, self.found)

    @property
    def conventions(self) -> Variants:
        """Those that it follows, declared or not."""
        return combined(self.declared, tuple(each for each in self.found if not self._is_slip(each)))

    def symptoms(self, observation: Observation, found: Variants | None = None) -> frozenset[str]:
        """What is wrong with an answer beyond what was found."""
        assessment = observation.assess(self.variants if found is None else combined(self.declared, found))
        low, high = self._range
        if "out_of_range" in assessment.symptoms and all(not (y < low or y > high) for y in assessment.choices):
            return assessment.symptoms - {"out_of_range"}
        return assessment.symptoms

    def example(self, failures: Sequence[Observation], shows: Test) -> Observation:
        """The smallest failure, after every single simplification that still shows the cause."""
        failure = min(failures, key=lambda each: (self._is_muddled(each), each.case.size))
        tried = {failure.case}
        while len(tried) < _MOST_SHRINKS:
            for case in chain(failure.case.simpler(), [failure.case.in_order()]):
                if case not in tried and case.features <= failure.case.features:
                    tried.add(case)
                    smaller = self.ask(case)
                    if smaller and self._is_muddled(smaller) <= self._is_muddled(failure) and shows(smaller):
                        failure = smaller
                        break
            else:
                break
        return failure

    def _is_muddled(self, observation: Observation) -> tuple[bool, bool]:
        """An example should not be one on which two faults cancel, and a wrong number shows more than a NaN does."""
        numbers = observation.numbers
        return not observation.assess(self.declared).symptoms, not numbers or not all(map(math.isfinite, numbers))

    def _diagnose(self) -> None:
        self._separate_unrepeatable()
        self._explain_plain()
        settled = [each for each in self._numeric("basic") if not (self.tainted and self.tainted(each))]
        faulty: set[str] = set()
        for area in (*self.metric.family.case.possible_features, "parameters"):
            # Two faults that meet in one case may act in either order, so such a case can only echo them.
            own = [each for each in self._numeric(area) if not each.case.features & faulty]
            if self._explain_feature(area, own, settled):
                faulty.add(area)
        self._explain_nans()
        unexplained = [each for each in self.causes if each.name in ("unknown", "mishandled")]
        if self.tainted or unexplained or any(map(self._is_slip, self.found)):
            self._widen_range()
        named = [cause for variant in self.found if (cause := self._cause_of(variant))]
        self._attach_echoes([*unexplained, *(each for each in named[::-1] if self._is_slip(each.variant))])
        self.causes = [*named, *self.causes]
        self._separate_symptoms()

    def _numeric(self, area: str) -> list[Observation]:
        """The answers in an area that have as many numbers as expected."""
        own = [each for each in self.observations if each.case.area == area and each.numbers is not None]
        return [each for each in own if "length" not in self.symptoms(each)]

    def _is_wrong(self, observation: Observation) -> bool:
        return "value" in self.symptoms(observation)

    def _gives_wrong_numbers(self, observation: Observation) -> bool:
        return observation.numbers is not None and bool(observation.assess(self.declared).symptoms)

    def _is_slip(self, variant: Variant | None) -> bool:
        return variant not in conventions_of(self.metric).values()

    def _separate_unrepeatable(self) -> None:
        def changes(observation: Observation) -> bool:
            again = self.ask(observation.case)
            return again is not None and differ(observation, again, 1e-9)

        if changed := [each for each in self.observations if self._is_wrong(each) and changes(each)]:
            message = "gives different answers to the same request: it is random, or keeps state"
            self.causes.append(Cause("unrepeatable", message, changed, lambda _: False, detail=""))
            unstable = set(changed)
            self.observations = [each for each in self.observations if each not in unstable]
            if len(changed) > len(self.observations) / 100:
                self.tainted = lambda _: True

    def _plain(self) -> tuple[list[Observation], list[Variants]]:
        """The plain cases that were answered with numbers, and the explanations of how many numbers those are."""
        plain = [each for each in self.observations if each.case.area == "basic" and each.numbers is not None]
        shapes = self._explainer.shapes(plain)
        if not shapes and len(self._numeric("basic")) > len(plain) / 2:
            return self._numeric("basic"), [()]
        return plain, shapes

    def _explain_plain(self) -> None:
        plain, shapes = self._plain()
        if constant := self._explainer.constant(plain):
            self._rivals = [(constant,)]
            return
        found = self._explainer.explain(plain, shapes, "basic", _MOST_PLAIN)
        if not found and self._separate_order():
            plain, shapes = self._plain()
            found = self._explainer.explain(plain, shapes, "basic", _MOST_PLAIN)
        if found:
            self._rivals = found
            return
        for words, has in self._traits().items():
            found = self._explainer.explain([each for each in plain if not has(each)], shapes, "basic", _MOST_ELSEWHERE)
            if found and self._is_confined(found[0], plain, has):
                self._rivals = found
                failures = [each for each in plain if self._is_wrong(each)]
                fewest = min(each.case.n for each in failures)
                self.tainted = has if words else lambda each: each.case.n >= fewest  # noqa: B023
                where = words or f"on {fewest} {self.metric.family.case.unit} or more"
                self.causes.append(Cause("unknown", f"{_UNKNOWN}. It is wrong only {where}", failures, self._is_wrong))
                return
        self.tainted = lambda _: True
        if shapes == [()]:  # Otherwise the number of values is the fault that shows.
            self.causes.append(Cause("unknown", _UNKNOWN, [*filter(self._is_wrong, plain)], self._is_wrong))
        if shortened := self._explainer.shortened(plain):
            variant, failures = shortened
            message = variant.meaning if variant.name == "rounded" else "gives its values in single precision"
            self.causes.append(Cause(variant.name, message, failures, lambda _: False, variant.detail))

    def _traits(self) -> dict[str, Test]:
        """What the failures may have in common, by the words for it. The last is their size."""

        def of_case(has: Callable[[Case], bool]) -> Test:
            return lambda each: has(each.case)

        return {
            "where the right value is infinite": lambda each: any(map(math.isinf, each.rights(self.declared))),
            "where the right value is negative": lambda each: any(x < -ABSOLUTE for x in each.rights(self.declared)),
            **{words: of_case(has) for words, has in self.metric.family.conformance.traits.items()},
            "": lambda each: each.case.n > 4,
        }

    def _is_confined(self, found: Variants, plain: Sequence[Observation], has: Test) -> bool:
        """Whether what ``found`` leaves wrong has the trait by more than accident, and ``found`` is no accident."""
        wrong = [each for each in plain if "value" in self.symptoms(each, found)]
        share = sum(map(has, plain)) / len(plain)
        if not wrong or share ** len(wrong) > 1e-4:
            return False
        told = [sum(self._tells(variant, found, each) for each in plain if not has(each)) for variant in found]
        return all(count >= 10 for count in told)

    def _separate_order(self) -> bool:
        """If the answers change with the order of the input, go on with every case in the most usual order."""

        def depends(observation: Observation) -> bool:
            ordered = observation.case.in_order()
            if ordered == observation.case or not observation.assess(self.declared).symptoms:
                return False
            twin = self.ask(ordered)
            same_answer = twin is not None and str(twin.rights(self.declared)) == str(observation.rights(self.declared))
            return twin is not None and same_answer and differ(observation, twin, 1e-3)

        failures = [each for each in self.observations if each.case.area == "basic" and depends(each)]
        if len(failures) < 2:
            return False
        self.causes.append(Cause("input_order", _INPUT_ORDER, failures, depends))
        ordered = dict.fromkeys(each.case.in_order().but(id=each.case.id) for each in self.observations)
        self.observations = [*filter(None, map(self.ask, ordered))]
        return True

    def _explain_feature(self, area: str, own: list[Observation], settled: list[Observation]) -> bool:
        """Whether the area has a fault of its own. The answers that are explained join ``settled``."""
        clean = [each for each in own if not self._is_beyond_digits(each) and not (self.tainted and self.tainted(each))]
        if own and not clean:
            return self._explain_obscured(area, own)
        before = self.found
        if found := self._explainer.explain(clean + settled, self._rivals, area, _MOST_ELSEWHERE):
            self._rivals = found
            settled += clean
            return any(self._is_slip(each) and each.area == area for each in self.found if each not in before)
        feature = area.replace("_", " ")
        name, message = "mishandled", f"is right on plain cases but mishandles {feature}"
        if self.tainted:
            name, message = "unknown", f"is wrong in more cases with {feature}, which may be its fault in basic again"
        elif self.causes or any(map(self._is_slip, self.found)):
            message = f"mishandles {feature}, apart from its other faults"
        self.causes.append(Cause(name, message, [*filter(self._is_wrong, clean)], self._is_wrong))
        return True

    def _is_beyond_digits(self, observation: Observation) -> bool:
        """Whether the case probes the precision that the adapter is already known to lack."""
        flags = self.metric.family.conformance.vectors.get(observation.case.but(settings=()), ())
        return "precision" in flags and any(each.name == "precision" for each in self.found)

    def _explain_obscured(self, area: str, own: list[Observation]) -> bool:
        """With no right answers to go by, the adapter is compared with itself: what can change and not move it?"""
        self.obscured.append(area)
        edits = [each for each in self._explainer.candidates if each.area == area and each.edit]
        ignored = {each: told for each in edits if (told := self._unmoved_by(each, own))}
        if ignored:
            # Ignoring the weights implies truncating them. Of two that tell as much, the narrower claims less.
            variant = max(ignored, key=lambda each: (len(ignored[each]), self._is_slip(each)))
            self.causes.append(
                Cause(variant.name, variant.meaning, ignored[variant], lambda _: False, variant.detail, variant)
            )
            return True
        plain = self._numeric("basic")
        tiny = [each for each in plain if each.case.n <= 3]
        if max(self._share_wrong(plain), self._share_wrong(tiny)) < 0.25 and self._share_wrong(own) > 0.6:
            message = f"is wrong far more often with {area.replace('_', ' ')} than on plain cases"
            self.causes.append(Cause("unknown", message, [*filter(self._is_wrong, own)], lambda _: False))
            return True
        return False

    def _share_wrong(self, observations: Sequence[Observation]) -> float:
        return sum(map(self._is_wrong, observations)) / len(observations) if observations else 1

    def _unmoved_by(self, variant: Variant, own: Sequence[Observation]) -> list[Observation]:
        """If the edit never changes the adapter's answer, the cases on which it changes the right one."""
        assert variant.edit
        offered = {feature for each in self.observations for feature in each.case.features}
        told = []
        for each in own:
            edited = variant.edit(each.case)
            if variant.edit(edited) != edited:  # The adapter would edit the twin again.
                return []
            is_other_request = (edited.payload, edited.settings) != (each.case.payload, each.case.settings)
            twin = self.ask(edited) if is_other_request and edited.features <= offered else None
            if twin and twin.numbers is not None:
                if differ(each, twin, 1e-5):
                    return []
                pairs = zip(each.rights(self.variants), twin.rights(self.variants), strict=False)
                if any(not close(x, y) for x, y in pairs if x == x and y == y):
                    told.append(each)
        return told if len(told) >= 5 and len({str(each.numbers) for each in told}) >= 3 else []

    def _explain_nans(self) -> None:
        """A NaN refutes no explanation, so whatever only makes values undefined is sought last."""
        numeric = [each for each in self.observations if each.numbers is not None]
        for variant in self._explainer.candidates:
            if any(each.group == variant.group for each in self.found):
                continue
            if variant.leaves_undefined:
                explains = str(self._explainer.stand_in(variant, self.found, numeric)) == "nan"
            else:  # It promised a number where the metric is undefined.
                extended = (*self.found, variant)
                explains = variant.group == "undefined" and any(
                    self._tells(variant, extended, each) for each in numeric
                )
            if explains:
                self._rivals = [(*each, variant) for each in self._rivals]

    def _widen_range(self) -> None:
        """A fault moves the range, so a value that it also gives where the metric is defined is no second fault."""
        given = [
            y
            for each in self.observations
            if not each.by_convention and not any(map(math.isnan, each.rights(self.variants)))
            for y in each.numbers or ()
            if y == y
        ]
        self._range = min(given, default=math.inf), max(given, default=-math.inf)

    def _tells(self, variant: Variant, found: Variants, observation: Observation) -> bool:
        """Whether the answer is explained only with ``variant``, and by no other way to take a mean."""
        others = tuple(each for each in found if each is not variant)
        alternatives = [others]
        if variant.mean_power is not None:
            alternatives.append((*others, replace(variant, mean_power=1 - variant.mean_power)))
        left = self.symptoms(observation, found) | {"out_of_range", "unboxed"}
        return all(self.symptoms(observation, each) - left for each in alternatives)

    def _cause_of(self, variant: Variant) -> Cause | None:
        shows: Test = partial(self._tells, variant, self.found)
        failures = [each for each in self.observations if shows(each)]
        if not failures or variant.name == "constant":  # A constant shows even where its shape is wrong too.
            shows = self._gives_wrong_numbers
            failures = [*filter(shows, self.observations)]
        message = variant.meaning
        if variant.instead:
            others = [each.instead.name for found in self._rivals[1:] for each in found if each.instead]
            message = " or ".join(dict.fromkeys([message, *(name for name in others if name != variant.detail)]))
            if any(each.name == "swapped" for found in self._rivals for each in found):
                message += ", as it would with truth and predicted swapped"
        return Cause(variant.name, message, failures, shows, variant.detail, variant) if failures else None

    def _attach_echoes(self, causes: Sequence[Cause]) -> None:
        claimed = {each for cause in self.causes for each in cause.failures}
        if causes:
            causes[0].echoes = [each for each in self.observations if each not in claimed and self._is_wrong(each)]

    def _separate_symptoms(self) -> None:
        groups: dict[tuple[str, str], list[Observation]] = {}
        for each in self.observations:
            for symptom in self.symptoms(each) - {"value"}:
                groups.setdefault((symptom, kind_of_error(each)), []).append(each)
        errors = [key for key in groups if key[0] == "error"]
        for key in errors[_MOST_ERRORS:]:
            groups[errors[_MOST_ERRORS - 1]] += groups.pop(key)
        if ("length", "") in groups and all(len(each.numbers or ()) == 1 for each in groups["length", ""]):
            groups.pop(("unboxed", ""), None)  # It gives one number throughout, which is not a matter of JSON.
        for (symptom, kind), failures in groups.items():

            def shows(each: Observation, symptom: str = symptom, kind: str = kind) -> bool:
                return symptom in self.symptoms(each) and kind_of_error(each) == kind

            # Which cases show these two differs from one machine to the next.
            detail = "" if symptom in ("unset_memory", "out_of_range") else None
            self.causes.append(Cause(symptom, "", failures, shows, detail))
