"""Attachment graphs in several settings, measured against the exponents that theory predicts."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypedDict, cast

import numpy as np
from scipy import stats

from cbval import theory
from cbval.core.arrays import Floats
from cbval.generators import Sample, preferential_attachment
from cbval.generators.attachment import Rule
from cbval.generators.hierarchy import flatten, nested_matrix
from cbval.stats.inference import t_critical, t_interval
from cbval.stats.ties import at_least
from cbval.stats.verdicts import ALPHA
from cbval.studies.checks import CHECK_ALPHA, SelfCheck, check
from cbval.studies.context import Context
from cbval.studies.degree_law import controls
from cbval.studies.degree_law.controls import CommunityKey, FitColumns, TailPoint, fit_columns
from cbval.studies.study import Findings, check_counts
from cbval.verify.degrees.law import growth_curve
from cbval.verify.degrees_calibration import Measures, judge, measure, reference
from cbval.verify.degrees_fit import fit_distribution


@dataclass(frozen=True)
class Parameters:
    n: int = 100_000
    #: Graphs per setting, and simulated references per community.
    graphs: int = 24
    references: int = 19
    #: Sizes at which convergence is measured. Above n, there are a third as many graphs.
    sizes: tuple[int, ...] = (1000, 10_000, 100_000, 1_000_000)
    resamples: int = 100
    #: Runs of the sampler tests on each correct generator, and on each broken one.
    correct_runs: int = 200
    broken_runs: int = 40

    def __post_init__(self) -> None:
        check_counts(self, n=5000, graphs=10, references=5, sizes=500, resamples=20, correct_runs=1, broken_runs=1)


@dataclass(frozen=True)
class Attachment:
    name: str
    m: int
    membership: Sequence[float]
    affinity: Sequence[Sequence[float]]
    rule: Rule = "block_first"

    @property
    def exponents(self) -> Floats:
        return theory.degree_exponents(self.membership, self.affinity, self.rule)

    def sample(self, n: int, rng: np.random.Generator) -> Sample:
        return preferential_attachment(n, self.m, self.membership, self.affinity, self.rule, rng=rng)


_THREE = [0.6, 0.3, 0.1], [[1, 0.2, 0.2], [0.2, 1, 0.2], [0.2, 0.2, 1]]
_NESTED, _LEVELS = flatten("membership", [[0.4, 0.1], [0.3, 0.2]])
_UNEQUAL = Attachment("two unequal", 4, [0.8, 0.2], [[1, 0.5], [0.5, 1]])
SETTINGS = (
    Attachment("one community", 4, [1.0], [[1.0]]),
    Attachment("two equal", 1, [0.5, 0.5], [[0.2, 0.01], [0.01, 0.2]]),
    _UNEQUAL,
    Attachment("three unequal", 4, *_THREE),
    Attachment("three unequal, weighted", 4, *_THREE, "weighted"),
    Attachment("non-symmetric", 2, [0.15, 0.85], [[1, 0.1], [2.2, 1]]),
    Attachment("two levels", 6, _NESTED, nested_matrix(_LEVELS, np.array([1, 0.4, 0.05])).tolist()),
)


class Estimates(CommunityKey):
    """Means over graphs of the tail's alpha, and of the exact law's exponent with its 95% interval."""

    predicted: float
    graphs: int
    alpha: float
    exponent: float
    exponent_low: float
    exponent_high: float


class Convergence(Estimates):
    n: int
    alpha_low: float
    alpha_high: float


class Exponents(Estimates):
    """The figures of a `Judgement`, and the false alarms of its tests on one graph at a time."""

    m: int
    share: float
    predicted_growth: float
    bias: float
    corrected_alpha: float
    corrected_alpha_error: float
    corrected_alpha_low: float
    corrected_alpha_high: float
    corrected_alpha_p: float
    exponent_error: float
    exponent_p: float
    growth: float
    growth_error: float
    growth_low: float
    growth_high: float
    growth_p: float
    distance: float
    reference_distance: float
    fit_p: float
    exponent_alarms: int
    growth_alarms: int
    fit_alarms: int


class SettingRow(TypedDict):
    name: str
    m: int
    membership: list[float]
    affinity: list[list[float]]
    rule: str


class FitRow(CommunityKey, FitColumns):
    predicted: float


class GrowthPoint(CommunityKey):
    age: float
    seen: float
    theory: float


class Tables(TypedDict):
    degree_exponents: list[Exponents]
    degree_convergence: list[Convergence]
    degree_settings: list[SettingRow]
    degree_fits: list[FitRow]
    degree_tails: list[TailPoint]
    degree_growth: list[GrowthPoint]
    degree_controls: list[controls.Impostor]
    published_fits: list[controls.PublishedFit]
    sampler_controls: list[controls.SamplerRow]


def run(p: Parameters, context: Context[Any]) -> Findings[Tables, Any]:
    series = {(each.name, p.n): (each, p.n, p.graphs) for each in SETTINGS}
    for n in p.sizes:
        series.setdefault((_UNEQUAL.name, n), (_UNEQUAL, n, p.graphs if n <= p.n else p.graphs // 3))
    tasks = [(*task, context.stream(*key)) for key, task in series.items()]
    measured = dict(zip(series, context.workers.map("degree-law graphs", _measure, tasks), strict=True))

    communities = [(each, c) for each in SETTINGS for c in range(len(each.membership))]
    judging = [
        (each, c, measured[each.name, p.n][c], p, context.stream(each.name, "judge", c)) for each, c in communities
    ]
    rows, nulls = zip(*context.workers.map("degree-law references", _judge, judging), strict=True)
    examples = context.workers.map(
        "degree-law fits", _example, [(each, p, context.stream(each.name, "example")) for each in SETTINGS]
    )

    impostors, impostor_tails = controls.impostors(p.n, p.resamples, nulls[0], context)
    tables = Tables(
        degree_exponents=list(rows),
        degree_convergence=[
            _convergence(n, c, column)
            for n in sorted(set(p.sizes))
            for c, column in enumerate(measured[_UNEQUAL.name, n])
        ],
        degree_settings=[cast(SettingRow, asdict(each)) for each in SETTINGS],
        degree_fits=[row for fits, _, _ in examples for row in fits],
        degree_tails=[row for _, tails, _ in examples for row in tails] + impostor_tails,
        degree_growth=[row for _, _, growth in examples for row in growth],
        degree_controls=impostors,
        published_fits=controls.published_fits(p.resamples, context),
        sampler_controls=controls.sampler_controls(p.correct_runs, p.broken_runs, context),
    )
    of_controls = controls.control_checks(impostors[0], tables["published_fits"], tables["sampler_controls"])
    return Findings(tables, [*theory_checks(rows, p), *of_controls])


def _measure(setting: Attachment, n: int, graphs: int, rng: np.random.Generator) -> list[tuple[Measures, ...]]:
    """The measures of every graph, community by community."""
    exponents = setting.exponents
    return list(zip(*(measure(setting.sample(n, rng), setting.m, exponents) for _ in range(graphs)), strict=True))


def _judge(
    setting: Attachment, c: int, measured: Sequence[Measures], p: Parameters, rng: np.random.Generator
) -> tuple[Exponents, list[Measures]]:
    share, predicted = setting.membership[c], float(setting.exponents[c])
    null = reference(p.n, setting.m, share, predicted, p.references, rng)
    row: dict[str, object] = {
        "setting": setting.name,
        "community": c,
        "m": setting.m,
        "share": share,
        "graphs": len(measured),
    }
    row["predicted_growth"] = 1 / (predicted - 1)
    for name, value in asdict(judge(measured, null, predicted)).items():
        parts = value if isinstance(value, dict) else {"value": value}
        row |= {name if part == "value" else f"{name}_{part}": each for part, each in parts.items()}
    # The same tests on one graph at a time measure their false-alarm rate.
    singles = [judge([each], null, predicted, [*measured[:i], *measured[i + 1 :]]) for i, each in enumerate(measured)]
    row["exponent_alarms"] = sum(each.exponent.p <= ALPHA for each in singles)
    row["growth_alarms"] = sum(each.growth.p <= ALPHA for each in singles)
    row["fit_alarms"] = sum(bool(at_least(ALPHA, each.fit_p)) for each in singles)
    return cast(Exponents, row), null


def _example(
    setting: Attachment, p: Parameters, rng: np.random.Generator
) -> tuple[list[FitRow], list[TailPoint], list[GrowthPoint]]:
    """One graph in full: each community's fit by the powerlaw package, its tail and its growth."""
    sample = setting.sample(p.n, rng)
    degrees = sample.graph.degrees()
    fits: list[FitRow] = []
    tails: list[TailPoint] = []
    growth: list[GrowthPoint] = []
    for c, predicted in enumerate(setting.exponents):
        key, members = CommunityKey(setting=setting.name, community=c), np.flatnonzero(sample.labels == c)
        fit = fit_distribution(degrees[members], resamples=p.resamples, rng=rng)
        fits.append({**key, "predicted": predicted, **fit_columns(fit)})
        tails += controls.tail_rows(key, fit, setting.m, predicted)
        ages, means, _ = growth_curve(degrees[members], members, p.n)
        growth += [
            {**key, "age": age, "seen": mean, "theory": setting.m * age ** (1 / (predicted - 1))}
            for age, mean in zip(ages, means, strict=True)
        ]
    return fits, tails, growth


