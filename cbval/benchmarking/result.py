"""What a benchmark returns."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from cbval.benchmarking.conclusions import Difference, Index, Performance
from cbval.benchmarking.design import Design, Plan
from cbval.benchmarking.trials import Run
from cbval.core.errors import InputError, unknown_name
from cbval.core.keywords import option
from cbval.io.output import Folder, plain
from cbval.report.blocks import Page
from cbval.report.described import Described

RESULTS_FILE = "benchmark.json"
FILES = ("index.html", "runs.csv")
_MEASURED = ("realised_mixing", "vertices", "edges", "clusters", "true_clusters", "seconds", "failure", "detail")


@dataclass(eq=False)
class Benchmark(Described):
    """Algorithms compared on the same graphs.

    Attributes
    ----------
    algorithms : dict of Performance
        By name: ``mean_ami``, ``mean_omega``, ``curves``, ``networks``, ``times``, ``failures`` and ``audit``.
    comparisons : list of Difference
        The paired tests. ``better`` names an algorithm, or is None where no difference is shown.
    index : str
        What the planted graphs are judged by: "ami", or "omega" if any algorithm's clusters overlapped.
    runs : list of Run
        Each algorithm on each graph. ``findings`` are those that failed.
    resumed : int
        The runs that were taken from an interrupted benchmark.
    """

    algorithms: dict[str, Performance]
    comparisons: list[Difference]
    index: Index
    runs: list[Run]
    plans: dict[str, Plan]
    design: Design
    alpha: float
    seed: int
    quick: bool
    resumed: int
    command: str
    versions: dict[str, str]

    results_file, front_title = RESULTS_FILE, "Benchmark"

    @property
    def findings(self) -> list[Run]:
        return [run for run in self.runs if run.failure]

    def inputs(self, graph: str) -> list[tuple[Any, int]]:
        """What the algorithms were called with, so that a finding can be repeated in a debugger.

        Parameters
        ----------
        graph : str
            The graph's name, as a finding gives it.

        Returns
        -------
        list of (networkx.Graph, int)
            The graph and the seed of each call. Only the graphs that test seeds and order have more than one.

        Examples
        --------
        >>> import cbval
        >>> result = cbval.benchmark(lambda graph: 1 / 0, quick=True, models="LFR", mixings=0.1, sizes=[])
        >>> [(graph, seed)] = result.inputs(result.findings[0].graph)
        >>> len(graph)
        250
        """
        if graph not in self.plans:
            raise unknown_name("graph", graph, self.plans)
        _, showings = self.plans[graph].make(self.seed)
        return [(each.graph.to_networkx(), each.seed) for each in showings]

    def describe(self) -> Page:
        from cbval.benchmarking.page import page

        return page(self)

    def saved(self) -> Mapping[str, Any]:
        """What ``--json`` prints."""
        keys = [field.name for field in fields(self) if field.name not in ("runs", "plans")]
        findings = [
            {"algorithm": run.algorithm, "graph": run.graph, "failure": run.failure, "detail": run.detail}
            for run in self.findings
        ]
        return {"format": 1, **{key: plain(getattr(self, key)) for key in keys}, "findings": findings}

    def rows(self) -> list[dict[str, Any]]:
        """A row for each run. Only the planted graphs and the user's networks are scored."""
        rows = []
        for run in self.runs:
            plan = self.plans[run.graph]
            scored = plan.stage in ("accuracy", "networks")
            row = {"algorithm": run.algorithm, "graph": run.graph, "stage": plan.stage, "model": plan.group}
            scores = {
                "mixing": plan.level if plan.stage == "accuracy" else None,
                "ami": run.ami if scored else None,
                "omega": run.omega if scored else None,
            }
            rows.append(row | scores | {key: getattr(run, key) for key in _MEASURED})
        return rows

    # What `cbval.report.write` asks of results that fill a folder.

    def joined(self, folder: Folder) -> "Benchmark":
        keep_full_run(folder, quick=self.quick)
        return self

    def tables(self) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        return {"runs": self.rows()}

    def front_page(self) -> Page:
        return self.describe()

    def pages(self) -> Mapping[str, Callable[[], Page]]:
        return {}


def keep_full_run(folder: Folder, *, quick: bool) -> None:
    """Call it once the folder is checked, so that any results there are readable."""
    if quick and not folder.overwrite and folder.results.is_file():
        saved = json.loads(folder.results.read_bytes() or "{}")
        if saved and not saved.get("quick"):
            raise InputError(
                f"{folder.path} holds a full benchmark, which a quick one would replace. Choose another folder, or "
                f"pass {option('overwrite')}."
            )
