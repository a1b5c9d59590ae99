"""Each installed library through the oracle."""

from dataclasses import dataclass, replace
from typing import Any, NotRequired, TypedDict

from cbval.cases.enumeration import Effort
from cbval.core.errors import InputError, unknown_name
from cbval.metrics import METRICS
from cbval.oracle import peers
from cbval.oracle.results import Finding, Report
from cbval.oracle.run import Suite
from cbval.studies.context import Context
from cbval.studies.study import Findings

#: These are pure Python, and would spend minutes on the largest cases.
_SLOW = ("networkx", "cdlib", "clusim")
#: Long enough that the machine's speed never decides which cases are run.
_TIMEOUT = 300
NOT_INSTALLED = "not installed"


@dataclass(frozen=True)
class Parameters:
    """The fields of `Effort`. ``largest_in_python`` replaces ``largest`` for the libraries in pure Python."""

    libraries: tuple[str, ...] = tuple(peers.PEERS)
    exhaustive: int = 4
    examples: int = 40
    largest: int = 200_000
    largest_in_python: int = 2000
    generators: bool = True

    def __post_init__(self) -> None:
        Effort(self.exhaustive, self.examples, min(self.largest, self.largest_in_python))
        for name in self.libraries:
            if name not in peers.PEERS:
                raise unknown_name("library", name, peers.PEERS)


class Library(TypedDict):
    library: str
    title: str
    version: str
    #: Why it was not checked, if it was not.
    absent: str


class FunctionKey(TypedDict):
    library: str
    check: str


class ResultRow(FunctionKey):
    status: str
    compared: int
    conventions: list[str]
    choices: list[str]
    gaps: list[str]


class FindingRow(FunctionKey):
    area: str
    kind: str
    cause: str
    message: str
    #: The document that makes it a bug, if any does.
    contradicts: str
    #: Lines that show the bug without cbval, and what they print. Results of format 1 have neither.
    reproduction: NotRequired[str]
    prints: NotRequired[str]
    description: str
    right: str
    got: str
    case: dict[str, Any]


class Tables(TypedDict):
    libraries: list[Library]
    library_results: list[ResultRow]
    library_findings: list[FindingRow]


def run(p: Parameters, context: Context[Any]) -> Findings[Tables, Any]:
    present = [name for name in peers.PEERS if name in p.libraries and peers.installed(name)]
    tasks = [(name, p, context.seed) for name in present]
    reports = dict(zip(present, context.workers.map("libraries", _check, tasks), strict=True))

    tables = Tables(libraries=[], library_results=[], library_findings=[])
    for name in peers.PEERS:
        report = reports.get(name, NOT_INSTALLED if name in p.libraries else "left out of this run")
        if isinstance(report, str):
            tables["libraries"].append(Library(library=name, title=name, version="", absent=report))
            continue
        tables["libraries"].append(Library(library=name, title=report.name, version=report.version, absent=""))
        for result in report.results:
            key = FunctionKey(library=name, check=result.name)
            row: ResultRow = {
                **key,
                "status": result.status,
                "compared": sum(result.compared.values()),
                "conventions": list(result.conventions),
                "choices": list(result.choices),
                "gaps": list(dict.fromkeys(result.gaps.values())),
            }
            tables["library_results"].append(row)
            tables["library_findings"] += [_finding(key, each) for each in result.findings]
    return Findings(tables)


def _check(name: str, p: Parameters, seed: int) -> Report | str:
    """The library's report, or why there is none."""
    effort = Effort(p.exhaustive, p.examples, p.largest_in_python if name in _SLOW else p.largest)
    try:
        with Suite(name, effort=effort, timeout=_TIMEOUT, rng=seed) as suite:
            if not suite.offered:
                return "could not be started"
            results = [suite.run(each) for each in suite.names if each in METRICS]
            suite.effort = replace(effort, largest=p.largest)  # Their generators take linear time.
            results += [suite.run(each) for each in suite.names if p.generators and each not in METRICS]
            return suite.report(results)
    except InputError as error:  # A peer that is installed but broken should not stop the other studies.
        return f"could not be loaded ({error})"


def _finding(key: FunctionKey, finding: Finding) -> FindingRow:
    example = finding.example
    bug = peers.bugs(key["library"]).get(f"{key['check']}/{finding.area}/{finding.cause}", {})
    return {
        **key,
        "area": finding.area,
        "kind": finding.kind,
        "cause": finding.cause,
        "message": finding.message,
        "contradicts": bug.get("contradicts", ""),
        "reproduction": bug.get("reproduction", ""),
        "prints": bug.get("prints", ""),
        "description": example.description if example else "",
        "right": example.right if example else "",
        "got": example.got if example else "",
        "case": example.replay if example else {},
    }
