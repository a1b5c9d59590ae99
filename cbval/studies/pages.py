"""A study's page, and the parts from which studies build their own. Only stored conclusions are shown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cbval.report.blocks import Block, Bullets, Details, Page, Picture, Pictures, Section, Table, provenance
from cbval.report.text import Cell, anchored, interval, joined, lines, link, listing, outcome, sentence, stacked, strong
from cbval.studies.plots import Plot
from cbval.studies.questions import Row
from cbval.studies.result import AnyResult
from cbval.studies.study import STUDY_NAMES, find_study

#: Longer tables are cut short on the general page. Their CSV files are whole.
_MOST_ROWS = 250
_MOST_PANELS_FIRST = 8
#: The key figure has these beside the first metric, since they differ most in how they behave.
_FEATURED = ("conductance", "density_ratio", "v_measure", "ami")


def study_page(result: AnyResult) -> Page:
    """The study's own sections, or else general ones, amid what every page has."""
    study = find_study(result.name) if result.name in STUDY_NAMES else None
    if study and study.sections and result.protocol in (study.protocol, *study.also_draws):
        body = study.sections(study.saved_parameters(result.parameters), result)
    else:
        body = _general_sections(result)
    body.sort(key=_is_gallery)
    checks: list[list[Cell]] = [[each["name"], outcome(each["passed"]), each["detail"]] for each in result.checks]
    sections = [
        *body[:1],
        Section("Published claims", _claims(result), "claims"),
        *body[1:],
        Section("Method", [Bullets(result.method)] if result.method else [], "method"),
        Section("Checks of cbval itself", [Table(["Check", "Result", "Measured"], checks)] if checks else [], "checks"),
    ]
    lead: list[Cell] = [strong("A quick run, on few graphs: do not cite it.")] if result.quick else []
    if not result.study:
        lead.append(
            f"This run followed protocol {result.protocol} of the study, as cbval {result.versions['cbval']} did."
        )
    settings = ", ".join(f"{name} = {value}" for name, value in result.parameters.items())
    foot = [*provenance(result.command, result.versions, result.seed), f"Parameters: {settings or 'none'}."]
    scope = f"Tested on {result.tested}, and on nothing else. " if result.tested else ""
    head = lines(
        joined([*lead, result.summary]), f"{scope}This is the study {result.name} of {protocol_words([result])}."
    )
    return Page(result.title, head, [each for each in sections if each.blocks], foot).with_key_figure(_FEATURED)


def _is_gallery(section: Section) -> bool:
    """A picture for every metric would push the tables far down, so it follows them."""
    panels = sum(len(block.pictures) for block in section.blocks if isinstance(block, Pictures))
    named = any(isinstance(block, Table) or getattr(block, "name", "") for block in section.blocks)
    return panels > _MOST_PANELS_FIRST and not named


def protocol_words(results: Iterable[AnyResult]) -> str:
    """A study keeps the number of the protocol in which it last changed, so the highest names them all."""
    return f"cbval protocol {max((result.protocol for result in results), default=1)}"


def page_in_folder(result: AnyResult, results_file: str) -> Page:
    """The page, with links to the data beside it."""
    page = study_page(result)
    files = [*(f"{name}.csv" for name, rows in result.tables.items() if rows), results_file]
    page.foot.insert(0, sentence("Data: {}.", joined([link(file, file) for file in files], ", ")))
    return page


def by_metric(
    rows: Sequence[Row],
    column: Callable[[Row], str],
    cell: Callable[[Row], Cell],
    caption: str = "",
    anchor: str = "",
) -> Table:
    """A table of metrics against columns, with a cell for each row. A name links to its picture's ``anchor``."""
    groups: dict[str, dict[str, Row]] = {}
    for row in rows:
        groups.setdefault(row["metric"], {})[column(row)] = row
    columns = list(dict.fromkeys(map(column, rows)))
    table: list[list[Cell]] = [
        [link(name, f"#{name}{anchor}"), *(cell(own[each]) if each in own else None for each in columns)]
        for name, own in groups.items()
    ]
    return Table(["Metric", *columns], table, caption)


