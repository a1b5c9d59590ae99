"""Check one metric: ask every small case, separate the failures by cause, and go on to the large cases."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from cbval.cases import Case, Size
from cbval.cases.enumeration import Effort
from cbval.metrics import Metric
from cbval.oracle.cases import all_areas, in_every_run, small_cases
from cbval.oracle.diagnosis import Cause, Diagnosis
from cbval.oracle.diagnosis.size import SizeCheck
from cbval.oracle.diagnosis.symptoms import SYMPTOMS, symptom_message
from cbval.oracle.large import LargeCase
from cbval.oracle.protocol import Connection, Hello, excerpt
from cbval.oracle.protocol.transport import Fault
from cbval.oracle.reference import Observation, as_list, right_answer
from cbval.oracle.results import Example, Finding, Result, undeclared
from cbval.oracle.variants import Variants, combined, conventions_of, declared, defaults_of

#: A large case may take this many times the timeout.
LARGE_PATIENCE = 4
#: A check goes on after a crash: so many times, and so many while no case has been answered.
_MOST_RESTARTS, _MOST_UNANSWERED = 20, 2
_MOST_SHOWN = 12


class MetricCheck:
    """One use only."""

    def __init__(self, metric: Metric, connection: Connection, hello: Hello) -> None:
        self.metric, self.connection, self.hello = metric, connection, hello
        self.declared = declared(hello.conventions, metric)
        self.result = Result(metric.name, conventions=[each.name for each in self.declared])
        self._defaults = {**metric.parameters, **defaults_of(self.declared)}
        self._choices: set[str] = set()
        self._declined: dict[str, str] = {}
        self._faults: list[tuple[Fault, Case]] = []
        #: Cases as large as one that crashed the adapter are left out, since a restart is slow.
        self._crashing: set[Size] = set()
        self._answered = self._stopped = False
        self._seconds = 0.0

    def run(self, effort: Effort, seed: int) -> Result:
        cases = small_cases(self.metric, frozenset(self.hello.features), effort, seed)
        observations = self._observe(sorted(cases, key=lambda each: all_areas().index(each.area)))
        diagnosis = Diagnosis(self.metric, self.declared, observations, self._ask)
        conventions = diagnosis.conventions
        self._tally(observations, conventions)
        totals = Counter(each.case.area for each in observations)
        for cause in diagnosis.causes:
            self._record(cause, diagnosis, totals)
        self.result.gaps |= dict.fromkeys(diagnosis.obscured, "features were not judged apart from its fault in basic")

        sizes = SizeCheck(diagnosis, effort.largest, self.connection.timeout, lambda: self._seconds)
        sizes.run()
        self._tally(sizes.compared, conventions)
        if gap := sizes.gap or self._declined.get("large"):
            self.result.gaps["large"] = gap
        for cause in sizes.causes:
            self._record(cause, diagnosis, totals)
        return self._finished()

    def replay(self, cases: Sequence[Case]) -> Result:
        """Judge saved cases alone. They are too few to tell a convention from a bug."""
        observations = self._observe(cases)
        self._tally(observations, self.declared)
        for each in observations:
            assessment = each.assess(self.declared)
            if assessment.symptoms:
                cause = min(assessment.symptoms - {"value"}, default="replayed")
                message = (
                    symptom_message(cause, each, self.declared)
                    if cause in SYMPTOMS
                    else "is still wrong on the saved case"
                )
                self.result.findings.append(
                    Finding(
                        "wrong", each.case.area, cause, f"{message}.", _compared(each, self.declared, assessment.place)
                    )
                )
        return self._finished()

    def _observe(self, cases: Sequence[Case]) -> list[Observation]:
        observations = [*filter(None, map(self._ask, cases))]
        self.result.gaps |= self._declined
        return observations

    def _ask(self, case: Case) -> Observation | None:
        """The adapter's answer, unless it declines the case or breaks off."""
        if self._stopped or case.size in self._crashing:
            return None
        fields = f'"op":"{self.metric.family.operation}","metric":"{self.metric.name}",{case.payload}'
        if "parameters" in self.hello.features:
            fields += f',"parameters":{json.dumps(self._defaults | dict(case.settings))}'
        try:
            if case.area == "large":
                reply, self._seconds = self.connection.ask_timed(fields, patience=LARGE_PATIENCE)
            else:
                reply = self.connection.ask(fields)
        except Fault as fault:
            self._survive(fault, case)
            return None
        self._answered = True
        if reply.outcome == "unsupported":
            self._declined.setdefault(case.area, f"declines some cases: {excerpt(reply.content, 80)}")
            return None
        return Observation(self.metric, case, reply)

    def _survive(self, fault: Fault, case: Case) -> None:
        self._faults.append((fault, case))
        allowed = _MOST_RESTARTS if self._answered else _MOST_UNANSWERED
        if fault.cause == "crash" and case.area != "large" and len(self._faults) <= allowed:
            self._crashing.add(case.size)
            self.connection.forgive()
        else:
            self._stopped = True

    def _tally(self, observations: Sequence[Observation], variants: Variants) -> None:
        for each in observations:
            assessment, area = each.assess(variants), each.case.area
            compared = assessment.agrees or bool(assessment.symptoms)
            self.result.compared[area] = self.result.compared.get(area, 0) + compared
            if not assessment.symptoms:
                self._choices.update("NaN" if math.isnan(y) else f"{y:z.6g}" for y in assessment.choices)
                if each.reply.outcome == "error":
                    self._choices.add("an error")

    def _record(self, cause: Cause, diagnosis: Diagnosis, totals: Counter[str]) -> None:
        area = min((each.case.area for each in cause.failures), key=all_areas().index)
        first = [each for each in cause.failures if each.case.area == area]
        failure = first[0] if area == "large" else diagnosis.example(first, cause.shows)
        conventions = diagnosis.conventions
        if cause.variant and cause.variant in conventions_of(self.metric).values():
            followed = [each.name for each in combined(conventions, (cause.variant,))]
            kind, message = "convention", undeclared(self.metric.name, cause.message, followed)
            conventions = tuple(each for each in conventions if each is not cause.variant)
        else:
            kind, message = "wrong", f"{cause.message or symptom_message(cause.name, failure, conventions)}."
            if area != "large":
                message += f" It shows on {len(first):,} of {totals[area]:,} cases."
        others = combined(self.declared, tuple(each for each in diagnosis.found if each is not cause.variant))
        place = failure.assess(others).place
        example = _compared(failure, conventions, place)
        if cause.name not in SYMPTOMS and (alone := _compared(failure, others, place).right) != example.right:
            example.right += f" (its other faults make that {alone})"
        details = [cause.detail, _digest(cause.echoes)]
        if cause.detail is None:
            details = [_digest(cause.failures + cause.echoes) or _digest([failure], anywhere=True)]
        self.result.findings.append(
            Finding(kind, area, cause.name, message, example, detail=" ".join(filter(None, details)))
        )

    def _finished(self) -> Result:
        self.result.findings.sort(key=lambda each: all_areas().index(each.area))
        for cause in dict.fromkeys(fault.cause for fault, _ in self._faults):
            alike = [each for each in self._faults if each[0].cause == cause]
            fault, case = min(alike, key=lambda each: (all_areas().index(each[1].area), each[1].size))
            example = None if cause == "not_run" else _example(case)
            self.result.findings.append(Finding("fault", case.area if example else "basic", cause, str(fault), example))
        self.result.choices = sorted(self._choices)
        return self.result


