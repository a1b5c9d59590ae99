"""Public libraries against the oracle. What a library gets wrong is a result, not a failure of cbval."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cbval.metrics import FAMILIES, METRICS
from cbval.oracle.peers import HOW_TO_INSTALL
from cbval.oracle.results import Example
from cbval.oracle.variants import convention_meanings
from cbval.report.blocks import Block, Code, Details, Picture, Pictures, Section, Table
from cbval.report.charts import bars
from cbval.report.text import Cell, Text, badge, joined, lines, link, listing, sentence, stacked, strong
from cbval.studies.libraries.experiment import NOT_INSTALLED, FindingRow, Library, Parameters, ResultRow, Tables, run
from cbval.studies.questions import select
from cbval.studies.result import StudyResult
from cbval.studies.study import Study

Result = StudyResult[Tables, Any]

#: A convention that a library follows in so many functions is told once, under Conventions, and not in each cell.
_THROUGHOUT = 4


def summary(p: Parameters, result: Result) -> str:
    libraries, rows = result.tables["libraries"], result.tables["library_results"]
    checked, passed = select(libraries, absent=""), len(select(rows, status="passed"))
    buggy = {(row["library"], row["check"]) for row in result.tables["library_findings"] if row["contradicts"]}
    names = [each["title"] for each in checked if any(library == each["library"] for library, _ in buggy)]
    sentences = [
        f"Of {len(rows)} functions in {len(checked)} {'library' if len(checked) == 1 else 'libraries'}, {passed} agree "
        f"with the exact definitions, under their own conventions. {len(buggy)} contradict their own documentation "
        f"or the paper that it cites{f', in {listing(names)}' if names else ''}."
    ]
    if others := len(rows) - passed - len(buggy):
        sentences.append(f"That leaves {others} with a difference that no document settles, or with no verdict.")
    for why in dict.fromkeys(each["absent"] for each in libraries if each["absent"]):
        absent = listing(each["library"] for each in select(libraries, absent=why))
        sentences.append(f"{why[0].upper()}{why[1:]}: {absent}.")
    if select(libraries, absent=NOT_INSTALLED):
        sentences.append(HOW_TO_INSTALL)
    return " ".join(sentences)


def method(p: Parameters, result: Result) -> list[str]:
    compared = sum(row["compared"] for row in result.tables["library_results"])
    return [
        f"{compared:,} answers were compared. The cases are the test vectors, every graph and pair of labelings on up "
        f"to {p.exhaustive} vertices or items, up to {p.examples} examples from Hypothesis, and cases with closed-form "
        f"answers of up to {p.largest:,} vertices or items ({p.largest_in_python:,} for the libraries in pure Python). "
        f"Generators {'get the sampler tests' if p.generators else 'were left out'}.",
        "Each adapter is a thin call that corrects nothing. “Agrees” means that no case showed a difference, which is "
        "not a proof. What a library gives where a metric is 0/0 is its own choice, unless that is outside the range.",
        "The run finds the differences. One is called a bug only when it contradicts the library's documentation or "
        "the measure's definition. A language model read the libraries' documentation to decide that, and their "
        "maintainers have not confirmed it.",
        "To repeat one library's run with more cases, use cbval check and its name, as in: cbval check networkx.",
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    tables = result.tables
    checked, rows = select(tables["libraries"], absent=""), tables["library_results"]
    groups = {
        title: [name for name, each in family.metrics.items() if each.kind == kind]
        for family in FAMILIES.values()
        for kind, title in family.kinds.items()
    }
    groups["Generators"] = list(dict.fromkeys(row["check"] for row in rows if row["check"] not in METRICS))
    titles = {each["library"]: each["title"] for each in checked}
    choices = _grouped(titles, rows, "Gives", lambda row: _chosen(row["choices"]))
    limits = _grouped(titles, rows, "Limit", lambda row: row["gaps"])
    notes = [
        Details("What each gives where a metric is undefined", [choices]),
        Details("What was not checked", [limits]),
    ]
    return [
        Section("Bugs", _bugs(titles, tables["library_findings"])),
        *(Section(title, _matrix(tables, checked, checks)) for title, checks in groups.items()),
        *(
            _findings(each, found)
            for each in checked
            if (found := select(tables["library_findings"], library=each["library"]))
        ),
        Section("Conventions", [_conventions(titles, rows), *notes] if rows else []),
    ]


def _bugs(titles: Mapping[str, str], findings: Sequence[FindingRow]) -> list[Block]:
    rows: list[list[Cell]] = []
    counts = {}
    for library, title in titles.items():
        if checks := dict.fromkeys(each["check"] for each in select(findings, library=library) if each["contradicts"]):
            rows.append([link(title, f"#{library}"), listing(checks)])
            counts[title] = len(checks)
    caption = (
        "A language model read each library's documentation, to tell its bugs from mere differences. Where that "
        "gives no formula or range, a bug is judged by the measure's definition, and its entry says so."
    )
    if not rows:
        return []
    key = Pictures([Picture(bars(counts), "Functions with a bug")], wide=True, name="bugs")
    return [key, Table(["Library", "Functions with a bug"], rows, caption, name="bugs")]


def _matrix(tables: Tables, libraries: Sequence[Library], checks: Sequence[str]) -> list[Block]:
    cells = {(row["check"], row["library"]): row for row in tables["library_results"]}
    columns = [each for each in libraries if any((name, each["library"]) in cells for name in checks)]
    rows: list[list[Cell]] = []
    for name in checks:
        own = [_cell(tables, cells.get((name, each["library"]))) for each in columns]
        if any(own):
            rows.append([name, *own])
    return [Table(["", *(lines(each["title"], each["version"]) for each in columns)], rows)] if rows else []


def _cell(tables: Tables, row: ResultRow | None) -> Text | None:
    if row is None:
        return None
    if found := select(tables["library_findings"], library=row["library"], check=row["check"]):
        areas = dict.fromkeys(each["area"].replace("_", " ") for each in found)
        return lines(link(_badge(found), f"#{row['library']}"), "" if "basic" in areas else ", ".join(areas))
    if row["status"] != "passed":
        return badge("?", "not checked", "plain")
    uses = Counter(
        name for each in select(tables["library_results"], library=row["library"]) for name in each["conventions"]
    )
    return lines(
        badge("✓", "agrees", "good"), ", ".join(name for name in row["conventions"] if uses[name] < _THROUGHOUT)
    )


def _badge(findings: Sequence[FindingRow]) -> Text:
    if any(each["contradicts"] for each in findings):
        return badge("✗", "bug", "bad")
    return badge("?", "no verdict", "plain") if findings[0]["kind"] == "fault" else badge("◆", "differs", "mixed")


def _findings(library: Library, findings: Sequence[FindingRow]) -> Section:
    blocks: list[Block] = []
    for each in findings:
        if each["contradicts"]:
            heading = joined([_badge([each]), strong(each["check"])])
            blocks.append(sentence("{}: {}", heading, each["contradicts"]))
            if each.get("reproduction"):
                blocks.append(Code(f"{each['reproduction']}# With {library['title']} it prints: {each['prints']}"))
    rows: list[list[Cell]] = [
        [
            lines(each["check"], _badge([each])),
            lines(*f"It {each['message']}".split("\n")) if each["kind"] != "fault" else each["message"],
            lines(
                stacked(_parts(each["description"])),
                each["right"] and f"right: {each['right']}",
                each["got"] and f"got: {each['got']}",
            ),
        ]
        for each in findings
    ]
    differs = not all(each["contradicts"] for each in findings)
    caption = "Where it only differs, its documentation is not known to promise the other value." if differs else ""
    table = Table(["Function", "What the run found", "Smallest case found"], rows, caption)
    drawn = [Example("", each["description"], each["case"]).picture(each["check"]) for each in findings]
    pictures = [each for each in drawn if each]
    blocks += [table, *([Details("The cases, drawn", [Pictures(pictures)])] if pictures else [])]
    return Section(f"{library['title']} {library['version']}", blocks, library["library"])


def _parts(description: str) -> list[str]:
    """A case's edges, labels and so on, each kept on one line if it is short."""
    return [part.replace(" ", "\N{NO-BREAK SPACE}") if len(part) < 30 else part for part in description.split("; ")]


