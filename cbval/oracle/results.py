"""What a run of the oracle found, and how that is shown."""

import json
from dataclasses import dataclass, field
from typing import Any

from cbval.cases import read_case
from cbval.cases.drawing import drawing
from cbval.io.output import plain
from cbval.report.blocks import Block, Bullets, Code, Details, Page, Picture, Pictures, Section, Table
from cbval.report.charts import bars
from cbval.report.described import Described
from cbval.report.text import Cell, badge, link, stacked

FORMAT = 1

#: The words for each status.
STATUSES = {
    "passed": "passed",
    "failed": "FAILED",
    "expected_failure": "expected failure",
    "no_verdict": "NO VERDICT",
    "skipped": "not checked",
}
_LOOKS = {"passed": ("✓", "good"), "failed": ("✗", "bad"), "expected_failure": ("◆", "mixed")}


@dataclass
class Example:
    """One case, and both answers. ``replay`` is what a saved failure holds: the input, or a series and scale."""

    id: str
    description: str
    replay: dict[str, Any]
    right: str = ""
    got: str = ""

    def picture(self, title: str) -> Picture | None:
        """The case, if it can be drawn."""
        drawn = drawing([read_case(self.replay["input"])], [""]) if "input" in self.replay else None
        return Picture(drawn, title, self.description) if drawn else None


@dataclass
class Finding:
    """``kind`` is "wrong", "convention" (one that hello does not declare), "required" or "fault".

    ``cause`` is a permanent name for the diagnosis, and ``detail`` tells it from other faults of that name.
    ``pin`` is the key that expects this failure and no other. If it is expected, ``excused_by`` is the key that
    says so, and ``excuse`` the reason.
    """

    kind: str
    area: str
    cause: str
    message: str
    example: Example | None = None
    excuse: str = ""
    excused_by: str = ""
    detail: str = ""
    pin: str = ""

    @property
    def is_loosely_excused(self) -> bool:
        """Whether the key that excuses it would excuse another fault too."""
        return bool(self.pin and self.excuse) and ":" not in self.excused_by and self.excused_by != self.pin

    def text(self) -> str:
        lines = [self.message]
        if self.example:
            parts = {"case": self.example.description, "right": self.example.right, "got": self.example.got}
            lines += [f"{name + ':':7}{text}" for name, text in parts.items() if text]
        if self.excuse:
            lines.append(f"expected: {self.excuse}")
        if self.pin and self.excused_by != self.pin:
            lines.append(f"pin:   {json.dumps(self.pin)}")
        return "\n".join(lines)


def stale_message(key: str) -> str:
    return f"The expected failure {key!r} did not happen: it is stale."


def undeclared(name: str, meaning: str, conventions: list[str]) -> str:
    """The message for a convention that hello leaves out, with the line to add."""
    return (
        f"follows a convention that it does not declare: it {meaning}.\n"
        f'If that is meant, add to hello: "conventions": {json.dumps({name: conventions})}'
    )


@dataclass
class Result:
    """The check of one metric or model.

    ``compared`` counts, by area, the answers that were compared with a right value. ``choices`` are what
    the adapter gives where the metric is undefined. ``gaps`` say, by area, what could not be checked.
    """

    name: str
    compared: dict[str, int] = field(default_factory=dict)
    conventions: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    gaps: dict[str, str] = field(default_factory=dict)

    @property
    def status(self) -> str:
        kinds = {each.kind for each in self.findings if not each.excuse}
        if kinds:
            return "no_verdict" if kinds == {"fault"} else "failed"
        return "expected_failure" if self.findings else "passed" if any(self.compared.values()) else "skipped"

    def remarks(self) -> list[str]:
        """What is worth knowing, and fails nothing."""
        declared = [f"declares {', '.join(self.conventions)}"] if self.conventions else []
        chosen = ", ".join(self.choices) if len(self.choices) <= 3 else f"{len(self.choices)} different values"
        return [*declared, *([f"gives {chosen} where undefined"] if chosen else []), *dict.fromkeys(self.gaps.values())]

    def notes(self) -> list[str]:
        """Each finding in brief, then the remarks."""
        return [f"{each.area}: {each.cause}" for each in self.findings] + self.remarks()

    def text(self) -> str:
        """Every finding, in full."""
        blocks = [f"{self.name}/{each.area}: {each.text()}".replace("\n", "\n    ") for each in self.findings]
        return "\n\n".join(blocks)

    def row(self) -> list[Cell]:
        sign, tone = _LOOKS.get(self.status, ("?", "plain"))
        name = link(self.name, f"#{self.name}") if self.findings else self.name
        return [name, badge(sign, STATUSES[self.status], tone), sum(self.compared.values()), stacked(self.notes())]

    def section(self) -> Section:
        """Every finding, with its case drawn."""
        drawn = [each.example.picture(f"{each.area}: {each.cause}") for each in self.findings if each.example]
        blocks: list[Block] = [Code(self.text())]
        if any(drawn):
            blocks.append(Pictures([each for each in drawn if each], name=self.name))
        return Section(self.name, blocks, self.name)