def _convergence(n: int, c: int, measured: Sequence[Measures]) -> Convergence:
    row = {
        "setting": _UNEQUAL.name,
        "n": n,
        "community": c,
        "predicted": _UNEQUAL.exponents[c],
        "graphs": len(measured),
    }
    for name in ("alpha", "exponent"):
        values = np.array([getattr(each, name) for each in measured])
        values = values[np.isfinite(values)]
        row[name], row[f"{name}_low"], row[f"{name}_high"] = t_interval(
            values.mean(), stats.sem(values), len(values) - 1
        )
    return cast(Convergence, row)


def theory_checks(rows: Sequence[Exponents], p: Parameters) -> list[SelfCheck]:
    """Theory is the limit for large n, so each estimate gets an allowance for the 5m vertices of the start."""
    level = CHECK_ALPHA / len(rows)
    allowance = np.array([5 * row["m"] / (p.n * row["share"]) for row in rows])

    def close(name: str, measured: list[tuple[float, float, float]]) -> SelfCheck:
        estimates, errors, targets = np.transpose(measured)
        gaps = np.abs(estimates - targets)
        limits = t_critical(level / 2, p.graphs - 1) * errors + targets * allowance
        worst = int(np.argmax(gaps / limits))
        detail = f"the nearest to failing is off by {gaps[worst]:.2g}, with a limit of {limits[worst]:.2g}"
        return check(name, np.all(gaps <= limits), f"{len(rows)} communities; {detail}")

    def ranks(name: str, least: float) -> SelfCheck:
        return check(name, least >= level, f"{len(rows)} communities; least p = {least:.2g}, fails below {level:.1g}")

    exponents = [(row["exponent"], row["exponent_error"], row["predicted"]) for row in rows]
    growths = [(row["growth"], row["growth_error"], row["predicted_growth"]) for row in rows]
    checks = [close("The exact law's exponent is 1/A + 1", exponents), close("Degrees grow as (t / t_i)^A", growths)]
    if 2 / math.comb(p.graphs + p.references, p.graphs) >= level:  # So few graphs that no rank test could fail.
        return checks
    return [
        *checks,
        ranks("The fitted tail is as steep as the reference's", min(row["corrected_alpha_p"] for row in rows)),
        ranks("Degrees fit the exact law as well as the reference's do", min(row["fit_p"] for row in rows)),
    ]
