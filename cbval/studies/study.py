"""What a study declares, and the list of studies."""

import copy
import dataclasses
import importlib
import math
import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from cbval.core.arrays import non_negative
from cbval.core.errors import InputError, unknown_name, whole_number
from cbval.metrics import GRAPHS, Family
from cbval.report.blocks import Section
from cbval.studies.checks import SelfCheck
from cbval.studies.context import Context
from cbval.studies.plots import Plot
from cbval.studies.questions import Answer, Claim, Question

if TYPE_CHECKING:
    from cbval.studies.result import Facts, StudyResult

STUDY_NAMES = [
    "recovery",
    "null",
    "junk",
    "single-level",
    "multi-level",
    "degree-law",
    "label-bias",
    "properties",
    "heavy-tailed",
    "size-bias",
    "resolution-limit",
    "perturbation",
    "redundancy",
    "trade-off",
    "libraries",
]

#: A study's frozen dataclass of parameters, its TypedDict of tables, and its kind of `VerdictRow`.
P = TypeVar("P")
T = TypeVar("T", bound=Mapping[str, Any])
V = TypeVar("V", bound=Mapping[str, Any])


@dataclass
class Findings(Generic[T, V]):
    """What a run measured. ``tables`` become CSV files, so their names are unique across studies."""

    tables: T
    checks: list[SelfCheck] = field(default_factory=list)
    verdicts: list[V] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Study(Generic[P, T, V]):
    """One study: what it runs, what it concludes from the findings, and how they are shown."""

    name: str
    title: str
    #: The version of cbval's protocol in which its settings, rules, tables or words last changed.
    protocol: int = 1
    #: Earlier protocols whose tables ``sections`` still draws. Results of any other get the general page.
    also_draws: Collection[int] = ()
    #: The families of the metrics that it judges, if it judges any.
    families: Collection[Family] = (GRAPHS,)
    #: Whether it asks about a metric's formula, and so judges even one whose default parameters are degenerate.
    axiomatic: bool = False

    #: The parameters at full size, and what a quick run changes.
    defaults: P
    quick: Mapping[str, Any] = field(default_factory=dict)
    #: What an audit changes, or None if audits leave the study out; and what a quick audit changes in ``quick``.
    #: The sizes suit a metric that takes about 2 ms on 300 vertices.
    audit: Mapping[str, Any] | None = None
    quick_audit: Mapping[str, Any] = field(default_factory=dict)

    run: Callable[[P, Context[Any]], Findings[T, V]]
    tables: type[T]

    #: Subjects that ``run`` judges beside the metrics that it is given.
    beside: Callable[[P], dict[str, "Facts"]] | None = None

    questions: Sequence[Question[Any]] = ()
    #: The range of its verdicts, in words that follow "Tested on": the models, weights, sizes and numbers of clusters.
    tested: Callable[[P], str] | None = None
    #: Adds a detail or figures to an answer, given the verdict rows behind it.
    explain: Callable[[Answer, Sequence[V]], None] | None = None
    claims: Callable[[T], list[Claim]] | None = None
    #: The finding in a sentence or two, and the points of the method.
    summary: Callable[[P, "StudyResult[T, V]"], str]
    method: Callable[[P, "StudyResult[T, V]"], list[str]]

    plots: Sequence[Plot] = ()
    #: The body of its page. By default, the verdicts in each setting and then the plots.
    sections: Callable[[P, "StudyResult[T, V]"], list[Section]] | None = None

    def file_names(self) -> list[str]:
        """What it adds to a folder of reports."""
        return [f"{self.name}.html", *(f"{table}.csv" for table in self.tables.__annotations__)]

    def parameters(self, changes: Mapping[str, Any], *, quick: bool = False) -> P:
        """The defaults, or the quick ones, with ``changes`` checked and applied."""
        defaults: Any = self.defaults
        known = vars(defaults)
        for name in changes:
            if name not in known:
                raise unknown_name("study parameter", name, known)
        checked = {name: _like(known[name], value, name) for name, value in changes.items()}
        changed: P = dataclasses.replace(defaults, **{**(self.quick if quick else {}), **checked})
        return changed

    def saved_parameters(self, saved: Mapping[str, Any]) -> P:
        """Those of a finished run. They are not checked again, since it may have had a larger machine."""
        parameters = copy.copy(self.defaults)
        vars(parameters).update(saved)
        return parameters


AnyStudy = Study[Any, Any, Any]


def find_study(name: str) -> AnyStudy:
    if name not in STUDY_NAMES:
        raise unknown_name("study", name, STUDY_NAMES)
    study: AnyStudy = importlib.import_module(f"cbval.studies.{name.replace('-', '_')}").STUDY
    return study


def check_counts(parameters: object, **fewest: int) -> None:
    """Refuse a parameter that is below its minimum, or a list that has such an item."""
    for name, minimum in fewest.items():
        whole_number(name, np.min(getattr(parameters, name)), minimum)


def check_shares(parameters: object, *names: str) -> None:
    for name in names:
        non_negative(name, getattr(parameters, name), at_most=1)


def _like(default: Any, value: Any, name: str) -> Any:
    """``value`` in the type of ``default``. A single item may stand for a list of one."""
    if isinstance(default, tuple):
        items = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
        if not items:
            raise InputError(f"{name} cannot be empty.")
        if isinstance(default[0], tuple) and np.isscalar(items[0]):
            items = [items]
        return tuple(_like(default[0], item, name) for item in items)
    kind = {int: numbers.Integral, float: numbers.Real}.get(type(default), type(default))
    if not isinstance(value, kind) or isinstance(value, bool) != isinstance(default, bool):
        raise InputError(f"{name} takes values like {default!r}, not {value!r}.")
    if isinstance(default, float) and not math.isfinite(value):
        raise InputError(f"{name} must be finite, not {value}.")
    return type(default)(value)
