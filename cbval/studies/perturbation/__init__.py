"""Does a score get steadily worse as the planted partition is damaged?"""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from cbval.report.blocks import Details, Section, Table
from cbval.report.text import Cell, lines, listing, sentence, small, stacked
from cbval.studies import drift
from cbval.studies.pages import by_metric, plotted, shared_error_rate, steps
from cbval.studies.perturbation.experiment import DamageEffect, DamageResponse, DamageVerdict, Parameters, Tables, run
from cbval.studies.plots import Plot
from cbval.studies.questions import Answer, Question, select
from cbval.studies.result import StudyResult
from cbval.studies.study import Study
from cbval.verify.perturbations import STRATEGIES

Result = StudyResult[Tables, DamageVerdict]

QUESTION: Question[DamageResponse] = Question(
    key="perturbation",
    text="As the planted partition is perturbed",
    where={"question": "perturbation"},
    looks={
        "falls": ("✓", "gets worse", "good"),
        "rises": ("✗", "gets better", "bad"),
        "flat": ("=", "does not move", "bad"),
        "non_monotone": ("∩", "non-monotone", "bad"),
        "depends_on_setting": ("◆", "not always worse", "mixed"),
    },
    audit="behaviour.perturbation",
    topic="Resolution, damage and redundancy",
    heading="When damaged",
    caption="Does it get worse as vertices are misplaced?",
)
CURVES = Plot(
    title="Scores as the damage grows",
    caption="The change from the planted partition's score on LFR graphs: means, and one standard deviation.",
    table="perturbation_curves",
    where={"model": "LFR"},
    by=["strategy"],
    xlabel="share of vertices moved",
    questions=[QUESTION.key],
)


def explain(answer: Answer, rows: Sequence[DamageVerdict]) -> None:
    if answer.verdict == "rises":
        answer.detail = "is its direction reversed?"
    elif answer.verdict != "falls":
        strategies = dict.fromkeys(row["strategy"] for row in rows if row["verdict"] != "falls")
        answer.detail = f"not shown under {listing(strategies)}"


def summary(p: Parameters, result: Result) -> str:
    sound = result.having(QUESTION.key, "falls")
    return (
        f"The planted partition is damaged in {len(STRATEGIES)} ways, until {max(p.intensities):.0%} of the "
        f"vertices have moved. {len(sound)} of {len(result.metrics)} metrics get worse under each, on both models: "
        f"{listing(sound)}."
    )


def tested(p: Parameters) -> str:
    return (
        f"unweighted block models and LFR graphs of {p.n:,} vertices in {p.clusters} clusters, at mean degree "
        f"{p.mean_degree:g} and mixing {p.mixing:g}, with {steps(100 * each for each in p.intensities)} per cent "
        "of the vertices moved"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        *(f"{name}: {strategy.__doc__}" for name, strategy in STRATEGIES.items()),
        "Yang and Leskovec (2012) perturb one community at a time. Here the whole partition is perturbed and scored, "
        "and a higher intensity continues the damage of a lower one.",
        f"There are {p.graphs:,} graphs from the block model and as many from LFR, with {p.n:,} vertices, "
        f"{p.clusters} clusters, mean degree {p.mean_degree:g} and mixing {p.mixing:g}. Errors are clustered by graph.",
        "A metric gets worse when its fall is shown to pass the margin, and its mean never climbs back significantly "
        f"and by over half the margin. The margin is {p.margin:g} standard deviations of that change between like "
        f"graphs. {shared_error_rate(p.alpha, len(result.verdicts))}",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    rows = result.tables["perturbation_effects"]
    caption = "Steady is the share of steps, on single graphs, at which the score got worse."
    table = by_metric(select(rows, model=rows[0]["model"]), lambda row: row["strategy"], partial(_cell, rows), caption)
    effects: list[list[Cell]] = [
        [row["metric"], row["setting"], QUESTION.badge(row["verdict"]), lines(*drift.effect_lines(row)), row["z"]]
        for row in rows
    ]
    caption = (
        "The effect is the change from the planted partition to the most damaged, with its 95% interval; negative is "
        "worse. Z is the fall at the first step, in standard deviations of that fall between graphs."
    )
    details = Details(
        "Effects and denominators", [Table(["Metric", "Setting", "Verdict", "Effect", "Z"], effects, caption)]
    )
    return [plotted(result, CURVES), Section("Verdicts", [table, details])]


def _cell(table: list[DamageEffect], first: DamageEffect) -> Cell:
    """One badge if the models agree, and otherwise one for each."""
    rows = select(table, metric=first["metric"], strategy=first["strategy"])
    steady = f"{fmean(row['steady'] for row in rows):.0%} steady"
    if len({row["verdict"] for row in rows}) == 1:
        return lines(QUESTION.badge(rows[0]["verdict"]), steady)
    return lines(
        stacked(sentence("{} {}", QUESTION.badge(row["verdict"]), small(row["model"])) for row in rows), steady
    )


STUDY = Study(
    name="perturbation",
    title="Response to a perturbed partition",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"graphs": 10, "intensities": (0.1, 0.3, 0.5)},
    audit={"graphs": 50, "intensities": (0.1, 0.2, 0.35, 0.5)},
    run=run,
    tables=Tables,
    questions=[QUESTION],
    explain=explain,
    tested=tested,
    summary=summary,
    method=method,
    plots=[CURVES],
    sections=sections,
)