@dataclass
class Report(Described):
    """``notes`` concern the whole run. ``stale`` expected failures did not happen, which fails a ``strict`` run."""

    name: str
    version: str
    features: list[str]
    seed: int
    results: list[Result]
    notes: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    strict: bool = False

    def __getitem__(self, name: str) -> Result:
        return {each.name: each for each in self.results}[name]

    @property
    def verdict(self) -> str:
        """Passed, failed or no_verdict. A run that compared nothing has not passed."""
        statuses = {each.status for each in self.results}
        if "failed" in statuses or (self.strict and self.stale):
            return "failed"
        compared = any(any(each.compared.values()) for each in self.results)
        return "no_verdict" if "no_verdict" in statuses or not compared else "passed"

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    def summary(self) -> str:
        statuses = [each.status for each in self.results]
        counts = [f"{statuses.count(key)} {words.lower()}" for key, words in STATUSES.items() if key in statuses]
        if self.strict and self.stale:
            counts.append(f"{len(self.stale)} stale")
        if loose := self._loose_keys():
            counts.append(f"{len(loose)} not pinned")
        compared = sum(sum(each.compared.values()) for each in self.results)
        extent = f"{compared:,} answers compared" if compared else "nothing was compared"
        title = f"{self.name} {self.version}".strip()
        return f"{title}: {STATUSES[self.verdict]} ({'; '.join([', '.join(counts), extent] if counts else [extent])})."

    def remarks(self) -> list[str]:
        loose = [
            f"The expected failure {key!r} would excuse a new fault too. Replace it by {' and '.join(pins)}."
            for key, pins in self._loose_keys().items()
        ]
        return [*self.notes, *map(stale_message, self.stale), *loose]

    def _loose_keys(self) -> dict[str, list[str]]:
        """The expected failures that are not pinned, each with the pins of all that it excused, in quotes."""
        pins: dict[str, list[str]] = {}
        for result in self.results:
            for each in result.findings:
                if each.is_loosely_excused:
                    pins.setdefault(each.excused_by, []).append(json.dumps(each.pin))
        return pins

    def describe(self) -> Page:
        checks = Table(["check", "result", "compared", "notes"], [each.row() for each in self.results], name="checks")
        counts: list[list[Cell]] = [[each.name, area, n] for each in self.results for area, n in each.compared.items()]
        compared = {each.name: sum(each.compared.values()) for each in self.results}
        effort = Pictures([Picture(bars(compared), "Answers compared")] if compared else [], wide=True)
        by_area = Table(["check", "area", "compared"], counts, name="areas")
        overview: list[Block] = [checks, Details("Answers compared, by area", [effort, by_area])]
        if self.remarks():
            overview.append(Bullets(self.remarks()))
        findings = [each.section() for each in self.results if each.findings]
        return Page(f"Conformance of {self.name}", self.summary(), [Section("Checks", overview), *findings])

    def __repr__(self) -> str:
        return f"<Report {self.summary()}>"

    def as_dict(self) -> dict[str, Any]:
        results = [{"name": each.name, "status": each.status} | plain(each) for each in self.results]
        return {"format": FORMAT, "verdict": self.verdict, **plain(self), "results": results}
