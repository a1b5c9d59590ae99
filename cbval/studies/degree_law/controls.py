"""The controls of the degree-law study: what the tests must reject, what they must pass, and published fits."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any, TypedDict, cast

import numpy as np

from cbval import theory
from cbval.core.graph import Graph
from cbval.core.randomness import root_seed
from cbval.generators import Sample, l_partition
from cbval.stats.verdicts import ALPHA
from cbval.studies.checks import CHECK_ALPHA, SelfCheck, check
from cbval.studies.context import Condition, Context
from cbval.studies.questions import select
from cbval.verify import sampler
from cbval.verify.degrees_calibration import Measures, judge, measure
from cbval.verify.degrees_fit import DegreeFit, fit_distribution
from cbval.verify.sampler.controls import BROKEN, CORRECT, attachment_by_loop, rejection_limit

#: Clauset, Shalizi and Newman (2009): whether discrete, xmin, and alpha as printed.
PUBLISHED = {
    "words": (True, 7, "1.95"),
    "terrorism": (True, 12, "2.4"),
    "blackouts": (False, 230_000, "2.3"),
    "flares": (False, 323, "1.79"),
}
#: The share of runs in which a broken generator must be caught.
POWER = 0.95
#: Degrees that are not the attachment law, each with the mean of one community at m = 4 and exponent 3.
IMPOSTORS = ("block model", "attachment, 5% of edges uniform")
_M, _EXPONENT = 4, 3.0


class CommunityKey(TypedDict):
    setting: str
    community: int


class FitColumns(TypedDict):
    """Those columns of `DegreeFit.row` that the study reads itself. `DegreeFit.from_row` reads the rest."""

    xmin: float
    alpha: float


class Impostor(CommunityKey, FitColumns):
    exponent: float
    law_distance: float
    fit_p: float
    largest_reference_distance: float


class PublishedFit(FitColumns):
    data: str
    published_xmin: int
    published_alpha: float
    agrees: bool


class TailPoint(CommunityKey):
    degree: float
    seen: float
    theory: float


class SamplerRow(TypedDict):
    """Rejections at 5%, and at the stricter rate of the sampler tests' default. A correct generator has limits."""

    generator: str
    correct: bool
    runs: int
    least_p: float
    rejected: int
    rejected_rate: float
    rejected_limit: int | None
    rejected_strictly: int
    rejected_strictly_rate: float
    rejected_strictly_limit: int | None
    caught_by: str | None
    evidence: str | None


def fit_columns(fit: DegreeFit) -> FitColumns:
    return cast(FitColumns, fit.row())


def impostors(
    n: int, resamples: int, null: Sequence[Measures], context: Context[Any]
) -> tuple[list[Impostor], list[TailPoint]]:
    """``null`` is the reference for one community at m = 4."""
    tasks = [(name, n, resamples, null, context.stream(name)) for name in IMPOSTORS]
    found = context.workers.map("degree-law controls", _impostor, tasks)
    return [row for row, _ in found], [point for _, tail in found for point in tail]


def published_fits(resamples: int, context: Context[Any]) -> list[PublishedFit]:
    tasks = [(name, resamples, context.stream(name)) for name in PUBLISHED]
    return context.workers.map("published fits", _published, tasks)


def sampler_controls(correct_runs: int, broken_runs: int, context: Context[Any]) -> list[SamplerRow]:
    runs = dict.fromkeys(CORRECT, correct_runs) | dict.fromkeys(BROKEN, broken_runs)
    conditions = [
        Condition(("sampler", name), partial(_sampler_runs, name), runs[name], batch_size=10) for name in runs
    ]
    reports = context.in_batches("sampler tests", conditions, lambda reports, _: reports)
    return [sampler_row(name, list(chain(*batches))) for name, batches in zip(runs, reports, strict=True)]


def tail_rows(key: CommunityKey, fit: DegreeFit, m: int, exponent: float) -> list[TailPoint]:
    """The share of vertices at or above each degree, as seen and under the predicted law."""
    degrees = fit.curve.degree
    points = zip(degrees, fit.curve.seen, theory.degree_survival(degrees, m, exponent), strict=True)
    return [{**key, "degree": degree, "seen": seen, "theory": law} for degree, seen, law in points]


