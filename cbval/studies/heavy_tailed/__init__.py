"""Do scores drift with the number of clusters when degrees are heavy-tailed, and does it matter what is held fixed?"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

from cbval.core.errors import whole_number
from cbval.generators import Sample, degree_corrected_sbm, lfr
from cbval.generators.degree_corrected import PropensityLaw
from cbval.metrics import Metric
from cbval.report.blocks import Section
from cbval.report.text import listing
from cbval.studies import drift
from cbval.studies.checks import CHECK_ALPHA, SelfCheck, check
from cbval.studies.context import Context
from cbval.studies.graph_models import BlockModel, LfrModel
from cbval.studies.pages import plotted, steps
from cbval.studies.plots import Plot
from cbval.studies.result import StudyResult
from cbval.studies.study import Findings, Study, check_counts
from cbval.verify.sampler import SamplerReport
from cbval.verify.sampler_benchmarks import check_degree_corrected, check_lfr


@dataclass(frozen=True)
class Parameters(drift.SweepParameters):
    n: int = 500
    cluster_counts: tuple[int, ...] = (5, 7, 10, 14, 19, 25)
    degree_exponent: float = 2.5
    #: The largest propensity over the smallest, and LFR's largest degree over its mean.
    propensity_ratio: float = 10.0
    hub_ratio: float = 3.0

    def __post_init__(self) -> None:
        whole_number("The number of distinct cluster_counts", len(set(self.cluster_counts)), 2)
        check_counts(self, cluster_counts=3, n=2 * max(self.cluster_counts))
        super().__post_init__()

    def sweeps(self) -> list[drift.Sweep]:
        law, counts = PropensityLaw(self.degree_exponent, self.propensity_ratio), sorted(self.cluster_counts)
        densities, mixing = self.held()
        corrected = [
            drift.Sweep(
                "cluster_count", "degree-corrected", held.name, {k: BlockModel(self.n, k, held, law) for k in counts}
            )
            for held in (densities, mixing)
        ]
        benchmarks: dict[float, LfrModel] = {
            k: LfrModel(self.n, k, mixing, self.degree_exponent, self.hub_ratio) for k in counts
        }
        return [*corrected, drift.Sweep("cluster_count", "LFR", mixing.name, benchmarks)]


class Tables(TypedDict):
    heavy_tailed_effects: list[drift.EffectRow]
    heavy_tailed_curves: list[drift.SweepCurveRow]


Result = StudyResult[Tables, drift.DriftVerdict]

DENSITIES = drift.cluster_count_question(
    "densities", "Heavy tails, densities held", {"held": "densities"}, "bias.heavy_tailed"
)
MIXING = drift.cluster_count_question(
    "mixing", "Heavy tails, mixing held", {"held": "mixing"}, "bias.heavy_tailed_mixing"
)
CURVES = Plot(
    title="Scores against the number of clusters",
    caption=drift.CURVES_CAPTION,
    table="heavy_tailed_curves",
    by=["setting"],
    xlabel="clusters",
    labels={
        "degree-corrected, densities fixed": "DC, densities",
        "degree-corrected, mixing fixed": "DC, mixing",
        "LFR, mixing fixed": "LFR, mixing",
    },
    questions=[DENSITIES.key, MIXING.key],
)


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, drift.DriftVerdict]:
    effects, curves, checks, verdicts = drift.run_sweeps(p, context)
    checks.append(_sampler_check("degree-corrected", check_degree_corrected, degree_corrected_sbm, context))
    checks.append(_sampler_check("LFR", check_lfr, lfr, context))
    return Findings({"heavy_tailed_effects": effects, "heavy_tailed_curves": curves}, checks, verdicts)


def _sampler_check(
    name: str, test: Callable[..., SamplerReport], generate: Callable[..., Sample], context: Context[Metric]
) -> SelfCheck:
    report = test(lambda given, seed: generate(**given, rng=seed), alpha=CHECK_ALPHA, rng=context.stream(name))
    detail = f"{len(report.outcomes)} tests on {report.graphs} graphs; p = {report.p:.2g}, fails below {CHECK_ALPHA:g}"
    faults = "".join(f"; {each.test}: {each.detail}" for each in report.failures[:1])
    return check(f"The {name} generator passes its sampler tests", report.passed, detail + faults)


def summary(p: Parameters, result: Result) -> str:
    return (
        f"The number of clusters goes from {min(p.cluster_counts)} to {max(p.cluster_counts)} on graphs of "
        f"{p.n:,} vertices. With the densities fixed, drift is negligible for: "
        f"{listing(result.having(DENSITIES.key, 'negligible'))}. With the mixing fixed, it is negligible for: "
        f"{listing(result.having(MIXING.key, 'negligible'))}. {drift.BY_CONSTRUCTION}"
    )


def tested(p: Parameters) -> str:
    return (
        f"the mean score of planted partitions of unweighted degree-corrected and LFR graphs of {p.n:,} vertices in "
        f"{steps(p.cluster_counts)} clusters, {drift.held_words(p)}"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        "The degree-corrected (DC) block model has the paper's power-law cluster sizes. Its propensities follow a "
        f"power law of exponent {p.degree_exponent:g} over a range of {p.propensity_ratio:g}, and its block "
        "probabilities are raised to make up for the pairs whose probability would pass 1.",
        f"LFR graphs have the same exponent, degrees up to {p.hub_ratio:g} times the mean, and communities of 0.5 "
        "to 1.75 times the mean size. Each is asked for Poisson numbers of edges inside and between, so that scores "
        "vary between graphs as they do in a block model.",
        *drift.sweep_method(p, len(result.verdicts)),
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    two_questions = (
        "The two ask different questions. With the densities fixed, more clusters mean that a larger share of each "
        "vertex's edges leaves its cluster. With the mixing fixed, that share stays, and smaller clusters are denser. "
        "Neither verdict says whether a metric finds the planted partition."
    )
    table = drift.effects_table(result.tables["heavy_tailed_effects"], DENSITIES, "more clusters")
    return [plotted(result, CURVES), Section("Verdicts", [two_questions, table])]


STUDY = Study(
    name="heavy-tailed",
    title="Bias with the number of clusters, under heavy-tailed degrees",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"graphs": 25, "cluster_counts": (5, 11, 25)},
    audit={"graphs": 200, "cluster_counts": (5, 11, 25)},
    run=run,
    tables=Tables,
    questions=[DENSITIES, MIXING],
    tested=tested,
    summary=summary,
    method=method,
    plots=[CURVES],
    sections=sections,
)
