"""The small cases of a run: the vectors, exhaustive enumerations and Hypothesis's examples."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import cycle, product
from typing import Any

from cbval.cases import Case
from cbval.cases.enumeration import QUICK, Effort
from cbval.cases.search import draw_examples
from cbval.metrics import FAMILIES, Family, Metric
from cbval.oracle.large import LargeSeries
from cbval.oracle.variants import Variants

#: Gives the run's examples of a Hypothesis strategy.
Draw = Callable[[Any], list[Any]]


@dataclass(frozen=True, kw_only=True)
class Conformance:
    """What the oracle needs to know of one family."""

    #: The inputs of the test vectors, each with the flags that cannot be read from it.
    vectors: Mapping[Case, Sequence[str]]
    #: Every case up to a size, and larger ones that use only the given features.
    listed: Callable[[int], Iterable[Case]]
    drawn: Callable[[Draw, frozenset[str]], Iterable[Case]]
    #: Each vector gets every alternative value of a parameter, and each other case up to this size gets one.
    largest_varied: int = 4
    series: Sequence[LargeSeries] = ()
    #: Series of other proportions. They are run only to tell which of two counts overflows, where both might.
    tiebreakers: Sequence[LargeSeries] = ()
    conventions: Variants = ()
    slips: Variants = ()
    #: What wrong cases may have in common, by the words that follow "It is wrong only".
    traits: Mapping[str, Callable[[Any], bool]] = field(default_factory=dict)
    #: The case with truth and prediction swapped, if it has those.
    swap: Callable[[Any], Case] | None = None
    #: What the vectors' flags probe, for those beyond `vectors.FLAGS`.
    flags: Mapping[str, str] = field(default_factory=dict)
    #: Absolute tolerance that a metric gains with each item, by its name.
    tolerance_per_item: Mapping[str, float] = field(default_factory=dict)


def all_features() -> list[str]:
    """What an adapter may declare. A metric is checked on plain cases first, and then on each of these."""
    own = dict.fromkeys(name for family in FAMILIES.values() for name in family.case.possible_features)
    return [*own, "parameters"]


def all_areas() -> list[str]:
    return ["basic", *all_features(), "large"]


def applies(metric: Metric, case: Case) -> bool:
    return case.family is metric.family and all(name in metric.parameters for name, _ in case.settings)


def in_every_run(case: Case) -> bool:
    """Whether quick and full runs alike have this case, whatever their seed."""
    source = case.id.partition("/")[0]
    return source != "random" and (source != "exhaustive" or case.n <= QUICK.exhaustive)


def small_cases(metric: Metric, features: frozenset[str], effort: Effort, seed: int) -> list[Case]:
    """The cases for ``metric`` that use only ``features``."""
    family, conformance = metric.family, metric.family.conformance
    shared = _shared(family, features.intersection(family.case.possible_features), effort, seed)
    cases = [case for case in shared if case.features <= features and applies(metric, case)]
    if "parameters" in features:
        parameters = [each for each in family.parameters if each.name in metric.parameters]
        settings = [(each.name, value) for each in parameters for value in each.alternatives()]
        vectors = [case for case in cases if case in conformance.vectors]
        tiny = [case for case in cases if case.n <= conformance.largest_varied]
        for case, (name, value) in [*product(vectors, settings), *zip(tiny, cycle(settings))]:
            cases.append(case.but(settings=((name, value),), id=f"{case.id}?{name}={value}"))
    return list(dict.fromkeys(cases))


@lru_cache(maxsize=4)
def _shared(family: Family, features: frozenset[str], effort: Effort, seed: int) -> list[Case]:
    """Metrics share the case objects, and with them each case's exact counts and its JSON."""
    cases = list(family.conformance.vectors)
    for case in family.conformance.listed(effort.exhaustive):
        code = case.describe().replace("; ", "/").replace(" ", "_")
        cases.append(case.but(id=f"exhaustive/{code}"))
    drawn = family.conformance.drawn(partial(draw_examples, examples=effort.examples, seed=seed), features)
    return cases + [case.but(id=f"random/{seed}/{place}") for place, case in enumerate(drawn)]