def _impostor(
    name: str, n: int, resamples: int, null: Sequence[Measures], rng: np.random.Generator
) -> tuple[Impostor, list[TailPoint]]:
    if name == "block model":
        graph = l_partition([n // 2, n - n // 2], 3.5 * _M / n, 0.5 * _M / n, rng=rng).graph
    else:
        model = {"n": n, "m": _M, "membership": [1], "affinity": [[1]], "rule": "block_first"}
        graph = Graph(*attachment_by_loop(model, root_seed(rng), uniform=0.05)[:2])
    found = judge(measure(Sample(graph, (np.zeros(n, np.int64),)), _M, [_EXPONENT]), null, _EXPONENT, null)
    fit = fit_distribution(graph.degrees(), resamples=resamples, rng=rng)
    key = CommunityKey(setting=name, community=0)
    row: Impostor = {
        **key,
        **fit_columns(fit),
        "exponent": found.exponent.value,
        "law_distance": found.distance,
        "fit_p": found.fit_p,
        "largest_reference_distance": max(each.distance for each in null),
    }
    return row, tail_rows(key, fit, _M, _EXPONENT)


def _published(name: str, resamples: int, rng: np.random.Generator) -> PublishedFit:
    import powerlaw

    discrete, xmin, alpha = PUBLISHED[name]
    row = fit_columns(
        fit_distribution(powerlaw.load_test_dataset(name), discrete=discrete, resamples=resamples, rng=rng)
    )
    agrees = row["xmin"] == xmin and f"{row['alpha']:.{len(alpha) - 2}f}" == alpha
    return {"data": name, "published_xmin": xmin, "published_alpha": float(alpha), "agrees": agrees, **row}


def _sampler_runs(name: str, runs: int, rng: np.random.Generator) -> list[sampler.SamplerReport]:
    test, generate = (CORRECT | BROKEN)[name]
    return [test(generate, stop_early=name in BROKEN, rng=rng) for _ in range(runs)]


def sampler_row(name: str, reports: Sequence[sampler.SamplerReport]) -> SamplerRow:
    correct, runs = name in CORRECT, len(reports)
    first = next((each.failures[0] for each in reports if each.failures), None)
    return SamplerRow(
        generator=name,
        correct=correct,
        runs=runs,
        least_p=min(each.p for each in reports),
        rejected=sum(each.p <= ALPHA for each in reports),
        rejected_rate=ALPHA,
        rejected_limit=rejection_limit(runs, ALPHA) if correct else None,
        rejected_strictly=sum(each.p <= sampler.ALPHA for each in reports),
        rejected_strictly_rate=sampler.ALPHA,
        rejected_strictly_limit=rejection_limit(runs, sampler.ALPHA) if correct else None,
        caught_by=f"{first.test} ({first.case})" if first else None,
        evidence=first.detail if first else None,
    )


def as_it_should(row: SamplerRow) -> bool:
    """Whether the sampler tests pass a correct generator, or catch a broken one."""
    if row["rejected_limit"] is None:
        return row["rejected"] >= POWER * row["runs"]
    # Too many small p-values would show a slight fault, and a single tiny one a gross fault.
    return row["rejected"] <= row["rejected_limit"] and row["least_p"] * row["runs"] >= CHECK_ALPHA


def told_apart(row: Impostor) -> bool:
    return row["law_distance"] > row["largest_reference_distance"]


def control_checks(block: Impostor, fits: Sequence[PublishedFit], samplers: Sequence[SamplerRow]) -> list[SelfCheck]:
    distances = f"distance {block['law_distance']:.3g}, against at most {block['largest_reference_distance']:.2g}"
    estimates = "; ".join(f"{row['data']}: xmin {row['xmin']:g}, alpha {row['alpha']:.3f}" for row in fits)
    return [
        check("Block-model degrees do not fit the attachment law", told_apart(block), f"{distances} for attachment"),
        check("Four data sets come out as published", all(row["agrees"] for row in fits), estimates),
        *sampler_checks(samplers),
    ]


def sampler_checks(rows: Sequence[SamplerRow]) -> list[SelfCheck]:
    checks = []
    for row in select(rows, correct=True):
        detail = (
            f"rejected in {row['rejected']} of {row['runs']} runs at {ALPHA:.0%}, fails above {row['rejected_limit']}; "
            f"least p = {row['least_p']:.2g}, fails below {CHECK_ALPHA / row['runs']:.1g}"
        )
        checks.append(check(f"The sampler tests pass {row['generator']}", as_it_should(row), detail))
    weakest = min(select(rows, correct=False), key=lambda row: row["rejected"])
    detail = (
        f"the hardest to catch is rejected in {weakest['rejected']} of {weakest['runs']} runs; fails below {POWER:.0%}"
    )
    return [*checks, check("The sampler tests catch every broken generator", as_it_should(weakest), detail)]
