"""Which properties does each metric have?"""

from collections import Counter
from collections.abc import Mapping, Sequence

from cbval.metrics import FAMILIES, Family
from cbval.metrics.families import find_family
from cbval.report.blocks import Block, Bullets, Picture, Pictures, Section, Table
from cbval.report.charts import bars
from cbval.report.text import Cell, Text, anchored, badge, lines, link, listing, outcome, sentence, strong
from cbval.stats import ties
from cbval.studies.properties.experiment import Parameters, PropertyVerdict, Tables, run
from cbval.studies.questions import Question
from cbval.studies.result import StudyResult
from cbval.studies.study import Study
from cbval.verify.properties import Outcome
from cbval.verify.properties.evaluation import DIFFERENT
from cbval.verify.properties.outcome import Verdict, counterexample_blocks

Anchors = dict[tuple[str, str], str]

Result = StudyResult[Tables, PropertyVerdict]

#: The properties that the front page shows, for each metric whose family has them.
_AXIOMS = (
    "scale_invariance", "maximal_agreement", "symmetry", "distance", "monotonicity", "locality", "richness",
    "constant_baseline",
)  # fmt: skip


def _question(name: str) -> Question[Verdict]:
    words = name.replace("_", " ")
    return Question(
        key=name,
        text=words.capitalize(),
        where={"question": "property", "setting": name},
        looks={
            "holds": ("✓", words, "good"),
            "reached": ("✓", words, "good"),
            "fails": ("✗", words, "bad"),
            "not_reached": ("?", f"{words} not reached", "plain"),
            "untested": ("?", f"{words} untested", "plain"),
        },
        topic="Axioms and junk",
        heading="Axioms",
        caption="An axiom marked ✓ had no counterexample, which is not a proof; ✗ has one.",
    )


def summary(p: Parameters, result: Result) -> str:
    best = [_best(family, outcomes) for family, outcomes in outcomes_by_family(result).items()]
    return " ".join([*best, "A metric that passes can still be biased, or fooled by junk."])


def _best(family: Family, outcomes: Sequence[Outcome]) -> str:
    claims = family.properties
    wanted = [name for name in by_property(outcomes) if claims[name].desirable]
    missed = {each.metric: 0 for each in outcomes}
    for each in outcomes:
        moot = each.property == "bounds" and each.verdict == "untested"
        if each.property in wanted and not each.holds() and not moot:
            missed[each.metric] += 1
    fewest = min(missed.values())
    best, every = listing(name for name in missed if missed[name] == fewest), f"all {len(wanted)} desirable properties"
    if fewest:
        return f"No {family.name} metric passes {every}; {best} pass {len(wanted) - fewest}."
    return f"Of {len(missed)} {family.name} metrics, these pass {every}: {best}."


def tested(p: Parameters) -> str:
    return (
        f"small cases, listed from graphs of at most {p.max_vertices} vertices or labelings of at most {p.max_items} "
        f"items, and {p.examples:,} drawn ones for each property"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        f"Each property meets the stored counterexamples, then small cases in full, then {p.examples:,} drawn by "
        f"Hypothesis. The small cases start from every partition of every simple graph on up to {p.max_vertices} "
        f"vertices, from smaller graphs with a loop or a heavy edge, and from every pair of labelings of up to "
        f"{p.max_items} items. Locality and distance start one size lower. A search that finds nothing is no proof.",
        "A local metric is judged by its size-weighted mean, and its bounds cluster by cluster. Parameters, such as a "
        "resolution or a normaliser, keep their defaults.",
        "A case that needs an undefined score is skipped and not counted, except that an undefined score must stay "
        "undefined where two scores should be equal. Infinite scores are ordered like any others.",
        f"Scores differ beyond {DIFFERENT:g}, relative to the larger of 1 and their size, and tie within "
        f"{ties.RELATIVE:g} of their size. Every counterexample of a built-in metric is confirmed by its "
        "exact definition.",
        "The counterexample shown is the smallest found, with simple graphs first. It fails by a tie only if no case "
        "was found in which the order is reversed.",
        "The definitions are cbval's own. For published axioms, see van Laarhoven and Marchiori (2014) on graph "
        "metrics, and Gösgens, Tikhonov and Prokhorenkova (2021) on comparison metrics.",
    ]


def outcomes_by_family(result: Result) -> dict[Family, list[Outcome]]:
    families: dict[Family, list[Outcome]] = {}
    for row in result.tables["properties"]:
        families.setdefault(find_family(result.metrics[row["metric"]]["family"]), []).append(Outcome(**row))
    return families


