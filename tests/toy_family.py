"""A third family of metrics, whole: items with masses, in clusters. It uses nothing of the other two."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from types import SimpleNamespace

import numpy as np
from hypothesis import strategies as st

from cbval import strategies
from cbval.cases import Case, Size
from cbval.cases.enumeration import all_partitions, compact, merges, require_compact, spaced
from cbval.metrics.declaration import declare
from cbval.metrics.exact import divide
from cbval.metrics.families import Family, Parameter
from cbval.oracle.cases import Conformance
from cbval.oracle.large import LargeSeries
from cbval.oracle.variants import ALL, Variant
from cbval.verify.properties.declaration import Identity, Property, basic_properties, never_worse
from cbval.verify.user_metric import Calls, Form

POWER = Parameter("power", 2.0, "The power of each cluster's share")

MASSES = Family(
    name="mass",
    subject="clustered masses",
    # The kinds are those of the graph metrics, as a directed graph's would be.
    kinds={"global": "Metrics of masses", "local": "Metrics of one cluster's mass"},
    operation="weigh",
    fields=("masses", "labels"),
    modules=(__name__,),
    definitions=__name__,
    parts={
        "case": f"{__name__}:MassCase",
        "properties": f"{__name__}:PROPERTIES",
        "identities": f"{__name__}:IDENTITIES",
        "conformance": f"{__name__}:CONFORMANCE",
        "calls": f"{__name__}:CALLS",
    },
    parameters=(POWER,),
    beside=("concentration",),
)


class Totals:
    def __init__(self, masses, labels):
        self.masses, self.labels = masses, labels
        self.per_cluster = np.bincount(labels, masses)


@declare(MASSES, "global", "sum of share^power", "", bounds=(0, math.inf))
def concentration(c, *, power=POWER.default):
    """How much of the mass lies in few clusters."""
    return ((c.per_cluster / c.per_cluster.sum()) ** power).sum()


@declare(MASSES, "local", "mass of S / mass", "", bounds=(0, 1))
def share(c):
    """The cluster's share of the mass."""
    return c.per_cluster / c.per_cluster.sum()


def value(name, counts, power=2):
    shares = [divide(s.mass, counts.repeats * sum(each.mass for each in counts.clusters)) for s in counts.clusters]
    return shares if name == "share" else counts.repeats * sum(each ** Fraction(power) for each in shares)


def exact_counts(clusters, repeats=1):
    """From the number of items and the mass of each cluster."""
    clusters = [SimpleNamespace(n=n, mass=Fraction(mass)) for n, mass in clusters]
    return SimpleNamespace(clusters=clusters, repeats=repeats, n=repeats * sum(s.n for s in clusters))


@dataclass(frozen=True)
class MassCase(Case):
    family = MASSES
    possible_features = ("fractions",)

    masses: tuple
    labels: tuple

    @classmethod
    def from_dict(cls, stored):
        return cls(tuple(stored["masses"]), tuple(stored["labels"]))

    @classmethod
    def counts(cls, cases):
        return [Totals(*case.arguments()) for case in cases]

    @cached_property
    def exact(self):
        groups = [[m for m, own in zip(self.masses, self.labels, strict=True) if own == k] for k in set(self.labels)]
        return exact_counts([(len(group), sum(group)) for group in groups])

    @cached_property
    def size(self):
        return Size(len(self.labels))

    @cached_property
    def features(self):
        return super().features | ({"fractions"} if any(mass % 1 for mass in self.masses) else set())

    def arguments(self):
        return np.array(self.masses), np.array(self.labels)

    def describe(self):
        return f"masses {spaced(self.masses)}; labels {spaced(self.labels)}"

    def keeping(self, kept):
        return self.but(masses=tuple(self.masses[i] for i in kept), labels=compact([self.labels[i] for i in kept]))

    def check(self):
        require_compact(self.labels)


def listed(largest):
    for n in range(1, min(largest, 3) + 1):
        yield from (MassCase(*each) for each in product(product((1, 2, 1.5), repeat=n), all_partitions(n)))


DRAWN = st.builds(MassCase, st.tuples(*[st.integers(1, 9)] * 6), strategies.partitions(6).map(tuple))


def splits(case):
    return [(case.but(labels=merged), case) for _, _, merged in merges(case.labels)]


PROPERTIES = (
    *basic_properties(listed, DRAWN),
    Property(
        "refinement_monotonicity",
        "Splitting a cluster never makes the score worse.",
        ("before", "split"),
        never_worse,
        lambda n: (trial for case in listed(n) for trial in splits(case)),
        DRAWN.map(lambda case: (case, case.but(labels=tuple(range(case.n))))),
    ),
)

IDENTITIES = (Identity("concentration = the sum of share^2", lambda c: (concentration(c), (share(c) ** 2).sum())),)

CONFORMANCE = Conformance(
    vectors={MassCase((1, 2, 1), (0, 0, 1), id="mass/three"): ["lopsided"]},
    flags={"lopsided": "One cluster has most of the mass."},
    listed=listed,
    drawn=lambda draw, features: draw(DRAWN),
    series=[
        LargeSeries(
            MASSES,
            "heap",
            70_000,
            lambda t: f"a cluster of {t} and one of 1",
            lambda t: exact_counts([(t, t), (1, 1)]),
            lambda t: MassCase((1,) * (t + 1), (0,) * t + (1,)),
            lambda counts: {"a cluster's mass": int(counts.clusters[0].mass)},
        )
    ],
    conventions=(Variant("percent", "share", "gives percentages", convert=lambda x: 100 * x),),
    slips=(
        Variant(
            "masses_truncated",
            ALL,
            "truncates masses",
            "fractions",
            edit=lambda case: case.but(masses=tuple(map(int, case.masses))),
        ),
    ),
)

CALLS = Calls(
    forms=(Form("masses", "f(masses, labels)", ("global", "local"), lambda f, *arrays: f(*map(np.copy, arrays))),),
    hints={r"masses .*": ["masses"]},
    samples=lambda: [MassCase((1, 2, 3), (0, 0, 1)).arguments()],
    arguments=lambda totals: [(totals.masses, totals.labels)],
)