def plotted(result: AnyResult, plot: Plot) -> Section:
    return Section(plot.title, [pictures(result, plot)])


def pictures(result: AnyResult, plot: Plot, marks: Mapping[str, float] | None = None) -> Pictures:
    panels = plot.panels(result.tables[plot.table])
    questions = [each for each in result.questions if each.key in plot.questions]
    drawn: list[Picture] = []
    # A metric with no finite score still gets its picture, so that links to it lead somewhere.
    for name in result.metrics if plot.panel == "metric" else panels:
        title = with_direction(result, name) if plot.panel == "metric" else plot.labels.get(name, name)
        notes = [
            (f"{each.qualifier}: " if len(questions) > 1 else "") + result.answered(each.key)[name].summary(each)
            for each in questions
        ]
        anchor = "" if plot.anchor is None else name + plot.anchor
        drawing = plot.drawing(panels.get(name, []), marks, legend=plot.legends or not drawn)
        drawn.append(Picture(drawing, title, stacked(notes), anchor))
    return Pictures(drawn, plot.caption)


def with_direction(result: AnyResult, metric: str) -> str:
    return f"{metric} ({'higher' if result.metrics[metric]['higher_is_better'] else 'lower'} is better)"


def steps(values: Iterable[float]) -> str:
    """Each value that was tried. A range would also claim those in between."""
    return listing(f"{value:,.10g}" for value in sorted(set(values)))


def shared_error_rate(alpha: float, verdicts: int) -> str:
    return (
        f"An error rate of {alpha:g} is shared among the {verdicts} verdicts (Bonferroni), and printed intervals are "
        "plain 95% intervals."
    )


def rests_on(row: Mapping[str, Any]) -> Cell:
    """What a verdict rests on, in brief."""
    return interval(row["effect"], row["low"], row["high"]) if "effect" in row else row.get("note", "")


def _claims(result: AnyResult) -> list[Block]:
    rows: list[list[Cell]] = [
        [each.text, outcome(each.holds, "agrees", "differs"), stacked(each.found)] for each in result.claims
    ]
    sources = "; ".join(dict.fromkeys(each.source for each in result.claims))
    return [Table(["Claim", "This run", "Measured"], rows, f"Claims are paraphrased from {sources}.")] if rows else []


def _general_sections(result: AnyResult) -> list[Section]:
    """All that a result holds, drawn with no help from its study."""
    pictured = any(plot.panel == "metric" and plot.anchor == "" for plot in result.plots)
    verdicts: list[list[Cell]] = []
    for name in result.metrics:
        head: Cell = link(name, f"#{name}") if pictured else anchored(name, name)
        for question in result.questions:
            if answer := result.answered(question.key).get(name):
                rows = result.settings(question, name)
                each = [joined([f"{row['setting']}:", question.badge(row["verdict"]), rests_on(row)]) for row in rows]
                verdicts.append(
                    [head, question.text, lines(question.badge(answer.verdict), answer.detail), stacked(each)]
                )
                head = name
    table = Table(["Metric", "Question", "Answer", "In each setting"], verdicts)
    return [
        Section("Verdicts", [table] if verdicts else []),
        *(plotted(result, plot) for plot in result.plots),
        Section("Tables", [Details(name, [_as_stored(rows)]) for name, rows in result.tables.items() if rows]),
    ]


def _as_stored(rows: Sequence[Mapping[str, Any]]) -> Table:
    def cell(value: Any) -> Cell:
        return str(value) if isinstance(value, list | dict | bool) else value

    columns = list(dict.fromkeys(key for row in rows for key in row))
    return Table(columns, [[cell(row.get(key)) for key in columns] for row in rows], most_rows=_MOST_ROWS)