def sections(p: Parameters, result: Result) -> list[Section]:
    matrices, drawings, tallies = [], [], []
    for family, outcomes in outcomes_by_family(result).items():
        tallies += _tally(family, outcomes)
        anchors: Anchors = {}
        blocks: list[Block] = []
        for name, column in by_property(outcomes).items():
            if drawn := counterexample_blocks(column, anchors):
                blocks += [statement(family, name), *drawn]
        drawings.append(
            Section(f"Counterexamples for {family.name} metrics", [legend(family), *blocks] if blocks else [])
        )
        matrix = _matrix(family, outcomes, anchors)
        if result.protocol == 1 and "richness" in by_property(outcomes):
            matrix.append("In this run, of protocol 1, richness also asked for one cluster and for singletons.")
        matrices.append(Section(f"{family.name.capitalize()} metrics", matrix))
    rows: list[list[Cell]] = [
        [row["identity"], outcome(not row["breaches"], "no counterexample", "FAILED"), row["values"]]
        for row in result.tables["identities"]
    ]
    identities = Table(["Identity", "Result", "Values compared"], rows, "Each is tested where both sides are defined.")
    overview = Section("Metrics that break each property", [Pictures(tallies, name="broken")] if tallies else [])
    return [overview, *matrices, *drawings, Section("Identities", [identities] if rows else [])]


def _tally(family: Family, outcomes: Sequence[Outcome]) -> list[Picture]:
    unwanted = {name for name, claim in family.properties.items() if not claim.desirable}
    broken = Counter(each.property for each in outcomes if each.verdict == "fails" and each.property not in unwanted)
    title = f"Of {len({each.metric for each in outcomes})} {family.name} metrics"
    return [Picture(bars(dict(broken.most_common()), width=3.6), title)] if broken else []


def by_property(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    columns: dict[str, list[Outcome]] = {}
    for each in outcomes:
        columns.setdefault(each.property, []).append(each)
    return columns


def legend(family: Family) -> str:
    return f"{family.case.legend} Scores follow the order of the drawings."


def statement(family: Family, name: str) -> Text:
    claim = family.properties[name]
    bias = "" if claim.desirable else " This is a bias, not a virtue."
    return sentence("{} {}{}", strong(f"{name}."), claim.statement, bias)


def cell(found: Outcome, desirable: bool, anchors: Mapping[tuple[str, str], str]) -> Text:
    """A sign and words. A property that describes a bias gets no tick and no cross."""
    if found.verdict == "holds":
        head = badge("✓", "no counterexample", "good") if desirable else badge("!", "no counterexample", "mixed")
        return lines(head, f"in {found.cases:,} cases", found.note)
    if found.counterexample:
        how = "fails by a tie" if found.counterexample["only_a_tie"] else "fails"
        size, case = found.counterexample["vertices"], found.trial()[0]
        where = f"on {size} {case.unit if size > 1 else case.singular}"
        anchor = anchors.get((found.metric, found.property))
        head = badge("✗", how, "bad") if desirable else badge("○", how, "plain")
        return lines(head, link(where, f"#{anchor}") if anchor else where)
    if found.verdict == "not_reached":
        return lines(badge("–", "not reached", "mixed"), f"in {found.cases:,} graphs")
    return lines(outcome(found.holds(), "reached", unknown="not tested"), found.note)


def _matrix(family: Family, outcomes: Sequence[Outcome], anchors: Anchors) -> list[Block]:
    """Properties that every metric keeps are listed below the table, so that it shows the differences."""
    claims, columns = family.properties, by_property(outcomes)
    shared = [name for name, column in columns.items() if all(each.verdict == "holds" for each in column)]
    shown = [name for name in columns if name not in shared]
    rows = [
        [
            anchored(row[0].metric, row[0].metric),
            *(cell(each, claims[each.property].desirable, anchors) for each in row if each.property in shown),
        ]
        for row in zip(*columns.values(), strict=True)
    ]
    notes = []
    for name, column in columns.items():
        fewest = min(each.cases for each in column)
        remark = f" Every metric: no counterexample in {fewest:,} cases or more." if name in shared else ""
        notes.append(sentence("{}{}", statement(family, name), remark))
    caption = f"No metric has a counterexample to {listing(shared)}." if shared else ""
    return [Table(["Metric", *(name.replace("_", " ") for name in shown)], rows, caption), Bullets(notes)]


STUDY = Study(
    name="properties",
    title="Properties of the metrics",
    families=FAMILIES.values(),
    axiomatic=True,
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"max_vertices": 4, "max_items": 4, "examples": 10},
    audit={"examples": 100},
    run=run,
    tables=Tables,
    questions=[_question(name) for name in _AXIOMS],
    tested=tested,
    summary=summary,
    method=method,
    sections=sections,
)
