"""The page of an audit: the user's metric first, and built-in ones beside it."""

from collections.abc import Sequence
from dataclasses import replace

from cbval.auditing.result import PROPERTIES, QUICK_CAUTION, Asked, Audit
from cbval.report.blocks import KEY_FIGURE, Block, Bullets, Code, Details, Page, Pictures, Section, Table, provenance
from cbval.report.text import Cell, Text, lines, link, listing, sentence, stacked, strong
from cbval.studies import properties
from cbval.studies.pages import protocol_words
from cbval.studies.result import AnyResult
from cbval.verify.properties.outcome import counterexample_blocks


def audit_page(audit: Audit, *, metrics: Sequence[str], linked: bool) -> Page:
    """The tables have a column for each of ``metrics``. If ``linked``, the studies' own pages lie beside this one."""
    run = audit.studies[PROPERTIES]
    evidence = [_evidence(result, audit.metric.name, linked) for result in audit.studies.values() if result is not run]
    sections = [
        Section("Bias and behaviour", [_verdicts(audit, metrics, linked)] if audit.asked else []),
        Section("Tested on", [_ranges(audit)], "tested"),
        *_properties(audit, metrics),
        Section("Evidence", evidence),
    ]
    foot = provenance(run.command, run.versions, run.seed)
    page = Page(f"Audit of {audit.metric.name}", _lead(audit), [each for each in sections if each.blocks], foot)
    return page.with_key_figure()


def _lead(audit: Audit) -> Text:
    metric = audit.metric
    direction = "higher" if metric.higher_is_better else "lower"
    caution = f" {QUICK_CAUTION}" if audit.studies[PROPERTIES].quick else ""
    found: list[Cell] = [
        f"{metric.name} is read as a {metric.kind} metric, {metric.formula}; {direction} is better.{caution}"
    ]
    if audit.scored:
        main: dict[str, Asked] = {}
        for each in audit.asked:
            if each.question.main:
                main.setdefault(each.question.heading, each)
        for each in main.values() or audit.asked:
            answer = each.result.answered(each.question.key)[metric.name]
            found.append(sentence("{}: {}.", each.question.text, each.question.badge(answer.verdict)))
        claims = metric.family.properties
        broken = [
            each.property for each in audit.outcomes if each.verdict == "fails" and claims[each.property].desirable
        ]
        found.append(
            f"It breaks {listing(broken)}." if broken else "No counterexample to a desirable property was found."
        )
    else:
        found.append("It gave no defined score for any input, so nothing else could be tested.")
    if audit.failed_checks:
        found.append(f"These checks of cbval itself FAILED: {listing(each['name'] for each in audit.failed_checks)}.")
    protocol = protocol_words(audit.studies.values())
    return lines(stacked(found), f"Each verdict holds only for the range on which it was tested. This is {protocol}.")


def _verdicts(audit: Audit, metrics: Sequence[str], linked: bool) -> Table:
    def row(asked: Asked) -> list[Cell]:
        question, answers = asked.question, asked.result.answered(asked.question.key)
        head = link(question.text, f"{asked.result.name}.html") if linked else question.text
        return [head, *(lines(question.badge(answers[name].verdict), answers[name].detail) for name in metrics)]

    caption = "Inconclusive means that this run showed neither a bias nor its absence. More graphs can settle it."
    return Table(["Question", *metrics], [row(each) for each in audit.asked], caption, name="verdicts")


def _ranges(audit: Audit) -> Bullets:
    questions: dict[str, list[str]] = {}
    for each in audit.asked:
        questions.setdefault(each.result.tested, []).append(each.question.text)
    questions[audit.studies[PROPERTIES].tested] = ["Properties"]
    return Bullets([sentence("{}: {}.", strong("; ".join(own)), tested) for tested, own in questions.items() if tested])


def _properties(audit: Audit, metrics: Sequence[str]) -> list[Section]:
    run, family = audit.studies[PROPERTIES], audit.metric.family
    # Of a metric with no score, only the first property says anything: that it returns no number.
    own = audit.outcomes if audit.scored else audit.outcomes[:1]
    anchors: properties.Anchors = {}
    drawn = [block for block in counterexample_blocks(own, anchors) if isinstance(block, Pictures)]
    columns, claims = properties.by_property(properties.outcomes_by_family(run)[family]), family.properties
    rows: list[list[Cell]] = [
        [
            lines(name, "" if claims[name].desirable else "a bias, not a virtue"),
            *(
                properties.cell(each, claims[name].desirable, anchors)
                for each in columns[name]
                if each.metric in metrics
            ),
        ]
        for name in (each.property for each in own)
    ]
    table = Table(["Property", *metrics], rows, "A search that finds nothing is no proof.", name="properties")
    statements = Details(
        "What each property says", [Bullets([properties.statement(family, each.property) for each in own])]
    )
    typed = [
        "\n    ".join([f"{each.property}: {each.summary()}", *each.evidence()])
        for each in own
        if each.holds() is not True and each.evidence()
    ]
    counterexamples: list[Block] = [replace(each, caption=properties.legend(family)) for each in drawn]
    if typed:
        counterexamples.append(Code("\n".join(typed)))
    return [Section("Properties", [table, statements]), Section("Counterexamples", counterexamples)]


def _evidence(result: AnyResult, metric: str, linked: bool) -> Details:
    """A study's pictures, or else its first table. Anchors are dropped, since every study uses the same ones."""
    page = result.describe()
    blocks = [block for section in page.sections for block in section.blocks]
    shown: list[Block] = [
        replace(block, pictures=[replace(picture, anchor="") for picture in block.pictures], name=result.name)
        for block in blocks
        if isinstance(block, Pictures) and block.name != KEY_FIGURE
    ]
    shown.sort(key=lambda block: _only_of_others(block, result, metric))
    if not shown:
        shown.append(next(block for block in page.blocks() if isinstance(block, Table)))
    more = [link("The full study, with its method.", f"{result.name}.html")] if linked else []
    return Details(result.title, [page.lead, *shown, page.foot[-1], *more])


def _only_of_others(block: Block, result: AnyResult, metric: str) -> bool:
    """Whether a figure has a panel for some metrics, and none for the user's."""
    titles = [str(each.title) for each in block.pictures] if isinstance(block, Pictures) else []
    pictured = {name for name in result.metrics if any(title.startswith(name) for title in titles)}
    return bool(pictured) and metric not in pictured