def _chosen(choices: Sequence[str]) -> Sequence[str]:
    return choices if len(choices) <= 1 else ["various values"]


def _grouped(
    titles: Mapping[str, str], results: Sequence[ResultRow], heading: str, notes: Callable[[ResultRow], Iterable[str]]
) -> Table:
    """Each note of a library once, with the functions that it concerns."""
    checks: dict[tuple[str, str], list[str]] = {}
    for row in results:
        for note in notes(row):
            checks.setdefault((titles[row["library"]], note), []).append(row["check"])
    return Table(["Library", heading, "Functions"], [[*key, ", ".join(names)] for key, names in checks.items()])


def _conventions(titles: Mapping[str, str], results: Sequence[ResultRow]) -> Table:
    users: dict[str, dict[str, list[str]]] = {}
    for row in results:
        for name in row["conventions"]:
            users.setdefault(name, {}).setdefault(titles[row["library"]], []).append(row["check"])
    meanings = convention_meanings()
    rows: list[list[Cell]] = [
        [
            name,
            meanings.get(name, "starts from a graph of its own"),
            stacked(lines(title, ", ".join(checks)) for title, checks in who.items()),
        ]
        for name, who in users.items()
    ]
    caption = "These are other readings of a name, not bugs. Each adapter declares its own, and is then held to them."
    return Table(["Convention", "The library", "Who"], rows, caption)


STUDY = Study(
    name="libraries",
    title="Public libraries against the exact definitions",
    protocol=2,
    also_draws=[1],
    families=(),
    defaults=Parameters(),
    quick={"libraries": ("networkx",), "exhaustive": 3, "examples": 0, "largest_in_python": 0, "generators": False},
    run=run,
    tables=Tables,
    summary=summary,
    method=method,
    sections=sections,
)
