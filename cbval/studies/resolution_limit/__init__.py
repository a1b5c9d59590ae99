"""On a ring of cliques, from what length does a metric prefer pairs of cliques to the cliques themselves?"""

from collections.abc import Sequence

from cbval.report.blocks import Picture, Pictures, Section
from cbval.report.text import Cell, lines, listing
from cbval.stats.ties import RELATIVE
from cbval.studies.pages import by_metric, steps, with_direction
from cbval.studies.plots import Plot
from cbval.studies.questions import Answer, Question, select
from cbval.studies.resolution_limit.experiment import Behaviour, LimitVerdict, Parameters, Tables, run
from cbval.studies.result import StudyResult
from cbval.studies.study import Study

Result = StudyResult[Tables, LimitVerdict]

QUESTION: Question[Behaviour] = Question(
    key="resolution_limit",
    text="Resolution limit",
    where={"question": "resolution_limit"},
    looks={
        "no_limit": ("✓", "none found", "good"),
        "limit": ("✗", "has a limit", "bad"),
        "always_merges": ("✗", "always merges", "bad"),
        "splits_cliques": ("✗", "splits the cliques", "bad"),
        "ties": ("=", "cannot tell", "mixed"),
        "irregular": ("∩", "irregular", "mixed"),
        "undefined": ("?", "undefined", "plain"),
    },
    # Larger cliques only put a limit off, perhaps beyond the longest ring.
    prevails={"limit": ["no_limit", "always_merges"]},
    audit="behaviour.resolution_limit",
    topic="Resolution, damage and redundancy",
    heading="Resolution limit",
    caption="Does the metric merge cliques on a long ring?",
)
CURVES = Plot(
    title="Both partitions as the ring grows",
    caption="The smallest cliques.",
    table="resolution_curves",
    first_of=["clique_size"],
    x="length",
    y=["cliques", "pairs"],
    deviation=[],
    xlabel="cliques in the ring",
    log="x",
)


def explain(answer: Answer, rows: Sequence[LimitVerdict]) -> None:
    if answer.verdict == "limit":
        first = select(rows, verdict="limit")[0]
        answer.detail = f"from {first['limit']:,} {first['setting']}"
    elif answer.verdict == "no_limit":
        answer.detail = f"on up to {rows[0]['longest']:,} cliques"


def summary(p: Parameters, result: Result) -> str:
    limited, merging, free = (result.having(QUESTION.key, each) for each in ("limit", "always_merges", "no_limit"))
    return (
        "On a ring of cliques joined by single edges, the cliques are the communities. Once the ring is long enough, "
        f"these metrics prefer merged pairs: {listing(limited)}. Of {len(result.metrics)} metrics, {len(merging)} "
        f"prefer pairs at every length, and {len(free)} keep the cliques on every ring tried, of up to "
        f"{p.longest:,} cliques."
    )


def tested(p: Parameters) -> str:
    longer = [length for length in p.lengths() if length > p.scan_to]
    return (
        f"unweighted rings of cliques of {steps(p.clique_sizes)} vertices, at every even length from 4 to "
        f"{min(p.scan_to, p.longest):,}{f', and at {steps(longer)}' if longer else ''}"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        "The partition into cliques is compared with the one that merges neighbours in pairs. Nothing is random.",
        f"Every even length from 4 to {min(p.scan_to, p.longest):,} is tried. Then the length doubles up to "
        f"{p.longest:,}, and the first change of winner is found by bisection. A limit may lie beyond the longest "
        "ring.",
        f"Scores that agree to {RELATIVE:g} of their size tie. For built-in metrics, the winners on the shortest ring, "
        "and on either side of a limit where the ring is small, are confirmed in exact arithmetic.",
        "A metric that never merges, but scores singletons as well as the cliques on the shortest ring, splits the "
        "cliques. It gets no credit for having no limit.",
        "Parameters such as the resolution keep their defaults.",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    caption = (
        "A metric that always prefers finer partitions has no limit either, so read this beside its bias on one graph."
    )
    table = by_metric(result.verdicts, lambda row: row["setting"].capitalize(), _cell, caption)
    smallest = min(p.clique_sizes)
    pictures = Pictures(
        [_picture(result, row) for row in select(result.verdicts, clique_size=smallest)],
        f"Cliques of {smallest}. The dotted line marks the shortest ring on which pairs win.",
    )
    return [Section(CURVES.title, [pictures]), Section("Where pairs start to win", [table])]


def _cell(row: LimitVerdict) -> Cell:
    merges = f"pairs win from {row['limit']:,} cliques" if row["limit"] and row["verdict"] != "always_merges" else ""
    return lines(QUESTION.badge(row["verdict"]), merges, f"tie at {row['tie']:,}" if row["tie"] else "")


def _picture(result: Result, row: LimitVerdict) -> Picture:
    limit = row["limit"] if row["verdict"] == "limit" else None
    longest_shown = 8 * limit if limit else 256
    points = select(result.tables["resolution_curves"], metric=row["metric"], clique_size=row["clique_size"])
    shown = [each for each in points if each["length"] <= longest_shown]
    drawing = CURVES.drawing(shown, {f"{limit:,}": limit} if limit else {})
    return Picture(drawing, with_direction(result, row["metric"]), QUESTION.words(row["verdict"]), row["metric"])


STUDY = Study(
    name="resolution-limit",
    title="The resolution limit on rings of cliques",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"clique_sizes": (3, 5), "scan_to": 8, "max_cliques": 1024},
    audit={"clique_sizes": (3, 5), "scan_to": 32, "max_cliques": 128},
    quick_audit={"max_cliques": 32},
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
