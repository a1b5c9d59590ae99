"""The search for counterexamples to every property of every metric, checked against the declarations."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypedDict, cast

from cbval.core.errors import whole_number
from cbval.metrics import FAMILIES, Family, Metric
from cbval.studies.checks import SelfCheck, check
from cbval.studies.context import Context
from cbval.studies.questions import VerdictRow
from cbval.studies.study import Findings
from cbval.verify.properties import (
    Outcome,
    check_identities,
    check_metrics,
    check_size,
    outcome,
    replay,
    stored_counterexamples,
)

#: What can still be asked of a metric that is random.
_OF_ONE_CALL = ("returns_number", "determinism", "bounds")


@dataclass(frozen=True)
class Parameters:
    """All graphs and labelings up to these sizes, then ``examples`` from Hypothesis."""

    max_vertices: int = 5
    max_items: int = 6
    examples: int = 200

    def __post_init__(self) -> None:
        whole_number("examples", self.examples, 1)
        check_size("max_vertices", self.max_vertices)
        check_size("max_items", self.max_items, headroom=1)

    def size(self, family: Family) -> int:
        """Cases that are as cheap as labelings are listed as far."""
        return self.max_items if family.case.headroom else self.max_vertices


class OutcomeRow(TypedDict):
    """The fields of an `Outcome`."""

    metric: str
    property: str
    verdict: outcome.Verdict
    cases: int
    skipped: int
    counterexample: dict[str, Any] | None
    unreached: list[str]
    note: str


class IdentityRow(TypedDict):
    identity: str
    values: int
    breaches: int


class Tables(TypedDict):
    properties: list[OutcomeRow]
    identities: list[IdentityRow]


class PropertyVerdict(VerdictRow[outcome.Verdict]):
    cases: int


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, PropertyVerdict]:
    families = {family: [each for each in context.subjects if each.family is family] for family in FAMILIES.values()}
    families = {family: metrics for family, metrics in families.items() if metrics}
    tasks = [
        (metrics, name, p.size(family), p.examples, context.seed)
        for family, metrics in families.items()
        for name in family.properties
    ]
    outcomes = [each for found in context.workers.map("properties", check_metrics, tasks) for each in found]
    random = {each.metric for each in outcomes if each.property == "determinism" and each.verdict == "fails"}
    outcomes = [
        Outcome(each.metric, each.property, "untested", 0, note="the scores of a random metric cannot be compared")
        if each.metric in random and each.property not in _OF_ONE_CALL
        else each
        for each in outcomes
    ]
    identities = [
        IdentityRow(identity=each.identity, values=each.values, breaches=each.breaches)
        for family in families
        for each in check_identities(family, p.size(family), p.examples, context.seed)
    ]
    broken = [row["identity"] for row in identities if row["breaches"] or not row["values"]]
    return Findings(
        {"properties": [cast(OutcomeRow, asdict(each)) for each in outcomes], "identities": identities},
        [
            declaration_check(context.subjects, outcomes),
            _replay_check(context.subjects),
            check("Identities between metrics hold", not broken, "; ".join(broken) or f"all {len(identities)} do"),
        ],
        [
            {"metric": o.metric, "question": "property", "setting": o.property, "verdict": o.verdict, "cases": o.cases}
            for o in outcomes
        ],
    )


def declaration_check(metrics: Sequence[Metric], outcomes: Sequence[Outcome]) -> SelfCheck:
    by_name = {metric.name: metric for metric in metrics}
    declared = [each for each in outcomes if each.property in by_name[each.metric].has | by_name[each.metric].lacks]
    wrong = [
        f"{each.property} of {each.metric}: {each.summary()}"
        for each in declared
        if bool(each.holds()) != (each.property in by_name[each.metric].has)
    ]
    detail = "; ".join(wrong) or f"all {len(declared):,} declared cells agree"
    return check("The search bears out every declaration", not wrong, detail)


def _replay_check(metrics: Sequence[Metric]) -> SelfCheck:
    built_in = {metric.name: metric for metric in metrics if metric.built_in}
    cells = [(metric, name) for metric, name in stored_counterexamples() if metric in built_in]
    stale = [f"{name} of {metric}" for metric, name in cells if not replay(built_in[metric], name)]
    detail = f"no longer: {', '.join(stale)}" if stale else f"all {len(cells)} do"
    return check("Stored counterexamples fail under the exact definitions", not stale, detail)
