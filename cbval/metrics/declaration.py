"""What cbval knows about a metric. Scoring, properties, studies, the oracle and the docs all read this."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cbval.core.arrays import Floats
from cbval.core.errors import InputError, unknown_name
from cbval.metrics.families import Family, default_family

#: The finest counts that a metric reads. "clusters" (size, weight inside, weight leaving) are enough
#: for theory to predict it; "pairs" are those of the simple graph, which takes a search for repeated edges.
Needs = Literal["clusters", "vertices", "pairs", "triangles"]


@dataclass(frozen=True, eq=False)
class Metric:
    """One metric: a function of its family's counts, and what is known about it.

    Parameters
    ----------
    name : str
    kind : {"global", "local", "comparison"}
        A local metric gives a value per cluster, and any other one value.
    compute : callable
        A pure function of the family's counts and of the keyword ``parameters``.
    higher_is_better : bool
    bounds, simple_bounds : (float, float)
        Its range on every input and, where that is narrower, on simple unweighted graphs.
    formula, citation, description : str
    needs : {"clusters", "vertices", "pairs", "triangles"}
        The finest counts of a graph that it reads.
    parameters : mapping
        The default of each keyword of ``compute``.
    has : frozenset of str
        The names of properties that it is declared to have.
    family : Family, optional
        By default the first family that has metrics of this kind.
    degenerate : str
        Why its default parameters are of no use, if they are. The studies then give no overall verdict on it.

    Examples
    --------
    >>> import cbval
    >>> cells = Metric("cells", "comparison", lambda table: len(table.cells), higher_is_better=False)
    >>> cbval.compare([0, 0, 1], [0, 1, 1], cells)["cells"]
    3.0
    """

    name: str
    kind: str
    compute: Callable[..., Any]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (-math.inf, math.inf)
    simple_bounds: tuple[float, float] | None = None
    formula: str = ""
    citation: str = ""
    description: str = ""
    needs: Needs = "clusters"
    parameters: Mapping[str, Any] = field(default_factory=dict)
    has: frozenset[str] = frozenset()
    family: Family = None  # type: ignore[assignment]
    degenerate: str = ""

    def __post_init__(self) -> None:
        if self.family is None:
            object.__setattr__(self, "family", default_family(self.kind))

    @property
    def sign(self) -> int:
        """The factor that makes higher mean better."""
        return 1 if self.higher_is_better else -1

    @property
    def built_in(self) -> bool:
        """Whether its family declares it, so that it has an exact definition."""
        return self.family.metrics.get(self.name) is self

    @property
    def lacks(self) -> frozenset[str]:
        """A built-in metric lacks every property that it is not declared to have. With no range, bounds is moot."""
        return frozenset(self.family.properties if self.built_in else ()) - self.has - {"bounds"}

    def as_dict(self) -> dict[str, Any]:
        """Every fact but the function, as plain data."""
        facts = {name: value for name, value in vars(self).items() if name not in ("compute", "family")}
        return facts | {"has": sorted(self.has), "lacks": sorted(self.lacks), "family": self.family.name}

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A declared metric reaches a worker process by name, as a function does.
        if self.built_in:
            return _declared, (self.family, self.name)
        return super().__reduce_ex__(protocol)

    def __call__(self, counts: Any, **parameters: Any) -> Any:
        """The metric of ``counts``, given those of ``parameters`` that it takes."""
        if not parameters:
            return self.compute(counts)
        return self.compute(counts, **{name: parameters[name] for name in parameters if name in self.parameters})


def _declared(family: Family, name: str) -> Metric:
    return family.metrics[name]


#: What the field calls some metrics. The nearest spelling, such as ami for ari, would be another metric.
ABBREVIATIONS = {"ari": "adjusted_rand", "vi": "variation_of_information", "mi": "mutual_information"}


def declare(
    family: Family, kind: str, formula: str, citation: str, *, has: str = "", **facts: Any
) -> Callable[[Callable[..., Any]], Metric]:
    """Make the decorated function a metric, with its name, docstring and keyword defaults.

    ``has`` names its properties beyond the family's basics, with spaces between. ``facts`` are the other fields.
    """

    def as_metric(compute: Callable[..., Any]) -> Metric:
        defaults = compute.__kwdefaults__ or {}
        if undeclared := defaults.keys() - {each.name for each in family.parameters}:
            raise TypeError(f"{compute.__name__} takes {min(undeclared)}, which {family} does not declare.")
        basics = [name for name in family.basics if name != "bounds" or "bounds" in facts]
        return Metric(
            compute.__name__,
            kind,
            compute,
            formula=formula,
            citation=citation,
            description=inspect.cleandoc(compute.__doc__ or ""),
            parameters=defaults,
            has=frozenset([*basics, *has.split()]),
            family=family,
            **facts,
        )

    return as_metric


class Registry(dict[str, Metric]):
    """Metrics by name, in the order in which they were declared."""

    def select(self, wanted: "Selection" = None) -> list[Metric]:
        """The metrics with the given names, or all of them. A `Metric` stands for itself."""
        if wanted is None:
            return list(self.values())
        if isinstance(wanted, str) and wanted in self:
            return [self[wanted]]
        chosen = {}
        for each in [wanted] if isinstance(wanted, str | Metric) else wanted:
            if isinstance(each, str) and each not in self:
                each = ABBREVIATIONS.get(each.lower(), each)
            if not isinstance(each, Metric) and each not in self:
                raise unknown_name("metric", each, self)
            metric = each if isinstance(each, Metric) else self[each]
            chosen[metric.name] = metric
        if not chosen:
            raise InputError("The list of metrics is empty. Leave it out to get them all.")
        return list(chosen.values())


Selection = str | Metric | Iterable[str | Metric] | None


class ByMetric(dict[str, float]):
    """A result that is a dict from metric name to score. pandas misreads other mappings, and dataclasses."""

    _SHOWN = 6

    @property
    def overall(self) -> dict[str, float]:
        """The scores as a plain dict."""
        return dict(self)

    def __missing__(self, name: str) -> float:
        return self.overall[ABBREVIATIONS.get(name, name)]

    def __repr__(self) -> str:
        shown = [f"{name}={score:.6g}" for name, score in list(self.items())[: self._SHOWN]]
        rest = [f"and {len(self) - len(shown)} more"] if len(self) > len(shown) else []
        return f"<{type(self).__name__}: {', '.join([*shown, *rest])}>"


def size_weighted_mean(values: Floats, sizes: Floats, total: Callable[[Floats], Floats]) -> Floats:
    """A local metric's score, over the clusters where it is defined. ``total`` sums over the clusters of each input."""
    defined = ~np.isnan(values)
    return total(np.where(defined, values * sizes, 0)) / total(defined * sizes)


def check_parameters(metrics: Collection[Metric], parameters: Mapping[str, Any]) -> None:
    """Refuse a bad value, and a parameter that none of ``metrics`` takes, since ignoring it would mislead."""
    for name, value in parameters.items():
        takers = [metric for metric in metrics if name in metric.parameters]
        if not takers:
            known = {each for metric in metrics for each in metric.parameters}
            raise unknown_name("parameter for these metrics:", name, sorted(known))
        for parameter in takers[0].family.parameters:
            if parameter.name == name:
                parameter.check(value)
