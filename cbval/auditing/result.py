"""What an audit found, as data and as a folder."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cbval.core.errors import InputError
from cbval.core.keywords import option
from cbval.io.output import Folder
from cbval.metrics import Metric
from cbval.report.blocks import Page
from cbval.report.described import Described
from cbval.report.folder import write
from cbval.studies.checks import SelfCheck
from cbval.studies.pages import page_in_folder
from cbval.studies.questions import Question, select
from cbval.studies.result import AnyResult
from cbval.verify.properties import Outcome

FORMAT = 1
RESULTS = "audit.json"
#: The study that every audit runs.
PROPERTIES = "properties"
QUICK_CAUTION = "A quick run: do not cite it."
#: The JSON has these under ``bias`` even if their studies were left out.
_ALWAYS_PRESENT = ("cluster_count", "same_graph")


@dataclass(frozen=True)
class Asked:
    """A question of the audit, and the result that answers it."""

    question: Question[Any]
    result: AnyResult


class Audit(Mapping[str, Any], Described):
    """What an audit found. As a mapping, it is what ``cbval audit --json`` prints.

    Attributes
    ----------
    bias, behaviour : dict
        For each question, its ``verdict``, a ``summary`` in words, and the verdict in each of its ``settings``.
        ``tested`` gives the range of inputs, outside which the verdict says nothing.
    properties : dict
        For each property, whether it ``holds``, and any ``counterexample``.
    studies : dict of StudyResult
        The full results, built-in metrics included.
    """

    results_file, front_title = RESULTS, "Audit"

    def __init__(self, metric: Metric, studies: Mapping[str, AnyResult]) -> None:
        self.metric, self.studies = metric, studies
        self.outcomes = [Outcome(**row) for row in studies[PROPERTIES].rows("properties", metric=metric.name)]
        self.properties = {
            each.property: {"holds": each.holds(), "summary": each.summary(), **asdict(each)} for each in self.outcomes
        }
        self.asked = [Asked(each, result) for result in studies.values() for each in result.questions if each.audit]
        self.bias: dict[str, dict[str, Any]] = {
            key: {"verdict": "inconclusive", "summary": "not run", "tested": "", "settings": []}
            for key in _ALWAYS_PRESENT
        }
        self.behaviour: dict[str, dict[str, Any]] = {}
        groups = {"bias": self.bias, "behaviour": self.behaviour}
        for each in self.asked:
            group, key = each.question.audit.split(".")
            answer = each.result.answered(each.question.key)[metric.name]
            groups[group][key] = {
                "question": each.question.text,
                "verdict": answer.verdict,
                "summary": answer.summary(each.question),
                "tested": answer.tested,
                **answer.figures,
                "settings": each.result.settings(each.question, metric.name),
            }

    @property
    def quick(self) -> bool:
        """Whether it was a quick run."""
        return self.studies[PROPERTIES].quick

    @property
    def scored(self) -> bool:
        """Whether the metric gave a defined score for any input."""
        return any(each.property == "determinism" and each.verdict != "untested" for each in self.outcomes)

    @property
    def failed_checks(self) -> list[SelfCheck]:
        """The checks of cbval itself that failed. A flaw of the metric is a finding, and is not among them."""
        return [each for result in self.studies.values() for each in select(result.checks, passed=False)]

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain data, as in audit.json."""
        run = self.studies[PROPERTIES]
        return {
            "format": FORMAT,
            "protocol": max(result.protocol for result in self.studies.values()),
            "metric": {"name": self.metric.name, **run.metrics[self.metric.name], "bounds": self.metric.bounds},
            "bias": self.bias,
            "behaviour": self.behaviour,
            "properties": self.properties,
            "failed_checks": self.failed_checks,
            "parameters": {name: result.parameters for name, result in self.studies.items()},
            **{key: getattr(run, key) for key in ("seed", "quick", "command", "versions")},
        }

    def write(self, out: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the report, a page per study, their tables and audit.json to a folder.

        Parameters
        ----------
        out : str or path
            The folder. An audit already there is replaced only if it is of this metric, and has no other study.
        overwrite : bool
            Also replace any other audit, and files that cbval did not write. A quick audit never replaces a full one.

        Returns
        -------
        pathlib.Path
            The first page.

        Examples
        --------
        >>> import cbval, tempfile
        >>> found = cbval.audit("coverage", studies=[], beside=[], quick=True, parameters={"max_vertices": 3})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     found.write(folder).name
        'index.html'
        """
        return write(self, out, overwrite=overwrite)

    def describe(self, *, alone: bool = False, linked: bool = False) -> Page:
        from cbval.auditing.page import audit_page

        metrics = [self.metric.name] if alone else list(self.studies[PROPERTIES].metrics)
        return audit_page(self, metrics=metrics, linked=linked)

    def text(self) -> str:
        """The audit as the command prints it. A terminal has no room for the built-in metrics."""
        return self.describe(alone=True).text()

    # How `cbval.report.write` fills a folder.

    def joined(self, folder: Folder) -> "Audit":
        refuse_to_lose(folder, self.metric.name, self.studies, quick=self.studies[PROPERTIES].quick)
        return self

    def saved(self) -> dict[str, Any]:
        return self.to_dict()

    def tables(self) -> dict[str, Sequence[Mapping[str, Any]]]:
        return {name: rows for result in self.studies.values() for name, rows in result.tables.items()}

    def front_page(self) -> Page:
        return self.describe(linked=True)

    def pages(self) -> dict[str, Callable[[], Page]]:
        return {name: partial(page_in_folder, result, RESULTS) for name, result in self.studies.items()}

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_dict())

    def __len__(self) -> int:
        return len(self.to_dict())

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Audit of {self.metric.name}: {', '.join(self.studies)}>"


def refuse_to_lose(folder: Folder, metric: str, studies: Collection[str], *, quick: bool) -> None:
    """Refuse to replace the folder's audit by one that holds less."""
    try:
        saved = json.loads(folder.results.read_bytes())
        name, was_quick, had = saved["metric"]["name"], saved["quick"], set(saved["parameters"])
    except (OSError, ValueError, LookupError, TypeError):
        return  # No audit is there. The folder guards any other file of that name.
    if quick and not was_quick:
        raise InputError(f"{folder.path} holds a full audit, which a quick one never replaces. Choose another folder.")
    if not folder.overwrite and (name != metric or had.difference(studies)):
        raise InputError(
            f"{folder.path} holds an audit of {name} by {', '.join(saved['parameters'])}, which this one would not "
            f"repeat. Choose another folder, or pass {option('overwrite')}."
        )
