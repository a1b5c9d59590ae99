"""Do scores drift with the size of the graph, or with how unequal the cluster sizes are?"""

from dataclasses import dataclass, replace
from typing import TypedDict

from cbval.core.errors import InputError, whole_number
from cbval.metrics import Metric
from cbval.report.blocks import Section
from cbval.report.text import listing
from cbval.stats.verdicts import Verdict
from cbval.studies import drift
from cbval.studies.context import Context
from cbval.studies.graph_models import BlockModel
from cbval.studies.pages import plotted, steps
from cbval.studies.plots import Plot
from cbval.studies.questions import BIAS, Question, select
from cbval.studies.result import StudyResult
from cbval.studies.study import Findings, Study, check_counts


@dataclass(frozen=True)
class Parameters(drift.SweepParameters):
    clusters: int = 8
    #: Numbers of vertices, with clusters of equal size.
    graph_sizes: tuple[int, ...] = (200, 320, 520, 840, 1360)
    #: The largest cluster's size over the smallest's, on ``n`` vertices.
    imbalances: tuple[float, ...] = (1.0, 2.0, 4.0, 8.0, 16.0)
    n: int = 400

    def __post_init__(self) -> None:
        check_counts(self, clusters=2, n=2 * self.clusters, graph_sizes=2 * self.clusters)
        for name in ("graph_sizes", "imbalances"):
            whole_number(f"The number of distinct {name}", len(set(getattr(self, name))), 2)
        if not all(1 <= each <= self.n / self.clusters for each in self.imbalances):
            raise InputError(f"imbalances must be from 1 to n / clusters, not {list(self.imbalances)}.")
        super().__post_init__()

    def sweeps(self) -> list[drift.Sweep]:
        shapes: dict[str, dict[float, tuple[int, float]]] = {
            "graph_size": {n: (n, 1.0) for n in sorted(self.graph_sizes)},
            "imbalance": {ratio: (self.n, ratio) for ratio in sorted(self.imbalances)},
        }
        sweeps = []
        for question, by_step in shapes.items():
            for held in self.held():
                models = {x: BlockModel(n, self.clusters, held, imbalance=ratio) for x, (n, ratio) in by_step.items()}
                sweeps.append(drift.Sweep(question, "block model", held.name, models))
        return sweeps


class Tables(TypedDict):
    size_bias_effects: list[drift.EffectRow]
    size_bias_curves: list[drift.SweepCurveRow]


Result = StudyResult[Tables, drift.DriftVerdict]

GRAPH_SIZE: Question[Verdict] = Question(
    key="graph_size",
    text="Drift with the size of the graph",
    where={"question": "graph_size"},
    looks={**BIAS, "favours_more": ("▲", "favours larger", "bad"), "favours_fewer": ("▼", "favours smaller", "bad")},
    audit="bias.graph_size",
    heading="Graph size",
)
IMBALANCE: Question[Verdict] = Question(
    key="imbalance",
    text="Drift with unequal cluster sizes",
    where={"question": "imbalance"},
    looks={**BIAS, "favours_more": ("▲", "favours unequal", "bad"), "favours_fewer": ("▼", "favours equal", "bad")},
    audit="bias.imbalance",
    heading="Unequal clusters",
    anchor="-imbalance",
)


def _by_held(question: Question[Verdict]) -> list[Question[Verdict]]:
    """An audit asks a question once, and the study once for each thing that is held fixed."""
    return [
        replace(
            question,
            key=f"{question.key}_{held}",
            text=f"{question.text}, {held} held",
            where={**question.where, "held": held},
            audit="",
            topic="Size and imbalance" if held == "densities" else "",
            qualifier=f"{held} fixed",
            caption="Does the planted partition's score drift as the graph grows, or as its clusters become unequal?",
        )
        for held in ("densities", "mixing")
    ]


def _curves(question: Question[Verdict], feature: str, xlabel: str) -> Plot:
    return Plot(
        title=f"Scores against {feature}",
        caption=drift.CURVES_CAPTION,
        table="size_bias_curves",
        where=question.where,
        by=["setting"],
        xlabel=xlabel,
        labels={"block model, densities fixed": "densities", "block model, mixing fixed": "mixing"},
        questions=[each.key for each in _by_held(question)],
        anchor=question.anchor,
    )


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, drift.DriftVerdict]:
    effects, curves, checks, verdicts = drift.run_sweeps(p, context)
    return Findings({"size_bias_effects": effects, "size_bias_curves": curves}, checks, verdicts)


def summary(p: Parameters, result: Result) -> str:
    def negligible(question: Question[Verdict]) -> str:
        densities, mixing = (listing(result.having(each.key, "negligible")) for each in _by_held(question))
        return f"negligible with the densities fixed for {densities}; and with the mixing fixed for {mixing}"

    size, imbalance = negligible(GRAPH_SIZE), negligible(IMBALANCE)
    return f"Drift with graph size is {size}. Drift with unequal cluster sizes is {imbalance}. {drift.BY_CONSTRUCTION}"


def tested(p: Parameters) -> str:
    return (
        f"the mean score of planted partitions of unweighted block models in {p.clusters} clusters, equal on "
        f"{steps(p.graph_sizes)} vertices, or on {p.n:,} with the largest {steps(p.imbalances)} times the "
        f"smallest, {drift.held_words(p)}"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        f"The graphs are block models of {p.clusters} clusters. For graph size, the clusters are equal and n goes "
        f"from {min(p.graph_sizes):,} to {max(p.graph_sizes):,}. For unequal clusters, n is {p.n:,} and the "
        f"sizes rise geometrically, with the largest from {min(p.imbalances):g} to {max(p.imbalances):g} times "
        "the smallest.",
        *drift.sweep_method(p, len(result.verdicts)),
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    def verdicts(question: Question[Verdict], positive: str) -> Section:
        effects = select(result.tables["size_bias_effects"], **question.where)
        return Section(question.heading, [drift.effects_table(effects, question, positive)])

    by_size, by_imbalance = (plotted(result, plot) for plot in result.plots)
    return [by_size, verdicts(GRAPH_SIZE, "larger graphs"), by_imbalance, verdicts(IMBALANCE, "unequal sizes")]


_FEWER_STEPS = {"graph_sizes": (200, 400, 800), "imbalances": (1.0, 4.0, 16.0)}

STUDY = Study(
    name="size-bias",
    title="Bias with graph size and with unequal clusters",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"graphs": 25, **_FEWER_STEPS},
    audit={"graphs": 160, **_FEWER_STEPS},
    run=run,
    tables=Tables,
    questions=[GRAPH_SIZE, IMBALANCE, *_by_held(GRAPH_SIZE), *_by_held(IMBALANCE)],
    tested=tested,
    summary=summary,
    method=method,
    plots=[
        _curves(GRAPH_SIZE, "graph size", "vertices"),
        _curves(IMBALANCE, "imbalance", "largest cluster / smallest"),
    ],
    sections=sections,
)
