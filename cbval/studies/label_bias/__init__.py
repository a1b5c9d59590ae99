"""How do comparison metrics move as a labeling goes from far too few clusters to far too many?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from cbval.metrics import COVERS, LABELS
from cbval.report.blocks import Block, Details, Section, Table
from cbval.report.text import Cell, lines, link, listing, number, outcome, stacked
from cbval.stats.ties import tied
from cbval.studies.drift import effect_lines
from cbval.studies.label_bias.covers import Shortcut
from cbval.studies.label_bias.exact_cases import WORKED_METRICS, WorkedCase
from cbval.studies.label_bias.experiment import TRENDS, LabelVerdict, Parameters, Response, Tables, TrendRow, run, tests
from cbval.studies.pages import pictures, steps
from cbval.studies.plots import Plot
from cbval.studies.questions import BIAS, Claim, Look, Question, select
from cbval.studies.result import StudyResult
from cbval.studies.study import Study

Result = StudyResult[Tables, LabelVerdict]

_NOTES = "the course notes Evaluating Clustering Performance, which follow teaching material from QUT"

MERGES: Question[Response] = Question(
    key="merges",
    text="As true classes are merged",
    where={"question": "merges"},
    looks={
        **cast(dict[Response, Look], BIAS),
        "penalises": ("✓", "penalises", "good"),
        "ignores": ("=", "ignores", "mixed"),
        "rewards": ("✗", "rewards", "bad"),
    },
    audit="behaviour.merges",
)
SPLITS = replace(
    MERGES, key="splits", text="As true classes are split", where={"question": "splits"}, audit="behaviour.splits"
)
CHANCE = Question(
    key="chance",
    text="Drift with the number of clusters, by chance",
    where={"question": "chance"},
    looks=BIAS,
    audit="bias.cluster_count",
    topic="Comparison indices",
    heading="Unrelated labels",
    caption="These compare a clustering with known labels. Does the score drift with the number of clusters when the "
    "labels are unrelated to the truth, and does it favour too few or too many when they are partly right?",
)
NOISE = replace(
    CHANCE,
    key="noise",
    text="Too few against too many clusters, under noise",
    where={"question": "noise"},
    audit="bias.same_graph",
    heading="Noisy labels",
)
BALANCED, UNBALANCED = (
    Plot(
        title=f"The {truth} truth",
        caption=f"The {truth} truth. Solid lines are by chance, dashed ones without noise, and dash-dotted ones with "
        "it. They join means, and bands are one standard deviation.",
        table="label_curves",
        where={"truth": truth},
        by=["trend"],
        xlabel="clusters",
        log="x",
        labels={"merges": "no noise", "splits": "no noise", "noisy merges": "noise", "noisy splits": "noise"},
        legends=False,
        anchor=anchor,
    )
    for truth, anchor in (("balanced", ""), ("unbalanced", None))
)


def claims(tables: Tables) -> list[Claim]:
    def claim(text: str, metrics: Sequence[str], trend: str, expected: Response) -> Claim:
        rows = [row for name in metrics for row in select(tables["label_trends"], metric=name, trend=trend)]
        found = [f"{row['metric']}, {row['truth']}: {MERGES.words(row['response'])} {trend}" for row in rows]
        agreements = [None if row["response"] == "inconclusive" else row["response"] == expected for row in rows]
        return Claim.judged(text, found, agreements, _NOTES)

    def same(text: str, overlap: str, entropy: str) -> Claim:
        cases = {row["case"]: _scores(row) for row in tables["label_worked_cases"][:1]}
        found = [f"{case}: {overlap} {own[overlap]:.4f}, {entropy} {own[entropy]:.4f}" for case, own in cases.items()]
        return Claim.judged(text, found, [bool(tied(own[overlap], own[entropy])) for own in cases.values()], _NOTES)

    pure, complete = ("purity", "homogeneity"), ("inverse_purity", "completeness")
    return [
        claim("Purity falls with too few clusters.", pure, "noisy merges", "penalises"),
        claim("Purity rises with too many.", pure, "noisy splits", "rewards"),
        claim("Completeness rises with too few clusters.", complete, "noisy merges", "rewards"),
        claim("Completeness falls with too many.", complete, "noisy splits", "penalises"),
        same("The share of a cluster's largest class is computed as homogeneity.", *pure),
        same("The share of a class's largest cluster is computed as entropic completeness.", *complete),
        same("The harmonic mean of those shares is the V-measure.", "purity_f_measure", "v_measure"),
    ]


def summary(p: Parameters, result: Result) -> str:
    baselines, trends = result.tables["label_baselines"], result.tables["label_trends"]
    constant = [row["metric"] for row in select(baselines, constant=True)]
    undecided = [row["metric"] for row in select(baselines, constant=None)]
    lenient = {row["metric"] for row in trends if row["trend"] != "chance" and row["response"] != "penalises"}
    return (
        f"A truth of {p.classes} classes on {p.n:,} items is compared with labelings of {min(p.clusters)} to "
        f"{max(p.clusters)} clusters. Unrelated labels get a constant score from {len(constant)} of "
        f"{len(baselines)} metrics: {listing(constant)}. "
        + (f"That is not decided for {listing(undecided)}. " if undecided else "")
        + f"Too few and too many clusters are penalised in every setting by {len(baselines) - len(lenient)} of "
        f"{len(baselines)}."
    )


def tested(p: Parameters) -> str:
    return (
        f"a balanced and an unbalanced truth of {p.classes} classes on {p.n:,} items, against labelings of "
        f"{steps(p.levels)} clusters, or covers of {steps(p.levels_for(COVERS))}"
    )


def method(p: Parameters, result: Result) -> list[str]:
    families = Counter(facts["family"] for facts in result.metrics.values())
    sharing = [
        f"the {tests(each, families[each.name])} tests of {each.subject}"
        for each in (LABELS, COVERS)
        if families[each.name]
    ]
    of_covers = (
        f"For the indices of covers, {p.overlap:.0%} of the items are also in a second community, in the truth and by "
        "chance. Merges and splits act on communities, and noise shuffles items with all their memberships. There are "
        f"{p.covers:,} covers for each of {listing(map(str, p.levels_for(COVERS)))} communities. An index whose "
        f"baseline those leave undecided is judged on {p.chance_covers:,} fresh ones, so every test counts twice."
    )
    return [
        "The balanced truth has classes of equal size. In the unbalanced one, sizes fall as rank to the power "
        f"{p.imbalance:g}.",
        "Merges join whole classes at random, and splits cut classes at random. Noise then shuffles the labels of "
        f"{p.noise:.0%} of the items. Chance deals all items at random into clusters of equal size.",
        f"The labeling is the unit of analysis. For each truth and number of clusters there are {p.labelings:,} "
        f"without noise, {p.labelings:,} with it and {p.chance_labelings:,} by chance. A score that is not "
        "finite is dropped and counted.",
        "Trends are judged as those of the graph metrics are. A move counts when it is shown to exceed "
        f"{p.margin:g} standard deviations of the score between like labelings, and a curve is flat when an "
        "equivalence test puts every move inside that margin. A score ignores merges or splits when its curve is flat.",
        "A baseline is constant when the score by chance is flat in the number of clusters for both truths, and does "
        "not differ between them.",
        *([of_covers] if families[COVERS.name] else []),
        f"An error rate of {p.alpha:g} is shared among {', and again among '.join(sharing)} (Bonferroni).",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    trends, marks = result.tables["label_trends"], {"": p.classes}
    curves: list[Block] = [
        "The vertical line is the true number of classes.",
        pictures(result, BALANCED, marks),
        Details(UNBALANCED.title, [pictures(result, UNBALANCED, marks)]),
    ]
    return [
        Section("Verdicts", [_verdict_table(result.tables)]),
        Section("Purity is not homogeneity", _worked_cases(result.tables["label_worked_cases"]), "worked"),
        Section(
            "Shortcuts to a high score on covers", _shortcuts(result.tables.get("cover_shortcuts", [])), "shortcuts"
        ),
        Section("Scores against the number of clusters", curves),
        Section("Effects", [Details(name.capitalize(), [_effects(select(trends, trend=name))]) for name in TRENDS]),
    ]


def _verdict_table(tables: Tables) -> Table:
    def responses(rows: Sequence[TrendRow]) -> Cell:
        if len({row["response"] for row in rows}) == 1:
            return MERGES.badge(rows[0]["response"])
        return stacked(lines(MERGES.badge(row["response"]), row["truth"]) for row in rows)

    rows: list[list[Cell]] = [
        [
            link(row["metric"], f"#{row['metric']}"),
            lines(outcome(row["constant"], "yes", "no"), f"{number(row['lowest'], 2)} to {number(row['highest'], 2)}"),
            *(responses(select(tables["label_trends"], metric=row["metric"], trend=name)) for name in TRENDS),
        ]
        for row in tables["label_baselines"]
    ]
    caption = (
        "Under the baseline is the range of the mean score of unrelated labels. Chance says which number of clusters "
        "such labels do best with. The other columns say what the score does as the labeling moves away from the true "
        "number of clusters. A verdict holds for the balanced and the unbalanced truth unless it names one."
    )
    return Table(["Metric", "Constant baseline", *(name.capitalize() for name in TRENDS)], rows, caption)


def _scores(case: WorkedCase) -> dict[str, float]:
    return {name: value for name, value in case.items() if isinstance(value, float)}


def _worked_cases(cases: Sequence[WorkedCase]) -> list[Block]:
    rows: list[list[Cell]] = [[lines(row["case"], row["table"]), *_scores(row).values()] for row in cases]
    text = (
        "Purity counts only each cluster's largest class. Homogeneity reads the whole mix of classes, and measures it "
        "against the mix in the truth. So purity does not see where a cluster's strays come from, and it gives credit "
        "for a dominant class that no clustering was needed to find. Inverse purity and completeness differ likewise."
    )
    caption = "Under each case is its table of counts: a class between slashes, and a number for each cluster."
    return [text, Table(["Case", *WORKED_METRICS], rows, caption)] if cases else []


def _shortcuts(found: Sequence[Shortcut]) -> list[Block]:
    rows: dict[str, list[Cell]] = {}
    for row in found:
        rows.setdefault(row["prediction"], [row["prediction"]]).append(row["score"])
    caption = "Single predictions against the balanced truth. The first three know nothing of it."
    metrics = dict.fromkeys(row["metric"] for row in found)
    return [Table(["Prediction", *metrics], list(rows.values()), caption, digits=2)] if found else []


def _effects(trends: Sequence[TrendRow]) -> Table:
    rows: list[list[Cell]] = [
        [row["metric"], row["truth"], MERGES.badge(row["response"]), lines(*effect_lines(row)), row["rows"]]
        for row in trends
    ]
    caption = (
        "The effect is the change in the score from the fewest clusters to the most, with its 95% interval. "
        "It is oriented: positive favours more clusters."
    )
    return Table(["Metric", "Truth", "Verdict", "Effect", "Labelings"], rows, caption)


STUDY = Study(
    name="label-bias",
    title="Bias of the metrics that compare labelings and covers",
    families=(LABELS, COVERS),
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"labelings": 6, "chance_labelings": 20, "covers": 5, "chance_covers": 5},
    audit={"clusters": (2, 4, 16, 64, 256), "labelings": 40, "chance_labelings": 500},
    run=run,
    tables=Tables,
    questions=[CHANCE, NOISE, MERGES, SPLITS],
    claims=claims,
    tested=tested,
    summary=summary,
    method=method,
    plots=[BALANCED, UNBALANCED],
    sections=sections,
)
