"""On one graph with two nested partitions, does a score follow the level that is really there?"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from cbval.report.text import listing, number
from cbval.stats.levels import EDGE, SHIFT_MARGIN, Choice, Shift
from cbval.studies.multi_level.experiment import Parameters, Tables, TippingPoint, preference_words, run
from cbval.studies.multi_level.page import BY_COMMUNITIES, CURVES, Result, model_words, sections
from cbval.studies.pages import shared_error_rate, steps
from cbval.studies.questions import Answer, Claim, Question, select
from cbval.studies.study import Study

QUESTION: Question[Choice] = Question(
    key="same_graph",
    text="Coarse against fine, on one graph",
    where={"question": "same_graph"},
    looks={
        "follows": ("✓", "follows the real level", "good"),
        "indifferent": ("=", "prefers neither level", "bad"),
        "favours_fewer": ("▼", "favours fewer", "bad"),
        "favours_more": ("▲", "favours more", "bad"),
        "non_monotone": ("∩", "reverses the levels", "bad"),
    },
    audit="bias.same_graph",
    main=True,
    topic="Verdicts",
    heading="On one graph",
    caption="On one graph: of two nested partitions, does it prefer the one that is real? ◆ marks a verdict that "
    "depends on the model or on the number of communities. Parameters, such as a resolution, keep their defaults.",
)
SHIFT: Question[Shift] = Question(
    key="tipping_point_shift",
    text="Tipping point, as communities are added",
    where={"question": "tipping_point_shift"},
    looks={
        "steady": ("✓", "steady", "good"),
        "towards_fewer": ("▼", "leans coarser", "bad"),
        "towards_more": ("▲", "leans finer", "bad"),
        "no_tipping_point": ("–", "no tipping point", "plain"),
    },
    audit="behaviour.tipping_point_shift",
    topic="Verdicts",
    heading="With more communities",
    caption="With more communities: does that choice move when the graph gains unrelated communities?",
)
_PAPER_CROSSES = ("modularity", "density_ratio", "local_density_ratio")
_PAPER_OTHERS = (
    "coverage", "internal_density", "edges_inside", "average_degree", "fomd", "tpr", "expansion", "cut_ratio",
    "conductance", "normalized_cut", "max_odf", "average_odf", "flake_odf",
)  # fmt: skip


def explain(answer: Answer, rows: Sequence[Any]) -> None:
    """``tipping_point`` is that of the first model, which is the paper's block model by default."""
    if answer.question == SHIFT.key:
        answer.detail = rows[0]["note"]
        return
    tips = [row["estimate"] for row in rows if row["winner"] == "crosses"]
    answer.figures["tipping_point"] = None if math.isnan(rows[0]["estimate"]) else rows[0]["estimate"]
    answer.figures["lowest_tipping_point"] = min(tips, default=None)
    answer.figures["highest_tipping_point"] = max(tips, default=None)
    verdicts = dict.fromkeys(row["verdict"] for row in rows)
    details = [_where(verdict, rows) for verdict in verdicts] if len(verdicts) > 1 else []
    if tips:
        details.append(f"tips at λ = {min(tips):.2f}" + (f" to {max(tips):.2f}" if len(tips) > 1 else ""))
    answer.detail = "; ".join(details)


def _where(verdict: str, rows: Sequence[Any]) -> str:
    alike = select(rows, verdict=verdict)
    if any(row["communities"] == rows[0]["communities"] for row in alike):
        return f"{QUESTION.words(verdict)} in {len(alike)} of {len(rows)} settings"
    return f"{QUESTION.words(verdict)} with {listing(str(row['communities']) for row in alike)} communities"


def claims(tables: Tables) -> list[Claim]:
    def rows_of(*names: str, **where: str) -> list[TippingPoint]:
        return [row for name in names for row in select(tables["tipping_points"], metric=name, **where)]

    def tips(text: str, metric: str, low: float, high: float) -> Claim:
        rows = rows_of(metric, model="sbm")
        agrees = [None if row["winner"] == "unclear" else row["low"] <= high and row["high"] >= low for row in rows]
        return Claim.judged(text, [preference_words(row) for row in rows], agrees)

    def crosses(text: str, names: tuple[str, ...], expected: bool) -> Claim:
        rows = rows_of(*names)
        agrees = [None if row["winner"] == "unclear" else (row["winner"] == "crosses") == expected for row in rows]
        exceptions = [
            f"{row['metric']}, {model_words(row)}: {preference_words(row)}"
            for row, agreed in zip(rows, agrees, strict=True)
            if agreed is False
        ]
        count = (
            f"true in {agrees.count(True)} of {len(rows)} pairs of metric and model; undecided in {agrees.count(None)}"
        )
        return Claim.judged(text, [count, *exceptions] if rows else [], agrees)

    def tips_sooner(first: TippingPoint, second: TippingPoint) -> bool | None:
        if first["high"] < second["low"]:
            return True
        return False if first["low"] > second["high"] else None

    pairs = list(zip(rows_of("modularity"), rows_of("density_ratio"), strict=False))
    return [
        crosses("Modularity and the density ratio follow the level that is real.", _PAPER_CROSSES, True),
        crosses("The paper's other metrics never change their preference.", _PAPER_OTHERS, False),
        tips("In the block model, modularity tips at about 0.15 (read as 0.125 to 0.175).", "modularity", 0.125, 0.175),
        tips("The density ratio tips a little above 0.20 (read as 0.20 to 0.25).", "density_ratio", 0.2, 0.25),
        Claim.judged(
            "Modularity leans further towards coarse partitions than the density ratio.",
            [f"{model_words(a)}: {number(a['estimate'])} against {number(b['estimate'])}" for a, b in pairs],
            [tips_sooner(a, b) for a, b in pairs],
        ),
    ]


