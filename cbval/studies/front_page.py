"""The front page: the stored advice, a picture and a scorecard of the answers, with links to the evidence."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cbval.metrics import GRAPHS
from cbval.report.blocks import Block, Bullets, Details, Page, Picture, Pictures, Section, Table, provenance
from cbval.report.charts import sign_grid
from cbval.report.text import (
    Cell,
    Text,
    breakable,
    joined,
    lines,
    link,
    listing,
    outcome,
    sentence,
    small,
    stacked,
    strong,
)
from cbval.studies.advice import Advice, Conclusions
from cbval.studies.pages import protocol_words, rests_on
from cbval.studies.questions import Answer, Look, Question
from cbval.studies.result import AnyResult

_MOST_FINDINGS = 4


@dataclass
class _Entry:
    """An answer, and the verdict rows behind it, each with the address of its evidence."""

    question: Question[Any]
    answer: Answer
    settings: list[tuple[Mapping[str, Any], str]] = field(default_factory=list)


#: Entries by topic, by family of metrics, and by question and metric.
_Topics = dict[str, dict[str, dict[tuple[str, str], _Entry]]]


def front_page(results: Sequence[AnyResult], conclusions: Conclusions) -> Page:
    """The advice, one picture, and then the scorecard, of any set of studies. What has no evidence is left out."""
    counted = [result for result in results if result.name in conclusions.studies]
    topics = _topics(counted, conclusions)
    entries = [entry for families in topics.values() for each in families.values() for entry in each.values()]
    graph_entries = [entry for families in topics.values() for entry in families.get(GRAPHS.name, {}).values()]
    sections = [
        Section("", _at_a_glance(graph_entries)),
        _advice(conclusions.advice, entries),
        _scorecard(topics),
        _disagreements(results),
        _overview(results, conclusions),
    ]
    advised = {name for each in conclusions.advice for name in each.best}
    headlines: list[Cell] = [_headline(each, advised) for each in conclusions.headlines]
    said = headlines or ["The tables give each verdict, and link to its evidence."]
    scope = sentence(
        "Each holds for {}, and is no guarantee for your graph. Cite as {}.",
        link("the graphs that were tested", "#advice" if conclusions.advice else "#studies"),
        protocol_words(counted),
    )
    lead = lines(stacked([*map(strong, _warnings(results)), *said]), scope if counted else "")
    return Page("Which metric should I use?", lead, [each for each in sections if each.blocks], _foot(results))


def _headline(text: str, advised: Collection[str]) -> Text:
    """The first sentence with the advised names in bold, and any others in smaller type."""
    first, stop, rest = text.partition(". ")
    words = (first + stop.strip()).split(" ")
    head = joined(strong(word) if word.strip(".,:") in advised else word for word in words)
    return joined([head, small(rest)]) if rest else head


def _topics(results: Sequence[AnyResult], conclusions: Conclusions) -> _Topics:
    answers = {(each.question, each.metric): each for each in conclusions.answers}
    topics: _Topics = {}
    for result in results:
        for question in filter(lambda each: each.topic, result.questions):
            for metric in result.answered(question.key):
                entries = topics.setdefault(question.topic, {}).setdefault(result.metrics[metric]["family"], {})
                entry = entries.setdefault((question.key, metric), _Entry(question, answers[question.key, metric]))
                address = f"{result.name}.html#{metric}{question.anchor}"
                entry.settings += [(row, address) for row in result.settings(question, metric)]
    return topics


def _at_a_glance(entries: Sequence[_Entry]) -> list[Block]:
    """The main questions against the metrics, which are in the order of their regrets or verdicts, row by row."""
    main = [each for each in entries if each.question.main and each.answer.verdict != "not_judged"]
    if not main:
        return []
    looks: dict[str, dict[str, Look]] = {}
    standing: dict[str, list[float]] = {}
    for each in main:
        look, question = each.question.look(each.answer.verdict), each.question
        row = f"{question.heading}: {question.qualifier}" if question.qualifier else question.heading
        looks.setdefault(row, {})[each.answer.metric] = look
        regret = each.answer.figures.get("regret")
        standing.setdefault(each.answer.metric, []).append(float(look[2] != "good") if regret is None else regret)
    meanings: dict[str, dict[str, None]] = {}
    for sign, words, _ in (look for row in looks.values() for look in row.values()):
        meanings.setdefault(sign, {})[words] = None
    legend = "; ".join(f"{sign}\N{NO-BREAK SPACE}{', '.join(words)}" for sign, words in meanings.items())
    drawing = sign_grid(looks, sorted(standing, key=standing.__getitem__))
    picture = Picture(drawing, "The metrics against the main questions", legend)
    return [Pictures([picture], wide=True, name="verdicts", scrolls=True)]


def _scorecard(topics: _Topics) -> Section:
    """Each topic folds away, with a table for each family of metrics and the range of each question."""
    folded = []
    for topic, families in topics.items():
        tables = [block for each in families.values() for block in _table(list(each.values()))]
        entries = [entry for each in families.values() for entry in each.values()]
        folded.append(Details(topic, [*tables, Bullets(_ranges(entries))]))
    return Section("Every verdict", folded, "verdicts")


def _ranges(entries: Iterable[_Entry]) -> list[Text]:
    """What each column was tested on, with a link to the evidence."""
    ranges: dict[str, dict[str, str]] = {}
    for each in entries:
        if each.answer.tested:
            _, address = each.settings[0]
            ranges.setdefault(each.answer.tested, {})[each.question.heading] = address.partition("#")[0]
    return [
        sentence("{}: tested on {}.", joined([link(*each) for each in headings.items()], ", "), tested)
        for tested, headings in ranges.items()
    ]


def _table(entries: Sequence[_Entry]) -> list[Block]:
    cells: dict[str, dict[str, list[Text]]] = {}
    for entry in entries:
        cells.setdefault(entry.answer.metric, {}).setdefault(entry.question.heading, []).append(_cell(entry))
    headings = list(dict.fromkeys(entry.question.heading for entry in entries))
    rows: list[list[Cell]] = [
        [breakable(name), *(_together(own[heading]) if heading in own else None for heading in headings)]
        for name, own in cells.items()
    ]
    caption = " ".join(dict.fromkeys(entry.question.caption for entry in entries if entry.question.caption))
    every: list[list[Cell]] = [
        [breakable(name), link(row["setting"], address), entry.question.badge(row["verdict"]), rests_on(row)]
        for name in cells
        for entry in entries
        if entry.answer.metric == name and _is_itemised(entry)
        for row, address in entry.settings
    ]
    details = Details("Every setting", [Table(["Metric", "Setting", "Verdict", "Effect or preference"], every)])
    return [Table(["Metric", *headings], rows, caption), *([details] if every else [])]


def _together(cells: Sequence[Text]) -> Text:
    """Bare badges share a line."""
    return joined(cells) if all(each.style == "link" for each in cells) else stacked(cells)


def _is_itemised(entry: _Entry) -> bool:
    return entry.question.main and all(rests_on(row) for row, _ in entry.settings)


def _cell(entry: _Entry) -> Text:
    question, answer = entry.question, entry.answer
    _, address = entry.settings[0]
    head = link(question.badge(answer.verdict), address)
    if question.qualifier:
        head = joined([head, small(question.qualifier)])
    notes = _by_verdict(entry) if _is_itemised(entry) else [answer.detail]
    return lines(head, *notes) if any(notes) else head


def _by_verdict(entry: _Entry) -> list[Cell]:
    """A line per verdict: how many settings gave it, and the figure from the first."""
    found: list[Cell] = []
    total = len(entry.settings)
    for verdict in dict.fromkeys(row["verdict"] for row, _ in entry.settings):
        alike = [(row, address) for row, address in entry.settings if row["verdict"] == verdict]
        sign, words, _ = entry.question.look(verdict)
        every = "1 setting" if total == 1 else f"{total} settings"
        where = every if len(alike) == total else f"{sign} {words} in {len(alike)} of {total}"
        row, address = alike[0]
        found.append(sentence("{}: {}", link(where, address), rests_on(row)))
    return found


def _advice(advice: Sequence[Advice], entries: Sequence[_Entry]) -> Section:
    rows = [[lines(each.task, f"Must {listing(each.requirements)}."), _recommended(each)] for each in advice]
    caption = "The metrics in bold were shown to meet every requirement, at their default parameters."
    keys = {key for each in advice for key in each.questions}
    ranges = _ranges(entry for entry in entries if entry.question.key in keys)
    blocks: list[Block] = [Table(["Task", "Use"], rows, caption, name="advice")]
    if ranges:
        blocks.append(Details("The graphs that were tested", [Bullets(ranges)], unfolded=True))
    return Section("What the advice rests on", blocks if rows else [], "advice")


def _recommended(advice: Advice) -> Text:
    head = strong(listing(advice.best)) if advice.best else "None was shown to meet them all."
    near = [
        f"{words}, but meeting the rest: {listing(name for name, missed in advice.near.items() if missed == words)}."
        for words in dict.fromkeys(advice.near.values())
    ]
    untested = f"This run did not test whether they {listing(advice.untested)}." if advice.untested else ""
    return lines(head, *advice.evidence, *advice.cautions, *near, untested)


def _disagreements(results: Sequence[AnyResult]) -> Section:
    claims = [(result.name, claim) for result in results for claim in result.claims]
    rows = []
    for name, claim in claims:
        if claim.holds is False:
            more = f"and {len(claim.found) - _MOST_FINDINGS} more" if len(claim.found) > _MOST_FINDINGS else ""
            source = link(f"source and details: {name}", f"{name}.html#claims")
            rows.append([lines(claim.text, source), lines(stacked(claim.found[:_MOST_FINDINGS]), more)])
    count = f"This run differs from {len(rows) or 'none'} of the {len(claims)} published claims that it tested."
    blocks: list[Block] = [Details(count, [Table(["Claim", "Measured"], rows)]) if rows else count]
    return Section("Where we differ from the sources", blocks if claims else [], "claims")


def _overview(results: Sequence[AnyResult], conclusions: Conclusions) -> Section:
    rows: list[list[Cell]] = []
    for each in results:
        count = f"{sum(check['passed'] for check in each.checks)} of {len(each.checks)} passed"
        checks = link(outcome(each.passed, count, count), f"{each.name}.html#checks") if each.checks else "none"
        left_out = "" if each.name in conclusions.studies else "An earlier protocol: left out of the tables above."
        title = lines(link(each.title, f"{each.name}.html"), each.name, left_out)
        rows.append([title, "quick" if each.quick else "full", checks])
    return Section("Studies", [Table(["Study", "Size", "Checks of cbval itself"], rows)], "studies")


def _warnings(results: Sequence[AnyResult]) -> list[str]:
    warnings = []
    if failed := [result.name for result in results if not result.passed]:
        warnings.append(f"A check of cbval itself failed in {listing(failed)}: do not rely on it.")
    if quick := [result.name for result in results if result.quick]:
        warnings.append(f"A quick run{'' if len(quick) == len(results) else ' of ' + listing(quick)}: do not cite it.")
    return warnings


def _foot(results: Sequence[AnyResult]) -> list[str | Text]:
    """Studies that were run alike share one command."""
    alike: dict[tuple[str, str], list[AnyResult]] = {}
    for each in results:
        options = each.command.removeprefix(f"cbval validate {each.name}")
        alike.setdefault((options, str(each.versions)), []).append(each)
    foot = []
    for (options, _), group in alike.items():
        foot += provenance(f"cbval validate {' '.join(each.name for each in group)}{options}", group[0].versions)
    return list(dict.fromkeys(foot))