def _digest(failures: Sequence[Observation], *, anywhere: bool = False) -> str:
    """A short name for these wrong answers, from the cases that every run has. An error's words may vary."""
    lines = {
        f"{each.case.payload} {each.case.settings} {[_rounded(y) for y in each.numbers or ()]}"
        for each in failures
        if anywhere or in_every_run(each.case)
    }
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:8] if lines else ""


def _rounded(value: float) -> str:
    """The same text on every machine. The nudge keeps binary fractions, which end in 5, away from a tie."""
    return "0" if abs(value) < 1e-12 else f"{value * (1 + 1e-9):.6g}"


def _example(case: Case) -> Example:
    source = (
        {"family": case.series.name, "scale": case.scale} if isinstance(case, LargeCase) else {"input": case.input()}
    )
    settings = "".join(f"; {name} {value}" for name, value in case.settings)
    return Example(case.id, case.describe() + settings, {**source, "parameters": dict(case.settings)})


def _compared(failure: Observation, variants: Variants, place: int) -> Example:
    """The case, with the right answer and the adapter's. Of many values, only that at ``place`` is shown."""
    example = _example(failure.case)
    rights, got = as_list(right_answer(failure.metric, failure.case, variants)), failure.numbers
    example.right = ", ".join(map(_shown, rights[:_MOST_SHOWN]))
    example.got = ", ".join(map(_shown, got[:_MOST_SHOWN])) if got else excerpt(failure.reply.content)
    if got and len(got) == len(rights) > _MOST_SHOWN:
        example.right, example.got = (
            f"{_shown(each[place])} for cluster {place:,} of {len(got):,}" for each in (rights, got)
        )
    return example


def _shown(value: Fraction | float) -> str:
    if isinstance(value, Fraction) and value.denominator < 10**7:
        return str(value)
    return "undefined" if math.isnan(value) else f"{float(value):z.12g}"
