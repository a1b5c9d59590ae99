"""Does a metric prefer some partition to none, on a graph that has no clusters?"""

from collections.abc import Sequence

from cbval.report.blocks import Details, Picture, Pictures, Section, Table
from cbval.report.charts import dot_plot
from cbval.report.text import Cell, anchored, breakable, lines, listing
from cbval.studies.catalogue import STRUCTURELESS, Kind
from cbval.studies.contest import RANK
from cbval.studies.null.experiment import (
    CONTROL,
    CONTROL_GRAPHS,
    KINDS,
    FoundByModel,
    NullFinding,
    NullVerdict,
    Parameters,
    Tables,
    run,
)
from cbval.studies.pages import by_metric, steps
from cbval.studies.questions import Answer, Question, select
from cbval.studies.result import StudyResult
from cbval.studies.study import Study

Result = StudyResult[Tables, NullVerdict]


def _question(key: str, text: str, kind: Kind | None = None, qualifier: str = "") -> Question[NullFinding]:
    return Question(
        key=key,
        text=text,
        where={"question": "null", **({"kind": kind} if kind else {})},
        looks={
            "finds_none": ("✓", "finds none", "good"),
            "finds_clusters": ("✗", "finds clusters", "bad"),
            "blind": ("=", "never finds any", "mixed"),
        },
        audit=f"behaviour.{key}",
        main=bool(kind),
        topic="Choosing a partition" if kind else "",
        heading="Sees no clusters in noise",
        qualifier=qualifier,
        caption="On a graph with no clusters, no partition should beat both one cluster and singletons.",
    )


QUESTIONS = [
    _question("null", "On graphs with no clusters"),
    _question("null_random", "On random graphs", "independent", "random"),
    _question("null_points", "On lattices and single clouds", "geometric", "points"),
]


def explain(answer: Answer, rows: Sequence[NullVerdict]) -> None:
    found, graphs, undefined = (sum(row[key] for row in rows) for key in ("found", "graphs", "undefined"))
    answer.figures = {"found": found, "graphs": graphs}
    notes = [answer.detail or (rows[0]["note"] if len(rows) == 1 else f"clusters in {found} of {graphs} graphs")]
    if undefined:
        notes.append(f"no score on {undefined} more")
    if found and not any(row["can_say_none"] for row in rows):
        notes.append("it has no score for one cluster or for singletons")
    if graphs and rows[0]["blind"]:
        notes.append("it finds none among plain planted clusters either")
        if answer.question != "null" and answer.verdict != "finds_clusters":
            answer.verdict = "blind"
    answer.detail = "; ".join(notes)


def tested(p: Parameters) -> str:
    return f"the {listing(p.graph_models)} models, with {steps(p.vertices)} vertices and degrees of {steps(p.degrees)}"


def summary(p: Parameters, result: Result) -> str:
    found = ["On a graph with no clusters, a metric should prefer no partition to the trivial ones."]
    for question, words in zip(QUESTIONS[1:], KINDS.values(), strict=True):
        if answers := result.answered(question.key):
            found.append(
                f"In {words}, {len(result.having(question.key, 'finds_clusters'))} of {len(answers)} find clusters. "
                f"Shown to find none there, although they find planted ones: "
                f"{listing(result.having(question.key, 'finds_none'))}."
            )
    return " ".join(found)


def method(p: Parameters, result: Result) -> list[str]:
    models = "; ".join(f"{name}: {STRUCTURELESS[name].description}" for name in dict.fromkeys(p.graph_models))
    rank = f" {RANK} stands for its recommendation among the shared candidates." if p.with_rank else ""
    return [
        f"The models are {models}. Only the largest component is kept. Lattices of one size and degree differ only "
        "in the numbering of their vertices, and in the candidates' seeds.",
        f"{p.effort().in_words()} The junk partitions are candidates too.{rank}",
        "A metric finds clusters in a graph when some candidate beats both one cluster and singletons. A tie does not "
        "count. An undefined score comes last, so a metric with no score for either can never say that there are no "
        "clusters. A graph on which no candidate has a score is left out, and then the metric is not cleared.",
        f"The verdict is that it finds clusters when that is so on more than {p.failure_rate:.0%} of all the graphs "
        "of a kind, or of those that share one or two of model, size and degree. Those exact binomial tests share an "
        f"error rate of {p.alpha:g}, for each metric and kind. It finds none when the share is shown to be lower, and "
        "no such group has p below 0.01.",
        f"As a control, it also chooses on {CONTROL_GRAPHS} graphs of {CONTROL.clusters} plain blocks. If it prefers a "
        "trivial partition on most of those, it never finds any clusters, which is no merit.",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    asked = [each for each in QUESTIONS[1:] if result.answered(each.key)]
    seeing = [row for row in select(result.verdicts, blind=False) if row["graphs"]]
    seeing.sort(key=lambda row: row["share"])
    pictures = [
        Picture(
            dot_plot({row["metric"]: (row["share"], row["low"], row["high"]) for row in rows}, "share", p.failure_rate),
            words.capitalize(),
        )
        for kind, words in KINDS.items()
        if (rows := select(seeing, kind=kind))
    ]
    caption = "The share of graphs with clusters found, and its 95% interval. Metrics that never find any are left out."
    table: list[list[Cell]] = []
    for name in dict.fromkeys([*(row["metric"] for row in seeing), *result.metrics]):
        answers = [(each, result.answered(each.key)[name]) for each in asked]
        cells = [lines(question.badge(answer.verdict), answer.detail) for question, answer in answers]
        table.append([anchored(breakable(name), name), *cells])
    by_model = by_metric(result.tables["null"], lambda row: row["model"], _cell, "Graphs with clusters found.")
    return [
        Section("Clusters found in noise", [Pictures(pictures, caption, name="null")] if pictures else []),
        Section(
            "Verdicts", [Table(["Metric", *(each.text for each in asked)], table), Details("By model", [by_model])]
        ),
    ]


def _cell(row: FoundByModel) -> Cell:
    return lines(f"{row['found']} of {row['graphs']}", f"about {row['clusters']} clusters" if row["found"] else "")


STUDY = Study(
    name="null",
    title="Which metrics find clusters in noise?",
    protocol=2,
    defaults=Parameters(),
    quick={"vertices": (60, 100, 150, 300), "replicates": 1, "search_steps": 1},
    audit={
        "vertices": (60, 150, 400, 1000),
        "replicates": 1,
        "search_starts": 2,
        "search_steps": 1,
        "with_rank": False,
    },
    quick_audit={"with_rank": False},
    run=run,
    tables=Tables,
    beside=Parameters.beside,
    questions=QUESTIONS,
    tested=tested,
    explain=explain,
    summary=summary,
    method=method,
    sections=sections,
)