def summary(p: Parameters, result: Result) -> str:
    following = result.having(QUESTION.key, "follows")
    found = (
        "Each graph has fine communities nested in coarse ones. At λ = 0 only the fine level is real, and at λ = 1 "
        f"only the coarse one. {len(following)} of {len(result.metrics)} metrics follow the real level in every "
        f"setting: {listing(following)}."
    )
    if result.answered(SHIFT.key):
        steady = listing(result.having(SHIFT.key, "steady"))
        found += f" The point of change is shown to stay put, as unrelated communities are added, for: {steady}."
    return found


def tested(p: Parameters) -> str:
    ranges = []
    if "sbm" in p.models:
        counts = steps([p.communities, *p.community_counts])
        ranges.append(f"block models of {counts} communities, each of {p.splits} blocks of {p.block_size}")
    if set(p.models) - {"sbm"}:
        ranges.append(f"attachment graphs of {p.communities} communities on {steps(p.attachment_sizes)} vertices")
    return f"the two planted levels of unweighted {', and '.join(ranges)}, at densities {p.inside:g} / {p.between:g}"


def method(p: Parameters, result: Result) -> list[str]:
    again = (
        f" The block model is run again with {listing(map(str, p.community_counts))} coarse communities, at every "
        f"tenth of λ and {EDGE:g} from each end."
    )
    return [
        f"There are {p.communities} coarse communities of {p.splits} fine ones. The probability, or affinity, "
        f"is {p.inside:g} inside a fine community, {p.between:g} between coarse ones, and a share λ of the "
        f"way from the second to the first between fine communities of one coarse one. Attachment adds {p.m} "
        f"edges per vertex. λ takes {p.steps} values.{again if 'sbm' in p.models else ''}",
        "Both levels are scored on the same graph, and only their difference counts. The graph is the unit of "
        "resampling. One on which either score is not finite is dropped from the means, but not from the count of "
        "wins.",
        f"A level clearly wins when it is shown to win on over {NormalDist().cdf(p.margin):.0%} of the graphs, or to "
        f"lead by over {p.margin:g} standard deviations of the difference while it wins on that many.",
        "A metric tips when the fine level wins significantly at λ = 0 and the coarse one at λ = 1. Curves that "
        "only meet at an end do not cross. The tipping point is the root of a quadratic through the five nearest "
        f"mean differences, and its interval comes from {p.resamples:,} resamples. If most graphs change sides at "
        "another λ, a verdict must hold for that too.",
        "A metric follows the real level when each level clearly wins where it alone is real, and the tipping point is "
        f"shown to keep {EDGE:g} from both ends. That does not say that it tips at the right place: between the ends "
        "both levels are real. It favours a level that clearly wins somewhere, and that either never clearly loses or "
        f"wins everywhere but within {EDGE:g} of the far end. It prefers neither when both are shown not to clearly "
        "win at either end, and reverses them when the coarse level clearly wins at a lower λ than the fine one does.",
        f"The tipping point leans coarser or finer when it is shown to move by over {SHIFT_MARGIN:g} as communities "
        "are added, and is steady when every move is shown to be smaller.",
        shared_error_rate(p.alpha, len(result.verdicts)),
    ]


STUDY = Study(
    name="multi-level",
    title="Preference between two levels of one graph",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={
        "graphs": 40,
        "attachment_graphs": 12,
        "attachment_sizes": (300,),
        "steps": 11,
        "resamples": 200,
        "community_counts": (2, 16),
        "count_graphs": 12,
    },
    audit={
        "graphs": 50,
        "attachment_graphs": 15,
        "attachment_sizes": (300,),
        "count_graphs": 8,
    },
    quick_audit={"models": ("sbm",), "graphs": 20},
    run=run,
    tables=Tables,
    questions=[QUESTION, SHIFT],
    explain=explain,
    claims=claims,
    tested=tested,
    summary=summary,
    method=method,
    plots=[BY_COMMUNITIES, CURVES],
    sections=sections,
)
